package ir

import (
	"maps"
	"slices"
)

const (
	pageBits = 9
	pageSize = 1 << pageBits
)

// pages is an arena whose entries never move. Entry 0 is unused, so id 0 means none.
type pages[T any] struct {
	list []*[pageSize]T
	n    int32
}

func (p *pages[T]) at(id int32) *T { return &p.list[id>>pageBits][id&(pageSize-1)] }

// alloc reserves n consecutive ids and returns the first.
func (p *pages[T]) alloc(n int) int32 {
	first := max(p.n, 1)
	p.n = first + int32(n)
	for len(p.list)<<pageBits < int(p.n) {
		p.list = append(p.list, new([pageSize]T))
	}
	return first
}

// reach returns entry id, which it reserves with all before it if need be.
func (p *pages[T]) reach(id int32) *T {
	if id >= p.n {
		p.alloc(int(id + 1 - max(p.n, 1)))
	}
	return p.at(id)
}

func (p *pages[T]) clone() pages[T] {
	c := pages[T]{make([]*[pageSize]T, len(p.list)), p.n}
	for i, page := range p.list {
		c.list[i] = new(*page)
	}
	return c
}

// A span is a run of consecutive ids.
type span struct{ first, n int32 }

func (s span) at(i int) int32 {
	if uint(i) >= uint(s.n) {
		panic("ir: operand, result or region index out of range")
	}
	return s.first + int32(i)
}

// The data of ops, values and uses hold no pointers, so the collector skips them.

type opData struct {
	id                         int32
	kind                       int32 // 0 once erased
	block, prev, next          int32
	operands, results, regions span
	props, attrs               int32
	shape                      int32 // 0 if it is not known
	loc                        Loc
	order                      uint32 // rises along the block while it is ordered
}

type valueData struct {
	typ      int32
	firstUse int32
	op       int32 // for a result
	block    int32 // for an argument
	index    int32
}

type useData struct{ value, op, prev, next int32 }

type blockData struct {
	region      int32
	first, last int32
	ordered     bool
	args        []blockArg
	// symbols is kept as ops are linked and renamed, so a look-up never walks the block. It
	// has more than one op only while a name is duplicated, and its slices never change.
	symbols map[string][]int32
}

type blockArg struct {
	value int32
	loc   Loc
}

type regionData struct {
	op     int32
	blocks []int32
}

// A Module owns the storage of a tree of ops, whose root is a builtin.module.
type Module struct {
	ctx    *Context
	source *source
	root   int32

	ops        pages[opData]
	values     pages[valueData]
	uses       pages[useData]
	blocks     pages[blockData]
	regions    pages[regionData]
	successors map[int32][]int32 // by op; few ops have any
	cloner     cloner
	shapes     pages[shape]

	listener Listener
	warnings []*Error
	refused  error // the first edit that brought in a part of another Context or module
}

func (m *Module) successorsOf(op int32) []int32 {
	if len(m.successors) == 0 {
		return nil
	}
	return m.successors[op]
}

// NewModule returns an empty module.
func NewModule(c *Context) *Module {
	m := newStorage(c, &source{})
	m.wrap(m.NewRegion().AddBlock(nil), Loc{})
	return m
}

func newStorage(c *Context, src *source) *Module {
	return &Module{ctx: c, source: src, successors: map[int32][]int32{}}
}

// wrap makes the root of m around body.
func (m *Module) wrap(body Block, loc Loc) {
	m.root = m.newOp(m.ctx.kind(moduleName), &OpState{Regions: []Region{body.Region()}}, loc).d.id
}

// Context returns the context of the module's types and attributes.
func (m *Module) Context() *Context { return m.ctx }

// Op is the builtin.module at the root.
func (m *Module) Op() Op { return m.op(m.root) }

// Body is the block of the root op.
func (m *Module) Body() Block { return m.Op().Region(0).Entry() }

// NumOpIDs is above the ID of every op so far.
func (m *Module) NumOpIDs() int { return int(m.ops.n) }

// NumValueIDs is above the ID of every value so far.
func (m *Module) NumValueIDs() int { return int(m.values.n) }

// OpByID returns the op with an [Op.ID], so that a long list of ops can be one of numbers.
func (m *Module) OpByID(id int) Op { return m.op(int32(id)) }

// ValueByID returns the value with a [Value.ID].
func (m *Module) ValueByID(id int) Value { return Value{m, int32(id)} }

// Clone returns an independent copy in the same Context. Every op and value
// has the ID of its original.
func (m *Module) Clone() *Module {
	c := &Module{
		ctx: m.ctx, source: m.source, root: m.root,
		ops: m.ops.clone(), values: m.values.clone(), uses: m.uses.clone(),
		blocks: m.blocks.clone(), regions: m.regions.clone(), shapes: m.shapes.clone(),
		successors: maps.Clone(m.successors), // its slices never change
		warnings:   slices.Clone(m.warnings), refused: m.refused,
	}
	for id := range c.blocks.n {
		b := c.blocks.at(id)
		b.args, b.symbols = slices.Clone(b.args), maps.Clone(b.symbols)
	}
	for id := range c.regions.n {
		r := c.regions.at(id)
		r.blocks = slices.Clone(r.blocks)
	}
	return c
}

// Equal reports whether two modules have the same structure, types and
// attributes. Locations and Contexts may differ.
func (m *Module) Equal(other *Module) bool {
	if m == nil || other == nil {
		return m == other
	}
	generic := PrintOptions{Generic: true}
	return m.Op().text(generic) == other.Op().text(generic)
}

// A Listener hears of changes to a module, so that a rewrite driver can keep
// its worklist without help from patterns. It must not change the IR.
type Listener interface {
	// Inserted is called after op was created in, or moved to, a block. The ops in
	// its regions come along without a call of their own.
	Inserted(op Op)
	// Changed is called after an operand, an attribute or a result's type changed.
	Changed(op Op)
	// Released is called after v lost a use.
	Released(v Value)
	// Erasing is called before op and the ops in its regions are erased.
	Erasing(op Op)
}

// SetListener installs l, which may be nil, and returns the listener before it.
func (m *Module) SetListener(l Listener) Listener {
	old := m.listener
	m.listener = l
	return old
}
