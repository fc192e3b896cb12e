package rule

import (
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has the records of reduce_window and select_and_scatter.

func windowRecords(all records) {
	all.hlo("reduce_window", Record{
		build: reduceWindow, check: checkReduceWindow, lower: lowerReduceWindow,
		Flops: func(op ir.Op, shapes [][]int64) float64 {
			return product(shapes[len(shapes)-1]) * (product(stablehlo.ReduceWindowOp{Op: op}.WindowDimensions()) - 1) * bodyFlops(op, 0)
		},
		variant: func(op ir.Op, key []int32) []int32 {
			return append(key, int32(bit(local.CountsInitialValues(stablehlo.ReduceWindowOp{Op: op}))))
		},
	})
	all.hlo("select_and_scatter", Record{
		build: selectAndScatter, check: checkSelectAndScatter, lower: lowerSelectAndScatter,
		retie: func(_ ir.Op, t *ties) { t.tensors[1] = t.tensors[0] }, // the source is split as the operand is
		Flops: func(op ir.Op, shapes [][]int64) float64 {
			return product(shapes[1]) * ((product(stablehlo.SelectAndScatterOp{Op: op}.WindowDimensions())-1)*bodyFlops(op, 0) + bodyFlops(op, 1))
		},
	})
}

func reduceWindowAt(op ir.Op, d int) layout.Window {
	v := stablehlo.ReduceWindowOp{Op: op}
	return layout.Window{
		Size: v.WindowDimensions()[d], Stride: v.WindowStrides()[d], Low: v.Padding()[d][0], High: v.Padding()[d][1],
		BaseDilation: v.BaseDilations()[d], Dilation: v.WindowDilations()[d],
	}
}

func selectWindowAt(op ir.Op, d int) layout.Window {
	v := stablehlo.SelectAndScatterOp{Op: op}
	return layout.Window{Size: v.WindowDimensions()[d], Stride: v.WindowStrides()[d], Low: v.Padding()[d][0], High: v.Padding()[d][1], BaseDilation: 1, Dilation: 1}
}

func reduceWindow(b *builder) {
	for d, size := range b.shapes[b.result] {
		w, r := reduceWindowAt(b.op, d), permuted()
		if w.Trivial() {
			r = free()
		} else if w.BaseDilation = 1; w.Trivial() {
			r = r.printedAs(sdy.PassThrough)
		}
		b.add(size, r, b.all(d)...)
	}
}

func selectAndScatter(b *builder) {
	for d := range b.rank(0) {
		if selectWindowAt(b.op, d).Trivial() {
			b.tie(free(), b.all(d)...)
			continue
		}
		b.tie(whole().placed(), site{1, d})
		b.tie(permuted(), site{0, d}, site{b.result, d})
	}
}

// slide takes dimensions that a window relates: the first has the elements, and the last the windows.
func (c *checker) slide(w layout.Window, dims ...site) error {
	in, out := dims[0], dims[len(dims)-1]
	axes, err := c.take(dims...)
	if err != nil || len(axes) == 0 || w.PassesThrough(c.size(in.tensor, in.dim), c.size(out.tensor, out.dim), c.mesh.Size(axes)) {
		return err
	}
	return fmt.Errorf("dimension %d is split on %s, but %v crosses shards; split another dimension, or run --sdy-partition, which exchanges halos",
		in.dim, axisNames(axes), w)
}

func checkReduceWindow(c *checker) error {
	for d := range c.axes[0] {
		dims := append(c.column(d, 0, c.op.NumResults()), c.column(d, c.result(0), len(c.axes))...)
		if err := c.slide(reduceWindowAt(c.op, d), dims...); err != nil {
			return err
		}
	}
	return nil
}

func checkSelectAndScatter(c *checker) error {
	const source = 1
	for d := range c.axes[0] {
		if err := c.slide(selectWindowAt(c.op, d), site{0, d}, site{c.result(0), d}, site{source, d}); err != nil {
			return err
		}
	}
	return nil
}

// lowerReduceWindow pads with the initial values, as the op itself does.
func lowerReduceWindow(j job) *lowering {
	op, n := stablehlo.ReduceWindowOp{Op: j.op}, len(j.out)
	if !j.alike(n) {
		return nil
	}
	if scan := lowerScan(j); scan != nil {
		return scan
	}
	in, out := j.sig.Tensor(0), j.sig.Tensor(len(j.in))
	list, ok := j.halosOf(0, func(d int) (layout.Window, int64, bool) { return reduceWindowAt(j.op, d), out.Dim(d), true })
	if !ok {
		return nil
	}
	padding, base := slices.Clone(op.Padding()), slices.Clone(op.BaseDilations())
	for _, h := range list {
		w := reduceWindowAt(j.op, h.Dim)
		if readsPadding := w.Low > 0 || w.BaseDilation > 1 || (out.Dim(h.Dim)-1)*w.Stride+w.Extent() > w.Low+in.Dim(h.Dim); readsPadding && local.CountsInitialValues(op) {
			return nil
		}
		padding[h.Dim], base[h.Dim] = [2]int64{}, 1
	}
	plan, shape := &lowering{fill: fillFrom(n)}, j.tile()
	for i := range n {
		plan.transfers = append(plan.transfers, j.exchanges(list, i)...)
	}
	plan.emit = func(t halo.Tiles, op ir.Op, args []ir.Value) []ir.Value {
		for i := range n {
			args[i] = list.Read(t, args[i], args[n+i])
		}
		copied := stablehlo.ReduceWindowOp{Op: t.Clone(op, args, shape)}
		copied.SetPadding(padding)
		copied.SetBaseDilations(base)
		return copied.Results()
	}
	return plan
}

// lowerScan lowers a reduce_window that is a cumulative sum, or the like, along a
// split dimension: each shard adds the totals of those before it to its own.
func lowerScan(j job) *lowering {
	op, l, x := stablehlo.ReduceWindowOp{Op: j.op}, j.in[0], j.op.Operand(0).Tensor()
	by, sizes := local.BodyCombiners(op.Body()), op.WindowDimensions()
	dim := slices.IndexFunc(sizes, func(size int64) bool { return size > 1 })
	if len(by) != 1 || dim < 0 || l.Shards(dim) == 1 || sizes[dim] < x.Dim(dim) || op.Result(0).Type() != ir.Type(x) {
		return nil
	}
	ones, none := halo.Filled(x.Rank(), 1), make([][2]int64, x.Rank())
	padded := func(low, high int64) [][2]int64 { return halo.With(none, dim, [2]int64{low, high}) }
	forward := slices.Equal(op.Padding(), padded(sizes[dim]-1, 0))
	if !forward && !slices.Equal(op.Padding(), padded(0, sizes[dim]-1)) || !slices.Equal(halo.With(sizes, dim, 1), ones) ||
		!slices.Equal(op.WindowStrides(), ones) || !slices.Equal(op.BaseDilations(), ones) || !slices.Equal(op.WindowDilations(), ones) ||
		local.CountsInitialValues(op) {
		return nil
	}
	shape, axes := j.tile(), l.Axes(dim)
	tile := shape[dim]
	return &lowering{
		method: TwoStages, fill: fillFrom(1),
		transfers: []pricing.Transfer{pricing.Along(pricing.AllGather, halo.With(shape, dim, 1), x.Elem(), j.mesh, axes)},
		flops:     func(onTiles float64) float64 { return onTiles * float64(tile) / float64(sizes[dim]) },
		emit: func(t halo.Tiles, op ir.Op, args []ir.Value) []ir.Value {
			own := stablehlo.ReduceWindowOp{Op: t.Clone(op, args, shape)}
			own.SetWindowDimensions(halo.With(sizes, dim, tile))
			var last int64
			var from, until ir.Value
			if forward {
				own.SetPadding(padded(tile-1, 0))
				last, until = tile-1, t.Index(axes)
			} else {
				own.SetPadding(padded(0, tile-1))
				from = t.Offset(axes, 1, 1)
			}
			totals := t.AllGather(t.Cut(own.Result(0), dim, last, last+1, 1), dim, axes)
			all := halo.ShapeOf(totals)
			totals = stablehlo.Select(t.B, local.Within(t.B, all, dim, from, until), totals, local.Splat(t.B, args[1], all))
			carried := stablehlo.Reduce(t.B, []ir.Value{totals}, args[1:], []int64{int64(dim)}, own.Body().Clone(nil))[0]
			var others []int64
			for d := range shape {
				if d != dim {
					others = append(others, int64(d))
				}
			}
			return []ir.Value{local.Combine(t.B, by[0], stablehlo.BroadcastInDim(t.B, carried, shape, others), own.Result(0))}
		},
	}
}

// A select_and_scatter must never select padding, and no value of the operand can promise to lose
// whatever the body is. So each shard runs the op itself, attributes unchanged, on a stretch of the
// operand that holds all windows which touch its tile, and keeps what lands there. A stretch is the
// operand less a number of whole strides, which is the same for all shards.
//
// Take 12 elements in 3 shards, and windows of 3 with padding 1. The windows that touch shard 1 read
// 2..9, so stretches have 8 elements: 0..7, 2..9 and 4..11. Only the first starts where the operand does,
// but the padding of the others meets only windows that land outside their tiles. Ties and the order of
// the sums are then as on one device. As all shards run one op, they also agree on a window that they
// share if a back end breaks ties in an order of its own.

// stretches are those of all shards of a dimension.
type stretches struct {
	operand, source *halo.Halo
	// offsets has where each shard's tile starts in its stretch.
	offsets []int64
}

func newStretches(op stablehlo.SelectAndScatterOp, l *layout.Layout, dim int) *stretches {
	n, w, count := halo.LineOf(op.Input().Tensor(), l, dim), selectWindowAt(op.Op, dim), op.Source().Tensor().Dim(dim)
	windows, elements, skipped := make([]halo.Span, n.Shards), make([]halo.Span, n.Shards), make([]int64, n.Shards)
	fewer := min(count-1, (n.Size-1)/w.Stride) // the strides that every shard can do without
	for s := range n.Shards {
		own := halo.Span{Start: s * n.Tile, End: min((s+1)*n.Tile, n.Size)}
		touching := halo.Span{Start: halo.CeilDiv(own.Start+w.Low-w.Size+1, w.Stride), End: halo.FloorDiv(own.End-1+w.Low, w.Stride) + 1}.Clip(halo.Span{End: count})
		if skipped[s] = own.Start / w.Stride; own.Length() == 0 || touching.Length() == 0 {
			continue
		}
		windows[s] = touching
		elements[s] = halo.Span{Start: touching.Start*w.Stride - w.Low, End: (touching.End-1)*w.Stride - w.Low + w.Size}.Clip(halo.Span{End: n.Size})
		skipped[s] = min(elements[s].Start/w.Stride, touching.Start)
		fewer = min(fewer, skipped[s]+min((n.Size-elements[s].End)/w.Stride, count-touching.End))
	}
	r := &stretches{offsets: make([]int64, n.Shards)}
	for s := range n.Shards {
		skipped[s] = min(skipped[s], fewer)
		r.offsets[s] = s*n.Tile - skipped[s]*w.Stride
	}
	r.operand = n.Stretches(n.Size-fewer*w.Stride, func(s int64) (int64, halo.Span) { return skipped[s] * w.Stride, elements[s] })
	r.source = halo.LineOf(op.Source().Tensor(), l, dim).Stretches(count-fewer, func(s int64) (int64, halo.Span) { return skipped[s], windows[s] })
	if r.operand == nil || r.source == nil {
		return nil
	}
	return r
}

// tile cuts the shard's own elements out of its stretch of the result. No window touches those beyond that.
func (r *stretches) tile(t halo.Tiles, x, init ir.Value) ir.Value {
	n, offsets := r.operand.Line, slices.Clone(r.offsets)
	low, high := max(-slices.Min(offsets), 0), max(slices.Max(offsets)+n.Tile-halo.ShapeOf(x)[n.Dim], 0)
	for s := range offsets {
		offsets[s] += low
	}
	return t.Window(t.Pad(x, init, n.Dim, low, high, 0), n.Dim, n.Axes, offsets, n.Tile)
}

func lowerSelectAndScatter(j job) *lowering {
	if !j.alike(2) {
		return nil
	}
	op, l := stablehlo.SelectAndScatterOp{Op: j.op}, j.in[0]
	var all []*stretches
	var operand, source halo.List
	for d := range op.Input().Tensor().Rank() {
		if l.Shards(d) == 1 {
			continue
		}
		r := newStretches(op, l, d)
		if r == nil {
			return nil
		}
		all, operand, source = append(all, r), append(operand, r.operand), append(source, r.source)
	}
	return &lowering{
		transfers: append(j.exchanges(operand, 0), j.exchanges(source, 1)...),
		emit: func(t halo.Tiles, op ir.Op, args []ir.Value) []ir.Value {
			args[0], args[1] = operand.Fetch(t, args[0], ir.Value{}), source.Fetch(t, args[1], ir.Value{})
			x := t.Clone(op, args, halo.ShapeOf(args[0])).Result(0)
			init := local.Promote(t.B, args[2], x.Tensor().Elem())
			for _, r := range all {
				x = r.tile(t, x, init)
			}
			return []ir.Value{x}
		},
	}
}
