package command_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/tools/internal/command"
)

// piped runs the command on a program from standard input.
func piped(t *testing.T, program string, args ...string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	status = command.Run(t.Context(), args, strings.NewReader(program), &out, &errs)
	return out.String(), errs.String(), status
}

func tempFile(t *testing.T, dir, name string, data []byte) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, data, 0o666))
	return path
}

const subtract = `func.func @difference(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.subtract %a, %b : tensor<2xf32>
  return %0 : tensor<2xf32>
}`

func TestRunReadsAndWritesFiles(t *testing.T) {
	dir := t.TempDir()
	a := tempFile(t, dir, "a.npy", tensor.EncodeNPY(tensor.Of([]float32{5, 1}, 2)))
	b := tempFile(t, dir, "b.npy", tensor.EncodeNPY(tensor.Of([]float32{2, 3}, 2)))
	out := filepath.Join(dir, "new", "results")
	stdout, stderr, status := piped(t, subtract, "run", "-", a, b, "-o", out)
	require.Equal(t, []any{"", "", 0}, []any{stdout, stderr, status})
	result, err := tensor.LoadNPY(filepath.Join(out, "result0.npy"), 0)
	require.NoError(t, err)
	require.Equal(t, []float32{3, -2}, tensor.Data[float32](result))

	stdout, stderr, _ = piped(t, subtract, "run", "-", a, "--range", "arg1=1..1")
	require.Equal(t, "result0: tensor<2xf32> [4, 0]\n", stdout)
	require.Contains(t, stderr, "warning: the arguments from arg1 on have no file")
}

func TestRunSeed(t *testing.T) {
	run := func(seed string) string {
		stdout, _, _ := piped(t, subtract, "run", "-", "--seed", seed)
		return stdout
	}
	require.Equal(t, run("1"), run("1"))
	require.NotEqual(t, run("1"), run("2"))
}

func TestRunUndoesTheOrderOfAGlob(t *testing.T) {
	dir := t.TempDir()
	var files, params []string
	for i := range int32(12) {
		files = append(files, tempFile(t, dir, fmt.Sprint("arg", i, ".npy"), tensor.EncodeNPY(tensor.Of([]int32{i}))))
		params = append(params, fmt.Sprintf("%%%d: tensor<i32>", i))
	}
	slices.Sort(files)
	program := "func.func @main(" + strings.Join(params, ", ") + ") -> tensor<i32> { return %2 : tensor<i32> }"
	stdout, _, _ := piped(t, program, append([]string{"run", "-"}, files...)...)
	require.Equal(t, "result0: tensor<i32> 2\n", stdout)
}

func TestRunAndCheckErrors(t *testing.T) {
	dir, good := t.TempDir(), tensor.EncodeNPY(tensor.New(tensor.Float32, 2))
	fine, cut := tempFile(t, dir, "fine.npy", good), tempFile(t, dir, "cut.npy", good[:len(good)-1])
	wide := tempFile(t, dir, "wide.npy", tensor.EncodeNPY(tensor.New(tensor.Float64, 3)))
	for want, args := range map[string][]string{
		"expected a file, or -": {"run"},
		"wide.npy holds a tensor<3xf64>, but argument 0 of @difference is a tensor<2xf32>": {"run", "-", wide},
		"cut.npy: the file is truncated":         {"run", "-", fine, cut},
		"absent.npy":                             {"run", "-", filepath.Join(dir, "absent.npy")},
		"takes 2 tensors, but 3 files are given": {"run", "-", fine, fine, fine},
		"no function @sum to run":                {"run", "-", "--func", "sum"},
		"such as arg0=-1..1":                     {"run", "-", "--range", "0..1"},
		"such as 500MB":                          {"run", "-", "--max-memory", "lots"},
		"raise the limit with --max-memory":      {"run", "-", "--max-memory", "12B"},
		"only one of the two programs":           {"check", "-", "--local", "-"},
		"cannot be negative":                     {"check", "-", "--rtol", "-1"},
	} {
		stdout, stderr, status := piped(t, subtract, args...)
		require.Equal(t, 1, status, args)
		require.Empty(t, stdout)
		require.Contains(t, stderr, want)
	}
}

func TestCheckSavesWhatShowsADifference(t *testing.T) {
	dir := t.TempDir()
	local := tempFile(t, dir, "local.mlir", []byte(strings.Replace(subtract, "subtract", "add", 1)))
	_, first, status := piped(t, subtract, "check", "-", "--local", local, "--seed", "5", "--save-args", dir)
	require.Equal(t, 1, status)
	require.Contains(t, first, "local.mlir:3:3: error: result 0 differs on device 0 at index [0]")
	_, again, _ := piped(t, subtract, "check", "-", "--local", local, filepath.Join(dir, "arg0.npy"), filepath.Join(dir, "arg1.npy"))
	require.Equal(t, first, again)

	_, _, status = piped(t, subtract, "check", "-", "--local", local, "--atol", "2")
	require.Zero(t, status)
}

func TestCheckDoubtsNaN(t *testing.T) {
	program := strings.ReplaceAll(strings.Replace(subtract, "subtract", "power", 1), "2x", "64x")
	local := tempFile(t, t.TempDir(), "local.mlir", []byte(program))
	_, stderr, status := piped(t, program, "check", "-", "--local", local, "--range", "arg0=-4..1", "--range", "arg1=0.1..0.9")
	require.Zero(t, status)
	require.Contains(t, stderr, "of result0 is finite, so its agreeing proves little")

	program = strings.Replace(subtract, "subtract", "divide", 1)
	local = tempFile(t, t.TempDir(), "local.mlir", []byte(program))
	stdout, stderr, status := piped(t, program, "check", "-", "--local", local, "--range", "arg1=0..0")
	require.Equal(t, []any{"", 1}, []any{stdout, status})
	require.Contains(t, stderr, "inconclusive: no result of @difference is finite and depends on the arguments")
	require.Contains(t, stderr, "such as --range arg0=0..1")
}
