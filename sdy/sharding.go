package sdy

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A Dim is the sharding of one dimension: {"x", "y", ?}p1.
type Dim struct {
	Axes []Axis
	// Open lets propagation add minor axes.
	Open bool
	// Propagation takes lower priorities first, and a dimension without one as 0.
	HasPriority bool
	Priority    int64
}

// A Reduction is how partial values combine.
type Reduction uint8

// The reductions that sdy can spell.
const (
	Sum Reduction = iota
	Max
	Min
)

var reductionKeywords = [...]string{Sum: "sum", Max: "max", Min: "min"}

// String returns the keyword.
func (r Reduction) String() string { return reductionKeywords[r] }

// A ShardingSpec is the content of a [Sharding], as plain data.
type ShardingSpec struct {
	Mesh MeshRef
	// Dims has an entry for each dimension, but none on a maximal mesh.
	Dims []Dim
	// Replicated axes are barred from splitting the tensor. Along Unreduced ones,
	// devices hold partial values that Reduction combines. Both are in the form
	// that [Mesh.Union] gives.
	Replicated, Unreduced []Axis
	Reduction             Reduction
}

// A Sharding lays a tensor out on a mesh: #sdy.sharding<@mesh, [{"x"}, {?}]>.
// The verifier checks it against its mesh and tensor. Every method but Print
// and String accepts nil.
type Sharding struct {
	ir.AttrBase
	spec ShardingSpec
	ctx  *ir.Context

	// What follows are caches, which only the Context's writer touches.
	validIn *Mesh                         // the last mesh that the axes were verified in
	alone   *PerValue                     // the list of just this sharding
	inside  map[*manualAxesAttr]*Sharding // this sharding less manual axes
}

// NewSharding returns the sharding that spec describes. It keeps none of spec's slices.
func NewSharding(c *ir.Context, spec ShardingSpec) *Sharding {
	if len(spec.Unreduced) == 0 {
		spec.Reduction = Sum
	}
	fresh := &Sharding{spec: spec, ctx: c}
	s := ir.InternAttr(c, fresh)
	if s == fresh {
		s.spec.Mesh.Name = strings.Clone(spec.Mesh.Name)
		s.spec.Replicated, s.spec.Unreduced = ownAxes(spec.Replicated), ownAxes(spec.Unreduced)
		s.spec.Dims = make([]Dim, len(spec.Dims))
		for i, d := range spec.Dims {
			if d.Axes = ownAxes(d.Axes); !d.HasPriority {
				d.Priority = 0
			}
			s.spec.Dims[i] = d
		}
	}
	return s
}

// ownAxes copies axes for an attribute to keep. It has no spare capacity, so
// appending to it is safe, and its names do not pin the text that they came from.
func ownAxes(axes []Axis) []Axis {
	if len(axes) == 0 {
		return nil
	}
	owned := make([]Axis, len(axes))
	for i, a := range axes {
		owned[i] = Axis{strings.Clone(a.Name), a.PreSize, a.Size}
	}
	return owned
}

// Closed returns the sharding whose dimensions are closed and split on the given axes.
func Closed(c *ir.Context, mesh MeshRef, axesPerDim [][]Axis) *Sharding {
	dims := make([]Dim, len(axesPerDim))
	for i, axes := range axesPerDim {
		dims[i].Axes = axes
	}
	return NewSharding(c, ShardingSpec{Mesh: mesh, Dims: dims})
}

// Open returns the sharding that leaves every dimension to propagation.
func Open(c *ir.Context, mesh MeshRef, rank int) *Sharding {
	return NewSharding(c, ShardingSpec{Mesh: mesh, Dims: slices.Repeat([]Dim{{Open: true}}, rank)})
}

func (s *Sharding) view() *ShardingSpec {
	if s == nil {
		return &ShardingSpec{}
	}
	return &s.spec
}

// Spec returns the content of s, to edit and pass to [NewSharding]. Its Dims are
// a copy; its lists of axes may be replaced or appended to, but not overwritten.
func (s *Sharding) Spec() ShardingSpec {
	spec := *s.view()
	spec.Dims = slices.Clone(spec.Dims)
	return spec
}

// MeshRef is the mesh as written.
func (s *Sharding) MeshRef() MeshRef { return s.view().Mesh }

// Mesh returns the mesh that s means at op, or nil.
func (s *Sharding) Mesh(op ir.Op) *Mesh {
	if s == nil {
		return nil
	}
	return LookupMesh(op, s.spec.Mesh)
}

// Rank counts the dimensions. It is 0 on a maximal mesh, whatever the tensor's.
func (s *Sharding) Rank() int { return len(s.view().Dims) }

// Dim returns dimension d. Past Rank, it is closed and has no axes.
func (s *Sharding) Dim(d int) Dim {
	if d >= s.Rank() {
		return Dim{}
	}
	return s.spec.Dims[d]
}

// Axes lists the axes that split dimension d. Past Rank, there are none.
func (s *Sharding) Axes(d int) []Axis { return s.Dim(d).Axes }

