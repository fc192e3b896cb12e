package hlosharding

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy/internal/radix"
)

// An order is a sequence of device ids: a list, or an iota, which is 0..n-1
// reshaped to dims, transposed by perm and flattened.
type order struct {
	list       []int64
	dims, perm []int64
}

func ascending(n int64) []int64 {
	values := make([]int64, n)
	for i := range values {
		values[i] = int64(i)
	}
	return values
}

// isPermutation reports whether values holds each of 0..len-1 once.
func isPermutation(values []int64) bool {
	seen := make([]bool, len(values))
	for _, v := range values {
		if v < 0 || v >= int64(len(seen)) || seen[v] {
			return false
		}
		seen[v] = true
	}
	return true
}

// newOrder returns the order of ids; with compact, as the shortest iota if there is one.
func newOrder(ids []int64, compact bool) order {
	if !compact || !isPermutation(ids) {
		return order{list: ids}
	}
	digits, ok := radix.Digits(inverse(ids))
	if !ok {
		return order{list: ids}
	}
	if len(digits) == 0 {
		return order{dims: []int64{1}, perm: []int64{0}}
	}
	sorted := slices.SortedFunc(slices.Values(digits), func(a, b radix.Digit) int { return cmp.Compare(b.Stride, a.Stride) })
	var o order
	for i, d := range digits {
		o.dims, o.perm = append(o.dims, sorted[i].Size), append(o.perm, int64(slices.Index(sorted, d)))
	}
	return o
}

func inverse(permutation []int64) []int64 {
	inv := make([]int64, len(permutation))
	for i, v := range permutation {
		inv[v] = int64(i)
	}
	return inv
}

func (o order) len() int64 {
	if o.dims == nil {
		return int64(len(o.list))
	}
	return tensor.Count(o.dims)
}

// ids returns the sequence as a new slice.
func (o order) ids() []int64 {
	if o.dims == nil {
		return slices.Clone(o.list)
	}
	ids, strides := make([]int64, 1, o.len()), tensor.Strides(o.dims)
	for _, d := range slices.Backward(o.perm) {
		minor := ids
		for i := int64(1); i < o.dims[d]; i++ {
			for _, id := range minor {
				ids = append(ids, i*strides[d]+id)
			}
		}
	}
	return ids
}

func (o order) String() string {
	switch len(o.dims) {
	case 0:
		return joinInts(o.list)
	case 1:
		return "[" + joinInts(o.dims) + "]"
	}
	return "[" + joinInts(o.dims) + "]T(" + joinInts(o.perm) + ")"
}
