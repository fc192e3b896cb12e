package transform

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/affine"
	"github.com/shardwright/shardwright/stablehlo"
)

// BatchingOptions adjust [BatchGatherScatter]. The zero value does what Shardy's pass does.
type BatchingOptions struct {
	// Thorough also takes an iota that is the only component of the indices, and
	// one whose operand dimension is a window of size 1 rather than collapsed.
	// Both put reshapes around the op. It also takes from a scatter each component
	// that is always 0 and moves a window which spans its dimension, as JAX writes
	// for a vmap of dynamic_update_slice: only then can that dimension be split.
	Thorough bool
}

// BatchGatherScatter makes batching dimensions of the index-parallel dimensions
// of each gather and scatter, so that they can be split without communication.
// An operand dimension is index-parallel if its component of the indices counts
// 0, 1, 2, ... along a dimension of the same size.
func BatchGatherScatter(m *ir.Module, opts BatchingOptions) { opts.run(m.Op()) }

func (opts BatchingOptions) run(root ir.Op) {
	var known affine.Analysis
	for op := range root.Walk() {
		if gather, ok := ir.As[stablehlo.GatherOp](op); ok && isStatic(op) {
			opts.gather(gather, &known)
		} else if scatter, ok := ir.As[stablehlo.ScatterOp](op); ok && isStatic(op) {
			opts.scatter(scatter, &known)
		}
	}
}

func isStatic(op ir.Op) bool {
	return !slices.ContainsFunc(append(op.Operands(), op.Results()...), func(v ir.Value) bool { return !v.Tensor().Static() })
}

// An indexing is what a gather and a scatter have in common. The slices are a
// gather's result or a scatter's updates.
type indexing struct {
	operand []int64 // the shape
	slices  []int64 // likewise
	indices ir.Value
	known   *affine.Analysis
	stablehlo.GatherDims
}

// A rebatching is an indexing with more batching dimensions.
type rebatching struct {
	indices ir.Value
	dims    stablehlo.GatherDims
	// squeezed lists the dimensions of the slices, all of size 1, that are gone.
	squeezed []int64
	// padded says that the operand has a new last dimension of size 1, for the
	// indices to point into, since they would otherwise have no elements.
	padded bool
}

// A batchPair ties a dimension of the operand to one of the indices.
type batchPair struct{ operand, indices int64 }

// windowDim returns the dimension of the slices that spans an operand dimension, or -1.
func (x indexing) windowDim(d int64) int64 {
	if slices.Contains(x.CollapsedSliceDims, d) {
		return -1
	}
	i := 0
	for major := range d {
		if !slices.Contains(x.CollapsedSliceDims, major) && !slices.Contains(x.OperandBatchingDims, major) {
			i++
		}
	}
	return x.OffsetDims[i]
}

// component says what is known of one component of the index vectors.
func (x indexing) component(i int) affine.Form {
	return x.known.Of(x.indices, affine.Whole(x.indices.Tensor().Shape()).Component(x.IndexVectorDim, i))
}

// countedDim returns the dimension whose coordinate f equals, or -1.
func countedDim(f affine.Form, rank int) int {
	along := -1
	for d := range rank {
		if step := f.Step(d); step == 1 && along < 0 {
			along = d
		} else if step != 0 {
			return -1
		}
	}
	if !f.Exact || f.Offset != 0 {
		return -1
	}
	return along
}

// parallel lists the index-parallel pairs, in the order of the components.
func (x indexing) parallel(opts BatchingOptions) []batchPair {
	t := x.indices.Tensor()
	taken := slices.Clone(x.StartIndicesBatchingDims)
	var pairs []batchPair
	for component, d := range x.StartIndexMap {
		window := x.windowDim(d)
		if window >= 0 && x.slices[window] != 1 || !opts.Thorough && (window >= 0 || len(pairs) == len(x.StartIndexMap)-1) {
			continue
		}
		along := countedDim(x.component(component), t.Rank())
		if along >= 0 && t.Dim(along) == x.operand[d] && !slices.Contains(taken, int64(along)) {
			pairs, taken = append(pairs, batchPair{d, int64(along)}), append(taken, int64(along))
		}
	}
	return pairs
}

// pinned lists the operand dimensions that each window spans, and whose component of the indices is always 0.
func (x indexing) pinned() (dims []int64) {
	for component, d := range x.StartIndexMap {
		if w := x.windowDim(d); w >= 0 && x.slices[w] == x.operand[d] && x.operand[d] > 1 {
			if start, ok := x.component(component).Constant(); ok && start == 0 {
				dims = append(dims, d)
			}
		}
	}
	return dims
}

