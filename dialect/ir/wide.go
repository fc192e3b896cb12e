package ir

import (
	"math"
	"math/big"
	"slices"
	"strings"
)

// Scalars of more than 64 bits take the slow paths of this file. Their bits are a big.Int that is not negative.

func isWide(t Type) bool {
	_, complex := t.(*ComplexType)
	return !complex && BitWidth(t) > 64
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// lowBits returns the last n bits of v in two's complement.
func lowBits(v *big.Int, n int) *big.Int {
	if v.Sign() >= 0 && v.BitLen() <= n {
		return v
	}
	mask := powerOfTwo(n)
	return mask.And(v, mask.Sub(mask, big.NewInt(1)))
}

// wrapBig returns the value that the low bits of v have in the integer or index type t.
func wrapBig(t Type, v *big.Int) *big.Int {
	i, _ := t.(*IntType)
	width, unsigned := BitWidth(t), i != nil && (i.Unsigned() || i.width == 0 || IsBool(i))
	if !unsigned && v.BitLen() < width {
		return v
	}
	if v = lowBits(v, width); !unsigned && v.Bit(width-1) == 1 {
		return new(big.Int).Sub(v, powerOfTwo(width))
	}
	return v
}

func appendWide(data []byte, t Type, bits *big.Int) []byte {
	word := lowBits(bits, BitWidth(t)).FillBytes(make([]byte, ElementBytes(t)))
	slices.Reverse(word)
	return append(data, word...)
}

// fractionBits is the length of the field below the exponent. That of f80 includes the leading one.
func (t *FloatType) fractionBits() int { return t.width - 16 }

const (
	wideBias        = 16383
	wideMaxExponent = 0x7FFF
)

// encodeWide returns the bits of v in f80 or f128, which hold every float64.
func (t *FloatType) encodeWide(v float64) *big.Int {
	fraction, exponent := math.Frexp(math.Abs(v))
	switch {
	case math.IsNaN(v):
		fraction, exponent = 0.75, wideMaxExponent
	case math.IsInf(v, 0):
		fraction, exponent = 0.5, wideMaxExponent
	case v != 0:
		exponent += wideBias - 1
	}
	bits := big.NewInt(int64(fraction * (1 << 53)))
	bits = lowBits(bits.Lsh(bits, uint(t.Precision()-53)), t.fractionBits())
	if math.Signbit(v) {
		exponent += wideMaxExponent + 1
	}
	top := big.NewInt(int64(exponent))
	return top.Or(top.Lsh(top, uint(t.fractionBits())), bits)
}

// decodeWide returns the float64 that is nearest to a value of f80 or f128.
func (t *FloatType) decodeWide(bits *big.Int) (v float64) {
	top, leading := new(big.Int).Rsh(bits, uint(t.fractionBits())).Int64(), t.Precision()-1
	switch fraction, exponent := lowBits(bits, leading), int(top&wideMaxExponent); {
	case exponent == wideMaxExponent && fraction.Sign() != 0:
		v = math.NaN()
	case exponent == wideMaxExponent:
		v = math.Inf(1)
	case exponent != 0:
		f := new(big.Float).SetInt(new(big.Int).SetBit(fraction, leading, 1))
		v, _ = f.SetMantExp(f, exponent-wideBias-leading).Float64()
	}
	if top > wideMaxExponent {
		return -v
	}
	return v
}

// wideScalar writes an integer's value or bits, or a float's bits.
func (p *Printer) wideScalar(t Type, bits *big.Int) *Printer {
	f, ok := t.(*FloatType)
	if !ok {
		p.buf = wrapBig(t, bits).Append(p.buf, 10)
		return p
	}
	// MLIR reads a decimal as a float64, so any other value has to be spelled in bits.
	if v := f.decodeWide(bits); f.encodeWide(v).Cmp(bits) == 0 {
		text := decimalFloat(f, v, func(short string) bool {
			back, _, _ := big.ParseFloat(short, 10, uint(f.Precision()), big.ToNearestEven)
			return back.Cmp(big.NewFloat(v)) == 0
		})
		if text != "" {
			return p.Text(text)
		}
	}
	return p.Text("0x").Text(strings.ToUpper(bits.Text(16)))
}

// maxDigits bounds a literal, as converting it takes more than linear time.
const maxDigits = 100_000

// BigInt reads an integer of any size.
func (p *Parser) BigInt() *big.Int {
	n := p.number()
	p.checkInteger(n, p.ctx.i1)
	return p.bigInt(n)
}

func (p *Parser) bigInt(n number) *big.Int {
	if len(n.text) > maxDigits {
		p.FailAt(n.pos, "this number is longer than the limit of %d digits", maxDigits)
	}
	v, _ := new(big.Int).SetString(n.digits())
	if n.negative {
		v.Neg(v)
	}
	return v
}

// wideScalar gives n a wide type, and returns an integer's value or a float's bits.
func (p *Parser) wideScalar(n number, t Type) *big.Int {
	if f, ok := t.(*FloatType); ok && n.float {
		return f.encodeWide(n.float64())
	}
	p.checkInteger(n, t)
	v := p.bigInt(n)
	length := v.BitLen()
	if i, _ := t.(*IntType); n.negative && v.Sign() != 0 {
		if length = new(big.Int).Not(v).BitLen() + 1; i.Unsigned() {
			length = math.MaxInt
		}
	} else if i != nil && i.prefix == "si" {
		length++
	}
	if length > BitWidth(t) {
		p.outOfRange(n, t)
	}
	return v
}
