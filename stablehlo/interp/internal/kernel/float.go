package kernel

import (
	"math"

	"github.com/shardwright/shardwright/dialect/smallfloat"
	"github.com/shardwright/shardwright/dialect/tensor"
)

// rounding returns the loop that brings float32 values into a small format, or nil for other types.
func rounding(dtype tensor.DType) Loop {
	f, ok := dtype.Format()
	if !ok {
		return nil
	}
	return unary(func(a float32) float32 { return float32(f.Round(float64(a))) })
}

// floatLoop does arithmetic in T and all else in float64. For arithmetic on a
// small format, rounding to float32 first is harmless: it has over twice the bits.
func floatLoop[T float](op string, dtype tensor.DType) Loop {
	round := func(x float64) T { return T(x) }
	if f, ok := dtype.Format(); ok {
		round = func(x float64) T { return T(f.Round(x)) }
	}
	if f := realFunc(op); op == "sqrt" {
		return then(vectorized(op, dtype, unary(func(a T) T { return T(f(float64(a))) })), rounding(dtype))
	} else if f != nil && dtype == dtype.Storage() {
		return func(dst, x, _, _ []byte) {
			out := as[T](dst)
			for i, a := range as[T](x) {
				out[i] = T(f(float64(a)))
			}
		}
	} else if f != nil {
		return unary(func(a T) T { return round(f(float64(a))) })
	}
	if f := realFunc2(op); f != nil {
		return binary(func(a, b T) T { return round(f(float64(a), float64(b))) })
	}
	switch op {
	case "divide":
		return then(vectorized(op, dtype, binary(func(a, b T) T { return a / b })), rounding(dtype))
	case "add", "subtract", "multiply", "negate", "square":
		return then(vectorized(op, dtype, ringLoop[T](op)), rounding(dtype))
	case "real", "conj":
		return Copy
	case "is_finite":
		return unary(func(a T) uint8 { return truth(a-a == 0) })
	case "is_inf":
		return unary(func(a T) uint8 { return truth(math.IsInf(float64(a), 0)) })
	case "is_pos_inf":
		return unary(func(a T) uint8 { return truth(math.IsInf(float64(a), 1)) })
	case "is_neg_inf":
		return unary(func(a T) uint8 { return truth(math.IsInf(float64(a), -1)) })
	case "complex":
		return func(dst, x, y, _ []byte) {
			parts, im := as[T](dst), as[T](y)
			for i, re := range as[T](x) {
				parts[2*i], parts[2*i+1] = re, im[i]
			}
		}
	case "next_after":
		if f, ok := dtype.Format(); ok {
			return binary(func(a, b float32) float32 { return float32(nextAfter(f, float64(a), float64(b))) })
		}
		if dtype == tensor.Float32 {
			return binary(keepZeroSign(math.Nextafter32))
		}
		return binary(keepZeroSign(math.Nextafter))
	}
	return orderedLoop[T](op)
}

// A vectorLoop is a [Loop] of vector instructions on two operands, for a positive multiple of vectorBytes.
type vectorLoop func(dst, x, y *byte, bytes int)

const vectorBytes = 32

// vectorized has loop take only what is left over by the processor's own loop for op, if it has one.
func vectorized(op string, dtype tensor.DType, loop Loop) Loop {
	fast := vectorLoop32(op)
	if fast == nil || dtype.Storage() != tensor.Float32 {
		return loop
	}
	return func(dst, x, y, _ []byte) {
		if op == "sqrt" {
			y = x
		}
		n := len(dst) / vectorBytes * vectorBytes
		if n > 0 {
			fast(&dst[0], &x[:n][0], &y[:n][0], n)
		}
		if n < len(dst) {
			loop(dst[n:], x[n:], y[n:], nil)
		}
	}
}

// keepZeroSign makes next return its target when both are equal, as C's nextafter does.
func keepZeroSign[T float](next func(from, to T) T) func(from, to T) T {
	return func(from, to T) T {
		if from == to {
			return to
		}
		return next(from, to)
	}
}

func nextAfter(f smallfloat.Format, from, to float64) float64 {
	switch {
	case from != from || to != to:
		return math.NaN()
	case from == to:
		return to
	case from == 0:
		return math.Copysign(f.Decode(1), to)
	case (from < to) == (from > 0):
		return f.Decode(f.Encode(from) + 1)
	}
	return f.Round(math.Copysign(f.Decode(f.Encode(math.Abs(from))-1), from))
}

