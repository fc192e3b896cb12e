package pricing

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file reads the ops that communicate but are not StableHLO collectives: send, recv, and some custom calls.

// A channel joins sends to recvs. Either may name the devices.
type channel struct {
	received bool
	pairs    [][2]int64
}

// endOf returns op if it is a send or a recv between devices. A recv spells its properties as a send does.
func endOf(op ir.Op) (end stablehlo.SendOp, kind Collective, ok bool) {
	switch end = (stablehlo.SendOp{Op: op}); op.Name() {
	case stablehlo.SendOp{}.OpName():
		return end, Send, !end.IsHostTransfer()
	case stablehlo.RecvOp{}.OpName():
		return end, Recv, !end.IsHostTransfer()
	}
	return end, kind, false
}

func (g *Grid) channelOf(end stablehlo.SendOp) channel {
	if g.channels == nil {
		g.channels = map[int64]channel{}
		for op := range end.Module().Op().Walk() {
			if other, kind, ok := endOf(op); ok {
				c := g.channels[other.ChannelHandle().Handle]
				if c.received = c.received || kind == Recv; len(c.pairs) == 0 {
					c.pairs = other.SourceTargetPairs()
				}
				g.channels[other.ChannelHandle().Handle] = c
			}
		}
	}
	return g.channels[end.ChannelHandle().Handle]
}

// sent describes a recv, or a send that no recv of the module meets, so that the data counts once.
func (g *Grid) sent(end stablehlo.SendOp, kind Collective) (Transfer, bool) {
	c, values := g.channelOf(end), end.Results()
	if kind == Send {
		if values = end.Operands(); c.received {
			return Transfer{}, false
		}
	}
	t := Transfer{Kind: kind}
	for _, v := range slices.Backward(values) {
		if tensor := v.Tensor(); tensor != nil {
			t.Shape, t.Elem, t.Bytes = tensor.Shape(), tensor.Elem(), addBytes(t.Bytes, TileBytes(tensor, nil))
		}
	}
	if own := end.SourceTargetPairs(); len(own) > 0 {
		c.pairs = own
	}
	ids := replicaIDs
	if end.ChannelHandle().Handle > 0 {
		ids = partitionIDs
	}
	if t.Listed = g.neighbours(); len(c.pairs) > 0 {
		t.Listed = g.devices(listPairs(c.pairs), ids)
	}
	return t, t.Elem != nil
}

// neighbours pairs each device with the next. It stands in where the program does not say who sends to whom.
func (g *Grid) neighbours() [][]int64 {
	if n := g.replicas * g.partitions; g.ring == nil {
		for device := range n {
			g.ring = append(g.ring, []int64{device, (device + 1) % n})
		}
	}
	return g.ring
}

// custom describes a kernel that says what it sends, or a ragged_all_to_all. How much
// that one moves is known only when it runs, so it counts as the buffer that it may fill.
func (g *Grid) custom(call stablehlo.CustomCallOp, layouts []*layout.Layout) (Transfer, bool) {
	if e, ok := EstimateOf(call.Op); ok && e.Remote > 0 {
		return Transfer{Kind: RemoteCopy, Shape: []int64{int64(e.Remote)}, Elem: call.Context().UintType(8), Bytes: int64(e.Remote), Listed: g.neighbours()}, true
	} else if call.CallTargetName() != RaggedAllToAll.String() || call.NumResults() == 0 || call.Result(0).Tensor() == nil {
		return Transfer{}, false
	}
	config := ir.AttrOf[*ir.DictAttr](call.Op, "backend_config")
	if config == nil {
		config = ir.AttrOf[*ir.DictAttr](call.Op, "mhlo.backend_config")
	}
	key := groupsKey{config.Get("replica_groups"), replicaIDs}
	if config.Get("channel_id") != nil {
		key.ids = partitionIDs
	}
	if _, ok := g.groups[key]; !ok {
		var written [][]int64
		if ids, ok := key.attr.(*ir.DenseAttr); ok && ids.Type().Rank() == 2 && 0 < ids.Type().NumElements() && ids.Type().NumElements() <= g.replicas*g.partitions {
			// Nothing has verified them. In place of ids that make no sense, all devices form one group.
			if list := ids.Ints(); slices.Min(list) >= 0 && slices.Max(list) < g.replicas*g.partitions {
				written = slices.Collect(slices.Chunk(list, int(ids.Type().Dim(1))))
			}
		}
		g.groups[key] = g.devices(written, key.ids)
	}
	buffer, l := call.Result(0).Tensor(), layouts[call.NumOperands()]
	return Transfer{Kind: RaggedAllToAll, Shape: l.Tile(buffer.Shape()), Elem: buffer.Elem(), Bytes: TileBytes(buffer, l), Listed: g.groups[key]}, true
}
