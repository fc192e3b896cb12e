package transform

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/sdy"
)

// dropNull removes a collective that leaves the sharding as it is, and so has no axes.
func dropNull[V ir.View](rw *rewrite.Rewriter, view V) error {
	op := struct{ ir.Op }(view).Op
	return forward(rw, op, op.Operand(0))
}

// An all_reduce with axes may keep the sharding too, since partial values need not be marked.
func dropNullAllReduce(rw *rewrite.Rewriter, op sdy.AllReduceOp) error {
	if len(op.Axes()) > 0 {
		return rewrite.NoMatch
	}
	return forward(rw, op.Op, op.Input())
}

// cancelAllGather removes an all_slice that undoes an all_gather.
func cancelAllGather(rw *rewrite.Rewriter, op sdy.AllSliceOp) error {
	gather, ok := ir.As[sdy.AllGatherOp](op.Input().Def())
	if !ok {
		return rewrite.NoMatch
	}
	return forward(rw, op.Op, gather.Input())
}

// cancelUnreduce avoids summing tiles that were only just padded with zeros.
func cancelUnreduce(rw *rewrite.Rewriter, op sdy.AllReduceOp) error {
	def := op.Input().Def()
	if zero, ok := ir.As[sdy.ReplicatedToUnreducedOp](def); ok && slices.Equal(zero.Axes(), op.Axes()) {
		return forward(rw, op.Op, zero.Input())
	}
	pad, ok := ir.As[sdy.ShardedToUnreducedOp](def)
	if !ok {
		return rewrite.NoMatch
	}
	in, out := sdy.ShardingOf(pad.Input()), op.Sharding()
	mesh := out.Mesh(op.Op)
	if in.Mesh(op.Op) != mesh || !slices.Equal(mesh.Union(pad.Axes()...), op.Axes()) || !slices.Equal(in.Unreduced(), out.Unreduced()) {
		return rewrite.NoMatch
	}
	replaceLike(op.Op, sdy.AllGather(rw.Builder, pad.Input(), pad.Axes(), out))
	return nil
}

// fuseReduceScatter makes a reduce_scatter of an all_reduce whose users all slice
// it alike, and first on the reduced axes. Further axes stay an all_slice.
func fuseReduceScatter(rw *rewrite.Rewriter, op sdy.AllReduceOp) error {
	result := op.Result(0)
	slice, ok := ir.As[sdy.AllSliceOp](result.FirstUse().Op)
	if !ok || len(op.Axes()) == 0 {
		return rewrite.NoMatch
	}
	out := slice.Sharding()
	mesh := out.Mesh(op.Op)
	scattered, rest := make([][]sdy.Axis, out.Rank()), make([][]sdy.Axis, out.Rank())
	count, more := 0, false
	for d, axes := range slice.Axes() {
		n := 0
		for n < len(axes) && slices.Contains(op.Axes(), axes[n]) {
			n++
		}
		scattered[d], rest[d] = axes[:n], axes[n:]
		count, more = count+n, more || n < len(axes)
	}
	if count != len(op.Axes()) || mesh != op.Sharding().Mesh(op.Op) || !slices.Equal(out.Unreduced(), op.Sharding().Unreduced()) {
		return rewrite.NoMatch
	}
	var users []ir.Op
	for use := range result.Uses() {
		if use.Op.Name() != slice.Name() || use.Op.Props() != slice.Props() {
			return rewrite.NoMatch
		}
		users = append(users, use.Op)
	}

	between := out
	if more {
		spec := out.Spec()
		for d := range spec.Dims {
			spec.Dims[d] = sdy.Dim{Axes: mesh.Merge(op.Sharding().Axes(d), scattered[d])}
		}
		between = sdy.NewSharding(op.Context(), spec)
	}
	v := sdy.ReduceScatter(rw.Builder, op.Input(), scattered, between, sdy.Sum)
	copyReduction(op.Op, v.Def())
	v.Def().SetAttrs(op.Attrs())
	if more {
		v = sdy.AllSlice(rw.Builder, v, rest, out)
		v.Def().SetAttrs(slice.Attrs())
	}
	for _, user := range users {
		rw.Replace(user, v)
	}
	op.Erase()
	return nil
}

// fuseAllToAll joins two all_to_all ops that touch different dimensions.
func fuseAllToAll(rw *rewrite.Rewriter, op sdy.AllToAllOp) error {
	first, ok := ir.As[sdy.AllToAllOp](op.Input().Def())
	if !ok || !op.Input().HasOneUse() {
		return rewrite.NoMatch
	}
	moves := slices.Concat(first.Moves(), op.Moves())
	touched := make([]bool, op.Sharding().Rank())
	for _, move := range moves {
		if touched[move.Src] || touched[move.Dst] {
			return rewrite.NoMatch
		}
		touched[move.Src], touched[move.Dst] = true, true
	}
	slices.SortFunc(moves, func(a, b sdy.Move) int { return cmp.Compare(a.Src, b.Src) })
	replaceLike(op.Op, sdy.AllToAll(rw.Builder, first.Input(), moves, op.Sharding()))
	return nil
}
