package normalize

import (
	"slices"

	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// restrictRule keeps whole the factors of a custom call that its kernel cannot take split:
//
//   - Those in which a result differs from the operand whose buffer it reuses.
//   - Those of a result that no operand has, as a kernel does not know which tile is asked for.
//     JAX gives each matrix dimension of a LAPACK call such a factor.
func (p *Program) restrictRule(op stablehlo.CustomCallOp) {
	r := p.rules.Of(op.Op)
	if r == nil || op.NumOperands() == 0 {
		return
	}
	spec, changed := r.Spec(), false
	spec.Factors = slices.Clone(spec.Factors)
	keepWhole := func(factors []int) {
		for _, f := range factors {
			if r.Factor(f).Local() && spec.Factors[f].Size > 1 {
				spec.Factors[f].Kind, changed = sdy.NeedReplication, true
			}
		}
	}
	for _, alias := range op.OutputOperandAliases() {
		result := 0
		if len(alias.OutputTupleIndices) > 0 {
			result = int(alias.OutputTupleIndices[0])
		}
		for d, factors := range spec.Results[result] {
			if reused := spec.Operands[alias.OperandIndex][d]; !slices.Equal(factors, reused) {
				keepWhole(slices.Concat(factors, reused))
			}
		}
	}
	read := slices.Concat(slices.Concat(spec.Operands...)...)
	keepWhole(slices.DeleteFunc(slices.Concat(slices.Concat(spec.Results...)...), func(f int) bool { return slices.Contains(read, f) }))
	if !changed {
		return
	}
	for f := range spec.Factors {
		if !r.Factor(f).Local() { // a built-in rule may print a factor as freer than it is
			spec.Factors[f].Kind = sdy.NeedReplication
		}
	}
	spec.Custom = true
	op.SetAttr(sdy.ShardingRuleAttr, sdy.NewOpShardingRule(op.Context(), spec))
}
