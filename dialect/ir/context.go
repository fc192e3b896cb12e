package ir

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// A Registry is a frozen set of dialects. It always holds the builtin dialect.
type Registry struct {
	dialects   map[string]*Dialect
	sorted     []*Dialect // by name
	defs       []*OpDef
	kinds      map[string]int32
	extensions []Extension
}

// NewRegistry returns a registry of the given dialects. Two dialects or two ops
// of one name are a mistake in the program, and panic.
func NewRegistry(dialects ...*Dialect) *Registry {
	// Kind 0 marks an erased op.
	r := &Registry{dialects: map[string]*Dialect{}, defs: []*OpDef{nil}, kinds: make(map[string]int32, 256)}
	for _, d := range append([]*Dialect{builtinDialect()}, dialects...) {
		if r.dialects[d.Name] != nil {
			panic(fmt.Sprintf("ir: dialect %q is registered twice", d.Name))
		}
		r.dialects[d.Name] = d
		for _, def := range d.Ops {
			if r.kinds[def.Name] != 0 {
				panic(fmt.Sprintf("ir: op %q is registered twice", def.Name))
			}
			r.kinds[def.Name] = int32(len(r.defs))
			r.defs = append(r.defs, def.withCounts())
		}
	}
	r.sorted = slices.SortedFunc(maps.Values(r.dialects), func(a, b *Dialect) int { return strings.Compare(a.Name, b.Name) })
	for _, d := range r.sorted {
		r.extensions = append(r.extensions, d.Extensions...)
	}
	return r
}

// Dialects lists the dialects by name.
func (r *Registry) Dialects() []*Dialect { return slices.Clone(r.sorted) }

// Extensions yields those of the dialects' extensions that are a T, in the order of the dialects' names.
func Extensions[T Extension](r *Registry) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, e := range r.extensions {
			if t, ok := e.(T); ok && !yield(t) {
				return
			}
		}
	}
}

// DialectOf returns the dialect that a name such as "sdy.sharding" starts with, or nil.
func (r *Registry) DialectOf(name string) *Dialect {
	for _, d := range r.sorted {
		if n := len(d.Name); len(name) > n && name[n] == '.' && name[:n] == d.Name {
			return d
		}
	}
	return nil
}

// Def returns the row of the named op, or nil.
func (r *Registry) Def(name string) *OpDef { return r.defs[r.kinds[name]] }

// A Context interns the types and attributes of any number of modules.
type Context struct {
	// AllowUnregistered admits ops, types and attributes of unknown dialects.
	AllowUnregistered bool

	reg       *Registry
	defs      []*OpDef         // by kind: the registry's, then unregistered ones
	unknown   map[string]int32 // the kinds of unregistered ops
	defaults  map[*PropDef]Attr
	blobNames map[string]int // how many resources have each name

	interned keyTable[printable]
	types    []Type  // by id
	attrs    []Attr  // by id
	key      []byte  // scratch
	speller  Printer // scratch
	edits    [128]dictEdit

	// These are asked for too often to look up.
	empty    *DictAttr
	unit     *UnitAttr
	i1       *IntType
	index    *IndexType
	f32, f64 *FloatType
	bools    [2]*BoolAttr
	ints     [65]*IntType // signless, by width

	aliased  bool // whether the printer must look for what to give an alias
	mixedKey bool // whether key names a part of another Context
}

// NewContext returns an empty context for the dialects of reg.
func NewContext(reg *Registry) *Context {
	c := &Context{
		reg:       reg,
		defs:      slices.Clip(reg.defs),
		unknown:   map[string]int32{},
		defaults:  map[*PropDef]Attr{},
		blobNames: map[string]int{},
		types:     []Type{nil},
		attrs:     []Attr{nil},
	}
	c.empty, c.unit, c.i1 = c.DictAttr(nil), InternAttr(c, &UnitAttr{}), c.IntType(1)
	c.index, c.f32, c.f64 = InternType(c, &IndexType{}), c.floatType(32, 0), c.floatType(64, 0)
	c.bools = [...]*BoolAttr{InternAttr(c, &BoolAttr{}), InternAttr(c, &BoolAttr{value: true})}
	return c
}

// Registry returns the dialects that c knows.
func (c *Context) Registry() *Registry { return c.reg }

// kind returns the number of the named op, or 0 if c does not admit it.
func (c *Context) kind(name string) int32 {
	if k := c.reg.kinds[name]; k != 0 {
		return k
	}
	if !c.AllowUnregistered || c.reg.DialectOf(name) != nil || name == "" {
		return 0
	}
	k := c.unknown[name]
	if k == 0 {
		k, name = int32(len(c.defs)), strings.Clone(name)
		c.unknown[name] = k
		c.defs = append(c.defs, &OpDef{Name: name, Traits: Unregistered | NoTerminator | GraphRegions})
	}
	return k
}

// CheckOpName returns an error for a name that a registered dialect would have to define, and does not.
func (r *Registry) CheckOpName(name string) error {
	if r.kinds[name] == 0 && r.DialectOf(name) != nil {
		return errors.New(r.whyUnknown(name))
	}
	return nil
}

// whyUnknown explains a name for which kind returned 0.
func (c *Context) whyUnknown(name string) string { return c.reg.whyUnknown(name) }

func (r *Registry) whyUnknown(name string) string {
	if near := Nearest(name, maps.Keys(r.kinds)); near != "" {
		return fmt.Sprintf("unknown op %q; did you mean %q?", name, near)
	}
	if d := r.DialectOf(name); d != nil {
		return fmt.Sprintf("the %s dialect has no op %q", d.Name, name)
	}
	return fmt.Sprintf("op %q belongs to no registered dialect; --allow-unregistered-dialect keeps such ops if they are in the generic form", name)
}

// defaultOf returns the default value of a property that has one.
func (c *Context) defaultOf(prop *PropDef) Attr {
	a := c.defaults[prop]
	if a == nil {
		var err error
		if a, err = c.ParseAttr(prop.Default); err != nil {
			panic(fmt.Sprintf("ir: the default of property %q: %v", prop.Name, err))
		}
		c.defaults[prop] = a
	}
	return a
}
