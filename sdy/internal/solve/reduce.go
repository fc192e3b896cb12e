package solve

import (
	"math"
	"slices"
)

// A reduction removes the nodes of a problem one by one. It never writes to the problem's tables.
type reduction struct {
	costs    [][]float64
	arcs     [][]arc // by node
	gone     []bool
	removed  []removal
	pending  []int32 // nodes that may have few enough neighbours
	constant float64 // the cost of what is removed, beyond what the others bear
}

// An arc is an edge as one of its nodes sees it. Both arcs of an edge share the table.
type arc struct {
	to    int32
	table *table
	// own and other are how far apart the labels of the two nodes lie in the table.
	own, other int
}

type table struct {
	cost  []float64
	owned bool
}

func (a arc) at(own, other int) float64 { return a.table.cost[own*a.own+other*a.other] }

// A removal has what it takes to find a node's label once its neighbours have theirs.
type removal struct {
	node int32
	arcs []arc
}

func newReduction(p *Problem) *reduction {
	n := len(p.Nodes)
	r := &reduction{costs: make([][]float64, n), arcs: make([][]arc, n), gone: make([]bool, n), removed: make([]removal, 0, n)}
	flat, degrees := slices.Concat(p.Nodes...), make([]int32, n)
	for _, e := range p.Edges {
		degrees[e.A]++
		degrees[e.B]++
	}
	arcs := make([]arc, 2*len(p.Edges))
	for i, costs := range p.Nodes {
		r.costs[i], flat = flat[:len(costs)], flat[len(costs):]
		r.arcs[i], arcs = arcs[:0:degrees[i]], arcs[degrees[i]:]
		r.pending = append(r.pending, int32(n-1-i))
	}
	for _, e := range p.Edges {
		r.join(e.A, e.B, &table{cost: e.Cost})
	}
	return r
}

// join adds an edge whose table has a row for each label of a.
func (r *reduction) join(a, b int32, t *table) {
	rows, columns := len(r.costs[a]), len(r.costs[b])
	switch {
	case a == b:
		for i := range rows {
			r.costs[a][i] += t.cost[i*columns+i]
		}
		return
	case rows == 1 || columns == 1:
		if rows == 1 {
			a = b
		}
		for i, cost := range t.cost {
			r.costs[a][i] += cost
		}
		return
	}
	fresh := arc{b, t, columns, 1}
	if len(r.arcs[b]) < len(r.arcs[a]) { // search the shorter list
		a, b, rows, columns, fresh = b, a, columns, rows, arc{a, t, 1, columns}
	}
	for _, old := range r.arcs[a] {
		if old.to != b {
			continue
		}
		if !old.table.owned {
			*old.table = table{slices.Clone(old.table.cost), true}
		}
		for i := range rows {
			for j := range columns {
				old.table.cost[i*old.own+j*old.other] += fresh.at(i, j)
			}
		}
		return
	}
	r.arcs[a], r.arcs[b] = append(r.arcs[a], fresh), append(r.arcs[b], arc{a, t, fresh.other, fresh.own})
}

// detach takes node n out of the graph, and returns its arcs.
func (r *reduction) detach(n int32) []arc {
	r.gone[n] = true
	for _, a := range r.arcs[n] {
		list := r.arcs[a.to]
		i := len(list) - 1
		for list[i].to != n {
			i--
		}
		list[i] = list[len(list)-1]
		r.arcs[a.to], r.pending = list[:len(list)-1], append(r.pending, a.to)
	}
	return r.arcs[n]
}

// removeChains removes nodes with at most two neighbours, for as long as there are any.
func (r *reduction) removeChains() {
	for len(r.pending) > 0 {
		n := r.pending[len(r.pending)-1]
		if r.pending = r.pending[:len(r.pending)-1]; !r.gone[n] && len(r.arcs[n]) <= 2 {
			r.remove(n)
		}
	}
}

func (r *reduction) remove(n int32) {
	arcs, costs := r.detach(n), r.costs[n]
	r.removed = append(r.removed, removal{n, arcs})
	if len(arcs) == 0 {
		r.constant += slices.Min(costs)
		return
	}
	a, rows := arcs[0], len(r.costs[arcs[0].to])
	if len(arcs) == 1 {
		for i := range rows {
			least := math.Inf(1)
			for k, cost := range costs {
				if cost += a.at(k, i); cost < least {
					least = cost
				}
			}
			r.costs[a.to][i] += least
		}
		return
	}
	b := arcs[1]
	columns := len(r.costs[b.to])
	second, joined := b.table.cost, make([]float64, rows*columns)
	if b.other != 1 {
		second = transposed(second, columns)
	}
	var room [64]float64
	for i := range rows {
		through := room[:0]
		for k, cost := range costs {
			through = append(through, cost+a.at(k, i))
		}
		leastOfColumns(joined[i*columns:][:columns], second, through)
	}
	r.join(a.to, b.to, &table{joined, true})
}

func transposed(cost []float64, rows int) []float64 {
	out, columns := make([]float64, len(cost)), len(cost)/rows
	for i := range rows {
		for j, v := range cost[i*columns:][:columns] {
			out[j*rows+i] = v
		}
	}
	return out
}

// removeAll removes every node. Where none can go exactly, it holds the next of order at its label.
func (r *reduction) removeAll(labels []int32, order []int) {
	for r.removeChains(); len(order) > 0; r.removeChains() {
		n := int32(order[0])
		if order = order[1:]; r.gone[n] {
			continue
		}
		for _, a := range r.detach(n) {
			for i := range r.costs[a.to] {
				r.costs[a.to][i] += a.at(int(labels[n]), i)
			}
		}
	}
}

// restore gives the removed nodes their best labels, given those of the others. A tie keeps the label.
func (r *reduction) restore(labels []int32) {
	for _, at := range slices.Backward(r.removed) {
		costOf := func(label int) float64 {
			cost := r.costs[at.node][label]
			for _, a := range at.arcs {
				cost += a.at(label, int(labels[a.to]))
			}
			return cost
		}
		least := costOf(int(labels[at.node]))
		for label := range r.costs[at.node] {
			if cost := costOf(label); cost < least*(1-1e-13) {
				least, labels[at.node] = cost, int32(label)
			}
		}
	}
}

// core returns what is left as a problem whose edges go from lower nodes to higher ones, and the nodes that it stands for.
func (r *reduction) core() (p *Problem, nodes []int32) {
	p = &Problem{}
	// Depth first, so that messages travel far in one pass.
	index, seen := make([]int32, len(r.costs)), slices.Clone(r.gone)
	for root := range seen {
		for stack := []int32{int32(root)}; len(stack) > 0; {
			n := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; seen[n] {
				continue
			}
			seen[n], index[n], nodes, p.Nodes = true, int32(len(nodes)), append(nodes, n), append(p.Nodes, r.costs[n])
			for _, a := range r.arcs[n] {
				stack = append(stack, a.to)
			}
		}
	}
	for _, n := range nodes {
		for _, a := range r.arcs[n] {
			if cost := a.table.cost; index[n] < index[a.to] {
				if a.other != 1 {
					cost = transposed(cost, len(r.costs[a.to]))
				}
				p.Edges = append(p.Edges, Edge{index[n], index[a.to], cost})
			}
		}
	}
	return p, nodes
}
