package sdy

import (
	"iter"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// manualAxesAttr is #sdy<manual_axes{"x", "y"}>. Its axes are whole.
type manualAxesAttr struct {
	ir.AttrBase
	axes []Axis
}

func newManualAxes(c *ir.Context, axes []Axis) *manualAxesAttr {
	return ir.InternAttr(c, &manualAxesAttr{axes: ownAxes(axes)})
}

// has reports whether a is, or is a part of, a manual axis.
func (m *manualAxesAttr) has(a Axis) bool { return slices.Contains(m.axes, Axis{Name: a.Name}) }

// prefix returns the manual axes that axes starts with.
func (m *manualAxesAttr) prefix(axes []Axis) []Axis {
	n := 0
	for n < len(axes) && m.has(axes[n]) {
		n++
	}
	return axes[:n:n]
}

// inside returns what is left of a manual computation's sharding in its body.
func (m *manualAxesAttr) inside(s *Sharding) *Sharding {
	if s == nil || m == nil {
		return s
	}
	free := s.inside[m]
	if free == nil {
		free = s.MapAxes(func(axes []Axis) []Axis { return slices.DeleteFunc(slices.Clone(axes), m.has) })
		if s.inside == nil {
			s.inside = map[*manualAxesAttr]*Sharding{}
		}
		s.inside[m] = free
	}
	return free
}

// outside is the inverse of inside: old, with its free part replaced.
func (m *manualAxesAttr) outside(op ir.Op, old, free *Sharding) *Sharding {
	if free == m.inside(old) {
		return old
	}
	spec := free.Spec()
	if free.Mesh(op).IsEmpty() || free.Rank() != old.Rank() {
		spec = ShardingSpec{Mesh: old.MeshRef(), Dims: make([]Dim, old.Rank())}
	}
	for d := range spec.Dims {
		spec.Dims[d].Axes = append(m.prefix(old.Axes(d)), spec.Dims[d].Axes...)
	}
	mesh := LookupMesh(op, spec.Mesh)
	isFree := func(a Axis) bool { return !m.has(a) }
	spec.Replicated = mesh.Union(slices.DeleteFunc(slices.Clone(old.Replicated()), isFree), spec.Replicated)
	if kept := slices.DeleteFunc(slices.Clone(old.Unreduced()), isFree); len(kept) > 0 {
		spec.Unreduced, spec.Reduction = mesh.Union(kept, spec.Unreduced), old.Reduction()
	}
	return NewSharding(op.Context(), spec)
}

func (op ManualComputationOp) manualAxes() *manualAxesAttr {
	return ir.AttrOf[*manualAxesAttr](op.Op, manualAxesProp)
}

// Mesh returns the mesh of the op's shardings, or nil if it has none.
func (op ManualComputationOp) Mesh() *Mesh {
	var mesh *Mesh
	for _, list := range [][]*Sharding{op.InShardings(), op.OutShardings()} {
		for _, s := range list {
			if mesh = s.Mesh(op.Op); !mesh.IsEmpty() {
				return mesh
			}
		}
	}
	return mesh
}

// Inside returns one of the op's shardings as its body sees it: without the manual axes.
func (op ManualComputationOp) Inside(s *Sharding) *Sharding { return op.manualAxes().inside(s) }

// Outside is the inverse of Inside. It returns old, one of the op's shardings,
// with free in place of its free part. A nil free leaves just the manual axes.
func (op ManualComputationOp) Outside(old, free *Sharding) *Sharding {
	return op.manualAxes().outside(op.Op, old, free)
}

// manualParents yields the manual computations around op, innermost first.
func manualParents(op ir.Op) iter.Seq[ManualComputationOp] {
	return func(yield func(ManualComputationOp) bool) {
		for outer := op.Parent(); outer.Valid(); outer = outer.Parent() {
			if manual, ok := ir.As[ManualComputationOp](outer); ok && !yield(manual) {
				return
			}
		}
	}
}

// ManualAxes lists the axes that the manual computations around op have made
// manual, outermost first. It does not look through calls.
func ManualAxes(op ir.Op) []Axis {
	var axes []Axis
	for outer := range manualParents(op) {
		axes = append(outer.ManualAxes(), axes...)
	}
	return axes
}
