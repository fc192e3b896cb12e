package ir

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
// mapping, which may be nil. op must belong to b's module.
func (b *Builder) Clone(op Op, mapping Mapping) Op {
	if mapping == nil && op.NumRegions() > 0 {
		mapping = Mapping{}
	}
	c := cloner{values: mapping}
	clone := c.op(op)
	c.finish()
	clone.link(b.At)
	return clone
}

// Rebuild inserts an op with the name, attributes, location and a copy of the
// regions of op, on other operands and with other result types. Types that are
// nil are inferred, as in [Builder.Create].
func (b *Builder) Rebuild(op Op, operands []Value, types []Type) Op {
	s := OpState{Name: op.Name(), Operands: operands, Types: types, Successors: op.Successors()}
	s.Attrs = op.Attrs().entries
	if op.Is(Unregistered) {
		s.props = op.Props().entries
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
	if mapping == nil {
		mapping = Mapping{}
	}
	c, clone := cloner{values: mapping}, r.m.NewRegion()
	c.region(r, clone)
	c.finish()
	return clone
}

// A cloner copies structure first and operands last, since a use may precede its definition.
type cloner struct {
	values Mapping
	blocks map[int32]int32
	pairs  [][2]Op
}

func (c *cloner) op(op Op) Op {
	m, from := op.m, op.data()
	clone := Op{m, m.ops.alloc(1)}
	*m.ops.at(clone.id) = opData{kind: from.kind, props: from.props, attrs: from.attrs, loc: from.loc}
	clone.copyResults(op)
	for i := 0; c.values != nil && i < op.NumResults(); i++ {
		c.values[op.Result(i)] = clone.Result(i)
	}
	clone.addRegions(op.NumRegions())
	for i := range op.NumRegions() {
		c.region(op.Region(i), clone.Region(i))
	}
	c.pairs = append(c.pairs, [2]Op{op, clone})
	return clone
}

func (c *cloner) region(from, to Region) {
	// Nothing is in the module yet, so its listener has nothing to hear.
	defer from.m.SetListener(from.m.SetListener(nil))
	if c.blocks == nil {
		c.blocks = map[int32]int32{}
	}
	for _, b := range from.Blocks() {
		clone := to.AddBlock(nil)
		c.blocks[b.id] = clone.id
		for _, arg := range b.Args() {
			c.values[arg] = clone.AddArg(arg.Type(), arg.Loc())
		}
		for op := range b.Ops() {
			c.op(op).link(AtEnd(clone))
		}
	}
}

// copyResults gives a new op results of the types that like's have.
func (op Op) copyResults(like Op) {
	m, from := op.m, like.data().results
	results := span{m.values.alloc(int(from.n)), from.n}
	for i := range from.n {
		*m.values.at(results.first + i) = valueData{typ: m.values.at(from.first + i).typ, op: op.id, index: i}
	}
	op.data().results = results
}

func (c *cloner) finish() {
	var room [8]Value
	for _, pair := range c.pairs {
		op, clone := pair[0], pair[1]
		operands := room[:0]
		for i := range op.NumOperands() {
			operands = append(operands, c.values.Of(op.Operand(i)))
		}
		clone.linkOperands(operands)
		for _, id := range op.m.successors[op.id] {
			if to, ok := c.blocks[id]; ok {
				id = to
			}
			op.m.successors[clone.id] = append(op.m.successors[clone.id], id)
		}
	}
}
