package ir

import (
	"math/big"
	"slices"
	"strings"
)

// A UnitAttr means something by being present.
type UnitAttr struct{ AttrBase }

// UnitAttr returns the attribute unit.
func (c *Context) UnitAttr() *UnitAttr { return c.unit }

// Print implements [Attr].
func (*UnitAttr) Print(p *Printer) { p.Text("unit") }

// A BoolAttr is true or false.
type BoolAttr struct {
	AttrBase
	value bool
}

// BoolAttr returns the attribute true or false.
func (c *Context) BoolAttr(v bool) *BoolAttr { return c.bools[bit(v)] }

// Value is the truth value.
func (a *BoolAttr) Value() bool { return a.value }

// Print implements [Attr].
func (a *BoolAttr) Print(p *Printer) { p.Bool(a.value) }

// An IntAttr is an integer with its type, such as 3 : i32.
type IntAttr struct {
	AttrBase
	typ   Type
	value int64
	wide  *big.Int // the value, if the type has more than 64 bits
}

// IntAttr returns v, wrapped to the integer or index type t.
func (c *Context) IntAttr(t Type, v int64) *IntAttr {
	if isWide(t) {
		return c.BigIntAttr(t, big.NewInt(v))
	}
	v = extend(t, uint64(v))
	return intern(c, keyOfInt(c.keyOf(c.newKey(keyInt), t), v), func(string) *IntAttr { return &IntAttr{typ: t, value: v} })
}

// BigIntAttr returns v, wrapped to an integer or index type of any width.
func (c *Context) BigIntAttr(t Type, v *big.Int) *IntAttr {
	low := int64(lowBits(v, 64).Uint64())
	if !isWide(t) {
		return c.IntAttr(t, low)
	}
	v = wrapBig(t, v)
	return intern(c, v.Append(c.keyOf(c.newKey(keyInt), t), 16), func(string) *IntAttr {
		return &IntAttr{typ: t, value: low, wide: new(big.Int).Set(v)}
	})
}

// I64Attr returns v : i64.
func (c *Context) I64Attr(v int64) *IntAttr { return c.IntAttr(c.IntType(64), v) }

// Type is an integer or index type.
func (a *IntAttr) Type() Type { return a.typ }

// Value is the integer; for ui64 and wider types, its last 64 bits.
func (a *IntAttr) Value() int64 { return a.value }

// Big is the integer, whatever its width.
func (a *IntAttr) Big() *big.Int {
	if a.wide != nil {
		return new(big.Int).Set(a.wide)
	}
	return wrapBig(a.typ, big.NewInt(a.value))
}

// Print implements [Attr].
func (a *IntAttr) Print(p *Printer) {
	if a.wide != nil {
		p.wideScalar(a.typ, a.wide)
	} else {
		p.scalar(a.typ, uint64(a.value))
	}
	p.Text(" : ").Type(a.typ)
}

// extend widens the low bits of an integer of type t to 64.
func extend(t Type, bits uint64) int64 {
	i, ok := t.(*IntType)
	if !ok || i.width >= 64 {
		return int64(bits)
	}
	unused := 64 - i.width
	if i.Unsigned() || IsBool(i) {
		return int64(bits << unused >> unused)
	}
	return int64(bits<<unused) >> unused
}

// A FloatAttr is a float with its type, such as 0.5 : f32.
type FloatAttr struct {
	AttrBase
	typ  *FloatType
	bits uint64
	wide *big.Int // the bits of f80 and f128
}

// FloatAttr returns v, rounded to t.
func (c *Context) FloatAttr(t *FloatType, v float64) *FloatAttr {
	if isWide(t) {
		return c.BigFloatAttr(t, t.encodeWide(v))
	}
	return c.floatAttr(t, t.Encode(v))
}

// BigFloatAttr returns the float of type t that has the given bits.
func (c *Context) BigFloatAttr(t *FloatType, bits *big.Int) *FloatAttr {
	if bits = lowBits(bits, t.width); !isWide(t) {
		return c.floatAttr(t, bits.Uint64())
	}
	return intern(c, bits.Append(c.keyOf(c.newKey(keyFloat), t), 16), func(string) *FloatAttr {
		return &FloatAttr{typ: t, wide: new(big.Int).Set(bits)}
	})
}

func (c *Context) floatAttr(t *FloatType, bits uint64) *FloatAttr {
	key := keyOfInt(c.keyOf(c.newKey(keyFloat), t), int64(bits))
	return intern(c, key, func(string) *FloatAttr { return &FloatAttr{typ: t, bits: bits} })
}

// Type is the float's format.
func (a *FloatAttr) Type() *FloatType { return a.typ }

// Value is the float; for f80 and f128, the nearest float64.
func (a *FloatAttr) Value() float64 {
	if a.wide != nil {
		return a.typ.decodeWide(a.wide)
	}
	return a.typ.Decode(a.bits)
}

// BigBits is the float's encoding, whatever its width.
func (a *FloatAttr) BigBits() *big.Int {
	if a.wide != nil {
		return new(big.Int).Set(a.wide)
	}
	return new(big.Int).SetUint64(a.bits)
}

