// Package layout says how a tensor lies on the devices: which axes split each
// dimension, along which it is partial, and what tile each device holds.
package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/sdy"
)

// A Layout is what a sharding says about data, without what only steers
// propagation and without axes of size 1. A [Table] interns layouts, so == compares
// them. The nil Layout is that of a tensor which every device holds whole, whatever
// the mesh, and all methods accept it. The lists that they return must not be modified.
type Layout struct {
	table    *Table
	id       int
	mesh     *sdy.Mesh
	dims     [][]sdy.Axis
	shards   []int64
	partial  []sdy.Axis
	by       sdy.Reduction
	bits     bool
	sharding *sdy.Sharding // made when first needed
}

// ID numbers the layouts of a table from 1. That of nil is 0.
func (l *Layout) ID() int {
	if l == nil {
		return 0
	}
	return l.id
}

// Mesh is nil for the nil Layout.
func (l *Layout) Mesh() *sdy.Mesh {
	if l == nil {
		return nil
	}
	return l.mesh
}

// Axes lists the axes that split dimension d, from major to minor.
func (l *Layout) Axes(d int) []sdy.Axis {
	if l == nil || d >= len(l.dims) {
		return nil
	}
	return l.dims[d]
}

// Dims returns a new list of the axes of each dimension.
func (l *Layout) Dims(rank int) [][]sdy.Axis {
	dims := make([][]sdy.Axis, rank)
	if l != nil {
		copy(dims, l.dims)
	}
	return dims
}

// SplitAxes lists the axes of all dimensions.
func (l *Layout) SplitAxes() []sdy.Axis {
	if l == nil {
		return nil
	}
	return slices.Concat(l.dims...)
}

// Shards counts the parts of dimension d.
func (l *Layout) Shards(d int) int64 {
	if l == nil || d >= len(l.shards) {
		return 1
	}
	return l.shards[d]
}

// Split reports whether some dimension has several shards.
func (l *Layout) Split() bool {
	return l != nil && slices.ContainsFunc(l.shards, func(n int64) bool { return n > 1 })
}

// Partial lists the axes along which devices hold values that are yet to be combined.
func (l *Layout) Partial() []sdy.Axis {
	if l == nil {
		return nil
	}
	return l.partial
}

// Reduction says how the partial values combine.
func (l *Layout) Reduction() sdy.Reduction {
	if l == nil {
		return sdy.Sum
	}
	return l.by
}

// Bits reports whether, of the partial values of each element, one is the element and
// the others are zero bits. They are summed as integers, which keeps -0.0 and NaNs as they are.
func (l *Layout) Bits() bool { return l != nil && l.bits }

// Single reports whether one device alone holds the tensor.
func (l *Layout) Single() bool { return l != nil && l.mesh.IsMaximal() }

// Complete is l once its partial values are combined.
func (l *Layout) Complete() *Layout {
	if len(l.Partial()) == 0 {
		return l
	}
	return l.table.Make(l.mesh, l.dims, nil, sdy.Sum)
}

// Sharding spells l as a closed sharding. That of the nil Layout is nil.
func (l *Layout) Sharding() *sdy.Sharding {
	if l == nil {
		return nil
	}
	if l.sharding == nil {
		spec := sdy.ShardingSpec{Mesh: l.table.Ref(l.mesh), Dims: make([]sdy.Dim, len(l.dims)), Unreduced: l.partial, Reduction: l.by}
		for d, axes := range l.dims {
			spec.Dims[d].Axes = axes
		}
		l.sharding = sdy.NewSharding(l.table.root.Context(), spec)
	}
	return l.sharding
}

// String reads like <@mesh, [{"x"}, {}]>, or "replicated".
func (l *Layout) String() string {
	if l == nil {
		return "replicated"
	}
	return strings.TrimPrefix(l.Sharding().String(), "#sdy.sharding")
}

