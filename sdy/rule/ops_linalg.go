package rule

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has the rules of contractions, reductions and ops on whole rows or matrices.

func dot(b *builder)        { b.contract(stablehlo.DotOp{Op: b.op}.DotDimensionNumbers()) }
func dotGeneral(b *builder) { b.contract(stablehlo.DotGeneralOp{Op: b.op}.DotDimensionNumbers()) }

func (b *builder) contract(dims stablehlo.DotDims) {
	out := site{2, 0}
	for i, d := range dims.LhsBatching {
		b.tie(free(), site{0, int(d)}, site{1, int(dims.RhsBatching[i])}, out)
		out.dim++
	}
	for t, bound := range [][]int64{slices.Concat(dims.LhsBatching, dims.LhsContracting), slices.Concat(dims.RhsBatching, dims.RhsContracting)} {
		for d := range b.rank(t) {
			if !among(bound...)(d) {
				b.tie(free(), site{t, d}, out)
				out.dim++
			}
		}
	}
	for i, d := range dims.LhsContracting {
		b.tie(reduced(), site{0, int(d)}, site{1, int(dims.RhsContracting[i])})
	}
}

// einsum reads a configuration such as "ab,bc->ac". One with an ellipsis, a
// diagonal or an implied result has no rule.
func einsum(b *builder) {
	inputs, output, explicit := strings.Cut(ir.AttrOf[*ir.StringAttr](b.op, "einsum_config").Value(), "->")
	terms := append(strings.Split(inputs, ","), output)
	b.misfit = !explicit || strings.Contains(inputs, ".") ||
		!slices.EqualFunc(terms, b.shapes, func(term string, shape []int64) bool { return len(term) == len(shape) })
	letters := output + strings.ReplaceAll(inputs, ",", "")
	for i := 0; i < len(letters) && !b.misfit; i++ {
		letter := letters[i : i+1]
		if strings.Index(letters, letter) < i {
			continue
		}
		var sites []site
		for t, term := range terms {
			if d := strings.Index(term, letter); d >= 0 {
				sites = append(sites, site{t, d})
			}
			b.misfit = b.misfit || strings.Count(term, letter) > 1
		}
		b.tie(where(reduced(), from(len(output)))(i), sites...)
	}
}

func reduce(b *builder) {
	gone, kept := among(stablehlo.ReduceOp{Op: b.op}.Dimensions()...), 0
	for d := range b.rank(0) {
		inputs := b.across(0, b.result, d)
		if gone(d) {
			b.tie(reduced(), inputs...)
			continue
		}
		b.tie(free(), append(inputs, b.across(b.result, len(b.shapes), kept)...)...)
		kept++
	}
}

// batchNorm returns the rule of an op whose vectors run along the feature
// dimension, and whose other dimensions have the given role.
func batchNorm(others role) func(*builder) {
	return func(b *builder) {
		feature := int(ir.AttrOf[*ir.IntAttr](b.op, "feature_index").Value())
		for d := range b.rank(0) {
			var sites []site
			for t := range b.shapes {
				if b.rank(t) == b.rank(0) {
					sites = append(sites, site{t, d})
				} else if d == feature {
					sites = append(sites, site{t, 0})
				}
			}
			b.tie(where(others, func(d int) bool { return d != feature })(d), sites...)
		}
	}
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

func topK(b *builder) {
	if n := b.rank(0) - 1; b.batches(n, 1, 1, 1) {
		b.tie(whole().block(), b.all(n)...)
	}
}
