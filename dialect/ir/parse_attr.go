package ir

import "strings"

// Attr reads an attribute.
func (p *Parser) Attr() Attr {
	var spelling string
	if p.peek() == '#' {
		if a, ok := p.recentAttrs.read(p); ok {
			return a
		}
		if open := p.scan(p.pos+1, identChar); p.at(open) == '<' {
			spelling = p.src[p.pos:max(p.pos, p.bracketEnd(open, maxSpelling))]
		}
		if a := p.spelledAttrs[spelling]; a != nil {
			p.recentAttrs.add(spelling, a)
			p.advance(p.pos + len(spelling))
			return a
		}
	}
	start, expanded := p.pos, p.expanded
	p.descend()
	a := p.newAttr()
	p.valueDepth--
	// An unregistered attribute may go on with a type, so its spelling is not known to be whole.
	if _, open := a.(*opaqueAttr); !open && p.tokenEnd == start+len(spelling) && p.expanded == expanded {
		p.spelledAttrs[spelling] = a
	}
	return a
}

// Remember runs read, which reads an attribute in a short form that starts at a
// bracket, unless the same kind was read from the same spelling before.
func (p *Parser) Remember(kind *AttrKind, read func(p *Parser) Attr) Attr {
	if strings.IndexByte("<[({", p.peek()) < 0 {
		return read(p)
	}
	end, expanded := p.bracketEnd(p.pos, maxSpelling), p.expanded
	key := shortForm{kind, p.src[p.pos:max(p.pos, end)]}
	if a := p.shortForms[key]; a != nil {
		p.advance(end)
		return a
	}
	a := read(p)
	if p.tokenEnd == end && p.expanded == expanded {
		p.shortForms[key] = a
	}
	return a
}

type shortForm struct {
	kind     *AttrKind
	spelling string
}

// Dict reads {a = 1, b}.
func (p *Parser) Dict() *DictAttr {
	if p.peek() != '{' {
		p.Expected("a dictionary of attributes")
	}
	return p.Attr().(*DictAttr)
}

// AttrDict adds the entries of a dictionary to s, if one comes next.
func (p *Parser) AttrDict(s *OpState) {
	if p.peek() == '{' && !p.Peek("{-#") {
		s.Attrs = append(s.Attrs, p.Dict().entries...)
	}
}

// KeywordAttrDict adds the entries of attributes {...} to s, if that comes next.
func (p *Parser) KeywordAttrDict(s *OpState) {
	if p.Accept("attributes") {
		s.Attrs = append(s.Attrs, p.Dict().entries...)
	}
}

func (p *Parser) newAttr() Attr {
	switch p.peek() {
	case '{':
		return p.dict()
	case '[':
		var elems []Attr
		p.List("[", "]", func() { elems = append(elems, p.Attr()) })
		return p.ctx.ArrayAttr(elems)
	case '"':
		s := p.ctx.StringAttr(p.Quoted())
		if p.Peek(":") {
			return p.opaqueAttr(opaque{{text: s.String()}})
		}
		return s
	case '@':
		names := []string{p.Symbol()}
		for p.Accept("::") {
			names = append(names, strings.Clone(p.Symbol()))
		}
		return p.ctx.SymbolRefAttr(names[0], names[1:]...)
	case '#':
		return p.dialectAttr()
	case '(', '!':
		return p.ctx.TypeAttr(p.Type())
	}
	if p.PeekNumber() {
		return p.numberAttr()
	}
	switch word := p.PeekKeyword(); word {
	case "":
		p.Expected("an attribute")
	case "true", "false":
		return p.ctx.BoolAttr(p.Bool())
	case "unit":
		p.Keyword()
		return p.ctx.UnitAttr()
	case "array":
		return p.denseArray()
	case "dense":
		return p.dense()
	case "dense_resource":
		return p.resource()
	case "loc":
		pos := p.Pos()
		p.Expect("loc", "(")
		loc := p.locBody()
		p.Expect(")")
		p.charge(pos, loc)
		return loc
	case "affine_map":
		return p.affineMap()
	case "affine_set":
		return p.affineSet()
	case "strided":
		return p.stridedLayout()
	case "distinct":
		return p.distinct()
	case "sparse":
		return p.opaqueAttr(p.opaqueBody(p.Keyword()))
	}
	return p.ctx.TypeAttr(p.Type())
}