// Tile is the shape that each device holds of a tensor, padding included.
func (l *Layout) Tile(shape []int64) []int64 {
	return l.AppendTile(make([]int64, 0, len(shape)), shape)
}

// AppendTile appends the sizes of [Layout.Tile].
func (l *Layout) AppendTile(tile, shape []int64) []int64 {
	for d, size := range shape {
		if n := l.Shards(d); n > 1 && size != ir.Dynamic {
			size = (size + n - 1) / n
		}
		tile = append(tile, size)
	}
	return tile
}

// Divides reports whether the tiles of t need no padding.
func (l *Layout) Divides(t *ir.TensorType) bool {
	for d, size := range t.Shape() {
		if n := l.Shards(d); n > 1 && size%n != 0 {
			return false
		}
	}
	return true
}

// Padded is t with each size rounded up to whole tiles.
func (l *Layout) Padded(t *ir.TensorType) *ir.TensorType {
	if l.Divides(t) {
		return t
	}
	shape := l.Tile(t.Shape())
	for d := range shape {
		shape[d] *= l.Shards(d)
	}
	return t.WithShape(shape)
}

// Holds returns why devices cannot hold a value of type t in layout l, or nil.
func (l *Layout) Holds(t ir.Type) error {
	tensor, _ := t.(*ir.TensorType)
	if l == nil || l.Single() {
		return nil
	} else if tensor == nil {
		return fmt.Errorf("a value of type %v is sharded; pass the tensor in it as a value of its own", t)
	} else if _, index := tensor.Elem().(*ir.IndexType); index {
		return fmt.Errorf("%v is sharded, but StableHLO cannot move elements of type index; convert them to i64", t)
	}
	quantized, _ := tensor.Elem().(*quant.UniformType)
	for d, size := range tensor.Shape() {
		switch {
		case l.Shards(d) == 1:
		case size == ir.Dynamic:
			return fmt.Errorf("dimension %d of %v is split on %s, but its size is dynamic; give it a static size, or split another dimension",
				d, t, sdy.FormatAxes(l.dims[d]))
		case quantized != nil && quantized.Params().PerAxis && quantized.Params().Axis == int64(d):
			return fmt.Errorf("dimension %d is split on %s, but has a scale for each index, so its tiles would differ in type; split another", d, sdy.FormatAxes(l.dims[d]))
		}
	}
	return nil
}

// MeshOf is the mesh of the first layout that has one, or nil.
func MeshOf(list ...*Layout) *sdy.Mesh {
	for _, l := range list {
		if l != nil {
			return l.mesh
		}
	}
	return nil
}

// Pairs lists the source and target devices that turn one layout into another with
// tiles of the same shape. The nth copy of each tile goes to the device that is to
// hold the nth copy. Nothing moves along an axis that neither uses: it may be manual.
func Pairs(from, to *Layout) [][2]int64 {
	used := func(l *Layout) []sdy.Axis { return append(l.SplitAxes(), l.partial...) }
	idle := from.mesh.Subtract(from.mesh.Complement(used(from)), used(to))
	holders := func(l *Layout) []int64 {
		axes := append(used(l), idle...)
		return l.mesh.Groups(append(axes, l.mesh.Complement(axes)...))[0]
	}
	sources, targets := holders(from), holders(to)
	pairs := make([][2]int64, len(sources))
	for i := range pairs {
		pairs[i] = [2]int64{sources[i], targets[i]}
	}
	return pairs
}

// TableOf is the table of the first layout that has one, or nil.
func TableOf(list ...*Layout) *Table {
	for _, l := range list {
		if l != nil {
			return l.table
		}
	}
	return nil
}

// LocalType is the type of a tile of t: a tensor, or a tuple of one.
func (l *Layout) LocalType(t ir.Type) ir.Type {
	if l == nil {
		return t
	}
	return l.Sharding().LocalType(l.table.root.Context(), l.mesh, t)
}
