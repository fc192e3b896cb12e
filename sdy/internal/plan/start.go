package plan

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/memo"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A kind is what like nodes share: a signature or a port's type, and the layouts around them.
type kind struct {
	id        int32
	op        ir.Op // one of them
	signature *rule.Signature
	types     []ir.Type
	operands  int
	spaces    []*rule.Rule
	hints     []*layout.Layout
	start     *rule.Strategy
	// asked are the axes along which the results are expected to be partial.
	asked []sdy.Axis
	// fixed nodes keep their start, and repeated ones are run again for each layout that a user needs.
	fixed, repeated bool
	zeros           bool // its result is a constant of zeros
	// exact says that a port's layouts must divide its sizes, and be complete.
	exact bool
	// capped says that a port's tiles may not grow.
	capped bool
	// pattern, if set, is a sharding with open dimensions that a port's layouts must match.
	pattern  *sdy.Sharding
	returned bool // see costs.node
	// price is that of the strategy that was last priced.
	priced  *rule.Strategy
	price   float64
	domains map[domainKey][]*rule.Strategy
}

// start gives each node its kind, and returns the strategy that each starts with.
func (p *planner) start() ([]*rule.Strategy, error) {
	p.kinds = make([]*kind, len(p.Nodes))
	choice := make([]*rule.Strategy, len(p.Nodes))
	var known memo.Map[*kind]
	var kinds memo.Slab[kind]
	var hints memo.Slab[*layout.Layout]
	var key []int32
	var k kind
	for i := range p.Nodes {
		if i%1024 == 0 && p.ctx.Err() != nil {
			return nil, p.ctx.Err()
		}
		n := &p.Nodes[i]
		p.describe(&k, n)
		if k.exact {
			k.pattern = p.Patterns[graph.NodeID(i)]
		}
		key = k.appendKey(key[:0], n)
		first, isNew := known.At(key)
		like := *first
		if isNew || p.Rules.NoMemo {
			like = kinds.New()
			*like = k
			if like.hints = hints.Clone(k.hints); isNew {
				like.id, *first = int32(known.Len()-1), like
			}
			like.id = (*first).id
			p.begin(like, n)
		}
		p.kinds[i], choice[i] = like, like.start
	}
	return choice, nil
}

// describe fills in what k takes from the graph. It reuses k's list of hints.
func (p *planner) describe(k *kind, n *graph.Node) {
	*k = kind{op: n.Op, signature: n.Signature, hints: k.hints[:0], fixed: n.Fixed}
	if n.Signature == nil {
		if k.hints = append(k.hints, n.Hint); n.Role == graph.Boundary {
			k.hints = append(k.hints, p.Values[n.First].Hint)
		}
		k.exact = (n.Role == graph.Argument || n.Role == graph.Result) && n.Scope >= 0 && p.Funcs[p.Scopes[n.Scope].Func].Entry
		// JAX puts a barrier before what it recomputes to save memory. Unless the memory is known, weights cross it as they are stored.
		k.capped = p.Memory == 0 && n.Role == graph.Edge && n.Op.NumRegions() == 0 && p.isArgument(p.Operands(n)[0].Value)
		return
	}
	for _, u := range p.Operands(n) {
		k.hints = append(k.hints, p.Values[u.Value].Hint)
	}
	for _, v := range p.Results(n) {
		k.hints = append(k.hints, v.Hint)
	}
	if n.Hint.Single() {
		k.hints = append(k.hints, n.Hint)
	}
	k.fixed, k.zeros = p.Scopes[n.Scope].Kind == graph.Inner, n.Signature.Cheap && rule.IsZero(p.Values[n.First].IR)
	k.returned = p.Machine != nil && n.Signature.Storage >= rule.Fused && len(p.Results(n)) > 0 && p.isReturned(n.First, 0)
}

// isArgument reports whether v is an argument of a function, but for casts, views and constraints.
func (p *planner) isArgument(v graph.ValueID) bool {
	for range 8 {
		n := &p.Nodes[p.Values[v].Node]
		if n.Role != graph.Constraint && (n.Signature == nil || n.Signature.Storage < rule.Fused || n.Signature.NumOperands != 1) {
			return n.Role == graph.Argument
		}
		v = p.Operands(n)[0].Value
	}
	return false
}

// isReturned reports whether a function or a loop's body returns v.
func (p *planner) isReturned(v graph.ValueID, depth int) bool {
	return slices.ContainsFunc(p.UsesOf(v), func(id graph.UseID) bool {
		u := p.Uses[id]
		switch n := &p.Nodes[u.Node]; n.Role {
		case graph.Constraint, graph.Boundary:
			return depth < 8 && p.isReturned(n.First, depth+1)
		case graph.Result:
			return p.Funcs[p.Scopes[u.Scope].Func].Entry
		case graph.Carry, graph.Edge:
			return u.Op != n.Op
		}
		return false
	})
}

