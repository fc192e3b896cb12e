package rule

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/sdy"
)

// A Factor is an index of an op's iteration space, and what splitting it takes.
type Factor struct {
	// Size is the extent. A positional factor, or one that is neither passed through
	// nor reduced, may stand for dimensions of other sizes, as in a slice.
	Size int64
	Kind sdy.FactorKind
	// Positional says that the op's attributes or indices speak of places along the
	// factor, or of how many there are. The op computes the wrong thing on a shard
	// unless its lowering accounts for that; Kind says what it needs besides.
	Positional bool
}

// Local reports whether a device may run the op on its shard of the factor as if
// that were the whole: the result is its shard or, for a reduction, a partial value.
func (f Factor) Local() bool {
	return !f.Positional && (f.Kind == sdy.PassThrough || f.Kind == sdy.Reduce)
}

// A Rule maps the dimensions of an op's tensors to factors. It is immutable, and
// so are the slices that it returns.
type Rule struct {
	factors []Factor
	spec    sdy.RuleSpec
	tensors [][][]int // spec.Operands, then spec.Results
	// unprinted rules relate no two tensors, and Shardy has none in their place.
	unprinted bool
}

// New returns the rule that spec describes, as it would be written on a custom
// call. A pass-through factor that no result has is taken to need replication.
func New(spec sdy.RuleSpec) (*Rule, error) {
	r := &Rule{spec: sdy.RuleSpec{Factors: slices.Clone(spec.Factors), Custom: spec.Custom}}
	for t, dims := range slices.Concat(spec.Operands, spec.Results) {
		used := slices.Concat(dims...)
		slices.Sort(used)
		switch n := len(used); {
		case slices.ContainsFunc(dims, func(factors []int) bool { return len(factors) == 0 }):
			return nil, fmt.Errorf("a dimension of tensor %d has no factor", t)
		case n > 0 && (used[0] < 0 || used[n-1] >= len(spec.Factors)):
			return nil, fmt.Errorf("tensor %d has a factor that is not among the rule's %d", t, len(spec.Factors))
		case len(slices.Compact(used)) < n:
			return nil, fmt.Errorf("tensor %d has one factor twice", t)
		}
		owned := make([][]int, len(dims))
		for d, factors := range dims {
			owned[d] = slices.Clone(factors)
		}
		r.tensors = append(r.tensors, owned)
	}
	for _, f := range spec.Factors {
		if f.Size < 0 {
			return nil, errors.New("a factor has a negative size")
		}
		r.factors = append(r.factors, Factor{Size: f.Size, Kind: f.Kind, Positional: f.Kind == sdy.Permute})
	}
	r.splitSides(len(spec.Operands))
	r.keepDroppedWhole()
	return r, nil
}

func (r *Rule) splitSides(operands int) {
	r.spec.Operands, r.spec.Results = r.tensors[:operands:operands], r.tensors[operands:]
}

// keepDroppedWhole corrects each pass-through factor that reaches no result: what
// lies on other devices along it cannot simply be left out.
func (r *Rule) keepDroppedWhole() {
	var room [16]bool
	kept := slices.Grow(room[:0], len(r.factors))[:len(r.factors)]
	for _, dims := range r.spec.Results {
		for _, factors := range dims {
			for _, f := range factors {
				kept[f] = true
			}
		}
	}
	for f := range r.factors {
		if !kept[f] && r.factors[f].Kind == sdy.PassThrough {
			r.factors[f].Kind = sdy.NeedReplication
		}
	}
}

// NumFactors counts the factors.
func (r *Rule) NumFactors() int { return len(r.factors) }

// Factor returns factor f.
func (r *Rule) Factor(f int) Factor { return r.factors[f] }

// NumOperands counts the operands. Result i is tensor NumOperands()+i.
func (r *Rule) NumOperands() int { return len(r.spec.Operands) }

// NumTensors counts the operands and results.
func (r *Rule) NumTensors() int { return len(r.tensors) }

// Dims lists, for each dimension of tensor t, its factors from major to minor.
// A token has no dimensions.
func (r *Rule) Dims(t int) [][]int { return r.tensors[t] }

// DimOf returns the dimension of tensor t that has factor f, or -1.
func (r *Rule) DimOf(t, f int) int {
	for d, factors := range r.tensors[t] {
		if slices.Contains(factors, f) {
			return d
		}
	}
	return -1
}

// Spec returns the rule as Shardy states it: the same factors and dimensions, but
// with the kinds that steer propagation and are printed.
func (r *Rule) Spec() sdy.RuleSpec { return r.spec }
