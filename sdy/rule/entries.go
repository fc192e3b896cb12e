package rule

import (
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// entries returns the table by op name. Ops with the [ir.Elementwise] trait need no entry.
func entries() map[string]entry {
	table := map[string]entry{}
	set := func(dialect, names string, e entry) {
		for name := range strings.FieldsSeq(names) {
			table[dialect+"."+name] = e
		}
	}
	hlo := func(names string, build func(*builder)) { set("stablehlo", names, entry{build: build}) }
	varying := func(name string, build func(*builder), variant func(ir.Op) int32) {
		set("stablehlo", name, entry{build: build, variant: variant})
	}

	hlo("clamp select map uniform_quantize uniform_dequantize", elementwise)
	hlo("bitcast_convert", bitcastConvert)
	hlo("broadcast", broadcast)
	hlo("broadcast_in_dim", broadcastInDim)
	hlo("transpose", transpose)
	hlo("reshape", reshape)

	hlo("constant", constant)
	hlo("iota", iotaOp)
	hlo("get_dimension_size", getDimensionSize)
	hlo("rng", rng)
	hlo("rng_bit_generator", rngBitGenerator)
	hlo("slice", slice)
	hlo("pad", pad)
	hlo("reverse", reverse)
	hlo("dynamic_slice", dynamicSlice)
	varying("concatenate", concatenate, joinsSlices)
	varying("dynamic_update_slice", dynamicUpdateSlice, hasConstantIndices)
	hlo("gather", gather)
	varying("scatter", scatter, scatterBody)

	hlo("dot", dot)
	hlo("dot_general", dotGeneral)
	hlo("einsum unary_einsum", einsum)
	hlo("convolution", convolution)
	hlo("reduce", reduce)
	hlo("reduce_window", reduceWindow)
	hlo("select_and_scatter", selectAndScatter)
	hlo("batch_norm_inference", batchNorm(free()))
	hlo("batch_norm_training batch_norm_grad", batchNorm(whole()))
	hlo("cholesky", matrices(whole()))
	hlo("triangular_solve", triangularSolve)
	hlo("fft", fft)
	hlo("sort", sort)

	hlo("all_reduce collective_broadcast collective_permute collective_reduce cross-replica-sum", collective())
	hlo("all_gather", collective("all_gather_dim"))
	hlo("reduce_scatter", collective("scatter_dimension"))
	hlo("all_to_all", collective("split_dimension", "concat_dimension"))

	hlo(`dynamic_broadcast_in_dim dynamic_conv dynamic_gather dynamic_iota dynamic_pad dynamic_reshape
		real_dynamic_slice set_dimension_size torch_index_select
		after_all create_token infeed outfeed send recv partition_id replica_id`, opaque)
	hlo("while case if optimization_barrier return tuple get_tuple_element async_start async_done", nil)
	set("stablehlo", "custom_call", entry{build: customCall, open: true})
	set("stablehlo", "composite", entry{open: true})

	set("chlo", `broadcast_add broadcast_and broadcast_atan2 broadcast_compare broadcast_complex broadcast_divide
		broadcast_maximum broadcast_minimum broadcast_multiply broadcast_next_after broadcast_or broadcast_polygamma
		broadcast_power broadcast_remainder broadcast_select broadcast_shift_left broadcast_shift_right_arithmetic
		broadcast_shift_right_logical broadcast_subtract broadcast_xor broadcast_zeta`, entry{build: implicitBroadcast})
	set("chlo", "constant", entry{build: constant})
	set("chlo", "constant_like", entry{build: elementwise})
	set("chlo", "top_k", entry{build: topK})
	set("chlo", "ragged_dot scan", entry{build: opaque})

	set("sdy", "constant", entry{build: constant})
	set("sdy", "sharding_constraint", entry{build: elementwise})
	set("sdy", `mesh reshard sharding_group propagation_barrier data_flow_edge func_data_flow_edge
		manual_computation named_computation return all_gather all_slice all_to_all all_reduce reduce_scatter
		collective_permute sharded_to_unreduced replicated_to_unreduced`, entry{})
	set("func", "func call call_indirect constant return", entry{})
	set("builtin", "module unrealized_conversion_cast", entry{})
	return table
}
