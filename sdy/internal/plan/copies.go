package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/memo"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A placer turns a choice of strategies into copies. It serves the uses of each value in order,
// each from the nearest version that exists by then. That is how one reshard serves all users,
// and how a partial sum is scattered instead of being reduced and then sliced.
type placer struct {
	*planner
	plan *Plan
	// extra has the demands of the ops that are run again, by their operand.
	extra    map[graph.ValueID][]demand
	demands  []demand   // scratch
	versions []version  // scratch
	servings [2]serving // scratch
}

// A demand is a need of a value in a layout.
type demand struct {
	Point
	layout *layout.Layout
	use    graph.UseID
	copy   CopyID // the one that repeats a user of the value, or Original if use itself needs it
}

// A version is a value in one layout.
type version struct {
	copy   CopyID
	layout *layout.Layout
	scope  graph.ScopeID
	last   int32 // where it was last needed
}

// A serving is one way to meet the demands on a value. Its copies are numbered from 0.
type serving struct {
	copies  []Copy
	sources []CopyID // by demand
	price   float64
}

// place returns the plan that follows from a choice, which it keeps. shared may suggest for
// each value a layout to make first, and to serve its users from.
func (p *planner) place(choice []*rule.Strategy, shared func(graph.ValueID) *layout.Layout) *Plan {
	plan := &Plan{Graph: p.Graph, Router: p.router, Model: p.costs.model, Choice: choice, costs: p.costs, kinds: p.kinds}
	plan.Sources = slices.Repeat([]CopyID{Original}, len(p.Uses))
	pl := placer{planner: p, plan: plan, extra: map[graph.ValueID][]demand{}}
	plan.Copies = make([]Copy, 0, len(p.Values)/16)
	var blocks []int // where the copies of each value start
	for i := range slices.Backward(p.Values) {
		v := graph.ValueID(i)
		if demands := pl.demandsOn(v); demands != nil {
			best := pl.serve(&pl.servings[0], v, demands, plan.LayoutOf(v))
			if shared != nil && len(demands) > 1 && shared(v) != plan.LayoutOf(v) {
				if other := pl.serve(&pl.servings[1], v, demands, shared(v)); other.price < best.price {
					best = other
				}
			}
			blocks = append(blocks, len(plan.Copies))
			pl.commit(v, demands, best)
		}
	}
	plan.reverse(blocks)
	for n, k := range p.kinds {
		if scope := p.Nodes[n].Scope; scope >= 0 {
			plan.Price += p.Scopes[scope].Runs * p.nodePrice(k, choice[n])
		}
	}
	return plan
}

// reverse puts the copies of earlier values first.
func (p *Plan) reverse(blocks []int) {
	ids, sorted, end := make([]CopyID, len(p.Copies)), make([]Copy, 0, len(p.Copies)), len(p.Copies)
	for _, start := range slices.Backward(blocks) {
		for i := start; i < end; i++ {
			ids[i], sorted = CopyID(len(sorted)), append(sorted, p.Copies[i])
		}
		end = start
	}
	renumber := func(id *CopyID) {
		if *id != Original {
			*id = ids[*id]
		}
	}
	for i := range sorted {
		renumber(&sorted[i].Source)
	}
	for i := range p.Sources {
		renumber(&p.Sources[i])
	}
	p.Copies = sorted
}

// demandsOn lists the demands on v in order, or none if v meets them all as it is.
// An op that can be repeated anywhere is first made to suit its first user.
func (pl *placer) demandsOn(v graph.ValueID) []demand {
	uses, node := pl.UsesOf(v), pl.Values[v].Node
	if k := pl.kinds[node]; k.repeated && len(uses) > 0 {
		if l := pl.plan.Needs(uses[0]).Complete(); l != pl.plan.LayoutOf(v) && !l.Single() {
			pl.plan.Choice[node] = cmp.Or(pl.yielding(k, l), pl.plan.Choice[node])
		}
	}
	var extra []demand
	own := pl.plan.LayoutOf(v)
	if len(pl.extra) > 0 {
		extra = pl.extra[v]
		delete(pl.extra, v)
	}
	if len(extra) == 0 && !slices.ContainsFunc(uses, func(u graph.UseID) bool { return pl.plan.Needs(u) != own }) {
		return nil
	}
	pl.demands = pl.demands[:0]
	for _, id := range uses {
		u := &pl.Uses[id]
		pl.demands = append(pl.demands, demand{Point{u.Op, u.Scope, u.At}, pl.plan.Needs(id), id, Original})
	}
	if len(extra) > 0 {
		pl.demands = append(pl.demands, extra...)
		slices.SortStableFunc(pl.demands, func(a, b demand) int { return cmp.Compare(a.At, b.At) })
	}
	return pl.demands
}

