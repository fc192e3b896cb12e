package transform

import (
	"strconv"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// LiftInlinedMeshes leaves one sdy.mesh op for each distinct mesh, and makes all
// shardings and replica groups refer to it, so that equal names mean equal
// meshes. The first of equal ops stays, and new ones follow the last. Each gets
// a stablehlo.mesh attribute, which describes it to readers that lack sdy.
func LiftInlinedMeshes(m *ir.Module) { eachModule(m.Op(), liftInlinedMeshes) }

type lifter struct {
	module  ir.Op
	last    ir.Op // the last mesh op
	names   map[*sdy.Mesh]string
	renamed map[string]string // the erased duplicates
}

func liftInlinedMeshes(module ir.Op) {
	l := lifter{module: module, names: map[*sdy.Mesh]string{}, renamed: map[string]string{}}
	for op := range module.Region(0).Entry().Ops() {
		def, ok := ir.As[sdy.MeshOp](op)
		if !ok {
			continue
		}
		if first, ok := l.names[def.Mesh()]; ok {
			l.renamed[op.SymbolName()] = first
			op.Erase()
		} else {
			l.add(def)
		}
	}
	mapAttrs(module, l.lift)
}

func (l *lifter) add(def sdy.MeshOp) {
	l.last, l.names[def.Mesh()] = def.Op, def.SymbolName()
	def.SetAttr("stablehlo.mesh", describe(def.Context(), def.Mesh()))
}

// describe spells a mesh in builtin attributes.
func describe(c *ir.Context, m *sdy.Mesh) ir.Attr {
	axes := make([]ir.Attr, len(m.Axes()))
	for i, a := range m.Axes() {
		axes[i] = c.DictAttr([]ir.NamedAttr{{Name: "name", Value: c.StringAttr(a.Name)}, {Name: "size", Value: c.I64Attr(a.Size)}})
	}
	dict := c.DictAttr([]ir.NamedAttr{{Name: "axes", Value: c.ArrayAttr(axes)}})
	if ids := m.DeviceIDs(); ids != nil {
		// The type holds as many integers as there are, so this cannot fail.
		dense, _ := c.DenseInts(c.TensorType([]int64{int64(len(ids))}, c.IntType(64)), ids)
		dict = dict.With("device_ids", dense)
	}
	return dict
}

// nameOf returns the name of the op for a mesh, which it creates if need be.
func (l *lifter) nameOf(ref sdy.MeshRef) string {
	m := ref.Inlined
	if m == nil {
		if first, ok := l.renamed[ref.Name]; ok {
			return first
		}
		return ref.Name
	}
	if _, ok := l.names[m]; !ok {
		name, at := "mesh", ir.AtStart(l.module.Region(0).Entry())
		if m.IsEmpty() {
			name = "empty_mesh"
		} else if m.IsMaximal() {
			name = "maximal_mesh_" + strconv.FormatInt(m.Device(0), 10)
		}
		if l.last.Valid() {
			at = ir.After(l.last)
		}
		l.add(sdy.DefineMesh(ir.NewBuilder(at, l.module.Loc()), l.module.FreshSymbolName(name), m))
	}
	return l.names[m]
}

func (l *lifter) lift(a ir.Attr) ir.Attr {
	c := l.module.Context()
	switch a := a.(type) {
	case *sdy.Sharding:
		spec := a.Spec()
		spec.Mesh = sdy.MeshRef{Name: l.nameOf(spec.Mesh)}
		return sdy.NewSharding(c, spec)
	case *ir.SymbolRefAttr:
		if first, ok := l.renamed[a.Name()]; ok {
			return c.SymbolRefAttr(first, a.Nested()...)
		}
	case *stablehlo.Attr[stablehlo.MeshGroups]:
		groups := a.Value()
		ref := sdy.MeshRef{Name: groups.MeshName}
		if ref.Name == "" {
			axes := make([]sdy.MeshAxis, len(groups.Mesh.Axes))
			for i, axis := range groups.Mesh.Axes {
				axes[i] = sdy.MeshAxis(axis)
			}
			var err error
			if ref.Inlined, err = sdy.NewMesh(c, axes, groups.Mesh.DeviceIDs); err != nil {
				return a // sdy cannot name it
			}
		}
		return stablehlo.NewAttr(c, stablehlo.MeshGroups{MeshName: l.nameOf(ref), Axes: groups.Axes})
	}
	return a
}
