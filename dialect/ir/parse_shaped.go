package ir

import "strconv"

// Dims reads any number of sizes that each have an x after them, as the 4x?x of
// tensor<4x?xf32>. A "?" gives [Dynamic].
func (p *Parser) Dims() []int64 {
	var shape []int64
	for ; p.peekSize(); p.cross() {
		shape = append(shape, p.size())
	}
	return shape
}

// Shape reads one or more sizes with an x between them, as in 4x?x8.
func (p *Parser) Shape() []int64 {
	shape := []int64{p.size()}
	for p.peek() == 'x' {
		p.cross()
		shape = append(shape, p.size())
	}
	return shape
}

func (p *Parser) peekSize() bool { return p.peek() == '?' || class[p.peek()]&digit != 0 }

// size takes only decimal digits, so 0x4 is two sizes.
func (p *Parser) size() int64 {
	if !p.peekSize() {
		p.Expected("a size")
	}
	if p.Accept("?") {
		return Dynamic
	}
	pos := p.Pos()
	size, err := strconv.ParseInt(p.take(p.scan(p.pos, digit)), 10, 64)
	if err != nil {
		p.FailAt(pos, "this size overflows a 64-bit integer")
	}
	return size
}

func (p *Parser) cross() {
	if p.peek() != 'x' {
		p.Expected("'x' after a size")
	}
	p.advance(p.pos + 1)
}

// shapeAndElem reads the start of a tensor or memref type, from its '<' to its element type.
func (p *Parser) shapeAndElem(pos Pos, noun string) (s shaped) {
	p.Expect("<")
	if s.unranked = p.Accept("*"); s.unranked {
		p.cross()
	} else {
		s.shape = p.Dims()
	}
	p.checkCount(pos, noun, s.shape)
	pos, s.elem = p.Pos(), p.Type()
	switch s.elem.(type) {
	case *TensorType, *TupleType, *FuncType, *NoneType:
		p.FailAt(pos, "a %s cannot have elements of type %s", noun, s.elem)
	}
	return s
}

func (p *Parser) checkCount(pos Pos, noun string, shape []int64) {
	if _, ok := countElements(shape); !ok {
		p.FailAt(pos, "the element count of this %s overflows a 64-bit integer", noun)
	}
}

func (p *Parser) tensorType(pos Pos) Type {
	s := p.shapeAndElem(pos, "tensor")
	var encoding Attr
	if !s.unranked && p.Accept(",") {
		encoding = p.Attr()
	}
	t, err := p.ctx.CheckedTensorType(s.shape, s.elem, encoding, !s.unranked)
	if err != nil {
		p.FailAt(pos, "%v", err)
	}
	p.Expect(">")
	return t
}

func (p *Parser) memRefType(pos Pos) Type {
	s := p.shapeAndElem(pos, "memref")
	var layout, space Attr
	for p.Accept(",") {
		pos, a, rank := p.Pos(), p.Attr(), -1
		switch a := a.(type) {
		case *AffineMapAttr:
			rank = a.dims
		case *StridedLayoutAttr:
			rank = len(a.strides)
		}
		// Only its place tells that a dialect's attribute is a layout.
		isLayout := rank >= 0 || p.Peek(",")
		switch {
		case space != nil || isLayout && layout != nil:
			p.FailAt(pos, "a memref takes at most a layout and then a memory space")
		case !isLayout:
			space = a
		case s.unranked:
			p.FailAt(pos, "an unranked memref takes no layout")
		case rank >= 0 && rank != len(s.shape):
			p.FailAt(pos, "this layout has %s, but the memref has %d", plural(rank, "dimension"), len(s.shape))
		default:
			layout = a
		}
	}
	p.Expect(">")
	return p.ctx.memRefType(s.shape, s.elem, layout, space, s.unranked)
}

func (p *Parser) stridedLayout() Attr {
	number := func() int64 {
		if p.Accept("?") {
			return Dynamic
		}
		return p.Int()
	}
	var strides []int64
	var offset int64
	p.Expect("strided", "<")
	p.List("[", "]", func() { strides = append(strides, number()) })
	if p.Accept(",") {
		p.Expect("offset", ":")
		offset = number()
	}
	p.Expect(">")
	return p.ctx.StridedLayoutAttr(strides, offset)
}

func (p *Parser) vectorType(pos Pos) Type {
	var shape []int64
	var scalable []bool
	for p.Expect("<"); p.peekSize() || p.Peek("["); p.cross() {
		pos, bracket := p.Pos(), p.Accept("[")
		size := p.size()
		if size <= 0 {
			p.FailAt(pos, "each size of a vector must be a positive number")
		}
		if bracket {
			p.Expect("]")
		}
		shape, scalable = append(shape, size), append(scalable, bracket)
	}
	p.checkCount(pos, "vector", shape)
	pos, elem := p.Pos(), p.Type()
	switch elem.(type) {
	case ShapedType, *TupleType, *FuncType, *NoneType, *ComplexType:
		p.FailAt(pos, "a vector cannot have elements of type %s", elem)
	}
	p.Expect(">")
	return p.ctx.VectorType(shape, elem, scalable)
}
