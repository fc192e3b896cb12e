package sdy

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// IsCollective reports whether op is one of the ops below, which spell out a
// change of sharding. On global tensors each of them is the identity.
func IsCollective(op ir.Op) bool {
	if !op.Valid() {
		return false
	}
	name, _ := resultHome(op)
	return name == outShardingProp
}

// axisListAttr is #sdy<axis_ref_list{"x", "y"}>.
type axisListAttr struct {
	ir.AttrBase
	axes []Axis
}

func newAxisList(c *ir.Context, axes []Axis) *axisListAttr {
	return ir.InternAttr(c, &axisListAttr{axes: ownAxes(axes)})
}

// axesPerDimAttr is #sdy<list_of_axis_ref_lists[{"x"}, {}]>.
type axesPerDimAttr struct {
	ir.AttrBase
	lists [][]Axis
}

func newAxesPerDim(c *ir.Context, lists [][]Axis) *axesPerDimAttr {
	owned := make([][]Axis, len(lists))
	for d, axes := range lists {
		owned[d] = ownAxes(axes)
	}
	return ir.InternAttr(c, &axesPerDimAttr{lists: owned})
}

// A Move takes Axes off the minor end of dimension Src, and adds them to that of Dst.
type Move struct {
	Axes     []Axis
	Src, Dst int64
}

// movesAttr is #sdy<all_to_all_param_list[{"x"}: 0->1]>.
type movesAttr struct {
	ir.AttrBase
	moves []Move
}

func newMoves(c *ir.Context, moves []Move) *movesAttr {
	owned := slices.Clip(slices.Clone(moves))
	for i := range owned {
		owned[i].Axes = ownAxes(owned[i].Axes)
	}
	return ir.InternAttr(c, &movesAttr{moves: owned})
}

func reductionOf(op ir.Op) Reduction {
	if a := ir.AttrOf[*ir.IntAttr](op, reductionProp); a != nil {
		return Reduction(a.Value())
	}
	return Sum
}

// reductionAttr is the keyword of a reduction, which a sum goes without.
func reductionAttr(c *ir.Context, by Reduction) ir.NamedAttr {
	if by == Sum {
		return ir.NamedAttr{}
	}
	return ir.NamedAttr{Name: reductionProp, Value: enumAttr(c, int(by))}
}

func outSharding(s *Sharding) ir.NamedAttr { return ir.NamedAttr{Name: outShardingProp, Value: s} }

// AllGatherOp is sdy.all_gather, which takes minor axes off each dimension.
type AllGatherOp struct{ ir.Op }

// OpName implements [ir.View].
func (AllGatherOp) OpName() string { return allGatherName }

// Input is the operand.
func (op AllGatherOp) Input() ir.Value { return op.Operand(0) }

// Sharding is that of the result.
func (op AllGatherOp) Sharding() *Sharding { return ShardingOf(op.Result(0)) }

// Axes has a list for each dimension.
func (op AllGatherOp) Axes() [][]Axis {
	return ir.AttrOf[*axesPerDimAttr](op.Op, gatheringAxesProp).lists
}

// AllGather creates an sdy.all_gather op.
func AllGather(b *ir.Builder, x ir.Value, axes [][]Axis, out *Sharding) ir.Value {
	return unary(b, allGatherName, x, ir.NamedAttr{Name: gatheringAxesProp, Value: newAxesPerDim(b.Context(), axes)}, outSharding(out))
}

// AllSliceOp is sdy.all_slice, which adds minor axes to each dimension, without
// communication.
type AllSliceOp struct{ ir.Op }

// OpName implements [ir.View].
func (AllSliceOp) OpName() string { return allSliceName }

// Input is the operand.
func (op AllSliceOp) Input() ir.Value { return op.Operand(0) }

// Sharding is that of the result.
func (op AllSliceOp) Sharding() *Sharding { return ShardingOf(op.Result(0)) }

// Axes has a list for each dimension.
func (op AllSliceOp) Axes() [][]Axis {
	return ir.AttrOf[*axesPerDimAttr](op.Op, slicingAxesProp).lists
}

// AllSlice creates an sdy.all_slice op.
func AllSlice(b *ir.Builder, x ir.Value, axes [][]Axis, out *Sharding) ir.Value {
	return unary(b, allSliceName, x, ir.NamedAttr{Name: slicingAxesProp, Value: newAxesPerDim(b.Context(), axes)}, outSharding(out))
}

// AllToAllOp is sdy.all_to_all, which moves minor axes between dimensions.
type AllToAllOp struct{ ir.Op }

// OpName implements [ir.View].
func (AllToAllOp) OpName() string { return allToAllName }

// Input is the operand.
func (op AllToAllOp) Input() ir.Value { return op.Operand(0) }

// Sharding is that of the result.
func (op AllToAllOp) Sharding() *Sharding { return ShardingOf(op.Result(0)) }

// Moves is sorted by source, and names no dimension twice.
func (op AllToAllOp) Moves() []Move { return ir.AttrOf[*movesAttr](op.Op, movesProp).moves }

// AllToAll creates an sdy.all_to_all op.
func AllToAll(b *ir.Builder, x ir.Value, moves []Move, out *Sharding) ir.Value {
	return unary(b, allToAllName, x, ir.NamedAttr{Name: movesProp, Value: newMoves(b.Context(), moves)}, outSharding(out))
}

// AllReduceOp is sdy.all_reduce, which combines the partial values along axes.
type AllReduceOp struct{ ir.Op }

// OpName implements [ir.View].
func (AllReduceOp) OpName() string { return allReduceName }

