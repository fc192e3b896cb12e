package kernel

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// RaggedDot is a [Env.Dot] in which dimension ragged of lhs is cut into groups
// of the given sizes. If that dimension contracts, each group has a result of
// its own. If it is free, each group meets its own slice of rhs along rhsGroup.
// What lies beyond the last group counts as zero.
func (k *Env) RaggedDot(lhs, rhs, sizes *tensor.Tensor, dims DotDims, ragged int64, rhsGroup []int64, dtype tensor.DType) *tensor.Tensor {
	if slices.Contains(dims.LhsBatching, ragged) {
		return k.Dot(lhs, rhs, dims, dtype)
	}
	peers := slices.Concat(dims.LhsBatching, dims.LhsContracting)
	if len(rhsGroup) > 0 {
		peers = slices.Concat(dims.LhsBatching, Others(lhs.Rank(), peers))
	}
	at, groups := slices.Index(peers, ragged), sizes.Shape()[sizes.Rank()-1]
	owners := k.Broadcast(k.owners(sizes, lhs.Shape()[ragged]), lhs.Shape(), peers[at+1-sizes.Rank():at+1])
	zeros := k.New(lhs.DType(), lhs.Shape()...)
	product := func(g int64, rhs *tensor.Tensor) *tensor.Tensor {
		mine := k.Map(unary(func(owner int64) uint8 { return truth(owner == g) }), tensor.Bool, owners)
		return k.Dot(k.Map(Select(lhs.DType()), lhs.DType(), mine, lhs, zeros), rhs, dims, dtype)
	}
	shape := slices.Concat(
		Pick(lhs.Shape(), dims.LhsBatching), Pick(lhs.Shape(), Others(lhs.Rank(), dims.LhsBatching, dims.LhsContracting)),
		Pick(rhs.Shape(), Others(rhs.Rank(), dims.RhsBatching, dims.RhsContracting, rhsGroup)))
	if len(rhsGroup) == 0 {
		shape = slices.Insert(shape, 0, groups)
	}
	out := k.New(dtype, shape...)
	for g := range groups {
		left := k.Left
		if n := tensor.Count(shape) / groups; len(rhsGroup) == 0 {
			copy(span(out, g*n, n), product(g, rhs).Bytes())
		} else {
			Elementwise("add", dtype)(out.Bytes(), out.Bytes(), product(g, k.Part(rhs, rhsGroup[0], g, groups)).Bytes(), nil)
		}
		k.Left = left // the group's tensors are garbage now
	}
	return out
}

// owners turns each row of group sizes into a row with the group of each of n positions, or -1.
func (k *Env) owners(sizes *tensor.Tensor, n int64) *tensor.Tensor {
	last := sizes.Rank() - 1
	out := k.Full(tensor.Of([]int64{-1}), resized(sizes.Shape(), int64(last), n))
	var row []int64
	for i, size := range k.Ints(sizes) {
		r, g := int64(i)/sizes.Shape()[last], int64(i)%sizes.Shape()[last]
		if g == 0 {
			row = tensor.Data[int64](out)[r*n : (r+1)*n]
		}
		for ; size > 0 && len(row) > 0; size, row = size-1, row[1:] {
			row[0] = g
		}
	}
	return out
}
