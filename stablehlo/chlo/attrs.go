package chlo

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

type enumValue interface {
	~uint8
	String() string
}

// An enum is one of StableHLO's enumerations, which CHLO spells under its own name.
type enum[E enumValue] struct {
	mnemonic string
	last     E
}

func directions() enum[stablehlo.ComparisonDirection] {
	return enum[stablehlo.ComparisonDirection]{"comparison_direction", stablehlo.LT}
}

func compareTypes() enum[stablehlo.ComparisonType] {
	return enum[stablehlo.ComparisonType]{"comparison_type", stablehlo.CompareUnsigned}
}

func precisions() enum[stablehlo.Precision] {
	return enum[stablehlo.Precision]{"precision", stablehlo.PrecisionHighest}
}

type enumAttr[E enumValue] struct {
	ir.AttrBase
	mnemonic string
	value    E
}

func (a *enumAttr[E]) Value() E { return a.value }

func (a *enumAttr[E]) Print(p *ir.Printer) {
	p.Text("#chlo<").Text(a.mnemonic).Text(" ").Text(a.value.String()).Text(">")
}

func (e enum[E]) attr(c *ir.Context, value E) ir.Attr {
	return ir.InternAttr(c, &enumAttr[E]{mnemonic: e.mnemonic, value: value})
}

func (e enum[E]) kind() *ir.AttrKind {
	return &ir.AttrKind{Name: "#chlo<" + e.mnemonic + " ...>", Match: func(a ir.Attr) bool {
		held, ok := a.(*enumAttr[E])
		return ok && held.value <= e.last
	}}
}

func (e enum[E]) parse(p *ir.Parser) ir.Attr {
	keywords := make([]string, e.last+1)
	for i := range keywords {
		keywords[i] = E(i).String()
	}
	return e.attr(p.Context(), E(syntax.ParseChoice(p, keywords)))
}

// RaggedDotDims give the roles of the dimensions of a ragged_dot's operands.
type RaggedDotDims struct {
	stablehlo.DotDims
	// LhsRagged is the one dimension that is cut into groups. If it is neither
	// batching nor contracting, RhsGroup is the one that has an index for each group.
	LhsRagged, RhsGroup []int64
}

func (d *RaggedDotDims) fields() []syntax.Field {
	return []syntax.Field{
		{Name: "lhs_batching_dimensions", List: &d.LhsBatching},
		{Name: "rhs_batching_dimensions", List: &d.RhsBatching},
		{Name: "lhs_contracting_dimensions", List: &d.LhsContracting},
		{Name: "rhs_contracting_dimensions", List: &d.RhsContracting},
		{Name: "lhs_ragged_dimensions", List: &d.LhsRagged},
		{Name: "rhs_group_dimensions", List: &d.RhsGroup},
	}
}

type raggedDotAttr struct {
	ir.AttrBase
	value RaggedDotDims
}

func newRaggedDotAttr(c *ir.Context, d RaggedDotDims) ir.Attr {
	syntax.CloneFields(d.fields())
	return ir.InternAttr(c, &raggedDotAttr{value: d})
}

func (a *raggedDotAttr) Value() RaggedDotDims { return a.value }

func (a *raggedDotAttr) Print(p *ir.Printer) {
	syntax.PrintFields(p.Text("#chlo.ragged_dot<"), a.value.fields(), false)
}

func parseAttr(p *ir.Parser, mnemonic string) ir.Attr {
	switch mnemonic {
	case directions().mnemonic:
		return directions().parse(p)
	case compareTypes().mnemonic:
		return compareTypes().parse(p)
	case precisions().mnemonic:
		return precisions().parse(p)
	case "ragged_dot":
		var d RaggedDotDims
		p.Expect("<")
		syntax.ParseFields(p, d.fields(), false)
		return newRaggedDotAttr(p.Context(), d)
	}
	return nil
}
