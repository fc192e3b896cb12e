package sdy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// MaxDevices is the limit on the devices of a mesh. Device ids are below it.
const MaxDevices = 1 << 20

// A MeshAxis is one dimension of a mesh.
type MeshAxis struct {
	Name string
	Size int64
}

// A Mesh is a grid of devices: #sdy.mesh<["x"=2, "y"=4], device_ids=[...]>.
// Every Mesh is valid.
type Mesh struct {
	ir.AttrBase
	axes      []MeshAxis
	deviceIDs []int64 // nil for 0, 1, 2, ...

	numDevices int64
	strides    []int64        // by axis
	positions  []int64        // by device; the inverse of deviceIDs
	index      map[string]int // by axis name
}

// NewMesh returns the mesh of axes, major to minor. deviceIDs is nil, or lists
// the devices 0..n-1 in the row-major order that they take in the grid. Without
// axes it may hold any one id, which makes a maximal mesh.
func NewMesh(c *ir.Context, axes []MeshAxis, deviceIDs []int64) (*Mesh, error) {
	m := &Mesh{numDevices: 1, strides: make([]int64, len(axes)), index: make(map[string]int, len(axes))}
	for i, a := range axes {
		if _, ok := m.index[a.Name]; ok {
			return nil, fmt.Errorf("the mesh has two axes named %q; rename one", a.Name)
		}
		if a.Size < 1 {
			return nil, fmt.Errorf("mesh axis %q has size %d, but needs at least one device", a.Name, a.Size)
		}
		if a.Size > MaxDevices/m.numDevices {
			return nil, fmt.Errorf("with axis %q the mesh passes the limit of %d devices", a.Name, MaxDevices)
		}
		a.Name = strings.Clone(a.Name)
		m.axes, m.index[a.Name] = append(m.axes, a), i
		m.numDevices *= a.Size
	}
	stride := m.numDevices
	for i, a := range axes {
		stride /= a.Size
		m.strides[i] = stride
	}
	if err := m.setDevices(deviceIDs); err != nil {
		return nil, err
	}
	m.axes = slices.Clip(m.axes)
	return ir.InternAttr(c, m), nil
}

func (m *Mesh) setDevices(ids []int64) error {
	switch {
	case len(ids) == 0:
		return nil
	case len(m.axes) == 0 && len(ids) > 1:
		return errors.New("a mesh without axes holds one device; add axes for the others")
	case int64(len(ids)) != m.numDevices:
		return fmt.Errorf("the axes span %d devices, but device_ids lists %d", m.numDevices, len(ids))
	case len(m.axes) == 0:
		if ids[0] < 0 || ids[0] >= MaxDevices {
			return fmt.Errorf("device id %d is not between 0 and the limit of %d", ids[0], MaxDevices-1)
		}
		m.deviceIDs = []int64{ids[0]}
		return nil
	}
	positions := slices.Repeat([]int64{-1}, len(ids))
	for position, id := range ids {
		if id < 0 || id >= m.numDevices || positions[id] >= 0 {
			return fmt.Errorf("device_ids must list each of 0..%d once, but entry %d is %d", m.numDevices-1, position, id)
		}
		positions[id] = int64(position)
	}
	if !slices.IsSorted(ids) {
		m.deviceIDs, m.positions = slices.Clip(slices.Clone(ids)), positions
	}
	return nil
}

// Axes lists the axes, major to minor.
func (m *Mesh) Axes() []MeshAxis { return m.axes }

// DeviceIDs lists the devices in row-major order. It is nil if m has them in
// the order of their ids, unless m is maximal.
func (m *Mesh) DeviceIDs() []int64 { return m.deviceIDs }

// AxisIndex returns the place of the named axis among Axes, or -1.
func (m *Mesh) AxisIndex(name string) int {
	if len(m.axes) <= 12 && name != "" { // comparing a few names, by their last bytes first, beats hashing one
		for i := range m.axes {
			if own := m.axes[i].Name; len(own) == len(name) && own[len(own)-1] == name[len(name)-1] && own == name {
				return i
			}
		}
		return -1
	}
	if i, ok := m.index[name]; ok {
		return i
	}
	return -1
}

// IsMaximal reports whether m is one given device, which holds a tensor whole
// while the others do not hold it. A nil mesh is not.
func (m *Mesh) IsMaximal() bool { return m != nil && len(m.axes) == 0 && m.deviceIDs != nil }

// IsEmpty reports whether m is <[]>, which stands for a mesh yet to be chosen. A nil mesh is too.
func (m *Mesh) IsEmpty() bool { return m == nil || len(m.axes) == 0 && m.deviceIDs == nil }

// A MeshRef is how a sharding gives its mesh: by the name of an sdy.mesh op, or
// inlined. Exactly one field is set.
type MeshRef struct {
	Name    string
	Inlined *Mesh
}

// String returns @name or mesh<...>.
func (r MeshRef) String() string {
	if r.Inlined != nil {
		return strings.TrimPrefix(r.Inlined.String(), attrPrefix)
	}
	return "@" + r.Name
}

// LookupMesh returns the mesh that ref means at op, or nil if there is none.
func LookupMesh(op ir.Op, ref MeshRef) *Mesh {
	if ref.Inlined != nil {
		return ref.Inlined
	}
	if def, ok := ir.As[MeshOp](op.LookupSymbol(ref.Name)); ok {
		return def.Mesh()
	}
	return nil
}
