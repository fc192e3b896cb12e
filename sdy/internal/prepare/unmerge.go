package prepare

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// A matrix that is tiled on both dimensions has to be gathered to be raveled. But
// a sum does not care in which order it meets the elements:
//
//	v = reshape x : 4x8 -> 32          e = exp x : 4x8
//	e = exp v : 32                =>   s = reduce e across [0, 1]
//	s = reduce e across [0]
//
// From a reshape, the merged dimension is followed forwards and backwards through
// the ops that only carry it along. If it begins in nothing but like reshapes and
// splats, and ends in nothing but order-free reductions, dots, scatters and reshapes that
// undo the merge, each op on the way gets the unmerged shape in place. So no op is ever
// computed in both shapes.

// unmerge tries each dimension that a reshape merges, with each of its users.
func (s *survey) unmerge(op ir.Op) {
	v := op.Result(0)
	if from := op.Operand(0).Tensor(); !from.Static() || from.Rank() < 2 {
		return
	}
	for d := range v.Tensor().Rank() {
		sizes := mergedSizes(op.Operand(0), v, d)
		if sizes == nil {
			continue
		}
		for _, use := range slices.Collect(v.Uses()) {
			if !use.Op.Valid() || use.Op.Operand(use.Index) != v {
				continue
			}
			u := unmerger{survey: s, sizes: sizes}
			if u.enter(use.Op, use.Index, d) && u.ends {
				u.rewrite()
			} else {
				u.giveUp()
			}
		}
		if !op.Valid() {
			return
		}
	}
}

// mergedSizes returns the sizes, other than 1, of the two or more whole dimensions of
// fine that make up dimension d of coarse, or nil. A reshape makes one of the other.
func mergedSizes(fine, coarse ir.Value, d int) []int64 {
	from := fine.Tensor().Shape()
	first, end := sourceDims(from, coarse.Tensor().Shape(), d)
	if end-first < 2 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(from[first:end]), func(n int64) bool { return n == 1 })
}

// sourceDims returns the whole dimensions of from that make up dimension d of to, where the
// first and the last have a size above 1. If there are none such, first equals end.
func sourceDims(from, to []int64, d int) (first, end int) {
	before, product := int64(1), int64(1)
	for _, size := range to[:d] {
		before *= size
	}
	for ; first < len(from) && (product < before || from[first] == 1); first++ {
		product *= from[first]
	}
	if product != before || slices.Contains(to, 0) {
		return 0, 0
	}
	for end, product = first, 1; end < len(from) && product < to[d]; end++ {
		product *= from[end]
	}
	if product != to[d] {
		return 0, 0
	}
	return first, end
}

// An unmerger gathers the ops that carry one merged dimension.
type unmerger struct {
	*survey
	sizes []int64
	dims  map[ir.Op][]int // the dimension in each operand and then each result, or in each carry; or -1
	ops   []ir.Op         // the keys of dims, in order
	// starts are the operands to make anew, and values those to give another type.
	starts []port
	values []valueDim
	ends   bool
}

// A port is a dimension of an operand or, counting on, of a result.
type port struct {
	op        ir.Op
	slot, dim int
}

type valueDim struct {
	ir.Value
	dim int
}

// enter adds op, which has the dimension as d in one slot, and all that it passes the dimension to or takes it from.
func (u *unmerger) enter(op ir.Op, slot, d int) bool {
	if loop, ok := ir.As[stablehlo.WhileOp](op.Parent()); ok && op == loop.Body().Entry().Last() {
		op = loop.Op
	}
	if loop, ok := ir.As[stablehlo.WhileOp](op); ok {
		return u.enterCarry(loop, slot%op.NumOperands(), d)
	}
	if dims, ok := u.dims[op]; ok {
		return dims[slot] == d
	}
	if u.staysMerged[port{op, slot, d}] {
		return false
	}
	dims := u.carriedDims(op, slot, d)
	if dims == nil || dims[slot] != d {
		return false
	}
	u.add(op, dims)
	u.ends = u.ends || dims[len(dims)-1] < 0
	for slot, d := range dims {
		if n := op.NumOperands(); d >= 0 && !(slot < n && u.takes(op, slot, d) || slot >= n && u.gives(op.Result(slot-n), d)) {
			return false
		}
	}
	return true
}

// enterCarry adds one carry of a loop, such as the binary search in jnp.histogram has.
func (u *unmerger) enterCarry(loop stablehlo.WhileOp, i, d int) bool {
	if u.staysMerged[port{loop.Op, i, d}] {
		return false
	}
	dims := u.dims[loop.Op]
	if dims == nil {
		if !canReplace(loop.Op) || len(loop.Attrs().Entries()) > 0 {
			return false
		}
		dims = slices.Repeat([]int{-1}, loop.NumOperands())
		u.add(loop.Op, dims)
	} else if dims[i] >= 0 {
		return dims[i] == d
	}
	dims[i] = d
	cond, body := loop.Cond().Entry(), loop.Body().Entry()
	return u.takes(loop.Op, i, d) && u.takes(body.Last(), i, d) &&
		u.gives(loop.Result(i), d) && u.gives(cond.Arg(i), d) && u.gives(body.Arg(i), d)
}

