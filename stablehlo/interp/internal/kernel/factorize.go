package kernel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// The factorizations here take batches of real matrices, and give their factors in
// LAPACK's forms. A matrix that is not finite gives NaN, as an iteration might not end on it.

// A batch is a tensor in float64, as a list of matrices or vectors.
type batch struct {
	*tensor.Tensor
	size int // of each
}

func (b batch) at(i int) []float64 { return tensor.Data[float64](b.Tensor)[i*b.size:][:b.size] }

// matrices is the input of a factorization: count matrices of m rows and n columns, which it may overwrite.
type matrices struct {
	batch
	k           *Env
	outer       []int64
	count, m, n int
}

func (k *Env) matrices(t *tensor.Tensor) matrices {
	outer, inner := t.Shape()[:t.Rank()-2], t.Shape()[t.Rank()-2:]
	return matrices{batch{k.widened(t), int(inner[0] * inner[1])}, k, outer, int(tensor.Count(outer)), int(inner[0]), int(inner[1])}
}

// like returns a batch of zeros with one entry of the given shape for each matrix.
func (a matrices) like(inner ...int) batch {
	shape, size := slices.Clone(a.outer), 1
	for _, n := range inner {
		shape, size = append(shape, int64(n)), size*n
	}
	return batch{a.k.New(tensor.Float64, shape...), size}
}

// each calls f for every finite matrix. For the others, and where f fails, it fills the outputs with NaN.
func (a matrices) each(f func(i int, matrix []float64) (ok bool), outputs ...batch) {
	for i := 0; i < a.count && a.size > 0; i++ {
		a.k.Spend(int64(a.size * a.n))
		if slices.ContainsFunc(a.at(i), func(x float64) bool { return x-x != 0 }) || !f(i, a.at(i)) {
			for _, out := range outputs {
				for j := range out.at(i) {
					out.at(i)[j] = math.NaN()
				}
			}
		}
	}
}

// withWork calls a routine once to ask how much work space it wants, and then with that much.
func withWork(routine func(work []float64, length int)) {
	query := []float64{0}
	routine(query, -1)
	routine(make([]float64, int(query[0])), int(query[0]))
}

// LU returns the factors of a with partial pivoting, the rows that each step swapped,
// counted from 0, and for each matrix the first step, counted from 1, whose pivot was zero, or else 0.
func (k *Env) LU(t *tensor.Tensor) (lu, pivots, singular *tensor.Tensor) {
	a := k.matrices(t)
	steps := min(a.m, a.n)
	swaps, zeros, rows := a.like(steps), a.like(), make([]int, steps)
	a.each(func(i int, matrix []float64) bool {
		gonum.Implementation{}.Dgetrf(a.m, a.n, matrix, a.n, rows)
		for step, row := range slices.Backward(rows) {
			if swaps.at(i)[step] = float64(row); matrix[step*a.n+step] == 0 {
				zeros.at(i)[0] = float64(step + 1)
			}
		}
		return true
	}, a.batch)
	return k.Convert(a.Tensor, t.DType()), k.Convert(swaps.Tensor, tensor.Int32), k.Convert(zeros.Tensor, tensor.Int32)
}

// Permutation returns the order in which the swaps of [Env.LU] leave n rows.
func (k *Env) Permutation(pivots *tensor.Tensor, n int64) *tensor.Tensor {
	last := int64(pivots.Rank() - 1)
	out, steps := k.Iota(tensor.Int32, resized(pivots.Shape(), last, n), last), pivots.Shape()[last]
	order := tensor.Data[int32](out)
	for at, row := range k.Ints(pivots) {
		if first, step := int64(at)/steps*n, int64(at)%steps; step < n && row >= 0 && row < n {
			order[first+step], order[first+row] = order[first+row], order[first+step]
		}
	}
	return out
}

// QR returns R with the Householder reflectors below it, and their scales.
func (k *Env) QR(t *tensor.Tensor) (factors, scales *tensor.Tensor) {
	a := k.matrices(t)
	tau := a.like(min(a.m, a.n))
	a.each(func(i int, matrix []float64) bool {
		withWork(func(work []float64, length int) {
			gonum.Implementation{}.Dgeqrf(a.m, a.n, matrix, a.n, tau.at(i), work, length)
		})
		return true
	}, a.batch, tau)
	return k.Convert(a.Tensor, t.DType()), k.Convert(tau.Tensor, t.DType())
}

// reflectors returns the scales of the reflectors in a, which must be as [Env.QR] gives them.
func (a matrices) reflectors(scales *tensor.Tensor) batch {
	count := scales.Shape()[scales.Rank()-1]
	if SameShape(scales.Shape()[:scales.Rank()-1], a.outer); int(count) > min(a.m, a.n) {
		Failf("a %d by %d matrix does not hold %d reflectors", a.m, a.n, count)
	}
	return batch{a.k.widened(scales), int(count)}
}

