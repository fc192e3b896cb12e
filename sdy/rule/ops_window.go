package rule

import (
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// A slide is how an op slides along one dimension.
type slide struct {
	size, stride, baseDilation int64
	padding                    [2]int64
}

// aligned reports whether the first window starts at the first element, and holds no padding or holes.
func (w slide) aligned() bool { return w.baseDilation == 1 && w.padding == [2]int64{} }

// trivial reports whether each element is a window of its own.
func (w slide) trivial() bool { return w.size == 1 && w.stride == 1 && w.aligned() }

func reduceWindow(b *builder) {
	op := stablehlo.ReduceWindowOp{Op: b.op}
	sizes, strides, dilations, padding := op.WindowDimensions(), op.WindowStrides(), op.BaseDilations(), op.Padding()
	for d, size := range b.shapes[b.result] {
		r := permuted()
		switch {
		case slide{sizes[d], strides[d], dilations[d], padding[d]}.trivial():
			r = free()
		case slide{sizes[d], strides[d], 1, padding[d]}.trivial():
			r = r.printedAs(sdy.PassThrough)
		}
		b.add(size, r, b.all(d)...)
	}
}

func selectAndScatter(b *builder) {
	op := stablehlo.SelectAndScatterOp{Op: b.op}
	sizes, strides, padding := op.WindowDimensions(), op.WindowStrides(), op.Padding()
	for d := range b.rank(0) {
		if (slide{sizes[d], strides[d], 1, padding[d]}).trivial() {
			b.tie(free(), b.all(d)...)
			continue
		}
		b.tie(whole().placed(), site{1, d})
		b.tie(permuted(), site{0, d}, site{b.result, d})
	}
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
		w := slide{b.size(kernel), op.WindowStrides()[i], op.LhsDilation()[i], op.Padding()[i]}
		positions, taps := permuted(), whole().placed().printedAs(sdy.Reduce)
		if w.trivial() {
			positions = free().printedAs(sdy.Permute)
		} else if w.aligned() && w.size == b.size(in) && op.RhsDilation()[i] == 1 && !op.WindowReversal()[i] {
			taps = reduced() // one window covers the input, as in a dot
		}
		if b.size(out) >= w.size {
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
