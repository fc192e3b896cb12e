package sdy_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

func newContext() *ir.Context {
	return ir.NewContext(ir.NewRegistry(fn.Dialect(), sdy.Dialect(), stablehlo.Dialect()))
}

func split(c *ir.Context, names ...string) *sdy.Sharding {
	var axes []sdy.Axis
	for _, name := range names {
		axes = append(axes, sdy.Axis{Name: name})
	}
	return sdy.Closed(c, sdy.MeshRef{Name: "m"}, [][]sdy.Axis{axes})
}

func TestShardingsAreInternedAndDiffable(t *testing.T) {
	c := newContext()
	require.Same(t, split(c, "x"), split(c, "x"))
	require.Empty(t, cmp.Diff(split(c, "x"), split(newContext(), "x")))
	require.Empty(t, cmp.Diff(split(c, "x").Spec(), split(newContext(), "x").Spec()))
	require.NotEmpty(t, cmp.Diff(split(c, "x"), split(c, "y")))
	require.NotEmpty(t, cmp.Diff(split(c, "x"), (*sdy.Sharding)(nil)))
	require.NotEmpty(t, cmp.Diff((*sdy.Sharding)(nil), split(c, "x")))
	require.Empty(t, cmp.Diff([]*sdy.Sharding{nil}, []*sdy.Sharding{nil}))

	mesh, err := sdy.NewMesh(c, []sdy.MeshAxis{{Name: "x", Size: 2}}, nil)
	require.NoError(t, err)
	require.Empty(t, cmp.Diff(sdy.MeshRef{Inlined: mesh}, sdy.MeshRef{Inlined: mesh}))
	require.NotEmpty(t, cmp.Diff(sdy.MeshRef{Name: "m"}, sdy.MeshRef{Inlined: mesh}))
}

func TestEveryValueKeepsTheShardingThatIsSet(t *testing.T) {
	c := newContext()
	m, err := ir.Parse(c, ir.Source{Name: "homes.mlir", Text: `
sdy.mesh @m = <["x"=2, "y"=2]>
func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32>) {
  %0:2 = stablehlo.optimization_barrier %a, %b : tensor<8xf32>, tensor<8xf32>
  %1 = sdy.reshard %a <@m, [{}]> : tensor<8xf32>
  %2 = stablehlo.while(%i = %a) : tensor<8xf32> cond {
    %p = stablehlo.constant dense<false> : tensor<i1>
    stablehlo.return %p : tensor<i1>
  } do {
    stablehlo.return %i : tensor<8xf32>
  }
  %3 = sdy.named_computation<"f">(%a) (%i: tensor<8xf32>) {
    sdy.return %i : tensor<8xf32>
  } : (tensor<8xf32>) -> tensor<8xf32>
  sdy.manual_computation(%a) in_shardings=[<@m, [{"x"}]>] out_shardings=[] manual_axes={"x"} (%i: tensor<4xf32>) {
    sdy.return
  } : (tensor<8xf32>) -> ()
  return
}`})
	require.NoError(t, err)
	var values []ir.Value
	var manual sdy.ManualComputationOp
	edges := 0
	for op := range m.Op().Walk() {
		values, edges = append(values, op.Results()...), edges+len(sdy.Edges(op))
		for _, region := range op.Regions() {
			values = append(values, region.Entry().Args()...)
		}
		if view, ok := ir.As[sdy.ManualComputationOp](op); ok {
			manual = view
		}
	}
	require.Equal(t, 5, edges)
	for _, v := range values {
		if v.Tensor().Rank() == 1 {
			sdy.SetSharding(v, split(c, "y"))
			require.Same(t, split(c, "y"), sdy.ShardingOf(v))
			require.NoError(t, m.Verify())
		}
	}
	require.Same(t, split(c, "x", "y"), manual.InShardings()[0])
}
