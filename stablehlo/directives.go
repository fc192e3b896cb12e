package stablehlo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

func directives() map[string]format.Directive {
	return map[string]format.Directive{
		"ComplexType": {Parse: parseComplexType, Print: printComplexType},
		"SelectType":  {Parse: parseSelectType, Print: printSelectType},
		"TupleType":   {Parse: parseTupleType, Print: printTupleType},
		"OneType":     {Parse: parseOneType, Print: printOneType},
		"FloatFormat": {Parse: parseFloatFormat, Print: printFloatFormat},
		"Ranges":      {Parse: parseRanges, Print: printRanges},
		"Indices":     {Parse: parseIndices, Print: printIndices},
		"Dot":         {Parse: parseDot, Print: printDot},
		"Window":      {Parse: parseWindow, Print: printWindow},
		"ConvDims": {
			Parse: func(p *ir.Parser, s []format.Slot) { s[0].Attr = parseCompactConv(p) },
			Print: func(p *ir.Printer, a format.Args) { prop.Value[ConvDims](a.Attr(0)).printCompact(p) },
		},
	}
}

// parseSignature reads a function type, if one comes next, into the slots of the operands' and the result's types.
func parseSignature(p *ir.Parser, s []format.Slot) bool {
	if !p.Peek("(") {
		return false
	}
	s[0].Types, s[1].Types = p.FuncType(s[0].Types, s[1].Types)
	return true
}

// parseIndices reads operands that each end with a comma. MLIR, and so JAX, prints
// that comma even for none. It cannot read that back, so printIndices does not.
func parseIndices(p *ir.Parser, s []format.Slot) {
	if p.Accept(",") {
		return
	}
	for ; p.Peek("%"); p.Expect(",") {
		s[0].Operands = append(s[0].Operands, p.Operand())
	}
}

func printIndices(p *ir.Printer, a format.Args) {
	for _, v := range a.Values(0) {
		p.Text(" ").Value(v).Text(",")
	}
}

// operandsAre reports whether the operands from first on have type t.
func operandsAre(op ir.Op, first int, t ir.Type) bool {
	for i := first; i < op.NumOperands(); i++ {
		if op.Operand(i).Type() != t {
			return false
		}
	}
	return true
}

// parseOneType reads a function type, or one type for each of the slots.
func parseOneType(p *ir.Parser, s []format.Slot) {
	last := len(s) - 1
	if !p.Peek("(") {
		t := p.Type()
		for i := range s {
			s[i].Types = append(s[i].Types, t)
		}
		return
	}
	pos := p.Pos()
	var inputs []ir.Type
	if inputs, s[last].Types = p.FuncType(nil, s[last].Types); len(inputs) != last {
		p.FailAt(pos, "expected the types of %d operands, not of %d", last, len(inputs))
	}
	for i, t := range inputs {
		s[i].Types = append(s[i].Types, t)
	}
}

func printOneType(p *ir.Printer, a format.Args) { printTypeOrSignature(p, a.Op, a.Op.Result(0).Type()) }

// printTypeOrSignature writes only the result's type if each operand has the type that it implies.
func printTypeOrSignature(p *ir.Printer, op ir.Op, implied ir.Type) {
	if operandsAre(op, 0, implied) {
		p.Type(op.Result(0).Type())
	} else {
		p.Signature(op)
	}
}

func parseComplexType(p *ir.Parser, s []format.Slot) {
	if parseSignature(p, s) {
		return
	}
	pos := p.Pos()
	t, ok := p.Type().(*ir.TensorType)
	if !ok || !is[*ir.ComplexType](t.Elem()) {
		p.FailAt(pos, "expected a tensor of complex elements, or a function type")
	}
	s[0].Types, s[1].Types = append(s[0].Types, realOf(t), realOf(t)), append(s[1].Types, t)
}

func printComplexType(p *ir.Printer, a format.Args) {
	printTypeOrSignature(p, a.Op, realOf(a.Op.Result(0).Tensor()))
}

// realOf is t with the type of their parts in place of complex elements.
func realOf(t *ir.TensorType) *ir.TensorType {
	if c, ok := t.Elem().(*ir.ComplexType); ok {
		return t.WithElem(c.Elem())
	}
	return t
}

func parseSelectType(p *ir.Parser, s []format.Slot) {
	if parseSignature(p, s) {
		return
	}
	pos, types := p.Pos(), p.Types()
	if len(types) != 2 {
		p.FailAt(pos, "expected the types of the predicate and of the result, or a function type")
	}
	s[0].Types, s[1].Types = append(s[0].Types, types[0], types[1], types[1]), append(s[1].Types, types[1])
}

func printSelectType(p *ir.Printer, a format.Args) {
	if t := a.Op.Result(0).Type(); operandsAre(a.Op, 1, t) {
		p.Type(a.Op.Operand(0).Type()).Text(", ").Type(t)
	} else {
		p.Signature(a.Op)
	}
}

func parseTupleType(p *ir.Parser, s []format.Slot) {
	if parseSignature(p, s) {
		return
	}
	pos := p.Pos()
	t, ok := p.Type().(*ir.TupleType)
	if !ok {
		p.FailAt(pos, "expected a tuple type")
	}
	s[0].Types, s[1].Types = t.Elems(), append(s[1].Types, t)
}

func printTupleType(p *ir.Printer, a format.Args) {
	if t := a.Type(1).(*ir.TupleType); slices.Equal(t.Elems(), a.Types(0)) {
		p.Type(t)
	} else {
		p.Signature(a.Op)
	}
}

