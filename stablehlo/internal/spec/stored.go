package spec

import (
	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
)

// A SubAxisAttr is the part of an axis reference that bytecode holds as an attribute of its own.
type SubAxisAttr struct {
	ir.AttrBase
	PreSize, Size int64
}

// NewSubAxis returns the attribute with the given sizes.
func NewSubAxis(c *ir.Context, preSize, size int64) *SubAxisAttr {
	return ir.InternAttr(c, &SubAxisAttr{PreSize: preSize, Size: size})
}

// ReadSubAxis reads the two sizes.
func ReadSubAxis(r *bytecode.Reader) *SubAxisAttr {
	return NewSubAxis(r.Context(), ReadSize(r), ReadSize(r))
}

// ReadSize reads a positive integer.
func ReadSize(r *bytecode.Reader) int64 {
	n := r.Int()
	if n < 1 {
		r.Failf("a size must be positive, not %d", n)
	}
	return n
}

// Print implements [ir.Attr].
func (a *SubAxisAttr) Print(p *ir.Printer) {
	p.Text("#stablehlo<sub_axis_info(").Int(a.PreSize).Text(")").Int(a.Size).Text(">")
}

// MeshOfParts returns the mesh with an array of axes and, unless they are nil, dense device ids. The parser checks them.
func MeshOfParts(r *bytecode.Reader, axes, ids ir.Attr) ir.Attr {
	if ids == nil {
		return r.ParseAttr("#stablehlo.mesh<axes=" + axes.String() + ">")
	}
	return r.ParseAttr("#stablehlo.mesh<axes=" + axes.String() + ", device_ids=" + ids.String() + ">")
}

// MeshGroupsOfParts returns the groups along an array of axes of a mesh, or of its symbol. The parser checks them.
func MeshGroupsOfParts(r *bytecode.Reader, mesh, axes ir.Attr) ir.Attr {
	return r.ParseAttr("#stablehlo.replica_group_mesh_axes<mesh = " + mesh.String() + ", axes = " + axes.String() + ">")
}
