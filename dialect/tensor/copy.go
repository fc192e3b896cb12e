package tensor

import "slices"

// A View addresses elements of a tensor by coordinates: those at index i are at
// flat position Offset + Σ i[d]·Strides[d]. Strides may be zero or negative, so
// views express slices, transposes, broadcasts and reversals.
type View struct {
	Tensor  *Tensor
	Offset  int64
	Strides []int64
}

// View returns t's row-major view from start on, or from its origin if start is left out.
func (t *Tensor) View(start ...int64) View {
	v := View{Tensor: t, Strides: Strides(t.shape)}
	for d, at := range start {
		v.Offset += at * v.Strides[d]
	}
	return v
}

// Strides returns the row-major strides of a shape.
func Strides(shape []int64) []int64 {
	strides, step := make([]int64, len(shape)), int64(1)
	for d, size := range slices.Backward(shape) {
		strides[d] = step
		step *= size
	}
	return strides
}

// Slice returns a copy of the box of the given shape that begins at start.
func (t *Tensor) Slice(start, shape []int64) *Tensor {
	out := New(t.dtype, shape...)
	Copy(out.View(), t.View(start...), shape)
	return out
}

// Paste writes all of src into t, beginning at start.
func (t *Tensor) Paste(src *Tensor, start []int64) {
	Copy(t.View(start...), src.View(), src.shape)
}

// Fill sets every element to the one element of scalar.
func (t *Tensor) Fill(scalar *Tensor) {
	for n := copy(t.data, scalar.data); n < len(t.data); {
		n += copy(t.data[n:], t.data[:n])
	}
}

// An axis is one loop of a copy.
type axis struct{ size, dst, src int64 }

// Copy copies the element at each index within shape from src to dst, which
// must have the same element type and must not overlap.
func Copy(dst, src View, shape []int64) {
	// Merging dimensions that are adjacent on both sides makes the inner loop long.
	axes := make([]axis, 0, 8)
	for d, size := range shape {
		a, last := axis{size, dst.Strides[d], src.Strides[d]}, len(axes)-1
		switch {
		case size == 0:
			return
		case size == 1:
		case last >= 0 && axes[last].dst == a.dst*size && axes[last].src == a.src*size:
			a.size *= axes[last].size
			axes[last] = a
		default:
			axes = append(axes, a)
		}
	}
	if len(axes) == 0 {
		axes = append(axes, axis{size: 1})
	}
	// A transpose reads along one axis and writes along another. Those two go innermost.
	if i, last := slices.IndexFunc(axes, func(a axis) bool { return a.src == 1 }), len(axes)-1; i >= 0 && i < last && axes[last].src != 0 {
		axes[i], axes[last-1] = axes[last-1], axes[i]
	}
	to, from := dst.Tensor.data, src.Tensor.data
	switch dst.Tensor.dtype.Size() {
	case 1:
		copyAxes(to, from, dst.Offset, src.Offset, axes)
	case 2:
		copyAxes(reinterpret[uint16](to), reinterpret[uint16](from), dst.Offset, src.Offset, axes)
	case 4:
		copyAxes(reinterpret[uint32](to), reinterpret[uint32](from), dst.Offset, src.Offset, axes)
	case 8:
		copyAxes(reinterpret[uint64](to), reinterpret[uint64](from), dst.Offset, src.Offset, axes)
	default:
		copyAxes(reinterpret[complex128](to), reinterpret[complex128](from), dst.Offset, src.Offset, axes)
	}
}

func copyAxes[T Element](dst, src []T, to, from int64, axes []axis) {
	a := axes[0]
	switch {
	case len(axes) == 2 && axes[1].src != 1 && axes[1].src != 0 && a.src == 1 && axes[1].dst == 1:
		transpose(dst, src, to, from, a, axes[1])
	case len(axes) > 1:
		for i := range a.size {
			copyAxes(dst, src, to+i*a.dst, from+i*a.src, axes[1:])
		}
	case a.dst == 1 && a.src == 1:
		copy(dst[to:to+a.size], src[from:from+a.size])
	case a.dst == 1 && a.src == 0:
		row, value := dst[to:to+a.size], src[from]
		for i := range row {
			row[i] = value
		}
	default:
		for range a.size {
			dst[to] = src[from]
			to, from = to+a.dst, from+a.src
		}
	}
}

// transpose copies along an axis that is contiguous in src and one that is so in dst.
// It goes through a few rows of dst at a time, so that each cache line of src serves several.
func transpose[T Element](dst, src []T, to, from int64, read, write axis) {
	const strip = 8
	for top := int64(0); top < read.size; top += strip {
		rows, j := min(strip, read.size-top), int64(0)
		for ; j+4 <= write.size; j += 4 {
			at := from + top + j*write.src
			c0, c1, c2, c3 := src[at:][:rows], src[at+write.src:][:rows], src[at+2*write.src:][:rows], src[at+3*write.src:][:rows]
			for i := range c0 {
				four := (*[4]T)(dst[to+(top+int64(i))*read.dst+j:])
				four[0], four[1], four[2], four[3] = c0[i], c1[i], c2[i], c3[i]
			}
		}
		for ; j < write.size; j++ {
			for i := top; i < top+rows; i++ {
				dst[to+i*read.dst+j] = src[from+i+j*write.src]
			}
		}
	}
}
