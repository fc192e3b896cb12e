package rewrite_test

import (
	"context"
	"log"
	"os"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

func Example() {
	m, err := ir.Parse(toy(), ir.Source{Text: `
		func.func @f(%x: i64) -> i64 {
		  %0 = "t.neg"(%x) : (i64) -> i64
		  %1 = "t.neg"(%0) : (i64) -> i64
		  return %1 : i64
		}`})
	if err != nil {
		log.Fatal(err)
	}
	set := rewrite.NewSet(rewrite.On("drop-double-neg", func(rw *rewrite.Rewriter, outer negOp) error {
		inner, ok := ir.As[negOp](outer.Operand(0).Def())
		if !ok {
			return rewrite.NoMatch
		}
		rw.Replace(outer.Op, inner.Operand(0))
		return nil
	}))
	if err := rewrite.Greedy(context.Background(), m.Op(), set, rewrite.GreedyOptions{}); err != nil {
		log.Fatal(err)
	}
	m.Print(os.Stdout, ir.PrintOptions{})
	// Output:
	// module {
	//   func.func @f(%arg0: i64) -> i64 {
	//     return %arg0 : i64
	//   }
	// }
}
