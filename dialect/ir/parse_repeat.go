package ir

import (
	"slices"
	"strings"
)

// A model is an op on one line, for others to be made like it. A program repeats
// its layers, so most lines differ from an earlier one only in their value names.
// The parser makes such an op from that line's, without running the op's hooks again.
type model struct {
	op       Op
	dialect  string // the default one that its name relies on, if any
	named    bool   // whether the first name on the line is that of the results
	gap      int32  // from the end of that name to the op's own
	operands []operandPlace
	room     [3]operandPlace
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
func (p *Parser) repeat(l *line, block Block) (op Op, ok bool) {
	if l == nil || int(l.key) >= len(p.models) {
		return op, false
	}
	model := p.models[l.key]
	if model == nil || model.dialect != "" && model.dialect != p.defaultDialect {
		return op, false
	}
	var room [8]Value
	operands := room[:0]
	for _, place := range model.operands {
		values := *p.valuesAt(p.slotOf(l.names[place.name]))
		v := Value{p.m, values.first + place.index}
		if place.index >= values.n || v.data().typ != place.typ {
			return op, false
		}
		operands = append(operands, v)
	}

	if model.named {
		name := l.names[0]
		op = model.op.repeat(AtEnd(block), locAt(int(name.end+model.gap)), operands)
		p.defineAt(p.slotOf(name), p.spelling(name), p.Pos(), op.data().results)
	} else {
		op = model.op.repeat(AtEnd(block), locAt(p.pos), operands)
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
	for _, r := range op.Regions() {
		if _, small := op.m.appendRegionShape(nil, r.data()); !small ||
			slices.ContainsFunc(r.Entry().Args(), func(arg Value) bool { return arg.Loc() != op.Loc() }) {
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
func (p *Parser) keepModel(l *line, op Op, resultNames int) {
	if resultNames > 1 || len(l.names) != resultNames+op.NumOperands() || op.m.successors[op.d.id] != nil || !onlyImplies(op) {
		return
	}
	m := &model{op: op, named: resultNames == 1}
	m.operands = m.room[:0]
	if written := strings.TrimPrefix(p.src[op.Loc().offset-1:], `"`); !strings.HasPrefix(written, op.Name()) {
		m.dialect = p.defaultDialect
	}
	if m.named {
		m.gap = int32(op.Loc().offset-1) - l.names[0].end
	}
	for i := range op.NumOperands() {
		place := operandPlace{name: -1}
		for k := resultNames; k < len(l.names); k++ {
			values := *p.valuesAt(p.slotOf(l.names[k]))
			if index := op.Operand(i).id - values.first; index >= 0 && index < values.n {
				place = operandPlace{int32(k), index, op.Operand(i).data().typ}
			}
		}
		// Of two equal names, nothing tells which became which operand.
		if place.name < 0 || slices.ContainsFunc(m.operands, func(o operandPlace) bool { return o.name == place.name }) {
			return
		}
		m.operands = append(m.operands, place)
	}
	for int(l.key) >= len(p.models) {
		p.models = append(p.models, nil)
	}
	p.models[l.key] = m
}
