package stablehlo

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
)

// ones reads an optional list of factors for a window of n dimensions.
func ones(op ir.Op, name string, n int) []int64 {
	return orFilled(prop.Ints(op.Props().Get(name)), n, 1)
}

func padding(op ir.Op, n int) [][2]int64 {
	return orFilled(pairsOf(op.Props().Get("padding")), n, [2]int64{})
}

func reversal(op ir.Op) []bool {
	return orFilled(boolsOf(op.Props().Get("window_reversal")), spatialRank(op), false)
}

func inputRank(op ir.Op) int   { return op.Operand(0).Tensor().Rank() }
func spatialRank(op ir.Op) int { return max(inputRank(op)-2, 0) }

// WindowStrides has an entry for each dimension, by default 1.
func (op ReduceWindowOp) WindowStrides() []int64 {
	return ones(op.Op, "window_strides", inputRank(op.Op))
}

// BaseDilations has an entry for each dimension, by default 1.
func (op ReduceWindowOp) BaseDilations() []int64 {
	return ones(op.Op, "base_dilations", inputRank(op.Op))
}

// WindowDilations has an entry for each dimension, by default 1.
func (op ReduceWindowOp) WindowDilations() []int64 {
	return ones(op.Op, "window_dilations", inputRank(op.Op))
}

// Padding has a low and a high amount for each dimension, by default 0.
func (op ReduceWindowOp) Padding() [][2]int64 { return padding(op.Op, inputRank(op.Op)) }

// WindowStrides has an entry for each dimension, by default 1.
func (op SelectAndScatterOp) WindowStrides() []int64 {
	return ones(op.Op, "window_strides", inputRank(op.Op))
}

// Padding has a low and a high amount for each dimension, by default 0.
func (op SelectAndScatterOp) Padding() [][2]int64 { return padding(op.Op, inputRank(op.Op)) }

// WindowStrides has an entry for each spatial dimension, by default 1.
func (op ConvolutionOp) WindowStrides() []int64 {
	return ones(op.Op, "window_strides", spatialRank(op.Op))
}

// Padding has a low and a high amount for each spatial dimension, by default 0.
func (op ConvolutionOp) Padding() [][2]int64 { return padding(op.Op, spatialRank(op.Op)) }

// LhsDilation has an entry for each spatial dimension, by default 1.
func (op ConvolutionOp) LhsDilation() []int64 { return ones(op.Op, "lhs_dilation", spatialRank(op.Op)) }

// RhsDilation has an entry for each spatial dimension, by default 1.
func (op ConvolutionOp) RhsDilation() []int64 { return ones(op.Op, "rhs_dilation", spatialRank(op.Op)) }

// WindowReversal has an entry for each spatial dimension, by default false.
func (op ConvolutionOp) WindowReversal() []bool { return reversal(op.Op) }

// WindowStrides has an entry for each spatial dimension, by default 1.
func (op DynamicConvOp) WindowStrides() []int64 { return ConvolutionOp(op).WindowStrides() }

// LhsDilation has an entry for each spatial dimension, by default 1.
func (op DynamicConvOp) LhsDilation() []int64 { return ConvolutionOp(op).LhsDilation() }

// RhsDilation has an entry for each spatial dimension, by default 1.
func (op DynamicConvOp) RhsDilation() []int64 { return ConvolutionOp(op).RhsDilation() }

// WindowReversal has an entry for each spatial dimension, by default false.
func (op DynamicConvOp) WindowReversal() []bool { return reversal(op.Op) }

// Dimension is the dimension to sort along, by default the last. One that is
// written as counting from the end is returned as counting from the start.
func (op SortOp) Dimension() int64 {
	d := op.writtenDimension()
	if d < 0 {
		d += int64(inputRank(op.Op))
	}
	return d
}

func (op SortOp) writtenDimension() int64 {
	if a := ir.AttrOf[*ir.IntAttr](op.Op, "dimension"); a != nil {
		return a.Value()
	}
	return -1
}

// APIVersion is the property api_version, by default 1.
func (op CustomCallOp) APIVersion() int64 {
	if a := ir.AttrOf[*ir.IntAttr](op.Op, "api_version"); a != nil {
		return a.Value()
	}
	return 1
}

// DotDimensionNumbers are those of the dot_general that computes the same.
func (op DotOp) DotDimensionNumbers() DotDims {
	return DotDims{LhsContracting: []int64{int64(inputRank(op.Op)) - 1}, RhsContracting: []int64{0}}
}