func (u *unmerger) add(op ir.Op, dims []int) {
	if u.dims == nil {
		u.dims = map[ir.Op][]int{}
	}
	u.ops, u.dims[op] = append(u.ops, op), dims
}

// giveUp spares later attempts the same walk.
func (u *unmerger) giveUp() {
	for _, op := range u.ops {
		for slot, d := range u.dims[op] {
			if d >= 0 {
				u.staysMerged[port{op, slot, d}] = true
			}
		}
	}
}

// gives follows dimension d of v to all its users.
func (u *unmerger) gives(v ir.Value, d int) bool {
	u.values = append(u.values, valueDim{v, d})
	for use := range v.Uses() {
		if !u.enter(use.Op, use.Index, d) {
			return false
		}
	}
	return true
}

// takes follows dimension d of an operand to where it comes from.
func (u *unmerger) takes(op ir.Op, i, d int) bool {
	v := op.Operand(i)
	switch def := v.Def(); {
	case !def.Valid():
		loop, ok := ir.As[stablehlo.WhileOp](v.Block().Parent())
		return ok && u.enterCarry(loop, v.Index(), d)
	case u.begins(v, d):
		u.starts = append(u.starts, port{op, i, d})
		return true
	default:
		return u.enter(def, def.NumOperands()+v.Index(), d)
	}
}

// begins reports whether v can be made with its dimension d unmerged, from what it is made of now.
func (u *unmerger) begins(v ir.Value, d int) bool {
	op := v.Def()
	if len(op.Attrs().Entries()) > 0 {
		return false
	}
	if broadcast, ok := ir.As[stablehlo.BroadcastInDimOp](op); ok {
		i := slices.Index(broadcast.BroadcastDimensions(), int64(d))
		return i < 0 || broadcast.Input().Tensor().Dim(i) == 1
	}
	if data := stablehlo.ConstantValue(v); data != nil {
		return data.Splat()
	}
	return op.Name() == stablehlo.ReshapeOp{}.OpName() && op.Operand(0).Tensor().Static() && slices.Equal(mergedSizes(op.Operand(0), v, d), u.sizes)
}

func (u *unmerger) rewrite() {
	var replaced []ir.Value
	remade := map[valueDim]ir.Value{}
	for _, start := range u.starts {
		v := valueDim{start.op.Operand(start.slot), start.dim}
		if !remade[v].Valid() {
			remade[v], replaced = u.remake(v.Value, v.dim), append(replaced, v.Value)
		}
		start.op.SetOperand(start.slot, remade[v])
	}
	for _, v := range u.values {
		v.SetType(u.expand(v.Tensor(), v.dim))
	}
	for _, op := range u.ops {
		u.renumber(op, u.dims[op])
	}
	eraseUnused(replaced...)
	u.changed = true
}

func (u *unmerger) expand(t *ir.TensorType, d int) *ir.TensorType {
	return t.WithShape(slices.Concat(t.Shape()[:d], u.sizes, t.Shape()[d+1:]))
}

// shift renumbers a list of dimensions for d being unmerged. Where it has d, it gets all the parts if all is set, and else the first.
func (u *unmerger) shift(dims []int64, d int, all bool) (shifted []int64) {
	for _, dim := range dims {
		if dim > int64(d) {
			dim += int64(len(u.sizes) - 1)
		}
		shifted = append(shifted, dim)
		for i := 1; all && dim == int64(d) && i < len(u.sizes); i++ {
			shifted = append(shifted, dim+int64(i))
		}
	}
	return shifted
}

// remake builds a value for which begins holds, with d unmerged.
func (u *unmerger) remake(v ir.Value, d int) ir.Value {
	op, t := v.Def(), u.expand(v.Tensor(), d)
	b := ir.NewBuilder(ir.Before(op), op.Loc())
	if broadcast, ok := ir.As[stablehlo.BroadcastInDimOp](op); ok {
		return stablehlo.BroadcastInDim(b, broadcast.Input(), t.Shape(), u.shift(broadcast.BroadcastDimensions(), d, false))
	}
	if data := stablehlo.ConstantValue(v); data != nil {
		splat, _ := b.Context().DenseAttr(t, data.Bytes()) // one element fits any shape
		return stablehlo.Constant(b, splat)
	}
	return reshape(b, op.Operand(0), t.Shape())
}
