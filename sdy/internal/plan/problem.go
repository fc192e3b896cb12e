package plan

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/internal/solve"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
)

// improve moves axes until that gains nothing, and returns the plan that results, or best if that is no dearer.
func (pr *problem) improve(best *Plan) (*Plan, error) {
	pr.schedule()
	changed, err := pr.sweep(nil, pr.singles)
	if err == nil {
		var paired bool
		paired, err = pr.sweep(pr.ordered, pr.pairs)
		changed = changed || paired
	}
	if err != nil || !changed && len(pr.Ties) == 0 {
		best.Bound = min(pr.bound, best.Price)
		return best, err
	}
	// The start need not keep ties.
	if found := pr.plan(); found != nil && (found.Price < best.Price || len(pr.Ties) > 0) {
		best = found
	}
	best.Bound = min(pr.bound, best.Price)
	return best, nil
}

// plan places the copies for the current choice of the classes. It returns nil if some node cannot run as its class does.
func (pr *problem) plan() *Plan {
	choice := make([]*rule.Strategy, len(pr.Nodes))
	var layouts []*layout.Layout
	for n, k := range pr.kinds {
		c := &pr.classes[pr.classOf[n]]
		if choice[n] = c.current; k.fixed || c.current == c.start && k.signature != nil {
			choice[n] = k.start
		} else if k.signature != c.signature {
			layouts = append(layouts[:0], c.current.Layouts...)
			for t := k.operands; t < len(layouts); t++ {
				layouts[t] = layouts[t].Complete()
			}
			if choice[n] = pr.strategy(k, layouts); choice[n] == nil || !slices.Equal(choice[n].Layouts, c.current.Layouts) {
				return nil
			}
		}
	}
	return pr.place(choice, func(v graph.ValueID) *layout.Layout {
		if f := pr.flowOf[v]; f >= 0 {
			return pr.flows[f].shared
		}
		return choice[pr.Values[v].Node].Layouts[pr.Values[v].Tensor]
	})
}

// maxSweeps bounds how often each move is made, and maxPairedAxes the axes that are moved in pairs.
const maxSweeps, maxPairedAxes = 3, 5

// mayMove is false for a quick plan once the router has done more work than the size of the program warrants. The
// allowance shrinks with the number of axes: of many, it would pay for the moves of only one or two, which gain little.
func (pr *problem) mayMove() bool {
	return pr.thorough() || pr.router.Work()*len(pr.singles) < 120_000+1_000*len(pr.Nodes)
}

// sweep makes the opening moves, and then each of the others in turn until none gains. It reports whether any did.
func (pr *problem) sweep(opening, moves []move) (changed bool, err error) {
	for i, idle := -len(opening), 0; idle < len(moves) && i < maxSweeps*len(moves) && pr.mayMove(); i++ {
		if err := pr.ctx.Err(); err != nil {
			return false, err
		}
		if i < 0 {
			changed = pr.solve(opening[len(opening)+i]) || changed
		} else if idle++; pr.solve(moves[i%len(moves)]) {
			changed, idle = true, 1 // a move that has just gained has nothing more to find
		}
	}
	return changed, nil
}

// schedule lists the moves of each axis and, in a thorough plan, of each pair. One axis at a time gets stuck
// where two must trade places, as between sharding weights by data and by tensor parallelism.
func (pr *problem) schedule() {
	var axes []graph.MeshAxis
	for _, c := range pr.classes {
		for _, a := range c.free {
			if len(axes) < graph.MaxAxes && !slices.Contains(axes, a) {
				axes = append(axes, a)
			}
		}
	}
	slices.SortStableFunc(axes, func(a, b graph.MeshAxis) int { return cmp.Compare(b.Mesh.AxisSize(b.Axis), a.Mesh.AxisSize(a.Axis)) })
	for i, a := range axes {
		pr.singles = append(pr.singles, pr.moveOf(a.Mesh, false, a.Axis))
		for _, b := range axes[i+1:] {
			if a.Mesh == b.Mesh && pr.thorough() && len(axes) <= maxPairedAxes {
				pr.ordered, pr.pairs = append(pr.ordered, pr.moveOf(a.Mesh, true, a.Axis, b.Axis)), append(pr.pairs, pr.moveOf(a.Mesh, false, a.Axis, b.Axis))
			}
		}
	}
}

func (pr *problem) moveOf(mesh *sdy.Mesh, ordered bool, axes ...sdy.Axis) move {
	i := slices.IndexFunc(pr.moves, func(m move) bool { return m.mesh == mesh && m.ordered == ordered && slices.Equal(m.axes, axes) })
	if i < 0 {
		i, pr.moves = len(pr.moves), append(pr.moves, move{len(pr.moves), mesh, axes, ordered})
	}
	return pr.moves[i]
}

