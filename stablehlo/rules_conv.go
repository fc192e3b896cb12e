package stablehlo

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

func (op ConvolutionOp) infer() (ir.Type, error) {
	dims, err := op.resultDims(op.Padding())
	return spec.TensorOf(op.Context(), dims, op.Lhs().Tensor().Elem()), err
}

func (op DynamicConvOp) infer() (ir.Type, error) {
	conv, padding := ConvolutionOp(op), op.Padding().Tensor()
	if n := int64(spatialRank(op.Op)); !spec.HasDims(padding, spec.SizedAll([]int64{n, 2})) {
		return nil, spec.Errorf("C4", "padding must have a low and a high amount for each of %d spatial dimensions, but is %s", n, padding)
	}
	pairs, amounts := conv.Padding(), knownInts(op.Padding())
	for i := range len(amounts) / 2 {
		pairs[i] = [2]int64(amounts[2*i:])
	}
	dims, err := conv.resultDims(pairs)
	if err == nil && amounts == nil {
		for _, d := range conv.DimensionNumbers().OutputSpatial {
			dims[d] = spec.Sized(ir.Dynamic)
		}
	}
	return spec.TensorOf(op.Context(), dims, op.Lhs().Tensor().Elem()), err
}

func (op ConvolutionOp) resultDims(padding [][2]int64) ([]spec.Dim, error) {
	lhs, rhs, d, n := op.Lhs().Tensor(), op.Rhs().Tensor(), op.DimensionNumbers(), spatialRank(op.Op)
	w := window{strides: op.WindowStrides(), baseDilations: op.LhsDilation(), dilations: op.RhsDilation(), padding: padding}
	layouts := d.layouts()
	if err := cmp.Or(
		spec.Require("C1", lhs.Rank() == rhs.Rank() && lhs.Rank() >= 2, "lhs and rhs must have one rank, of 2 or more"),
		positive("C2", "C3", "window_strides", w.strides, n),
		spec.Len("C4", "padding", padding, n),
		positive("C5", "C6", "lhs_dilation", w.baseDilations, n),
		positive("C7", "C8", "rhs_dilation", w.dilations, n),
		spec.Len("C9", "window_reversal", op.WindowReversal(), n),
		spec.Len("C12", "input_spatial_dimensions", d.InputSpatial, n),
		layouts[0].verify("C13", "the input's dimension numbers"),
		spec.Len("C17", "kernel_spatial_dimensions", d.KernelSpatial, n),
		layouts[1].verify("C18", "the kernel's dimension numbers"),
		spec.Len("C19", "output_spatial_dimensions", d.OutputSpatial, n),
		layouts[2].verify("C20", "the output's dimension numbers"),
		atMostTwoPrecisions("C24", op.PrecisionConfig()),
	); err != nil {
		return nil, err
	}
	if err := op.verifyGroups(); err != nil {
		return nil, err
	}
	if w.sizes = spec.Pick(rhs.Shape(), d.KernelSpatial); slices.Contains(w.sizes, 0) {
		return nil, spec.Errorf("", "the kernel %s has an empty spatial dimension", rhs)
	}
	spatial, err := w.positions(spec.Pick(spec.Dims(lhs), d.InputSpatial))
	dims := make([]spec.Dim, lhs.Rank())
	dims[d.OutputBatch] = spec.DimOf(lhs, int(d.InputBatch)).Map(func(n int64) int64 { return n / op.BatchGroupCount() })
	dims[d.OutputFeature] = spec.DimOf(rhs, int(d.KernelOutputFeature))
	for i, dim := range d.OutputSpatial {
		dims[dim] = spatial[i]
	}
	return dims, err
}

func (l convLayout) verify(label, name string) error {
	return cmp.Or(spec.InRange(label, name, len(l), l...), spec.Unique(label, name, l))
}

// divisible demands that a size, unless it is dynamic, is a multiple of a positive count.
func divisible(label, what string, size int64, name string, count int64) error {
	if size != ir.Dynamic && size%count != 0 {
		return spec.Errorf(label, "%s has size %d, which is no multiple of %s, %d", what, size, name, count)
	}
	return nil
}

func (op ConvolutionOp) verifyGroups() error {
	featureGroups, batchGroups := op.FeatureGroupCount(), op.BatchGroupCount()
	lhs, rhs, d := op.Lhs().Tensor().Shape(), op.Rhs().Tensor().Shape(), op.DimensionNumbers()
	if err := cmp.Or(
		spec.Require("C23", featureGroups == 1 || batchGroups == 1, "feature_group_count or batch_group_count must be 1"),
		divisible("C10", "the input's batch dimension", lhs[d.InputBatch], "batch_group_count", batchGroups),
		divisible("C11", "the input's feature dimension", lhs[d.InputFeature], "feature_group_count", featureGroups),
		divisible("C15", "the kernel's output feature dimension", rhs[d.KernelOutputFeature], "batch_group_count", batchGroups),
		divisible("C16", "the kernel's output feature dimension", rhs[d.KernelOutputFeature], "feature_group_count", featureGroups),
	); err != nil {
		return err
	}
	if have, take := lhs[d.InputFeature], rhs[d.KernelInputFeature]; have != ir.Dynamic && !spec.SizesMatch(have/featureGroups, take) {
		return spec.Errorf("C14", "the kernel takes %d input features, but each feature group of the input has %d", take, have/featureGroups)
	}
	return nil
}

// verifyConvElems checks the element types of both forms of convolution.
func verifyConvElems(op ir.Op) error {
	d := ConvolutionOp{op}.DimensionNumbers()
	rhs, quantized := quantOf(op.Operand(1).Tensor())
	result, _ := quantOf(op.Result(0).Tensor())
	if err := verifyQuantizedProduct(op, productLabels{all: "C28", storage: "C31", expressed: "C32", perTensor: "C33", hybrid: "C34"}); err != nil {
		return err
	} else if !quantized {
		return spec.SameElem("C27", "lhs and rhs", op.Operand(0), op.Operand(1))
	}
	return cmp.Or(
		spec.Require("C29", !rhs.PerAxis || rhs.Axis == d.KernelOutputFeature, "the kernel can be quantized only along its output feature dimension"),
		spec.Require("C30", !result.PerAxis || result.Axis == d.OutputFeature, "the result can be quantized only along its feature dimension"),
	)
}
