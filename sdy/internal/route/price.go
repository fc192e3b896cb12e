package route

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
)

// A rate is a cost that is fixed, plus perByte for each byte of a tensor whose sizes divide.
type rate struct{ fixed, perByte pricing.Cost }

// add adds the rate of a step on tiles that are one of so many shards.
func (r *rate) add(step *rate, shards int64) {
	r.fixed, r.perByte = r.fixed.Plus(step.fixed, 1), r.perByte.Plus(step.perByte, 1/float64(shards))
}

// share is the part of a tensor that each device receives on the way. It is rounded, so that equal ones compare so.
func (r *rate) share() float32 { return float32(r.perByte.Bytes) }

// Estimate is the cost of the route for a tensor of so many bytes, padding aside.
func (r *Route) Estimate(bytes float64) pricing.Cost { return r.fixed.Plus(r.perByte, bytes) }

// Cost is that of taking a tensor of type t from one layout to another.
func (r *Router) Cost(t *ir.TensorType, from, to *layout.Layout) (c pricing.Cost) {
	if from.Divides(t) && to.Divides(t) && t.NumElements() != 0 {
		return r.route(t, from, to, false).Estimate(float64(pricing.TileBytes(t, nil)))
	}
	for _, s := range r.Route(t, from, to).Steps {
		k := paddedStep{t, s.From, s.To, s.Kind}
		step, ok := r.padded[k]
		if !ok {
			step = r.model.Transfers(r.Transfers(t, s)...)
			r.padded[k] = step
		}
		c = c.Plus(step, 1)
	}
	return c
}

// A stepKind is all that the rate of a step depends on.
type stepKind struct {
	mesh        *sdy.Mesh
	along       set
	kind        Kind
	severalDims bool
}

func (r *Router) rateIn(b *basis, k stepKind) *rate {
	key := [...]int32{int32(k.mesh.ID()), int32(k.along), int32(k.kind)}
	if k.severalDims {
		key[0] = -key[0]
	}
	known, isNew := b.rates.At(key[:])
	if isNew {
		*known = r.rateOf(r.collective(k.kind, k.mesh, b.spellSet(k.along), k.severalDims))
	}
	return known
}

// rateOf splits the cost of a transfer, if it takes place, into what is fixed and what grows with a tile.
func (r *Router) rateOf(t pricing.Transfer, takesPlace bool) (of rate) {
	const large = 1 << 50
	if takesPlace {
		of.fixed, t.Bytes = r.model.Transfers(t), large
		of.perByte = of.perByte.Plus(r.model.Transfers(t).Plus(of.fixed, -1), 1.0/large)
	}
	return of
}

// collectiveOf returns the kind and the devices of the transfer that a step takes, if any.
func (r *Router) collectiveOf(s Step) (pricing.Transfer, bool) {
	mesh, axes := layout.MeshOf(s.From, s.To), slices.Concat(slices.Concat(s.PerDim...), s.Axes, s.Move.Axes)
	if s.Kind == Permute {
		axes = mesh.Union(s.From.SplitAxes(), s.To.SplitAxes())
	} else if s.Kind == ChangeDevice && s.From.Single() {
		mesh = r.layouts.EveryDevice()
		axes = mesh.Complement(nil)
	}
	return r.collective(s.Kind, mesh, axes, !slices.ContainsFunc(s.PerDim, func(own []sdy.Axis) bool { return len(own) == len(axes) }))
}

func (r *Router) collective(kind Kind, mesh *sdy.Mesh, axes []sdy.Axis, severalDims bool) (pricing.Transfer, bool) {
	t := pricing.Transfer{Mesh: mesh, Axes: axes}
	switch kind {
	case AllGather:
		t.Kind = pricing.AllGather
	case ReduceScatter:
		if t.Kind = pricing.ReduceScatter; r.opts.NoCombinedReduceScatter && severalDims {
			t.Kind = pricing.AllReduce
		}
	case AllReduce, ChangeDevice:
		t.Kind = pricing.AllReduce
	case AllToAll:
		t.Kind = pricing.AllToAll
	case Permute:
		t.Kind = pricing.CollectivePermute
	default:
		return t, false
	}
	return t, len(axes) > 0
}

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
func (r *Router) Transfers(t *ir.TensorType, s Step) []pricing.Transfer {
	if t.NumElements() == 0 {
		return nil
	}
	mesh := layout.MeshOf(s.From, s.To)
	from, to := pricing.BoundedShape(s.From.Padded(t)), pricing.BoundedShape(s.To.Padded(t))
	common := Common(from, to)
	list := halo.Recut(s.From, t, from, common).Transfers(s.From.Tile(from), t.Elem(), mesh)
	tile := s.From.Tile(common)
	switch main, ok := r.collectiveOf(s); {
	case !ok:
	case s.Kind == AllGather && (r.opts.PerDimAllGather || !t.Static()):
		for d, axes := range slices.Backward(s.PerDim) {
			if len(axes) > 0 {
				list = append(list, pricing.Along(pricing.AllGather, tile, t.Elem(), mesh, axes))
				tile = halo.With(tile, d, tile[d]*mesh.Size(axes))
			}
		}
	case s.Kind == Permute:
		main = pricing.Along(main.Kind, tile, t.Elem(), mesh, main.Axes)
		for _, pair := range layout.Pairs(s.From, s.To) {
			main.Listed = append(main.Listed, pair[:])
		}
		list = append(list, main)
	case (s.Kind == AllReduce || s.Kind == ReduceScatter) && !local.Combiner(s.From.Reduction()).XLAReduces(t.Elem()):
		list = append(list, pricing.Along(pricing.AllGather, tile, t.Elem(), mesh, main.Axes))
	default:
		list = append(list, pricing.Along(main.Kind, tile, t.Elem(), main.Mesh, main.Axes))
	}
	return append(list, halo.Recut(s.To, t, common, to).Transfers(s.To.Tile(common), t.Elem(), mesh)...)
}
