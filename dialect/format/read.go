package format

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A reading is the state of parsing one op. Its slices are reused from op to op.
type reading struct {
	*format
	p *ir.Parser
	s *ir.OpState

	refs    [][]ir.OperandRef // by slot
	types   [][]ir.Type       // by slot
	regions [][]ir.Region     // by index
	slots   []Slot
}

func emptied[T any](lists [][]T, n int) [][]T {
	lists = slices.Grow(lists[:0], n)[:n]
	for i := range lists {
		lists[i] = lists[i][:0]
	}
	return lists
}

func (r *reading) read(f *format, p *ir.Parser, s *ir.OpState) {
	r.format, r.p, r.s = f, p, s
	r.refs, r.types = emptied(r.refs, len(f.hasValues)), emptied(r.types, len(f.hasTypes))
	r.regions = emptied(r.regions, len(f.def.Regions)+1)
	start := p.Pos()
	r.sequence(f.elements)
	r.addOperands()
	r.addResults(start)
	for i, regions := range r.regions {
		if i < len(f.def.Regions) && len(regions) == 0 && !f.def.Regions[i].Variadic && len(r.regions[len(f.def.Regions)]) == 0 {
			regions = append(regions, p.Module().NewRegion()) // it was optional
		}
		s.Regions = append(s.Regions, regions...)
	}
}

// attrDict reports a property of the wrong kind at the dictionary, as MLIR does, which may be lines below the op's name.
func (r *reading) attrDict(keyword bool) {
	pos, before := r.p.Pos(), len(r.s.Attrs)
	if keyword {
		r.p.KeywordAttrDict(r.s)
	} else {
		r.p.AttrDict(r.s)
	}
	for _, a := range r.s.Attrs[before:] {
		if prop := r.def.Prop(a.Name); prop != nil && prop.Kind != nil && !prop.Kind.Match(a.Value) {
			r.p.FailAt(pos, "%s: attribute %q must be %s, not %.200s", r.def.Name, a.Name, prop.Kind.Name, a.Value)
		}
	}
}

func (r *reading) sequence(elements []element) {
	p := r.p
	for i := range elements {
		switch e := &elements[i]; e.kind {
		case literal:
			p.Expect(e.text)
		case variable:
			r.term(&e.terms[0])
		case attrDict:
			r.attrDict(e.text != "")
		case propDict:
			if p.Accept("<") {
				r.propDict()
			}
		case oilist:
			r.oilist(e.then)
		case functionalType:
			in, out := &r.types[e.terms[0].slot], &r.types[e.terms[1].slot]
			*in, *out = p.FuncType(*in, *out)
		case successors:
			for more := p.Peek("^"); more; more = p.Accept(",") {
				r.s.Successors = append(r.s.Successors, p.Successor())
			}
		case custom:
			r.directive(e)
		case optional:
			r.group(e)
		}
	}
}

func (r *reading) propDict() {
	pos := r.p.Pos()
	for _, a := range r.p.Dict().Entries() {
		if r.p.Context().Registry().Def(r.def.Name).Prop(a.Name) == nil {
			r.p.FailAt(pos, "%s has no property %q", r.def.Name, a.Name)
		}
		r.s.Attrs = append(r.s.Attrs, a)
	}
	r.p.Expect(">")
}

func (r *reading) oilist(clauses []element) {
	seen := make([]bool, len(clauses))
	for {
		i := slices.IndexFunc(clauses, func(c element) bool { return r.p.Peek(c.then[0].text) })
		if i < 0 {
			return
		} else if seen[i] {
			r.p.Failf("%s: the clause '%s' is given twice", r.def.Name, clauses[i].then[0].text)
		}
		seen[i] = true
		r.sequence(clauses[i].then)
	}
}

func (r *reading) group(e *element) {
	token := "%"
	if first := e.firstRead(); first.kind == literal {
		token = first.text
	} else if first.terms[0].kind == regionTerm {
		token = "{"
	}
	if r.p.Peek(token) {
		r.sequence(e.then)
	} else {
		r.sequence(e.otherwise)
	}
}

