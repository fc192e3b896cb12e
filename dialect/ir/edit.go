package ir

// An InsertPoint is a place between ops. The zero InsertPoint is nowhere.
type InsertPoint struct {
	block Block
	next  Op // zero at the end of the block
}

// Before is the point just before op.
func Before(op Op) InsertPoint { return InsertPoint{op.Block(), op} }

// After is the point just before the op that now follows op.
func After(op Op) InsertPoint { return InsertPoint{op.Block(), op.Next()} }

// AtStart is the point before the op that is now first in b.
func AtStart(b Block) InsertPoint { return InsertPoint{b, b.First()} }

// AtEnd is the point after every op of b.
func AtEnd(b Block) InsertPoint { return InsertPoint{b, Op{}} }

// AfterDef is the first point at which v can be used.
func AfterDef(v Value) InsertPoint {
	if op := v.Def(); op.Valid() {
		return After(op)
	}
	return AtStart(v.Block())
}

// Block is the block that the point lies in.
func (at InsertPoint) Block() Block { return at.block }

// MoveTo takes op from its block, if it is in one, and puts it at a point.
func (op Op) MoveTo(at InsertPoint) {
	if at.next != op && at.block.m.same(op.m, "a moved op") {
		op.unlink()
		op.link(at)
	}
}

// orderGap leaves room for a few insertions between neighbours before the block is renumbered.
const orderGap = 1 << 8

func (op Op) link(at InsertPoint) {
	m, d := op.m, op.data()
	// The op that the point was before may have been erased or moved since.
	next := m.survivor(int32(at.next.ID()))
	if next != 0 {
		at.block.id = m.ops.at(next).block
	}
	b := m.blocks.at(at.block.id)
	d.block, d.next = at.block.id, next
	var low, high uint32
	if next == 0 {
		d.prev, b.last = b.last, op.d.id
	} else {
		n := m.ops.at(next)
		d.prev, n.prev, high = n.prev, op.d.id, n.order
	}
	if d.prev == 0 {
		b.first = op.d.id
	} else {
		p := m.ops.at(d.prev)
		p.next, low = op.d.id, p.order
	}
	if next == 0 {
		high = low + 2*orderGap
	}
	d.order = low + (high-low)/2
	b.ordered = b.ordered && low < d.order && d.order < high
	if m.ctx.defs[d.kind].Traits&(Symbol|Unregistered) != 0 {
		op.indexSymbol()
	}
	if m.listener != nil {
		m.listener.Inserted(op)
	}
}

// unlink leaves op's own next as it was, for survivor.
func (op Op) unlink() {
	m, d := op.m, op.data()
	if d.block == 0 {
		return
	}
	op.unindexSymbol()
	b := m.blocks.at(d.block)
	if d.prev == 0 {
		b.first = d.next
	} else {
		m.ops.at(d.prev).next = d.next
	}
	if d.next == 0 {
		b.last = d.prev
	} else {
		m.ops.at(d.next).prev = d.prev
	}
	d.block = 0
}

// survivor returns id, or else the first op after it that has not been erased.
func (m *Module) survivor(id int32) int32 {
	for id != 0 && m.ops.at(id).kind == 0 {
		id = m.ops.at(id).next
	}
	return id
}

// IsBefore reports whether op precedes other, which is in the same block. It may
// renumber the block, so it counts as a write.
func (op Op) IsBefore(other Op) bool {
	if b := op.Block().data(); !b.ordered {
		order := uint32(0)
		for id := b.first; id != 0; id = op.m.ops.at(id).next {
			order += orderGap
			op.m.ops.at(id).order = order
		}
		b.ordered = true
	}
	return op.data().order < other.data().order
}

// Erase removes op and the ops in its regions for good. Whatever still uses
// their results must be changed or erased before the module is verified.
func (op Op) Erase() {
	if op.m.listener != nil {
		op.m.listener.Erasing(op)
	}
	op.unlink()
	op.destroy()
}

func (op Op) destroy() {
	for i := range op.NumRegions() {
		for _, b := range op.Region(i).data().blocks {
			for inner := range (Block{op.m, b}).Ops() {
				inner.destroy()
			}
		}
	}
	op.dropOperands()
	d := op.data()
	d.kind, d.operands = 0, span{}
}

// ReplaceWith makes every use of op's results use values instead, and erases op.
func (op Op) ReplaceWith(values ...Value) {
	if len(values) != op.NumResults() {
		panic("ir: " + op.Name() + " is replaced by the wrong number of values")
	}
	for i, v := range values {
		op.Result(i).ReplaceUses(v)
	}
	op.Erase()
}
