// Package registry is the one list of the passes in our tools.
package registry

import (
	"flag"
	"slices"

	"github.com/shardwright/shardwright/convert/globaltolocal"
	"github.com/shardwright/shardwright/dialect/scf"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/sdy/transform"
	"github.com/shardwright/shardwright/stablehlo/legalize"
	"github.com/shardwright/shardwright/stablehlo/refine"
	"github.com/shardwright/shardwright/stablehlo/simplify"
)

// Passes lists every pass, and then those of upstream's that we lack.
func Passes() []pass.Pass {
	have := present()
	for i, p := range have {
		if p.Name == "sdy-insert-explicit-reshards" {
			have[i].Options = func(fs *flag.FlagSet) pass.Func {
				fs.Bool("enable-full-version", true, "accepted for Shardy's sake: every op always gets its reshards")
				return p.Options(fs)
			}
		}
	}
	return append(have, absent(have)...)
}

func present() []pass.Pass {
	stock := slices.DeleteFunc(pass.Stock(), func(p pass.Pass) bool { return p.Name == "canonicalize" || p.Name == "inline" })
	return append([]pass.Pass{
		pass.Canonicalize(canonicalization),
		pass.Inline(transform.InlineOptions()),
		scf.ToCFPass(),
		legalize.Pass(),
		hlosharding.ImportPass(),
		globaltolocal.Pass(nil),
		rule.Populate(nil),
		rule.Drop(),
		propagate.Pass(nil),
	}, slices.Concat(stock, transform.Passes(), refine.Passes(), spmd.Passes(nil))...)
}

// canonicalization lists the patterns of --canonicalize.
func canonicalization() []rewrite.Pattern {
	return slices.Concat[[]rewrite.Pattern](
		transform.Patterns(),
		simplify.Patterns(),
	)
}
