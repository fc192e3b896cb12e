package halo

import (
	"maps"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// Tiles builds the code of one device, in the body of a manual computation.
type Tiles struct {
	local.Device
	B *ir.Builder
	// Outside gives the arguments that stand for values which an op's regions capture.
	Outside ir.Mapping
}

// A Builder makes the manual computations of one module.
type Builder struct {
	Layouts *layout.Table
	Devices local.Options
	grid    *local.Grid // made when first needed, as that takes a walk
}

// OnTiles builds a manual computation over every axis that the layouts name.
// All sizes must divide. body gets each device's tiles, and returns its results'.
func (p *Builder) OnTiles(b *ir.Builder, operands []ir.Value, in []*layout.Layout, results []*ir.TensorType, out []*layout.Layout, body func(t Tiles, args []ir.Value) []ir.Value) []ir.Value {
	var like *layout.Layout
	var manual []sdy.Axis
	for _, l := range slices.Concat(in, out) {
		if l != nil {
			like = l
			for _, a := range append(l.SplitAxes(), l.Partial()...) {
				manual = append(manual, sdy.Axis{Name: a.Name})
			}
		}
	}
	inShardings, argTypes := make([]*sdy.Sharding, len(in)), make([]ir.Type, len(in))
	for i, v := range operands {
		inShardings[i], argTypes[i] = p.Layouts.Spell(in[i], like, v.Type()), v.Type()
		if t := v.Tensor(); t != nil {
			argTypes[i] = t.WithShape(in[i].Tile(t.Shape()))
		}
	}
	outShardings, types := make([]*sdy.Sharding, len(out)), make([]ir.Type, len(out))
	for i, t := range results {
		outShardings[i], types[i] = p.Layouts.Spell(out[i], like, t), t
	}
	if p.grid == nil {
		p.grid = local.NewGrid(b.Module(), p.Devices)
	}
	region := b.Module().NewRegion()
	inner := b.In(region.AddBlock(argTypes))
	t := Tiles{Device: p.grid.Device(inner, p.Layouts.Ref(like.Mesh()), like.Mesh()), B: inner}
	sdy.Return(inner, body(t, region.Entry().Args())...)
	return sdy.ManualComputation(b, operands, types, inShardings, outShardings, like.Mesh().Union(manual), region).Results()
}

// PerShard returns, as a tensor<i64>, the entry of values for the device's shard along axes.
func (t Tiles) PerShard(axes []sdy.Axis, values []int64) ir.Value {
	step, linear := int64(0), true
	if len(values) > 1 {
		step = values[1] - values[0]
	}
	for s, v := range values {
		linear = linear && v == values[0]+int64(s)*step
	}
	if linear {
		return t.Offset(axes, step, values[0])
	}
	c := t.B.Context()
	table := stablehlo.ConstantInts(t.B, c.TensorType([]int64{int64(len(values))}, c.IntType(64)), values...)
	return stablehlo.Reshape(t.B, stablehlo.DynamicSlice(t.B, table, []ir.Value{t.Index(axes)}, []int64{1}), nil)
}

// With returns a copy of list that has v at index i.
func With[T any](list []T, i int, v T) []T {
	list = slices.Clone(list)
	list[i] = v
	return list
}

func ShapeOf(x ir.Value) []int64 {
	if t := x.Tensor(); t != nil {
		return t.Shape()
	}
	return nil
}

func Filled(n int, v int64) []int64 { return slices.Repeat([]int64{v}, n) }

// Cut returns every stride-th element of x from start up to limit along dim.
func (t Tiles) Cut(x ir.Value, dim int, start, limit, stride int64) ir.Value {
	shape := ShapeOf(x)
	if start == 0 && limit == shape[dim] && stride == 1 {
		return x
	}
	n := len(shape)
	return stablehlo.Slice(t.B, x, With(Filled(n, 0), dim, start), With(shape, dim, limit), With(Filled(n, 1), dim, stride))
}

// Pad pads x along dim. Without a fill, the padding holds anything.
func (t Tiles) Pad(x, fill ir.Value, dim int, low, high, interior int64) ir.Value {
	none := Filled(len(ShapeOf(x)), 0)
	if low == 0 && high == 0 && interior == 0 {
		return x
	}
	if !fill.Valid() {
		fill = t.anyElement(x)
	}
	return stablehlo.Pad(t.B, x, fill, With(none, dim, low), With(none, dim, high), With(none, dim, interior))
}

// anyElement returns some scalar of the element type of x, which is not empty.
func (t Tiles) anyElement(x ir.Value) ir.Value {
	if elem := x.Tensor().Elem(); Plain(elem) {
		return Zero(t.B, elem)
	}
	n := x.Tensor().Rank()
	return stablehlo.Reshape(t.B, stablehlo.Slice(t.B, x, Filled(n, 0), Filled(n, 1), Filled(n, 1)), nil)
}

func Zero(b *ir.Builder, elem ir.Type) ir.Value {
	return local.Identity(b, local.Sum, b.Context().TensorType(nil, elem))
}

// Starts is the start indices that are 0 but along dim.
func (t Tiles) Starts(x ir.Value, dim int, start ir.Value) []ir.Value {
	return With(slices.Repeat([]ir.Value{local.Int(t.B, 0)}, len(ShapeOf(x))), dim, start)
}

// Window returns length elements of x along dim, from an offset for each shard along axes.
func (t Tiles) Window(x ir.Value, dim int, axes []sdy.Axis, offsets []int64, length int64) ir.Value {
	if slices.Min(offsets) == slices.Max(offsets) {
		return t.Cut(x, dim, offsets[0], offsets[0]+length, 1)
	}
	return stablehlo.DynamicSlice(t.B, x, t.Starts(x, dim, t.PerShard(axes, offsets)), With(ShapeOf(x), dim, length))
}

// Pick returns count elements of a line, stride apart from start on, with zeros for those that other shards hold. x is the shard's tile.
func (n Line) Pick(t Tiles, x ir.Value, start, stride, count int64) ir.Value {
	var parts []ir.Value
	for end := start + (count-1)*stride + 1; start < end; {
		holder := start / n.Tile
		part := t.Cut(x, n.Dim, start-holder*n.Tile, min(end-holder*n.Tile, n.Tile), stride)
		parts = append(parts, stablehlo.Select(t.B, t.Holds(n.Axes, holder), part, local.Identity(t.B, local.Sum, part.Tensor())))
		start += stride * CeilDiv((holder+1)*n.Tile-start, stride)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return stablehlo.Concatenate(t.B, parts, int64(n.Dim))
}

// Clone repeats op on tiles, with results of the given shape.
func (t Tiles) Clone(op ir.Op, operands []ir.Value, shape []int64) ir.Op {
	copied := t.B.Clone(op, maps.Clone(t.Outside))
	copied.SetOperands(operands)
	copied.SetAttr(sdy.ShardingAttr, nil)
	copied.SetAttr(sdy.ShardingRuleAttr, nil)
	for _, v := range copied.Results() {
		v.SetType(v.Tensor().WithShape(shape))
	}
	return copied
}

// Plain reports whether constants of an element type can stand for zero and the other identities.
func Plain(elem ir.Type) bool {
	switch elem := elem.(type) {
	case *ir.IntType, *ir.ComplexType:
		return true
	case *ir.FloatType:
		return elem.Decode(elem.Encode(0)) == 0
	}
	return false
}

// Mask returns x, which has layout l, with the scalar fill from index size on along dim.
func (p *Builder) Mask(b *ir.Builder, x ir.Value, l *layout.Layout, dim int, size int64, fill ir.Value) ir.Value {
	// On tiles, it makes no difference whether x is partial.
	return p.OnTiles(b, []ir.Value{x, fill}, []*layout.Layout{l, nil}, []*ir.TensorType{x.Tensor()}, []*layout.Layout{l}, func(t Tiles, args []ir.Value) []ir.Value {
		shape := ShapeOf(args[0])
		real := local.Within(t.B, shape, dim, ir.Value{}, t.Offset(l.Axes(dim), -shape[dim], size))
		return []ir.Value{stablehlo.Select(t.B, real, args[0], local.Splat(t.B, args[1], shape))}
	})[0]
}

// Repad returns x, a padded tensor of type real in layout l, with padding to another shape.
func (p *Builder) Repad(b *ir.Builder, x ir.Value, l *layout.Layout, real *ir.TensorType, shape []int64) ir.Value {
	from := ShapeOf(x)
	resize := func(t Tiles, args []ir.Value) []ir.Value {
		x := Recut(l, real, from, shape).Fetch(t, args[0], ir.Value{})
		for d, tile := range l.Tile(shape) {
			if had := ShapeOf(x)[d]; tile < had && x.Tensor().Static() {
				x = t.Cut(x, d, 0, tile, 1)
			} else {
				x = t.Pad(x, ir.Value{}, d, 0, tile-had, 0)
			}
		}
		return []ir.Value{x}
	}
	switch {
	case slices.Equal(from, shape):
		return x
	case l == nil:
		return resize(Tiles{B: b}, []ir.Value{x})[0]
	}
	return p.OnTiles(b, []ir.Value{x}, []*layout.Layout{l}, []*ir.TensorType{x.Tensor().WithShape(shape)}, []*layout.Layout{l}, resize)[0]
}
