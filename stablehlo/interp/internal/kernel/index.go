package kernel

import (
	"iter"
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// Indexing holds the dimension numbers of a gather or a scatter.
type Indexing struct {
	Window          []int64 // dimensions of the result or the updates that run over a slice
	Collapsed       []int64 // operand dimensions that a slice drops
	OperandBatching []int64
	IndexBatching   []int64
	IndexMap        []int64 // the operand dimension that each index component addresses
	VectorDim       int64
}

// starts returns the shape of the batch of index vectors, and the operand index
// at which each one's slice starts, in a buffer that is reused.
func (k *Env) starts(indices *tensor.Tensor, x Indexing, rank int) ([]int64, iter.Seq2[int64, []int64]) {
	if x.VectorDim == int64(indices.Rank()) {
		indices = indices.Reshape(append(slices.Clip(indices.Shape()), 1)...)
	}
	SameShape(indices.Shape()[x.VectorDim:x.VectorDim+1], []int64{int64(len(x.IndexMap))})
	batchDims := Others(indices.Rank(), []int64{x.VectorDim})
	batch, values := Pick(indices.Shape(), batchDims), k.Ints(k.Transpose(indices, append(batchDims, x.VectorDim)))
	return batch, func(yield func(int64, []int64) bool) {
		index, start := make([]int64, len(batch)), make([]int64, rank)
		for n := range tensor.Count(batch) {
			for i, d := range x.IndexMap {
				start[d] = values[int(n)*len(x.IndexMap)+i]
			}
			for i, d := range x.IndexBatching {
				start[x.OperandBatching[i]] = index[d-int64(truth(d > x.VectorDim))]
			}
			if !yield(n, start) {
				return
			}
			advance(index, batch)
		}
	}
}

// batchFirst returns the permutation that puts the window dimensions last.
func (x Indexing) batchFirst(rank int) []int64 { return append(Others(rank, x.Window), x.Window...) }

// Gather returns the slices of t that indices point at, each moved to fit.
func (k *Env) Gather(t, indices *tensor.Tensor, x Indexing, sizes []int64) *tensor.Tensor {
	batch, starts := k.starts(indices, x, t.Rank())
	sliced := Others(t.Rank(), x.Collapsed, x.OperandBatching)
	window := Pick(sizes, sliced)
	out := k.New(t.DType(), append(slices.Clip(batch), window...)...)
	if out.Len() > 0 && t.Len() > 0 {
		room := make([]int64, t.Rank())
		for d, size := range t.Shape() {
			if room[d] = size - max(sizes[d], 1); room[d] < 0 {
				Failf("a slice of shape %v does not fit in a %s", sizes, t.TypeString())
			}
		}
		strides, count := t.View().Strides, tensor.Count(window)
		dst := tensor.View{Tensor: out, Strides: tensor.Strides(window)}
		src := tensor.View{Tensor: t, Strides: Pick(strides, sliced)}
		for n, start := range starts {
			k.Spend(count)
			dst.Offset, src.Offset = n*count, 0
			for d, at := range start {
				src.Offset += min(max(at, 0), room[d]) * strides[d]
			}
			tensor.Copy(dst, src, window)
		}
	}
	return k.Transpose(out, inverse(x.batchFirst(out.Rank())))
}

// Scatter folds updates into inputs at the slices that indices point at, in the
// order of the indices. Each element that falls outside is dropped on its own.
func (k *Env) Scatter(inputs []*tensor.Tensor, indices *tensor.Tensor, updates []*tensor.Tensor, x Indexing, body Body) []*tensor.Tensor {
	shape, perm := inputs[0].Shape(), x.batchFirst(updates[0].Rank())
	batch, starts := k.starts(indices, x, len(shape))
	outs := each(inputs, func(_ int, t *tensor.Tensor) *tensor.Tensor { return k.Clone(t) })
	updates = each(updates, func(_ int, t *tensor.Tensor) *tensor.Tensor { return k.Transpose(t, perm) })
	SameShape(batch, updates[0].Shape()[:len(batch)])
	if updates[0].Len() == 0 {
		return outs
	}
	window := Ones(len(shape))
	for i, d := range Others(len(shape), x.Collapsed, x.OperandBatching) {
		window[d] = updates[0].Shape()[len(batch)+i]
	}

	f, count := k.folder(body, outs), tensor.Count(window)
	dstStrides, srcStrides := tensor.Strides(shape), tensor.Strides(window)
	var place func(start []int64, d int, to, from int64)
	place = func(start []int64, d int, to, from int64) {
		if d == len(shape) {
			f.fold(to, updates, from, 1)
			return
		}
		if start[d] >= shape[d] || start[d] <= -window[d] {
			return
		}
		first, end := max(-start[d], 0), min(window[d], shape[d]-start[d])
		if d == len(shape)-1 {
			f.fold(to+start[d]+first, updates, from+first, end-first)
			return
		}
		for i := first; i < end; i++ {
			place(start, d+1, to+(start[d]+i)*dstStrides[d], from+i*srcStrides[d])
		}
	}
	for n, start := range starts {
		place(start, 0, 0, n*count)
	}
	return outs
}

// IndexSelect replaces dimension dim of t by the entries that indices pick. Both share their first batch dimensions.
func (k *Env) IndexSelect(t, indices *tensor.Tensor, dim, batch int64) *tensor.Tensor {
	rank, indexRank := int64(t.Rank()), int64(indices.Rank())
	if dim < 0 {
		dim += rank
	}
	if batch < 0 {
		batch += indexRank
	}
	if batch < 0 || batch > min(dim, indexRank) || dim >= rank || !indices.DType().IsInteger() {
		Failf("a %s cannot select along dimension %d of a %s with %d batch dimensions", indices.TypeString(), dim, t.TypeString(), batch)
	}
	SameShape(t.Shape()[:batch], indices.Shape()[:batch])
	all := Others(int(rank + indexRank - batch - 1))
	x := Indexing{
		Window: slices.Concat(all[batch:dim], all[dim+indexRank-batch:]), Collapsed: []int64{dim},
		OperandBatching: all[:batch], IndexBatching: all[:batch], IndexMap: []int64{dim}, VectorDim: indexRank,
	}
	sizes := resized(t.Shape(), dim, 1)
	copy(sizes, Ones(int(batch)))
	return k.Gather(t, indices, x, sizes)
}
