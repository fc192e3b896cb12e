package cost

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// A Transfer is one StableHLO collective of a [Program].
type Transfer struct {
	Op   ir.Op
	Kind Collective
	// Groups lists the devices that exchange data with each other, or the source
	// and target pairs of a CollectivePermute. Transfers may share it.
	Groups [][]int64
	// Received is what the busiest device receives in one run, and Moved what all
	// devices receive together.
	Received, Moved float64
	Frequency
}

// A grid numbers partition p of replica r as device r*partitions + p.
type grid struct {
	replicas, partitions int64
	groups               map[groupsKey][][]int64
}

// An idKind says what the ids in a collective's groups name.
type idKind uint8

const (
	deviceIDs          idKind = iota
	replicaIDs                // each partition has groups of its own
	partitionIDs              // each replica has groups of its own
	replicaIDsTogether        // a group has all partitions of its replicas
)

type groupsKey struct {
	attr ir.Attr
	ids  idKind
}

func gridOf(f fn.FuncOp) *grid {
	replicas, partitions := sdy.DeviceCounts(f)
	return &grid{replicas, partitions, map[groupsKey][][]int64{}}
}

// collectiveOf returns the kind of a StableHLO collective.
func collectiveOf(op ir.Op) (Collective, bool) {
	name, ok := strings.CutPrefix(op.Name(), "stablehlo.")
	if name == "cross-replica-sum" {
		return AllReduce, ok
	}
	kind := slices.Index(collectiveNames[:], name)
	return Collective(kind), ok && kind >= 0
}

// transfer prices one run of a collective.
func (g *grid) transfer(op ir.Op, kind Collective) Transfer {
	t := Transfer{Op: op, Kind: kind, Groups: g.groupsOf(op, kind)}
	var size int64
	for i := range op.NumResults() { // an operand beyond these is a dynamic root
		size = addBytes(size, TypeBytes(op.Operand(i).Type()))
	}
	for _, group := range t.Groups {
		n := int64(len(group))
		receivers := n
		switch kind {
		case CollectivePermute:
			if receivers = 1; group[0] == group[1] {
				continue
			}
		case CollectiveBroadcast, CollectiveReduce:
			receivers = n - 1
		}
		each := kind.Received(size, n)
		t.Received, t.Moved = max(t.Received, each), t.Moved+each*float64(receivers)
	}
	return t
}

// groupsOf returns the groups of a collective, in device ids.
func (g *grid) groupsOf(op ir.Op, kind Collective) [][]int64 {
	key := groupsKey{op.Attr("replica_groups"), replicaIDs}
	if kind == CollectivePermute {
		key.attr = op.Attr("source_target_pairs")
	}
	channel := ir.AttrOf[*stablehlo.Attr[stablehlo.Channel]](op, "channel_handle")
	switch {
	case channel == nil || channel.Value().Handle <= 0:
	case op.Attr("use_global_device_ids") != nil:
		key.ids = deviceIDs
	case op.Def().Prop("use_global_device_ids") != nil:
		key.ids = replicaIDsTogether
	default:
		key.ids = partitionIDs
	}
	groups, ok := g.groups[key]
	if !ok {
		groups = g.devices(writtenGroups(op, kind), key.ids)
		g.groups[key] = groups
	}
	return groups
}

// writtenGroups lists the ids that a collective names. It is nil for one group of all.
func writtenGroups(op ir.Op, kind Collective) [][]int64 {
	if kind == CollectivePermute {
		pairs := [][]int64{}
		for _, pair := range (stablehlo.CollectivePermuteOp{Op: op}).SourceTargetPairs() {
			pairs = append(pairs, pair[:])
		}
		return pairs
	}
	groups := stablehlo.AllGatherOp{Op: op}.ReplicaGroups() // every collective has the same property
	if groups.ByMesh != nil {
		return meshGroups(op, groups.ByMesh)
	} else if len(groups.IDs) == 0 || len(groups.IDs[0]) == 0 {
		return nil
	}
	return groups.IDs
}

// meshGroups lists groups that are described by mesh axes. It is nil if they make no sense.
func meshGroups(op ir.Op, groups *stablehlo.MeshGroups) [][]int64 {
	mesh := sdy.LookupMesh(op, sdy.MeshRef{Name: groups.MeshName})
	if groups.MeshName == "" {
		var axes []sdy.MeshAxis
		for _, a := range groups.Mesh.Axes {
			axes = append(axes, sdy.MeshAxis(a))
		}
		mesh, _ = sdy.NewMesh(op.Context(), axes, groups.Mesh.DeviceIDs)
	}
	var axes []sdy.Axis
	for _, a := range groups.Axes {
		axes = append(axes, sdy.Axis(a))
	}
	if mesh == nil {
		return nil
	}
	// The axes are distinct parts of the mesh if each can split a dimension of its own.
	dims := slices.Collect(slices.Chunk(axes, 1))
	if sdy.Closed(op.Context(), sdy.MeshRef{Inlined: mesh}, dims).Verify(mesh, len(dims)) != nil {
		return nil
	}
	return mesh.Groups(axes)
}

// devices turns groups of ids into groups of devices.
func (g *grid) devices(written [][]int64, ids idKind) (groups [][]int64) {
	// Id i of copy c is device i*stride + c*copyStride.
	count, stride, copies, copyStride := g.replicas, g.partitions, g.partitions, int64(1)
	switch ids {
	case deviceIDs:
		count, stride, copies = g.replicas*g.partitions, 1, 1
	case partitionIDs:
		count, stride, copies, copyStride = g.partitions, 1, g.replicas, g.partitions
	}
	if written == nil {
		written = [][]int64{make([]int64, count)}
		for i := range count {
			written[0][i] = i
		}
	}
	for _, group := range written {
		for c := range copies {
			if c == 0 || ids != replicaIDsTogether {
				groups = append(groups, nil)
			}
			for _, id := range group {
				groups[len(groups)-1] = append(groups[len(groups)-1], id*stride+c*copyStride)
			}
		}
	}
	return groups
}
