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
	belief, shifted   []float64 // scratch
}

// passMessages improves best, and sets its bound. The edges go from lower nodes to higher ones.
func (p *Problem) passMessages(best *Answer, rounds int) {
	m := passing{Problem: p, forward: make([][]int, len(p.Nodes)), backward: make([][]int, len(p.Nodes))}
	for i, e := range p.Edges {
		m.forward[e.A], m.backward[e.B] = append(m.forward[e.A], i), append(m.backward[e.B], i)
		m.toA, m.toB = append(m.toA, make([]float64, len(p.Nodes[e.A]))), append(m.toB, make([]float64, len(p.Nodes[e.B])))
	}
	labels := make([]int32, len(p.Nodes))
	for range rounds {
		for n := range p.Nodes {
			m.send(n, true)
		}
		var bound float64
		for n := range slices.Backward(p.Nodes) {
			bound += m.send(n, false)
		}
		m.decode(labels)
		best.offer(labels, p.Cost(labels))
		stalled := bound-best.Bound < 1e-3*(best.Cost-bound)
		if best.Bound = max(best.Bound, bound); stalled || near(best.Bound, best.Cost) {
			return
		}
	}
}

// send updates the messages from node n in one direction, and returns what it took out of them.
func (m *passing) send(n int, forward bool) (taken float64) {
	m.belief = append(m.belief[:0], m.Nodes[n]...)
	for _, e := range m.forward[n] {
		add(m.belief, m.toA[e])
	}
	for _, e := range m.backward[n] {
		add(m.belief, m.toB[e])
	}
	taken = normalize(m.belief)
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
		own, other := 1, len(m.shifted)
		if forward {
			own, other = len(out[e]), 1
		}
		for j := range out[e] {
			least, costs := math.Inf(1), m.Edges[e].Cost[j*other:]
			for i, s := range m.shifted {
				if s += costs[i*own]; s < least {
					least = s
				}
			}
			out[e][j] = least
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
	least = slices.Min(costs)
	for i := range costs {
		costs[i] -= least
	}
	return least
}
