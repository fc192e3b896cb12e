package rule

import (
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has the records of reduce_window and select_and_scatter, and what an embedder's windowed op shares with them.

func windowRecords(all records) {
	all.hlo("reduce_window", Record{
		build: reduceWindow, check: checkReduceWindow, lower: lowerReduceWindow,
		Flops: func(op ir.Op, shapes [][]int64) float64 {
			return product(shapes[len(shapes)-1]) * (product(stablehlo.ReduceWindowOp{Op: op}.WindowDimensions()) - 1) * bodyFlops(op, 0)
		},
		variant: func(op ir.Op, key []int32) []int32 {
			return append(key, int32(bit(countsInitialValues(stablehlo.ReduceWindowOp{Op: op}))))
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

// checkWindows is the check of an embedder's windowed op.
func (r *Record) checkWindows(c *checker) error {
	for d := 0; c.sig.Rule != nil && d < min(len(c.axes[0]), len(c.axes[c.result(0)])); d++ {
		if w, ok := r.Window(c.op, d); ok {
			if err := c.slide(w, site{0, d}, site{c.result(0), d}); err != nil {
				return err
			}
		}
	}
	return nil
}

// lowerWindows spells out the padding of an embedder's windowed op in its halos.
func (r *Record) lowerWindows(j job) *lowering {
	if j.sig.Rule == nil || len(j.out) != 1 {
		return nil
	}
	var slid []site
	windows, alike, out := map[int]layout.Window{}, true, j.sig.Tensor(len(j.in))
	list, ok := j.halosOf(0, func(d int) (layout.Window, int64, bool) {
		w, ok := r.Window(j.op, d)
		if !ok || d >= out.Rank() {
			return w, 0, false
		}
		slid, alike = append(slid, site{0, d}, site{len(j.in), d}), alike && slices.Equal(j.in[0].Axes(d), j.out[0].Axes(d))
		windows[d] = layout.Window{Size: w.Size, Stride: w.Stride, BaseDilation: 1, Dilation: w.Dilation}
		return w, out.Dim(d), true
	})
	proof, rest := j.proveWithout(slid...)
	if !ok || !alike || !rest || len(proof.Partials) > 0 && !j.in[0].Divides(j.sig.Tensor(0)) {
		return nil
	}
	plan, shape := &lowering{transfers: j.exchanges(list, 0), partials: proof.Partials}, j.tile()
	plan.fill = func(b *ir.Builder, operands []ir.Value, i int) ir.Value {
		return halo.Zero(b, operands[i].Tensor().Elem())
	}
	if r.Fill != nil {
		source, zero := r.Fill(j.op), plan.fill
		plan.fill = func(b *ir.Builder, operands []ir.Value, i int) ir.Value {
			if i > 0 {
				return zero(b, operands, i)
			}
			return operands[source]
		}
	}
	plan.emit = func(t halo.Tiles, op ir.Op, args []ir.Value) []ir.Value {
		args[0] = list.Read(t, args[0], plan.fill(t.B, args, 0))
		copied := t.Clone(op, args, shape)
		for _, h := range list {
			r.SetWindow(copied, h.Dim, windows[h.Dim])
		}
		if r.Resize != nil {
			r.Resize(copied)
		}
		return copied.Results()
	}
	return plan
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
		// XLA skips padding, so it would count only the padding that a halo spells out.
		w := reduceWindowAt(j.op, h.Dim)
		if readsPadding := w.Low > 0 || w.BaseDilation > 1 || (out.Dim(h.Dim)-1)*w.Stride+w.Extent() > w.Low+in.Dim(h.Dim); readsPadding && countsInitialValues(op) {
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

// countsInitialValues reports whether op's combiners may give another result if they meet an initial value once more.
func countsInitialValues(op stablehlo.ReduceWindowOp) bool {
	for i, by := range local.BodyCombiners(op.Body()) {
		if init := op.Operand(op.NumResults() + i); !by.On(init.Tensor().Elem()).Idempotent() && !by.IsIdentity(init) {
			return true
		}
	}
	return false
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
		countsInitialValues(op) {
		return nil
	}
	shape, axes := j.tile(), l.Axes(dim)
	tile := shape[dim]
	return &lowering{
		method: TwoStages, fill: fillFrom(1),
		transfers: []cost.Transfer{cost.Along(cost.AllGather, halo.With(shape, dim, 1), x.Elem(), j.mesh, axes)},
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

// A select_and_scatter must never select padding, and no value of the operand can
// promise to lose whatever the body is. So each shard runs the op itself, with the
// true padding, on all windows that touch its tile, and keeps what lands there.
// Ties and the order of the sums are then as on one device. Padding is an attribute,
// so shards that differ in it take different branches of a case.

// A reach is what one shard computes along a dimension.
type reach struct {
	// elements and windows are the parts of the fetched operand and source that it uses.
	elements, windows halo.Span
	padding           [2]int64
	// offset is where elements starts in the shard's tile.
	offset int64
}

// reaches are those of all shards of a dimension.
type reaches struct {
	operand, source *halo.Halo
	distinct        []reach
	byShard         []int64 // into distinct
}

// maxBranches bounds the copies of the op.
const maxBranches = 100

func newReaches(op stablehlo.SelectAndScatterOp, l *layout.Layout, dim int) *reaches {
	size, count, shards := op.Input().Tensor().Dim(dim), op.Source().Tensor().Dim(dim), l.Shards(dim)
	width, stride, low, tile := op.WindowDimensions()[dim], op.WindowStrides()[dim], op.Padding()[dim][0], halo.CeilDiv(size, shards)
	r := &reaches{byShard: make([]int64, shards)}
	// firstWindow may be negative: starts that are linear in the shard keep the exchange simple.
	firstWindow := func(s int64) int64 { return halo.CeilDiv(s*tile+low-width+1, stride) }
	windows, elements := make([]halo.Span, shards), make([]halo.Span, shards)
	var before, after, most int64
	for s := range shards {
		own := halo.Span{Start: s * tile, End: min((s+1)*tile, size)}
		if w := (halo.Span{Start: firstWindow(s), End: halo.FloorDiv(own.End-1+low, stride) + 1}).Clip(halo.Span{End: count}); own.Length() > 0 && w.Length() > 0 {
			windows[s], elements[s] = w, halo.Span{Start: w.Start*stride - low, End: (w.End-1)*stride - low + width}
			real := elements[s].Clip(halo.Span{End: size})
			before, after, most = max(before, own.Start-real.Start), max(after, real.End-(s+1)*tile), max(most, w.End-firstWindow(s))
		}
	}
	for s := range shards {
		var at reach
		if all := elements[s]; windows[s].Length() > 0 {
			real := all.Clip(halo.Span{End: size})
			at = reach{real.Shift(before - s*tile), windows[s].Shift(-firstWindow(s)), [2]int64{real.Start - all.Start, all.End - real.End}, real.Start - s*tile}
		}
		if !slices.Contains(r.distinct, at) {
			if r.distinct = append(r.distinct, at); len(r.distinct) > maxBranches {
				return nil
			}
		}
		r.byShard[s] = int64(slices.Index(r.distinct, at))
	}
	r.operand = halo.LineOf(op.Input().Tensor(), l, dim).Stretches(before+tile+after,
		func(s int64) (int64, halo.Span) { return s*tile - before, elements[s] })
	r.source = halo.LineOf(op.Source().Tensor(), l, dim).Stretches(max(most, 1),
		func(s int64) (int64, halo.Span) { return firstWindow(s), windows[s] })
	if r.operand == nil || r.source == nil {
		return nil
	}
	return r
}

func lowerSelectAndScatter(j job) *lowering {
	if !j.alike(2) {
		return nil
	}
	op, l, shape := stablehlo.SelectAndScatterOp{Op: j.op}, j.in[0], j.tile()
	var all []*reaches
	var operand, source halo.List
	branches := 1
	for d := range shape {
		if l.Shards(d) == 1 {
			continue
		}
		r := newReaches(op, l, d)
		if r == nil || branches*len(r.distinct) > maxBranches {
			return nil
		}
		all, operand, source, branches = append(all, r), append(operand, r.operand), append(source, r.source), branches*len(r.distinct)
	}
	return &lowering{
		transfers: append(j.exchanges(operand, 0), j.exchanges(source, 1)...),
		emit: func(t halo.Tiles, op ir.Op, args []ir.Value) []ir.Value {
			args[0], args[1] = operand.Fetch(t, args[0], ir.Value{}), source.Fetch(t, args[1], ir.Value{})
			if branches == 1 {
				return []ir.Value{scatterOwn(t, op, args, all, 0, shape)}
			}
			index, weight := local.Int(t.B, 0), int64(1)
			for _, r := range all {
				index = stablehlo.Add(t.B, index, stablehlo.Mul(t.B, t.PerShard(r.operand.Axes, r.byShard), local.Int(t.B, weight)))
				weight *= int64(len(r.distinct))
			}
			regions := make([]ir.Region, branches)
			for i := range regions {
				regions[i] = stablehlo.Region(t.B, nil, func(b *ir.Builder, _ []ir.Value) []ir.Value {
					return []ir.Value{scatterOwn(halo.Tiles{B: b, Outside: t.Outside}, op, args, all, i, shape)}
				})
			}
			return stablehlo.Case(t.B, stablehlo.Convert(t.B, index, t.B.Context().IntType(32)), regions...)
		},
	}
}

// scatterOwn builds one branch, whose number has a digit for each split dimension.
func scatterOwn(t halo.Tiles, op ir.Op, args []ir.Value, all []*reaches, branch int, shape []int64) ir.Value {
	operand, source := args[0], args[1]
	init := args[2]
	if elem := op.Result(0).Tensor().Elem(); elem != init.Tensor().Elem() {
		init = stablehlo.Convert(t.B, init, elem)
	}
	padding, chosen := slices.Clone(stablehlo.SelectAndScatterOp{Op: op}.Padding()), make([]reach, len(all))
	for i, r := range all {
		if chosen[i], branch = r.distinct[branch%len(r.distinct)], branch/len(r.distinct); chosen[i].windows.Length() == 0 {
			return local.Splat(t.B, init, shape)
		}
	}
	for i, at := range chosen {
		d := all[i].operand.Dim
		operand, source = t.Cut(operand, d, at.elements.Start, at.elements.End, 1), t.Cut(source, d, at.windows.Start, at.windows.End, 1)
		padding[d] = at.padding
	}
	copied := stablehlo.SelectAndScatterOp{Op: t.Clone(op, []ir.Value{operand, source, args[2]}, halo.ShapeOf(operand))}
	copied.SetPadding(padding)
	result := copied.Result(0)
	for i, at := range chosen {
		d := all[i].operand.Dim
		result = t.Pad(result, init, d, at.offset, shape[d]-at.offset-at.elements.Length(), 0)
	}
	return result
}
