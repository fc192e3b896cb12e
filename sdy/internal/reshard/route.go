package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
)

// A route is the collectives that take a tensor from one layout to another.
type route struct {
	steps []step
	bytes float64 // that each device receives
}

// price is r's cost to the planner.
func (r *route) price() float64 {
	price := r.bytes
	for _, s := range r.steps {
		if s.kind != allSlice {
			price += stepPrice
		}
	}
	return price
}

type stepKind int

const (
	allSlice stepKind = iota
	reduceScatter
	allReduce
	allToAll
	permute
	allGather
	shardedToUnreduced
	replicatedToUnreduced
	changeDevice // between all devices and one
)

type step struct {
	kind   stepKind
	perDim [][]sdy.Axis // what each dimension gains or loses
	set    []sdy.Axis   // what is reduced, or made unreduced
	move   sdy.Move
	to     *layout
}

type routeKey struct {
	from, to *layout
	t        *ir.TensorType
}

// route returns the cheapest of the ways that it knows from one layout to another.
func (ls *layouts) route(t *ir.TensorType, from, to *layout) *route {
	key := routeKey{from, to, t}
	r := ls.routes[key]
	if r == nil {
		r = ls.newRoute(t, from, to)
		ls.routes[key] = r
	}
	return r
}

func (ls *layouts) newRoute(t *ir.TensorType, from, to *layout) *route {
	if from == to {
		return &route{}
	}
	via := func(middle *layout) *route {
		first, second := ls.route(t, from, middle), ls.route(t, middle, to)
		return &route{slices.Concat(first.steps, second.steps), first.bytes + second.bytes}
	}
	otherMesh := from != nil && to != nil && from.mesh != to.mesh
	switch {
	case otherMesh && (from.single() || to.single() || !slices.Equal(from.mesh.Axes(), to.mesh.Axes())):
		return via(nil)
	case from.single():
		return &route{[]step{{kind: changeDevice}}, float64(from.tileBytes(t))}
	case to.single():
		return &route{steps: []step{{kind: changeDevice, to: to}}}
	case len(to.partial()) > 0 && (otherMesh || len(from.partial()) > 0 && from.reduction() != to.reduction()):
		return via(ls.complete(to))
	}
	w, ok := ls.newWalk(t, from, to)
	if !ok {
		// Sub-axes that cut one axis in two ways have only what they start with in common.
		common := from.dims(t.Rank())
		for d := range common {
			common[d] = sdy.CommonPrefix(common[d], to.axes(d))
		}
		return via(ls.make(from.mesh, common, nil, sdy.Sum))
	}
	w.direct()
	if len(to.partial()) > 0 {
		return &w.route // a permutation could mix up the devices whose values belong together
	}
	other, _ := ls.newWalk(t, from, to)
	if other.byCounts(); other.bytes < w.bytes || other.bytes == w.bytes && len(other.steps) < len(w.steps) {
		return &other.route
	}
	return &w.route
}

// A walk builds a route. It works on atoms: sub-axes of prime size, any two of
// which are equal or disjoint.
type walk struct {
	route
	ls *layouts
	t  *ir.TensorType
	at *layout

	mesh, goalMesh       *sdy.Mesh
	dims, goal           [][]sdy.Axis
	partial, goalPartial []sdy.Axis
	by                   sdy.Reduction
}

func (ls *layouts) newWalk(t *ir.TensorType, from, to *layout) (*walk, bool) {
	w := &walk{ls: ls, t: t, at: from, mesh: meshOf(from, to), goalMesh: meshOf(to, from), by: from.reduction()}
	if len(from.partial()) == 0 {
		w.by = to.reduction()
	}
	rank := t.Rank()
	lists, ok := w.mesh.Refine(slices.Concat(from.dims(rank), to.dims(rank), [][]sdy.Axis{from.partial(), to.partial()})...)
	if !ok {
		return nil, false
	}
	for i, axes := range lists {
		lists[i] = nil
		for _, a := range axes {
			lists[i] = appendPrimeParts(lists[i], w.mesh, a)
		}
	}
	w.dims, w.goal, w.partial, w.goalPartial = lists[:rank], lists[rank:2*rank], lists[2*rank], lists[2*rank+1]
	return w, true
}

