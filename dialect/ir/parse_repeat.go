package ir

import (
	"slices"
	"strings"
)

// A model repeats its layers, so most lines differ from an earlier one only in
// their value names. The parser makes such an op from what it made of that line,
// without running the op's hooks again.

const (
	maxLine  = 1024    // longer lines are rarely repeated
	maxLines = 1 << 14 // bounds the memory that is spent on lines that never are
)

// lines holds the ops that have been read, by their line less its value names.
type lines struct {
	models map[string]model
	key    []byte  // of the line in hand
	named  []Value // the values on the line in hand, in its order
}

// A model is an op without regions, for others to be made like it.
type model struct {
	op    Op
	order []int // for each operand, its place on the line
}

// scanLine fills in the key and the values for the text of the op whose name
// is the next token, and returns where that would end. It returns 0 if the
// op cannot be made from a model.
func (p *Parser) scanLine() (end int) {
	text := p.src[p.pos:min(len(p.src), p.pos+maxLine)]
	n := strings.IndexByte(text, '\n')
	if n < 0 {
		return 0
	}
	// A hook looks one token past its op, so the text must be followed by a known
	// one: its location, or the results of the next op.
	text = strings.TrimSuffix(text[:n], "\r")
	located := false
	if strings.HasSuffix(text, ")") {
		text, _, located = strings.Cut(text, " loc(")
	}
	if end = p.pos + len(text); !located && p.at(p.scan(end, space)) != '%' {
		return 0
	}

	key := append(keyOfString(p.lines.key[:0], p.defaultDialect), bit(located))
	named := p.lines.named[:0]
	for at := p.pos; ; {
		n := strings.IndexByte(p.src[at:end], '%')
		if n < 0 {
			p.lines.key, p.lines.named = append(key, p.src[at:end]...), named
			return end
		}
		name := at + n
		key = append(key, p.src[at:name+1]...)
		if at = p.nameEnd(name); at == name+1 {
			return 0
		}
		values, index := p.lookup(p.src[name:at]), int32(0)
		if p.at(at) == '#' {
			digits := at + 1
			if at = p.scan(digits, digit); at == digits || at > digits+6 {
				return 0
			}
			for _, c := range []byte(p.src[digits:at]) {
				index = 10*index + int32(c-'0')
			}
		}
		if index >= values.n {
			return 0
		}
		named = append(named, Value{p.m, values.first + index})
	}
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// repeat makes the op of the scanned line, if that has a model with the same operand types.
func (p *Parser) repeat(s *OpState, loc Loc) (op Op, ok bool) {
	model, ok := p.lines.models[string(p.lines.key)]
	if !ok {
		return op, false
	}
	operands := s.Operands[:0]
	for i, place := range model.order {
		v := p.lines.named[place]
		if v.data().typ != model.op.Operand(i).data().typ {
			return op, false
		}
		operands = append(operands, v)
	}
	s.Operands = operands

	op = Op{p.m, p.m.ops.alloc(1)}
	d, like := p.m.ops.at(op.id), model.op.data()
	d.kind, d.loc, d.props, d.attrs = like.kind, loc, like.props, like.attrs
	op.linkOperands(operands)
	d.results = span{p.m.values.alloc(int(like.results.n)), like.results.n}
	for i := range like.results.n {
		*p.m.values.at(d.results.first + i) = valueData{typ: p.m.values.at(like.results.first + i).typ, op: op.id, index: i}
	}
	return op, true
}

// keepModel records op, whose text was the scanned line, if each name on that is one operand.
func (p *Parser) keepModel(op Op) {
	named := p.lines.named
	if op.NumOperands() != len(named) {
		return
	}
	order := make([]int, len(named))
	for i := range order {
		// Of two equal names, nothing tells which became which operand.
		if order[i] = slices.Index(named, op.Operand(i)); order[i] < 0 || slices.Contains(order[:i], order[i]) {
			return
		}
	}
	if p.lines.models == nil || len(p.lines.models) == maxLines {
		p.lines.models = map[string]model{}
	}
	p.lines.models[string(p.lines.key)] = model{op, order}
}
