package main

import (
	"fmt"
	"log"
	"testing"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/lit"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/tools/opt"
)

func TestLit(t *testing.T) {
	lit.Test(t, "testdata", lit.Tools{"grid-opt": opt.Tool{Name: "grid-opt", Registry: registry(), Passes: passes()}.Run})
}

func parse(text string) *ir.Module {
	m, err := ir.Parse(ir.NewContext(registry()), ir.Source{Text: text})
	if err != nil {
		log.Fatal(err)
	}
	return m
}

func Example_link() {
	program := parse(`
		func.func private @make() -> !grid.of<2xf32>
		func.func private @helper() { return }`)
	library := parse(`
		func.func private @helper() { return }
		func.func @make() -> !grid.of<2xf32> {
		  call @helper() : () -> ()
		  %0 = grid.new : !grid.of<2xf32>
		  return %0 : !grid.of<2xf32>
		}`)
	renamed, err := rewrite.Link(program, library)
	fmt.Println(renamed, err, program.Verify())
	fmt.Print(program)
	// Output:
	// map[helper:helper_0] <nil> <nil>
	// module {
	//   func.func private @helper() {
	//     return
	//   }
	//   func.func private @helper_0() {
	//     return
	//   }
	//   func.func @make() -> !grid.of<2xf32> {
	//     call @helper_0() : () -> ()
	//     %0 = grid.new : !grid.of<2xf32>
	//     return %0 : !grid.of<2xf32>
	//   }
	// }
}

func Example_builders() {
	m := parse("")
	b, c := ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{}), m.Context()
	grid := New(b, ir.InternType(c, &gridType{shape: []int64{4}, elem: c.F32Type()}))
	sum := Sum(b, grid)
	fill := Fill(b, grid, nil, []ir.Value{sum}, sum, true, 2)
	fmt.Println(fill, len(fill.From()), len(fill.To()), b.Err())
	// Output: grid.fill %0 to %1 with %1 wrap <{stride = 2 : i64}> : !grid.of<4xf32> 0 1 <nil>
}
