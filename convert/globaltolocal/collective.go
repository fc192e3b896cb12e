package globaltolocal

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

func (l *localizer) collectivePatterns() []convert.Pattern {
	return []convert.Pattern{
		onCollective(l, "all-gather", l.allGather),
		onCollective(l, "all-slice", func(c collective, op sdy.AllSliceOp) ir.Value { return c.Slice(op.Input(), op.Axes()) }),
		onCollective(l, "all-to-all", allToAll),
		onCollective(l, "all-reduce", func(c collective, op sdy.AllReduceOp) ir.Value {
			return c.AllReduce(op.Input(), op.Axes(), l.proof(op.Op).Partials[0].By)
		}),
		onCollective(l, "reduce-scatter", l.reduceScatter),
		onCollective(l, "collective-permute", collectivePermute),
		onCollective(l, "sharded-to-unreduced", shardedToUnreduced),
		onCollective(l, "replicated-to-unreduced", func(c collective, op sdy.ReplicatedToUnreducedOp) ir.Value {
			return c.Once(op.Input(), op.Axes(), local.Sum)
		}),
	}
}

// A collective is what lowering one of sdy's needs.
type collective struct {
	local.Device
	b       *ir.Builder
	mesh    *sdy.Mesh
	in, out *tile
}

func onCollective[V ir.View](l *localizer, name string, lower func(collective, V) ir.Value) convert.Pattern {
	return on(name, func(rw *convert.Rewriter, view V) {
		op := struct{ ir.Op }(view).Op
		s := sdy.ShardingOf(op.Result(0))
		mesh := s.Mesh(op)
		c := collective{l.grid.Device(rw.Builder, s.MeshRef(), mesh), rw.Builder, mesh, l.operand(rw, op, 0), l.result(op, 0)}
		if rw.Err() == nil {
			rw.Replace(op, lower(c, view))
		}
	})
}

// A part is what some axes cut of a dimension.
type part struct {
	dim    int
	axes   []sdy.Axis
	shards int64
}

// parts lists the dimensions that more than one device shares.
func (c collective) parts(axesPerDim [][]sdy.Axis) (parts []part) {
	for d, axes := range axesPerDim {
		if n := c.mesh.Size(axes); n > 1 {
			parts = append(parts, part{d, axes, n})
		}
	}
	return parts
}

func axesOf(parts []part) (axes []sdy.Axis) {
	for _, p := range parts {
		axes = append(axes, p.axes...)
	}
	return axes
}

// stack cuts x into blocks, by parts in the order of their dimensions, and lines
// them up along a new first dimension. One collective on that then serves all parts.
func (c collective) stack(x ir.Value, parts []part) ir.Value {
	var cut, front, back []int64
	stacked := append([]int64{1}, x.Tensor().Shape()...)
	for d, size := range x.Tensor().Shape() {
		if len(parts) > 0 && parts[0].dim == d {
			n := parts[0].shards
			parts, size = parts[1:], size/n
			stacked[0], stacked[d+1] = stacked[0]*n, size
			front, cut = append(front, int64(len(cut))), append(cut, n)
		}
		back, cut = append(back, int64(len(cut))), append(cut, size)
	}
	x = stablehlo.Transpose(c.b, stablehlo.Reshape(c.b, x, cut), append(front, back...))
	return stablehlo.Reshape(c.b, x, stacked)
}

// unstack is the inverse of stack, for parts in any order. It yields the result's tile.
func (c collective) unstack(x ir.Value, parts []part) ir.Value {
	if c.b.Err() != nil {
		return x
	}
	var cut, order []int64
	for _, p := range parts {
		cut = append(cut, p.shards)
	}
	block := x.Tensor().Shape()[1:]
	for d := range block {
		if i := slices.IndexFunc(parts, func(p part) bool { return p.dim == d }); i >= 0 {
			order = append(order, int64(i))
		}
		order = append(order, int64(len(parts)+d))
	}
	x = stablehlo.Transpose(c.b, stablehlo.Reshape(c.b, x, append(cut, block...)), order)
	return stablehlo.Reshape(c.b, x, c.out.local.Shape())
}

func (l *localizer) allGather(c collective, op sdy.AllGatherOp) ir.Value {
	x, parts := op.Input(), c.parts(op.Axes())
	if len(parts) > 1 && !l.opts.PerDimAllGather && c.in.local.Static() {
		x = stablehlo.Reshape(c.b, x, append([]int64{1}, c.in.local.Shape()...))
		return c.unstack(c.AllGather(x, 0, axesOf(parts)), parts)
	}
	for _, p := range slices.Backward(parts) {
		x = c.AllGather(x, p.dim, p.axes)
	}
	return x
}

func (l *localizer) reduceScatter(c collective, op sdy.ReduceScatterOp) ir.Value {
	x, parts, by := op.Input(), c.parts(op.Axes()), l.proof(op.Op).Partials[0].By
	switch {
	case len(parts) == 0:
		return x
	case len(parts) == 1:
		return c.ReduceScatter(x, parts[0].dim, parts[0].axes, by)
	case l.opts.CombineReduceScatter:
		return stablehlo.Reshape(c.b, c.ReduceScatter(c.stack(x, parts), 0, axesOf(parts), by), c.out.local.Shape())
	}
	return c.Slice(c.AllReduce(x, axesOf(parts), by), op.Axes())
}

func allToAll(c collective, op sdy.AllToAllOp) ir.Value {
	var targets, sources []part
	for _, move := range slices.SortedFunc(slices.Values(op.Moves()), func(a, b sdy.Move) int { return cmp.Compare(a.Dst, b.Dst) }) {
		if n := c.mesh.Size(move.Axes); n > 1 {
			targets, sources = append(targets, part{int(move.Dst), move.Axes, n}), append(sources, part{int(move.Src), move.Axes, n})
		}
	}
	switch len(targets) {
	case 0:
		return op.Input()
	case 1:
		return c.AllToAll(op.Input(), targets[0].dim, sources[0].dim, targets[0].axes)
	}
	return c.unstack(c.AllToAll(c.stack(op.Input(), targets), 0, 0, axesOf(targets)), sources)
}

func collectivePermute(c collective, op sdy.CollectivePermuteOp) ir.Value {
	if c.in.serves(c.out) {
		return op.Input()
	}
	return c.Send(op.Input(), layout.Pairs(c.in.Layout, c.out.Layout))
}

// shardedToUnreduced puts each tile in its place among zeros.
func shardedToUnreduced(c collective, op sdy.ShardedToUnreducedOp) ir.Value {
	if len(c.parts(op.Axes())) == 0 {
		return op.Input()
	}
	var starts []ir.Value
	for d, axes := range op.Axes() {
		starts = append(starts, c.Offset(axes, c.in.local.Dim(d), 0))
	}
	return stablehlo.DynamicUpdateSlice(c.b, local.Identity(c.b, local.Sum, c.out.local), op.Input(), starts...)
}
