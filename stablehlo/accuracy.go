package stablehlo

import (
	"errors"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

// A ResultAccuracy asks for an accuracy of a transcendental function. The
// tolerances count only in the mode AccuracyTolerance.
type ResultAccuracy struct {
	Atol, Rtol float64
	Ulps       int64
	Mode       AccuracyMode
}

func (r ResultAccuracy) verify() error {
	switch {
	case r.Atol < 0 || r.Rtol < 0 || r.Ulps < 0:
		return errors.New("the tolerances of a result accuracy cannot be negative")
	case r.Mode != AccuracyTolerance && r != ResultAccuracy{Mode: r.Mode}:
		return errors.New("a result accuracy with tolerances needs the mode TOLERANCE, not " + r.Mode.String())
	}
	return nil
}

// A ResultAccuracyAttr is #stablehlo.result_accuracy<...>.
type ResultAccuracyAttr struct {
	ir.AttrBase
	value     ResultAccuracy
	tolerance *ir.FloatType // the type in which tolerances are spelled
}

// NewResultAccuracyAttr returns the attribute that holds r.
func NewResultAccuracyAttr(c *ir.Context, r ResultAccuracy) *ResultAccuracyAttr {
	return ir.InternAttr(c, &ResultAccuracyAttr{value: r, tolerance: c.F64Type()})
}

// Value returns what a holds.
func (a *ResultAccuracyAttr) Value() ResultAccuracy { return a.value }

// Print implements [ir.Attr].
func (a *ResultAccuracyAttr) Print(p *ir.Printer) {
	p.Text("#stablehlo.result_accuracy<")
	if a.value.Atol != 0 {
		p.Text("atol = ").Float(a.tolerance, a.value.Atol).Text(", ")
	}
	if a.value.Rtol != 0 {
		p.Text("rtol = ").Float(a.tolerance, a.value.Rtol).Text(", ")
	}
	if a.value.Ulps != 0 {
		p.Text("ulps = ").Int(a.value.Ulps).Text(", ")
	}
	a.value.Mode.print(p.Text("mode = #stablehlo"))
	p.Text(">")
}

func parseAccuracyMode(p *ir.Parser) ir.Attr {
	p.Expect("<")
	mode := parseEnum[AccuracyMode](p)
	p.Expect(">")
	return mode
}

func parseResultAccuracy(p *ir.Parser) ir.Attr {
	var r ResultAccuracy
	pos := p.Pos()
	syntax.ParseAll(p, []string{"mode", "atol", "rtol", "ulps"}, 1, func(i int) {
		switch i {
		case 0:
			r.Mode = parseNested(p, "result_accuracy_mode", func(p *ir.Parser) AccuracyMode {
				return prop.Value[AccuracyMode](parseAccuracyMode(p))
			})
		case 1:
			r.Atol = p.Float()
		case 2:
			r.Rtol = p.Float()
		case 3:
			r.Ulps = p.Int()
		}
	})
	if err := r.verify(); err != nil {
		p.FailAt(pos, "%v", err)
	}
	return NewResultAccuracyAttr(p.Context(), r)
}

// parseNested reads a value inside another attribute: in full, or from its "<" on.
func parseNested[T AttrValue](p *ir.Parser, mnemonic string, short func(*ir.Parser) T) T {
	if p.Peek("<") {
		return short(p)
	}
	pos := p.Pos()
	a, ok := p.Attr().(*Attr[T])
	if !ok {
		p.FailAt(pos, "expected #stablehlo.%s<...>", mnemonic)
	}
	return a.value
}

// A DotAlgorithm fixes how a dot_general rounds and accumulates. The zero value is none.
type DotAlgorithm struct {
	LhsPrecisionType, RhsPrecisionType, AccumulationType         ir.Type
	LhsComponentCount, RhsComponentCount, NumPrimitiveOperations int64
	AllowImpreciseAccumulation                                   bool
}

func (a DotAlgorithm) print(p *ir.Printer) { a.printBody(p.Text(".dot_algorithm")) }

func (a DotAlgorithm) printBody(p *ir.Printer) {
	if a.LhsPrecisionType == nil || a.RhsPrecisionType == nil || a.AccumulationType == nil {
		p.Text("<>")
		return
	}
	p.Text("<lhs_precision_type = ").Type(a.LhsPrecisionType).
		Text(", rhs_precision_type = ").Type(a.RhsPrecisionType).
		Text(", accumulation_type = ").Type(a.AccumulationType).
		Text(", lhs_component_count = ").Int(a.LhsComponentCount).
		Text(", rhs_component_count = ").Int(a.RhsComponentCount).
		Text(", num_primitive_operations = ").Int(a.NumPrimitiveOperations).
		Text(", allow_imprecise_accumulation = ").Bool(a.AllowImpreciseAccumulation).Text(">")
}

func parseDotAlgorithm(p *ir.Parser) ir.Attr {
	var a DotAlgorithm
	pos := p.Pos()
	types := []*ir.Type{&a.LhsPrecisionType, &a.RhsPrecisionType, &a.AccumulationType}
	counts := []*int64{&a.LhsComponentCount, &a.RhsComponentCount, &a.NumPrimitiveOperations}
	names := []string{"lhs_precision_type", "rhs_precision_type", "accumulation_type",
		"lhs_component_count", "rhs_component_count", "num_primitive_operations", "allow_imprecise_accumulation"}
	syntax.ParseAll(p, names, len(names), func(i int) {
		switch {
		case i < 3:
			*types[i] = p.Type()
		case i < 6:
			*counts[i-3] = p.Int()
		default:
			a.AllowImpreciseAccumulation = p.Bool()
		}
	})
	if err := a.verify(); err != nil {
		p.FailAt(pos, "%v", err)
	}
	return NewAttr(p.Context(), a)
}

// verify admits the algorithms that some hardware has, which are those that XLA names.
func (a DotAlgorithm) verify() error {
	for i, count := range []int64{a.LhsComponentCount, a.RhsComponentCount, a.NumPrimitiveOperations} {
		if count < 1 {
			return spec.Errorf([]string{"C22", "C23", "C24"}[i], "the counts of a dot algorithm must be positive, not %d", count)
		}
	}
	lhs, okLhs := a.LhsPrecisionType.(*ir.FloatType)
	rhs, okRhs := a.RhsPrecisionType.(*ir.FloatType)
	sum, okSum := a.AccumulationType.(*ir.FloatType)
	if okLhs && okRhs && okSum && a.LhsComponentCount == 1 && a.RhsComponentCount == 1 {
		if lhs.Width() == 8 && rhs.Width() == 8 && sum.Width() == 32 && a.NumPrimitiveOperations == 1 {
			return nil
		}
		passes := map[[2]string][]int64{
			{"f16", "f16"}: {1}, {"f16", "f32"}: {1}, {"bf16", "bf16"}: {1}, {"bf16", "f32"}: {1, 3, 6, 9},
			{"tf32", "f32"}: {1, 3}, {"f32", "f32"}: {1}, {"f64", "f64"}: {1},
		}[[2]string{lhs.String(), sum.String()}]
		if lhs == rhs && !a.AllowImpreciseAccumulation && slices.Contains(passes, a.NumPrimitiveOperations) {
			return nil
		}
	}
	return errors.New("no known hardware has this dot algorithm; use one of XLA's presets, such as BF16_BF16_F32")
}