// Replicated lists the explicitly replicated axes.
func (s *Sharding) Replicated() []Axis { return s.view().Replicated }

// Unreduced lists the axes along which devices hold partial values.
func (s *Sharding) Unreduced() []Axis { return s.view().Unreduced }

// Reduction combines the partial values.
func (s *Sharding) Reduction() Reduction { return s.view().Reduction }

// SplitAxes returns a new list of the axes of all dimensions, in their order.
func (s *Sharding) SplitAxes() []Axis {
	var axes []Axis
	for _, d := range s.view().Dims {
		axes = append(axes, d.Axes...)
	}
	return axes
}

// IsReplicated reports whether every device of the mesh holds the whole tensor:
// no axis splits it or is unreduced. That is also so on a maximal mesh.
func (s *Sharding) IsReplicated() bool {
	return len(s.Unreduced()) == 0 && !slices.ContainsFunc(s.view().Dims, func(d Dim) bool { return len(d.Axes) > 0 })
}

// SameSplit reports whether s and other split each dimension on the same axes.
func (s *Sharding) SameSplit(other *Sharding) bool {
	if s == other {
		return true
	}
	for d := range max(s.Rank(), other.Rank()) {
		if !slices.Equal(s.Axes(d), other.Axes(d)) {
			return false
		}
	}
	return true
}

// Equivalent reports whether, at op, s and other give each device the same data.
// Open dimensions, priorities and replicated axes only steer propagation, and do not count.
func (s *Sharding) Equivalent(other *Sharding, op ir.Op) bool {
	if s == other {
		return true
	}
	if !s.SameSplit(other) || !slices.Equal(s.Unreduced(), other.Unreduced()) || s.Reduction() != other.Reduction() {
		return false
	}
	a, b := s.Mesh(op), other.Mesh(op)
	return a == b || s.IsReplicated() && !a.IsMaximal() && !b.IsMaximal()
}

// LocalShape returns, as a new slice, the shape of each device's tile of a
// tensor. A size that does not divide is rounded up; a dynamic one stays so.
func (s *Sharding) LocalShape(m *Mesh, global []int64) []int64 {
	return s.shrink(m, slices.Clone(global))
}

func (s *Sharding) shrink(m *Mesh, local []int64) []int64 {
	for d, size := range local {
		if axes := s.Axes(d); len(axes) > 0 && size > 0 {
			local[d] = (size-1)/m.Size(axes) + 1
		}
	}
	return local
}

// LocalType returns the type of each device's tile of a value of type t.
func (s *Sharding) LocalType(c *ir.Context, m *Mesh, t ir.Type) ir.Type {
	tensor := shardedTensor(t)
	if tensor == nil || s.IsReplicated() {
		return t
	}
	var room [8]int64
	local := tensor.WithShape(s.shrink(m, append(room[:0], tensor.Shape()...)))
	if ir.Type(tensor) != t {
		return c.TupleType([]ir.Type{local})
	}
	return local
}

// shardedTensor returns the tensor that the sharding of a value of type t
// describes, or nil: t itself, or the only element of a tuple.
func shardedTensor(t ir.Type) *ir.TensorType {
	if tuple, ok := t.(*ir.TupleType); ok && len(tuple.Elems()) == 1 {
		t = tuple.Elems()[0]
	}
	tensor, _ := t.(*ir.TensorType)
	return tensor
}

// MapAxes returns s with each of its lists of axes replaced by f's result. A
// closed dimension that is left empty loses its priority, which it may not have.
func (s *Sharding) MapAxes(f func([]Axis) []Axis) *Sharding {
	if s == nil {
		return nil
	}
	spec := s.Spec()
	for i := range spec.Dims {
		d := &spec.Dims[i]
		d.Axes = f(d.Axes)
		d.HasPriority = d.HasPriority && (d.Open || len(d.Axes) > 0)
	}
	spec.Replicated, spec.Unreduced = f(spec.Replicated), f(spec.Unreduced)
	return NewSharding(s.ctx, spec)
}

// A PerValue is a sharding for each result or operand of an op:
// #sdy.sharding_per_value<[<@mesh, [{"x"}]>, ...]>.
type PerValue struct {
	ir.AttrBase
	shardings []*Sharding
}

// NewPerValue returns the list of a copy of shardings, none of which is nil.
func NewPerValue(c *ir.Context, shardings []*Sharding) *PerValue {
	if len(shardings) != 1 {
		return ir.InternAttr(c, &PerValue{shardings: slices.Clip(slices.Clone(shardings))})
	}
	s := shardings[0]
	if s.alone == nil {
		s.alone = ir.InternAttr(c, &PerValue{shardings: []*Sharding{s}})
	}
	return s.alone
}

// Shardings lists the shardings. A nil attribute has none.
func (a *PerValue) Shardings() []*Sharding {
	if a == nil {
		return nil
	}
	return a.shardings
}

func (a *PerValue) at(i int) *Sharding {
	if i >= len(a.Shardings()) {
		return nil
	}
	return a.shardings[i]
}