// HouseholderProduct returns the first columns of Q, as many as t has.
func (k *Env) HouseholderProduct(t, scales *tensor.Tensor) *tensor.Tensor {
	a := k.matrices(t)
	tau := a.reflectors(scales)
	if a.n > a.m {
		Failf("a product of reflectors of length %d cannot have %d columns", a.m, a.n)
	}
	a.each(func(i int, matrix []float64) bool {
		withWork(func(work []float64, length int) {
			gonum.Implementation{}.Dorgqr(a.m, a.n, tau.size, matrix, a.n, tau.at(i), work, length)
		})
		return true
	}, a.batch)
	return k.Convert(a.Tensor, t.DType())
}

// ApplyReflectors multiplies c, from the left or the right, by Q or its transpose.
func (k *Env) ApplyReflectors(t, scales, c *tensor.Tensor, left, transpose bool) *tensor.Tensor {
	a, out, side, op := k.matrices(t), k.matrices(c), blas.Right, blas.NoTrans
	tau, length := a.reflectors(scales), out.n
	if left {
		side, length = blas.Left, out.m
	}
	if transpose {
		op = blas.Trans
	}
	SameShape(append(slices.Clip(a.outer), int64(a.m)), append(slices.Clip(out.outer), int64(length)))
	a.each(func(i int, matrix []float64) bool {
		work := make([]float64, max(out.m, out.n))
		gonum.Implementation{}.Dorm2r(side, op, out.m, out.n, tau.size, matrix, a.n, tau.at(i), out.at(i), max(out.n, 1), work)
		return true
	}, out.batch)
	return k.Convert(out.Tensor, c.DType())
}

// Eigh returns the eigenvectors, as columns, and the ascending eigenvalues of symmetric matrices of which it reads one triangle.
func (k *Env) Eigh(t *tensor.Tensor, lower bool) (vectors, values *tensor.Tensor) {
	a, triangle := k.matrices(t), blas.Upper
	if SameShape([]int64{int64(a.m)}, []int64{int64(a.n)}); lower {
		triangle = blas.Lower
	}
	w := a.like(a.n)
	a.each(func(i int, matrix []float64) (ok bool) {
		withWork(func(work []float64, length int) {
			ok = gonum.Implementation{}.Dsyev(lapack.EVCompute, triangle, a.n, matrix, a.n, w.at(i), work, length)
		})
		for col := range a.n {
			orient(matrix[col:], a.n)
		}
		return ok
	}, a.batch, w)
	return k.Convert(a.Tensor, t.DType()), k.Convert(w.Tensor, t.DType())
}

// orient gives the vector whose elements lie stride apart in v the sign that makes its largest
// one positive, and returns what it multiplied by. Otherwise rounding could decide that sign.
func orient(v []float64, stride int) (sign float64) {
	largest := 0.0
	for at := 0; at < len(v); at += stride {
		if math.Abs(v[at]) > math.Abs(largest)*(1+1e-6) {
			largest = v[at]
		}
	}
	sign = math.Copysign(1, largest)
	for at := 0; at < len(v); at += stride {
		v[at] *= sign
	}
	return sign
}

// SVD returns the descending singular values, U and Vᵀ. The two are square if full is set, and else have a vector for each value.
func (k *Env) SVD(t *tensor.Tensor, full bool) (values, u, vt *tensor.Tensor) {
	a := k.matrices(t)
	rank := min(a.m, a.n)
	job, cols, rows := lapack.SVDStore, rank, rank
	if full {
		job, cols, rows = lapack.SVDAll, a.m, a.n
	}
	s, left, right := a.like(rank), a.like(a.m, cols), a.like(rows, a.n)
	a.each(func(i int, matrix []float64) (ok bool) {
		withWork(func(work []float64, length int) {
			ok = gonum.Implementation{}.Dgesvd(job, job, a.m, a.n, matrix, a.n, s.at(i), left.at(i), cols, right.at(i), a.n, work, length)
		})
		for j := range rank {
			sign := orient(left.at(i)[j:], cols)
			for col := range a.n {
				right.at(i)[j*a.n+col] *= sign
			}
		}
		return ok
	}, s, left, right)
	return k.Convert(s.Tensor, t.DType()), k.Convert(left.Tensor, t.DType()), k.Convert(right.Tensor, t.DType())
}

// Failures returns, for each of a batch of results that have so many inner dimensions, 1 if its last element is NaN and else 0.
func (k *Env) Failures(t *tensor.Tensor, inner int) *tensor.Tensor {
	out := k.New(tensor.Int32, t.Shape()[:t.Rank()-inner]...)
	for i := 0; i < out.Len() && t.Len() > 0; i++ {
		if math.IsNaN(t.Float((i+1)*(t.Len()/out.Len()) - 1)) {
			out.SetInt(i, 1)
		}
	}
	return out
}
