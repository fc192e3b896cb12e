package layout

import "fmt"

// A Window says how an op slides along one dimension. The elements are spread out by
// BaseDilation, and padded by Low and High, which may be negative. Result i then reads
// Size places, Dilation apart, from i*Stride on. A slice is a window of size 1, and so is a pad.
type Window struct {
	Size, Stride, Low, High int64
	BaseDilation, Dilation  int64
}

// Shift is the window of an op that moves the elements up by a distance.
func Shift(by int64) Window { return Window{Size: 1, Stride: 1, Low: by, BaseDilation: 1, Dilation: 1} }

// Extent is the distance that a window spans.
func (w Window) Extent() int64 { return max((w.Size-1)*w.Dilation+1, 0) }

// Aligned reports whether the first window starts at the first element, and none holds padding or holes.
func (w Window) Aligned() bool { return w.Low == 0 && w.High == 0 && w.BaseDilation == 1 }

// Trivial reports whether each element is a window of its own.
func (w Window) Trivial() bool { return w.Size == 1 && w.Stride == 1 && w.Aligned() }

// Count is the number of windows over n elements.
func (w Window) Count(n int64) int64 {
	padded := w.Low + max((n-1)*w.BaseDilation+1, 0) + w.High
	if padded <= 0 || padded < w.Extent() {
		return 0
	}
	return (padded-w.Extent())/w.Stride + 1
}

// PassesThrough reports whether the same op, run on each of k shards of n
// elements, yields that shard's part of the m results.
func (w Window) PassesThrough(n, m, k int64) bool {
	if w.Trivial() {
		return true // even if the size must be padded to divide
	}
	return n%k == 0 && m%k == 0 &&
		n/k*w.BaseDilation == m/k*w.Stride && // each shard meets its windows in the same phase
		w.Low < w.BaseDilation && // its first window stops short of the previous shard
		w.Extent()-w.Low <= w.Stride && // and its last window, of the next
		w.Count(n/k) == m/k
}

// String reads like "a window of 3 with stride 2, padding (1, 1)".
func (w Window) String() string {
	text := fmt.Sprintf("a window of %d with stride %d", w.Size, w.Stride)
	if w.Low != 0 || w.High != 0 {
		text += fmt.Sprintf(", padding (%d, %d)", w.Low, w.High)
	}
	if w.Dilation != 1 {
		text += fmt.Sprint(", dilation ", w.Dilation)
	}
	if w.BaseDilation != 1 {
		text += fmt.Sprint(", base dilation ", w.BaseDilation)
	}
	return text
}