func (r *reading) term(t *term) {
	p := r.p
	switch {
	case t.flag:
		r.s.Set(t.name, p.Context().UnitAttr())
	case t.typeOf:
		for more := !t.variadic && !t.optional || r.typesFollow(t); more; more = t.variadic && p.Accept(",") {
			r.types[t.slot] = append(r.types[t.slot], p.Type())
		}
	case t.kind == operandTerm && t.variadic:
		r.refs[t.slot] = p.Operands(r.refs[t.slot])
	case t.kind == operandTerm:
		if !t.optional || p.Peek("%") {
			r.refs[t.slot] = append(r.refs[t.slot], p.Operand())
		}
	case t.kind == regionTerm:
		for more := !t.variadic || p.Peek("{"); more; more = t.variadic && p.Accept(",") {
			r.regions[t.index] = append(r.regions[t.index], p.Region(nil))
		}
	case t.attrKind != nil && t.attrKind.Parse != nil:
		r.s.Set(t.name, p.Remember(t.attrKind, t.attrKind.Parse))
	default:
		r.s.Set(t.name, p.Attr())
	}
}

// typesFollow tells a list of types from an empty one.
func (r *reading) typesFollow(t *term) bool {
	if t.kind == operandTerm && r.hasValues[t.slot] {
		return len(r.refs[t.slot]) > 0
	}
	return r.p.PeekKeyword() != "" || r.p.Peek("!") || r.p.Peek("(")
}

func (r *reading) directive(e *element) {
	r.slots = r.slots[:0]
	for i := range e.terms {
		var slot Slot
		if t := &e.terms[i]; t.typeOf {
			slot.Types = r.types[t.slot]
		} else if t.kind == operandTerm {
			slot.Operands = r.refs[t.slot]
		}
		r.slots = append(r.slots, slot)
	}
	e.directive.Parse(r.p, r.slots)
	// Copying keeps the directive's slices, which may be shared, from being reused.
	for i := range e.terms {
		switch t, slot := &e.terms[i], &r.slots[i]; {
		case t.typeOf:
			r.types[t.slot] = append(r.types[t.slot], slot.Types...)
		case t.kind == operandTerm:
			r.refs[t.slot] = append(r.refs[t.slot], slot.Operands...)
		case t.kind == regionTerm:
			r.regions[t.index] = append(r.regions[t.index], slot.Regions...)
		case slot.Attr != nil:
			r.s.Set(t.name, slot.Attr)
		}
	}
}

// sameType is the one type of a SameTypes op, and nil for any other op.
func (r *reading) sameType() ir.Type {
	if r.def.Traits&ir.SameTypes != 0 {
		for _, types := range r.types {
			if len(types) > 0 {
				return types[0]
			}
		}
	}
	return nil
}

func (r *reading) addOperands() {
	all := r.allOperands()
	if r.countsOperands {
		r.s.OperandGroups = lengths(r.refs[:all])
	}
	if r.hasValues[all] || r.hasTypes[all] {
		// The two lists do not come in the same groups, so each is made whole.
		for i := range all {
			r.refs[all], r.types[all] = append(r.refs[all], r.refs[i]...), append(r.types[all], r.types[i]...)
		}
		r.resolve(all, slices.Contains(r.hasTypes[:all+1], true))
		return
	}
	for i := range all {
		r.resolve(i, r.hasTypes[i])
	}
}

func lengths[T any](lists [][]T) []int {
	counts := make([]int, len(lists))
	for i, list := range lists {
		counts[i] = len(list)
	}
	return counts
}

func (r *reading) resolve(slot int, typed bool) {
	if typed {
		r.p.AddOperands(r.s, r.refs[slot], r.types[slot])
		return
	}
	for _, ref := range r.refs[slot] {
		r.s.Operands = append(r.s.Operands, r.p.Resolve(ref, r.sameType()))
	}
}

func (r *reading) addResults(start ir.Pos) {
	same := r.sameType()
	if same == nil && !slices.Contains(r.hasTypes[r.firstResult():], true) {
		return // they are inferred
	}
	all := r.allResults()
	for i, d := range r.def.Results {
		switch slot := r.firstResult() + i; {
		case r.hasTypes[all]:
		case !r.hasTypes[slot]:
			r.types[slot], r.types[all] = append(r.types[slot], same), append(r.types[all], same)
		case !d.Variadic && !d.Optional && len(r.types[slot]) != 1:
			r.p.FailAt(start, "%s: result %s needs one type, not %d", r.def.Name, d.Name, len(r.types[slot]))
		default:
			r.types[all] = append(r.types[all], r.types[slot]...)
		}
	}
	if r.countsResults {
		r.s.ResultGroups = lengths(r.types[r.firstResult():all])
	}
	r.s.SetTypes(r.types[all]...)
}
