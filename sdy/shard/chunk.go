package shard

import (
	"iter"
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// A Source is a tensor that is read a part at a time, such as a [tensor.NPYFile].
type Source interface {
	DType() tensor.DType
	Shape() []int64
	// Read is asked only for boxes whose elements are consecutive in row-major order.
	Read(start, shape []int64) (*tensor.Tensor, error)
}

type inMemory struct{ *tensor.Tensor }

func (t inMemory) Read(start, shape []int64) (*tensor.Tensor, error) {
	if slices.Equal(shape, t.Shape()) {
		return t.Tensor, nil
	}
	return t.Slice(start, shape), nil
}

// A box is a part of a tensor.
type box struct{ start, shape []int64 }

func boxOf(shape []int64) box { return box{make([]int64, len(shape)), shape} }

// within returns what b has in common with other, as seen from where other starts.
func (b box) within(other box) box {
	common := box{make([]int64, len(b.start)), make([]int64, len(b.start))}
	for d := range b.start {
		from := b.start[d] - other.start[d]
		common.start[d] = min(max(from, 0), other.shape[d])
		common.shape[d] = max(min(from+b.shape[d], other.shape[d])-common.start[d], 0)
	}
	return common
}

func (b box) empty() bool { return slices.Contains(b.shape, 0) }

// paddedTile is tile i, in the tensor that all tiles make up with their padding.
func (l *Layout) paddedTile(i int64, shape []int64) box {
	b := boxOf(l.TileShape(shape))
	for d, size := range slices.Backward(b.shape) {
		b.start[d], i = i%l.count(d)*size, i/l.count(d)
	}
	return b
}

// chunks cuts that tensor, in row-major order, into boxes of up to limit consecutive elements. What one
// has of a tile, or of the tensor without padding, is consecutive there too. So files are read and written in order.
func (l *Layout) chunks(shape []int64, limit int64) iter.Seq[box] {
	padded := l.TileShape(shape)
	for d := range padded {
		padded[d] *= l.count(d)
	}
	step := slices.Clone(padded)
	for d := 0; tensor.Count(step) > limit; d++ {
		step[d] = max(limit/tensor.Count(step[d+1:]), 1)
	}
	return func(yield func(box) bool) {
		for start := make([]int64, len(shape)); yield(box{start, step}.within(boxOf(padded))); {
			d := len(start) - 1
			for ; d >= 0 && start[d]+step[d] >= padded[d]; d-- {
				start[d] = 0
			}
			if d < 0 {
				return
			}
			start[d] += step[d]
		}
	}
}

// chunkLimit keeps a chunk in the processor's cache, unless that would leave each device's share of it tiny.
func (l *Layout) chunkLimit() int64 { return max(1<<18, int64(len(l.byID))<<13) }
