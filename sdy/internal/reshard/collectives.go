package reshard

import (
	"context"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// LowerReshards replaces each sdy.reshard by collectives. Those to and from a
// single device stay, as no sdy collective spells them.
func (p *Partitioner) LowerReshards(ctx context.Context) error {
	for op := range p.m.Op().Walk() {
		reshard, ok := ir.As[sdy.ReshardOp](op)
		if !ok {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		v := reshard.Input()
		if v.Tensor() != nil {
			b := ir.NewBuilder(ir.Before(op), op.Loc())
			v = p.move(b, v, p.of(reshard.Sharding()))
			if err := b.Err(); err != nil {
				return err
			}
		}
		if sdy.ShardingOf(v) != reshard.Sharding() && feedsCollective(op.Result(0)) {
			op.SetOperand(0, v)
		} else {
			op.ReplaceWith(v)
		}
	}
	return nil
}

// move returns v in another layout.
func (p *Partitioner) move(b *ir.Builder, v ir.Value, to *layout) ir.Value {
	t, from := v.Tensor(), p.ofValue(v)
	if t.NumElements() == 0 && from != to { // StableHLO's collectives take no empty tensor
		if empty, err := b.Context().DenseAttr(t, nil); err == nil {
			v = stablehlo.Constant(b, empty)
			sdy.SetSharding(v, p.complete(to).spelling())
			from = p.complete(to)
		}
	}
	for _, s := range p.route(t, from, to).steps {
		v, from = p.emit(b, v, from, s), s.to
	}
	return v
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

func (p *Partitioner) emit(b *ir.Builder, v ir.Value, from *layout, s step) ir.Value {
	out := p.sharding(s.to, from, v.Type())
	if s.kind == changeDevice {
		return sdy.Reshard(b, v, out)
	}
	// A collective reads its operand's sharding as it is spelled.
	if in, has := p.sharding(from, s.to, v.Type()), sdy.ShardingOf(v); has != in && (has != nil || s.kind != allSlice) {
		v = sdy.Reshard(b, v, in)
	}
	switch s.kind {
	case allSlice:
		return sdy.AllSlice(b, v, s.perDim, out)
	case reduceScatter:
		return sdy.ReduceScatter(b, v, s.perDim, out, from.reduction())
	case allReduce:
		return sdy.AllReduce(b, v, s.set, out, from.reduction())
	case allToAll:
		return sdy.AllToAll(b, v, []sdy.Move{s.move}, out)
	case permute:
		return sdy.CollectivePermute(b, v, out)
	case allGather:
		return sdy.AllGather(b, v, s.perDim, out)
	case shardedToUnreduced:
		return sdy.ShardedToUnreduced(b, v, s.perDim, out)
	}
	if s.to.reduction() == sdy.Sum {
		return sdy.ReplicatedToUnreduced(b, v, s.set, out)
	}
	// Copies are already the parts of a maximum or a minimum.
	return p.onTiles(b, []ir.Value{v}, []*layout{from}, []*ir.TensorType{v.Tensor()}, []*layout{s.to},
		func(_ tiles, args []ir.Value) []ir.Value { return args })[0]
}
