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
	var a Attr
	var err error
	if elem := t.Elem(); ElementBytes(elem) == 0 {
		var values []string
		p.elements(t, func() { values = append(values, p.Quoted()) })
		a, err = p.ctx.DenseStrings(t, values)
	} else if p.peek() == '"' {
		a, err = p.ctx.DenseElements(t, p.hexElements(t))
	} else {
		var data []byte
		p.elements(t, func() { data = p.element(data, elem) })
		a, err = p.ctx.DenseElements(t, data)
	}
	p.Expect(">")
	p.advance(end)
	if err != nil {
		p.FailAt(start, "%w", err)
	}
	return a
}

func (p *Parser) elementsType() ShapedType {
	p.Expect(":")
	pos, written := p.Pos(), p.Type()
	t, ok := written.(ShapedType)
	if !ok || !t.Static() {
		p.FailAt(pos, "constant elements need a static tensor or a vector, not %s", written)
	}
	return t
}

// elements reads nothing, one element for a splat, or nested lists.
func (p *Parser) elements(t ShapedType, element func()) {
	if p.peek() == '[' {
		p.nestedElements(t, t.Shape(), 0, element)
	} else if p.peek() != '>' {
		element()
	}
}

func (p *Parser) element(data []byte, elem Type) []byte {
	c, ok := elem.(*ComplexType)
	if !ok && BitWidth(elem) > 64 {
		if p.charged += int64(ElementBytes(elem)); p.charged > p.allowance() {
			p.Failf("elements of type %s take more than 64 times the size of the input", elem)
		}
		return appendWide(data, elem, p.wideScalar(p.number(), elem))
	} else if !ok {
		return appendScalar(data, elem, p.scalar(elem))
	}
	p.Expect("(")
	data = p.element(data, c.elem)
	p.Expect(",")
	data = p.element(data, c.elem)
	p.Expect(")")
	return data
}

func (p *Parser) nestedElements(t ShapedType, shape []int64, dim int, element func()) {
	if (dim < len(shape)) != p.Peek("[") {
		p.Failf("the lists of a %s must be nested %d deep", t, len(shape))
	}
	if dim == len(shape) {
		element()
		return
	}
	pos, n := p.Pos(), int64(0)
	p.checkDepth(pos, dim)
	p.List("[", "]", func() {
		p.nestedElements(t, shape, dim+1, element)
		n++
	})
	if n != shape[dim] {
		p.FailAt(pos, "this list has %s, but dimension %d of %s has %d", plural(int(n), "element"), dim, t, shape[dim])
	}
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

func (p *Parser) hexElements(t ShapedType) []byte {
	data, count := p.hexString(), t.NumElements()
	if IsBool(t.Elem()) && int64(len(data)) == (count+7)/8 && count > 1 && !(len(data) == 1 && data[0] <= 1) {
		// MLIR packed booleans into bits until 2026, and its files are still about.
		packed := data
		data = make([]byte, count)
		for i := range data {
			data[i] = packed[i/8] >> (i % 8) & 1
		}
	}
	scalar := scalarOf(t.Elem())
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
