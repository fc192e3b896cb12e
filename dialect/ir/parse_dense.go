package ir

import (
	"encoding/hex"
	"slices"
	"strings"
	"unsafe"
)

// dense reads dense<LITERAL> : TYPE. The type says how to read the literal, so
// the literal is skipped first and read afterwards.
func (p *Parser) dense() Attr {
	start := p.Pos()
	p.Expect("dense", "<")
	literal := p.pos
	for p.peek() != '>' {
		if p.peek() == '"' {
			end, _ := p.stringEnd(p.pos)
			p.advance(end)
		} else if n := strings.IndexAny(p.src[min(p.pos+1, len(p.src)):], `>"/`); n >= 0 {
			p.advance(p.pos + 1 + n)
		} else {
			p.FailAt(start, "this dense<...> is never closed")
		}
	}
	p.Expect(">")
	t, end := p.elementsType(), p.tokenEnd
	p.advance(literal)
	var data []byte
	switch p.peek() {
	case '>':
	case '"':
		data = p.hexElements(t)
	case '[':
		data = p.nestedElements(nil, t, 0)
	default:
		data = p.element(nil, t.elem)
	}
	p.Expect(">")
	p.advance(end)
	a, err := p.ctx.DenseAttr(t, data)
	if err != nil {
		p.FailAt(start, "%w", err)
	}
	return a
}

func (p *Parser) elementsType() *TensorType {
	p.Expect(":")
	pos, written := p.Pos(), p.Type()
	t, ok := written.(*TensorType)
	if !ok || !t.Static() || ElementBytes(t.elem) == 0 {
		p.FailAt(pos, "constant elements need a static tensor of integers, floats or complex numbers of up to 64 bits a part, not %s", written)
	}
	return t
}

func (p *Parser) element(data []byte, elem Type) []byte {
	c, ok := elem.(*ComplexType)
	if !ok {
		return appendScalar(data, elem, p.scalar(elem))
	}
	p.Expect("(")
	data = p.element(data, c.elem)
	p.Expect(",")
	data = p.element(data, c.elem)
	p.Expect(")")
	return data
}

func (p *Parser) nestedElements(data []byte, t *TensorType, dim int) []byte {
	if (dim < t.Rank()) != p.Peek("[") {
		p.Failf("the lists of a %s must be nested %d deep", t, t.Rank())
	}
	if dim == t.Rank() {
		return p.element(data, t.elem)
	}
	pos, n := p.Pos(), int64(0)
	p.checkDepth(pos, dim)
	p.List("[", "]", func() { data, n = p.nestedElements(data, t, dim+1), n+1 })
	if n != t.shape[dim] {
		p.FailAt(pos, "this list has %s, but dimension %d of %s has %d", plural(int(n), "element"), dim, t, t.shape[dim])
	}
	return data
}

func (p *Parser) hexString() []byte {
	pos := p.Pos()
	digits, ok := strings.CutPrefix(p.Quoted(), "0x")
	data := make([]byte, len(digits)/2)
	// The digits can be most of the file, so they are not copied.
	if _, err := hex.Decode(data, unsafe.Slice(unsafe.StringData(digits), len(digits))); err != nil || !ok {
		p.FailAt(pos, `expected "0x" and pairs of hexadecimal digits`)
	}
	return data
}

func (p *Parser) hexElements(t *TensorType) []byte {
	data := p.hexString()
	if IsBool(t.elem) && int64(len(data)) == (t.count+7)/8 && t.count > 1 && !(len(data) == 1 && data[0] <= 1) {
		// MLIR packed booleans into bits until 2026, and its files are still about.
		packed := data
		data = make([]byte, t.count)
		for i := range data {
			data[i] = packed[i/8] >> (i % 8) & 1
		}
	}
	scalar := scalarOf(t.elem)
	if size, unused := ElementBytes(scalar), -BitWidth(scalar)&7; unused != 0 {
		for i := size - 1; i < len(data); i += size {
			data[i] &= 0xFF >> unused
		}
	}
	return slices.Clip(data)
}

func (p *Parser) resource() Attr {
	p.Expect("dense_resource", "<")
	b := p.blob(p.name())
	p.Expect(">")
	t := p.elementsType()
	if b.name == elidedName {
		p.expanded++ // so that its spelling is not remembered
	}
	return p.ctx.ResourceAttr(t, Resource{b})
}
