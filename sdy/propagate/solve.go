package propagate

import (
	"context"

	"github.com/shardwright/shardwright/sdy"
)

// A solver is the state of the worklist.
//
// A sweep visits the nodes in program order. After each, it first returns to the
// earlier nodes that the change concerns, the latest concerned first.
type solver struct {
	stepper
	modes [numClasses]mode
	// settled is, by node, the mode in which it has nothing more to say, or 0.
	settled []mode
	queued  []bool // by node: whether stack has it
	stack   []int32
	cursor  int32 // the nodes from here on are still to come in this sweep
	current int32 // the node being visited, or -1
	again   bool  // a node that was visited may have more to say
}

// plainSweeps is how often a node that unsettles itself waits for the next sweep.
// After that it is revisited at once, which keeps the time linear.
const plainSweeps = 3

func (g *graph) solve(ctx context.Context) error {
	g.stepper = stepper{module: g.m}
	g.settled, g.queued, g.current = make([]mode, len(g.nodes)), make([]bool, len(g.nodes)), -1
	if g.opts.Provenance != nil {
		g.trace = newTrace(g)
	}
	for range g.priorityRounds() {
		for phase := range numPhases {
			g.modes = modesIn(phase)
			g.visitExits()
			for sweeps := 0; sweeps == 0 || g.again; sweeps++ {
				if err := g.sweep(ctx, sweeps >= plainSweeps); err != nil {
					return err
				}
			}
			g.visitExits()
		}
	}
	return nil
}

func (g *graph) visitExits() {
	for i := range g.exits.nodes {
		nd := &g.exits.nodes[i]
		g.apply(nd, g.exits.slotsOf(nd), both)
	}
}

func (g *graph) sweep(ctx context.Context, eager bool) error {
	g.again = false
	for visits := 0; int(g.cursor) < len(g.nodes) || len(g.stack) > 0; visits++ {
		if visits%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		n := g.cursor
		if last := len(g.stack) - 1; last >= 0 {
			n, g.stack = g.stack[last], g.stack[:last]
			g.queued[n] = false
		} else {
			g.cursor++
		}
		nd := &g.nodes[n]
		if m := g.modes[nd.class]; m&both != 0 && g.settled[n] != m {
			if g.settled[n] = m; !eager {
				g.current = n
			}
			g.apply(nd, g.slotsOf(nd), m)
			g.current = -1
		}
	}
	g.cursor = 0
	return nil
}

// apply takes one step through a node.
func (g *graph) apply(nd *node, slots []slot, m mode) {
	*g.at = nd.op
	for t, s := range g.step(nd.rule, m, slots, g.shardings) {
		if s != nil {
			g.assign(slots[t], s, nd, slots)
		}
	}
}

// assign gives s to a slot and to those that are tied to it. It came through a node
// among the slots from, unless that is nil.
func (g *graph) assign(at slot, s *sdy.Sharding, through *node, from []slot) {
	if !g.tied[at] {
		g.store(at, s, through, from)
		return
	}
	t := g.ties[at]
	if t.inert || g.shardings[at] == s {
		return
	}
	g.store(at, s, through, from)
	from = []slot{at}
	if t.group >= 0 && through != nil {
		for _, other := range g.members[t.group] {
			if g.shardings[other] != s && !g.ties[other].inert {
				g.store(other, s, through, from)
				g.mirror(other, through)
			}
		}
	}
	g.mirror(at, through)
}

// mirror updates the other view of a slot on the boundary of a manual computation.
func (g *graph) mirror(at slot, through *node) {
	switch t, s := g.ties[at].boundary, g.shardings[at]; {
	case t == nil:
	case at == t.outside:
		g.assign(t.inside, t.op.Inside(s), through, []slot{at})
	default:
		g.assign(t.outside, t.op.Outside(g.shardings[t.outside], s), through, []slot{at})
	}
}

func (g *graph) store(at slot, s *sdy.Sharding, through *node, from []slot) {
	if g.trace != nil && through != nil {
		g.trace.record(at, s, through, from)
	}
	g.shardings[at] = s
	for _, n := range g.around[g.starts[at]:g.starts[at+1]] {
		g.settled[n] = 0
		switch {
		case n == g.current:
			g.again = true
		case n < g.cursor && !g.queued[n]:
			g.queued[n], g.stack = true, append(g.stack, n)
		}
	}
}
