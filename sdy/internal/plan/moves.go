package plan

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A dealing gives axes to the factors of one kind of node.
type dealing struct {
	*planner
	*kind
	space *rule.Rule
	mesh  *sdy.Mesh
	axes  [][]sdy.Axis // by factor
	// kept are the axes along which the operands that way names stay partial.
	kept    []sdy.Axis
	way     rule.Deferral
	by      sdy.Reduction
	ordered bool             // as in move
	layouts []*layout.Layout // scratch
}

func (p *planner) newDealing(k *kind, space *rule.Rule, mesh *sdy.Mesh) dealing {
	p.view.Reset(space, mesh, nil)
	return dealing{planner: p, kind: k, space: space, mesh: mesh, axes: make([][]sdy.Axis, space.NumFactors()), layouts: make([]*layout.Layout, len(k.types))}
}

// splittable reports whether the op or a lowering may take axes on factor f.
func (d *dealing) splittable(f int) bool {
	factor := d.space.Factor(f)
	return factor.Positional || factor.Kind != sdy.NeedReplication
}

// take gives each factor of tensor t that has no axes those of layout l, unless another factor has them.
func (d *dealing) take(t int, l *layout.Layout) {
	if l == nil || l.Mesh() != d.mesh {
		return
	}
	for dim, factors := range d.space.Dims(t) {
		d.view.SetDim(t, dim, l.Axes(dim))
		for _, f := range factors {
			axes := d.view.Axes(t, f)
			if len(axes) > 0 && len(d.axes[f]) == 0 && d.splittable(f) && !slices.ContainsFunc(d.axes, func(other []sdy.Axis) bool { return conflict(axes, other) }) {
				d.axes[f] = axes
			}
		}
	}
}

// dealt returns the strategy that the axes give, or nil if there is none.
func (d *dealing) dealt() *rule.Strategy {
	var room [8][]sdy.Axis
	for t := range d.layouts {
		dims, compound := room[:0], false
		for dim, factors := range d.space.Dims(t) {
			if len(factors) == 1 {
				dims = append(dims, d.axes[factors[0]])
				continue
			}
			for _, f := range factors {
				d.view.SetAxes(t, f, d.axes[f])
			}
			dims, compound = append(dims, d.view.Dim(t, dim)), true
		}
		if compound && !d.view.Exact(t) {
			return nil
		}
		var partial []sdy.Axis
		if d.way.First <= t && t < d.way.End {
			partial = d.kept
		}
		d.layouts[t] = d.Layouts.Make(d.mesh, dims, partial, d.by)
	}
	return d.strategy(d.kind, d.layouts)
}

// strategy returns how a node of kind k runs with the given layouts, or nil if it cannot or may not.
func (p *planner) strategy(k *kind, layouts []*layout.Layout) *rule.Strategy {
	if k.signature != nil {
		if s := k.signature.Strategy(k.op, layouts); s != nil && !(p.NoHalos && s.Method == rule.Halo) {
			return s
		}
		return nil
	}
	l, t := layouts[0], k.types[0].(*ir.TensorType)
	if l.Holds(t) != nil || k.exact && !l.Divides(t) || len(l.Partial()) > 0 && (k.exact || !halo.Plain(t.Elem())) {
		return nil
	} else if !matches(l, k.pattern) || k.capped && pricing.TileBytes(t, l) > pricing.TileBytes(t, k.hints[0]) {
		return nil
	}
	return p.portStrategy(l)
}

// yielding returns the strategy of a node of kind k that yields its one result in layout l, without talking to other devices.
func (p *planner) yielding(k *kind, l *layout.Layout) *rule.Strategy {
	s := k.signature.Strategy(k.op, make([]*layout.Layout, len(k.types)))
	if l != nil {
		key := domainKey{p.portStrategy(l), -1}
		if k.domains[key] == nil {
			d := p.newDealing(k, k.spaces[0], l.Mesh())
			d.take(k.operands, l)
			k.remember(key, []*rule.Strategy{d.dealt()})
		}
		s = k.domains[key][0]
	}
	if s == nil || s.Method != rule.Local || s.Layouts[k.operands] != l {
		return nil
	}
	return s
}

// A move sets some axes of a mesh free.
type move struct {
	id   int
	mesh *sdy.Mesh
	axes []sdy.Axis
	// ordered keeps the axes of a dimension in the order of the mesh. That spares the solver answers that differ in nothing else.
	ordered bool
}

type domainKey struct {
	current *rule.Strategy
	move    int
}

func (k *kind) remember(key domainKey, domain []*rule.Strategy) {
	if k.domains == nil {
		k.domains = map[domainKey][]*rule.Strategy{}
	}
	k.domains[key] = domain
}

