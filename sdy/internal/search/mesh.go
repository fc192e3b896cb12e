package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/explain"
)

// meshes lists the meshes to search on.
func (s *searcher) meshes() ([]*sdy.Mesh, error) {
	m, mesh := s.bare, s.Mesh
	own := sdy.GridMeshes(m)
	if mesh == nil && len(own) > 0 {
		mesh = own[0].Mesh()
	}
	switch {
	case s.Devices < 0 || s.Devices > sdy.MaxDevices:
		return nil, &ir.Error{Message: fmt.Sprintf("--devices must be from 1 to %d", sdy.MaxDevices)}
	case mesh == nil && s.Devices == 0:
		return nil, m.Errorf(m.Op().Loc(), "the program has no mesh; give one with --mesh, or a number of devices with --devices")
	case mesh == nil && len(s.Shards) > 0:
		return nil, &ir.Error{Message: "--shard names axes, so it needs --mesh in place of --devices"}
	case mesh == nil:
		return factorings(m.Context(), s.Devices, s.Plan.Machine), nil
	case s.Devices > 0 && s.Devices != mesh.NumDevices() && s.Mesh != nil:
		return nil, &ir.Error{Message: fmt.Sprintf("--mesh %s has %d devices, but --devices asks for %d; give only one of them", explain.MeshText(mesh), mesh.NumDevices(), s.Devices)}
	case s.Devices > 0 && s.Devices != mesh.NumDevices() && s.IgnoreShardings:
		return nil, own[0].Errorf("a manual computation (shard_map) is written for this mesh of %d devices, so it cannot run on %d; lower the program on such a mesh, or leave --devices out", mesh.NumDevices(), s.Devices)
	case s.Devices > 0 && s.Devices != mesh.NumDevices():
		return nil, own[0].Errorf("the program's mesh has %d devices, but --devices asks for %d; pass --ignore-shardings to choose a mesh anew, or resize its axes with --mesh", mesh.NumDevices(), s.Devices)
	}
	return []*sdy.Mesh{mesh}, nil
}

// maxFactorings bounds the meshes that are tried for a number of devices.
const maxFactorings = 4

// factorings lists meshes of n devices with two axes, which together can also stand for one. The second lies on
// the faster links. Those come first whose second axis fills one level of links, and then the squarest.
func factorings(c *ir.Context, n int64, machine *cost.Machine) (meshes []*sdy.Mesh) {
	fast := machine.Links[0].Devices
	levelled := len(machine.Links) > 1 && fast < n
	var minors []int64
	for minor := int64(2); minor < n; minor++ {
		if n%minor == 0 && (minor*minor >= n || levelled && minor <= fast) {
			minors = append(minors, minor)
		}
	}
	rank := func(minor int64) float64 {
		if levelled {
			return math.Abs(math.Log(float64(minor)/float64(fast)) + 0.01)
		}
		return float64(minor)
	}
	slices.SortStableFunc(minors, func(a, b int64) int { return cmp.Compare(rank(a), rank(b)) })
	add := func(axes ...sdy.MeshAxis) {
		mesh, _ := sdy.NewMesh(c, axes, nil) // n is within the limit
		meshes = append(meshes, mesh)
	}
	for _, minor := range minors[:min(len(minors), maxFactorings)] {
		add(sdy.MeshAxis{Name: "x", Size: n / minor}, sdy.MeshAxis{Name: "y", Size: minor})
	}
	if len(meshes) == 0 {
		add(sdy.MeshAxis{Name: "x", Size: n})
	}
	return meshes
}

// grown returns mesh with at least so many times the devices, and twice at least, or nil if there can be none. It doubles the smallest axis each time.
func grown(c *ir.Context, mesh *sdy.Mesh, times float64) *sdy.Mesh {
	axes := slices.Clone(mesh.Axes())
	for done := 1.0; done < max(times, 2); done *= 2 {
		if done*float64(mesh.NumDevices()) > sdy.MaxDevices {
			return nil
		}
		axes[slices.Index(axes, slices.MinFunc(axes, func(a, b sdy.MeshAxis) int { return cmp.Compare(a.Size, b.Size) }))].Size *= 2
	}
	larger, _ := sdy.NewMesh(c, axes, nil)
	return larger
}

// meshOp returns the definition of the mesh of m that has the axes of mesh.
func meshOp(m *ir.Module, mesh *sdy.Mesh) sdy.MeshOp {
	defs := sdy.GridMeshes(m)
	return defs[max(slices.IndexFunc(defs, func(def sdy.MeshOp) bool { return slices.Equal(def.Mesh().Axes(), mesh.Axes()) }), 0)]
}
