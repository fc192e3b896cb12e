package route

import (
	"slices"

	"github.com/shardwright/shardwright/sdy"
)

// byCounts first gives each dimension enough shards, on whichever atoms. One
// permutation then puts the right atoms in place, and the surplus is gathered.
// No tile on the way is larger than both the first and the last (after Rink et
// al., "Memory-efficient array redistribution through portable collective communication").
func (w *walk) byCounts() {
	w.splitMissing()
	w.reduce()
	for dst := range w.dims {
		for src := range w.dims {
			w.moveSurplus(src, dst)
		}
	}
	goalAtoms := slices.Concat(w.goal...)
	spare := without(slices.Concat(w.dims...), goalAtoms)
	staged := make([][]sdy.Axis, len(w.dims))
	for d, atoms := range w.dims {
		staged[d] = slices.Clone(w.goal[d])
		// Atoms that the goal lacks come first, so that they can stay where they are.
		for _, a := range slices.Concat(without(atoms, goalAtoms), atoms) {
			if w.count(staged[d], a) < w.count(atoms, a) {
				i := slices.Index(spare, a)
				if i < 0 {
					i = slices.IndexFunc(spare, func(b sdy.Axis) bool { return w.mesh.AxisSize(b) == w.mesh.AxisSize(a) })
				}
				staged[d] = append(staged[d], spare[i])
				spare = slices.Delete(spare, i, i+1)
			}
		}
	}
	w.permute(staged)
	w.gather(func(d int) int { return len(w.goal[d]) })
}

// count says how many atoms have the size of like.
func (w *walk) count(atoms []sdy.Axis, like sdy.Axis) (n int) {
	for _, a := range atoms {
		if w.mesh.AxisSize(a) == w.mesh.AxisSize(like) {
			n++
		}
	}
	return n
}

// splitMissing adds the goal's partial atoms, and as many of its free ones as
// there are too few of their size, preferably where shards are lacking.
func (w *walk) splitMissing() {
	added, used, goalAtoms := make([][]sdy.Axis, len(w.dims)), slices.Concat(w.dims...), slices.Concat(w.goal...)
	lacks := func(d int, a sdy.Axis) bool {
		return w.count(w.dims[d], a)+w.count(added[d], a) < w.count(w.goal[d], a)
	}
	for _, partial := range []bool{true, false} {
		for home, atoms := range w.goal {
			for _, a := range without(atoms, used) {
				if slices.Contains(w.partial, a) != partial || !partial && w.count(used, a) >= w.count(goalAtoms, a) {
					continue
				}
				dst := home
				for d := 0; d < len(added) && !lacks(dst, a); d++ {
					if lacks(d, a) {
						dst = d
					}
				}
				added[dst], used = append(added[dst], a), append(used, a)
			}
		}
	}
	w.split(added)
}

// moveSurplus gives dst the shards that it lacks and src can spare.
func (w *walk) moveSurplus(src, dst int) {
	var stay, leave []sdy.Axis
	for _, a := range slices.Backward(w.dims[src]) {
		if n := w.count(leave, a); n < w.count(w.dims[src], a)-w.count(w.goal[src], a) && n < w.count(w.goal[dst], a)-w.count(w.dims[dst], a) {
			leave = slices.Insert(leave, 0, a)
		} else {
			stay = slices.Insert(stay, 0, a)
		}
	}
	if len(leave) == 0 {
		return
	}
	if reordered := slices.Concat(stay, leave); !slices.Equal(reordered, w.dims[src]) {
		staged := slices.Clone(w.dims)
		staged[src] = reordered
		w.permute(staged)
	}
	w.move(src, dst, len(leave))
}
