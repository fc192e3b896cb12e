package globaltolocal

import (
	"slices"

	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

func (l *localizer) slicePatterns() []convert.Pattern {
	return []convert.Pattern{
		on("slice", l.slice),
		on("pad", l.pad),
	}
}

// A tileStart says where in its tile a device starts reading: at first + step * its shard index.
type tileStart struct{ step, first int64 }

// cutOut returns the box of x that starts where each dimension's entry says.
func (l *localizer) cutOut(rw *convert.Rewriter, t *tile, x ir.Value, firsts []tileStart, sizes []int64) ir.Value {
	starts := make([]ir.Value, len(firsts))
	for d, at := range firsts {
		starts[d] = l.device(rw, t).Offset(t.Axes(d), at.step, at.first)
	}
	return stablehlo.DynamicSlice(rw.Builder, x, starts, sizes)
}

func variesByShard(firsts []tileStart) bool {
	return slices.ContainsFunc(firsts, func(d tileStart) bool { return d.step != 0 })
}

func (l *localizer) slice(rw *convert.Rewriter, op stablehlo.SliceOp) {
	in, out := l.operand(rw, op.Op, 0), l.result(op.Op, 0)
	if !in.split {
		return
	}
	starts, limits, strides := slices.Clone(op.StartIndices()), slices.Clone(op.LimitIndices()), op.Strides()
	firsts, sizes := make([]tileStart, len(starts)), slices.Clone(in.local.Shape())
	for d, n := range out.local.Shape() {
		switch step := n*strides[d] - sizes[d]; {
		case len(in.Axes(d)) == 0:
		case n == 0:
			starts[d], limits[d] = 0, 0
		case step == 0:
			limits[d] = sizes[d]
		default:
			firsts[d], sizes[d] = tileStart{step, starts[d]}, (n-1)*strides[d]+1
			starts[d], limits[d] = 0, sizes[d]
		}
	}
	if variesByShard(firsts) {
		op.SetOperand(0, l.cutOut(rw, in, op.Input(), firsts, sizes))
	}
	op.SetStartIndices(starts)
	op.SetLimitIndices(limits)
	retypeBare(rw, op.Op)
}

// pad pads each tile alike. Where devices need different amounts, it pads by the
// most that any needs, and each cuts out its own part.
func (l *localizer) pad(rw *convert.Rewriter, op stablehlo.PadOp) {
	in, out := l.operand(rw, op.Op, 0), l.result(op.Op, 0)
	if !in.split {
		return
	}
	low, high, gaps := slices.Clone(op.EdgePaddingLow()), slices.Clone(op.EdgePaddingHigh()), op.InteriorPadding()
	firsts := make([]tileStart, len(low))
	for d, n := range out.local.Shape() {
		span := in.local.Dim(d) * (gaps[d] + 1)
		filled := max(span-gaps[d], 0)
		switch step := n - span; {
		case len(in.Axes(d)) == 0:
		case n == 0 || span == 0:
			low[d], high[d] = 0, n-filled
		case step == 0:
			high[d] = n - low[d] - filled
		default:
			first := -low[d]
			last := first + step*(in.Mesh().Size(in.Axes(d))-1)
			low[d], high[d] = max(-min(first, last), 0), max(max(first, last)+n-filled, 0)
			firsts[d] = tileStart{step, first + low[d]}
		}
	}
	if variesByShard(firsts) {
		padded := stablehlo.Pad(rw.Builder, op.Input(), op.PaddingValue(), low, high, gaps)
		rw.Replace(op.Op, l.cutOut(rw, in, padded, firsts, out.local.Shape()))
		return
	}
	op.SetEdgePaddingLow(low)
	op.SetEdgePaddingHigh(high)
	retypeBare(rw, op.Op)
}
