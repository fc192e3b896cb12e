package transform

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// skipInnerReshard goes straight to the last sharding of a chain.
func skipInnerReshard(_ *rewrite.Rewriter, op sdy.ReshardOp) error {
	inner, ok := ir.As[sdy.ReshardOp](op.Input().Def())
	if !ok || !op.Input().HasOneUse() {
		return rewrite.NoMatch
	}
	// Partial values other than sums cannot be made by resharding, nor become sums in one step.
	from, to := sdy.ShardingOf(inner.Input()), op.Sharding()
	if len(to.Unreduced()) > 0 && from.Reduction() != to.Reduction() {
		return rewrite.NoMatch
	}
	op.SetOperand(0, inner.Input())
	return nil
}

// maxViews bounds the reshapes and transposes between a reshard and the tensor
// that it shares with another, which keeps long chains of them linear.
const maxViews = 8

// A relative is a reshard of a root tensor, or of a reshape or transpose of it.
type relative struct {
	sdy.ReshardOp
	views []ir.Op // from the root to the reshard's operand
	// layouts has the reshard's sharding as the root and each view's result would have it.
	layouts []*sdy.Sharding
}

// reuseReshards finds the reshards that move a tensor's elements to where an
// earlier one in their block has put them, and has them start from that one. It
// settles all that share a root at once, so that many cost one search.
func reuseReshards(rw *rewrite.Rewriter, op sdy.ReshardOp) error {
	root := op.Input()
	for range maxViews {
		reshape, ok := ir.As[stablehlo.ReshapeOp](root.Def())
		if !ok {
			break
		}
		root = reshape.Input()
	}
	found := relativesOf(root, nil, nil)
	if len(found) < 2 {
		return rewrite.NoMatch
	}

	// A source is a value as some sharding lays it out, in one block.
	type source struct {
		block  ir.Block
		value  ir.Value
		layout *sdy.Sharding
	}
	slices.SortFunc(found, func(a, b relative) int {
		switch {
		case a.Block() != b.Block() || a.Op == b.Op:
			return a.Block().ID() - b.Block().ID()
		case a.IsBefore(b.Op):
			return -1
		}
		return 1
	})
	made := map[source]ir.Value{}
	var outcome error = rewrite.NoMatch
	for _, r := range found {
		same := source{r.Block(), r.Input(), r.Sharding()}
		if equal, ok := made[same]; ok && equal.Def().Attrs() == r.Attrs() {
			rw.Replace(r.Op, equal)
			outcome = nil
			continue
		}
		if r.pullBack() {
			viaRoot := source{r.Block(), root, r.layouts[0]}
			donor, ok := made[viaRoot]
			if ok && len(r.Attrs().Entries()) == 0 {
				r.restartFrom(rw, donor, root.Tensor())
				outcome = nil
				continue
			}
			if !ok && !slices.ContainsFunc(r.views, isTranspose) {
				made[viaRoot] = r.Result(0)
			}
		}
		made[same] = r.Result(0)
	}
	return outcome
}

func isTranspose(op ir.Op) bool { return op.Name() == stablehlo.TransposeOp{}.OpName() }

// relativesOf appends to found the reshards of v, which views lead to, and of its own views.
func relativesOf(v ir.Value, views []ir.Op, found []relative) []relative {
	for use := range v.Uses() {
		if reshard, ok := ir.As[sdy.ReshardOp](use.Op); ok {
			found = append(found, relative{ReshardOp: reshard, views: views})
		} else if _, ok := ir.As[stablehlo.ReshapeOp](use.Op); (ok || isTranspose(use.Op)) && len(views) < maxViews {
			found = relativesOf(use.Op.Result(0), append(slices.Clip(views), use.Op), found)
		}
	}
	return found
}

