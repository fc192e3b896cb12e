package convert_test

import (
	"context"
	"log"
	"os"

	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/ir"
)

// A pair becomes two integers, and the op that sums it an addition.
func Example() {
	m, err := ir.Parse(toy(), ir.Source{Text: `
		func.func @f(%p: tuple<i64, i64>) -> i64 {
		  %0 = "hi.sum"(%p) : (tuple<i64, i64>) -> i64
		  return %0 : i64
		}`})
	if err != nil {
		log.Fatal(err)
	}
	types := convert.TypeConverter(func(t ir.Type, _ ir.Value) ([]ir.Type, error) {
		if tuple, ok := t.(*ir.TupleType); ok {
			return tuple.Elems(), nil
		}
		return nil, nil
	})
	sum := convert.Pattern{Name: "sum", Op: "hi.sum", Rewrite: func(rw *convert.Rewriter, op ir.Op) error {
		add := rw.Create(ir.OpState{Name: "lo.add", Operands: rw.Operands(op), Types: op.ResultTypes()})
		rw.Replace(op, add.Result(0))
		return nil
	}}
	err = convert.Full(context.Background(), m.Op(), convert.Conversion{
		Target:   convert.Target{"lo": convert.Legal, "func": types.Legal},
		Types:    types,
		Patterns: append(convert.FuncPatterns(), sum),
	})
	if err != nil {
		log.Fatal(err)
	}
	m.Print(os.Stdout, ir.PrintOptions{})
	// Output:
	// module {
	//   func.func @f(%arg0: i64, %arg1: i64) -> i64 {
	//     %0 = "lo.add"(%arg0, %arg1) : (i64, i64) -> i64
	//     return %0 : i64
	//   }
	// }
}
