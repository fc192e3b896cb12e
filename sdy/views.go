package sdy

import "github.com/shardwright/shardwright/dialect/ir"

// MeshOp is sdy.mesh, which names a mesh.
type MeshOp struct{ ir.Op }

// OpName implements [ir.View].
func (MeshOp) OpName() string { return meshName }

// Mesh is the mesh that the op names.
func (op MeshOp) Mesh() *Mesh { return ir.AttrOf[*Mesh](op.Op, meshProp) }

// DefineMesh creates an sdy.mesh op.
func DefineMesh(b *ir.Builder, name string, m *Mesh) MeshOp {
	return MeshOp{b.Create(ir.OpState{Name: meshName, Attrs: []ir.NamedAttr{
		{Name: ir.SymbolNameAttr, Value: b.Context().StringAttr(name)},
		{Name: meshProp, Value: m},
	}})}
}

// ConstantOp is sdy.constant, a constant that is never folded or pooled, so
// that each copy can have a sharding of its own.
type ConstantOp struct{ ir.Op }

// OpName implements [ir.View].
func (ConstantOp) OpName() string { return constantName }

// Value is an *ir.DenseAttr or an *ir.ResourceAttr.
func (op ConstantOp) Value() ir.Attr { return op.Attr(valueProp) }

// Constant creates an sdy.constant op.
func Constant(b *ir.Builder, value ir.Attr) ir.Value {
	return b.Create(ir.OpState{Name: constantName, Attrs: []ir.NamedAttr{{Name: valueProp, Value: value}}}).Result(0)
}

// ReshardOp is sdy.reshard, which gives a tensor another sharding.
type ReshardOp struct{ ir.Op }

// OpName implements [ir.View].
func (ReshardOp) OpName() string { return reshardName }

// Input is the operand.
func (op ReshardOp) Input() ir.Value { return op.Operand(0) }

// Sharding is that of the result.
func (op ReshardOp) Sharding() *Sharding { return ShardingOf(op.Result(0)) }

// Reshard creates an sdy.reshard op.
func Reshard(b *ir.Builder, x ir.Value, s *Sharding) ir.Value {
	return unary(b, reshardName, x, ir.NamedAttr{Name: shardingProp, Value: s})
}

func unary(b *ir.Builder, name string, x ir.Value, attrs ...ir.NamedAttr) ir.Value {
	return b.Create(ir.OpState{Name: name, Operands: []ir.Value{x}, Attrs: attrs}).Result(0)
}

// ShardingConstraintOp is sdy.sharding_constraint. It tells propagation how the
// uses of its result are sharded or, if there are none, how its operand is.
type ShardingConstraintOp struct{ ir.Op }

// OpName implements [ir.View].
func (ShardingConstraintOp) OpName() string { return shardingConstraintName }

// Input is the operand.
func (op ShardingConstraintOp) Input() ir.Value { return op.Operand(0) }

// Sharding is that of the result.
func (op ShardingConstraintOp) Sharding() *Sharding { return ShardingOf(op.Result(0)) }

// ShardingConstraint creates an sdy.sharding_constraint op.
func ShardingConstraint(b *ir.Builder, x ir.Value, s *Sharding) ir.Value {
	return unary(b, shardingConstraintName, x, ir.NamedAttr{Name: shardingProp, Value: s})
}

// ShardingGroupOp is sdy.sharding_group, which puts a tensor in a group that is sharded alike.
type ShardingGroupOp struct{ ir.Op }

// OpName implements [ir.View].
func (ShardingGroupOp) OpName() string { return shardingGroupName }

// Input is the member.
func (op ShardingGroupOp) Input() ir.Value { return op.Operand(0) }

// GroupID names the group.
func (op ShardingGroupOp) GroupID() int64 { return ir.AttrOf[*ir.IntAttr](op.Op, groupIDProp).Value() }

// A Direction is a set of ways in which shardings may propagate.
type Direction uint8

// Forward is from operands to results, and Backward the reverse.
const (
	Forward Direction = 1 << iota
	Backward
)

// PropagationBarrierOp is sdy.propagation_barrier, an identity that shardings
// cross in at most one direction.
type PropagationBarrierOp struct{ ir.Op }

// OpName implements [ir.View].
func (PropagationBarrierOp) OpName() string { return propagationBarrierName }

// Input is the operand.
func (op PropagationBarrierOp) Input() ir.Value { return op.Operand(0) }

// Allowed is Forward, Backward or 0.
func (op PropagationBarrierOp) Allowed() Direction {
	return Direction(ir.AttrOf[*ir.IntAttr](op.Op, directionProp).Value())
}

