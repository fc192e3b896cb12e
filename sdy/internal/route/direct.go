package route

import (
	"slices"

	"github.com/shardwright/shardwright/sdy"
)

// direct takes each atom straight to its place. It slices first and gathers
// last, which keeps tiles small, and gathers an atom that is in the way.
func (w *walk) direct() {
	w.splitWanted()
	w.reduce()
	for w.splitWanted() || w.moveWanted() || w.gatherUnwanted() || w.gatherMisplaced() {
	}
	w.permute(w.dims)
	if atoms := without(w.goalPartial, w.partial); len(atoms) > 0 {
		w.partial = w.goalPartial
		w.take(Step{Kind: ReplicatedToUnreduced, Axes: atoms})
	}
}

// placed counts the leading atoms of dimension d that are as in the goal.
func (w *walk) placed(d int) int {
	n := 0
	for n < min(len(w.dims[d]), len(w.goal[d])) && w.dims[d][n] == w.goal[d][n] {
		n++
	}
	return n
}

// wanted lists the atoms that dimension d can take next: none while it holds a wrong one.
func (w *walk) wanted(d int) []sdy.Axis {
	if n := w.placed(d); n == len(w.dims[d]) {
		return w.goal[d][n:]
	}
	return nil
}

func (w *walk) splitWanted() bool {
	used, added := slices.Concat(w.dims...), make([][]sdy.Axis, len(w.dims))
	for d := range added {
		for _, a := range w.wanted(d) {
			if slices.Contains(used, a) {
				break
			}
			added[d] = append(added[d], a)
		}
	}
	return w.split(added)
}

func (w *walk) moveWanted() bool {
	for dst := range w.dims {
		wanted := w.wanted(dst)
		for src, atoms := range w.dims {
			for n := min(len(wanted), len(atoms)); n > 0; n-- {
				if slices.Equal(atoms[len(atoms)-n:], wanted[:n]) {
					w.move(src, dst, n)
					return true
				}
			}
		}
	}
	return false
}

func (w *walk) gatherUnwanted() bool {
	all := slices.Concat(w.goal...)
	return w.gather(func(d int) int {
		n := len(w.dims[d])
		for n > 0 && !slices.Contains(all, w.dims[d][n-1]) {
			n--
		}
		return n
	})
}

// gatherMisplaced clears the dimension whose wrong atoms are the smallest.
func (w *walk) gatherMisplaced() bool {
	best, least := -1, int64(0)
	for d, atoms := range w.dims {
		if size := w.mesh.Size(atoms[w.placed(d):]); size > 1 && (best < 0 || size < least) {
			best, least = d, size
		}
	}
	return w.gather(func(d int) int {
		if d == best {
			return w.placed(d)
		}
		return len(w.dims[d])
	})
}
