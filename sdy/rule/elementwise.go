package rule

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
)

// This file has the records of ops that map elements one to one.

func elementwiseRecord(linear func(ir.Op, local.Combiner) linearity) *Record {
	return &Record{build: elementwise, Flops: perResult(1), storage: Fused, linear: linear}
}

func elementwiseRecords(all records) {
	linear := func(names string, in func(ir.Op, local.Combiner) linearity) { all.hlo(names, *elementwiseRecord(in)) }
	linear("clamp uniform_quantize uniform_dequantize", nil)
	linear("select", moves(1, 3))
	linear("add maximum minimum", func(op ir.Op, by local.Combiner) linearity {
		if op.Name() != by.OpName() {
			return linearity{}
		}
		return linearity{to: 2, adds: true}
	})
	linear("negate", inSums(linearity{to: 1}))
	linear("subtract", inSums(linearity{to: 2}))
	linear("real imag", inSums(linearity{to: 1, rounds: true}))
	linear("complex", inSums(linearity{to: 2, rounds: true}))
	linear("multiply", inSums(linearity{to: 2, each: true}))
	linear("divide", func(op ir.Op, by local.Combiner) linearity {
		if !inexact(op.Operand(0).Tensor().Elem()) {
			return linearity{}
		}
		return inSums(linearity{to: 1, each: true})(op, by)
	})
	convert := *elementwiseRecord(func(op ir.Op, _ local.Combiner) linearity { return linearity{to: 1, rounds: !isExact(op)} })
	convert.cheap = func(op ir.Op) bool {
		from := ir.BitWidth(op.Operand(0).Tensor().Elem())
		return from > 0 && from < ir.BitWidth(op.Result(0).Tensor().Elem())
	}
	all.hlo("convert", convert)
	all.hlo("bitcast_convert", Record{build: bitcastConvert, storage: Fused})
	all.hlo("map", Record{build: elementwise, storage: Fused, Flops: func(op ir.Op, shapes [][]int64) float64 {
		return product(shapes[0]) * bodyFlops(op, 0)
	}})
	all.add("chlo", `broadcast_add broadcast_and broadcast_atan2 broadcast_compare broadcast_complex broadcast_divide
		broadcast_maximum broadcast_minimum broadcast_multiply broadcast_next_after broadcast_or broadcast_polygamma
		broadcast_power broadcast_remainder broadcast_select broadcast_shift_left broadcast_shift_right_arithmetic
		broadcast_shift_right_logical broadcast_subtract broadcast_xor broadcast_zeta`, Record{build: implicitBroadcast, Flops: perResult(1), storage: Fused})
	all.add("chlo", "constant_like", Record{build: elementwise, storage: Viewed})
	all.add("sdy", "sharding_constraint", Record{build: elementwise, storage: Viewed})
}

// isExact reports whether a convert keeps every value: it changes nothing, or widens a float to f32 or f64.
func isExact(op ir.Op) bool {
	from, to := op.Operand(0).Tensor().Elem(), op.Result(0).Tensor().Elem()
	narrow, _ := from.(*ir.FloatType)
	wide, _ := to.(*ir.FloatType)
	return from == to || narrow != nil && wide != nil && wide.Width() >= 32 && wide.Width() > narrow.Width()
}

func elementwise(b *builder) { b.elementwiseBut(func(int) role { return free() }) }

// bitcastConvert keeps whole the last dimension, if only one side has it: it holds the pieces of one element.
func bitcastConvert(b *builder) {
	b.elementwiseBut(where(whole(), from(min(b.rank(0), b.rank(1)))))
}

// implicitBroadcast is the rule of CHLO's elementwise ops on operands of different shapes.
func implicitBroadcast(b *builder) {
	given := ir.AttrOf[*ir.DenseArrayAttr](b.op, "broadcast_dimensions").Values()
	places := make([][]int64, b.result)
	for t := range places {
		if places[t] = b.trailing(t); b.rank(t) < b.rank(b.result) && len(given) == b.rank(t) {
			places[t] = given
		}
	}
	b.broadcastTo(places)
}
