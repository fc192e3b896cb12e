package ir

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/memo"
)

const (
	maxShapeValues = 8 // operands and results of an op, or arguments of a block
	maxShapeOps    = 8 // in a region
)

// A shape is all that a small [SelfContained] op verifies and prints by, besides its place: its name, attributes
// and types, and what its regions hold. An op without regions keeps the number of its shape until it is changed.
// The parser gives one number to the ops of like lines, and the verifier to the others that are alike.
type shape struct {
	passedAt int32 // the last place in which an op of the shape was verified
	repeats  bool  // several ops have had it
}

func (m *Module) newShape() int32 { return m.shapes.alloc(1) }

// shareShape gives op the shape of another that it is a copy of.
func (op Op) shareShape(like Op) {
	if op.d.shape = like.d.shape; like.d.shape != 0 {
		op.m.shapes.at(like.d.shape).repeats = true
	}
}

// place is op's block or, if op stands alone, the kind of its parent, negated.
func (op Op) place() int32 {
	if op.standsAlone() {
		return -op.m.ops.at(op.m.parentOf(op.d)).kind
	}
	return op.d.block
}

// A shapeTable numbers the shapes of ops that have no number.
type shapeTable struct {
	numbers memo.Map[int32]
	key     []int32
}

// of returns the shape of op, or nil if it has none.
func (t *shapeTable) of(op Op) *shape {
	m, d := op.m, op.d
	if d.shape != 0 {
		return m.shapes.at(d.shape)
	}
	key, ok := m.appendShape(t.key[:0], d)
	for i := int32(0); ok && i < d.regions.n; i++ {
		key, ok = m.appendRegionShape(key, m.regions.at(d.regions.first+i))
	}
	if t.key = key; !ok {
		return nil
	}
	number, isNew := t.numbers.At(key)
	if isNew {
		*number = m.newShape()
	}
	if m.shapes.at(*number).repeats = !isNew; d.regions.n == 0 {
		d.shape = *number
	}
	return m.shapes.at(*number)
}

// forgetPassed makes the next verification check each shape again, or only those that depend on the ops around them.
func (m *Module) forgetPassed(all bool) {
	for id := range m.shapes.n {
		if s := m.shapes.at(id); all || s.passedAt > 0 {
			s.passedAt = 0
		}
	}
}

// standsAlone is false for an op with discardable attributes, as their dialects may look around it.
func (op Op) standsAlone() bool {
	return op.m.ctx.defs[op.d.kind].Traits&Standalone != 0 && op.d.attrs == op.m.ctx.empty.id && op.d.regions.n == 0
}

func (m *Module) hasShape(d *opData) bool {
	def := m.ctx.defs[d.kind]
	return def.Traits&(SelfContained|Standalone) != 0 && def.Traits&Symbol == 0 && def.Successors == 0 && d.operands.n+d.results.n <= maxShapeValues
}

func (m *Module) appendShape(key []int32, d *opData) (_ []int32, ok bool) {
	if !m.hasShape(d) {
		return key, false
	}
	key = append(key, d.kind, d.regions.n<<8|d.operands.n<<4|d.results.n, d.props, d.attrs)
	for i := range d.operands.n {
		key = append(key, m.values.at(m.uses.at(d.operands.first+i).value).typ)
	}
	for i := range d.results.n {
		key = append(key, m.values.at(d.results.first+i).typ)
	}
	return key, true
}

// appendRegionShape takes one short block of ops without regions, which use only earlier values of that block.
func (m *Module) appendRegionShape(key []int32, r *regionData) (_ []int32, ok bool) {
	if len(r.blocks) != 1 {
		return key, false
	}
	b := m.blocks.at(r.blocks[0])
	if len(b.args) > maxShapeValues {
		return key, false
	}
	var room [2 * maxShapeValues]int32
	defined := room[:0]
	key = append(key, int32(len(b.args)))
	for _, arg := range b.args {
		key, defined = append(key, m.values.at(arg.value).typ), append(defined, arg.value)
	}
	for id, n := b.first, 0; id != 0; id, n = m.ops.at(id).next, n+1 {
		d := m.ops.at(id)
		if key, ok = m.appendShape(key, d); !ok || n == maxShapeOps || d.regions.n > 0 || m.successorsOf(id) != nil {
			return key, false
		}
		for i := range d.operands.n {
			place := slices.Index(defined, m.uses.at(d.operands.first+i).value)
			if place < 0 {
				return key, false
			}
			key = append(key, int32(place))
		}
		for i := range d.results.n {
			defined = append(defined, d.results.first+i)
		}
	}
	return append(key, 0), true // which is no op's kind
}