// domain lists the strategies that differ from the current one, which comes first, only in where the axes of m are.
func (p *planner) domain(k *kind, current *rule.Strategy, m move) []*rule.Strategy {
	key := domainKey{current, m.id}
	if list := k.domains[key]; list != nil {
		return list
	}
	p.at = k.op
	list := []*rule.Strategy{current}
	add := func(s *rule.Strategy) {
		if s != nil && !slices.ContainsFunc(list, func(other *rule.Strategy) bool { return slices.Equal(s.Layouts, other.Layouts) }) {
			list = append(list, s)
		}
	}
	add(k.start)
	if mesh := layout.MeshOf(current.Layouts...); mesh == nil || mesh == m.mesh {
		for _, space := range k.spaces {
			d := p.newDealing(k, space, m.mesh)
			d.ordered = m.ordered
			d.keepOthers(current, m.axes)
			d.insert(m.axes, add)
		}
	}
	k.remember(key, list)
	return list
}

// keepOthers deals the axes as a strategy has them, but for the free ones.
func (d *dealing) keepOthers(s *rule.Strategy, free []sdy.Axis) {
	for t, l := range slices.Backward(s.Layouts) {
		d.take(t, l)
		if partial := l.Partial(); len(partial) > 0 && (t < d.operands || d.signature == nil) {
			d.kept, d.by = d.mesh.Subtract(partial, free), l.Reduction()
			d.way = rule.Deferral{First: t, End: max(d.way.End, t+1)}
		}
	}
	for f, axes := range d.axes {
		d.axes[f] = d.mesh.Subtract(axes, free)
	}
}

// insert calls found with the strategy for each way to place the given axes: nowhere, at any place
// among the axes of a factor, or among those along which operands stay partial.
func (d *dealing) insert(axes []sdy.Axis, found func(*rule.Strategy)) {
	if len(axes) == 0 {
		found(d.dealt())
		return
	}
	a, rest := axes[0], axes[1:]
	d.insert(rest, found)
	for f, had := range d.axes {
		if !d.splittable(f) {
			continue
		}
		size, shards := d.space.Factor(f).Size, d.mesh.Size(had)
		if n := shards * d.mesh.AxisSize(a); size%n == 0 && size > 0 || size >= minUneven*n {
			for at := len(had); at >= 0; at-- {
				if d.axes[f] = slices.Insert(slices.Clone(had), at, a); !d.ordered || slices.IsSortedFunc(d.axes[f], d.mesh.Compare) {
					d.insert(rest, found)
				}
			}
		} else if next, left := d.factorAfter(f), size/shards; next >= 0 && left > 1 && n%size == 0 && size%shards == 0 {
			// The axis fills this factor, and goes on in the next of a dimension that has both.
			major, minor := d.mesh.Split(a, left)
			after := d.axes[next]
			d.axes[f], d.axes[next] = append(slices.Clone(had), major), slices.Insert(slices.Clone(after), 0, minor)
			d.insert(rest, found)
			d.axes[next] = after
		}
		d.axes[f] = had
	}
	kept, way, by := d.kept, d.way, d.by
	d.kept = append(slices.Clone(kept), a)
	if len(kept) > 0 {
		if slices.ContainsFunc(d.deferrals(by, a), func(w rule.Deferral) bool { return w.First == way.First }) {
			d.insert(rest, found)
		}
	} else {
		for _, d.by = range [...]sdy.Reduction{sdy.Sum, sdy.Max, sdy.Min} {
			for _, d.way = range d.deferrals(d.by, a) {
				d.insert(rest, found)
			}
		}
	}
	d.kept, d.way, d.by = kept, way, by
}

// minUneven is the fewest elements in a tile for which a move tries a split that does not divide.
const minUneven = 2

// deferrals lists the ways in which operands may stay partial along an axis. A maximum or a
// minimum stays so only through ops that are one themselves: elsewhere that gains nothing.
func (d *dealing) deferrals(by sdy.Reduction, a sdy.Axis) []rule.Deferral {
	asked := sdy.Overlap(d.asked, []sdy.Axis{a})
	if d.signature == nil {
		if by == sdy.Sum {
			return []rule.Deferral{{End: 1}}
		}
		return nil
	}
	return slices.DeleteFunc(d.signature.Deferrals(d.op, by), func(w rule.Deferral) bool { return w.Rounds && !asked || by != sdy.Sum && !w.Adds })
}

// factorAfter returns the factor that follows f in some dimension, or -1.
func (d *dealing) factorAfter(f int) int {
	for t := range d.types {
		if dim := d.space.DimOf(t, f); dim >= 0 {
			factors := d.space.Dims(t)[dim]
			if i := slices.Index(factors, f) + 1; i < len(factors) {
				return factors[i]
			}
		}
	}
	return -1
}

// matches reports whether l has the closed dimensions of a sharding, which may be nil, and starts its open ones as that does.
func matches(l *layout.Layout, s *sdy.Sharding) bool {
	for d := range s.Rank() {
		if !sdy.HasPrefix(l.Axes(d), s.Axes(d)) || !s.Dim(d).Open && !slices.Equal(l.Axes(d), s.Axes(d)) {
			return false
		}
	}
	return !sdy.Overlap(l.SplitAxes(), s.Replicated())
}
