package bytecode

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// An opPrinter writes the op section. Values are numbered as [opParser] describes.
//
// With a Translation, a value's type has the spelling of the op that defines it, or whose
// block it is an argument of. A user of the other spelling gets a cast just before it.
type opPrinter struct {
	w   *Writer
	buf []byte
	op  ir.Op // being written

	numbers []valueNumber // by id
	kinds   []*opKind     // by kind
	names   groupedList
	cast    int // the index of its name, plus one

	stored     map[ir.Template]storedOp
	records    []byte
	attrs      []ir.NamedAttr // scratch
	numRecords int
}

type valueNumber struct {
	n        uint32
	spelling spelling
}

// An opKind says how ops of one name are stored.
type opKind struct {
	name     int
	spelling spelling
	layout   []storedProp // nil if the properties go among the attributes
	writer   *OpWriter

	last       ir.Template // spares most ops a look-up
	lastStored storedOp
}

// A storedOp has the indices, plus one, of an op's dictionary and of its record of properties.
type storedOp struct{ attrs, props int }

func (p *opPrinter) uint(v int) { p.buf = appendUint(p.buf, uint64(v)) }

func (p *opPrinter) root() {
	p.buf = make([]byte, 0, 16*p.w.m.NumOpIDs())
	p.uint(int(flagged(1, false)))
	p.writeOp(p.w.m.Op(), &regionState{})
}

func (p *opPrinter) kindOf(op ir.Op) *opKind {
	k := op.Kind()
	if k >= len(p.kinds) {
		p.kinds = append(p.kinds, make([]*opKind, k+1-len(p.kinds))...)
	}
	if p.kinds[k] == nil {
		p.op = op
		p.kinds[k] = p.newKind(op.Def())
	}
	return p.kinds[k]
}

func (p *opPrinter) newKind(def *ir.OpDef) *opKind {
	k := &opKind{}
	dialect, name, _ := strings.Cut(def.Name, ".")
	if t := p.w.opts.Translation; t != nil {
		var err error
		if k.writer, err = t.WriteOp(def); err != nil {
			panic(failure{err})
		} else if k.writer != nil {
			dialect, name, k.spelling, k.layout = t.Dialect, k.writer.Name, translated, requiredProps(k.writer.Props)
		}
	}
	if name == "" {
		p.w.Failf("bytecode cannot hold an op whose name has no dialect; call it \"my.%s\"", strings.TrimSuffix(def.Name, "."))
	}
	if k.writer == nil && encodingOf(p.w.Context().Registry().DialectOf(def.Name)).LaterProps[def.Name] == nil {
		k.layout = layoutOf(def, nil, 0)
	}
	if p.w.opts.Version < versionProperties || slices.ContainsFunc(k.layout, storedProp.segments) {
		k.layout = nil
	}
	k.name = p.addName(dialect, name, def.Traits&ir.Unregistered == 0)
	return k
}

func (p *opPrinter) addName(dialect, name string, registered bool) int {
	// Two ops may be stored under one name, which a file may list twice.
	return p.names.add(p.w.dialects.index(dialect), p.w.flaggedSince(versionProperties, p.w.strings.index(name), registered))
}

