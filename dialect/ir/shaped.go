package ir

import (
	"math"
	"math/bits"
	"slices"
)

// Dynamic is the size of a dimension that is written "?".
const Dynamic int64 = math.MinInt64

// A ShapedType is a [TensorType], a [MemRefType] or a [VectorType].
type ShapedType interface {
	Type
	Shape() []int64
	Rank() int
	Dim(i int) int64
	Elem() Type
	Ranked() bool
	Static() bool
	NumElements() int64
}

// shaped is what the shaped types have in common.
type shaped struct {
	shape    []int64
	elem     Type
	unranked bool
	count    int64
}

func newShaped(parent *interned, shape []int64, elem Type, unranked bool) shaped {
	s := shaped{slices.Clip(slices.Clone(shape)), elem, unranked, Dynamic}
	if n, ok := countElements(shape); ok && !unranked && !slices.Contains(shape, Dynamic) {
		s.count = n
	}
	parent.nest(elem)
	return s
}

func keyOfShape(key []byte, shape []int64, unranked bool) []byte {
	if unranked {
		key = keyOfInt(key, -1)
	}
	for _, n := range shape {
		key = keyOfInt(key, n)
	}
	return key
}

// countElements multiplies the static sizes, and reports whether that fits.
func countElements(shape []int64) (int64, bool) {
	if slices.Contains(shape, 0) {
		return 0, true
	}
	count := uint64(1)
	for _, n := range shape {
		if n == Dynamic {
			continue
		}
		hi, lo := bits.Mul64(count, uint64(n))
		if hi != 0 || lo > math.MaxInt64 {
			return 0, false
		}
		count = lo
	}
	return int64(count), true
}

// Shape lists the sizes. It is empty for an unranked type.
func (s *shaped) Shape() []int64 { return s.shape }

// Rank is the number of dimensions.
func (s *shaped) Rank() int { return len(s.shape) }

// Dim is the size of dimension i.
func (s *shaped) Dim(i int) int64 { return s.shape[i] }

// Elem is the element type.
func (s *shaped) Elem() Type { return s.elem }

// Ranked reports whether the rank is known.
func (s *shaped) Ranked() bool { return !s.unranked }

// Static reports whether the number of elements is known.
func (s *shaped) Static() bool { return s.count != Dynamic }

// NumElements is the product of the sizes, or Dynamic.
func (s *shaped) NumElements() int64 { return s.count }

func (s *shaped) print(p *Printer) {
	if s.unranked {
		p.Text("*x")
	}
	p.Dims(s.shape).Type(s.elem)
}

// Dims writes each size with an x after it, as in 4x?x.
func (p *Printer) Dims(shape []int64) *Printer {
	for _, n := range shape {
		p.size(n).Text("x")
	}
	return p
}

func (p *Printer) size(n int64) *Printer {
	if n == Dynamic {
		return p.Text("?")
	}
	return p.Int(n)
}

// ElemOf is the element type of a [ShapedType], and any other type itself.
func ElemOf(t Type) Type {
	if s, ok := t.(ShapedType); ok {
		return s.Elem()
	}
	return t
}

// WithElem returns a [ShapedType] with another element type, and elem in place of any other type.
func WithElem(t, elem Type) Type {
	switch t := t.(type) {
	case *TensorType:
		return t.WithElem(elem)
	case *VectorType:
		return t.ctx.VectorType(t.shape, elem, t.scalable)
	case *MemRefType:
		return t.ctx.memRefType(t.shape, elem, t.layout, t.space, t.unranked)
	}
	return elem
}

// A TensorType is tensor<4x?xT>, tensor<4xT, ENCODING> or the unranked tensor<*xT>.
// The parser refuses an encoding whose method VerifyEncoding(shape []int64) error fails.
type TensorType struct {
	TypeBase
	shaped
	encoding Attr
}

// TensorType returns the ranked tensor type of a copy of shape.
func (c *Context) TensorType(shape []int64, elem Type) *TensorType {
	return c.tensorType(shape, elem, nil, false)
}

// UnrankedTensorType returns tensor<*xT>.
func (c *Context) UnrankedTensorType(elem Type) *TensorType {
	return c.tensorType(nil, elem, nil, true)
}

func (c *Context) tensorType(shape []int64, elem Type, encoding Attr, unranked bool) *TensorType {
	key := keyOfShape(c.keyOf(c.keyOf(c.newKey(keyTensor), elem), encoding), shape, unranked)
	return intern(c, key, func(string) *TensorType {
		t := &TensorType{encoding: encoding}
		t.shaped = newShaped(&t.interned, shape, elem, unranked)
		t.nest(encoding)
		return t
	})
}

// Encoding is the attribute after the element type, or nil.
func (t *TensorType) Encoding() Attr { return t.encoding }

// WithShape returns t with another shape, and the same encoding.
func (t *TensorType) WithShape(shape []int64) *TensorType {
	return t.ctx.tensorType(shape, t.elem, t.encoding, false)
}

