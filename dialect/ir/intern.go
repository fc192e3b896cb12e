package ir

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/shardwright/shardwright/dialect/memo"
)

// A Type is the type of a value. A dialect defines one as a pointer to a struct
// that embeds [TypeBase], and creates it through [InternType].
type Type interface {
	printable
	isType()
}

// An Attr is constant data on an op. A dialect defines one as a pointer to a
// struct that embeds [AttrBase], and creates it through [InternAttr].
type Attr interface {
	printable
	attr() *AttrBase
}

type printable interface {
	// Print writes the full syntax. Callers use Printer.Type, Printer.Attr or
	// String, which remember the text.
	Print(p *Printer)
	String() string
	// ID is a small number that is unique among the Context's types, or its attributes.
	ID() int
	base() *interned
}

type interned struct {
	self printable
	ctx  *Context
	text atomic.Pointer[string] // lazy, as the text of nested or dense data can be huge
	id   int32
	// depth and weight (roughly the printed bytes) let the parser refuse what
	// aliases nest or multiply past its limits.
	depth  int32
	weight int64
	// volatile text depends on the printer, so the printer never takes it from the cache.
	volatile bool
	aliased  bool // an alias may stand for it, or for a part of it
	// mixed is set if a part belongs to another Context. No module admits it.
	mixed bool
}

// owns reports whether x may enter a module of c.
func (c *Context) owns(x printable) bool {
	n := x.base()
	return n.ctx == c && !n.mixed
}

func (n *interned) base() *interned { return n }

// ID is a small number that is unique among the Context's types, or its attributes.
func (n *interned) ID() int { return int(n.id) }

// String returns the printed form.
func (n *interned) String() string {
	if s := n.text.Load(); s != nil {
		return *s
	}
	if n.self == nil {
		return "<<not interned>>"
	}
	p := Printer{buf: make([]byte, 0, 128), uncached: true}
	n.self.Print(&p)
	s := string(p.buf)
	if !n.volatile || len(s) < 1<<12 {
		n.text.Store(&s)
	}
	return s
}

// nest accounts for a child of n, which may be nil.
func (n *interned) nest(child printable) {
	if child == nil {
		return
	}
	c := child.base()
	n.depth = max(n.depth, c.depth+1)
	n.weight = min(n.weight+c.weight+2, 1<<60)
	n.volatile, n.aliased = n.volatile || c.volatile, n.aliased || c.aliased
}

// TypeBase is embedded in every type.
type TypeBase struct{ interned }

func (*TypeBase) isType() {}

// Equal compares by printed form, so it also works across Contexts.
func (t *TypeBase) Equal(other Type) bool { return other != nil && t.String() == other.String() }

// AttrBase is embedded in every attribute.
type AttrBase struct {
	interned
	alone *DictAttr // the latest dictionary that holds nothing else, as most do
}

func (a *AttrBase) attr() *AttrBase { return a }

// Equal compares by printed form, so it also works across Contexts.
func (a *AttrBase) Equal(other Attr) bool { return other != nil && a.String() == other.String() }

// InternType returns the one type in c that prints as t does. The first such t
// becomes that type, and must not change afterwards.
func InternType[T Type](c *Context, t T) T { return internByText(c, keyType, t) }

// InternAttr returns the one attribute in c that prints as a does. The first
// such a becomes that attribute, and must not change afterwards.
func InternAttr[T Attr](c *Context, a T) T { return internByText(c, keyAttr, a) }

func internByText[T printable](c *Context, tag byte, x T) T {
	n := x.base()
	if n.self != nil {
		return x // if it is another Context's, it stays that
	}
	p := &c.speller
	*p = Printer{buf: c.newKey(tag), spelling: c, parts: p.parts[:0]}
	x.Print(p)
	// The text does not tell all about parts with aliases, nor about another Context's.
	key, end := p.buf, len(p.buf)
	for _, part := range p.parts {
		key = c.keyOf(append(key, 0), part)
	}
	return intern(c, key, func(key string) T {
		for _, part := range p.parts {
			n.nest(part)
		}
		n.text.Store(new(key[1:end]))
		return x
	})
}

// Keys of composite builtins are made of their children's ids rather than their
// text, so that nesting and aliases cost linear time. A tag starts each key.
const (
	keyType byte = iota
	keyAttr
	keyIntType
	keyFloatType
	keyComplex
	keyTensor
	keyTuple
	keyFunc
	keyInt
	keyFloat
	keyString
	keyTypeAttr
	keyArray
	keyDict
	keyDenseArray
	keyDense
	keyResource
	keyLoc
	keyMemRef
	keyVector
	keyShapedDense
	keyDenseStrings
	keyDistinct
	keyOpaque
)

// newKey starts a key in c's scratch space, which the next key overwrites.
func (c *Context) newKey(tag byte) []byte {
	c.mixedKey = false
	return append(c.key[:0], tag)
}

func keyOfInt(key []byte, v int64) []byte { return binary.AppendVarint(key, v) }

func keyOfString(key []byte, s string) []byte { return append(keyOfInt(key, int64(len(s))), s...) }

func (c *Context) keyOf(key []byte, x printable) []byte {
	if x == nil {
		return append(key, 0)
	}
	n := x.base()
	if n.ctx != c || n.mixed {
		c.mixedKey = true
		return keyOfString(append(key, 0x80, 0), x.String()) // no id is encoded so
	}
	return binary.AppendUvarint(key, uint64(n.id))
}

// intern returns what key stands for, which create makes the first time. It is given
// a copy of the key, which it may keep parts of.
func intern[T printable](c *Context, key []byte, create func(key string) T) T {
	c.key = key
	entry := c.interned.at(key)
	if entry.value != nil {
		return entry.value.(T)
	}
	x := create(entry.key)
	n := x.base()
	n.self, n.ctx, n.mixed = x, c, c.mixedKey
	n.weight += int64(len(key))
	switch x := n.self.(type) {
	case Type:
		n.id = int32(len(c.types))
		c.types = memo.Append(c.types, x)
	case Attr:
		n.id = int32(len(c.attrs))
		c.attrs = memo.Append(c.attrs, x)
	}
	entry.value = n.self
	return x
}