func parseFloatFormat(p *ir.Parser, s []format.Slot) {
	pos, c := p.Pos(), p.Context()
	rest, ok := strings.CutPrefix(p.Keyword(), "e")
	exponent, mantissa, _ := strings.Cut(rest, "m")
	for i, digits := range []string{exponent, mantissa} {
		bits, err := strconv.ParseInt(digits, 10, 32)
		if !ok || err != nil {
			p.FailAt(pos, "expected the bits of the exponent and of the mantissa, such as e5m10")
		}
		s[i].Attr = c.IntAttr(c.IntType(32), bits)
	}
}

func printFloatFormat(p *ir.Printer, a format.Args) {
	p.Text("e").Int(prop.Value[int64](a.Attr(0))).Text("m").Int(prop.Value[int64](a.Attr(1)))
}

// parseRanges reads [start:limit, start:limit:stride].
func parseRanges(p *ir.Parser, s []format.Slot) {
	var room [3][8]int64
	starts, limits, strides := room[0][:0], room[1][:0], room[2][:0]
	p.List("[", "]", func() {
		starts = append(starts, p.Int())
		p.Expect(":")
		limits, strides = append(limits, p.Int()), append(strides, 1)
		if p.Accept(":") {
			strides[len(strides)-1] = p.Int()
		}
	})
	c := p.Context()
	s[0].Attr, s[1].Attr, s[2].Attr = c.I64ArrayAttr(starts), c.I64ArrayAttr(limits), c.I64ArrayAttr(strides)
}

func printRanges(p *ir.Printer, a format.Args) {
	limits, strides := prop.Ints(a.Attr(1)), prop.Ints(a.Attr(2))
	p.Text("[")
	for i, start := range prop.Ints(a.Attr(0)) {
		if p.Comma(i).Int(start).Text(":").Int(limits[i]); strides[i] != 1 {
			p.Text(":").Int(strides[i])
		}
	}
	p.Text("]")
}

func parsePrecisions(p *ir.Parser) ir.Attr {
	var list []ir.Attr
	p.List("[", "]", func() { list = append(list, parseEnum[Precision](p)) })
	return p.Context().ArrayAttr(list)
}

func printPrecisions(p *ir.Printer, a ir.Attr) {
	p.Text("[")
	for i, e := range a.(*ir.ArrayAttr).Elems() {
		p.Comma(i).Text(prop.Value[Precision](e).String())
	}
	p.Text("]")
}

// dotPrecisions only tells the spellings of these from those of other attributes.
var dotPrecisions ir.AttrKind

// parseDot reads a dot_general's dimensions, precisions and algorithm.
func parseDot(p *ir.Parser, s []format.Slot) {
	pair := func() (lhs, rhs []int64) {
		p.Expect("=")
		lhs = p.Ints()
		p.Expect("x")
		return lhs, p.Ints()
	}
	var d DotDims
	if p.Accept("batching_dims") {
		d.LhsBatching, d.RhsBatching = pair()
		p.Expect(",")
	}
	p.Expect("contracting_dims")
	d.LhsContracting, d.RhsContracting = pair()
	s[0].Attr = NewAttr(p.Context(), d)
	more := p.Accept(",")
	if more && p.Accept("precision") {
		p.Expect("=")
		s[1].Attr, more = p.Remember(&dotPrecisions, parsePrecisions), p.Accept(",")
	}
	if more {
		p.Expect("algorithm", "=")
		s[2].Attr = parseDotAlgorithm(p)
	}
}

func printDot(p *ir.Printer, a format.Args) {
	d := prop.Value[DotDims](a.Attr(0))
	if len(d.LhsBatching) > 0 {
		p.Text("batching_dims = ").Ints(d.LhsBatching).Text(" x ").Ints(d.RhsBatching).Text(", ")
	}
	p.Text("contracting_dims = ").Ints(d.LhsContracting).Text(" x ").Ints(d.RhsContracting)
	if precisions := a.Attr(1); precisions != nil {
		printPrecisions(p.Text(", precision = "), precisions)
	}
	if algorithm := a.Attr(2); algorithm != nil {
		prop.Value[DotAlgorithm](algorithm).printBody(p.Text(", algorithm = "))
	}
}

func windowKeys() []string { return []string{"stride", "pad", "lhs_dilate", "rhs_dilate", "reverse"} }

func parseWindow(p *ir.Parser, s []format.Slot) {
	c, keys := p.Context(), windowKeys()
	seen := make([]bool, len(keys))
	p.List("{", "}", func() {
		switch i := syntax.ParseKey(p, keys, seen); keys[i] {
		case "pad":
			var pairs [][2]int64
			p.List("[", "]", func() {
				pos, pair := p.Pos(), p.Ints()
				if len(pair) != 2 {
					p.FailAt(pos, "a padding is a pair [low, high], not %d numbers", len(pair))
				}
				pairs = append(pairs, [2]int64(pair))
			})
			s[i].Attr = pairsAttr(c, pairs)
		case "reverse":
			var flags []bool
			p.List("[", "]", func() {
				if p.PeekNumber() {
					flags = append(flags, p.Int() != 0)
				} else {
					flags = append(flags, p.Bool())
				}
			})
			s[i].Attr = boolsAttr(c, flags)
		default:
			s[i].Attr = c.I64ArrayAttr(p.Ints())
		}
	})
}

func printWindow(p *ir.Printer, a format.Args) {
	p.Text("{")
	n := 0
	for i, key := range windowKeys() {
		attr := a.Attr(i)
		if attr == nil {
			continue
		}
		p.Comma(n).Text(key).Text(" = [")
		for k, pair := range pairsOf(attr) {
			p.Comma(k).Ints(pair[:])
		}
		for k, v := range prop.Ints(attr) {
			if p.Comma(k); key == "reverse" {
				p.Bool(v != 0)
			} else {
				p.Int(v)
			}
		}
		p.Text("]")
		n++
	}
	p.Text("}")
}
