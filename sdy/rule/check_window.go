package rule

import (
	"fmt"

	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// A checkWindow is how windows slide along one dimension.
type checkWindow struct {
	size, stride, low, high int64
	baseDilation, dilation  int64
}

// extent is the distance that a window spans.
func (w checkWindow) extent() int64 { return max((w.size-1)*w.dilation+1, 0) }

// count is the number of windows over n elements.
func (w checkWindow) count(n int64) int64 {
	padded := w.low + max((n-1)*w.baseDilation+1, 0) + w.high
	if padded <= 0 || padded < w.extent() {
		return 0
	}
	return (padded-w.extent())/w.stride + 1
}

// passesThrough reports whether the same window op, run on each of k shards of n
// elements, yields that shard's part of the m results.
func (w checkWindow) passesThrough(n, m, k int64) bool {
	if w.size == 1 && w.stride == 1 && w.low == 0 && w.high == 0 && w.baseDilation == 1 {
		return true // even if the size must be padded to divide
	}
	return n%k == 0 && m%k == 0 &&
		n/k*w.baseDilation == m/k*w.stride && // each shard meets its windows in the same phase
		w.low < w.baseDilation && // its first window stops short of the previous shard
		w.extent()-w.low <= w.stride && // and its last window, of the next
		w.count(n/k) == m/k
}

func (w checkWindow) String() string {
	text := fmt.Sprintf("a window of %d with stride %d", w.size, w.stride)
	if w.low != 0 || w.high != 0 {
		text += fmt.Sprintf(", padding (%d, %d)", w.low, w.high)
	}
	if w.dilation != 1 {
		text += fmt.Sprint(", dilation ", w.dilation)
	}
	if w.baseDilation != 1 {
		text += fmt.Sprint(", base dilation ", w.baseDilation)
	}
	return text
}

// slide takes dimensions that a window relates: the first has the elements, and the last the windows.
func (c *checker) slide(w checkWindow, dims ...checkDim) error {
	in, out := dims[0], dims[len(dims)-1]
	axes, err := c.take(dims...)
	if err != nil || len(axes) == 0 || w.passesThrough(c.size(in.t, in.d), c.size(out.t, out.d), c.mesh.Size(axes)) {
		return err
	}
	return fmt.Errorf("dimension %d is split on %s, but %v crosses shards; split another dimension, or run --sdy-partition, which exchanges halos",
		in.d, checkNames(axes), w)
}

func claimReduceWindow(c *checker) error {
	op := stablehlo.ReduceWindowOp{Op: c.op}
	strides, padding, base, dilation := op.WindowStrides(), op.Padding(), op.BaseDilations(), op.WindowDilations()
	for d, size := range op.WindowDimensions() {
		dims := append(c.column(d, 0, op.NumResults()), c.column(d, c.result(0), len(c.axes))...)
		if err := c.slide(checkWindow{size, strides[d], padding[d][0], padding[d][1], base[d], dilation[d]}, dims...); err != nil {
			return err
		}
	}
	return nil
}

func claimSelectAndScatter(c *checker) error {
	const source = 1
	op := stablehlo.SelectAndScatterOp{Op: c.op}
	sizes, strides, padding := op.WindowDimensions(), op.WindowStrides(), op.Padding()
	for d, size := range sizes {
		w := checkWindow{size, strides[d], padding[d][0], padding[d][1], 1, 1}
		if err := c.slide(w, checkDim{0, d}, checkDim{c.result(0), d}, checkDim{source, d}); err != nil {
			return err
		}
	}
	return nil
}

// claimConvolution judges the spatial dimensions, and leaves batches and features to the rule.
func claimConvolution(c *checker) error {
	op := stablehlo.ConvolutionOp{Op: c.op}
	c.regroups = true
	dims, strides, padding, base, dilation := op.DimensionNumbers(), op.WindowStrides(), op.Padding(), op.LhsDilation(), op.RhsDilation()
	for i := range dims.InputSpatial {
		in, kernel, out := checkDim{0, int(dims.InputSpatial[i])}, checkDim{1, int(dims.KernelSpatial[i])}, checkDim{2, int(dims.OutputSpatial[i])}
		w := checkWindow{c.size(kernel.t, kernel.d), strides[i], padding[i][0], padding[i][1], base[i], dilation[i]}
		var axes []sdy.Axis
		var err error
		switch {
		case len(c.axes[kernel.t][kernel.d]) == 0:
			err = c.slide(w, in, out)
		case w == checkWindow{c.size(in.t, in.d), w.stride, 0, 0, 1, 1} && !op.WindowReversal()[i] && len(c.axes[out.t][out.d]) == 0:
			// One window covers the input, so the dimension contracts as in a dot.
			if axes, err = c.take(in, kernel); err == nil {
				err = c.reduce(kernel, axes)
			}
		default:
			err = c.refuse(kernel.t, kernel.d, "each window needs all of the kernel's positions")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
