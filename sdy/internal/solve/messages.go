package solve

import (
	"math"
	"slices"
)

// A passing is sequential tree-reweighted message passing (Kolmogorov, 2006). Going through the
// nodes in order, each tells its later neighbours what each of their labels would cost it,
// and then the same backwards. A node shares its own belief among the chains that pass through
// it, so that the least costs of those chains add up to a lower bound.
type passing struct {
	*Problem
	forward, backward [][]int // by node: the edges to later nodes, and to earlier ones
	toA, toB          [][]float64
	// decided says that some node is held at a label, so that bounds are no longer those of the problem.
	decided         bool
	belief, shifted []float64 // scratch
}

// newPassing takes a problem whose edges go from lower nodes to higher ones.
func newPassing(p *Problem) *passing {
	m := &passing{Problem: &Problem{slices.Clone(p.Nodes), p.Edges}, forward: make([][]int, len(p.Nodes)), backward: make([][]int, len(p.Nodes))}
	for i, e := range p.Edges {
		m.forward[e.A], m.backward[e.B] = append(m.forward[e.A], i), append(m.backward[e.B], i)
		m.toA, m.toB = append(m.toA, make([]float64, len(p.Nodes[e.A]))), append(m.toB, make([]float64, len(p.Nodes[e.B])))
	}
	return m
}

// pass sends all messages forwards and then backwards, and returns a lower bound.
func (m *passing) pass() (bound float64) {
	for n := range m.Nodes {
		m.send(n, true)
	}
	for n := range slices.Backward(m.Nodes) {
		bound += m.send(n, false)
	}
	return bound
}

// believe sets belief to what each label of node n seems to cost beyond the cheapest, whose cost it returns.
func (m *passing) believe(n int) float64 {
	m.belief = append(m.belief[:0], m.Nodes[n]...)
	for _, e := range m.forward[n] {
		add(m.belief, m.toA[e])
	}
	for _, e := range m.backward[n] {
		add(m.belief, m.toB[e])
	}
	return normalize(m.belief)
}

// decide holds one node at its label. Where two answers are equally good, as when two mesh axes can
// trade places, messages cannot choose, and decoding mixes both. So it takes the node for which
// a second label is as good and the others are the worst. Its choice then spreads.
func (m *passing) decide(labels []int32) {
	chosen, weight := -1, 0.0
	for n := range m.Nodes {
		m.believe(n)
		own := m.belief[labels[n]]
		slices.Sort(m.belief)
		if typical := m.belief[len(m.belief)/2]; len(m.belief) > 2 && typical > weight && max(own, m.belief[1]) < typical/20 {
			chosen, weight = n, typical
		}
	}
	if chosen < 0 {
		return
	}
	m.Nodes[chosen], m.decided = slices.Clone(m.Nodes[chosen]), true
	for label := range m.Nodes[chosen] {
		if int32(label) != labels[chosen] {
			m.Nodes[chosen][label] += 100 * weight
		}
	}
}

// send updates the messages from node n in one direction, and returns what it took out of them.
func (m *passing) send(n int, forward bool) (taken float64) {
	taken = m.believe(n)
	share := 1 / float64(max(len(m.forward[n]), len(m.backward[n]), 1))
	edges, in, out := m.backward[n], m.toB, m.toA
	if forward {
		edges, in, out = m.forward[n], m.toA, m.toB
	}
	for _, e := range edges {
		m.shifted = m.shifted[:0]
		for i, b := range m.belief {
			m.shifted = append(m.shifted, share*b-in[e][i])
		}
		if forward {
			leastOfColumns(out[e], m.Edges[e].Cost, m.shifted)
		} else {
			leastOfRows(out[e], m.Edges[e].Cost, m.shifted)
		}
		taken += normalize(out[e])
	}
	return taken
}

// decode gives each node in turn the label that suits the earlier nodes' labels and the later ones' messages.
func (m *passing) decode(labels []int32) {
	for n, costs := range m.Nodes {
		m.belief = append(m.belief[:0], costs...)
		for _, e := range m.forward[n] {
			add(m.belief, m.toA[e])
		}
		for _, e := range m.backward[n] {
			add(m.belief, m.Edges[e].Cost[int(labels[m.Edges[e].A])*len(costs):])
		}
		labels[n] = int32(slices.Index(m.belief, slices.Min(m.belief)))
	}
}

func add(sums, more []float64) {
	for i := range sums {
		sums[i] += more[i]
	}
}

func normalize(costs []float64) (least float64) {
	least = costs[0]
	for _, v := range costs {
		if v < least {
			least = v
		}
	}
	for i := range costs {
		costs[i] -= least
	}
	return least
}

// leastOfRows sets least[i] to the least of table[i][j] + more[j].
func leastOfRows(least, table, more []float64) {
	for i := range least {
		row, low := table[i*len(more):][:len(more)], math.Inf(1)
		for j, v := range more {
			if v += row[j]; v < low {
				low = v
			}
		}
		least[i] = low
	}
}

// leastOfColumns sets least[j] to the least of table[i][j] + more[i]. No entry of table is negative.
func leastOfColumns(least, table, more []float64) {
	worst := math.Inf(1)
	for j := range least {
		least[j] = worst
	}
	for i, v := range more {
		if v >= worst {
			continue
		}
		worst = math.Inf(-1)
		for j, entry := range table[i*len(least):][:len(least)] {
			low := least[j]
			if entry += v; entry < low {
				low, least[j] = entry, entry
			}
			if low > worst {
				worst = low
			}
		}
	}
}
