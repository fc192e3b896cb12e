package ir

// A DistinctAttr is equal only to itself, whatever it holds: distinct[0]<42 : i32>.
type DistinctAttr struct {
	AttrBase
	value Attr
}

// NewDistinctAttr returns an attribute unlike every other. value may be the unit attribute.
func (c *Context) NewDistinctAttr(value Attr) *DistinctAttr {
	return intern(c, keyOfInt(c.keyOf(c.newKey(keyDistinct), value), int64(len(c.attrs))), func(string) *DistinctAttr {
		a := &DistinctAttr{value: value}
		a.nest(value)
		a.takeAlias(c)
		return a
	})
}

// Value is what a holds.
func (a *DistinctAttr) Value() Attr { return a.value }

func (a *DistinctAttr) empty() bool {
	_, unit := a.value.(*UnitAttr)
	return unit
}

// Print implements [Attr].
func (a *DistinctAttr) Print(p *Printer) {
	if p.Text("distinct[").Int(int64(p.aliases.distinctNumber(a))).Text("]<"); !a.empty() {
		p.Attr(a.value)
	}
	p.Text(">")
}

// distinct reads a distinct attribute. Its number names it throughout the text.
func (p *Parser) distinct() Attr {
	pos := p.Pos()
	p.Expect("distinct", "[")
	number, value := p.Int(), Attr(p.ctx.unit)
	if p.Expect("]", "<"); !p.Peek(">") {
		value = p.Attr()
	}
	p.Expect(">")
	switch a := p.distincts[number]; {
	case a == nil:
		if p.distincts == nil {
			p.distincts = map[int64]*DistinctAttr{}
		}
		p.distincts[number] = p.ctx.NewDistinctAttr(value)
	case a.value != value:
		p.FailAt(pos, "distinct[%d] holds %.200s here, but %.200s before", number, value, a.value)
	}
	return p.distincts[number]
}
