package kernel

import "math"

// bernoulli returns B₂, B₄, ..., for the asymptotic series below.
func bernoulli() [10]float64 {
	return [...]float64{1. / 6, -1. / 30, 1. / 42, -1. / 30, 5. / 66, -691. / 2730, 7. / 6, -3617. / 510, 43867. / 798, -174611. / 330}
}

func isPole(x float64) bool { return x <= 0 && x == math.Floor(x) }

func lgamma(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Inf(1)
	}
	y, _ := math.Lgamma(x)
	return y
}

func digamma(x float64) float64 {
	if isPole(x) {
		return math.NaN()
	}
	if x < 0 {
		return digamma(1-x) - math.Pi/math.Tan(math.Pi*(x-math.Round(x)))
	}
	sum := 0.0
	for ; x < 10; x++ {
		sum -= 1 / x
	}
	power := 1.0
	for i, b := range bernoulli() {
		power *= x * x
		sum -= b / (float64(2*i+2) * power)
	}
	return sum + math.Log(x) - 0.5/x
}

// zeta is Hurwitz's function, Σ (q+k)⁻ˢ, by Euler-Maclaurin summation.
func zeta(s, q float64) float64 {
	switch {
	case s == 1:
		return math.Inf(1)
	case s < 1 || s != s || q != q:
		return math.NaN()
	case isPole(q) && math.Mod(s, 2) == 0:
		return math.Inf(1)
	case isPole(q) || q < 0 && s != math.Floor(s):
		return math.NaN()
	case q < 0:
		// The negative terms mirror those of a series that starts in (0, 1).
		start := q - math.Floor(q)
		return zeta(s, start) + math.Pow(-1, s)*(zeta(s, 1-start)-zeta(s, 1-q))
	}
	sum := 0.0
	for range 16 {
		sum += math.Pow(q, -s)
		q++
	}
	power := math.Pow(q, -s)
	sum += math.Pow(q, 1-s)/(s-1) + power/2
	if power == 0 {
		return sum
	}
	term := power * s / (2 * q)
	for i, b := range bernoulli() {
		sum += b * term
		n := float64(2*i + 2)
		term *= (s + n - 1) * (s + n) / ((n + 1) * (n + 2) * q * q)
	}
	return sum
}

func polygamma(n, x float64) float64 {
	switch {
	case n == 0:
		return digamma(x)
	case n < 0 || n != math.Floor(n):
		return math.NaN()
	}
	return -math.Pow(-1, n) * math.Gamma(n+1) * zeta(n+1, x)
}

// besselI1e is exp(-|x|)·I₁(x): by its power series, or far out by its asymptotic one.
func besselI1e(x float64) float64 {
	a := math.Abs(x)
	sum, term := 0.0, 1.0
	if a < 25 {
		for k := 1.0; sum+term != sum; k++ {
			sum += term
			term *= a * a / (4 * k * (k + 1))
		}
		return sum * x / 2 * math.Exp(-a)
	}
	for k := 1.0; k < 25; k++ {
		sum += term
		term *= ((2*k-1)*(2*k-1) - 4) / (8 * k) / a
	}
	return math.Copysign(sum/math.Sqrt(2*math.Pi)/math.Sqrt(a), x)
}
