package transform_test

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/transform"
)

func Example() {
	c := ir.NewContext(ir.NewRegistry(fn.Dialect(), sdy.Dialect()))
	m, err := ir.Parse(c, ir.Source{Name: "example.mlir", Text: `
sdy.mesh @mesh = <["data"=4, "model"=1]>
func.func @main(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %y = sdy.sharding_constraint %x <@mesh, [{"data", ?}, {"model"}]> : tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}`})
	if err != nil {
		fmt.Println(err)
		return
	}
	transform.RemoveSizeOneAxes(m)
	transform.CloseShardings(m)
	transform.ConstraintsToReshards(m)
	fmt.Print(m)
	// Output:
	// module {
	//   sdy.mesh @mesh = <["data"=4, "model"=1]>
	//   func.func @main(%arg0: tensor<8x8xf32>) -> tensor<8x8xf32> {
	//     %0 = sdy.reshard %arg0 <@mesh, [{"data"}, {}]> : tensor<8x8xf32>
	//     return %0 : tensor<8x8xf32>
	//   }
	// }
}
