// Package route finds the collectives that take a tensor from one layout to another, and prices them.
//
// It builds two routes, in time that is polynomial in the number of axes, and takes the
// one that moves less. From [{"x"}, {"y"}] to [{"y"}, {"x"}], the direct one gathers x to
// make room, moves y across and slices by x again. The one by counts sees that each
// dimension has enough shards already, and trades whole tiles in one permutation.
package route

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/layout"
)

// A Route is a list of steps. It does not depend on the tensor's sizes.
type Route struct {
	Steps []Step
	// The cost is fixed, plus perByte for each byte of the whole tensor, if its sizes divide.
	fixed, perByte cost.Cost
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
	model   *cost.Model
	opts    Options
	routes  map[key]*Route
	// padded has the costs of steps on tensors that do not divide, which take long to work out.
	padded map[stepKey]cost.Cost
	work   int
}

type stepKey struct {
	t        *ir.TensorType
	from, to *layout.Layout
	kind     Kind
}

type key struct {
	from, to *layout.Layout
	dynamic  bool
}

// New returns a router that prices with model.
func New(layouts *layout.Table, model *cost.Model, opts Options) *Router {
	return &Router{layouts: layouts, model: model, opts: opts, routes: map[key]*Route{}, padded: map[stepKey]cost.Cost{}}
}

// Work counts the steps of the routes that r has built.
func (r *Router) Work() int { return r.work }

// Route returns the way of a tensor of type t from one layout to another.
func (r *Router) Route(t *ir.TensorType, from, to *layout.Layout) *Route {
	k := key{from, to, !t.Static()}
	route := r.routes[k]
	if route == nil {
		route = &Route{Steps: r.steps(t, from, to)}
		for _, s := range route.Steps {
			fixed, perByte := r.rate(s, r.model)
			route.fixed, route.perByte = route.fixed.Plus(fixed, 1), route.perByte.Plus(perByte, 1)
		}
		r.routes[k], r.work = route, r.work+len(route.Steps)
	}
	return route
}

func (r *Router) steps(t *ir.TensorType, from, to *layout.Layout) []Step {
	via := func(middle *layout.Layout) []Step {
		return slices.Concat(r.Route(t, from, middle).Steps, r.Route(t, middle, to).Steps)
	}
	both := from != nil && to != nil
	otherMesh := both && from.Mesh() != to.Mesh()
	switch {
	case from == to:
		return nil
	case from.Bits() && len(to.Partial()) > 0:
		return via(to.Complete())
	case from.Bits():
		return r.Route(t, r.layouts.WithBits(from, false), to).Steps
	case both && !t.Static(), // only gathering, reducing and slicing take dynamic sizes
		otherMesh && (from.Single() || to.Single() || !slices.Equal(from.Mesh().Axes(), to.Mesh().Axes())):
		return via(nil)
	case from.Single() || to.Single():
		return []Step{{Kind: ChangeDevice, From: from, To: to}}
	case len(to.Partial()) > 0 && (otherMesh || len(from.Partial()) > 0 && from.Reduction() != to.Reduction()):
		return via(to.Complete())
	}
	w, ok := newWalk(r.layouts, t.Rank(), from, to)
	if !ok {
		// Sub-axes that cut one axis in two ways have only what they start with in common.
		common := from.Dims(t.Rank())
		for d := range common {
			common[d] = sdy.CommonPrefix(common[d], to.Axes(d))
		}
		return via(r.layouts.Make(from.Mesh(), common, nil, sdy.Sum))
	}
	other := *w // a walk replaces its lists of atoms, and never writes into one
	other.dims = slices.Clone(w.dims)
	// One step cannot be bettered, and a permutation could mix up the devices whose partial values belong together.
	if w.direct(); len(w.Steps) == 1 || len(to.Partial()) > 0 {
		return w.Steps
	}
	other.byCounts()
	if cmp.Or(cmp.Compare(r.share(other.Steps), r.share(w.Steps)), cmp.Compare(len(other.Steps), len(w.Steps))) < 0 {
		return other.Steps
	}
	return w.Steps
}

// String returns the name of the step's op, such as all_gather.
func (k Kind) String() string {
	return [...]string{
		"all_slice", "reduce_scatter", "all_reduce", "all_to_all", "collective_permute", "all_gather",
		"sharded_to_unreduced", "replicated_to_unreduced", "reshard",
	}[k]
}
