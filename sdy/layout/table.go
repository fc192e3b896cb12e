package layout

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/memo"
	"github.com/shardwright/shardwright/sdy"
)

// A Table interns the layouts of one symbol table, in which a mesh's name has one
// meaning. It is not safe for concurrent use.
type Table struct {
	root       ir.Op
	bySharding map[*sdy.Sharding]*Layout
	byContent  memo.Map[*Layout]
	count      int
	refs       map[*sdy.Mesh]sdy.MeshRef // one name for each mesh
	key        []int32                   // scratch
}

// NewTable returns a table for the ops in root, which is a module.
func NewTable(root ir.Op) *Table {
	return &Table{root: root, bySharding: map[*sdy.Sharding]*Layout{}, refs: map[*sdy.Mesh]sdy.MeshRef{}}
}

// Of returns the layout of s, which must verify and may be nil.
func (t *Table) Of(s *sdy.Sharding) *Layout {
	if s == nil {
		return nil
	}
	l, ok := t.bySharding[s]
	if !ok {
		if mesh := s.Mesh(t.root); !mesh.IsEmpty() {
			l = t.read(s, mesh)
		}
		t.bySharding[s] = l
	}
	return l
}

func (t *Table) read(s *sdy.Sharding, mesh *sdy.Mesh) *Layout {
	if _, named := t.refs[mesh]; !named {
		t.refs[mesh] = s.MeshRef()
	}
	dims := make([][]sdy.Axis, s.Rank())
	for d := range dims {
		dims[d] = mesh.WithoutSizeOne(s.Axes(d))
	}
	return t.Make(mesh, dims, mesh.WithoutSizeOne(s.Unreduced()), s.Reduction())
}

// Ref is how shardings refer to a mesh: by the first name that the table has seen, or else inline.
func (t *Table) Ref(mesh *sdy.Mesh) sdy.MeshRef {
	if ref, ok := t.refs[mesh]; ok {
		return ref
	}
	return sdy.MeshRef{Inlined: mesh}
}

// Make returns the layout with the given axes for each dimension, which need not be
// merged, and partial axes in any order. It keeps none of the lists.
func (t *Table) Make(mesh *sdy.Mesh, dims [][]sdy.Axis, partial []sdy.Axis, by sdy.Reduction) *Layout {
	return t.intern(mesh, dims, partial, by, false)
}

// WithBits returns l, which is a partial sum, with [Layout.Bits] set or not.
func (t *Table) WithBits(l *Layout, bits bool) *Layout {
	if l.Bits() == bits {
		return l
	}
	return t.intern(l.mesh, l.dims, l.partial, l.by, bits)
}

func (t *Table) intern(mesh *sdy.Mesh, dims [][]sdy.Axis, partial []sdy.Axis, by sdy.Reduction, bits bool) *Layout {
	if len(partial) == 0 {
		if by = sdy.Sum; !slices.ContainsFunc(dims, func(axes []sdy.Axis) bool { return len(axes) > 0 }) && !mesh.IsMaximal() {
			return nil
		}
	}
	spelled, _ := t.byContent.At(t.keyOf(mesh, dims, partial, by, bits))
	if *spelled != nil {
		return *spelled
	}
	l := &Layout{table: t, id: t.count + 1, mesh: mesh, dims: make([][]sdy.Axis, len(dims)), shards: make([]int64, len(dims)), partial: mesh.Union(partial), by: by, bits: bits}
	for d, axes := range dims {
		l.dims[d], l.shards[d] = mesh.Merge(axes), mesh.Size(axes)
	}
	if !slices.Equal(l.partial, partial) || !slices.EqualFunc(l.dims, dims, slices.Equal) {
		l = t.intern(mesh, l.dims, l.partial, by, bits)
		spelled, _ = t.byContent.At(t.keyOf(mesh, dims, partial, by, bits))
	}
	*spelled, t.count = l, max(t.count, l.id)
	return l
}

func (t *Table) keyOf(mesh *sdy.Mesh, dims [][]sdy.Axis, partial []sdy.Axis, by sdy.Reduction, bits bool) []int32 {
	key := append(t.key[:0], int32(mesh.ID()), int32(by)<<1)
	if bits {
		key[1]++
	}
	list := func(axes []sdy.Axis) {
		for _, a := range axes {
			if key = append(key, int32(mesh.AxisIndex(a.Name))); a.IsSub() {
				key = append(key, -1-int32(a.PreSize), int32(a.Size))
			}
		}
		key = append(key, -1)
	}
	list(partial)
	for _, axes := range dims {
		list(axes)
	}
	t.key = key
	return key
}

// Spell returns a sharding for a value of type typ in layout l. If l is nil, that is
// on the mesh of other or, if other is a single device, on a mesh that spans all.
func (t *Table) Spell(l, other *Layout, typ ir.Type) *sdy.Sharding {
	if l != nil {
		return l.Sharding()
	}
	ref := t.Ref(other.mesh)
	if other.Single() {
		ref = t.Ref(t.EveryDevice())
	}
	rank := 0
	if tensor, ok := typ.(*ir.TensorType); ok {
		rank = tensor.Rank()
	}
	return sdy.Closed(t.root.Context(), ref, make([][]sdy.Axis, rank))
}

// EveryDevice returns the largest mesh of the module, or an empty one if it has only single devices.
func (t *Table) EveryDevice() *sdy.Mesh {
	largest, _ := sdy.NewMesh(t.root.Context(), nil, nil)
	for op := range t.root.Region(0).Entry().Ops() {
		if def, ok := ir.As[sdy.MeshOp](op); ok && len(def.Mesh().Axes()) > 0 && (largest.IsEmpty() || def.Mesh().NumDevices() > largest.NumDevices()) {
			if largest = def.Mesh(); t.Ref(largest).Name == "" {
				t.refs[largest] = sdy.MeshRef{Name: op.SymbolName()}
			}
		}
	}
	return largest
}
