package artifact_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo/artifact"
	"github.com/shardwright/shardwright/stablehlo/vhlo"
	"github.com/shardwright/shardwright/tools/sdytest"
)

func TestLit(t *testing.T) { sdytest.Run(t) }

var registry = spmd.Registry()

const symbolic = "../../docs/examples/batch.jaxexport"

func source(t testing.TB, path string) ir.Source {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return ir.Source{Name: filepath.Base(path), Text: string(data)}
}

func read(src ir.Source) (*artifact.Artifact, error) {
	c := ir.NewContext(registry)
	c.AllowUnregistered = true
	return artifact.Read(c, src)
}

// stored lists files that JAX saved, and one from mlir-opt 19. Beside each is what MLIR prints after reading it.
func stored(t testing.TB) (paths []string) {
	for _, suffix := range []string{"mlirbc", "jaxexport"} {
		some, err := filepath.Glob("testdata/stored/*." + suffix)
		require.NoError(t, err)
		require.NotEmpty(t, some)
		paths = append(paths, some...)
	}
	return paths
}

func TestStoredFormsReadAsInMLIR(t *testing.T) {
	for _, path := range stored(t) {
		a, err := read(source(t, path))
		require.NoError(t, err)
		var got strings.Builder
		require.NoError(t, a.Module.Print(&got, ir.PrintOptions{}))
		want := strings.ReplaceAll(source(t, strings.TrimSuffix(path, filepath.Ext(path))+".printed").Text, "\r\n", "\n")
		require.Equal(t, strings.TrimSpace(want), strings.TrimSpace(got.String()), path)
		require.Equal(t, strings.HasSuffix(path, ".jaxexport"), a.Export != nil)
		require.Equal(t, strings.Contains(path, ".plain."), a.Version == 0)
	}
}

func TestAnErrorInAnExportCountsFromTheStartOfTheFile(t *testing.T) {
	src := source(t, symbolic)
	version := strings.Index(src.Text, "ML\xefR") + 4
	src.Text = src.Text[:version] + "\x0f" + src.Text[version+1:]
	_, err := read(src)
	require.ErrorContains(t, err, fmt.Sprintf("batch.jaxexport: error: at byte %d: this is version 7", version+strings.IndexByte(src.Text[version:], 0)+1))
}

func TestAnExportKeepsItsSignature(t *testing.T) {
	a, err := read(source(t, symbolic))
	require.NoError(t, err)
	require.NoError(t, a.Refine(t.Context(), map[string]int64{"b": 2}))
	require.NoError(t, spmd.Partition(t.Context(), a.Module, spmd.Options{}))
	require.ErrorContains(t, a.WriteExport(io.Discard, a.Version), "JAX would call it with the shape [4, 8] for args[0], which it no longer has")
}

// survives demands an error that is not internal, or a program that can be printed, refined and stored again.
func survives(t *testing.T, data string) {
	a, err := read(ir.Source{Text: data})
	if err == nil {
		require.NoError(t, a.Module.Print(io.Discard, ir.PrintOptions{}))
		if a.Export == nil {
			err = vhlo.Write(io.Discard, a.Module, vhlo.Current)
		} else {
			sizes := map[string]int64{}
			for _, name := range a.Export.Symbols() {
				sizes[name] = 2
			}
			if err = a.Refine(t.Context(), sizes); err == nil {
				err = a.WriteExport(io.Discard, vhlo.Current)
			}
		}
	}
	if err != nil {
		require.NotContains(t, err.Error(), "internal error")
	}
}

func TestDamagedBytesAreSurvived(t *testing.T) {
	for _, path := range append(stored(t), symbolic) {
		data := []byte(source(t, path).Text)
		for i := 0; i < len(data); i += 1 + len(data)/400 {
			data[i] += 2
			survives(t, string(data))
			data[i] -= 2
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range append(stored(f), symbolic) {
		f.Add(source(f, path).Text)
	}
	f.Fuzz(survives)
}

func Example() {
	data, _ := os.ReadFile("../../docs/examples/batch.jaxexport")
	a, err := artifact.Read(ir.NewContext(spmd.Registry()), ir.Source{Name: "batch.jaxexport", Text: string(data)})
	if err != nil {
		panic(err)
	}
	fmt.Println(a.Export.Args[0].Name, a.Export.Args[0].Shape, a.Export.Devices)
	fmt.Println(a.Refine(context.Background(), map[string]int64{"b": 3}), a.Module.Op().LookupSymbol("main").Attr("function_type"))
	// Output:
	// args[0] [2*b 8] 8
	// <nil> (tensor<6x8xf32>, tensor<8x8xf32>) -> tensor<6x8xf32>
}
