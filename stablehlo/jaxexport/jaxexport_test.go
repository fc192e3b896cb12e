package jaxexport_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/jaxexport"
)

var files = []string{"../artifact/testdata/stored/tree_with_unused.jaxexport", "../artifact/testdata/stored/collectives.0.5.2-sdy.jaxexport", "../../docs/examples/batch.jaxexport"}

func file(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func read(t *testing.T, data string) *jaxexport.Export {
	t.Helper()
	require.True(t, jaxexport.Is(data))
	e, err := jaxexport.Read(ir.Source{Text: data})
	require.NoError(t, err)
	require.Equal(t, e.Module, data[e.ModuleOffset:][:len(e.Module)])
	return e
}

func rewritten(t *testing.T, e *jaxexport.Export) *jaxexport.Export {
	t.Helper()
	var out strings.Builder
	require.NoError(t, e.Write(&out))
	return read(t, out.String())
}

func describe(e *jaxexport.Export) string {
	text := fmt.Sprintln(e.Function, e.Devices, e.Platforms, e.Kept)
	for _, v := range append(e.Args, e.Results...) {
		text += fmt.Sprintln(v.Name, v.Shape, v.Sharding)
	}
	return text
}

func TestWhatStandsBesideTheModule(t *testing.T) {
	require.Equal(t, `f 8 [cpu] [1 3]
args[0]['spare'] [2] <nil>
args[0]['w'] [8 8] &{[{x 2} {y 4}] [[y]] []}
args[1] [4] <nil>
args[2] [4 8] &{[{x 2} {y 4}] [[x]] []}
result[0]['w'] [8 8] <nil>
result[2] [8] <nil>
`, describe(read(t, file(t, files[0]))))
}

func TestWritingKeepsAllButTheModule(t *testing.T) {
	for _, path := range files {
		e := read(t, file(t, path))
		e.Module = "another module"
		back := rewritten(t, e)
		require.Equal(t, describe(e), describe(back))
		require.Equal(t, "another module", back.Module)
	}
}

func TestWritingOtherShardings(t *testing.T) {
	e := read(t, file(t, files[2]))
	s := &jaxexport.Sharding{Mesh: []jaxexport.Axis{{Name: "d", Size: 4}}, Dims: [][]string{nil, {"d"}}}
	e.Devices, e.Args[0].Shape = 4, []string{"6", "8"}
	e.Args[0].SetSharding(s)
	e.Args[1].SetSharding(nil)
	e.Results[0].SetSharding(s)
	require.Equal(t, "<lambda> 4 [cpu] [0 1]\nargs[0] [6 8] &{[{d 4}] [[] [d]] []}\nargs[1] [8 8] <nil>\nresult [2*b 8] &{[{d 4}] [[] [d]] []}\n",
		describe(rewritten(t, e)))
}

func TestSizes(t *testing.T) {
	symbols := map[string]int64{"b": 7, "n_1": 2, "größe": 3}
	for text, want := range map[string]string{
		"12": "12", "b": "7", "2*b^2 - n_1*größe + 1": "93", "- n_1 + b": "5", "max(b, 9) + min(b, n_1)": "11",
		"floordiv(b, n_1)": "3", "floordiv(- b, n_1) + 9": "5", "mod(- b, 4)": "1", "mod(b, - 4) + 1": "0", "floordiv(b + 1, 2)^2": "16",
		"m": "m has no value", "n_1 - b": "it comes to -5", "mod(b, 0)": "it divides by zero", "b^200": "it overflows",
		"b +": "not an expression", "b b": "not an expression", "gcd(b, 2)": "not an expression", "": "not an expression",
	} {
		if sizes, err := (jaxexport.Value{Shape: []string{text}}).Sizes(symbols); err != nil {
			require.ErrorContains(t, err, want, text)
		} else {
			require.Equal(t, want, fmt.Sprint(sizes[0]), text)
		}
	}
	e := jaxexport.Export{Args: []jaxexport.Value{{Shape: []string{"max(n, 2*b)", "3"}}, {Shape: []string{"b"}}}}
	require.Equal(t, []string{"b", "n"}, e.Symbols())
}

func TestEveryTruncationNamesAByte(t *testing.T) {
	data := file(t, files[0])
	for n := range len(strings.TrimRight(data, "\x00")) {
		_, err := jaxexport.Read(ir.Source{Name: "in", Text: data[:n]})
		require.Error(t, err, n)
		require.Regexp(t, `^in: error: at byte \d+: .*truncated`, err.Error())
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range files {
		f.Add(file(f, path))
	}
	f.Fuzz(func(t *testing.T, data string) {
		e, err := jaxexport.Read(ir.Source{Text: data})
		if err != nil {
			require.Contains(t, err.Error(), "at byte")
			return
		}
		for _, v := range e.Args {
			v.Sizes(map[string]int64{"b": 2})
		}
		require.NoError(t, e.Write(io.Discard))
	})
}
