package check_test

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/check"
)

func Example() {
	c := ir.NewContext(ir.NewRegistry(stablehlo.Dialect(), check.Dialect()))
	b := ir.NewBuilder(ir.AtEnd(ir.NewModule(c).Body()), ir.Loc{})
	x := stablehlo.ConstantFloats(b, c.TensorType(nil, c.F32Type()), 2)
	expect := check.ExpectAlmostEq(b, stablehlo.Add(b, x, x), stablehlo.Mul(b, x, x))
	fmt.Println(expect.Tolerance(), expect.HasEffects())
	expect.SetTolerance(0.5)
	fmt.Println(expect.Tolerance())
	// Output:
	// 0.0001 true
	// 0.5
}
