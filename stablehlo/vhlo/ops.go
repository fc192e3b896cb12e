package vhlo

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

// A row is the history of an op.
type row struct {
	since     Version   // 0 if it was always there
	revisions []Version // when _v2, _v3, ... came
	fields    []field
	records   []record
	limits    []limit
}

// A field is a property of a VHLO op. Unlike StableHLO's, it is never absent.
type field struct {
	name         string
	form         *form         // nil if StableHLO holds the same attribute
	fallback     *defaultValue // nil if it has no default
	since, until Version       // until is the first version without it; both may be 0
}

func (f field) in(v Version) bool { return f.since <= v && (f.until == 0 || v < f.until) }

// A limit is a use of an op that older versions lack, although its fields do not show it.
type limit struct {
	since Version
	what  string
	used  func(op ir.Op) bool
}

// The names of ops, without a dialect, whose rows are empty.
const plainOps = " abs add after_all and atan2 bitcast_convert case ceil clamp complex convert count_leading_zeros create_token" +
	" divide dynamic_pad dynamic_reshape dynamic_update_slice floor if imag is_finite maximum minimum multiply negate not" +
	" optimization_barrier or partition_id popcnt power real real_dynamic_slice remainder replica_id reshape return" +
	" round_nearest_afz round_nearest_even select shift_left shift_right_arithmetic shift_right_logical sign subtract tuple" +
	" uniform_dequantize uniform_quantize while xor "

func plain(names ...string) []field { return formed(nil, names...) }
func lists(names ...string) []field { return formed(intList, names...) }

func formed(f *form, names ...string) []field {
	fields := make([]field, len(names))
	for i, name := range names {
		fields[i] = field{name: name, form: f}
	}
	return fields
}

// or gives fields a default.
func or(fallback *defaultValue, fields []field) []field {
	for i := range fields {
		fields[i].fallback = fallback
	}
	return fields
}

// added dates fields that have a default.
func added(since Version, fields []field) []field {
	for i := range fields {
		fields[i].since = since
	}
	return fields
}

func with(fields ...[]field) row { return row{fields: slices.Concat(fields...)} }

func (r row) from(since Version) row         { r.since = since; return r }
func (r row) revised(at Version) row         { r.revisions = append(r.revisions, at); return r }
func (r row) grouped(records ...record) row  { r.records = records; return r }
func (r row) limited(limits ...limit) row    { r.limits = limits; return r }
func flags(names ...string) []field          { return or(isFalse, formed(unitFlag, names...)) }
func bools(names ...string) []field          { return or(isFalse, plain(names...)) }
func windowFactors(names ...string) []field  { return or(allOnes, lists(names...)) }
func optionalLists(names ...string) []field  { return or(noElements, lists(names...)) }
func optionalArrays(names ...string) []field { return or(emptyArray, plain(names...)) }

// collective is the row of an op on a channel.
func collective(fields ...[]field) row {
	return with(append(fields, or(integer(0), plain("channel_id")))...).grouped(channelRecord(false))
}

func approximation(revised Version) row {
	return with(added(revised, or(defaultAccuracy, plain("result_accuracy")))).revised(revised)
}

func convolution(padding field) row {
	return with(
		lists("input_spatial_dimensions", "kernel_spatial_dimensions", "output_spatial_dimensions"),
		plain("input_batch_dimension", "input_feature_dimension", "kernel_input_feature_dimension", "kernel_output_feature_dimension",
			"output_batch_dimension", "output_feature_dimension", "feature_group_count", "batch_group_count"),
		windowFactors("window_strides", "lhs_dilation", "rhs_dilation"), or(noReversal, lists("window_reversal")),
		or(defaultPrecision, plain("precision_config")), []field{padding},
	).grouped(intRecord("dimension_numbers", func(d *stablehlo.ConvDims) []syntax.Field {
		return []syntax.Field{
			{Name: "input_batch_dimension", Int: &d.InputBatch}, {Name: "input_feature_dimension", Int: &d.InputFeature},
			{Name: "input_spatial_dimensions", List: &d.InputSpatial},
			{Name: "kernel_input_feature_dimension", Int: &d.KernelInputFeature}, {Name: "kernel_output_feature_dimension", Int: &d.KernelOutputFeature},
			{Name: "kernel_spatial_dimensions", List: &d.KernelSpatial},
			{Name: "output_batch_dimension", Int: &d.OutputBatch}, {Name: "output_feature_dimension", Int: &d.OutputFeature},
			{Name: "output_spatial_dimensions", List: &d.OutputSpatial},
		}
	}))
}

