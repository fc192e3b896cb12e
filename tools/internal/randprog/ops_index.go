package randprog

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	hlo "github.com/shardwright/shardwright/stablehlo"
)

// A lookup is the dimension numbers of a gather or a scatter, and its indices.
type lookup struct {
	hlo.GatherDims
	sizes   []int64 // of a slice, by dimension of the table
	slices  []int64 // the shape of a gather's result, or of a scatter's updates
	indices ir.Value
}

func (p *Program) lookup(table *ir.TensorType) (l lookup) {
	var batching, kept []int64
	for d, n := range table.Shape() {
		size := int64(1)
		switch role := p.N(7); {
		case role < 2:
			batching = append(batching, int64(d))
		case role < 4:
			l.CollapsedSliceDims = append(l.CollapsedSliceDims, int64(d))
		default:
			size = Pick(p, n, n, 1, p.Between(1, n))
			kept = append(kept, size)
		}
		l.sizes = append(l.sizes, size)
	}
	for _, d := range p.order(table.Rank()) {
		if whole := l.sizes[d] == table.Dim(int(d)); !slices.Contains(batching, d) && p.Chance(4) == whole {
			l.StartIndexMap = append(l.StartIndexMap, d)
		}
	}

	// The indices have the batching dimensions and up to two more, in any order.
	batches := make([]int64, len(batching)+Pick(p, 1, 0, 1, 2))
	for d := range batches {
		batches[d] = Pick(p, 4, 2, 6, p.size())
	}
	places := p.order(len(batches))
	for i, d := range batching {
		batches[places[i]] = table.Dim(int(d))
	}
	shape := batches
	if l.IndexVectorDim = int64(len(batches)); len(l.StartIndexMap) != 1 || p.Chance(2) {
		l.IndexVectorDim = int64(p.N(len(batches) + 1))
		shape = slices.Insert(slices.Clone(batches), int(l.IndexVectorDim), int64(len(l.StartIndexMap)))
	}
	l.OperandBatchingDims = batching
	for _, d := range places[:len(batching)] {
		if d >= l.IndexVectorDim {
			d++
		}
		l.StartIndicesBatchingDims = append(l.StartIndicesBatchingDims, d)
	}
	l.indices = p.index(shape, p.indexElem())

	l.OffsetDims = slices.Sorted(slices.Values(p.order(len(batches) + len(kept))[:len(kept)]))
	l.slices = slices.Clone(batches)
	for i, d := range l.OffsetDims {
		l.slices = slices.Insert(l.slices, int(d), kept[i])
	}
	return l
}

func gather(p *Program, x ir.Value) []ir.Value {
	if t := x.Tensor(); t.Rank() == 0 || t.NumElements() == 0 {
		return nil
	}
	l := p.lookup(x.Tensor())
	return one(hlo.Gather(p.B, x, l.indices, l.GatherDims, l.sizes, false))
}

func scatter(p *Program, x ir.Value) []ir.Value {
	if t := x.Tensor(); t.Rank() == 0 || t.NumElements() == 0 {
		return nil
	}
	inputs, l := p.variadic(x), p.lookup(x.Tensor())
	var updates []ir.Value
	for _, v := range inputs {
		updates = append(updates, p.Arg(l.slices, v.Tensor().Elem()))
	}
	body, _ := p.body(inputs, p.Chance(6))
	return hlo.Scatter(p.B, inputs, l.indices, updates, hlo.ScatterDims{
		UpdateWindowDims: l.OffsetDims, InsertedWindowDims: l.CollapsedSliceDims,
		InputBatchingDims: l.OperandBatchingDims, ScatterIndicesBatchingDims: l.StartIndicesBatchingDims,
		ScatterDimsToOperandDims: l.StartIndexMap, IndexVectorDim: l.IndexVectorDim,
	}, false, false, body)
}
