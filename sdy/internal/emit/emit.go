// Package emit shapes a per-device program for what runs it, and describes its tiles.
package emit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/transform"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/legalize"
)

// Plain leaves only StableHLO and func in a per-device module.
func Plain(ctx context.Context, m *ir.Module) error {
	entries, err := perDeviceEntries(m)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		replicas, partitions := sdy.DeviceCounts(entries[0])
		sdy.SetDeviceCounts(m, replicas, partitions)
	}
	stripForRuntime(m, nil)
	if err := legalize.CHLO(ctx, m.Op()); err != nil {
		return err
	}
	for op := range m.Op().Walk() {
		if op.Attrs().Get(inspectedAttr) != nil {
			op.SetAttr(inspectedAttr, nil)
		}
		if dialect, _, _ := strings.Cut(op.Name(), "."); dialect != "stablehlo" && dialect != "func" && op != m.Op() {
			return op.Errorf("has no form in StableHLO, so the program cannot be made plain; remove it, or keep the default form")
		}
	}
	return cmp.Or(ctx.Err(), Verify(m))
}

// perDeviceEntries lists the functions that have a global type.
func perDeviceEntries(m *ir.Module) (entries []fn.FuncOp, err error) {
	if !sdy.IsPerDevice(m.Op()) {
		return nil, m.Errorf(m.Op().Loc(), "this is not a per-device program; partition it first")
	}
	for f := range fn.Funcs(m) {
		if sdy.GlobalType(f.Op) != nil {
			entries = append(entries, f)
		}
	}
	return entries, nil
}

// stripForRuntime removes sdy from a per-device module, and mends what a compiler would refuse.
// xla is the signature of the xla form, or nil for another.
func stripForRuntime(m *ir.Module, xla *oneMesh) {
	transform.DropShardingAndMesh(m)
	local.SettleBarriers(m, xla != nil)
	for op := range m.Op().Walk() {
		if op.Attrs().Get(sdy.ShardingRuleAttr) != nil {
			op.SetAttr(sdy.ShardingRuleAttr, nil)
		}
		if named, ok := ir.As[sdy.NamedComputationOp](op); ok {
			defer inlineNamed(named) // once the walk has been through its body
		} else if f, ok := ir.As[fn.FuncOp](op); ok {
			donateMisfits(f) // a stored program, or one from the bare conversion, has not been through Finish
		} else {
			listGroups(op, xla)
		}
	}
	renumberChannels(m)
}

// listGroups spells out the replica groups of op that name mesh axes, unless XLA reads them as
// StableHLO does. It disregards device_ids, and counts sub-axes from the other end. If the
// program has sdy meshes, it also takes the groups for being on one of those.
func listGroups(op ir.Op, xla *oneMesh) {
	attr, ok := op.Props().Get("replica_groups").(*stablehlo.Attr[stablehlo.MeshGroups])
	if !ok {
		return
	}
	groups := attr.Value()
	hasSub := slices.ContainsFunc(groups.Axes, func(a stablehlo.AxisRef) bool { return a.Size != 0 })
	if groups.Mesh.DeviceIDs == nil && !hasSub && (xla == nil || xla.isOnly(groups.Mesh)) {
		return
	}
	if ids := local.ListGroups(op); ids != nil {
		stablehlo.AllReduceOp{Op: op}.SetReplicaGroups(stablehlo.ReplicaGroups{IDs: ids}) // every collective spells them alike
	}
}

func inlineNamed(op sdy.NamedComputationOp) {
	body := op.Body().Entry()
	for i, arg := range body.Args() {
		arg.ReplaceUses(op.Operand(i))
	}
	results := body.Last().Operands()
	body.Last().Erase()
	body.MoveOpsTo(ir.Before(op.Op))
	op.ReplaceWith(results...)
}

// renumberChannels gives each collective that has a channel one of its own; JAX
// gives them all the same. Sends and receives meet by their channels, and keep them.
func renumberChannels(m *ir.Module) {
	const prop = "channel_handle"
	var collectives []ir.Op
	taken := map[int64]bool{}
	channelOf := ir.AttrOf[*stablehlo.Attr[stablehlo.Channel]]
	for op := range m.Op().Walk() {
		if channel := channelOf(op, prop); channel == nil || channel.Value().Handle <= 0 {
			continue
		} else if op.Name() == (stablehlo.SendOp{}).OpName() || op.Name() == (stablehlo.RecvOp{}).OpName() {
			taken[channel.Value().Handle] = true
		} else {
			collectives = append(collectives, op)
		}
	}
	var handle int64
	for _, op := range collectives {
		for handle++; taken[handle]; handle++ {
		}
		op.SetAttr(prop, stablehlo.NewAttr(m.Context(), stablehlo.Channel{Handle: handle, Type: channelOf(op, prop).Value().Type}))
	}
}
