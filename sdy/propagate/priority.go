package propagate

import (
	"iter"
	"maps"
	"slices"

	"github.com/shardwright/shardwright/sdy"
)

// priorityRounds yields once for each user priority, from 0 up, with the
// dimensions of that priority in place.
//
// Until its round, a dimension is closed and empty, and its axes count as
// replicated. So it neither spreads nor is overridden.
func (g *graph) priorityRounds() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		type waiting struct {
			at      slot
			written *sdy.Sharding
		}
		rounds := map[int64][]waiting{0: nil}
		for at, s := range g.shardings {
			first := true
			for d := range s.Rank() {
				if dim := s.Dim(d); dim.Priority > 0 && !g.isBoundaryView(slot(at)) {
					if rounds[dim.Priority] = append(rounds[dim.Priority], waiting{slot(at), s}); first {
						rounds[0], first = append(rounds[0], waiting{slot(at), s}), false
					}
				}
			}
		}
		for _, priority := range slices.Sorted(maps.Keys(rounds)) {
			for _, w := range rounds[priority] {
				g.assign(w.at, g.reveal(g.shardings[w.at], w.written, priority), nil, nil)
			}
			if !yield(priority) {
				return
			}
		}
	}
}

// isBoundaryView reports whether a slot is the view of a manual computation's sharding that no value has.
func (g *graph) isBoundaryView(at slot) bool {
	return g.tied[at] && g.ties[at].boundary != nil && g.ties[at].boundary.extra == at
}

// reveal returns s with the written dimensions of one priority, and with later ones hidden.
func (g *graph) reveal(s, written *sdy.Sharding, priority int64) *sdy.Sharding {
	spec, reserved := s.Spec(), written.Replicated()
	for d := range spec.Dims {
		switch dim := written.Dim(d); {
		case dim.Priority == priority:
			spec.Dims[d] = sdy.Dim{Axes: dim.Axes, Open: dim.Open}
		case dim.Priority > priority:
			spec.Dims[d], reserved = sdy.Dim{}, append(reserved, dim.Axes...)
		}
	}
	spec.Replicated = g.meshOf(s).Union(reserved)
	return sdy.NewSharding(g.m.Context(), spec)
}
