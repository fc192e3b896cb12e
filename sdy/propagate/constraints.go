package propagate

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// applyConstraints lets constraints dictate more than propagation would take from
// them. Being closed does not propagate, so a closed constraint is copied to an
// operand of which nothing else is asked. The in_shardings of a manual computation
// are constraints on its operands.
func (p *program) applyConstraints(ops []ir.Op) {
	demands := map[ir.Value]demand{}
	for _, op := range ops {
		for i := range op.NumOperands() {
			s := p.demanded(op, i)
			d := demands[op.Operand(i)]
			demands[op.Operand(i)] = demand{s, d.count + 1, d.disputed || d.count > 0 && d.sharding != s}
		}
	}
	for _, op := range ops {
		for i := range op.NumOperands() {
			v := op.Operand(i)
			if d := demands[v]; d.count > 0 && !d.disputed && isClosed(d.sharding) && p.initial(v) == nil && !p.isEdgeTarget(v) {
				p.sow(v, seed{sharding: d.sharding, by: op})
			}
		}
	}
	for _, op := range ops {
		if p.ops.of(op) == constraintOp {
			p.redirectLaterUses(op, demands)
		}
	}
}

// A demand sums up the constraints on one value.
type demand struct {
	sharding *sdy.Sharding
	count    int
	disputed bool
}

func (p *program) demanded(op ir.Op, operand int) *sdy.Sharding {
	if manual, ok := ir.As[sdy.ManualComputationOp](op); ok {
		return withManualAxes(manual, manual.InShardings()[operand])
	}
	return sdy.ShardingOf(op.Result(0))
}

// isEdgeTarget reports whether the sharding of v is also that of other values,
// which a constraint on v alone does not speak for.
func (p *program) isEdgeTarget(v ir.Value) bool {
	if def := v.Def(); def.Valid() {
		kind := p.ops.of(def)
		return kind == whileOp || kind == edgeOp || kind == manualOp
	}
	return v.Block().Parent().Name() != "func.func"
}

// redirectLaterUses finds the chain of constraints that starts at first. If nothing
// else constrains the chain's operand, its uses after the chain take the chain's result.
func (p *program) redirectLaterUses(first ir.Op, demands map[ir.Value]demand) {
	v := first.Operand(0)
	if def := v.Def(); v.HasOneUse() || demands[v].count != 1 || def.Valid() && p.ops.of(def) == constraintOp {
		return
	}
	last := first
	for result := last.Result(0); demands[result].count > 0; result = last.Result(0) {
		if last = result.FirstUse().Op; !result.HasOneUse() || p.ops.of(last) != constraintOp {
			return
		}
	}
	v.ReplaceUsesIf(last.Result(0), func(use ir.Use) bool {
		return use.Op.Block() == last.Block() && last.IsBefore(use.Op) && p.ops.of(use.Op) != collectiveOp
	})
}

// withManualAxes returns one of op's shardings with the manual axes that it does not
// mention as replicated: the body relies on that, so propagation must not add them.
func withManualAxes(op sdy.ManualComputationOp, s *sdy.Sharding) *sdy.Sharding {
	mesh := s.Mesh(op.Op)
	if s.Rank() == 0 || len(op.ManualAxes()) == 0 {
		return s
	}
	spec := s.Spec()
	if mesh.IsEmpty() {
		return s
	}
	idle := mesh.Subtract(mesh.WithoutSizeOne(op.ManualAxes()), append(s.SplitAxes(), s.Unreduced()...))
	spec.Replicated = mesh.Union(spec.Replicated, idle)
	return sdy.NewSharding(op.Context(), spec)
}