// Input is the operand.
func (op AllReduceOp) Input() ir.Value { return op.Operand(0) }

// Sharding is that of the result.
func (op AllReduceOp) Sharding() *Sharding { return ShardingOf(op.Result(0)) }

// Axes is in the form that [Mesh.Union] gives.
func (op AllReduceOp) Axes() []Axis {
	return ir.AttrOf[*axisListAttr](op.Op, reductionAxesProp).axes
}

// Reduction is Sum unless another is written.
func (op AllReduceOp) Reduction() Reduction { return reductionOf(op.Op) }

// HasReduction reports whether a reduction is written.
func (op AllReduceOp) HasReduction() bool { return op.Attr(reductionProp) != nil }

// AllReduce creates an sdy.all_reduce op. A Sum is left unwritten.
func AllReduce(b *ir.Builder, x ir.Value, axes []Axis, out *Sharding, by Reduction) ir.Value {
	return unary(b, allReduceName, x, ir.NamedAttr{Name: reductionAxesProp, Value: newAxisList(b.Context(), axes)}, outSharding(out), reductionAttr(b.Context(), by))
}

// ReduceScatterOp is sdy.reduce_scatter, which is an all_reduce and then an all_slice along
// the same axes.
type ReduceScatterOp struct{ ir.Op }

// OpName implements [ir.View].
func (ReduceScatterOp) OpName() string { return reduceScatterName }

// Input is the operand.
func (op ReduceScatterOp) Input() ir.Value { return op.Operand(0) }

// Sharding is that of the result.
func (op ReduceScatterOp) Sharding() *Sharding { return ShardingOf(op.Result(0)) }

// Axes has a list for each dimension.
func (op ReduceScatterOp) Axes() [][]Axis {
	return ir.AttrOf[*axesPerDimAttr](op.Op, scatterAxesProp).lists
}

// Reduction is Sum unless another is written.
func (op ReduceScatterOp) Reduction() Reduction { return reductionOf(op.Op) }

// HasReduction reports whether a reduction is written.
func (op ReduceScatterOp) HasReduction() bool { return op.Attr(reductionProp) != nil }

// ReduceScatter creates an sdy.reduce_scatter op. A Sum is left unwritten.
func ReduceScatter(b *ir.Builder, x ir.Value, axes [][]Axis, out *Sharding, by Reduction) ir.Value {
	return unary(b, reduceScatterName, x, ir.NamedAttr{Name: scatterAxesProp, Value: newAxesPerDim(b.Context(), axes)}, outSharding(out), reductionAttr(b.Context(), by))
}

// CollectivePermuteOp is sdy.collective_permute, which moves whole tiles between devices.
type CollectivePermuteOp struct{ ir.Op }

// OpName implements [ir.View].
func (CollectivePermuteOp) OpName() string { return collectivePermuteName }

// Input is the operand.
func (op CollectivePermuteOp) Input() ir.Value { return op.Operand(0) }

// Sharding is that of the result.
func (op CollectivePermuteOp) Sharding() *Sharding { return ShardingOf(op.Result(0)) }

// CollectivePermute creates an sdy.collective_permute op.
func CollectivePermute(b *ir.Builder, x ir.Value, out *Sharding) ir.Value {
	return unary(b, collectivePermuteName, x, outSharding(out))
}

// ShardedToUnreducedOp is sdy.sharded_to_unreduced, which pads each tile with zeros, so that
// minor axes become unreduced.
type ShardedToUnreducedOp struct{ ir.Op }

// OpName implements [ir.View].
func (ShardedToUnreducedOp) OpName() string { return shardedToUnreducedName }

// Input is the operand.
func (op ShardedToUnreducedOp) Input() ir.Value { return op.Operand(0) }

// Sharding is that of the result.
func (op ShardedToUnreducedOp) Sharding() *Sharding { return ShardingOf(op.Result(0)) }

// Axes has a list for each dimension.
func (op ShardedToUnreducedOp) Axes() [][]Axis {
	return ir.AttrOf[*axesPerDimAttr](op.Op, axesProp).lists
}

// ShardedToUnreduced creates an sdy.sharded_to_unreduced op.
func ShardedToUnreduced(b *ir.Builder, x ir.Value, axes [][]Axis, out *Sharding) ir.Value {
	return unary(b, shardedToUnreducedName, x, ir.NamedAttr{Name: axesProp, Value: newAxesPerDim(b.Context(), axes)}, outSharding(out))
}

// ReplicatedToUnreducedOp is sdy.replicated_to_unreduced, which zeroes all copies but one,
// so that axes become unreduced.
type ReplicatedToUnreducedOp struct{ ir.Op }

// OpName implements [ir.View].
func (ReplicatedToUnreducedOp) OpName() string { return replicatedToUnreducedName }

// Input is the operand.
func (op ReplicatedToUnreducedOp) Input() ir.Value { return op.Operand(0) }

// Sharding is that of the result.
func (op ReplicatedToUnreducedOp) Sharding() *Sharding { return ShardingOf(op.Result(0)) }

// Axes is in the form that [Mesh.Union] gives.
func (op ReplicatedToUnreducedOp) Axes() []Axis {
	return ir.AttrOf[*axisListAttr](op.Op, axesProp).axes
}

// ReplicatedToUnreduced creates an sdy.replicated_to_unreduced op.
func ReplicatedToUnreduced(b *ir.Builder, x ir.Value, axes []Axis, out *Sharding) ir.Value {
	return unary(b, replicatedToUnreducedName, x, ir.NamedAttr{Name: axesProp, Value: newAxisList(b.Context(), axes)}, outSharding(out))
}