// rebatch builds the indices that are left once pairs are batching dimensions, and the pinned dimensions are not indexed.
func (x indexing) rebatch(b *ir.Builder, pairs []batchPair, pinned []int64) rebatching {
	r := rebatching{dims: stablehlo.GatherDims{IndexVectorDim: x.IndexVectorDim}}
	batched := func(d int64) bool {
		return slices.ContainsFunc(pairs, func(p batchPair) bool { return p.operand == d })
	}
	var components []int64
	for component, d := range x.StartIndexMap {
		if slices.Contains(pinned, d) {
			continue
		}
		if !batched(d) {
			components, r.dims.StartIndexMap = append(components, int64(component)), append(r.dims.StartIndexMap, d)
		} else if window := x.windowDim(d); window >= 0 {
			r.squeezed = append(r.squeezed, window)
		}
	}
	slices.Sort(r.squeezed)
	for _, d := range x.OffsetDims {
		if gone, found := slices.BinarySearch(r.squeezed, d); !found {
			r.dims.OffsetDims = append(r.dims.OffsetDims, d-int64(gone))
		}
	}
	r.dims.CollapsedSliceDims = slices.DeleteFunc(slices.Clone(x.CollapsedSliceDims), batched)
	if r.padded = len(components) == 0; r.padded {
		r.dims.StartIndexMap = []int64{int64(len(x.operand))}
		r.dims.CollapsedSliceDims = append(r.dims.CollapsedSliceDims, int64(len(x.operand)))
	}
	r.indices = x.keep(b, components)

	for i, d := range x.OperandBatchingDims {
		pairs = append(pairs, batchPair{d, x.StartIndicesBatchingDims[i]})
	}
	slices.SortFunc(pairs, func(p, q batchPair) int { return cmp.Compare(p.operand, q.operand) })
	for _, p := range pairs {
		r.dims.OperandBatchingDims = append(r.dims.OperandBatchingDims, p.operand)
		r.dims.StartIndicesBatchingDims = append(r.dims.StartIndicesBatchingDims, p.indices)
	}
	return r
}

// keep builds the indices with only some components or, for none, with one that is 0.
func (x indexing) keep(b *ir.Builder, components []int64) ir.Value {
	t, vector := x.indices.Tensor(), x.IndexVectorDim
	sharding := sdy.ShardingOf(x.indices)
	if int(vector) < sharding.Rank() {
		spec := sharding.Spec()
		spec.Dims[vector] = sdy.Dim{}
		sharding = sdy.NewSharding(b.Context(), spec)
	}
	sharded := func(v ir.Value) ir.Value {
		sdy.SetSharding(v, sharding)
		return v
	}
	shape := slices.Clone(t.Shape())
	if int(vector) < len(shape) {
		shape[vector] = 1
	}
	if len(components) == 0 {
		return sharded(stablehlo.ConstantInts(b, t.WithShape(shape), 0))
	}
	pieces := make([]ir.Value, len(components))
	for k, i := range components {
		piece := x.indices
		if concat, ok := ir.As[stablehlo.ConcatenateOp](piece.Def()); ok && concat.Dimension() == vector {
			piece, i = affine.PieceAt(concat, i)
		}
		if piece.Tensor().Dim(int(vector)) > 1 {
			start, limit := make([]int64, len(shape)), slices.Clone(shape)
			start[vector], limit[vector] = i, i+1
			piece = sharded(stablehlo.Slice(b, piece, start, limit, slices.Repeat([]int64{1}, len(shape))))
		}
		pieces[k] = piece
	}
	if len(pieces) == 1 && (sharding == nil || sdy.ShardingOf(pieces[0]) == sharding) {
		return pieces[0]
	}
	return sharded(stablehlo.Concatenate(b, pieces, vector))
}

func (opts BatchingOptions) gather(op stablehlo.GatherOp, known *affine.Analysis) {
	input, result := op.Input(), op.Result(0)
	x := indexing{input.Tensor().Shape(), result.Tensor().Shape(), op.StartIndices(), known, op.DimensionNumbers()}
	pairs := x.parallel(opts)
	if len(pairs) == 0 || result.Tensor().NumElements() == 0 || slices.Contains(op.SliceSizes(), 0) {
		return
	}
	b := builderAt(op.Op)
	r := x.rebatch(b, pairs, nil)
	if r.padded {
		input = unitDims{added: true}.reshape(b, input)
		op.SetSliceSizes(append(slices.Clone(op.SliceSizes()), 1))
	}
	op.SetOperands([]ir.Value{input, r.indices})
	op.SetDimensionNumbers(r.dims)
	if op.IndicesAreSorted() { // what is left of sorted vectors need not be sorted
		op.SetIndicesAreSorted(false)
	}
	finishBatching(op.Op, unitDims{removed: r.squeezed}, x.indices)
}

