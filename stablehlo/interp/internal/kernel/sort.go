package kernel

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// Sort sorts inputs together along dim, stably. The body is given two elements of each input in turn.
func (k *Env) Sort(inputs []*tensor.Tensor, dim int64, less Body) []*tensor.Tensor {
	perm := append(Others(inputs[0].Rank(), []int64{dim}), dim)
	rows := each(inputs, func(_ int, t *tensor.Tensor) *tensor.Tensor { return k.Transpose(t, perm) })
	verdict, args := [][]byte{{0}}, make([][]byte, 2*len(rows))
	order := k.order(rows[0].Shape(), func(a, b int64) bool {
		for i, t := range rows {
			args[2*i], args[2*i+1] = span(t, a, 1), span(t, b, 1)
		}
		less(1, verdict, args)
		return verdict[0][0] != 0
	})
	return each(rows, func(_ int, t *tensor.Tensor) *tensor.Tensor {
		return k.Transpose(k.take(t, order), inverse(perm))
	})
}

// TopK returns the n greatest elements of each row, by the total order and the
// earliest first among equals, and their indices.
func (k *Env) TopK(t *tensor.Tensor, n int64) (values, indices *tensor.Tensor) {
	greater, verdict := Compare("GT", t.DType(), true), []byte{0}
	order := k.order(t.Shape(), func(a, b int64) bool {
		greater(verdict, span(t, a, 1), span(t, b, 1), nil)
		return verdict[0] != 0
	})
	last := int64(t.Rank() - 1)
	order = k.DynamicSlice(order, make([]int64, t.Rank()), resized(t.Shape(), last, n))
	inRow := unary(func(at int64) int32 { return int32(at % t.Shape()[last]) })
	return k.take(t, order), k.Map(inRow, tensor.Int32, order)
}

// order returns the flat positions of a shape, sorted within each row.
func (k *Env) order(shape []int64, less func(a, b int64) bool) *tensor.Tensor {
	order := k.count(shape...)
	if order.Len() == 0 {
		return order
	}
	length := shape[len(shape)-1]
	spare := tensor.Data[int64](k.New(tensor.Int64, length/2))
	for row := range slices.Chunk(tensor.Data[int64](order), int(length)) {
		k.mergeSort(row, spare, less)
	}
	return order
}

// mergeSort is stable, like slices.SortStableFunc, but with fewer comparisons, each of which runs a region.
func (k *Env) mergeSort(row, spare []int64, less func(a, b int64) bool) {
	half := len(row) / 2
	if half == 0 {
		return
	}
	k.mergeSort(row[:half], spare, less)
	k.mergeSort(row[half:], spare, less)
	k.Spend(int64(len(row)))
	left, right := append(spare[:0], row[:half]...), row[half:]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && less(right[0], left[0]) {
			row[i], right = right[0], right[1:]
		} else {
			row[i], left = left[0], left[1:]
		}
	}
}

// take returns the elements of t at the given flat positions.
func (k *Env) take(t, positions *tensor.Tensor) *tensor.Tensor {
	out := k.New(t.DType(), positions.Shape()...)
	dst, src, size := out.Bytes(), t.Bytes(), int64(t.DType().Size())
	for _, at := range tensor.Data[int64](positions) {
		dst = dst[copy(dst, src[at*size:(at+1)*size]):]
	}
	return out
}
