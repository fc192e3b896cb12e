package bytecode

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A spelling is one of the ways in which a file may hold an attribute or a type.
type spelling uint8

const (
	native     spelling = iota
	translated          // by the Translation, if it can
	// opDict is for the attributes of a translated op: a builtin dictionary of translated values.
	opDict
)

// A Writer writes the fields of one attribute or type. The hooks of an [Encoding] are
// given one. Its methods do not return errors: the first fault ends the whole write.
//
// What an entry refers to is written when it is first met, in the middle of that entry.
// So buf is a stack of unfinished entries, and each moves to its table once it is whole.
type Writer struct {
	m    *ir.Module
	opts WriteOptions
	rope
	spelling spelling

	attrs, types      table
	strings, dialects numbering[string]
	resources         numbering[ir.Resource]
	declared          map[string]ir.Resource // the resources without data
	unknownLoc        *ir.LocAttr
	lastFile          *ir.StringAttr
}

// A rope is bytes with large blobs between them, which it does not copy.
type rope struct {
	buf   []byte
	blobs []placedBlob
}

type placedBlob struct {
	at   int // in buf
	data []byte
}

func (r *rope) pieces() (pieces [][]byte) {
	start := 0
	for _, b := range r.blobs {
		pieces, start = append(pieces, r.buf[start:b.at], b.data), b.at
	}
	return append(pieces, r.buf[start:])
}

// A table holds the finished attributes, or types.
type table struct {
	rope
	groupedList             // of sizes
	indices     [3][]uint32 // plus one, by spelling and id
}

func (t *table) lookup(s spelling, id int) (int, bool) {
	if known := t.indices[s]; id < len(known) && known[id] != 0 {
		return int(known[id] - 1), true
	}
	return 0, false
}

func (t *table) remember(s spelling, id, index int) int {
	if known := t.indices[s]; id >= len(known) {
		t.indices[s] = append(known, make([]uint32, 2*id+1-len(known))...)
	}
	t.indices[s][id] = uint32(index + 1)
	return index
}

// Context is that of the module being written.
func (w *Writer) Context() *ir.Context { return w.m.Context() }

// Failf ends the write with an error at the op being written.
func (w *Writer) Failf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

// Uint writes an unsigned integer.
func (w *Writer) Uint(v uint64) *Writer {
	w.buf = appendUint(w.buf, v)
	return w
}

// Count writes the length of a list.
func (w *Writer) Count(n int) *Writer { return w.Uint(uint64(n)) }

// Int writes a signed integer.
func (w *Writer) Int(v int64) *Writer { return w.Uint(uint64(v<<1 ^ v>>63)) }

// Flagged writes an unsigned integer with a flag in its lowest bit.
func (w *Writer) Flagged(v uint64, flag bool) *Writer { return w.Uint(flagged(v, flag)) }

// Bool writes a boolean of one byte.
func (w *Writer) Bool(v bool) *Writer {
	w.buf = append(w.buf, byte(flagged(0, v)))
	return w
}

// Float64 writes a float of 64 bits.
func (w *Writer) Float64(v float64) *Writer { return w.Int(int64(math.Float64bits(v))) }

// Ints writes a list of signed integers.
func (w *Writer) Ints(values []int64) *Writer {
	return WriteList(w, values, (*Writer).Int)
}

// Text writes a string.
func (w *Writer) Text(s string) *Writer { return w.Count(w.strings.index(s)) }

// Blob writes bytes, which must not change until the write is over.
func (w *Writer) Blob(data []byte) *Writer {
	if w.Count(len(data)); len(data) < 4<<10 {
		w.buf = append(w.buf, data...)
	} else {
		w.blobs = append(w.blobs, placedBlob{len(w.buf), data})
	}
	return w
}

// Type writes a reference to a type.
func (w *Writer) Type(t ir.Type) *Writer { return w.Count(w.typeIndex(t, w.spelling)) }

// Types writes a list of references to types.
func (w *Writer) Types(types []ir.Type) *Writer { return WriteList(w, types, (*Writer).Type) }

// Attr writes a reference to an attribute.
func (w *Writer) Attr(a ir.Attr) *Writer { return w.Count(w.attrIndex(a, w.spelling)) }

// Attrs writes a list of references to attributes.
func (w *Writer) Attrs(attrs []ir.Attr) *Writer { return WriteList(w, attrs, (*Writer).Attr) }

// OptionalAttr writes a reference to an attribute, or to none for nil.
func (w *Writer) OptionalAttr(a ir.Attr) *Writer {
	if a == nil {
		return w.Uint(0)
	}
	return w.Flagged(uint64(w.attrIndex(a, w.spelling)), true)
}

