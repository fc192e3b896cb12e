package cost_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/stablehlo"
)

func newContext() *ir.Context {
	return ir.NewContext(ir.NewRegistry(fn.Dialect(), quant.Dialect(), stablehlo.Dialect(), sdy.Dialect()))
}

func parseMain(t *testing.T, text string) fn.FuncOp {
	t.Helper()
	m, err := ir.Parse(newContext(), ir.Source{Name: "test.mlir", Text: text})
	require.NoError(t, err)
	return fn.FuncOp{Op: m.Op().LookupSymbol("main")}
}

func price(t *testing.T, text string) *cost.Program {
	t.Helper()
	p, err := cost.Of(t.Context(), parseMain(t, text))
	require.NoError(t, err)
	return p
}

func TestTypeBytes(t *testing.T) {
	for text, want := range map[string]int64{
		"tensor<3x5xbf16>":                                  30,
		"tensor<7xi1>":                                      7,
		"tensor<2xcomplex<f32>>":                            16,
		"tensor<0x5xf32>":                                   0,
		"tensor<4x!quant.uniform<i8:f32, 0.5>>":             4,
		"tensor<?x2xf32, #stablehlo.bounds<8, ?>>":          64,
		"tensor<?x2xf32>":                                   8,
		"tuple<tensor<f64>, !stablehlo.token, tensor<i32>>": 12,
		"tensor<2147483648x2147483648xf64>":                 math.MaxInt64,
	} {
		typ, err := newContext().ParseType(text)
		require.NoError(t, err)
		require.Equal(t, want, cost.TypeBytes(typ), text)
	}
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

// countingLoop steps its counter in a call, and gets its limit through a call and a carried value.
const countingLoop = `
!t = tensor<i8>
func.func @main() {
  %%limit = stablehlo.constant dense<%d> : !t
  call @loop(%%limit) : (!t) -> ()
  return
}
func.func private @loop(%%n: !t) {
  %%start = stablehlo.constant dense<%d> : !t
  %%0:2 = stablehlo.while(%%i = %%start, %%limit = %%n) : !t, !t
  cond {
    %%go = stablehlo.compare %v, %s : (!t, !t) -> tensor<i1>
    stablehlo.return %%go : tensor<i1>
  } do {
    %%next = func.call @step(%%i) : (!t) -> !t
    stablehlo.return %%next, %%limit : !t, !t
  }
  return
}
func.func private @step(%%i: !t) -> !t {
  %%step = stablehlo.constant dense<%d> : !t
  %%0 = stablehlo.add %%step, %%i : !t
  return %%0 : !t
}`

func TestTripCountAgreesWithRunningTheLoop(t *testing.T) {
	relations := map[string]func(a, b int8) bool{
		"LT": func(a, b int8) bool { return a < b }, "LE": func(a, b int8) bool { return a <= b },
		"GT": func(a, b int8) bool { return a > b }, "GE": func(a, b int8) bool { return a >= b },
		"NE": func(a, b int8) bool { return a != b },
	}
	for name, holds := range relations {
		for _, bounds := range [][2]int8{{0, 6}, {7, -5}, {3, 3}, {120, 127}, {-120, -128}} {
			for _, step := range []int8{1, 3, -1, -4} {
				for _, operands := range []string{"%i, %limit", "%limit, %i"} {
					start, limit, swapped := bounds[0], bounds[1], operands[1] == 'l'
					want, wraps := int64(0), false
					for i := start; !wraps && (!swapped && holds(i, limit) || swapped && holds(limit, i)); i += step {
						want, wraps = want+1, int(i+step) != int(i)+int(step)
					}
					text := fmt.Sprintf(countingLoop, limit, start, name, operands, step)
					loop := fn.FuncOp{Op: parseMain(t, text).LookupSymbol("loop")}.Entry().First().Next()
					got, known := cost.TripCount(stablehlo.WhileOp{Op: loop})
					require.Equal(t, !wraps, known, text)
					if known {
						require.Equal(t, want, got, text)
					}
				}
			}
		}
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
	require.Len(t, p.Transfers, 1)
	require.Equal(t, cost.Frequency{Runs: 6, Counted: 6}, p.Transfers[0].Frequency)
	require.Equal(t, []float64{32, 64, 6 * 32, 6 + 5}, []float64{p.Transfers[0].Received, p.Transfers[0].Moved, p.Received, p.Flops})
	require.Equal(t, cost.Frequency{Runs: 2, Counted: 2, Unbounded: true}, price(t, loop("%n")).Transfers[0].Frequency)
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
	require.Equal(t, []float64{96, 8}, []float64{p.Received, p.Flops})
	require.Equal(t, cost.Frequency{Runs: 1, Counted: 1, Conditional: true}, p.Transfers[0].Frequency)
	require.Equal(t, cost.Frequency{Runs: 1, Conditional: true}, p.Transfers[1].Frequency)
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
		require.Equal(t, want, p.Transfers[0].Groups, mode)
	}
}

func TestMemory(t *testing.T) {
	const body = ` -> !t {
  %0 = stablehlo.negate %x : !t
  %1 = stablehlo.reshape %0 : (!t) -> !t
  %2 = call @twice(%1) : (!t) -> !t
  return %2 : !t
}
func.func private @twice(%x: !t) -> !t {
  %0 = stablehlo.negate %x : !t
  %1 = stablehlo.negate %0 : !t
  return %1 : !t
}`
	const head = "!t = tensor<25xf32>\nfunc.func @main(%x: !t"
	require.EqualValues(t, 400, price(t, head+")"+body).Memory)
	require.EqualValues(t, 300, price(t, head+" {jax.buffer_donor = true})"+body).Memory)
}

func TestRecursionIsAnError(t *testing.T) {
	_, err := cost.Of(t.Context(), parseMain(t, "func.func @main() {\ncall @main() : () -> ()\nreturn\n}"))
	require.ErrorContains(t, err, "test.mlir:1:1: error: ")
	require.ErrorContains(t, err, "@main calls itself")
}