// WithElem returns t with another element type.
func (t *TensorType) WithElem(elem Type) *TensorType {
	return t.ctx.tensorType(t.shape, elem, t.encoding, t.unranked)
}

// WithEncoding returns t with another encoding, or with none for nil.
func (t *TensorType) WithEncoding(encoding Attr) *TensorType {
	return t.ctx.tensorType(t.shape, t.elem, encoding, t.unranked)
}

// Print implements [Type].
func (t *TensorType) Print(p *Printer) {
	t.print(p.Text("tensor<"))
	if t.encoding != nil {
		p.Text(", ").Attr(t.encoding)
	}
	p.Text(">")
}

// A MemRefType is a reference to memory: memref<4x?xT, LAYOUT, SPACE> or the unranked memref<*xT, SPACE>.
type MemRefType struct {
	TypeBase
	shaped
	layout, space Attr
}

// MemRefType returns the ranked memref type of a copy of shape. The layout is an
// [AffineMapAttr] or a [StridedLayoutAttr]. It and the memory space may be nil,
// which is the same as the identity map and as the integer 0.
func (c *Context) MemRefType(shape []int64, elem Type, layout, space Attr) *MemRefType {
	return c.memRefType(shape, elem, layout, space, false)
}

// UnrankedMemRefType returns memref<*xT, SPACE>. The memory space may be nil.
func (c *Context) UnrankedMemRefType(elem Type, space Attr) *MemRefType {
	return c.memRefType(nil, elem, nil, space, true)
}

func (c *Context) memRefType(shape []int64, elem Type, layout, space Attr, unranked bool) *MemRefType {
	if m, ok := layout.(*AffineMapAttr); ok && m.Identity() {
		layout = nil
	}
	if n, ok := space.(*IntAttr); ok && n.Big().Sign() == 0 {
		space = nil
	}
	key := keyOfShape(c.keyOf(c.keyOf(c.keyOf(c.newKey(keyMemRef), elem), layout), space), shape, unranked)
	return intern(c, key, func(string) *MemRefType {
		t := &MemRefType{layout: layout, space: space}
		t.shaped = newShaped(&t.interned, shape, elem, unranked)
		t.nest(layout)
		t.nest(space)
		return t
	})
}

// Layout maps indices to places in memory. It is nil for row-major order.
func (t *MemRefType) Layout() Attr { return t.layout }

// MemorySpace is nil for the default one.
func (t *MemRefType) MemorySpace() Attr { return t.space }

// Print implements [Type].
func (t *MemRefType) Print(p *Printer) {
	t.print(p.Text("memref<"))
	for _, a := range [...]Attr{t.layout, t.space} {
		if a != nil {
			p.Text(", ").briefAttr(a)
		}
	}
	p.Text(">")
}

// A StridedLayoutAttr is the layout of a memref: strided<[?, 1], offset: 4>.
type StridedLayoutAttr struct {
	AttrBase
	strides []int64
	offset  int64
}

// StridedLayoutAttr returns a layout in elements. Each number may be [Dynamic].
func (c *Context) StridedLayoutAttr(strides []int64, offset int64) *StridedLayoutAttr {
	return InternAttr(c, &StridedLayoutAttr{strides: slices.Clone(strides), offset: offset})
}

// Strides lists the distance between neighbours in each dimension.
func (a *StridedLayoutAttr) Strides() []int64 { return a.strides }

// Offset is the place of the first element.
func (a *StridedLayoutAttr) Offset() int64 { return a.offset }

// Print implements [Attr].
func (a *StridedLayoutAttr) Print(p *Printer) {
	p.Text("strided<[")
	for i, n := range a.strides {
		p.Comma(i).size(n)
	}
	if p.Text("]"); a.offset != 0 {
		p.Text(", offset: ").size(a.offset)
	}
	p.Text(">")
}

// A VectorType is vector<4x[8]xT>. A size in brackets is scalable: the hardware multiplies it.
type VectorType struct {
	TypeBase
	shaped
	scalable []bool
}

// VectorType returns the vector type of a copy of shape. scalable is nil, or has an entry for each dimension.
func (c *Context) VectorType(shape []int64, elem Type, scalable []bool) *VectorType {
	flags := make([]bool, len(shape))
	copy(flags, scalable)
	key := c.keyOf(c.newKey(keyVector), elem)
	for i, n := range shape {
		key = append(keyOfInt(key, n), bit(flags[i]))
	}
	return intern(c, key, func(string) *VectorType {
		t := &VectorType{scalable: flags}
		t.shaped = newShaped(&t.interned, shape, elem, false)
		return t
	})
}

// Scalable says for each dimension whether it is.
func (t *VectorType) Scalable() []bool { return t.scalable }

// Print implements [Type].
func (t *VectorType) Print(p *Printer) {
	p.Text("vector<")
	for i, n := range t.shape {
		if t.scalable[i] {
			p.Text("[").Int(n).Text("]x")
		} else {
			p.Int(n).Text("x")
		}
	}
	p.Type(t.elem).Text(">")
}
