package interp

import (
	"fmt"
	"math"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// A criterion says whether two real floats agree. Integers agree only if they are equal.
type criterion struct {
	holds func(got, want *tensor.Tensor, i int) bool
	text  string // completes "expected ..."
}

func exactly() criterion { return criterion{holds: sameValue} }

func within(tolerance float64) criterion {
	return criterion{func(got, want *tensor.Tensor, i int) bool {
		return sameValue(got, want, i) || math.Abs(got.Float(i)-want.Float(i)) <= tolerance
	}, fmt.Sprint(" within ", tolerance)}
}

func withinULPs(least, most int64) criterion {
	return criterion{func(got, want *tensor.Tensor, i int) bool {
		n := ulpsApart(got, want, i)
		return uint64(least) <= n && n <= uint64(most)
	}, fmt.Sprintf(" at a distance of %d to %d ULP", least, most)}
}

// expectation returns the action of an op of the check dialect.
func expectation(op ir.Op, name string) action {
	switch name {
	case "expect_eq", "expect_eq_const":
		return exactly().action(op)
	case "expect_almost_eq", "expect_almost_eq_const":
		return within(propertyOr(op, "tolerance", 1e-4)).action(op)
	case "expect_close":
		return withinULPs(propertyOr(op, "min_ulp_difference", int64(0)), propertyOr(op, "max_ulp_difference", int64(1))).action(op)
	}
	return nil
}

func propertyOr[T int64 | float64](op ir.Op, name string, absent T) T {
	if a := op.Props().Get(name); a != nil {
		return prop.Value[T](a)
	}
	return absent
}

// expectationCall returns the action of a custom call to @check.NAME, which is more lenient than the op.
func expectationCall(op ir.Op, name string) action {
	if op.NumOperands() != 2 || op.Operand(0).Tensor() == nil || op.Operand(1).Tensor() == nil {
		kernel.Failf("@check.%s takes two tensors", name)
	}
	switch name {
	case "expect_eq":
		return exactly().action(op)
	case "expect_almost_eq":
		return within(1e-3).action(op)
	case "expect_close":
		return withinULPs(0, 3).action(op)
	}
	return nil
}

// action compares op's operands, or its one operand with its value.
func (c criterion) action(op ir.Op) action {
	if op.NumOperands() == 2 {
		return func(_ *Device, in, _ tensors) { c.enforce(in[0], in[1]) }
	}
	want := literalOf(op.Attr("value"))
	return func(d *Device, in, _ tensors) { c.enforce(in[0], d.env.Convert(want.value(&d.env), in[0].DType())) }
}

func sameValue(got, want *tensor.Tensor, i int) bool {
	x, y := got.Float(i), want.Float(i)
	return x == y || math.IsNaN(x) && math.IsNaN(y)
}

// ulpsApart counts the steps between two floats of one type. Nothing is near an infinity or a NaN but itself.
func ulpsApart(got, want *tensor.Tensor, i int) uint64 {
	x, y := got.Float(i), want.Float(i)
	if sameValue(got, want, i) {
		return 0
	} else if math.IsNaN(x+y) || math.IsInf(x, 0) || math.IsInf(y, 0) {
		return math.MaxUint64
	}
	magnitude := func(t *tensor.Tensor) uint64 {
		if math.Signbit(t.Float(i)) {
			return t.Bits(i) &^ (1 << (t.DType().Bits() - 1))
		}
		return t.Bits(i)
	}
	a, b := magnitude(got), magnitude(want)
	if math.Signbit(x) != math.Signbit(y) {
		return a + b
	}
	return max(a, b) - min(a, b)
}

// enforce compares complex numbers part by part.
func (c criterion) enforce(got, want *tensor.Tensor) {
	if !sameType(got, want) {
		kernel.Failf("check failed: got a %s, expected a %s", got.TypeString(), want.TypeString())
	}
	x, y, exact := got.Parts(), want.Parts(), got.DType().IsInteger()
	for i := range x.Len() {
		if exact && x.Int(i) != y.Int(i) || !exact && !c.holds(x, y, i) {
			at := i / (x.Len() / got.Len())
			kernel.Failf("check failed at index %v: got %s, expected %s%s", got.Index(at), got.ElementString(at), want.ElementString(at), c.text)
		}
	}
}
