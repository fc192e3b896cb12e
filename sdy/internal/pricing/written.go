package pricing

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/stablehlo"
)

// A Grid reads the collectives and sends that a function has already. It numbers
// partition p of replica r as device r*partitions + p.
type Grid struct {
	replicas, partitions int64
	groups               map[groupsKey][][]int64
	channels             map[int64]channel // nil until needed, as is ring
	ring                 [][]int64
}

// GridOf returns the grid that f runs on.
func GridOf(f fn.FuncOp) *Grid {
	replicas, partitions := sdy.DeviceCounts(f)
	return &Grid{replicas: replicas, partitions: partitions, groups: map[groupsKey][][]int64{}}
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

// collectiveOf returns the kind of a StableHLO collective.
func collectiveOf(op ir.Op) (Collective, bool) {
	name, ok := strings.CutPrefix(op.Name(), "stablehlo.")
	if name == "cross-replica-sum" {
		return AllReduce, ok
	}
	kind := slices.Index(collectiveNames[:RaggedAllToAll], name)
	return Collective(kind), ok && kind >= 0
}

// Transfer describes op, if it communicates. layouts has those of its operands, then its results.
func (g *Grid) Transfer(op ir.Op, layouts []*layout.Layout) (Transfer, bool) {
	if call, ok := ir.As[stablehlo.CustomCallOp](op); ok {
		return g.custom(call, layouts)
	} else if end, kind, ok := endOf(op); ok {
		return g.sent(end, kind)
	}
	kind, ok := collectiveOf(op)
	if !ok || op.NumResults() == 0 {
		return Transfer{}, false
	}
	first := op.Operand(0).Tensor()
	t := Transfer{Kind: kind, Shape: layouts[0].Tile(first.Shape()), Elem: first.Elem(), Listed: g.groupsOf(op, kind)}
	if t.Listed == nil {
		t.Listed = [][]int64{}
	}
	for i := range op.NumResults() { // an operand beyond these is a dynamic root
		t.Bytes = addBytes(t.Bytes, TileBytes(op.Operand(i).Type(), layouts[i]))
	}
	return t, true
}

// groupsOf returns the groups of a collective, in device ids.
func (g *Grid) groupsOf(op ir.Op, kind Collective) [][]int64 {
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
		return listPairs(stablehlo.CollectivePermuteOp{Op: op}.SourceTargetPairs())
	}
	groups := stablehlo.AllGatherOp{Op: op}.ReplicaGroups() // every collective has the same property
	if groups.ByMesh != nil {
		return meshGroups(op, groups.ByMesh)
	} else if len(groups.IDs) == 0 || len(groups.IDs[0]) == 0 {
		return nil
	}
	return groups.IDs
}

func listPairs(written [][2]int64) [][]int64 {
	pairs := [][]int64{}
	for _, pair := range written {
		pairs = append(pairs, pair[:])
	}
	return pairs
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
func (g *Grid) devices(written [][]int64, ids idKind) (groups [][]int64) {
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
