package prepare

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// canReplace reports whether other ops can say all that op says. They cannot keep an
// attribute other than a sharding, and need tensors of plain numbers with known sizes.
func canReplace(op ir.Op) bool {
	unfit := func(v ir.Value) bool {
		t := v.Tensor()
		if t == nil || !t.Static() || t.Encoding() != nil || t.NumElements() == 0 {
			return true
		}
		switch t.Elem().(type) {
		case *ir.IntType, *ir.FloatType, *ir.ComplexType:
			return false
		}
		return true
	}
	return !slices.ContainsFunc(op.Attrs().Entries(), func(e ir.NamedAttr) bool { return e.Name != sdy.ShardingAttr }) &&
		!slices.ContainsFunc(op.Operands(), unfit) &&
		!slices.ContainsFunc(op.Results(), func(v ir.Value) bool {
			return unfit(v) || isWrittenPartial(v) || !canConstrain(op, v.Type(), sdy.ShardingOf(v))
		})
}

// replace puts the values that build makes in place of op's results, with their shardings.
func (s *survey) replace(op ir.Op, build func(b *ir.Builder) []ir.Value) {
	b, firstNew := ir.NewBuilder(ir.Before(op), op.Loc()), s.m.NumValueIDs()
	values := build(b)
	if b.Err() != nil {
		s.err = b.Err()
		return
	}
	for i, v := range values {
		if sharding := sdy.ShardingOf(op.Result(i)); v.ID() < firstNew {
			values[i] = constrain(b, v, sharding)
		} else if !saysNothing(b.Context(), sharding) {
			sdy.SetSharding(v, sharding)
		}
	}
	operands := op.Operands()
	op.ReplaceWith(values...)
	eraseUnused(operands...)
	s.changed = true
}

// eraseUnused erases what computes values, as far as nothing needs it now. Constraints
// go too: left without uses, one would speak for its operand.
func eraseUnused(values ...ir.Value) {
	for len(values) > 0 {
		op := values[len(values)-1].Def()
		values = values[:len(values)-1]
		if op.Valid() && op.NumResults() == 1 && !op.Used() && (isConstraint(op) || op.NumRegions() == 0 && !op.HasEffects()) {
			values = append(values, op.Operands()...)
			op.Erase()
		}
	}
}

func isConstraint(op ir.Op) bool { return op.Name() == sdy.ShardingConstraintOp{}.OpName() }

// isElementwise reports whether op computes the same on tensors of any shape. Some operands may be scalars.
func isElementwise(op ir.Op) bool {
	return op.Is(ir.Elementwise) && op.NumRegions() == 0 && op.NumResults() == 1 && !op.HasEffects() ||
		op.Name() == stablehlo.SelectOp{}.OpName() || op.Name() == stablehlo.ClampOp{}.OpName()
}

// constrain returns v with the sharding s, which may be nil, binding on it.
func constrain(b *ir.Builder, v ir.Value, s *sdy.Sharding) ir.Value {
	if saysNothing(b.Context(), s) || isConstraint(v.Def()) && sdy.ShardingOf(v) == s {
		return v
	}
	return sdy.ShardingConstraint(b, v, s)
}

// canConstrain reports whether s, which may be nil, can be written as a constraint on a value of type t.
func canConstrain(at ir.Op, t ir.Type, s *sdy.Sharding) bool {
	tensor, ok := t.(*ir.TensorType)
	return s == nil || ok && tensor.Ranked() && !s.Mesh(at).IsMaximal()
}

// saysNothing reports whether s is nil, or only fills a place: an op has shardings for all its results or for none.
func saysNothing(c *ir.Context, s *sdy.Sharding) bool {
	return s == nil || s.Rank() > 0 && s == sdy.Open(c, s.MeshRef(), s.Rank())
}

// feedsCollective reports whether an sdy collective uses v. Such an op is written for
// exactly the sharding that v has or lacks, so no other value can take v's place.
func feedsCollective(v ir.Value) bool {
	for use := range v.Uses() {
		if sdy.IsCollective(use.Op) {
			return true
		}
	}
	return false
}

// isWrittenPartial reports whether the user may be asking for the devices' parts of v, as its op makes them.
func isWrittenPartial(v ir.Value) bool {
	unreduced := func(v ir.Value) bool {
		s := sdy.ShardingOf(v)
		return s != nil && len(s.Unreduced()) > 0
	}
	for use := range v.Uses() {
		if isConstraint(use.Op) && unreduced(use.Op.Result(0)) {
			return true
		}
	}
	return unreduced(v) || feedsCollective(v)
}

func reshape(b *ir.Builder, v ir.Value, shape []int64) ir.Value {
	if slices.Equal(v.Tensor().Shape(), shape) {
		return v
	}
	return stablehlo.Reshape(b, v, shape)
}

func scalarType(b *ir.Builder, elem ir.Type) *ir.TensorType { return b.Context().TensorType(nil, elem) }

// pick returns the entries of list at the given positions.
func pick[T any, I int | int64](list []T, positions []I) []T {
	picked := make([]T, len(positions))
	for k, i := range positions {
		picked[k] = list[i]
	}
	return picked
}

// others lists the dimensions below rank that are in none of the lists.
func others(rank int, lists ...[]int64) (dims []int64) {
	for d := range int64(rank) {
		if !slices.ContainsFunc(lists, func(list []int64) bool { return slices.Contains(list, d) }) {
			dims = append(dims, d)
		}
	}
	return dims
}
