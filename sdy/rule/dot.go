package rule

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/chlo"
)

// This file has the records of contractions.

func dotRecords(all records) {
	bilinear := inSums(linearity{to: 2, each: true, rounds: true})
	contraction := func(dimsOf func(ir.Op) stablehlo.DotDims) Record {
		return Record{build: func(b *builder) { b.contract(dimsOf(b.op)) }, linear: bilinear, Flops: func(op ir.Op, shapes [][]int64) float64 {
			return 2 * product(shapes[2]) * elements(shapes[0], dimsOf(op).LhsContracting...)
		}}
	}
	all.hlo("dot", contraction(func(op ir.Op) stablehlo.DotDims { return stablehlo.DotOp{Op: op}.DotDimensionNumbers() }))
	all.hlo("dot_general", contraction(func(op ir.Op) stablehlo.DotDims { return stablehlo.DotGeneralOp{Op: op}.DotDimensionNumbers() }))
	all.hlo("einsum unary_einsum", Record{build: einsum, Flops: einsumFlops})
	all.add("chlo", "ragged_dot", Record{build: raggedDot, lower: lowerRaggedDot, Flops: raggedDotFlops})
}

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

// einsumFlops counts one operation for each operand, for each value of the distinct letters.
func einsumFlops(op ir.Op, shapes [][]int64) float64 {
	inputs, _, _ := strings.Cut(ir.AttrOf[*ir.StringAttr](op, "einsum_config").Value(), "->")
	space, seen := 1.0, ""
	for i, letters := range strings.SplitN(inputs, ",", op.NumOperands()) {
		for d, letter := range []rune(strings.TrimSpace(letters)) {
			if !strings.ContainsRune(seen, letter) {
				seen += string(letter)
				space *= elements(shapes[i], int64(d))
			}
		}
	}
	return float64(op.NumOperands()) * space
}

// raggedDot has the factors of a dot. The groups stay whole, and the ragged dimension speaks of position.
func raggedDot(b *builder) {
	const sizes, result = 2, 3
	dims := chlo.RaggedDotOp{Op: b.op}.RaggedDotDimensionNumbers()
	ragged, out := dims.LhsRagged[0], site{result, 0}
	if slices.Contains(dims.LhsContracting, ragged) {
		out.dim++
	}
	b.rule.unprinted = true
	// Group sizes of a higher rank have the dimensions that come before the ragged one.
	tie := func(r role, sites ...site) {
		if at := sites[0]; at.tensor == 0 && int64(at.dim) == ragged && !slices.Contains(dims.LhsBatching, ragged) {
			r = r.placed()
		} else if at.tensor == 0 && b.rank(sizes) > 1 {
			r = whole().printedAs(r.printed)
		}
		b.tie(r, sites...)
	}
	for i, d := range dims.LhsBatching {
		tie(free(), site{0, int(d)}, site{1, int(dims.RhsBatching[i])}, out)
		out.dim++
	}
	for t, bound := range [][]int64{slices.Concat(dims.LhsBatching, dims.LhsContracting), slices.Concat(dims.RhsBatching, dims.RhsContracting, dims.RhsGroup)} {
		for d := range b.rank(t) {
			if !among(bound...)(d) {
				tie(free(), site{t, d}, out)
				out.dim++
			}
		}
	}
	for i, d := range dims.LhsContracting {
		tie(reduced(), site{0, int(d)}, site{1, int(dims.RhsContracting[i])})
	}
}

// raggedDotFlops counts each element of lhs once for each column of rhs, as it is in one group.
func raggedDotFlops(op ir.Op, shapes [][]int64) float64 {
	dims := chlo.RaggedDotOp{Op: op}.RaggedDotDimensionNumbers()
	return 2 * product(shapes[0]) * product(shapes[1]) / max(elements(shapes[1], slices.Concat(dims.RhsBatching, dims.RhsContracting, dims.RhsGroup)...), 1)
}

// lowerRaggedDot splits the ragged dimension: each shard cuts the groups to its own tile.
func lowerRaggedDot(j job) *lowering {
	const sizes = 2
	r, ragged := j.sig.Rule, int(chlo.RaggedDotOp{Op: j.op}.RaggedDotDimensionNumbers().LhsRagged[0])
	n, f := halo.LineOf(j.sig.Tensor(0), j.in[0], ragged), r.Dims(0)[ragged][0]
	var tied []site
	for t, l := range j.all {
		if d := r.DimOf(t, f); d >= 0 && slices.Equal(l.Axes(d), n.Axes) {
			tied = append(tied, site{t, d})
		} else if d >= 0 {
			return nil
		}
	}
	proof, ok := j.proveWithout(tied...)
	if !ok || n.Shards == 1 || j.sig.Tensor(sizes).Rank() != 1 {
		return nil
	}
	plan, shape := &lowering{method: TwoStages, partials: proof.Partials}, j.tile()
	if r.Factor(f).Kind == sdy.Reduce {
		plan.partials = j.alsoSummed(proof, n.Axes)
	}
	plan.emit = func(t halo.Tiles, op ir.Op, args []ir.Value) []ir.Value {
		b, groups := t.B, halo.ShapeOf(args[sizes])
		square, i64 := []int64{groups[0], groups[0]}, b.Context().IntType(64)
		none := local.Int(b, 0)
		counts := stablehlo.Max(b, local.Widen(b, args[sizes]), local.Splat(b, none, groups))
		index := func(d int64) ir.Value { return stablehlo.Iota(b, b.Context().TensorType(square, i64), d) }
		before := stablehlo.Select(b, stablehlo.Compare(b, index(1), index(0), stablehlo.LT, stablehlo.CompareDefault),
			stablehlo.BroadcastInDim(b, counts, square, []int64{1}), local.Splat(b, none, square))
		starts := stablehlo.Reduce(b, []ir.Value{before}, []ir.Value{none}, []int64{1}, stablehlo.Combiner(b, i64, stablehlo.Add))[0]
		inTile := func(at ir.Value) ir.Value {
			return stablehlo.Clamp(b, t.Offset(n.Axes, n.Tile, 0), at, t.Offset(n.Axes, n.Tile, n.Tile))
		}
		args[sizes] = stablehlo.Convert(b, stablehlo.Subtract(b, inTile(stablehlo.Add(b, starts, counts)), inTile(starts)), args[sizes].Tensor().Elem())
		return t.Clone(op, args, shape).Results()
	}
	return plan
}

// alsoSummed is what a proof leaves partial of one result, and a sum along more axes.
func (j job) alsoSummed(proof *Proof, axes []sdy.Axis) []Partial {
	if len(proof.Partials) > 0 {
		axes = slices.Concat(axes, proof.Partials[0].Axes)
	}
	return []Partial{{Axes: j.mesh.Union(axes), By: local.Sum}}
}
