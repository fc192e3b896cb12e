// Package chlo is the CHLO dialect: ops that front ends emit, and that expand
// to StableHLO, such as erf, top_k and arithmetic with implicit broadcasting.
//
// Views and builders follow those of package stablehlo, whose enumerations they
// share. Unlike there, operands may be unranked. Every op is pure.
package chlo

//go:generate go run ../internal/opgen chlo

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

// Dialect returns the chlo dialect, for an [ir.Registry].
func Dialect() *ir.Dialect {
	defs := slices.Concat(elementwiseOps(), broadcastOps(), otherOps())
	for _, def := range defs {
		def.Name = "chlo." + def.Name
		def.Traits |= ir.Pure | ir.Standalone
		if def.Compatible == nil {
			def.Compatible = spec.Compatible
		}
	}
	return &ir.Dialect{Name: "chlo", Ops: format.OnDemand(defs, nil), ParseAttr: parseAttr, Extensions: []ir.Extension{encoding()}}
}

// Shorthands for the rows.
type (
	values = []ir.ValueDef
	props  = []ir.PropDef
)

func elementwiseOps() []*ir.OpDef {
	float, inexact := spec.Float.Tensor(), (spec.Float | spec.Complex).Tensor()
	unary := func(name, summary string, kind *ir.TypeKind) *ir.OpDef {
		return &ir.OpDef{Name: name, Summary: summary, Traits: ir.Elementwise, Infer: spec.Elementwise,
			Operands: syntax.Each(kind, "input"), Results: syntax.Each(kind, "result"),
			Format: "$input attr-dict `:` type($input) `->` type($result)"}
	}
	test := func(name, summary string) *ir.OpDef {
		def := unary(name, summary, float)
		def.Results, def.Infer = syntax.Each(spec.Bool.Tensor(), "result"), spec.Predicate
		return def
	}
	binary := func(name, summary string, kind *ir.TypeKind, a, b string) *ir.OpDef {
		return &ir.OpDef{Name: name, Summary: summary, Traits: ir.Elementwise, Infer: spec.Elementwise,
			Operands: syntax.Each(kind, a, b), Results: syntax.Each(kind, "result"),
			Format: "$" + a + " `,` $" + b + " attr-dict `:` type($" + a + ") `,` type($" + b + ") `->` type($result)"}
	}
	return []*ir.OpDef{
		unary("_asin_acos_kernel", "the terms that asin, acos, asinh and acosh of a complex element share", spec.Complex.Tensor()),
		unary("acos", "the inverse cosine of each element", inexact),
		unary("acosh", "the inverse hyperbolic cosine of each element", inexact),
		unary("asin", "the inverse sine of each element", inexact),
		unary("asinh", "the inverse hyperbolic sine of each element", inexact),
		unary("atan", "the inverse tangent of each element", inexact),
		unary("atanh", "the inverse hyperbolic tangent of each element", inexact),
		unary("bessel_i1e", "the modified Bessel function I1 of each element x, times exp(-|x|)", inexact),
		unary("conj", "the complex conjugate of each element", inexact),
		unary("cosh", "the hyperbolic cosine of each element", inexact),
		unary("digamma", "the derivative of lgamma at each element", float),
		unary("erf", "the error function of each element", float),
		unary("erf_inv", "the inverse error function of each element", float),
		unary("erfc", "1 minus the error function of each element", float),
		unary("lgamma", "the logarithm of the magnitude of the gamma function of each element", float),
		unary("sinh", "the hyperbolic sine of each element", inexact),
		unary("square", "each element times itself", inexact),
		unary("tan", "the tangent of each element", inexact),

		test("is_inf", "whether each element is infinite"),
		test("is_neg_inf", "whether each element is negative infinity"),
		test("is_pos_inf", "whether each element is positive infinity"),

		binary("mulhi", "the upper half of the full product of elements", spec.Int.Ranked(), "lhs", "rhs"),
		binary("next_after", "the float next to x in the direction of y", float, "x", "y"),
		binary("polygamma", "the nth derivative of digamma at x", float, "n", "x"),
		binary("zeta", "the Hurwitz zeta function of x and q", float, "x", "q"),
	}
}

