package plan

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A problem is the graph with like nodes folded into classes, each of which makes one choice.
//
// Nodes start in one class if they are of one kind and run equally often. Each round then parts those
// whose neighbours are in different classes. After k rounds a class has the nodes whose surroundings are
// alike for k steps, so the 80 query projections of a model stay together, apart from its 80 output projections.
// Any classes give a valid plan at an exact price; they only limit which plans can be found.
type problem struct {
	*planner
	classes []class
	classOf []int32 // by node
	flows   []flow
	flowOf  []int32 // by value; -1 if no choice can make it move
	moves   []move  // those made so far, by ID
	bound   float64
}

type class struct {
	*kind
	node    graph.NodeID // the first of them
	runs    float64      // of all together
	free    []graph.MeshAxis
	current *rule.Strategy
}

// A flow is the values whose nodes and users are in the same classes.
type flow struct {
	value graph.ValueID // the first of them
	count float64
	// shared is the layout from which several users are served. Pricing each from the value's
	// own layout would count a copy once for each, although they share it.
	shared *layout.Layout
	// hops has the weights of all the values together: from the value to shared if it has several uses, and then to each use.
	hops []hop
	// These are the rents for each byte: of the value as its node yields it, of the smaller of that
	// and its first copy, and of what is shared. whole says that the first is held in any case.
	own, smaller, held float64
	whole              bool
}

// The rounds stop once there are more classes than this, if the plan is to be quick or thorough.
const quickClasses, thoroughClasses, maxRounds = 1500, 4000, 24

func (p *planner) thorough() bool { return p.Machine != nil || p.Memory > 0 }

func mix(h, v uint64) uint64 {
	h = (h ^ v) * 0x9E3779B97F4A7C15
	return h ^ h>>29
}

func (p *planner) fold() *problem {
	pr := &problem{planner: p, classOf: make([]int32, len(p.Nodes))}
	free, colors := p.freeAxes(), make([]uint64, len(p.Nodes))
	// A node's class implies its kind and its free axes, whatever the colors.
	type key struct {
		kind, free int32
		color      uint64
	}
	keyOf := func(n int) key {
		if k, scope := p.kinds[n], p.Nodes[n].Scope; !k.fixed {
			return key{k.id, free.of[scope], colors[n]}
		}
		return key{kind: p.kinds[n].id}
	}
	for n, k := range p.kinds {
		if colors[n] = mix(1, uint64(k.id)); !k.fixed {
			colors[n] = mix(colors[n], math.Float64bits(p.Scopes[p.Nodes[n].Scope].Runs))
		}
	}
	p.refine(colors)
	index := map[key]int32{}
	for n, k := range p.kinds {
		c, ok := index[keyOf(n)]
		if !ok {
			c, index[keyOf(n)] = int32(len(pr.classes)), int32(len(pr.classes))
			pr.classes = append(pr.classes, class{kind: k, node: graph.NodeID(n), current: k.start})
			if !k.fixed {
				pr.classes[c].free = free.lists[keyOf(n).free]
			}
		}
		pr.classOf[n] = c
	}
	for _, tied := range p.Ties {
		pr.tie(tied)
	}
	for n, c := range pr.classOf {
		if scope := p.Nodes[n].Scope; scope >= 0 {
			pr.classes[c].runs += p.Scopes[scope].Runs
		}
	}
	pr.findFlows()
	return pr
}

// tie puts ports in the class of the first that is fixed, or else of the first.
func (pr *problem) tie(ports []graph.NodeID) {
	first := ports[max(slices.IndexFunc(ports, func(n graph.NodeID) bool { return pr.kinds[n].fixed }), 0)]
	for _, n := range ports {
		if !pr.kinds[n].fixed {
			pr.classOf[n] = pr.classOf[first]
		}
	}
}

// refine mixes into each node's color those of its neighbours, round after round.
func (p *planner) refine(colors []uint64) {
	limit := quickClasses
	if p.thorough() {
		limit = thoroughClasses
	}
	next, seen, count := make([]uint64, len(colors)), map[uint64]struct{}{}, 0
	for round := range maxRounds {
		clear(next)
		for i := range p.Uses {
			u := &p.Uses[i]
			v := &p.Values[u.Value]
			wire := uint64(v.Tensor)<<32 | uint64(u.Tensor)
			next[u.Node] += mix(mix(colors[v.Node], wire), 1)
			next[v.Node] += mix(mix(colors[u.Node], wire), 2)
		}
		clear(seen)
		for n, k := range p.kinds {
			if k.fixed { // it tells its neighbours nothing of each other
				next[n] = colors[n]
			} else if next[n] = mix(colors[n], next[n]); len(seen) <= limit {
				seen[next[n]] = struct{}{}
			}
		}
		if len(seen) > limit && round > 0 || len(seen) == count {
			return
		}
		count = len(seen)
		copy(colors, next)
	}
}

// freeLists has the distinct lists of axes that nodes may use, and which each scope has.
type freeLists struct {
	lists [][]graph.MeshAxis
	of    []int32
}

