package route

import (
	"slices"

	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
)

// A walk builds a route. It works on atoms: sub-axes of prime size, any two of
// which are equal or disjoint.
type walk struct {
	Route
	ls *layout.Table
	at *layout.Layout

	mesh, goalMesh       *sdy.Mesh
	dims, goal           [][]sdy.Axis
	partial, goalPartial []sdy.Axis
	by                   sdy.Reduction
}

func newWalk(ls *layout.Table, rank int, from, to *layout.Layout) (*walk, bool) {
	w := &walk{ls: ls, at: from, mesh: layout.MeshOf(from, to), goalMesh: layout.MeshOf(to, from), by: from.Reduction()}
	if len(from.Partial()) == 0 {
		w.by = to.Reduction()
	}
	lists, ok := w.mesh.Refine(slices.Concat(from.Dims(rank), to.Dims(rank), [][]sdy.Axis{from.Partial(), to.Partial()})...)
	if !ok {
		return nil, false
	}
	for i, axes := range lists {
		lists[i] = nil
		for _, a := range axes {
			lists[i] = appendPrimeParts(lists[i], w.mesh, a)
		}
	}
	w.dims, w.goal, w.partial, w.goalPartial = lists[:rank], lists[rank:2*rank], lists[2*rank], lists[2*rank+1]
	return w, true
}

func appendPrimeParts(parts []sdy.Axis, mesh *sdy.Mesh, a sdy.Axis) []sdy.Axis {
	for p := int64(2); p*p <= mesh.AxisSize(a); {
		if mesh.AxisSize(a)%p != 0 {
			p++
			continue
		}
		var major sdy.Axis
		major, a = mesh.Split(a, p)
		parts = append(parts, major)
	}
	return append(parts, a)
}

// take records a step that the walk's state already reflects.
func (w *walk) take(s Step) {
	for d, axes := range s.PerDim {
		s.PerDim[d] = w.mesh.Merge(axes)
	}
	s.Axes, s.Move.Axes = w.mesh.Union(s.Axes), w.mesh.Merge(s.Move.Axes)
	s.From, s.To = w.at, w.ls.Make(w.mesh, w.dims, w.partial, w.by)
	w.at, w.Steps = s.To, append(w.Steps, s)
}

// split adds minor atoms to dimensions: free ones by slicing, and partial ones
// by a reduction that scatters. It reports whether there were any.
func (w *walk) split(added [][]sdy.Axis) bool {
	before := len(w.Steps)
	for reduces := false; slices.ContainsFunc(added, nonEmpty); reduces = !reduces {
		run := make([][]sdy.Axis, len(added))
		for d, atoms := range added {
			n := 0
			for n < len(atoms) && slices.Contains(w.partial, atoms[n]) == reduces {
				n++
			}
			run[d], added[d] = atoms[:n], atoms[n:]
			w.dims[d] = slices.Concat(w.dims[d], run[d])
		}
		switch all := slices.Concat(run...); {
		case len(all) == 0:
		case reduces:
			w.partial = without(w.partial, all)
			w.take(Step{Kind: ReduceScatter, PerDim: run})
		default:
			w.take(Step{Kind: AllSlice, PerDim: run})
		}
	}
	return len(w.Steps) > before
}

// reduce combines the partial values that the goal does not keep.
func (w *walk) reduce() {
	if atoms := without(w.partial, w.goalPartial); len(atoms) > 0 {
		w.partial = without(w.partial, atoms)
		w.take(Step{Kind: AllReduce, Axes: atoms})
	}
}

// move takes the n minor atoms of one dimension to another.
func (w *walk) move(src, dst, n int) {
	keep := len(w.dims[src]) - n
	atoms := w.dims[src][keep:]
	w.dims[src], w.dims[dst] = w.dims[src][:keep], slices.Concat(w.dims[dst], atoms)
	w.take(Step{Kind: AllToAll, Move: sdy.Move{Axes: atoms, Src: int64(src), Dst: int64(dst)}})
}

// gather cuts each dimension to keep(d) atoms, and reports whether that changed any.
func (w *walk) gather(keep func(d int) int) bool {
	lost := make([][]sdy.Axis, len(w.dims))
	for d, atoms := range w.dims {
		n := keep(d)
		w.dims[d], lost[d] = atoms[:n], atoms[n:]
	}
	switch all := slices.Concat(lost...); {
	case len(all) == 0:
		return false
	case len(without(all, w.goalPartial)) == 0 && w.by == sdy.Sum:
		w.partial = slices.Concat(w.partial, all)
		w.take(Step{Kind: ShardedToUnreduced, PerDim: lost})
	default:
		w.take(Step{Kind: AllGather, PerDim: lost})
	}
	return true
}

// permute moves whole tiles so that the dimensions have the given atoms, on the goal's mesh.
func (w *walk) permute(dims [][]sdy.Axis) {
	if w.mesh == w.goalMesh && slices.EqualFunc(dims, w.dims, slices.Equal) {
		return
	}
	w.dims, w.mesh = dims, w.goalMesh
	if w.at != nil {
		w.take(Step{Kind: Permute})
	}
}

func nonEmpty(axes []sdy.Axis) bool { return len(axes) > 0 }

// without returns a new list of the atoms that are not in removed.
func without(atoms, removed []sdy.Axis) []sdy.Axis {
	return slices.DeleteFunc(slices.Clone(atoms), func(a sdy.Axis) bool { return slices.Contains(removed, a) })
}