func (k *kind) appendKey(key []int32, n *graph.Node) []int32 {
	id := 0
	if k.signature != nil {
		id = 2*k.signature.ID + 1
	} else {
		id = 2 * n.Type.ID()
	}
	key = append(key, int32(id), int32(bit(k.fixed)|bit(k.zeros)<<1|bit(k.exact)<<2|bit(k.capped)<<3|bit(k.returned)<<4))
	if k.pattern != nil {
		key = append(key, -int32(k.pattern.ID()))
	}
	for _, l := range k.hints {
		key = append(key, int32(l.ID()))
	}
	return key
}

// begin completes a new kind, and finds its start.
func (p *planner) begin(k *kind, n *graph.Node) {
	sig := k.signature
	if p.at = k.op; sig == nil {
		k.types, k.asked, k.start = []ir.Type{n.Type}, k.hints[0].Partial(), p.portStrategy(k.hints[0])
		if len(k.hints) > 1 {
			k.start = &rule.Strategy{Layouts: k.hints}
		} else if !k.fixed {
			k.spaces = []*rule.Rule{identity(n.Type.(*ir.TensorType))}
		}
		return
	}
	k.types, k.operands, k.spaces = sig.Types, sig.NumOperands, sig.Spaces(k.op)
	results := k.hints[k.operands:]
	if i := slices.IndexFunc(results, (*layout.Layout).Single); i >= 0 {
		k.fixed, k.start = true, onOneDevice(k, results[i])
		return
	}
	k.repeated = sig.Cheap && (k.operands == 0 || sig.Tensor(0).Rank() == 0)
	if k.fixed = k.fixed || k.repeated || sig.Rule == nil; len(results) > 0 && !k.repeated {
		k.asked = results[0].Partial()
	}
	if sig.Rule != nil && layout.MeshOf(k.hints...) != nil {
		k.start = p.nearest(k)
	} else if k.op.Is(ir.Elementwise) && k.operands > 0 && !k.hints[0].Single() { // it can do without a rule, which needs static shapes
		k.start = sig.Strategy(k.op, slices.Repeat([]*layout.Layout{k.hints[0].Complete()}, len(k.types)))
	}
	if k.start == nil {
		k.start = sig.Strategy(k.op, make([]*layout.Layout, len(k.types)))
	}
}

func (p *planner) portStrategy(l *layout.Layout) *rule.Strategy {
	if p.ports[l] == nil {
		p.ports[l] = &rule.Strategy{Layouts: []*layout.Layout{l}}
	}
	return p.ports[l]
}

// identity is the rule of a port: a factor for each dimension of its one tensor.
func identity(t *ir.TensorType) *rule.Rule {
	spec := sdy.RuleSpec{Results: make([][][]int, 1)}
	for d, size := range t.Shape() {
		spec.Factors, spec.Results[0] = append(spec.Factors, sdy.Factor{Size: size}), append(spec.Results[0], []int{d})
	}
	r, _ := rule.New(spec) // well formed by construction
	return r
}

// onOneDevice runs an op where its results are to be. That device also holds whatever is replicated.
func onOneDevice(k *kind, device *layout.Layout) *rule.Strategy {
	s := *k.signature.Strategy(k.op, make([]*layout.Layout, len(k.types)))
	s.Layouts = make([]*layout.Layout, len(k.types))
	for t := range s.Layouts {
		if k.signature.Tensor(t) != nil && (t >= k.operands || k.hints[t] == device) {
			s.Layouts[t] = device
		}
	}
	return &s
}

// maxTrials bounds the search for one start. The likeliest assignments come first.
const maxTrials = 64

// A nearness finds the axes for each factor of one op that make it cheapest,
// counting the reshards of its operands from their hints and of its results to theirs.
type nearness struct {
	dealing
	options [][][]sdy.Axis // by factor
	offered []sdy.Axis
	trials  int

	best     *rule.Strategy
	bestAxes [][]sdy.Axis
	least    float64
}

// nearest returns the strategy that is nearest to the hints of k, or nil.
func (p *planner) nearest(k *kind) *rule.Strategy {
	var room [8]*layout.Layout
	hints := append(room[:0], k.hints...)
	for t := k.operands; t < len(hints); t++ {
		hints[t] = hints[t].Complete()
	}
	partial := slices.ContainsFunc(k.hints, func(l *layout.Layout) bool { return len(l.Partial()) > 0 || l.Single() })
	if s := p.strategy(k, hints); !partial && s != nil && len(s.Transfers) == 0 && slices.Equal(s.Layouts, hints) {
		return s
	}
	n := nearness{least: math.Inf(1)}
	for i, l := range k.hints {
		if l == nil || l.Single() || slices.ContainsFunc(k.hints[:i], func(other *layout.Layout) bool { return other.Mesh() == l.Mesh() }) {
			continue
		}
		for _, space := range k.spaces {
			n.dealing = p.newDealing(k, space, l.Mesh())
			n.collectOptions()
			n.explore()
			if result := k.hints[len(k.hints)-1]; len(k.asked) > 0 && result.Mesh() == l.Mesh() {
				for _, way := range k.signature.Deferrals(k.op, result.Reduction()) {
					for _, n.kept = range keepable(k, way) {
						n.way, n.by = way, result.Reduction()
						n.explore()
					}
				}
			}
		}
	}
	return n.best
}