func broadcastOps() []*ir.OpDef {
	const signature = "operands attr-dict `:` functional-type(operands, results)"
	plain, float, bits, pred := spec.Plain.Tensor(), spec.Float.Tensor(), (spec.Bool | spec.Int).Tensor(), spec.Bool.Tensor()
	binary := func(name string, kind *ir.TypeKind, traits ir.Trait) *ir.OpDef {
		return &ir.OpDef{Name: "broadcast_" + name, Summary: name + " on operands that are broadcast to one shape", Traits: traits,
			Operands: syntax.Each(kind, "lhs", "rhs"), Results: syntax.Each(kind, "result"),
			Props: props{syntax.Optional("broadcast_dimensions", ir.I64ArrayKind())}, Format: signature,
			Infer: inferBroadcast(func(_ *ir.Context, elem ir.Type) ir.Type { return elem })}
	}
	compare, complexOf := binary("compare", plain, 0), binary("complex", float, 0)
	compare.Props = append(compare.Props, syntax.Required("comparison_direction", directions().kind()), syntax.Optional("compare_type", compareTypes().kind()))
	compare.Results = syntax.Each(pred, "result")
	compare.Infer = inferBroadcast(func(c *ir.Context, _ ir.Type) ir.Type { return c.IntType(1) })
	complexOf.Results = syntax.Each(spec.Complex.Tensor(), "result")
	complexOf.Infer = inferBroadcast(func(c *ir.Context, elem ir.Type) ir.Type { return c.ComplexType(elem) })
	return []*ir.OpDef{
		binary("add", plain, ir.Commutative),
		binary("and", bits, ir.Commutative),
		binary("atan2", plain, 0),
		compare,
		complexOf,
		binary("divide", plain, 0),
		binary("maximum", plain, ir.Commutative),
		binary("minimum", plain, ir.Commutative),
		binary("multiply", plain, ir.Commutative),
		binary("next_after", plain, 0),
		binary("or", bits, ir.Commutative),
		binary("polygamma", plain, 0),
		binary("power", plain, 0),
		binary("remainder", plain, 0),
		binary("shift_left", plain, 0),
		binary("shift_right_arithmetic", plain, 0),
		binary("shift_right_logical", plain, 0),
		binary("subtract", plain, 0),
		binary("xor", bits, ir.Commutative),
		binary("zeta", float, 0),
		{
			Name: "broadcast_select", Summary: "select on operands that are broadcast to one shape",
			Operands: append(syntax.Each(pred, "pred"), syntax.Each(plain, "on_true", "on_false")...),
			Results:  syntax.Each(plain, "result"), Format: signature, Infer: inferSelect,
		},
	}
}

func otherOps() []*ir.OpDef {
	tensor, ranked, i64 := spec.Any.Tensor(), spec.Any.Ranked(), ir.IntKind(64)
	return []*ir.OpDef{{
		Name: "constant", Summary: "a tensor of given elements", Traits: ir.ConstantLike,
		Results: syntax.Each(spec.Any.Static(), "result"), Props: props{syntax.Required("value", spec.Elements())},
		Format: "attr-dict $value", Infer: spec.OfValue, Compatible: func(a, b ir.Type) bool { return a == b },
	}, {
		Name: "constant_like", Summary: "one value in the shape of the input",
		Operands: syntax.Each(tensor, "input"), Results: syntax.Each(tensor, "result"),
		Props: props{syntax.Required("value", nil)}, Infer: inferConstantLike,
	}, {
		Name: "ragged_dot", Summary: "a dot_general in which one dimension of lhs is cut into groups",
		Operands: append(syntax.Each(ranked, "lhs", "rhs"), syntax.One("group_sizes", spec.Int.Ranked())), Results: syntax.Each(ranked, "result"),
		Props: props{syntax.Required("ragged_dot_dimension_numbers", ir.KindOf[*raggedDotAttr]("#chlo.ragged_dot")),
			syntax.Optional("precision_config", ir.ArrayKind(precisions().kind()))},
		Infer: inferRaggedDot, Compatible: spec.CompatibleShape,
	}, {
		Name: "scan", Summary: "a body applied to each slice of the inputs in turn, with values carried along", Traits: ir.SingleBlock,
		Operands: values{syntax.Many("values", ranked)}, Results: values{syntax.Many("results", ranked)}, Regions: []ir.RegionDef{{Name: "body"}},
		Props: props{syntax.Required("dimension", i64), syntax.Optional("scan_dim_size", i64),
			syntax.Optional("is_reverse", syntax.BoolKind()), syntax.Optional("is_associative", syntax.BoolKind()),
			syntax.Required(operandSegments, segmentsKind()), syntax.Required(resultSegments, segmentsKind())},
		Parse: parseScan, Print: printScan, ArgName: scanArgName, Infer: inferScan,
	}, {
		Name: "top_k", Summary: "the k largest elements along the last dimension, and their indices",
		Operands: syntax.Each(tensor, "input"), Results: syntax.Each(tensor, "values", "indices"), Props: props{syntax.Required("k", i64)},
		Format:     "`(` $input `,` `k` `=` $k `)` attr-dict `:` type($input) `->` `(` type($values) `,` type($indices) `)`",
		ResultName: syntax.NamedResults, Infer: inferTopK,
	}}
}
