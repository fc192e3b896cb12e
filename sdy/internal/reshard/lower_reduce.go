package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file lowers the reductions whose shards need only each other's totals.

// lowerReduce reduces each tile, then the tiles' results in the order of their
// shards, as an argmax needs. The initial values take part again for each shard and
// fill the padding, so the body must ignore what it has met before.
func lowerReduce(j job) *lowering {
	op, n, l := stablehlo.ReduceOp{Op: j.op}, len(j.out), j.in[0]
	dims := op.Dimensions()
	if len(dims) == 0 {
		return nil
	}
	// Tiles are in the order of the elements only if the first reduced dimension alone is split.
	first, kept := int(slices.Min(dims)), 0
	for d := range op.Operand(0).Tensor().Rank() {
		if !slices.Contains(dims, int64(d)) {
			if kept++; !slices.Equal(l.axes(d), j.out[0].axes(kept-1)) {
				return nil
			}
		} else if (l.shards(d) > 1) != (d == first) {
			return nil
		}
	}
	plan, shape := &lowering{fill: func(i int) int { return n + i }}, j.tile()
	for i := range n {
		t := op.Result(i).Tensor()
		if j.in[i] != l || j.out[i] != j.out[0] || t.Elem() != op.Operand(i).Tensor().Elem() {
			return nil
		}
		plan.bytes += cost.AllGather.Received(cost.Bytes(shape, t.Elem()), l.shards(first))
	}
	if !absorbsRepeats(op.Body()) {
		return nil
	}
	plan.emit = func(t tiles, op ir.Op, args []ir.Value) []ir.Value {
		for i, v := range t.clone(op, args, shape).Results() {
			args[i] = t.AllGather(stablehlo.Reshape(t.b, v, slices.Concat([]int64{1}, shape)), 0, l.axes(first))
		}
		final := stablehlo.ReduceOp{Op: t.clone(op, args, shape)}
		final.SetDimensions([]int64{0})
		return final.Results()
	}
	return plan
}

// lowerScan lowers a reduce_window that is a cumulative sum, or the like, along a
// split dimension: each shard adds the totals of those before it to its own.
func lowerScan(j job) *lowering {
	op, l, x := stablehlo.ReduceWindowOp{Op: j.op}, j.in[0], j.op.Operand(0).Tensor()
	by, sizes := local.BodyCombiners(op.Body()), op.WindowDimensions()
	dim := slices.IndexFunc(sizes, func(size int64) bool { return size > 1 })
	if len(by) != 1 || dim < 0 || l.shards(dim) == 1 || sizes[dim] < x.Dim(dim) || op.Result(0).Type() != ir.Type(x) {
		return nil
	}
	ones, none := filled(x.Rank(), 1), make([][2]int64, x.Rank())
	padded := func(low, high int64) [][2]int64 { return with(none, dim, [2]int64{low, high}) }
	forward := slices.Equal(op.Padding(), padded(sizes[dim]-1, 0))
	if !forward && !slices.Equal(op.Padding(), padded(0, sizes[dim]-1)) || !slices.Equal(with(sizes, dim, 1), ones) ||
		!slices.Equal(op.WindowStrides(), ones) || !slices.Equal(op.BaseDilations(), ones) || !slices.Equal(op.WindowDilations(), ones) ||
		countsInitialValues(op) {
		return nil
	}
	shape, axes := j.tile(), l.axes(dim)
	tile := shape[dim]
	return &lowering{
		bytes: cost.AllGather.Received(cost.Bytes(with(shape, dim, 1), x.Elem()), l.shards(dim)),
		fill:  func(int) int { return 1 },
		emit: func(t tiles, op ir.Op, args []ir.Value) []ir.Value {
			own := stablehlo.ReduceWindowOp{Op: t.clone(op, args, shape)}
			own.SetWindowDimensions(with(sizes, dim, tile))
			var last int64
			var from, until ir.Value
			if forward {
				own.SetPadding(padded(tile-1, 0))
				last, until = tile-1, t.Index(axes)
			} else {
				own.SetPadding(padded(0, tile-1))
				from = t.Offset(axes, 1, 1)
			}
			totals := t.AllGather(t.slice(own.Result(0), dim, last, last+1, 1), dim, axes)
			all := shapeOf(totals)
			totals = stablehlo.Select(t.b, local.Within(t.b, all, dim, from, until), totals, local.Splat(t.b, args[1], all))
			carried := stablehlo.Reduce(t.b, []ir.Value{totals}, args[1:], []int64{int64(dim)}, own.Body().Clone(nil))[0]
			var others []int64
			for d := range shape {
				if d != dim {
					others = append(others, int64(d))
				}
			}
			return []ir.Value{local.Combine(t.b, by[0], stablehlo.BroadcastInDim(t.b, carried, shape, others), own.Result(0))}
		},
	}
}
