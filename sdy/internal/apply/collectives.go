package apply

import (
	"cmp"
	"context"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/internal/route"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
)

// A mover spells routes as sdy collectives.
type mover struct {
	layouts *layout.Table
	router  *route.Router
	tiles   halo.Builder
}

func newMover(layouts *layout.Table, router *route.Router, devices local.Options) mover {
	return mover{layouts, router, halo.Builder{Layouts: layouts, Devices: devices}}
}

// Collectives replaces each sdy.reshard in a module by collectives. Those to and from a
// single device stay, as no sdy collective spells them.
func Collectives(ctx context.Context, root ir.Op, rules *rule.Table) error {
	layouts := layout.NewTable(root)
	m := newMover(layouts, route.New(layouts, pricing.NewModel(nil), route.Options{}), local.Options{})
	for op := range root.Walk() {
		reshard, ok := ir.As[sdy.ReshardOp](op)
		if !ok {
			continue
		}
		v, b := reshard.Input(), ir.NewBuilder(ir.Before(op), op.Loc())
		if t := v.Tensor(); t != nil {
			from, to := layouts.Of(rules.ShardingOf(v)), layouts.Of(reshard.Sharding())
			if err := cmp.Or(from.Holds(t), to.Holds(t)); err != nil {
				return op.Errorf("%w", err)
			}
			v = m.move(b, v, m.router.Route(t, from, to).Steps)
		}
		if err := cmp.Or(ctx.Err(), b.Err()); err != nil {
			return err
		}
		forward(op, v)
	}
	return nil
}

// forward replaces op by v, which has the same layout. A collective reads its operand's sharding as it is spelled.
func forward(op ir.Op, v ir.Value) {
	if s := sdy.ShardingOf(op.Result(0)); s != nil && s != sdy.ShardingOf(v) && feedsCollective(op.Result(0)) {
		v = sdy.Reshard(ir.NewBuilder(ir.Before(op), op.Loc()), v, s)
	}
	op.ReplaceWith(v)
}

// bitcast returns x, in its layout, with elements of a type of the same width.
func bitcast(b *ir.Builder, x ir.Value, elem ir.Type) ir.Value {
	if x.Tensor().Elem() == elem {
		return x
	}
	cast := stablehlo.BitcastConvert(b, x.Tensor().WithElem(elem), x)
	sdy.SetSharding(cast, sdy.ShardingOf(x))
	return cast
}

// move takes v along a route.
func (m *mover) move(b *ir.Builder, v ir.Value, steps []route.Step) ir.Value {
	t := v.Tensor()
	if len(steps) == 0 {
		return v
	} else if to := steps[len(steps)-1].To; t.NumElements() == 0 { // StableHLO's collectives take no empty tensor
		if empty, err := b.Context().DenseAttr(t, nil); err == nil {
			v = stablehlo.Constant(b, empty)
			sdy.SetSharding(v, to.Complete().Sharding())
			steps = m.router.Route(t, to.Complete(), to).Steps
		}
	} else if q, ok := t.Elem().(*quant.UniformType); ok && q.Params().PerAxis { // nor one with a scale for each index
		v = bitcast(b, v, q.Params().Storage)
	}
	for _, s := range steps {
		v = m.step(b, v, s)
	}
	return bitcast(b, v, t.Elem())
}

func feedsCollective(v ir.Value) bool {
	if v.HasOneUse() {
		return sdy.IsCollective(v.FirstUse().Op)
	}
	for use := range v.Uses() {
		if sdy.IsCollective(use.Op) {
			return true
		}
	}
	return false
}

func (m *mover) step(b *ir.Builder, v ir.Value, s route.Step) ir.Value {
	out := m.layouts.Spell(s.To, s.From, v.Type())
	if s.Kind == route.ChangeDevice {
		return sdy.Reshard(b, v, out)
	}
	// A collective reads its operand's sharding as it is spelled.
	if in, has := m.layouts.Spell(s.From, s.To, v.Type()), sdy.ShardingOf(v); has != in && (has != nil || s.From != nil || s.Kind != route.AllSlice) {
		v = sdy.Reshard(b, v, in)
	}
	switch s.Kind {
	case route.AllSlice:
		return sdy.AllSlice(b, v, s.PerDim, out)
	case route.ReduceScatter:
		return sdy.ReduceScatter(b, v, s.PerDim, out, s.From.Reduction())
	case route.AllReduce:
		return sdy.AllReduce(b, v, s.Axes, out, s.From.Reduction())
	case route.AllToAll:
		return sdy.AllToAll(b, v, []sdy.Move{s.Move}, out)
	case route.Permute:
		return sdy.CollectivePermute(b, v, out)
	case route.AllGather:
		return sdy.AllGather(b, v, s.PerDim, out)
	case route.ShardedToUnreduced:
		return sdy.ShardedToUnreduced(b, v, s.PerDim, out)
	}
	if s.To.Reduction() == sdy.Sum {
		return sdy.ReplicatedToUnreduced(b, v, s.Axes, out)
	}
	// Copies are already the parts of a maximum or a minimum.
	return m.tiles.OnTiles(b, []ir.Value{v}, []*layout.Layout{s.From}, []*ir.TensorType{v.Tensor()}, []*layout.Layout{s.To},
		func(_ halo.Tiles, args []ir.Value) []ir.Value { return args })[0]
}
