package propagate

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/memo"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A form stands for all the rules through which axes spread as they do through one of them.
// Sizes decide only which tensor is the larger, and how axes are dealt among the factors of one dimension.
// So the dots of layers that all differ in width have a few forms.
type form struct {
	*rule.Rule
	id int32
}

type forms struct {
	byContent   memo.Map[*form]
	bySignature table[*form]
	byWritten   table[*form]
	identities  memo.Map[*form]
	key         []int32   // scratch
	sizes       []float64 // scratch
}

// of returns nil for nil.
func (fs *forms) of(r *rule.Rule) *form {
	if r == nil {
		return nil
	}
	spec := r.Spec()
	key, sizes := append(fs.key[:0], int32(r.NumOperands()), int32(r.NumTensors()), int32(len(spec.Factors))), fs.sizes[:0]
	for _, f := range spec.Factors {
		if key = append(key, int32(f.Kind)); f.Blocked {
			key = append(key, -1)
		}
	}
	for t := range r.NumTensors() {
		key, sizes = append(key, int32(len(r.Dims(t)))), append(sizes, elements(r, t))
		for _, factors := range r.Dims(t) {
			key = append(key, int32(len(factors)))
			for _, f := range factors {
				if key = append(key, int32(f)); len(factors) > 1 {
					key = append(key, int32(spec.Factors[f].Size>>32), int32(spec.Factors[f].Size))
				}
			}
		}
	}
	sizes = append(sizes, sizes...)
	sorted := sizes[r.NumTensors():]
	slices.Sort(sorted)
	for _, size := range sizes[:r.NumTensors()] {
		smaller, _ := slices.BinarySearch(sorted, size)
		key = append(key, int32(smaller))
	}
	fs.key, fs.sizes = key, sizes
	known, isNew := fs.byContent.At(key)
	if isNew {
		*known = &form{r, int32(fs.byContent.Len())}
	}
	return *known
}

// elements counts those of tensor t, as the factors of r give them.
func elements(r *rule.Rule, t int) float64 {
	size := 1.0
	for _, factors := range r.Dims(t) {
		for _, f := range factors {
			size *= float64(r.Factor(f).Size)
		}
	}
	return size
}

// ruleOf lets a rule that the user wrote steer propagation through any op.
func (p *program) ruleOf(op ir.Op) *form {
	if written := sdy.ShardingRuleOf(op); written != nil {
		if p.forms.byWritten.get(written.ID()) == nil {
			r, _ := rule.New(written.Spec()) // the verifier has checked more than New does
			p.forms.byWritten.set(written.ID(), p.forms.of(r))
		}
		return p.forms.byWritten.get(written.ID())
	}
	s := p.rules.Signature(op)
	if p.forms.bySignature.get(s.ID) == nil {
		p.forms.bySignature.set(s.ID, p.forms.of(s.Rule))
	}
	return p.forms.bySignature.get(s.ID)
}

// identity returns the rule that ties some values of type t to one more, or nil if
// t is no static tensor.
func (p *program) identity(t ir.Type, sources int) *form {
	tensor, ok := t.(*ir.TensorType)
	if !ok || tensor.Rank() == 0 || !tensor.Static() {
		return nil
	}
	known, isNew := p.forms.identities.At([]int32{int32(tensor.Rank()), int32(sources)})
	if isNew {
		var spec sdy.RuleSpec
		var dims [][]int
		for d, size := range tensor.Shape() {
			spec.Factors, dims = append(spec.Factors, sdy.Factor{Size: size}), append(dims, []int{d})
		}
		spec.Operands, spec.Results = slices.Repeat([][][]int{dims}, sources), [][][]int{dims}
		r, _ := rule.New(spec) // well formed by construction
		*known = p.forms.of(r)
	}
	return *known
}
