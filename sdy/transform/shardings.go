package transform

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// CloseShardings closes every dimension of every sharding, and drops explicitly
// replicated axes, which say nothing once no dimension is open.
func CloseShardings(m *ir.Module) { eachModule(m.Op(), closeShardings) }

func closeShardings(module ir.Op) {
	mapShardings(module, func(s *sdy.Sharding) *sdy.Sharding {
		spec := s.Spec()
		spec.Replicated = nil
		for i := range spec.Dims {
			d := &spec.Dims[i]
			d.Open, d.HasPriority = false, d.HasPriority && len(d.Axes) > 0
		}
		return sdy.NewSharding(module.Context(), spec)
	})
}

// ConstraintsToReshards turns each sdy.sharding_constraint into an sdy.reshard.
func ConstraintsToReshards(m *ir.Module) { constraintsToReshards(m.Op()) }

func constraintsToReshards(root ir.Op) {
	for op := range root.Walk() {
		if constraint, ok := ir.As[sdy.ShardingConstraintOp](op); ok {
			replaceLike(op, sdy.Reshard(builderAt(op), constraint.Input(), constraint.Sharding()))
		}
	}
}

func builderAt(op ir.Op) *ir.Builder { return ir.NewBuilder(ir.Before(op), op.Loc()) }

// replaceLike replaces op by the new op that defines v, which takes its discardable attributes.
func replaceLike(op ir.Op, v ir.Value) {
	v.Def().SetAttrs(op.Attrs())
	op.ReplaceWith(v)
}

// RemoveSizeOneAxes removes the axes of size 1, which split nothing, from every
// sharding and collective. Meshes and manual_axes keep theirs.
func RemoveSizeOneAxes(m *ir.Module) { eachModule(m.Op(), removeSizeOneAxes) }

func removeSizeOneAxes(module ir.Op) {
	found := false
	mapShardings(module, func(s *sdy.Sharding) *sdy.Sharding {
		mesh := s.Mesh(module)
		if mesh == nil || !hasSizeOneAxis(mesh) {
			return s
		}
		found = true
		return s.MapAxes(mesh.WithoutSizeOne)
	})
	if found {
		eachOp(module, func(op ir.Op) {
			if sdy.IsCollective(op) {
				trimCollective(op)
			}
		})
	}
}

func hasSizeOneAxis(m *sdy.Mesh) bool {
	return slices.ContainsFunc(m.Axes(), func(a sdy.MeshAxis) bool { return a.Size == 1 })
}

// trimCollective removes the axes of size 1 from the op's own lists.
func trimCollective(op ir.Op) {
	x, out := op.Operand(0), sdy.ShardingOf(op.Result(0))
	mesh, b := out.Mesh(op), builderAt(op)
	if !hasSizeOneAxis(mesh) {
		return
	}
	trim := func(lists [][]sdy.Axis) [][]sdy.Axis {
		lists = slices.Clone(lists)
		for d, axes := range lists {
			lists[d] = mesh.WithoutSizeOne(axes)
		}
		return lists
	}
	var v ir.Value
	if gather, ok := ir.As[sdy.AllGatherOp](op); ok {
		v = sdy.AllGather(b, x, trim(gather.Axes()), out)
	} else if slice, ok := ir.As[sdy.AllSliceOp](op); ok {
		v = sdy.AllSlice(b, x, trim(slice.Axes()), out)
	} else if reduce, ok := ir.As[sdy.AllReduceOp](op); ok {
		v = sdy.AllReduce(b, x, mesh.WithoutSizeOne(reduce.Axes()), out, sdy.Sum)
		copyReduction(op, v.Def())
	} else if scatter, ok := ir.As[sdy.ReduceScatterOp](op); ok {
		v = sdy.ReduceScatter(b, x, trim(scatter.Axes()), out, sdy.Sum)
		copyReduction(op, v.Def())
	} else if pad, ok := ir.As[sdy.ShardedToUnreducedOp](op); ok {
		v = sdy.ShardedToUnreduced(b, x, trim(pad.Axes()), out)
	} else if zero, ok := ir.As[sdy.ReplicatedToUnreducedOp](op); ok {
		if axes := mesh.WithoutSizeOne(zero.Axes()); len(axes) > 0 {
			v = sdy.ReplicatedToUnreduced(b, x, axes, out)
		}
	} else if exchange, ok := ir.As[sdy.AllToAllOp](op); ok {
		var moves []sdy.Move
		for _, move := range exchange.Moves() {
			if move.Axes = mesh.WithoutSizeOne(move.Axes); len(move.Axes) > 0 {
				moves = append(moves, move)
			}
		}
		if len(moves) > 0 {
			v = sdy.AllToAll(b, x, moves, out)
		}
	} else {
		return
	}
	if !v.Valid() { // the op may not be left without axes, but a slice may
		v = sdy.AllSlice(b, x, make([][]sdy.Axis, out.Rank()), out)
	}
	replaceLike(op, v)
}

// copyReduction gives one reducing collective the keyword of another, or its
// lack of one, which is not the same as a written sum.
func copyReduction(from, to ir.Op) {
	const prop = "reduction_op"
	to.SetAttr(prop, from.Attr(prop))
}
