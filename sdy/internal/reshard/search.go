package reshard

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
)

// Prices are in bytes that a device receives.
const (
	// flopPrice is far above that of any hardware: users shard a program to divide
	// its work, so repeating work to save communication must be a clear win.
	flopPrice = 0.25
	// These only break ties: for fewer collectives, for the layout that propagation
	// expects, and above that for putting off a sum that a later one may join.
	stepPrice, detourPrice, deferralGain = 1e-2, 1e-3, 2e-3
	// manyUses is the number of users beyond which a reshard is taken to be no better shared.
	manyUses = 3
	// maxTrials bounds one search. The likeliest assignments come first.
	maxTrials = 2000
)

// A search finds the axes for each factor of one op that make it cheapest,
// counting the reshards of its operands and of its results to their hints.
type search struct {
	*planner
	op    ir.Op
	rule  *rule.Rule // of the op
	space *rule.Rule // whose factors get axes
	hints []*layout
	flops float64

	mesh     *sdy.Mesh
	kept     []*layout      // by operand: a layout whose partial axes it keeps
	options  [][][]sdy.Axis // by factor
	offered  []sdy.Axis
	axes     [][]sdy.Axis // by factor: the assignment under trial
	bestAxes [][]sdy.Axis
	trials   int
	view     rule.Projection

	best  *choice
	least float64
}

func (p *planner) search(op ir.Op, r *rule.Rule, hints []*layout) *choice {
	s := &search{planner: p, op: op, rule: r, space: p.spaceOf(op, r), hints: hints, flops: cost.Flops(op), best: &choice{}, least: math.Inf(1)}
	offers := s.offers()
	var meshes []*sdy.Mesh
	for _, o := range offers {
		if !slices.Contains(meshes, o.layout.mesh) {
			meshes = append(meshes, o.layout.mesh)
		}
	}
	for _, s.mesh = range meshes {
		s.collectOptions(offers)
		s.explore(nil)
		if kept, axes := s.keptPartials(); kept != nil {
			s.kept = kept
			s.explore(axes)
			s.kept = nil
		}
	}
	return s.best
}

// An offer is a layout that tensor t has, or is expected to have.
type offer struct {
	t      int
	layout *layout
}

func (s *search) offers() []offer {
	var offers []offer
	add := func(t int, l *layout) {
		if l != nil && !l.single() {
			offers = append(offers, offer{t, l})
		}
	}
	for i, l := range s.hints {
		add(s.op.NumOperands()+i, l)
	}
	for i, v := range s.op.Operands() {
		for at := range s.versionsOf(v) {
			add(i, at.layout)
		}
		add(i, s.state(v).hint)
	}
	return offers
}

// splittable reports whether the op or a lowering may take axes on factor f.
func (s *search) splittable(f int) bool {
	factor := s.space.Factor(f)
	return factor.Positional || factor.Kind != sdy.NeedReplication
}

// collectOptions lists for each factor the axes that some tensor has on it, and their prefixes.
func (s *search) collectOptions(offers []offer) {
	s.options, s.offered = make([][][]sdy.Axis, s.space.NumFactors()), nil
	s.view.Reset(s.space, s.mesh, nil)
	for _, o := range offers {
		if !slices.Equal(o.layout.mesh.Axes(), s.mesh.Axes()) {
			continue
		}
		for d, factors := range s.space.Dims(o.t) {
			s.view.SetDim(o.t, d, o.layout.axes(d))
			for _, a := range o.layout.axes(d) {
				if !slices.Contains(s.offered, a) {
					s.offered = append(s.offered, a)
				}
			}
			for _, f := range factors {
				for axes := s.view.Axes(o.t, f); len(axes) > 0 && s.splittable(f); axes = axes[:len(axes)-1] {
					if !slices.ContainsFunc(s.options[f], func(had []sdy.Axis) bool { return slices.Equal(had, axes) }) {
						s.options[f] = append(s.options[f], axes)
					}
				}
			}
		}
	}
}

// explore tries the options that avoid the taken axes, then moves the axes that
// the best of them leaves idle to whichever factor gains from them.
func (s *search) explore(taken []sdy.Axis) {
	s.axes, s.bestAxes, s.trials = make([][]sdy.Axis, len(s.options)), nil, 0
	s.assign(0, taken)
	clear(s.axes)
	s.try() // replicated, in case the trials ran out
	for _, a := range s.offered {
		base := s.bestAxes
		if base == nil || s.least < stepPrice {
			return
		}
		for _, idle := range s.mesh.Subtract([]sdy.Axis{a}, slices.Concat(taken, slices.Concat(base...))) {
			base = s.bestAxes
			for f := range base {
				if size := s.space.Factor(f).Size; s.splittable(f) && size >= s.mesh.Size(base[f])*s.mesh.AxisSize(idle) {
					copy(s.axes, base)
					s.axes[f] = s.mesh.Merge(base[f], []sdy.Axis{idle})
					s.try()
				}
			}
		}
	}
}

func (s *search) assign(f int, taken []sdy.Axis) {
	if s.trials >= maxTrials {
		return
	}
	if f == len(s.axes) {
		s.trials++
		s.try()
		return
	}
	for _, axes := range s.options[f] {
		if !conflict(axes, taken) {
			s.axes[f] = axes
			s.assign(f+1, slices.Concat(taken, axes))
		}
	}
	s.axes[f] = nil
	s.assign(f+1, taken)
}

