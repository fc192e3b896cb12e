package legalize

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/stablehlo"
)

// erfcOver returns erfc(a) for a ≥ 0, given gauss, which builds scale · exp(-a²). The
// variable is that of M. Shepherd and J. Laframboise, Math. Comp. 36 (1981).
func erfcOver(a expr, gauss func(a, scale expr) expr) expr {
	a = a.except(a.above(30), 30) // the result is 0 from there on, and infinity would give NaN
	return gauss(a, erfcScaled().at(a.plus(-3.75).div(a.plus(3.75))).div(a.add(a).plus(1)))
}

func erf(x expr) expr {
	a := x.abs()
	tail := erfcOver(a, func(a, scale expr) expr { return scale.mul(a.square().neg().exp()) })
	return a.below(1).choose(erfNearZero().at(x.square()).mul(x), tail.fromOne().mul(x.sign()))
}

func erfc(x expr) expr {
	tail := erfcOver(x.abs(), func(a, scale expr) expr {
		// exp would magnify the rounding of a², so a is split where the square of its head is exact.
		head := a.times(128).floor().times(1.0 / 128)
		return scale.mul(head.sub(a).mul(head.add(a)).exp()).mul(head.square().neg().exp())
	})
	return x.below(0).choose(x.float(2).sub(tail), tail)
}

// erfInv uses the variables of M. Giles, "Approximating the erfinv function" (2010).
func erfInv(x expr) expr {
	w := x.fromOne().mul(x.plus(1)).log().neg()
	root := w.sqrt()
	tail := erfInvTail().at(root)
	if x.precision() > 24 { // no f32 is near enough to 1
		tail = root.below(erfInvTail().high).choose(tail, erfInvFarTail().at(root))
	}
	ratio := w.below(erfInvCenter().high).choose(erfInvCenter().at(w), tail)
	return ratio.except(x.abs().is(1), math.Inf(1)).mul(x)
}

// besselI1e is exp(-|x|) I₁(x).
func besselI1e(x expr) expr {
	// I₁(x) = x/2 Σ (x²/4)ᵏ / (k! (k+1)!), in powers of (x/8)², which is at most 1.
	terms := []float64{0.5}
	for k := 1; k < x.perWidth(14, 22); k++ {
		terms = append(terms, terms[k-1]*16/float64(k*(k+1)))
	}
	a := x.abs()
	near := a.times(0.125).square().polynomial(terms).mul(x).mul(a.neg().exp())
	far := besselFar().at(a.float(16).div(a)).div(a.sqrt()).mul(x.sign())
	return a.above(8).choose(far, near)
}

// bernoulli lists B₂ₖ · scale(2k) for k from 1 to n.
func bernoulli(n int, scale func(index float64) float64) []float64 {
	numbers := []float64{1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6, -3617.0 / 510, 43867.0 / 798, -174611.0 / 330}[:n]
	for i := range numbers {
		numbers[i] *= scale(float64(2*i + 2))
	}
	return numbers
}

// asymptotic is where the series in Bernoulli numbers reach the precision of f64.
const asymptotic = 8

// lgammaOfPositive keeps its relative accuracy at the zeros 1 and 2.
func lgammaOfPositive(x expr) expr {
	// With x = n + z, step from Γ(2 + z) to Γ(x).
	n := x.round()
	z := x.sub(n)
	factor := z.plus(2).except(n.below(3), 1)
	for k := 3.0; k < asymptotic; k++ {
		factor = n.above(k).choose(factor.mul(z.plus(k)), factor)
	}
	below := z.log1p().add(x.log().except(n.above(0), 0))
	near := lgammaNearTwo().at(z).mul(z).add(n.below(2).choose(below.neg(), factor.log()))

	// Stirling's series, grouped so that it overflows only where the result does.
	inverse := x.reciprocal()
	correction := inverse.square().polynomial(bernoulli(x.perWidth(3, 9), func(i float64) float64 { return 1 / (i * (i - 1)) })).mul(inverse)
	const offset = 0.41893853320467274178 // (log(2π) - 1) / 2
	return x.below(asymptotic).choose(near, x.plus(-0.5).mul(x.log().plus(-1)).add(correction.plus(offset)))
}

// turn returns π times the distance from the nearest integer to x. Reducing first keeps it exact.
func turn(x expr) expr { return x.sub(x.round()).times(math.Pi) }