// Print implements [Attr].
func (a *FloatAttr) Print(p *Printer) {
	if a.wide != nil {
		p.wideScalar(a.typ, a.wide)
	} else {
		p.scalar(a.typ, a.bits)
	}
	p.Text(" : ").Type(a.typ)
}

// A StringAttr is a string of bytes.
type StringAttr struct {
	AttrBase
	value string
}

// StringAttr returns the attribute "s".
func (c *Context) StringAttr(s string) *StringAttr {
	return intern(c, append(c.newKey(keyString), s...), func(key string) *StringAttr { return &StringAttr{value: key[1:]} })
}

// Value is the string, without quotes.
func (a *StringAttr) Value() string { return a.value }

// Print implements [Attr].
func (a *StringAttr) Print(p *Printer) { p.Quoted(a.value) }

// A SymbolRefAttr refers to a symbol: @name, or @outer::@inner.
type SymbolRefAttr struct {
	AttrBase
	name   string
	nested []string
}

// SymbolRefAttr returns a reference to name, or to a symbol nested in it.
func (c *Context) SymbolRefAttr(name string, nested ...string) *SymbolRefAttr {
	return InternAttr(c, &SymbolRefAttr{name: strings.Clone(name), nested: slices.Clone(nested)})
}

// Name is the outermost name, without the @.
func (a *SymbolRefAttr) Name() string { return a.name }

// Nested lists the names that follow it.
func (a *SymbolRefAttr) Nested() []string { return a.nested }

// Print implements [Attr].
func (a *SymbolRefAttr) Print(p *Printer) {
	p.Symbol(a.name)
	for _, name := range a.nested {
		p.Text("::").Symbol(name)
	}
}

// A TypeAttr holds a type.
type TypeAttr struct {
	AttrBase
	value Type
}

// TypeAttr returns t as an attribute.
func (c *Context) TypeAttr(t Type) *TypeAttr {
	return intern(c, c.keyOf(c.newKey(keyTypeAttr), t), func(string) *TypeAttr {
		a := &TypeAttr{value: t}
		a.nest(t)
		return a
	})
}

// Value is the type.
func (a *TypeAttr) Value() Type { return a.value }

// Print implements [Attr].
func (a *TypeAttr) Print(p *Printer) { p.Type(a.value) }

// An ArrayAttr is a list of attributes: [a, b].
type ArrayAttr struct {
	AttrBase
	elems []Attr
}

// ArrayAttr returns the list of elems.
func (c *Context) ArrayAttr(elems []Attr) *ArrayAttr {
	return intern(c, keyOfAll(c, c.newKey(keyArray), elems), func(string) *ArrayAttr {
		a := &ArrayAttr{}
		a.elems = adopt(&a.interned, elems)
		return a
	})
}

// Elems lists the elements.
func (a *ArrayAttr) Elems() []Attr { return a.elems }

// Print implements [Attr].
func (a *ArrayAttr) Print(p *Printer) {
	p.Text("[")
	for i, e := range a.elems {
		p.Comma(i).briefAttr(e)
	}
	p.Text("]")
}

// briefAttr leaves out the types i64 and f64, unless the float is spelled as an integer.
func (p *Printer) briefAttr(a Attr) {
	if n, ok := a.(*IntAttr); ok && isSignless(n.typ, 64) {
		p.Int(n.value)
	} else if f, ok := a.(*FloatAttr); ok && f.typ.width == 64 && !strings.HasPrefix(f.String(), "0x") {
		p.scalar(f.typ, f.bits)
	} else {
		p.Attr(a)
	}
}

// A DenseArrayAttr is a list of scalars: array<i64: 1, 2>.
type DenseArrayAttr struct {
	AttrBase
	elem   Type
	values []int64
}

// DenseArrayAttr returns a list of integers, booleans (0 or 1) or the bits of floats.
func (c *Context) DenseArrayAttr(elem Type, values []int64) *DenseArrayAttr {
	key := c.keyOf(c.newKey(keyDenseArray), elem)
	for _, v := range values {
		key = keyOfInt(key, v)
	}
	return intern(c, key, func(string) *DenseArrayAttr {
		return &DenseArrayAttr{elem: elem, values: slices.Clip(slices.Clone(values))}
	})
}

// I64ArrayAttr returns array<i64: values>.
func (c *Context) I64ArrayAttr(values []int64) *DenseArrayAttr {
	return c.DenseArrayAttr(c.IntType(64), values)
}

// Elem is the type of the scalars.
func (a *DenseArrayAttr) Elem() Type { return a.elem }

// Values lists the scalars. A nil attribute has none.
func (a *DenseArrayAttr) Values() []int64 {
	if a == nil {
		return nil
	}
	return a.values
}

// Print implements [Attr].
func (a *DenseArrayAttr) Print(p *Printer) {
	p.Text("array<").Type(a.elem)
	if len(a.values) > 0 {
		p.Text(": ")
	}
	for i, v := range a.values {
		p.Comma(i).scalar(a.elem, uint64(v))
	}
	p.Text(">")
}
