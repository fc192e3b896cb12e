package layout

import (
	"encoding/binary"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// A Table interns the layouts of one symbol table, in which a mesh's name has one
// meaning. It is not safe for concurrent use.
type Table struct {
	root       ir.Op
	bySharding map[*sdy.Sharding]*Layout
	byContent  map[string]*Layout
	refs       map[*sdy.Mesh]sdy.MeshRef // one name for each mesh
	key        []byte                    // scratch
}

// NewTable returns a table for the ops in root, which is a module.
func NewTable(root ir.Op) *Table {
	return &Table{root: root, bySharding: map[*sdy.Sharding]*Layout{}, byContent: map[string]*Layout{}, refs: map[*sdy.Mesh]sdy.MeshRef{}}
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
	if l := t.byContent[string(t.keyOf(mesh, dims, partial, by, bits))]; l != nil {
		return l
	}
	spelling := string(t.key)
	l := &Layout{table: t, mesh: mesh, partial: mesh.Union(partial), by: by, bits: bits}
	for _, axes := range dims {
		l.dims, l.shards = append(l.dims, mesh.Merge(axes)), append(l.shards, mesh.Size(axes))
	}
	key := string(t.keyOf(mesh, l.dims, l.partial, by, bits))
	if same := t.byContent[key]; same != nil {
		l = same
	} else {
		l.id, t.byContent[key] = len(t.byContent)+1, l
	}
	t.byContent[spelling] = l
	return l
}

func (t *Table) keyOf(mesh *sdy.Mesh, dims [][]sdy.Axis, partial []sdy.Axis, by sdy.Reduction, bits bool) []byte {
	key := append(binary.AppendUvarint(t.key[:0], uint64(mesh.ID())), byte(by), 0)
	if bits {
		key[len(key)-1] = 1
	}
	list := func(axes []sdy.Axis) {
		key = binary.AppendUvarint(key, uint64(len(axes)))
		for _, a := range axes {
			key = binary.AppendUvarint(key, uint64(mesh.AxisIndex(a.Name)))
			key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(a.PreSize)), uint64(a.Size))
		}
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
