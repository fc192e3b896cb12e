package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Each package is generated again in a copy, so that a stale file fails the test and stays as it is.
func TestGeneratedFilesAreFresh(t *testing.T) {
	for _, pkg := range []string{"dialect/arith", "dialect/cf", "dialect/scf", "docs/examples/grid"} {
		t.Run(pkg, func(t *testing.T) {
			original, err := filepath.Abs("../../" + pkg)
			require.NoError(t, err)
			scratch, err := os.MkdirTemp(".", "_copy") // inside the module, where "./..." does not look
			require.NoError(t, err)
			scratch, err = filepath.Abs(scratch)
			require.NoError(t, err)
			t.Cleanup(func() { os.RemoveAll(scratch) })
			require.NoError(t, os.CopyFS(scratch, os.DirFS(original)))
			read := func(path ...string) string {
				text, err := os.ReadFile(filepath.Join(path...))
				require.NoError(t, err)
				return strings.ReplaceAll(string(text), "\r\n", "\n")
			}
			sources, err := filepath.Glob(filepath.Join(original, "*.go"))
			require.NoError(t, err)
			var args []string
			for _, path := range sources {
				if m := regexp.MustCompile(`//go:generate go tool opgen (.*)`).FindStringSubmatch(read(path)); m != nil {
					args = strings.Fields(m[1])
				}
			}
			t.Chdir(scratch)
			require.NoError(t, os.WriteFile("views_gen.go", []byte(read("views_gen.go")+"// stale\n"), 0o666))
			require.NoError(t, run(args, io.Discard))
			for _, name := range []string{"views_gen.go", "builders_gen.go"} {
				require.Equal(t, read(scratch, name), read(original, name), "run go generate ./%s", pkg)
			}
		})
	}
}
