package kernel

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// The kernels here work in float64 or complex128 and round once at the end.

// widened returns a copy of t as float64 or complex128.
func (k *Env) widened(t *tensor.Tensor) *tensor.Tensor {
	wide := tensor.Float64
	if t.DType().IsComplex() {
		wide = tensor.Complex128
	}
	return k.Map(Conversion(t.DType(), wide), wide, t)
}

// Flipped swaps the last two dimensions of t if asked to.
func (k *Env) Flipped(t *tensor.Tensor, flip bool) *tensor.Tensor {
	if !flip {
		return t
	}
	rank := int64(t.Rank())
	return k.Transpose(t, append(Others(t.Rank()-2), rank-1, rank-2))
}

// Cholesky factors each matrix, reading one triangle and zeroing the other. As
// in XLA, a matrix that is not positive definite gives a triangle of NaN.
func (k *Env) Cholesky(a *tensor.Tensor, lower bool) *tensor.Tensor {
	n := a.Shape()[a.Rank()-1]
	SameShape(a.Shape()[a.Rank()-2:], []int64{n, n})
	l := k.widened(k.Flipped(a, !lower))
	for at := int64(0); at < int64(l.Len()); at += n * n {
		if m := span(l, at, n*n); a.DType().IsComplex() {
			cholesky(k, as[complex128](m), int(n), cmplx.Conj, func(z complex128) complex128 { return complex(positiveRoot(real(z)), 0) })
		} else {
			cholesky(k, as[float64](m), int(n), func(x float64) float64 { return x }, positiveRoot)
		}
	}
	return k.Convert(k.Flipped(l, !lower), a.DType())
}

func positiveRoot(x float64) float64 {
	if x > 0 {
		return math.Sqrt(x)
	}
	return math.NaN()
}

func cholesky[T float64 | complex128](k *Env, m []T, n int, conj, root func(T) T) {
	for i := range n {
		k.Spend(int64(i * i))
		row := m[i*n : (i+1)*n]
		for j := range i + 1 {
			rest := row[j]
			for l, x := range m[j*n : j*n+j] {
				rest -= T(row[l] * conj(x))
			}
			if j < i {
				row[j] = rest / m[j*n+j]
			} else {
				row[j] = root(rest)
			}
		}
		clear(row[i+1:])
	}
	if last := m[n*n-1]; last != last {
		for i := range n {
			for j := range i + 1 {
				m[i*n+j] = last
			}
		}
	}
}

// Solve holds the attributes of a triangular solve.
type Solve struct{ LeftSide, Lower, UnitDiagonal, Transpose, Conjugate bool }

// TriangularSolve returns x such that op(a)·x = b, or x·op(a) = b.
func (k *Env) TriangularSolve(a, b *tensor.Tensor, s Solve) *tensor.Tensor {
	// x·a = b is aᵀ·xᵀ = bᵀ.
	flip := s.Transpose == s.LeftSide
	a, x := k.widened(k.Flipped(a, flip)), k.widened(k.Flipped(b, !s.LeftSide))
	if s.Conjugate {
		a = k.Apply("conj", a)
	}
	last := x.Rank() - 1
	n, width := x.Shape()[last-1], x.Shape()[last]
	SameShape(a.Shape(), resized(x.Shape(), int64(last), n))
	for i := int64(0); i*n*width < int64(x.Len()); i++ {
		m, rhs := span(a, i*n*n, n*n), span(x, i*n*width, n*width)
		if b.DType().IsComplex() {
			substitute(k, as[complex128](m), as[complex128](rhs), int(n), s.Lower != flip, s.UnitDiagonal)
		} else {
			substitute(k, as[float64](m), as[float64](rhs), int(n), s.Lower != flip, s.UnitDiagonal)
		}
	}
	return k.Convert(k.Flipped(x, !s.LeftSide), b.DType())
}

func substitute[T float64 | complex128](k *Env, a, x []T, n int, lower, unit bool) {
	width := len(x) / n
	for step := range n {
		k.Spend(int64(step * width))
		i, first, end := step, 0, step
		if !lower {
			i, first, end = n-1-step, n-step, n
		}
		row := x[i*width : (i+1)*width]
		for j := first; j < end; j++ {
			for c, solved := range x[j*width : (j+1)*width] {
				row[c] -= T(a[i*n+j] * solved)
			}
		}
		if !unit {
			for c := range row {
				row[c] /= a[i*n+i]
			}
		}
	}
}

// FFT transforms the last len(lengths) dimensions of t. A real operand keeps
// half of its spectrum, and a real result is made from such a half.
func (k *Env) FFT(t *tensor.Tensor, lengths []int64, inverse bool, dtype tensor.DType) *tensor.Tensor {
	last, n := int64(t.Rank()-1), lengths[len(lengths)-1]
	shape := t.Shape()
	if !dtype.IsComplex() {
		shape = resized(shape, last, n)
	} else if !t.DType().IsComplex() && n > 0 {
		shape = resized(shape, last, n/2+1)
	}
	if t.Len() == 0 || n == 0 {
		return k.New(dtype, shape...)
	}
	z := k.Map(Conversion(t.DType(), tensor.Complex128), tensor.Complex128, t)
	for d := last + 1 - int64(len(lengths)); d <= last; d++ {
		if d == last && !dtype.IsComplex() {
			z = k.mirrored(z, n)
		}
		k.transform(z, d, inverse)
	}
	return k.Convert(k.DynamicSlice(z, make([]int64, len(shape)), shape), dtype)
}

// mirrored extends each row, half the spectrum of a real signal, to length n.
func (k *Env) mirrored(half *tensor.Tensor, n int64) *tensor.Tensor {
	out := k.New(tensor.Complex128, resized(half.Shape(), int64(half.Rank()-1), n)...)
	out.Paste(half, nil)
	for row := range slices.Chunk(tensor.Data[complex128](out), int(n)) {
		for i := n/2 + 1; i < n; i++ {
			row[i] = cmplx.Conj(row[n-i])
		}
	}
	return out
}

// transform replaces z by its discrete Fourier transform along dim.
func (k *Env) transform(z *tensor.Tensor, dim int64, inverse bool) {
	n, stride := int(z.Shape()[dim]), int(z.View().Strides[dim])
	plan, line := fourier.NewCmplxFFT(n), make([]complex128, n)
	for plane := range slices.Chunk(tensor.Data[complex128](z), n*stride) {
		for first := range stride {
			k.Spend(int64(n))
			for i := range line {
				line[i] = plane[first+i*stride]
			}
			scale := 1.0
			if inverse {
				plan.Sequence(line, line)
				scale = float64(n)
			} else {
				plan.Coefficients(line, line)
			}
			for i, c := range line {
				plane[first+i*stride] = complex(real(c)/scale, imag(c)/scale)
			}
		}
	}
}