func (p *planner) freeAxes() freeLists {
	free := freeLists{of: make([]int32, len(p.Scopes))}
	for i, s := range p.Scopes {
		axes := p.Funcs[s.Func].Axes
		if p.Axes != nil {
			axes = p.Axes
		}
		if s.Mesh != nil {
			axes = slices.DeleteFunc(slices.Clone(axes), func(a graph.MeshAxis) bool { return a.Mesh != s.Mesh || sdy.Overlap(s.Manual, []sdy.Axis{a.Axis}) })
		}
		at := slices.IndexFunc(free.lists, func(list []graph.MeshAxis) bool { return slices.Equal(list, axes) })
		if at < 0 {
			at, free.lists = len(free.lists), append(free.lists, axes)
		}
		free.of[i] = int32(at)
	}
	return free
}

func (pr *problem) findFlows() {
	pr.flowOf = make([]int32, len(pr.Values))
	index := map[string]int32{}
	var key []byte
	for i := range pr.Values {
		v, uses := &pr.Values[i], pr.UsesOf(graph.ValueID(i))
		pr.flowOf[i] = -1
		key = binary.AppendUvarint(binary.AppendUvarint(key[:0], uint64(pr.classOf[v.Node])), uint64(v.Tensor))
		free, k := false, pr.kinds[v.Node]
		for _, id := range uses {
			u := &pr.Uses[id]
			key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(pr.classOf[u.Node])), uint64(u.Tensor)<<2|bit(pr.hoists[id])<<1|bit(pr.mayGain(id)))
			free = free || !pr.kinds[u.Node].fixed
		}
		if v.IR.Tensor() == nil || k.fixed && !free {
			continue
		}
		f, ok := index[string(key)]
		if !ok {
			f, index[string(key)] = int32(len(pr.flows)), int32(len(pr.flows))
			pr.flows = append(pr.flows, flow{value: graph.ValueID(i), shared: k.start.Layouts[v.Tensor]})
		}
		pr.flowOf[i] = f
	}
	pr.weigh(nil)
}

func bit(v bool) uint64 {
	if v {
		return 1
	}
	return 0
}

// mayGain reports whether a use may take its value as a partial one although it is complete: if the user
// asked for that, if the value is zeros, or if it starts a sum that a loop adds to. Elsewhere
// the other devices' zeros would round it anew, or lose the sign of a zero.
func (p *planner) mayGain(id graph.UseID) bool {
	u := &p.Uses[id]
	k, n, v := p.kinds[u.Node], &p.Nodes[u.Node], &p.Values[u.Value]
	if k.fixed || len(k.asked) > 0 || p.kinds[v.Node].repeated && rule.IsZero(v.IR) {
		return true
	} else if n.Role != graph.Carry || u.Op != n.Op {
		return false
	}
	body, ok := p.ValueOf(n.Op.Region(1).Entry().Arg(int(n.Index)))
	return ok && len(p.UsesOf(body)) == 1 && p.kinds[p.Uses[p.UsesOf(body)[0]].Node].adds()
}

// adds reports whether nodes of kind k do arithmetic on the partial sums that they take.
func (k *kind) adds() bool {
	return k.signature != nil && slices.ContainsFunc(k.signature.Deferrals(k.op, sdy.Sum), func(w rule.Deferral) bool { return w.Adds })
}

// weigh adds up the weights of the values of each flow. lives is needed only with a rent.
func (pr *problem) weigh(lives []life) {
	for i := range pr.flows {
		f := &pr.flows[i]
		n := len(pr.UsesOf(f.value))
		*f = flow{value: f.value, shared: f.shared, hops: make([]hop, n+int(bit(n > 1)))}
	}
	for i, index := range pr.flowOf {
		if index < 0 {
			continue
		}
		f, v, uses := &pr.flows[index], &pr.Values[i], pr.UsesOf(graph.ValueID(i))
		hops, widest := f.hops[len(f.hops)-len(uses):], hop{nearRuns: math.Inf(1), farRuns: math.Inf(1)}
		for j, id := range uses {
			u := &pr.Uses[id]
			near, far, until := pr.points(Point{u.Op, u.Scope, u.At}, v.Scope)
			h := pr.hopOf(near, far, until, id)
			if hops[j].add(h); h.nearRuns < widest.nearRuns {
				widest = h
			}
		}
		if f.count++; len(uses) > 1 {
			f.hops[0].add(widest)
		}
		if lives == nil {
			continue
		}
		l, first := lives[i], v.At
		if len(uses) > 0 {
			first = pr.Uses[uses[0]].At
		}
		switch {
		case l.whole:
			f.whole, f.own, f.held = true, f.own+pr.rent.over(0, pr.End), f.held+pr.rent.over(first+1, l.last)
		case !l.stored:
			f.held += pr.rent.over(first+1, l.last) / 2 // only a copy of it would be stored
		case len(uses) > 1:
			f.own, f.smaller, f.held = f.own+pr.rent.over(l.first, v.At), f.smaller+pr.rent.over(v.At+1, first-1), f.held+pr.rent.over(first, l.last)
		default:
			f.own, f.smaller = f.own+pr.rent.over(l.first, v.At), f.smaller+pr.rent.over(v.At+1, l.last)
		}
	}
}

func (h *hop) add(other hop) {
	*h = hop{h.nearRuns + other.nearRuns, h.farRuns + other.farRuns, h.nearRent + other.nearRent, h.farRent + other.farRent, other.inflates}
}
