package interp

import (
	"fmt"
	"math"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// A criterion says whether two real floats agree. Integers agree only if they are equal.
type criterion struct {
	holds func(got, want *tensor.Tensor, i int) bool
	text  string // completes "expected ..."
}

// expectation returns the action of an op of the check dialect.
func expectation(op ir.Op, name string) action {
	name, constant := strings.CutSuffix(name, "_const")
	test, ok := criterionOf(op, name, 1e-4, 1)
	switch {
	case ok && constant && op.NumOperands() == 1:
		want := literalOf(op.Attr("value"))
		return func(d *Device, in, _ tensors) { test.enforce(in[0], want.value(&d.env)) }
	case ok && !constant && op.NumOperands() == 2:
		return func(_ *Device, in, _ tensors) { test.enforce(in[0], in[1]) }
	}
	return nil
}

// expectationCall returns the action of a custom call to @check.NAME, which is more lenient than the op.
func expectationCall(op ir.Op, name string) action {
	if op.NumOperands() != 2 || op.Operand(0).Tensor() == nil || op.Operand(1).Tensor() == nil {
		kernel.Failf("@check.%s takes two tensors", name)
	}
	test, ok := criterionOf(op, name, 1e-3, 3)
	if !ok {
		return nil
	}
	return func(_ *Device, in, _ tensors) { test.enforce(in[0], in[1]) }
}

// criterionOf takes the tolerances that hold unless op has its own.
func criterionOf(op ir.Op, name string, tolerance float64, maxULP uint64) (criterion, bool) {
	switch name {
	case "expect_eq":
		return criterion{holds: sameValue}, true
	case "expect_almost_eq":
		if a := ir.AttrOf[*ir.FloatAttr](op, "tolerance"); a != nil {
			tolerance = a.Value()
		}
		return criterion{func(got, want *tensor.Tensor, i int) bool {
			return sameValue(got, want, i) || math.Abs(got.Float(i)-want.Float(i)) <= tolerance
		}, fmt.Sprint(" within ", tolerance)}, true
	case "expect_close":
		var minULP uint64
		if a := ir.AttrOf[*ir.IntAttr](op, "max_ulp_difference"); a != nil {
			maxULP = uint64(a.Value())
		}
		if a := ir.AttrOf[*ir.IntAttr](op, "min_ulp_difference"); a != nil {
			minULP = uint64(a.Value())
		}
		return criterion{func(got, want *tensor.Tensor, i int) bool {
			n := ulpsApart(got, want, i)
			return minULP <= n && n <= maxULP
		}, fmt.Sprintf(" at a distance of %d to %d ULP", minULP, maxULP)}, true
	}
	return criterion{}, false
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
