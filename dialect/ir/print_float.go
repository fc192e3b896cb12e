package ir

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"sync"
)

// Float writes v as MLIR spells a value of type t.
func (p *Printer) Float(t *FloatType, v float64) *Printer {
	if isWide(t) {
		return p.wideScalar(t, t.encodeWide(v))
	}
	return p.scalar(t, t.Encode(v))
}

// A spelledFloat is a recent one. The constants of a program's layers are mostly alike.
type spelledFloat struct {
	t    *FloatType
	bits uint64
	text string
}

func (p *Printer) float(t *FloatType, bits uint64) *Printer {
	if p.floats == nil {
		p.floats = new([8]spelledFloat)
	}
	recent := &p.floats[bits*0x9E3779B97F4A7C15>>61]
	if recent.t != t || recent.bits != bits {
		*recent = spelledFloat{t, bits, floatText(t, bits)}
	}
	return p.Text(recent.text)
}

func floatText(t *FloatType, bits uint64) string {
	text := decimalFloat(t, t.Decode(bits), func(short string) bool {
		back, _ := strconv.ParseFloat(short, 64)
		return t.Encode(back) == bits
	})
	if text == "" {
		text = "0x" + strings.ToUpper(strconv.FormatUint(bits, 16))
	}
	return text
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
	exp += len(digits) - 1
	text := append(append(make([]byte, 0, 16), digits[0], '.'), digits[1:]...)
	text = append(text, "000000e+"[len(digits)-1:]...)
	if exp < 0 {
		text[len(text)-1], exp = '-', -exp
	}
	if exp < 10 {
		text = append(text, '0')
	}
	return string(strconv.AppendInt(text, int64(exp), 10))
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
	mantissa := uint64(fraction * (1 << 53))
	zeros := bits.TrailingZeros64(mantissa)
	exp2 += zeros - 53
	exp := min(exp2, 0)
	var room [8]big.Word
	var exact big.Int
	exact.SetBits(room[:0]).SetUint64(mantissa>>zeros).Lsh(&exact, uint(exp2-exp))
	for n := -exp; n > 0; n -= maxFives {
		exact.Mul(&exact, &powersOfFive()[min(n, maxFives)])
	}

	const bitsPer, digitsPer = 196, 59 // nearly log2(10)
	if cut := (exact.BitLen() - (limit*bitsPer+digitsPer-1)/digitsPer) * digitsPer / bitsPer; cut > 0 {
		var rest big.Int
		exact.Rsh(&exact, uint(cut))
		for n := cut; n > 0; n -= maxFives {
			exact.QuoRem(&exact, &powersOfFive()[min(n, maxFives)], &rest)
		}
		exp += cut
	}
	digits := append(make([]byte, 0, 32), '0') // takes a carry
	if exact.IsUint64() {
		digits = strconv.AppendUint(digits, exact.Uint64(), 10)
	} else {
		digits = exact.Append(digits, 10)
	}
	exp += len(digits)
	if last := limit; len(digits) > limit+1 {
		if digits[limit+1] >= '5' {
			for digits[last] == '9' {
				last--
			}
			digits[last]++
		}
		digits = digits[:last+1]
	}
	digits = bytes.TrimRight(digits, "0")
	return string(bytes.TrimLeft(digits, "0")), exp - len(digits)
}

// maxFives is the highest power of 5 that fits in 64 bits.
const maxFives = 27

var powersOfFive = sync.OnceValue(func() *[maxFives + 1]big.Int {
	var powers [maxFives + 1]big.Int
	for n, power := 0, uint64(1); n < len(powers); n, power = n+1, power*5 {
		powers[n].SetUint64(power)
	}
	return &powers
})
