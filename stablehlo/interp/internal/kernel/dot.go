package kernel

import (
	"slices"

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
		a := asFactor(k.Convert(lhs, acc), dims.LhsBatching, lhsFree, dims.LhsContracting)
		b := asFactor(k.Convert(rhs, acc), dims.RhsBatching, rhsFree, dims.RhsContracting)
		k.matmul(destination{out, len(a.rows) * len(b.rows), len(b.rows)}, a, b)
	}
	return k.Convert(out, dtype)
}

func asFactor(t *tensor.Tensor, batch, rows, depth []int64) factor {
	strides := t.View().Strides
	along := func(dims []int64) []int { return offsets(Pick(t.Shape(), dims), Pick(strides, dims)) }
	return factor{t, along(batch), along(rows), along(depth)}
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

// Convolve multiplies the windows of lhs, as rows, by the kernel.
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
	if out.Len() > 0 {
		windows := factor{s.padded, make([]int, groups), offsets(places, s.step), offsets(window, s.inner[1:])}
		for g := range groups {
			windows.batch[g] = int(g%c.BatchGroups*batch*s.step[0] + g%c.FeatureGroups*inputs)
		}
		kernels := rhs.Reshape(groups, outputs, tensor.Count(window))
		k.matmul(destination{out, int(outputs), int(outputs * groups)}, windows, asFactor(kernels, []int64{0}, []int64{1}, []int64{2}))
	}
	return k.Convert(k.Transpose(out, inverse(c.Output)), dtype)
}
