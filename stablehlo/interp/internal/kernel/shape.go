package kernel

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// SameShape aborts unless two shapes agree, which only dynamic ones can fail to do.
func SameShape(a, b []int64) {
	if !slices.Equal(a, b) {
		Failf("the sizes %v and %v must be equal, but differ at run time", a, b)
	}
}

// Pick returns the entries of values at dims.
func Pick(values, dims []int64) []int64 {
	picked := make([]int64, len(dims))
	for i, d := range dims {
		picked[i] = values[d]
	}
	return picked
}

// Others returns, in order, the dimensions below rank that are in none of the lists.
func Others(rank int, lists ...[]int64) []int64 {
	others := make([]int64, 0, rank)
	for d := range int64(rank) {
		if !slices.ContainsFunc(lists, func(list []int64) bool { return slices.Contains(list, d) }) {
			others = append(others, d)
		}
	}
	return others
}

func inverse(perm []int64) []int64 {
	inv := make([]int64, len(perm))
	for i, d := range perm {
		inv[d] = int64(i)
	}
	return inv
}

func resized(shape []int64, dim, size int64) []int64 {
	shape = slices.Clone(shape)
	shape[dim] = size
	return shape
}

// collect copies a view into a tensor of its own.
func (k *Env) collect(v tensor.View, shape []int64) *tensor.Tensor {
	out := k.blank(v.Tensor.DType(), shape...)
	dim := slices.IndexFunc(shape, func(size int64) bool { return size > 1 })
	if out.Len() < 1<<18 {
		tensor.Copy(out.View(), v, shape)
		return out
	}
	strides := tensor.Strides(shape)
	inParallel(shape[dim], max(1<<17/strides[dim], 1), func(first, end int64) {
		from := tensor.View{Tensor: v.Tensor, Offset: v.Offset + first*v.Strides[dim], Strides: v.Strides}
		tensor.Copy(tensor.View{Tensor: out, Offset: first * strides[dim], Strides: strides}, from, resized(shape, int64(dim), end-first))
	})
	return out
}

// Full returns a tensor whose every element is scalar's.
func (k *Env) Full(scalar *tensor.Tensor, shape []int64) *tensor.Tensor {
	out := k.blank(scalar.DType(), shape...)
	out.Fill(scalar)
	return out
}

// Clone returns a copy of t that the caller may change.
func (k *Env) Clone(t *tensor.Tensor) *tensor.Tensor { return k.Map(Copy, t.DType(), t) }

// Reshape returns t under another shape with as many elements.
func Reshape(t *tensor.Tensor, shape []int64) *tensor.Tensor {
	if slices.ContainsFunc(shape, func(size int64) bool { return size < 0 }) || tensor.Count(shape) != int64(t.Len()) {
		Failf("a %s cannot take the shape %v", t.TypeString(), shape)
	}
	return t.Reshape(shape...)
}

// Transpose returns the tensor whose dimension d is dimension perm[d] of t.
func (k *Env) Transpose(t *tensor.Tensor, perm []int64) *tensor.Tensor {
	if slices.IsSorted(perm) {
		return t
	}
	return k.collect(tensor.View{Tensor: t, Strides: Pick(t.View().Strides, perm)}, Pick(t.Shape(), perm))
}

// Broadcast expands t to shape; dimension d of t becomes dimension dims[d].
func (k *Env) Broadcast(t *tensor.Tensor, shape, dims []int64) *tensor.Tensor {
	if t.Len() == 1 {
		return k.Full(t, shape)
	}
	strides := make([]int64, len(shape))
	for d, stride := range t.View().Strides {
		if size := t.Shape()[d]; size == shape[dims[d]] {
			strides[dims[d]] = stride
		} else if size != 1 {
			Failf("a %s cannot be broadcast to the shape %v", t.TypeString(), shape)
		}
	}
	return k.collect(tensor.View{Tensor: t, Strides: strides}, shape)
}

// BroadcastAll expands tensors to one shape. One of lower rank takes the given dimensions, by default the last.
func (k *Env) BroadcastAll(ts []*tensor.Tensor, dims []int64) []*tensor.Tensor {
	rank := slices.MaxFunc(ts, func(a, b *tensor.Tensor) int { return a.Rank() - b.Rank() }).Rank()
	shape, places := Ones(rank), make([][]int64, len(ts))
	for i, t := range ts {
		if places[i] = Others(rank)[rank-t.Rank():]; t.Rank() < rank && len(dims) == t.Rank() {
			places[i] = dims
		}
		for d, size := range t.Shape() {
			if size != 1 {
				shape[places[i][d]] = size
			}
		}
	}
	out := make([]*tensor.Tensor, len(ts))
	for i, t := range ts {
		out[i] = k.Broadcast(t, shape, places[i])
	}
	return out
}

// Iota returns a tensor that counts along dim.
func (k *Env) Iota(dtype tensor.DType, shape []int64, dim int64) *tensor.Tensor {
	if slices.Contains(shape, 0) {
		return k.New(dtype, shape...)
	}
	return k.Broadcast(k.Convert(k.count(shape[dim]), dtype), shape, []int64{dim})
}

// count returns each element's own flat position.
func (k *Env) count(shape ...int64) *tensor.Tensor {
	out := k.New(tensor.Int64, shape...)
	positions := tensor.Data[int64](out)
	for i := range positions {
		positions[i] = int64(i)
	}
	return out
}

// Reverse flips t along dims.
func (k *Env) Reverse(t *tensor.Tensor, dims []int64) *tensor.Tensor {
	if len(dims) == 0 {
		return t
	}
	v := t.View()
	for _, d := range dims {
		v.Offset += (t.Shape()[d] - 1) * v.Strides[d]
		v.Strides[d] = -v.Strides[d]
	}
	return k.collect(v, t.Shape())
}

