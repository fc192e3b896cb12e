// Package prepare rewrites a global program, before any sharding is inferred, into
// an equal one that can be split with less communication.
//
// Each rewrite keeps every value bit for bit, except for the order of a sum and the rounding
// inside a batch normalization. It keeps source locations and what each written sharding
// means, and needs no sharding to be present. A second run changes nothing.
package prepare

import (
	"cmp"
	"context"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/rule"
)

// Options adjust [Run].
type Options struct {
	// Rules are the embedder's. A composite that has one stays.
	Rules rule.Set
	// NoPropagation says that no shardings will be inferred, so that a new op would run
	// replicated. Only the rewrites that the right result depends on are made.
	NoPropagation bool
}

// maxRounds bounds the runs in which one rewrite may open the way for an earlier one.
const maxRounds = 4

// Run rewrites the functions of m that have a body. m must verify, and a function
// that is called in a manual computation must have no sharding on its manual axes.
func Run(ctx context.Context, m *ir.Module, opts Options) error {
	rules := rule.NewTable(opts.Rules)
	if opts.NoPropagation {
		surveyOf(m, rules).apply(dotOp, widenDot)
		return nil
	}
	for range maxRounds {
		s := surveyOf(m, rules)
		if inlined, err := inline(ctx, s); err != nil {
			return err
		} else if inlined {
			s = surveyOf(m, rules)
		}
		// Loops come first, as an index that a loop passes on is known only once it comes from outside.
		s.apply(whileOp, s.dropInvariantCarries)
		s.apply(dotOp, widenDot)
		s.apply(dynamicSliceOp, s.sliceAtKnownStarts)
		s.apply(gatherOp, s.gatherAsSlices)
		s.apply(scatterOp, s.scatterAsUpdate)
		s.apply(updateOp, func(op ir.Op) { s.foldStarts(op, 2) })
		s.apply(batchNormOp, s.expandBatchNorm)
		s.apply(reshapeOp, s.unmerge)
		if err := cmp.Or(s.err, ctx.Err()); err != nil || !s.changed {
			return err
		}
	}
	return nil
}
