// Package normalize brings a global program into the form that propagation and planning
// assume, and refuses one whose value would depend on the plan. No step changes a value.
package normalize

import (
	"github.com/shardwright/shardwright/dialect/arith"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/transform"
	"github.com/shardwright/shardwright/stablehlo"
)

// A Program is a module that [Run] has normalized.
type Program struct {
	m     *ir.Module
	rules *rule.Table
	// ruledComposites is set if some call stands for a composite that has a rule.
	ruledComposites bool
}

// Run normalizes m, which has no nested module. Afterwards:
//
//   - meshes are named, and the module's counts of devices agree with them;
//   - composites are calls, and constant tensors are StableHLO's;
//   - each function is called under one set of manual axes, which its shardings do not use;
//   - outside manual computations, StableHLO's collectives only connect replicas;
//   - the rule of a custom call splits nothing that the call cannot take split.
func Run(m *ir.Module, custom rule.Set, opts local.Options) (p *Program, err error) {
	at := m.Op()
	defer ir.Recover(&err, "sdy-partition", &at)
	transform.LiftInlinedMeshes(m)
	if err := countDevices(m, opts); err != nil {
		return nil, err
	}
	p = &Program{m: m, rules: rule.NewTable(custom)}
	if err := p.rules.Verify(m.Op()); err != nil {
		return nil, err
	}
	var manual, collective bool
	for op := range m.Op().Walk() {
		at = op
		switch name := op.Name(); name {
		case stablehlo.CompositeOp{}.OpName():
			p.callComposite(op)
		case stablehlo.CustomCallOp{}.OpName():
			p.restrictRule(stablehlo.CustomCallOp{Op: op})
		case arith.ConstantOp{}.OpName():
			adoptConstant(op)
		case sdy.ManualComputationOp{}.OpName():
			manual = true
		default:
			collective = collective || connectsDevices(name)
		}
	}
	if manual {
		if err := separateScopes(m); err != nil {
			return nil, err
		}
	}
	if collective {
		return p, checkCollectives(m, opts)
	}
	return p, nil
}

// Entries lists the entry points of m: its public functions, and @main.
func Entries(m *ir.Module) (entries []ir.Op) {
	for f := range fn.Funcs(m) {
		if f.Public() || f.SymbolName() == "main" {
			entries = append(entries, f.Op)
		}
	}
	return entries
}