// Slice returns the elements from start up to limit, a stride apart.
func (k *Env) Slice(t *tensor.Tensor, start, limit, strides []int64) *tensor.Tensor {
	v, shape := t.View(start...), make([]int64, t.Rank())
	for d, size := range t.Shape() {
		if start[d] < 0 || start[d] > limit[d] || limit[d] > size || strides[d] < 1 {
			Failf("the range %d:%d:%d does not fit dimension %d of a %s", start[d], limit[d], strides[d], d, t.TypeString())
		}
		shape[d] = ceilDiv(limit[d]-start[d], strides[d])
		v.Strides[d] *= strides[d]
	}
	return k.collect(v, shape)
}

// ceilDiv divides by a positive b and rounds up; a negative a gives zero.
func ceilDiv(a, b int64) int64 {
	if a <= 0 {
		return 0
	}
	return (a-1)/b + 1
}

// clampedView returns t's view from start, moved so that a box of the given shape fits.
func clampedView(t *tensor.Tensor, start, shape []int64) tensor.View {
	v := t.View()
	for d, size := range t.Shape() {
		if shape[d] > size {
			Failf("a slice of shape %v does not fit in a %s", shape, t.TypeString())
		}
		v.Offset += min(max(start[d], 0), size-shape[d]) * v.Strides[d]
	}
	return v
}

// DynamicSlice returns the box of the given shape that begins nearest to start.
func (k *Env) DynamicSlice(t *tensor.Tensor, start, shape []int64) *tensor.Tensor {
	return k.collect(clampedView(t, start, shape), shape)
}

// DynamicUpdateSlice returns t with update written as near to start as it fits.
func (k *Env) DynamicUpdateSlice(t, update *tensor.Tensor, start []int64) *tensor.Tensor {
	out := t
	if t != k.Spare {
		out = k.Clone(t)
	}
	tensor.Copy(clampedView(out, start, update.Shape()), update.View(), update.Shape())
	return out
}

// Part returns the i-th of n equal parts of t along dim.
func (k *Env) Part(t *tensor.Tensor, dim, i, n int64) *tensor.Tensor {
	size := t.Shape()[dim]
	if size%n != 0 {
		Failf("dimension %d of a %s does not split into %d equal parts", dim, t.TypeString(), n)
	}
	v := t.View()
	v.Offset = i * (size / n) * v.Strides[dim]
	return k.collect(v, resized(t.Shape(), dim, size/n))
}

// SetPart writes slice, which lacks dimension dim, to index i of that dimension of t.
func (k *Env) SetPart(t, slice *tensor.Tensor, dim, i int64) {
	v, others := t.View(), Others(t.Rank(), []int64{dim})
	SameShape(Pick(t.Shape(), others), slice.Shape())
	tensor.Copy(tensor.View{Tensor: t, Offset: i * v.Strides[dim], Strides: Pick(v.Strides, others)}, slice.View(), slice.Shape())
}

// Concatenate joins parts along dim.
func (k *Env) Concatenate(parts []*tensor.Tensor, dim int64) *tensor.Tensor {
	shape := resized(parts[0].Shape(), dim, 0)
	for _, t := range parts {
		shape[dim] += t.Shape()[dim]
	}
	out := k.blank(parts[0].DType(), shape...)
	v := out.View()
	for _, t := range parts {
		SameShape(t.Shape()[:dim], shape[:dim])
		SameShape(t.Shape()[dim+1:], shape[dim+1:])
		tensor.Copy(v, t.View(), t.Shape())
		v.Offset += t.Shape()[dim] * v.Strides[dim]
	}
	return out
}

// Pad surrounds and interleaves t with value. Negative edges cut elements off.
func (k *Env) Pad(t, value *tensor.Tensor, low, high, interior []int64) *tensor.Tensor {
	shape := make([]int64, t.Rank())
	for d, size := range t.Shape() {
		if interior[d] < 0 || math.Abs(float64(low[d]))+math.Abs(float64(high[d]))+float64(size)*float64(interior[d]) > 1<<62 {
			Failf("the padding of dimension %d is out of range", d)
		}
		shape[d] = low[d] + size + max(size-1, 0)*interior[d] + high[d]
	}
	out := k.Full(value, shape)
	dst, src, kept := out.View(), t.View(), make([]int64, t.Rank())
	for d, size := range t.Shape() {
		step := interior[d] + 1
		first := ceilDiv(-low[d], step)
		kept[d] = max(size-first-ceilDiv(-high[d], step), 0)
		src.Offset += first * src.Strides[d]
		dst.Offset += (low[d] + first*step) * dst.Strides[d]
		dst.Strides[d] *= step
	}
	tensor.Copy(dst, src, kept)
	return out
}

// CopyRows copies n rows of src, from one on, to those of dst from another on. It
// leaves out the rows that either lacks, and returns how many it has copied.
func CopyRows(dst, src *tensor.Tensor, to, from, n int64) int64 {
	if dst.DType() != src.DType() || min(dst.Rank(), src.Rank()) == 0 {
		Failf("a %s cannot take the rows of a %s", dst.TypeString(), src.TypeString())
	}
	SameShape(dst.Shape()[1:], src.Shape()[1:])
	const far = 1 << 60
	to, from, n = min(max(to, -far), far), min(max(from, -far), far), min(n, far)
	first, end, width := max(0, -to, -from), min(n, dst.Shape()[0]-to, src.Shape()[0]-from), tensor.Count(dst.Shape()[1:])
	if first >= end {
		return 0
	}
	copy(span(dst, (to+first)*width, (end-first)*width), span(src, (from+first)*width, (end-first)*width))
	return end - first
}
