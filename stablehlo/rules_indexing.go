package stablehlo

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// fitsIn demands that a box of the given sizes, of which some may be dynamic, fits in a tensor of its rank.
func fitsIn(label, name string, sizes []int64, t *ir.TensorType) error {
	for i, size := range sizes {
		if t.Dim(i) != ir.Dynamic && size > t.Dim(i) {
			return spec.Errorf(label, "%s has size %d in dimension %d, more than the %d of the operand", name, size, i, t.Dim(i))
		}
	}
	return nil
}

func (op DynamicSliceOp) infer() (ir.Type, error) {
	t, starts, sizes := op.Input().Tensor(), op.StartIndices(), op.SliceSizes()
	if err := cmp.Or(
		spec.Len("C2", "start_indices", starts, t.Rank()),
		spec.Len("C2", "slice_sizes", sizes, t.Rank()),
		spec.SameElem("C3", "the start indices", starts...),
		spec.AtLeast("C4", "slice_sizes", 0, sizes...),
	); err != nil {
		return nil, err
	}
	return op.Context().TensorType(sizes, t.Elem()), fitsIn("C4", "the slice", sizes, t)
}

func (op DynamicUpdateSliceOp) infer() (ir.Type, error) {
	t, update, starts := op.Input().Tensor(), op.Update().Tensor(), op.StartIndices()
	if err := cmp.Or(
		spec.SameElem("C2", "the operand and the update", op.Input(), op.Update()),
		spec.Require("C3", update.Rank() == t.Rank(), "the update must have the rank of the operand"),
		spec.Len("C4", "start_indices", starts, t.Rank()),
		spec.SameElem("C5", "the start indices", starts...),
	); err != nil {
		return nil, err
	}
	return t, fitsIn("C6", "the update", update.Shape(), t)
}

// A dimList is a list of dimension numbers, with its name in the IR.
type dimList struct {
	name string
	dims []int64
}

// An indexing is what gather and scatter share: windows of an operand, placed
// by index vectors, and laid out in a third tensor (the result, or the updates).
type indexing struct {
	operand, indices *ir.TensorType
	// window are the third tensor's dimensions that run along a window, and dropped the operand's that have none.
	window, dropped           dimList
	batching, indicesBatching dimList
	indexMap                  dimList
	vectorDim                 int64
}

// indexingLabels names each rule of an indexing, which the two ops number differently.
type indexingLabels struct {
	rank, vectorDim, mapLen, windowOrder, windowRange, disjoint, droppedOrder, droppedRange string
	batchingOrder, batchingRange, pairUnique, pairRange, pairVector, pairLen, pairSizes     string
	mapUnique, mapRange                                                                     string
}

