package interp

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// A mode says what the ids in a collective's groups stand for.
type mode uint8

const (
	crossReplica             mode = iota // replicas, within each partition
	crossPartition                       // partitions, within each replica
	crossReplicaAndPartition             // replicas, with all their partitions
	flattenedIDs                         // devices
)

func (m mode) noun() string { return [...]string{"replica", "partition", "replica", "device"}[m] }

// id returns the id by which a group names d, and how many ids there are.
func (m mode) id(d *Device) (id, count int64) {
	switch m {
	case crossPartition:
		return d.partition, d.grid.Partitions
	case flattenedIDs:
		return d.ID(), d.grid.NumDevices()
	}
	return d.replica, d.grid.Replicas
}

// modeOf returns the mode of op, which is withChannel if it has a channel and no global ids.
func modeOf(op ir.Op, withChannel mode) mode {
	channel := ir.AttrOf[*stablehlo.Attr[stablehlo.Channel]](op, "channel_handle")
	switch {
	case channel == nil || channel.Value().Handle <= 0:
		return crossReplica
	case op.Attr("use_global_device_ids") != nil:
		return flattenedIDs
	}
	return withChannel
}

// A groupTable finds the group of an id. With no rows, all ids are one group.
type groupTable struct {
	rows    [][]int64
	places  map[int64][2]int // row and column
	largest int64
	sources map[int64]int64 // of each target of a permutation
}

// A tableKey is the attribute that a table was built from, and the symbol table in which its mesh was found.
type tableKey struct {
	attr  ir.Attr
	scope ir.Op
}

func newGroupTable(rows [][]int64) *groupTable {
	t := &groupTable{places: map[int64][2]int{}}
	for _, ids := range rows {
		for column, id := range ids {
			t.places[id], t.largest = [2]int{len(t.rows), column}, max(t.largest, id)
		}
		if len(ids) > 0 {
			t.rows = append(t.rows, ids)
		}
	}
	return t
}

// table builds the table of an attribute of op once, as a program repeats a few lists many times.
func (c *compiler) table(op ir.Op, name string, build func() *groupTable) *groupTable {
	key := tableKey{op.Attr(name), op}
	for !key.scope.Is(ir.SymbolTable) {
		key.scope = key.scope.Parent()
	}
	if name != "replica_groups" {
		key.scope = ir.Op{} // pairs may be spelled like groups
	}
	if c.tables == nil {
		c.tables = map[tableKey]*groupTable{}
	}
	if c.tables[key] == nil {
		c.tables[key] = build()
	}
	return c.tables[key]
}

func (c *compiler) replicaGroups(op ir.Op) *groupTable {
	return c.table(op, "replica_groups", func() *groupTable {
		groups := stablehlo.AllReduceOp{Op: op}.ReplicaGroups() // every collective spells them alike
		if groups.ByMesh == nil {
			return newGroupTable(groups.IDs)
		}
		return newGroupTable(meshGroups(c.mesh(op, groups.ByMesh), groups.ByMesh.Axes))
	})
}

func (c *compiler) mesh(op ir.Op, g *stablehlo.MeshGroups) stablehlo.Mesh {
	if g.MeshName == "" {
		return g.Mesh
	}
	for _, dialect := range c.opts.Dialects {
		if dialect.Mesh != nil {
			if mesh, ok := dialect.Mesh(op, g.MeshName); ok {
				return mesh
			}
		}
	}
	kernel.Failf("its replica groups name the mesh @%s, which is not defined", g.MeshName)
	return stablehlo.Mesh{}
}

