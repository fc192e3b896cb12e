package ir

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/memo"
)

const (
	maxShapeValues = 8 // operands and results of an op, or arguments of a block
	maxShapeOps    = 8 // in a region
	// firstShaped is how many ops at the start of a block get no shape. The many
	// blocks that are no longer than that hold nothing twice.
	firstShaped = 3
)

// A shapeTable holds a V for each shape of op. A shape is all that a small [SelfContained]
// op verifies and prints by: its block, name, attributes and types, and what its regions hold.
type shapeTable[V any] struct {
	memo.Map[V]
	key []int32
}

// of returns the value of op's shape, or nil if op has none.
func (t *shapeTable[V]) of(op Op) (v *V, isNew bool) {
	d := op.data()
	place := d.block
	if op.standsAlone() {
		place = -op.m.ops.at(op.m.parentOf(d)).kind
	}
	key, ok := op.m.appendShape(append(t.key[:0], place), d)
	for i := int32(0); ok && i < d.regions.n; i++ {
		key, ok = op.m.appendRegionShape(key, op.m.regions.at(d.regions.first+i))
	}
	if t.key = key; !ok {
		return nil, false
	}
	return t.At(key)
}

// standsAlone is false for an op with discardable attributes, as their dialects may look around it.
func (op Op) standsAlone() bool {
	return op.m.ctx.defs[op.d.kind].Traits&Standalone != 0 && op.d.attrs == op.m.ctx.empty.id && op.d.regions.n == 0
}

func (m *Module) appendShape(key []int32, d *opData) (_ []int32, ok bool) {
	def := m.ctx.defs[d.kind]
	if def.Traits&(SelfContained|Standalone) == 0 || def.Traits&Symbol != 0 || def.Successors != 0 || d.operands.n+d.results.n > maxShapeValues {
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
