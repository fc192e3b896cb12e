package plan_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/spmd"
)

var dialects = spmd.Registry()

func parse(t *testing.T, name, text string) *ir.Module {
	t.Helper()
	c := ir.NewContext(dialects)
	c.AllowUnregistered = true
	m, err := ir.Parse(c, ir.Source{Name: name, Text: text})
	require.NoError(t, err)
	return m
}

// planOf returns the plan of m, and the index of @main.
func planOf(t *testing.T, m *ir.Module, reading graph.Options, opts plan.Options) (*plan.Plan, int32) {
	t.Helper()
	g, err := graph.Build(t.Context(), m.Op(), rule.NewTable(nil), reading)
	require.NoError(t, err)
	p, err := plan.Make(t.Context(), g, opts)
	require.NoError(t, err)
	return p, g.FuncOf(m.Op().LookupSymbol("main"))
}

func price(t *testing.T, text string) *plan.Total {
	t.Helper()
	p, main := planOf(t, parse(t, "test.mlir", text), graph.Options{}, plan.Options{})
	total, err := p.Total(main)
	require.NoError(t, err)
	return total
}

func TestFlops(t *testing.T) {
	for op, want := range map[string]float64{
		`stablehlo.add %x, %x : tensor<4x8xf32>`:                                                                                        32,
		`stablehlo.transpose %x, dims = [1, 0] : (tensor<4x8xf32>) -> tensor<8x4xf32>`:                                                  0,
		`stablehlo.dot_general %x, %x, contracting_dims = [1] x [1] : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x4xf32>`:            256,
		`stablehlo.einsum %x, %x, config = "ik,jk->ij" : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x4xf32>`:                         256,
		`stablehlo.reduce(%x init: %s) applies stablehlo.add across dimensions = [1] : (tensor<4x8xf32>, tensor<f32>) -> tensor<4xf32>`: 28,
		`stablehlo.convolution(%y, %y) dim_numbers = [b, 0, f]x[o, 0, i]->[b, 0, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
		  : (tensor<2x5x3xf32>, tensor<2x5x3xf32>) -> tensor<2x1x2xf32>`: 120,
	} {
		p := price(t, "func.func @main(%x: tensor<4x8xf32>, %y: tensor<2x5x3xf32>, %s: tensor<f32>) {\n%0 = "+op+"\nreturn\n}")
		require.Equal(t, want, p.Flops, op)
	}
}

const shift = `
sdy.mesh @mesh = <["x"=4]>
!t = tensor<8xf32>
func.func private @shift(%x: !t) -> !t {
  %0 = "stablehlo.collective_permute"(%x) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>,
    source_target_pairs = dense<[[0, 1], [1, 2], [3, 3]]> : tensor<3x2xi64>}> : (!t) -> !t
  return %0 : !t
}`

func TestLoopsMultiplyAndCallsAdd(t *testing.T) {
	loop := func(limit string) string {
		return shift + `
func.func @main(%x: !t, %n: tensor<i32>) -> !t {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %five = stablehlo.constant dense<5> : tensor<i32>
  %0:2 = stablehlo.while(%i = %zero, %y = %x) : tensor<i32>, !t
  cond {
    %go = stablehlo.compare LT, %i, ` + limit + ` : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i32>
    %z = func.call @shift(%y) : (!t) -> !t
    stablehlo.return %next, %z : tensor<i32>, !t
  }
  %1 = call @shift(%0#1) : (!t) -> !t
  return %1 : !t
}`
	}
	p := price(t, loop("%five"))
	require.Len(t, p.Collectives, 1)
	require.Equal(t, plan.Frequency{Runs: 6, Counted: 6}, p.Collectives[0].Frequency)
	most, all := p.Collectives[0].Received()
	require.Equal(t, []float64{32, 64, 6 * 32, 6 + 5}, []float64{most, all, p.Bytes, p.Flops})
	require.Equal(t, plan.Frequency{Runs: 2, Counted: 2, Unbounded: true}, price(t, loop("%n")).Collectives[0].Frequency)
}

func TestTheCostliestBranchCounts(t *testing.T) {
	p := price(t, shift+`
func.func @main(%x: !t, %p: tensor<i1>) -> !t {
  %0 = "stablehlo.if"(%p) ({
    %1 = func.call @shift(%x) : (!t) -> !t
    %2 = stablehlo.negate %1 : !t
    stablehlo.return %2 : !t
  }, {
    %1 = "stablehlo.all_gather"(%x) <{all_gather_dim = 0 : i64, use_global_device_ids, channel_handle = #stablehlo.channel_handle<handle = 2, type = 1>,
      replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "x">]>}> : (!t) -> tensor<32xf32>
    stablehlo.return %x : !t
  }) : (tensor<i1>) -> !t
  return %0 : !t
}`)
	require.Equal(t, []float64{96, 8}, []float64{p.Bytes, p.Flops})
	require.Equal(t, plan.Frequency{Runs: 1, Counted: 1, Conditional: true}, p.Collectives[0].Frequency)
	require.Equal(t, plan.Frequency{Runs: 1, Conditional: true}, p.Collectives[1].Frequency)
}

func TestGroupsNameDevices(t *testing.T) {
	const channel = ", channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>"
	for mode, want := range map[string][][]int64{
		"":                                  {{0, 2}, {1, 3}},
		channel:                             {{0, 2, 1, 3}},
		channel + ", use_global_device_ids": {{0, 1}},
	} {
		p := price(t, `module attributes {mhlo.num_replicas = 2 : i32, mhlo.num_partitions = 2 : i32} {
sdy.mesh @mesh = <["x"=4]>
func.func @main(%x: tensor<f32>) {
  %0 = "stablehlo.all_reduce"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>`+mode+`}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) : (tensor<f32>) -> tensor<f32>
  return
}}`)
		require.Equal(t, want, p.Collectives[0].Groups(), mode)
	}
}

func TestRecursionIsAnError(t *testing.T) {
	p, main := planOf(t, parse(t, "test.mlir", "func.func @main() {\ncall @main() : () -> ()\nreturn\n}"), graph.Options{}, plan.Options{})
	_, err := p.Total(main)
	require.ErrorContains(t, err, "test.mlir:1:1: error: ")
	require.ErrorContains(t, err, "@main calls itself")
}
