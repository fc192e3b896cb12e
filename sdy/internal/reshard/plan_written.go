package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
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

// collective plans an sdy collective. On global values each is the identity, so it
// is a reshard. The exception is a reduction of something that is not known to be
// partial: that sums the devices' copies, as it does in sdy-convert-global-to-local.
func (p *planner) collective(op ir.Op, l *layout) {
	x, axes := op.Operand(0), reducedAxes(op)
	hint := p.state(x).hint
	if len(axes) == 0 || sdy.Overlap(axes, hint.partial()) || sdy.Overlap(axes, p.unsummed[x]) {
		p.constraint(op, l)
		return
	}
	p.need(demand{ForConstraint, op, 0}, hint)
	if x = op.Operand(0); op.Verify() != nil { // it reads the sharding off its operand
		out := sdy.ShardingOf(op.Result(0))
		s := sdy.Closed(op.Context(), out.MeshRef(), make([][]sdy.Axis, out.Rank()))
		if hint != nil {
			s = hint.sharding
		}
		op.SetOperand(0, sdy.Reshard(ir.NewBuilder(ir.Before(op), op.Loc()), x, s))
	}
	p.define(op.Result(0), l, l)
}

// reducedAxes lists the axes along which op reduces, if it is an sdy collective.
func reducedAxes(op ir.Op) []sdy.Axis {
	if reduce, ok := ir.As[sdy.AllReduceOp](op); ok {
		return reduce.Axes()
	}
	if scatter, ok := ir.As[sdy.ReduceScatterOp](op); ok {
		return slices.Concat(scatter.Axes()...)
	}
	return nil
}

// unsummed holds, for the values of a program with written reductions, the axes
// along which the shardings as written leave it, or what it is computed from, partial.
type unsummed map[ir.Value][]sdy.Axis

func (p *planner) trackUnsummed(op ir.Op, r *rule.Rule) {
	var axes []sdy.Axis
	note := func(more []sdy.Axis) {
		for _, a := range more {
			if !slices.Contains(axes, a) {
				axes = append(axes, a)
			}
		}
	}
	reduces := op.Name() == stablehlo.DynamicSliceOp{}.OpName()
	for f := 0; r != nil && f < r.NumFactors(); f++ {
		reduces = reduces || r.Factor(f).Kind == sdy.Reduce || r.Spec().Factors[f].Kind == sdy.Reduce
	}
	for i, v := range op.Operands() {
		note(p.unsummed[v])
		if hint := p.state(v).hint; reduces && r != nil && op.NumResults() > 0 && hint != nil {
			// What splits an operand but no result can only split what the op reduces.
			for d := range r.Dims(i) {
				note(hint.mesh.Subtract(hint.axes(d), sdy.ShardingOf(op.Result(0)).SplitAxes()))
			}
		}
	}
	done := reducedAxes(op)
	axes = slices.DeleteFunc(axes, func(a sdy.Axis) bool {
		return slices.ContainsFunc(done, func(b sdy.Axis) bool { return b.Contains(a) })
	})
	for i := 0; i < op.NumResults() && len(axes) > 0; i++ {
		p.unsummed[op.Result(i)] = axes
	}
}
