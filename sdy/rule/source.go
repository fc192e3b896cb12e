package rule

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has the records of ops that make elements out of no others. Each
// device can make its own tile, so their results may be split in any way.

func sourceRecords(all records) {
	literal := Record{build: constant, check: checkSource, paddable: isSplat, pad: padConstant, cheap: isSplat, storage: Viewed}
	for _, dialect := range []string{"stablehlo", "chlo", "sdy"} {
		all.add(dialect, "constant", literal)
	}
	all.hlo("iota", Record{build: iotaOp, check: checkSource, paddable: always, cheap: always, storage: Viewed})
	all.hlo("get_dimension_size", Record{build: getDimensionSize, check: checkSource, paddable: always, pad: padDimensionSize, storage: Viewed})
	all.hlo("rng", Record{build: rng, check: checkRandom, Flops: drawsAll, storage: Fused})
	all.hlo("rng_bit_generator", Record{build: rngBitGenerator, check: checkRandom, Flops: drawsAll, storage: Fused})
}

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

func isSplat(constant ir.Op) bool {
	dense := ir.AttrOf[*ir.DenseAttr](constant, "value")
	return dense != nil && (dense.Splat() || len(dense.Bytes()) == 0)
}

func checkSource(c *checker) error {
	clear(c.axes)
	return nil
}

// checkRandom lets the numbers, which are the last result, be split in any way:
// each device draws them all and keeps its tile, so no two tiles repeat a stream.
func checkRandom(c *checker) error {
	clear(c.axes[len(c.axes)-1])
	if t, d, ok := c.firstSplit(); ok {
		return c.refuse(t, d, "the op needs all of it on one device")
	}
	return nil
}

func drawsAll(op ir.Op, _ [][]int64) float64 {
	return product(pricing.BoundedShape(op.Result(op.NumResults() - 1).Tensor()))
}

func padConstant(u padding) ir.Value {
	value, err := u.op.Context().DenseAttr(u.op.Result(0).Tensor(), ir.AttrOf[*ir.DenseAttr](u.op, "value").Bytes())
	if u.b.Fail(err); err == nil {
		u.op.SetAttr("value", value)
	}
	return ir.Value{}
}

func padDimensionSize(u padding) ir.Value {
	return stablehlo.ConstantInts(u.b, u.op.Result(0).Tensor(), u.real(0).Dim(int(stablehlo.GetDimensionSizeOp{Op: u.op}.Dimension())))
}

// literalOf returns the elements of v if it is a constant, which may be sdy's, or nil.
func literalOf(v ir.Value) *ir.DenseAttr {
	if op, ok := ir.As[sdy.ConstantOp](v.Def()); ok {
		return ir.AttrOf[*ir.DenseAttr](op.Op, "value")
	}
	return stablehlo.ConstantValue(v)
}
