package globaltolocal

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

func (l *localizer) gatherPatterns() []convert.Pattern {
	return []convert.Pattern{on("gather", l.gather), on("scatter", l.scatter)}
}

// An indexing is what a gather and a scatter have in common: index vectors into a split table.
type indexing struct {
	local.Device
	b       *ir.Builder
	table   *tile
	indices ir.Value
	// vectorDim is the dimension of indices along which a vector lies, and
	// components the dimension of the table that each of its elements indexes.
	vectorDim  int64
	components []int64
	// cut lists the split dimensions of the table in which only one shard has the slice or window.
	cut []int
}

func (x *indexing) isCut(d int64) bool { return slices.Contains(x.cut, int(d)) }

// shifts reports whether some index points into a cut dimension.
func (x *indexing) shifts() bool { return slices.ContainsFunc(x.components, x.isCut) }

// widen gives the indices a signed type that holds every position in the table.
// Less a shard's offset, a very negative one can still wrap, but only to beyond the tile.
func (x *indexing) widen() {
	fits := !slices.ContainsFunc(x.components, func(d int64) bool { return x.table.global.Dim(int(d)) > math.MaxInt32 })
	if !fits || x.elem() != ir.Type(x.b.Context().IntType(32)) {
		x.indices = local.Widen(x.b, x.indices)
	}
}

func (x *indexing) elem() ir.Type { return x.indices.Tensor().Elem() }

func (x *indexing) scalar(v int64) ir.Value {
	return stablehlo.ConstantInts(x.b, x.b.Context().TensorType(nil, x.elem()), v)
}

// offset returns what to subtract from an index into dimension d.
func (x *indexing) offset(d int64) ir.Value {
	if !x.isCut(d) {
		return x.scalar(0)
	}
	return stablehlo.Convert(x.b, x.Offset(x.table.Axes(int(d)), x.table.local.Dim(int(d)), 0), x.elem())
}

// spread repeats a vector, given as a scalar for each component, to the shape of the indices.
func (x *indexing) spread(vector []ir.Value) ir.Value {
	shape := x.indices.Tensor().Shape()
	if len(vector) == 1 {
		return local.Splat(x.b, vector[0], shape)
	}
	parts := make([]ir.Value, len(vector))
	for i, v := range vector {
		parts[i] = stablehlo.Reshape(x.b, v, []int64{1})
	}
	return stablehlo.BroadcastInDim(x.b, stablehlo.Concatenate(x.b, parts, 0), shape, []int64{x.vectorDim})
}

// owner returns whether this device has the start of every cut dimension that no
// index moves along, or the zero Value if there is none.
func (x *indexing) owner() (mask ir.Value) {
	for _, d := range x.cut {
		if !slices.Contains(x.components, int64(d)) {
			offset := x.Offset(x.table.Axes(d), x.table.local.Dim(d), 0)
			mask = and(x.b, mask, stablehlo.Compare(x.b, offset, local.Int(x.b, 0), stablehlo.EQ, stablehlo.CompareDefault))
		}
	}
	return mask
}

// clamp limits each index to the whole table, so that one out of range reads the
// edge and not nothing. A cut dimension has slices of one element. Any other is
// clamped again by the local gather, so its last position will do as a bound.
func (x *indexing) clamp() {
	t := x.indices.Tensor()
	var last []int64
	for _, d := range x.components {
		last = append(last, max(x.table.global.Dim(int(d))-1, 0))
	}
	low := stablehlo.ConstantInts(x.b, t, 0)
	var high ir.Value
	if len(last) == 1 {
		high = stablehlo.ConstantInts(x.b, t, last[0])
	} else {
		high = stablehlo.BroadcastInDim(x.b, stablehlo.ConstantInts(x.b, t.WithShape([]int64{int64(len(last))}), last...), t.Shape(), []int64{x.vectorDim})
	}
	x.indices = stablehlo.Clamp(x.b, low, x.indices, high)
}

// shiftClamped returns the indices relative to the tile, and which of their components lie in it.
func (x *indexing) shiftClamped() (indices, mask ir.Value) {
	var firsts, lasts []ir.Value
	for _, d := range x.components {
		first := x.offset(d)
		if firsts = append(firsts, first); x.isCut(d) {
			lasts = append(lasts, stablehlo.Add(x.b, first, x.scalar(x.table.local.Dim(int(d))-1)))
		} else {
			lasts = append(lasts, x.scalar(x.table.global.Dim(int(d))))
		}
	}
	first, last := x.spread(firsts), x.spread(lasts)
	indices = stablehlo.Subtract(x.b, x.indices, first)
	above := stablehlo.Compare(x.b, x.indices, first, stablehlo.GE, stablehlo.CompareDefault)
	return indices, stablehlo.And(x.b, above, stablehlo.Compare(x.b, x.indices, last, stablehlo.LE, stablehlo.CompareDefault))
}

