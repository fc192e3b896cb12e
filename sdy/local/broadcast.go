package local

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// Holds returns whether Index(axes) is shard, as a tensor<i1>.
func (d Device) Holds(axes []sdy.Axis, shard int64) ir.Value {
	return stablehlo.Compare(d.b, d.Index(axes), Int(d.b, shard), stablehlo.EQ, stablehlo.CompareDefault)
}

// Broadcast gives the devices along axes the x of the one that holds the given shard, bit for
// bit. It sums integers, as XLA's CPU back end has no collective_broadcast and a sum of floats loses -0.0.
func (d Device) Broadcast(x ir.Value, axes []sdy.Axis, shard int64) ir.Value {
	b, t := d.b, static(d.b, x)
	if axes = d.splitting(axes); t == nil || len(axes) == 0 || t.NumElements() == 0 {
		return x
	}
	switch elem := t.Elem().(type) {
	case *ir.ComplexType:
		return stablehlo.Complex(b, d.Broadcast(stablehlo.Real(b, x), axes, shard), d.Broadcast(stablehlo.Imag(b, x), axes, shard))
	case *ir.IntType:
		return d.AllReduce(stablehlo.Select(b, d.Holds(axes, shard), x, Identity(b, Sum, t)), axes, Sum)
	case *ir.FloatType:
		if slices.Contains([]int{8, 16, 32, 64}, elem.Width()) {
			bits := stablehlo.BitcastConvert(b, t.WithElem(b.Context().UintType(elem.Width())), x)
			return stablehlo.BitcastConvert(b, t, d.Broadcast(bits, axes, shard))
		}
	}
	limits := append([]int64{1}, t.Shape()...)
	all := d.AllGather(stablehlo.Reshape(b, x, limits), 0, axes)
	starts := make([]int64, len(limits))
	starts[0], limits[0] = shard, shard+1
	return stablehlo.Reshape(b, stablehlo.Slice(b, all, starts, limits, slices.Repeat([]int64{1}, len(limits))), t.Shape())
}
