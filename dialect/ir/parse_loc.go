package ir

import "slices"

// A lateLoc is a use of a location alias that is defined further down, as JAX writes them.
type lateLoc struct {
	start, end int32 // of the alias's name; the zero lateLoc is none
	op, arg    int32 // what it is the location of: one of the two
}

// trailingLoc reads loc(...), if that comes next, into loc or for later.
func (p *Parser) trailingLoc(loc *Loc) (late lateLoc) {
	if !p.Accept("loc") {
		return late
	}
	if p.Expect("("); p.peek() == '#' {
		late.start = int32(p.pos)
		late.end = late.start + int32(len(p.sigilName('#', "a location")))
	} else {
		*loc = loc.With(p.locBody())
	}
	p.Expect(")")
	return late
}

func (p *Parser) resolveLater(late lateLoc) { *p.lateLocs.at(p.lateLocs.alloc(1)) = late }

func (p *Parser) resolveLateLocs() {
	for i := int32(1); i < p.lateLocs.n; i++ {
		late := p.lateLocs.at(i)
		written := p.locAlias(Pos(late.start), p.src[late.start:late.end])
		if arg := (Value{p.m, late.arg}); arg.Valid() {
			arg.Block().data().args[arg.Index()].loc.attr = written.id
		} else {
			p.m.op(late.op).setWritten(written.id)
		}
	}
}

// setWritten also covers what the op's syntax only implies, such as the body of a short reduce.
func (op Op) setWritten(attr int32) {
	loc := op.Loc()
	op.data().loc.attr = attr
	for i := range op.NumRegions() {
		b := op.Region(i).Entry()
		if !b.Valid() {
			continue
		}
		for k := range b.data().args {
			if arg := &b.data().args[k]; arg.loc.offset == loc.offset {
				arg.loc.attr = attr
			}
		}
		for inner := b.First(); inner.Valid() && inner.Loc().offset == loc.offset; inner = inner.Next() {
			inner.data().loc.attr = attr
		}
		if last := b.Last(); last.Valid() && last.Loc().offset == loc.offset {
			last.data().loc.attr = attr
		}
	}
}

// locAlias is not charged for its expansion, because the printer gives locations aliases again.
func (p *Parser) locAlias(pos Pos, name string) *LocAttr {
	loc, ok := p.aliases[name].(*LocAttr)
	if !ok {
		p.FailAt(pos, "%s is not defined as a location", name)
	}
	p.checkDepth(pos, p.valueDepth+int(loc.depth))
	return loc
}

func (p *Parser) locBody() *LocAttr {
	p.descend()
	defer func() { p.valueDepth-- }()
	switch pos := p.Pos(); {
	case p.peek() == '#':
		return p.locAlias(pos, p.sigilName('#', "a location"))
	case p.peek() == '"':
		return p.namedLoc()
	case p.Accept("callsite"):
		p.Expect("(")
		callee := p.locBody()
		p.Expect("at")
		caller := p.locBody()
		p.Expect(")")
		return p.ctx.CallSiteLoc(callee, caller)
	case p.Accept("fused"):
		return p.fusedLoc()
	case !p.Accept("unknown"):
		p.Expected("a location")
	}
	return p.ctx.locAttr(locFields{})
}

// namedLoc reads "name", "name"(child), "file":1:2, "file":1:2 to :9 or "file":1:2 to 3:9.
func (p *Parser) namedLoc() *LocAttr {
	name := p.Quoted()
	if !p.Accept(":") {
		var child *LocAttr
		if p.Accept("(") {
			child = p.locBody()
			p.Expect(")")
		}
		return p.ctx.NameLoc(name, child)
	}
	line, col := p.Int(), int64(0)
	if p.Accept(":") {
		col = p.Int()
	}
	span := [4]int64{line, col, line, col}
	if p.Accept("to") {
		if !p.Peek(":") {
			span[2] = p.Int()
		}
		p.Expect(":")
		span[3] = p.Int()
	}
	return p.ctx.locAttr(locFields{kind: fileLoc, name: name, span: span})
}

// fusedLoc drops unknown and repeated parts, and a fusion that is left with one or none, as MLIR does.
func (p *Parser) fusedLoc() *LocAttr {
	f, seen := locFields{kind: fusedLoc}, map[*LocAttr]bool{}
	if p.Accept("<") {
		f.metadata = p.Attr()
		p.Expect(">")
	}
	p.List("[", "]", func() { f.children = append(f.children, p.locBody()) })
	f.children = slices.DeleteFunc(f.children, func(l *LocAttr) bool {
		repeated := seen[l]
		seen[l] = true
		return repeated || l.kind == unknownLoc
	})
	switch {
	case f.metadata != nil || len(f.children) > 1:
		return p.ctx.locAttr(f)
	case len(f.children) == 1:
		return f.children[0]
	}
	return p.ctx.locAttr(locFields{})
}