// store writes the properties and attributes of op, the first time that they are met.
func (p *opPrinter) store(op ir.Op, k *opKind) (s storedOp) {
	w, props, attrs := p.w, op.Props().Entries(), op.Attrs().Entries()
	var record []byte
	if op.Is(ir.Unregistered) && len(props) > 0 {
		if w.opts.Version < versionProperties {
			w.Failf("an unregistered op keeps its properties only from version %d of bytecode on; write that or a later one", versionProperties)
		}
		record, props = appendUint(nil, uint64(w.attrIndex(op.Props(), native))), nil
	}
	attrs = append(append(p.attrs[:0], props...), attrs...)
	if k.layout == nil && k.writer == nil {
		// A reader that knows such a property fills it in, and an older one would keep it as an attribute.
		attrs = slices.DeleteFunc(attrs, func(a ir.NamedAttr) bool {
			prop := op.Def().Prop(a.Name)
			return prop != nil && !prop.Optional && prop.Default != "" && prop.Default == a.Value.String()
		})
	} else if k.writer != nil {
		var err error
		if attrs, err = k.writer.Attrs(attrs); err != nil {
			panic(failure{err})
		}
	}
	for _, prop := range k.layout {
		i := slices.IndexFunc(attrs, func(a ir.NamedAttr) bool { return a.Name == prop.name })
		switch {
		case i < 0 && !prop.optional:
			w.Failf("property %q is missing", prop.name)
		case i < 0:
			record = appendUint(record, 0)
			continue
		case prop.optional:
			record = appendUint(record, flagged(uint64(w.attrIndex(attrs[i].Value, k.spelling)), true))
		default:
			record = appendUint(record, uint64(w.attrIndex(attrs[i].Value, k.spelling)))
		}
		attrs = slices.Delete(attrs, i, i+1)
	}
	if record != nil {
		p.records = append(appendUint(p.records, uint64(len(record))), record...)
		p.numRecords++
		s.props = p.numRecords
	}
	dict := op.Attrs()
	if !slices.Equal(attrs, dict.Entries()) {
		dict = w.Context().DictAttr(attrs)
	}
	if len(attrs) > 0 && k.spelling == translated {
		s.attrs = w.attrIndex(dict, opDict) + 1
	} else if len(attrs) > 0 {
		s.attrs = w.attrIndex(dict, native) + 1
	}
	p.attrs = attrs
	return s
}

// A regionState follows the numbers of a region's values while it is written.
type regionState struct {
	next, end int // the next value's, and the first of a nested region
	blocks    map[ir.Block]int
}

// casts counts the operands of op whose spelling is not s.
func (p *opPrinter) casts(op ir.Op, s spelling) (n int) {
	if p.w.opts.Translation == nil {
		return 0
	}
	for i := range op.NumOperands() {
		if p.numbers[op.Operand(i).ID()].spelling != s {
			n++
		}
	}
	return n
}

// number gives the values of r their numbers from first on. It counts them, and the ops of each block.
func (p *opPrinter) number(r ir.Region, s spelling, first int) (values int, ops []int) {
	// An operand may be defined further down, so spellings come first.
	for b := 0; p.w.opts.Translation != nil && b < r.NumBlocks(); b++ {
		for i := range r.Block(b).NumArgs() {
			p.numbers[r.Block(b).Arg(i).ID()].spelling = s
		}
		for op := r.Block(b).First(); op.Valid(); op = op.Next() {
			for i := range op.NumResults() {
				p.numbers[op.Result(i).ID()].spelling = p.kindOf(op).spelling
			}
		}
	}
	next, ops := uint32(first), make([]int, r.NumBlocks())
	for b := range ops {
		for i := range r.Block(b).NumArgs() {
			p.numbers[r.Block(b).Arg(i).ID()].n = next
			next++
		}
		for op := r.Block(b).First(); op.Valid(); op = op.Next() {
			casts := p.casts(op, p.kindOf(op).spelling)
			ops[b], next = ops[b]+casts+1, next+uint32(casts)
			for i := range op.NumResults() {
				p.numbers[op.Result(i).ID()].n = next
				next++
			}
		}
	}
	return int(next) - first, ops
}

func (p *opPrinter) region(r ir.Region, s spelling, first int) {
	if p.uint(r.NumBlocks()); r.NumBlocks() == 0 {
		return
	}
	values, ops := p.number(r, s, first)
	p.uint(values)
	state := regionState{next: first, end: first + values}
	for i, n := range ops {
		b := r.Block(i)
		if p.uint(int(flagged(uint64(n), b.NumArgs() > 0))); b.NumArgs() > 0 {
			p.op = r.Parent()
			p.args(b, s)
		}
		state.next += b.NumArgs()
		for op := b.First(); op.Valid(); op = op.Next() {
			p.writeOp(op, &state)
		}
	}
}

func (p *opPrinter) args(b ir.Block, s spelling) {
	p.uint(b.NumArgs())
	for i := range b.NumArgs() {
		p.uint(int(p.w.flaggedSince(versionOptionalArgLoc, p.w.typeIndex(b.Arg(i).Type(), s), true)))
		p.uint(p.w.locIndex(b.Arg(i).Loc()))
	}
	if p.w.opts.Version >= versionUseOrders {
		p.buf = append(p.buf, 0)
	}
}

