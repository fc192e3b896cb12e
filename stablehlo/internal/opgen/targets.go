package main

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/opgen"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/chlo"
)

// targets are by the name of the package.
func targets() map[string]opgen.Options {
	return map[string]opgen.Options{"stablehlo": {
		Dialects: []*ir.Dialect{stablehlo.Dialect()},
		Names: map[string]string{
			"count_leading_zeros": "Clz", "divide": "Div", "exponential": "Exp", "exponential_minus_one": "Expm1",
			"log_plus_one": "Log1p", "maximum": "Max", "minimum": "Min", "multiply": "Mul", "negate": "Neg",
			"partition_id": "PartitionID", "popcnt": "PopulationCount", "power": "Pow", "remainder": "Rem",
			"replica_id": "ReplicaID", "round_nearest_afz": "Round", "composite.name": "CompositeName",
		},
		Codecs: map[string]opgen.Codec{
			"a comparison direction":     held("ComparisonDirection", ""),
			"a comparison type":          held("ComparisonType", "$ != CompareDefault"),
			"a type of FFT":              held("FftType", ""),
			"a transpose mode":           held("TransposeMode", ""),
			"a distribution":             held("RngDistribution", ""),
			"a generator":                held("RngAlgorithm", ""),
			"#stablehlo.dot":             held("DotDims", ""),
			"#stablehlo.gather":          held("GatherDims", ""),
			"#stablehlo.scatter":         held("ScatterDims", ""),
			"#stablehlo.conv":            held("ConvDims", ""),
			"#stablehlo.dot_algorithm":   held("DotAlgorithm", "$ != DotAlgorithm{}"),
			"#stablehlo.channel_handle":  held("Channel", "$ != Channel{}"),
			"#stablehlo.result_accuracy": codec("ResultAccuracy", "prop.Value[ResultAccuracy]($)", "NewResultAccuracyAttr(c, $)", "$ != ResultAccuracy{}"),

			listOf + "a precision":                     heldList("Precision"),
			listOf + "#stablehlo.output_operand_alias": heldList("OutputOperandAlias"),

			"a dense tensor<Nx2xi64>": codec("[][2]int64", "pairsOf($)", "pairsAttr(c, $)", "$ != nil"),
			"an array<i1: ...>":       codec("[]bool", "boolsOf($)", "boolsAttr(c, $)", "$ != nil"),

			"a dense matrix of i64 or #stablehlo.replica_group_mesh_axes": codec("ReplicaGroups", "groupsOf($)", "groupsAttr(c, $)", ""),
		},
		Rare: []string{
			"result_accuracy", "precision_config", "algorithm", "known_expanding_dimensions", "known_nonexpanding_dimensions",
			"backend_config", "api_version", "called_computations", "operand_layouts", "result_layouts", "output_operand_aliases",
			"layout", "has_dynamic_root", "version",
		},
		Typed: []string{"dot", "dot_general", "convolution", "dynamic_conv"},
	}, "chlo": {
		Dialects: []*ir.Dialect{chlo.Dialect()},
		Imports:  []string{"github.com/shardwright/shardwright/stablehlo"},
		Names: map[string]string{
			"broadcast_divide": "BroadcastDiv", "broadcast_maximum": "BroadcastMax", "broadcast_minimum": "BroadcastMin",
			"broadcast_multiply": "BroadcastMul", "broadcast_power": "BroadcastPow", "broadcast_remainder": "BroadcastRem",
		},
		Codecs: map[string]opgen.Codec{
			"#chlo<comparison_direction ...>": codec("stablehlo.ComparisonDirection", "prop.Value[stablehlo.ComparisonDirection]($)", "directions().attr(c, $)", ""),
			"#chlo<comparison_type ...>":      codec("stablehlo.ComparisonType", "prop.Value[stablehlo.ComparisonType]($)", "compareTypes().attr(c, $)", "$ != stablehlo.CompareDefault"),
			listOf + "#chlo<precision ...>":   codec("[]stablehlo.Precision", "prop.List($, prop.Value[stablehlo.Precision])", "prop.ListAttr(c, $, precisions().attr)", "$ != nil"),
			"#chlo.ragged_dot":                codec("RaggedDotDims", "prop.Value[RaggedDotDims]($)", "newRaggedDotAttr(c, $)", ""),
		},
		Rare:   []string{"precision_config"},
		Typed:  []string{"ragged_dot"},
		Hidden: []string{"scan.values", "scan.operandSegmentSizes", "scan.resultSegmentSizes"},
	}}
}

const listOf = "a list in which each element is "

// held is the codec of a value in the package's own Attr.
func held(goType, present string) opgen.Codec {
	return codec(goType, "prop.Value["+goType+"]($)", "NewAttr(c, $)", present)
}

func heldList(elem string) opgen.Codec {
	return codec("[]"+elem, "prop.List($, prop.Value["+elem+"])", "prop.ListAttr(c, $, NewAttr["+elem+"])", "$ != nil")
}

func codec(goType, read, write, present string) opgen.Codec {
	return opgen.Codec{Type: goType, Read: read, Write: write, Present: present}
}
