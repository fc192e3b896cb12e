package transform

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// DropShardingAndMesh removes shardings, sdy.mesh ops, the mark of a per-device
// module, and the ops that only constrain or change a sharding. Replica groups
// that named a mesh spell it out instead. A manual computation means nothing
// without its shardings, so those stay, with their mesh.
func DropShardingAndMesh(m *ir.Module) { eachModule(m.Op(), dropShardingAndMesh) }

func dropShardingAndMesh(module ir.Op) {
	sdy.UnmarkPerDevice(module)
	groups := attrMapper{ctx: module.Context(), leaf: func(a ir.Attr) ir.Attr { return inlineGroupMesh(module, a) }}
	needed, stripped := map[string]bool{}, map[*ir.DictAttr]*ir.DictAttr{}
	eachOp(module, func(op ir.Op) {
		if isIdentity(op) {
			op.ReplaceWith(op.Operands()[:op.NumResults()]...)
			return
		}
		groups.op(op)
		if attrs := op.Attrs(); len(attrs.Entries()) > 0 {
			if stripped[attrs] == nil {
				stripped[attrs] = attrs.With(sdy.ShardingAttr, nil).With("sdy.propagation_edges", nil)
			}
			op.SetAttrs(stripped[attrs])
		}
		if f, ok := ir.As[fn.FuncOp](op); ok {
			sdy.SetArgShardings(op, make([]*sdy.Sharding, len(f.Type().Inputs())))
			sdy.SetFuncResultShardings(op, make([]*sdy.Sharding, len(f.Type().Results())))
		} else if _, ok := ir.As[sdy.NamedComputationOp](op); ok {
			sdy.SetArgShardings(op, nil)
			sdy.SetResultShardings(op, nil)
		} else if manual, ok := ir.As[sdy.ManualComputationOp](op); ok {
			for _, s := range slices.Concat(manual.InShardings(), manual.OutShardings()) {
				needed[s.MeshRef().Name] = true
			}
		}
	})
	for op := range module.Region(0).Entry().Ops() {
		if _, ok := ir.As[sdy.MeshOp](op); ok && !needed[op.SymbolName()] {
			op.Erase()
		}
	}
}

// isIdentity reports whether op does nothing to a global tensor but say how it is sharded.
func isIdentity(op ir.Op) bool {
	switch op.Name() {
	case sdy.ReshardOp{}.OpName(), sdy.ShardingConstraintOp{}.OpName(), sdy.ShardingGroupOp{}.OpName(),
		sdy.PropagationBarrierOp{}.OpName(), sdy.DataFlowEdgeOp{}.OpName(), sdy.FuncDataFlowEdgeOp{}.OpName():
		return true
	}
	return sdy.IsCollective(op)
}

func inlineGroupMesh(module ir.Op, a ir.Attr) ir.Attr {
	attr, ok := a.(*stablehlo.Attr[stablehlo.MeshGroups])
	if !ok {
		return a
	}
	mesh := sdy.LookupMesh(module, sdy.MeshRef{Name: attr.Value().MeshName})
	if mesh == nil {
		return a
	}
	groups := stablehlo.MeshGroups{Mesh: stablehlo.Mesh{DeviceIDs: mesh.DeviceIDs()}, Axes: attr.Value().Axes}
	for _, axis := range mesh.Axes() {
		groups.Mesh.Axes = append(groups.Mesh.Axes, stablehlo.MeshAxis(axis))
	}
	return stablehlo.NewAttr(module.Context(), groups)
}
