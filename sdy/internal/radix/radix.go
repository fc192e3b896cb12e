// Package radix finds the axes that an order of devices is made of.
package radix

import "slices"

// A Digit is the coordinate position / Stride % Size.
type Digit struct{ Stride, Size int64 }

// Digits returns the fewest digits, major to minor, that spell f[position] in
// mixed radix, if there are such. f's values must be below its length.
func Digits(f []int64) ([]Digit, bool) {
	var digits []Digit
	n, count := int64(len(f)), slices.Max(f)+1
	for weight := int64(1); weight < count; {
		// Where the value first equals the weight, this digit is 1 and all else is 0.
		d := Digit{Stride: int64(slices.Index(f, weight)), Size: 2}
		if d.Stride <= 0 {
			return nil, false
		}
		for d.Size*d.Stride < n && f[d.Size*d.Stride] == d.Size*weight {
			d.Size++
		}
		if n%(d.Size*d.Stride) != 0 {
			return nil, false
		}
		digits, weight = append(digits, d), weight*d.Size
	}
	slices.Reverse(digits)
	for position, want := range f {
		var got int64
		for _, d := range digits {
			got = got*d.Size + int64(position)/d.Stride%d.Size
		}
		if got != want {
			return nil, false
		}
	}
	return digits, true
}
