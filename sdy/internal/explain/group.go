package explain

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A groupKey is what the collectives of a group have in common. Without a line of Python, the op and the tensor stand in for it.
type groupKey struct {
	source, caller, op, tensor, axes string
	reason                           Reason
	backward                         bool
}

func (g *Group) key() groupKey {
	k := groupKey{source: g.Source, caller: g.Caller, axes: strings.Join(g.Axes, "+"), reason: g.Reason, backward: g.Backward}
	if g.Source == "" {
		k.op, k.tensor = g.Op, g.Tensor
	}
	return k
}

// groupsOf groups collectives, the costliest of which come first. One in a shared function gives each group its share.
func groupsOf(collectives []Collective) []Group {
	groups, index := []Group{}, map[groupKey]int{}
	for i, c := range collectives {
		for _, p := range c.paths {
			first := Group{
				Place: c.Place.with(p.trace), Backward: p.backward, Reason: c.Cause.Reason, Axes: c.Axes,
				Op: c.Op, Tensor: cmp.Or(c.Cause.Tensor, c.Tile), TripCountKnown: true,
			}
			at, ok := index[first.key()]
			if !ok {
				at, index[first.key()], groups = len(groups), len(groups), append(groups, first)
			}
			g := &groups[at]
			if !slices.Contains(g.Kinds, c.Kind) {
				g.Kinds = append(g.Kinds, c.Kind)
			}
			if n := len(g.Collectives); n == 0 || g.Collectives[n-1] != i {
				g.Collectives = append(g.Collectives, i)
			}
			g.Count, g.Bytes, g.Seconds = g.Count+p.share*c.TripCount, g.Bytes+p.share*c.Bytes, g.Seconds+p.share*c.Seconds
			g.TripCountKnown = g.TripCountKnown && c.TripCountKnown
		}
	}
	for i := range groups {
		groups[i].Count = math.Round(groups[i].Count)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(b.Bytes, a.Bytes)) })
	return groups
}

// Compare sets e.Against to the totals of another layout, and the groups in which it differs.
func (e *Explanation) Compare(other *Explanation) {
	var rows []Difference
	index := map[groupKey]int{}
	for side, groups := range [][]Group{e.Groups, other.Groups} {
		for _, g := range groups {
			at, ok := index[g.key()]
			if !ok {
				at, index[g.key()] = len(rows), len(rows)
				rows = append(rows, Difference{Place: g.Place, Backward: g.Backward, Reason: g.Reason, Axes: g.Axes, Op: g.Op})
			}
			if amount := (Amount{g.Kinds, g.Count, g.Bytes, g.Seconds}); side == 0 {
				rows[at].This = amount
			} else if rows[at].Other = amount; !ok && other.File != e.File {
				rows[at].Line = 0 // it is a line of the other input
			}
		}
	}
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(a, b) }
	rows = slices.DeleteFunc(rows, func(d Difference) bool {
		return d.This.Count == d.Other.Count && near(d.This.Bytes, d.Other.Bytes) && near(d.This.Seconds, d.Other.Seconds)
	})
	slices.SortStableFunc(rows, func(a, b Difference) int {
		return cmp.Or(
			cmp.Compare(math.Abs(b.This.Seconds-b.Other.Seconds), math.Abs(a.This.Seconds-a.Other.Seconds)),
			cmp.Compare(math.Abs(b.This.Bytes-b.Other.Bytes), math.Abs(a.This.Bytes-a.Other.Bytes)))
	})
	e.Against = &Comparison{
		File: other.File, Devices: other.Devices, Mesh: other.Mesh, Totals: other.Totals, Fits: other.Memory.Fits,
		Groups: append([]Difference{}, rows...),
	}
	if len(other.UnknownLoops) > 0 {
		e.Notes = append(e.Notes, "In the other layout, a loop that communicates has no constant trip count, and counts as one trip.")
	}
}
