package ir

import "strings"

// An opaque is the spelling of a type or an attribute that no registered dialect
// defines, cut around the parts whose meaning comes from the rest of the file.
type opaque []opaquePart

// An opaquePart is text and then a value, if there is one.
type opaquePart struct {
	text  string
	value printable
	alias string // what the file called the value, or "" if it was written out
}

type opaqueType struct {
	TypeBase
	opaque
}

type opaqueAttr struct {
	AttrBase
	opaque
}

func (o opaque) Print(p *Printer) {
	for _, part := range o {
		switch p.Text(part.text); {
		case part.alias != "":
			p.keptAlias(part.alias, part.value)
		case part.value != nil:
			p.interned(part.value)
		}
	}
}

func internOpaque[T printable](c *Context, o opaque, x T) T {
	key := c.newKey(keyOpaque)
	for _, part := range o {
		key = c.keyOf(keyOfString(keyOfString(key, part.text), part.alias), part.value)
	}
	return intern(c, key, func(string) T {
		n := x.base()
		for i, part := range o {
			o[i].text, o[i].alias = strings.Clone(part.text), strings.Clone(part.alias)
			if part.alias == "" {
				n.nest(part.value)
			} else { // which is printed once, so it adds no weight
				n.takeAlias(c)
				n.depth = max(n.depth, part.value.base().depth+1)
			}
		}
		return x
	})
}

func (c *Context) opaqueType(o opaque) Type { return internOpaque(c, o, &opaqueType{opaque: o}) }

func (c *Context) opaqueAttr(o opaque) Attr { return internOpaque(c, o, &opaqueAttr{opaque: o}) }

// opaqueAttr keeps a spelling, with the type that may follow it.
func (p *Parser) opaqueAttr(o opaque) Attr {
	if p.Accept(":") {
		o = append(o, opaquePart{text: " : ", value: p.Type()})
	}
	return p.ctx.opaqueAttr(o)
}

// opaqueBody reads the <...> after a name. It interprets only aliases, distinct attributes and resources.
func (p *Parser) opaqueBody(name string) (o opaque) {
	if !p.Peek("<") {
		p.Expected("'<'")
	}
	start, end := p.pos, p.bracketEnd(p.pos, len(p.src))
	if end < 0 {
		p.Failf("this '<' is never closed")
	}
	cut := func(at, next int, value printable, alias string) {
		o = append(o, opaquePart{name + strings.ReplaceAll(p.src[start:at], "\r\n", "\n"), value, alias})
		name, start = "", next
	}
	for i := start; i < end; {
		next := i + 1
		switch c := p.src[i]; {
		case c == '"':
			next, _ = p.stringEnd(i)
		case c == '#' || c == '!':
			next = p.nameEnd(i)
			if alias := p.src[i:next]; p.aliases[alias] != nil && p.at(next) != '<' {
				p.checkDepth(Pos(i), p.valueDepth+int(p.aliases[alias].base().depth))
				cut(i, next, p.aliases[alias], alias)
			}
		case class[c]&identStart != 0:
			next = p.scan(i, identChar)
			if word := p.src[i:next]; word == "distinct" && p.at(next) == '[' || word == "dense_resource" && p.at(next) == '<' {
				p.pos = i
				value := p.Attr()
				next = min(p.tokenEnd, end)
				cut(i, next, value, "")
			}
		}
		i = next
	}
	cut(end, end, nil, "")
	p.advance(end)
	return o
}
