package ir

import (
	"maps"
	"slices"

	"github.com/shardwright/shardwright/dialect/memo"
)

// scope holds the SSA and block names that are visible to the parser.
type scope struct {
	series  [otherNames + 1]series // %0, %1, ..., then the first stems that occur, then all other names
	named   map[string]int32       // the index of each of those other names
	defined []slot                 // to forget when their regions end
	forward map[string][]forwardUse
	// lastForward is the place of the latest use that came before its definition.
	lastForward Pos
	labels      map[string]*label // of the current region
	results     []resultName      // a stack, for the ops being read
}

// A series holds the values whose names are a stem and a number. It is far cheaper than a map.
type series struct {
	stem   string
	values []span
}

const otherNames = 5

// A slot is the place of a name in a series.
type slot struct{ series, index int32 }

// A forwardUse stands in for a value that is used before it is defined.
type forwardUse struct {
	ref         OperandRef
	placeholder Value
}

type label struct {
	block    Block
	firstUse Pos
}

type resultName struct {
	name  string
	pos   Pos
	count int
}

// An OperandRef is the name of a value, before its type is known.
type OperandRef struct {
	name  string
	index int
	pos   Pos
}

// slot returns where a name's values are kept. It makes a place for a new name.
func (p *Parser) slot(name string) slot {
	if s, ok := p.numberedSlot(name); ok {
		return p.reach(s)
	}
	others := &p.series[otherNames].values
	index, ok := p.named[name]
	if !ok {
		if p.named == nil {
			p.named = map[string]int32{}
		}
		index, *others = int32(len(*others)), append(*others, span{})
		p.named[name] = index
	}
	return slot{otherNames, index}
}

// reach grows the series of s to hold it.
func (p *Parser) reach(s slot) slot {
	if values := &p.series[s.series].values; int(s.index) >= len(*values) {
		*values = append(*values, make([]span, max(int(s.index)+1-len(*values), len(*values)))...)
	}
	return s
}

// splitName returns the number that a name ends in, and where that starts. The
// number is negative if there is none that could index a series.
func (t *text) splitName(name string) (cut int, n int32) {
	cut = len(name)
	for unit := int32(1); name[cut-1]-'0' <= 9; unit *= 10 {
		if cut--; unit > 1e7 {
			return cut, -1
		}
		n += unit * int32(name[cut]-'0')
	}
	// A huge number must not make a huge slice.
	if cut == len(name) || name[cut] == '0' && cut < len(name)-1 || int(n) > 1024+len(t.src)/32 {
		return cut, -1
	}
	return cut, n
}

// numberedSlot finds the place of a name such as %12 or %arg3.
func (p *Parser) numberedSlot(name string) (_ slot, ok bool) {
	cut, n := p.splitName(name)
	if n < 0 {
		return slot{}, false
	}
	if cut == 1 {
		return slot{0, n}, true
	}
	for i := int32(1); i < otherNames; i++ {
		s := &p.series[i]
		if s.stem == "" {
			s.stem = name[:cut]
		}
		if s.stem == name[:cut] {
			return slot{i, n}, true
		}
	}
	return slot{}, false
}

func (p *Parser) valuesAt(s slot) *span { return &p.series[s.series].values[s.index] }

func (p *Parser) lookup(name string) span { return *p.valuesAt(p.slot(name)) }

func (p *Parser) define(name string, pos Pos, values span) {
	p.defineAt(p.slot(name), name, pos, values)
}

func (p *Parser) defineAt(s slot, name string, pos Pos, values span) {
	if old := p.valuesAt(s); old.n != 0 {
		err := p.m.Errorf(locAt(int(pos)), "%s is defined twice", name)
		first, excerpt := p.m.place(Value{p.m, old.first}.Loc())
		err.Notes = append(err.Notes, Note{first, "it is first defined here", excerpt})
		panic(syntaxError{err})
	}
	*p.valuesAt(s) = values
	p.defined = memo.Append(p.defined, s)
	if len(p.forward) > 0 {
		for _, use := range p.forward[name] {
			use.placeholder.ReplaceUses(p.Resolve(use.ref, use.placeholder.Type()))
		}
		delete(p.forward, name)
	}
}

