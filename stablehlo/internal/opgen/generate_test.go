package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/opgen"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	for pkg, opts := range targets() {
		dir := filepath.Join("../..", strings.TrimPrefix(pkg, "stablehlo"))
		files, err := opgen.Generate(dir, opts)
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for name, want := range files {
			got, err := os.ReadFile(filepath.Join(dir, name))
			require.NoError(t, err)
			if diff := cmp.Diff(string(want), strings.ReplaceAll(string(got), "\r\n", "\n")); diff != "" {
				t.Errorf("%s/%s is stale; run go generate ./stablehlo/... (-want +got):\n%s", pkg, name, diff)
			}
		}
	}
}
