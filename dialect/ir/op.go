package ir

import "iter"

// An Op is a handle to an operation. The zero Op is none.
type Op struct {
	m *Module
	d *opData // not its id, as nearly all that a pass does starts by finding this
}

func (m *Module) op(id int32) Op {
	if id == 0 {
		return Op{}
	}
	return Op{m, m.ops.at(id)}
}

// allocOp returns an op whose data is blank but for its id.
func (m *Module) allocOp() Op {
	id := m.ops.alloc(1)
	d := m.ops.at(id)
	d.id = id
	return Op{m, d}
}

func (op Op) data() *opData {
	if op.d.kind == 0 {
		panic("ir: use of an erased op")
	}
	return op.d
}

// Valid reports whether op is neither the zero Op nor erased.
func (op Op) Valid() bool { return op.d != nil && op.d.kind != 0 }

// ID is a small number that no other op of the module has had.
func (op Op) ID() int {
	if op.d == nil {
		return 0
	}
	return int(op.d.id)
}

// Module is the owner of op.
func (op Op) Module() *Module { return op.m }

// Context is the context of op's module.
func (op Op) Context() *Context { return op.m.ctx }

// Def is the row that defines op.
func (op Op) Def() *OpDef { return op.m.ctx.defs[op.data().kind] }

// Kind is a small number that ops of one name share within a Context.
func (op Op) Kind() int { return int(op.data().kind) }

// Name is the op's name with its dialect, and "" for the zero Op.
func (op Op) Name() string {
	if op.m == nil {
		return ""
	}
	return op.Def().Name
}

// Is reports whether op has any of the traits.
func (op Op) Is(traits Trait) bool { return op.m != nil && op.Def().Traits&traits != 0 }

// A View is a struct that embeds only an Op of one name, and adds accessors.
type View interface {
	~struct{ Op }
	OpName() string
}

// As returns op as a V, if it has V's name. op may be the zero Op.
func As[V View](op Op) (V, bool) {
	var v V
	if op.Name() != v.OpName() {
		return v, false
	}
	return V(struct{ Op }{op}), true
}

// Loc is where op comes from.
func (op Op) Loc() Loc { return op.data().loc }

// SetLoc changes where op comes from.
func (op Op) SetLoc(loc Loc) { op.data().loc = loc }

// NumOperands counts the operands.
func (op Op) NumOperands() int { return int(op.data().operands.n) }

// Operand returns operand i.
func (op Op) Operand(i int) Value {
	// An erased op has no operands, which spares a check and lets this be inlined.
	return Value{op.m, op.m.uses.at(op.d.operands.at(i)).value}
}

// Operands returns a new slice of the operands.
func (op Op) Operands() []Value { return collect(0, op.NumOperands(), op.Operand) }

// OperandTypes returns a new slice of the operands' types.
func (op Op) OperandTypes() []Type {
	return collect(0, op.NumOperands(), func(i int) Type { return op.Operand(i).Type() })
}

// appendTypes appends the types of the operands, and then of the results.
func (op Op) appendTypes(types []Type) []Type {
	for i := range op.NumOperands() {
		types = append(types, op.Operand(i).Type())
	}
	for i := range op.NumResults() {
		types = append(types, op.Result(i).Type())
	}
	return types
}

// SetOperand replaces operand i.
func (op Op) SetOperand(i int, v Value) {
	use := op.data().operands.at(i)
	if old := op.Operand(i); old != v {
		op.m.unlinkUse(use)
		if op.m.linkUse(use, op.d.id, v); old.data().typ != v.data().typ {
			op.d.shape = 0
		}
		op.changed()
	}
}

// SetOperands replaces all operands, by any number. It leaves [OperandSegmentsAttr] as it is.
func (op Op) SetOperands(values []Value) {
	op.dropOperands()
	op.linkOperands(values)
	op.changed()
}

func (op Op) linkOperands(values []Value) {
	d := op.data()
	if int(d.operands.n) < len(values) {
		d.operands.first = op.m.uses.alloc(len(values))
	}
	d.operands.n, d.shape = int32(len(values)), 0
	for i, v := range values {
		op.m.linkUse(d.operands.first+int32(i), op.d.id, v)
	}
}

func (op Op) dropOperands() {
	uses := op.data().operands
	for i := range uses.n {
		op.m.unlinkUse(uses.first + i)
	}
}

func (op Op) changed() {
	if op.m.listener != nil {
		op.m.listener.Changed(op)
	}
}

// NumResults counts the results.
func (op Op) NumResults() int { return int(op.data().results.n) }

// Result returns result i.
func (op Op) Result(i int) Value { return Value{op.m, op.data().results.at(i)} }

// Results returns a new slice of the results.
func (op Op) Results() []Value { return collect(0, op.NumResults(), op.Result) }

// ResultTypes returns a new slice of the results' types.
func (op Op) ResultTypes() []Type {
	return collect(0, op.NumResults(), func(i int) Type { return op.Result(i).Type() })
}

