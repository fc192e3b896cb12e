package docs

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/sdytest"
)

var goxla = flag.Bool("goxla", false, "also test the released example that needs go-xla, which is downloaded")

// eachReleased runs f as a subtest for each file that matches a pattern in the folder of some release.
func eachReleased(t *testing.T, pattern string, f func(t *testing.T, path string)) {
	paths, err := filepath.Glob(filepath.Join("testdata", "*", pattern))
	require.NotEmpty(t, must(t, paths, err))
	for _, path := range paths {
		t.Run(filepath.ToSlash(path), func(t *testing.T) { f(t, path) })
	}
}

// The examples go in a module of their own, as a user's program does.
func TestReleasedExamplesPass(t *testing.T) {
	eachReleased(t, "examples.txtar", func(t *testing.T, path string) {
		dir := t.TempDir()
		root, err := filepath.Abs("..")
		require.NoError(t, err)
		files, err := txtar.FS(txtar.Parse([]byte(read(t, path))))
		require.NoError(t, os.CopyFS(dir, must(t, files, err)))
		for _, name := range []string{"go.mod", "go.sum"} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(read(t, filepath.Join(root, name))), 0o666))
		}
		run := func(args ...string) {
			cmd := exec.Command("go", args...)
			cmd.Dir = dir
			out, err := cmd.CombinedOutput()
			require.NoError(t, err, "%s", out)
		}
		ours := strings.TrimSuffix(module, "/")
		run("mod", "edit", "-module=example.com/user", "-require="+ours+"@v0.0.0", "-replace="+ours+"="+root)
		if *goxla {
			run("get", "github.com/gomlx/go-xla@v0.2.2")
			run("mod", "tidy")
		} else {
			require.NoError(t, os.RemoveAll(filepath.Join(dir, "goxla")))
		}
		run("test", "./...")
	})
}

// tool runs a command in process, and returns what it prints.
func tool(t *testing.T, name string, args ...string) string {
	var stdout, stderr strings.Builder
	require.Zero(t, sdytest.Tools()[name](t.Context(), args, strings.NewReader(""), &stdout, &stderr), "%s", &stderr)
	return stdout.String()
}

// keepsJSON checks that a T, once it has read a file, writes all of that back.
func keepsJSON[T any](t *testing.T, path string) {
	var value T
	require.NoError(t, json.Unmarshal([]byte(read(t, path)), &value))
	again, err := json.Marshal(value)
	require.NoError(t, err)
	var stored, now any
	require.NoError(t, json.Unmarshal([]byte(read(t, path)), &stored))
	require.NoError(t, json.Unmarshal(again, &now))
	dropNewFields(stored, now)
	require.Equal(t, stored, now)
}

func dropNewFields(stored, now any) {
	switch now := now.(type) {
	case map[string]any:
		old, _ := stored.(map[string]any)
		for name, value := range now {
			if _, ok := old[name]; !ok {
				delete(now, name)
			}
			dropNewFields(old[name], value)
		}
	case []any:
		old, _ := stored.([]any)
		for i := range min(len(old), len(now)) {
			dropNewFields(old[i], now[i])
		}
	}
}

func TestStoredFilesOpenWhole(t *testing.T) {
	eachReleased(t, "programs/*.local.mlir", func(t *testing.T, path string) {
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		tool(t, "shardwright", "check", filepath.Join(filepath.Dir(path), name+".mlir"), "--local", path)
		args := []string{path}
		if strings.Contains(path, ".generic.") {
			args = append(args, "--mlir-print-op-generic", "--mlir-print-debuginfo")
		}
		require.Equal(t, strings.TrimSpace(read(t, path)), strings.TrimSpace(tool(t, "sdy-opt", args...)))
	})
	eachReleased(t, "programs/*.manifest.json", keepsJSON[spmd.Manifest])
	eachReleased(t, "programs/*.explain.json", keepsJSON[spmd.Explanation])
	for folder, sharding := range map[string]string{
		"padded":    "{devices=[1,2,2]<=[4] last_tile_dim_replicate}",
		"unreduced": `[{}, {"y"}], unreduced={"x"}`,
	} {
		eachReleased(t, "shards/"+folder, func(t *testing.T, path string) {
			want, err := os.ReadFile(filepath.Join(path, "..", "whole.npy"))
			got := tool(t, "shardwright", "unshard", path, "--mesh", "x=2,y=2", "--sharding", sharding, "--shape", "2x3", "-o", "-")
			require.Equal(t, string(must(t, want, err)), got)
		})
	}
}
