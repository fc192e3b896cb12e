package route

import "slices"

// byCounts first gives each dimension enough shards, on whichever atoms. One
// permutation then puts the right atoms in place, and the surplus is gathered.
// No tile on the way is larger than both the first and the last (after Rink et
// al., "Memory-efficient array redistribution through portable collective communication").
func (w *walk) byCounts() {
	w.findMissing()
	w.addAndTrade()
}

// slicingFirst is byCounts with each free atom ahead of the partial ones, whatever order the goal has.
// That takes a permutation, but shrinks what is reduced.
func (w *walk) slicingFirst() {
	w.findMissing()
	for d := range w.added {
		w.added[d] = w.added[d].endingWith(w.partial)
	}
	w.addAndTrade()
}

func (w *walk) addAndTrade() {
	w.add()
	w.reduce()
	for dst := range w.dims {
		for src := 0; src < len(w.dims) && w.lacksAny(dst); src++ {
			w.moveSurplus(src, dst)
		}
	}
	var room [maxAtoms]atom
	spare := room[:0]
	for d := range w.dims {
		for _, a := range w.dims[d].atoms() {
			if !w.goalSplit.has(a) {
				spare = append(spare, a)
			}
		}
	}
	staged := w.changed
	for d := range w.dims {
		staged[d] = w.goal[d]
		// Atoms that the goal lacks come first, so that they can stay where they are.
		for _, among := range [...]set{^w.goalSplit, w.dims[d].set} {
			for _, a := range w.dims[d].atoms() {
				if !among.has(a) || w.count(staged[d].set, a) >= w.count(w.dims[d].set, a) {
					continue
				}
				i := slices.Index(spare, a)
				if i < 0 {
					i = slices.IndexFunc(spare, w.like[a].has)
				}
				staged[d].push(spare[i])
				spare = slices.Delete(spare, i, i+1)
			}
		}
	}
	w.permute(staged)
	w.gather(func(d int) int { return w.goal[d].len() })
}

// lack says how many atoms of the size of like dimension d has yet to get. A surplus is negative.
func (w *walk) lack(d int, like atom) int {
	return w.count(w.goal[d].set, like) - w.count(w.dims[d].set|w.added[d].set, like)
}

func (w *walk) lacksAny(d int) bool {
	return slices.ContainsFunc(w.goal[d].atoms(), func(a atom) bool { return w.lack(d, a) > 0 })
}

// findMissing lists in w.added the goal's partial atoms, and as many of its free ones as
// there are too few of their size, preferably where shards are lacking.
func (w *walk) findMissing() {
	used := w.split
	for _, partial := range [...]bool{true, false} {
		for home := range w.goal {
			for _, a := range w.goal[home].atoms() {
				if used.has(a) || w.partial.has(a) != partial || !partial && w.count(used, a) >= w.count(w.goalSplit, a) {
					continue
				}
				dst := home
				for d := 0; d < len(w.dims) && w.lack(dst, a) <= 0; d++ {
					if w.lack(d, a) > 0 {
						dst = d
					}
				}
				w.added[dst].push(a)
				used |= 1 << a
			}
		}
	}
}

// moveSurplus gives dst the shards that it lacks and src can spare.
func (w *walk) moveSurplus(src, dst int) {
	var leaving set
	for _, a := range slices.Backward(w.dims[src].atoms()) {
		if n := w.count(leaving, a); n < -w.lack(src, a) && n < w.lack(dst, a) {
			leaving |= 1 << a
		}
	}
	if leaving == 0 {
		return
	}
	if reordered := w.dims[src].endingWith(leaving); reordered != w.dims[src] {
		copy(w.changed, w.dims)
		w.changed[src] = reordered
		w.permute(w.changed)
	}
	w.move(src, dst, leaving.len())
}
