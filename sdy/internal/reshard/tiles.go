package reshard

import (
	"maps"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// tiles builds the code of one device, in the body of a manual computation.
type tiles struct {
	local.Device
	b *ir.Builder
	// outside gives the arguments that stand for values which an op's regions capture.
	outside ir.Mapping
}

// onTiles builds a manual computation over every axis that the layouts name.
// All sizes must divide. body gets each device's tiles, and returns its results'.
func (p *Partitioner) onTiles(b *ir.Builder, operands []ir.Value, in []*layout, results []*ir.TensorType, out []*layout, body func(t tiles, args []ir.Value) []ir.Value) []ir.Value {
	var like *layout
	var manual []sdy.Axis
	for _, l := range slices.Concat(in, out) {
		if l != nil {
			like = l
			for _, a := range append(l.sharding.SplitAxes(), l.partial()...) {
				manual = append(manual, sdy.Axis{Name: a.Name})
			}
		}
	}
	inShardings, argTypes := make([]*sdy.Sharding, len(in)), make([]ir.Type, len(in))
	for i, v := range operands {
		inShardings[i], argTypes[i] = p.sharding(in[i], like, v.Type()), v.Type()
		if t := v.Tensor(); t != nil {
			argTypes[i] = t.WithShape(in[i].tile(t.Shape()))
		}
	}
	outShardings, types := make([]*sdy.Sharding, len(out)), make([]ir.Type, len(out))
	for i, t := range results {
		outShardings[i], types[i] = p.sharding(out[i], like, t), t
	}
	if p.grid == nil {
		p.grid = local.NewGrid(p.m, p.opts.Grid)
	}
	region := p.m.NewRegion()
	inner := b.In(region.AddBlock(argTypes))
	t := tiles{Device: p.grid.Device(inner, p.refs[like.mesh], like.mesh), b: inner}
	sdy.Return(inner, body(t, region.Entry().Args())...)
	return sdy.ManualComputation(b, operands, types, inShardings, outShardings, like.mesh.Union(manual), region).Results()
}

// perShard returns, as a tensor<i64>, the entry of values for the device's shard along axes.
func (t tiles) perShard(axes []sdy.Axis, values []int64) ir.Value {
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
	c := t.b.Context()
	table := stablehlo.ConstantInts(t.b, c.TensorType([]int64{int64(len(values))}, c.IntType(64)), values...)
	return stablehlo.Reshape(t.b, stablehlo.DynamicSlice(t.b, table, []ir.Value{t.Index(axes)}, []int64{1}), nil)
}

// with returns a copy of list that has v at index i.
func with[T any](list []T, i int, v T) []T {
	list = slices.Clone(list)
	list[i] = v
	return list
}

func shapeOf(x ir.Value) []int64 {
	if t := x.Tensor(); t != nil {
		return t.Shape()
	}
	return nil
}

func filled(n int, v int64) []int64 { return slices.Repeat([]int64{v}, n) }

// slice returns every stride-th element of x from start up to limit along dim.
func (t tiles) slice(x ir.Value, dim int, start, limit, stride int64) ir.Value {
	shape := shapeOf(x)
	if start == 0 && limit == shape[dim] && stride == 1 {
		return x
	}
	n := len(shape)
	return stablehlo.Slice(t.b, x, with(filled(n, 0), dim, start), with(shape, dim, limit), with(filled(n, 1), dim, stride))
}

// pad pads x along dim. Without a fill, the padding holds anything.
func (t tiles) pad(x, fill ir.Value, dim int, low, high, interior int64) ir.Value {
	none := filled(len(shapeOf(x)), 0)
	if low == 0 && high == 0 && interior == 0 {
		return x
	}
	if !fill.Valid() {
		fill = t.anyElement(x)
	}
	return stablehlo.Pad(t.b, x, fill, with(none, dim, low), with(none, dim, high), with(none, dim, interior))
}

// anyElement returns some scalar of the element type of x, which is not empty.
func (t tiles) anyElement(x ir.Value) ir.Value {
	if elem := x.Tensor().Elem(); plain(elem) {
		return zero(t.b, elem)
	}
	n := x.Tensor().Rank()
	return stablehlo.Reshape(t.b, stablehlo.Slice(t.b, x, filled(n, 0), filled(n, 1), filled(n, 1)), nil)
}

func zero(b *ir.Builder, elem ir.Type) ir.Value {
	return local.Identity(b, local.Sum, b.Context().TensorType(nil, elem))
}

// starts is the start indices that are 0 but along dim.
func (t tiles) starts(x ir.Value, dim int, start ir.Value) []ir.Value {
	return with(slices.Repeat([]ir.Value{local.Int(t.b, 0)}, len(shapeOf(x))), dim, start)
}

// window returns length elements of x along dim, from an offset for each shard along axes.
func (t tiles) window(x ir.Value, dim int, axes []sdy.Axis, offsets []int64, length int64) ir.Value {
	if slices.Min(offsets) == slices.Max(offsets) {
		return t.slice(x, dim, offsets[0], offsets[0]+length, 1)
	}
	return stablehlo.DynamicSlice(t.b, x, t.starts(x, dim, t.perShard(axes, offsets)), with(shapeOf(x), dim, length))
}

// clone repeats op on tiles, with results of the given shape.
func (t tiles) clone(op ir.Op, operands []ir.Value, shape []int64) ir.Op {
	copied := t.b.Clone(op, maps.Clone(t.outside))
	copied.SetOperands(operands)
	copied.SetAttr(sdy.ShardingAttr, nil)
	copied.SetAttr(sdy.ShardingRuleAttr, nil)
	for _, v := range copied.Results() {
		v.SetType(v.Tensor().WithShape(shape))
	}
	return copied
}
