package rule

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has the records of ops that move elements by distances that their attributes give.

func sliceRecords(all records) {
	all.hlo("slice", Record{build: slice, check: checkSlice, linear: moves(0, 1), lower: lowerSlice, retie: untieFew, keepsTiles: sliceKeepsTiles, pad: padSlice, storage: Viewed})
	all.hlo("pad", Record{build: pad, check: checkPad, linear: moves(0, 2), lower: lowerPad, keepsTiles: padKeepsTiles, pad: padPad, storage: Viewed})
	all.hlo("reverse", Record{build: reverse, linear: moves(0, 1), lower: lowerReverse, storage: Viewed})
	all.hlo("concatenate", Record{build: concatenate, linear: moves(0, math.MaxInt), lower: lowerConcatenate, storage: Fused,
		variant: func(op ir.Op, key []int32) []int32 { return append(key, joinsSlices(op)) }})
}

func slice(b *builder) { b.elementwiseBut(where(permuted(), b.resized)) }

func pad(b *builder) {
	op := stablehlo.PadOp{Op: b.op}
	b.elementwiseBut(func(d int) role {
		switch {
		case b.resized(d):
			return permuted()
		case op.EdgePaddingLow()[d] != 0 || op.EdgePaddingHigh()[d] != 0 || op.InteriorPadding()[d] != 0:
			return permuted().printedAs(sdy.PassThrough) // a shift
		}
		return free()
	})
}

func reverse(b *builder) {
	b.elementwiseBut(where(permuted(), among(stablehlo.ReverseOp{Op: b.op}.Dimensions()...)))
}

func concatenate(b *builder) {
	joined := whole().placed()
	if joinsSlices(b.op) == 1 {
		joined = permuted()
	}
	if b.result == 1 {
		joined = free().printedAs(joined.printed)
	}
	roleOf := where(joined, among(stablehlo.ConcatenateOp{Op: b.op}.Dimension()))
	for d, size := range b.shapes[b.result] {
		b.add(size, roleOf(d), b.all(d)...)
	}
}

// joinsSlices is 1 for a concatenate of slices, or of one tensor and slices of it,
// such as a rotation or a wrap-around padding: neighbours hold what each shard needs.
func joinsSlices(op ir.Op) int32 {
	sources, sliced := op.Operands(), 0
	for i, v := range sources {
		if s, ok := ir.As[stablehlo.SliceOp](v.Def()); ok {
			sources[i] = s.Operand(0)
			sliced++
		}
	}
	return int32(bit(sliced == len(sources) || sliced > 0 && len(slices.Compact(sources)) == 1))
}

// tiles takes dimension d of operand 0 and of the result, and returns the sizes
// of their tiles and the number of shards. That is 1 if there is nothing more to
// prove, which is also so if the op leaves the dimension as it is.
func (c *checker) tiles(d int, untouched bool) (in, out, shards int64, err error) {
	axes, err := c.take(site{0, d}, site{c.result(0), d})
	if err != nil || len(axes) == 0 || untouched {
		return 0, 0, 1, err
	}
	in, out, shards = c.size(0, d), c.size(c.result(0), d), c.mesh.Size(axes)
	if in%shards != 0 || out%shards != 0 {
		return 0, 0, 1, c.refuse(0, d, "its sizes before and after, %d and %d, do not both divide into %d shards", in, out, shards)
	}
	return in / shards, out / shards, shards, nil
}

func checkSlice(c *checker) error {
	op := stablehlo.SliceOp{Op: c.op}
	for d, start := range op.StartIndices() {
		in, out, shards, err := c.tiles(d, c.size(0, d) == c.size(1, d))
		if err != nil {
			return err
		}
		if shards == 1 || out == 0 {
			continue
		}
		// Where a shard starts reading is linear in its index, so the two outer ones decide.
		stride := op.Strides()[d]
		for _, k := range [...]int64{0, shards - 1} {
			if first := start + k*(out*stride-in); first < 0 || first+(out-1)*stride >= in {
				return c.refuse(0, d, "the slice moves elements between shards")
			}
		}
	}
	return nil
}

func checkPad(c *checker) error {
	op := stablehlo.PadOp{Op: c.op}
	for d, low := range op.EdgePaddingLow() {
		gap := op.InteriorPadding()[d]
		in, out, shards, err := c.tiles(d, low == 0 && gap == 0 && op.EdgePaddingHigh()[d] == 0)
		if err != nil {
			return err
		}
		if shards == 1 || in == 0 || out == 0 {
			continue
		}
		// Shard k of the result starts this far from the first element of shard k of the
		// operand. It must not reach the neighbours' nearest elements.
		span := in * (gap + 1)
		first := func(k int64) int64 { return k*(out-span) - low }
		if min(first(1), first(shards-1)) < -gap || max(first(0), first(shards-2))+out > span {
			return c.refuse(0, d, "the padding moves elements between shards")
		}
	}
	return nil
}

