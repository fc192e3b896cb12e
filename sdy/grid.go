package sdy

import (
	"cmp"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// DeviceCounts returns the devices that run a function of a module: those of the
// largest mesh that the module names or the signature uses, or else as many as
// mhlo.num_partitions says. They form mhlo.num_replicas replicas if that divides
// them. Device r*partitions + p is partition p of replica r.
func DeviceCounts(f fn.FuncOp) (replicas, partitions int64) {
	if !f.Valid() || !f.Parent().Valid() {
		return 1, 1
	}
	var grid, single int64
	see := func(mesh *Mesh) {
		if mesh.IsMaximal() {
			single = max(single, mesh.Device(0)+1)
		} else if !mesh.IsEmpty() {
			grid = max(grid, mesh.NumDevices())
		}
	}
	for op := range f.Block().Ops() {
		if def, ok := ir.As[MeshOp](op); ok {
			see(def.Mesh())
		}
	}
	for i := range f.Type().Inputs() {
		see(FuncArgSharding(f.Op, i).Mesh(f.Op))
	}
	for i := range f.Type().Results() {
		see(FuncResultSharding(f.Op, i).Mesh(f.Op))
	}
	written := func(name string) int64 {
		if a := ir.AttrOf[*ir.IntAttr](f.Parent(), name); a != nil {
			return min(max(a.Value(), 1), MaxDevices)
		}
		return 1
	}
	n := cmp.Or(grid, max(single, written("mhlo.num_partitions")))
	if replicas = written("mhlo.num_replicas"); n%replicas != 0 {
		replicas = 1
	}
	return replicas, n / replicas
}

// The attributes of a module that count its devices.
const (
	NumReplicasAttr   = "mhlo.num_replicas"
	NumPartitionsAttr = "mhlo.num_partitions"
)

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
