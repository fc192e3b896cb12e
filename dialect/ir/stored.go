package ir

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// This file holds what a reader or writer of a form other than text needs.

// NewNamedModule returns an empty module whose errors name a file.
func NewNamedModule(c *Context, file string) *Module {
	m := newStorage(c, &source{Source: Source{Name: file}})
	m.wrap(m.NewRegion().AddBlock(nil), Loc{})
	return m
}

type storedPlace struct{ file, line, col int32 }

// NewPlace returns the location of an op that stood at pos in the text from which a stored form was made.
// It is much cheaper than a written one. m must come from [NewNamedModule], and have no clones yet.
func (m *Module) NewPlace(pos Position) Loc {
	s := m.source
	if len(s.files) == 0 || s.files[len(s.files)-1] != pos.File {
		s.files = append(s.files, pos.File)
	}
	id := s.places.alloc(1)
	*s.places.at(id) = storedPlace{int32(len(s.files) - 1), int32(pos.Line), int32(pos.Col)}
	return Loc{offset: uint32(id) + 1}
}

// Unwrap makes a module op that is alone in the body of m the root, as [Parse] does.
func (m *Module) Unwrap() {
	if first := m.Body().First(); first.Name() == moduleName && first == m.Body().Last() {
		first.unlink()
		m.root = first.d.id
	}
}

// A Template is the name and attributes of an op, looked up once for many ops.
// Ops of one Context have equal templates if they agree in both.
type Template struct{ kind, props, attrs int32 }

// Template returns the template of the named op. attrs holds properties and
// discardable attributes alike, but an unregistered op's properties are in props.
func (c *Context) Template(name string, attrs, props []NamedAttr) (Template, error) {
	t := Template{kind: c.kind(name)}
	if t.kind == 0 {
		return t, errors.New(c.whyUnknown(name))
	}
	t.props, t.attrs = c.splitAttrs(c.defs[t.kind], &OpState{Attrs: attrs, Props: props})
	return t, nil
}

// Template is the name and attributes of op.
func (op Op) Template() Template {
	d := op.data()
	return Template{d.kind, d.props, d.attrs}
}

// Append adds an op, with empty regions, to the end of b. Unlike a [Builder], it checks and infers nothing.
func (b Block) Append(t Template, operands []Value, results []Type, regions int, loc Loc) Op {
	op := b.m.allocOp()
	op.d.kind, op.d.props, op.d.attrs, op.d.loc = t.kind, t.props, t.attrs, loc
	op.linkOperands(operands)
	op.addRegions(regions)
	op.setResults(results)
	op.link(AtEnd(b))
	return op
}

// CheckedTensorType returns a tensor type, or says why the parser would refuse it.
func (c *Context) CheckedTensorType(shape []int64, elem Type, encoding Attr, ranked bool) (*TensorType, error) {
	if slices.ContainsFunc(shape, func(n int64) bool { return n < 0 && n != Dynamic }) {
		return nil, errors.New("a size of this tensor is negative")
	} else if _, ok := countElements(shape); !ok {
		return nil, errors.New("the element count of this tensor overflows a 64-bit integer")
	}
	switch elem.(type) {
	case *TensorType, *MemRefType, *TupleType, *FuncType, *NoneType:
		return nil, fmt.Errorf("a tensor cannot have elements of type %s", elem)
	}
	if e, ok := encoding.(interface{ VerifyEncoding(shape []int64) error }); ok {
		if err := e.VerifyEncoding(shape); err != nil {
			return nil, err
		}
	}
	return c.tensorType(shape, elem, encoding, !ranked), nil
}

// FloatAttrOfBits returns the float whose encoding in t is bits, so that a NaN keeps its payload.
// t has at most 64 bits.
func (c *Context) FloatAttrOfBits(t *FloatType, bits uint64) *FloatAttr { return c.floatAttr(t, bits) }

// Bits is the encoding of the float in its type, which has at most 64 bits.
func (a *FloatAttr) Bits() uint64 { return a.bits }

// A LocKind is one of the forms of a [LocAttr].
type LocKind byte

// The forms of a location.
const (
	LocUnknown  = LocKind(unknownLoc)
	LocFile     = LocKind(fileLoc)
	LocName     = LocKind(nameLoc)
	LocCallSite = LocKind(callSiteLoc)
	LocFused    = LocKind(fusedLoc)
)

// LocParts is the content of a [LocAttr].
type LocParts struct {
	Kind LocKind
	// Name is that of a file, or of a named location.
	Name string
	// Span is the line, column, end line and end column in a file.
	Span [4]int64
	// Children holds the known child of a name, a callee and its caller, or the parts of a fusion.
	Children []*LocAttr
	// Metadata is what a fusion has in angle brackets, or nil.
	Metadata Attr
}

// LocAttr returns the location with the given content.
func (c *Context) LocAttr(p LocParts) *LocAttr {
	return c.locAttr(locFields{locKind(p.Kind), p.Name, p.Span, p.Children, p.Metadata})
}

// Parts returns the content of l.
func (l *LocAttr) Parts() LocParts {
	return LocParts{LocKind(l.kind), l.name, l.span, l.children, l.metadata}
}

// A Resource is a named blob, which [ResourceAttr] values refer to.
type Resource struct{ blob *blob }

// NewResource returns a resource that holds a copy of data. For nil data it is only declared.
func NewResource(name string, alignment uint32, data []byte) Resource {
	b := &blob{name: strings.Clone(name)}
	if data != nil {
		b.data = append(binary.LittleEndian.AppendUint32(make([]byte, 0, 4+len(data)), alignment), data...)
	}
	return Resource{b}
}

// Name is what dense_resource<...> calls r.
func (r Resource) Name() string { return r.blob.name }

// Data returns the bytes of r, which are nil if it is only declared, and their alignment.
func (r Resource) Data() (data []byte, alignment uint32) {
	if r.blob.data == nil {
		return nil, 0
	}
	return r.blob.data[4:], binary.LittleEndian.Uint32(r.blob.data)
}

// Resource is the blob that holds the elements.
func (a *ResourceAttr) Resource() Resource { return Resource{a.blob} }

// ResourceAttr returns the elements of type t that r holds.
func (c *Context) ResourceAttr(t ShapedType, r Resource) *ResourceAttr {
	tensor, ok := t.(*TensorType)
	if !ok {
		tensor = c.TensorType(t.Shape(), t.Elem())
	}
	b := r.blob
	if b.name == elidedName {
		b = &blob{name: elidedName} // each stands for other values, so none may equal another
	}
	// Two files may use one name for different data, so the blob's own serial number is in the key.
	if b.serial == 0 {
		b.serial = len(c.attrs)
		c.blobNames[b.name]++
	}
	return intern(c, keyOfInt(c.keyOf(c.newKey(keyResource), t), int64(b.serial)), func(string) *ResourceAttr {
		a := &ResourceAttr{typ: tensor, written: t, blob: b}
		a.nest(t)
		a.volatile = true // the printer must see it, to print its blob
		return a
	})
}