// gather lets the device that holds a slice yield it, and the others zeros, for a
// sum to complete. The mask is a select, since a table may hold NaN and infinities.
func (l *localizer) gather(rw *convert.Rewriter, op stablehlo.GatherOp) {
	l.noteIndexing(op.Op)
	b, table, out := rw.Builder, l.operand(rw, op.Op, 0), l.result(op.Op, 0)
	if !table.split {
		rw.Retype(op.Op)
		return
	}
	dims, sizes := op.DimensionNumbers(), slices.Clone(op.SliceSizes())
	x := indexing{l.device(rw, table), b, table, op.StartIndices(), dims.IndexVectorDim, dims.StartIndexMap, l.proof(op.Op).Cut}
	for d, size := range sizes {
		if size == table.global.Dim(d) {
			sizes[d] = table.local.Dim(d)
		}
	}
	if x.cut == nil {
		op.SetSliceSizes(sizes)
		rw.Retype(op.Op)
		return
	}

	var mask ir.Value
	if x.shifts() {
		x.widen()
		x.clamp()
		x.indices, mask = x.shiftClamped()
	}
	owner := x.owner()
	if b.Err() != nil {
		return
	}
	if mask.Valid() && owner.Valid() {
		mask = stablehlo.And(b, mask, local.Splat(b, owner, mask.Tensor().Shape()))
	}
	// Clamping one component after another can unsort vectors.
	sorted := op.IndicesAreSorted() && len(x.components) == 1
	found := stablehlo.Gather(b, op.Input(), x.indices, dims, sizes, sorted)

	var batchDims []int64
	if mask.Valid() {
		if dims.IndexVectorDim < int64(mask.Tensor().Rank()) {
			i1 := b.Context().IntType(1)
			all := local.Identity(b, local.And, b.Context().TensorType(nil, i1))
			mask = stablehlo.Reduce(b, []ir.Value{mask}, []ir.Value{all}, []int64{dims.IndexVectorDim}, stablehlo.Combiner(b, i1, stablehlo.And))[0]
		}
		for d := range int64(out.local.Rank()) {
			if !slices.Contains(dims.OffsetDims, d) {
				batchDims = append(batchDims, d)
			}
		}
	} else {
		mask = owner
	}
	mask = stablehlo.BroadcastInDim(b, mask, out.local.Shape(), batchDims)
	rw.Replace(op.Op, stablehlo.Select(b, mask, found, local.Identity(b, local.Sum, out.local)))
}

// scatter shifts the indices and never clamps them, so an update that belongs to
// another device, or to none, is out of range and dropped. Only windows of one
// element shift, so none comes to lie partly out of range, which XLA and the
// specification treat differently.
func (l *localizer) scatter(rw *convert.Rewriter, op stablehlo.ScatterOp) {
	b, n := rw.Builder, op.NumResults()
	for i, partial := range l.proof(op.Op).Partials {
		// The operand counts once, however many devices hold updates.
		if x := op.Operand(i); !partial.By.IsIdentity(x) {
			op.SetOperand(i, l.device(rw, l.operand(rw, op.Op, n)).Once(x, partial.Axes, partial.By))
		}
	}
	rw.Retype(op.Op)
	table := l.operand(rw, op.Op, 0)
	if !table.split {
		return
	}
	dims := op.ScatterDimensionNumbers()
	l.noteIndexing(op.Op)
	x := indexing{l.device(rw, table), b, table, op.ScatterIndices(), dims.IndexVectorDim, dims.ScatterDimsToOperandDims, l.proof(op.Op).Cut}
	if x.shifts() {
		x.widen()
		var offsets []ir.Value
		for _, d := range x.components {
			offsets = append(offsets, x.offset(d))
		}
		op.SetOperand(n, stablehlo.Subtract(b, x.indices, x.spread(offsets)))
		if op.IndicesAreSorted() {
			op.SetIndicesAreSorted(false) // the lowest may have wrapped
		}
	}
	if owner := x.owner(); owner.Valid() {
		rw.At = ir.After(op.Op)
		for i, updated := range op.Results() {
			supersede(updated, stablehlo.Select(b, owner, updated, local.Promote(b, op.Operand(i), updated.Tensor().Elem())))
		}
	}
}
