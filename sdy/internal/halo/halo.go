package halo

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/layout"
)

// A Halo gives each shard of a line the elements that it needs.
type Halo struct {
	Line
	*exchange
	// Places is how many each shard reads, holes and padding included.
	Places int64
	// leads counts, for each shard, the holes of the dilation before its first element.
	leads    []int64
	dilation int64
}

// Stretches returns the halo that gives each shard length elements. stretch says where
// they start, and which matter. It is nil if a shard would hear from too many others.
func (n Line) Stretches(length int64, stretch func(shard int64) (start int64, needed Span)) *Halo {
	if e := n.exchange(length, MaxRounds, stretch); e != nil && len(e.rounds) <= MaxRounds {
		return &Halo{Line: n, exchange: e}
	}
	return nil
}

// Windows returns the halo that gives each shard what its part of so many windows reads, or nil.
func (n Line) Windows(w layout.Window, count int64) *Halo {
	outputs, dilation, leads := CeilDiv(count, n.Shards), w.BaseDilation, make([]int64, n.Shards)
	places := (outputs-1)*w.Stride + w.Extent()
	first := func(output int64) int64 { return output*w.Stride - w.Low }
	for s := range n.Shards {
		leads[s] = CeilDiv(first(s*outputs), dilation)*dilation - first(s*outputs)
	}
	h := n.Stretches(max(CeilDiv(places-slices.Min(leads), dilation), 1), func(s int64) (int64, Span) {
		start, valid := CeilDiv(first(s*outputs), dilation), Span{s * outputs, min((s+1)*outputs, count)}
		if valid.Length() == 0 {
			return start, Span{}
		}
		return start, Span{start, CeilDiv(first(valid.End-1)+w.Extent(), dilation)}
	})
	if h != nil {
		h.Places, h.leads, h.dilation = places, leads, dilation
	}
	return h
}

// Fetch returns the elements that the shard reads, not yet dilated.
func (h *Halo) Fetch(t Tiles, x, fill ir.Value) ir.Value { return h.run(t, x, fill, h.Dim, h.Axes) }

// Padding is what an op must add around the dilated elements that Fetch returns,
// if that is the same on every shard.
func (h *Halo) Padding() (low, high int64, uniform bool) {
	low = slices.Min(h.leads)
	high = h.Places - low - ((h.length-1)*h.dilation + 1)
	return low, high, low == slices.Max(h.leads) && high >= 0
}

// Spread dilates and pads what Fetch returns, so that it is the places that the shard reads.
func (h *Halo) Spread(t Tiles, x, fill ir.Value) ir.Value {
	_, high, _ := h.Padding()
	most := slices.Max(h.leads)
	offsets := make([]int64, len(h.leads))
	for s, lead := range h.leads {
		offsets[s] = most - lead
	}
	return t.Window(t.Pad(x, fill, h.Dim, most, max(high, 0), h.dilation-1), h.Dim, h.Axes, offsets, h.Places)
}

// A List has the halos of one tensor, in the order in which they run. Each takes along
// what the earlier ones fetched, which is how corners arrive.
type List []*Halo

// Transfers lists the permutations for a tile of the given shape.
func (list List) Transfers(tile []int64, elem ir.Type, mesh *sdy.Mesh) (transfers []pricing.Transfer) {
	for _, h := range list {
		for _, r := range h.rounds {
			t := pricing.Along(pricing.CollectivePermute, With(tile, h.Dim, r.Length()), elem, mesh, h.Axes)
			t.Pairs = r.pairs()
			transfers = append(transfers, t)
		}
		tile = With(tile, h.Dim, h.length)
	}
	return transfers
}

// Fetch runs each halo's Fetch.
func (list List) Fetch(t Tiles, x, fill ir.Value) ir.Value {
	for _, h := range list {
		x = h.Fetch(t, x, fill)
	}
	return x
}

// Read returns the places that the shard reads.
func (list List) Read(t Tiles, x, fill ir.Value) ir.Value {
	x = list.Fetch(t, x, fill)
	for _, h := range list {
		x = h.Spread(t, x, fill)
	}
	return x
}

// Overlay returns a tile of the given shape that holds what halo i fetches of xs[i].
// They are written in order, so that the padding which travels with one is covered by the next.
func (list List) Overlay(t Tiles, xs []ir.Value, shape []int64) ir.Value {
	var arrivals []arrival
	for i, h := range list {
		arrivals = append(arrivals, h.send(t, xs[i], h.Dim, h.Axes)...)
	}
	return overlay(t, arrivals, t.anyElement(xs[0]), shape, list[0].Dim, list[0].Axes)
}

// Recut returns the halos that take a tensor of type real, in layout l, from one padded
// shape to another. They leave out the dimensions in which no element changes shard.
func Recut(l *layout.Layout, real *ir.TensorType, from, to []int64) (list List) {
	for d, size := range to {
		n := LineOf(real, l, d)
		if tile := size / n.Shards; size != from[d] && n.Shards > 1 && real.NumElements() != 0 {
			n.Tile = from[d] / n.Shards
			list = append(list, &Halo{Line: n, exchange: n.exchange(tile, n.Shards, func(s int64) (int64, Span) {
				return s * tile, Span{s * tile, (s + 1) * tile}
			})})
		}
	}
	return list
}