// keepable lists the sets of axes along which operands may stay partial: all that are asked for, and those that one is expected to have.
func keepable(k *kind, way rule.Deferral) [][]sdy.Axis {
	if own := k.hints[way.First]; len(own.Partial()) > 0 && !slices.Equal(own.Partial(), k.asked) && own.Mesh() == k.hints[len(k.hints)-1].Mesh() {
		return [][]sdy.Axis{k.asked, own.Partial()}
	}
	return [][]sdy.Axis{k.asked}
}

// collectOptions lists for each factor the axes that some tensor has on it, and their prefixes. Those of results come first.
func (n *nearness) collectOptions() {
	n.options, n.offered = make([][][]sdy.Axis, n.space.NumFactors()), nil
	for i := range n.hints {
		t := (i + n.operands) % len(n.hints)
		l := n.hints[t]
		if l == nil || !slices.Equal(l.Mesh().Axes(), n.mesh.Axes()) {
			continue
		}
		for d, factors := range n.space.Dims(t) {
			n.view.SetDim(t, d, l.Axes(d))
			for _, a := range l.Axes(d) {
				if !slices.Contains(n.offered, a) {
					n.offered = append(n.offered, a)
				}
			}
			for _, f := range factors {
				for axes := n.view.Axes(t, f); len(axes) > 0 && n.splittable(f); axes = axes[:len(axes)-1] {
					if !slices.ContainsFunc(n.options[f], func(had []sdy.Axis) bool { return slices.Equal(had, axes) }) {
						n.options[f] = append(n.options[f], axes)
					}
				}
			}
		}
	}
}

// explore tries each tensor's own axes and then mixtures, and moves the axes that
// the best of them leaves idle to whichever factor gains from them.
func (n *nearness) explore() {
	n.bestAxes, n.trials = nil, 0
	for t, l := range n.hints[:min(len(n.hints), maxTrials)] {
		if n.take(t, l); l != nil && l.Mesh() == n.mesh && !conflict(slices.Concat(n.axes...), n.kept) {
			n.try()
		}
		clear(n.axes)
	}
	n.assign(0, n.kept)
	clear(n.axes)
	n.try() // replicated, in case the trials ran out
	for _, a := range n.offered {
		if n.bestAxes == nil {
			return
		}
		for _, idle := range n.mesh.Subtract([]sdy.Axis{a}, slices.Concat(n.kept, slices.Concat(n.bestAxes...))) {
			base := n.bestAxes
			for f := range base {
				if size := n.space.Factor(f).Size; n.splittable(f) && size >= n.mesh.Size(base[f])*n.mesh.AxisSize(idle) {
					copy(n.axes, base)
					n.axes[f] = n.mesh.Merge(base[f], []sdy.Axis{idle})
					n.try()
				}
			}
		}
	}
	clear(n.axes)
}

func (n *nearness) assign(f int, taken []sdy.Axis) {
	if n.trials >= maxTrials {
		return
	}
	if f == len(n.axes) {
		n.trials++
		n.try()
		return
	}
	for _, axes := range n.options[f] {
		if !conflict(axes, taken) {
			n.axes[f] = axes
			n.assign(f+1, slices.Concat(taken, axes))
		}
	}
	n.axes[f] = nil
	n.assign(f+1, taken)
}

func conflict(a, b []sdy.Axis) bool {
	return slices.ContainsFunc(a, func(x sdy.Axis) bool { return slices.ContainsFunc(b, x.Conflicts) })
}

// try makes the assignment the best, if it works and is the cheapest so far.
func (n *nearness) try() {
	const detourPrice = stepPrice / 10 // breaks a tie for the layout that propagation expects
	s := n.dealt()
	if s == nil {
		return
	}
	price := scaleFree(n.costs.of(s), 0)
	for t := 0; t < len(s.Layouts) && price < n.least; t++ {
		from, to := n.hints[t], s.Layouts[t]
		if t >= n.operands {
			from, to = to, from
		}
		if tensor := n.signature.Tensor(t); from != to && tensor != nil {
			price += scaleFree(n.router.Cost(tensor, from, to), 0) + detourPrice
		}
	}
	if price < n.least {
		n.best, n.least, n.bestAxes = s, price, slices.Clone(n.axes)
	}
}