func allEqual(list []int64, v int64) bool {
	return !slices.ContainsFunc(list, func(x int64) bool { return x != v })
}

// sameTiles reports whether the first operand and the result differ only within their padding.
func (j job) sameTiles() bool {
	l, from, to := j.in[0], j.sig.Tensor(0), j.sig.Tensor(len(j.in))
	return l == j.out[0] && from != to && from.Static() && l.Padded(from) == l.Padded(to)
}

func sliceKeepsTiles(j job) bool {
	op := stablehlo.SliceOp{Op: j.op}
	return j.sameTiles() && allEqual(op.StartIndices(), 0) && allEqual(op.Strides(), 1)
}

func padKeepsTiles(j job) bool {
	op := stablehlo.PadOp{Op: j.op}
	return j.sameTiles() && allEqual(op.EdgePaddingLow(), 0) && allEqual(op.InteriorPadding(), 0) && j.in[1] == nil && len(j.in[0].Partial()) == 0
}

func padSlice(u padding) ir.Value {
	op := stablehlo.SliceOp{Op: u.op}
	if u.identity {
		return op.Input()
	}
	op.SetLimitIndices(u.grown(op.LimitIndices(), 0))
	op.SetStrides(u.where(op.Strides(), 0, func(int) int64 { return 1 }))
	return ir.Value{}
}

func padPad(u padding) ir.Value {
	if !u.identity {
		return ir.Value{}
	}
	x := u.op.Operand(0)
	for d, high := range (stablehlo.PadOp{Op: u.op}).EdgePaddingHigh() {
		if high > 0 {
			x = u.tiles.Mask(u.b, x, u.in[0], d, u.real(0).Dim(d), u.op.Operand(1))
		}
	}
	return x
}

// untieFew also lets the result be whole along the dimensions of which a slice takes at most half.
func untieFew(op ir.Op, t *ties) {
	for d, size := range op.Result(0).Tensor().Shape() {
		if 2*size <= op.Operand(0).Tensor().Dim(d) && size > 0 {
			t.tensors[1][d], t.also = t.fresh(size, sdy.NeedReplication), true
		}
	}
	if !t.also {
		t.factors = nil // no rule, so the op's own stays
	}
}

// lowerSlice shifts the elements along each dimension that is split in the result too. Along one that is whole
// there, each shard gives those that it holds and zeros for the others, and their bits are summed as integers.
func lowerSlice(j job) *lowering {
	op, in, out := stablehlo.SliceOp{Op: j.op}, j.in[0], j.op.Result(0).Tensor()
	x, starts, strides := op.Input().Tensor(), op.StartIndices(), op.Strides()
	var picked []halo.Line
	var summed []sdy.Axis
	for d := range starts {
		switch n := halo.LineOf(x, in, d); {
		case slices.Equal(n.Axes, j.out[0].Axes(d)):
		case j.out[0].Shards(d) > 1 || min(n.Shards, out.Dim(d)) > halo.MaxRounds:
			return nil
		default:
			picked, summed = append(picked, n), append(summed, n.Axes...)
		}
	}
	list, ok := j.halosOf(0, func(d int) (layout.Window, int64, bool) {
		w := layout.Shift(-starts[d])
		w.Stride = strides[d]
		return w, out.Dim(d), j.out[0].Shards(d) > 1
	})
	bits := summableBits(j.op.Context(), out.Elem())
	if !ok || picked != nil && bits == nil {
		return nil
	}
	// What is whole is cut first, so that less travels.
	first, last, steps, shape := slices.Clone(starts), slices.Clone(op.LimitIndices()), slices.Clone(strides), j.tile()
	for d := range first {
		if n := halo.LineOf(x, in, d); n.Shards > 1 {
			first[d], last[d], steps[d] = 0, n.Tile, 1
		}
	}
	for _, h := range list {
		shape[h.Dim] = h.Tile
	}
	plan := &lowering{}
	for i, h := range list { // each dimension is cut to its tile before the next one travels
		plan.transfers = append(plan.transfers, list[i:i+1].Transfers(shape, out.Elem(), j.mesh)...)
		shape = halo.With(shape, h.Dim, j.tile()[h.Dim])
	}
	if summed = j.mesh.Union(summed); picked != nil {
		plan.method, plan.transfers = TwoStages, append(plan.transfers, pricing.Along(pricing.AllReduce, j.tile(), bits, j.mesh, summed))
	}
	plan.emit = func(t halo.Tiles, _ ir.Op, args []ir.Value) []ir.Value {
		x := args[0]
		for d := range first {
			x = t.Cut(x, d, first[d], last[d], steps[d])
		}
		for _, n := range picked {
			x = n.Pick(t, x, starts[n.Dim], strides[n.Dim], out.Dim(n.Dim))
		}
		for _, h := range list {
			x = t.Cut(h.Fetch(t, x, ir.Value{}), h.Dim, 0, h.Places, strides[h.Dim])
		}
		if picked != nil && bits == out.Elem() {
			x = t.AllReduce(x, summed, local.Sum)
		} else if picked != nil {
			x = stablehlo.BitcastConvert(t.B, x.Tensor(), t.AllReduce(stablehlo.BitcastConvert(t.B, x.Tensor().WithElem(bits), x), summed, local.Sum))
		}
		return []ir.Value{x}
	}
	return plan
}

