package effect_test

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	sdyinterp "github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// @echo records who runs it, and returns its operand, which must reach every device bit for bit.
func TestWhoRunsAnEffect(t *testing.T) {
	echo := func(size int, attrs string) string {
		return fmt.Sprintf(`%%r = stablehlo.custom_call @echo(%%x) {has_side_effect = true%s} : (tensor<%[2]dxf32>) -> tensor<%[2]dxf32>`, attrs, size)
	}
	manual := func(axes string, size int) string {
		return fmt.Sprintf(`%%r = sdy.manual_computation(%%x) in_shardings=[<@mesh, [{%[1]s}]>] out_shardings=[<@mesh, [{%[1]s}]>] manual_axes={%[1]s} (%%t: tensor<%[2]dxf32>) {
			%%e = func.call @echo%[2]d(%%t) : (tensor<%[2]dxf32>) -> tensor<%[2]dxf32>
			sdy.return %%e : tensor<%[2]dxf32>
		} : (tensor<4xf32>) -> tensor<4xf32>`, axes, size)
	}
	const module = `sdy.mesh @mesh = <["x"=2, "y"=2], device_ids=[3, 1, 0, 2]>
		sdy.mesh @second = <[], device_ids=[2]>
		func.func @main(%%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
			%s
			return %%r : tensor<4xf32>
		}
		func.func private @echo2(%%x: tensor<2xf32>) -> tensor<2xf32> { %s return %%r : tensor<2xf32> }
		func.func private @echo1(%%x: tensor<1xf32>) -> tensor<1xf32> { %s return %%r : tensor<1xf32> }`
	for name, c := range map[string]struct {
		body    string
		devices []int64
	}{
		"the first of the mesh":  {echo(4, ""), []int64{3}},
		"the one that is named":  {echo(4, `, sdy.sharding = #sdy.sharding_per_value<[<@second, []>]>`), []int64{2}},
		"one for each tile":      {echo(4, `, sdy.sharding_rule = #sdy.op_sharding_rule<([i])->([i]) {i=4}, custom>`), nil},
		"one for each manual x":  {manual(`"x"`, 2), []int64{0, 3}},
		"all, if all are manual": {manual(`"x", "y"`, 1), []int64{0, 1, 2, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := ir.Parse(ir.NewContext(spmd.Registry()), ir.Source{Text: fmt.Sprintf(module, c.body, echo(2, ""), echo(1, ""))})
			require.NoError(t, err)
			require.NoError(t, spmd.Partition(t.Context(), m, spmd.Options{}))

			var lock sync.Mutex
			var devices []int64
			elements := 0
			kernel := func(d *interp.Device, _ ir.Op, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
				lock.Lock()
				defer lock.Unlock()
				devices, elements = append(devices, d.Partition()), elements+in[0].Len()
				return []*tensor.Tensor{in[0].Clone()}, nil
			}
			x := tensor.Of([]float32{float32(math.Copysign(0, -1)), math.Float32frombits(0x7fc00123), 1, -2}, 4)
			main := fn.FuncOp{Op: m.Op().LookupSymbol("main")}
			results, err := sdyinterp.Run(t.Context(), main, []*tensor.Tensor{x}, interp.Options{CustomCalls: map[string]interp.Kernel{"echo": kernel}})
			require.NoError(t, err)
			require.Equal(t, x.Bytes(), results[0].Bytes())
			require.Equal(t, x.Len(), elements, "each element is seen once")
			if slices.Sort(devices); c.devices != nil { // else the plan decides how the tiles are cut
				require.Equal(t, c.devices, devices)
			}
		})
	}
}