func gather(sizes []field) row {
	return with(
		lists("offset_dims", "collapsed_slice_dims", "start_index_map"), plain("index_vector_dim"), bools("indices_are_sorted"), sizes,
		added(v(1, 1), optionalLists("operand_batching_dims", "start_indices_batching_dims")),
	).revised(v(1, 1)).grouped(intRecord("dimension_numbers", func(d *stablehlo.GatherDims) []syntax.Field {
		return []syntax.Field{
			{Name: "offset_dims", List: &d.OffsetDims}, {Name: "collapsed_slice_dims", List: &d.CollapsedSliceDims},
			{Name: "operand_batching_dims", List: &d.OperandBatchingDims}, {Name: "start_indices_batching_dims", List: &d.StartIndicesBatchingDims},
			{Name: "start_index_map", List: &d.StartIndexMap}, {Name: "index_vector_dim", Int: &d.IndexVectorDim},
		}
	}))
}

func scatter() row {
	return with(
		lists("update_window_dims", "inserted_window_dims", "scatter_dims_to_operand_dims"), plain("index_vector_dim"),
		bools("indices_are_sorted", "unique_indices"), added(v(1, 1), optionalLists("input_batching_dims", "scatter_indices_batching_dims")),
	).revised(v(1, 1)).grouped(intRecord("scatter_dimension_numbers", func(d *stablehlo.ScatterDims) []syntax.Field {
		return []syntax.Field{
			{Name: "update_window_dims", List: &d.UpdateWindowDims}, {Name: "inserted_window_dims", List: &d.InsertedWindowDims},
			{Name: "input_batching_dims", List: &d.InputBatchingDims}, {Name: "scatter_indices_batching_dims", List: &d.ScatterIndicesBatchingDims},
			{Name: "scatter_dims_to_operand_dims", List: &d.ScatterDimsToOperandDims}, {Name: "index_vector_dim", Int: &d.IndexVectorDim},
		}
	}))
}

func dotGeneral() row {
	return with(
		lists("lhs_batching_dimensions", "rhs_batching_dimensions", "lhs_contracting_dimensions", "rhs_contracting_dimensions"),
		or(defaultPrecision, plain("precision_config")), added(v(1, 6), or(noneType, plain(algorithmFields[:]...))),
	).revised(v(1, 6)).grouped(algorithmRecord(), intRecord("dot_dimension_numbers", func(d *stablehlo.DotDims) []syntax.Field {
		return []syntax.Field{
			{Name: "lhs_batching_dimensions", List: &d.LhsBatching}, {Name: "rhs_batching_dimensions", List: &d.RhsBatching},
			{Name: "lhs_contracting_dimensions", List: &d.LhsContracting}, {Name: "rhs_contracting_dimensions", List: &d.RhsContracting},
		}
	}))
}

func customCall() row {
	return with(
		plain("call_target_name"), bools("has_side_effect"), or(noConfig, plain("backend_config")), or(firstAPI, formed(apiVersion, "api_version")),
		or(emptyArray, formed(symbolList, "called_computations")), or(noLayouts, plain("operand_layouts", "result_layouts")),
		optionalArrays("output_operand_aliases"), added(v(1, 18), optionalArrays("result_tilings")),
	).revised(v(1, 18)).limited(
		limit{v(1, 3), "api_version 4", func(op ir.Op) bool { return stablehlo.CustomCallOp{Op: op}.APIVersion() == typedFFI }},
		limit{v(1, 17), "an operand that is a future", func(op ir.Op) bool {
			return slices.ContainsFunc(op.OperandTypes(), func(t ir.Type) bool { _, ok := t.(*stablehlo.FutureType); return ok })
		}},
	)
}

