package randprog

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
	hlo "github.com/shardwright/shardwright/stablehlo"
)

// windows has an entry for each dimension that windows slide along.
type windows struct {
	sizes, strides, baseDilations, dilations []int64
	padding                                  [][2]int64
	counts                                   []int64
}

// windows draws windows over a shape. Most lie near the border between those
// that stay within a stride and those that do not.
func (p *Program) windows(shape []int64, dilated bool) (w windows) {
	for _, n := range shape {
		size, stride, base, dilation, low, high := int64(1), int64(1), int64(1), int64(1), int64(0), int64(0)
		if !p.Chance(3) {
			stride = Pick[int64](p, 2, 1, 3, 4)
			size = max(stride+Pick[int64](p, 0, -1, 1), 1)
			if dilated && p.Chance(3) {
				base, dilation = p.Between(1, 3), p.Between(1, 2)
			}
			low = Pick[int64](p, 0, 0, 1, -1, 2)
			// This much yields a window for each stride of the input.
			high = (size-1)*dilation + base - stride - low
			high = Pick(p, high, high, 0, p.Between(-1, 2))
		}
		spread, extent := max((n-1)*base+1, 0), (size-1)*dilation+1
		high = max(high, extent-low-spread)
		w.sizes, w.strides = append(w.sizes, size), append(w.strides, stride)
		w.baseDilations, w.dilations = append(w.baseDilations, base), append(w.dilations, dilation)
		w.padding, w.counts = append(w.padding, [2]int64{low, high}), append(w.counts, (low+spread+high-extent)/stride+1)
	}
	return w
}

func reduceWindow(p *Program, x ir.Value) []ir.Value {
	if x.Tensor().Rank() > 3 {
		return nil
	}
	inputs, w := p.variadic(x), p.windows(x.Tensor().Shape(), true)
	body, combiners := p.body(inputs, false)
	return hlo.ReduceWindow(p.B, inputs, p.inits(inputs, combiners), w.sizes, w.strides, w.baseDilations, w.dilations, w.padding, body)
}

func selectAndScatter(p *Program, x ir.Value) []ir.Value {
	t := x.Tensor()
	if !isInt(t.Elem()) { // rounding could reorder floats that other ops made
		return nil
	}
	w := p.windows(t.Shape(), false)
	direction := Pick(p, hlo.GE, hlo.LE, hlo.GT)
	choose := hlo.Combiner(p.B, t.Elem(), func(b *ir.Builder, x, y ir.Value) ir.Value {
		return hlo.Compare(b, x, y, direction, hlo.CompareDefault)
	})
	body, combiners := p.body(one(x), false)
	return one(hlo.SelectAndScatter(p.B, x, p.Arg(w.counts, t.Elem()), p.scalar(t.Elem(), combiners[0]), w.sizes, w.strides, w.padding, choose, body))
}

func convolution(p *Program, x ir.Value) []ir.Value {
	t := x.Tensor()
	rank := t.Rank()
	if rank < 2 || t.NumElements() == 0 || t.NumElements() > 500 || ir.IsBool(t.Elem()) {
		return nil
	}
	in, kernel, out := p.order(rank), p.order(rank), p.order(rank)
	var spatial []int64
	var reversal []bool
	for _, d := range in[2:] {
		spatial, reversal = append(spatial, t.Dim(int(d))), append(reversal, p.Chance(5))
	}
	w := p.windows(spatial, true)
	for i, n := range spatial {
		if p.Chance(6) { // one window over all, as in the gradient of a kernel
			w.sizes[i], w.baseDilations[i], w.dilations[i], w.padding[i], w.counts[i] = n, 1, 1, [2]int64{}, 1
		}
	}
	batch, features := t.Dim(int(in[0])), t.Dim(int(in[1]))
	batchGroups, featureGroups := int64(1), int64(1)
	if which := p.N(3); which == 1 {
		batchGroups = p.divisor(batch)
	} else if which == 2 {
		featureGroups = p.divisor(features)
	}
	outFeatures := batchGroups * featureGroups * Pick[int64](p, 2, 1, 3, 4)
	place := func(dims []int64, first, second int64, rest []int64) []int64 {
		shape := make([]int64, rank)
		for i, size := range append([]int64{first, second}, rest...) {
			shape[dims[i]] = size
		}
		return shape
	}
	dims := hlo.ConvDims{
		InputBatch: in[0], InputFeature: in[1], InputSpatial: in[2:],
		KernelInputFeature: kernel[0], KernelOutputFeature: kernel[1], KernelSpatial: kernel[2:],
		OutputBatch: out[0], OutputFeature: out[1], OutputSpatial: out[2:],
	}
	weights := p.Arg(place(kernel, features/featureGroups, outFeatures, w.sizes), t.Elem())
	return one(hlo.Convolution(p.B, t.WithShape(place(out, batch/batchGroups, outFeatures, w.counts)), x, weights, dims,
		w.strides, w.padding, w.baseDilations, w.dilations, reversal, featureGroups, batchGroups))
}

// Stencil draws slices of one shape that lie close together in x, or in a pad of it, and combines them.
func Stencil(p *Program, x ir.Value) []ir.Value {
	t := x.Tensor()
	if t.Rank() == 0 || t.NumElements() == 0 {
		return nil
	}
	rank := t.Rank()
	low, high, spread := make([]int64, rank), make([]int64, rank), make([]int64, rank)
	padded := p.Chance(2)
	for d, size := range t.Shape() {
		if padded {
			low[d], high[d] = p.Between(0, 2), p.Between(max(-1, 1-size), 2)
		}
		spread[d] = p.Between(0, min((low[d]+size+high[d])/3, 3))
	}
	if padded {
		x = hlo.Pad(p.B, x, p.scalar(t.Elem(), local.Sum), low, high, make([]int64, rank))
	}
	var sum ir.Value
	for range 2 + p.N(2) {
		starts, limits := make([]int64, rank), make([]int64, rank)
		for d, size := range x.Tensor().Shape() {
			starts[d] = p.Between(0, spread[d])
			limits[d] = starts[d] + size - spread[d]
		}
		if part := hlo.Slice(p.B, x, starts, limits, slices.Repeat([]int64{1}, rank)); sum.Valid() {
			sum = local.Combine(p.B, p.combiner(t.Elem()), sum, part)
		} else {
			sum = part
		}
	}
	return one(sum)
}
