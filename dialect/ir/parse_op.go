package ir

import (
	"slices"
	"strings"
)

// op reads an op and appends it to block. It goes on through a run of repeated
// lines, whose text it then need not even load.
func (p *Parser) op(block Block) {
	var op Op
	for more := true; more; {
		l := p.lines.at(p.pos)
		if op, more = p.repeat(l, block); !more {
			op = p.freshOp(l, block)
		}
		more = more && l.next != 0 && p.peek() == '%'
	}
	loc := op.Loc()
	if late := p.trailingLoc(&loc); late.end != 0 {
		late.op = op.d.id
		p.resolveLater(late)
	} else if loc.attr != 0 {
		op.setWritten(loc.attr)
	}
}

// freshOp reads an op up to its location, appends it to block and names its results.
// l is the line that starts with it, or the zero line.
func (p *Parser) freshOp(l line, block Block) Op {
	start, base, expanded := p.Pos(), len(p.results), p.expanded
	bound := p.resultNames()
	op := p.opBody(block)
	def := op.Def()
	if bound > 0 && bound != op.NumResults() {
		p.FailAt(start, "%s has %s, but %d are named", def.Name, plural(op.NumResults(), "result"), bound)
	}
	// Each use of an alias has to be charged for.
	if p.tokenEnd == int(l.end) && p.expanded == expanded && p.lines.holds(l) {
		p.keepModel(l, op, len(p.results)-base)
	}
	next := op.data().results.first
	for _, r := range p.results[base:] {
		p.define(r.name, r.pos, span{next, int32(r.count)})
		next += int32(r.count)
	}
	p.results = p.results[:base]
	if def.Traits&Isolated != 0 {
		p.refuseUndefined(start)
	}
	return op
}

// opBody reads an op from its name up to its location, and appends it to block.
func (p *Parser) opBody(block Block) Op {
	if len(p.states) == p.regionDepth {
		p.states = append(p.states, &OpState{})
	}
	s, loc := p.states[p.regionDepth], locAt(p.pos)
	pos, generic := p.Pos(), p.peek() == '"'
	kind := p.opKind()
	def := p.ctx.defs[kind]
	outerLoc, outer := p.opLoc, p.within
	p.opLoc, p.within, p.written = loc, kind, p.written[:0]
	*s = OpState{Name: def.Name, Operands: s.Operands[:0], Attrs: s.Attrs[:0], spareTypes: s.spareTypes}
	switch {
	case generic:
		p.genericOp(s, def)
	case def.Parse == nil:
		p.FailAt(pos, "%s has only the generic form: \"%s\"(operands) : (types) -> types", def.Name, def.Name)
	default:
		def.Parse(p, s)
	}
	if name := repeatedName(s.Attrs); name != "" {
		p.FailAt(pos, "%s: attribute %q is given twice", def.Name, name)
	}
	if s.OperandGroups != nil || s.ResultGroups != nil {
		if err := def.checkGroups(s); err != nil {
			p.FailAt(pos, "%w", err)
		}
	}
	p.opLoc, p.within, p.anySize = outerLoc, outer, s.Types != nil && (generic || def.Traits&ParsesAnySize != 0)

	op := p.m.newOp(kind, s, loc)
	op.link(AtEnd(block))
	if err := op.addResults(s.Types); err != nil {
		panic(syntaxError{err})
	}
	return op
}

// resultNames pushes the names in "%a, %b:2 =", and returns how many results they cover.
func (p *Parser) resultNames() (total int) {
	if p.peek() != '%' {
		return 0
	}
	for more := true; more; more = p.Accept(",") {
		r := resultName{pos: p.Pos(), count: 1}
		r.name = p.sigilName('%', "the name of a result")
		if p.Accept(":") {
			r.count = int(min(max(p.Int(), 0), MaxExpansion+1))
		}
		if total += r.count; r.count == 0 || total > MaxExpansion {
			p.FailAt(r.pos, "a count of results must be between 1 and the limit of %d", MaxExpansion)
		}
		p.results = append(p.results, r)
	}
	p.Expect("=")
	return total
}

func (p *Parser) opKind() int32 {
	pos := p.Pos()
	var name string
	switch word := p.PeekKeyword(); {
	case p.peek() == '"':
		name = p.Quoted()
	case word == "":
		p.Failf("expected an op, found %s", p.describe())
	default:
		p.advance(p.pos + len(word))
		if kind := p.ctx.reg.kinds[word]; kind != 0 {
			return kind
		}
		if name = word; p.ctx.defs[p.within].DefaultDialect != "" && !strings.Contains(word, ".") {
			name = p.ctx.defs[p.within].DefaultDialect + "." + word
		}
		if p.ctx.reg.kinds[name] == 0 {
			p.FailAt(pos, "%s", p.whyUnknownCustom(word, name))
		}
	}
	kind := p.ctx.kind(name)
	if kind == 0 {
		p.FailAt(pos, "%s", p.ctx.whyUnknown(name))
	}
	return kind
}