func conflict(a, b []sdy.Axis) bool {
	return slices.ContainsFunc(a, func(x sdy.Axis) bool { return slices.ContainsFunc(b, x.Conflicts) })
}

// try makes the assignment in s.axes the best, if it works and is the cheapest so far.
func (s *search) try() {
	shards := 1.0
	for _, axes := range s.axes {
		shards *= float64(s.mesh.Size(axes))
	}
	price := flopPrice * s.flops / shards
	if s.kept != nil {
		price -= deferralGain
	}
	n := s.op.NumOperands()
	all := make([]*layout, s.space.NumTensors())
	for t := range all {
		var ok bool
		if all[t], ok = s.layoutOf(t); !ok || price >= s.least {
			return
		}
		if t < n {
			price += s.operandPrice(t, all)
		}
	}
	if price >= s.least {
		return
	}
	c := s.run(job{s.rules, s.op, s.mesh, all[:n:n], all[n:]})
	if c == nil {
		return
	}
	if price += s.resultPrice(c); price < s.least {
		s.best, s.least, s.bestAxes = c, price, slices.Clone(s.axes)
	}
}

// layoutOf is the layout that the assignment gives tensor t, if a sharding can spell that.
func (s *search) layoutOf(t int) (*layout, bool) {
	for _, factors := range s.space.Dims(t) {
		for _, f := range factors {
			s.view.SetAxes(t, f, s.axes[f])
		}
	}
	kept := at(s.kept, t)
	return s.make(s.mesh, s.view.Dims(t), kept.partial(), kept.reduction()), s.view.Exact(t)
}

func (s *search) operandPrice(t int, layouts []*layout) float64 {
	v := s.op.Operand(t)
	if first := firstOperandLike(s.op, t); v.Tensor() == nil || first < t && layouts[first] == layouts[t] {
		return 0
	}
	price, _ := s.price(v, layouts[t], 0)
	if state := s.state(v); layouts[t] == state.hint {
		// The other users probably want it too.
		return price / float64(min(max(state.uses, 1), manyUses))
	}
	return price
}

func (s *search) resultPrice(c *choice) (price float64) {
	if c.lowering != nil {
		price = c.lowering.bytes + stepPrice
	}
	for i, l := range c.out {
		v := s.op.Result(i)
		if v.Tensor() == nil {
			continue
		}
		if len(c.combined) > 0 {
			price += cost.AllReduce.Received(l.tileBytes(v.Tensor()), s.mesh.Size(c.combined)) + stepPrice
		}
		if s.state(v).uses > 0 {
			price += s.route(v.Tensor(), l, s.hints[i]).price()
		}
		if l != s.hints[i] {
			price += detourPrice
		}
	}
	return price
}

// run returns the choice that runs a job, locally or by a lowering, or nil if neither can.
func (s *search) run(j job) *choice {
	c := &choice{mesh: j.mesh, in: j.in, out: j.out}
	partials, err := j.check()
	if err != nil || !j.paddable(s.rule) {
		if c.lowering = s.lowering(j); c.lowering == nil {
			return nil
		}
		partials = []rule.Partial{{Axes: c.lowering.partial, By: local.Sum}}
	}
	if len(partials) == 0 || len(partials[0].Axes) == 0 {
		return c
	}
	by, spelled := partials[0].By.Reduction()
	if !spelled || len(partials) > 1 {
		if s.kept != nil {
			return nil
		}
		c.combined = partials[0].Axes
		return c
	}
	c.out = []*layout{s.make(j.mesh, j.out[0].dims(s.op.Result(0).Tensor().Rank()), partials[0].Axes, by)}
	return c
}

// keptPartials returns the operands that may stay partial through the op, and their axes.
func (s *search) keptPartials() (kept []*layout, axes []sdy.Axis) {
	asked := slices.ContainsFunc(s.hints, func(l *layout) bool { return len(l.partial()) > 0 })
	every, exact := defersSum(s.op)
	if !asked && !exact {
		return nil, nil
	}
	for i, v := range s.op.Operands() {
		state := s.state(v)
		switch {
		// With more users, the sum would be needed twice.
		case len(state.own.partial()) > 0 && state.own.mesh == s.mesh && (asked || state.uses == 1):
			if kept == nil {
				kept = make([]*layout, s.op.NumOperands())
			}
			kept[i], axes = state.own, append(axes, state.own.partial()...)
		case every:
			return nil, nil
		}
	}
	return kept, axes
}

// defersSum reports whether all of op's operands must be partial for its result to
// be, and whether combining after op gives what combining before would, but for
// the order of the terms. Scaling and converting are linear too, but round each part.
func defersSum(op ir.Op) (every, exact bool) {
	switch op.Name() {
	case "stablehlo.add", "stablehlo.subtract", "stablehlo.maximum", "stablehlo.minimum", "stablehlo.concatenate":
		return true, true
	case "stablehlo.negate", "stablehlo.transpose", "stablehlo.reshape", "stablehlo.slice", "stablehlo.dynamic_slice", "stablehlo.reduce":
		return false, true
	case "stablehlo.select", "stablehlo.pad", "stablehlo.dynamic_update_slice":
		// Whether these may take a complete operand depends on its value, which like ops do not share.
		return true, false
	}
	return false, false
}