// Operand reads %name or %name#2.
func (p *Parser) Operand() OperandRef {
	ref := OperandRef{pos: p.Pos()}
	ref.name = p.sigilName('%', "a value such as %0")
	if p.peek() == '#' && class[p.at(p.pos+1)]&digit != 0 {
		p.pos++
		ref.index = int(min(p.Int(), MaxExpansion))
	}
	return ref
}

// Operands reads any number of values separated by commas, and appends them to
// refs. It leaves a comma that no value follows.
func (p *Parser) Operands(refs []OperandRef) []OperandRef {
	for p.peek() == '%' {
		refs = append(refs, p.Operand())
		end := p.tokenEnd
		if !p.Accept(",") || p.peek() != '%' {
			p.advance(end)
			break
		}
	}
	return refs
}

// Resolve returns the value that ref names, which must have type t. If t is nil
// it may have any type, but must be defined already.
func (p *Parser) Resolve(ref OperandRef, t Type) Value {
	values := p.lookup(ref.name)
	if values.n == 0 {
		if t == nil {
			p.FailAt(ref.pos, "%s is not defined", ref.name)
		}
		v := Value{p.m, p.m.values.alloc(1)}
		v.data().typ = t.base().id
		if p.forward == nil {
			p.forward = map[string][]forwardUse{}
		}
		p.forward[ref.name] = append(p.forward[ref.name], forwardUse{ref, v})
		p.lastForward = max(p.lastForward, ref.pos)
		return v
	}
	if ref.index >= int(values.n) {
		p.FailAt(ref.pos, "%s names only %s", ref.name, plural(int(values.n), "value"))
	}
	v := Value{p.m, values.at(ref.index)}
	if t != nil && v.Type() != t {
		p.FailAt(ref.pos, "%s has type %s, but is used as %s", ref.name, v.Type(), t)
	}
	return v
}

// AddOperands resolves refs, which need one type each, and adds them to s.
func (p *Parser) AddOperands(s *OpState, refs []OperandRef, types []Type) {
	if len(refs) != len(types) {
		p.FailAt(Pos(p.opLoc.offset-1), "%s: %s given for %s", s.Name, plural(len(types), "type"), plural(len(refs), "operand"))
	}
	for i, ref := range refs {
		s.Operands = append(s.Operands, p.Resolve(ref, types[i]))
	}
}

// refuseUndefined fails at the first use after start of a name that has not been defined.
func (p *Parser) refuseUndefined(start Pos) {
	if p.lastForward < start {
		return
	}
	first := OperandRef{pos: -1}
	for _, uses := range p.forward {
		if ref := uses[0].ref; ref.pos >= start && (first.pos < 0 || ref.pos < first.pos) {
			first = ref
		}
	}
	if first.pos >= 0 {
		p.FailAt(first.pos, "%s is not defined", first.name)
	}
}

// Successor reads ^name.
func (p *Parser) Successor() Block {
	pos := p.Pos()
	return p.label(p.sigilName('^', "a block such as ^bb1"), pos).block
}

func (p *Parser) label(name string, pos Pos) *label {
	if p.labels[name] == nil {
		if p.labels == nil {
			p.labels = map[string]*label{}
		}
		p.labels[name] = &label{p.m.NewBlock(), pos}
	}
	return p.labels[name]
}

// outerScope is what to restore after a region.
type outerScope struct {
	defined int
	labels  map[string]*label
}

func (p *Parser) enterRegion() outerScope {
	outer := outerScope{len(p.defined), p.labels}
	p.labels = nil
	return outer
}

func (p *Parser) leaveRegion(outer outerScope) {
	if len(p.labels) > 0 {
		for _, name := range slices.Sorted(maps.Keys(p.labels)) {
			if l := p.labels[name]; !l.block.Region().Valid() {
				p.FailAt(l.firstUse, "block %s is not defined in this region", name)
			}
		}
	}
	for _, s := range p.defined[outer.defined:] {
		*p.valuesAt(s) = span{}
	}
	p.defined, p.labels = p.defined[:outer.defined], outer.labels
}
