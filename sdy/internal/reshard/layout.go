package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
)

// A layout is what a sharding says about data, without what only steers
// propagation. Layouts are interned, so == compares them. The nil layout is that
// of a tensor which every device holds whole, whatever the mesh.
type layout struct {
	id       int
	mesh     *sdy.Mesh
	sharding *sdy.Sharding // closed, and without axes of size 1
}

func (l *layout) axes(d int) []sdy.Axis {
	if l == nil {
		return nil
	}
	return l.sharding.Axes(d)
}

// partial lists the axes along which devices hold values that are yet to be combined.
func (l *layout) partial() []sdy.Axis {
	if l == nil {
		return nil
	}
	return l.sharding.Unreduced()
}

func (l *layout) reduction() sdy.Reduction {
	if l == nil {
		return sdy.Sum
	}
	return l.sharding.Reduction()
}

func (l *layout) dims(rank int) [][]sdy.Axis {
	dims := make([][]sdy.Axis, rank)
	for d := range dims {
		dims[d] = l.axes(d)
	}
	return dims
}

func (l *layout) shards(d int) int64 {
	if l == nil {
		return 1
	}
	return l.mesh.Size(l.axes(d))
}

// single reports whether one device alone holds the tensor.
func (l *layout) single() bool { return l != nil && l.mesh.IsMaximal() }

// spelling is l as a sharding, which is nil for the nil layout.
func (l *layout) spelling() *sdy.Sharding {
	if l == nil {
		return nil
	}
	return l.sharding
}

func (l *layout) key() int {
	if l == nil {
		return 0
	}
	return l.id
}

// tile is the shape that each device holds of a tensor, padding included.
func (l *layout) tile(shape []int64) []int64 {
	if l == nil {
		return slices.Clone(shape)
	}
	return l.sharding.LocalShape(l.mesh, shape)
}

// tileBytes counts a dynamic size as 1.
func (l *layout) tileBytes(t *ir.TensorType) int64 {
	tile := l.tile(t.Shape())
	for d, size := range tile {
		if size == ir.Dynamic {
			tile[d] = 1
		}
	}
	return cost.Bytes(tile, t.Elem())
}

// padded is t with each size rounded up to whole tiles.
func (l *layout) padded(t *ir.TensorType) *ir.TensorType {
	var shape []int64
	for d, size := range t.Shape() {
		if n := l.shards(d); size != ir.Dynamic && size%n != 0 {
			if shape == nil {
				shape = slices.Clone(t.Shape())
			}
			shape[d] = ceilDiv(size, n) * n
		}
	}
	if shape == nil {
		return t
	}
	return t.WithShape(shape)
}

// layouts interns the layouts of one module.
type layouts struct {
	root       ir.Op
	bySharding map[*sdy.Sharding]*layout
	refs       map[*sdy.Mesh]sdy.MeshRef // one name for each mesh
	routes     map[routeKey]*route
}

func newLayouts(m *ir.Module) *layouts {
	return &layouts{root: m.Op(), bySharding: map[*sdy.Sharding]*layout{}, refs: map[*sdy.Mesh]sdy.MeshRef{}, routes: map[routeKey]*route{}}
}

func (ls *layouts) ofValue(v ir.Value) *layout { return ls.of(sdy.ShardingOf(v)) }

func (ls *layouts) of(s *sdy.Sharding) *layout {
	if s == nil {
		return nil
	}
	l, ok := ls.bySharding[s]
	if !ok {
		mesh := s.Mesh(ls.root)
		if _, named := ls.refs[mesh]; !named {
			ls.refs[mesh] = s.MeshRef()
		}
		dims := make([][]sdy.Axis, s.Rank())
		for d := range dims {
			dims[d] = mesh.WithoutSizeOne(s.Axes(d))
		}
		l = ls.make(mesh, dims, mesh.WithoutSizeOne(s.Unreduced()), s.Reduction())
		ls.bySharding[s] = l
	}
	return l
}

// make accepts axes that are not merged, and partial axes in any order.
func (ls *layouts) make(mesh *sdy.Mesh, dims [][]sdy.Axis, partial []sdy.Axis, by sdy.Reduction) *layout {
	if len(partial) == 0 && !slices.ContainsFunc(dims, nonEmpty) && !mesh.IsMaximal() {
		return nil
	}
	spec := sdy.ShardingSpec{Mesh: ls.refs[mesh], Dims: make([]sdy.Dim, len(dims))}
	for d, axes := range dims {
		spec.Dims[d].Axes = mesh.Merge(axes)
	}
	if len(partial) > 0 {
		spec.Unreduced, spec.Reduction = mesh.Union(partial), by
	}
	s := sdy.NewSharding(ls.root.Context(), spec)
	if ls.bySharding[s] == nil {
		ls.bySharding[s] = &layout{id: len(ls.bySharding) + 1, mesh: mesh, sharding: s}
	}
	return ls.bySharding[s]
}

// complete is l once its partial values are combined.
func (ls *layouts) complete(l *layout) *layout {
	if len(l.partial()) == 0 {
		return l
	}
	return ls.make(l.mesh, l.dims(l.sharding.Rank()), nil, sdy.Sum)
}

// sharding spells l for a value of type t. If l is nil, it does so on the mesh of
// other, or, if that is a single device, on a mesh that spans all.
func (ls *layouts) sharding(l, other *layout, t ir.Type) *sdy.Sharding {
	if l != nil {
		return l.sharding
	}
	ref := ls.refs[other.mesh]
	if other.single() {
		ref = ls.everyDevice()
	}
	rank := 0
	if tensor, ok := t.(*ir.TensorType); ok {
		rank = tensor.Rank()
	}
	return sdy.Closed(ls.root.Context(), ref, make([][]sdy.Axis, rank))
}

// everyDevice returns the largest mesh of the module, or an empty one if it has only single devices.
func (ls *layouts) everyDevice() sdy.MeshRef {
	empty, _ := sdy.NewMesh(ls.root.Context(), nil, nil)
	ref, most := sdy.MeshRef{Inlined: empty}, int64(0)
	for op := range ls.root.Region(0).Entry().Ops() {
		if def, ok := ir.As[sdy.MeshOp](op); ok && len(def.Mesh().Axes()) > 0 && def.Mesh().NumDevices() > most {
			ref, most = sdy.MeshRef{Name: op.SymbolName()}, def.Mesh().NumDevices()
		}
	}
	return ref
}

// meshOf is the mesh of the first layout that has one, or nil.
func meshOf(list ...*layout) *sdy.Mesh {
	for _, l := range list {
		if l != nil {
			return l.mesh
		}
	}
	return nil
}

// floorDiv and ceilDiv take a positive divisor.
func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

func ceilDiv(a, b int64) int64 { return -floorDiv(-a, b) }
