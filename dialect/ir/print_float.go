package ir

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Float writes v as MLIR spells a value of type t.
func (p *Printer) Float(t *FloatType, v float64) *Printer {
	if isWide(t) {
		return p.wideScalar(t, t.encodeWide(v))
	}
	return p.scalar(t, t.Encode(v))
}

func appendFloat(buf []byte, t *FloatType, bits uint64) []byte {
	text := decimalFloat(t, t.Decode(bits), func(short string) bool {
		back, _ := strconv.ParseFloat(short, 64)
		return t.Encode(back) == bits
	})
	if text == "" {
		text = "0x" + strings.ToUpper(strconv.FormatUint(bits, 16))
	}
	return append(buf, text...)
}

// decimalFloat spells v in six digits with an exponent if those read back exactly,
// or else in all the digits that t can need. It returns "" if only the bits will do.
func decimalFloat(t *FloatType, v float64, exact func(short string) bool) string {
	if math.IsInf(v, 0) || math.IsNaN(v) {
		return ""
	}
	sign := ""
	if math.Signbit(v) {
		sign = "-"
	}
	if short := sign + shortFloat(math.Abs(v)); exact(short) {
		return short
	}
	if long := longFloat(math.Abs(v), 2+t.Precision()*59/196); strings.Contains(long, ".") {
		return sign + long
	}
	return ""
}

// shortFloat spells v >= 0 as 1.234560e+02.
func shortFloat(v float64) string {
	digits, exp := decimalDigits(v, 6)
	rounded, _ := strconv.ParseFloat(digits+"e"+strconv.Itoa(exp), 64)
	return strconv.FormatFloat(rounded, 'e', 6, 64)
}

// longFloat spells v > 0 with at most limit digits, and with an exponent where
// more than three zeros would be needed.
func longFloat(v float64, limit int) string {
	digits, exp := decimalDigits(v, limit)
	whole := len(digits) + exp
	switch {
	case exp > 3 || exp >= 0 && whole > limit || whole < -2:
		fraction, sign := digits[1:], "+"
		if fraction == "" {
			fraction = "0"
		}
		if whole < 1 {
			sign = ""
		}
		return digits[:1] + "." + fraction + "E" + sign + strconv.Itoa(whole-1)
	case exp >= 0:
		return digits + strings.Repeat("0", exp)
	case whole > 0:
		return digits[:whole] + "." + digits[whole:]
	}
	return "0." + strings.Repeat("0", -whole) + digits
}

// decimalDigits returns at most limit digits and the power of ten of the last.
// MLIR first cuts the exact expansion by an estimate from its length in bits,
// which at times leaves no digit to round by. That is why 1e-5 in f32 prints as
// 9.99999974E-6, and why strconv cannot stand in for this.
func decimalDigits(v float64, limit int) (string, int) {
	if v == 0 {
		return "0", 0
	}
	fraction, exp2 := math.Frexp(v)
	exact := big.NewInt(int64(fraction * (1 << 53)))
	zeros := exact.TrailingZeroBits()
	exact.Rsh(exact, zeros)
	exp2 += int(zeros) - 53
	power := func(base int64, n int) *big.Int { return new(big.Int).Exp(big.NewInt(base), big.NewInt(int64(n)), nil) }
	exp := min(exp2, 0)
	exact.Lsh(exact, uint(exp2-exp)).Mul(exact, power(5, -exp))

	const bitsPer, digitsPer = 196, 59 // nearly log2(10)
	if cut := (exact.BitLen() - (limit*bitsPer+digitsPer-1)/digitsPer) * digitsPer / bitsPer; cut > 0 {
		exact.Quo(exact, power(10, cut))
		exp += cut
	}
	digits := exact.Append(nil, 10)
	if extra := len(digits) - limit; extra > 0 {
		up := digits[limit] >= '5'
		if exact.Quo(exact, power(10, extra)); up {
			exact.Add(exact, big.NewInt(1))
		}
		digits, exp = exact.Append(nil, 10), exp+extra
	}
	trimmed := bytes.TrimRight(digits, "0")
	return string(trimmed), exp + len(digits) - len(trimmed)
}
