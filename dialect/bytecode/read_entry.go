package bytecode

import (
	"errors"
	"math"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// An entry is a stored attribute or type.
type entry struct {
	pos, end uint32
	dialect  int32
	binary   bool // otherwise it is text
	busy     bool
	decoded  int32 // its index among the file's, plus one
}

// A decoded entry is an attribute or a type. Most entries are the places of ops, which never become one.
type decoded struct {
	size
	attr ir.Attr
	typ  ir.Type
}

// A size measures an entry with all that it refers to. Entries share their parts, so a
// small file could otherwise describe a type that is too deep or too long to print.
type size struct{ depth, weight uint32 }

// A Reader reads the fields of one attribute or type. The hooks of an [Encoding] are
// given one. Its methods do not return errors: the first fault ends the whole read.
type Reader struct {
	cursor
	f *file
	size
	nesting int
}

// Context is where to intern what is read.
func (r *Reader) Context() *ir.Context { return r.f.ctx }

// Text reads a string.
func (r *Reader) Text() string {
	s := r.f.stringAt(&r.cursor, r.Uint())
	r.include(size{weight: uint32(len(s))})
	r.checkWeight()
	return s
}

// Float64 reads a float of 64 bits.
func (r *Reader) Float64() float64 { return math.Float64frombits(uint64(r.Int())) }

// Type reads a reference to a type.
func (r *Reader) Type() ir.Type {
	e := r.f.typeEntry(&r.cursor, r.Uint())
	r.include(e.size)
	r.checkWeight()
	return e.typ
}

// Attr reads a reference to an attribute.
func (r *Reader) Attr() ir.Attr { return r.attrAt(r.Uint()) }

// OptionalAttr reads a reference to an attribute, or to none.
func (r *Reader) OptionalAttr() ir.Attr {
	if i, present := r.Flagged(); present {
		return r.attrAt(i)
	}
	return nil
}

func (r *Reader) attrAt(i uint64) ir.Attr {
	e := r.f.attrEntry(&r.cursor, i)
	r.include(e.size)
	r.checkWeight()
	return e.attr
}

// loc reads a part of a location. Its weight is not checked, since locations are printed by alias.
func (r *Reader) loc() *ir.LocAttr {
	e := r.f.attrEntry(&r.cursor, r.Uint())
	r.include(e.size)
	return As[*ir.LocAttr](r, e.attr)
}

func (r *Reader) include(part size) {
	r.depth, r.weight = max(r.depth, part.depth+1), uint32(min(uint64(r.weight)+uint64(part.weight), math.MaxUint32))
	r.checkDepth(int(r.depth))
}

func (r *Reader) checkDepth(depth int) {
	if depth > ir.MaxNesting {
		r.Failf("nesting is deeper than the limit of %d", ir.MaxNesting)
	}
}

func (r *Reader) checkWeight() {
	if uint64(r.weight) > min(4<<20+64*uint64(len(r.in.data)), math.MaxUint32-1) {
		r.Failf("an attribute or type expands to more than 64 times the size of the file")
	}
}

// As returns an attribute or type that was just read as a T, and fails if it is none.
func As[T any, From interface{ String() string }](r *Reader, x From) T {
	t, ok := any(x).(T)
	if !ok {
		r.damagedf("%.60s has no place here", x.String())
	}
	return t
}

// List reads a list, and each of its items with read.
func List[T any](r *Reader, read func(*Reader) T) []T {
	list := make([]T, r.Count())
	for i := range list {
		list[i] = read(r)
	}
	return list
}

// Must returns x, and fails with err unless that is nil.
func Must[T any](r *Reader, x T, err error) T {
	if located, ok := errors.AsType[*ir.Error](err); ok {
		r.Failf("%s", located.Message)
	} else if err != nil {
		r.Failf("%v", err)
	}
	return x
}

// ParseType returns the type that text spells.
func (r *Reader) ParseType(text string) ir.Type {
	t, err := r.f.ctx.ParseType(text)
	return Must(r, t, err)
}

// ParseAttr returns the attribute that text spells.
func (r *Reader) ParseAttr(text string) ir.Attr {
	a, err := r.f.ctx.ParseAttr(text)
	return Must(r, a, err)
}

func (f *file) attrEntry(at *cursor, i uint64) *decoded {
	e := &f.attrs[at.index(i, len(f.attrs), "attribute")]
	if e.decoded == 0 {
		f.decode(e, false)
	}
	return &f.decoded[e.decoded-1]
}

func (f *file) typeEntry(at *cursor, i uint64) *decoded {
	e := &f.types[at.index(i, len(f.types), "type")]
	if e.decoded == 0 {
		f.decode(e, true)
	}
	return &f.decoded[e.decoded-1]
}

// decode borrows the file's one Reader, and gives it back as it was.
func (f *file) decode(e *entry, isType bool) {
	r, d := &f.r, &f.dialects[e.dialect]
	pos, end, outer := r.pos, r.end, r.size
	r.pos, r.end, r.size = int(e.pos), int(e.end), size{weight: e.end - e.pos}
	if e.busy {
		r.damagedf("an attribute or type contains itself")
	}
	var x decoded
	e.busy = true
	r.nesting++
	r.checkDepth(r.nesting)
	if !e.binary {
		if text := strings.TrimSuffix(r.rest(), "\x00"); isType {
			x.typ = r.ParseType(text)
		} else {
			x.attr = r.ParseAttr(text)
		}
	} else {
		code := r.Uint()
		if isType && d.encoding.ReadType != nil {
			x.typ = d.encoding.ReadType(r, code)
		} else if !isType && d.encoding.ReadAttr != nil {
			x.attr = d.encoding.ReadAttr(r, code)
		}
		if x.typ == nil && x.attr == nil {
			r.pos = int(e.pos)
			f.failUnknownCode(d, code, isType)
		}
		r.done("an attribute or type")
	}
	x.size = r.size
	f.decoded = append(roomy(f.decoded, 1), x)
	e.decoded = int32(len(f.decoded))
	r.nesting--
	r.pos, r.end, r.size = pos, end, outer
}

func (f *file) failUnknownCode(d *storedDialect, code uint64, isType bool) {
	what, remedy := "attribute", "have its producer save the program as text"
	if isType {
		what = "type"
	}
	if d.translated {
		remedy = f.translation.Unknown(f.Producer)
	} else if !d.known {
		remedy = "that dialect is not registered, so " + remedy + ", in the generic form"
	}
	f.r.Failf("the %s with code %d of dialect %.40q is unknown; %s", what, code, d.name, remedy)
}