func realFunc(op string) func(float64) float64 {
	switch op {
	case "abs":
		return math.Abs
	case "imag":
		return func(float64) float64 { return 0 }
	case "ceil":
		return math.Ceil
	case "floor":
		return math.Floor
	case "round_nearest_afz":
		return math.Round
	case "round_nearest_even":
		return math.RoundToEven
	case "sqrt":
		return math.Sqrt
	case "rsqrt":
		return func(x float64) float64 { return 1 / math.Sqrt(x) }
	case "cbrt":
		return math.Cbrt
	case "exponential":
		return exp
	case "exponential_minus_one":
		return math.Expm1
	case "log":
		return math.Log
	case "log_plus_one":
		return math.Log1p
	case "logistic":
		return func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	case "sine":
		return math.Sin
	case "cosine":
		return math.Cos
	case "tan":
		return math.Tan
	case "sinh":
		return sinh
	case "cosh":
		return cosh
	case "tanh":
		return math.Tanh
	case "asin":
		return func(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }
	case "acos": // math.Acos subtracts from π/2, which cancels near 1
		return func(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }
	case "atan":
		return math.Atan
	case "asinh":
		return math.Asinh
	case "acosh":
		return math.Acosh
	case "atanh":
		return math.Atanh
	case "erf":
		return math.Erf
	case "erfc":
		return math.Erfc
	case "erf_inv":
		return math.Erfinv
	case "lgamma":
		return lgamma
	case "digamma":
		return digamma
	case "bessel_i1e":
		return besselI1e
	}
	return nil
}

// Above nearOverflow, math.Exp gives +Inf on some targets although the result fits,
// and so do the functions that halve it.
const nearOverflow = 709

// scaledExp returns scale * exp(x) for a large x, without overflowing before the product does.
func scaledExp(scale, x float64) float64 {
	root := math.Exp(x / 2)
	return scale * root * root
}

func exp(x float64) float64 {
	if x > nearOverflow {
		return scaledExp(1, x)
	}
	return math.Exp(x)
}

func sinh(x float64) float64 {
	if math.Abs(x) > nearOverflow {
		return scaledExp(math.Copysign(0.5, x), math.Abs(x))
	}
	return math.Sinh(x)
}

func cosh(x float64) float64 {
	if math.Abs(x) > nearOverflow {
		return scaledExp(0.5, math.Abs(x))
	}
	return math.Cosh(x)
}

func realFunc2(op string) func(x, y float64) float64 {
	switch op {
	case "power":
		return math.Pow
	case "remainder":
		return math.Mod
	case "atan2":
		return math.Atan2
	case "zeta":
		return zeta
	case "polygamma":
		return polygamma
	}
	return nil
}

// ReducePrecision returns the loop that rounds to a format with the given field
// widths, which has no subnormals, and back.
func ReducePrecision(dtype tensor.DType, exponentBits, mantissaBits int) Loop {
	ownExponent, leastNormal := 8, 0x1p-126
	if f, ok := dtype.Format(); ok {
		ownExponent, leastNormal = f.ExponentBits(), f.Decode(1<<(f.Precision()-1))
	} else if dtype == tensor.Float64 {
		ownExponent, leastNormal = 11, 0x1p-1022
	}
	reduce := func(x float64) float64 {
		if x != x && mantissaBits == 0 { // no bit is left to tell it from an infinity
			return math.Inf(1)
		} else if x != x {
			return x
		}
		if mantissaBits < dtype.Precision()-1 {
			if math.Abs(x) < leastNormal { // a subnormal's mantissa starts at a fixed place
				x = math.Ldexp(math.RoundToEven(math.Ldexp(x/leastNormal, mantissaBits)), -mantissaBits) * leastNormal
			} else {
				b, drop := math.Float64bits(x), 52-mantissaBits
				x = math.Float64frombits((b + 1<<(drop-1) - 1 + b>>drop&1) >> drop << drop)
			}
		}
		if exponentBits < ownExponent {
			bias := 1<<(exponentBits-1) - 1
			if e := math.Ilogb(x); e > bias {
				return math.Copysign(math.Inf(1), x)
			} else if e <= -bias {
				return math.Copysign(0, x)
			}
		}
		return x
	}
	if dtype == tensor.Float64 {
		return unary(reduce)
	}
	return then(unary(func(a float32) float32 { return float32(reduce(float64(a))) }), rounding(dtype))
}
