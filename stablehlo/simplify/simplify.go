// Package simplify holds the StableHLO patterns of --canonicalize.
//
// Every rewrite is exact: x + -0.0 becomes x, while x + 0.0 and x * 0.0 stay.
// Approximate functions are never evaluated, nor is arithmetic whose outcome
// differs between back ends: on NaN or subnormal numbers, or with a divisor of 0.
// Chains of reshapes and of transposes stay unmerged, and no splat is expanded.
//
// A value is replaced only by one with the same sharding, and an op that has any
// other discardable attribute is left alone.
package simplify

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/stablehlo"
)

// Patterns returns the simplifications, for [rewrite.Greedy].
func Patterns() []rewrite.Pattern {
	return slices.Concat(elementwiseFolds(), shapeFolds(), algebraPatterns(), shapePatterns(), controlPatterns())
}

const prefix = "stablehlo."

// plain reports whether op has no discardable attribute but for a sharding.
func plain(op ir.Op) bool {
	entries := op.Attrs().Entries()
	if len(entries) != 1 {
		return len(entries) == 0
	}
	sharding, _ := stablehlo.ShardingsOf(op.Context()).AttrNames()
	return entries[0].Name == sharding
}

// shardingOf returns the sharding of v, or nil.
func shardingOf(v ir.Value) ir.Attr { return stablehlo.ShardingsOf(v.Module().Context()).Of(v) }

func partial(v ir.Value) bool { return stablehlo.ShardingsOf(v.Module().Context()).Partial(v) }

// canForward reports whether v may stand for result, which has the same value.
func canForward(result, v ir.Value) bool {
	return v.Valid() && v != result && v.Type() == result.Type() && plain(result.Def()) && shardingOf(v) == shardingOf(result)
}

// forward makes a pattern that replaces the named op by the existing value that find returns, if any.
func forward(name, op string, find func(op ir.Op) ir.Value) rewrite.Pattern {
	return rewrite.Pattern{Name: name, Op: prefix + op, Rewrite: func(rw *rewrite.Rewriter, op ir.Op) error {
		v := find(op)
		if !canForward(op.Result(0), v) {
			return rewrite.NoMatch
		}
		rw.Replace(op, v)
		return nil
	}}
}

// fold makes a pattern that replaces the named op by a constant with the data that
// compute returns, if any. compute sees only static results that dense data can hold.
func fold(name, op string, compute func(op ir.Op, t *ir.TensorType) []byte) rewrite.Pattern {
	return rewrite.Pattern{Name: name, Op: prefix + op, Rewrite: func(rw *rewrite.Rewriter, op ir.Op) error {
		t := op.Result(0).Tensor()
		if t == nil || !t.Static() || t.NumElements() == 0 {
			return rewrite.NoMatch
		}
		data := compute(op, t)
		if data == nil || !keepsShardings(op) {
			return rewrite.NoMatch
		}
		value, err := rw.Context().DenseAttr(t, data)
		if err != nil {
			return rewrite.NoMatch // the elements are quantized
		}
		replaceBy(rw, op, stablehlo.Constant(rw.Builder, value))
		return nil
	}}
}

// keepsShardings reports whether a constant with op's attributes says all that op and its operands do.
func keepsShardings(op ir.Op) bool {
	shardings := stablehlo.ShardingsOf(op.Context())
	own := shardings.Of(op.Result(0))
	if !plain(op) || shardings.Partial(op.Result(0)) {
		return false
	}
	for i := range op.NumOperands() {
		if v := op.Operand(i); shardings.Of(v) != nil && (own == nil || shardings.Partial(v)) {
			return false
		}
	}
	return true
}

// replaceBy replaces op by a new op's result, which takes over its attributes.
func replaceBy(rw *rewrite.Rewriter, op ir.Op, v ir.Value) {
	v.Def().SetAttrs(op.Attrs())
	rw.Replace(op, v)
}

// constant returns the elements of v, or nil if they are unknown, quantized or partial values.
func constant(v ir.Value) *ir.DenseAttr {
	c := stablehlo.ConstantValue(v)
	if c == nil || c.Type() != v.Type() || c.Type().NumElements() == 0 || len(v.Def().Attrs().Entries()) > 0 && (!plain(v.Def()) || partial(v)) {
		return nil
	}
	return c
}

// splat is constant for a value whose elements are all alike.
func splat(v ir.Value) *ir.DenseAttr {
	if c := constant(v); c != nil && c.Splat() {
		return c
	}
	return nil
}

// producer returns the op that defines op's first operand, if it has the given
// name and op's attributes, so that looking through it loses none.
func producer(op ir.Op, name string) ir.Op {
	def := op.Operand(0).Def()
	if rest, ok := strings.CutPrefix(def.Name(), prefix); !ok || rest != name || def.Attrs() != op.Attrs() {
		return ir.Op{}
	}
	return def
}

// when returns v if cond holds, and else the zero Value.
func when(cond bool, v ir.Value) ir.Value {
	if cond {
		return v
	}
	return ir.Value{}
}
