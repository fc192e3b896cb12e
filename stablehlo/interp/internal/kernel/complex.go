package kernel

import (
	"math"
	"math/cmplx"
)

// complexLoop has the ops on complex numbers T, whose parts are R. They are ordered lexicographically.
func complexLoop[T complexNum, R float](op string) Loop {
	if f := complexFunc(op); f != nil {
		return unary(func(a T) T { return T(f(complex128(a))) })
	}
	if f := complexFunc2(op); f != nil {
		return binary(func(a, b T) T { return T(f(complex128(a), complex128(b))) })
	}
	switch op {
	case "abs":
		return unary(func(a T) R { return R(cmplx.Abs(complex128(a))) })
	case "real":
		return unary(func(a T) R { return R(real(complex128(a))) })
	case "imag":
		return unary(func(a T) R { return R(imag(complex128(a))) })
	case "clamp":
		atLeast, atMost := complexLoop[T, R]("maximum"), complexLoop[T, R]("minimum")
		return func(dst, low, x, high []byte) {
			atLeast(dst, x, low, nil)
			atMost(dst, dst, high, nil)
		}
	case "EQ":
		return binary(func(a, b T) uint8 { return truth(a == b) })
	case "NE":
		return binary(func(a, b T) uint8 { return truth(a != b) })
	case "LT", "LE", "GT", "GE":
		holds := outcomes(op)
		return binary(func(a, b T) uint8 {
			x, y := complex128(a), complex128(b)
			return holds[0]&truth(less(x, y)) | holds[1]&truth(x == y) | holds[2]&truth(less(y, x))
		})
	}
	return ringLoop[T](op)
}

func less(a, b complex128) bool {
	return real(a) < real(b) || real(a) == real(b) && imag(a) < imag(b)
}

func complexFunc(op string) func(complex128) complex128 {
	switch op {
	case "conj":
		return cmplx.Conj
	case "sign":
		return func(z complex128) complex128 {
			if z == 0 {
				return z
			}
			r := cmplx.Abs(z)
			return complex(real(z)/r, imag(z)/r)
		}
	case "sqrt":
		return cmplx.Sqrt
	case "rsqrt":
		return func(z complex128) complex128 { return 1 / cmplx.Sqrt(z) }
	case "cbrt":
		return func(z complex128) complex128 { return cmplx.Rect(math.Cbrt(cmplx.Abs(z)), cmplx.Phase(z)/3) }
	case "exponential":
		return cmplx.Exp
	case "exponential_minus_one":
		return complexExpm1
	case "log":
		return cmplx.Log
	case "log_plus_one":
		return complexLog1p
	case "logistic":
		return func(z complex128) complex128 { return 1 / (1 + cmplx.Exp(-z)) }
	case "sine":
		return cmplx.Sin
	case "cosine":
		return cmplx.Cos
	case "tan":
		return func(z complex128) complex128 { return timesMinusI(complexTanh(timesI(z))) }
	case "sinh":
		return hyperbolic(cmplx.Sinh, true)
	case "cosh":
		return hyperbolic(cmplx.Cosh, false)
	case "tanh":
		return complexTanh
	case "asin":
		return complexAsin
	case "acos":
		return complexAcos
	case "atan":
		return func(z complex128) complex128 { return timesMinusI(complexAtanh(timesI(z))) }
	case "asinh":
		return func(z complex128) complex128 { return timesMinusI(complexAsin(timesI(z))) }
	case "acosh":
		return func(z complex128) complex128 {
			w := complexAcos(z)
			return complex(math.Abs(imag(w)), math.Copysign(real(w), imag(z)))
		}
	case "atanh":
		return complexAtanh
	case "_asin_acos_kernel":
		return func(z complex128) complex128 {
			adjacent, height := asinParts(z)
			return complex(adjacent, math.Abs(height))
		}
	}
	return nil
}

