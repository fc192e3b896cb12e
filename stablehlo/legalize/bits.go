package legalize

import (
	"fmt"
	"math"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// nextAfter works on encodings alone, since a back end may take subnormal numbers for zero.
func nextAfter(x, y expr) expr {
	t := x.elem().(*ir.FloatType)
	if t.Width()&(t.Width()-1) != 0 {
		x.b.Fail(fmt.Errorf("StableHLO has no integer as wide as %s to step through its encodings; convert to another type first", t))
		return x
	}
	c := x.b.Context()
	isNaN := x.ne(x).or(y.ne(y))
	finish := func(bits expr) expr {
		if t.Small() != 0 && !t.Small().HasNaN() {
			return bits.bitcast(t)
		}
		return bits.bitcast(t).undefined(isNaN)
	}
	if t.Decode(t.Encode(-1)) != -1 { // a format without sign
		from, to := x.bitcast(c.UintType(t.Width())), y.bitcast(c.UintType(t.Width()))
		return finish(from.eq(to).choose(to, from.add(from.lt(to).choose(from.integer(1), from.integer(-1)))))
	}
	from, to := x.bitcast(c.IntType(t.Width())), y.bitcast(c.IntType(t.Width()))
	zero, one, signBit := from.integer(0), from.integer(1), from.integer(-1<<(t.Width()-1))
	// A rank counts the values from zero, with their sign.
	rank := func(bits expr) expr { return bits.lt(zero).choose(signBit.sub(bits), bits) }
	start, goal := rank(from), rank(to)
	next := start.add(start.lt(goal).choose(one, from.integer(-1)))
	negative := next.lt(zero)
	if math.Signbit(t.Decode(t.Encode(math.Copysign(0, -1)))) {
		negative = negative.or(start.lt(zero)) // the step up to zero keeps the sign
	}
	return finish(start.eq(goal).choose(to, negative.choose(signBit.sub(next), next)))
}

// mulhi is the upper half of the product of two integers.
func mulhi(x, y expr) expr {
	c, t := x.b.Context(), x.elem().(*ir.IntType)
	shift := func(x expr, bits int) expr { return x.binary(stablehlo.ShiftRightLogical, x.integer(int64(bits))) }
	if t.Width() < 64 {
		wide := c.IntType(2 * t.Width())
		if t.Unsigned() {
			wide = c.UintType(2 * t.Width())
		}
		return shift(x.as(wide).mul(y.as(wide)), t.Width()).as(t)
	}
	// Long multiplication in halves, none of whose sums overflows.
	low := func(x expr) expr { return x.and(x.integer(math.MaxUint32)) }
	x0, x1, y0, y1 := low(x), shift(x, 32), low(y), shift(y, 32)
	first := x1.mul(y0).add(shift(x0.mul(y0), 32))
	second := x0.mul(y1).add(low(first))
	high := x1.mul(y1).add(shift(first, 32)).add(shift(second, 32))
	if t.Unsigned() {
		return high
	}
	// That took a negative factor for itself plus 2⁶⁴.
	zero := x.integer(0)
	return high.sub(x.lt(zero).choose(y, zero)).sub(y.lt(zero).choose(x, zero))
}