// A round is the problem that one move makes. Its first nodes are the classes, and the others the flows' shared layouts.
type round struct {
	*problem
	solve.Problem
	domains [][]*rule.Strategy
	sides   map[sideKey]*side
	bySet   map[string]*layoutSet
	tables  map[tableKey][]float64
	key     []byte // scratch
}

// A side is the layouts that one tensor has in the strategies of a domain.
type side struct {
	*layoutSet
	labels []int32 // by strategy: an index into the set
}

type sideKey struct {
	domain **rule.Strategy
	tensor int32
}

type layoutSet struct{ layouts []*layout.Layout }

type tableKey struct {
	from, to *layoutSet
	t        *ir.TensorType
}

// solve makes a move, and reports whether it gained.
func (pr *problem) solve(m move) bool {
	r := round{problem: pr, sides: map[sideKey]*side{}, bySet: map[string]*layoutSet{}, tables: map[tableKey][]float64{}}
	for i := range pr.classes {
		c := &pr.classes[i]
		own := slices.DeleteFunc(slices.Clone(m.axes), func(a sdy.Axis) bool { return !slices.Contains(c.free, graph.MeshAxis{Mesh: m.mesh, Axis: a}) })
		if len(own) == 0 {
			r.domains = append(r.domains, []*rule.Strategy{c.current})
		} else {
			r.domains = append(r.domains, pr.domain(c.kind, c.current, pr.moveOf(m.mesh, m.ordered, own...)))
		}
		prices := make([]float64, len(r.domains[i]))
		for j, s := range r.domains[i] {
			prices[j] = c.runs * pr.nodePrice(c.kind, s)
		}
		r.Problem.Nodes = append(r.Problem.Nodes, prices)
	}
	shared := make([]*side, len(pr.flows))
	for i := range pr.flows {
		shared[i] = r.addFlow(&pr.flows[i])
	}
	start := make([]int32, len(r.Problem.Nodes))
	before := r.limit(start)
	effort := solve.Effort{Steps: 12_000_000, Gap: 0.02}
	if pr.thorough() {
		effort = solve.Effort{Steps: 120_000_000, Gap: 0.004}
	}
	answer := r.Solve(start, effort)
	if len(m.axes) == len(pr.singles) && !m.ordered {
		pr.bound = answer.Bound
	}
	if answer.Cost >= before*(1-1e-12) {
		return false
	}
	for i := range pr.classes {
		pr.classes[i].current = r.domains[i][answer.Labels[i]]
	}
	labels := answer.Labels[len(pr.classes):]
	for i, s := range shared {
		if s != nil {
			pr.flows[i].shared, labels = s.layouts[labels[0]], labels[1:]
		}
	}
	return answer.Cost < before*(1-1e-3)
}

// forbidden is the price of a pair of layouts that may not meet, until limit makes it a number.
const forbidden = math.MaxFloat64 / (1 << 32)

// limit cuts every price to a little above that of all of start, which it returns. That rules
// out as much as any higher price would, and keeps the sums precise.
func (r *round) limit(start []int32) float64 {
	total := r.Cost(start)
	most := 4*min(total, forbidden/(1<<16)) + math.SmallestNonzeroFloat64
	cut := func(prices []float64) {
		for i, price := range prices {
			if price > most {
				prices[i] = most
			}
		}
	}
	for _, prices := range r.Problem.Nodes {
		cut(prices)
	}
	for _, e := range r.Edges {
		cut(e.Cost)
	}
	return total
}

func (r *round) sideOf(class, tensor int32) *side {
	domain := r.domains[class]
	key := sideKey{&domain[0], tensor}
	s := r.sides[key]
	if s == nil {
		s = &side{labels: make([]int32, len(domain))}
		var layouts []*layout.Layout
		for i, strategy := range domain {
			at := slices.Index(layouts, strategy.Layouts[tensor])
			if at < 0 {
				at, layouts = len(layouts), append(layouts, strategy.Layouts[tensor])
			}
			s.labels[i] = int32(at)
		}
		s.layoutSet, r.sides[key] = r.setOf(layouts), s
	}
	return s
}

func (r *round) setOf(layouts []*layout.Layout) *layoutSet {
	r.key = r.key[:0]
	for _, l := range layouts {
		r.key = binary.AppendUvarint(r.key, uint64(l.ID()))
	}
	if r.bySet[string(r.key)] == nil {
		r.bySet[string(r.key)] = &layoutSet{layouts}
	}
	return r.bySet[string(r.key)]
}

