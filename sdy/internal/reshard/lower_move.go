package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file lowers the ops that only move elements.

func lowerSlice(j job) *lowering {
	op, l, out := stablehlo.SliceOp{Op: j.op}, j.in[0], j.op.Result(0).Tensor()
	starts, limits, strides := op.StartIndices(), op.LimitIndices(), op.Strides()
	list, ok := j.halosOf(0, func(d int) (window, bool) { return window{out.Dim(d), strides[d], 1, -starts[d], 1}, true })
	if !ok || !j.alike(1) {
		return nil
	}
	// What is whole is cut first, so that less travels.
	first, last, steps, shape := slices.Clone(starts), slices.Clone(limits), slices.Clone(strides), slices.Clone(out.Shape())
	for _, h := range list {
		first[h.dim], last[h.dim], steps[h.dim], shape[h.dim] = 0, h.tile, 1, h.size
	}
	return &lowering{bytes: list.bytes(out.WithShape(shape), l), emit: func(t tiles, _ ir.Op, args []ir.Value) []ir.Value {
		x := args[0]
		for d := range first {
			x = t.slice(x, d, first[d], last[d], steps[d])
		}
		for _, h := range list {
			x = t.slice(h.fetch(t, x, ir.Value{}), h.dim, 0, h.places, strides[h.dim])
		}
		return []ir.Value{x}
	}}
}

func lowerPad(j job) *lowering {
	op, out := stablehlo.PadOp{Op: j.op}, j.op.Result(0).Tensor()
	low, high, interior := op.EdgePaddingLow(), op.EdgePaddingHigh(), op.InteriorPadding()
	list, ok := j.halosOf(0, func(d int) (window, bool) { return window{out.Dim(d), 1, 1, low[d], interior[d] + 1}, true })
	if !ok || !j.alike(1) {
		return nil
	}
	l := j.in[0]
	return &lowering{bytes: list.bytes(op.Input().Tensor(), l), emit: func(t tiles, _ ir.Op, args []ir.Value) []ir.Value {
		x := list.read(t, args[0], args[1])
		for d := range low {
			if len(l.axes(d)) == 0 {
				x = t.pad(x, args[1], d, low[d], high[d], interior[d])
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
	var list halos
	for _, d := range dims {
		size, shards := x.Dim(int(d)), l.shards(int(d))
		if tile := ceilDiv(size, shards); shards > 1 {
			list = append(list, &halo{dim: int(d), axes: l.axes(int(d)), exchange: newExchange(size, tile, shards, tile, maxRounds, func(s int64) (int64, span) {
				start := size - (s+1)*tile
				return start, span{max(start, 0), start + tile}
			})})
		}
	}
	return &lowering{bytes: list.bytes(x, l), emit: func(t tiles, _ ir.Op, args []ir.Value) []ir.Value {
		return []ir.Value{stablehlo.Reverse(t.b, list.fetch(t, args[0], ir.Value{}), dims)}
	}}
}

// lowerConcatenate shifts each operand to its place, and selects among them by index.
func lowerConcatenate(j job) *lowering {
	dim, l := int(stablehlo.ConcatenateOp{Op: j.op}.Dimension()), j.out[0]
	if !j.alike(len(j.in)) || l.shards(dim) == 1 || len(j.in) > maxRounds {
		return nil
	}
	plan, shape := &lowering{}, j.tile()
	list, offsets := make(halos, len(j.in)), make([]int64, len(j.in)+1)
	for i, v := range j.op.Operands() {
		if list[i] = newHalo(v.Tensor(), l, dim, window{j.op.Result(0).Tensor().Dim(dim), 1, 1, offsets[i], 1}); list[i] == nil {
			return nil
		}
		plan.bytes += list[i : i+1].bytes(v.Tensor(), l)
		offsets[i+1] = offsets[i] + v.Tensor().Dim(dim)
	}
	plan.emit = func(t tiles, _ ir.Op, args []ir.Value) []ir.Value {
		joined := list[0].fetch(t, args[0], ir.Value{})
		for i := 1; i < len(args); i++ {
			reached := local.Within(t.b, shape, dim, t.Offset(l.axes(dim), -shape[dim], offsets[i]), ir.Value{})
			joined = stablehlo.Select(t.b, reached, list[i].fetch(t, args[i], ir.Value{}), joined)
		}
		return []ir.Value{joined}
	}
	return plan
}
