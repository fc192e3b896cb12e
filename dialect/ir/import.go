package ir

import (
	"fmt"
	"strconv"
	"strings"
)

// An Importer copies types, attributes and ops into a Context from any other, or
// from the same one, and renames symbols on the way. It keeps its first error, and
// after that returns stand-ins. The dialects of what it copies must be registered.
type Importer struct {
	ctx     *Context
	renames map[string]string
	copies  map[printable]printable
	shared  *imported
}

// imported is what has an identity, which renaming does not change.
type imported struct {
	distincts map[*DistinctAttr]Attr
	blobs     map[*blob]Resource
	plain     *Importer // for nested symbol tables, whose names are their own
	err       error
}

// NewImporter returns an importer into c. renames, which may be nil, maps old names of symbols to new ones.
func NewImporter(c *Context, renames map[string]string) *Importer {
	shared := &imported{distincts: map[*DistinctAttr]Attr{}, blobs: map[*blob]Resource{}}
	shared.plain = &Importer{c, nil, map[printable]printable{}, shared}
	return &Importer{c, renames, map[printable]printable{}, shared}
}

// Err is the first failure.
func (im *Importer) Err() error { return im.shared.err }

// Type returns the copy of t.
func (im *Importer) Type(t Type) Type { return im.copy(t).(Type) }

// Attr returns the copy of a, which may be nil.
func (im *Importer) Attr(a Attr) Attr {
	if a == nil {
		return nil
	}
	return im.copy(a).(Attr)
}

func (im *Importer) copy(x printable) printable {
	if im.ctx.owns(x) && len(im.renames) == 0 && !x.base().volatile {
		return x
	}
	if im.copies[x] == nil {
		im.copies[x] = im.newCopy(x)
	}
	return im.copies[x]
}

func (im *Importer) newCopy(x printable) printable {
	c := im.ctx
	switch x := x.(type) {
	case *StringAttr:
		return c.StringAttr(x.value)
	case *DictAttr:
		return c.DictAttr(im.entries(x))
	case *ArrayAttr:
		return c.ArrayAttr(collect(0, len(x.elems), func(i int) Attr { return im.Attr(x.elems[i]) }))
	case *DenseAttr:
		if t, ok := im.Type(x.typ).(*TensorType); ok {
			if a, err := c.DenseAttr(t, x.data); err == nil {
				return a
			}
		}
	case *ResourceAttr:
		if t, ok := im.Type(x.written).(ShapedType); ok {
			return c.ResourceAttr(t, im.resource(x))
		}
	case *DistinctAttr:
		if c.owns(x) && im.Attr(x.value) == x.value {
			return x
		} else if im.shared.distincts[x] == nil {
			im.shared.distincts[x] = c.NewDistinctAttr(im.Attr(x.value))
		}
		return im.shared.distincts[x]
	case *LocAttr:
		f := x.locFields
		f.children = collect(0, len(f.children), func(i int) *LocAttr { return im.Attr(x.children[i]).(*LocAttr) })
		f.metadata = im.Attr(f.metadata)
		return c.locAttr(f)
	case *opaqueType:
		return c.opaqueType(im.opaque(x.opaque))
	case *opaqueAttr:
		return c.opaqueAttr(im.opaque(x.opaque))
	}
	return im.throughText(x)
}

func (im *Importer) entries(d *DictAttr) []NamedAttr {
	return collect(0, len(d.entries), func(i int) NamedAttr { return NamedAttr{d.entries[i].Name, im.Attr(d.entries[i].Value)} })
}

func (im *Importer) opaque(o opaque) opaque {
	return collect(0, len(o), func(i int) opaquePart {
		part := o[i]
		if part.text = im.rename(part.text); part.value != nil {
			part.value = im.copy(part.value)
		}
		return part
	})
}

