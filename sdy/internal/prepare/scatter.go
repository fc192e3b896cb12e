package prepare

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy/internal/affine"
	"github.com/shardwright/shardwright/stablehlo"
)

// maxSparsity bounds the elements that a select may rewrite for each that is updated.
const maxSparsity = 32

// scatterAsUpdate rewrites a scatter at affine indices that updates no element twice.
// One that overwrites a block is a dynamic_update_slice. For any other the updates are
// padded to a block around them, and selected into it. Combining them there, and not
// in a slice of the input, moves the data between shards once instead of twice.
func (s *survey) scatterAsUpdate(op ir.Op) {
	if op.NumResults() != 1 || !canReplace(op) {
		return
	}
	input, updates, body := op.Operand(0), op.Operand(2), op.Region(0).Entry()
	x := s.indexingOf(stablehlo.ScatterOp{Op: op}.ScatterDimensionNumbers().AsGather(), input, op.Operand(1), updates)
	p := x.place(affine.Whole(x.indices.Tensor().Shape()))
	if p == nil || p.repeats() || !canVectorize(body, input.Tensor().Elem()) {
		return
	}
	// Updates that are out of range are dropped: target is where the others go, and kept is which they are.
	target, kept := make(section, len(p.section)), make(section, len(p.section))
	for d, r := range p.section {
		target[d], kept[d].start = r.within(x.operand[d])
		if target[d].count < r.count && x.windowSize(d) > 1 {
			return // XLA drops such a window whole, and StableHLO in part
		}
		if kept[d].count, kept[d].stride = target[d].count, 1; target[d].count == 1 {
			target[d].stride = 1
		}
	}
	if slices.Contains(target.shape(), 0) {
		s.replace(op, func(*ir.Builder) []ir.Value { return []ir.Value{input} })
		return
	}
	// One row or plane is already written by the devices that hold it, and by no others.
	if x.hasPlainWindows() && x.indices.Tensor().NumElements() == int64(len(x.StartIndexMap)) && !slices.Equal(target.shape(), x.operand) {
		return
	}
	overwrites := body.Last().Operand(0) == body.Arg(1)
	if overwrites && !slices.ContainsFunc(target, func(r run) bool { return r.stride > 1 }) {
		s.replace(op, func(b *ir.Builder) []ir.Value {
			return []ir.Value{target.update(b, input, kept.slice(b, p.toSection(b, updates)))}
		})
		return
	}
	block, inBlock := target.enclose(x.operand)
	uniform := splatScalar(updates)
	if tensor.Count(block.shape())/maxSparsity > tensor.Count(target.shape()) {
		return
	}
	// Updates that are all alike need no communication as they are, and a slice of the input might.
	if uniform.Valid() && x.hasPlainWindows() && !slices.Equal(block.shape(), x.operand) {
		return
	}
	s.replace(op, func(b *ir.Builder) []ir.Value {
		var padded ir.Value
		if uniform.Valid() {
			padded = stablehlo.BroadcastInDim(b, uniform, block.shape(), nil)
		} else {
			padded = inBlock.pad(b, kept.slice(b, p.toSection(b, updates)), block.shape())
		}
		old := block.slice(b, input)
		return []ir.Value{block.update(b, input, inBlock.choose(b, vectorize(b, body, old, padded), old))}
	})
}

// hasPlainWindows reports whether a window takes one element or all in each dimension.
func (x *indexing) hasPlainWindows() bool {
	for d, size := range x.operand {
		if n := x.windowSize(d); n != 1 && n != size {
			return false
		}
	}
	return true
}

// splatScalar returns the scalar that v is a broadcast of, or the zero Value.
func splatScalar(v ir.Value) ir.Value {
	for v.Tensor().Rank() > 0 {
		broadcast, ok := ir.As[stablehlo.BroadcastInDimOp](v.Def())
		if !ok || len(broadcast.Attrs().Entries()) > 0 {
			return ir.Value{}
		}
		v = broadcast.Input()
	}
	return v
}

// enclose returns a section without gaps around s, and s as a section of that. It takes
// the whole of each dimension that s spans half of, so that tiles stay in place.
func (s section) enclose(shape []int64) (block, inner section) {
	block, inner = make(section, len(s)), slices.Clone(s)
	for d, r := range s {
		if block[d] = (run{r.start, r.last() - r.start + 1, 1}); r.count > 1 && 2*r.count*r.stride >= shape[d] {
			block[d] = run{0, shape[d], 1}
		}
		inner[d].start -= block[d].start
	}
	return block, inner
}

// canVectorize reports whether a body on scalars of type elem computes the same on whole tensors.
func canVectorize(body ir.Block, elem ir.Type) bool {
	for op := range body.Ops() {
		if op != body.Last() && !isElementwise(op) && !op.Is(ir.ConstantLike) && !isConstraint(op) {
			return false
		}
		if slices.ContainsFunc(append(op.Operands(), op.Results()...), func(v ir.Value) bool { return v.Tensor() == nil || v.Tensor().Rank() != 0 }) ||
			!isConstraint(op) && len(op.Attrs().Entries()) > 0 {
			return false
		}
	}
	return body.Arg(0).Tensor().Elem() == elem
}

// vectorize builds body on two tensors of one shape.
func vectorize(b *ir.Builder, body ir.Block, old, update ir.Value) ir.Value {
	shape, built := old.Tensor().Shape(), map[ir.Value]ir.Value{body.Arg(0): old, body.Arg(1): update}
	var whole func(v ir.Value) ir.Value
	whole = func(v ir.Value) (w ir.Value) {
		if w, ok := built[v]; ok {
			return w
		}
		switch op := v.Def(); {
		case v.Block() != body:
			w = stablehlo.BroadcastInDim(b, v, shape, nil)
		case isConstraint(op):
			w = whole(op.Operand(0))
		case op.Is(ir.ConstantLike):
			w = stablehlo.BroadcastInDim(b, b.Clone(op, nil).Result(0), shape, nil)
		default:
			operands := op.Operands()
			for i, operand := range operands {
				operands[i] = whole(operand)
			}
			w = b.Rebuild(op, operands, []ir.Type{v.Tensor().WithShape(shape)}).Result(0)
		}
		built[v] = w
		return w
	}
	return whole(body.Last().Operand(0))
}
