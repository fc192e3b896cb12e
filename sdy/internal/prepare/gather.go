package prepare

import (
	"slices"
	"sort"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/internal/affine"
	"github.com/shardwright/shardwright/stablehlo"
)

// A periodic or a clamped border on both sides makes three pieces in a dimension, and nine in two.
const (
	maxPiecesInDim = 3
	maxPieces      = 9
)

// gatherAsSlices makes a slice of a gather at affine indices. Indices that are affine in a
// few pieces, as (jnp.arange(n) + 1) % n is, give a concatenation of slices.
func (s *survey) gatherAsSlices(op ir.Op) {
	gather := stablehlo.GatherOp{Op: op}
	if !canReplace(op) || slices.Contains(gather.SliceSizes(), 0) {
		return
	}
	x := s.indexingOf(gather.DimensionNumbers(), gather.Input(), gather.StartIndices(), op.Result(0))
	x.clamps = true
	sizes := x.pieceSizes()
	if sizes == nil {
		return
	}
	if build := x.pieces(gather.Input(), affine.Whole(x.indices.Tensor().Shape()), sizes, 0); build != nil {
		s.replace(op, func(b *ir.Builder) []ir.Value { return []ir.Value{build(b)} })
	}
}

// pieceSizes cuts each dimension of the indices where they stop being affine, going
// along the edge on which the other coordinates are 0. It returns nil for too many pieces.
func (x *indexing) pieceSizes() [][]int64 {
	shape := x.indices.Tensor().Shape()
	corner := affine.Whole(slices.Repeat([]int64{1}, len(shape)))
	isAffine := func(box affine.Box) bool {
		for i := range x.StartIndexMap {
			if !x.start(box, i).Exact {
				return false
			}
		}
		return true
	}
	if !isAffine(corner) {
		return nil
	}
	sizes, total := make([][]int64, len(shape)), 1
	for d, size := range shape {
		for start := int64(0); start < size; {
			n := size - start
			if x.batch[d] >= 0 && !isAffine(corner.Narrow(d, start, n)) {
				n = int64(sort.Search(int(n), func(i int) bool { return !isAffine(corner.Narrow(d, start, int64(i+1))) }))
			}
			if n == 0 || len(sizes[d]) == maxPiecesInDim {
				return nil
			}
			sizes[d], start = append(sizes[d], n), start+n
		}
		// Any two indices are affine, so pieces that short show no pattern.
		if total *= len(sizes[d]); total > maxPieces || len(sizes[d]) > 1 && size <= int64(2*len(sizes[d])) {
			return nil
		}
	}
	return sizes
}

// pieces returns what builds the slices of box, cut as sizes says from dimension d on, or nil if a piece has no placement.
func (x *indexing) pieces(input ir.Value, box affine.Box, sizes [][]int64, d int) func(*ir.Builder) ir.Value {
	if d == len(sizes) {
		p := x.place(box)
		if p == nil {
			return nil
		}
		return func(b *ir.Builder) ir.Value { return p.toSlices(b, p.slice(b, input)) }
	}
	builds, start := make([]func(*ir.Builder) ir.Value, len(sizes[d])), int64(0)
	for i, size := range sizes[d] {
		if builds[i] = x.pieces(input, box.Narrow(d, start, size), sizes, d+1); builds[i] == nil {
			return nil
		}
		start += size
	}
	if len(builds) == 1 {
		return builds[0]
	}
	return func(b *ir.Builder) ir.Value {
		values := make([]ir.Value, len(builds))
		for i, build := range builds {
			values[i] = build(b)
		}
		return stablehlo.Concatenate(b, values, x.batch[d])
	}
}
