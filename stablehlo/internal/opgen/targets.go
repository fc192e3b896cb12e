package main

import (
	"maps"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/check"
	"github.com/shardwright/shardwright/stablehlo/chlo"
)

func targets() []target {
	return []target{{
		dir:     "stablehlo",
		dialect: []*ir.Dialect{stablehlo.Dialect()},
		imports: []string{"stablehlo/internal/syntax"},
		names: map[string]string{
			"count_leading_zeros": "Clz", "divide": "Div", "exponential": "Exp", "exponential_minus_one": "Expm1",
			"log_plus_one": "Log1p", "maximum": "Max", "minimum": "Min", "multiply": "Mul", "negate": "Neg",
			"partition_id": "PartitionID", "popcnt": "PopulationCount", "power": "Pow", "remainder": "Rem",
			"replica_id": "ReplicaID", "round_nearest_afz": "Round", "composite.name": "CompositeName",
		},
		codecs: withBuiltin(map[string]codec{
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
			"#stablehlo.result_accuracy": {"ResultAccuracy", "syntax.Value[ResultAccuracy]($)", "NewResultAccuracyAttr(c, $)", "$ != ResultAccuracy{}"},

			listOf + "a precision":                     heldList("Precision"),
			listOf + "#stablehlo.output_operand_alias": heldList("OutputOperandAlias"),

			"a dense tensor<Nx2xi64>": {"[][2]int64", "pairsOf($)", "pairsAttr(c, $)", "$ != nil"},
			"an array<i1: ...>":       {"[]bool", "boolsOf($)", "boolsAttr(c, $)", "$ != nil"},

			"a dense matrix of i64 or #stablehlo.replica_group_mesh_axes": {"ReplicaGroups", "groupsOf($)", "groupsAttr(c, $)", ""},
		}),
		rare: []string{
			"result_accuracy", "precision_config", "algorithm", "known_expanding_dimensions", "known_nonexpanding_dimensions",
			"backend_config", "api_version", "called_computations", "operand_layouts", "result_layouts", "output_operand_aliases",
			"layout", "has_dynamic_root", "version",
		},
		typed: []string{"dot", "dot_general", "convolution", "dynamic_conv"},
	}, {
		dir:     "stablehlo/chlo",
		dialect: []*ir.Dialect{chlo.Dialect()},
		imports: []string{"stablehlo", "stablehlo/internal/syntax"},
		names: map[string]string{
			"broadcast_divide": "BroadcastDiv", "broadcast_maximum": "BroadcastMax", "broadcast_minimum": "BroadcastMin",
			"broadcast_multiply": "BroadcastMul", "broadcast_power": "BroadcastPow", "broadcast_remainder": "BroadcastRem",
		},
		codecs: withBuiltin(map[string]codec{
			"#chlo<comparison_direction ...>": {"stablehlo.ComparisonDirection", "syntax.Value[stablehlo.ComparisonDirection]($)", "directions().attr(c, $)", ""},
			"#chlo<comparison_type ...>":      {"stablehlo.ComparisonType", "syntax.Value[stablehlo.ComparisonType]($)", "compareTypes().attr(c, $)", "$ != stablehlo.CompareDefault"},
			listOf + "#chlo<precision ...>":   {"[]stablehlo.Precision", "syntax.List($, syntax.Value[stablehlo.Precision])", "syntax.ListAttr(c, $, precisions().attr)", "$ != nil"},
			"#chlo.ragged_dot":                {"RaggedDotDims", "syntax.Value[RaggedDotDims]($)", "newRaggedDotAttr(c, $)", ""},
		}),
		rare:   []string{"precision_config"},
		typed:  []string{"ragged_dot"},
		hidden: []string{"scan.values", "scan.operandSegmentSizes", "scan.resultSegmentSizes"},
	}, {
		dir:     "stablehlo/check",
		dialect: []*ir.Dialect{check.Dialect(), check.InterpreterDialect()},
		imports: []string{"stablehlo/internal/syntax"},
		codecs:  withBuiltin(map[string]codec{"a count": {"int64", "syntax.Value[int64]($)", "count(c, $)", ""}}),
		rare:    []string{"tolerance", "min_ulp_difference", "max_ulp_difference", "infeed", "iteration"},
		names:   map[string]string{"probe.probe_id": "ID", "expect_serialized_eq.probe_id": "ProbeID"},
	}}
}

const listOf = "a list in which each element is "

// held is the codec of a value in the package's own Attr.
func held(goType, present string) codec {
	return codec{goType, "syntax.Value[" + goType + "]($)", "NewAttr(c, $)", present}
}

func heldList(elem string) codec {
	return codec{"[]" + elem, "syntax.List($, syntax.Value[" + elem + "])", "syntax.ListAttr(c, $, NewAttr[" + elem + "])", "$ != nil"}
}

// withBuiltin adds the codecs of builtin attributes.
func withBuiltin(codecs map[string]codec) map[string]codec {
	maps.Copy(codecs, map[string]codec{
		"an integer of 64 bits": {"int64", "syntax.Value[int64]($)", "c.I64Attr($)", ""},
		"an integer of 32 bits": {"int64", "syntax.Value[int64]($)", "c.IntAttr(c.IntType(32), $)", ""},
		"an f32":                {"float64", "syntax.Value[float64]($)", "c.FloatAttr(c.F32Type(), $)", ""},
		"an f64":                {"float64", "syntax.Value[float64]($)", "c.FloatAttr(c.F64Type(), $)", ""},
		"true or false":         {"bool", "syntax.Value[bool]($)", "c.BoolAttr($)", "$"},
		"a unit attribute":      {"bool", "$ != nil", "c.UnitAttr()", "$"},
		"a string":              {"string", "syntax.Value[string]($)", "c.StringAttr($)", ""},
		"an array<i64: ...>":    {"[]int64", "syntax.Ints($)", "c.I64ArrayAttr($)", "$ != nil"},

		"a symbol such as @name":          {"string", "syntax.SymbolName($)", "c.SymbolRefAttr($)", ""},
		listOf + "a symbol such as @name": {"[]string", "syntax.SymbolNames($)", "syntax.SymbolsAttr(c, $)", "$ != nil"},

		listOf + listOf + "a symbol such as @name": {"[][]string", "syntax.List($, syntax.SymbolNames)", "syntax.ListAttr(c, $, syntax.SymbolsAttr)", ""},
	})
	return codecs
}