// WriteList writes a list, and each of its items with write.
func WriteList[T any](w *Writer, list []T, write func(*Writer, T) *Writer) *Writer {
	w.Count(len(list))
	for _, x := range list {
		write(w, x)
	}
	return w
}

func (w *Writer) typeIndex(t ir.Type, s spelling) int {
	if i, ok := w.types.lookup(s, t.ID()); ok {
		return i
	}
	return w.types.remember(s, t.ID(), newEntry(w, &w.types, t, s, writeBuiltinType, w.typeIndex,
		func(e *Encoding) func(*Writer, ir.Type) bool { return e.WriteType }))
}

func (w *Writer) attrIndex(a ir.Attr, s spelling) int {
	id := a.ID()
	if i, ok := w.attrs.lookup(s, id); ok {
		return i
	} else if s != opDict {
		return w.attrs.remember(s, id, newEntry(w, &w.attrs, a, s, writeBuiltinAttr, w.attrIndex,
			func(e *Encoding) func(*Writer, ir.Attr) bool { return e.WriteAttr }))
	}
	start, entries := len(w.buf), a.(*ir.DictAttr).Entries()
	w.Uint(dictCode).Count(len(entries))
	for _, e := range entries {
		w.Count(w.attrIndex(w.Context().StringAttr(e.Name), native)).Count(w.attrIndex(e.Value, translated))
	}
	return w.attrs.remember(s, id, w.finishEntry(&w.attrs, start, builtinIndex, true))
}

// builtinIndex is the number of the builtin dialect, which is listed first.
const builtinIndex = 0

// newEntry adds the attribute or type x to t, and returns its index. hook picks an encoding's writer for its kind.
func newEntry[T fmt.Stringer](w *Writer, t *table, x T, s spelling, builtin func(*Writer, T) bool,
	index func(T, spelling) int, hook func(*Encoding) func(*Writer, T) bool) int {
	start, outer := len(w.buf), w.spelling
	w.spelling = s
	dialect, binary := builtinIndex, true
	if s == translated {
		if write := hook(&w.opts.Translation.Encoding); write == nil || !write(w, x) {
			w.spelling = outer
			return index(x, native)
		}
		dialect = w.dialects.index(w.opts.Translation.Dialect)
	} else if !builtin(w, x) {
		text := x.String()
		name := dialectOf(text)
		dialect = w.dialects.index(name)
		if write := hook(encodingOf(w.Context().Registry().DialectOf(name + ".x"))); write == nil || !write(w, x) {
			w.buf, binary = append(append(w.buf, text...), 0), false
		}
	}
	w.spelling = outer
	return w.finishEntry(t, start, dialect, binary)
}

// dialectOf finds the dialect in the text of an attribute or type.
func dialectOf(text string) string {
	if end := strings.IndexAny(text, ".<"); end > 1 && (text[0] == '#' || text[0] == '!') {
		return text[1:end]
	}
	return builtinName
}

// finishEntry moves what was written since start to t.
func (w *Writer) finishEntry(t *table, start, dialect int, binary bool) int {
	size, first := len(w.buf)-start, len(w.blobs)
	for first > 0 && w.blobs[first-1].at > start { // a blob follows its length, so one at start is an outer entry's
		first--
	}
	for _, b := range w.blobs[first:] {
		t.blobs, size = append(t.blobs, placedBlob{b.at - start + len(t.buf), b.data}), size+len(b.data)
	}
	t.buf = append(roomy(t.buf, len(w.buf)-start), w.buf[start:]...)
	w.buf, w.blobs = w.buf[:start], w.blobs[:first]
	return t.add(dialect, flagged(uint64(size), binary))
}

// roomy makes room for n more items by doubling. By itself, append grows a long slice by too little.
func roomy[T any](buf []T, n int) []T {
	if cap(buf)-len(buf) < n {
		return slices.Grow(buf, max(n, len(buf)))
	}
	return buf
}

// locIndex is the index of the written location or else, as in MLIR, of the place in the input.
func (w *Writer) locIndex(loc ir.Loc) int {
	if written := w.m.Written(loc); written != nil {
		return w.attrIndex(written, native)
	}
	pos := w.m.Position(loc)
	if pos.Line == 0 {
		return w.attrIndex(w.unknownLoc, native)
	}
	start := len(w.buf)
	w.Uint(fileLocCode).fileName(pos.File).Count(pos.Line).Count(pos.Col)
	return w.finishEntry(&w.attrs, start, builtinIndex, true)
}
