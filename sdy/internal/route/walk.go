package route

import (
	"slices"

	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
)

// A walk follows one route, and adds up its rate. Most routes are only priced, so it spells their steps only if asked to.
type walk struct {
	*basis
	router *Router
	Route
	length int
	limit  float32 // the share past which it may give up
	spells bool
	at     *layout.Layout // kept up only if it spells

	mesh, goalMesh       *sdy.Mesh
	dims, goal           []list
	split, goalSplit     set // the atoms of all dimensions, as of the last step
	partial, goalPartial set
	by                   sdy.Reduction

	changed, added []list // scratch, by dimension
}

// start sets w up, in the storage that it has, to go from one layout to another.
func (w *walk) start(from, to *layout.Layout, a, b placement, rank int, spells bool) {
	filled := func(room, lists []list) []list {
		room = slices.Grow(room[:0], rank)[:rank]
		clear(room[copy(room, lists):])
		return room
	}
	w.basis, w.Route, w.length, w.spells, w.at = a.basis, Route{}, 0, spells, from
	w.mesh, w.goalMesh = layout.MeshOf(from, to), layout.MeshOf(to, from)
	w.dims, w.goal, w.changed, w.added = filled(w.dims, a.dims), filled(w.goal, b.dims), filled(w.changed, nil), filled(w.added, nil)
	w.split, w.goalSplit, w.partial, w.goalPartial = unionOf(a.dims), unionOf(b.dims), a.partial, b.partial
	if w.by = from.Reduction(); a.partial == 0 {
		w.by = to.Reduction()
	}
}

// take records a step along some atoms, which the walk's lists already reflect. perDim may be nil.
func (w *walk) take(kind Kind, along set, perDim []list) {
	k := stepKind{mesh: w.mesh, along: along, kind: kind}
	if kind == ReduceScatter {
		k.severalDims = !slices.ContainsFunc(perDim, func(l list) bool { return l.set == along })
	} else if kind == Permute {
		w.mesh = w.goalMesh
	}
	w.rate.add(w.router.rateIn(w.basis, k), w.size(w.split))
	w.split, w.length = unionOf(w.dims), w.length+1
	if !w.spells {
		return
	}
	s := Step{Kind: kind, From: w.at, To: w.router.layouts.Make(w.mesh, w.spellEach(w.dims), w.spellSet(w.partial), w.by)}
	if perDim != nil {
		s.PerDim = w.spellEach(perDim)
	} else if kind == AllReduce || kind == ReplicatedToUnreduced {
		s.Axes = w.spellSet(along)
	}
	w.at, w.Steps = s.To, append(w.Steps, s)
}

// add gives the dimensions the minor atoms of w.added, which it empties: free ones by slicing,
// and partial ones by a reduction that scatters. It reports whether there were any.
func (w *walk) add() bool {
	before := w.length
	for reduces := false; unionOf(w.added) != 0; reduces = !reduces {
		for d := range w.added {
			atoms, n := w.added[d].atoms(), 0
			for n < len(atoms) && w.partial.has(atoms[n]) == reduces {
				n++
			}
			w.dims[d].push(atoms[:n]...)
			rest := w.added[d].cut(n)
			w.changed[d], w.added[d] = w.added[d], rest
		}
		switch all := unionOf(w.changed); {
		case all == 0:
		case reduces:
			w.partial &^= all
			w.take(ReduceScatter, all, w.changed)
		default:
			w.take(AllSlice, all, w.changed)
		}
	}
	return w.length > before
}

// reduce combines the partial values that the goal does not keep.
func (w *walk) reduce() {
	if atoms := w.partial &^ w.goalPartial; atoms != 0 {
		w.partial &^= atoms
		w.take(AllReduce, atoms, nil)
	}
}

// move takes the n minor atoms of one dimension to another.
func (w *walk) move(src, dst, n int) {
	moved := w.dims[src].cut(w.dims[src].len() - n)
	w.dims[dst].push(moved.atoms()...)
	if w.take(AllToAll, moved.set, nil); w.spells {
		w.Steps[len(w.Steps)-1].Move = sdy.Move{Axes: w.spell(moved), Src: int64(src), Dst: int64(dst)}
	}
}

// gather cuts each dimension to keep(d) atoms, and reports whether that changed any.
func (w *walk) gather(keep func(d int) int) bool {
	for d := range w.dims {
		w.changed[d] = w.dims[d].cut(keep(d))
	}
	switch all := unionOf(w.changed); {
	case all == 0:
		return false
	case all&^w.goalPartial == 0 && w.by == sdy.Sum:
		w.partial |= all
		w.take(ShardedToUnreduced, all, w.changed)
	default:
		w.take(AllGather, all, w.changed)
	}
	return true
}

// permute moves whole tiles so that the dimensions have the given atoms, on the goal's mesh.
func (w *walk) permute(dims []list) {
	if w.mesh == w.goalMesh && slices.Equal(dims, w.dims) {
		return
	}
	if copy(w.dims, dims); w.split|w.partial == 0 {
		w.mesh = w.goalMesh
	} else {
		w.take(Permute, w.split|unionOf(dims), nil)
	}
}