func (x indexing) verify(l indexingLabels) error {
	rank, indicesRank := x.operand.Rank(), x.indices.Rank()
	if err := spec.InRange(l.vectorDim, "index_vector_dim", indicesRank+1, x.vectorDim); err != nil {
		return err
	}
	if n := len(x.window.dims) + len(x.dropped.dims) + len(x.batching.dims); n != rank {
		return spec.Errorf(l.rank, "%s, %s and %s must together have as many entries as the operand has dimensions, %d, not %d",
			x.window.name, x.dropped.name, x.batching.name, rank, n)
	}
	vector := int64(1)
	if x.vectorDim < int64(indicesRank) {
		vector = x.indices.Dim(int(x.vectorDim))
	}
	if !spec.SizesMatch(vector, int64(len(x.indexMap.dims))) {
		return spec.Errorf(l.mapLen, "%s must have an entry for each of an index vector's %d, but has %d", x.indexMap.name, vector, len(x.indexMap.dims))
	}
	if err := cmp.Or(
		spec.Increasing(l.windowOrder, x.window.name, x.window.dims),
		spec.InRange(l.windowRange, x.window.name, x.rank(), x.window.dims...),
		spec.Unique(l.disjoint, x.dropped.name+" and "+x.batching.name, x.dropped.dims, x.batching.dims),
		spec.Increasing(l.droppedOrder, x.dropped.name, x.dropped.dims),
		spec.InRange(l.droppedRange, x.dropped.name, rank, x.dropped.dims...),
		spec.Increasing(l.batchingOrder, x.batching.name, x.batching.dims),
		spec.InRange(l.batchingRange, x.batching.name, rank, x.batching.dims...),
		spec.Unique(l.pairUnique, x.indicesBatching.name, x.indicesBatching.dims),
		spec.InRange(l.pairRange, x.indicesBatching.name, indicesRank, x.indicesBatching.dims...),
		spec.Require(l.pairVector, !slices.Contains(x.indicesBatching.dims, x.vectorDim), "index_vector_dim cannot be a batching dimension"),
		spec.Len(l.pairLen, x.indicesBatching.name, x.indicesBatching.dims, len(x.batching.dims)),
		spec.Unique(l.mapUnique, x.indexMap.name+" and "+x.batching.name, x.indexMap.dims, x.batching.dims),
		spec.InRange(l.mapRange, x.indexMap.name, rank, x.indexMap.dims...),
	); err != nil {
		return err
	}
	return spec.Paired(l.pairSizes, "batching", x.operand, x.batching.dims, x.indices, x.indicesBatching.dims)
}

// positions are the dimensions of the indices that tell index vectors apart.
func (x indexing) positions() []spec.Dim {
	dims := spec.Dims(x.indices)
	if d := int(x.vectorDim); d < len(dims) {
		return slices.Delete(dims, d, d+1)
	}
	return dims
}

// rank is that of the third tensor.
func (x indexing) rank() int { return len(x.positions()) + len(x.window.dims) }

// windowed lists the operand's dimensions that the window dimensions run along.
func (x indexing) windowed() []int64 {
	return spec.Others(x.operand.Rank(), x.dropped.dims, x.batching.dims)
}

// layOut returns the dimensions of the third tensor, given those of a window.
func (x indexing) layOut(window []spec.Dim) []spec.Dim {
	dims, positions := make([]spec.Dim, x.rank()), x.positions()
	for i, d := range x.window.dims {
		dims[d] = window[i]
	}
	for i, d := range spec.Others(len(dims), x.window.dims) {
		dims[d] = positions[i]
	}
	return dims
}

func (op GatherOp) infer() (ir.Type, error) {
	sizes := op.SliceSizes()
	if err := cmp.Or(spec.Len("C20", "slice_sizes", sizes, inputRank(op.Op)), spec.AtLeast("C21", "slice_sizes", 0, sizes...)); err != nil {
		return nil, err
	}
	return gathered(op.Op, op.DimensionNumbers(), sizes)
}

func (op DynamicGatherOp) infer() (ir.Type, error) {
	rank, sizes := inputRank(op.Op), knownInts(op.SliceSizes())
	if err := cmp.Or(hasEntries("C20", "slice_sizes", op.SliceSizes(), rank), spec.AtLeast("C21", "slice_sizes", 0, sizes...)); err != nil {
		return nil, err
	}
	return gathered(op.Op, op.DimensionNumbers(), orFilled(sizes, rank, ir.Dynamic))
}

