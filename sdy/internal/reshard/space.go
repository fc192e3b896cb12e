package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
)

type spaceKey struct {
	rule  *rule.Rule
	props *ir.DictAttr
}

// spaceOf returns the factors among which a search deals axes. They are the
// rule's, except where that ties dimensions as propagation should and not as the
// op's lowering does. They only propose: rule.Check and the lowerings decide.
func (p *planner) spaceOf(op ir.Op, r *rule.Rule) *rule.Rule {
	var retie func(ir.Op, *ties)
	switch op.Name() {
	case stablehlo.ConvolutionOp{}.OpName():
		retie = retieConvolution
	case stablehlo.SelectAndScatterOp{}.OpName():
		retie = retieSource
	case stablehlo.DynamicSliceOp{}.OpName():
		retie = untieSliced
	default:
		return r
	}
	key := spaceKey{r, op.Props()}
	if p.spaces[key] == nil {
		t := &ties{}
		for f := range r.NumFactors() {
			// Permute lets a factor be split though no result has it.
			t.factors = append(t.factors, sdy.Factor{Size: r.Factor(f).Size, Kind: sdy.Permute})
		}
		for i := range r.NumTensors() {
			t.tensors = append(t.tensors, slices.Clone(r.Dims(i)))
		}
		retie(op, t)
		space, err := rule.New(sdy.RuleSpec{Factors: t.factors, Operands: t.tensors[:r.NumOperands()], Results: t.tensors[r.NumOperands():]})
		if err != nil {
			space = r
		}
		p.spaces[key] = space
	}
	return p.spaces[key]
}

// ties is a rule being edited.
type ties struct {
	factors []sdy.Factor
	tensors [][][]int
}

// fresh returns the factors of a dimension that is tied to no other so far.
func (t *ties) fresh(size int64, kind sdy.FactorKind) []int {
	t.factors = append(t.factors, sdy.Factor{Size: size, Kind: kind})
	return []int{len(t.factors) - 1}
}

// retieConvolution ties each spatial dimension of the input to the longer of the result's and the kernel's.
func retieConvolution(op ir.Op, t *ties) {
	dims := stablehlo.ConvolutionOp{Op: op}.DimensionNumbers()
	for i, d := range dims.InputSpatial {
		long, short := &t.tensors[2][dims.OutputSpatial[i]], &t.tensors[1][dims.KernelSpatial[i]]
		outputs, taps := op.Result(0).Tensor().Dim(int(dims.OutputSpatial[i])), op.Operand(1).Tensor().Dim(int(dims.KernelSpatial[i]))
		if outputs < taps {
			long, short = short, long
		}
		*long, *short = t.fresh(max(outputs, taps), sdy.Permute), t.fresh(min(outputs, taps), sdy.NeedReplication)
		t.tensors[0][d] = *long
	}
}

// retieSource splits the source of a select_and_scatter as its operand.
func retieSource(_ ir.Op, t *ties) { t.tensors[1] = t.tensors[0] }

// untieSliced leaves whole the dimensions that a dynamic_slice cuts short, whatever splits its operand.
func untieSliced(op ir.Op, t *ties) {
	for d, size := range op.Result(0).Tensor().Shape() {
		if size != op.Operand(0).Tensor().Dim(d) {
			t.tensors[op.NumOperands()][d] = t.fresh(size, sdy.NeedReplication)
		}
	}
}
