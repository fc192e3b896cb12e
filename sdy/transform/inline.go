package transform

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/sdy"
)

// InlineOptions lets [rewrite.Inline] dissolve calls that have shardings. One on
// an argument, a result or the call becomes an sdy.sharding_constraint, unless
// the value has it already. A call that runs on one device stays.
func InlineOptions() rewrite.InlineOptions {
	return rewrite.InlineOptions{
		// JAX's names of arguments and results only label a signature.
		Attrs: map[string]rewrite.Carrier{sdy.ShardingAttr: constrain, "jax.arg_info": nil, "jax.result_info": nil},
		Keep:  needsBoundary,
	}
}

func constrain(b *ir.Builder, v ir.Value, i int, a ir.Attr) ir.Value {
	s, _ := a.(*sdy.Sharding)
	if list, ok := a.(*sdy.PerValue); ok {
		s = list.Shardings()[i]
	}
	// In one device's program, shardings only record where the tiles came from.
	if s == nil || s == sdy.ShardingOf(v) || sdy.IsPerDevice(b.At.Block().Parent()) {
		return v
	}
	return sdy.ShardingConstraint(b, v, s)
}

// needsBoundary reports whether a call or a function says something that its ops alone would not.
func needsBoundary(op ir.Op) bool {
	values := op.Results()
	if f, ok := ir.As[fn.FuncOp](op); ok {
		values = f.Entry().Args()
	}
	if list := ir.AttrOf[*sdy.PerValue](op, sdy.ShardingAttr); list != nil &&
		(op.NumResults() == 0 || slices.ContainsFunc(list.Shardings(), func(s *sdy.Sharding) bool { return s.Mesh(op).IsMaximal() })) {
		return true
	}
	return slices.ContainsFunc(values, func(v ir.Value) bool {
		_, onEdge := ir.As[sdy.FuncDataFlowEdgeOp](v.FirstUse().Op)
		return onEdge
	})
}
