package spmd

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/arith"
	"github.com/shardwright/shardwright/dialect/cf"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/dialect/scf"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/check"
	"github.com/shardwright/shardwright/stablehlo/chlo"
)

// Registry returns the dialects that JAX and other clients print (func, arith, cf, scf,
// quant, stablehlo, chlo, sdy and the test ops), and any others that are given, each in
// place of one of its name. Making one compiles every op's syntax, so keep it: any
// number of Contexts may share it.
func Registry(others ...*ir.Dialect) *ir.Registry {
	own := slices.DeleteFunc([]*ir.Dialect{
		fn.Dialect(), arith.Dialect(), cf.Dialect(), scf.Dialect(), quant.Dialect(),
		stablehlo.Dialect(), chlo.Dialect(), sdy.Dialect(), check.Dialect(), check.InterpreterDialect(),
	}, func(d *ir.Dialect) bool {
		return slices.ContainsFunc(others, func(other *ir.Dialect) bool { return other.Name == d.Name })
	})
	return ir.NewRegistry(append(own, others...)...)
}
