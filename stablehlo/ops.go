package stablehlo

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

func (k *kinds) elementwiseOps() []*ir.OpDef {
	const elementwise = pure | ir.Elementwise
	var (
		float, inexact, number = (spec.Float | spec.Quantized).Ranked(), spec.Inexact.Ranked(), spec.Number.Ranked()
		integer, bits, signed  = spec.Int.Ranked(), (spec.Bool | spec.Int).Ranked(), (spec.Signed | spec.Inexact).Ranked()
		floatOrComplex, pred   = (spec.Float | spec.Complex).Ranked(), spec.Bool.Ranked()
		quantized              = (spec.Quantized | spec.PerAxis).Ranked()
	)
	accuracy := ir.KindOf[*ResultAccuracyAttr]("#stablehlo.result_accuracy")
	unary := func(name, summary string, kind *ir.TypeKind) *ir.OpDef {
		return &ir.OpDef{Name: name, Summary: summary, Traits: elementwise, Infer: spec.Elementwise, ResultRule: spec.Rule("C1"),
			Operands: values{one("input", kind)}, Results: values{one("result", kind)}, Format: "$input" + oneType}
	}
	toReal := func(name, summary string, kind *ir.TypeKind) *ir.OpDef {
		def := unary(name, summary, kind)
		def.Infer, def.ResultRule = inferReal, spec.Rule("C1", "C2")
		return def
	}
	approximate := func(name, summary string) *ir.OpDef {
		def := unary(name, summary, inexact)
		def.Props = props{syntax.Defaulted("result_accuracy", accuracy, "#stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<DEFAULT>>")}
		return def
	}
	binary := func(name, summary string, kind *ir.TypeKind, traits ir.Trait) *ir.OpDef {
		return &ir.OpDef{Name: name, Summary: summary, Traits: elementwise | traits, Infer: spec.Elementwise, ResultRule: spec.Rule("C1"),
			Operands: syntax.Each(kind, "lhs", "rhs"), Results: values{one("result", kind)}, Format: "$lhs `,` $rhs attr-dict `:` custom<OneType>(type($lhs), type($rhs), type($result))"}
	}
	add := binary("add", "the sum of elements, or the OR of booleans", k.anyTensor, ir.Commutative)
	add.Verify, add.Infer = verifier(AddOp.verify), inferOne(AddOp.infer)
	return []*ir.OpDef{
		toReal("abs", "the magnitude of each element", signed),
		unary("ceil", "each element rounded up", float),
		unary("count_leading_zeros", "the number of leading zero bits of each element", integer),
		unary("floor", "each element rounded down", float),
		toReal("imag", "the imaginary part of each element", floatOrComplex),
		unary("negate", "the negative of each element", number),
		unary("not", "each element with its bits inverted", bits),
		unary("popcnt", "the number of one bits of each element", integer),
		toReal("real", "the real part of each element", floatOrComplex),
		unary("round_nearest_afz", "each element rounded to an integer, with ties away from zero", float),
		unary("round_nearest_even", "each element rounded to an integer, with ties to even", float),
		unary("sign", "the sign of each element", signed),

		approximate("cbrt", "the cube root of each element"),
		approximate("cosine", "the cosine of each element"),
		approximate("exponential", "e to the power of each element"),
		approximate("exponential_minus_one", "e to the power of each element, less 1"),
		approximate("log", "the natural logarithm of each element"),
		approximate("log_plus_one", "the natural logarithm of 1 plus each element"),
		approximate("logistic", "1 / (1 + exp(-x)) for each element x"),
		approximate("rsqrt", "1 over the square root of each element"),
		approximate("sine", "the sine of each element"),
		approximate("sqrt", "the square root of each element"),
		approximate("tan", "the tangent of each element"),
		approximate("tanh", "the hyperbolic tangent of each element"),

		add,
		binary("and", "the bitwise AND of elements", bits, ir.Commutative),
		binary("atan2", "the angle of the point (rhs, lhs)", inexact, 0),
		binary("divide", "the quotient of elements", number, 0),
		binary("maximum", "the larger of two elements", k.tensor, ir.Commutative),
		binary("minimum", "the smaller of two elements", k.tensor, ir.Commutative),
		binary("multiply", "the product of elements, or the AND of booleans", k.tensor, ir.Commutative),
		binary("or", "the bitwise OR of elements", bits, ir.Commutative),
		binary("power", "lhs to the power of rhs", number, 0),
		binary("remainder", "the remainder of a division, with the sign of lhs", number, 0),
		binary("shift_left", "lhs shifted left by rhs bits", integer, 0),
		binary("shift_right_arithmetic", "lhs shifted right by rhs bits, filled with its sign bit", integer, 0),
		binary("shift_right_logical", "lhs shifted right by rhs bits, filled with zeros", integer, 0),
		binary("subtract", "the difference of elements", number, 0),
		binary("xor", "the bitwise XOR of elements", bits, ir.Commutative),

		{
			Name: "bitcast_convert", Summary: "the same bits as another element type", Traits: pure,
			Operands: values{one("input", k.anyTensor)}, Results: k.anyResult,
			Format: "operands" + signature, Verify: verifier(BitcastConvertOp.verify),
		}, {
			Name: "clamp", Summary: "each element limited to a range", Traits: pure,
			Operands: syntax.Each(k.tensor, "min", "input", "max"), Results: k.result,
			Format: "$min `,` $input `,` $max attr-dict `:` custom<OneType>(type($min), type($input), type($max), type($result))",
			Infer:  inferOne(ClampOp.infer), ResultRule: spec.Rule("C4"),
		}, {
			Name: "compare", Summary: "whether elements stand in a relation", Traits: elementwise,
			Operands: syntax.Each(k.tensor, "lhs", "rhs"), Results: values{one("result", pred)},
			Props: props{
				required("comparison_direction", enumKind[ComparisonDirection]("a comparison direction")),
				optional("compare_type", enumKind[ComparisonType]("a comparison type")),
			},
			Format: "$comparison_direction `,` $lhs `,` $rhs (`,` $compare_type^)?" + signature, Infer: spec.Predicate, ResultRule: spec.Rule("C2"),
		}, {
			Name: "complex", Summary: "complex numbers from real and imaginary parts", Traits: elementwise,
			Operands: syntax.Each(spec.Float.Ranked(), "lhs", "rhs"), Results: values{one("result", spec.Complex.Ranked())},
			Format: "$lhs `,` $rhs attr-dict `:` custom<ComplexType>(type(operands), type($result))", Infer: inferOne(ComplexOp.infer), ResultRule: spec.Rule("C2", "C3"),
		}, {
			Name: "convert", Summary: "the same values as another element type", Traits: elementwise,
			Operands: values{one("input", k.tensor)}, Results: k.result,
			Format: "$input" + oneType, Verify: verifySameShape,
		}, {
			Name: "is_finite", Summary: "whether each element is neither infinite nor NaN", Traits: elementwise,
			Operands: values{one("input", float)}, Results: values{one("result", pred)},
			Format: "operands" + signature, Infer: spec.Predicate, ResultRule: spec.Rule("C1"),
		}, {
			Name: "reduce_precision", Summary: "each element rounded to a narrower float format and back", Traits: elementwise,
			Operands: values{one("input", float)}, Results: values{one("result", float)},
			Props:  props{required("exponent_bits", k.i32), required("mantissa_bits", k.i32)},
			Format: "$input `,` `format` `=` custom<FloatFormat>($exponent_bits, $mantissa_bits)" + oneType,
			Infer:  inferAll(ReducePrecisionOp.infer), ResultRule: spec.Rule("C1"),
		}, {
			Name: "select", Summary: "elements of one of two tensors, chosen by a predicate", Traits: pure,
			Operands: values{one("pred", pred), one("on_true", k.tensor), one("on_false", k.tensor)}, Results: k.result,
			Format: "operands attr-dict `:` custom<SelectType>(type(operands), type($result))", Infer: inferOne(SelectOp.infer), ResultRule: spec.Rule("C2"),
		}, {
			Name: "uniform_dequantize", Summary: "the real numbers that quantized elements stand for", Traits: pure,
			Operands: values{one("input", quantized)}, Results: values{one("result", spec.Float.Ranked())},
			Format: "$input" + oneType, Infer: inferOne(UniformDequantizeOp.infer), ResultRule: spec.Rule("C1", "C2"),
		}, {
			Name: "uniform_quantize", Summary: "the same values as a quantized type", Traits: pure,
			Operands: values{one("input", (spec.Float | spec.Quantized | spec.PerAxis).Ranked())}, Results: values{one("result", quantized)},
			Format: "$input" + oneType, Verify: verifier(UniformQuantizeOp.verify),
		},
	}
}