// serve meets the demands on v. It makes v in the layout shared before any other.
func (pl *placer) serve(s *serving, v graph.ValueID, demands []demand, shared *layout.Layout) *serving {
	own := pl.plan.LayoutOf(v)
	s.copies, s.sources, s.price = s.copies[:0], slices.Grow(s.sources[:0], len(demands))[:len(demands)], 0
	pl.versions = append(pl.versions[:0], version{Original, own, pl.Values[v].Scope, 0})
	for i, d := range demands {
		pl.versions = slices.DeleteFunc(pl.versions, func(at version) bool { return at.copy != Original && !pl.Contains(at.scope, d.Scope) })
		if d.layout != own && !slices.ContainsFunc(pl.versions, func(at version) bool { return at.layout == shared }) {
			pl.obtain(s, v, demand{d.Point, shared, d.use, d.copy})
		}
		s.sources[i] = pl.obtain(s, v, d)
	}
	return s
}

// gains reports whether going from one layout to another makes a value partial along an axis.
func gains(from, to *layout.Layout) bool {
	return len(to.Partial()) > 0 && (from.Mesh() != to.Mesh() || from.Reduction() != to.Reduction() || len(to.Mesh().Subtract(to.Partial(), from.Partial())) > 0)
}

// obtain returns a version of v that meets d, which it makes if that is cheaper than keeping one.
func (pl *placer) obtain(s *serving, v graph.ValueID, d demand) CopyID {
	t, own := pl.Values[v].IR.Tensor(), pl.versions[0].layout
	var made Copy
	nearest, least := 0, math.Inf(1)
	for i, at := range pl.versions {
		// Which device holds which part of an unreduced value can be seen, so it does not depend on the plan.
		if i > 0 && at.layout != d.layout && gains(at.layout, d.layout) {
			continue
		}
		var price float64
		if i > 0 {
			price = pl.keeping(t, at, d.At)
		}
		c := Copy{Value: v, Source: at.copy, From: at.layout, To: d.layout, Cause: d.use}
		if at.layout != d.layout {
			var moving float64
			c.Point, moving = pl.cheapestPoint(t, at, d)
			price += moving
		}
		if price < least || price == least && at.layout == d.layout {
			nearest, least, made = i, price, c
		}
	}
	if made.From != made.To {
		made.Route = pl.router.Route(t, made.From, made.To)
		if again, price := pl.repeat(v, d); again != nil && price <= least && !gains(own, d.layout) {
			made, least, nearest = Copy{Value: v, Source: Original, From: own, To: d.layout, Repeat: again, Point: d.Point, Cause: d.use}, price, 0
		} else if pl.kinds[pl.Values[v].Node].repeated && len(d.layout.Partial()) > 0 && made.From != d.layout.Complete() {
			made.Source = pl.obtain(s, v, demand{d.Point, d.layout.Complete(), d.use, d.copy})
			if made.From = d.layout.Complete(); made.Source != Original {
				made.Point = s.copies[made.Source].Point
			}
			made.Route, least = pl.router.Route(t, made.From, made.To), 0
		}
	}
	s.price += least
	if pl.versions[nearest].last = d.At; made.From == made.To {
		return made.Source
	}
	id := CopyID(len(s.copies))
	s.copies, pl.versions = append(s.copies, made), append(pl.versions, version{id, d.layout, made.Scope, d.At})
	return id
}

// keeping is the rent for a version from its last use until a later one. It varies a little along
// the program, so that like layers do not all give up their copies at one price.
func (pl *placer) keeping(t *ir.TensorType, at version, until int32) float64 {
	return pl.rent.over(at.last+1, until-1) * float64(pricing.TileBytes(t, at.layout)) * (1.25 - 0.5*float64(at.last)/float64(pl.End))
}

// repeat returns the strategy with which v's op can be run again to meet d, or nil, and about what that costs.
func (pl *placer) repeat(v graph.ValueID, d demand) (*rule.Strategy, float64) {
	n := &pl.Nodes[pl.Values[v].Node]
	if n.Signature == nil || !n.Signature.Cheap || d.layout.Single() || len(d.layout.Partial()) > 0 || pl.Scopes[d.Scope].Kind >= graph.Inner {
		return nil, 0
	}
	k := pl.kinds[pl.Values[v].Node]
	s := pl.yielding(k, d.layout)
	if s == nil || k.operands == 0 {
		return s, 0
	}
	operand := pl.Operands(n)[0].Value
	if operand >= v {
		return nil, 0
	} else if k.repeated {
		return s, 0
	}
	from := version{layout: pl.plan.LayoutOf(operand), scope: pl.Values[operand].Scope}
	_, price := pl.cheapestPoint(pl.Values[operand].IR.Tensor(), from, demand{d.Point, s.Layouts[0], d.use, d.copy})
	return s, price + pl.Scopes[d.Scope].Runs*pl.nodePrice(k, s)
}

// cheapestPoint returns where to make what d needs from a version, and the price of that.
func (pl *placer) cheapestPoint(t *ir.TensorType, from version, d demand) (Point, float64) {
	near, far, until := pl.points(d.Point, from.scope)
	h := pl.hopOf(near, far, until, d.use)
	price, hoisted := h.price(pl.costs.price(pl.router.Cost(t, from.layout, d.layout), 0), float64(pricing.TileBytes(t, from.layout)), float64(pricing.TileBytes(t, d.layout)))
	if hoisted {
		return far, price
	}
	return near, price
}

