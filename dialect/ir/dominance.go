package ir

import "slices"

// A flowGraph has the branches of a region, between blocks that are numbered by their place in it.
type flowGraph struct{ succs, preds [][]int }

func newFlowGraph(r Region) flowGraph {
	blocks := r.data().blocks
	place := make(map[int32]int, len(blocks))
	for i, id := range blocks {
		place[id] = i
	}
	g := flowGraph{make([][]int, len(blocks)), make([][]int, len(blocks))}
	room := make([]int, 4*len(blocks)) // few blocks have more than two of either
	for i := range blocks {
		g.succs[i], g.preds[i] = room[4*i:4*i:4*i+2], room[4*i+2:4*i+2:4*i+4]
	}
	for i, id := range blocks {
		for _, to := range r.m.successors[r.m.blocks.at(id).last] {
			if k, ok := place[to]; ok {
				g.succs[i], g.preds[k] = append(g.succs[i], k), append(g.preds[k], i)
			}
		}
	}
	return g
}

// dominatorTree lists the blocks that each block immediately dominates, and
// those that the entry does not reach. It refines a guess in reverse postorder
// until nothing changes (Cooper, Harvey and Kennedy).
func (g flowGraph) dominatorTree() (children [][]int, unreachable []int) {
	var postorder []int
	rank := make([]int, len(g.succs)) // place in postorder plus one; -1 while being visited
	var visit func(b int)
	visit = func(b int) {
		rank[b] = -1
		for _, next := range g.succs[b] {
			if rank[next] == 0 {
				visit(next)
			}
		}
		postorder = append(postorder, b)
		rank[b] = len(postorder)
	}
	visit(0)

	parent := slices.Repeat([]int{-1}, len(rank))
	parent[0] = 0
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(postorder[:len(postorder)-1]) {
			common := -1
			for _, pred := range g.preds[b] {
				if parent[pred] < 0 {
					continue
				}
				for common >= 0 && common != pred {
					if rank[common] < rank[pred] {
						common = parent[common]
					} else {
						pred = parent[pred]
					}
				}
				common = pred
			}
			changed = changed || parent[b] != common
			parent[b] = common
		}
	}
	children = make([][]int, len(rank))
	for b := 1; b < len(rank); b++ {
		if parent[b] < 0 {
			unreachable = append(unreachable, b)
		} else {
			children[parent[b]] = append(children[parent[b]], b)
		}
	}
	return children, unreachable
}

// DominatorTree lists, for each block of r by its index, the blocks that it
// immediately dominates. A block that the entry does not reach is in no list.
func (r Region) DominatorTree() [][]int {
	if r.NumBlocks() <= 1 {
		return make([][]int, r.NumBlocks())
	}
	children, _ := newFlowGraph(r).dominatorTree()
	return children
}