func (p *opPrinter) writeCasts(op ir.Op, s spelling, loc int, state *regionState) {
	for i := range op.NumOperands() {
		v := op.Operand(i)
		if from := p.numbers[v.ID()]; from.spelling != s {
			if p.cast == 0 {
				p.cast = p.addName(builtinName, strings.TrimPrefix(castName, builtinName+"."), true) + 1
			}
			p.uint(p.cast - 1)
			p.buf = append(p.buf, hasResults|hasOperands)
			for _, field := range [...]int{loc, 1, p.w.typeIndex(v.Type(), s), 1, int(from.n)} {
				p.uint(field)
			}
			state.next++
		}
	}
}

func (p *opPrinter) writeOp(op ir.Op, state *regionState) {
	k := p.kindOf(op)
	p.op = op
	if k.writer != nil && k.writer.Check != nil {
		if err := k.writer.Check(op); err != nil {
			panic(failure{err})
		}
	}
	if key := op.Template(); key != k.last {
		s, ok := p.stored[key]
		if !ok {
			s = p.store(op, k)
			p.stored[key] = s
		}
		k.last, k.lastStored = key, s
	}
	loc, cast := p.w.locIndex(op.Loc()), state.next
	if p.w.opts.Translation != nil {
		p.writeCasts(op, k.spelling, loc, state)
	}
	state.next += op.NumResults()

	p.uint(k.name)
	maskAt, mask := len(p.buf), byte(0)
	p.buf = append(p.buf, 0)
	p.uint(loc)
	if i := k.lastStored.attrs; i != 0 {
		mask |= hasAttrs
		p.uint(i - 1)
	}
	if i := k.lastStored.props; i != 0 {
		mask |= hasProperties
		p.uint(i - 1)
	}
	if n := op.NumResults(); n > 0 {
		mask |= hasResults
		p.uint(n)
		for i := range n {
			p.uint(p.w.typeIndex(op.Result(i).Type(), k.spelling))
		}
	}
	if n := op.NumOperands(); n > 0 {
		mask |= hasOperands
		p.uint(n)
		for i := range n {
			if v := p.numbers[op.Operand(i).ID()]; v.spelling == k.spelling {
				p.uint(int(v.n))
			} else {
				p.uint(cast)
				cast++
			}
		}
	}
	if (op.Def().Successors != 0 || op.Is(ir.Unregistered)) && len(op.Successors()) > 0 {
		mask |= hasSuccessors
		p.successors(op, state)
	}
	if op.NumRegions() > 0 {
		mask |= hasRegions
		p.regions(op, k.spelling, state.end)
	}
	p.buf[maskAt] = mask
}

func (p *opPrinter) successors(op ir.Op, state *regionState) {
	if state.blocks == nil {
		state.blocks = map[ir.Block]int{}
		for i, b := range op.Block().Region().Blocks() {
			state.blocks[b] = i
		}
	}
	p.uint(len(op.Successors()))
	for _, b := range op.Successors() {
		p.uint(state.blocks[b])
	}
}

func (p *opPrinter) regions(op ir.Op, s spelling, first int) {
	isolated := op.Is(ir.Isolated)
	if p.uint(int(flagged(uint64(op.NumRegions()), isolated))); isolated {
		first = 0
	}
	// The size of a section is known only afterwards, so it takes the five bytes of a large one.
	const sizeBytes = 5
	start := 0
	if isolated && p.w.opts.Version >= versionIsolatedSection {
		p.buf = append(append(p.buf, opSection), make([]byte, sizeBytes)...)
		start = len(p.buf)
	}
	for i := range op.NumRegions() {
		p.region(op.Region(i), s, first)
	}
	if start != 0 {
		size := (uint64(len(p.buf)-start)<<1 | 1) << (sizeBytes - 1)
		for i := range sizeBytes {
			p.buf[start-sizeBytes+i] = byte(size >> (8 * i))
		}
	}
}
