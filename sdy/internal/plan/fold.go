package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/memo"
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
// Any classes give a valid plan; they only limit which plans can be found. If no two layers have the
// same sizes, there are too many kinds, and those that differ only in their sizes start in one class too.
type problem struct {
	*planner
	classes []class
	classOf []int32 // by node
	flows   []flow
	flowOf  []int32 // by value; -1 if no choice can make it move
	moves   []move  // those made so far, by ID
	// These are the moves of one axis, of two that stay in the order of the mesh, and of two.
	singles, ordered, pairs []move
	bound                   float64
}

type class struct {
	*kind           // of the first of them
	runs    float64 // of all together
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

func (p *planner) maxClasses() int {
	if p.thorough() {
		return thoroughClasses
	}
	return quickClasses
}

// families returns a number for each kind: its own, or if there are too many, that of the first which differs only in its sizes.
func (p *planner) families() []int32 {
	count := slices.MaxFunc(p.kinds, func(a, b *kind) int { return cmp.Compare(a.id, b.id) }).id + 1
	families := slices.Repeat([]int32{-1}, int(count))
	var known memo.Map[int32]
	var key []int32
	devices := max(p.Layouts.EveryDevice().NumDevices(), 1)
	for _, k := range p.kinds {
		if families[k.id] >= 0 {
			continue
		} else if families[k.id] = k.id; int(count) <= p.maxClasses() {
			continue
		}
		key = k.appendShape(key[:0], devices)
		first, isNew := known.At(key)
		if isNew {
			*first = k.id
		}
		families[k.id] = *first
	}
	return families
}

// appendShape appends all that decides which layouts a node of kind k can have on so many devices.
func (k *kind) appendShape(key []int32, devices int64) []int32 {
	add := func(values ...int) {
		for _, v := range values {
			key = append(key, int32(v))
		}
	}
	add(k.op.Kind(), k.operands, len(k.types), int(bit(k.fixed)+2*bit(k.repeated)+4*bit(k.exact)+8*bit(k.capped)+16*bit(k.zeros)))
	if k.pattern != nil {
		add(-2, k.pattern.ID())
	}
	for t, typ := range k.types {
		if tensor, ok := typ.(*ir.TensorType); ok {
			add(tensor.Rank(), tensor.Elem().ID())
		}
		add(-1, k.hints[t].ID(), k.start.Layouts[t].ID())
	}
	for _, space := range k.spaces {
		for f := range space.NumFactors() {
			factor := space.Factor(f)
			add(int(factor.Kind), int(bit(factor.Positional)), int(min(factor.Size, minUneven*devices)), int(factor.Size%devices))
		}
		for t := range k.types {
			for _, factors := range space.Dims(t) {
				add(len(factors))
				add(factors...)
			}
		}
	}
	if k.signature != nil {
		for _, way := range k.signature.Deferrals(k.op, sdy.Sum) {
			add(way.First, way.End, int(bit(way.Rounds)))
		}
	}
	return key
}

func (p *planner) fold() *problem {
	pr := &problem{planner: p, classOf: make([]int32, len(p.Nodes))}
	free, families, colors := p.freeAxes(), p.families(), make([]uint64, len(p.Nodes))
	for n, k := range p.kinds {
		if colors[n] = mix(1, uint64(families[k.id])); !k.fixed {
			colors[n] = mix(colors[n], math.Float64bits(p.Scopes[p.Nodes[n].Scope].Runs))
		}
	}
	p.refine(colors)
	// A node's class implies its family and its free axes, whatever the colors.
	type key struct {
		family, free int32
		color        uint64
	}
	index := map[key]int32{}
	for n, k := range p.kinds {
		key := key{family: families[k.id]}
		if !k.fixed {
			key.free, key.color = free.of[p.Nodes[n].Scope], colors[n]
		}
		c, ok := index[key]
		if !ok {
			c, index[key] = int32(len(pr.classes)), int32(len(pr.classes))
			pr.classes = append(pr.classes, class{kind: k, current: k.start})
			if !k.fixed {
				pr.classes[c].free = free.lists[key.free]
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

// refine mixes into each node's color those of its neighbours, round after round. A fixed node tells them nothing of each other.
func (p *planner) refine(colors []uint64) {
	type wire struct{ from, to, tensors int32 }
	wires, fixed := make([]wire, len(p.Uses)), make([]bool, len(colors))
	for i := range p.Uses {
		u := &p.Uses[i]
		v := &p.Values[u.Value]
		wires[i] = wire{int32(v.Node), int32(u.Node), v.Tensor<<16 ^ u.Tensor}
	}
	for n, k := range p.kinds {
		fixed[n] = k.fixed
	}
	// Colors are counted by the bits of a table that they set, which falls short by a few in a hundred.
	const tableBits = 1 << 17
	next, count := make([]uint64, len(colors)), 0
	for round := range maxRounds {
		clear(next)
		for _, w := range wires {
			next[w.to] += mix(colors[w.from], uint64(w.tensors))
			next[w.from] += mix(colors[w.to], ^uint64(w.tensors))
		}
		var table [tableBits / 64]uint64
		seen := 0
		for n, color := range colors {
			if !fixed[n] {
				color = mix(color, next[n])
				word, shift := &table[color%tableBits/64], color%64
				seen += int(^*word >> shift & 1)
				*word |= 1 << shift
			}
			next[n] = color
		}
		if seen > p.maxClasses() && round > 0 || seen <= count && round > 1 {
			return
		}
		count = seen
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
	// If two hashes clashed, a flow would be priced by the wrong users, and its layouts would still suit it.
	type key struct {
		class, tensor, uses int32
		hash                uint32
	}
	index := map[key]int32{}
	for i := range pr.Values {
		v, uses := &pr.Values[i], pr.UsesOf(graph.ValueID(i))
		pr.flowOf[i] = -1
		k, hash, free := pr.kinds[v.Node], uint64(0), false
		for _, id := range uses {
			u := &pr.Uses[id]
			hash = mix(hash+uint64(pr.classOf[u.Node]), uint64(u.Tensor)<<34|bit(pr.hoists[id])<<33|bit(pr.mayGain(id))<<32)
			free = free || !pr.kinds[u.Node].fixed
		}
		if k.fixed && !free || v.IR.Tensor() == nil {
			continue
		}
		key := key{pr.classOf[v.Node], v.Tensor, int32(len(uses)), uint32(hash >> 32)}
		f, ok := index[key]
		if !ok {
			f, index[key] = int32(len(pr.flows)), int32(len(pr.flows))
			pr.flows = append(pr.flows, flow{value: graph.ValueID(i), shared: pr.classes[key.class].current.Layouts[v.Tensor]})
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
	if k.fixed || len(k.asked) > 0 || p.kinds[v.Node].zeros {
		return true
	} else if k.signature != nil || n.Role != graph.Carry || u.Op != n.Op {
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
