package pricing_test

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
	"github.com/shardwright/shardwright/sdy/internal/pricing"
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

func TestTileBytes(t *testing.T) {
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
		require.Equal(t, want, pricing.TileBytes(typ, nil), text)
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
					got, known := pricing.TripCount(stablehlo.WhileOp{Op: loop})
					require.Equal(t, !wraps, known, text)
					if known {
						require.Equal(t, want, got, text)
					}
				}
			}
		}
	}
}

func TestACollectiveCrossesEachLevelOfLinks(t *testing.T) {
	c := newContext()
	mesh, err := sdy.NewMesh(c, []sdy.MeshAxis{{Name: "host", Size: 2}, {Name: "chip", Size: 4}}, nil)
	require.NoError(t, err)
	model := pricing.NewModel(&cost.Machine{Links: []cost.Link{{Devices: 4, Bandwidth: 100, Latency: 1}, {Bandwidth: 10, Latency: 5}}})
	seconds := func(kind pricing.Collective, names ...string) float64 {
		var axes []sdy.Axis
		for _, name := range names {
			axes = append(axes, sdy.Axis{Name: name})
		}
		return model.Transfers(pricing.Along(kind, []int64{200}, c.F32Type(), mesh, axes)).Communicating
	}
	require.Equal(t, 3*(1+200/100.), seconds(pricing.ReduceScatter, "chip"))
	require.Equal(t, 5+400/10., seconds(pricing.ReduceScatter, "host"))
	require.Equal(t, 2*(3*(1+200/100.)+5+100/10.), seconds(pricing.AllReduce, "host", "chip"))
	require.Equal(t, 3*(1+1600/100.)+5+800/10., seconds(pricing.AllGather, "host", "chip"))
	require.Equal(t, 5+800/10., seconds(pricing.CollectivePermute, "host", "chip"))
}
