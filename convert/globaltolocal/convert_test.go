package globaltolocal_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/shardwright/shardwright/convert/globaltolocal"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/stretchr/testify/require"
)

func parse(text string) *ir.Module {
	m, err := ir.Parse(ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect(), sdy.Dialect())), ir.Source{Text: text})
	if err != nil {
		panic(err)
	}
	return m
}

func ExampleConvert() {
	m := parse(`
		sdy.mesh @mesh = <["x"=2]>
		func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<8xf32> {
		  %0 = sdy.all_gather [{"x"}] %a out_sharding=<@mesh, [{}]> : tensor<8xf32>
		  return %0 : tensor<8xf32>
		}`)
	if err := globaltolocal.Convert(context.Background(), m, globaltolocal.Options{}); err != nil {
		panic(err)
	}
	main := fn.FuncOp{Op: m.Op().LookupSymbol("main")}
	fmt.Println(sdy.GlobalType(main.Op))
	fmt.Println(main.Type())
	fmt.Println(main.Entry().First().Name())
	// Output:
	// (tensor<8xf32>) -> tensor<8xf32>
	// (tensor<4xf32>) -> tensor<8xf32>
	// stablehlo.all_gather
}

func TestEmbeddersRule(t *testing.T) {
	m := parse(`
		sdy.mesh @mesh = <["x"=2]>
		func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
		  %0 = stablehlo.custom_call @gelu(%a) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : (tensor<8xf32>) -> tensor<8xf32>
		  return
		}`)
	require.ErrorIs(t, globaltolocal.Convert(t.Context(), m, globaltolocal.Options{}), rule.ErrNoRule)
	rules := rule.Custom{"gelu": func(ir.Op) (sdy.RuleSpec, bool) {
		return sdy.RuleSpec{Factors: []sdy.Factor{{Size: 8}}, Operands: [][][]int{{{0}}}, Results: [][][]int{{{0}}}}, true
	}}
	require.NoError(t, globaltolocal.Convert(t.Context(), m, globaltolocal.Options{Rules: rules}))
	require.Contains(t, m.String(), "(tensor<4xf32>) -> tensor<4xf32>")
}

// layers returns a chain of matrix products, each with a gather, a slice and a reduction.
func layers(n, x, y int) *ir.Module {
	const matrix = "tensor<4096x4096xf32>"
	var text strings.Builder
	fmt.Fprintf(&text, `sdy.mesh @mesh = <["x"=%d, "y"=%d]>
		func.func @main(%%v0: %s {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) {`, x, y, matrix)
	for i := range n {
		fmt.Fprintf(&text, `
			%%all%[1]d = sdy.all_gather [{"x"}, {"y"}] %%v%[1]d out_sharding=<@mesh, [{}, {}]> : %[3]s
			%%w%[1]d = sdy.all_slice [{"y"}, {}] %%all%[1]d out_sharding=<@mesh, [{"y"}, {}]> : %[3]s
			%%dot%[1]d = stablehlo.dot %%v%[1]d, %%w%[1]d {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : (%[3]s, %[3]s) -> %[3]s
			%%sum%[1]d = sdy.reduce_scatter [{}, {"y"}] %%dot%[1]d out_sharding=<@mesh, [{"x"}, {"y"}]> : %[3]s
			%%v%[2]d = stablehlo.tanh %%sum%[1]d {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {"y"}]>]>} : %[3]s`, i, i+1, matrix)
	}
	return parse(text.String() + "\nreturn }")
}

var byMeshAxes = globaltolocal.Options{Options: local.Options{MeshAxesGroups: true}}

func TestOutputDoesNotGrowWithTheMesh(t *testing.T) {
	small, large := layers(10, 2, 4), layers(10, 64, 64)
	require.NoError(t, globaltolocal.Convert(t.Context(), small, byMeshAxes))
	require.NoError(t, globaltolocal.Convert(t.Context(), large, byMeshAxes))
	require.Less(t, len(large.String()), len(small.String())*11/10)
}

func BenchmarkConvert(b *testing.B) {
	for _, mesh := range [][2]int{{2, 4}, {64, 64}} {
		b.Run(fmt.Sprint("devices=", mesh[0]*mesh[1]), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				m := layers(1000, mesh[0], mesh[1])
				b.StartTimer()
				require.NoError(b, globaltolocal.Convert(b.Context(), m, byMeshAxes))
			}
		})
	}
}
