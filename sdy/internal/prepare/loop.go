package prepare

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// dropInvariantCarries lets a loop use from outside the values that it only passes on,
// as JAX's scan does with weights. A copy of one in another sharding is then made once.
func (s *survey) dropInvariantCarries(op ir.Op) {
	// Other attributes may describe the carries by position.
	if slices.ContainsFunc(op.Attrs().Entries(), func(e ir.NamedAttr) bool {
		return e.Name != sdy.ShardingAttr && e.Name != "mhlo.frontend_attributes"
	}) {
		return
	}
	loop := stablehlo.WhileOp{Op: op}
	var kept, dropped []int
	shardings := make([]*sdy.Sharding, op.NumResults())
	for i := range shardings {
		var invariant bool
		if shardings[i], invariant = invariantCarry(loop, i); invariant {
			dropped = append(dropped, i)
		} else {
			kept, shardings[i] = append(kept, i), sdy.ShardingOf(op.Result(i))
		}
	}
	if len(dropped) == 0 || len(kept) == 0 {
		return
	}
	b := ir.NewBuilder(ir.Before(op), op.Loc())
	cond, body := loop.Cond().Entry(), loop.Body().Entry()
	end, results := body.Last(), make([]ir.Value, op.NumResults())
	passed := pick(end.Operands(), dropped)
	end.SetOperands(pick(end.Operands(), kept))
	for _, v := range passed {
		// A constraint without uses would speak for its operand.
		for !v.Used() && isConstraint(v.Def()) && v.Def().Block() == body {
			def := v.Def()
			v = def.Operand(0)
			def.Erase()
		}
	}
	for _, i := range dropped {
		results[i] = op.Operand(i)
		if cond.Arg(i).Used() || body.Arg(i).Used() || op.Result(i).Used() {
			results[i] = constrain(b, results[i], shardings[i])
		}
		cond.Arg(i).ReplaceUses(results[i])
		body.Arg(i).ReplaceUses(results[i])
	}
	cond.SetArgs(pick(cond.Args(), kept))
	body.SetArgs(pick(body.Args(), kept))
	shorter := b.Create(ir.OpState{Name: op.Name(), Operands: pick(op.Operands(), kept), Types: pick(op.ResultTypes(), kept), Regions: op.Regions()})
	shorter.SetAttrs(op.Attrs())
	sdy.SetResultShardings(shorter, pick(shardings, kept))
	for k, i := range kept {
		results[i] = shorter.Result(k)
	}
	op.ReplaceWith(results...)
	s.changed = true
}

// invariantCarry reports whether carry i always has its first value, and the sharding
// that is written for it: on the loop, or by constraints on its way through the body.
// Where those differ, the user has asked for reshards in each step, and the carry stays.
func invariantCarry(loop stablehlo.WhileOp, i int) (s *sdy.Sharding, ok bool) {
	cond, body, result := loop.Cond().Entry(), loop.Body().Entry(), loop.Result(i)
	v, s := body.Last().Operand(i), sdy.ShardingOf(result)
	for isConstraint(v.Def()) && v.Def().Block() == body {
		if !saysNothing(loop.Context(), s) && s != sdy.ShardingOf(v) {
			return nil, false
		}
		v, s = v.Def().Operand(0), sdy.ShardingOf(v)
	}
	return s, (v == body.Arg(i) || v == loop.Operand(i)) &&
		result.Tensor() != nil && result.Type() == loop.Operand(i).Type() && canConstrain(loop.Op, result.Type(), s) &&
		!feedsCollective(result) && !feedsCollective(body.Arg(i)) && !feedsCollective(cond.Arg(i))
}
