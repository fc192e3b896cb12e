package cost

import (
	"math"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// Flops counts the arithmetic of one verified op on its present types. A
// multiply-add is two, and any other operation on an element, integer or
// transcendental, is one. Moving data is free. The body of a reduction counts
// once for each time that it is applied; that of a loop, branch or call does
// not count here.
func Flops(op ir.Op) float64 {
	if !op.Valid() || op.NumResults() == 0 {
		return 0
	}
	out := elements(op.Result(0))
	switch op.Name() {
	case "stablehlo.dot_general":
		dims := stablehlo.DotGeneralOp{Op: op}.DotDimensionNumbers()
		return 2 * out * sizeOf(op.Operand(0), dims.LhsContracting...)
	case "stablehlo.dot":
		return 2 * out * sizeOf(op.Operand(1), 0)
	case "stablehlo.einsum":
		return 2 * einsumSpace(op, stablehlo.EinsumOp{Op: op}.EinsumConfig())
	case "stablehlo.unary_einsum":
		return max(elements(op.Operand(0))-out, 0)
	case "stablehlo.convolution":
		conv := stablehlo.ConvolutionOp{Op: op}
		return convFlops(op, conv.DimensionNumbers(), conv.LhsDilation())
	case "stablehlo.dynamic_conv":
		conv := stablehlo.DynamicConvOp{Op: op}
		return convFlops(op, conv.DimensionNumbers(), conv.LhsDilation())
	case "stablehlo.reduce":
		return max(elements(op.Operand(0))-out, 0) * bodyFlops(op, 0)
	case "stablehlo.reduce_window":
		window := product(stablehlo.ReduceWindowOp{Op: op}.WindowDimensions())
		return out * (window - 1) * bodyFlops(op, 0)
	case "stablehlo.select_and_scatter":
		window := product(stablehlo.SelectAndScatterOp{Op: op}.WindowDimensions())
		return elements(op.Operand(1)) * ((window-1)*bodyFlops(op, 0) + bodyFlops(op, 1))
	case "stablehlo.scatter":
		return elements(op.Operand(op.NumOperands()-1)) * bodyFlops(op, 0)
	case "stablehlo.map":
		return out * bodyFlops(op, 0)
	case "stablehlo.sort":
		return out * log2(sizeOf(op.Operand(0), stablehlo.SortOp{Op: op}.Dimension()))
	case "chlo.top_k":
		return elements(op.Operand(0)) * max(log2(sizeOf(op.Result(0), -1)), 1)
	case "stablehlo.fft":
		return 5 * max(out, elements(op.Operand(0))) * log2(product(stablehlo.FftOp{Op: op}.FftLength()))
	case "stablehlo.cholesky":
		return out * sizeOf(op.Operand(0), -1) / 3
	case "stablehlo.triangular_solve":
		return out * sizeOf(op.Operand(0), -1)
	case "stablehlo.batch_norm_inference":
		return 4 * out
	case "stablehlo.batch_norm_training", "stablehlo.batch_norm_grad":
		return 8 * out
	case "stablehlo.select", "stablehlo.clamp", "stablehlo.rng":
		return out
	case "stablehlo.rng_bit_generator":
		return elements(op.Result(1))
	}
	if op.Is(ir.Elementwise) && !strings.HasPrefix(op.Name(), "sdy.") || strings.HasPrefix(op.Name(), "chlo.broadcast_") {
		return out
	}
	return 0
}

// convFlops leaves out the products with the zeros that dilate the input.
func convFlops(op ir.Op, dims stablehlo.ConvDims, inputDilation []int64) float64 {
	kernel := op.Operand(1)
	window := sizeOf(kernel, dims.KernelInputFeature) * sizeOf(kernel, dims.KernelSpatial...)
	return 2 * elements(op.Result(0)) * window / product(inputDilation)
}

// einsumSpace is the product of the sizes of the distinct letters of an einsum's operands.
func einsumSpace(op ir.Op, config string) float64 {
	inputs, _, _ := strings.Cut(config, "->")
	space, seen := 1.0, ""
	for i, letters := range strings.SplitN(inputs, ",", op.NumOperands()) {
		for d, letter := range []rune(strings.TrimSpace(letters)) {
			if !strings.ContainsRune(seen, letter) {
				seen += string(letter)
				space *= sizeOf(op.Operand(i), int64(d))
			}
		}
	}
	return space
}

// bodyFlops is the arithmetic of applying region i of op once.
func bodyFlops(op ir.Op, i int) (flops float64) {
	for inner := range op.Region(i).Entry().Ops() {
		flops += Flops(inner)
	}
	return flops
}

func elements(v ir.Value) float64 { return product(boundedShape(v.Tensor())) }

// sizeOf multiplies the sizes of some dimensions of v. Negative ones count from the end.
func sizeOf(v ir.Value, dims ...int64) float64 {
	shape, n := boundedShape(v.Tensor()), 1.0
	for _, d := range dims {
		if d < 0 {
			d += int64(len(shape))
		}
		if 0 <= d && d < int64(len(shape)) {
			n *= float64(shape[d])
		}
	}
	return n
}

func product(sizes []int64) float64 {
	n := 1.0
	for _, size := range sizes {
		n *= float64(size)
	}
	return n
}

func log2(n float64) float64 { return math.Ceil(math.Log2(max(n, 1))) }
