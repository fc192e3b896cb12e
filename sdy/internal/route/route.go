// Package route finds the collectives that take a tensor from one layout to another, and prices them.
//
// It builds two or three routes, in time that is polynomial in the number of axes, and takes the
// one that moves less. From [{"x"}, {"y"}] to [{"y"}, {"x"}], the direct one gathers x to
// make room, moves y across and slices by x again. The one by counts sees that each
// dimension has enough shards already, and trades whole tiles in one permutation.
package route

import (
	"cmp"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/layout"
)

// A Route is a list of steps. It does not depend on the tensor's sizes.
type Route struct {
	Steps []Step
	rate
}

// A Kind is the sdy op of a step.
type Kind uint8

const (
	AllSlice Kind = iota
	ReduceScatter
	AllReduce
	AllToAll
	Permute
	AllGather
	ShardedToUnreduced
	ReplicatedToUnreduced
	ChangeDevice // between all devices and one
)

// A Step is one sdy collective.
type Step struct {
	Kind     Kind
	PerDim   [][]sdy.Axis // what each dimension gains or loses
	Axes     []sdy.Axis   // what is reduced, or made unreduced
	Move     sdy.Move
	From, To *layout.Layout
}

// Options say how the conversion to per-device code spells sdy's collectives.
type Options struct {
	PerDimAllGather, NoCombinedReduceScatter bool
}

// A Router remembers the routes between the layouts of one table.
type Router struct {
	layouts *layout.Table
	model   *pricing.Model
	opts    Options
	routes  map[pair]*Route // of those that were only priced, without their steps
	spare   []Route
	// padded has the costs of steps on tensors that do not divide, which take long to work out.
	padded map[paddedStep]pricing.Cost

	bases      map[*sdy.Mesh][]*basis
	placements []placement // by layout ID
	walk       walk
	work       int
}

type paddedStep struct {
	t        *ir.TensorType
	from, to *layout.Layout
	kind     Kind
}

// A pair has the IDs of two layouts, and whether the tensor has a dynamic size.
type pair uint64

// New returns a router that prices with model.
func New(layouts *layout.Table, model *pricing.Model, opts Options) *Router {
	r := &Router{layouts: layouts, model: model, opts: opts, routes: map[pair]*Route{}, padded: map[paddedStep]pricing.Cost{}, bases: map[*sdy.Mesh][]*basis{}}
	r.walk.router = r
	return r
}

// Work measures what r has spent on routes. Each counts as the square of its length, as every step looks over all the axes that are left.
func (r *Router) Work() int { return r.work }

// Route returns the way of a tensor of type t from one layout to another.
func (r *Router) Route(t *ir.TensorType, from, to *layout.Layout) *Route {
	return r.route(t, from, to, true)
}

// route may leave out the steps, unless spelled is set.
func (r *Router) route(t *ir.TensorType, from, to *layout.Layout, spelled bool) *Route {
	k := pair(from.ID())<<32 | pair(to.ID())<<1
	if !t.Static() {
		k |= 1
	}
	route := r.routes[k]
	if route == nil {
		if len(r.spare) == 0 {
			r.spare = make([]Route, 64)
		}
		route, r.spare = &r.spare[0], r.spare[1:]
		*route, r.routes[k] = r.build(t, from, to, spelled), route
	} else if spelled && route.Steps == nil {
		*route = r.build(t, from, to, true)
	}
	return route
}

func (r *Router) build(t *ir.TensorType, from, to *layout.Layout, spelled bool) Route {
	via := func(middle *layout.Layout) Route {
		first, second := r.route(t, from, middle, spelled), r.route(t, middle, to, spelled)
		whole := Route{rate: first.rate}
		if whole.add(&second.rate, 1); spelled {
			whole.Steps = slices.Concat(first.Steps, second.Steps)
		}
		return whole
	}
	both := from != nil && to != nil
	otherMesh := both && from.Mesh() != to.Mesh()
	switch {
	case from == to:
		return Route{}
	case from.Bits() && len(to.Partial()) > 0:
		return via(to.Complete())
	case from.Bits():
		return *r.route(t, r.layouts.WithBits(from, false), to, spelled)
	case both && !t.Static(), // only gathering, reducing and slicing take dynamic sizes
		otherMesh && (from.Single() || to.Single() || !slices.Equal(from.Mesh().Axes(), to.Mesh().Axes())):
		return via(nil)
	case from.Single() || to.Single():
		s := Step{Kind: ChangeDevice, From: from, To: to}
		return Route{[]Step{s}, r.rateOf(r.collectiveOf(s))}
	case len(to.Partial()) > 0 && (otherMesh || len(from.Partial()) > 0 && from.Reduction() != to.Reduction()):
		return via(to.Complete())
	}
	a, b, ok := r.placeBoth(from, to, t.Rank())
	if !ok {
		// Sub-axes that cut one axis in two ways have only what they start with in common.
		common := from.Dims(t.Rank())
		for d := range common {
			common[d] = sdy.CommonPrefix(common[d], to.Axes(d))
		}
		return via(r.layouts.Make(from.Mesh(), common, nil, sdy.Sum))
	}
	w := &r.walk
	follow := func(way func(*walk), limit float32, spells bool) (Route, int) {
		w.start(from, to, a, b, t.Rank(), spells)
		w.limit = limit
		way(w)
		return w.Route, w.length
	}
	var way func(*walk)
	best, length := Route{rate: rate{perByte: pricing.Cost{Bytes: math.Inf(1)}}}, 0
	try := func(other func(*walk)) { // of equal routes, the later one is taken
		if route, n := follow(other, best.share(), false); cmp.Or(cmp.Compare(route.share(), best.share()), cmp.Compare(n, length)) <= 0 {
			way, best, length = other, route, n
		}
	}
	if len(to.Partial()) == 0 { // a permutation could mix up the devices whose partial values belong together
		if goal := unionOf(b.dims); goal&a.partial != 0 && goal&^a.partial&^unionOf(a.dims) != 0 {
			try((*walk).slicingFirst)
		}
		try((*walk).byCounts)
	}
	try((*walk).direct)
	if r.work += length * length; spelled {
		best, _ = follow(way, best.share(), true)
	}
	return best
}

// String returns the name of the step's op, such as all_gather.
func (k Kind) String() string {
	return [...]string{
		"all_slice", "reduce_scatter", "all_reduce", "all_to_all", "collective_permute", "all_gather",
		"sharded_to_unreduced", "replicated_to_unreduced", "reshard",
	}[k]
}
