package stablehlo

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

func (k *kinds) reductionOps() []*ir.OpDef {
	inputs, inits, results := many("inputs", k.tensor), many("init_values", k.tensor), values{many("results", k.tensor)}
	dimensions, strides, padding := props{required("dimensions", k.ints)}, optional("window_strides", k.ints), optional("padding", k.pairs)
	return []*ir.OpDef{{
		Name: "map", Summary: "a function applied to the elements at each index", Traits: pure,
		Operands: values{inputs}, Results: k.result, Props: dimensions, Regions: regions{{Name: "computation"}},
		Infer: inferOne(MapOp.infer), ResultRule: spec.Rule("C1", "C4"),
	}, {
		Name: "reduce", Summary: "elements combined along some dimensions", Traits: pure | ir.EqualGroups,
		Operands: values{inputs, inits}, Results: results, Props: dimensions, Regions: regions{{Name: "body"}},
		Parse: parseReduce, Print: printReduce, Infer: inferAll(ReduceOp.infer), ResultRule: spec.Rule("C7", "C8"),
	}, {
		Name: "reduce_window", Summary: "the elements of each window combined", Traits: pure | ir.EqualGroups,
		Operands: values{inputs, inits}, Results: results, Regions: regions{{Name: "body"}},
		Props: props{required("window_dimensions", k.ints), strides, optional("base_dilations", k.ints), optional("window_dilations", k.ints), padding},
		Infer: inferAll(ReduceWindowOp.infer), ResultRule: spec.Rule("C14", "C15", "C16"),
	}, {
		Name: "select_and_scatter", Summary: "source elements combined into a chosen position of each window", Traits: pure,
		Operands: syntax.Each(k.tensor, "input", "source", "init_value"), Results: k.result,
		Props: props{optional("window_dimensions", k.ints), strides, padding}, Regions: regions{{Name: "select_body"}, {Name: "scatter_body"}},
		Infer: inferOne(SelectAndScatterOp.infer), ResultRule: spec.Rule("C11", "C12"),
	}, {
		Name: "sort", Summary: "tensors sorted together along a dimension", Traits: pure,
		Operands: values{inputs}, Results: results, Regions: regions{{Name: "comparator"}},
		Props: props{optional("dimension", k.i64), optional("is_stable", k.boolean)}, Verify: verifier(SortOp.verify), Infer: inferAll(SortOp.infer), ResultRule: spec.Rule("C2"),
	}}
}

func (k *kinds) controlOps() []*ir.OpDef {
	inputs, results := values{many("inputs", k.anyValue)}, values{many("results", k.anyValue)}
	tuple := &ir.TypeKind{Name: "a tuple of tensors, tokens and tuples", Match: func(t ir.Type) bool { return is[*ir.TupleType](t) && k.anyValue.Match(t) }}
	token := values{one("result", k.token)}
	return []*ir.OpDef{{
		Name: "after_all", Summary: "a token that follows all the given ones", Traits: pure,
		Operands: values{many("inputs", k.token)}, Results: token,
		Parse: parseAfterAll, Print: printAfterAll, Infer: inferToken,
	}, {
		Name: "case", Summary: "the results of the branch with an index, or of the last for one out of range", Traits: pure,
		Operands: values{one("index", k.count)}, Results: results, Regions: regions{{Name: "branches", Variadic: true}},
		Infer: inferAll(CaseOp.infer), ResultRule: spec.Rule("C4"),
	}, {
		Name: "create_token", Summary: "a token that follows nothing", Traits: pure,
		Results: token, Format: "attr-dict `:` type($result)", Infer: inferToken,
	}, {
		Name: "get_tuple_element", Summary: "one element of a tuple", Traits: pure,
		Operands: values{one("input", tuple)}, Results: values{one("result", nil)}, Props: props{required("index", k.i32)},
		Format: "$input `[` $index `]`" + signature, Infer: inferOne(GetTupleElementOp.infer), ResultRule: spec.Rule("C2"),
	}, {
		Name: "if", Summary: "the results of one of two branches", Traits: pure,
		Operands: values{one("pred", spec.Bool.Scalar())}, Results: results, Regions: regions{{Name: "true_branch"}, {Name: "false_branch"}},
		Infer: inferAll(IfOp.infer), ResultRule: spec.Rule("C3"),
	}, {
		Name: "optimization_barrier", Summary: "its operands, once all of them are computed", Traits: pure,
		Operands: inputs, Results: results, Parse: parseBarrier, Print: printBarrier, Infer: inferOperandTypes, ResultRule: spec.Rule("C1"),
	}, {
		Name: "return", Summary: "the end of a region, with its results", Traits: ir.Pure | ir.SelfContained | ir.Terminator,
		Operands: values{many("values", nil)}, Format: "$values attr-dict (`:` type($values)^)?", Verify: verifier(ReturnOp.verify),
	}, {
		Name: "tuple", Summary: "its operands as one value", Traits: pure,
		Operands: values{many("values", k.anyValue)}, Results: values{one("result", tuple)},
		Format: "$values attr-dict `:` custom<TupleType>(type($values), type($result))", Infer: inferOne(TupleOp.infer), ResultRule: spec.Rule("C1"),
	}, {
		Name: "while", Summary: "values passed through a body for as long as a condition holds", Traits: pure,
		Operands: inputs, Results: results, Regions: regions{{Name: "cond"}, {Name: "body"}},
		Parse: parseWhile, Print: printWhile, ArgName: func(ir.Op, int) string { return "iterArg" }, Infer: inferAll(WhileOp.infer), ResultRule: spec.Rule("C3"),
	}}
}

