package normalize

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// connectsDevices reports whether an op of that name can pass data between devices.
func connectsDevices(name string) bool {
	switch name {
	case "stablehlo.all_gather", "stablehlo.all_reduce", "stablehlo.all_to_all", "stablehlo.reduce_scatter", "stablehlo.cross-replica-sum",
		"stablehlo.collective_permute", "stablehlo.collective_broadcast", "stablehlo.collective_reduce", "stablehlo.send", "stablehlo.recv":
		return true
	}
	return false
}

// checkCollectives judges the collectives of StableHLO outside manual computations. A value
// is one tensor there, so what the devices of a mesh would exchange depends on the plan.
// A collective among replicas is valid. So is one whose groups have one device, which
// JAX writes for a manual axis of size 1: that one is removed.
func checkCollectives(m *ir.Module, opts local.Options) error {
	devices := sdy.DevicesOf(m.Op())
	if opts.Replicas > 1 {
		devices = sdy.Devices{Replicas: opts.Replicas, Partitions: max(opts.Partitions, 1), MeshSpansReplicas: true}
	}
	if devices.MeshSize() == 1 {
		return nil
	}
	return sdy.WalkScopes("sdy-partition", Entries(m), func(op ir.Op, scope *sdy.Scope) error {
		if scope != nil || !connectsDevices(op.Name()) || isHostTransfer(op) {
			return nil
		}
		switch reachOf(op, devices) {
		case withinMesh:
			return op.Errorf("it connects the devices of a mesh outside a manual computation, where its value would depend on the plan; " +
				"put it in an sdy.manual_computation (shard_map in JAX), or write the op on the global tensor")
		case ownDevice:
			removeTrivial(op)
		}
		return nil
	})
}

// isHostTransfer takes a send or a recv without pairs for one too: it names no other device.
func isHostTransfer(op ir.Op) bool {
	if name := op.Name(); name != "stablehlo.send" && name != "stablehlo.recv" {
		return false
	}
	send := stablehlo.SendOp{Op: op} // a recv spells both alike
	return send.IsHostTransfer() || len(send.SourceTargetPairs()) == 0
}

// A reach says which devices a collective connects.
type reach int

const (
	ownDevice reach = iota
	otherReplicas
	withinMesh
)

func reachOf(op ir.Op, devices sdy.Devices) reach {
	channel := ir.AttrOf[*stablehlo.Attr[stablehlo.Channel]](op, "channel_handle")
	namesReplicas := channel == nil || channel.Value().Handle <= 0
	namesDevices := !namesReplicas && op.Attr("use_global_device_ids") != nil
	count := devices.Partitions
	switch {
	case namesReplicas:
		count = devices.Replicas
	case namesDevices:
		count *= devices.Replicas
	case op.Def().Prop("use_global_device_ids") != nil: // a group of replicas has all their partitions
		if count = devices.Replicas; devices.Partitions > 1 {
			return withinMesh
		}
		namesReplicas = true
	}
	groups, complete := groupsOf(op, count)
	mixes := func(group []int64) bool {
		return slices.ContainsFunc(group, func(id int64) bool { return id%devices.Partitions != group[0]%devices.Partitions })
	}
	switch {
	case complete && !slices.ContainsFunc(groups, func(group []int64) bool { return len(group) > 1 }):
		return ownDevice
	case devices.MeshSpansReplicas:
	case namesReplicas, namesDevices && complete && !slices.ContainsFunc(groups, mixes):
		return otherReplicas
	}
	return withinMesh
}

// groupsOf lists the groups of a collective among count ids, and reports whether they treat all
// alike. A pair of a permutation is a group.
func groupsOf(op ir.Op, count int64) (groups [][]int64, complete bool) {
	if op.Def().Prop("replica_groups") == nil {
		for _, pair := range (stablehlo.CollectivePermuteOp{Op: op}).SourceTargetPairs() {
			groups = append(groups, slices.Compact(pair[:]))
		}
		return groups, len(groups) == 0 || int64(len(groups)) >= count
	}
	if groups = local.ListGroups(op); len(groups) == 0 || len(groups[0]) == 0 { // one group of all
		groups = [][]int64{make([]int64, count)}
		for id := range groups[0] {
			groups[0][id] = int64(id)
		}
	}
	return groups, int64(len(slices.Concat(groups...))) >= count
}

// removeTrivial replaces a collective of one device by its operands, and a permutation without pairs by zeros.
func removeTrivial(op ir.Op) {
	if name := op.Name(); name == "stablehlo.send" || name == "stablehlo.recv" {
		return
	}
	b, values := ir.NewBuilder(ir.Before(op), op.Loc()), op.Operands()[:op.NumResults()]
	if permute, ok := ir.As[stablehlo.CollectivePermuteOp](op); ok && len(permute.SourceTargetPairs()) == 0 {
		t := op.Result(0).Tensor()
		zeros, err := local.Sum.Identity(op.Context(), t)
		if err != nil || !t.Static() {
			return
		}
		values[0] = stablehlo.Constant(b, zeros)
	}
	for i, v := range values {
		if t := op.Result(i).Tensor(); t != nil && t.Elem() != v.Tensor().Elem() { // a reduction may promote
			v = stablehlo.Convert(b, v, t.Elem())
		}
		if v.Type() != op.Result(i).Type() {
			return
		}
		if s := sdy.ShardingOf(op.Result(i)); s != nil {
			v = sdy.ShardingConstraint(b, v, s)
		}
		values[i] = v
	}
	op.ReplaceWith(values...)
}
