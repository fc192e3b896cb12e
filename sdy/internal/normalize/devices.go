package normalize

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// countDevices makes the meshes and attributes of m agree on how many devices run it.
func countDevices(m *ir.Module, opts local.Options) error {
	replicas, partitions := sdy.WrittenDeviceCounts(m.Op())
	if err := dropStrayMeshes(m, replicas, partitions); err != nil {
		return err
	}
	devices := sdy.DevicesOf(m.Op())
	switch {
	case devices.Replicas == 1 || devices.MeshSpansReplicas:
	case opts.Replicas > 1:
		return m.Errorf(m.Op().Loc(), "each of the module's %d replicas holds the whole mesh, so replica-count cannot spread it over replicas; leave that at 1", replicas)
	case partitions > 1 && partitions != devices.Partitions:
		return m.Errorf(m.Op().Loc(), "the mesh has %d devices, which is neither %s nor that times %s; correct the counts",
			devices.Partitions, sdy.NumPartitionsAttr, sdy.NumReplicasAttr)
	default:
		sdy.SetDeviceCounts(m, devices.Replicas, devices.Partitions)
	}
	return nil
}

// dropStrayMeshes erases the unused meshes that contradict the program's count of devices.
// It is an error if a maximal mesh that is used does.
func dropStrayMeshes(m *ir.Module, replicas, partitions int64) error {
	grids, count := sdy.GridMeshes(m), partitions
	if len(grids) > 0 {
		count = grids[0].Mesh().NumDevices()
	}
	strays := func(def sdy.MeshOp) bool {
		if mesh := def.Mesh(); mesh.IsMaximal() {
			return count > 0 && mesh.Device(0) >= count
		} else {
			return !mesh.IsEmpty() && mesh.NumDevices() != count
		}
	}
	var meshes []sdy.MeshOp
	for op := range m.Body().Ops() {
		if def, ok := ir.As[sdy.MeshOp](op); ok {
			meshes = append(meshes, def)
		}
	}
	if !slices.ContainsFunc(meshes, strays) && (partitions == 0 || count == partitions || count == replicas*partitions) {
		return nil
	}
	users, used := meshUsers(m), int64(0)
	for _, def := range grids {
		if users[def.SymbolName()].Valid() {
			used = max(used, def.Mesh().NumDevices())
		}
	}
	count = cmp.Or(used, partitions, sdy.DevicesOf(m.Op()).MeshSize())
	for _, def := range meshes {
		switch user := users[def.SymbolName()]; {
		case !strays(def):
		case !user.Valid():
			def.Erase()
		case def.Mesh().IsMaximal():
			return user.Errorf("it names device %d, but the program has %d devices; name one below that", def.Mesh().Device(0), count)
		}
	}
	return nil
}

// meshUsers returns the first op that refers to each mesh, by its name.
func meshUsers(m *ir.Module) map[string]ir.Op {
	users := map[string]ir.Op{}
	for op := range m.Op().Walk() {
		use := func(name string) { users[name] = cmp.Or(users[name], op) }
		sdy.MapShardings(op, func(s *sdy.Sharding, _ ir.Type) *sdy.Sharding {
			use(s.MeshRef().Name)
			return s
		})
		if groups, ok := op.Props().Get("replica_groups").(*stablehlo.Attr[stablehlo.MeshGroups]); ok {
			use(groups.Value().MeshName)
		}
	}
	return users
}
