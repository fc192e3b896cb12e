package route

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
)

// Estimate is the cost of the route for a tensor of so many bytes, padding aside.
func (r *Route) Estimate(bytes float64) cost.Cost { return r.fixed.Plus(r.perByte, bytes) }

// Cost is that of taking a tensor of type t from one layout to another.
func (r *Router) Cost(t *ir.TensorType, from, to *layout.Layout) (c cost.Cost) {
	route := r.Route(t, from, to)
	if from.Divides(t) && to.Divides(t) && t.NumElements() != 0 {
		return route.Estimate(float64(cost.TileBytes(t, nil)))
	}
	for _, s := range route.Steps {
		k := stepKey{t, s.From, s.To, s.Kind}
		step, ok := r.padded[k]
		if !ok {
			step = r.model.Transfers(r.Transfers(t, s)...)
			r.padded[k] = step
		}
		c = c.Plus(step, 1)
	}
	return c
}

// rate splits the cost of a step into what is fixed and what grows with the tensor.
func (r *Router) rate(s Step, model *cost.Model) (fixed, perByte cost.Cost) {
	const large = 1 << 50
	t, ok := r.collective(s)
	if !ok {
		return fixed, perByte
	}
	fixed, t.Bytes = model.Transfers(t), large
	shards := t.Mesh.Size(s.From.SplitAxes())
	return fixed, perByte.Plus(model.Transfers(t).Plus(fixed, -1), 1/(large*float64(shards)))
}

// share is the part of a tensor that each device receives on the way. It is rounded, so that equal ones compare so.
func (r *Router) share(steps []Step) (sum float32) {
	var exact float64
	for _, s := range steps {
		_, perByte := r.rate(s, &cost.Model{})
		exact += perByte.Bytes
	}
	return float32(exact)
}

// collective returns the kind and the devices of the transfer that a step takes, if any.
func (r *Router) collective(s Step) (cost.Transfer, bool) {
	t := cost.Transfer{Mesh: layout.MeshOf(s.From, s.To), Axes: slices.Concat(s.PerDim...)}
	switch s.Kind {
	case AllGather:
		t.Kind = cost.AllGather
	case ReduceScatter:
		if t.Kind = cost.ReduceScatter; r.opts.NoCombinedReduceScatter && len(slices.DeleteFunc(slices.Clone(s.PerDim), isEmpty)) > 1 {
			t.Kind = cost.AllReduce
		}
	case AllReduce:
		t.Kind, t.Axes = cost.AllReduce, s.Axes
	case AllToAll:
		t.Kind, t.Axes = cost.AllToAll, s.Move.Axes
	case Permute:
		t.Kind, t.Axes = cost.CollectivePermute, t.Mesh.Union(s.From.SplitAxes(), s.To.SplitAxes())
	case ChangeDevice:
		if !s.From.Single() {
			return t, false
		}
		t.Kind, t.Mesh = cost.AllReduce, r.layouts.EveryDevice()
		t.Axes = t.Mesh.Complement(nil)
	default:
		return t, false
	}
	return t, len(t.Axes) > 0
}

func isEmpty(axes []sdy.Axis) bool { return len(axes) == 0 }

// Common is the shape on which a collective runs: that of the side with more padding in each dimension.
func Common(from, to []int64) []int64 {
	common := slices.Clone(from)
	for d := range common {
		common[d] = max(common[d], to[d])
	}
	return common
}

// Transfers lists the StableHLO collectives that a step becomes for a tensor of type t.
// Where sizes do not divide, the tiles are cut anew before or after it.
func (r *Router) Transfers(t *ir.TensorType, s Step) []cost.Transfer {
	if t.NumElements() == 0 {
		return nil
	}
	mesh := layout.MeshOf(s.From, s.To)
	from, to := cost.BoundedShape(s.From.Padded(t)), cost.BoundedShape(s.To.Padded(t))
	common := Common(from, to)
	list := halo.Recut(s.From, t, from, common).Transfers(s.From.Tile(from), t.Elem(), mesh)
	tile := s.From.Tile(common)
	switch main, ok := r.collective(s); {
	case !ok:
	case s.Kind == AllGather && (r.opts.PerDimAllGather || !t.Static()):
		for d, axes := range slices.Backward(s.PerDim) {
			if len(axes) > 0 {
				list = append(list, cost.Along(cost.AllGather, tile, t.Elem(), mesh, axes))
				tile = halo.With(tile, d, tile[d]*mesh.Size(axes))
			}
		}
	case s.Kind == Permute:
		main = cost.Along(main.Kind, tile, t.Elem(), mesh, main.Axes)
		for _, pair := range layout.Pairs(s.From, s.To) {
			main.Listed = append(main.Listed, pair[:])
		}
		list = append(list, main)
	case (s.Kind == AllReduce || s.Kind == ReduceScatter) && !local.Combiner(s.From.Reduction()).XLAReduces(t.Elem()):
		list = append(list, cost.Along(cost.AllGather, tile, t.Elem(), mesh, main.Axes))
	default:
		list = append(list, cost.Along(main.Kind, tile, t.Elem(), main.Mesh, main.Axes))
	}
	return append(list, halo.Recut(s.To, t, common, to).Transfers(s.To.Tile(common), t.Elem(), mesh)...)
}
