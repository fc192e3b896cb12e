package prepare

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/internal/affine"
	"github.com/shardwright/shardwright/stablehlo"
)

// sliceAtKnownStarts makes a slice of a dynamic_slice whose starts are all known.
func (s *survey) sliceAtKnownStarts(op ir.Op) {
	if !canReplace(op) {
		return
	}
	input := op.Operand(0)
	taken := make(section, input.Tensor().Rank())
	for d, size := range op.Result(0).Tensor().Shape() {
		start, ok := s.known.Of(op.Operand(1+d), affine.Box{}).Clamp(0, input.Tensor().Dim(d)-size).Constant()
		if !ok {
			s.foldStarts(op, 1)
			return
		}
		taken[d] = run{start, size, 1}
	}
	s.replace(op, func(b *ir.Builder) []ir.Value { return []ir.Value{taken.slice(b, input)} })
}

// foldStarts makes a plain constant of each known scalar among op's operands, from first on.
func (s *survey) foldStarts(op ir.Op, first int) {
	for i := first; i < op.NumOperands(); i++ {
		v := op.Operand(i)
		if def := v.Def(); !def.Valid() || def.NumOperands() == 0 {
			continue
		}
		if start, ok := s.known.Of(v, affine.Box{}).Constant(); ok {
			op.SetOperand(i, stablehlo.ConstantInts(ir.NewBuilder(ir.Before(op), op.Loc()), v.Tensor(), start))
			eraseUnused(v)
			s.changed = true
		}
	}
}

// An indexing is what a gather and a scatter have in common. The slices are a
// gather's result or a scatter's updates.
type indexing struct {
	stablehlo.GatherDims
	known   *affine.Analysis
	indices ir.Value
	operand []int64 // the shape
	slices  []int64 // likewise
	clamps  bool    // a start is moved so that its window fits

	window []int64 // by operand dimension: the dimension of the slices that runs along it, or -1
	batch  []int64 // by dimension of the indices: that of the slices, or -1 for the index vector
}

func (s *survey) indexingOf(dims stablehlo.GatherDims, operand, indices, slices ir.Value) *indexing {
	x := &indexing{GatherDims: dims, known: &s.known, indices: indices, operand: operand.Tensor().Shape(), slices: slices.Tensor().Shape()}
	x.window = spread(len(x.operand), dims.OffsetDims, dims.CollapsedSliceDims, dims.OperandBatchingDims)
	x.batch = batchDims(indices.Tensor().Rank(), dims.IndexVectorDim, len(x.slices), dims.OffsetDims)
	return x
}

// batchDims maps each dimension of the indices to that of the slices, and the index vector to -1.
func batchDims(indicesRank int, vectorDim int64, slicesRank int, windowDims []int64) []int64 {
	return spread(indicesRank, others(slicesRank, windowDims), []int64{vectorDim})
}

// spread returns a list of n entries that has -1 at the skipped positions, and values in the rest.
func spread(n int, values []int64, skipped ...[]int64) []int64 {
	list := slices.Repeat([]int64{-1}, n)
	for i, d := range others(n, skipped...) {
		list[d] = values[i]
	}
	return list
}

func (x *indexing) windowSize(d int) int64 {
	if x.window[d] < 0 {
		return 1
	}
	return x.slices[x.window[d]]
}

// start says where, in its operand dimension, component i puts the windows of a box of the indices.
func (x *indexing) start(box affine.Box, i int) affine.Form {
	f := x.known.Of(x.indices, box.Component(x.IndexVectorDim, i))
	if d := int(x.StartIndexMap[i]); x.clamps {
		return f.Clamp(0, x.operand[d]-x.windowSize(d))
	}
	return f
}

// A placement says that the slices of a box of the indices are a section of the operand,
// rearranged. For x[7 - 2*jnp.arange(3), 1:3].T the section is rows 3, 5, 7 of columns 1, 2;
// the order is dimension 1 of the slices and then 0; and the first of those is reversed.
type placement struct {
	section
	slices []int64 // the shape
	// order lists the dimensions of the slices that move through the section, from major to
	// minor. The slices repeat along any other.
	order    []int64
	reversed []int64 // positions in order
}

