package reshard

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// This file plans the changes of sharding that the input spells out.

// constraint makes op, which yields its operand in layout l, an sdy.reshard from
// the nearest version. Its users start afresh from l, as the user asked, unless
// its only user changes the sharding again.
func (p *planner) constraint(op ir.Op, l *layout) {
	x, old := op.Operand(0), op.Result(0)
	if !old.Used() || x.Tensor() == nil || old.HasOneUse() && p.onlyReshards(old.FirstUse().Op) {
		p.forward(op)
		return
	}
	d := demand{ForConstraint, op, 0}
	p.state(x).uses--
	from, _ := p.nearest(x, l)
	if _, rebuild := p.price(x, l, 0); rebuild {
		from = version{value: p.obtain(d, x, l, 0), layout: l}
	}
	v := from.value
	if from.layout != l {
		b := ir.NewBuilder(ir.Before(p.hoist(op, v, l)), p.locate(d, x, from.layout, l))
		v = sdy.Reshard(b, v, p.sharding(l, from.layout, x.Type()))
		p.add(x, version{value: v, layout: l, block: v.Block()})
		p.state(v).original = x
	}
	// The op stays, changing nothing, so that its result has versions of its own.
	if op.Name() == (sdy.ReshardOp{}).OpName() {
		op.SetOperand(0, v)
		p.define(old, l, l)
		return
	}
	own := sdy.Reshard(ir.NewBuilder(ir.Before(op), op.Loc()), v, sdy.ShardingOf(old))
	p.replaced(old, own)
	op.ReplaceWith(own)
	p.define(own, l, l)
}

func (p *planner) onlyReshards(op ir.Op) bool {
	switch op.Name() {
	case sdy.ReshardOp{}.OpName(), sdy.ShardingConstraintOp{}.OpName():
		return op.Used()
	}
	return false
}
