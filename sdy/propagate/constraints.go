package propagate

import (
	"github.com/shardwright/shardwright/dialect/fn"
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
			d := demands[v]
			if d.count == 0 || d.disputed || p.initial(v) != nil {
				continue
			}
			switch {
			case !isClosed(d.sharding):
			case p.isEdgeTarget(v):
				p.constrainUses(v, d.sharding, op.Loc())
			default:
				p.setOverride(v, override{sharding: d.sharding, by: op})
			}
			if d.count == 1 && p.ops.of(op) == constraintOp {
				p.redirectLaterUses(op, demands)
			}
		}
	}
}

// constrainUses puts a constraint between v and its uses, and returns its result.
// Collectives keep v, whose sharding they were written for.
func (p *program) constrainUses(v ir.Value, s *sdy.Sharding, loc ir.Loc) ir.Value {
	result := sdy.ShardingConstraint(ir.NewBuilder(ir.AfterDef(v), loc), v, s)
	v.ReplaceUsesIf(result, func(use ir.Use) bool { return use.Op != result.Def() && p.ops.of(use.Op) != collectiveOp })
	return result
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

// isEdgeTarget reports whether v is where a loop, a branch or a call hands a value
// on. A constraint on it speaks for its uses, not for what flows into it.
func (p *program) isEdgeTarget(v ir.Value) bool {
	if def := v.Def(); def.Valid() {
		kind := p.ops.of(def)
		return kind == whileOp || kind == edgeOp || kind == callOp
	}
	f, ok := ir.As[fn.FuncOp](v.Block().Parent())
	return !ok || !f.Public()
}

// redirectLaterUses follows a chain of several constraints from first. The uses of
// its operand that come after it take its result, as the user has moved on from that.
func (p *program) redirectLaterUses(first ir.Op, demands map[ir.Value]demand) {
	last := first
	for result := last.Result(0); demands[result].count > 0; result = last.Result(0) {
		if last = result.FirstUse().Op; !result.HasOneUse() || p.ops.of(last) != constraintOp {
			return
		}
	}
	if last == first {
		return
	}
	first.Operand(0).ReplaceUsesIf(last.Result(0), func(use ir.Use) bool {
		return use.Op.Block() == last.Block() && use.Op.Name() != (fn.ReturnOp{}).OpName() && last.IsBefore(use.Op)
	})
}

// withManualAxes returns one of op's shardings with the manual axes that it does not
// mention as replicated: the body relies on that, so propagation must not add them.
func withManualAxes(op sdy.ManualComputationOp, s *sdy.Sharding) *sdy.Sharding {
	if s.Rank() == 0 || len(op.ManualAxes()) == 0 {
		return s
	}
	spec, mesh := s.Spec(), s.Mesh(op.Op)
	for _, list := range [][]*sdy.Sharding{op.InShardings(), op.OutShardings()} {
		for i := 0; i < len(list) && mesh.IsEmpty(); i++ {
			spec.Mesh, mesh = list[i].MeshRef(), list[i].Mesh(op.Op)
		}
	}
	if mesh.IsEmpty() {
		return s
	}
	idle := mesh.Subtract(mesh.WithoutSizeOne(op.ManualAxes()), append(s.SplitAxes(), s.Unreduced()...))
	spec.Replicated = mesh.Union(spec.Replicated, idle)
	return sdy.NewSharding(op.Context(), spec)
}
