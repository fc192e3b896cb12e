package interp

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/chlo"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// arithmetic has the ops that compute on real values, for which quantized ones are converted.
func arithmetic(_ *compiler, op ir.Op, name string) action {
	if isElementwise(op) || name == "uniform_quantize" || name == "uniform_dequantize" {
		return onRealValues(op, elementwise(op, name))
	}
	return onRealValues(op, linearAlgebra(op, name))
}

func isElementwise(op ir.Op) bool {
	return op.Is(ir.Elementwise) || op.Name() == "stablehlo.select" || op.Name() == "stablehlo.clamp"
}

// isPlainElementwise reports whether the action of op, if built in, is one call of [kernel.Env.Map] on its operands.
func isPlainElementwise(op ir.Op) bool {
	return isElementwise(op) && strings.HasPrefix(op.Name(), "stablehlo.") &&
		!slices.ContainsFunc(op.Operands(), isQuantized) && !isQuantized(op.Result(0))
}

// repeatedScalar returns the operand of a broadcast of a scalar, and the zero Value for any other op.
func repeatedScalar(op ir.Op) ir.Value {
	if op.Valid() && op.Name() == "stablehlo.broadcast_in_dim" && op.Operand(0).Tensor().Rank() == 0 {
		return op.Operand(0)
	}
	return ir.Value{}
}

// withScalars replaces the operands of an elementwise op that repeat a scalar by that scalar, but for one that gives the shape.
func withScalars(operands []ir.Value) []ir.Value {
	replaced, shaped := slices.Clone(operands), false
	for i, v := range operands {
		if scalar := repeatedScalar(v.Def()); scalar.Valid() {
			replaced[i] = scalar
		} else {
			shaped = shaped || v.Tensor().Rank() > 0
		}
	}
	if !shaped {
		return operands
	}
	return replaced
}

type comparison interface {
	ComparisonDirection() stablehlo.ComparisonDirection
	CompareType() stablehlo.ComparisonType
}

// loopOf returns the loop of an elementwise op, named without its dialect, or nil.
func loopOf(op ir.Op, name string) kernel.Loop {
	if op.NumOperands() == 0 || op.NumResults() != 1 {
		return nil
	}
	from, to := expressed(op.Operand(0)), expressed(op.Result(0))
	if from == 0 || to == 0 {
		return nil
	}
	switch name {
	case "convert", "uniform_quantize", "uniform_dequantize":
		return kernel.Conversion(from, to)
	case "select":
		return kernel.Select(to)
	case "compare":
		var compare comparison = stablehlo.CompareOp{Op: op}
		if broadcasting, ok := ir.As[chlo.BroadcastCompareOp](op); ok {
			compare = broadcasting
		}
		return kernel.Compare(compare.ComparisonDirection().String(), from, compare.CompareType() == stablehlo.CompareTotalOrder)
	case "reduce_precision":
		reduce := stablehlo.ReducePrecisionOp{Op: op}
		return kernel.ReducePrecision(from, int(reduce.ExponentBits()), int(reduce.MantissaBits()))
	}
	return kernel.Elementwise(name, from)
}

func elementwise(op ir.Op, name string) action {
	loop := loopOf(op, name)
	if loop == nil {
		kernel.Failf("cannot run: the op has no meaning for a %s", op.Operand(0).Type())
	}
	dtype := expressed(op.Result(0))
	return func(d *Device, in, out tensors) { out[0] = d.env.Map(loop, dtype, in...) }
}

