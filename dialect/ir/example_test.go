package ir_test

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

func Example() {
	c := ir.NewContext(ir.NewRegistry(fn.Dialect()))
	m, err := ir.Parse(c, ir.Source{Name: "id.mlir", Text: `
func.func private @same(i32) -> i32
func.func @main(%x: i32) -> i32 {
  %y = call @same(%x) : (i32) -> i32
  return %y : i32
}`})
	if err != nil {
		fmt.Println(err)
		return
	}
	for op := range m.Op().Walk() {
		if call, ok := ir.As[fn.CallOp](op); ok {
			call.Callee().Erase()
			call.ReplaceWith(call.Operand(0))
		}
	}
	fmt.Print(m)
	// Output:
	// module {
	//   func.func @main(%arg0: i32) -> i32 {
	//     return %arg0 : i32
	//   }
	// }
}
