// Package bytecode reads and writes MLIR bytecode, versions 0 to 6.
//
// It knows only the builtin dialect. Another dialect gives its binary spellings
// in an [Encoding]; whatever has none is stored as its text, as in MLIR. A
// [Translation] describes a dialect that exists only in files, such as VHLO:
// its ops become those of registered dialects as they are read, and back.
//
// A file is a header and then sections in any order: strings; the names of
// dialects and ops; attributes and types, which refer to each other by index;
// properties; resources; and the ops. The layout is described at
// https://mlir.llvm.org/docs/BytecodeFormat/.
//
// The order of a value's uses, which a file may record, is checked and dropped,
// so that passes treat a program alike in every form.
package bytecode

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// Magic starts every bytecode file.
const Magic = "ML\xefR"

// Versions of the format, each named after what it added.
const (
	versionDialectVersions = 1
	versionIsolatedSection = 2
	versionUseOrders       = 3
	versionOptionalArgLoc  = 4
	versionProperties      = 5
	versionSegments        = 6

	// Version is the newest.
	Version = versionSegments
)

// The ids of sections.
const (
	stringSection = iota
	dialectSection
	entrySection
	entryOffsetSection
	opSection
	resourceSection
	resourceOffsetSection
	dialectVersionSection
	propertySection
	numSections

	alignedSection = 0x80 // a flag on the id
	paddingByte    = 0xCB
)

// The bits that say which parts an op has.
const (
	hasAttrs = 1 << iota
	hasResults
	hasOperands
	hasSuccessors
	hasRegions
	hasUseOrders
	hasProperties
)

// The kinds of resources.
const (
	blobResource = iota
	boolResource
	stringResource
)

const (
	builtinName = "builtin"
	castName    = "builtin.unrealized_conversion_cast"
)

// An Encoding gives the binary spellings of a dialect, which offers it as an extension. Any field may be nil.
type Encoding struct {
	// ReadType and ReadAttr read what follows the code that starts an entry. They
	// return nil for a code that they do not know.
	ReadType func(r *Reader, code uint64) ir.Type
	ReadAttr func(r *Reader, code uint64) ir.Attr
	// WriteType and WriteAttr write a code and its fields, or write nothing and return false.
	WriteType func(w *Writer, t ir.Type) bool
	WriteAttr func(w *Writer, a ir.Attr) bool

	// LaterProps lists, by the op's full name and oldest first, the optional properties
	// that an op has gained over time. A file holds an op's properties without their
	// names, so their number tells which its producer knew. We write those of such an op
	// with their names, among its attributes, where readers of every age find them.
	LaterProps map[string][]string
}

// ExtendsDialect implements [ir.Extension].
func (*Encoding) ExtendsDialect() {}

// A Translation is a dialect that exists only in files. Its types and
// attributes are other spellings of registered ones, and so are its ops.
// Where its ops meet others, a file has a cast, which reading removes.
type Translation struct {
	Dialect string
	// Encoding spells the types and attributes of translated ops. What it
	// declines to write keeps its own spelling.
	Encoding

	// ReadOp describes a stored op, named without its dialect. It returns nil for one that it does not know.
	ReadOp func(name string) *OpReader
	// WriteOp describes how to store a kind of op. It returns nil for one that stays as it is.
	WriteOp func(def *ir.OpDef) (*OpWriter, error)
	// Unknown completes the error for what a file holds and the translation does not know.
	Unknown func(producer string) string
}

// An OpReader turns a stored op into a registered one.
type OpReader struct {
	// Props names the stored properties, in order. None is optional.
	Props []string
	// Name is the registered op's, given the op around it.
	Name func(parent *ir.OpDef) string
	// Attrs turns the stored properties and attributes into the op's. It may reuse the slice.
	Attrs func(stored []ir.NamedAttr) ([]ir.NamedAttr, error)
}

// An OpWriter turns a registered op into a stored one.
type OpWriter struct {
	// Name has no dialect. Props is as in [OpReader].
	Name  string
	Props []string
	// Attrs turns the op's properties and attributes into the stored ones. It may reuse the slice.
	Attrs func(attrs []ir.NamedAttr) ([]ir.NamedAttr, error)
	// Check, if set, refuses an op for what its attributes do not show.
	Check func(op ir.Op) error
}

// encodingOf returns that of a dialect, which may be nil. The result never is.
func encodingOf(d *ir.Dialect) *Encoding {
	for i := 0; d != nil && i < len(d.Extensions); i++ {
		if e, ok := d.Extensions[i].(*Encoding); ok {
			return e
		}
	}
	return &Encoding{}
}

// A storedProp is a place in the record of an op's properties.
type storedProp struct {
	name     string
	optional bool
	groups   int // if it lists the sizes of variadic groups, which have a spelling of their own
}

func (p storedProp) segments() bool { return p.groups > 0 }

// layoutOf lists the properties of a registered op as a file holds them: by name.
// later is from [Encoding.LaterProps], of which the producer knew the first few.
func layoutOf(def *ir.OpDef, later []string, known int) []storedProp {
	var layout []storedProp
	for _, p := range def.Props {
		// Only an op with several groups lists their sizes, although its row may show them as one.
		switch {
		case p.Name == "operandSegmentSizes":
			layout = append(layout, storedProp{name: p.Name, groups: max(len(def.Operands), 2)})
		case p.Name == "resultSegmentSizes":
			layout = append(layout, storedProp{name: p.Name, groups: max(len(def.Results), 2)})
		case !slices.Contains(later, p.Name):
			layout = append(layout, storedProp{name: p.Name, optional: p.Optional || p.Default != ""})
		}
	}
	for _, name := range later[:known] {
		layout = append(layout, storedProp{name: name, optional: true})
	}
	slices.SortFunc(layout, func(a, b storedProp) int { return strings.Compare(a.name, b.name) })
	return layout
}

func requiredProps(names []string) []storedProp {
	layout := make([]storedProp, len(names))
	for i, name := range names {
		layout[i].name = name
	}
	return layout
}

// A failure unwinds a reader or a writer.
type failure struct{ err error }
