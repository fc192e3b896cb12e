package rule_test

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
)

func ExampleTable_Check() {
	c := ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect(), sdy.Dialect()))
	m, err := ir.Parse(c, ir.Source{Text: `
		sdy.mesh @mesh = <["x"=2]>
		func.func @main(%a: tensor<4x8xf32>, %b: tensor<8x2xf32>) -> tensor<4x2xf32> {
		  %0 = stablehlo.dot %a, %b : (tensor<4x8xf32>, tensor<8x2xf32>) -> tensor<4x2xf32>
		  return %0 : tensor<4x2xf32>
		}`})
	if err != nil {
		panic(err)
	}
	dot := fn.FuncOp{Op: m.Op().LookupSymbol("main")}.Entry().First()
	mesh, x := sdy.MeshRef{Name: "mesh"}, []sdy.Axis{{Name: "x"}}
	rows, columns := sdy.Closed(c, mesh, [][]sdy.Axis{x, nil}), sdy.Closed(c, mesh, [][]sdy.Axis{nil, x})

	table := rule.NewTable(nil)
	fmt.Println(table.Check(dot, []*sdy.Sharding{rows, nil}, []*sdy.Sharding{rows}))
	fmt.Println(table.Check(dot, []*sdy.Sharding{columns, rows}, nil))
	fmt.Println(table.Check(dot, []*sdy.Sharding{columns, nil}, nil))
	// Output:
	// [] <nil>
	// [{["x"] sum}] <nil>
	// [] dimension 1 of operand 0 is split on "x", but dimension 0 of operand 1 is whole, and the op pairs their elements; reshard the value first, or run --sdy-partition, which does
}
