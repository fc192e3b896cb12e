package ir

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/memo"
)

// A model is an op on one line, for others to be made like it. A program repeats
// its layers, so most lines differ from an earlier one only in their value names.
// The parser makes such an op from that line's, without running the op's hooks again.
type model struct {
	op       int32 // 0 if the line has no model
	within   int32 // the kind of op whose default dialect its name relies on, or 0
	gap      int32 // from the end of the results' name to the op's own, or negative if they have none
	operands span  // in the parser's list of places
}

// An operandPlace is which name on a line gives an operand, which of that name's values, and its type.
type operandPlace struct{ name, index, typ int32 }

func (p *Parser) spelling(name valueSpelling) string { return p.src[name.start:name.end] }

func (p *Parser) slotOf(name valueSpelling) slot {
	if name.number >= 0 {
		return p.reach(slot{0, name.number})
	}
	return p.slot(p.spelling(name))
}

// repeat appends the op of l to block and names its results, if l has a model with the same operand types.
func (p *Parser) repeat(l line, block Block) (op Op, ok bool) {
	if l.key >= p.models.n || p.models.at(l.key).op == 0 {
		return p.repeatResized(l, block)
	}
	m := p.models.at(l.key)
	if op, ok = p.instantiate(m, l, block); ok {
		op.shareShape(p.m.op(m.op))
	}
	return op, ok
}

func (p *Parser) instantiate(model *model, l line, block Block) (op Op, ok bool) {
	if model.within != 0 && model.within != p.within {
		return op, false
	}
	var room [4]Value
	operands, names := room[:0], p.lines.namesOn(l)
	for _, place := range p.places[model.operands.first:][:model.operands.n] {
		values := *p.valuesAt(p.slotOf(names[place.name]))
		v := Value{p.m, values.first + place.index}
		if place.index >= values.n || v.data().typ != place.typ {
			return op, false
		}
		operands = append(operands, v)
	}

	if op = p.m.op(model.op); model.gap >= 0 {
		op = op.repeat(AtEnd(block), locAt(int(names[0].end+model.gap)), operands)
		p.defineAt(p.slotOf(names[0]), p.spelling(names[0]), p.Pos(), op.data().results)
	} else {
		op = op.repeat(AtEnd(block), locAt(p.pos), operands)
	}
	if l.next != 0 {
		p.tokenEnd, p.pos = int(l.end), int(l.next)
	} else {
		p.advance(int(l.end))
	}
	return op, true
}

// onlyImplies reports whether each region of op, if it has any, is a small one that
// uses no outer value and that op's syntax implies, so that all of it has op's location.
func onlyImplies(op Op) bool {
	for i := range op.NumRegions() {
		var room [64]int32
		r := op.Region(i)
		if _, small := op.m.appendRegionShape(room[:0], r.data()); !small ||
			slices.ContainsFunc(r.Entry().data().args, func(arg blockArg) bool { return arg.loc != op.Loc() }) {
			return false
		}
		for inner := range r.Entry().Ops() {
			if inner.Loc() != op.Loc() {
				return false
			}
		}
	}
	return true
}

// keepModel records op, whose text was l, if the names on that are the results'
// and then one for each operand. The results must not be named yet.
func (p *Parser) keepModel(l line, op Op, resultNames int) {
	if resultNames > 1 || int(l.names.n) != resultNames+op.NumOperands() || op.m.successorsOf(op.d.id) != nil || !onlyImplies(op) {
		return
	}
	m, names := model{op: op.d.id, gap: -1, operands: span{int32(len(p.places)), op.d.operands.n}}, p.lines.namesOn(l)
	if written := strings.TrimPrefix(p.src[op.Loc().offset-1:], `"`); !strings.HasPrefix(written, op.Name()) {
		m.within = p.within
	}
	if resultNames == 1 {
		m.gap = int32(op.Loc().offset-1) - names[0].end
	}
	places := p.places
	for range op.NumOperands() {
		places = memo.Append(places, operandPlace{})
	}
	own := places[len(p.places):]
	for k := resultNames; k < len(names); k++ {
		values, found := *p.valuesAt(p.slotOf(names[k])), false
		for i := range own {
			v := op.Operand(i)
			if index := v.id - values.first; index >= 0 && index < values.n {
				if found || own[i].typ != 0 {
					return // of two equal names, nothing tells which became which operand
				}
				own[i], found = operandPlace{int32(k), index, v.data().typ}, true
			}
		}
		if !found {
			return
		}
	}
	p.places = places
	if p.keep(l, m); l.form != 0 && p.anySize {
		p.keepForm(l, m)
	}
}

func (p *Parser) keep(l line, m model) {
	if d := p.m.ops.at(m.op); d.regions.n == 0 && p.m.hasShape(d) {
		d.shape = p.m.newShape()
	}
	*p.models.reach(l.key) = m
}
