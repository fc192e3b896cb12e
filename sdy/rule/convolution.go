package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

func convolutionRecords(all records) {
	all.hlo("convolution", Record{
		build: convolution, check: checkConvolution, lower: lowerConvolution, retie: retieConvolution, unpaddedOnes: grouped,
		linear: inSums(linearity{to: 2, each: true, rounds: true}), Flops: convolutionFlops,
	})
	all.hlo("dynamic_conv", Record{build: opaque, Flops: convolutionFlops})
}

// convolutionFlops leaves out the products with the zeros that dilate the input. dynamic_conv has the same properties.
func convolutionFlops(op ir.Op, shapes [][]int64) float64 {
	v := stablehlo.ConvolutionOp{Op: op}
	dims := v.DimensionNumbers()
	window := elements(shapes[1], dims.KernelInputFeature) * elements(shapes[1], dims.KernelSpatial...)
	return 2 * product(shapes[len(shapes)-1]) * window / product(v.LhsDilation())
}

// grouped reports whether a convolution is in groups.
func grouped(op ir.Op) bool {
	v := stablehlo.ConvolutionOp{Op: op}
	return v.FeatureGroupCount()*v.BatchGroupCount() > 1
}

// kernelWindow is how the kernel slides along spatial dimension i.
func kernelWindow(op stablehlo.ConvolutionOp, i int) layout.Window {
	return layout.Window{
		Size: op.Rhs().Tensor().Dim(int(op.DimensionNumbers().KernelSpatial[i])), Stride: op.WindowStrides()[i],
		Low: op.Padding()[i][0], High: op.Padding()[i][1], BaseDilation: op.LhsDilation()[i], Dilation: op.RhsDilation()[i],
	}
}

// contracts reports whether one window covers the n elements of spatial dimension i, as in a dot.
func contracts(op stablehlo.ConvolutionOp, i int, n int64) bool {
	w := kernelWindow(op, i)
	return w.Aligned() && w.Size == n && w.Dilation == 1 && !op.WindowReversal()[i]
}

// convolution makes the groups a factor that is major in the dimensions that they
// divide. It is positional, as the op states how many there are.
func convolution(b *builder) {
	op := stablehlo.ConvolutionOp{Op: b.op}
	dims := op.DimensionNumbers()
	inBatch, inFeature := site{0, int(dims.InputBatch)}, site{0, int(dims.InputFeature)}
	kernelIn, kernelOut := site{1, int(dims.KernelInputFeature)}, site{1, int(dims.KernelOutputFeature)}
	outBatch, outFeature := site{2, int(dims.OutputBatch)}, site{2, int(dims.OutputFeature)}
	groups := func(count int64, input site) {
		if count > 1 {
			b.add(count, free().placed(), input, kernelOut, outFeature)
		}
	}

	groups(op.BatchGroupCount(), inBatch)
	b.add(b.size(outBatch), free(), inBatch, outBatch)
	for i := range dims.InputSpatial {
		in, kernel, out := site{0, int(dims.InputSpatial[i])}, site{1, int(dims.KernelSpatial[i])}, site{2, int(dims.OutputSpatial[i])}
		w := kernelWindow(op, i)
		positions, taps := permuted(), whole().placed().printedAs(sdy.Reduce)
		if w.Trivial() {
			positions = free().printedAs(sdy.Permute)
		} else if contracts(op, i, b.size(in)) {
			taps = reduced()
		}
		if b.size(out) >= w.Size {
			b.spatial(in, out, positions, kernel, taps)
		} else {
			b.spatial(in, kernel, taps, out, positions)
		}
	}
	groups(op.FeatureGroupCount(), inFeature)
	b.add(b.size(kernelIn), reduced(), inFeature, kernelIn)
	b.add(b.size(outFeature)/(op.BatchGroupCount()*op.FeatureGroupCount()), free(), kernelOut, outFeature)
}

// spatial shares a spatial dimension of a convolution's input between the windows'
// positions and the kernel's taps. The longer of the two is major, and the other
// has what is left, if anything.
func (b *builder) spatial(in, major site, majorRole role, minor site, minorRole role) {
	b.add(min(b.size(in), b.size(major)), majorRole, in, major)
	if left := min(b.size(in)/max(b.size(major), 1), b.size(minor)); left > 1 {
		b.add(left, minorRole, in, minor)
	}
}

