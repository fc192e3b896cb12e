package ir

import (
	"math"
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

// SintType returns the signed integer type siN.
func (c *Context) SintType(width int) *IntType { return c.intType("si", width) }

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
func (c *Context) IndexType() *IndexType { return c.index }

// Print implements [Type].
func (*IndexType) Print(p *Printer) { p.Text("index") }

// A NoneType is none, the type of no value.
type NoneType struct{ TypeBase }

// NoneType returns the type none.
func (c *Context) NoneType() *NoneType { return InternType(c, &NoneType{}) }

// Print implements [Type].
func (*NoneType) Print(p *Printer) { p.Text("none") }

// A FloatType is f32, f64, f80, f128 or one of the formats of package smallfloat.
type FloatType struct {
	TypeBase
	width int
	small smallfloat.Format
}

// F32Type returns the type f32.
func (c *Context) F32Type() *FloatType { return c.f32 }

// F64Type returns the type f64.
func (c *Context) F64Type() *FloatType { return c.f64 }

// F80Type returns the type f80, of x87.
func (c *Context) F80Type() *FloatType { return c.floatType(80, 0) }

// F128Type returns the type f128.
func (c *Context) F128Type() *FloatType { return c.floatType(128, 0) }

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
	case t.width == 80:
		return 64
	case t.width == 128:
		return 113
	}
	return 53
}

// Encode rounds v to t and returns its bits. t has at most 64.
func (t *FloatType) Encode(v float64) uint64 {
	switch {
	case t.small != 0:
		return uint64(t.small.Encode(v))
	case t.width == 32:
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

// Decode returns the value that bits have in t, which has at most 64.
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
	return intern(c, c.keyOf(c.newKey(keyComplex), elem), func(string) *ComplexType {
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

// A TupleType is tuple<A, B>.
type TupleType struct {
	TypeBase
	elems []Type
}

// TupleType returns the tuple of elems.
func (c *Context) TupleType(elems []Type) *TupleType {
	return intern(c, keyOfAll(c, c.newKey(keyTuple), elems), func(string) *TupleType {
		t := &TupleType{}
		t.elems = adopt(&t.interned, elems)
		if len(elems) > longTuple {
			t.takeAlias(c)
		}
		return t
	})
}

// Elems lists the types of the elements.
func (t *TupleType) Elems() []Type { return t.elems }

// Print implements [Type].
func (t *TupleType) Print(p *Printer) { p.Text("tuple<").Types(t.elems).Text(">") }

// A FuncType is (A, B) -> C.
type FuncType struct {
	TypeBase
	inputs, results []Type
}

// FuncType returns the type of a function.
func (c *Context) FuncType(inputs, results []Type) *FuncType {
	return intern(c, keyOfAll(c, keyOfAll(c, c.newKey(keyFunc), inputs), results), func(string) *FuncType {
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

func keyOfAll[T printable](c *Context, key []byte, xs []T) []byte {
	key = keyOfInt(key, int64(len(xs)))
	for _, x := range xs {
		key = c.keyOf(key, x)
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