// resource gives a blob a name that no other in the Context has, as a file has room for only one.
func (im *Importer) resource(a *ResourceAttr) Resource {
	b, taken := a.blob, im.ctx.blobNames
	if a.ctx == im.ctx && (taken[b.name] == 1 || b.name == elidedName) {
		return Resource{b}
	}
	if _, ok := im.shared.blobs[b]; !ok {
		name := b.name
		for i := 1; taken[name] > 0 && name != elidedName; i++ {
			name = b.name + "_" + strconv.Itoa(i)
		}
		im.shared.blobs[b] = Resource{&blob{name: name, data: b.data}}
	}
	return im.shared.blobs[b]
}

// throughText needs no help from x's dialect: it prints x and parses that.
func (im *Importer) throughText(x printable) printable {
	text, parts := outline(x)
	p := newParser(im.ctx, Source{Text: im.rename(text)})
	p.aliases = map[string]printable{}
	for i, part := range parts {
		p.aliases[partName(i, part)] = im.copy(part)
	}
	var standIn printable = im.ctx.unit
	read := func() { standIn = p.Attr() }
	if _, isType := x.(Type); isType {
		standIn, read = im.ctx.NoneType(), func() { standIn = p.Type() }
	}
	if err := p.run(read); err != nil && im.shared.err == nil {
		im.shared.err = fmt.Errorf("cannot copy %.200s into this Context: %s", x, err.(*Error).Message)
	}
	return standIn
}

// outline prints x with an alias for each part that its text would not identify.
func outline(x printable) (text string, parts []printable) {
	if !x.base().volatile {
		return x.String(), nil
	}
	p := Printer{outlining: true}
	x.Print(&p)
	return string(p.buf), p.parts
}

func partName(i int, part printable) string {
	if _, isType := part.(Type); isType {
		return "!part" + strconv.Itoa(i)
	}
	return "#part" + strconv.Itoa(i)
}

func (im *Importer) rename(spelling string) string {
	if len(im.renames) == 0 {
		return spelling
	}
	var out Printer
	done := 0
	scanSymbols(spelling, func(start, end int, path []string) {
		if to, ok := im.renames[path[0]]; ok {
			(&SymbolRefAttr{name: to, nested: path[1:]}).Print(out.Text(spelling[done:start]))
			done = end
		}
	})
	return string(out.Text(spelling[done:]).buf)
}

// scanSymbols finds the references in a printed form.
func scanSymbols(spelling string, found func(start, end int, path []string)) {
	if !strings.Contains(spelling, "@") {
		return
	}
	p := &Parser{text: text{spelling}, m: &Module{ctx: &Context{attrs: []Attr{nil}}, source: &source{Source: Source{Text: spelling}}}}
	_ = p.run(func() { // a faulty string ends the search
		for p.pos < len(spelling) {
			switch start := p.pos; {
			case p.peek() == '"':
				p.pos, _ = p.stringEnd(start)
			case p.peek() == '@' && (p.at(start+1) == '"' || class[p.at(start+1)]&identStart != 0):
				path := []string{p.Symbol()}
				for p.Accept("::") {
					path = append(path, p.Symbol())
				}
				found(start, p.tokenEnd, path)
			default:
				p.pos++
			}
		}
	})
}

// References lists what in a may refer to symbols, whichever dialect it is of: the
// references themselves, and attributes in which to go on looking. It wraps types in a [TypeAttr].
func References(a Attr) (list []Attr) {
	var x printable = a
	switch a := a.(type) {
	case *DictAttr:
		return collect(0, len(a.entries), func(i int) Attr { return a.entries[i].Value })
	case *ArrayAttr:
		return a.elems
	case *DenseAttr, *ShapedDenseAttr, *DenseArrayAttr, *ResourceAttr, *StringAttr, *LocAttr, *SymbolRefAttr:
		return nil
	case *TypeAttr:
		x = a.value
	}
	c := x.base().ctx
	text, parts := outline(x)
	scanSymbols(text, func(_, _ int, path []string) { list = append(list, c.SymbolRefAttr(path[0], path[1:]...)) })
	for _, part := range parts {
		if t, ok := part.(Type); ok {
			part = c.TypeAttr(t)
		}
		list = append(list, part.(Attr))
	}
	return list
}

