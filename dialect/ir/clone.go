package ir

import (
	"cmp"
	"errors"
)

// A Mapping says what stands for a value in a copy. Cloning adds an entry for
// each value that it defines. A value without an entry stands for itself.
type Mapping map[Value]Value

// Of returns what stands for v.
func (m Mapping) Of(v Value) Value {
	if to, ok := m[v]; ok {
		return to
	}
	return v
}

// Clone inserts a deep copy of op, with its location, whose operands go through
// mapping, which may be nil. An op of another module or Context is copied as by an [Importer].
func (b *Builder) Clone(op Op, mapping Mapping) Op {
	if op.m != b.m {
		return NewImporter(b.m.ctx, nil).Clone(b, op, mapping)
	}
	c := b.m.startCloning(nil)
	clone := c.op(op)
	c.finish(mapping)
	clone.link(b.At)
	return clone
}

// Repeat inserts a deep copy of op on other operands, which must have the types of
// op's own. The copy and all in it have b's location. It is the fastest way to make an op.
func (b *Builder) Repeat(op Op, operands ...Value) Op {
	if op.m != b.m {
		b.Fail(errors.New(op.Name() + ": the op to repeat belongs to another module; copy it with Clone"))
		return b.standIn(op.NumResults())
	}
	alike := len(operands) == op.NumOperands()
	for i, v := range operands {
		alike = alike && v.m == b.m && v.data().typ == op.Operand(i).data().typ
	}
	if !alike {
		b.Fail(errors.New(op.Name() + ": the operands of a repeated op must have the types of the original's"))
		operands = op.Operands()
	}
	return op.repeat(b.At, b.Loc, operands)
}

func (op Op) repeat(at InsertPoint, loc Loc, operands []Value) Op {
	clone := op.bareCopy(loc)
	clone.linkOperands(operands)
	if op.NumRegions() > 0 {
		c := op.m.startCloning(&loc)
		c.regions(op, clone)
		c.finish(nil)
	}
	if successors := op.m.successorsOf(op.d.id); successors != nil {
		op.m.successors[clone.d.id] = successors
	}
	clone.link(at)
	return clone
}

// Rebuild inserts an op with the name, attributes, location and a copy of the
// regions of op, on other operands and with other result types. Types that are
// nil are inferred, as in [Builder.Create].
func (b *Builder) Rebuild(op Op, operands []Value, types []Type) Op {
	s := OpState{Name: op.Name(), Operands: operands, Types: types, Successors: op.Successors()}
	s.Attrs = op.Attrs().entries
	if op.Is(Unregistered) {
		s.Props = op.Props().entries
	} else {
		s.Attrs = append(op.Props().entries, s.Attrs...)
	}
	for _, r := range op.Regions() {
		s.Regions = append(s.Regions, r.Clone(nil))
	}
	at := *b
	at.Loc = op.Loc()
	return at.Create(s)
}

// Clone returns a deep copy of r that belongs to no op. Values from outside r go
// through mapping, which may be nil.
func (r Region) Clone(mapping Mapping) Region {
	c, clone := r.m.startCloning(nil), r.m.NewRegion()
	c.region(r, clone)
	c.finish(mapping)
	return clone
}

// bareCopy returns an op like op, in no block and without operands or regions.
func (op Op) bareCopy(loc Loc) Op {
	m, from := op.m, op.data()
	clone := m.allocOp()
	results := span{m.values.alloc(int(from.results.n)), from.results.n}
	d := clone.d
	d.kind, d.props, d.attrs, d.loc, d.results = from.kind, from.props, from.attrs, loc, results
	for i := range results.n {
		*m.values.at(results.first + i) = valueData{typ: m.values.at(from.results.first + i).typ, op: clone.d.id, index: i}
	}
	return clone
}

// A cloner copies structure first and operands last, since a use may precede its
// definition. A module has one, whose tables are empty between copies.
type cloner struct {
	m                   *Module
	loc                 Loc
	relocates           bool    // the copies get loc, not the locations of their originals
	copyOf              []int32 // by value id
	values, blocks, ops []copied
}

type copied struct{ from, to int32 }

func (m *Module) startCloning(loc *Loc) *cloner {
	c := &m.cloner
	if c.m, c.relocates = m, loc != nil; c.relocates {
		c.loc = *loc
	}
	if n := int(m.values.n); n > len(c.copyOf) {
		c.copyOf = make([]int32, 2*n)
	}
	return c
}

func (c *cloner) locate(original Loc) Loc {
	if c.relocates {
		return c.loc
	}
	return original
}

func (c *cloner) op(op Op) Op {
	clone := op.bareCopy(c.locate(op.Loc()))
	for i := range op.NumResults() {
		c.values = append(c.values, copied{op.Result(i).id, clone.Result(i).id})
	}
	c.regions(op, clone)
	c.ops = append(c.ops, copied{op.d.id, clone.d.id})
	return clone
}

func (c *cloner) regions(from, to Op) {
	to.addRegions(from.NumRegions())
	for i := range from.NumRegions() {
		c.region(from.Region(i), to.Region(i))
	}
}

func (c *cloner) region(from, to Region) {
	// Nothing is in the module yet, so its listener has nothing to hear.
	defer c.m.SetListener(c.m.SetListener(nil))
	for i := range from.NumBlocks() {
		b, clone := from.Block(i), to.AddBlock(nil)
		c.blocks = append(c.blocks, copied{b.id, clone.id})
		clone.data().args = make([]blockArg, 0, b.NumArgs())
		for _, arg := range b.data().args {
			c.values = append(c.values, copied{arg.value, clone.AddArg(Value{c.m, arg.value}.Type(), c.locate(arg.loc)).id})
		}
		for op := range b.Ops() {
			c.op(op).link(AtEnd(clone))
		}
	}
}

// finish links operands and successors, and adds the copied values to mapping unless that is nil.
func (c *cloner) finish(mapping Mapping) {
	m := c.m
	for _, v := range c.values {
		c.copyOf[v.from] = v.to
	}
	var room [8]Value
	for _, pair := range c.ops {
		op, operands := m.op(pair.from), room[:0]
		for i := range op.NumOperands() {
			if v := op.Operand(i); c.copyOf[v.id] != 0 {
				operands = append(operands, Value{m, c.copyOf[v.id]})
			} else {
				operands = append(operands, mapping.Of(v))
			}
		}
		m.op(pair.to).linkOperands(operands)
	}
	if len(m.successors) > 0 {
		c.linkSuccessors()
	}
	for _, v := range c.values {
		if c.copyOf[v.from] = 0; mapping != nil {
			mapping[Value{m, v.from}] = Value{m, v.to}
		}
	}
	c.values, c.blocks, c.ops = c.values[:0], c.blocks[:0], c.ops[:0]
}

func (c *cloner) linkSuccessors() {
	copyOf := make(map[int32]int32, len(c.blocks))
	for _, b := range c.blocks {
		copyOf[b.from] = b.to
	}
	for _, op := range c.ops {
		for _, id := range c.m.successors[op.from] {
			c.m.successors[op.to] = append(c.m.successors[op.to], cmp.Or(copyOf[id], id))
		}
	}
}
