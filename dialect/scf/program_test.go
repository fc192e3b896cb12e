package scf_test

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/arith"
	"github.com/shardwright/shardwright/dialect/cf"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/scf"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/tools/sdytest"
)

var (
	seeds     = flag.Uint64("seeds", 40, "how many programs to generate")
	functions = flag.Int("functions", 100, "how many functions the benchmark's 200,000 ops are spread over")
	save      = flag.String("save", "", "write the benchmark's program to this file")

	registry = ir.NewRegistry(fn.Dialect(), arith.Dialect(), cf.Dialect(), scf.Dialect())
)

const lowering = "canonicalize,cse,convert-scf-to-cf"

func TestLit(t *testing.T) { sdytest.Run(t) }

func transform(t testing.TB, text, pipeline string) *ir.Module {
	m, err := ir.Parse(ir.NewContext(registry), ir.Source{Text: text})
	require.NoError(t, err)
	passes, err := pass.Parse(pipeline, append(pass.Stock(), scf.ToCFPass()))
	require.NoError(t, err)
	require.NoError(t, passes.Run(t.Context(), m, pass.RunOptions{}))
	return m
}

func function(m *ir.Module, name string) fn.FuncOp { return fn.FuncOp{Op: m.Op().LookupSymbol(name)} }

func TestFoldsAgreeWithGo(t *testing.T) {
	var text strings.Builder
	for seed := range 150 * *seeds {
		g := newGenerator(seed)
		g.arithmetic(g.constant, false)
		results := g.unused[len(g.unused)-1-strings.Count(g.text.String(), "_extended"):]
		fmt.Fprintf(&text, "func.func @f%d() -> (%s) {\n%sreturn %s : %[2]s\n}\n", seed, join(results, "T"), g.text.String(), join(results, "N"))
	}
	folded, canonical := map[string]bool{}, transform(t, text.String(), "canonicalize")
	for before := range fn.Funcs(transform(t, text.String(), "")) {
		after := function(canonical, before.SymbolName())
		op, known := before.Entry().Last().Prev(), after.Entry().Last().Operand(0).Def().Is(ir.ConstantLike)
		want, defined := run(before)
		if got, _ := run(after); defined {
			require.Equal(t, want, got, "%s", before)
			require.True(t, known || op.Name() == "arith.truncf", "not folded: %s", before) // which folds only if it is exact
			folded[op.Name()] = true
		} else if !ir.IsBool(op.Result(0).Type()) { // in which 1 is also -1
			require.False(t, known, "folded, though undefined: %s", before)
		}
	}
	for _, def := range arith.Dialect().Ops {
		untried := []string{"arith.bitcast", "arith.convertf"} // see the lit tests
		require.True(t, def.Fold == nil || folded[def.Name] || slices.Contains(untried, def.Name), def.Name)
	}
}

func TestProgramsKeepTheirValues(t *testing.T) {
	var outputs []string
	for seed := range *seeds {
		g := newGenerator(seed)
		text := g.program(3, 80, true)
		original := transform(t, text, "")
		for _, pipeline := range []string{
			"", "canonicalize", lowering, "convert-scf-to-cf,canonicalize,cse", "loop-invariant-code-motion,cse,canonicalize{top-down=false}",
			"convert-scf-to-cf,inline,canonicalize",
		} {
			m := transform(t, text, pipeline)
			outputs = append(outputs, m.String())
			require.Equal(t, m.String(), transform(t, m.String(), "").String())
			for range 4 {
				var args []uint64
				for _, typ := range allTypes {
					args = append(args, g.bits(typ))
				}
				want, defined := run(function(original, "f2"), args...)
				got, stillDefined := run(function(m, "f2"), args...)
				require.True(t, defined && stillDefined, "seed %d, %s", seed, pipeline)
				require.Equal(t, want, got, "seed %d, %s", seed, pipeline)
			}
			if pipeline == lowering {
				require.NotContains(t, m.String(), "scf.")
			}
		}
	}
	t.Run("MLIR prints them alike", func(t *testing.T) {
		mlir := exec.Command("mlir-opt-19", "--split-input-file")
		if mlir.Err != nil {
			t.Skip("mlir-opt-19 is not installed")
		}
		mlir.Stdin, mlir.Stderr = strings.NewReader(strings.Join(outputs, "// -----\n")), os.Stderr
		printed, err := mlir.Output()
		require.NoError(t, err)
		pieces := strings.Split(string(printed), "// -----\n")
		require.Len(t, pieces, len(outputs))
		for i, want := range pieces {
			require.Equal(t, want, outputs[i]+"\n")
		}
	})
}

func BenchmarkLowering(b *testing.B) {
	text := newGenerator(1).program(*functions, 200_000 / *functions, false)
	if *save != "" {
		require.NoError(b, os.WriteFile(*save, []byte(text), 0o666))
	}
	for b.Loop() {
		require.NoError(b, transform(b, text, lowering).Print(io.Discard, ir.PrintOptions{}))
	}
}
