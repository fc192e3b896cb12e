// Package solve picks a label for each node of a graph, so that the costs of the nodes'
// labels and of the pairs of labels on the edges add up to little.
//
// A node with at most two neighbours can be removed exactly. In the chain a - b - c, the
// best label of b is known for each pair of labels of a and c, and that table becomes an
// edge a - c. A program is mostly chains and diamonds, so a small core remains. If it is
// tiny, all its labels are tried. Otherwise message passing gives a good start and a lower
// bound. Then each round holds a few random nodes at their labels, which lets all
// others be removed exactly, and so can only improve the answer.
//
// Work is bounded by counts, and the random numbers are seeded, so the answer is deterministic.
package solve

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// A Problem has costs that are finite and not negative.
type Problem struct {
	// Nodes has the cost of each label of each node.
	Nodes [][]float64
	Edges []Edge
}

// An Edge joins two nodes, which may be one. Label i of A and j of B cost Cost[i*len(Nodes[B])+j].
type Edge struct {
	A, B int32
	Cost []float64
}

// An Answer has a label for each node, their cost, and a bound that no cost is below.
type Answer struct {
	Labels      []int32
	Cost, Bound float64
}

// Cost adds up the costs of labels.
func (p *Problem) Cost(labels []int32) (sum float64) {
	for n, costs := range p.Nodes {
		sum += costs[labels[n]]
	}
	for _, e := range p.Edges {
		sum += e.Cost[int(labels[e.A])*len(p.Nodes[e.B])+int(labels[e.B])]
	}
	return sum
}

// An Effort bounds the work on the core: it ends after about so many Steps, or once the
// answer is within a fraction Gap of the bound, or when more rounds gain nothing.
type Effort struct {
	Steps int
	Gap   float64
}

// maxEnumerated is the most combinations of labels for which all are tried.
const maxEnumerated = 1 << 16

// Solve returns an answer that costs no more than start.
func (p *Problem) Solve(start []int32, effort Effort) Answer {
	r := newReduction(p)
	r.removeChains()
	core, nodes := r.core()
	labels := make([]int32, len(nodes))
	for i, n := range nodes {
		labels[i] = start[n]
	}
	inCore := core.solveCore(labels, r.constant, effort)
	a := Answer{Labels: slices.Clone(start), Bound: r.constant + inCore.Bound}
	for i, n := range nodes {
		a.Labels[n] = inCore.Labels[i]
	}
	r.restore(a.Labels)
	a.Cost = p.Cost(a.Labels)
	a.Bound = min(a.Bound, a.Cost)
	return a
}

// solveCore takes the cost of what lies outside the core, as the gap is a fraction of all.
func (p *Problem) solveCore(start []int32, outside float64, effort Effort) Answer {
	best := Answer{Labels: start, Cost: p.Cost(start)}
	combinations, size := 1.0, 0
	for _, costs := range p.Nodes {
		combinations *= float64(len(costs))
	}
	if combinations <= maxEnumerated {
		p.enumerate(&best)
		best.Bound = best.Cost
		return best
	}
	for _, e := range p.Edges {
		size += len(e.Cost)
	}
	m, random := newPassing(p), rand.New(rand.NewPCG(uint64(len(p.Nodes)), uint64(len(p.Edges))))
	labels := make([]int32, len(p.Nodes))
	near := func(low, high float64) bool { return high-low <= effort.Gap*(outside+high) }
	for round, idle := 0, 0; round < max(effort.Steps/size/roundWork, 1) && idle < maxIdle && !near(best.Bound, best.Cost); round++ {
		before := best
		for range passesInRound {
			if bound := m.pass(); !m.decided {
				best.Bound = max(best.Bound, bound)
			}
		}
		m.decode(labels)
		p.polish(labels, best.Labels, random)
		if best.offer(labels, p.Cost(labels)); best.Cost == before.Cost {
			other := slices.Clone(best.Labels)
			p.polish(other, labels, random)
			best.offer(other, p.Cost(other))
		}
		if idle++; !near(best.Cost, before.Cost) || best.Bound-before.Bound > 0.05*(best.Cost-best.Bound) {
			idle = 0
		} else {
			m.decide(labels)
		}
	}
	return best
}

// A round passes messages a few times and polishes, which takes about roundWork steps for each entry of the edges' tables.
const passesInRound, roundWork, maxIdle = 10, 40, 8

// polish improves labels. It holds first the nodes on which a rival agrees, which lets the two swap whole regions.
func (p *Problem) polish(labels, rival []int32, random *rand.Rand) {
	order := random.Perm(len(labels))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(min(labels[a]^rival[a], 1), min(labels[b]^rival[b], 1)) })
	r := newReduction(p)
	r.removeAll(labels, order)
	r.restore(labels)
}

// offer takes labels if they are cheaper.
func (a *Answer) offer(labels []int32, cost float64) {
	if cost < a.Cost {
		a.Labels, a.Cost = slices.Clone(labels), cost
	}
}

// enumerate tries all labels of a problem whose edges go from lower nodes to higher ones.
func (p *Problem) enumerate(best *Answer) {
	ending := make([][]Edge, len(p.Nodes))
	for _, e := range p.Edges {
		ending[e.B] = append(ending[e.B], e)
	}
	labels := make([]int32, len(p.Nodes))
	var try func(n int, sum float64)
	try = func(n int, sum float64) {
		if n == len(labels) {
			best.offer(labels, sum)
			return
		}
		for label, cost := range p.Nodes[n] {
			for _, e := range ending[n] {
				cost += e.Cost[int(labels[e.A])*len(p.Nodes[n])+label]
			}
			if labels[n] = int32(label); sum+cost < best.Cost {
				try(n+1, sum+cost)
			}
		}
	}
	try(0, 0)
}
