package legalize

import (
	"math"

	"github.com/shardwright/shardwright/stablehlo"
)

// Above large, 1 + x² is x² even in f64, while x² still fits an f32.
const large = 1 << 28

// cathetus is √(1 - x²), without the cancellation near ±1.
func cathetus(x expr) expr { return x.fromOne().mul(x.plus(1)).sqrt() }

func asin(x expr) expr { return x.atan2(cathetus(x)) }
func acos(x expr) expr { return cathetus(x).atan2(x) }
func atan(x expr) expr { return x.atan2(x.float(1)) }

func asinh(x expr) expr {
	a := x.abs()
	square := a.square()
	near := a.add(square.div(square.plus(1).sqrt().plus(1))).log1p()
	return a.above(large).choose(a.log().plus(math.Ln2), near).mul(x.sign())
}

func acosh(x expr) expr {
	t := x.plus(-1)
	near := t.add(t.sqrt().mul(x.plus(1).sqrt())).log1p()
	return x.above(large).choose(x.log().plus(math.Ln2), near)
}

func atanh(x expr) expr { return x.log1p().sub(x.neg().log1p()).times(0.5) }

// halfExp returns exp(a) / 2 where exp(-a) no longer counts beside it, and else near.
func halfExp(a, near expr) expr {
	// exp(a) overflows before its half does. The sum keeps a compiler from joining the two factors.
	root := a.times(0.5).exp()
	quarter := root.times(0.25)
	return a.above(20).choose(quarter.add(quarter).mul(root), near)
}

func sinh(x expr) expr {
	a := x.abs()
	e := a.unary(stablehlo.Expm1)
	return halfExp(a, e.add(e.div(e.plus(1))).times(0.5)).mul(x.sign())
}

func cosh(x expr) expr {
	a := x.abs()
	e := a.exp()
	return halfExp(a, e.add(e.reciprocal()).times(0.5))
}

// The complex inverse functions follow W. Kahan, "Branch Cuts for Complex
// Elementary Functions" (1987), so the sign of a zero chooses the side of a cut.

// roots returns the parts of √(x + iy). The back end's complex root may ignore the sign of a zero y.
func roots(x, y expr) (re, im expr) {
	// Scaling keeps the sum of a huge x and its modulus finite.
	quarter := x.times(0.25).withIm(y.times(0.25)).abs()
	major := quarter.add(x.abs().times(0.25)).sqrt().times(math.Sqrt2)
	minor := y.abs().div(major).times(0.5).except(major.is(0), 0)
	left := x.below(0)
	return left.choose(minor, major), withSignOf(y, left.choose(major, minor))
}

// withSignOf gives magnitude the sign of x, even if x is a zero.
func withSignOf(x, magnitude expr) expr {
	bits := x.bitcast(x.b.Context().IntType(x.perWidth(32, 64)))
	return bits.lt(bits.integer(0)).choose(magnitude.neg(), magnitude)
}

// arcParts returns c and h such that asin(z) = atan2(Re z, c) + ih.
func arcParts(z expr) (c, h expr) {
	x, y := z.re(), z.im()
	re1, im1 := roots(x.fromOne(), y.neg())
	re2, im2 := roots(x.plus(1), y)
	return re1.mul(re2).sub(im1.mul(im2)), asinh(re1.mul(im2).sub(im1.mul(re2)))
}

func asinAcosKernel(z expr) expr {
	c, h := arcParts(z)
	return c.withIm(h.abs())
}

func complexAsin(z expr) expr {
	c, h := arcParts(z)
	return z.re().atan2(c).withIm(h)
}

func complexAcos(z expr) expr {
	c, h := arcParts(z)
	return c.atan2(z.re()).withIm(h.neg())
}

func complexAcosh(z expr) expr {
	c, h := arcParts(z)
	return h.abs().withIm(withSignOf(z.im(), c.atan2(z.re())))
}

func complexAtanh(z expr) expr {
	x, y := z.re(), z.im()
	a := x.abs()
	distance := a.fromOne().withIm(y).abs() // to the nearer of the poles ±1
	// Close to a pole the quotient overflows, and the 1 that log1p adds no longer counts.
	far := a.div(distance).div(distance).times(4).log1p().times(0.25)
	near := distance.div(a.plus(1)).log().times(-0.5)
	angle := y.add(y).atan2(a.fromOne().mul(a.plus(1)).sub(y.square()))
	return distance.below(1.0/large).choose(near, far).mul(x.sign()).withIm(angle.times(0.5))
}

// swap mirrors the plane in its diagonal, which turns an odd function into its hyperbolic twin.
func swap(z expr) expr { return z.im().withIm(z.re()) }

func complexAsinh(z expr) expr { return swap(complexAsin(swap(z))) }
func complexAtan(z expr) expr  { return swap(complexAtanh(swap(z))) }

func complexSinh(z expr) expr {
	x, y := z.re(), z.im()
	return sinh(x).mul(y.cos()).withIm(timesSine(cosh(x), y))
}

func complexCosh(z expr) expr {
	x, y := z.re(), z.im()
	return cosh(x).mul(y.cos()).withIm(timesSine(sinh(x), y))
}

// timesSine is scale · sin(y), which is 0 on the real axis even if scale has overflowed.
func timesSine(scale, y expr) expr { return y.is(0).choose(scale.sign(), scale).mul(y.sin()) }

func complexSquare(z expr) expr {
	x, y := z.re(), z.im()
	product := x.mul(y)
	return x.sub(y).mul(x.add(y)).except(x.abs().eq(y.abs()), 0).withIm(product.add(product))
}

func conj(z expr) expr { return z.re().withIm(z.im().neg()) }
