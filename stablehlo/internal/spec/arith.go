package spec

import (
	"errors"
	"math"
)

// An Arith computes sizes from attributes, which may hold any number, and remembers an overflow.
type Arith struct{ overflowed bool }

// Sum adds terms.
func (a *Arith) Sum(terms ...int64) (sum int64) {
	for _, t := range terms {
		next := sum + t
		if (next > sum) != (t > 0) || next == math.MinInt64 {
			a.overflowed = true
			return 0
		}
		sum = next
	}
	return sum
}

// Mul multiplies two numbers that are not negative.
func (a *Arith) Mul(x, y int64) int64 {
	if y != 0 && x > math.MaxInt64/y {
		a.overflowed = true
		return 0
	}
	return x * y
}

// Dilated is the extent of n elements with holes between each two.
func (a *Arith) Dilated(n, holes int64) int64 { return a.Sum(n, a.Mul(max(n-1, 0), holes)) }

// Err reports whether any step overflowed, in which case no result counts.
func (a *Arith) Err() error {
	if a.overflowed {
		return errors.New("a size of the result overflows int64")
	}
	return nil
}
