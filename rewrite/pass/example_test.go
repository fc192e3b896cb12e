package pass_test

import (
	"context"
	"flag"
	"log"
	"os"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
)

func Example() {
	rename := pass.Pass{
		Name:    "rename",
		Summary: "Put a prefix before each function's name",
		Anchor:  "func.func",
		Options: func(fs *flag.FlagSet) pass.Func {
			prefix := fs.String("prefix", "old_", "What to put before the name")
			return func(_ context.Context, f ir.Op) error {
				f.SetAttr(ir.SymbolNameAttr, f.Context().StringAttr(*prefix+f.SymbolName()))
				return nil
			}
		},
	}
	pipeline, err := pass.Parse("builtin.module(symbol-dce,func.func(rename{prefix=my_}))", []pass.Pass{rename, pass.SymbolDCE()})
	if err != nil {
		log.Fatal(err)
	}
	m, err := ir.Parse(ir.NewContext(ir.NewRegistry(fn.Dialect())), ir.Source{Text: `
		func.func @main() { return }
		func.func private @unused()`})
	if err != nil {
		log.Fatal(err)
	}
	if err := pipeline.Run(context.Background(), m, pass.RunOptions{}); err != nil {
		log.Fatal(err)
	}
	m.Print(os.Stdout, ir.PrintOptions{})
	// Output:
	// module {
	//   func.func @my_main() {
	//     return
	//   }
	// }
}
