package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A family is the signatures that differ only in their sizes, and whose rules tie dimensions alike.
// A program in which no two layers have the same shape still has few of them.
type family struct {
	tensors [][][]int
	// regroups says that some dimension has several factors, so that sizes decide how shards line up.
	regroups bool
	proofs   answers[Proof]
}

// adopt gives s a copy of r, which may be nil, in storage that it shares with its family. key is that of s.
func (t *Table) adopt(s *Signature, r *Rule, key []int32) {
	if s.proofs = &s.ownProofs; r == nil {
		return
	}
	key = append(append(t.familyKey[:0], int32(len(key))), key...)
	for i, typ := range s.Types {
		if tensor, ok := typ.(*ir.TensorType); ok && s.group == nil {
			key[1+firstTypeInKey+i] = int32(tensor.Elem().ID())
		}
	}
	key = append(key, int32(s.NumOperands), int32(len(r.tensors)), int32(len(r.factors)))
	for _, f := range r.factors {
		key = append(key, int32(f.Kind)<<1|int32(bit(f.Positional)))
	}
	for _, dims := range r.tensors {
		for _, factors := range dims {
			for _, f := range factors {
				key = append(key, int32(f))
			}
			key = append(key, -1)
		}
		key = append(key, -2)
	}
	t.familyKey = key
	known, isNew := t.families.At(key)
	if isNew || t.NoMemo {
		*known = newFamily(r)
	}
	s.rule, s.Rule = *r, &s.rule
	s.rule.factors, s.rule.spec.Factors, s.rule.tensors = t.store.factors.Clone(r.factors), t.store.printed.Clone(r.spec.Factors), (*known).tensors
	s.rule.splitSides(r.NumOperands())
	// Only a record's own check, and the lining up of regrouped shards, read sizes. An embedder's functions may read anything.
	if s.record.check == nil && !s.record.open && !(*known).regroups {
		s.proofs = &(*known).proofs
	}
}

func newFamily(r *Rule) *family {
	f := &family{tensors: slices.Clone(r.tensors)}
	for t, dims := range f.tensors {
		f.tensors[t] = slices.Clone(dims)
		for d, factors := range dims {
			f.tensors[t][d], f.regroups = slices.Clip(slices.Clone(factors)), f.regroups || len(factors) > 1
		}
	}
	return f
}
