package stablehlo_test

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// Builders infer result types, and views read an op back.
func Example() {
	c := ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect()))
	m, f32 := ir.NewModule(c), c.F32Type()
	b := ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{})
	f := fn.Func(b, "row_sums", []ir.Type{c.TensorType([]int64{2, 3}, f32)}, []ir.Type{c.TensorType([]int64{2}, f32)})

	b = b.In(f.Entry())
	zero := stablehlo.ConstantFloats(b, c.TensorType(nil, f32), 0)
	sums := stablehlo.Reduce(b, f.Entry().Args(), []ir.Value{zero}, []int64{1}, stablehlo.Combiner(b, f32, stablehlo.Add))
	fn.Return(b, sums...)

	reduce, _ := ir.As[stablehlo.ReduceOp](sums[0].Def())
	fmt.Println(reduce.Dimensions(), sums[0].Type(), b.Err(), m.Verify())

	stablehlo.Transpose(b, f.Entry().Arg(0), []int64{1, 1})
	fmt.Println(b.Err())
	// Output:
	// [1] tensor<2xf32> <nil> <nil>
	// error: stablehlo.transpose: 1 occurs twice in permutation (constraint C2)
}
