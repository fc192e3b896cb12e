package local

import (
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// smallMesh is the most devices for which code has upstream's form where that
// grows with the mesh: a table by device id.
const smallMesh = 32

// ID returns the id of the device, as a tensor<i64>.
func (d Device) ID() ir.Value {
	b, i64, opts := d.b, d.b.Context().IntType(64), d.grid.opts
	if opts.Replicas == 1 {
		return stablehlo.Convert(b, stablehlo.PartitionID(b), i64)
	}
	id := stablehlo.Convert(b, stablehlo.ReplicaID(b), i64)
	if opts.Partitions == 1 {
		return id
	}
	id = stablehlo.Mul(b, id, Int(b, opts.Partitions))
	return stablehlo.Add(b, id, stablehlo.Convert(b, stablehlo.PartitionID(b), i64))
}

// Index returns which shard the device holds of a dimension that axes split, as a tensor<i64>.
func (d Device) Index(axes []sdy.Axis) ir.Value { return d.Offset(axes, 1, 0) }

// Offset returns first + step * Index(axes), as a tensor<i64>. With the size of a
// tile for step and 0 for first, that is where the device's tile starts.
func (d Device) Offset(axes []sdy.Axis, step, first int64) ir.Value {
	b := d.b
	if axes = d.splitting(axes); len(axes) == 0 || step == 0 {
		return Int(b, first)
	}
	if d.tabulates() {
		entry := d.lookUp(offsetTable, axes, step, first, b.Context().IntType(64), func(index int64) int64 { return first + step*index })
		return stablehlo.Reshape(b, entry, nil)
	}
	id := d.ID()
	var sum ir.Value
	for _, a := range slices.Backward(axes) {
		term, stride, size := id, d.mesh.Stride(a), d.mesh.AxisSize(a)
		if stride > 1 {
			term = stablehlo.Div(b, term, Int(b, stride))
		}
		if stride*size < d.mesh.NumDevices() {
			term = stablehlo.Rem(b, term, Int(b, size))
		}
		if step != 1 {
			term = stablehlo.Mul(b, term, Int(b, step))
		}
		if sum.Valid() {
			term = stablehlo.Add(b, sum, term)
		}
		sum, step = term, step*size
	}
	if first != 0 {
		sum = stablehlo.Add(b, sum, Int(b, first))
	}
	return sum
}

// tabulates reports whether positions are looked up rather than computed, which
// only devices in the order of their ids allow.
func (d Device) tabulates() bool {
	return d.mesh.NumDevices() <= smallMesh || d.mesh.DeviceIDs() != nil
}

// lookUp returns entry(Index(axes)) from a table by device id, in a tensor of one element.
func (d Device) lookUp(kind attrKind, axes []sdy.Axis, step, first int64, elem ir.Type, entry func(index int64) int64) ir.Value {
	id := d.ID()
	table := d.cached(kind, axes, step, first, func() ir.Attr {
		entries := make([]int64, d.mesh.NumDevices())
		for device := range entries {
			entries[device] = entry(d.mesh.ShardIndex(int64(device), axes))
		}
		return denseInts(d.b, elem, entries, int64(len(entries)))
	})
	return stablehlo.DynamicSlice(d.b, stablehlo.Constant(d.b, table), []ir.Value{id}, []int64{1})
}

// isFirst returns whether Index(axes) is 0, as a tensor<i1>.
func (d Device) isFirst(axes []sdy.Axis) ir.Value { return d.Holds(axes, 0) }

// Once returns x on the first device along axes and the identity of a combiner
// on the others, so that combining them counts x once.
func (d Device) Once(x ir.Value, axes []sdy.Axis, by Combiner) ir.Value {
	b, t := d.b, static(d.b, x)
	if axes = d.splitting(axes); t == nil || len(axes) == 0 || by.On(t.Elem()).Idempotent() {
		return x
	}
	identity := Identity(b, by, b.Context().TensorType(nil, t.Elem()))
	if t.Rank() == 0 {
		return stablehlo.Select(b, d.isFirst(axes), x, identity)
	}
	var mask ir.Value
	if d.tabulates() {
		first := d.lookUp(firstTable, axes, 0, 0, b.Context().IntType(1), func(index int64) int64 { return 1 - min(index, 1) })
		mask = stablehlo.BroadcastInDim(b, first, t.Shape(), []int64{0})
	} else {
		mask = Splat(b, d.isFirst(axes), t.Shape())
	}
	return stablehlo.Select(b, mask, x, Splat(b, identity, t.Shape()))
}

// Slice returns the device's tile of x, whose dimensions the lists of axes must divide.
func (d Device) Slice(x ir.Value, axes [][]sdy.Axis) ir.Value {
	t := ranked(d.b, x)
	if t == nil {
		return x
	}
	if len(axes) != t.Rank() {
		d.b.Fail(fmt.Errorf("%d lists of axes cannot split %v", len(axes), t))
		return x
	}
	sizes := make([]int64, t.Rank())
	for dim := range sizes {
		sizes[dim] = d.share(t, dim, d.splitting(axes[dim]))
	}
	if slices.Equal(sizes, t.Shape()) {
		return x
	}
	starts := make([]ir.Value, t.Rank())
	for dim := range starts {
		starts[dim] = d.Offset(axes[dim], sizes[dim], 0)
	}
	if !t.Static() {
		return d.sliceDynamic(x, starts, sizes)
	}
	if q, ok := t.Elem().(*quant.UniformType); ok && q.Params().PerAxis { // dynamic_slice takes only its bits
		bits := stablehlo.DynamicSlice(d.b, stablehlo.BitcastConvert(d.b, t.WithElem(q.Params().Storage), x), starts, sizes)
		return stablehlo.BitcastConvert(d.b, t.WithShape(sizes), bits)
	}
	return stablehlo.DynamicSlice(d.b, x, starts, sizes)
}

// sliceDynamic is a dynamic_slice that takes all of each dimension whose size is dynamic.
func (d Device) sliceDynamic(x ir.Value, starts []ir.Value, sizes []int64) ir.Value {
	b, limits := d.b, slices.Clone(starts)
	for dim, size := range sizes {
		if size == ir.Dynamic {
			limits[dim] = Widen(b, stablehlo.GetDimensionSize(b, x, int64(dim)))
		} else {
			limits[dim] = stablehlo.Add(b, starts[dim], Int(b, size))
		}
	}
	vector := func(scalars []ir.Value) ir.Value {
		var parts []ir.Value
		for _, v := range scalars {
			parts = append(parts, stablehlo.Reshape(b, v, []int64{1}))
		}
		return stablehlo.Concatenate(b, parts, 0)
	}
	first := vector(starts)
	return stablehlo.RealDynamicSlice(b, x.Tensor().WithShape(sizes), x, first, vector(limits), stablehlo.ConstantInts(b, first.Tensor(), 1))
}

// share returns the size of each part when axes split a dimension, which they must divide.
func (d Device) share(t *ir.TensorType, dim int, axes []sdy.Axis) int64 {
	n := d.mesh.Size(axes)
	if t.Dim(dim)%n != 0 {
		d.b.Fail(fmt.Errorf("dimension %d of %v does not divide into %d shards", dim, t, n))
	}
	return t.Dim(dim) / n
}
