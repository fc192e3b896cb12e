package sdy

import (
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

func parseAttr(p *ir.Parser, mnemonic string) ir.Attr {
	switch mnemonic {
	case "mesh":
		return parseMesh(p)
	case "sharding":
		return parseSharding(p)
	case "sharding_per_value":
		return angled(p, parsePerValue)
	case "op_sharding_rule":
		return angled(p, parseRule)
	case "propagation_edges":
		return angled(p, parseTrace)
	case "axis_ref_list":
		return parseAxisList(p)
	case "list_of_axis_ref_lists":
		return parseAxesPerDim(p)
	case "all_to_all_param_list":
		return parseMoves(p)
	case "manual_axes":
		return parseManualAxes(p)
	}
	return parsePart(p, mnemonic)
}

func angled[T any](p *ir.Parser, parse func(*ir.Parser) T) T {
	p.Expect("<")
	x := parse(p)
	p.Expect(">")
	return x
}

// parseList reads items, separated by commas, between open and close.
func parseList[T any](p *ir.Parser, open, close string, parse func(*ir.Parser) T) []T {
	var items []T
	p.List(open, close, func() { items = append(items, parse(p)) })
	return items
}

// parseSubAxis reads (1)2 into an axis without a name.
func parseSubAxis(p *ir.Parser) (a Axis) {
	pos := p.Pos()
	p.Expect("(")
	a.PreSize = p.Int()
	p.Expect(")")
	if a.Size = p.Int(); a == (Axis{}) { // it would pass for the whole axis
		p.FailAt(pos, "a sub-axis needs a pre-size of at least 1 and a size of at least 2")
	}
	return a
}

func parseAxis(p *ir.Parser) (a Axis) {
	name := p.Quoted()
	if p.Accept(":") {
		a = parseSubAxis(p)
	}
	a.Name = name
	return a
}

func parseAxes(p *ir.Parser) []Axis { return parseList(p, "{", "}", parseAxis) }

func parseMeshAxis(p *ir.Parser) MeshAxis {
	name := p.Quoted()
	p.Expect("=")
	return MeshAxis{name, p.Int()}
}

func parseMesh(p *ir.Parser) *Mesh {
	pos := p.Pos()
	p.Expect("<")
	axes := parseList(p, "[", "]", parseMeshAxis)
	var ids []int64
	if p.Accept(",") {
		p.Expect("device_ids", "=")
		ids = p.Ints()
	}
	p.Expect(">")
	m, err := NewMesh(p.Context(), axes, ids)
	if err != nil {
		p.FailAt(pos, "%v", err)
	}
	return m
}

func parseDim(p *ir.Parser) Dim {
	var d Dim
	p.List("{", "}", func() {
		switch {
		case d.Open:
			p.Failf("the '?' of an open dimension comes after all its axes")
		case p.Accept("?"):
			d.Open = true
		default:
			d.Axes = append(d.Axes, parseAxis(p))
		}
	})
	if word := p.PeekKeyword(); word != "" {
		digits, ok := strings.CutPrefix(word, "p")
		d.Priority, d.HasPriority = parseDecimal(digits)
		if !ok || !d.HasPriority {
			p.Failf("%s is not a priority; write p0, p1, p2, ...", word)
		}
		p.Keyword()
	}
	return d
}

// parseDecimal reads a number in its one spelling, which has no leading zeros.
func parseDecimal(digits string) (int64, bool) {
	n, err := strconv.ParseInt(digits, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == digits
}

func parseSharding(p *ir.Parser) *Sharding {
	var spec ShardingSpec
	p.Expect("<")
	switch {
	case p.Peek("@"):
		spec.Mesh.Name = p.Symbol()
	case p.Accept("mesh"):
		spec.Mesh.Inlined = parseMesh(p)
	default:
		p.Expected("a mesh: @name or mesh<[...]>")
	}
	p.Expect(",")
	spec.Dims = parseList(p, "[", "]", parseDim)
	for replicated, unreduced := false, false; p.Accept(","); {
		switch {
		case !replicated && p.Accept("replicated"):
			p.Expect("=")
			spec.Replicated, replicated = parseAxes(p), true
		case !unreduced && p.Accept("unreduced"):
			p.Expect("=")
			by, _ := acceptOneOf(p, reductionKeywords[:])
			spec.Reduction, spec.Unreduced, unreduced = Reduction(by), parseAxes(p), true
		default:
			p.Expected("replicated={...} or unreduced={...}, each at most once")
		}
	}
	p.Expect(">")
	return NewSharding(p.Context(), spec)
}

func parsePerValue(p *ir.Parser) *PerValue {
	return NewPerValue(p.Context(), parseList(p, "[", "]", func(p *ir.Parser) *Sharding {
		if !p.Peek("#") {
			return parseSharding(p)
		}
		at := p.Pos()
		s, ok := p.Attr().(*Sharding)
		if !ok {
			p.FailAt(at, "expected a #sdy.sharding")
		}
		return s
	}))
}

func parseAxisList(p *ir.Parser) *axisListAttr { return newAxisList(p.Context(), parseAxes(p)) }

func parseAxesPerDim(p *ir.Parser) *axesPerDimAttr {
	return newAxesPerDim(p.Context(), parseList(p, "[", "]", parseAxes))
}

func parseMove(p *ir.Parser) Move {
	m := Move{Axes: parseAxes(p)}
	p.Expect(":")
	m.Src = p.Int()
	p.Expect("->")
	m.Dst = p.Int()
	return m
}

func parseMoves(p *ir.Parser) *movesAttr {
	return newMoves(p.Context(), parseList(p, "[", "]", parseMove))
}

func parseManualAxes(p *ir.Parser) *manualAxesAttr {
	return newManualAxes(p.Context(), parseList(p, "{", "}", func(p *ir.Parser) Axis { return Axis{Name: p.Quoted()} }))
}
