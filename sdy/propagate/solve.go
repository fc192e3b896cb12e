package propagate

import (
	"context"
	"math"
	"math/bits"
	"slices"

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
	// changed has the nodes whose slots have changed in this round of priorities, and awake also those of the round
	// before. Any other has been through every mode as it is, so a round takes time only for what it concerns.
	changed, awake nodeSet
}

// A nodeSet has a bit for each node.
type nodeSet []uint64

func (s nodeSet) add(n int32) { s[n/64] |= 1 << (n % 64) }

// next returns the first member from n on, or end if there is none before that.
func (s nodeSet) next(n, end int32) int32 {
	for ; n < end; n += 64 - n%64 {
		if rest := s[n/64] >> (n % 64); rest != 0 {
			return min(n+int32(bits.TrailingZeros64(rest)), end)
		}
	}
	return end
}

// plainSweeps is how often a node that unsettles itself waits for the next sweep.
// After that it is revisited at once, which keeps the time linear.
const plainSweeps = 3

func (g *graph) solve(ctx context.Context) error {
	g.stepper = stepper{module: g.m}
	all := len(g.nodes) + len(g.exits.nodes)
	g.settled, g.queued, g.current = make([]mode, all), make([]bool, len(g.nodes)), -1
	g.changed, g.awake = make(nodeSet, all/64+1), slices.Repeat(nodeSet{math.MaxUint64}, all/64+1)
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
		copy(g.awake, g.changed)
		clear(g.changed)
	}
	return nil
}

func (g *graph) visitExits() {
	first, end := int32(len(g.nodes)), int32(len(g.settled))
	for n := g.awake.next(first, end); n < end; n = g.awake.next(n+1, end) {
		if nd := &g.exits.nodes[n-first]; g.settled[n] != both {
			g.settled[n] = both
			g.apply(nd, g.exits.slotsOf(nd), both)
		}
	}
}

func (g *graph) sweep(ctx context.Context, eager bool) error {
	g.again = false
	for visits, end := 0, int32(len(g.nodes)); ; visits++ {
		if visits%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		var n int32
		if last := len(g.stack) - 1; last >= 0 {
			n, g.stack = g.stack[last], g.stack[:last]
			g.queued[n] = false
		} else if n = g.awake.next(g.cursor, end); n < end {
			g.cursor = n + 1
		} else {
			break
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
		g.changed.add(n)
		g.awake.add(n)
		switch {
		case n == g.current:
			g.again = true
		case n < g.cursor && !g.queued[n]:
			g.queued[n], g.stack = true, append(g.stack, n)
		}
	}
}
