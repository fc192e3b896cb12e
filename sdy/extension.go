package sdy

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// keptShardings implements stablehlo.Shardings, by which the rewrites of StableHLO keep this dialect's.
type keptShardings struct{}

func (keptShardings) ExtendsDialect() {}

func (keptShardings) AttrNames() (sharding, rule string) { return ShardingAttr, ShardingRuleAttr }

func (keptShardings) Of(v ir.Value) ir.Attr {
	if s := ShardingOf(v); s != nil {
		return s
	}
	return nil
}

func (keptShardings) Set(op ir.Op, results ...ir.Attr) {
	list := make([]*Sharding, len(results))
	for i, a := range results {
		list[i], _ = a.(*Sharding)
	}
	SetResultShardings(op, list)
}

func (keptShardings) Partial(v ir.Value) bool {
	s := ShardingOf(v)
	return s != nil && len(s.Unreduced()) > 0
}

func (k keptShardings) PartialAs(v ir.Value, other ir.Attr) ir.Attr {
	if !k.Partial(v) {
		return k.Of(v)
	}
	spec := ShardingOf(v).Spec()
	like, _ := other.(*Sharding)
	spec.Unreduced = slices.DeleteFunc(slices.Clone(spec.Unreduced), func(a Axis) bool {
		return like == nil || !slices.Contains(like.Unreduced(), a)
	})
	if len(spec.Unreduced) == 0 {
		spec.Reduction = 0
	}
	return NewSharding(v.Module().Context(), spec)
}

func (k keptShardings) Project(v ir.Value, dims []int) ir.Attr {
	s := ShardingOf(v)
	if s == nil || s.Mesh(v.Block().Parent()).IsMaximal() {
		return k.Of(v)
	}
	spec := s.Spec()
	spec.Dims = make([]Dim, len(dims))
	for i, d := range dims {
		if d >= 0 {
			spec.Dims[i] = s.Dim(d)
		}
	}
	return NewSharding(v.Module().Context(), spec)
}