// meshGroups lists the groups of devices that differ only along axes.
func meshGroups(mesh stablehlo.Mesh, axes []stablehlo.AxisRef) (rows [][]int64) {
	strides, count := make([]int64, len(mesh.Axes)), int64(1)
	for i, a := range slices.Backward(mesh.Axes) {
		if strides[i] = count; a.Size > MaxDevices/count {
			kernel.Failf("its mesh has more than the %d devices that can be simulated", MaxDevices)
		}
		count *= a.Size
	}
	if len(mesh.DeviceIDs) > 0 && int64(len(mesh.DeviceIDs)) != count {
		kernel.Failf("its mesh has %d devices, but lists %d ids", count, len(mesh.DeviceIDs))
	}
	offsets := []int64{0} // from a group's first position to each of its members
	for _, ref := range axes {
		i := slices.IndexFunc(mesh.Axes, func(a stablehlo.MeshAxis) bool { return a.Name == ref.Name })
		if i < 0 {
			kernel.Failf("its mesh has no axis %q", ref.Name)
		}
		whole, pre, size := mesh.Axes[i].Size, ref.PreSize, ref.Size
		if size == 0 {
			pre, size = 1, whole
		}
		if whole%pre != 0 || whole/pre%size != 0 || int64(len(offsets))*size > count {
			kernel.Failf("its replica groups use parts of axis %q that the mesh does not have", ref.Name)
		}
		major := offsets
		offsets = nil
		for _, offset := range major {
			for coord := range size {
				offsets = append(offsets, offset+coord*strides[i]*(whole/pre/size))
			}
		}
	}
	taken := make([]bool, count)
	for first := range count {
		if taken[first] {
			continue
		}
		row := make([]int64, len(offsets))
		for i, offset := range offsets {
			if row[i] = first + offset; row[i] >= count || taken[row[i]] {
				kernel.Failf("the axes of its replica groups overlap")
			}
			if taken[row[i]] = true; len(mesh.DeviceIDs) > 0 {
				row[i] = mesh.DeviceIDs[row[i]]
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// permutation has a row for each chain or cycle of pairs, as only its devices need to meet.
func (c *compiler) permutation(op stablehlo.CollectivePermuteOp) *groupTable {
	return c.table(op.Op, "source_target_pairs", func() *groupTable {
		pairs := op.SourceTargetPairs()
		sources, targets, seen := map[int64]int64{}, map[int64]int64{}, map[int64]bool{}
		for _, pair := range pairs {
			sources[pair[1]], targets[pair[0]] = pair[0], pair[1]
		}
		var rows [][]int64
		for _, cycles := range []bool{false, true} {
			for _, pair := range pairs {
				if _, fed := sources[pair[0]]; fed != cycles {
					continue
				}
				var row []int64
				for id, ok := pair[0], true; ok && !seen[id]; id, ok = targets[id] {
					row, seen[id] = append(row, id), true
				}
				rows = append(rows, row)
			}
		}
		t := newGroupTable(rows)
		t.sources = sources
		return t
	})
}

// A group is the devices that take part in a collective with one device, which is at rank among them.
type group struct {
	of         *Device
	mode       mode
	row        int
	ids        []int64 // nil for all
	rank, size int
}

// groupOf returns false if d is in no group.
func (t *groupTable) groupOf(d *Device, m mode) (group, bool) {
	id, count := m.id(d)
	// Groups of one device need no others, as in the global run of a program for a mesh.
	if _, alone := t.places[id]; t.largest >= count && !(alone && len(t.rows) == len(t.places) && !d.forked && d.grid.Partitions == 1) {
		kernel.Failf("it names %s %d, but the run has a grid of %d by %d (replicas by partitions)", m.noun(), t.largest, d.grid.Replicas, d.grid.Partitions)
	}
	g := group{of: d, mode: m, rank: int(id), size: int(count)}
	if len(t.rows) > 0 {
		place, ok := t.places[id]
		if !ok {
			return g, false
		}
		g.row, g.rank, g.ids = place[0], place[1], t.rows[place[0]]
		g.size = len(g.ids)
	}
	if m == crossReplicaAndPartition {
		g.rank += int(d.partition) * g.size
		g.size *= int(d.grid.Partitions)
	}
	return g, true
}

// key is the same for the members of g, and differs among the groups of an op.
func (g group) key() [2]int64 {
	switch g.mode {
	case crossReplica:
		return [2]int64{int64(g.row), g.of.partition}
	case crossPartition:
		return [2]int64{int64(g.row), g.of.replica}
	}
	return [2]int64{int64(g.row)}
}

// device returns the id of the member at rank.
func (g group) device(rank int) int64 {
	partitions, partition := g.of.grid.Partitions, g.of.partition
	if g.mode == crossReplicaAndPartition {
		replicas := g.size / int(partitions)
		rank, partition = rank%replicas, int64(rank/replicas)
	}
	id := int64(rank)
	if g.ids != nil {
		id = g.ids[rank]
	}
	switch g.mode {
	case crossPartition:
		return g.of.replica*partitions + id
	case flattenedIDs:
		return id
	}
	return id*partitions + partition
}