func linearAlgebra(op ir.Op, name string) action {
	switch name {
	case "dot":
		return dot(op, stablehlo.DotOp{Op: op}.DotDimensionNumbers())
	case "dot_general":
		return dot(op, stablehlo.DotGeneralOp{Op: op}.DotDimensionNumbers())
	case "einsum", "unary_einsum":
		config, dtype := stablehlo.EinsumOp{Op: op}.EinsumConfig(), expressed(op.Result(0))
		return single(func(k *kernel.Env, in tensors) *tensor.Tensor { return k.Einsum(config, in, dtype) })
	case "convolution", "dynamic_conv":
		return convolution(stablehlo.ConvolutionOp{Op: op})
	case "iota", "dynamic_iota":
		dim, dtype, shape := stablehlo.IotaOp{Op: op}.IotaDimension(), expressed(op.Result(0)), op.Result(0).Tensor().Shape()
		return single(func(k *kernel.Env, in tensors) *tensor.Tensor { return k.Iota(dtype, sizesOr(k, in, 0, shape), dim) })
	case "cholesky":
		lower := stablehlo.CholeskyOp{Op: op}.Lower()
		return single(func(k *kernel.Env, in tensors) *tensor.Tensor { return k.Cholesky(in[0], lower) })
	case "triangular_solve":
		v := stablehlo.TriangularSolveOp{Op: op}
		solve := kernel.Solve{
			LeftSide: v.LeftSide(), Lower: v.Lower(), UnitDiagonal: v.UnitDiagonal(),
			Transpose: v.TransposeA() != stablehlo.NoTranspose, Conjugate: v.TransposeA() == stablehlo.Adjoint,
		}
		return single(func(k *kernel.Env, in tensors) *tensor.Tensor { return k.TriangularSolve(in[0], in[1], solve) })
	case "fft":
		v, dtype := stablehlo.FftOp{Op: op}, expressed(op.Result(0))
		lengths, inverse := v.FftLength(), v.FftType() == stablehlo.IFFT || v.FftType() == stablehlo.IRFFT
		return single(func(k *kernel.Env, in tensors) *tensor.Tensor { return k.FFT(in[0], lengths, inverse, dtype) })
	case "batch_norm_inference":
		norm := normOf(op)
		return single(func(k *kernel.Env, in tensors) *tensor.Tensor {
			return k.Normalize(norm, in[0], in[1], in[2], in[3], in[4])
		})
	case "batch_norm_training":
		norm := normOf(op)
		return func(d *Device, in, out tensors) {
			out[1], out[2] = d.env.Moments(norm, in[0])
			out[0] = d.env.Normalize(norm, in[0], in[1], in[2], out[1], out[2])
		}
	case "batch_norm_grad":
		norm := normOf(op)
		return func(d *Device, in, out tensors) {
			out[0], out[1], out[2] = d.env.NormalizeGradients(norm, in[0], in[1], in[2], in[3], in[4])
		}
	}
	return nil
}

func normOf(op ir.Op) kernel.Norm {
	v := stablehlo.BatchNormInferenceOp{Op: op} // the three ops share their attributes
	return kernel.Norm{Feature: v.FeatureIndex(), Epsilon: v.Epsilon()}
}

func dot(op ir.Op, dims stablehlo.DotDims) action {
	dtype := expressed(op.Result(0))
	return single(func(k *kernel.Env, in tensors) *tensor.Tensor {
		return k.Dot(in[0], in[1], kernel.DotDims(dims), dtype)
	})
}

// convolution also serves a dynamic_conv, whose padding is a third operand.
func convolution(op stablehlo.ConvolutionOp) action {
	dims, dtype := op.DimensionNumbers(), expressed(op.Op.Result(0))
	layout := func(first int64, spatial []int64, last int64) []int64 {
		return slices.Concat([]int64{first}, spatial, []int64{last})
	}
	static := kernel.Convolution{
		Input:   layout(dims.InputBatch, dims.InputSpatial, dims.InputFeature),
		Kernel:  layout(dims.KernelOutputFeature, dims.KernelSpatial, dims.KernelInputFeature),
		Output:  layout(dims.OutputBatch, dims.OutputSpatial, dims.OutputFeature),
		Strides: op.WindowStrides(), LhsDilation: op.LhsDilation(), RhsDilation: op.RhsDilation(),
		Padding: op.Padding(), Reversal: op.WindowReversal(),
		FeatureGroups: op.FeatureGroupCount(), BatchGroups: op.BatchGroupCount(),
	}
	return single(func(k *kernel.Env, in tensors) *tensor.Tensor {
		conv := static
		if len(in) > 2 {
			kernel.SameShape(in[2].Shape(), []int64{int64(len(conv.Padding)), 2})
			conv.Padding = nil
			for pair := range slices.Chunk(k.Ints(in[2]), 2) {
				conv.Padding = append(conv.Padding, [2]int64(pair))
			}
		}
		return k.Convolve(in[0], in[1], conv, dtype)
	})
}
