package ir

import (
	"math"
	"math/bits"
	"slices"

	"github.com/shardwright/shardwright/dialect/smallfloat"
)

// An IntType is iN, siN or uiN.
type IntType struct {
	TypeBase
	width  int
	prefix string
}

// IntType returns the signless integer type iN. Booleans are i1.
func (c *Context) IntType(width int) *IntType { return c.intType("i", width) }

// UintType returns the unsigned integer type uiN.
func (c *Context) UintType(width int) *IntType { return c.intType("ui", width) }

func (c *Context) intType(prefix string, width int) *IntType {
	common := prefix == "i" && uint(width) < uint(len(c.ints))
	if common && c.ints[width] != nil {
		return c.ints[width]
	}
	key := keyOfInt(append(c.newKey(keyIntType), prefix[0]), int64(width))
	t := intern(c, key, func(string) *IntType { return &IntType{width: width, prefix: prefix} })
	if common {
		c.ints[width] = t
	}
	return t
}

// Width is the number of bits.
func (t *IntType) Width() int { return t.width }

// Unsigned reports whether t is uiN.
func (t *IntType) Unsigned() bool { return t.prefix == "ui" }

// Signless reports whether t is iN.
func (t *IntType) Signless() bool { return t.prefix == "i" }

// Print implements [Type].
func (t *IntType) Print(p *Printer) { p.Text(t.prefix).Int(int64(t.width)) }

// IsBool reports whether t is i1.
func IsBool(t Type) bool {
	i, ok := t.(*IntType)
	return ok && i.width == 1 && i.Signless()
}

// An IndexType is index, an integer of 64 bits.
type IndexType struct{ TypeBase }

// IndexType returns the type index.
func (c *Context) IndexType() *IndexType { return InternType(c, &IndexType{}) }

// Print implements [Type].
func (*IndexType) Print(p *Printer) { p.Text("index") }

// A NoneType is none, the type of no value.
type NoneType struct{ TypeBase }

// NoneType returns the type none.
func (c *Context) NoneType() *NoneType { return InternType(c, &NoneType{}) }

// Print implements [Type].
func (*NoneType) Print(p *Printer) { p.Text("none") }

// A FloatType is f32, f64 or one of the formats of package smallfloat.
type FloatType struct {
	TypeBase
	width int
	small smallfloat.Format
}

// F32Type returns the type f32.
func (c *Context) F32Type() *FloatType { return c.floatType(32, 0) }

// F64Type returns the type f64.
func (c *Context) F64Type() *FloatType { return c.floatType(64, 0) }

// SmallFloatType returns the type of a format narrower than f32.
func (c *Context) SmallFloatType(f smallfloat.Format) *FloatType { return c.floatType(f.Bits(), f) }

func (c *Context) floatType(width int, small smallfloat.Format) *FloatType {
	key := append(c.newKey(keyFloatType), byte(width), byte(small))
	return intern(c, key, func(string) *FloatType { return &FloatType{width: width, small: small} })
}

// Width is the number of bits.
func (t *FloatType) Width() int { return t.width }

// Small is the format of a type narrower than f32, and 0 otherwise.
func (t *FloatType) Small() smallfloat.Format { return t.small }

// Precision is the number of bits in the significand, the implicit one included.
func (t *FloatType) Precision() int {
	switch {
	case t.small != 0:
		return t.small.Precision()
	case t.width == 32:
		return 24
	}
	return 53
}

