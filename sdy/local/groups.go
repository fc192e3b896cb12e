package local

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// groups returns the replica groups of the devices that differ only along axes, in
// each of some replicas that hold the whole mesh.
func (d Device) groups(axes []sdy.Axis, replicas int64) ir.Attr {
	return d.cached(groupsAttr, axes, replicas, 0, func() ir.Attr {
		c, devices, size := d.b.Context(), d.mesh.NumDevices(), d.mesh.Size(axes)
		if !d.grid.opts.MeshAxesGroups || replicas > 1 || xlaMisreadsGroups(d.mesh, axes) {
			var ids []int64
			for r, one := int64(0), slices.Concat(d.mesh.Groups(axes)...); r < replicas; r++ {
				for _, id := range one {
					ids = append(ids, r*devices+id)
				}
			}
			return denseInts(d.b, c.IntType(64), ids, int64(len(ids))/size, size)
		}
		groups := stablehlo.MeshGroups{MeshName: d.ref.Name}
		if d.ref.Name == "" {
			for _, a := range d.mesh.Axes() {
				groups.Mesh.Axes = append(groups.Mesh.Axes, stablehlo.MeshAxis(a))
			}
		}
		for _, a := range axes {
			groups.Axes = append(groups.Axes, stablehlo.AxisRef(a))
		}
		return stablehlo.NewAttr(c, groups)
	})
}

// ListGroups returns the replica groups of a collective as lists of ids, however they are
// written. It returns nil for groups on a mesh that sdy cannot express.
func ListGroups(op ir.Op) [][]int64 {
	groups := stablehlo.AllReduceOp{Op: op}.ReplicaGroups() // every collective spells them alike
	if groups.ByMesh == nil {
		return groups.IDs
	}
	mesh := sdy.LookupMesh(op, sdy.MeshRef{Name: groups.ByMesh.MeshName})
	if groups.ByMesh.MeshName == "" {
		var axes []sdy.MeshAxis
		for _, a := range groups.ByMesh.Mesh.Axes {
			axes = append(axes, sdy.MeshAxis(a))
		}
		mesh, _ = sdy.NewMesh(op.Context(), axes, groups.ByMesh.Mesh.DeviceIDs)
	}
	if mesh == nil {
		return nil
	}
	var dims [][]sdy.Axis
	for _, a := range groups.ByMesh.Axes {
		axis := sdy.Axis(a)
		if axis.PreSize == 1 && axis.Size == mesh.AxisSize(sdy.Axis{Name: a.Name}) {
			axis = sdy.Axis{Name: a.Name}
		}
		dims = append(dims, []sdy.Axis{axis})
	}
	if sdy.Closed(op.Context(), sdy.MeshRef{Inlined: mesh}, dims).Verify(mesh, len(dims)) != nil {
		return nil
	}
	return mesh.Groups(slices.Concat(dims...))
}
