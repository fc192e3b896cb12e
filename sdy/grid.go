package sdy

import (
	"cmp"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// The attributes of a module that count its devices.
const (
	NumReplicasAttr   = "mhlo.num_replicas"
	NumPartitionsAttr = "mhlo.num_partitions"
)

// Devices are those that run a module. Device r*Partitions + p is partition p of replica r.
type Devices struct {
	Replicas, Partitions int64
	// MeshSpansReplicas is set if a mesh numbers the devices of all replicas, as after
	// replica-count. Otherwise each replica holds the whole mesh, as in XLA.
	MeshSpansReplicas bool
}

// MeshSize is the number of devices that a mesh of the module has.
func (d Devices) MeshSize() int64 {
	if d.MeshSpansReplicas {
		return d.Replicas * d.Partitions
	}
	return d.Partitions
}

// DevicesOf returns the devices of a builtin.module op: mhlo.num_replicas times those
// of its largest mesh or, without a mesh, times mhlo.num_partitions. A mesh of exactly
// as many devices as the two attributes multiply to spans the replicas.
func DevicesOf(module ir.Op) Devices {
	if !module.Valid() {
		return Devices{Replicas: 1, Partitions: 1}
	}
	var sizes meshSizes
	sizes.seeNamed(module)
	return sizes.devices(module)
}

// DeviceCounts returns the devices that run a function. They are those of [DevicesOf]
// its module, unless the signature splits a value on a mesh of another size.
func DeviceCounts(f fn.FuncOp) (replicas, partitions int64) {
	if !f.Valid() || !f.Parent().Valid() {
		return 1, 1
	}
	var all, splitting meshSizes
	all.seeNamed(f.Parent())
	MapShardings(f.Op, func(s *Sharding, _ ir.Type) *Sharding {
		mesh := s.Mesh(f.Op)
		if all.see(mesh); !s.IsReplicated() && mesh != nil && mesh.NumDevices() > 1 {
			splitting.see(mesh)
		}
		return s
	})
	all.grid = cmp.Or(splitting.grid, all.grid)
	d := all.devices(f.Parent())
	return d.Replicas, d.Partitions
}

// meshSizes has the size of the largest mesh seen, and the count that the maximal ones need.
type meshSizes struct{ grid, single int64 }

func (s *meshSizes) see(mesh *Mesh) {
	if mesh.IsMaximal() {
		s.single = max(s.single, mesh.Device(0)+1)
	} else if !mesh.IsEmpty() {
		s.grid = max(s.grid, mesh.NumDevices())
	}
}

func (s *meshSizes) seeNamed(module ir.Op) {
	for op := range module.Region(0).Entry().Ops() {
		if def, ok := ir.As[MeshOp](op); ok {
			s.see(def.Mesh())
		}
	}
}

func (s meshSizes) devices(module ir.Op) Devices {
	replicas, partitions := WrittenDeviceCounts(module)
	if replicas > 1 && s.grid > 0 && s.grid == replicas*partitions {
		return Devices{replicas, partitions, true}
	}
	return Devices{Replicas: max(replicas, 1), Partitions: cmp.Or(s.grid, max(s.single, partitions, 1))}
}

// WrittenDeviceCounts returns what the attributes of a builtin.module op say, or 0 for one that is absent.
func WrittenDeviceCounts(module ir.Op) (replicas, partitions int64) {
	written := func(name string) int64 {
		if a := ir.AttrOf[*ir.IntAttr](module, name); a != nil {
			return min(max(a.Value(), 1), MaxDevices)
		}
		return 0
	}
	return written(NumReplicasAttr), written(NumPartitionsAttr)
}

// SetDeviceCounts records on m how many devices run it.
func SetDeviceCounts(m *ir.Module, replicas, partitions int64) {
	c := m.Context()
	m.Op().SetAttr(NumReplicasAttr, c.IntAttr(c.IntType(32), replicas))
	m.Op().SetAttr(NumPartitionsAttr, c.IntAttr(c.IntType(32), partitions))
}

// GridMeshes lists the meshes that m names and that have axes.
func GridMeshes(m *ir.Module) (meshes []MeshOp) {
	for op := range m.Body().Ops() {
		if def, ok := ir.As[MeshOp](op); ok && len(def.Mesh().Axes()) > 0 {
			meshes = append(meshes, def)
		}
	}
	return meshes
}