// addFlow adds the edges of a flow, and returns the layouts that it may share, if it has several uses.
func (r *round) addFlow(f *flow) (shared *side) {
	v, uses := &r.Values[f.value], r.UsesOf(f.value)
	t, from := v.IR.Tensor(), r.classOf[v.Node]
	source := r.sideOf(from, v.Tensor)
	if r.kinds[v.Node].repeated {
		for _, id := range uses {
			r.forbidPartial(id)
		}
		return nil
	}
	for i, label := range source.labels {
		r.Problem.Nodes[from][i] += f.own * float64(pricing.TileBytes(t, source.layouts[label]))
	}
	hops, extra := f.hops, link{smaller: f.smaller}
	if len(uses) > 1 {
		shared = r.sharedSide(f, source, uses)
		node := int32(len(r.Problem.Nodes))
		r.Problem.Nodes = append(r.Problem.Nodes, make([]float64, len(shared.labels)))
		r.addEdge(t, from, node, source, shared, link{hop: hops[0], smaller: f.smaller, held: f.held, whole: f.whole})
		from, source, hops, extra = node, shared, hops[1:], link{}
	}
	for i, id := range uses {
		u := &r.Uses[id]
		extra.hop, extra.mayGain, extra.user = hops[i], r.mayGain(id), r.kinds[u.Node]
		r.addEdge(t, from, r.classOf[u.Node], source, r.sideOf(r.classOf[u.Node], u.Tensor), extra)
	}
	return shared
}

// forbidPartial keeps a use from taking its value as a partial one, unless it may.
func (r *round) forbidPartial(id graph.UseID) {
	u := &r.Uses[id]
	class := r.classOf[u.Node]
	for i, s := range r.domains[class] {
		if len(s.Layouts[u.Tensor].Partial()) > 0 && !r.mayGain(id) {
			r.Problem.Nodes[class][i] = forbidden
		}
	}
}

// maxShared bounds the layouts that a value with many users may share.
const maxShared = 64

// sharedSide lists what a flow shares now, and the layouts that its node can yield or its users can take.
func (r *round) sharedSide(f *flow, source *side, uses []graph.UseID) *side {
	layouts := []*layout.Layout{f.shared}
	add := func(set *layoutSet) {
		for _, l := range set.layouts {
			if (set == source.layoutSet || len(layouts) < maxShared) && !slices.Contains(layouts, l) {
				layouts = append(layouts, l)
			}
		}
	}
	add(source.layoutSet)
	var last *layoutSet
	for _, id := range uses {
		if set := r.sideOf(r.classOf[r.Uses[id].Node], r.Uses[id].Tensor).layoutSet; set != last && set != source.layoutSet {
			add(set)
			last = set
		}
	}
	s := &side{r.setOf(layouts), make([]int32, len(layouts))}
	for i := range s.labels {
		s.labels[i] = int32(i)
	}
	return s
}

// A link has the weights of an edge.
type link struct {
	hop
	smaller, held float64 // as in flow
	whole         bool
	mayGain       bool
	user          *kind // nil for what is shared
}

func (r *round) addEdge(t *ir.TensorType, a, b int32, from, to *side, l link) {
	routes, columns := r.routes(t, from.layoutSet, to.layoutSet), len(to.layouts)
	var room [256]float64
	var sizeRoom [64]float64
	prices, sizes := room[:0], sizeRoom[:0]
	for _, target := range to.layouts {
		sizes = append(sizes, float64(pricing.TileBytes(t, target)))
	}
	for i, source := range from.layouts {
		size := float64(pricing.TileBytes(t, source))
		for j, target := range to.layouts {
			price, route := l.smaller*min(size, sizes[j]), routes[i*columns+j]
			if source != target || !l.whole {
				price += l.held * sizes[j]
			}
			if source != target {
				moving, _ := l.price(math.Abs(route), size, sizes[j])
				price += moving
			}
			if !l.mayGain && math.Signbit(route) && (!source.Bits() || l.user == nil || gains(source, target) || !l.user.adds()) {
				price = forbidden
			}
			prices = append(prices, price)
		}
	}
	table := make([]float64, 0, len(from.labels)*len(to.labels))
	for _, i := range from.labels {
		row := prices[int(i)*columns:]
		for _, j := range to.labels {
			table = append(table, row[j])
		}
	}
	r.Edges = append(r.Edges, solve.Edge{A: a, B: b, Cost: table})
}

// routes has the price of the route between each two layouts. It is negated for those that not every
// use may take: they make a value partial, or keep it so although it should be summed as bits.
func (r *round) routes(t *ir.TensorType, from, to *layoutSet) []float64 {
	key := tableKey{from, to, t}
	table := r.tables[key]
	if table == nil {
		for _, source := range from.layouts {
			for _, target := range to.layouts {
				price := r.costs.price(r.router.Cost(t, source, target), 0)
				if source != target && (gains(source, target) || source.Bits() && len(target.Partial()) > 0) {
					price = math.Copysign(price, -1)
				} else if target.Bits() && source != target {
					price = forbidden
				}
				table = append(table, price)
			}
		}
		r.tables[key] = table
	}
	return table
}