// rowOf returns the row of an op, named without its dialect.
func rowOf(name string) (row, bool) {
	promotes := limit{v(0, 17), "a result whose elements are wider than its input's", func(op ir.Op) bool {
		for i := range op.NumResults() {
			if ir.ElemOf(op.Operand(i).Type()) != ir.ElemOf(op.Result(i).Type()) {
				return true
			}
		}
		return false
	}}
	variadic := func(since Version) limit {
		return limit{since, "more than one operand", func(op ir.Op) bool { return op.NumOperands() != 1 }}
	}
	groups, global, padding := plain("replica_groups"), flags("use_global_device_ids"), or(noPadding, plain("padding"))

	var r row
	switch name {
	case "cbrt", "cosine", "exponential_minus_one", "log", "log_plus_one", "logistic", "rsqrt", "sine", "sqrt", "tanh":
		r = approximation(v(1, 10))
	case "exponential":
		r = approximation(v(1, 9))
	case "tan":
		r = approximation(v(1, 10)).from(v(1, 4))

	case "all_gather":
		r = collective(plain("all_gather_dim"), groups, global).revised(v(1, 5)).limited(variadic(v(1, 5)))
	case "all_reduce":
		r = collective(groups, global).revised(v(1, 5)).limited(variadic(v(1, 5)), promotes)
	case "all_to_all":
		r = collective(plain("split_dimension", "concat_dimension", "split_count"), groups).revised(v(1, 5)).limited(variadic(v(1, 5)))
	case "collective_broadcast":
		r = collective(groups, added(v(1, 20), flags("has_dynamic_root"))).from(v(0, 16)).revised(v(1, 20)).limited(variadic(v(1, 20)))
	case "collective_permute":
		r = collective(plain("source_target_pairs"))
	case "collective_reduce":
		r = collective(groups, global, flags("has_dynamic_root")).from(v(1, 19))
	case "cross-replica-sum":
		r = with(groups)
	case "reduce_scatter":
		r = collective(plain("scatter_dimension"), groups, global).limited(promotes)

	case "async_start", "async_done":
		r = with().from(v(1, 15))
	case "recv", "send":
		r = with(plain("channel_id", "channel_type"), bools("is_host_transfer"), added(v(1, 12), or(noElements, plain("source_target_pairs")))).
			revised(v(1, 12)).grouped(channelRecord(true))
	case "infeed":
		r = with(or(emptyString, plain("infeed_config")), optionalArrays("layout"))
	case "outfeed":
		r = with(or(emptyString, plain("outfeed_config")))
	case "rng":
		r = with(plain("rng_distribution"))
	case "rng_bit_generator":
		r = with(plain("rng_algorithm"))

	case "func":
		r = with(plain("sym_name", "function_type"), or(emptyString, plain("sym_visibility")), optionalArrays("arg_attrs", "res_attrs"))
	case "call":
		r = with(formed(symbol, "callee"))
	case "composite":
		r = with(plain("name"), formed(symbol, "decomposition"), or(emptyDict, plain("composite_attributes")), or(integer(0), plain("version"))).
			from(v(0, 19)).revised(v(1, 14)).limited(limit{v(1, 14), "a region", func(op ir.Op) bool { return op.NumRegions() > 0 }})
	case "custom_call":
		r = customCall()

	case "batch_norm_grad", "batch_norm_inference", "batch_norm_training":
		r = with(plain("epsilon", "feature_index"))
	case "cholesky":
		r = with(bools("lower"))
	case "convolution":
		r = convolution(padding[0])
	case "dynamic_conv":
		r = convolution(field{name: "padding", fallback: noPadding, until: v(0, 20)}).revised(v(0, 20))
	case "dot":
		r = with(or(defaultPrecision, plain("precision_config")))
	case "dot_general":
		r = dotGeneral()
	case "einsum", "unary_einsum":
		r = with(plain("einsum_config"))
	case "fft":
		r = with(plain("fft_type"), lists("fft_length"))
	case "triangular_solve":
		r = with(plain("left_side", "lower", "unit_diagonal", "transpose_a"))

	case "broadcast":
		r = with(lists("broadcast_sizes"))
	case "broadcast_in_dim":
		r = with(lists("broadcast_dimensions"))
	case "dynamic_broadcast_in_dim":
		r = with(lists("broadcast_dimensions"), optionalLists("known_expanding_dimensions", "known_nonexpanding_dimensions"))
	case "compare":
		r = with(plain("comparison_direction"), or(defaultComparison, plain("compare_type")))
	case "concatenate", "get_dimension_size", "set_dimension_size":
		r = with(plain("dimension"))
	case "constant":
		r = with(plain("value"))
	case "get_tuple_element":
		r = with(plain("index"))
	case "iota", "dynamic_iota":
		r = with(plain("iota_dimension"))
	case "pad":
		r = with(lists("edge_padding_low", "edge_padding_high", "interior_padding"))
	case "reduce_precision":
		r = with(plain("exponent_bits", "mantissa_bits"))
	case "map", "reverse":
		r = with(lists("dimensions"))
	case "slice":
		r = with(lists("start_indices", "limit_indices", "strides"))
	case "transpose":
		r = with(lists("permutation"))

	case "dynamic_slice":
		r = with(lists("slice_sizes"))
	case "gather":
		r = gather(lists("slice_sizes"))
	case "dynamic_gather":
		r = gather(nil)
	case "scatter":
		r = scatter().limited(promotes)
	case "torch_index_select":
		r = with(plain("dim", "batch_dims"))

	case "reduce":
		r = with(lists("dimensions")).limited(promotes)
	case "reduce_window":
		r = with(lists("window_dimensions"), windowFactors("window_strides", "base_dilations", "window_dilations"), padding).limited(promotes)
	case "select_and_scatter":
		r = with(lists("window_dimensions"), windowFactors("window_strides"), padding).limited(promotes)
	case "sort":
		r = with(or(integer(-1), plain("dimension")), bools("is_stable"))
	default:
		return r, !strings.Contains(name, " ") && strings.Contains(plainOps, " "+name+" ")
	}
	return r, true
}

// props names the fields that the op has in a version, in the order of a file.
func (r row) props(v Version) []string {
	var names []string
	for _, f := range r.fields {
		if f.in(v) {
			names = append(names, f.name)
		}
	}
	slices.Sort(names)
	return names
}
