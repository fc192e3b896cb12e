package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
)

// A window says what the outputs of an op read along one dimension. The elements
// are spread out by dilation and moved up by low; output i then reads extent places from i*stride on.
// A slice is a window of extent 1, and so is a pad.
type window struct {
	outputs, stride, extent, low, dilation int64
}

// readsPadding reports whether w may read a place that holds none of n elements.
func (w window) readsPadding(n int64) bool {
	return w.low > 0 || w.dilation > 1 || (w.outputs-1)*w.stride+w.extent > w.low+n
}

// A halo gives each shard of the outputs the places that it reads.
type halo struct {
	*exchange
	dim    int
	axes   []sdy.Axis
	places int64 // that each shard reads
	// leads counts, for each shard, the holes of the dilation before its first element.
	leads    []int64
	dilation int64
}

// newHalo returns nil if the shards of n, which is dimension dim in layout l, would need too many of their fellows.
func newHalo(n line, l *layout, dim int, w window) *halo {
	shards := n.shards
	outputs := ceilDiv(w.outputs, shards)
	h := &halo{dim: dim, axes: l.axes(dim), places: (outputs-1)*w.stride + w.extent, leads: make([]int64, shards), dilation: w.dilation}
	first := func(output int64) int64 { return output*w.stride - w.low }
	for s := range shards {
		h.leads[s] = ceilDiv(first(s*outputs), w.dilation)*w.dilation - first(s*outputs)
	}
	length := max(ceilDiv(h.places-slices.Min(h.leads), w.dilation), 1)
	h.exchange = n.exchange(length, maxRounds, func(s int64) (int64, span) {
		start, valid := ceilDiv(first(s*outputs), w.dilation), span{s * outputs, min((s+1)*outputs, w.outputs)}
		if valid.length() == 0 {
			return start, span{}
		}
		return start, span{start, ceilDiv(first(valid.end-1)+w.extent, w.dilation)}
	})
	if h.exchange == nil || len(h.rounds) > maxRounds {
		return nil
	}
	return h
}

// fetch returns the elements that the shard reads, not yet dilated.
func (h *halo) fetch(t tiles, x, fill ir.Value) ir.Value { return h.run(t, x, fill, h.dim, h.axes) }

// padding is what an op must add around the dilated elements that fetch returns,
// if that is the same on every shard.
func (h *halo) padding() (low, high int64, uniform bool) {
	low = slices.Min(h.leads)
	high = h.places - low - ((h.length-1)*h.dilation + 1)
	return low, high, low == slices.Max(h.leads) && high >= 0
}

// spread dilates and pads what fetch returns, so that it is the places that the shard reads.
func (h *halo) spread(t tiles, x, fill ir.Value) ir.Value {
	_, high, _ := h.padding()
	most := slices.Max(h.leads)
	offsets := make([]int64, len(h.leads))
	for s, lead := range h.leads {
		offsets[s] = most - lead
	}
	return t.window(t.pad(x, fill, h.dim, most, max(high, 0), h.dilation-1), h.dim, h.axes, offsets, h.places)
}

// halos are those of one operand, in the order in which they run. Each takes along
// what the earlier ones fetched, which is how corners arrive.
type halos []*halo

// bytes is what each device receives for a tensor of type t in layout l.
func (list halos) bytes(t *ir.TensorType, l *layout) (bytes float64) {
	shape := l.tile(t.Shape())
	for _, h := range list {
		bytes += float64(cost.Bytes(with(shape, h.dim, received(h.rounds)), t.Elem()))
		shape[h.dim] = h.length
	}
	return bytes
}

func (list halos) fetch(t tiles, x, fill ir.Value) ir.Value {
	for _, h := range list {
		x = h.fetch(t, x, fill)
	}
	return x
}

// read returns the places that the shard reads.
func (list halos) read(t tiles, x, fill ir.Value) ir.Value {
	x = list.fetch(t, x, fill)
	for _, h := range list {
		x = h.spread(t, x, fill)
	}
	return x
}

// halosOf returns the halos of operand i along each split dimension that windowOf
// has a window for, and whether they are all possible.
func (j job) halosOf(i int, windowOf func(dim int) (window, bool)) (halos, bool) {
	t, l := j.tensor(i)
	var list halos
	for d := range t.Rank() {
		if len(l.axes(d)) == 0 {
			continue
		}
		if w, ok := windowOf(d); ok {
			h := newHalo(lineOf(t, l, d), l, d, w)
			if h == nil {
				return nil, false
			}
			list = append(list, h)
		}
	}
	return list, true
}