func complexFunc2(op string) func(a, b complex128) complex128 {
	switch op {
	case "divide":
		return func(a, b complex128) complex128 { return a / b }
	case "power":
		return func(a, b complex128) complex128 {
			switch {
			case b == 0:
				return 1
			case a == 0 && math.IsNaN(real(b)): // cmplx.Pow can panic here
				return cmplx.NaN()
			}
			return cmplx.Pow(a, b)
		}
	case "atan2":
		return func(y, x complex128) complex128 {
			return timesMinusI(cmplx.Log((x + timesI(y)) / cmplx.Sqrt(x*x+y*y)))
		}
	case "maximum":
		return func(a, b complex128) complex128 {
			if less(a, b) {
				return b
			}
			return a
		}
	case "minimum":
		return func(a, b complex128) complex128 {
			if less(b, a) {
				return b
			}
			return a
		}
	}
	return nil
}

// timesI and timesMinusI keep infinities and signed zeros, which a product would not.
func timesI(z complex128) complex128      { return complex(-imag(z), real(z)) }
func timesMinusI(z complex128) complex128 { return complex(imag(z), -real(z)) }

func complexExpm1(z complex128) complex128 {
	x, y := real(z), imag(z)
	if math.Abs(x) > 1 {
		return cmplx.Exp(z) - 1
	}
	half := math.Sin(y / 2)
	return complex(math.Expm1(x)*math.Cos(y)-2*half*half, math.Exp(x)*math.Sin(y))
}

func complexLog1p(z complex128) complex128 {
	x, y := real(z), imag(z)
	if cmplx.Abs(z) < 0.5 {
		return complex(math.Log1p(x*(2+x)+y*y)/2, math.Atan2(y, 1+x))
	}
	return cmplx.Log(complex(1+x, y))
}

// complexTanh saturates where cmplx.Tanh would divide one overflow by another.
func complexTanh(z complex128) complex128 {
	x, y := real(z), imag(z)
	if math.Abs(x) > 20 && y-y == 0 {
		return complex(math.Copysign(1, x), 2*math.Sin(2*y)*math.Exp(-2*math.Abs(x)))
	}
	return cmplx.Tanh(z)
}

// asinParts gives asin z = atan2(re z, adjacent) + i·height, by Kahan's products
// of square roots. Package cmplx loses all accuracy for large and small z.
func asinParts(z complex128) (adjacent, height float64) {
	a, b := cmplx.Sqrt(complex(1-real(z), -imag(z))), cmplx.Sqrt(complex(1+real(z), imag(z)))
	return real(a)*real(b) - imag(a)*imag(b), math.Asinh(real(a)*imag(b) - imag(a)*real(b))
}

func complexAsin(z complex128) complex128 {
	if cmplx.IsInf(z) {
		return cmplx.Asin(z)
	}
	adjacent, height := asinParts(z)
	return complex(math.Atan2(real(z), adjacent), height)
}

func complexAcos(z complex128) complex128 {
	if cmplx.IsInf(z) {
		return cmplx.Acos(z)
	}
	adjacent, height := asinParts(z)
	return complex(math.Atan2(adjacent, real(z)), -height)
}

func complexAtanh(z complex128) complex128 {
	x, y := math.Abs(real(z)), imag(z)
	if cmplx.Abs(z) > 1e150 {
		return complex(real(1/z), math.Copysign(math.Pi/2, y))
	}
	re := math.Log1p(4*x/((1-x)*(1-x)+y*y)) / 4
	return complex(math.Copysign(re, real(z)), math.Atan2(2*y, (1-x)*(1+x)-y*y)/2)
}

// hyperbolic keeps f, which is sinh if odd and else cosh, from overflowing before its result does.
func hyperbolic(f func(complex128) complex128, odd bool) func(complex128) complex128 {
	return func(z complex128) complex128 {
		x := math.Abs(real(z))
		if x <= nearOverflow || cmplx.IsInf(z) || cmplx.IsNaN(z) {
			return f(z)
		}
		sin, cos := math.Sincos(imag(z))
		if sign := math.Copysign(1, real(z)); odd {
			cos *= sign
		} else {
			sin *= sign
		}
		if sin != 0 {
			sin = scaledExp(sin/2, x)
		}
		return complex(scaledExp(cos/2, x), sin)
	}
}
