package explain

import (
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
)

// A transferKey identifies the groups of a transfer, which like transfers share.
type transferKey struct {
	mesh  *sdy.Mesh
	axes  string
	pairs *[2]int64
}

func (x *explainer) groupsOf(t pricing.Transfer) [][]int64 {
	if t.Listed != nil {
		return t.Listed
	}
	key := transferKey{mesh: t.Mesh, axes: sdy.FormatAxes(t.Axes)}
	if len(t.Pairs) > 0 {
		key.pairs = &t.Pairs[0]
	}
	if x.groups[key] == nil {
		x.groups[key] = t.Groups()
	}
	return x.groups[key]
}

// axesOf returns the mesh axes of a transfer. It reads them off the groups if those are listed,
// which is all that a collective written by the user has.
func (x *explainer) axesOf(t pricing.Transfer, groups [][]int64) []sdy.Axis {
	if t.Listed == nil {
		return t.Mesh.Union(t.Axes)
	} else if len(groups) == 0 {
		return nil
	}
	axes, ok := x.axes[&groups[0]]
	if ok {
		return axes
	}
	for _, mesh := range append([]*sdy.Mesh{t.Mesh}, x.meshes...) {
		if mesh.IsEmpty() || mesh.IsMaximal() {
			continue
		}
		along := varyingAxes(mesh, groups, !t.Kind.Pairwise())
		if exact := mesh.Size(along) == int64(len(groups[0])) || t.Kind.Pairwise(); exact || axes == nil {
			if axes = along; exact {
				break
			}
		}
	}
	x.axes[&groups[0]] = axes
	return axes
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