// whyUnknownCustom explains a word that was taken for the op name, which does not exist.
func (p *Parser) whyUnknownCustom(word, name string) string {
	var full []string
	for _, d := range p.ctx.reg.Dialects() {
		if p.ctx.reg.Def(d.Name+"."+word) != nil {
			full = append(full, d.Name+"."+word)
		}
	}
	if len(full) > 0 {
		return "op \"" + word + "\" needs its dialect here: " + strings.Join(full, " or ")
	}
	return p.ctx.whyUnknown(name)
}

func (p *Parser) genericOp(s *OpState, def *OpDef) {
	var refs []OperandRef
	p.List("(", ")", func() { refs = append(refs, p.Operand()) })
	if p.Peek("[") {
		p.List("[", "]", func() { s.Successors = append(s.Successors, p.Successor()) })
	}
	var props []NamedAttr
	if p.Accept("<") {
		if def.Traits&Unregistered == 0 || p.Peek("{") {
			props = p.Dict().entries
		} else {
			props = []NamedAttr{{WholeProps, p.Attr()}}
		}
		p.Expect(">")
	}
	if p.Peek("(") {
		p.List("(", ")", func() { s.Regions = append(s.Regions, p.Region(nil)) })
	}
	p.AttrDict(s)
	if def.Traits&Unregistered != 0 {
		s.Props = props
	} else {
		s.Attrs = append(s.Attrs, props...)
	}
	p.Expect(":")
	var inputs []Type
	if pos := p.Pos(); p.Peek("(") {
		inputs, s.Types = p.FuncType(nil, []Type{})
	} else if t, ok := p.Type().(*FuncType); ok {
		inputs, s.Types = t.inputs, append([]Type{}, t.results...)
	} else {
		p.FailAt(pos, "the generic form ends in a function type, such as (i32) -> i32")
	}
	p.AddOperands(s, refs, inputs)
}

// An Argument declares an argument of a region's entry block.
type Argument struct {
	Type Type

	name string
	loc  Loc
	late lateLoc
}

// ArgumentName reads %name. The caller sets the Type.
func (p *Parser) ArgumentName() Argument {
	arg := Argument{loc: locAt(p.pos)}
	arg.name = p.sigilName('%', "an argument such as %arg0")
	return arg
}

// ArgumentLoc reads the loc(...) of arg, if that comes next.
func (p *Parser) ArgumentLoc(arg *Argument) { arg.late = p.trailingLoc(&arg.loc) }

// Argument reads %name: TYPE and an optional location.
func (p *Parser) Argument() Argument {
	arg := p.ArgumentName()
	p.Expect(":")
	arg.Type = p.Type()
	p.ArgumentLoc(&arg)
	return arg
}

func (p *Parser) addArgument(b Block, arg Argument) {
	v := b.AddArg(arg.Type, arg.loc)
	if arg.late.end != 0 {
		arg.late.arg = v.id
		p.resolveLater(arg.late)
	}
	p.define(arg.name, Pos(arg.loc.offset-1), span{v.id, 1})
}

// Region reads {...}. The entry block has args, or, if there are none, whatever
// its label declares. "{}" without args is a region with no block.
func (p *Parser) Region(args []Argument) Region {
	p.checkDepth(p.Pos(), p.regionDepth)
	p.Expect("{")
	p.regionDepth++
	r, outer := p.m.NewRegion(), p.enterRegion()
	var block Block
	if len(args) > 0 || p.peek() != '^' && p.peek() != '}' {
		if block = r.AddBlock(nil); p.peek() == '^' {
			p.Failf("the entry block takes no label, as its arguments are named before the region")
		}
		block.data().args = slices.Grow(block.data().args, len(args))
		for _, arg := range args {
			p.addArgument(block, arg)
		}
	}
	for !p.Accept("}") {
		switch {
		case p.pos == len(p.src):
			p.Expected("'}'")
		case p.peek() == '^':
			block = p.blockHeader(r)
		default:
			p.op(block)
		}
	}
	p.leaveRegion(outer)
	p.regionDepth--
	return r
}

func (p *Parser) blockHeader(r Region) Block {
	pos := p.Pos()
	b := p.Successor()
	if b.Region().Valid() {
		p.FailAt(pos, "block %s is defined twice", p.src[pos:p.tokenEnd])
	}
	r.InsertBlock(r.NumBlocks(), b)
	if p.Peek("(") {
		p.List("(", ")", func() { p.addArgument(b, p.Argument()) })
	}
	p.Expect(":")
	return b
}
