package bytecode

import (
	"cmp"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// An opName is an entry of the file's table of op names.
type opName struct {
	name          string
	dialect       *storedDialect
	wasRegistered bool         // for the producer
	reader        *OpReader    // if it is translated
	layout        []storedProp // of the reader

	// last spares most ops the look-up of their template.
	last         templateKey
	lastTemplate ir.Template
}

// A templateKey is all that an op's template depends on. Indices are plus one, and 0 if absent.
type templateKey struct{ name, props, attrs, parent int32 }

// An opParser reads the op section.
//
// Operands are numbers. The values that a region defines directly are numbered in
// order, after those of the regions around it, and from 0 inside an isolated op.
// So values is a stack, with a stretch for each open region.
type opParser struct {
	*file
	cursor
	values    []ir.Value
	base      int // where the numbers of the innermost isolated op start
	next      int // the place of the next value to be defined
	blocks    []ir.Block
	depth     int
	unclaimed int      // bytes of the section that no block or value has claimed yet
	forward   ir.Block // its arguments stand for values that are used before their definition
	dropCasts bool

	templates map[templateKey]ir.Template
	layouts   map[*ir.OpDef][][]storedProp
	named     []ir.NamedAttr
	operands  []ir.Value
	results   []ir.Type
}

func (f *file) readOps(c cursor) {
	p := opParser{
		file: f, cursor: c, unclaimed: c.end - c.pos, templates: map[templateKey]ir.Template{}, layouts: map[*ir.OpDef][][]storedProp{},
		dropCasts: slices.ContainsFunc(f.dialects, func(d storedDialect) bool { return d.translated }),
	}
	p.block(f.m.Body())
	p.done("the ops")
	f.m.Unwrap()
}

// claim reads how many blocks or values a region has. Each takes at least one byte that is its alone.
func (p *opParser) claim() int {
	n := p.Count()
	if p.unclaimed -= n; p.unclaimed < 0 {
		p.damagedf("the regions announce more blocks and values than the file can hold")
	}
	return n
}

func (p *opParser) region(r ir.Region) {
	blocks := make([]ir.Block, p.claim())
	if len(blocks) == 0 {
		return
	}
	outerBlocks, outerNext, start := p.blocks, p.next, len(p.values)
	p.blocks, p.next, p.values = blocks, start, append(p.values, make([]ir.Value, p.claim())...)
	for i := range blocks {
		blocks[i] = r.AddBlock(nil)
	}
	for _, b := range blocks {
		p.block(b)
	}
	if slices.ContainsFunc(p.values[p.next:], ir.Value.Valid) {
		p.damagedf("a value is used but never defined")
	}
	p.blocks, p.next, p.values = outerBlocks, outerNext, p.values[:start]
}

func (p *opParser) define(v ir.Value) {
	if p.next == len(p.values) {
		p.damagedf("a region defines more values than it announced")
	}
	if standIn := p.values[p.next]; standIn.Valid() {
		standIn.ReplaceUses(v)
	}
	p.values[p.next] = v
	p.next++
}

func (p *opParser) operand() ir.Value {
	v := &p.values[p.base+p.index(p.Uint(), len(p.values)-p.base, "value")]
	if !v.Valid() {
		if !p.forward.Valid() {
			p.forward = p.m.NewRegion().AddBlock(nil)
		}
		*v = p.forward.AddArg(p.ctx.NoneType(), ir.Loc{})
	}
	return *v
}

func (p *opParser) loc() ir.Loc {
	i := p.Uint()
	if e := &p.attrs[p.index(i, len(p.attrs), "attribute")]; e.binary && p.dialects[e.dialect].name == builtinName {
		if c := (cursor{p.in, int(e.pos), int(e.end)}); c.Uint() == fileLocCode {
			file, isString := p.attrEntry(&c, c.Uint()).attr.(*ir.StringAttr)
			if line, col := c.Uint(), c.Uint(); isString && !c.more() && line > 0 && line|col <= math.MaxInt32 {
				return p.m.NewPlace(ir.Position{File: file.Value(), Line: int(line), Col: int(col)})
			}
		}
	}
	loc, ok := p.attrEntry(&p.cursor, i).attr.(*ir.LocAttr)
	if !ok {
		p.damagedf("a location is expected here")
	}
	return ir.Loc{}.With(loc)
}

func (p *opParser) block(b ir.Block) {
	ops, hasArgs := p.Flagged()
	if hasArgs {
		for range p.Count() {
			i, hasLoc := p.flaggedSince(&p.cursor, versionOptionalArgLoc, true)
			t, loc := p.typeEntry(&p.cursor, i).typ, ir.Loc{}
			if hasLoc {
				loc = p.loc()
			}
			p.define(b.AddArg(t, loc))
		}
		if p.Version >= versionUseOrders && p.Bool() {
			p.skipUseOrders(b.NumArgs())
		}
	}
	parent := b.Parent()
	for range p.fitting(ops) {
		p.op(b, parent)
	}
}

// skipUseOrders passes the permutations of the uses of some among n values.
func (p *opParser) skipUseOrders(n int) {
	lists := 1
	if n != 1 {
		lists = p.Count()
	}
	for range lists {
		if n != 1 {
			p.index(p.Uint(), n, "value")
		}
		length, _ := p.Flagged()
		for range p.fitting(length) {
			p.Uint()
		}
	}
}

func (p *opParser) op(b ir.Block, parent ir.Op) {
	key := templateKey{name: int32(p.index(p.Uint(), len(p.names), "op name")) + 1}
	name, mask, loc := &p.names[key.name-1], p.byte(), p.loc()
	if mask&hasAttrs != 0 {
		key.attrs = int32(p.index(p.Uint(), len(p.attrs), "attribute")) + 1
	}
	if mask&hasProperties != 0 {
		key.props = int32(p.index(p.Uint(), len(p.properties), "record of properties")) + 1
	}
	if name.reader != nil {
		key.parent = int32(parent.Kind())
	}
	if name.last != key {
		t, ok := p.templates[key]
		if !ok {
			t = p.template(name, key, parent, loc)
			p.templates[key] = t
		}
		name.last, name.lastTemplate = key, t
	}

	p.results, p.operands = p.results[:0], p.operands[:0]
	if mask&hasResults != 0 {
		for range p.Count() {
			p.results = append(p.results, p.typeEntry(&p.cursor, p.Uint()).typ)
		}
	}
	if mask&hasOperands != 0 {
		for range p.Count() {
			p.operands = append(p.operands, p.operand())
		}
	}
	var successors []ir.Block
	if mask&hasSuccessors != 0 {
		for range p.Count() {
			successors = append(successors, p.blocks[p.index(p.Uint(), len(p.blocks), "block")])
		}
	}
	if mask&hasUseOrders != 0 {
		p.skipUseOrders(len(p.results))
	}
	if p.dropCasts && mask&^hasUseOrders == hasResults|hasOperands && name.name == castName && p.isIdentity() {
		p.define(p.operands[0])
		return
	}
	regions, isolated := uint64(0), false
	if mask&hasRegions != 0 {
		regions, isolated = p.Flagged()
	}
	op := b.Append(name.lastTemplate, p.operands, p.results, p.claimRegions(regions), loc)
	if successors != nil {
		op.SetSuccessors(successors)
	}
	for i := range p.results {
		p.define(op.Result(i))
	}
	if regions > 0 {
		p.regions(op, isolated)
	}
}

func (p *opParser) claimRegions(n uint64) int {
	if p.unclaimed -= p.fitting(n); p.unclaimed < 0 {
		p.damagedf("the ops announce more regions than the file can hold")
	}
	return int(n)
}

// isIdentity reports whether the cast being read changes only the spelling of a type.
func (p *opParser) isIdentity() bool {
	return len(p.operands) == 1 && len(p.results) == 1 && p.operands[0].Type() == p.results[0] &&
		(!p.forward.Valid() || p.operands[0].Block() != p.forward)
}

func (p *opParser) regions(op ir.Op, isolated bool) {
	if p.depth++; p.depth > ir.MaxNesting {
		p.Failf("nesting is deeper than the limit of %d", ir.MaxNesting)
	}
	base, end, inSection := p.base, p.end, isolated && p.Version >= versionIsolatedSection
	if isolated {
		p.base = len(p.values)
	}
	if inSection {
		id, body := p.section()
		if id != opSection {
			p.damagedf("an op's regions are in section %d", id)
		}
		p.cursor = body
	}
	for i := range op.NumRegions() {
		p.region(op.Region(i))
	}
	if inSection {
		p.done("an op's regions")
	}
	p.base, p.end = base, end
	p.depth--
}

// template decodes the name and attributes of an op, the first time that they are met.
func (p *opParser) template(name *opName, key templateKey, parent ir.Op, loc ir.Loc) ir.Template {
	attrs, props := p.named[:0], []ir.NamedAttr(nil)
	if key.attrs != 0 {
		dict, ok := p.attrEntry(&p.cursor, uint64(key.attrs-1)).attr.(*ir.DictAttr)
		if !ok {
			p.damagedf("the attributes of an op are not a dictionary")
		}
		attrs = append(attrs, dict.Entries()...)
	}
	if key.props != 0 {
		c, def := p.properties[key.props-1], p.ctx.Registry().Def(name.name)
		switch {
		case name.reader != nil:
			attrs = p.record(c, name.layout, attrs)
		case !name.wasRegistered:
			dict, ok := p.attrEntry(&c, c.Uint()).attr.(*ir.DictAttr)
			if !ok {
				p.failOp(loc, "%s: its properties are not a dictionary", name.name)
			} else if props = dict.Entries(); def != nil {
				attrs, props = append(attrs, props...), nil
			}
		case def != nil:
			attrs = p.record(c, p.layout(c, def, name.dialect.encoding.LaterProps[def.Name], loc), attrs)
		case !name.dialect.known:
			p.failOp(loc, "%q belongs to no registered dialect, and bytecode holds its properties without their names; "+
				"have its producer save the program as text, in the generic form, or as version 4 of bytecode", name.name)
		}
	}
	registered := name.name
	if name.reader != nil {
		var err error
		if attrs, err = name.reader.Attrs(attrs); err != nil {
			p.failOp(loc, "%s: %v", name.name, err)
		}
		registered = name.reader.Name(parent.Def())
	}
	p.named = attrs
	t, err := p.ctx.Template(registered, attrs, props)
	if err != nil {
		p.failOp(loc, "%v", err)
	}
	return t
}

// failOp ends the read with an error at the op being read, and at the line that it comes from.
func (p *opParser) failOp(loc ir.Loc, format string, args ...any) {
	err := p.errorf(format, args...)
	if frame := p.m.Position(loc); frame.Line != 0 {
		err.Notes = []ir.Note{{Pos: frame, Message: "the op comes from here"}}
	}
	panic(failure{err})
}

// layout finds which properties the producer of the record c knew: the most that its fields fit.
func (p *opParser) layout(c cursor, def *ir.OpDef, later []string, loc ir.Loc) []storedProp {
	layouts := p.layouts[def]
	if layouts == nil {
		for known := len(later); known >= 0; known-- {
			layouts = append(layouts, layoutOf(def, later, known))
		}
		p.layouts[def] = layouts
	}
	var room [16]uint64
	fields := room[:0]
	for c.more() {
		fields = append(fields, c.Uint())
	}
	i := slices.IndexFunc(layouts, func(layout []storedProp) bool { return p.fits(fields, layout) })
	if i < 0 {
		p.failOp(loc, "%s: its stored properties are not the %d that are known; %.40q is too old or too new for plain bytecode, "+
			"which is not stable, so have it save the program as text or in a portable form", def.Name, len(layouts[0]), cmp.Or(p.Producer, "its producer"))
	}
	return layouts[i]
}

// fits reports whether [opParser.record] would read just the given fields.
func (p *opParser) fits(fields []uint64, layout []storedProp) bool {
	lists := 0
	for _, prop := range layout {
		switch {
		case prop.segments() && p.Version >= versionSegments:
			lists++
		case len(fields) == 0, prop.optional && fields[0] != 0 && fields[0]&1 == 0:
			return false
		default:
			fields = fields[1:]
		}
	}
	for ; lists > 0 && len(fields) > 0; lists-- {
		n := 1 + fields[0]>>1
		if n > 1 {
			n += fields[0] & 1 // a sparse list gives the width of its indices
		}
		if n > uint64(len(fields)) {
			return false
		}
		fields = fields[n:]
	}
	return lists == 0 && len(fields) == 0
}

// record appends the properties in c to attrs.
func (p *opParser) record(c cursor, layout []storedProp, attrs []ir.NamedAttr) []ir.NamedAttr {
	attrs = slices.Grow(attrs, len(layout))
	var last []storedProp
	for _, prop := range layout {
		if prop.segments() && p.Version >= versionSegments {
			last = append(last, prop)
			continue
		}
		i, present := c.Uint(), true
		if prop.optional {
			i, present = i>>1, i&1 != 0
		}
		if present {
			attrs = append(attrs, ir.NamedAttr{Name: prop.name, Value: p.attrEntry(&c, i).attr})
		}
	}
	for _, prop := range last {
		attrs = append(attrs, ir.NamedAttr{Name: prop.name, Value: p.segmentSizes(&c, prop.groups)})
	}
	c.done("an op's properties")
	return attrs
}

// segmentSizes reads the sizes of n groups: all of them up to the last that is not 0,
// or else only those that are not 0, each with its index in its low bits.
func (p *opParser) segmentSizes(c *cursor, n int) ir.Attr {
	sizes := make([]int64, n)
	count, sparse := c.Flagged()
	var indexBits uint64
	if sparse && count > 0 {
		indexBits = min(c.Uint(), 8)
	}
	for i := range c.fitting(count) {
		at, size := uint64(i), c.Uint()
		if sparse {
			at, size = size&(1<<indexBits-1), size>>indexBits
		}
		sizes[c.index(at, n, "group")] = int64(min(size, math.MaxInt32))
	}
	return p.ctx.DenseArrayAttr(p.ctx.IntType(32), sizes)
}