func appendPrimeParts(parts []sdy.Axis, mesh *sdy.Mesh, a sdy.Axis) []sdy.Axis {
	for p := int64(2); p*p <= mesh.AxisSize(a); {
		if mesh.AxisSize(a)%p != 0 {
			p++
			continue
		}
		var major sdy.Axis
		major, a = mesh.Split(a, p)
		parts = append(parts, major)
	}
	return append(parts, a)
}

// take records a step that the walk's state already reflects.
func (w *walk) take(s step, collective cost.Collective, group []sdy.Axis) {
	if len(group) > 0 || s.kind == permute {
		w.bytes += collective.Received(w.at.tileBytes(w.t), w.mesh.Size(group))
	}
	for d, axes := range s.perDim {
		s.perDim[d] = w.mesh.Merge(axes)
	}
	s.set, s.move.Axes = w.mesh.Union(s.set), w.mesh.Merge(s.move.Axes)
	w.at = w.ls.make(w.mesh, w.dims, w.partial, w.by)
	s.to = w.at
	w.steps = append(w.steps, s)
}

// split adds minor atoms to dimensions: free ones by slicing, and partial ones
// by a reduction that scatters. It reports whether there were any.
func (w *walk) split(added [][]sdy.Axis) bool {
	before := len(w.steps)
	for reduces := false; slices.ContainsFunc(added, nonEmpty); reduces = !reduces {
		run := make([][]sdy.Axis, len(added))
		for d, atoms := range added {
			n := 0
			for n < len(atoms) && slices.Contains(w.partial, atoms[n]) == reduces {
				n++
			}
			run[d], added[d] = atoms[:n], atoms[n:]
			w.dims[d] = slices.Concat(w.dims[d], run[d])
		}
		switch all := slices.Concat(run...); {
		case len(all) == 0:
		case reduces:
			w.partial = without(w.partial, all)
			w.take(step{kind: reduceScatter, perDim: run}, cost.ReduceScatter, all)
		default:
			w.take(step{kind: allSlice, perDim: run}, 0, nil)
		}
	}
	return len(w.steps) > before
}

// reduce combines the partial values that the goal does not keep.
func (w *walk) reduce() {
	if atoms := without(w.partial, w.goalPartial); len(atoms) > 0 {
		w.partial = without(w.partial, atoms)
		w.take(step{kind: allReduce, set: atoms}, cost.AllReduce, atoms)
	}
}

// move takes the n minor atoms of one dimension to another.
func (w *walk) move(src, dst, n int) {
	keep := len(w.dims[src]) - n
	atoms := w.dims[src][keep:]
	w.dims[src], w.dims[dst] = w.dims[src][:keep], slices.Concat(w.dims[dst], atoms)
	w.take(step{kind: allToAll, move: sdy.Move{Axes: atoms, Src: int64(src), Dst: int64(dst)}}, cost.AllToAll, atoms)
}

// gather cuts each dimension to keep(d) atoms, and reports whether that changed any.
func (w *walk) gather(keep func(d int) int) bool {
	lost := make([][]sdy.Axis, len(w.dims))
	for d, atoms := range w.dims {
		n := keep(d)
		w.dims[d], lost[d] = atoms[:n], atoms[n:]
	}
	switch all := slices.Concat(lost...); {
	case len(all) == 0:
		return false
	case len(without(all, w.goalPartial)) == 0 && w.by == sdy.Sum:
		w.partial = slices.Concat(w.partial, all)
		w.take(step{kind: shardedToUnreduced, perDim: lost}, 0, nil)
	default:
		w.take(step{kind: allGather, perDim: lost}, cost.AllGather, all)
	}
	return true
}

// permute moves whole tiles so that the dimensions have the given atoms, on the goal's mesh.
func (w *walk) permute(dims [][]sdy.Axis) {
	if w.mesh == w.goalMesh && slices.EqualFunc(dims, w.dims, slices.Equal) {
		return
	}
	w.dims, w.mesh = dims, w.goalMesh
	if w.at != nil {
		w.take(step{kind: permute}, cost.CollectivePermute, nil)
	}
}

func nonEmpty(axes []sdy.Axis) bool { return len(axes) > 0 }

// without returns a new list of the atoms that are not in removed.
func without(atoms, removed []sdy.Axis) []sdy.Axis {
	return slices.DeleteFunc(slices.Clone(atoms), func(a sdy.Axis) bool { return slices.Contains(removed, a) })
}