// summableBits returns the integer type in which collectives can sum the bits of an element, or nil.
func summableBits(c *ir.Context, elem ir.Type) ir.Type {
	if _, isInt := elem.(*ir.IntType); isInt {
		return elem
	} else if ir.BitWidth(elem) < 8 {
		return nil
	}
	return local.BitsType(c, elem)
}

func lowerPad(j job) *lowering {
	op, out := stablehlo.PadOp{Op: j.op}, j.op.Result(0).Tensor()
	low, high, interior := op.EdgePaddingLow(), op.EdgePaddingHigh(), op.InteriorPadding()
	list, ok := j.halosOf(0, func(d int) (layout.Window, int64, bool) {
		w := layout.Shift(low[d])
		w.BaseDilation = interior[d] + 1
		return w, out.Dim(d), true
	})
	if !ok || !j.alike(1) {
		return nil
	}
	l := j.in[0]
	return &lowering{transfers: j.exchanges(list, 0), fill: fillFrom(1), emit: func(t halo.Tiles, _ ir.Op, args []ir.Value) []ir.Value {
		x := list.Read(t, args[0], args[1])
		for d := range low {
			if len(l.Axes(d)) == 0 {
				x = t.Pad(x, args[1], d, low[d], high[d], interior[d])
			}
		}
		return []ir.Value{x}
	}}
}

func lowerReverse(j job) *lowering {
	if !j.alike(1) {
		return nil
	}
	dims, x, l := stablehlo.ReverseOp{Op: j.op}.Dimensions(), j.op.Operand(0).Tensor(), j.in[0]
	// Along the dimensions that divide, whole tiles trade places, all in one permutation.
	var mirrored []sdy.Axis
	var list halo.List
	for _, d := range dims {
		n := halo.LineOf(x, l, int(d))
		if n.Size%n.Shards == 0 {
			mirrored = append(mirrored, n.Axes...)
			continue
		}
		list = append(list, n.Stretches(n.Tile, func(s int64) (int64, halo.Span) {
			start := n.Size - (s+1)*n.Tile
			return start, halo.Span{Start: max(start, 0), End: start + n.Tile}
		}))
	}
	plan := &lowering{transfers: j.exchanges(list, 0)}
	mirror := pricing.Along(pricing.CollectivePermute, j.tile(), x.Elem(), j.mesh, mirrored)
	for s, n := int64(0), j.mesh.Size(mirrored); s < n; s++ {
		mirror.Pairs = append(mirror.Pairs, [2]int64{s, n - 1 - s})
	}
	if len(mirrored) > 0 {
		plan.transfers = append(plan.transfers, mirror)
	}
	plan.emit = func(t halo.Tiles, _ ir.Op, args []ir.Value) []ir.Value {
		x := list.Fetch(t, args[0], ir.Value{})
		if len(mirrored) > 0 {
			x = t.Permute(x, mirrored, mirror.Pairs)
		}
		return []ir.Value{stablehlo.Reverse(t.B, x, dims)}
	}
	return plan
}

// lowerConcatenate shifts each operand to its place.
func lowerConcatenate(j job) *lowering {
	dim, l := int(stablehlo.ConcatenateOp{Op: j.op}.Dimension()), j.out[0]
	if len(j.in) > halo.MaxRounds || !j.alike(len(j.in)) || l.Shards(dim) == 1 {
		return nil
	}
	plan, shape, list := &lowering{}, j.tile(), make(halo.List, len(j.in))
	var offset int64
	for i, v := range j.op.Operands() {
		if list[i] = halo.LineOf(v.Tensor(), l, dim).Windows(layout.Shift(offset), j.op.Result(0).Tensor().Dim(dim)); list[i] == nil {
			return nil
		}
		plan.transfers = append(plan.transfers, j.exchanges(list[i:i+1], i)...)
		offset += v.Tensor().Dim(dim)
	}
	plan.emit = func(t halo.Tiles, _ ir.Op, args []ir.Value) []ir.Value {
		return []ir.Value{list.Overlay(t, args, shape)}
	}
	return plan
}