// gathered is the result of a gather whose sizes, one for each dimension, are dynamic or not negative.
func gathered(op ir.Op, d GatherDims, sizes []int64) (ir.Type, error) {
	x := indexing{
		operand: op.Operand(0).Tensor(), indices: op.Operand(1).Tensor(), vectorDim: d.IndexVectorDim,
		window:          dimList{"offset_dims", d.OffsetDims},
		dropped:         dimList{"collapsed_slice_dims", d.CollapsedSliceDims},
		batching:        dimList{"operand_batching_dims", d.OperandBatchingDims},
		indicesBatching: dimList{"start_indices_batching_dims", d.StartIndicesBatchingDims},
		indexMap:        dimList{"start_index_map", d.StartIndexMap},
	}
	if err := x.verify(indexingLabels{
		rank: "C1", vectorDim: "C2", mapLen: "C3", windowOrder: "C4", windowRange: "C5", disjoint: "C6",
		droppedOrder: "C7", droppedRange: "C8", batchingOrder: "C10", batchingRange: "C11", pairUnique: "C13",
		pairRange: "C14", pairVector: "C15", pairLen: "C16", pairSizes: "C17", mapUnique: "C18", mapRange: "C19",
	}); err != nil {
		return nil, err
	}
	thin := func(label string, list dimList) error {
		for _, dim := range list.dims {
			if sizes[dim] > 1 {
				return spec.Errorf(label, "dimension %d is among %s, so its slice size must be at most 1, not %d", dim, list.name, sizes[dim])
			}
		}
		return nil
	}
	return spec.TensorOf(op.Context(), x.layOut(spec.SizedAll(spec.Pick(sizes, x.windowed()))), x.operand.Elem()),
		cmp.Or(thin("C9", x.dropped), thin("C12", x.batching), fitsIn("C21", "the slice", sizes, x.operand))
}

func (op ScatterOp) infer() ([]ir.Type, error) {
	inputs, updates, d := op.Inputs(), op.Updates(), op.ScatterDimensionNumbers()
	if len(inputs) == 0 {
		return nil, spec.Errorf("C5", "needs at least one input and its updates")
	}
	input, errInputs := spec.SameShape("C1", "the inputs", inputs...)
	update, errUpdates := spec.SameShape("C3", "the updates", updates...)
	if err := cmp.Or(errInputs, errUpdates); err != nil {
		return nil, err
	}
	x := indexing{
		operand: input, indices: op.ScatterIndices().Tensor(), vectorDim: d.IndexVectorDim,
		window:          dimList{"update_window_dims", d.UpdateWindowDims},
		dropped:         dimList{"inserted_window_dims", d.InsertedWindowDims},
		batching:        dimList{"input_batching_dims", d.InputBatchingDims},
		indicesBatching: dimList{"scatter_indices_batching_dims", d.ScatterIndicesBatchingDims},
		indexMap:        dimList{"scatter_dims_to_operand_dims", d.ScatterDimsToOperandDims},
	}
	if err := x.verify(indexingLabels{
		rank: "C2", windowOrder: "C7", windowRange: "C8", disjoint: "C9", droppedOrder: "C10", droppedRange: "C11",
		batchingOrder: "C12", batchingRange: "C13", pairUnique: "C14", pairRange: "C15", pairVector: "C16",
		pairLen: "C17", pairSizes: "C18", mapLen: "C19", mapUnique: "C20", mapRange: "C21", vectorDim: "C22",
	}); err != nil {
		return nil, err
	}
	if err := x.verifyUpdates(update); err != nil {
		return nil, err
	}
	for i := range inputs {
		if err := spec.SameElem("C6", "an input and its updates", inputs[i], updates[i]); err != nil {
			return nil, err
		}
	}
	elems, err := reducer{label: "C23", body: op.UpdateComputation(), inputs: inputs}.verify()
	return withElems(inputs, elems), err
}

func (x indexing) verifyUpdates(update *ir.TensorType) error {
	if update.Rank() != x.rank() {
		return spec.Errorf("C4", "the updates must have rank %d, for the index vectors and the window, not %d", x.rank(), update.Rank())
	}
	for i, d := range x.windowed() {
		if size, room := update.Dim(int(x.window.dims[i])), x.operand.Dim(int(d)); room != ir.Dynamic && size > room {
			return spec.Errorf("C4", "window dimension %d of the updates has size %d, more than the %d of the input's dimension %d", x.window.dims[i], size, room, d)
		}
	}
	if !spec.HasDims(update, x.layOut(spec.Pick(spec.Dims(update), x.window.dims))) {
		return spec.Errorf("C4", "the updates %s must hold one window for each index vector of %s", update, x.indices)
	}
	return nil
}