// DataFlowEdgeOp is sdy.data_flow_edge, an identity that holds the sharding of
// an [Edge] in dumps from the middle of Shardy's propagation.
type DataFlowEdgeOp struct{ ir.Op }

// OpName implements [ir.View].
func (DataFlowEdgeOp) OpName() string { return dataFlowEdgeName }

// FuncDataFlowEdgeOp is sdy.func_data_flow_edge, a [DataFlowEdgeOp] for a
// function's argument or a call's result.
type FuncDataFlowEdgeOp struct{ ir.Op }

// OpName implements [ir.View].
func (FuncDataFlowEdgeOp) OpName() string { return funcDataFlowEdgeName }

// ManualComputationOp is sdy.manual_computation, whose body works on the tiles
// that its manual axes cut, with collectives of its own.
type ManualComputationOp struct{ ir.Op }

// OpName implements [ir.View].
func (ManualComputationOp) OpName() string { return manualComputationName }

// Body is the op's region.
func (op ManualComputationOp) Body() ir.Region { return op.Region(0) }

// ManualAxes lists the whole axes that the op makes manual.
func (op ManualComputationOp) ManualAxes() []Axis { return op.manualAxes().axes }

// InShardings lists the shardings of the operands as they enter, manual axes included.
func (op ManualComputationOp) InShardings() []*Sharding {
	return ir.AttrOf[*PerValue](op.Op, inShardingsProp).Shardings()
}

// SetInShardings replaces InShardings.
func (op ManualComputationOp) SetInShardings(shardings []*Sharding) {
	op.SetAttr(inShardingsProp, NewPerValue(op.Context(), shardings))
}

// OutShardings lists the shardings of the results, manual axes included.
func (op ManualComputationOp) OutShardings() []*Sharding {
	return ir.AttrOf[*PerValue](op.Op, outShardingsProp).Shardings()
}

// ManualComputation creates an sdy.manual_computation op, which takes the block of body.
func ManualComputation(b *ir.Builder, operands []ir.Value, results []ir.Type, in, out []*Sharding, manualAxes []Axis, body ir.Region) ManualComputationOp {
	c := b.Context()
	return ManualComputationOp{b.Create(ir.OpState{
		Name: manualComputationName, Operands: operands, Types: results, Regions: []ir.Region{body},
		Attrs: []ir.NamedAttr{
			{Name: inShardingsProp, Value: NewPerValue(c, in)},
			{Name: outShardingsProp, Value: NewPerValue(c, out)},
			{Name: manualAxesProp, Value: newManualAxes(c, manualAxes)},
		},
	})}
}

// NamedComputationOp is sdy.named_computation, a call with its callee in place.
type NamedComputationOp struct{ ir.Op }

// OpName implements [ir.View].
func (NamedComputationOp) OpName() string { return namedComputationName }

// Body is the op's region.
func (op NamedComputationOp) Body() ir.Region { return op.Region(0) }

// Label is the computation's name.
func (op NamedComputationOp) Label() string {
	return ir.AttrOf[*ir.StringAttr](op.Op, labelProp).Value()
}

// InShardings lists the shardings of the body's arguments, or is nil.
func (op NamedComputationOp) InShardings() []*Sharding {
	return ir.AttrOf[*PerValue](op.Op, inShardingsProp).Shardings()
}

// OutShardings lists the shardings of the results, or is nil.
func (op NamedComputationOp) OutShardings() []*Sharding {
	return ir.AttrOf[*PerValue](op.Op, outShardingsProp).Shardings()
}

// NamedComputation creates an sdy.named_computation op without shardings, which takes the block of body.
func NamedComputation(b *ir.Builder, label string, operands []ir.Value, results []ir.Type, body ir.Region) NamedComputationOp {
	return NamedComputationOp{b.Create(ir.OpState{
		Name: namedComputationName, Operands: operands, Types: results, Regions: []ir.Region{body},
		Attrs: []ir.NamedAttr{{Name: labelProp, Value: b.Context().StringAttr(label)}},
	})}
}

// ReturnOp is sdy.return, which ends the body of a manual or named computation.
type ReturnOp struct{ ir.Op }

// OpName implements [ir.View].
func (ReturnOp) OpName() string { return returnName }

// Return creates an sdy.return op.
func Return(b *ir.Builder, values ...ir.Value) ReturnOp {
	return ReturnOp{b.Create(ir.OpState{Name: returnName, Operands: values})}
}
