package spmd

import (
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/check"
	"github.com/shardwright/shardwright/stablehlo/chlo"
)

// Registry returns the dialects that JAX and other clients print (func, quant,
// stablehlo, chlo, sdy and the test ops), and any others that are given. Making one
// compiles every op's syntax, so keep it: any number of Contexts may share it.
func Registry(others ...*ir.Dialect) *ir.Registry {
	return ir.NewRegistry(append([]*ir.Dialect{
		fn.Dialect(), quant.Dialect(), stablehlo.Dialect(), chlo.Dialect(), sdy.Dialect(), check.Dialect(), check.InterpreterDialect(),
	}, others...)...)
}