// Encode rounds v to t and returns its bits.
func (t *FloatType) Encode(v float64) uint64 {
	switch {
	case t.small != 0:
		return uint64(t.small.Encode(v))
	case t.width == 32:
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

// Decode returns the value that bits have in t.
func (t *FloatType) Decode(bits uint64) float64 {
	switch {
	case t.small != 0:
		return t.small.Decode(uint32(bits))
	case t.width == 32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// Print implements [Type].
func (t *FloatType) Print(p *Printer) {
	if t.small != 0 {
		p.Text(t.small.String())
		return
	}
	p.Text("f").Int(int64(t.width))
}

// A ComplexType is complex<T>.
type ComplexType struct {
	TypeBase
	elem Type
}

// ComplexType returns the type of complex numbers whose parts have type elem.
func (c *Context) ComplexType(elem Type) *ComplexType {
	return intern(c, keyOf(c.newKey(keyComplex), elem), func(string) *ComplexType {
		t := &ComplexType{elem: elem}
		t.nest(elem)
		return t
	})
}

// Elem is the type of each part.
func (t *ComplexType) Elem() Type { return t.elem }

// Print implements [Type].
func (t *ComplexType) Print(p *Printer) { p.Text("complex<").Type(t.elem).Text(">") }

// BitWidth is the width of an integer, index, float or complex type, and 0 for any other.
func BitWidth(t Type) int {
	switch t := t.(type) {
	case *IntType:
		return t.width
	case *FloatType:
		return t.width
	case *IndexType:
		return 64
	case *ComplexType:
		return 2 * BitWidth(t.elem)
	}
	return 0
}

// Dynamic is the size of a dimension that is written "?".
const Dynamic int64 = math.MinInt64

// A TensorType is tensor<4x?xT>, tensor<4xT, ENCODING> or the unranked tensor<*xT>.
// The parser refuses an encoding whose method VerifyEncoding(shape []int64) error fails.
type TensorType struct {
	TypeBase
	ctx      *Context
	shape    []int64
	elem     Type
	encoding Attr
	unranked bool
	count    int64
}

// TensorType returns the ranked tensor type of a copy of shape.
func (c *Context) TensorType(shape []int64, elem Type) *TensorType {
	return c.tensorType(shape, elem, nil, false)
}

func (c *Context) tensorType(shape []int64, elem Type, encoding Attr, unranked bool) *TensorType {
	key := keyOf(keyOf(c.newKey(keyTensor), elem), encoding)
	if unranked {
		key = keyOfInt(key, -1)
	}
	for _, n := range shape {
		key = keyOfInt(key, n)
	}
	return intern(c, key, func(string) *TensorType {
		t := &TensorType{ctx: c, shape: slices.Clip(slices.Clone(shape)), elem: elem, encoding: encoding, unranked: unranked, count: Dynamic}
		if n, ok := countElements(shape); ok && !unranked && !slices.Contains(shape, Dynamic) {
			t.count = n
		}
		t.nest(elem)
		if encoding != nil {
			t.nest(encoding)
		}
		return t
	})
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

// Shape lists the sizes. It is empty for an unranked tensor.
func (t *TensorType) Shape() []int64 { return t.shape }

// Rank is the number of dimensions.
func (t *TensorType) Rank() int { return len(t.shape) }

// Dim is the size of dimension i.
func (t *TensorType) Dim(i int) int64 { return t.shape[i] }

// Elem is the element type.
func (t *TensorType) Elem() Type { return t.elem }

// Encoding is the attribute after the element type, or nil.
func (t *TensorType) Encoding() Attr { return t.encoding }

// Ranked reports whether the rank is known.
func (t *TensorType) Ranked() bool { return !t.unranked }

// Static reports whether the number of elements is known.
func (t *TensorType) Static() bool { return t.count != Dynamic }

// NumElements is the product of the sizes, or Dynamic.
func (t *TensorType) NumElements() int64 { return t.count }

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
	p.Text("tensor<")
	if t.unranked {
		p.Text("*x")
	}
	for _, n := range t.shape {
		if n == Dynamic {
			p.Text("?x")
		} else {
			p.Int(n).Text("x")
		}
	}
	p.Type(t.elem)
	if t.encoding != nil {
		p.Text(", ").Attr(t.encoding)
	}
	p.Text(">")
}

// A TupleType is tuple<A, B>.
type TupleType struct {
	TypeBase
	elems []Type
}

// TupleType returns the tuple of elems.
func (c *Context) TupleType(elems []Type) *TupleType {
	return intern(c, keyOfAll(c.newKey(keyTuple), elems), func(string) *TupleType {
		t := &TupleType{}
		t.elems = adopt(&t.interned, elems)
		if len(elems) > longTuple {
			t.volatile, c.longTuples = true, true
		}
		return t
	})
}

// Elems lists the types of the elements.
func (t *TupleType) Elems() []Type { return t.elems }

// Print implements [Type].
func (t *TupleType) Print(p *Printer) {
	if !p.tuples.print(p, t) {
		t.printBody(p)
	}
}

func (t *TupleType) printBody(p *Printer) { p.Text("tuple<").Types(t.elems).Text(">") }

// A FuncType is (A, B) -> C.
type FuncType struct {
	TypeBase
	inputs, results []Type
}

// FuncType returns the type of a function.
func (c *Context) FuncType(inputs, results []Type) *FuncType {
	return intern(c, keyOfAll(keyOfAll(c.newKey(keyFunc), inputs), results), func(string) *FuncType {
		t := &FuncType{}
		t.inputs, t.results = adopt(&t.interned, inputs), adopt(&t.interned, results)
		return t
	})
}

// Inputs lists the types of the arguments.
func (t *FuncType) Inputs() []Type { return t.inputs }

// Results lists the types of the results.
func (t *FuncType) Results() []Type { return t.results }

// Print implements [Type].
func (t *FuncType) Print(p *Printer) { p.FuncType(t.inputs, t.results) }

// opaqueType keeps the spelling of a type that no registered dialect defines.
type opaqueType struct {
	TypeBase
	spelling string
}

func (t *opaqueType) Print(p *Printer) { p.Text(t.spelling) }

func keyOfAll[T printable](key []byte, xs []T) []byte {
	key = keyOfInt(key, int64(len(xs)))
	for _, x := range xs {
		key = keyOf(key, x)
	}
	return key
}

// adopt returns a copy of children for parent to keep.
func adopt[T printable](parent *interned, children []T) []T {
	for _, child := range children {
		parent.nest(child)
	}
	return slices.Clip(slices.Clone(children))
}