func (k *kinds) shapeOps() []*ir.OpDef {
	input, anyInput := values{one("input", k.tensor)}, values{one("input", k.anyTensor)}
	sized := values{one("result", spec.Any.Kind("a tensor, static but for at most one bounded dimension,", isSized))}
	dimension := props{required("dimension", k.i64)}
	return []*ir.OpDef{{
		Name: "broadcast", Summary: "the input repeated along new leading dimensions", Traits: pure,
		Operands: input, Results: k.result, Props: props{required("broadcast_sizes", k.ints)},
		Format: "$input `,` `sizes` `=` $broadcast_sizes" + signature, Infer: inferOne(BroadcastOp.infer),
	}, {
		Name: "broadcast_in_dim", Summary: "the input repeated to fill a larger shape", Traits: pure,
		Operands: anyInput, Results: sized, Props: props{required("broadcast_dimensions", k.ints)},
		Format: "$input `,` `dims` `=` $broadcast_dimensions" + signature, Verify: verifier(BroadcastInDimOp.verify),
	}, {
		Name: "concatenate", Summary: "tensors joined along a dimension", Traits: pure,
		Operands: values{many("inputs", k.tensor)}, Results: k.result, Props: dimension,
		Format: "($inputs^ `,`)? `dim` `=` $dimension" + signature, Infer: inferOne(ConcatenateOp.infer), ResultRule: spec.Rule("C5", "C6"),
	}, {
		Name: "constant", Summary: "a tensor of given elements", Traits: pure | ir.ConstantLike,
		Results: values{one("result", spec.Any.Static())}, Props: props{required("value", spec.Elements())},
		Parse: parseConstant, Print: printConstant, ResultName: constantName, Infer: spec.OfValue, ResultRule: spec.Rule("C1"), Compatible: storedAs,
	}, {
		Name: "get_dimension_size", Summary: "the size of a dimension at run time", Traits: pure,
		Operands: anyInput, Results: k.result, Props: dimension,
		Format: "$input `,` `dim` `=` $dimension" + signature, Infer: inferOne(GetDimensionSizeOp.infer),
	}, {
		Name: "iota", Summary: "each element's index along a dimension", Traits: pure,
		Results: values{one("result", spec.Number.Static())}, Props: props{required("iota_dimension", k.i64)},
		Format: "`dim` `=` $iota_dimension attr-dict `:` type($result)", Verify: verifier(IotaOp.verify),
	}, {
		Name: "pad", Summary: "the input with a value around and between its elements", Traits: pure,
		Operands: values{one("input", k.tensor), one("padding_value", spec.Plain.Scalar())}, Results: k.result,
		Props: props{required("edge_padding_low", k.ints), required("edge_padding_high", k.ints), required("interior_padding", k.ints)},
		Format: "$input `,` $padding_value `,` `low` `=` $edge_padding_low `,` `high` `=` $edge_padding_high `,` " +
			"`interior` `=` $interior_padding" + signature,
		Infer: inferOne(PadOp.infer), ResultRule: spec.Rule("C1", "C4"),
	}, {
		Name: "reshape", Summary: "the same elements, in row-major order, in another shape", Traits: pure,
		Operands: anyInput, Results: sized, Format: "operands" + signature, Verify: verifyReshape,
	}, {
		Name: "reverse", Summary: "the input mirrored along some dimensions", Traits: pure,
		Operands: input, Results: k.result, Props: props{required("dimensions", k.ints)},
		Format: "$input `,` `dims` `=` $dimensions" + oneType, Infer: inferOne(ReverseOp.infer), ResultRule: spec.Rule("C1"),
	}, {
		Name: "slice", Summary: "a strided box of the input", Traits: pure,
		Operands: input, Results: k.result,
		Props:  props{required("start_indices", k.ints), required("limit_indices", k.ints), required("strides", k.ints)},
		Format: "$input custom<Ranges>($start_indices, $limit_indices, $strides)" + signature, Infer: inferOne(SliceOp.infer), ResultRule: spec.Rule("C1", "C5"),
	}, {
		Name: "transpose", Summary: "the input with its dimensions permuted", Traits: pure,
		Operands: anyInput, Results: k.anyResult, Props: props{required("permutation", k.ints)},
		Format: "$input `,` `dims` `=` $permutation" + signature, Infer: inferOne(TransposeOp.infer), ResultRule: spec.Rule("C1", "C3"), Compatible: sameAxis,
	}}
}

