package prepare

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// A run is evenly spaced coordinates in one dimension.
type run struct{ start, count, stride int64 }

func (r run) last() int64 { return r.start + (r.count-1)*r.stride }

// within returns the part of r in 0 up to size, and how many coordinates come before it.
func (r run) within(size int64) (part run, skipped int64) {
	if r.start < 0 {
		skipped = (-r.start + r.stride - 1) / r.stride
	}
	part = run{r.start + skipped*r.stride, 0, r.stride}
	if part.start < size {
		part.count = max(min(r.count-skipped, (size-1-part.start)/r.stride+1), 0)
	}
	return part, skipped
}

// A section is the elements of a tensor that a strided slice takes: a run for each dimension.
type section []run

func (s section) shape() []int64 {
	shape := make([]int64, len(s))
	for d, r := range s {
		shape[d] = r.count
	}
	return shape
}

func (s section) slice(b *ir.Builder, v ir.Value) ir.Value {
	if slices.Equal(s.shape(), v.Tensor().Shape()) {
		return v
	}
	start, limit, strides := make([]int64, len(s)), make([]int64, len(s)), make([]int64, len(s))
	for d, r := range s {
		start[d], limit[d], strides[d] = r.start, r.last()+1, r.stride
	}
	return stablehlo.Slice(b, v, start, limit, strides)
}

// update returns v with part in place of s, whose strides are 1.
func (s section) update(b *ir.Builder, v, part ir.Value) ir.Value {
	if part.Type() == v.Type() {
		return part
	}
	index := indexType(b, slices.Max(v.Tensor().Shape()))
	starts := make([]ir.Value, len(s))
	for d, r := range s {
		starts[d] = stablehlo.ConstantInts(b, scalarType(b, index), r.start)
	}
	return stablehlo.DynamicUpdateSlice(b, v, part, starts...)
}

// pad spreads part out to where s lies in a tensor of the given shape, with zeros around it.
func (s section) pad(b *ir.Builder, part ir.Value, shape []int64) ir.Value {
	if slices.Equal(s.shape(), shape) {
		return part
	}
	low, high, interior := make([]int64, len(s)), make([]int64, len(s)), make([]int64, len(s))
	for d, r := range s {
		low[d], high[d], interior[d] = r.start, shape[d]-1-r.last(), r.stride-1
	}
	elem := part.Tensor().Elem()
	zero, err := b.Context().DenseAttr(scalarType(b, elem), make([]byte, ir.ElementBytes(elem)))
	b.Fail(err)
	return stablehlo.Pad(b, part, stablehlo.Constant(b, zero), low, high, interior)
}

// choose takes the elements of s from inside, and the others from outside. The mask is
// made from iotas, which each device can make for its own tile.
func (s section) choose(b *ir.Builder, inside, outside ir.Value) ir.Value {
	shape := outside.Tensor().Shape()
	var mask ir.Value
	for d, r := range s {
		if r.count == shape[d] {
			continue
		}
		along := stablehlo.BroadcastInDim(b, r.mask(b, shape[d]), shape, []int64{int64(d)})
		if mask.Valid() {
			along = stablehlo.And(b, mask, along)
		}
		mask = along
	}
	if !mask.Valid() {
		return inside
	}
	return stablehlo.Select(b, mask, inside, outside)
}

// mask is true at the coordinates of r, in a dimension of the given size.
func (r run) mask(b *ir.Builder, size int64) ir.Value {
	t := b.Context().TensorType([]int64{size}, indexType(b, size))
	number := func(n int64) ir.Value { return stablehlo.ConstantInts(b, t, n) }
	equal := func(x, y ir.Value) ir.Value { return stablehlo.Compare(b, x, y, stablehlo.EQ, stablehlo.CompareSigned) }
	i := stablehlo.Iota(b, t, 0)
	inside := equal(stablehlo.Clamp(b, number(r.start), i, number(r.last())), i)
	if r.stride == 1 {
		return inside
	}
	return stablehlo.And(b, inside, equal(stablehlo.Rem(b, i, number(r.stride)), number(r.start%r.stride)))
}

func indexType(b *ir.Builder, size int64) ir.Type {
	if size < 1<<31 {
		return b.Context().IntType(32)
	}
	return b.Context().IntType(64)
}
