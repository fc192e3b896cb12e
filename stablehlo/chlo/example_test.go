package chlo_test

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/chlo"
)

func Example() {
	c := ir.NewContext(ir.NewRegistry(stablehlo.Dialect(), chlo.Dialect()))
	b := ir.NewBuilder(ir.AtEnd(ir.NewModule(c).Body()), ir.Loc{})
	column := stablehlo.Iota(b, c.TensorType([]int64{4, 1}, c.F32Type()), 0)
	row := stablehlo.Iota(b, c.TensorType([]int64{8}, c.F32Type()), 0)
	top := chlo.TopK(b, chlo.BroadcastMul(b, column, row, nil), 2)
	fmt.Println(top[0].Type(), top[1].Type(), b.Err())
	// Output: tensor<4x2xf32> tensor<4x2xi32> <nil>
}

// A running sum: each step adds an element to the carried value, and outputs the sum too.
func ExampleScan() {
	c := ir.NewContext(ir.NewRegistry(stablehlo.Dialect(), chlo.Dialect()))
	b := ir.NewBuilder(ir.AtEnd(ir.NewModule(c).Body()), ir.Loc{})
	scalar := c.TensorType(nil, c.F32Type())
	input, zero := stablehlo.Iota(b, scalar.WithShape([]int64{8}), 0), stablehlo.ConstantFloats(b, scalar, 0)
	body := stablehlo.Region(b, []ir.Type{scalar, scalar}, func(b *ir.Builder, args []ir.Value) []ir.Value {
		sum := stablehlo.Add(b, args[0], args[1])
		return []ir.Value{sum, sum}
	})
	scan, _ := ir.As[chlo.ScanOp](chlo.Scan(b, []ir.Value{input}, []ir.Value{zero}, 0, false, body)[0].Def())
	fmt.Println(scan.Inputs()[0].Type(), scan.Inits()[0].Type(), scan.ResultTypes(), b.Err())
	// Output: tensor<8xf32> tensor<f32> [tensor<8xf32> tensor<f32>] <nil>
}