func (k *kinds) dynamicOps() []*ir.OpDef {
	input, anyInput := one("input", k.tensor), one("input", k.anyTensor)
	return []*ir.OpDef{{
		Name: "dynamic_broadcast_in_dim", Summary: "a broadcast_in_dim to a shape that is an operand", Traits: ir.Pure,
		Operands: values{anyInput, one("output_dimensions", k.sizes)}, Results: k.anyResult,
		Props: props{required("broadcast_dimensions", k.ints),
			optional("known_expanding_dimensions", k.ints), optional("known_nonexpanding_dimensions", k.ints)},
		Format: "$input `,` $output_dimensions `,` `dims` `=` $broadcast_dimensions" + signature,
		Verify: verifier(DynamicBroadcastInDimOp.verify),
	}, {
		Name: "dynamic_iota", Summary: "an iota whose shape is an operand", Traits: ir.Pure,
		Operands: values{one("output_shape", k.sizes)}, Results: k.result, Props: props{required("iota_dimension", k.i64)},
		Format: "$output_shape `,` `dim` `=` $iota_dimension" + signature, Verify: verifier(DynamicIotaOp.verify),
	}, {
		Name: "dynamic_pad", Summary: "a pad whose amounts are operands", Traits: ir.Pure,
		Operands: append(values{input, one("padding_value", spec.Plain.Scalar())},
			syntax.Each(k.sizes, "edge_padding_low", "edge_padding_high", "interior_padding")...),
		Results: k.result, Format: "operands" + signature, Verify: verifier(DynamicPadOp.verify),
	}, {
		Name: "dynamic_reshape", Summary: "a reshape to a shape that is an operand", Traits: ir.Pure,
		Operands: values{anyInput, one("output_shape", k.sizes)}, Results: k.anyResult,
		Format: "operands" + signature, Verify: verifier(DynamicReshapeOp.verify),
	}, {
		Name: "real_dynamic_slice", Summary: "a slice whose ranges are operands", Traits: pure,
		Operands: append(values{input}, syntax.Each(k.sizes, "start_indices", "limit_indices", "strides")...), Results: k.result,
		Format: "operands" + signature, Verify: verifier(RealDynamicSliceOp.verify),
	}, {
		Name: "set_dimension_size", Summary: "the input with a dimension cut to a size at run time", Traits: ir.Pure,
		Operands: values{input, one("size", k.count)}, Results: k.result, Props: props{required("dimension", k.i64)},
		Format: "$input `,` $size `,` `dim` `=` $dimension" + signature, Infer: inferOne(SetDimensionSizeOp.infer),
	}}
}