// checkConvolution judges the spatial dimensions, and leaves batches and features to the rule.
func checkConvolution(c *checker) error {
	op := stablehlo.ConvolutionOp{Op: c.op}
	c.regroups = true
	dims := op.DimensionNumbers()
	for i := range dims.InputSpatial {
		in, kernel, out := site{0, int(dims.InputSpatial[i])}, site{1, int(dims.KernelSpatial[i])}, site{2, int(dims.OutputSpatial[i])}
		var axes []sdy.Axis
		var err error
		switch {
		case len(c.axes[kernel.tensor][kernel.dim]) == 0:
			err = c.slide(kernelWindow(op, i), in, out)
		case contracts(op, i, c.size(in.tensor, in.dim)) && len(c.axes[out.tensor][out.dim]) == 0:
			if axes, err = c.take(in, kernel); err == nil {
				err = c.reduce(kernel, axes)
			}
		default:
			err = c.refuse(kernel.tensor, kernel.dim, "each window needs all of the kernel's positions")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// retieConvolution ties each spatial dimension of the input to the longer of the result's and the kernel's.
func retieConvolution(op ir.Op, t *ties) {
	dims := stablehlo.ConvolutionOp{Op: op}.DimensionNumbers()
	for i, d := range dims.InputSpatial {
		long, short := &t.tensors[2][dims.OutputSpatial[i]], &t.tensors[1][dims.KernelSpatial[i]]
		outputs, taps := op.Result(0).Tensor().Dim(int(dims.OutputSpatial[i])), op.Operand(1).Tensor().Dim(int(dims.KernelSpatial[i]))
		if outputs < taps {
			long, short = short, long
		}
		*long, *short = t.fresh(max(outputs, taps), sdy.Permute), t.fresh(min(outputs, taps), sdy.NeedReplication)
		t.tensors[0][d] = *long
	}
}

// lowerConvolution splits each spatial dimension of the input with the result's, or,
// as the gradient of a kernel does, with the kernel's. That leaves a partial sum.
func lowerConvolution(j job) *lowering {
	op, in, kernel, out := stablehlo.ConvolutionOp{Op: j.op}, j.in[0], j.in[1], j.out[0]
	dims, lhs, rhs, result := op.DimensionNumbers(), op.Lhs().Tensor(), op.Rhs().Tensor(), op.Result(0).Tensor()
	windows, counts := map[int]layout.Window{}, map[int]int64{}
	var spatial []site
	var summed []sdy.Axis
	for i, at := range dims.InputSpatial {
		w, d, k, o := kernelWindow(op, i), int(at), int(dims.KernelSpatial[i]), int(dims.OutputSpatial[i])
		switch axes := in.Axes(d); {
		case len(kernel.Axes(k)) == 0 && slices.Equal(axes, out.Axes(o)):
			counts[d] = result.Dim(o)
		// Zeros that pad the kernel would meet real elements, which may be infinite.
		case len(out.Axes(o)) == 0 && slices.Equal(axes, kernel.Axes(k)) && rhs.Dim(k)%kernel.Shards(k) == 0 && !op.WindowReversal()[i]:
			counts[d], w.Size, w.Stride, w.Dilation = w.Size, result.Dim(o), w.Dilation, w.Stride
			summed = append(summed, axes...)
		default:
			return nil
		}
		windows[d], spatial = w, append(spatial, site{0, d}, site{1, k}, site{2, o})
	}
	list, ok := j.halosOf(0, func(d int) (layout.Window, int64, bool) { w, ok := windows[d]; return w, counts[d], ok })
	if !ok || len(list) == 0 {
		return nil
	}
	// Padding would add to the groups, or to only some of their tensors.
	features, ok := j.proveWithout(spatial...)
	if batch := int(dims.OutputBatch); !ok || grouped(j.op) && (!kernel.Divides(rhs) || result.Dim(batch)%out.Shards(batch) != 0) {
		return nil
	}
	plan, shape := &lowering{transfers: j.exchanges(list, 0), partials: j.alsoSummed(features, summed)}, j.tile()
	base, padding := slices.Clone(op.LhsDilation()), slices.Clone(op.Padding())
	// The op dilates where it can, as it then spends nothing on the holes.
	var spread halo.List
	for _, h := range list {
		i := slices.Index(dims.InputSpatial, int64(h.Dim))
		if low, high, uniform := h.Padding(); uniform {
			padding[i] = [2]int64{low, high}
		} else {
			padding[i], base[i], spread = [2]int64{}, 1, append(spread, h)
		}
	}
	plan.emit = func(t halo.Tiles, op ir.Op, args []ir.Value) []ir.Value {
		fill := halo.Zero(t.B, lhs.Elem())
		x := list.Fetch(t, args[0], fill)
		for _, h := range spread {
			x = h.Spread(t, x, fill)
		}
		copied := stablehlo.ConvolutionOp{Op: t.Clone(op, []ir.Value{x, args[1]}, shape)}
		copied.SetPadding(padding)
		copied.SetLhsDilation(base)
		copied.SetFeatureGroupCount(halo.ShapeOf(x)[dims.InputFeature] / halo.ShapeOf(args[1])[dims.KernelInputFeature])
		copied.SetBatchGroupCount(halo.ShapeOf(x)[dims.InputBatch] / shape[dims.OutputBatch])
		local.SliceNegativePadding(copied)
		return copied.Results()
	}
	return plan
}
