package propagate_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/stretchr/testify/require"
)

// parse reads functions on the mesh x=2, y=2. In them, T stands for a matrix, and
// ROWS and COLUMNS for the attribute that splits those on "x".
func parse(t testing.TB, functions string) *ir.Module {
	text := strings.NewReplacer("T", "tensor<4x4xf32>",
		"ROWS", `{sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}`,
		"COLUMNS", `{sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}`).Replace(functions)
	m, err := ir.Parse(newContext(), ir.Source{Text: `sdy.mesh @mesh = <["x"=2, "y"=2]>` + "\n" + text})
	require.NoError(t, err)
	return m
}

func resultOf(m *ir.Module, i int) string {
	return fmt.Sprint(sdy.FuncResultSharding(m.Op().LookupSymbol("main"), i).Spec().Dims)
}

func dimsOf(rows, columns []sdy.Axis) string {
	return fmt.Sprint([]sdy.Dim{{Axes: rows}, {Axes: columns}})
}

var x = []sdy.Axis{{Name: "x"}}

func TestEmbeddersRuleSteers(t *testing.T) {
	m := parse(t, `func.func @main(%a: T ROWS) -> T {
  %0 = stablehlo.custom_call @flip(%a) : (T) -> T
  return %0 : T
}`)
	flip := func(ir.Op) (sdy.RuleSpec, bool) {
		return sdy.RuleSpec{Factors: []sdy.Factor{{Size: 4}, {Size: 4}}, Operands: [][][]int{{{0}, {1}}}, Results: [][][]int{{{1}, {0}}}}, true
	}
	require.NoError(t, propagate.Run(t.Context(), m, propagate.Options{Rules: rule.Custom{"flip": flip}}))
	require.Equal(t, dimsOf(nil, x), resultOf(m, 0))
}

func TestOriginsTellAnnotationsOfOneAxisApart(t *testing.T) {
	m := parse(t, `func.func @main(%a: T ROWS, %b: T COLUMNS, %c: T) -> (T, T, T) {
  %0 = call @f(%a) : (T) -> T
  %1 = call @f(%b) : (T) -> T
  sdy.sharding_group %b group_id=1 : T
  sdy.sharding_group %c group_id=1 : T
  return %0, %1, %c : T, T, T
}
func.func private @f(%a: T) -> T {
  %0 = stablehlo.transpose %a, dims = [1, 0] : (T) -> T
  return %0 : T
}`)
	var provenance propagate.Provenance
	require.NoError(t, propagate.Run(t.Context(), m, propagate.Options{Provenance: &provenance}))
	var got []string
	note := func(origins []propagate.Origin) {
		for _, o := range origins {
			got = append(got, fmt.Sprintf("dim %d from %s through %q", o.Dim, o.Annotation.What, o.Through.What))
		}
	}
	for _, name := range []string{"f", "f_0"} {
		note(provenance.Of(fn.FuncOp{Op: m.Op().LookupSymbol(name)}.Entry().First().Result(0)))
	}
	main := fn.FuncOp{Op: m.Op().LookupSymbol("main")}
	note(provenance.Of(main.Entry().Arg(0)))
	note(provenance.Of(main.Entry().Arg(2)))
	require.Equal(t, []string{
		`dim 1 from argument 0 of @main through "stablehlo.transpose"`,
		`dim 0 from argument 1 of @main through "stablehlo.transpose"`,
		`dim 0 from argument 0 of @main through ""`,
		`dim 1 from argument 1 of @main through "sdy.sharding_group"`,
	}, got)
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, propagate.Run(ctx, parse(t, chain(1, 3)), propagate.Options{}), context.Canceled)
}

func TestExponentialCallTreeIsNotExpanded(t *testing.T) {
	text := "func.func @main(%a: T ROWS) -> T {\n%0 = call @f0(%a) : (T) -> T\nreturn %0 : T\n}\n"
	const depth = 60
	for i := range depth {
		text += fmt.Sprintf("func.func private @f%d(%%a: T) -> T {\n%%0 = call @f%d(%%a) : (T) -> T\n%%1 = call @f%[2]d(%%0) : (T) -> T\nreturn %%1 : T\n}\n", i, i+1)
	}
	m := parse(t, text+fmt.Sprintf("func.func private @f%d(%%a: T) -> T {\nreturn %%a : T\n}", depth))
	require.NoError(t, propagate.Run(t.Context(), m, propagate.Options{}))
	require.NoError(t, m.Verify())
	require.Equal(t, dimsOf(x, nil), resultOf(m, 0))
	require.Len(t, slices.Collect(fn.Funcs(m)), depth+2)
}

func TestLongConstantExpressionIsNotCopiedWithoutBound(t *testing.T) {
	const steps = 3000
	var text strings.Builder
	text.WriteString("func.func @main(%v0: T ROWS) -> T {\n%c0 = stablehlo.iota dim = 0 : T\n")
	for i := range steps {
		fmt.Fprintf(&text, "%%c%d = stablehlo.add %%c%d, %%c%[2]d : T\n%%v%[1]d = stablehlo.add %%v%[2]d, %%c%[1]d : T\n", i+1, i)
	}
	m := parse(t, text.String()+fmt.Sprintf("return %%v%d : T\n}", steps))
	require.NoError(t, propagate.Run(t.Context(), m, propagate.Options{}))
	require.NoError(t, m.Verify())
	require.Equal(t, dimsOf(x, nil), resultOf(m, 0))
	require.Less(t, m.NumOpIDs(), 50*steps)
	require.Len(t, slices.Collect(m.Op().Walk()), 2*steps+5, "equal copies are merged again")
}

// chain returns functions that @main calls in turn. Only its result is annotated, so
// the axis travels against the order of a sweep.
func chain(functions, ops int) string {
	var main, callees strings.Builder
	main.WriteString("func.func @main(%0: T) -> (T ROWS) {\n")
	for f := range functions {
		fmt.Fprintf(&main, "%%%d = call @f%d(%%%[2]d) : (T) -> T\n", f+1, f)
		fmt.Fprintf(&callees, "func.func private @f%d(%%0: T) -> T {\n", f)
		for i := range ops {
			fmt.Fprintf(&callees, "%%%d = stablehlo.add %%%d, %%%d : T\n", i+1, i, i/2)
		}
		fmt.Fprintf(&callees, "return %%%d : T\n}\n", ops)
	}
	return fmt.Sprintf("%sreturn %%%d : T\n}\n%s", &main, functions, &callees)
}

// BenchmarkChain shows that ns/irop stays level, in one function or in many.
func BenchmarkChain(b *testing.B) {
	for _, size := range [][2]int{{1, 50_000}, {1, 500_000}, {500, 100}, {5000, 100}} {
		b.Run(fmt.Sprintf("functions=%d/ops=%d", size[0], size[0]*size[1]), func(b *testing.B) {
			original := parse(b, chain(size[0], size[1]))
			for b.Loop() {
				b.StopTimer()
				m := original.Clone()
				b.StartTimer()
				require.NoError(b, propagate.Run(b.Context(), m, propagate.Options{}))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size[0]*size[1]), "ns/irop")
		})
	}
}
