package fn_test

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

func Example() {
	c := ir.NewContext(ir.NewRegistry(fn.Dialect()))
	m := ir.NewModule(c)
	b := ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{})
	types := []ir.Type{c.F32Type()}

	same := fn.Func(b, "same", types, types)
	same.SetPrivate()
	fn.Return(b.In(same.Entry()), same.Entry().Arg(0))

	main := fn.Func(b, "main", types, types)
	main.SetArgAttrs([]*ir.DictAttr{c.DictAttr(nil).With("my.name", c.StringAttr("x"))})
	body := b.In(main.Entry())
	fn.Return(body, fn.Call(body, same, main.Entry().Arg(0)).Result(0))

	fmt.Println(b.Err(), m.Verify())
	fmt.Print(m)
	// Output:
	// <nil> <nil>
	// module {
	//   func.func private @same(%arg0: f32) -> f32 {
	//     return %arg0 : f32
	//   }
	//   func.func @main(%arg0: f32 {my.name = "x"}) -> f32 {
	//     %0 = call @same(%arg0) : (f32) -> f32
	//     return %0 : f32
	//   }
	// }
}
