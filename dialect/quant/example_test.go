package quant_test

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
)

func Example() {
	c := ir.NewContext(ir.NewRegistry(quant.Dialect()))
	params := quant.Params{Storage: c.IntType(8), Expressed: c.F32Type(), Scales: []float64{0.5}, ZeroPoints: []int64{3}}
	fmt.Println(quant.NewUniform(c, params))
	// Output: !quant.uniform<i8:f32, 5.000000e-01:3> <nil>
}
