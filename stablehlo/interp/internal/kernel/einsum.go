package kernel

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// Einsum evaluates a formula such as "ab,bc->ac", with a letter for each dimension, on one or two tensors.
func (k *Env) Einsum(formula string, in []*tensor.Tensor, dtype tensor.DType) *tensor.Tensor {
	left, result, explicit := strings.Cut(strings.ReplaceAll(formula, " ", ""), "->")
	terms := strings.Split(left, ",")
	if !explicit || len(terms) != len(in) || strings.Contains(formula, ".") {
		Failf("cannot run %q: it needs a letter for each dimension of each operand, and a result after ->", formula)
	}
	if len(in) == 1 {
		in, terms = []*tensor.Tensor{in[0], k.Convert(tensor.Of([]int8{1}), dtype)}, append(terms, "")
	}
	lhs, a := k.simplified(k.Convert(in[0], dtype), terms[0], terms[1]+result)
	rhs, b := k.simplified(k.Convert(in[1], dtype), terms[1], terms[0]+result)

	var dims DotDims
	var batch, free []byte
	for i, letter := range a {
		switch j := int64(slices.Index(b, letter)); {
		case j < 0:
			free = append(free, letter)
		case strings.IndexByte(result, letter) >= 0:
			batch, dims.LhsBatching, dims.RhsBatching = append(batch, letter), append(dims.LhsBatching, int64(i)), append(dims.RhsBatching, j)
		default:
			dims.LhsContracting, dims.RhsContracting = append(dims.LhsContracting, int64(i)), append(dims.RhsContracting, j)
		}
	}
	letters := slices.Concat(batch, free, slices.DeleteFunc(b, func(letter byte) bool { return slices.Contains(a, letter) }))
	perm := make([]int64, len(result))
	for i := range perm {
		perm[i] = int64(slices.Index(letters, result[i]))
	}
	if !slices.Equal(slices.Sorted(slices.Values(perm)), Others(len(letters))) {
		Failf("cannot run %q: each letter of its result must be used once, and come from an operand", formula)
	}
	return k.Transpose(k.Dot(lhs, rhs, dims, dtype), perm)
}

// simplified takes the diagonal of letters that repeat, and sums over those that nothing else needs.
func (k *Env) simplified(t *tensor.Tensor, term, needed string) (*tensor.Tensor, []byte) {
	if len(term) != t.Rank() {
		Failf("%q does not have a letter for each dimension of a %s", term, t.TypeString())
	}
	var letters, kept []byte
	var shape, strides, summed []int64
	for d, stride := range t.View().Strides {
		if i := slices.Index(letters, term[d]); i >= 0 {
			SameShape(shape[i:i+1], t.Shape()[d:d+1])
			strides[i] += stride
			continue
		}
		if strings.IndexByte(needed, term[d]) >= 0 {
			kept = append(kept, term[d])
		} else {
			summed = append(summed, int64(len(letters)))
		}
		letters, shape, strides = append(letters, term[d]), append(shape, t.Shape()[d]), append(strides, stride)
	}
	return k.Sum(k.collect(tensor.View{Tensor: t, Strides: strides}, shape), summed), kept
}
