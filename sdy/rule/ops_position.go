package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has the rules of ops whose result depends on where an element lies.

func constant(b *builder) {
	dense := ir.AttrOf[*ir.DenseAttr](b.op, "value")
	b.elementwiseBut(where(free().placed(), func(int) bool { return dense == nil || !dense.Splat() }))
}

func iotaOp(b *builder) {
	b.elementwiseBut(where(free().placed(), among(stablehlo.IotaOp{Op: b.op}.IotaDimension())))
}

func getDimensionSize(b *builder) {
	b.rule.unprinted, b.ignoresData = true, true
	b.elementwiseBut(where(free().placed(), among(stablehlo.GetDimensionSizeOp{Op: b.op}.Dimension())))
}

// random adds the factors of tensor t, whose shards must not repeat one stream.
func (b *builder) random(t int) {
	for d := range b.rank(t) {
		b.tie(free().placed(), site{t, d})
	}
}

func rng(b *builder) {
	b.rule.unprinted = true
	b.random(b.result)
}

func rngBitGenerator(b *builder) {
	for d := range b.rank(0) {
		b.tie(whole().block(), b.across(0, 2, d)...)
	}
	b.random(2)
}

func slice(b *builder) { b.elementwiseBut(where(permuted(), b.resized)) }

func pad(b *builder) {
	op := stablehlo.PadOp{Op: b.op}
	b.elementwiseBut(func(d int) role {
		switch {
		case b.resized(d):
			return permuted()
		case op.EdgePaddingLow()[d] != 0 || op.EdgePaddingHigh()[d] != 0 || op.InteriorPadding()[d] != 0:
			return permuted().printedAs(sdy.PassThrough) // a shift
		}
		return free()
	})
}

func reverse(b *builder) {
	b.elementwiseBut(where(permuted(), among(stablehlo.ReverseOp{Op: b.op}.Dimensions()...)))
}

func dynamicSlice(b *builder) { b.elementwiseBut(where(whole().placed().block(), b.resized)) }

func dynamicUpdateSlice(b *builder) {
	window := whole().placed()
	if hasConstantIndices(b.op) == 1 {
		window = window.printedAs(sdy.PassThrough)
	}
	for d, size := range b.shapes[0] {
		if b.shapes[1][d] == size { // the index is clamped to 0
			b.tie(free(), b.all(d)...)
			continue
		}
		b.tie(free().placed(), site{0, d}, site{b.result, d})
		b.tie(window, site{1, d})
	}
}

func hasConstantIndices(op ir.Op) int32 {
	for i := 2; i < op.NumOperands(); i++ {
		def := op.Operand(i).Def()
		if _, ok := ir.As[sdy.ConstantOp](def); !ok && !(def.Valid() && def.Is(ir.ConstantLike)) {
			return 0
		}
	}
	return 1
}

func concatenate(b *builder) {
	joined := whole().placed()
	if joinsSlices(b.op) == 1 {
		joined = permuted()
	}
	if b.result == 1 {
		joined = free().printedAs(joined.printed)
	}
	roleOf := where(joined, among(stablehlo.ConcatenateOp{Op: b.op}.Dimension()))
	for d, size := range b.shapes[b.result] {
		b.add(size, roleOf(d), b.all(d)...)
	}
}

// joinsSlices is 1 for a concatenate of slices, or of one tensor and slices of it,
// such as a rotation or a wrap-around padding: neighbours hold what each shard needs.
func joinsSlices(op ir.Op) int32 {
	sources, sliced := op.Operands(), 0
	for i, v := range sources {
		if s, ok := ir.As[stablehlo.SliceOp](v.Def()); ok {
			sources[i] = s.Operand(0)
			sliced++
		}
	}
	return int32(bit(sliced == len(sources) || sliced > 0 && len(slices.Compact(sources)) == 1))
}
