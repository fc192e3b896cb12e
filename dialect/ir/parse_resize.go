package ir

import (
	"math"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/memo"
)

// Layers of different widths have lines that differ in the sizes of their tensor types too. The form of a line is its
// text without those, but with which of the types are equal. So these have one form,
//
//	%3 = stablehlo.transpose %2, dims = [1, 0] : (tensor<4x8xf32>) -> tensor<8x4xf32>
//	%9 = stablehlo.transpose %7, dims = [1, 0] : (tensor<2x6xf32>) -> tensor<6x2xf32>
//
// and the parser makes the second op from the first, with each type replaced by its counterpart.

// A typeSpelling is where a tensor type with static sizes and plain elements starts. Equal spellings have one number.
type typeSpelling struct{ start, number int32 }

// addForm gives l a form, if it has such types.
func (s *lineScanner) addForm(l *line, follower string) {
	const open = "tensor<"
	key, first, done := append(append(s.key[:0], follower...), '\n'), len(s.types), int(l.start)
	for at := done; ; {
		n := strings.Index(s.src[at:l.end], open)
		if n < 0 {
			break
		}
		start, rank := at+n, 0
		for at = start + len(open); class[s.at(at)]&digit != 0 && s.at(s.scan(at, digit)) == 'x'; rank++ {
			at = s.scan(at, digit) + 1
		}
		end := s.scan(at, identChar) + 1
		inName := start == 0 || class[s.src[start-1]]&nameChar != 0 || s.src[start-1] == '%'
		if rank == 0 || rank > math.MaxUint8 || s.at(end-1) != '>' || inName || len(s.types)-first == maxShapeValues {
			continue
		}
		s.spelling = append(s.spelling[:0], s.src[start:end]...)
		number := &s.typeNumbers.at(s.spelling).value
		if *number == 0 {
			*number = s.typeNumbers.entries.n - 1
		}
		s.types = append(s.types, typeSpelling{int32(start), *number})
		equal := slices.IndexFunc(s.types[first:], func(t typeSpelling) bool { return t.number == *number })
		key, done = append(s.appendUnnamed(key, done, start, false), '\n', byte(rank), byte(equal)), at
	}
	if s.key = s.appendUnnamed(key, done, int(l.end), false); len(s.types) > first {
		l.form, l.types = s.forms.of(s.key), span{int32(first), int32(len(s.types) - first)}
	}
}

// A formModel is a model with the ids of the types on its line.
type formModel struct {
	model
	types [maxShapeValues]int32
}

// A writtenType is one that the hook of the op being read has asked for.
type writtenType struct{ start, id int32 }

// keepForm makes m the model of l's form, if its op has used the types on l as types of values and as nothing else.
func (p *Parser) keepForm(l line, m model) {
	f, spelled := formModel{model: m}, p.lines.typesOn(l)
	for i, t := range spelled {
		k := slices.IndexFunc(p.written, func(w writtenType) bool { return w.start == t.start })
		if k < 0 {
			return // it is part of an attribute, say
		}
		f.types[i] = p.written[k].id
	}
	for _, w := range p.written {
		if i := slices.Index(f.types[:], w.id); i >= 0 && !slices.Contains(spelled, typeSpelling{w.start, spelled[i].number}) {
			return // one type is spelled in two ways
		}
	}
	*p.forms.reach(l.form) = f
}

// repeatResized is like repeat, for a line whose form has a model.
func (p *Parser) repeatResized(l line, block Block) (op Op, ok bool) {
	if l.form >= p.forms.n || p.forms.at(l.form).op == 0 {
		return op, false
	}
	form := p.forms.at(l.form)
	var types [maxShapeValues]int32
	for i, t := range p.lines.typesOn(l) {
		id := p.numberedTypes.reach(t.number)
		if *id == 0 {
			pos, tokenEnd := p.pos, p.tokenEnd
			p.pos = int(t.start)
			*id, p.pos, p.tokenEnd = p.Type().base().id, pos, tokenEnd
		}
		types[i] = *id
	}
	resize := func(typ *int32) {
		if i := slices.Index(form.types[:], *typ); i >= 0 {
			*typ = types[i]
		}
	}
	m := form.model
	m.operands.first = int32(len(p.places))
	for _, place := range p.places[form.operands.first:][:m.operands.n] {
		resize(&place.typ)
		p.places = memo.Append(p.places, place)
	}
	if op, ok = p.instantiate(&m, l, block); ok {
		for i := range op.NumResults() {
			resize(&op.Result(i).data().typ)
		}
		m.op = op.d.id
		p.keep(l, m)
	}
	return op, ok
}
