package prepare

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// carriedDims returns, for each operand and then each result of op, the dimension that is
// one with dimension d of the given slot, or -1. It returns nil if op needs that dimension as it is.
func (u *unmerger) carriedDims(op ir.Op, slot, d int) []int {
	var dims []int
	n := op.NumOperands()
	switch op.Name() {
	case stablehlo.BroadcastInDimOp{}.OpName():
		to := stablehlo.BroadcastInDimOp{Op: op}.BroadcastDimensions()
		if slot == 1 {
			d = slices.Index(to, int64(d))
		}
		if d >= 0 {
			dims = []int{d, int(to[d])}
		}
	case stablehlo.ReshapeOp{}.OpName():
		shapes := [2][]int64{op.Operand(0).Tensor().Shape(), op.Result(0).Tensor().Shape()}
		if first, end := sourceDims(shapes[1-slot], shapes[slot], d); end-first == 1 {
			dims = []int{first, first}
			dims[slot] = d
		} else if slot == 0 && slices.Equal(mergedSizes(op.Result(0), op.Operand(0), d), u.sizes) {
			dims = []int{d, -1}
		}
	case stablehlo.ConcatenateOp{}.OpName():
		if (stablehlo.ConcatenateOp{Op: op}).Dimension() != int64(d) {
			dims = slices.Repeat([]int{d}, n+1)
		}
	case stablehlo.ReduceOp{}.OpName():
		dims = reduceDims(stablehlo.ReduceOp{Op: op}, slot, d)
	case stablehlo.ScatterOp{}.OpName():
		dims = scatterDims(stablehlo.ScatterOp{Op: op}, slot, d)
	case stablehlo.GatherOp{}.OpName():
		numbers := stablehlo.GatherOp{Op: op}.DimensionNumbers()
		if slot > 0 {
			if pair := indexDims(numbers, op.Operand(1), op.Result(0), slot == 1, d); pair != nil {
				dims = []int{-1, pair[0], pair[1]}
			}
		}
	case stablehlo.DotGeneralOp{}.OpName():
		numbers := stablehlo.DotGeneralOp{Op: op}.DotDimensionNumbers()
		if i := slices.Index([][]int64{numbers.LhsContracting, numbers.RhsContracting, nil}[slot], int64(d)); i >= 0 {
			dims = []int{int(numbers.LhsContracting[i]), int(numbers.RhsContracting[i]), -1}
		}
	default:
		if isElementwise(op) {
			dims = slices.Repeat([]int{d}, n+1)
			for i := range n {
				if t := op.Operand(i).Tensor(); t != nil && t.Rank() == 0 {
					dims[i] = -1
				}
			}
		}
	}
	// A sharding that is written on the merged dimension has to keep its meaning.
	if dims == nil || !canReplace(op) || dims[len(dims)-1] >= 0 && len(op.Attrs().Entries()) > 0 {
		return nil
	}
	return dims
}

func reduceDims(op stablehlo.ReduceOp, slot, d int) []int {
	n, kept := op.NumResults(), others(op.Operand(0).Tensor().Rank(), op.Dimensions())
	if slot >= 2*n {
		d = int(kept[d])
	}
	result := slices.Index(kept, int64(d))
	if result < 0 && local.BodyCombiners(op.Op.Region(0)) == nil {
		return nil
	}
	return slices.Concat(slices.Repeat([]int{d}, n), slices.Repeat([]int{-1}, n), slices.Repeat([]int{result}, n))
}

func scatterDims(op stablehlo.ScatterOp, slot, d int) []int {
	n := op.NumResults()
	if slot < n || slot > 2*n || local.BodyCombiners(op.Op.Region(0)) == nil {
		return nil
	}
	pair, none := indexDims(op.ScatterDimensionNumbers().AsGather(), op.Operand(n), op.Operand(n+1), slot == n, d), slices.Repeat([]int{-1}, n)
	if pair == nil {
		return nil
	}
	return slices.Concat(none, pair[:1], slices.Repeat(pair[1:], n), none)
}

// indexDims returns a dimension of the indices and its match in the slices, given one of them,
// or nil if it has none or the operand has it too.
func indexDims(numbers stablehlo.GatherDims, indices, windows ir.Value, ofIndices bool, d int) []int {
	batch := batchDims(indices.Tensor().Rank(), numbers.IndexVectorDim, windows.Tensor().Rank(), numbers.OffsetDims)
	if !ofIndices {
		d = slices.Index(batch, int64(d))
	}
	if d < 0 || batch[d] < 0 || slices.Contains(numbers.StartIndicesBatchingDims, int64(d)) {
		return nil
	}
	return []int{d, int(batch[d])}
}

// renumber updates the attributes of op that name dimensions.
func (u *unmerger) renumber(op ir.Op, dims []int) {
	if broadcast, ok := ir.As[stablehlo.BroadcastInDimOp](op); ok {
		broadcast.SetBroadcastDimensions(u.shift(broadcast.BroadcastDimensions(), dims[1], true))
	} else if concat, ok := ir.As[stablehlo.ConcatenateOp](op); ok {
		concat.SetDimension(u.shift([]int64{concat.Dimension()}, dims[0], false)[0])
	} else if reduce, ok := ir.As[stablehlo.ReduceOp](op); ok {
		reduce.SetDimensions(u.shift(reduce.Dimensions(), dims[0], true))
	} else if dot, ok := ir.As[stablehlo.DotGeneralOp](op); ok {
		numbers := dot.DotDimensionNumbers()
		dot.SetDotDimensionNumbers(stablehlo.DotDims{
			LhsBatching: u.shift(numbers.LhsBatching, dims[0], true), LhsContracting: u.shift(numbers.LhsContracting, dims[0], true),
			RhsBatching: u.shift(numbers.RhsBatching, dims[1], true), RhsContracting: u.shift(numbers.RhsContracting, dims[1], true),
		})
	} else if gather, ok := ir.As[stablehlo.GatherOp](op); ok {
		gather.SetDimensionNumbers(u.shiftIndexing(gather.DimensionNumbers(), dims[1], dims[2]))
	} else if scatter, ok := ir.As[stablehlo.ScatterOp](op); ok {
		n := op.NumResults()
		scatter.SetScatterDimensionNumbers(u.shiftIndexing(scatter.ScatterDimensionNumbers().AsGather(), dims[n], dims[n+1]).AsScatter())
	}
}

func (u *unmerger) shiftIndexing(numbers stablehlo.GatherDims, inIndices, inSlices int) stablehlo.GatherDims {
	numbers.IndexVectorDim = u.shift([]int64{numbers.IndexVectorDim}, inIndices, false)[0]
	numbers.StartIndicesBatchingDims = u.shift(numbers.StartIndicesBatchingDims, inIndices, false)
	numbers.OffsetDims = u.shift(numbers.OffsetDims, inSlices, false)
	return numbers
}
