package transform

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// An interval is the integers from low through high.
type interval struct{ low, high int64 }

func (a interval) min(b interval) interval { return interval{min(a.low, b.low), min(a.high, b.high)} }
func (a interval) max(b interval) interval { return interval{max(a.low, b.low), max(a.high, b.high)} }

// rangeDepth bounds the ops that rangeOf looks through.
const rangeDepth = 6

// rangeOf bounds the elements of v at one index of a dimension, or all of them if dim is negative.
func rangeOf(v ir.Value, dim int, index int64, depth int) interval {
	unknown, def := interval{math.MinInt64, math.MaxInt64}, v.Def()
	if elem, ok := v.Tensor().Elem().(*ir.IntType); !ok || elem.Unsigned() && elem.Width() == 64 || elem.Width() == 1 || depth == rangeDepth || !v.Tensor().Static() {
		return unknown
	}
	operand := func(i int) interval {
		if x := def.Operand(i); x.Tensor().Rank() > 0 {
			return rangeOf(x, dim, index, depth+1)
		}
		return rangeOf(def.Operand(i), -1, 0, depth+1)
	}
	if dense := intConstant(def); dense != nil {
		switch {
		case dense.Splat():
			return interval{dense.Int(0), dense.Int(0)}
		case dim >= 0 && dense.Type().NumElements() == dense.Type().Dim(dim):
			return interval{dense.Int(int(index)), dense.Int(int(index))}
		}
	}
	switch def.Name() {
	case stablehlo.MinOp{}.OpName():
		return operand(0).min(operand(1))
	case stablehlo.MaxOp{}.OpName():
		return operand(0).max(operand(1))
	case stablehlo.ClampOp{}.OpName():
		return operand(1).max(operand(0)).min(operand(2))
	case stablehlo.BroadcastInDimOp{}.OpName():
		x := def.Operand(0)
		source := slices.Index(stablehlo.BroadcastInDimOp{Op: def}.BroadcastDimensions(), int64(dim))
		if source >= 0 && x.Tensor().Dim(source) == 1 {
			index = 0
		}
		return rangeOf(x, source, index, depth+1)
	case stablehlo.ConcatenateOp{}.OpName():
		if concat := (stablehlo.ConcatenateOp{Op: def}); concat.Dimension() == int64(dim) {
			piece, at := pieceAt(concat, index)
			return rangeOf(piece, dim, at, depth+1)
		}
	}
	return unknown
}
