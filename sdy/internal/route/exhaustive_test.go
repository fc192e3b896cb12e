package route

import (
	"math"
	"slices"
	"strings"
)

// A state is a layout on a mesh whose axes have prime sizes, and are named a, b, c and so on.
// It has the axes of each dimension and, last and sorted, the partial ones.
type state [4]string

const partial = len(state{}) - 1

// A world is such a mesh and a rank. It knows nothing of the router.
type world struct {
	sizes []int64
	rank  int
}

func (w world) size(axes string) (n float64) {
	n = 1
	for _, a := range axes {
		n *= float64(w.sizes[a-'a'])
	}
	return n
}

func (w world) counts(s state) (counts [partial]float64) {
	for d := range counts {
		counts[d] = w.size(s[d])
	}
	return counts
}

// tile is the share of the tensor that a device holds.
func (w world) tile(s state) float64 { return 1 / w.size(strings.Join(s[:partial], "")) }

// states lists every layout.
func (w world) states() []state {
	all := []state{{}}
	for i := range w.sizes {
		a := string(rune('a' + i))
		for _, s := range slices.Clone(all) {
			for d := range w.rank {
				for at := range len(s[d]) + 1 {
					next := s
					next[d] = s[d][:at] + a + s[d][at:]
					all = append(all, next)
				}
			}
			s[partial] += a
			all = append(all, s)
		}
	}
	return all
}

// step returns the share of the tensor that a device receives in the one collective from s to next, if there is one.
func (w world) step(s, next state) (share float64, ok bool) {
	var gained, lost []string
	for d := range w.rank {
		if rest, ok := strings.CutPrefix(next[d], s[d]); ok && rest != "" {
			gained = append(gained, rest)
		} else if rest, ok := strings.CutPrefix(s[d], next[d]); ok && rest != "" {
			lost = append(lost, rest)
		} else if s[d] != next[d] {
			return w.tile(s), w.counts(s) == w.counts(next) && s[partial] == next[partial] // collective_permute
		}
	}
	reduced := strings.Map(func(a rune) rune {
		if strings.ContainsRune(next[partial], a) {
			return -1
		}
		return a
	}, s[partial])
	switch {
	case sorted(next[partial], reduced) != s[partial]:
		return 0, false
	case reduced != "" && gained == nil: // all_reduce
		return 2 * (1 - 1/w.size(reduced)) * w.tile(s), lost == nil
	case reduced != "": // reduce_scatter
		return w.tile(s) - w.tile(next), lost == nil && sorted(gained...) == reduced
	case lost == nil: // all_slice
		return 0, true
	case gained == nil: // all_gather
		return w.tile(next) - w.tile(s), true
	}
	return (1 - 1/w.size(lost[0])) * w.tile(s), len(lost) == 1 && slices.Equal(lost, gained) // all_to_all
}

// between lists the layouts that divide every tensor which from and to both divide. A route, which
// serves tensors of all sizes, could not count on the others.
func (w world) between(from, to state) []state {
	return slices.DeleteFunc(w.states(), func(s state) bool {
		for d := range w.rank {
			lcm := w.size(from[d])
			for math.Mod(lcm, w.size(to[d])) != 0 {
				lcm += w.size(from[d])
			}
			if math.Mod(lcm, w.size(s[d])) != 0 {
				return true
			}
		}
		return false
	})
}

// cheapest is the least share that any sequence of steps takes, by Dijkstra's algorithm.
func (w world) cheapest(from, to state) float64 {
	open := w.between(from, to)
	shares := slices.Repeat([]float64{math.Inf(1)}, len(open))
	shares[slices.Index(open, from)] = 0
	for {
		i := slices.Index(shares, slices.Min(shares))
		s, share := open[i], shares[i]
		if s == to {
			return share
		}
		open, shares = slices.Delete(open, i, i+1), slices.Delete(shares, i, i+1)
		for j, next := range open {
			if more, ok := w.step(s, next); ok {
				shares[j] = min(shares[j], share+more)
			}
		}
	}
}

func sorted(axes ...string) string {
	return string(slices.Sorted(slices.Values([]byte(strings.Join(axes, "")))))
}
