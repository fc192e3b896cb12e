package kernel

import (
	"unsafe"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// A product of matrices is computed as in BLIS (Van Zee and van de Geijn, 2015).
// Both factors are first packed into panels a few rows wide, in the order in which
// a micro-kernel reads them, and the micro-kernel keeps a small tile of the
// result in registers while it runs along two panels. Packing reads elements through
// lists of offsets, so it also does the work of a transpose, and lays out the windows of a convolution.
//
// Each sum runs in index order with every product rounded, so the result
// depends neither on the micro-kernel nor on how the work is shared.

// A factor is a batch of matrices: element (i, l) of matrix b is data[batch[b] + rows[i] + depth[l]].
// The right factor is given as its transpose.
type factor struct {
	data               *tensor.Tensor
	batch, rows, depth []int
}

// offsets lists the flat position of each index of a shape with the given strides.
func offsets(shape, strides []int64) []int {
	list := make([]int, 1, max(tensor.Count(shape), 1))
	for d := len(shape) - 1; d >= 0; d-- {
		inner := list
		for i := int64(1); i < shape[d]; i++ {
			for _, offset := range inner {
				list = append(list, offset+int(i*strides[d]))
			}
		}
	}
	return list[:tensor.Count(shape)]
}

// A destination says where element (i, j) of product b goes: to b*batch + i*row + j.
type destination struct {
	data       *tensor.Tensor
	batch, row int
}

// A microKernel adds, to a tile of c whose rows are stride apart, the product of two panels of a given depth.
type microKernel[T number] struct {
	rows, cols int
	run        func(depth int, a, b, c *T, stride int)
}

// portable is the micro-kernel for all types and targets. The conversions keep the compiler from fusing a product with its sum.
func portable[T number]() microKernel[T] {
	return microKernel[T]{3, 2, func(depth int, pa, pb, pc *T, stride int) {
		a, b, c := unsafe.Slice(pa, 3*depth), unsafe.Slice(pb, 2*depth), unsafe.Slice(pc, 2*stride+2)
		s00, s01, s10, s11, s20, s21 := c[0], c[1], c[stride], c[stride+1], c[2*stride], c[2*stride+1]
		for ; len(a) >= 3 && len(b) >= 2; a, b = a[3:], b[2:] {
			x, y := b[0], b[1]
			s00 += T(a[0] * x)
			s01 += T(a[0] * y)
			s10 += T(a[1] * x)
			s11 += T(a[1] * y)
			s20 += T(a[2] * x)
			s21 += T(a[2] * y)
		}
		c[0], c[1], c[stride], c[stride+1], c[2*stride], c[2*stride+1] = s00, s01, s10, s11, s20, s21
	}}
}

// fastest returns the first of some vector kernels whose tile a result with so many columns does not leave mostly empty.
func fastest[T number](kernels []microKernel[T], cols int) microKernel[T] {
	for _, kernel := range kernels {
		if 4*cols >= kernel.cols {
			return kernel
		}
	}
	return portable[T]()
}

// matmul adds the products of a and b to out. All three have one type, which is an [accumulator].
func (k *Env) matmul(out destination, a, b factor) {
	if len(a.depth) == 0 {
		return
	}
	switch out.data.DType() {
	case tensor.Int32:
		multiply(k, portable[int32](), out, a, b)
	case tensor.Int64:
		multiply(k, portable[int64](), out, a, b)
	case tensor.Float32:
		multiply(k, fastest(vectorKernels32(), len(b.rows)), out, a, b)
	case tensor.Float64:
		multiply(k, fastest(vectorKernels64(), len(b.rows)), out, a, b)
	case tensor.Complex64:
		multiply(k, portable[complex64](), out, a, b)
	default:
		multiply(k, portable[complex128](), out, a, b)
	}
	k.Spend(int64(len(a.batch) * len(a.rows) * len(b.rows) * len(a.depth)))
}

const (
	worthSharing = 1 << 21 // products
	// A stretch of one panel of b stays in the first-level cache, while that of a block of rows of a passes it from the second.
	stretch, blockRows = 192, 192
)

func multiply[T number](k *Env, micro microKernel[T], out destination, a, b factor) {
	m, n, depth := len(a.rows), len(b.rows), len(a.depth)
	left, right, result := as[T](a.data.Bytes()), as[T](b.data.Bytes()), as[T](out.data.Bytes())
	panels, blocks := (n-1)/micro.cols+1, (m-1)/blockRows+1
	// A task is a block of rows with some of the panels: with all, unless the blocks are too few to share.
	parts := min(max(4/blocks, 1), panels, max(m*n*depth/worthSharing, 1))
	grain := func(tasks, work int) int64 { return int64(max(worthSharing/max(work/tasks, 1), 1)) }

	one := func(batch int) {
		packed, release := scratch[T](k, panels*micro.cols*depth)
		defer release()
		inParallel(int64(panels), grain(panels, 16*n*depth), func(first, end int64) {
			for p := int(first); p < int(end); p++ {
				pack(packed[p*micro.cols*depth:], right[b.batch[batch]:], b.rows[p*micro.cols:], b.depth, micro.cols)
			}
		})
		inParallel(int64(blocks*parts), grain(blocks*parts, m*n*depth), func(first, end int64) {
			block, release := scratch[T](k, (min(m, blockRows)+micro.rows)*min(depth, stretch)+micro.rows*micro.cols)
			defer release()
			edge, block := block[:micro.rows*micro.cols], block[micro.rows*micro.cols:]
			for task := int(first); task < int(end); task++ {
				top, part := task/parts*blockRows, task%parts
				rows := a.rows[top:min(top+blockRows, m)]
				for at := 0; at < depth && k.Ctx.Err() == nil; at += stretch {
					length := min(stretch, depth-at)
					for i := 0; i < len(rows); i += micro.rows {
						pack(block[i*length:], left[a.batch[batch]:], rows[i:], a.depth[at:at+length], micro.rows)
					}
					for p := part * panels / parts; p < (part+1)*panels/parts; p++ {
						j := p * micro.cols
						for i := 0; i < len(rows); i += micro.rows {
							micro.addTo(result[batch*out.batch+(top+i)*out.row+j:], out.row, len(rows)-i, n-j,
								length, &block[i*length], &packed[j*depth+at*micro.cols], edge)
						}
					}
				}
			}
		})
	}
	batches := int64(len(a.batch))
	share := batches
	if m*n*depth < 2*worthSharing {
		share = grain(1, m*n*depth)
	}
	inParallel(batches, share, func(first, end int64) {
		for batch := first; batch < end && k.Ctx.Err() == nil; batch++ {
			one(int(batch))
		}
	})
}

// addTo runs the kernel on a tile of c that has room for so many rows and columns. One that is cut short takes a detour through edge.
func (micro *microKernel[T]) addTo(c []T, stride, rows, cols, depth int, a, b *T, edge []T) {
	if rows >= micro.rows && cols >= micro.cols {
		_ = c[(micro.rows-1)*stride+micro.cols-1]
		micro.run(depth, a, b, &c[0], stride)
		return
	}
	rows, cols = min(rows, micro.rows), min(cols, micro.cols)
	clear(edge)
	for i := range rows {
		copy(edge[i*micro.cols:], c[i*stride:][:cols])
	}
	micro.run(depth, a, b, &edge[0], micro.cols)
	for i := range rows {
		copy(c[i*stride:][:cols], edge[i*micro.cols:])
	}
}

// pack sets panel[l*width+i] to data[rows[i]+depth[l]], for the first width rows. Rows that are missing are zero.
func pack[T number](panel, data []T, rows, depth []int, width int) {
	panel = panel[:width*len(depth)]
	if len(rows) < width {
		clear(panel)
	}
	rows = rows[:min(width, len(rows))]
	adjacent := len(rows) > 3
	for i, row := range rows {
		adjacent = adjacent && row == rows[0]+i
	}
	if adjacent {
		for l, offset := range depth {
			copy(panel[l*width:][:len(rows)], data[rows[0]+offset:])
		}
		return
	}
	for first := 0; first < len(depth); first += stretch { // so that what is written stays in the cache
		part, offsets, i := panel[first*width:], depth[first:min(first+stretch, len(depth))], 0
		for ; i+4 <= len(rows); i += 4 {
			r0, r1, r2, r3 := data[rows[i]:], data[rows[i+1]:], data[rows[i+2]:], data[rows[i+3]:]
			for l, offset := range offsets {
				four := (*[4]T)(part[l*width+i:])
				four[0], four[1], four[2], four[3] = r0[offset], r1[offset], r2[offset], r3[offset]
			}
		}
		for ; i < len(rows); i++ {
			for l, offset := range offsets {
				part[l*width+i] = data[rows[i]+offset]
			}
		}
	}
}

// scratch returns n elements of any value, which start on a cache line if they are many. Any goroutine may ask.
func scratch[T number](k *Env, n int) (elements []T, release func()) {
	var zero T
	size := n * int(unsafe.Sizeof(zero))
	if size < Large {
		return make([]T, n), func() {}
	}
	size = (size + Large - 1) / Large * Large
	buffer := k.Pool.take(size)
	if buffer == nil {
		buffer = tensor.New(tensor.Uint8, int64(size)).Bytes()
	}
	return as[T](buffer)[:n], func() { k.Pool.Put(buffer) }
}
