package stablehlo

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/syntax"
)

// ReplicaGroups are the groups of processes that a collective connects: listed
// in IDs or, if ByMesh is not nil, described by it.
type ReplicaGroups struct {
	// IDs has a row for each group, without the -1 that pads short rows in the text.
	IDs    [][]int64
	ByMesh *MeshGroups
}

// MeshGroups are the groups of devices that differ only along some axes of a
// mesh: #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [...]>.
type MeshGroups struct {
	// MeshName is the symbol of the mesh. If it is "", the mesh is Mesh.
	MeshName string
	Mesh     Mesh
	// Axes order the members of a group, from major to minor.
	Axes []AxisRef
}

// A Mesh is a grid of devices. Without DeviceIDs they are numbered in row-major order.
type Mesh struct {
	Axes      []MeshAxis
	DeviceIDs []int64
}

// A MeshAxis is a dimension of a [Mesh].
type MeshAxis struct {
	Name string
	Size int64
}

// An AxisRef names an axis of a mesh or, if Size is not 0, the factor of that
// size which follows major factors whose product is PreSize.
type AxisRef struct {
	Name          string
	PreSize, Size int64
}

func (m *Mesh) cloneLists() { m.Axes, m.DeviceIDs = slices.Clone(m.Axes), slices.Clone(m.DeviceIDs) }

func (g *MeshGroups) cloneLists() {
	g.Mesh.cloneLists()
	g.Axes = slices.Clone(g.Axes)
}

func (a AxisRef) print(p *ir.Printer) {
	if p.Text(".axis_ref<name = ").Quoted(a.Name); a.Size != 0 {
		p.Text(", sub_axis_info = (").Int(a.PreSize).Text(")").Int(a.Size)
	}
	p.Text(">")
}

func (a MeshAxis) print(p *ir.Printer) { a.printBody(p.Text(".mesh_axis")) }

func (a MeshAxis) printBody(p *ir.Printer) {
	p.Text("<name = ").Quoted(a.Name).Text(", size = ").Int(a.Size).Text(">")
}

func (m Mesh) print(p *ir.Printer) {
	p.Text(".mesh<axes=[")
	for i, axis := range m.Axes {
		axis.printBody(p.Comma(i))
	}
	p.Text("]")
	if n := len(m.DeviceIDs); n == 1 {
		p.Text(", device_ids=dense<").Int(m.DeviceIDs[0]).Text("> : tensor<1xi64>")
	} else if n > 1 {
		p.Text(", device_ids=dense<").Ints(m.DeviceIDs).Text("> : tensor<").Int(int64(n)).Text("xi64>")
	}
	p.Text(">")
}

func (g MeshGroups) print(p *ir.Printer) {
	if p.Text(".replica_group_mesh_axes<mesh = "); g.MeshName != "" {
		p.Symbol(g.MeshName)
	} else {
		g.Mesh.print(p.Text("#stablehlo"))
	}
	p.Text(", axes = [")
	for i, axis := range g.Axes {
		axis.print(p.Comma(i).Text("#stablehlo"))
	}
	p.Text("]>")
}

func parseAxisRef(p *ir.Parser) (a AxisRef) {
	syntax.ParseAll(p, []string{"name", "sub_axis_info"}, 1, func(i int) {
		if i == 0 {
			a.Name = p.Quoted()
			return
		}
		p.Expect("(")
		a.PreSize = parsePositive(p)
		p.Expect(")")
		a.Size = parsePositive(p)
	})
	return a
}

func parsePositive(p *ir.Parser) int64 {
	pos, n := p.Pos(), p.Int()
	if n < 1 {
		p.FailAt(pos, "a size must be positive, not %d", n)
	}
	return n
}

func parseMeshAxis(p *ir.Parser) (a MeshAxis) {
	syntax.ParseAll(p, []string{"name", "size"}, 2, func(i int) {
		if i == 0 {
			a.Name = p.Quoted()
		} else {
			a.Size = parsePositive(p)
		}
	})
	return a
}

func parseMesh(p *ir.Parser) (m Mesh) {
	syntax.ParseAll(p, []string{"axes", "device_ids"}, 1, func(i int) {
		if i == 0 {
			p.List("[", "]", func() { m.Axes = append(m.Axes, parseNested(p, "mesh_axis", parseMeshAxis)) })
			return
		}
		pos := p.Pos()
		ids, ok := p.Attr().(*ir.DenseAttr)
		if !ok || !isInt(ids.Type().Elem(), 64) || ids.Type().NumElements() > maxTable {
			p.FailAt(pos, "device_ids must be a dense tensor of at most %d i64", maxTable)
		}
		m.DeviceIDs = ids.Ints()
	})
	return m
}

func parseMeshGroups(p *ir.Parser) (g MeshGroups) {
	syntax.ParseAll(p, []string{"mesh", "axes"}, 2, func(i int) {
		switch {
		case i == 1:
			p.List("[", "]", func() { g.Axes = append(g.Axes, parseNested(p, "axis_ref", parseAxisRef)) })
		case p.Peek("@"):
			g.MeshName = p.Symbol()
		default:
			g.Mesh = parseNested(p, "mesh", parseMesh)
		}
	})
	return g
}

func groupsOf(a ir.Attr) (g ReplicaGroups) {
	if byMesh, ok := a.(*Attr[MeshGroups]); ok {
		value := byMesh.value
		return ReplicaGroups{ByMesh: &value}
	} else if !isTable(a) {
		return g
	}
	dense := a.(*ir.DenseAttr)
	ids, width := dense.Ints(), int(dense.Type().Dim(1))
	g.IDs = make([][]int64, dense.Type().Dim(0))
	for i := range g.IDs {
		g.IDs[i] = slices.Clip(slices.DeleteFunc(ids[i*width:(i+1)*width], func(id int64) bool { return id == -1 }))
	}
	return g
}

func groupsAttr(c *ir.Context, g ReplicaGroups) ir.Attr {
	if g.ByMesh != nil {
		return NewAttr(c, *g.ByMesh)
	}
	width := 0
	for _, group := range g.IDs {
		width = max(width, len(group))
	}
	ids := slices.Repeat([]int64{-1}, len(g.IDs)*width)
	for i, group := range g.IDs {
		copy(ids[i*width:], group)
	}
	return tableAttr(c, len(g.IDs), width, ids)
}
