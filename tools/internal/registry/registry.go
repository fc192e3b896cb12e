// Package registry is the one list of the dialects and passes in our tools.
package registry

import (
	"slices"

	"github.com/shardwright/shardwright/convert/globaltolocal"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/sdy/transform"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/check"
	"github.com/shardwright/shardwright/stablehlo/chlo"
	"github.com/shardwright/shardwright/stablehlo/legalize"
	"github.com/shardwright/shardwright/stablehlo/simplify"
)

// Dialects returns a registry of every dialect.
func Dialects() *ir.Registry {
	return ir.NewRegistry(
		fn.Dialect(),
		sdy.Dialect(),
		quant.Dialect(),
		stablehlo.Dialect(),
		chlo.Dialect(),
		check.Dialect(),
		check.InterpreterDialect(),
	)
}

// Passes lists every pass.
func Passes() []pass.Pass {
	return append([]pass.Pass{
		pass.Canonicalize(canonicalization),
		pass.CSE(),
		pass.Inline(transform.InlineOptions()),
		pass.SymbolDCE(),
		legalize.Pass(),
		hlosharding.ImportPass(),
		globaltolocal.Pass(nil),
		rule.Populate(nil),
		rule.Drop(),
		propagate.Pass(nil),
	}, slices.Concat(transform.Passes(), spmd.Passes(nil))...)
}

// canonicalization lists the patterns of --canonicalize.
func canonicalization() []rewrite.Pattern {
	return slices.Concat[[]rewrite.Pattern](
		transform.Patterns(),
		simplify.Patterns(),
	)
}
