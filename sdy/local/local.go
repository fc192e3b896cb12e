// Package local builds the code of one device: where its shard lies, masks,
// the identities of combiners, and StableHLO collectives along mesh axes.
//
// Every device runs the same code, so what differs among them is computed from
// the device's id. Values here are tiles, and carry no shardings. The code may go
// in a per-device module, or in the body of an sdy.manual_computation whose
// manual axes include those that it names.
//
// As with StableHLO's builders, a failure is recorded in the [ir.Builder].
package local

import (
	"errors"
	"flag"
	"fmt"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/memo"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// Options say how the runtime names devices. The zero value numbers them as partitions.
type Options struct {
	// MeshAxesGroups describes replica groups by mesh axes instead of listing their
	// devices, so that the program's size does not depend on the mesh's.
	MeshAxesGroups bool
	// With Replicas above 1, device d is partition d % Partitions of replica
	// d / Partitions. For both, 0 means 1.
	Replicas, Partitions int64
}

// Flags declares the options on fs, under the names that the passes give them.
func (o *Options) Flags(fs *flag.FlagSet) {
	fs.BoolVar(&o.MeshAxesGroups, "enable-rgv3", o.MeshAxesGroups, "describe replica groups by mesh axes, instead of listing their devices")
	fs.Int64Var(&o.Replicas, "replica-count", max(o.Replicas, 1), "above 1, devices are numbered as replicas")
	fs.Int64Var(&o.Partitions, "partition-count", max(o.Partitions, 1), "partitions of each replica; with one replica, 1 means as many as the mesh has devices")
}

// A Grid holds what the per-device code of one module shares: the channels in
// use, and the tables and replica groups built so far.
type Grid struct {
	opts    Options
	copies  int64             // the replicas that each hold the whole mesh
	devices int64             // of a mesh, if the module says
	channel int64             // the highest in use
	attrs   memo.Map[ir.Attr] // those whose size grows with the mesh
}

type attrKind uint8

const (
	groupsAttr attrKind = iota
	offsetTable
	firstTable
)

// NewGrid returns a grid whose channels come after all that m has now. Use one
// Grid at a time for a module. Unless opts name replicas, those of [sdy.DevicesOf] m count.
func NewGrid(m *ir.Module, opts Options) *Grid {
	opts.Replicas, opts.Partitions = max(opts.Replicas, 1), max(opts.Partitions, 1)
	g := &Grid{opts: opts, copies: 1}
	if devices := sdy.DevicesOf(m.Op()); opts.Replicas == 1 && devices.MeshSpansReplicas {
		g.opts.Replicas, g.opts.Partitions = devices.Replicas, devices.Partitions
	} else if opts.Replicas == 1 {
		g.copies = devices.Replicas
	}
	if _, g.devices = sdy.WrittenDeviceCounts(m.Op()); len(sdy.GridMeshes(m)) > 0 {
		g.devices = sdy.DevicesOf(m.Op()).MeshSize()
	}
	for op := range m.Op().Walk() {
		if channel, ok := op.Props().Get(channelProp).(*stablehlo.Attr[stablehlo.Channel]); ok {
			g.channel = max(g.channel, channel.Value().Handle)
		}
	}
	return g
}

const channelProp = "channel_handle"

// A Device builds code for whichever device of a mesh runs it.
type Device struct {
	b    *ir.Builder
	grid *Grid
	ref  sdy.MeshRef
	mesh *sdy.Mesh
}

// Device returns a Device that builds with b. ref is how shardings refer to mesh.
func (g *Grid) Device(b *ir.Builder, ref sdy.MeshRef, mesh *sdy.Mesh) Device {
	o := g.opts
	switch {
	case mesh == nil:
		b.Fail(errors.New("per-device code needs a mesh"))
		mesh, _ = sdy.NewMesh(b.Context(), nil, nil)
	case mesh.IsMaximal() && g.devices > 0 && mesh.Device(0) >= g.devices:
		b.Fail(fmt.Errorf("mesh %v names device %d, but the program has %d devices; name one below that", ref, mesh.Device(0), g.devices))
	case (o.Replicas > 1 || o.Partitions > 1) && !mesh.IsMaximal() &&
		(mesh.NumDevices()%o.Replicas != 0 || mesh.NumDevices()/o.Replicas != o.Partitions):
		b.Fail(fmt.Errorf("mesh %v has %d devices, which is not replica-count %d times partition-count %d; change the counts",
			ref, mesh.NumDevices(), o.Replicas, o.Partitions))
	}
	return Device{b, g, ref, mesh}
}

// splitting returns axes without those that split nothing. It fails the builder,
// and returns none, unless they are distinct parts of the mesh.
func (d Device) splitting(axes []sdy.Axis) []sdy.Axis {
	for i, a := range axes {
		whole := d.mesh.AxisSize(sdy.Axis{Name: a.Name})
		ok := whole > 0 && (!a.IsSub() || a.PreSize > 0 && a.Size > 0 && whole%a.PreSize == 0 && whole/a.PreSize%a.Size == 0)
		for _, earlier := range axes[:i] {
			ok = ok && !earlier.Conflicts(a)
		}
		if !ok {
			d.b.Fail(fmt.Errorf("%s are not distinct axes of mesh %v", sdy.FormatAxes(axes), d.ref))
			return nil
		}
	}
	if axes = d.mesh.WithoutSizeOne(axes); len(axes) > 1 {
		return d.mesh.Merge(axes)
	}
	return axes
}

// cached returns the attribute that build made for the same arguments before.
func (d Device) cached(kind attrKind, axes []sdy.Axis, step, first int64, build func() ir.Attr) ir.Attr {
	name := 0
	if d.grid.opts.MeshAxesGroups {
		name = d.b.Context().StringAttr(d.ref.Name).ID()
	}
	key := append(make([]int32, 0, 16), int32(kind), int32(name), int32(d.mesh.ID()), int32(step>>32), int32(step), int32(first>>32), int32(first))
	for _, a := range axes {
		key = append(key, int32(d.mesh.AxisIndex(a.Name)), int32(a.PreSize), int32(a.Size))
	}
	attr, _ := d.grid.attrs.At(key)
	if *attr == nil {
		*attr = build()
	}
	return *attr
}

// static returns the type of x, or fails b and returns nil unless it is a tensor
// of static shape that has the given dimensions.
func static(b *ir.Builder, x ir.Value, dims ...int) *ir.TensorType {
	if t := ranked(b, x, dims...); t == nil || t.Static() {
		return t
	}
	b.Fail(errors.New("per-device code needs a tensor of static shape"))
	return nil
}

// ranked is like static, but only the given dimensions need static sizes.
func ranked(b *ir.Builder, x ir.Value, dims ...int) *ir.TensorType {
	if !x.Valid() || x.Tensor() == nil || !x.Tensor().Ranked() {
		b.Fail(errors.New("per-device code needs a tensor of static shape"))
		return nil
	}
	for _, dim := range dims {
		if dim < 0 || dim >= x.Tensor().Rank() || x.Tensor().Dim(dim) == ir.Dynamic {
			b.Fail(fmt.Errorf("%v has no dimension %d of static size", x.Type(), dim))
			return nil
		}
	}
	return x.Tensor()
}

func denseInts(b *ir.Builder, elem ir.Type, values []int64, shape ...int64) ir.Attr {
	attr, err := b.Context().DenseInts(b.Context().TensorType(shape, elem), values)
	if err != nil {
		b.Fail(err)
		return nil
	}
	return attr
}
