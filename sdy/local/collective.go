package local

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// AllReduce combines x among the devices that differ only along axes. Like the
// other collectives, it builds nothing if axes span one device.
func (d Device) AllReduce(x ir.Value, axes []sdy.Axis, by Combiner) ir.Value {
	t := ranked(d.b, x)
	if axes = d.splitting(axes); t == nil || len(axes) == 0 {
		return x
	}
	if !by.XLAReduces(t.Elem()) {
		parts := d.AllGather(stablehlo.Reshape(d.b, x, append([]int64{1}, t.Shape()...)), 0, axes)
		start := Identity(d.b, by, t.WithShape(nil))
		return stablehlo.Reduce(d.b, []ir.Value{parts}, []ir.Value{start}, []int64{0}, d.combiner(t.Elem(), by)[0])[0]
	}
	s := d.amongDevices(stablehlo.AllReduceOp{}.OpName(), x, t.Shape(), axes)
	s.Regions = d.combiner(t.Elem(), by)
	return d.b.Create(s).Result(0)
}

// AllGather joins the tiles of the devices along axes in dimension dim, by shard index.
// An empty dimension, which StableHLO would refuse, needs no collective.
func (d Device) AllGather(x ir.Value, dim int, axes []sdy.Axis) ir.Value {
	t := ranked(d.b, x, dim)
	if axes = d.splitting(axes); t == nil || len(axes) == 0 || t.Dim(dim) == 0 {
		return x
	}
	shape := slices.Clone(t.Shape())
	shape[dim] *= d.mesh.Size(axes)
	s := d.amongDevices(stablehlo.AllGatherOp{}.OpName(), x, shape, axes)
	s.Set("all_gather_dim", d.b.Context().I64Attr(int64(dim)))
	return d.b.Create(s).Result(0)
}

// ReduceScatter is like [Device.AllReduce], but leaves each device its shard of dimension dim.
func (d Device) ReduceScatter(x ir.Value, dim int, axes []sdy.Axis, by Combiner) ir.Value {
	t := static(d.b, x, dim)
	if axes = d.splitting(axes); t == nil || len(axes) == 0 || t.Dim(dim) == 0 {
		return x
	}
	if !by.XLAReduces(t.Elem()) {
		split := make([][]sdy.Axis, t.Rank())
		split[dim] = axes
		return d.Slice(d.AllReduce(x, axes, by), split)
	}
	shape := slices.Clone(t.Shape())
	shape[dim] = d.share(t, dim, axes)
	s := d.amongDevices(stablehlo.ReduceScatterOp{}.OpName(), x, shape, axes)
	s.Set("scatter_dimension", d.b.Context().I64Attr(int64(dim)))
	s.Regions = d.combiner(t.Elem(), by)
	return d.b.Create(s).Result(0)
}

// AllToAll cuts dimension split of x into a part for each device along axes, and
// joins the parts that arrive in dimension concat.
func (d Device) AllToAll(x ir.Value, split, concat int, axes []sdy.Axis) ir.Value {
	c, t := d.b.Context(), static(d.b, x, split, concat)
	if axes = d.splitting(axes); t == nil || len(axes) == 0 {
		return x
	}
	shape, n := slices.Clone(t.Shape()), d.mesh.Size(axes)
	shape[split] = d.share(t, split, axes)
	shape[concat] *= n
	s := d.exchange(stablehlo.AllToAllOp{}.OpName(), x, shape)
	s.Set("replica_groups", d.groups(axes, 1))
	s.Set("split_dimension", c.I64Attr(int64(split)))
	s.Set("concat_dimension", c.I64Attr(int64(concat)))
	s.Set("split_count", c.I64Attr(n))
	return d.b.Create(s).Result(0)
}

// Permute sends x from shard pair[0] to shard pair[1], for each pair, within each
// group of devices along axes. A device that nothing is sent to gets zeros.
func (d Device) Permute(x ir.Value, axes []sdy.Axis, pairs [][2]int64) ir.Value {
	axes = d.splitting(axes)
	n := d.mesh.Size(axes)
	if slices.ContainsFunc(pairs, func(p [2]int64) bool { return min(p[0], p[1]) < 0 || max(p[0], p[1]) >= n }) {
		d.b.Fail(fmt.Errorf("a permutation along %s names a shard that is not below %d", sdy.FormatAxes(axes), n))
		return x
	}
	var devices [][2]int64
	for _, group := range d.mesh.Groups(axes) {
		for _, pair := range pairs {
			devices = append(devices, [2]int64{group[pair[0]], group[pair[1]]})
		}
	}
	return d.Send(x, devices)
}

// Send is like [Device.Permute], for pairs of device ids.
func (d Device) Send(x ir.Value, pairs [][2]int64) ir.Value {
	t := static(d.b, x)
	if t == nil {
		return x
	}
	ids := make([]int64, 0, 2*len(pairs))
	for _, pair := range slices.SortedFunc(slices.Values(pairs), func(a, b [2]int64) int { return slices.Compare(a[:], b[:]) }) {
		ids = append(ids, pair[0], pair[1])
	}
	s := d.exchange(stablehlo.CollectivePermuteOp{}.OpName(), x, t.Shape())
	s.Set("source_target_pairs", denseInts(d.b, d.b.Context().IntType(64), ids, int64(len(pairs)), 2))
	return d.b.Create(s).Result(0)
}

func (d Device) unary(name string, x ir.Value, shape []int64) ir.OpState {
	return ir.OpState{Name: name, Operands: []ir.Value{x}, Types: []ir.Type{x.Tensor().WithShape(shape)}, Attrs: make([]ir.NamedAttr, 0, 5)}
}

// amongDevices starts a collective whose groups can name any device.
func (d Device) amongDevices(name string, x ir.Value, shape []int64, axes []sdy.Axis) ir.OpState {
	s := d.unary(name, x, shape)
	s.Set("replica_groups", d.groups(axes, d.grid.copies))
	s.Set(channelProp, d.newChannel())
	s.Set("use_global_device_ids", d.b.Context().UnitAttr())
	return s
}

// exchange starts a collective that names partitions if it has a channel, and replicas if not.
func (d Device) exchange(name string, x ir.Value, shape []int64) ir.OpState {
	s := d.unary(name, x, shape)
	switch opts := d.grid.opts; {
	case opts.Replicas == 1:
		s.Set(channelProp, d.newChannel())
	case opts.Partitions > 1:
		d.b.Fail(errors.New(name + " connects replicas or partitions, but not both; set replica-count or partition-count to 1"))
	}
	return s
}

func (d Device) newChannel() ir.Attr {
	if d.grid.channel++; d.grid.channel < 0 {
		d.b.Fail(errors.New("no channel is left above the program's highest; renumber its channels"))
	}
	return stablehlo.NewAttr(d.b.Context(), stablehlo.Channel{Handle: d.grid.channel, Type: stablehlo.DeviceToDevice})
}

func (d Device) combiner(elem ir.Type, by Combiner) []ir.Region {
	return []ir.Region{stablehlo.Combiner(d.b, elem, func(b *ir.Builder, x, y ir.Value) ir.Value { return Combine(b, by, x, y) })}
}
