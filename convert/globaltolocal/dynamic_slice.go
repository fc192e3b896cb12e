package globaltolocal

import (
	"slices"

	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

func (l *localizer) dynamicSlicePatterns() []convert.Pattern {
	return []convert.Pattern{on("dynamic-slice", l.dynamicSlice), on("dynamic-update-slice", l.dynamicUpdateSlice)}
}

// starts returns where a dynamic slice or update, part, starts relative to this
// device's tile. cut lists the dimensions that are split but whole in part, where
// the start may lie outside the tile.
func (l *localizer) starts(rw *convert.Rewriter, op ir.Op, in, part *tile, global []ir.Value) (starts []ir.Value, cut []int) {
	if cut = l.proof(op).Cut; cut == nil {
		return global, nil // a start along a dimension that is split alike clamps to 0
	}
	b := rw.Builder
	for d, start := range global {
		if start = local.Widen(b, start); slices.Contains(cut, d) {
			start = stablehlo.Clamp(b, local.Int(b, 0), start, local.Int(b, in.global.Dim(d)-part.global.Dim(d)))
			start = stablehlo.Subtract(b, start, l.device(rw, in).Offset(in.Axes(d), in.local.Dim(d), 0))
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
	l.noteIndexing(op.Op)
	in, out := l.operand(rw, op.Op, 0), l.result(op.Op, 0)
	if !in.split {
		return
	}
	if starts, cut := l.starts(rw, op.Op, in, out, op.StartIndices()); cut != nil {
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
	l.noteIndexing(op.Op)
	starts, cut := l.starts(rw, op.Op, in, update, op.StartIndices())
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
