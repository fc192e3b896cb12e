package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// An indexing is what gather and scatter share: windows of a table, at places that
// a tensor of indices gives. A scatter has several tables and tensors of windows.
type indexing struct {
	tables, windows func(d int) []site
	indices         int

	windowDims, collapsed        []int64 // of the windows, and of the table
	tableBatching, indexBatching []int64 // pairwise
	vectorDim                    int64

	// batch is the role of a dimension that only enumerates the windows, and
	// dropped gives that of a collapsed one.
	batch   role
	dropped func(size int64) role
	// spans adds the factors of a dimension that the windows keep.
	spans func(tableDim int, table, window []site)
}

func (x indexing) build(b *builder) {
	tableDim, indexDim := 0, 0
	for d := 0; len(x.windows(d)) > 0; d++ {
		if among(x.windowDims...)(d) {
			for among(x.collapsed...)(tableDim) || among(x.tableBatching...)(tableDim) {
				tableDim++
			}
			x.spans(tableDim, x.tables(tableDim), x.windows(d))
			tableDim++
			continue
		}
		if int64(indexDim) == x.vectorDim {
			indexDim++
		}
		sites := append(x.windows(d), site{x.indices, indexDim})
		if pair := slices.Index(x.indexBatching, int64(indexDim)); pair >= 0 {
			b.tie(free(), append(sites, x.tables(int(x.tableBatching[pair]))...)...)
		} else {
			b.tie(x.batch, sites...)
		}
		indexDim++
	}
	for _, d := range x.collapsed {
		sites := x.tables(int(d))
		b.tie(x.dropped(b.size(sites[0])), sites...)
	}
	b.tie(whole(), b.across(x.indices, x.indices+1, int(x.vectorDim))...)
}

// gather reduces over a dimension from which it takes one element: the shard that
// has the element supplies it, and the others supply an identity.
func gather(b *builder) {
	dims := stablehlo.GatherOp{Op: b.op}.DimensionNumbers()
	indexing{
		tables:  func(d int) []site { return b.across(0, 1, d) },
		windows: func(d int) []site { return b.across(2, 3, d) },
		indices: 1, vectorDim: dims.IndexVectorDim,
		windowDims: dims.OffsetDims, collapsed: dims.CollapsedSliceDims,
		tableBatching: dims.OperandBatchingDims, indexBatching: dims.StartIndicesBatchingDims,
		batch: free(),
		dropped: func(size int64) role {
			if size == 1 {
				return whole()
			}
			return reduced().placed()
		},
		spans: func(_ int, table, window []site) {
			switch b.size(window[0]) {
			case b.size(table[0]): // any index is clamped to 0
				b.tie(free(), table[0], window[0])
			case 1:
				b.tie(reduced().placed(), table...)
				b.tie(whole(), window...)
			default:
				b.tie(whole().placed().block(), table[0], window[0])
			}
		},
	}.build(b)
}

func scatter(b *builder) {
	dims, n := stablehlo.ScatterOp{Op: b.op}.ScatterDimensionNumbers(), b.op.NumResults()
	batch := whole()
	switch scatterBody(b.op) {
	case oneCombiner:
		batch = reduced()
	case severalCombiners:
		batch = reduced().printedAs(sdy.NeedReplication)
	}
	indexing{
		tables:  func(d int) []site { return append(b.across(0, n, d), b.across(b.result, b.result+n, d)...) },
		windows: func(d int) []site { return b.across(n+1, b.result, d) },
		indices: n, vectorDim: dims.IndexVectorDim,
		windowDims: dims.UpdateWindowDims, collapsed: dims.InsertedWindowDims,
		tableBatching: dims.InputBatchingDims, indexBatching: dims.ScatterIndicesBatchingDims,
		batch:   batch,
		dropped: func(int64) role { return free().placed() },
		spans: func(d int, table, window []site) {
			switch {
			case b.size(table[0]) != b.size(window[0]):
				b.tie(whole().placed(), table...)
				b.tie(whole().placed(), window...)
			case among(dims.ScatterDimsToOperandDims...)(d): // indices are not clamped, so they shift the window
				b.tie(whole().placed().printedAs(sdy.PassThrough), append(table, window...)...)
			default:
				b.tie(free(), append(table, window...)...)
			}
		},
	}.build(b)
}

// The variants of a scatter, by whether its updates can be applied in any order.
const (
	noCombiner = iota
	oneCombiner
	severalCombiners
)

func scatterBody(op ir.Op) int32 {
	return int32(min(len(slices.Compact(Combiners(op))), severalCombiners))
}
