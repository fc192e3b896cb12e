package opt_test

import (
	"context"
	"os"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/tools/opt"
)

// A main function would call opt.Main(registry, passes) instead.
func Example() {
	tool := opt.Tool{Name: "my-opt", Registry: ir.NewRegistry(fn.Dialect()), Passes: []pass.Pass{pass.SymbolDCE()}}
	input := strings.NewReader("func.func @main() { return }  func.func private @unused()")
	tool.Run(context.Background(), []string{"--symbol-dce"}, input, os.Stdout, os.Stderr)
	// Output:
	// module {
	//   func.func @main() {
	//     return
	//   }
	// }
}