func (k *kinds) collectiveOps() []*ir.OpDef {
	input, inputs, results := values{one("input", k.tensor)}, values{many("inputs", k.tensor)}, values{many("results", k.tensor)}
	groups, channel := required("replica_groups", k.groups), optional("channel_handle", k.channel)
	global, root := optional("use_global_device_ids", k.unit), optional("has_dynamic_root", k.unit)
	computation := regions{{Name: "computation"}}
	defs := []*ir.OpDef{{
		Name: "all_gather", Summary: "the inputs of a group's processes, concatenated",
		Operands: inputs, Results: results, Props: props{required("all_gather_dim", k.i64), groups, channel, global},
		Verify: verifier(AllGatherOp.verify),
	}, {
		Name: "all_reduce", Summary: "the inputs of a group's processes, combined",
		Operands: inputs, Results: results, Props: props{groups, channel, global}, Regions: computation,
		Infer: inferAll(AllReduceOp.infer), ResultRule: spec.Rule("C6", "C7"),
	}, {
		Name: "all_to_all", Summary: "parts of the inputs, exchanged within a group and concatenated",
		Operands: inputs, Results: results,
		Props: props{required("split_dimension", k.i64), required("concat_dimension", k.i64), required("split_count", k.i64), groups, channel},
		Infer: inferAll(AllToAllOp.infer), ResultRule: spec.Rule("C9"),
	}, {
		Name: "collective_broadcast", Summary: "the inputs of a group's root, which is its first process unless an operand names it",
		Operands: inputs, Results: results, Props: props{groups, channel, root}, Infer: inferAll(CollectiveBroadcastOp.infer),
	}, {
		Name: "collective_permute", Summary: "the input of the process that sends to this one, or zeros",
		Operands: input, Results: k.result, Props: props{required("source_target_pairs", k.pairs), channel},
		Infer: inferOne(CollectivePermuteOp.infer), ResultRule: spec.Rule("C5"),
	}, {
		Name: "collective_reduce", Summary: "the inputs of a group's processes, combined at its root",
		Operands: inputs, Results: results, Props: props{groups, channel, global, root}, Regions: computation,
		Infer: inferAll(CollectiveReduceOp.infer),
	}, {
		Name: "cross-replica-sum", Summary: "the sum of the inputs of a group's replicas",
		Operands: input, Results: k.result, Props: props{groups}, Infer: inferOperandTypes,
	}, {
		Name: "reduce_scatter", Summary: "this process's part of the combined inputs of its group",
		Operands: input, Results: k.result, Props: props{required("scatter_dimension", k.i64), groups, channel, global}, Regions: computation,
		Verify: verifier(ReduceScatterOp.verify),
	}}
	for _, def := range defs {
		def.Traits, def.HasEffects = ir.SelfContained, onChannel
		if def.Verify == nil {
			def.Verify = verifyMeshGroups
		}
	}
	return append(defs, &ir.OpDef{
		Name: "partition_id", Summary: "the partition of this process", Traits: pure,
		Results: k.result, Format: "attr-dict `:` type($result)", Infer: inferProcessID,
	}, &ir.OpDef{
		Name: "replica_id", Summary: "the replica of this process", Traits: pure,
		Results: k.result, Format: "attr-dict `:` type($result)", Infer: inferProcessID,
	})
}

