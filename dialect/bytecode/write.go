package bytecode

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// WriteOptions say what kind of file to write.
type WriteOptions struct {
	Header
	// Translation, if set, stores the ops that it knows in its dialect.
	Translation *Translation
	// NoRanges cuts each range in a file to its start, for readers from before LLVM 20.
	NoRanges bool
}

// Write writes m, which must verify. An op without a written location gets its place in the
// text that it was parsed from. Nothing is written if m cannot be stored. It interns
// attributes, so it counts as a write to m's Context.
func Write(out io.Writer, m *ir.Module, opts WriteOptions) (err error) {
	if opts.Version < 0 || opts.Version > Version {
		return fmt.Errorf("bytecode has the versions 0 to %d, not %d", Version, opts.Version)
	} else if strings.Contains(opts.Producer, "\x00") {
		return fmt.Errorf("the name of a producer cannot hold a NUL: %q", opts.Producer)
	}
	w := &Writer{m: m, opts: opts, unknownLoc: m.Context().LocAttr(ir.LocParts{})}
	w.dialects.index(builtinName)
	p := opPrinter{w: w, numbers: make([]valueNumber, m.NumValueIDs()), stored: map[ir.Template]storedOp{}, op: m.Op()}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = p.op.Errorf("%w", r.err)
		default:
			err = p.op.Errorf("internal error: %v", r)
		}
	}()
	p.root()
	return w.assemble(out, &p)
}

// A numbering gives each distinct value the next index.
type numbering[T comparable] struct {
	list    []T
	indices map[T]int
}

func (n *numbering[T]) index(x T) int {
	i, ok := n.indices[x]
	if !ok {
		if n.indices == nil {
			n.indices = map[T]int{}
		}
		i, n.indices[x], n.list = len(n.list), len(n.list), append(n.list, x)
	}
	return i
}

// A section is its content in pieces, so that large constants need not be joined.
type section struct {
	id        byte
	pieces    [][]byte
	alignment uint64
}

func (s section) size() (n int) {
	for _, piece := range s.pieces {
		n += len(piece)
	}
	return n
}

func padding(offset int, alignment uint64) []byte {
	return bytes.Repeat([]byte{paddingByte}, int(-uint64(offset)&(alignment-1)))
}

func (w *Writer) assemble(out io.Writer, p *opPrinter) error {
	offsets := appendUint(appendUint(nil, uint64(w.attrs.count)), uint64(w.types.count))
	resourceOffsets, resources := w.resourceSections()
	sections := []section{
		{id: dialectSection, pieces: [][]byte{w.names(&p.names)}},
		{id: entryOffsetSection, pieces: [][]byte{offsets, w.attrs.finish(), w.types.finish()}},
		{id: entrySection, pieces: append(w.attrs.pieces(), w.types.pieces()...)},
		{id: opSection, pieces: [][]byte{p.buf}},
		resourceOffsets, resources,
		{id: stringSection, pieces: w.stringPieces()}, // last, as the others add to it
	}
	if w.opts.Version >= versionProperties {
		sections = append(sections, section{id: propertySection, pieces: [][]byte{appendUint(nil, uint64(p.numRecords)), p.records}})
	}
	buffered := bufio.NewWriterSize(out, 64<<10)
	offset := 0
	put := func(data []byte) {
		buffered.Write(data) // Flush reports the error
		offset += len(data)
	}
	put(append(append(appendUint([]byte(Magic), uint64(w.opts.Version)), w.opts.Producer...), 0))
	for _, s := range sections {
		if s.alignment > 1 {
			put(appendUint(appendUint([]byte{s.id | alignedSection}, uint64(s.size())), s.alignment))
			put(padding(offset, s.alignment))
		} else {
			put(appendUint([]byte{s.id}, uint64(s.size())))
		}
		for _, piece := range s.pieces {
			put(piece)
		}
	}
	return buffered.Flush()
}

// names lists the dialects, and then the op names.
func (w *Writer) names(ops *groupedList) []byte {
	buf := appendUint(nil, uint64(len(w.dialects.list)))
	for _, name := range w.dialects.list {
		buf = appendUint(buf, w.flaggedSince(versionDialectVersions, w.strings.index(name), false))
	}
	if w.opts.Version >= versionOptionalArgLoc {
		buf = appendUint(buf, uint64(ops.count))
	}
	return append(buf, ops.finish()...)
}

// flaggedSince is i, with a flag if the file's version has it.
func (w *Writer) flaggedSince(version, i int, flag bool) uint64 {
	if w.opts.Version < version {
		return uint64(i)
	}
	return flagged(uint64(i), flag)
}

func (w *Writer) stringPieces() [][]byte {
	sizes, total := appendUint(nil, uint64(len(w.strings.list))), 0
	for _, s := range slices.Backward(w.strings.list) {
		sizes, total = appendUint(sizes, uint64(len(s)+1)), total+len(s)+1
	}
	data := make([]byte, 0, total)
	for _, s := range w.strings.list {
		data = append(append(data, s...), 0)
	}
	return [][]byte{sizes, data}
}

// resourceIndex numbers r. All that were elided share one entry.
func (w *Writer) resourceIndex(r ir.Resource) int {
	if data, _ := r.Data(); data == nil {
		if w.declared == nil {
			w.declared = map[string]ir.Resource{}
		}
		if first, ok := w.declared[r.Name()]; ok {
			r = first
		}
		w.declared[r.Name()] = r
	}
	return w.resources.index(r)
}

func (w *Writer) resourceSections() (offsets, data section) {
	list, size := appendUint(nil, 0), 0 // no other tool has any
	if len(w.resources.list) > 0 {
		list = appendUint(appendUint(list, uint64(w.dialects.index(builtinName))), uint64(len(w.resources.list)))
	}
	data.id = resourceSection
	taken := map[string]bool{}
	for i, r := range w.resources.list {
		name, start := r.Name(), size
		for taken[name] { // by a resource from another file
			name = fmt.Sprintf("%s_%d", name, i)
		}
		taken[name] = true
		if blob, stated := r.Data(); blob != nil {
			alignment := uint64(max(stated, 1))
			if alignment&(alignment-1) != 0 || alignment > maxAlignment {
				w.Failf("resource %q has the alignment %d; make that a power of two, up to %d", name, alignment, maxAlignment)
			}
			head := appendUint(appendUint(nil, alignment), uint64(len(blob)))
			head = append(head, padding(size+len(head), alignment)...)
			data.pieces, data.alignment, size = append(data.pieces, head, blob), max(data.alignment, alignment), size+len(head)+len(blob)
		}
		list = append(appendUint(appendUint(list, uint64(w.strings.index(name))), uint64(size-start)), blobResource)
	}
	return section{id: resourceOffsetSection, pieces: [][]byte{list}}, data
}

// maxAlignment bounds the padding before a resource.
const maxAlignment = 1 << 16

// A groupedList is a list of integers that each belong to a dialect. It is
// stored as runs: a dialect, a count and the integers.
type groupedList struct {
	count     int
	done, run []byte
	dialect   int
	runLength int
}

// add returns the index of the new item.
func (g *groupedList) add(dialect int, item uint64) int {
	if dialect != g.dialect {
		g.finish()
	}
	g.dialect, g.run = dialect, appendUint(g.run, item)
	g.runLength++
	g.count++
	return g.count - 1
}

// finish ends the current run, and returns all.
func (g *groupedList) finish() []byte {
	if g.runLength > 0 {
		g.done = append(appendUint(appendUint(g.done, uint64(g.dialect)), uint64(g.runLength)), g.run...)
		g.run, g.runLength = g.run[:0], 0
	}
	return g.done
}
