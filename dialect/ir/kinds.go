package ir

// KindOf returns the kind of all attributes of the Go type T, in their full syntax.
func KindOf[T Attr](name string) *AttrKind {
	return &AttrKind{Name: name, Match: func(a Attr) bool { _, ok := a.(T); return ok }}
}

// StringKind returns the kind of strings.
func StringKind() *AttrKind {
	k := KindOf[*StringAttr]("a string")
	// In a format, the colon after a string belongs to the op and does not start a type.
	k.Parse = func(p *Parser) Attr { return p.ctx.StringAttr(p.Quoted()) }
	return k
}

// SymbolNameKind returns the kind of strings whose short form is @name.
func SymbolNameKind() *AttrKind {
	k := StringKind()
	k.Parse = func(p *Parser) Attr { return p.ctx.StringAttr(p.Symbol()) }
	k.Print = func(p *Printer, a Attr) { p.Symbol(a.(*StringAttr).value) }
	return k
}

// SymbolRefKind returns the kind of references such as @name, with no nested part.
func SymbolRefKind() *AttrKind {
	return &AttrKind{Name: "a symbol such as @name", Match: func(a Attr) bool {
		ref, ok := a.(*SymbolRefAttr)
		return ok && len(ref.nested) == 0
	}}
}

// IntKind returns the kind of signless integers of a width, whose short form has no type.
func IntKind(width int) *AttrKind {
	return &AttrKind{
		Name: "an integer of " + plural(width, "bit"),
		Match: func(a Attr) bool {
			n, ok := a.(*IntAttr)
			return ok && isSignless(n.typ, width)
		},
		Parse: func(p *Parser) Attr {
			t := p.ctx.IntType(width)
			return p.ctx.IntAttr(t, int64(p.scalar(t)))
		},
		Print: func(p *Printer, a Attr) { p.Int(a.(*IntAttr).value) },
	}
}

// I64ArrayKind returns the kind of array<i64: 1, 2>, whose short form is [1, 2].
func I64ArrayKind() *AttrKind {
	return &AttrKind{
		Name: "an array<i64: ...>",
		Match: func(a Attr) bool {
			array, ok := a.(*DenseArrayAttr)
			return ok && isSignless(array.elem, 64)
		},
		Parse: func(p *Parser) Attr {
			if !p.Peek("[") {
				return p.Attr()
			}
			return p.ctx.I64ArrayAttr(p.Ints())
		},
		Print: func(p *Printer, a Attr) { p.Ints(a.(*DenseArrayAttr).values) },
	}
}

// ArrayKind returns the kind of lists whose elements are of a kind.
func ArrayKind(elem *AttrKind) *AttrKind {
	return &AttrKind{Name: "a list in which each element is " + elem.Name, Match: func(a Attr) bool {
		array, ok := a.(*ArrayAttr)
		for i := 0; ok && i < len(array.elems); i++ {
			ok = elem.Match(array.elems[i])
		}
		return ok
	}}
}

func isSignless(t Type, width int) bool {
	i, ok := t.(*IntType)
	return ok && i.width == width && i.Signless()
}

// UnitKind returns the kind of a property that is a flag. In an optional group or an oilist, the keyword before it is all its syntax.
func UnitKind() *AttrKind { return KindOf[*UnitAttr]("a unit attribute") }
