package globaltolocal

import (
	"slices"

	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

func (l *localizer) slicePatterns() []convert.Pattern {
	return []convert.Pattern{
		on("slice", l.slice),
		on("pad", l.pad),
		on("dynamic-slice", l.dynamicSlice),
		on("dynamic-update-slice", l.dynamicUpdateSlice),
	}
}

// A drift says where in its tile a device starts reading: at first + step * its shard index.
type drift struct{ step, first int64 }

// cutOut returns the box of x that starts where each dimension's drift says.
func (l *localizer) cutOut(rw *convert.Rewriter, t *tile, x ir.Value, drifts []drift, sizes []int64) ir.Value {
	starts := make([]ir.Value, len(drifts))
	for d, drift := range drifts {
		starts[d] = l.device(rw, t).Offset(t.axes(d), drift.step, drift.first)
	}
	return stablehlo.DynamicSlice(rw.Builder, x, starts, sizes)
}

func drifting(drifts []drift) bool {
	return slices.ContainsFunc(drifts, func(d drift) bool { return d.step != 0 })
}

func (l *localizer) slice(rw *convert.Rewriter, op stablehlo.SliceOp) {
	in, out := l.operand(rw, op.Op, 0), l.result(op.Op, 0)
	if !in.split {
		return
	}
	starts, limits, strides := slices.Clone(op.StartIndices()), slices.Clone(op.LimitIndices()), op.Strides()
	drifts, sizes := make([]drift, len(starts)), slices.Clone(in.local.Shape())
	for d, n := range out.local.Shape() {
		switch step := n*strides[d] - sizes[d]; {
		case len(in.axes(d)) == 0:
		case n == 0:
			starts[d], limits[d] = 0, 0
		case step == 0:
			limits[d] = sizes[d]
		default:
			drifts[d], sizes[d] = drift{step, starts[d]}, (n-1)*strides[d]+1
			starts[d], limits[d] = 0, sizes[d]
		}
	}
	if drifting(drifts) {
		op.SetOperand(0, l.cutOut(rw, in, op.Input(), drifts, sizes))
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
	drifts := make([]drift, len(low))
	for d, n := range out.local.Shape() {
		span := in.local.Dim(d) * (gaps[d] + 1)
		filled := max(span-gaps[d], 0)
		switch step := n - span; {
		case len(in.axes(d)) == 0:
		case n == 0 || span == 0:
			low[d], high[d] = 0, n-filled
		case step == 0:
			high[d] = n - low[d] - filled
		default:
			first := -low[d]
			last := first + step*(in.mesh.Size(in.axes(d))-1)
			low[d], high[d] = max(-min(first, last), 0), max(max(first, last)+n-filled, 0)
			drifts[d] = drift{step, first + low[d]}
		}
	}
	if drifting(drifts) {
		padded := stablehlo.Pad(rw.Builder, op.Input(), op.PaddingValue(), low, high, gaps)
		rw.Replace(op.Op, l.cutOut(rw, in, padded, drifts, out.local.Shape()))
		return
	}
	op.SetEdgePaddingLow(low)
	op.SetEdgePaddingHigh(high)
	retypeBare(rw, op.Op)
}

// starts returns where a dynamic slice or update, part, starts relative to this
// device's tile. cut lists the dimensions that are split but whole in part, where
// the start may lie outside the tile.
func (l *localizer) starts(rw *convert.Rewriter, in, part *tile, global []ir.Value) (starts []ir.Value, cut []int) {
	for d := range global {
		if len(in.axes(d)) > len(part.axes(d)) {
			cut = append(cut, d)
		}
	}
	if cut == nil {
		return global, nil // a start along a dimension that is split alike clamps to 0
	}
	b := rw.Builder
	for d, start := range global {
		if start = local.Widen(b, start); slices.Contains(cut, d) {
			start = stablehlo.Clamp(b, local.Int(b, 0), start, local.Int(b, in.global.Dim(d)-part.global.Dim(d)))
			start = stablehlo.Subtract(b, start, l.device(rw, in).Offset(in.axes(d), in.local.Dim(d), 0))
		}
		starts = append(starts, start)
	}
	return starts, cut
}

// overhang is a dynamic_slice that reads zeros beyond x in the given dimensions, instead of clamping.
func overhang(b *ir.Builder, x ir.Value, starts []ir.Value, sizes []int64, dims []int) ir.Value {
	starts, margins := slices.Clone(starts), make([]int64, len(sizes))
	for _, d := range dims {
		margins[d], starts[d] = sizes[d], stablehlo.Add(b, starts[d], local.Int(b, sizes[d]))
	}
	zero := local.Identity(b, local.Sum, b.Context().TensorType(nil, x.Tensor().Elem()))
	return stablehlo.DynamicSlice(b, stablehlo.Pad(b, x, zero, margins, margins, make([]int64, len(sizes))), starts, sizes)
}

func (l *localizer) dynamicSlice(rw *convert.Rewriter, op stablehlo.DynamicSliceOp) {
	l.watch(op.Op)
	in, out := l.operand(rw, op.Op, 0), l.result(op.Op, 0)
	if !in.split {
		return
	}
	if starts, cut := l.starts(rw, in, out, op.StartIndices()); cut != nil {
		rw.Replace(op.Op, overhang(rw.Builder, op.Input(), starts, out.local.Shape(), cut))
		return
	}
	op.SetSliceSizes(out.local.Shape())
	rw.Retype(op.Op)
}

// dynamicUpdateSlice rewrites only the box of the tile that is nearest to the
// update, so the cost is that of the update and the tile can change in place.
func (l *localizer) dynamicUpdateSlice(rw *convert.Rewriter, op stablehlo.DynamicUpdateSliceOp) {
	b, in, update := rw.Builder, l.operand(rw, op.Op, 0), l.operand(rw, op.Op, 1)
	if !in.split {
		return
	}
	l.watch(op.Op)
	starts, cut := l.starts(rw, in, update, op.StartIndices())
	if cut != nil {
		box := slices.Clone(update.local.Shape())
		for _, d := range cut {
			box[d] = min(box[d], in.local.Dim(d))
		}
		zero := local.Int(b, 0)
		within := slices.Repeat([]ir.Value{zero}, len(box)) // where the box starts in the update
		var mask ir.Value
		for _, d := range cut {
			nearest := stablehlo.Clamp(b, zero, starts[d], local.Int(b, in.local.Dim(d)-box[d]))
			first := stablehlo.Subtract(b, starts[d], nearest)
			mask = and(b, mask, local.Within(b, box, d, first, stablehlo.Add(b, first, local.Int(b, update.global.Dim(d)))))
			starts[d], within[d] = nearest, stablehlo.Neg(b, first)
		}
		merged := stablehlo.Select(b, mask, overhang(b, op.Update(), within, box, cut), stablehlo.DynamicSlice(b, op.Input(), starts, box))
		op.SetOperands(append([]ir.Value{op.Input(), merged}, starts...))
	}
	rw.Retype(op.Op)
}

// and joins two masks, of which the first may be the zero Value.
func and(b *ir.Builder, mask, other ir.Value) ir.Value {
	if !mask.Valid() {
		return other
	}
	return stablehlo.And(b, mask, other)
}
