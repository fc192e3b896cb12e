package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has the records of ops on whole rows or matrices.

func linalgRecords(all records) {
	all.hlo("cholesky", Record{build: matrices(whole()), Flops: func(_ ir.Op, shapes [][]int64) float64 {
		return product(shapes[0]) * elements(shapes[0], -1) / 3
	}})
	all.hlo("triangular_solve", Record{build: triangularSolve, Flops: func(_ ir.Op, shapes [][]int64) float64 {
		return product(shapes[2]) * elements(shapes[0], -1)
	}})
	all.hlo("fft", Record{build: fft, linear: inSums(linearity{to: 1, rounds: true}), Flops: func(op ir.Op, shapes [][]int64) float64 {
		return 5 * max(product(shapes[0]), product(shapes[1])) * log2(product(stablehlo.FftOp{Op: op}.FftLength()))
	}})
	all.hlo("sort", Record{build: sort, Flops: func(op ir.Op, shapes [][]int64) float64 {
		return product(shapes[0]) * log2(elements(shapes[0], stablehlo.SortOp{Op: op}.Dimension()))
	}})
}

// matrices returns the rule of an op on a batch of matrices, whose two dimensions have the role r.
func matrices(r role) func(*builder) {
	return func(b *builder) { b.elementwiseBut(where(r, from(b.rank(0)-2))) }
}

// batches adds the first n dimensions of every tensor, and reports whether the tensors
// are as many as extra and each has that many dimensions more.
func (b *builder) batches(n int, extra ...int) bool {
	if n < 0 || !slices.EqualFunc(b.shapes, extra, func(shape []int64, more int) bool { return len(shape) == n+more }) {
		b.misfit = true
		return false
	}
	for d := range n {
		b.tie(free(), b.all(d)...)
	}
	return true
}

// triangularSolve has the factors of the product that it inverts: op(a) x = b, or x op(a) = b.
func triangularSolve(b *builder) {
	op, row := stablehlo.TriangularSolveOp{Op: b.op}, b.rank(0)-2
	if !b.batches(row, 2, 2, 2) {
		return
	}
	col := row + 1
	aRow, aCol := site{0, row}, site{0, col}
	if op.TransposeA() != stablehlo.NoTranspose {
		aRow, aCol = aCol, aRow
	}
	if op.LeftSide() {
		b.tie(whole(), aRow, site{1, row})
		b.tie(whole(), site{1, col}, site{2, col})
		b.tie(whole(), aCol, site{2, row})
	} else {
		b.tie(whole(), site{1, row}, site{2, row})
		b.tie(whole(), aCol, site{1, col})
		b.tie(whole(), aRow, site{2, col})
	}
}

func fft(b *builder) {
	transformed := where(whole(), from(b.rank(0)-len(stablehlo.FftOp{Op: b.op}.FftLength())))
	b.elementwiseBut(func(d int) role {
		if b.resized(d) {
			return whole().block()
		}
		return transformed(d)
	})
}

// sort lets axes spread along the sorted dimension only if there is another to move them to.
func sort(b *builder) {
	dim, r := stablehlo.SortOp{Op: b.op}.Dimension(), whole().block()
	for d, size := range b.shapes[0] {
		if int64(d) != dim && size != 1 {
			r = whole()
		}
	}
	b.elementwiseBut(where(r, among(dim)))
}