func (k *kinds) effectOps() []*ir.OpDef {
	tensors, token, results := many("inputs", k.anyTensor), one("token", k.token), values{many("results", k.anyValue)}
	transfer := props{required("channel_handle", k.channel), optional("is_host_transfer", k.boolean), optional("source_target_pairs", k.pairs)}
	future := &ir.TypeKind{Name: "a future", Match: is[*FutureType]}
	anyRank := spec.Any.Tensor()
	opaque := orTuple(&ir.TypeKind{Name: "a tensor, a token", Match: func(t ir.Type) bool { return anyRank.Match(t) || k.anyValue.Match(t) }})
	layouts := ir.ArrayKind(&ir.AttrKind{Name: "a dense tensor<Nxindex>", Match: isLayout})
	aliases := ir.ArrayKind(ir.KindOf[*Attr[OutputOperandAlias]]("#stablehlo.output_operand_alias"))
	drawn := spec.Bool | spec.Int | spec.Float
	return []*ir.OpDef{{
		Name: "async_done", Summary: "the values of a future, once they are ready",
		Operands: values{one("input", future)}, Results: results, Infer: inferAll(AsyncDoneOp.infer),
	}, {
		Name: "async_start", Summary: "the future results of a collective or a slice that runs in the background",
		Operands: values{tensors}, Results: values{one("result", future)}, Regions: regions{{Name: "body"}},
		Infer: inferOne(AsyncStartOp.infer),
	}, {
		Name: "composite", Summary: "a named op that means what a function does", Traits: ir.SelfContained,
		Operands: values{many("inputs", k.anyValue)}, Results: results, Regions: regions{{Name: "bodies", Variadic: true}},
		Props: props{required("name", k.text), syntax.Defaulted("composite_attributes", ir.KindOf[*ir.DictAttr]("a dictionary"), "{}"),
			required("decomposition", ir.SymbolRefKind()), syntax.Defaulted("version", k.i32, "0 : i32")},
		Format: "$name $inputs (` ` `(` $bodies^ `)`)?" + signature, Verify: verifier(CompositeOp.verify),
	}, {
		Name: "custom_call", Summary: "a call to code that the back end knows by name", Traits: ir.SelfContained,
		Operands: values{many("inputs", opaque)}, Results: values{many("results", opaque)},
		Props: props{
			required("call_target_name", ir.SymbolNameKind()), syntax.Defaulted("has_side_effect", k.boolean, "false"),
			optional("backend_config", nil), syntax.Defaulted("api_version", k.i32, "1 : i32"),
			syntax.Defaulted("called_computations", ir.ArrayKind(ir.SymbolRefKind()), "[]"),
			optional("operand_layouts", layouts), optional("result_layouts", layouts),
			syntax.Defaulted("output_operand_aliases", aliases, "[]"),
		},
		Format: "$call_target_name `(` $inputs `)`" + signature, Verify: verifier(CustomCallOp.verify), HasEffects: callHasEffects,
	}, {
		Name: "infeed", Summary: "tensors from the host's queue, and a token",
		Operands: values{token}, Results: results, Verify: verifier(InfeedOp.verify),
		Props: props{{Name: "infeed_config", Kind: k.text, Default: `""`}, optional("layout", ir.ArrayKind(ir.ArrayKind(k.i64)))},
	}, {
		Name: "outfeed", Summary: "tensors put on the host's queue",
		Operands: values{tensors, token}, Results: values{one("result", k.token)},
		Props: props{{Name: "outfeed_config", Kind: k.text, Default: `""`}}, Infer: inferToken,
	}, {
		Name: "recv", Summary: "tensors from a channel, and a token",
		Operands: values{token}, Results: results, Props: transfer, Verify: verifier(RecvOp.verify),
	}, {
		Name: "rng", Summary: "random numbers from a distribution, by a hidden state",
		Operands: append(syntax.Each(drawn.Scalar(), "a", "b"), one("shape", k.sizes)), Results: k.result,
		Props:  props{required("rng_distribution", enumKind[RngDistribution]("a distribution"))},
		Format: "$a `,` $b `,` $shape `,` `distribution` `=` $rng_distribution" + signature, Infer: inferOne(RngOp.infer), ResultRule: spec.Rule("C1", "C3"),
	}, {
		Name: "rng_bit_generator", Summary: "the next state of a generator, and random bits", Traits: pure,
		Operands: values{one("initial_state", (spec.Int | spec.Float).Ranked())},
		Results:  values{one("output_state", k.tensor), one("output", (spec.Int | spec.Float).Static())},
		Props:    props{required("rng_algorithm", enumKind[RngAlgorithm]("a generator"))},
		Format:   "$initial_state `,` `algorithm` `=` $rng_algorithm" + signature, ResultName: syntax.NamedResults,
		Verify: verifier(RngBitGeneratorOp.verify),
	}, {
		Name: "send", Summary: "tensors put on a channel",
		Operands: values{tensors, token}, Results: values{one("result", k.token)}, Props: transfer,
		Verify: verifier(SendOp.verify), Infer: inferToken,
	}}
}