func (opts BatchingOptions) scatter(op stablehlo.ScatterOp, known *affine.Analysis) {
	inputs, updates := op.Inputs(), op.Updates()
	x := indexing{inputs[0].Tensor().Shape(), updates[0].Tensor().Shape(), op.ScatterIndices(), known, op.ScatterDimensionNumbers().AsGather()}
	pairs := x.parallel(opts)
	var pinned []int64
	if opts.Thorough {
		pinned = x.pinned()
	}
	if len(pairs)+len(pinned) == 0 {
		return
	}
	b := builderAt(op.Op)
	r := x.rebatch(b, pairs, pinned)
	for i := range inputs {
		inputs[i] = unitDims{added: r.padded}.reshape(b, inputs[i])
		updates[i] = unitDims{removed: r.squeezed}.reshape(b, updates[i])
	}
	op.SetOperands(slices.Concat(inputs, []ir.Value{r.indices}, updates))
	op.SetScatterDimensionNumbers(r.dims.AsScatter())
	if op.IndicesAreSorted() {
		op.SetIndicesAreSorted(false)
	}
	finishBatching(op.Op, unitDims{added: r.padded}, x.indices)
}

// finishBatching gives op's results their new shape and its users the old one.
func finishBatching(op ir.Op, change unitDims, oldIndices ir.Value) {
	op.SetAttr(sdy.ShardingRuleAttr, nil)
	defer eraseUnused(oldIndices.Def(), maxTrace)
	if change.none() {
		return
	}
	b := ir.NewBuilder(ir.After(op), op.Loc())
	shardings := make([]*sdy.Sharding, op.NumResults())
	for i, v := range op.Results() {
		t, s := v.Tensor(), sdy.ShardingOf(v)
		v.SetType(t.WithShape(change.shape(t.Shape())))
		shardings[i] = change.sharding(op.Context(), s)
		restored := stablehlo.Reshape(b, v, t.Shape())
		sdy.SetSharding(restored, s)
		v.ReplaceUsesIf(restored, func(use ir.Use) bool { return use.Op != restored.Def() })
	}
	sdy.SetResultShardings(op, shardings)
}

// maxTrace bounds how far back eraseUnused goes.
const maxTrace = 32

// eraseUnused erases op, and then what computed its operands, as far as nothing needs them.
func eraseUnused(op ir.Op, budget int) {
	if budget == 0 || !op.Valid() || op.Used() || op.HasEffects() {
		return
	}
	var defs []ir.Op
	for _, v := range op.Operands() {
		defs = append(defs, v.Def())
	}
	op.Erase()
	for _, def := range defs {
		eraseUnused(def, budget-1)
	}
}

// unitDims is a change of shape that removes some dimensions of size 1, or adds one at the end.
type unitDims struct {
	removed []int64 // sorted
	added   bool
}

func (u unitDims) none() bool { return len(u.removed) == 0 && !u.added }

func applyUnitDims[T any](u unitDims, dims []T, unit T) []T {
	dims = slices.Clone(dims)
	for _, d := range slices.Backward(u.removed) {
		dims = slices.Delete(dims, int(d), int(d)+1)
	}
	if u.added {
		dims = append(dims, unit)
	}
	return dims
}

func (u unitDims) shape(shape []int64) []int64 { return applyUnitDims(u, shape, 1) }

func (u unitDims) sharding(c *ir.Context, s *sdy.Sharding) *sdy.Sharding {
	if s.Rank() == 0 { // none, or on a maximal mesh
		return s
	}
	spec := s.Spec()
	spec.Dims = applyUnitDims(u, spec.Dims, sdy.Dim{})
	return sdy.NewSharding(c, spec)
}

func (u unitDims) reshape(b *ir.Builder, v ir.Value) ir.Value {
	if u.none() {
		return v
	}
	reshaped := stablehlo.Reshape(b, v, u.shape(v.Tensor().Shape()))
	sdy.SetSharding(reshaped, u.sharding(b.Context(), sdy.ShardingOf(v)))
	return reshaped
}
