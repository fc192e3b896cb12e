package ir

import (
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/smallfloat"
)

// maxSpelling bounds the look-ahead for a spelling that was read before.
const maxSpelling = 512

// Type reads a type.
func (p *Parser) Type() Type {
	start := p.pos
	t := p.spelledType()
	if p.valueDepth == 0 && len(p.written) < maxLine {
		p.written = append(p.written, writtenType{int32(start), t.base().id})
	}
	return t
}

func (p *Parser) spelledType() Type {
	// Most types are tensors that end at their first '>'.
	var spelling string
	if p.peek() == 't' {
		if t, ok := p.recentTypes.read(p); ok {
			return t
		}
		ahead := p.src[p.pos:min(len(p.src), p.pos+maxSpelling)]
		spelling = ahead[:strings.IndexByte(ahead, '>')+1]
		if t := p.spelledTypes[spelling]; t != nil {
			p.recentTypes.add(spelling, t)
			p.advance(p.pos + len(spelling))
			return t
		}
	}
	start, expanded := p.pos, p.expanded
	p.descend()
	t := p.newType()
	p.valueDepth--
	if p.tokenEnd == start+len(spelling) && p.expanded == expanded {
		p.spelledTypes[spelling] = t
		p.recentTypes.add(spelling, t)
	}
	return t
}

// Types reads one or more types separated by commas.
func (p *Parser) Types() []Type {
	types := []Type{p.Type()}
	for p.Accept(",") {
		types = append(types, p.Type())
	}
	return types
}

// FuncType reads (A, B) -> C, and appends the two lists to inputs and results.
func (p *Parser) FuncType(inputs, results []Type) (_, _ []Type) {
	p.List("(", ")", func() { inputs = append(inputs, p.Type()) })
	p.Expect("->")
	if !p.Peek("(") {
		return inputs, append(results, p.Type())
	}
	p.List("(", ")", func() { results = append(results, p.Type()) })
	return inputs, results
}

func (p *Parser) newType() Type {
	pos := p.Pos()
	switch p.peek() {
	case '(':
		return p.ctx.FuncType(p.FuncType(nil, nil))
	case '!':
		return p.dialectType()
	}
	word := p.PeekKeyword()
	if word == "" {
		p.Expected("a type")
	}
	p.Keyword()
	switch word {
	case "tensor":
		return p.tensorType(pos)
	case "tuple":
		var elems []Type
		p.List("<", ">", func() { elems = append(elems, p.Type()) })
		return p.ctx.TupleType(elems)
	case "complex":
		p.Expect("<")
		elem := p.Type()
		p.Expect(">")
		switch elem.(type) {
		case *IntType, *FloatType:
			return p.ctx.ComplexType(elem)
		}
		p.FailAt(pos, "the parts of a complex number cannot have type %s", elem)
	case "memref":
		return p.memRefType(pos)
	case "vector":
		return p.vectorType(pos)
	}
	t := p.scalarType(word)
	if t == nil {
		p.FailAt(pos, "expected a type, found %.40q", word)
	}
	return t
}

// scalarType returns the type that one word spells, or nil.
func (p *Parser) scalarType(word string) Type {
	switch word {
	case "i1":
		return p.ctx.i1
	case "i32":
		return p.ctx.IntType(32)
	case "i64":
		return p.ctx.IntType(64)
	case "f32":
		return p.ctx.F32Type()
	case "f64":
		return p.ctx.F64Type()
	case "index":
		return p.ctx.IndexType()
	case "none":
		return p.ctx.NoneType()
	case "f80":
		return p.ctx.F80Type()
	case "f128":
		return p.ctx.F128Type()
	}
	for _, prefix := range [...]string{"i", "ui", "si"} {
		if digits, ok := strings.CutPrefix(word, prefix); ok {
			if width, err := strconv.ParseUint(digits, 10, 24); err == nil {
				return p.ctx.intType(prefix, int(width))
			}
		}
	}
	for f := smallfloat.BF16; f <= smallfloat.F4E2M1FN; f++ {
		if f.String() == word {
			return p.ctx.SmallFloatType(f)
		}
	}
	return nil
}

func (p *Parser) dialectType() Type {
	x, spelling := p.dialectSymbol("type", func(d *Dialect, mnemonic string) printable {
		if d.ParseType == nil {
			return nil
		}
		return d.ParseType(p, mnemonic)
	})
	if x == nil {
		return p.ctx.opaqueType(spelling)
	}
	return x.(Type)
}

// dialectSymbol reads what starts with ! or #. It returns an alias's value or
// what a dialect's hook reads, or else the spelling of an unregistered one.
func (p *Parser) dialectSymbol(what string, hook func(d *Dialect, mnemonic string) printable) (x printable, spelling opaque) {
	pos := p.Pos()
	name := p.sigilName(p.peek(), "a name")
	hasBody := p.at(p.tokenEnd) == '<'
	prefix, mnemonic, dotted := strings.Cut(name[1:], ".")
	if !dotted && !hasBody {
		return p.alias(pos, name), nil
	}
	d := p.ctx.reg.dialects[prefix]
	if d == nil {
		if !p.ctx.AllowUnregistered {
			p.FailAt(pos, "%s %s belongs to no registered dialect; --allow-unregistered-dialect keeps it", what, name)
		}
		if hasBody {
			return nil, p.opaqueBody(name)
		}
		return nil, opaque{{text: name}}
	}
	if !dotted {
		p.Expect("<")
		mnemonic = p.Keyword()
	}
	if x = hook(d, mnemonic); x == nil {
		p.FailAt(pos, "the %s dialect has no %s %q", d.Name, what, mnemonic)
	}
	if !dotted {
		p.Expect(">")
	}
	return x, nil
}