// Clone inserts a deep copy of op, which may belong to any module. Each value from
// outside op needs an entry in mapping, which may be nil otherwise. Failures go to b.
func (im *Importer) Clone(b *Builder, op Op, mapping Mapping) Op {
	if mapping == nil {
		mapping = Mapping{}
	}
	im.shared.err = b.Err()
	if b.m.ctx != im.ctx {
		b.Fail(fmt.Errorf("%s: the builder belongs to another Context than the importer", op.Name()))
		return b.standIn(op.NumResults())
	}
	listener := b.m.SetListener(nil)
	x := opImport{to: b.m, values: mapping, blocks: map[Block]Block{}}
	clone := x.op(im, op)
	for _, pair := range x.ops {
		x.connect(im, pair[0], pair[1])
	}
	b.m.SetListener(listener)
	clone.link(b.At)
	b.Fail(im.Err())
	return clone
}

// An opImport copies structure first and operands last, since a use may precede its definition.
type opImport struct {
	to     *Module
	values Mapping
	blocks map[Block]Block
	ops    [][2]Op
}

func (im *Importer) failAt(op Op, format string, args ...any) {
	if im.shared.err == nil {
		im.shared.err = op.Errorf(format, args...)
	}
}

func (x *opImport) op(im *Importer, op Op) Op {
	c, clone := im.ctx, x.to.allocOp()
	if clone.d.kind = c.kind(op.Name()); clone.d.kind == 0 {
		im.failAt(op, "%s", c.whyUnknown(op.Name()))
		clone.d.kind = c.kind(castName)
	}
	s := OpState{Attrs: im.entries(op.Attrs()), Props: im.entries(op.Props())}
	clone.d.props, clone.d.attrs = c.splitAttrs(clone.Def(), &s)
	clone.d.loc = x.loc(im, op.m, op.Loc())
	if name, ok := im.renames[op.SymbolName()]; ok && op.Parent().Is(SymbolTable) {
		clone.SetAttr(SymbolNameAttr, c.StringAttr(name))
	}
	clone.setResults(collect(0, op.NumResults(), func(i int) Type { return im.Type(op.Result(i).Type()) }))
	for i := range op.NumResults() {
		x.values[op.Result(i)] = clone.Result(i)
	}
	if clone.addRegions(op.NumRegions()); op.Is(SymbolTable) && op != op.m.Op() {
		im = im.shared.plain
	}
	for i := range op.NumRegions() {
		for _, from := range op.Region(i).Blocks() {
			b := clone.Region(i).AddBlock(nil)
			x.blocks[from] = b
			for _, arg := range from.Args() {
				x.values[arg] = b.AddArg(im.Type(arg.Type()), x.loc(im, op.m, arg.Loc()))
			}
			for inner := range from.Ops() {
				x.op(im, inner).link(AtEnd(b))
			}
		}
	}
	x.ops = append(x.ops, [2]Op{op, clone})
	return clone
}

// loc writes out a place in another module's text.
func (x *opImport) loc(im *Importer, from *Module, loc Loc) Loc {
	if from.source == x.to.source && from.ctx == x.to.ctx {
		return loc
	} else if written := from.Written(loc); written != nil {
		return Loc{}.With(im.Attr(written).(*LocAttr))
	} else if pos := from.Position(loc); pos.Line != 0 {
		return Loc{}.With(im.ctx.FileLoc(pos.File, pos.Line, pos.Col))
	}
	return Loc{}
}

func (x *opImport) connect(im *Importer, op, clone Op) {
	var operands []Value
	for i, v := range op.Operands() {
		if v = x.values.Of(v); v.m == x.to {
			operands = append(operands, v)
		} else {
			im.failAt(op, "operand %d is defined outside what is copied, so the mapping must say what stands for it", i)
		}
	}
	clone.linkOperands(operands)
	for i, b := range op.Successors() {
		if to, ok := x.blocks[b]; ok {
			b = to
		}
		if b.m == x.to {
			x.to.successors[clone.d.id] = append(x.to.successors[clone.d.id], b.id)
		} else {
			im.failAt(op, "successor %d is outside what is copied", i)
		}
	}
}
