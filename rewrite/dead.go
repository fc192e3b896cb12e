package rewrite

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// erase removes the block arguments and results that branches and regions
// only pass around, with the ops that compute them. In
//
//	%r:2 = scf.for ... iter_args(%sum = %0, %count = %1) { ... scf.yield %sum2, %count2 }
//
// with %r#1 unused, %count and %count2 still use each other. So nothing is live until
// that is shown: terminators and ops with effects are, and so are the operands of a live
// op. A forwarded operand is live only once a value that it is passed to is. All the
// values that it is passed to then stay, since they can only be dropped together.
func (d *deadValues) erase(root ir.Op) (changed bool) {
	d.run++
	d.order, d.slots, d.links = d.order[:0], d.slots[:0], append(d.links[:0], link{})
	for op := range root.Walk() {
		if op != root {
			d.survey(op)
		}
	}
	if len(d.links) == 1 {
		return false
	}
	d.enter(root)
	for len(d.work) > 0 {
		v := d.work[len(d.work)-1]
		d.work = d.work[:len(d.work)-1]
		if def := v.Def(); def.Valid() {
			d.need(def)
		}
		for l := d.value(v).links; l != 0; l = d.links[l].nextOfValue {
			d.needOperand(d.links[l].from, int(d.links[l].operand))
		}
	}
	return d.sweep()
}

// deadValues keeps its tables from run to run. Entries of an earlier one count as blank.
type deadValues struct {
	run    int32
	order  []ir.Op
	ops    table[opLiveness]
	values table[valueLiveness]
	links  []link // entry 0 ends the chains
	slots  []slot
	work   []ir.Value
}

type opLiveness struct {
	run          int32
	inside, live bool
	slots        int32 // 1 more than the index of its first operand's, if it forwards any
}

type valueLiveness struct {
	run   int32
	live  bool
	links int32
}

// A slot is an operand of an op that forwards some.
type slot struct {
	live  bool
	links int32
}

// A link says that an operand is passed to a value.
type link struct {
	from                    ir.Op
	to                      ir.Value
	operand                 int32
	nextOfValue, nextOfSlot int32
}

func (d *deadValues) op(op ir.Op) *opLiveness {
	state := d.ops.at(op.ID())
	if state.run != d.run {
		*state = opLiveness{run: d.run}
	}
	return state
}

func (d *deadValues) value(v ir.Value) *valueLiveness {
	state := d.values.at(v.ID())
	if state.run != d.run {
		*state = valueLiveness{run: d.run}
	}
	return state
}

func (d *deadValues) survey(op ir.Op) {
	d.order, d.op(op).inside = append(d.order, op), true
	def := op.Def()
	if def.Flow == nil && def.Successors == 0 && def.Traits&ir.Unregistered == 0 {
		return
	}
	if !def.Forwards() {
		for _, b := range op.Successors() {
			d.keep(b.Args()...)
		}
		return
	}
	pinned := def.Flow != nil && pinsValues(op)
	for t := range op.Transfers() {
		state := d.op(t.From)
		if state.slots == 0 && t.N > 0 {
			state.slots, d.slots = int32(len(d.slots)+1), append(d.slots, make([]slot, t.From.NumOperands())...)
		}
		for i := range t.N {
			s, v := d.slot(t.From, t.First+i), d.value(t.To(i))
			d.links = append(d.links, link{t.From, t.To(i), int32(t.First + i), v.links, s.links})
			if s.links, v.links = int32(len(d.links)-1), int32(len(d.links)-1); pinned {
				d.keep(t.To(i))
			}
		}
	}
}

// pinsValues reports whether an attribute of op may speak of the values that it passes on by their
// places, or one of its regions ends in an op of which nothing tells what it passes.
func pinsValues(op ir.Op) bool {
	for i := range op.NumRegions() {
		for r, k := op.Region(i), 0; k < r.NumBlocks(); k++ {
			if last := r.Block(k).Last(); !last.Def().Forwards() && len(last.Successors()) == 0 {
				return true
			}
		}
	}
	return len(op.Attrs().Entries()) > 0
}

// slot is for an operand of an op that forwards some.
func (d *deadValues) slot(op ir.Op, operand int) *slot {
	return &d.slots[int(d.op(op).slots)-1+operand]
}

func (d *deadValues) keep(values ...ir.Value) {
	for _, v := range values {
		if state := d.value(v); !state.live {
			state.live, d.work = true, append(d.work, v)
		}
	}
}

// enter marks the ops directly in a live op that must stay.
func (d *deadValues) enter(op ir.Op) {
	for i := range op.NumRegions() {
		for r, k := op.Region(i), 0; k < r.NumBlocks(); k++ {
			for inner := range r.Block(k).Ops() {
				if !inner.Erasable() {
					d.need(inner)
				}
			}
		}
	}
}

func (d *deadValues) need(op ir.Op) {
	state := d.op(op)
	if state.live || !state.inside {
		return
	}
	state.live = true
	for i := range op.NumOperands() {
		if state.slots == 0 || d.slot(op, i).links == 0 {
			d.keep(op.Operand(i))
		}
	}
	d.enter(op)
}

func (d *deadValues) needOperand(op ir.Op, i int) {
	if s := d.slot(op, i); !s.live {
		s.live = true
		d.keep(op.Operand(i))
		for l := s.links; l != 0; l = d.links[l].nextOfSlot {
			d.keep(d.links[l].to)
		}
	}
}

func (d *deadValues) isDead(v ir.Value) bool {
	state := d.value(v)
	return state.links != 0 && !state.live
}

// sweep drops all dead uses before it drops what they used.
func (d *deadValues) sweep() (changed bool) {
	owners := d.order[:0]
	for _, op := range d.order {
		state := d.op(op)
		if !op.Valid() {
			continue
		} else if !state.live {
			op.Erase()
			changed = true
			continue
		}
		if op.Def().Flow != nil {
			owners = append(owners, op)
		}
		if state.slots == 0 {
			continue
		}
		slots := d.slots[state.slots-1:][:op.NumOperands()]
		if slices.ContainsFunc(slots, func(s slot) bool { return s.links != 0 && !s.live }) {
			op.ExpandOperands(without(op.Operands(), func(i int) bool { return slots[i].links != 0 && !slots[i].live }))
			changed = true
		}
	}
	for _, l := range d.links[1:] {
		if b := l.to; d.isDead(b) && b.Def() == (ir.Op{}) {
			if block := b.Block(); b.Index() < block.NumArgs() && block.Arg(b.Index()) == b {
				block.SetArgs(slices.DeleteFunc(block.Args(), d.isDead))
			}
		}
	}
	for _, op := range owners {
		if results := op.Results(); slices.ContainsFunc(results, d.isDead) {
			kept, counts := without(results, func(i int) bool { return d.isDead(results[i]) })
			types, _ := without(op.ResultTypes(), func(i int) bool { return counts[i] == 0 })
			for i, v := range op.ExpandResults(types, counts).Results() {
				kept[i].ReplaceUses(v)
			}
			op.Erase()
			changed = true
		}
	}
	return changed
}

// without returns the items that stay, and for each item 1 if it does and 0 if not.
func without[T any](items []T, drop func(i int) bool) (kept []T, counts []int) {
	counts = make([]int, len(items))
	for i, item := range items {
		if !drop(i) {
			kept, counts[i] = append(kept, item), 1
		}
	}
	return kept, counts
}
