package normalize

import (
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/prepare"
	"github.com/shardwright/shardwright/stablehlo"
)

// callComposite replaces a composite by a call of its decomposition, which has to shrink
// with it. If it has a rule, the call keeps its properties.
func (p *Program) callComposite(op ir.Op) {
	props, ruled := op.Props(), p.rules.Of(op) != nil
	if call := prepare.CallDecomposition(op); call.Valid() && ruled {
		call.SetAttr(sdy.ShardingRuleAttr, nil)
		call.SetAttr(prepare.CompositeAttr, props)
		p.ruledComposites = true
	}
}

// RestoreComposites brings back, in the per-device program, the composites that have a rule:
// that vouches that their name and attributes hold for tiles. One whose decomposition now
// communicates, or asks where it runs, is no longer the op of that name, and stays a call.
func (p *Program) RestoreComposites() {
	if !p.ruledComposites {
		return
	}
	local := map[fn.FuncOp]bool{}
	for op := range p.m.Op().Walk() {
		props, ok := op.Attrs().Get(prepare.CompositeAttr).(*ir.DictAttr)
		if !ok {
			continue
		}
		op.SetAttr(prepare.CompositeAttr, nil)
		if callee, _ := calleeOf(op); isLocal(callee, local) {
			props = props.With("decomposition", op.Context().SymbolRefAttr(callee.SymbolName()))
			composite := ir.NewBuilder(ir.Before(op), op.Loc()).Create(ir.OpState{
				Name: stablehlo.CompositeOp{}.OpName(), Operands: op.Operands(), Types: op.ResultTypes(), Attrs: props.Entries(),
			})
			composite.SetAttrs(op.Attrs())
			op.ReplaceWith(composite.Results()...)
		}
	}
}

// isLocal reports whether f computes the same function of its arguments on every device.
func isLocal(f fn.FuncOp, known map[fn.FuncOp]bool) bool {
	if answer, ok := known[f]; ok {
		return answer
	}
	known[f] = false // so is a recursive one taken to be
	for op := range f.Walk() {
		callee, calls := calleeOf(op)
		if name := op.Name(); connectsDevices(name) || name == "stablehlo.partition_id" || name == "stablehlo.replica_id" || calls && !isLocal(callee, known) {
			return false
		}
	}
	known[f] = true
	return true
}
