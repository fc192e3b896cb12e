// Package smallfloat converts between float64 and the floating-point formats
// narrower than float32: bf16, f16, tf32, and the 8-, 6- and 4-bit formats.
//
// An encoding sits in the low bits of a uint32. Every value of every format is
// exactly a float32, so decoding never rounds, and encoding rounds only once.
package smallfloat

import "math"

// A Format is a floating-point format. The zero Format is not valid.
type Format uint8

// The formats, named as in MLIR: E and M count exponent and mantissa bits, B
// gives an unusual bias, FN means no infinities, UZ no negative zero, and U no sign.
const (
	BF16 Format = iota + 1
	F16
	TF32
	F8E5M2
	F8E4M3
	F8E4M3FN
	F8E5M2FNUZ
	F8E4M3FNUZ
	F8E4M3B11FNUZ
	F8E3M4
	F8E8M0FNU
	F6E2M3FN
	F6E3M2FN
	F4E2M1FN
)

// specials says which encodings stand for infinity and NaN.
type specials uint8

const (
	ieee       specials = iota // the top exponent holds the infinities and NaNs
	nanAllOnes                 // no infinity; the largest magnitude is NaN
	nanNegZero                 // no infinity; what would be -0 is NaN
	finiteOnly
)

type layout struct {
	name            string
	bits, mant, exp uint
	bias            int
	specials        specials
}

var layouts = [...]layout{
	BF16:          {"bf16", 16, 7, 8, 127, ieee},
	F16:           {"f16", 16, 10, 5, 15, ieee},
	TF32:          {"tf32", 19, 10, 8, 127, ieee},
	F8E5M2:        {"f8E5M2", 8, 2, 5, 15, ieee},
	F8E4M3:        {"f8E4M3", 8, 3, 4, 7, ieee},
	F8E4M3FN:      {"f8E4M3FN", 8, 3, 4, 7, nanAllOnes},
	F8E5M2FNUZ:    {"f8E5M2FNUZ", 8, 2, 5, 16, nanNegZero},
	F8E4M3FNUZ:    {"f8E4M3FNUZ", 8, 3, 4, 8, nanNegZero},
	F8E4M3B11FNUZ: {"f8E4M3B11FNUZ", 8, 3, 4, 11, nanNegZero},
	F8E3M4:        {"f8E3M4", 8, 4, 3, 3, ieee},
	F8E8M0FNU:     {"f8E8M0FNU", 8, 0, 8, 127, nanAllOnes},
	F6E2M3FN:      {"f6E2M3FN", 6, 3, 2, 1, finiteOnly},
	F6E3M2FN:      {"f6E3M2FN", 6, 2, 3, 3, finiteOnly},
	F4E2M1FN:      {"f4E2M1FN", 4, 1, 2, 1, finiteOnly},
}

// magnitude returns the mask of all bits but the sign.
func (l *layout) magnitude() uint32 { return 1<<(l.exp+l.mant) - 1 }

// maxFinite returns the encoding of the largest finite value.
func (l *layout) maxFinite() uint32 {
	switch l.specials {
	case ieee:
		return l.magnitude() - 1<<l.mant
	case nanAllOnes:
		return l.magnitude() - 1
	}
	return l.magnitude()
}

// String returns MLIR's spelling, such as "f8E4M3FN".
func (f Format) String() string {
	if f < BF16 || f > F4E2M1FN {
		return "invalid"
	}
	return layouts[f].name
}

// Bits returns the width of an encoding.
func (f Format) Bits() int { return int(layouts[f].bits) }

// Precision returns the number of significand bits, with the implicit one.
func (f Format) Precision() int { return int(layouts[f].mant) + 1 }

// ExponentBits returns the width of the exponent field.
func (f Format) ExponentBits() int { return int(layouts[f].exp) }

// HasInf reports whether the format has infinities.
func (f Format) HasInf() bool { return layouts[f].specials == ieee }

// HasNaN reports whether the format has a NaN.
func (f Format) HasNaN() bool { return layouts[f].specials != finiteOnly }

// Max returns the largest finite value.
func (f Format) Max() float64 { return f.Decode(layouts[f].maxFinite()) }

// Round returns the value that x has once encoded.
func (f Format) Round(x float64) float64 { return f.Decode(f.Encode(x)) }

// Encode rounds x to the nearest value, ties to even, and returns its encoding.
//
// Overflow gives infinity, or else NaN, or else the largest finite value. NaN
// keeps its sign and leading payload bits where there is room, and becomes zero
// in a format without one. F8E8M0FNU, which has neither zero nor sign, turns
// zero into its smallest value and a negative number into NaN.
func (f Format) Encode(x float64) uint32 {
	if f == F8E8M0FNU {
		return encodePowerOfTwo(x)
	}
	l := &layouts[f]
	b := math.Float64bits(x)
	signBit := l.magnitude() + 1
	sign := uint32(b>>63) * signBit
	frac := b & (1<<52 - 1)
	if x != x {
		switch l.specials {
		case ieee:
			payload := uint32(frac >> (52 - l.mant))
			if payload == 0 {
				payload = 1 << (l.mant - 1)
			}
			return sign | (l.maxFinite() + 1) | payload
		case nanAllOnes:
			return sign | l.magnitude()
		case nanNegZero:
			return signBit
		}
		return 0
	}

	exp := int(b>>52&0x7ff) - 1023 + l.bias
	drop := 52 - l.mant
	if exp < 1 { // subnormal; past 54 bits everything rounds to zero alike
		drop = min(drop+uint(1-exp), 54)
		exp = 1
	}
	sig := frac | 1<<52
	sig = (sig + 1<<(drop-1) - 1 + sig>>drop&1) >> drop
	// The implicit bit, and any carry out of the mantissa, add into the exponent.
	mag := uint32(exp-1)<<l.mant + uint32(sig)

	if top := l.maxFinite(); mag > top || math.IsInf(x, 0) {
		switch l.specials {
		case finiteOnly:
			return sign | top
		case nanNegZero:
			return signBit
		}
		return sign | (top + 1)
	}
	if mag == 0 && l.specials == nanNegZero {
		return 0
	}
	return sign | mag
}

// encodePowerOfTwo encodes F8E8M0FNU. Its only significand is odd, so ties round up.
func encodePowerOfTwo(x float64) uint32 {
	if x != x || x < 0 {
		return 0xff
	}
	exp := int((math.Float64bits(math.Abs(x))+1<<51)>>52) - 1023 + 127
	return uint32(min(max(exp, 0), 0xff))
}

// Decode returns the value of an encoding. Bits above the format's width are ignored.
func (f Format) Decode(bits uint32) float64 {
	l := &layouts[f]
	mag := bits & l.magnitude()
	var sign uint64
	if f != F8E8M0FNU {
		sign = uint64(bits>>(l.bits-1)&1) << 63
	}
	frac := uint64(mag&(1<<l.mant-1)) << (52 - l.mant)
	exp := int(mag >> l.mant)
	const inf, quiet = 0x7ff << 52, 1 << 51
	switch {
	case mag > l.maxFinite() && l.specials == ieee:
		return math.Float64frombits(sign | inf | frac)
	case mag > l.maxFinite():
		return math.Float64frombits(sign | inf | quiet)
	case mag == 0 && sign != 0 && l.specials == nanNegZero:
		return math.Float64frombits(inf | quiet)
	case exp == 0 && f != F8E8M0FNU:
		return float64(mag) * math.Float64frombits(sign|uint64(1023+1-l.bias-int(l.mant))<<52)
	}
	return math.Float64frombits(sign | uint64(exp-l.bias+1023)<<52 | frac)
}
