package kernel

import (
	"runtime"
	"slices"
	"sync"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// DotDims holds the dimension numbers of a dot_general.
type DotDims struct{ LhsBatching, RhsBatching, LhsContracting, RhsContracting []int64 }

// accumulator returns the type in which products are summed for a result of the given type.
func accumulator(result tensor.DType) tensor.DType {
	switch {
	case result.IsInteger() && result.Bits() <= 32:
		return tensor.Int32
	case result.IsInteger():
		return tensor.Int64
	}
	return result.Storage()
}

// Dot contracts lhs with rhs. Each sum runs in index order, with every product rounded.
func (k *Env) Dot(lhs, rhs *tensor.Tensor, dims DotDims, dtype tensor.DType) *tensor.Tensor {
	batch, depth := Pick(lhs.Shape(), dims.LhsBatching), Pick(lhs.Shape(), dims.LhsContracting)
	SameShape(batch, Pick(rhs.Shape(), dims.RhsBatching))
	SameShape(depth, Pick(rhs.Shape(), dims.RhsContracting))
	lhsFree := Others(lhs.Rank(), dims.LhsBatching, dims.LhsContracting)
	rhsFree := Others(rhs.Rank(), dims.RhsBatching, dims.RhsContracting)
	rows, cols := Pick(lhs.Shape(), lhsFree), Pick(rhs.Shape(), rhsFree)

	acc := accumulator(dtype)
	out := k.New(acc, slices.Concat(batch, rows, cols)...)
	if out.Len() > 0 {
		a := k.Convert(k.Transpose(lhs, slices.Concat(dims.LhsBatching, lhsFree, dims.LhsContracting)), acc)
		b := k.Convert(k.Transpose(rhs, slices.Concat(dims.RhsBatching, rhsFree, dims.RhsContracting)), acc)
		m, n, l := tensor.Count(rows), tensor.Count(cols), tensor.Count(depth)
		for i := range tensor.Count(batch) {
			k.matmul(acc, span(out, i*m*n, m*n), span(a, i*m*l, m*l), span(b, i*n*l, n*l), int(m), int(n), int(l))
		}
	}
	return k.Convert(out, dtype)
}

// matmul sets the m×n matrix out to a·bᵀ, where both have rows of the given depth.
func (k *Env) matmul(dtype tensor.DType, out, a, b []byte, m, n, depth int) {
	switch dtype {
	case tensor.Int32:
		multiply(k, as[int32](out), as[int32](a), as[int32](b), m, n, depth)
	case tensor.Int64:
		multiply(k, as[int64](out), as[int64](a), as[int64](b), m, n, depth)
	case tensor.Float32:
		multiply(k, as[float32](out), as[float32](a), as[float32](b), m, n, depth)
	case tensor.Float64:
		multiply(k, as[float64](out), as[float64](a), as[float64](b), m, n, depth)
	case tensor.Complex64:
		multiply(k, as[complex64](out), as[complex64](a), as[complex64](b), m, n, depth)
	default:
		multiply(k, as[complex128](out), as[complex128](a), as[complex128](b), m, n, depth)
	}
	k.Spend(int64(m * n * depth))
}

// multiply shares the rows of a large product among the processors. No sum is
// split, so the result does not depend on how many there are.
func multiply[T number](k *Env, out, a, b []T, m, n, depth int) {
	const worthSharing = 1 << 20 // products
	if m*n*depth < worthSharing {
		multiplyRows(out, a, b, m, n, depth, 0, n)
		return
	}
	// A panel of b stays in the cache while all the rows of a pass it.
	panel := 3 * max(1<<13/depth, 1)
	share := int(ceilDiv(int64(m), int64(runtime.GOMAXPROCS(0))))
	var workers sync.WaitGroup
	for row := 0; row < m; row += share {
		workers.Go(func() {
			for col := 0; col < n && k.Ctx.Err() == nil; col += panel {
				multiplyRows(out[row*n:], a[row*depth:], b, min(share, m-row), n, depth, col, min(col+panel, n))
			}
		})
	}
	workers.Wait()
}

// multiplyRows fills the columns [first, end) of m rows. Blocks of 2×3 sums
// fill the registers and hide the latency of addition. The conversions keep the
// compiler from fusing a product with its sum.
func multiplyRows[T number](out, a, b []T, m, n, depth, first, end int) {
	for i := 0; i < m; i += 2 {
		i1 := min(i+1, m-1) // past an edge, the last row or column is computed twice
		a0, a1 := a[i*depth:][:depth], a[i1*depth:][:depth]
		for j := first; j < end; j += 3 {
			j1, j2 := min(j+1, end-1), min(j+2, end-1)
			out[i*n+j], out[i*n+j1], out[i*n+j2], out[i1*n+j], out[i1*n+j1], out[i1*n+j2] =
				block(a0, a1, b[j*depth:], b[j1*depth:], b[j2*depth:])
		}
	}
}

func block[T number](a0, a1, b0, b1, b2 []T) (s00, s01, s02, s10, s11, s12 T) {
	a1, b0, b1, b2 = a1[:len(a0)], b0[:len(a0)], b1[:len(a0)], b2[:len(a0)]
	for l, x := range a0 {
		y := a1[l]
		s00 += T(x * b0[l])
		s10 += T(y * b0[l])
		s01 += T(x * b1[l])
		s11 += T(y * b1[l])
		s02 += T(x * b2[l])
		s12 += T(y * b2[l])
	}
	return
}

// A Convolution holds the attributes of a convolution. Its layouts are
// permutations, and its window lists cover the spatial dimensions.
type Convolution struct {
	Input  []int64 // batch, spatial..., feature
	Kernel []int64 // output feature, spatial..., input feature
	Output []int64 // batch, spatial..., feature

	Strides, LhsDilation, RhsDilation []int64
	Padding                           [][2]int64
	Reversal                          []bool
	FeatureGroups, BatchGroups        int64
}

// Convolve lays the windows of lhs out as rows, a block at a time, and multiplies them by the kernel.
func (k *Env) Convolve(lhs, rhs *tensor.Tensor, c Convolution, dtype tensor.DType) *tensor.Tensor {
	acc, last := accumulator(dtype), lhs.Rank()-1
	var reversed []int64
	for d, reverse := range c.Reversal {
		if reverse {
			reversed = append(reversed, int64(d+1))
		}
	}
	lhs, rhs = k.Convert(k.Transpose(lhs, c.Input), acc), k.Convert(k.Reverse(k.Transpose(rhs, c.Kernel), reversed), acc)
	groups := c.FeatureGroups * c.BatchGroups
	batch, inputs, outputs := lhs.Shape()[0]/c.BatchGroups, rhs.Shape()[last], rhs.Shape()[0]/groups
	SameShape([]int64{batch * c.BatchGroups, inputs * c.FeatureGroups}, []int64{lhs.Shape()[0], lhs.Shape()[last]})

	spatial := func(list []int64) []int64 { return slices.Concat([]int64{1}, list, []int64{1}) }
	s := k.slide(lhs, tensor.New(acc), Window{
		Size: spatial(rhs.Shape()[1:last]), Strides: spatial(c.Strides),
		BaseDilations: spatial(c.LhsDilation), Dilations: spatial(c.RhsDilation),
		Padding: slices.Concat([][2]int64{{}}, c.Padding, [][2]int64{{}}),
	})
	places, window := resized(s.places[:last], 0, batch), rhs.Shape()[1:]
	out := k.New(acc, append(slices.Clip(places), outputs*groups)...)
	if depth, rows := tensor.Count(window), tensor.Count(places); out.Len() > 0 && depth > 0 {
		height := min(rows, max(1<<18/depth, 16))
		patches, sums := k.New(acc, height, depth), k.New(acc, height, outputs)
		dst := tensor.View{Tensor: patches, Strides: tensor.Strides(window)}
		src := tensor.View{Tensor: s.padded, Strides: s.inner[1:]}
		index := make([]int64, last)
		for g := range groups {
			origin := g%c.BatchGroups*batch*s.step[0] + g%c.FeatureGroups*inputs
			for row := int64(0); row < rows; row += height {
				m := min(height, rows-row)
				for i := range m {
					dst.Offset, src.Offset = i*depth, origin+offsetOf(index, s.step)
					tensor.Copy(dst, src, window)
					advance(index, places)
				}
				k.matmul(acc, sums.Bytes(), patches.Bytes(), span(rhs, g*outputs*depth, outputs*depth), int(m), int(outputs), int(depth))
				into := tensor.View{Tensor: out, Offset: (row*groups + g) * outputs, Strides: []int64{outputs * groups, 1}}
				tensor.Copy(into, sums.View(), []int64{m, outputs})
			}
		}
	}
	return k.Convert(k.Transpose(out, inverse(c.Output)), dtype)
}