// Used reports whether any result has a use.
func (op Op) Used() bool {
	for i := range op.NumResults() {
		if op.Result(i).Used() {
			return true
		}
	}
	return false
}

func collect[T any](start, end int, at func(int) T) []T {
	list := make([]T, end-start)
	for i := range list {
		list[i] = at(start + i)
	}
	return list
}

// Props is the dictionary of the attributes that the OpDef declares.
func (op Op) Props() *DictAttr { return op.m.ctx.attrs[op.data().props].(*DictAttr) }

// Attrs is the dictionary of the other, discardable attributes.
func (op Op) Attrs() *DictAttr { return op.m.ctx.attrs[op.data().attrs].(*DictAttr) }

// Attr returns the named property or discardable attribute, or nil.
func (op Op) Attr(name string) Attr {
	if a := op.Props().Get(name); a != nil {
		return a
	}
	return op.Attrs().Get(name)
}

// AttrOf returns op's named attribute if it is a T, and the zero T otherwise.
func AttrOf[T Attr](op Op, name string) T {
	a, _ := op.Attr(name).(T)
	return a
}

// SetAttr sets a property or discardable attribute, or removes it if value is nil.
func (op Op) SetAttr(name string, value Attr) {
	if value != nil && !op.m.admits(op.d.loc, value) {
		return
	}
	if op.Def().Prop(name) != nil || op.Props().Get(name) != nil {
		op.setDicts(op.Props().With(name, value), op.Attrs())
	} else {
		op.setDicts(op.Props(), op.Attrs().With(name, value))
	}
}

// SetAttrs replaces all discardable attributes.
func (op Op) SetAttrs(attrs *DictAttr) { op.setDicts(op.Props(), attrs) }

func (op Op) setDicts(props, attrs *DictAttr) {
	d := op.data()
	if d.props == props.id && d.attrs == attrs.id && attrs.ctx == op.m.ctx || !op.m.admits(d.loc, props) || !op.m.admits(d.loc, attrs) {
		return
	}
	op.unindexSymbol()
	d.props, d.attrs, d.shape = props.id, attrs.id, 0
	op.indexSymbol()
	op.changed()
}

// NumRegions counts the regions.
func (op Op) NumRegions() int { return int(op.data().regions.n) }

// Region returns region i.
func (op Op) Region(i int) Region { return Region{op.m, op.data().regions.at(i)} }

// Regions returns a new slice of the regions.
func (op Op) Regions() []Region { return collect(0, op.NumRegions(), op.Region) }

// Successors returns a new slice of the blocks that op may branch to.
func (op Op) Successors() []Block {
	ids := op.m.successors[op.d.id]
	return collect(0, len(ids), func(i int) Block { return Block{op.m, ids[i]} })
}

// Successor returns successor i.
func (op Op) Successor(i int) Block { return Block{op.m, op.m.successors[op.d.id][i]} }

// SetSuccessors replaces the blocks that op may branch to.
func (op Op) SetSuccessors(blocks []Block) {
	for _, b := range blocks {
		if !op.m.same(b.m, "a successor") {
			return
		}
	}
	op.m.successors[op.d.id] = collect(0, len(blocks), func(i int) int32 { return blocks[i].id })
	op.changed()
}

// Block is the block that holds op, or the zero Block.
func (op Op) Block() Block { return op.m.block(op.data().block) }

// Parent is the op whose region holds op, or the zero Op.
func (op Op) Parent() Op { return op.m.op(op.m.parentOf(op.data())) }

// parentOf needs no tests, since the unused entry 0 of each arena leads to entry 0 of the next.
func (m *Module) parentOf(d *opData) int32 { return m.regions.at(m.blocks.at(d.block).region).op }

// Contains reports whether other is op or is nested in it.
func (op Op) Contains(other Op) bool {
	for other.Valid() && other != op {
		other = other.Parent()
	}
	return other == op
}

// Next is the following op in the block, or the zero Op.
func (op Op) Next() Op { return op.m.op(op.data().next) }

// Prev is the preceding op in the block, or the zero Op.
func (op Op) Prev() Op { return op.m.op(op.data().prev) }

// Walk yields op and the ops nested in it, each before those in its regions.
// The loop may change the IR as in [Block.Ops]; it skips the regions of an op
// that it erased.
func (op Op) Walk() iter.Seq[Op] {
	return func(yield func(Op) bool) { op.walk(yield) }
}

func (op Op) walk(yield func(Op) bool) bool {
	return yield(op) && op.walkRegions(yield)
}

func (op Op) walkRegions(yield func(Op) bool) bool {
	for i := 0; op.Valid() && i < op.NumRegions(); i++ {
		var room [4]int32
		for _, b := range append(room[:0], op.Region(i).data().blocks...) {
			for inner := range (Block{op.m, b}).Ops() {
				if !yield(inner) || inner.d.regions.n > 0 && !inner.walkRegions(yield) {
					return false
				}
			}
		}
	}
	return true
}
