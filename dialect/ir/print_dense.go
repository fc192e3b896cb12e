package ir

import (
	"slices"
	"strconv"
)

// hexAbove is the number of elements above which MLIR prints them as bytes.
const hexAbove = 100

// Print implements [Attr].
func (a *DenseAttr) Print(p *Printer) { a.printAs(p, a.typ) }

func (a *DenseAttr) printAs(p *Printer, t ShapedType) {
	if !a.Splat() && p.elide(t) {
		return
	}
	p.Text("dense<")
	switch {
	case len(a.data) == 0:
	case a.Splat():
		a.printElement(p, 0)
	case a.typ.count > hexAbove:
		p.hex(a.data)
	case a.lists.Load() != nil:
		p.Text(*a.lists.Load())
	default:
		start := len(p.buf)
		p.lists(a.typ.shape, 0, func(i int) { a.printElement(p, i) })
		a.lists.Store(new(string(p.buf[start:])))
	}
	p.Text("> : ").Type(t)
}

// lists prints the elements of shape from index next on, and returns the index after them.
func (p *Printer) lists(shape []int64, next int, element func(i int)) int {
	if len(shape) == 0 {
		element(next)
		return next + 1
	}
	p.Text("[")
	for i := range int(shape[0]) {
		next = p.Comma(i).lists(shape[1:], next, element)
	}
	p.Text("]")
	return next
}

func (a *DenseAttr) printElement(p *Printer, i int) {
	if c, ok := a.typ.elem.(*ComplexType); ok {
		a.printScalar(p.Text("("), c.elem, 2*i)
		a.printScalar(p.Text(","), c.elem, 2*i+1).Text(")")
	} else {
		a.printScalar(p, a.typ.elem, i)
	}
}

func (a *DenseAttr) printScalar(p *Printer, t Type, i int) *Printer {
	if isWide(t) {
		return p.wideScalar(t, a.BigBits(i))
	}
	return p.scalar(t, a.bits(i))
}

// Print implements [Attr].
func (a *ResourceAttr) Print(p *Printer) {
	if !p.elide(a.written) {
		p.blobs = append(p.blobs, a.blob)
		p.Text("dense_resource<").name(a.blob.name).Text("> : ").Type(a.written)
	}
}

// elide prints a stand-in for the elements of t, if the options ask for that.
func (p *Printer) elide(t ShapedType) bool {
	if !p.opts.Elide || t.NumElements() <= p.opts.ElideAbove {
		return false
	}
	p.Text("dense_resource<" + elidedName + "> : ").Type(t)
	return true
}

// hex writes data in pieces, so that a large constant is never whole in the buffer.
func (p *Printer) hex(data []byte) {
	p.Text(`"0x`)
	for piece := range slices.Chunk(data, flushBytes/2) {
		start := len(p.buf)
		p.buf = slices.Grow(p.buf, 2*len(piece))[:start+2*len(piece)]
		out := p.buf[start:]
		for i, b := range piece {
			out[2*i], out[2*i+1] = hexDigits[b>>4], hexDigits[b&15]
		}
		p.flush(flushBytes)
	}
	p.Text(`"`)
}

// scalar writes the value that bits have in the integer, index or float type t.
func (p *Printer) scalar(t Type, bits uint64) *Printer {
	switch t := t.(type) {
	case *FloatType:
		p.float(t, bits)
		return p
	case *IntType:
		if IsBool(t) {
			return p.Bool(bits != 0)
		}
		if t.Unsigned() {
			p.buf = strconv.AppendUint(p.buf, bits, 10)
			return p
		}
	}
	return p.Int(extend(t, bits))
}
