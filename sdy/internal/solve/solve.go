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

// maxEnumerated is the most combinations of labels for which all are tried.
const maxEnumerated = 1 << 16

// Solve returns an answer that costs no more than start. effort is about how many
// times it may go over the core; it stops sooner once that gains nothing.
func (p *Problem) Solve(start []int32, effort int) Answer {
	r := newReduction(p)
	r.removeChains()
	core, nodes := r.core()
	labels := make([]int32, len(nodes))
	for i, n := range nodes {
		labels[i] = start[n]
	}
	inCore := core.solveCore(labels, effort)
	a := Answer{Labels: slices.Clone(start), Bound: r.constant + inCore.Bound}
	for i, n := range nodes {
		a.Labels[n] = inCore.Labels[i]
	}
	r.restore(a.Labels)
	a.Cost = p.Cost(a.Labels)
	a.Bound = min(a.Bound, a.Cost)
	return a
}

func (p *Problem) solveCore(start []int32, effort int) Answer {
	best := Answer{Labels: start, Cost: p.Cost(start)}
	combinations := 1.0
	for _, costs := range p.Nodes {
		combinations *= float64(len(costs))
	}
	if combinations <= maxEnumerated {
		p.enumerate(&best)
		best.Bound = best.Cost
		return best
	}
	p.passMessages(&best, 4*effort)
	random := rand.New(rand.NewPCG(uint64(len(p.Nodes)), uint64(len(p.Edges))))
	for round, idle := 0, 0; round < effort && idle < 2+effort/4 && !near(best.Bound, best.Cost); round++ {
		r, labels := newReduction(p), slices.Clone(best.Labels)
		r.removeAll(labels, random)
		r.restore(labels)
		if idle++; best.offer(labels, p.Cost(labels)) {
			idle = 0
		}
	}
	return best
}

// near reports whether the gap between two costs is no more than rounding.
func near(low, high float64) bool { return high-low <= 1e-9*high }

// offer takes labels if they are cheaper, and reports whether by more than rounding.
func (a *Answer) offer(labels []int32, cost float64) bool {
	gain := !near(cost, a.Cost)
	if cost < a.Cost {
		a.Labels, a.Cost = slices.Clone(labels), cost
	}
	return gain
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