// pullBack fills in r.layouts, and reports whether every view has one.
func (r *relative) pullBack() bool {
	s, t := r.Sharding(), r.Input().Tensor()
	mesh := s.Mesh(r.Op)
	if t == nil || !t.Static() || mesh.IsMaximal() || !divides(mesh, s, r.Input()) {
		return false
	}
	dims := make([][]sdy.Axis, s.Rank())
	for d := range dims {
		dims[d] = s.Axes(d)
	}
	if s != sdy.Closed(r.Context(), s.MeshRef(), dims) {
		return false
	}
	r.layouts = make([]*sdy.Sharding, len(r.views)+1)
	r.layouts[len(r.views)] = s
	for i, view := range slices.Backward(r.views) {
		from, before := view.Operand(0).Tensor(), make([][]sdy.Axis, len(dims))
		if !from.Static() {
			return false
		}
		if transpose, ok := ir.As[stablehlo.TransposeOp](view); ok {
			for d, source := range transpose.Permutation() {
				before[source] = dims[d]
			}
		} else if before, ok = reshapeAxes(mesh, dims, view.Result(0).Tensor().Shape(), from.Shape()); !ok {
			return false
		}
		dims, r.layouts[i] = before, sdy.Closed(r.Context(), s.MeshRef(), before)
	}
	return true
}

// divides reports whether s splits v into equal tiles, without padding.
func divides(m *sdy.Mesh, s *sdy.Sharding, v ir.Value) bool {
	for d := range s.Rank() {
		if axes := s.Axes(d); len(axes) > 0 && (v.Tensor().Dim(d) <= 0 || v.Tensor().Dim(d)%m.Size(axes) != 0) {
			return false
		}
	}
	return true
}

// reshapeAxes returns the axes that give each device the same elements of shape
// to as dims, which must divide, give it of shape from. There may be none.
func reshapeAxes(m *sdy.Mesh, dims [][]sdy.Axis, from, to []int64) ([][]sdy.Axis, bool) {
	if slices.Contains(from, 0) {
		return nil, false
	}
	// An axis is a digit of the row-major index. Each position below is the
	// number of values that the digits before it can take.
	result := make([][]sdy.Axis, len(to))
	d, filled, end := -1, int64(1), int64(1) // to[d] is split up to filled, and ends at end
	start := int64(1)
	for i, axes := range dims {
		at := start
		start *= from[i]
		for pending := slices.Clone(axes); len(pending) > 0; {
			for end <= at && d+1 < len(to) {
				d++
				filled, end = end, end*to[d]
			}
			a, room := pending[0], end/filled
			switch size := m.AxisSize(a); {
			case d < 0 || filled != at:
				return nil, false
			case room%size == 0:
				pending = pending[1:]
			case room > 1 && size%room == 0:
				a, pending[0] = m.Split(a, room)
			default:
				return nil, false
			}
			at *= m.AxisSize(a)
			result[d], filled = m.Merge(result[d], []sdy.Axis{a}), at
		}
	}
	return result, true
}

// restartFrom replaces r by copies of its views on donor, a reshape of the root
// with r's layout, so that no data moves.
func (r *relative) restartFrom(rw *rewrite.Rewriter, donor ir.Value, root *ir.TensorType) {
	b, v := builderAt(r.Op), donor
	annotate := !r.isRestated() && (!r.Sharding().IsReplicated() || feedsCollective(r.Result(0)) ||
		slices.ContainsFunc(r.views, func(view ir.Op) bool { return sdy.ShardingOf(view.Result(0)) != nil }))
	place := func(next ir.Value, layout *sdy.Sharding) {
		if v = next; annotate {
			sdy.SetSharding(v, layout)
		}
	}
	if v.Type() != ir.Type(root) {
		place(stablehlo.Reshape(b, v, root.Shape()), r.layouts[0])
	}
	for i, view := range r.views {
		place(b.Clone(view, ir.Mapping{view.Operand(0): v}).Result(0), r.layouts[i+1])
	}
	rw.Fail(b.Err())
	rw.Replace(r.Op, v)
}

// isRestated reports whether r's result is only returned, by a function whose
// signature has the same sharding. Nothing is then lost if the copied views keep
// the shardings that they had, which is how Shardy prints them.
func (r *relative) isRestated() bool {
	for use := range r.Result(0).Uses() {
		if _, ok := ir.As[fn.ReturnOp](use.Op); !ok || sdy.FuncResultSharding(use.Op.Parent(), use.Index) != r.Sharding() {
			return false
		}
	}
	return true
}
