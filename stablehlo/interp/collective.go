package interp

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// An exchange computes a device's results once its group has met, and returns the bytes that it received.
type exchange func(d *Device, g group, m *meeting, out tensors) (received float64)

func collective(c *compiler, op ir.Op, name string) action {
	switch name {
	case "all_gather":
		return c.grouped(op, crossReplicaAndPartition, allGather(stablehlo.AllGatherOp{Op: op}.AllGatherDim()))
	case "all_reduce", "cross-replica-sum":
		return c.grouped(op, crossReplicaAndPartition, allReduce(c.combiner(op)))
	case "reduce_scatter":
		return c.grouped(op, crossReplicaAndPartition, reduceScatter(c.combiner(op), stablehlo.ReduceScatterOp{Op: op}.ScatterDimension()))
	case "all_to_all":
		return c.grouped(op, crossPartition, allToAll(stablehlo.AllToAllOp{Op: op}))
	case "collective_broadcast":
		return c.rooted(op, crossPartition, broadcastFromRoot)
	case "collective_reduce":
		return c.rooted(op, crossReplicaAndPartition, reduceToRoot(c.combiner(op)))
	case "collective_permute":
		return c.permute(stablehlo.CollectivePermuteOp{Op: op})
	case "replica_id":
		return func(d *Device, _, out tensors) { out[0] = tensor.Of([]uint32{uint32(d.replica)}) }
	case "partition_id":
		return func(d *Device, _, out tensors) { out[0] = tensor.Of([]uint32{uint32(d.partition)}) }
	}
	return nil
}

// grouped is the action of a collective whose groups must hold every device.
func (c *compiler) grouped(op ir.Op, withChannel mode, x exchange) action {
	return everyDevice(c.replicaGroups(op), modeOf(op, withChannel), x)
}

func everyDevice(table *groupTable, m mode, x exchange) action {
	return func(d *Device, in, out tensors) {
		g, ok := table.groupOf(d, m)
		if !ok {
			id, _ := m.id(d)
			kernel.Failf("%s %d is in none of its replica groups", m.noun(), id)
		}
		d.observe(g, x(d, g, d.meet(g, in), out))
	}
}

// rooted is the action of a collective that gives zeros to a device outside its groups.
func (c *compiler) rooted(op ir.Op, withChannel mode, x exchange) action {
	table, m := c.replicaGroups(op), modeOf(op, withChannel)
	return func(d *Device, in, out tensors) {
		if g, ok := table.groupOf(d, m); ok {
			d.observe(g, x(d, g, d.meet(g, in), out))
		}
		d.zeroMissing(in, out)
	}
}

// zeroMissing sets each result that is still nil to zeros in its operand's shape.
func (d *Device) zeroMissing(in, out tensors) {
	for i, t := range out {
		if t != nil {
			continue
		}
		result := d.op.Result(i)
		out[i] = d.env.New(expressed(result), in[i].Shape()...)
		if q := quantizationOf(result.Type()); q != nil {
			out[i] = d.env.Quantize(out[i], q)
		}
	}
}

func (d *Device) observe(g group, received float64) {
	if hook := d.net.program.opts.Observe; hook != nil {
		d.net.notify(func() { hook(Transfer{d.op, d.ID(), int64(g.size), received}) })
	}
}

// wireBytes is the size of tensors between devices, where a small float is not held as a float32.
func wireBytes(ts ...*tensor.Tensor) (bytes float64) {
	for _, t := range ts {
		bytes += float64(t.Len() * ((t.DType().Bits() + 7) / 8))
	}
	return bytes
}

// othersShare is the part of the device's own operands' size that the other members account for.
func othersShare(g group, m *meeting) float64 {
	return wireBytes(m.values[g.rank]...) * float64(g.size-1) / float64(g.size)
}

func sameType(a, b *tensor.Tensor) bool {
	return a.DType() == b.DType() && slices.Equal(a.Shape(), b.Shape())
}

// column returns operand i of every member.
func (m *meeting) column(i int) tensors {
	column := make(tensors, len(m.values))
	for rank, values := range m.values {
		column[rank] = values[i]
	}
	return column
}

// each returns what f makes of each of the first n operands of all members. One member computes it for all.
func (m *meeting) each(d *Device, n int, f func(d *Device, i int, column tensors) *tensor.Tensor) tensors {
	return m.common(d, func() tensors {
		results := make(tensors, n)
		for i := range results {
			results[i] = f(d, i, m.column(i))
		}
		return results
	})
}

