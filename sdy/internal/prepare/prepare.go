// Package prepare rewrites a global program, before any sharding is inferred, into
// an equal one that can be split with less communication.
//
// Each rewrite keeps every value bit for bit, except for the order of a sum. It keeps
// source locations and what each written sharding means, and needs no sharding to be
// present. A second run changes nothing.
package prepare

import (
	"context"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
)

// Options adjust [Run].
type Options struct {
	// Rules are the embedder's. A composite that has one stays.
	Rules rule.Custom
	// NoPropagation says that no shardings will be inferred, so that a new op would run
	// replicated. Only the rewrites that the right result depends on are made.
	NoPropagation bool
}

// Run rewrites the functions of m that have a body. m must verify.
func Run(ctx context.Context, m *ir.Module, opts Options) error {
	s := surveyOf(m, rule.NewTable(opts.Rules))
	if opts.NoPropagation {
		s.apply(dotOp, widenDot)
		return nil
	}
	if inlined, err := inline(ctx, s); err != nil {
		return err
	} else if inlined {
		s = surveyOf(m, s.rules)
	}
	s.apply(whileOp, dropInvariantCarries)
	s.apply(dotOp, widenDot)
	return ctx.Err()
}

// feedsCollective reports whether an sdy collective uses v. Such an op is written for
// exactly the sharding that v has or lacks, so no other value can take v's place.
func feedsCollective(v ir.Value) bool {
	for use := range v.Uses() {
		if sdy.IsCollective(use.Op) {
			return true
		}
	}
	return false
}
