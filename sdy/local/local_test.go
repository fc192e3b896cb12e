package local_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	sdyinterp "github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// start returns an empty function, and a Device that builds in it on an inlined mesh.
func start(meshText string, opts local.Options) (fn.FuncOp, *ir.Builder, local.Device, *sdy.Mesh) {
	c := ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect(), sdy.Dialect()))
	attr, err := c.ParseAttr("#sdy.mesh<" + meshText + ">")
	if err != nil {
		panic(err)
	}
	m, mesh := ir.NewModule(c), attr.(*sdy.Mesh)
	b := ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{})
	f := fn.Func(b, "main", nil, nil)
	b = b.In(f.Entry())
	return f, b, local.NewGrid(m, opts).Device(b, sdy.MeshRef{Inlined: mesh}, mesh), mesh
}

func Example() {
	f, _, device, _ := start(`["x"=2, "y"=2]`, local.Options{})
	device.Offset([]sdy.Axis{{Name: "y"}}, 8, 0) // where a tile of 8 starts
	for op := range f.Entry().Ops() {
		fmt.Println(op)
	}
	// Output:
	// %0 = stablehlo.partition_id : tensor<ui32>
	// %1 = stablehlo.convert %0 : (tensor<ui32>) -> tensor<i64>
	// %c = stablehlo.constant dense<[0, 8, 0, 8]> : tensor<4xi64>
	// %2 = stablehlo.dynamic_slice %c, %1, sizes = [1] : (tensor<4xi64>, tensor<i64>) -> tensor<1xi64>
	// %3 = stablehlo.reshape %2 : (tensor<1xi64>) -> tensor<i64>
}

func TestEachDeviceFindsItsPlace(t *testing.T) {
	axes := []sdy.Axis{{Name: "y"}, {Name: "x", PreSize: 1, Size: 2}}
	for _, test := range []struct {
		mesh string
		grid interp.Grid
	}{
		{`["x"=4, "y"=2], device_ids=[3, 0, 6, 1, 7, 2, 5, 4]`, interp.Grid{Replicas: 1, Partitions: 8}},
		{`["x"=4, "y"=2]`, interp.Grid{Replicas: 8, Partitions: 1}},
		{`["x"=6, "z"=3, "y"=3]`, interp.Grid{Replicas: 1, Partitions: 54}},
	} {
		f, b, d, mesh := start(test.mesh, local.Options{Replicas: test.grid.Replicas, MeshAxesGroups: true})
		offset := d.Offset(axes, -3, 5)
		next := d.Permute(offset, axes, [][2]int64{{1, 0}, {2, 1}})
		once := d.AllReduce(d.Once(local.Int(b, 7), axes, local.Product), axes, local.Product)
		mask := local.Within(b, []int64{4}, 0, d.Index(axes), local.Int(b, 3))
		f.SetType(b.Context().FuncType(nil, fn.Return(b, offset, next, once, mask).OperandTypes()))
		require.NoError(t, b.Err())
		require.NoError(t, f.Module().Verify())

		program, err := sdyinterp.Compile(f, interp.Options{})
		require.NoError(t, err)
		results, err := program.RunGrid(t.Context(), test.grid, make([][]*tensor.Tensor, mesh.NumDevices()))
		require.NoError(t, err)
		for device, got := range results {
			index, wantNext := mesh.ShardIndex(int64(device), axes), int64(0)
			if index < 2 {
				wantNext = 5 - 3*(index+1)
			}
			require.Equal(t, []int64{5 - 3*index, wantNext, 7}, []int64{got[0].Int(0), got[1].Int(0), got[2].Int(0)}, "device %d of %s", device, test.mesh)
			for i := range int64(4) {
				require.Equal(t, index <= i && i < 3, got[3].Int(int(i)) != 0)
			}
		}
	}
}

func TestMisuseFailsTheBuilder(t *testing.T) {
	x := []sdy.Axis{{Name: "x"}}
	for want, misuse := range map[string]func(local.Device, ir.Value){
		`{"z"} are not distinct axes`:      func(d local.Device, _ ir.Value) { d.Index([]sdy.Axis{{Name: "z"}}) },
		`{"x", "x"} are not distinct axes`: func(d local.Device, v ir.Value) { d.AllReduce(v, slices.Concat(x, x), local.Sum) },
		"has no dimension 1":               func(d local.Device, v ir.Value) { d.AllGather(v, 1, x) },
		"does not divide into 2":           func(d local.Device, v ir.Value) { d.Slice(v, [][]sdy.Axis{x}) },
		"not below 2":                      func(d local.Device, v ir.Value) { d.Permute(v, x, [][2]int64{{0, 2}}) },
		"static shape":                     func(d local.Device, _ ir.Value) { d.Once(ir.Value{}, x, local.Sum) },
	} {
		_, b, d, _ := start(`["x"=2]`, local.Options{})
		misuse(d, local.Splat(b, local.Int(b, 1), []int64{3}))
		require.ErrorContains(t, b.Err(), want)
	}
}
