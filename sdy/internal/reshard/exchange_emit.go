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
// the dimension hold fill. Those that do not matter, or all of those beyond it if
// there is no fill, hold anything.
func (e *exchange) run(t tiles, x, fill ir.Value, dim int, axes []sdy.Axis) ir.Value {
	var arrivals []arrival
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
	shape := with(shapeOf(x), dim, e.length)
	if len(arrivals) == 0 {
		if !fill.Valid() {
			fill = t.anyElement(x)
		}
		return local.Splat(t.b, fill, shape)
	}
	stretch, ok := e.concatenate(t, arrivals, dim)
	if !ok {
		stretch = e.overlay(t, arrivals, dim, axes)
	}
	if !fill.Valid() || !e.under && !e.over {
		return stretch
	}
	bound := func(needed bool, index int64) ir.Value {
		if !needed {
			return ir.Value{}
		}
		places := make([]int64, len(e.starts))
		for s, start := range e.starts {
			places[s] = index - start
		}
		return t.perShard(axes, places)
	}
	return stablehlo.Select(t.b, local.Within(t.b, shape, dim, bound(e.under, 0), bound(e.over, e.size)), stretch, local.Splat(t.b, fill, shape))
}

// cut slices out of x what each shard sends in a round. A piece that is shorter
// than the round takes its neighbours along, which land where they belong too.
func (e *exchange) cut(t tiles, x ir.Value, dim int, axes []sdy.Axis, r round) arrival {
	a := arrival{length: r.length(), fixed: true}
	hull := r[0].span
	for _, p := range r {
		hull = span{min(hull.start, p.start), max(hull.end, p.end)}
	}
	offsets := filled(len(e.starts), min(hull.start, e.tile-a.length))
	a.places = filled(len(e.starts), -a.length)
	for i, p := range r {
		if hull.length() > a.length {
			offsets[p.from] = min(p.start, e.tile-a.length)
		}
		place := p.from*e.tile + offsets[p.from] - e.starts[p.to]
		a.places[p.to], a.fixed, a.place = place, a.fixed && (i == 0 || place == a.place), place
	}
	a.value = t.window(x, dim, axes, offsets, a.length)
	return a
}

// concatenate joins arrivals that have the same place on every shard and do not overlap.
func (e *exchange) concatenate(t tiles, arrivals []arrival, dim int) (ir.Value, bool) {
	arrivals = slices.Clone(arrivals)
	slices.SortFunc(arrivals, func(a, b arrival) int { return cmp.Compare(a.place, b.place) })
	for i, a := range arrivals {
		if !a.fixed || i > 0 && a.place < arrivals[i-1].place+arrivals[i-1].length {
			return ir.Value{}, false
		}
	}
	parts, done := make([]ir.Value, len(arrivals)), int64(0)
	for i, a := range arrivals {
		kept := span{a.place, a.place + a.length}.clip(span{0, e.length})
		after := int64(0)
		if i == len(arrivals)-1 {
			after = e.length - kept.end
		}
		parts[i] = t.pad(t.slice(a.value, dim, kept.start-a.place, kept.end-a.place, 1), ir.Value{}, dim, kept.start-done, after, 0)
		done = kept.end
	}
	if len(parts) == 1 {
		return parts[0], true
	}
	return stablehlo.Concatenate(t.b, parts, int64(dim)), true
}

// overlay writes arrivals into a buffer whose margins take what lands outside the stretch.
func (e *exchange) overlay(t tiles, arrivals []arrival, dim int, axes []sdy.Axis) ir.Value {
	var before, after int64
	for _, a := range arrivals {
		before, after = max(before, -slices.Min(a.places)), max(after, slices.Max(a.places)+a.length-e.length)
	}
	first := arrivals[0].value
	buffer := local.Splat(t.b, t.anyElement(first), with(shapeOf(first), dim, before+e.length+after))
	for _, a := range arrivals {
		for s := range a.places {
			a.places[s] += before
		}
		buffer = stablehlo.DynamicUpdateSlice(t.b, buffer, a.value, t.starts(buffer, dim, t.perShard(axes, a.places))...)
	}
	return t.slice(buffer, dim, before, before+e.length, 1)
}
