package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file plans the ops that pass values on in layouts that are fixed beforehand.

// pass gives operand i of op the sharding s.
func (p *planner) pass(op ir.Op, i int, s *sdy.Sharding) error {
	l, err := p.written(op, s, op.Operand(i).Type())
	if err == nil {
		p.need(demand{ForBoundary, op, i}, l)
	}
	return err
}

func (p *planner) terminator(op ir.Op) error {
	owner := op.Parent()
	wanted := func(int) *sdy.Sharding { return nil }
	switch owner.Name() {
	case fn.FuncOp{}.OpName():
		wanted = func(i int) *sdy.Sharding { return sdy.FuncResultSharding(owner, i) }
	case sdy.ManualComputationOp{}.OpName():
		manual := sdy.ManualComputationOp{Op: owner}
		wanted = func(i int) *sdy.Sharding { return manual.Inside(manual.OutShardings()[i]) }
	case stablehlo.WhileOp{}.OpName():
		if op.Block().Region() == (stablehlo.WhileOp{Op: owner}).Cond() {
			break
		}
		fallthrough
	case stablehlo.CaseOp{}.OpName(), stablehlo.IfOp{}.OpName(), sdy.NamedComputationOp{}.OpName():
		wanted = func(i int) *sdy.Sharding { return sdy.ShardingOf(owner.Result(i)) }
	}
	for i := range op.NumOperands() {
		if err := p.pass(op, i, wanted(i)); err != nil {
			return err
		}
	}
	return nil
}

// edges plans a loop, a branch, a barrier or a named computation.
func (p *planner) edges(op ir.Op, edges []sdy.Edge, hints []*layout) error {
	for i, l := range hints {
		p.define(op.Result(i), l, l)
	}
	passed := make([]bool, op.NumOperands())
	for _, e := range edges {
		if first := e.Sources[0]; first.Op == op {
			passed[first.Index] = true
			if err := p.pass(op, first.Index, sdy.ShardingOf(e.Targets[0])); err != nil {
				return err
			}
		}
	}
	for i, done := range passed {
		if !done { // what selects a branch
			p.need(demand{ForBoundary, op, i}, nil)
		}
	}
	if loop, ok := ir.As[stablehlo.WhileOp](op); ok {
		p.linkInvariants(loop)
	}
	return p.regions(op)
}

// linkInvariants lets a value that a loop carries unchanged use the versions that
// it has outside, so that resharding it can leave the loop.
func (p *planner) linkInvariants(loop stablehlo.WhileOp) {
	body := loop.Body().Entry()
	for i := range body.NumArgs() {
		if body.Last().Operand(i) == body.Arg(i) {
			outside := p.state(p.original(loop.Operand(i))).newest
			p.state(body.Arg(i)).newest = outside
			p.state(loop.Cond().Entry().Arg(i)).newest = outside
		}
	}
}

func (p *planner) call(op fn.CallOp, hints []*layout) error {
	callee := op.Callee().Op
	for i := range op.NumOperands() {
		if err := p.pass(op.Op, i, sdy.FuncArgSharding(callee, i)); err != nil {
			return err
		}
	}
	out := make([]*layout, len(hints))
	for i, hint := range hints {
		var err error
		if out[i], err = p.written(op.Op, sdy.FuncResultSharding(callee, i), op.Result(i).Type()); err != nil {
			return err
		}
		p.define(op.Result(i), hint, out[i])
	}
	p.setResults(op.Op, out, hints)
	return nil
}

func (p *planner) manual(op sdy.ManualComputationOp) error {
	in, out := p.evenInside(op, op.InShardings(), op.Operand), p.evenInside(op, op.OutShardings(), op.Result)
	op.SetInShardings(in)
	sdy.SetResultShardings(op.Op, out)
	for i, s := range in {
		if err := p.pass(op.Op, i, s); err != nil {
			return err
		}
	}
	for i, s := range out {
		l, err := p.written(op.Op, s, op.Result(i).Type())
		if err != nil {
			return err
		}
		p.define(op.Result(i), l, l)
	}
	return p.regions(op.Op)
}

// evenInside takes the free axes off each dimension that manual axes split too and
// that they do not divide. Outside, its padding would come last; inside, after each manual shard.
func (p *planner) evenInside(op sdy.ManualComputationOp, shardings []*sdy.Sharding, value func(int) ir.Value) []*sdy.Sharding {
	shardings = slices.Clone(shardings)
	for i, s := range shardings {
		t, l := value(i).Tensor(), p.of(s)
		if t == nil || l.padded(t) == t {
			continue
		}
		spec, free := s.Spec(), op.Inside(s)
		for d, size := range t.Shape() {
			if manual := len(s.Axes(d)) - len(free.Axes(d)); manual > 0 && size%l.shards(d) != 0 {
				spec.Dims[d].Axes = s.Axes(d)[:manual]
			}
		}
		shardings[i] = sdy.NewSharding(op.Context(), spec)
	}
	return shardings
}