// A combiner reduces operand i of all members, in order of rank.
type combiner = func(d *Device, i int, column tensors) *tensor.Tensor

func (c *compiler) combiner(op ir.Op) combiner {
	if op.NumRegions() == 0 {
		add := kernel.Adder(StorageOf(op.Operand(0).Type()))
		return func(d *Device, _ int, column tensors) *tensor.Tensor { return d.env.Combine(column, add) }
	}
	bind, arg := c.scalarBody(op.Region(0)), op.Region(0).Entry().Arg(0)
	return func(d *Device, i int, column tensors) *tensor.Tensor {
		for rank, t := range column {
			column[rank] = promote(&d.env, t, op.Operand(i), arg)
		}
		return d.env.Combine(column, bind(d))
	}
}

func allGather(dim int64) exchange {
	join := func(d *Device, _ int, column tensors) *tensor.Tensor { return d.env.Concatenate(column, dim) }
	return func(d *Device, g group, m *meeting, out tensors) float64 {
		copy(out, m.each(d, len(out), join))
		return wireBytes(out...) - wireBytes(m.values[g.rank]...)
	}
}

func allReduce(combine combiner) exchange {
	return func(d *Device, g group, m *meeting, out tensors) float64 {
		copy(out, m.each(d, len(out), combine))
		return 2 * othersShare(g, m)
	}
}

func reduceScatter(combine combiner, dim int64) exchange {
	return func(d *Device, g group, m *meeting, out tensors) float64 {
		out[0] = combine(d, 0, m.parts(d, g, 0, dim))
		return othersShare(g, m)
	}
}

// parts returns the device's own part, along dim, of operand i of every member.
func (m *meeting) parts(d *Device, g group, i int, dim int64) tensors {
	parts := m.column(i)
	for rank, t := range parts {
		parts[rank] = d.env.Part(t, dim, int64(g.rank), int64(g.size))
	}
	return parts
}

func allToAll(op stablehlo.AllToAllOp) exchange {
	split, concat, count := op.SplitDimension(), op.ConcatDimension(), op.SplitCount()
	return func(d *Device, g group, m *meeting, out tensors) float64 {
		if int64(g.size) != count {
			kernel.Failf("its split_count is %d, but its group has %d devices", count, g.size)
		}
		for i := range out {
			out[i] = d.env.Concatenate(m.parts(d, g, i, split), concat)
		}
		return othersShare(g, m)
	}
}

// root returns the rank of the root for result i of n: the first member, unless a last operand says otherwise.
func (m *meeting) root(d *Device, g group, i, n int) int {
	if len(m.values[g.rank]) == n {
		return 0
	}
	root := m.values[g.rank][n].Int(i)
	if root < 0 || root >= int64(g.size) {
		kernel.Failf("the root of result %d is %d, but its group has %d devices", i, root, g.size)
	}
	for rank, values := range m.values {
		if other := values[n].Int(i); other != root {
			kernel.Failf("the root of result %d is %d here, but %d on device %d", i, root, other, g.device(rank))
		}
	}
	return int(root)
}

func broadcastFromRoot(d *Device, g group, m *meeting, out tensors) (received float64) {
	for i := range out {
		root := m.root(d, g, i, len(out))
		if out[i] = m.values[root][i]; root != g.rank {
			received += wireBytes(out[i])
		}
	}
	return received
}

func reduceToRoot(combine combiner) exchange {
	return func(d *Device, g group, m *meeting, out tensors) (received float64) {
		for i := range out {
			if m.root(d, g, i, len(out)) == g.rank {
				out[i] = combine(d, i, m.column(i))
				received += wireBytes(m.values[g.rank][i]) * float64(g.size-1)
			}
		}
		return received
	}
}

func (c *compiler) permute(op stablehlo.CollectivePermuteOp) action {
	table, m := c.permutation(op), modeOf(op.Op, crossPartition)
	return func(d *Device, in, out tensors) {
		if g, ok := table.groupOf(d, m); ok && g.ids != nil {
			values, received := d.meet(g, in).values, 0.0
			if source, ok := table.sources[g.ids[g.rank]]; ok {
				from := table.places[source][1]
				if out[0] = values[from][0]; from != g.rank {
					received = wireBytes(out[0])
				}
			}
			d.observe(g, received)
		}
		d.zeroMissing(in, out)
	}
}