func (k *kinds) indexingOps() []*ir.OpDef {
	input, indices := one("input", k.tensor), spec.Int.Ranked()
	gatherDims := required("dimension_numbers", ir.KindOf[*Attr[GatherDims]]("#stablehlo.gather"))
	sorted := optional("indices_are_sorted", k.boolean)
	return []*ir.OpDef{{
		Name: "dynamic_gather", Summary: "a gather whose slice sizes are an operand", Traits: ir.Pure,
		Operands: values{input, one("start_indices", indices), one("slice_sizes", spec.Int.Vector())}, Results: k.result,
		Props: props{gatherDims, sorted}, Infer: inferOne(DynamicGatherOp.infer), ResultRule: spec.Rule("C22", "C23"),
	}, {
		Name: "dynamic_slice", Summary: "a box of the input, at clamped indices that are operands", Traits: pure,
		Operands: values{input, many("start_indices", k.index)}, Results: k.result, Props: props{required("slice_sizes", k.ints)},
		Format: "$input `,` `` custom<Indices>($start_indices) `sizes` `=` $slice_sizes" + signature, Infer: inferOne(DynamicSliceOp.infer), ResultRule: spec.Rule("C1", "C5"),
	}, {
		Name: "dynamic_update_slice", Summary: "the input with a box replaced, at clamped indices that are operands", Traits: pure,
		Operands: values{input, one("update", k.tensor), many("start_indices", k.index)}, Results: k.result,
		Format: "operands" + signature, Infer: inferOne(DynamicUpdateSliceOp.infer), ResultRule: spec.Rule("C1"),
	}, {
		Name: "gather", Summary: "slices of the input, at clamped indices from a tensor", Traits: pure,
		Operands: values{input, one("start_indices", indices)}, Results: k.result,
		Props: props{gatherDims, required("slice_sizes", k.ints), sorted}, Infer: inferOne(GatherOp.infer), ResultRule: spec.Rule("C22", "C23"),
	}, {
		Name: "scatter", Summary: "the inputs with updates combined in, at indices from a tensor", Traits: pure | ir.EqualGroups,
		Operands: values{many("inputs", k.tensor), one("scatter_indices", (spec.Int | spec.Index).Ranked()), many("updates", k.tensor)},
		Results:  values{many("results", k.tensor)}, Regions: regions{{Name: "update_computation"}},
		Props: props{required("scatter_dimension_numbers", ir.KindOf[*Attr[ScatterDims]]("#stablehlo.scatter")),
			sorted, optional("unique_indices", k.boolean)},
		Infer: inferAll(ScatterOp.infer), ResultRule: spec.Rule("C24", "C25"),
	}, {
		Name: "torch_index_select", Summary: "slices of the input along a dimension, at indices from a tensor", Traits: pure,
		Operands: values{input, one("index", k.tensor)}, Results: k.result,
		Props: props{required("dim", k.i64), required("batch_dims", k.i64)},
	}}
}