func (p *Parser) dict() Attr {
	d, ok := p.recentDicts.read(p)
	if !ok {
		start, expanded := p.pos, p.expanded
		if d = p.newDict(); p.tokenEnd-start <= maxSpelling && p.expanded == expanded {
			p.recentDicts.add(p.src[start:p.tokenEnd], d)
		}
	}
	return d
}

func (p *Parser) newDict() *DictAttr {
	var room [4]NamedAttr
	entries, start := room[:0], p.Pos()
	p.List("{", "}", func() {
		pos, name := p.Pos(), p.name()
		if name == "" {
			p.FailAt(pos, "an attribute needs a name")
		}
		if p.Accept("=") {
			entries = append(entries, NamedAttr{name, p.Attr()})
		} else {
			entries = append(entries, NamedAttr{name, p.ctx.UnitAttr()})
		}
	})
	d := p.ctx.DictAttr(entries)
	if len(d.entries) < len(entries) {
		p.FailAt(start, "this dictionary gives %q twice", repeatedName(entries))
	}
	return d
}

// repeatedName returns a name that two entries have, or "". It sorts the entries.
func repeatedName(entries []NamedAttr) string {
	sortEntries(entries)
	for i := 1; i < len(entries); i++ {
		if entries[i].Name == entries[i-1].Name {
			return entries[i].Name
		}
	}
	return ""
}

func (p *Parser) dialectAttr() Attr {
	x, spelling := p.dialectSymbol("attribute", func(d *Dialect, mnemonic string) printable {
		if d.ParseAttr == nil {
			return nil
		}
		return d.ParseAttr(p, mnemonic)
	})
	if x == nil {
		return p.opaqueAttr(spelling)
	}
	return x.(Attr)
}

func (p *Parser) numberAttr() Attr {
	n := p.number()
	var t Type
	switch {
	case p.Accept(":"):
		t = p.Type()
	case n.float:
		t = p.ctx.F64Type()
	default:
		t = p.ctx.IntType(64)
	}
	f, isFloat := t.(*FloatType)
	if isWide(t) && isFloat {
		return p.ctx.BigFloatAttr(f, p.wideScalar(n, t))
	} else if isWide(t) {
		return p.ctx.BigIntAttr(t, p.wideScalar(n, t))
	}
	bits := p.scalarBits(n, t)
	if isFloat {
		return p.ctx.floatAttr(f, bits)
	}
	if IsBool(t) {
		return p.ctx.BoolAttr(bits != 0)
	}
	return p.ctx.IntAttr(t, int64(bits))
}

// scalar reads a literal of the integer, index or float type t, and returns its bits.
func (p *Parser) scalar(t Type) uint64 {
	if p.PeekNumber() || !IsBool(t) {
		return p.scalarBits(p.number(), t)
	}
	if p.Bool() {
		return 1
	}
	return 0
}

func (p *Parser) denseArray() Attr {
	p.Expect("array", "<")
	pos, elem := p.Pos(), p.Type()
	if _, complex := elem.(*ComplexType); complex || ElementBytes(elem) == 0 || isWide(elem) {
		p.FailAt(pos, "an array cannot have elements of type %s", elem)
	}
	var values []int64
	for more := p.Accept(":"); more; more = p.Accept(",") {
		values = append(values, extend(elem, p.scalar(elem)))
	}
	p.Expect(">")
	return p.ctx.DenseArrayAttr(elem, values)
}