func lgamma(x expr) expr {
	a := x.abs()
	direct := lgammaOfPositive(a)
	// Γ(-a) Γ(a) = -π / (a sin πa)
	reflected := turn(a).sin().abs().times(1 / math.Pi).log().add(a.log()).add(direct).neg()
	return x.below(0).choose(reflected, direct).except(isPole(x).or(a.is(math.Inf(1))), math.Inf(1))
}

// isPole reports where Γ has a pole.
func isPole(x expr) expr { return x.compare(stablehlo.LE, x.float(0)).and(x.whole()) }

func digamma(x expr) expr {
	negative := x.below(0)
	a := negative.choose(x.fromOne(), x)
	// ψ(a) = ψ(a + n) - Σ 1/(a + k), and ψ(y) ~ log y - 1/2y - Σ B₂ₖ / (2k y²ᵏ).
	steps := float64(x.perWidth(4, asymptotic))
	y := a.plus(steps)
	inverse := y.reciprocal()
	square := inverse.square()
	sum := square.polynomial(bernoulli(x.perWidth(4, 9), func(i float64) float64 { return 1 / i })).mul(square).add(inverse.times(0.5))
	for k := steps - 1; k > 0; k-- {
		sum = sum.add(a.plus(k).reciprocal())
	}
	direct := y.log().sub(sum).sub(a.reciprocal())
	// ψ(1 - x) - ψ(x) = π cot πx
	angle := turn(x)
	return negative.choose(direct.sub(angle.cos().div(angle.sin()).times(math.Pi)), direct).undefined(isPole(x))
}

// zetaOfPositive is Σ (q + k)⁻ˢ for s > 1 and q > 0, by Euler-Maclaurin summation.
func zetaOfPositive(s, q expr) expr {
	steps := float64(s.perWidth(5, 10))
	y := q.plus(steps)
	inverse := y.reciprocal()
	factorial := 1.0
	terms := bernoulli(s.perWidth(5, 10), func(i float64) float64 { factorial *= i * (i - 1); return 1 / factorial })
	// The tail is y¹⁻ˢ (1/(s - 1) + 1/2y + Σ B₂ₖ/(2k)! · s (s + 1) ... (s + 2k - 2) / y²ᵏ).
	square, last := inverse.square(), len(terms)-1
	nested := s.float(terms[last])
	for i, term := range slices.Backward(terms[:last]) {
		nested = nested.mul(s.plus(float64(2*i + 1))).mul(s.plus(float64(2*i + 2))).mul(square).plus(term)
	}
	scale := y.pow(s.fromOne())
	sum := nested.mul(s).mul(square).add(inverse.times(0.5)).add(s.plus(-1).reciprocal()).mul(scale).except(scale.is(0), 0)
	exponent := s.neg()
	for k := steps - 1; k > 0; k-- {
		sum = sum.add(q.plus(k).pow(exponent))
	}
	return sum.add(q.pow(exponent))
}

func isEven(n expr) expr { return n.times(0.5).whole() }

// zeta is Hurwitz's function.
func zeta(s, q expr) expr {
	// For q < 0 and a whole s, the terms before the first positive one are the
	// first ones of the series at 1 - fraction, times (-1)ˢ.
	negative, even, floor := q.below(0), isEven(s), q.floor()
	before := zetaOfPositive(s, floor.plus(1).sub(q)).sub(zetaOfPositive(s, q.fromOne()))
	after := zetaOfPositive(s, negative.choose(q.sub(floor), q))
	sum := negative.choose(after.add(even.choose(before, before.neg())).undefined(s.ne(s.floor())), after)
	sum = isPole(q).choose(even.choose(s.float(math.Inf(1)), s.float(math.NaN())), sum)
	return sum.undefined(s.below(1)).except(s.is(1), math.Inf(1))
}

// polygamma is ψ⁽ⁿ⁾(x) = (-1)ⁿ⁺¹ n! ζ(n + 1, x).
func polygamma(n, x expr) expr {
	s := n.plus(1)
	factorial := lgammaOfPositive(s).exp().round()
	derivative := isEven(n).choose(factorial.neg(), factorial).mul(zeta(s, x))
	return n.is(0).choose(digamma(x), derivative).undefined(n.below(0).or(n.ne(n.floor())))
}
