package transform

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/sdy"
)

// Patterns lists the canonicalizations of reshards, collectives and manual computations.
func Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On("skip-inner-reshard", skipInnerReshard),
		rewrite.On("reuse-reshard", reuseReshards),

		rewrite.On("drop-null-all-gather", dropNull[sdy.AllGatherOp]),
		rewrite.On("drop-null-all-slice", dropNull[sdy.AllSliceOp]),
		rewrite.On("drop-null-reduce-scatter", dropNull[sdy.ReduceScatterOp]),
		rewrite.On("drop-null-collective-permute", dropNull[sdy.CollectivePermuteOp]),
		rewrite.On("drop-null-all-reduce", dropNullAllReduce),
		rewrite.On("cancel-all-gather", cancelAllGather),
		rewrite.On("cancel-unreduce", cancelUnreduce),
		rewrite.On("fuse-reduce-scatter", fuseReduceScatter),
		rewrite.On("fuse-all-to-all", fuseAllToAll),

		rewrite.On("inline-manual-computation", inlineManual),
		rewrite.On("drop-unused-manual-operands", dropUnusedOperands),
	}
}

// canStandIn reports whether the users of old still verify with v in its place.
// Only collectives, and reshards that keep partial values, check their operand's sharding.
func canStandIn(v, old ir.Value) bool {
	have, want := sdy.ShardingOf(v), sdy.ShardingOf(old)
	if have == want {
		return true
	}
	if !slices.Equal(have.Unreduced(), want.Unreduced()) || have.Reduction() != want.Reduction() {
		return false
	}
	if have != nil && have.MeshRef() == want.MeshRef() && have.SameSplit(want) && len(have.Replicated()) == 0 {
		return true
	}
	return !feedsCollective(old)
}

func feedsCollective(v ir.Value) bool {
	for use := range v.Uses() {
		if sdy.IsCollective(use.Op) {
			return true
		}
	}
	return false
}

// forward replaces op by v, if that lies on the devices as op's result does.
func forward(rw *rewrite.Rewriter, op ir.Op, v ir.Value) error {
	if !sdy.ShardingOf(v).Equivalent(sdy.ShardingOf(op.Result(0)), op) || !canStandIn(v, op.Result(0)) {
		return rewrite.NoMatch
	}
	rw.Replace(op, v)
	return nil
}
