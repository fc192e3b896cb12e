package route

import "slices"

// direct takes each atom straight to its place. It slices first and gathers
// last, which keeps tiles small, and gathers an atom that is in the way.
func (w *walk) direct() {
	w.addWanted()
	w.reduce()
	for w.addWanted() || w.moveWanted() || w.gatherUnwanted() || w.gatherMisplaced() {
		if w.share() > w.limit {
			return
		}
	}
	w.permute(w.dims)
	if atoms := w.goalPartial &^ w.partial; atoms != 0 {
		w.partial = w.goalPartial
		w.take(ReplicatedToUnreduced, atoms, nil)
	}
}

// placed counts the leading atoms of dimension d that are as in the goal.
func (w *walk) placed(d int) int {
	has, goal, n := w.dims[d].atoms(), w.goal[d].atoms(), 0
	for n < min(len(has), len(goal)) && has[n] == goal[n] {
		n++
	}
	return n
}

// wanted lists the atoms that dimension d can take next: none while it holds a wrong one.
func (w *walk) wanted(d int) []atom {
	if has, goal := w.dims[d].set, w.goal[d].set; has&^goal != 0 || has == goal || w.placed(d) < has.len() {
		return nil
	}
	return w.goal[d].atoms()[w.dims[d].len():]
}

func (w *walk) addWanted() bool {
	for d := range w.dims {
		for _, a := range w.wanted(d) {
			if w.split.has(a) {
				break
			}
			w.added[d].push(a)
		}
	}
	return w.add()
}

func (w *walk) moveWanted() bool {
	for dst := range w.dims {
		wanted := w.wanted(dst)
		for src := 0; src < len(w.dims) && len(wanted) > 0; src++ {
			if !w.dims[src].has(wanted[0]) {
				continue
			}
			atoms := w.dims[src].atoms()
			if minor := atoms[slices.Index(atoms, wanted[0]):]; len(minor) <= len(wanted) && slices.Equal(minor, wanted[:len(minor)]) {
				w.move(src, dst, len(minor))
				return true
			}
		}
	}
	return false
}

func (w *walk) gatherUnwanted() bool {
	return w.split&^w.goalSplit != 0 && w.gather(func(d int) int {
		atoms := w.dims[d].atoms()
		for len(atoms) > 0 && !w.goalSplit.has(atoms[len(atoms)-1]) {
			atoms = atoms[:len(atoms)-1]
		}
		return len(atoms)
	})
}

// gatherMisplaced clears the dimension whose wrong atoms are the smallest.
func (w *walk) gatherMisplaced() bool {
	best, least := -1, int64(0)
	for d := range w.dims {
		size := int64(1)
		for _, a := range w.dims[d].atoms()[w.placed(d):] {
			size *= w.sizes[a]
		}
		if size > 1 && (best < 0 || size < least) {
			best, least = d, size
		}
	}
	return best >= 0 && w.gather(func(d int) int {
		if d == best {
			return w.placed(d)
		}
		return w.dims[d].len()
	})
}