// A move is a dimension of the slices, and how far a step in it goes in an operand dimension.
type move struct{ dim, step int64 }

// place returns nil unless the indices are affine in box, and each dimension of the
// slices moves in at most one operand dimension, with neither overlaps nor uneven gaps.
func (x *indexing) place(box affine.Box) *placement {
	offsets, moves := make([]int64, len(x.operand)), make([][]move, len(x.operand))
	for i, d := range x.StartIndexMap {
		f := x.start(box, i)
		if !f.Exact {
			return nil
		}
		offsets[d] = f.Offset
		for j, dim := range x.batch {
			if f.Step(j) != 0 {
				moves[d] = append(moves[d], move{dim, f.Step(j)})
			}
		}
	}
	for i, d := range x.OperandBatchingDims {
		j := x.StartIndicesBatchingDims[i]
		offsets[d], moves[d] = box.Start[j], []move{{x.batch[j], 1}}
	}
	p := &placement{slices: slices.Clone(x.slices)}
	for j, dim := range x.batch {
		if dim >= 0 {
			p.slices[dim] = box.Size[j]
		}
	}
	for d, dim := range x.window {
		if dim >= 0 {
			moves[d] = append(moves[d], move{dim, 1})
		}
		if !p.addRun(offsets[d], moves[d]) {
			return nil
		}
	}
	return p
}

// addRun extends p by the next operand dimension, if the moves in it make up one run.
func (p *placement) addRun(offset int64, moves []move) bool {
	length := func(m move) int64 { return max(m.step, -m.step) }
	moves = slices.DeleteFunc(moves, func(m move) bool { return p.slices[m.dim] == 1 })
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(length(b), length(a)) })
	r := run{offset, 1, 1}
	for i, m := range moves {
		if slices.Contains(p.order, m.dim) || i > 0 && r.stride != length(m)*p.slices[m.dim] {
			return false
		}
		if m.step < 0 {
			r.start += m.step * (p.slices[m.dim] - 1)
			p.reversed = append(p.reversed, int64(len(p.order)))
		}
		r.count, r.stride, p.order = r.count*p.slices[m.dim], length(m), append(p.order, m.dim)
	}
	p.section = append(p.section, r)
	return true
}

// repeats reports whether the slices hold some element of the section twice.
func (p *placement) repeats() bool {
	return slices.ContainsFunc(others(len(p.slices), p.order), func(d int64) bool { return p.slices[d] > 1 })
}

// toSlices rearranges the section's elements as the slices.
func (p *placement) toSlices(b *ir.Builder, v ir.Value) ir.Value {
	sorted := slices.Sorted(slices.Values(p.order))
	if len(p.reversed) > 0 {
		v = stablehlo.Reverse(b, reshape(b, v, pick(p.slices, p.order)), p.reversed)
	}
	if !slices.IsSorted(p.order) {
		v = stablehlo.Transpose(b, reshape(b, v, pick(p.slices, p.order)), positions(sorted, p.order))
	}
	if p.repeats() {
		return stablehlo.BroadcastInDim(b, reshape(b, v, pick(p.slices, sorted)), p.slices, sorted)
	}
	return reshape(b, v, p.slices)
}

// toSection undoes toSlices, where nothing repeats.
func (p *placement) toSection(b *ir.Builder, v ir.Value) ir.Value {
	if sorted := slices.Sorted(slices.Values(p.order)); !slices.IsSorted(p.order) {
		v = stablehlo.Transpose(b, reshape(b, v, pick(p.slices, sorted)), positions(p.order, sorted))
	}
	if len(p.reversed) > 0 {
		v = stablehlo.Reverse(b, reshape(b, v, pick(p.slices, p.order)), p.reversed)
	}
	return reshape(b, v, p.shape())
}

// positions says where each of dims stands in list.
func positions(dims, list []int64) []int64 {
	at := make([]int64, len(dims))
	for i, d := range dims {
		at[i] = int64(slices.Index(list, d))
	}
	return at
}