// points returns the two places where a value of scope def can be copied for a use. near is as late as can be.
// far is outside the loops that do not change the value, and the copy then lives until the given position.
// Neither is outside a branch, which may not run.
func (p *planner) points(use Point, def graph.ScopeID) (near, far Point, until int32) {
	near, far, until = use, use, use.At
	for far.Scope != def {
		s := &p.Scopes[far.Scope]
		if s.Kind != graph.Inner && s.Kind != graph.Loop || s.Block.Region() == p.Scopes[def].Block.Region() {
			break
		}
		if far, until = (Point{s.Block.Parent(), s.Parent, s.OwnerAt}), s.OwnerEnd; s.Kind == graph.Inner {
			near = far
		}
	}
	return near, far, until
}

// A hop has the weights of making a copy at either of its points.
type hop struct {
	nearRuns, farRuns float64
	nearRent, farRent float64 // for each byte of the copy
	inflates          bool    // it may be made far even if it is larger than its source
}

func (p *planner) hopOf(near, far Point, until int32, use graph.UseID) hop {
	runs := p.Scopes[near.Scope].Runs
	return hop{
		runs, p.Scopes[far.Scope].Runs,
		p.costs.tile*runs + p.rent.over(near.At, near.At), p.costs.tile*runs + p.rent.over(far.At, until), p.hoists[use],
	}
}

// price is that of a copy whose route has the given price, between tiles of the given bytes, and whether it is made far.
func (h hop) price(route, from, to float64) (price float64, far bool) {
	price = h.nearRuns*route + h.nearRent*to
	if other := h.farRuns*route + h.farRent*to; other < price && (h.inflates || to <= from) {
		return other, true
	}
	return price, false
}

// hoistBudget bounds the bytes that gathers taken out of one loop keep alive during it, if no memory is given.
const hoistBudget = 256 << 20

// allowHoists spends each loop's budget on the smallest of the split values that it uses but does not change.
func (p *planner) allowHoists() {
	p.hoists = slices.Repeat([]bool{p.Memory > 0}, len(p.Uses))
	type candidate struct {
		loop, bytes int64
		value       graph.ValueID
		use         graph.UseID
	}
	var list []candidate
	for i := 0; i < len(p.Uses) && p.Memory == 0; i++ {
		u := &p.Uses[i]
		if v := &p.Values[u.Value]; u.Scope != v.Scope {
			if near, far, _ := p.points(Point{u.Op, u.Scope, u.At}, v.Scope); near != far {
				list = append(list, candidate{int64(far.At), pricing.TileBytes(v.IR.Type(), nil), u.Value, graph.UseID(i)})
			}
		}
	}
	slices.SortFunc(list, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.loop, b.loop), cmp.Compare(a.bytes, b.bytes), cmp.Compare(a.value, b.value))
	})
	var left int64
	for i, c := range list {
		if i == 0 || c.loop != list[i-1].loop {
			left = hoistBudget
		} else if c.value == list[i-1].value {
			p.hoists[c.use] = p.hoists[list[i-1].use]
			continue
		}
		if p.hoists[c.use] = c.bytes <= left; p.hoists[c.use] && p.Values[c.value].Hint != nil {
			left -= c.bytes
		}
	}
}

// commit adds the copies of a serving to the plan.
func (pl *placer) commit(v graph.ValueID, demands []demand, s *serving) {
	plan, value, first := pl.plan, &pl.Values[v], CopyID(len(pl.plan.Copies))
	global := func(id CopyID) CopyID {
		if id == Original {
			return id
		}
		return first + id
	}
	// If nothing else needs the value as it is, a copy that is no larger is made at once, and frees it.
	after := Point{value.IR.Block().First(), value.Scope, value.At + 1}
	if def := value.IR.Def(); def.Valid() {
		after.Before = def.Next()
	}
	early := after.Before.Valid() && !slices.Contains(s.sources, Original) && pl.Nodes[value.Node].Role != graph.Argument
	for _, c := range s.copies {
		id := CopyID(len(plan.Copies))
		switch t := value.IR.Type(); {
		case c.Repeat != nil && len(c.Repeat.Layouts) > 1:
			operand := pl.Operands(&pl.Nodes[value.Node])[0].Value
			pl.extra[operand] = append(pl.extra[operand], demand{c.Point, c.Repeat.Layouts[0], c.Cause, id})
		case early && c.Repeat == nil && c.Source == Original && c.Scope == value.Scope && c.At > value.At && pricing.TileBytes(t, c.To) < pricing.TileBytes(t, c.From):
			c.Point = after
		}
		if c.Source = global(c.Source); c.Repeat == nil {
			plan.Price += pl.Scopes[c.Scope].Runs * pl.costs.price(pl.router.Cost(value.IR.Tensor(), c.From, c.To), 0)
		}
		plan.Copies = memo.Append(plan.Copies, c)
	}
	for i, d := range demands {
		if d.copy == Original {
			plan.Sources[d.use] = global(s.sources[i])
		} else {
			plan.Copies[d.copy].Source = global(s.sources[i])
		}
	}
}
