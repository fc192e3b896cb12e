package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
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
		first[h.dim], last[h.dim], steps[h.dim], shape[h.dim] = 0, h.tile, 1, op.Input().Tensor().Dim(h.dim)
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
	return &lowering{bytes: list.bytes(op.Input().Tensor(), l), fill: func(int) int { return 1 }, emit: func(t tiles, _ ir.Op, args []ir.Value) []ir.Value {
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
	// Along the dimensions that divide, whole tiles trade places, all in one permutation.
	var mirrored []sdy.Axis
	var list halos
	for _, d := range dims {
		n, axes := lineOf(x, l, int(d)), l.axes(int(d))
		if n.size%n.shards == 0 {
			mirrored = append(mirrored, axes...)
			continue
		}
		list = append(list, &halo{dim: int(d), axes: axes, exchange: n.exchange(n.tile, maxRounds, func(s int64) (int64, span) {
			start := n.size - (s+1)*n.tile
			return start, span{max(start, 0), start + n.tile}
		})})
	}
	plan := &lowering{bytes: list.bytes(x, l)}
	pairs := make([][2]int64, j.mesh.Size(mirrored))
	for s := range pairs {
		pairs[s] = [2]int64{int64(s), int64(len(pairs) - 1 - s)}
	}
	if len(mirrored) > 0 {
		plan.bytes += float64(l.tileBytes(x))
	}
	plan.emit = func(t tiles, _ ir.Op, args []ir.Value) []ir.Value {
		x := list.fetch(t, args[0], ir.Value{})
		if len(mirrored) > 0 {
			x = t.Permute(x, mirrored, pairs)
		}
		return []ir.Value{stablehlo.Reverse(t.b, x, dims)}
	}
	return plan
}

// lowerConcatenate shifts each operand to its place. They are written in order,
// so that the padding which travels with one is covered by the next.
func lowerConcatenate(j job) *lowering {
	dim, l := int(stablehlo.ConcatenateOp{Op: j.op}.Dimension()), j.out[0]
	if !j.alike(len(j.in)) || l.shards(dim) == 1 || len(j.in) > maxRounds {
		return nil
	}
	plan, shape, list := &lowering{}, j.tile(), make(halos, len(j.in))
	var offset int64
	for i, v := range j.op.Operands() {
		if list[i] = newHalo(lineOf(v.Tensor(), l, dim), l, dim, window{j.op.Result(0).Tensor().Dim(dim), 1, 1, offset, 1}); list[i] == nil {
			return nil
		}
		plan.bytes += list[i:i+1].bytes(v.Tensor(), l)
		offset += v.Tensor().Dim(dim)
	}
	plan.emit = func(t tiles, _ ir.Op, args []ir.Value) []ir.Value {
		var arrivals []arrival
		for i, h := range list {
			arrivals = append(arrivals, h.send(t, args[i], dim, h.axes)...)
		}
		return []ir.Value{overlay(t, arrivals, t.anyElement(args[0]), shape, dim, l.axes(dim))}
	}
	return plan
}
