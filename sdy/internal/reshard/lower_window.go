package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

func extent(size, dilation int64) int64 { return (size-1)*dilation + 1 }

// lowerReduceWindow pads with the initial values, as the op itself does.
func lowerReduceWindow(j job) *lowering {
	op, n := stablehlo.ReduceWindowOp{Op: j.op}, len(j.out)
	if !j.alike(n) {
		return nil
	}
	if scan := lowerScan(j); scan != nil {
		return scan
	}
	sizes, strides, dilations := op.WindowDimensions(), op.WindowStrides(), op.WindowDilations()
	padding, base := slices.Clone(op.Padding()), slices.Clone(op.BaseDilations())
	windowOf := func(d int) window {
		return window{op.Result(0).Tensor().Dim(d), strides[d], extent(sizes[d], dilations[d]), padding[d][0], base[d]}
	}
	list, ok := j.halosOf(0, func(d int) (window, bool) { return windowOf(d), true })
	if !ok {
		return nil
	}
	for _, h := range list {
		// XLA skips padding, so it would count only the padding that a halo spells out.
		if windowOf(h.dim).readsPadding(op.Operand(0).Tensor().Dim(h.dim)) && countsInitialValues(op) {
			return nil
		}
		padding[h.dim], base[h.dim] = [2]int64{}, 1
	}
	plan, shape := &lowering{fill: func(i int) int { return n + i }}, j.tile()
	for _, v := range op.Inputs() {
		plan.bytes += list.bytes(v.Tensor(), j.in[0])
	}
	plan.emit = func(t tiles, op ir.Op, args []ir.Value) []ir.Value {
		for i := range n {
			args[i] = list.read(t, args[i], args[n+i])
		}
		copied := stablehlo.ReduceWindowOp{Op: t.clone(op, args, shape)}
		copied.SetPadding(padding)
		copied.SetBaseDilations(base)
		return copied.Results()
	}
	return plan
}

// countsInitialValues reports whether op's combiners may give another result if they meet an initial value once more.
func countsInitialValues(op stablehlo.ReduceWindowOp) bool {
	for i, by := range local.BodyCombiners(op.Body()) {
		if init := op.Operand(op.NumResults() + i); !by.On(init.Tensor().Elem()).Idempotent() && !by.IsIdentity(init) {
			return true
		}
	}
	return false
}

// lowerConvolution splits each spatial dimension of the input with the result's, or,
// as the gradient of a kernel does, with the kernel's. That leaves a partial sum.
func lowerConvolution(j job) *lowering {
	op, in, kernel, out := stablehlo.ConvolutionOp{Op: j.op}, j.in[0], j.in[1], j.out[0]
	dims, lhs, rhs, result := op.DimensionNumbers(), op.Lhs().Tensor(), op.Rhs().Tensor(), op.Result(0).Tensor()
	strides, dilation, base, padding := op.WindowStrides(), op.RhsDilation(), slices.Clone(op.LhsDilation()), slices.Clone(op.Padding())
	plan, windows := &lowering{}, map[int]window{}
	for i, d := range dims.InputSpatial {
		k, o := int(dims.KernelSpatial[i]), int(dims.OutputSpatial[i])
		switch axes := in.axes(int(d)); {
		case len(kernel.axes(k)) == 0 && slices.Equal(axes, out.axes(o)):
			windows[int(d)] = window{result.Dim(o), strides[i], extent(rhs.Dim(k), dilation[i]), padding[i][0], base[i]}
		// Zeros that pad the kernel would meet real elements, which may be infinite.
		case len(out.axes(o)) == 0 && slices.Equal(axes, kernel.axes(k)) && rhs.Dim(k)%kernel.shards(k) == 0 && !op.WindowReversal()[i]:
			windows[int(d)] = window{rhs.Dim(k), dilation[i], extent(result.Dim(o), strides[i]), padding[i][0], base[i]}
			plan.partial = append(plan.partial, axes...)
		default:
			return nil
		}
	}
	list, ok := j.halosOf(0, func(d int) (window, bool) { w, ok := windows[d]; return w, ok })
	features, tidy := j.featuresAreLocal(dims)
	if !ok || !tidy || len(list) == 0 {
		return nil
	}
	plan.bytes, plan.partial = list.bytes(lhs, in), j.mesh.Union(plan.partial, features)
	shape := j.tile()
	// The op dilates where it can, as it then spends nothing on the holes.
	var spread halos
	for _, h := range list {
		i := slices.Index(dims.InputSpatial, int64(h.dim))
		if low, high, uniform := h.padding(); uniform {
			padding[i] = [2]int64{low, high}
		} else {
			padding[i], base[i], spread = [2]int64{}, 1, append(spread, h)
		}
	}
	plan.emit = func(t tiles, op ir.Op, args []ir.Value) []ir.Value {
		fill := zero(t.b, lhs.Elem())
		x := list.fetch(t, args[0], fill)
		for _, h := range spread {
			x = h.spread(t, x, fill)
		}
		copied := stablehlo.ConvolutionOp{Op: t.clone(op, []ir.Value{x, args[1]}, shape)}
		copied.SetPadding(padding)
		copied.SetLhsDilation(base)
		copied.SetFeatureGroupCount(shapeOf(x)[dims.InputFeature] / shapeOf(args[1])[dims.KernelInputFeature])
		copied.SetBatchGroupCount(shapeOf(x)[dims.InputBatch] / shape[dims.OutputBatch])
		return copied.Results()
	}
	return plan
}

// featuresAreLocal reports whether a convolution's batches and features need no
// data from other devices, and returns the axes along which they leave a partial sum.
func (j job) featuresAreLocal(dims stablehlo.ConvDims) ([]sdy.Axis, bool) {
	without := func(l *layout, spatial []int64) *sdy.Sharding {
		if l == nil {
			return nil
		}
		spec := l.sharding.Spec()
		for _, d := range spatial {
			spec.Dims[d].Axes = nil
		}
		return sdy.NewSharding(j.op.Context(), spec)
	}
	partials, err := j.rules.Check(j.op,
		[]*sdy.Sharding{without(j.in[0], dims.InputSpatial), without(j.in[1], dims.KernelSpatial)}, []*sdy.Sharding{without(j.out[0], dims.OutputSpatial)})
	kernel, batch := j.op.Operand(1).Tensor(), int(dims.OutputBatch)
	// Padding would add to the groups, or to only some of their tensors.
	if err != nil || grouped(j.op) && (j.in[1].padded(kernel) != kernel || j.op.Result(0).Tensor().Dim(batch)%j.out[0].shards(batch) != 0) {
		return nil, false
	}
	if len(partials) == 0 {
		return nil, true
	}
	return partials[0].Axes, true
}
