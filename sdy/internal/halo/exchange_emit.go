package halo

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// An arrival is what a round brings to each shard.
type arrival struct {
	value  ir.Value
	length int64
	// places says for each shard where value starts in its stretch. A shard that is
	// sent nothing has -length, where none of value lands.
	places []int64
	// fixed says that all who are sent something have it at place.
	fixed bool
	place int64
}

// run returns each shard's stretch of x along dim, which axes split. Indices beyond
// the dimension hold fill, as the padding of x must. Those that do not matter, or
// all of those beyond it if there is no fill, hold anything.
func (e *exchange) run(t Tiles, x, fill ir.Value, dim int, axes []sdy.Axis) ir.Value {
	if !e.beyond {
		fill = ir.Value{}
	}
	arrivals := e.send(t, x, dim, axes)
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return cmp.Compare(a.place, b.place) })
	if apart(arrivals) {
		return e.concatenate(t, arrivals, fill, dim, axes)
	}
	if !fill.Valid() {
		fill = t.anyElement(x)
	}
	return overlay(t, arrivals, fill, With(ShapeOf(x), dim, e.length), dim, axes)
}

// send runs the rounds.
func (e *exchange) send(t Tiles, x ir.Value, dim int, axes []sdy.Axis) (arrivals []arrival) {
	if len(e.own) > 0 {
		arrivals = append(arrivals, e.cut(t, x, dim, axes, e.own))
	}
	for _, r := range e.rounds {
		a := e.cut(t, x, dim, axes, r)
		a.value = t.Permute(a.value, axes, r.pairs())
		arrivals = append(arrivals, a)
	}
	return arrivals
}

// cut slices out of x what each shard sends in a round. A piece that is shorter
// than the round takes its neighbours along, which land where they belong too.
func (e *exchange) cut(t Tiles, x ir.Value, dim int, axes []sdy.Axis, r round) arrival {
	a := arrival{length: r.Length(), fixed: true}
	hull := r[0].Span
	for _, p := range r {
		hull = Span{min(hull.Start, p.Start), max(hull.End, p.End)}
	}
	offsets := Filled(int(e.shards), min(hull.Start, e.tile-a.length))
	a.places = Filled(int(e.shards), -a.length)
	for i, p := range r {
		if hull.Length() > a.length {
			offsets[p.from] = min(p.Start, e.tile-a.length)
		}
		place := offsets[p.from] + p.shift
		a.places[p.to], a.fixed, a.place = place, a.fixed && (i == 0 || place == a.place), place
	}
	a.value = t.Window(x, dim, axes, offsets, a.length)
	return a
}

// apart reports whether there are arrivals, which are sorted, and they have the same places on every shard and do not overlap.
func apart(arrivals []arrival) bool {
	for i, a := range arrivals {
		if !a.fixed || i > 0 && a.place < arrivals[i-1].place+arrivals[i-1].length {
			return false
		}
	}
	return len(arrivals) > 0
}

// concatenate joins arrivals that are apart. If there is a fill, it stands for what a shard is not sent.
func (e *exchange) concatenate(t Tiles, arrivals []arrival, fill ir.Value, dim int, axes []sdy.Axis) ir.Value {
	parts, done := make([]ir.Value, len(arrivals)), int64(0)
	for i, a := range arrivals {
		kept := Span{a.place, a.place + a.length}.Clip(Span{0, e.length})
		part := t.Cut(a.value, dim, kept.Start-a.place, kept.End-a.place, 1)
		if fill.Valid() && slices.Contains(a.places, -a.length) {
			sent := stablehlo.Compare(t.B, t.PerShard(axes, a.places), local.Int(t.B, a.place), stablehlo.EQ, stablehlo.CompareDefault)
			part = stablehlo.Select(t.B, sent, part, local.Splat(t.B, fill, ShapeOf(part)))
		}
		after := int64(0)
		if i == len(arrivals)-1 {
			after = e.length - kept.End
		}
		parts[i], done = t.Pad(part, fill, dim, kept.Start-done, after, 0), kept.End
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return stablehlo.Concatenate(t.B, parts, int64(dim))
}

// overlay writes arrivals, in order, over a stretch of the given shape that holds
// fill. Margins take what lands outside it.
func overlay(t Tiles, arrivals []arrival, fill ir.Value, shape []int64, dim int, axes []sdy.Axis) ir.Value {
	var before, after int64
	for _, a := range arrivals {
		before, after = max(before, -slices.Min(a.places)), max(after, slices.Max(a.places)+a.length-shape[dim])
	}
	buffer := local.Splat(t.B, fill, With(shape, dim, before+shape[dim]+after))
	for _, a := range arrivals {
		for s := range a.places {
			a.places[s] += before
		}
		buffer = stablehlo.DynamicUpdateSlice(t.B, buffer, a.value, t.Starts(buffer, dim, t.PerShard(axes, a.places))...)
	}
	return t.Cut(buffer, dim, before, before+shape[dim], 1)
}
