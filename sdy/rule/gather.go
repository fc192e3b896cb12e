package rule

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has the records of gather and scatter.

func gatherRecords(all records) {
	all.hlo("gather", Record{
		build: gather, check: checkGather, linear: moves(0, 1), paddable: always, pad: padGather,
		storage: Reduced, touches: func(ir.Op) int { return 2 },
	})
	all.hlo("scatter", Record{
		build: scatter, check: checkScatter, Combiners: bodyCombiners, paddable: always, pad: padScatter,
		storage: Updated, touches: func(op ir.Op) int { return op.NumOperands() - 1 },
		Flops: func(op ir.Op, shapes [][]int64) float64 {
			return product(shapes[op.NumOperands()-1]) * bodyFlops(op, 0)
		},
	})
}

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
	if by := slices.Compact(bodyCombiners(b.op)); len(by) == 1 {
		batch = reduced()
	} else if len(by) > 1 {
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

// cut judges a split dimension d of operand 0 from which a gather or scatter
// takes only extent elements. They must lie in one shard, whatever the indices:
// one element does, and so do the first few if no index moves them.
func (c *checker) cut(d int, axes []sdy.Axis, extent int64, indices int, indexed bool, noun string) error {
	_, integers := c.value(indices).Tensor().Elem().(*ir.IntType)
	switch {
	case indexed && !integers:
		return c.refuse(0, d, "StableHLO has no arithmetic on indices of type %v", c.value(indices).Tensor().Elem())
	case extent == 1, !indexed && extent > 0 && extent <= c.tileSize(d, axes):
		c.cuts = append(c.cuts, d)
		return nil
	}
	return c.refuse(0, d, "a %s of %d can straddle shards", noun, extent)
}

// checkGather treats a split dimension that is cut short as reduced: the device
// that holds a slice yields it, and the others zeros.
func checkGather(c *checker) error {
	const indices = 1
	op := stablehlo.GatherOp{Op: c.op}
	dims, result := op.DimensionNumbers(), c.result(0)
	offsets := dims.OffsetDims
	for d, axes := range c.axes[0] {
		if slices.Contains(dims.OperandBatchingDims, int64(d)) {
			continue
		}
		extent := op.SliceSizes()[d]
		if !slices.Contains(dims.CollapsedSliceDims, int64(d)) {
			out := site{result, int(offsets[0])}
			if offsets = offsets[1:]; extent == c.size(0, d) {
				// An index into a dimension that is taken whole clamps to 0, on any device.
				if _, err := c.take(site{0, d}, out); err != nil {
					return err
				}
				continue
			}
			if len(c.axes[result][out.dim]) > 0 {
				return c.refuse(result, out.dim, "it is only a part of dimension %d of operand 0", d)
			}
		}
		if len(axes) == 0 {
			continue
		}
		if err := c.cut(d, axes, extent, indices, slices.Contains(dims.StartIndexMap, int64(d)), "slice"); err != nil {
			return err
		}
		if err := c.reduce(site{0, d}, axes); err != nil {
			return err
		}
		c.axes[0][d] = nil
	}
	return nil
}

// checkScatter lets each device apply the updates that land in its tile, and
// treats the dimensions that only list updates as reduced. The batching
// dimensions are left to the rule.
func checkScatter(c *checker) error {
	op := stablehlo.ScatterOp{Op: c.op}
	dims, n := op.ScatterDimensionNumbers(), op.NumResults()
	indices, updates := n, n+1
	windows := dims.UpdateWindowDims
	for d := range c.axes[0] {
		if slices.Contains(dims.InputBatchingDims, int64(d)) {
			continue
		}
		alike := append(c.column(d, 0, n), c.column(d, c.result(0), len(c.axes))...)
		extent, whole := int64(1), false
		if !slices.Contains(dims.InsertedWindowDims, int64(d)) {
			w := int(windows[0])
			windows, extent = windows[1:], c.size(updates, w)
			if whole = extent == c.size(0, d); whole {
				alike = append(alike, c.column(w, updates, c.result(0))...)
			} else if axes, err := c.take(c.column(w, updates, c.result(0))...); err != nil {
				return err
			} else if len(axes) > 0 {
				return c.refuse(updates, w, "it covers only a part of dimension %d of operand 0", d)
			}
		}
		axes, err := c.take(alike...)
		switch indexed := slices.Contains(dims.ScatterDimsToOperandDims, int64(d)); {
		case err != nil || len(axes) == 0:
		case !whole:
			err = c.cut(d, axes, extent, indices, indexed, "window")
		case indexed:
			// Unlike gather, scatter does not clamp.
			err = c.refuse(0, d, "an index other than 0 would move its window across shards")
		}
		if err != nil {
			return err
		}
	}

	u := 0 // the dimension of the updates that goes with d
	for d := range c.axes[indices] {
		if int64(d) == dims.IndexVectorDim {
			continue
		}
		for slices.Contains(dims.UpdateWindowDims, int64(u)) {
			u++
		}
		if !slices.Contains(dims.ScatterIndicesBatchingDims, int64(d)) {
			axes, err := c.take(append(c.column(u, updates, c.result(0)), site{indices, d})...)
			if err != nil {
				return err
			}
			if err := c.reduce(site{indices, d}, axes); err != nil {
				return err
			}
		}
		u++
	}
	return nil
}

// padGather clamps the indices against the real sizes of the table, where the op would now clamp against the padded ones.
func padGather(u padding) (none ir.Value) {
	op, b := stablehlo.GatherOp{Op: u.op}, u.b
	dims, sizes := op.DimensionNumbers(), op.SliceSizes()
	if u.real(1) != op.StartIndices().Tensor() {
		op.SetIndicesAreSorted(false)
	}
	op.SetSliceSizes(u.where(sizes, 0, func(d int) int64 {
		if slices.Contains(dims.CollapsedSliceDims, int64(d)) || slices.Contains(dims.OperandBatchingDims, int64(d)) {
			return sizes[d]
		}
		return u.grown(sizes, 0)[d]
	}))
	bounds, needed := halo.Filled(len(dims.StartIndexMap), math.MaxInt64), false
	for i, d := range dims.StartIndexMap {
		if u.uneven(0, int(d)) {
			bounds[i], needed = u.real(0).Dim(int(d))-sizes[d], true
		}
	}
	if !needed {
		return none
	}
	clamp := func(t halo.Tiles, args []ir.Value) []ir.Value {
		c, shape := b.Context(), halo.ShapeOf(args[0])
		line, along := []int64{int64(len(bounds))}, []int64{dims.IndexVectorDim}
		if len(bounds) == 1 {
			line, along = nil, nil
		}
		highest := stablehlo.ConstantInts(t.B, c.TensorType(line, c.IntType(64)), bounds...)
		return []ir.Value{stablehlo.Min(t.B, local.Widen(t.B, args[0]), stablehlo.BroadcastInDim(t.B, highest, shape, along))}
	}
	indices, l := []ir.Value{op.StartIndices()}, u.in[1:]
	if l[0] == nil {
		indices = clamp(halo.Tiles{B: b}, indices)
	} else {
		indices = u.tiles.OnTiles(b, indices, l, []*ir.TensorType{indices[0].Tensor().WithElem(b.Context().IntType(64))}, l, clamp)
	}
	op.SetOperand(1, indices[0])
	op.SetIndicesAreSorted(false)
	return none
}

// padScatter makes identities of the updates that go with the padding of the indices, which is in no order.
func padScatter(u padding) (none ir.Value) {
	if op, n := (stablehlo.ScatterOp{Op: u.op}), len(u.out); u.real(n) != op.ScatterIndices().Tensor() {
		op.SetIndicesAreSorted(false)
		op.SetUniqueIndices(false)
		u.maskReduced(n + 1)
	}
	return none
}