func (k *kinds) linalgOps() []*ir.OpDef {
	inexact, float := spec.Inexact.Ranked(), (spec.Float | spec.Quantized).Ranked()
	factors, precision := values{one("lhs", k.tensor), one("rhs", k.anyTensor)}, optional("precision_config", k.precisions)
	conv := func(padding ...ir.PropDef) props {
		window := append(props{required("dimension_numbers", ir.KindOf[*Attr[ConvDims]]("#stablehlo.conv")), optional("window_strides", k.ints)}, padding...)
		return append(window, optional("lhs_dilation", k.ints), optional("rhs_dilation", k.ints),
			optional("window_reversal", &ir.AttrKind{Name: "an array<i1: ...>", Match: func(a ir.Attr) bool {
				array, ok := a.(*ir.DenseArrayAttr)
				return ok && ir.IsBool(array.Elem())
			}}),
			required("feature_group_count", positiveKind("C21")), required("batch_group_count", positiveKind("C22")), precision)
	}
	algorithm := ir.KindOf[*Attr[DotAlgorithm]]("#stablehlo.dot_algorithm")
	norm, config := props{required("epsilon", syntax.FloatKind(32)), required("feature_index", k.i64)}, props{required("einsum_config", k.text)}
	return []*ir.OpDef{{
		Name: "batch_norm_grad", Summary: "the gradients of a batch_norm_training", Traits: pure,
		Operands: syntax.Each(float, "input", "scale", "mean", "variance", "grad_output"),
		Results:  syntax.Each(float, "grad_operand", "grad_scale", "grad_offset"),
		Props:    norm, ResultName: syntax.NamedResults, Infer: inferAll(BatchNormGradOp.infer), ResultRule: spec.Rule("C3", "C4"),
	}, {
		Name: "batch_norm_inference", Summary: "the input normalized by given means and variances", Traits: pure,
		Operands: syntax.Each(float, "input", "scale", "offset", "mean", "variance"), Results: k.result,
		Props: norm, Infer: inferOne(BatchNormInferenceOp.infer), ResultRule: spec.Rule("C7"),
	}, {
		Name: "batch_norm_training", Summary: "the input normalized by the mean and variance of each feature", Traits: pure,
		Operands: syntax.Each(float, "input", "scale", "offset"), Results: syntax.Each(float, "output", "batch_mean", "batch_var"),
		Props: norm, ResultName: syntax.NamedResults, Infer: inferAll(BatchNormTrainingOp.infer), ResultRule: spec.Rule("C5", "C6", "C7"),
	}, {
		Name: "cholesky", Summary: "the Cholesky factor of each matrix of a batch", Traits: pure,
		Operands: values{one("a", inexact)}, Results: k.result, Props: props{syntax.Defaulted("lower", k.boolean, "false")},
		Format: "$a (`,` `lower` `=` $lower^)? attr-dict `:` custom<OneType>(type($a), type($result))",
		Infer:  inferOne(CholeskyOp.infer), ResultRule: spec.Rule("C1"),
	}, {
		Name: "convolution", Summary: "the dot products of a kernel with windows of the input", Traits: pure,
		Operands: factors, Results: k.anyResult, Props: conv(optional("padding", k.pairs)),
		Format: "`(` operands `)` `dim_numbers` `=` custom<ConvDims>($dimension_numbers) `,` `window` `=` " +
			"custom<Window>($window_strides, $padding, $lhs_dilation, $rhs_dilation, $window_reversal)" + signature,
		Verify: verifyConvElems, Infer: inferOne(ConvolutionOp.infer), ResultRule: spec.Rule("C25", "C26"), Compatible: spec.CompatibleShape,
	}, {
		Name: "dot", Summary: "the product of vectors or matrices", Traits: pure,
		Operands: factors, Results: k.anyResult, Props: props{precision},
		Format: "$lhs `,` $rhs (`,` `precision` `=` $precision_config^)?" + signature,
		Infer:  inferOne(DotOp.infer), Compatible: spec.CompatibleShape,
	}, {
		Name: "dot_general", Summary: "a batched product that sums over pairs of dimensions", Traits: pure,
		Operands: factors, Results: k.anyResult,
		Props:  props{required("dot_dimension_numbers", ir.KindOf[*Attr[DotDims]]("#stablehlo.dot")), precision, optional("algorithm", algorithm)},
		Format: "$lhs `,` $rhs `,` custom<Dot>($dot_dimension_numbers, $precision_config, $algorithm)" + signature,
		Verify: verifier(DotGeneralOp.verify), Infer: inferOne(DotGeneralOp.infer), ResultRule: spec.Rule("C12"), Compatible: spec.CompatibleShape,
	}, {
		Name: "dynamic_conv", Summary: "a convolution whose padding is an operand", Traits: ir.Pure,
		Operands: values{factors[0], factors[1], one("padding", spec.Int.Ranked())}, Results: k.anyResult, Props: conv(),
		Verify: verifyConvElems, Infer: inferOne(DynamicConvOp.infer), ResultRule: spec.Rule("C25", "C26"), Compatible: spec.CompatibleShape,
	}, {
		Name: "einsum", Summary: "a product in Einstein's notation", Traits: pure,
		Operands: factors, Results: k.result, Props: config, Format: "$lhs `,` $rhs `,` `config` `=` $einsum_config" + signature,
	}, {
		Name: "fft", Summary: "the Fourier transform along the last dimensions", Traits: pure,
		Operands: values{one("input", inexact)}, Results: k.result,
		Props:  props{required("fft_type", enumKind[FftType]("a type of FFT")), required("fft_length", k.ints)},
		Format: "$input `,` `type` `=` $fft_type `,` `length` `=` $fft_length" + signature, Infer: inferOne(FftOp.infer), ResultRule: spec.Rule("C2", "C5"),
	}, {
		Name: "triangular_solve", Summary: "the solution x of a x = b or x a = b, for triangular matrices a", Traits: pure,
		Operands: syntax.Each(inexact, "a", "b"), Results: k.result,
		Props: props{required("left_side", k.boolean), required("lower", k.boolean), required("unit_diagonal", k.boolean),
			required("transpose_a", enumKind[TransposeMode]("a transpose mode"))},
		Infer: inferOne(TriangularSolveOp.infer), ResultRule: spec.Rule("C4"),
	}, {
		Name: "unary_einsum", Summary: "a sum or a transposition in Einstein's notation", Traits: pure,
		Operands: values{one("input", k.tensor)}, Results: k.result, Props: config,
		Format: "$input `,` `config` `=` $einsum_config" + signature,
	}}
}
