package check

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
)

// Tolerance is the absolute difference that is allowed, by default 1e-4.
func (op ExpectAlmostEqOp) Tolerance() float64 { return valueOr(op.Op, "tolerance", 1e-4) }

// Tolerance is the absolute difference that is allowed, by default 1e-4.
func (op ExpectAlmostEqConstOp) Tolerance() float64 { return ExpectAlmostEqOp(op).Tolerance() }

// MaxUlpDifference is the most units in the last place that are allowed, by default 1.
func (op ExpectCloseOp) MaxUlpDifference() int64 {
	return valueOr(op.Op, "max_ulp_difference", int64(1))
}

func valueOr[T int64 | float64](op ir.Op, name string, absent T) T {
	if a := op.Props().Get(name); a != nil {
		return prop.Value[T](a)
	}
	return absent
}
