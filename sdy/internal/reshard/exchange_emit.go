package reshard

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
func (e *exchange) run(t tiles, x, fill ir.Value, dim int, axes []sdy.Axis) ir.Value {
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
	return overlay(t, arrivals, fill, with(shapeOf(x), dim, e.length), dim, axes)
}

// send runs the rounds.
func (e *exchange) send(t tiles, x ir.Value, dim int, axes []sdy.Axis) (arrivals []arrival) {
	if len(e.own) > 0 {
		arrivals = append(arrivals, e.cut(t, x, dim, axes, e.own))
	}
	for _, r := range e.rounds {
		a, pairs := e.cut(t, x, dim, axes, r), make([][2]int64, len(r))
		for i, p := range r {
			pairs[i] = [2]int64{p.from, p.to}
		}
		a.value = t.Permute(a.value, axes, pairs)
		arrivals = append(arrivals, a)
	}
	return arrivals
}

// cut slices out of x what each shard sends in a round. A piece that is shorter
// than the round takes its neighbours along, which land where they belong too.
func (e *exchange) cut(t tiles, x ir.Value, dim int, axes []sdy.Axis, r round) arrival {
	a := arrival{length: r.length(), fixed: true}
	hull := r[0].span
	for _, p := range r {
		hull = span{min(hull.start, p.start), max(hull.end, p.end)}
	}
	offsets := filled(int(e.shards), min(hull.start, e.tile-a.length))
	a.places = filled(int(e.shards), -a.length)
	for i, p := range r {
		if hull.length() > a.length {
			offsets[p.from] = min(p.start, e.tile-a.length)
		}
		place := offsets[p.from] + p.shift
		a.places[p.to], a.fixed, a.place = place, a.fixed && (i == 0 || place == a.place), place
	}
	a.value = t.window(x, dim, axes, offsets, a.length)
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
func (e *exchange) concatenate(t tiles, arrivals []arrival, fill ir.Value, dim int, axes []sdy.Axis) ir.Value {
	parts, done := make([]ir.Value, len(arrivals)), int64(0)
	for i, a := range arrivals {
		kept := span{a.place, a.place + a.length}.clip(span{0, e.length})
		part := t.slice(a.value, dim, kept.start-a.place, kept.end-a.place, 1)
		if fill.Valid() && slices.Contains(a.places, -a.length) {
			sent := stablehlo.Compare(t.b, t.perShard(axes, a.places), local.Int(t.b, a.place), stablehlo.EQ, stablehlo.CompareDefault)
			part = stablehlo.Select(t.b, sent, part, local.Splat(t.b, fill, shapeOf(part)))
		}
		after := int64(0)
		if i == len(arrivals)-1 {
			after = e.length - kept.end
		}
		parts[i], done = t.pad(part, fill, dim, kept.start-done, after, 0), kept.end
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return stablehlo.Concatenate(t.b, parts, int64(dim))
}

// overlay writes arrivals, in order, over a stretch of the given shape that holds
// fill. Margins take what lands outside it.
func overlay(t tiles, arrivals []arrival, fill ir.Value, shape []int64, dim int, axes []sdy.Axis) ir.Value {
	var before, after int64
	for _, a := range arrivals {
		before, after = max(before, -slices.Min(a.places)), max(after, slices.Max(a.places)+a.length-shape[dim])
	}
	buffer := local.Splat(t.b, fill, with(shape, dim, before+shape[dim]+after))
	for _, a := range arrivals {
		for s := range a.places {
			a.places[s] += before
		}
		buffer = stablehlo.DynamicUpdateSlice(t.b, buffer, a.value, t.starts(buffer, dim, t.perShard(axes, a.places))...)
	}
	return t.slice(buffer, dim, before, before+shape[dim], 1)
}
