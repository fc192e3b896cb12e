package simplify

import (
	"math"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/stablehlo"
)

// An element recognizes a special value of an op.
type element func(s scalar) bool

func intZero(s scalar) bool { return isInt(s.typ) && s.n == 0 }
func one(s scalar) bool     { return s.n == 1 || s.f == 1 }
func allOnes(s scalar) bool { return isInt(s.typ) && s.bits() == math.MaxUint64>>(64-s.width()) }

// -0.0 + 0.0 is 0.0, so of the two float zeros each of these accepts only one.
func addsNothing(s scalar) bool      { return intZero(s) || s.f == 0 && math.Signbit(s.f) }
func subtractsNothing(s scalar) bool { return s.n == 0 && s.f == 0 && !math.Signbit(s.f) }

func (is element) fills(v ir.Value) bool {
	c := splat(v)
	if c == nil {
		return false
	}
	s, ok := scalarAt(c, 0)
	return ok && is(s)
}

// split finds the element on the right of a binary op, or on either side of a
// commutative one, and returns that operand and the other.
func (is element) split(op ir.Op) (special, other ir.Value) {
	switch lhs, rhs := op.Operand(0), op.Operand(1); {
	case is.fills(rhs):
		return rhs, lhs
	case op.Is(ir.Commutative) && is.fills(lhs):
		return lhs, rhs
	}
	return ir.Value{}, ir.Value{}
}

func neutral(op string, is element) rewrite.Pattern {
	return forward("drop-neutral-operand", op, func(op ir.Op) ir.Value {
		_, other := is.split(op)
		return other
	})
}

func absorbing(op string, is element) rewrite.Pattern {
	return fold("absorb", op, func(op ir.Op, _ *ir.TensorType) []byte {
		if special, _ := is.split(op); special.Valid() {
			return constant(special).Bytes()
		}
		return nil
	})
}

func idempotent(op string) rewrite.Pattern {
	return forward("same-operands", op, func(op ir.Op) ir.Value { return when(op.Operand(0) == op.Operand(1), op.Operand(0)) })
}

// sameIntegers reports whether op's two operands are one value that cannot be NaN or infinite.
func sameIntegers(op ir.Op) bool {
	return op.Operand(0) == op.Operand(1) && isInt(op.Operand(0).Tensor().Elem())
}

func cancelling(op string) rewrite.Pattern {
	return fold("same-operands", op, func(op ir.Op, t *ir.TensorType) []byte {
		if !sameIntegers(op) {
			return nil
		}
		return make([]byte, ir.ElementBytes(t.Elem()))
	})
}

// undoes makes the pattern for an op that gives back operand i of the op before it.
func undoes(op, inner string, i int) rewrite.Pattern {
	return forward("undo-"+inner, op, func(op ir.Op) ir.Value {
		if def := producer(op, inner); def.Valid() && !isQuantized(op.Result(0)) {
			return def.Operand(i)
		}
		return ir.Value{}
	})
}

// isQuantized reports whether each op on v rounds and saturates.
func isQuantized(v ir.Value) bool { return ir.BitWidth(v.Tensor().Elem()) == 0 }

// input serves the ops that do nothing unless they change the type.
func input(op ir.Op) ir.Value { return op.Operand(0) }

func algebraPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		neutral("add", addsNothing), neutral("subtract", subtractsNothing), neutral("multiply", one), neutral("divide", one),
		neutral("and", allOnes), neutral("or", intZero), neutral("xor", intZero),
		neutral("shift_left", intZero), neutral("shift_right_logical", intZero), neutral("shift_right_arithmetic", intZero),
		absorbing("multiply", intZero), absorbing("and", intZero), absorbing("or", allOnes),
		idempotent("and"), idempotent("or"), idempotent("minimum"), idempotent("maximum"),
		cancelling("subtract"), cancelling("xor"),
		undoes("negate", "negate", 0), undoes("not", "not", 0), undoes("real", "complex", 0), undoes("imag", "complex", 1),
		forward("same-type", "convert", input), forward("same-type", "bitcast_convert", input), forward("same-type", "real", input),
		forward("undo-widening", "convert", beforeWidening),
		forward("known-choice", "select", chosen),
		fold("same-operands", "compare", func(op ir.Op, _ *ir.TensorType) []byte {
			if !sameIntegers(op) {
				return nil
			}
			return []byte{holds(stablehlo.CompareOp{Op: op}.ComparisonDirection(), 0)}
		}),
	}
}

// beforeWidening returns x for the op convert(convert(x)), if the first conversion loses nothing.
func beforeWidening(op ir.Op) ir.Value {
	first := producer(op, "convert")
	if !first.Valid() {
		return ir.Value{}
	}
	from, to := first.Operand(0).Tensor().Elem(), first.Result(0).Tensor().Elem()
	wider := ir.BitWidth(to) > ir.BitWidth(from)
	return when(wider && (isInt(from) && isInt(to) || isFloat(from) && isFloat(to) && ir.BitWidth(to) >= 32), first.Operand(0))
}

func chosen(op ir.Op) ir.Value {
	pred, onTrue, onFalse := op.Operand(0), op.Operand(1), op.Operand(2)
	if onTrue == onFalse || element(one).fills(pred) {
		return onTrue
	}
	return when(element(intZero).fills(pred), onFalse)
}
