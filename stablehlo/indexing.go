package stablehlo

// AsGather returns the numbers of the gather that reads the elements which a scatter with d updates.
func (d ScatterDims) AsGather() GatherDims {
	return GatherDims{
		OffsetDims: d.UpdateWindowDims, CollapsedSliceDims: d.InsertedWindowDims,
		OperandBatchingDims: d.InputBatchingDims, StartIndicesBatchingDims: d.ScatterIndicesBatchingDims,
		StartIndexMap: d.ScatterDimsToOperandDims, IndexVectorDim: d.IndexVectorDim,
	}
}

// AsScatter undoes [ScatterDims.AsGather].
func (d GatherDims) AsScatter() ScatterDims {
	return ScatterDims{
		UpdateWindowDims: d.OffsetDims, InsertedWindowDims: d.CollapsedSliceDims,
		InputBatchingDims: d.OperandBatchingDims, ScatterIndicesBatchingDims: d.StartIndicesBatchingDims,
		ScatterDimsToOperandDims: d.StartIndexMap, IndexVectorDim: d.IndexVectorDim,
	}
}
