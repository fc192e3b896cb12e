package spmd

import (
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
)

// groupsKey identifies the groups of a transfer, which like transfers share, on a mesh.
type groupsKey struct {
	first *[]int64
	mesh  *sdy.Mesh
}

// axesOf reads the mesh axes of a transfer off its groups, which is all that a
// collective written by the user has. It tries the mesh of the cause first.
func (x *explainer) axesOf(t cost.Transfer, likely *sdy.Mesh) (axes []sdy.Axis, groupSize int64) {
	if len(t.Groups) == 0 {
		return nil, 0
	}
	groupSize = int64(len(t.Groups[0]))
	key := groupsKey{&t.Groups[0], likely}
	axes, ok := x.axes[key]
	if ok {
		return axes, groupSize
	}
	for _, mesh := range append([]*sdy.Mesh{likely}, x.meshes...) {
		if mesh.IsEmpty() || mesh.IsMaximal() {
			continue
		}
		along := varyingAxes(mesh, t.Groups, t.Kind != cost.CollectivePermute)
		if exact := mesh.Size(along) == groupSize || t.Kind == cost.CollectivePermute; exact || axes == nil {
			if axes = along; exact {
				break
			}
		}
	}
	x.axes[key] = axes
	return axes, groupSize
}

// varyingAxes lists the axes on which the members of some group differ. With
// narrow, an axis of which each group covers only a sub-axis is cut to that.
func varyingAxes(mesh *sdy.Mesh, groups [][]int64, narrow bool) (axes []sdy.Axis) {
	for _, whole := range mesh.Axes() {
		a := sdy.Axis{Name: whole.Name}
		for _, group := range groups {
			var coords []int64
			for _, device := range group {
				if mesh.Position(device) >= 0 {
					coords = append(coords, mesh.Coord(device, a))
				}
			}
			slices.Sort(coords)
			if coords = slices.Compact(coords); len(coords) < 2 {
				continue
			}
			size, stride := int64(len(coords)), coords[1]-coords[0]
			if narrow && whole.Size%(size*stride) == 0 && coords[size-1]-coords[0] == (size-1)*stride {
				a = mesh.SubAxis(a.Name, whole.Size/(size*stride), size)
			}
			axes = append(axes, a)
			break
		}
	}
	return axes
}

func axisNames(axes []sdy.Axis) []string {
	names := make([]string, len(axes))
	for i, a := range axes {
		if names[i] = a.Name; a.IsSub() {
			names[i] = fmt.Sprintf("%s:(%d)%d", a.Name, a.PreSize, a.Size)
		}
	}
	return names
}
