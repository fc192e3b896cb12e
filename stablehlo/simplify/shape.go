package simplify

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/stablehlo"
)

// inPlace makes the pattern for an op that returns its operand i if it keeps a
// static type and, where there is a further test, passes that.
func inPlace(op string, i int, test func(op ir.Op) bool) rewrite.Pattern {
	return forward("moves-nothing", op, func(op ir.Op) ir.Value {
		v := op.Operand(i)
		return when(v.Type() == op.Result(0).Type() && v.Tensor().Static() && (test == nil || test(op)), v)
	})
}

func shapePatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		inPlace("reshape", 0, nil), inPlace("broadcast", 0, nil), inPlace("slice", 0, nil),
		inPlace("dynamic_slice", 0, nil), inPlace("dynamic_update_slice", 1, nil), inPlace("concatenate", 0, nil),
		inPlace("transpose", 0, func(op ir.Op) bool { return slices.IsSorted(stablehlo.TransposeOp{Op: op}.Permutation()) }),
		inPlace("broadcast_in_dim", 0, func(op ir.Op) bool { return slices.IsSorted(stablehlo.BroadcastInDimOp{Op: op}.BroadcastDimensions()) }),
		inPlace("reverse", 0, func(op ir.Op) bool {
			return !slices.ContainsFunc(stablehlo.ReverseOp{Op: op}.Dimensions(), func(d int64) bool { return op.Result(0).Tensor().Dim(int(d)) > 1 })
		}),
		inPlace("pad", 0, func(op ir.Op) bool {
			pad := stablehlo.PadOp{Op: op}
			return allZero(pad.EdgePaddingLow()) && allZero(pad.InteriorPadding())
		}),
		inPlace("dynamic_update_slice", 0, func(op ir.Op) bool { return isEmpty(op.Operand(1)) }),
		rewrite.On("drop-empty-inputs", dropEmptyInputs),
		rewrite.On("known-indices", sliceAtKnownIndices),
		static(func(b *ir.Builder, op stablehlo.DynamicReshapeOp, t *ir.TensorType) ir.Value {
			return stablehlo.Reshape(b, op.Input(), t.Shape())
		}),
		static(func(b *ir.Builder, op stablehlo.DynamicBroadcastInDimOp, t *ir.TensorType) ir.Value {
			return stablehlo.BroadcastInDim(b, op.Input(), t.Shape(), op.BroadcastDimensions())
		}),
		static(func(b *ir.Builder, op stablehlo.DynamicIotaOp, t *ir.TensorType) ir.Value {
			return stablehlo.Iota(b, t, op.IotaDimension())
		}),
	}
}

func allZero(list []int64) bool {
	return !slices.ContainsFunc(list, func(n int64) bool { return n != 0 })
}

func isEmpty(v ir.Value) bool { return v.Tensor().NumElements() == 0 }

func dropEmptyInputs(_ *rewrite.Rewriter, op stablehlo.ConcatenateOp) error {
	if !allStatic(op.Op) {
		return rewrite.NoMatch
	}
	kept := slices.DeleteFunc(op.Inputs(), isEmpty)
	if len(kept) == 0 || len(kept) == op.NumOperands() {
		return rewrite.NoMatch
	}
	op.SetOperands(kept)
	return nil
}

// allStatic reports whether op's one result and its operands have static shapes and are not quantized.
func allStatic(op ir.Op) bool {
	return !slices.ContainsFunc(append(op.Operands(), op.Result(0)), func(v ir.Value) bool {
		return !v.Tensor().Static() || v.Tensor().Encoding() != nil || isQuantized(v)
	})
}

// sliceAtKnownIndices spares a sharded input, which the two kinds of slice can split in different ways.
func sliceAtKnownIndices(rw *rewrite.Rewriter, op stablehlo.DynamicSliceOp) error {
	if !plain(op.Op) || shardingOf(op.Input()) != nil || !allStatic(op.Op) {
		return rewrite.NoMatch
	}
	var start, limit, strides []int64
	for d, v := range op.StartIndices() {
		index := constant(v)
		if index == nil {
			return rewrite.NoMatch
		}
		size := op.SliceSizes()[d]
		at := clampIndex(index, op.Input().Tensor().Dim(d)-size)
		start, limit, strides = append(start, at), append(limit, at+size), append(strides, 1)
	}
	replaceBy(rw, op.Op, stablehlo.Slice(rw.Builder, op.Input(), start, limit, strides))
	return nil
}

func clampIndex(index *ir.DenseAttr, last int64) int64 {
	s, _ := scalarAt(index, 0)
	if s.unsigned() {
		return int64(min(s.bits(), uint64(last)))
	}
	return max(0, min(s.n, last))
}

// static makes the pattern for an op whose last operand is a shape that its type and a constant both give.
func static[V ir.View](build func(b *ir.Builder, op V, t *ir.TensorType) ir.Value) rewrite.Pattern {
	return rewrite.On("known-shape", func(rw *rewrite.Rewriter, view V) error {
		op := struct{ ir.Op }(view).Op
		if !plain(op) || constant(op.Operand(op.NumOperands()-1)) == nil || !allStatic(op) {
			return rewrite.NoMatch
		}
		replaceBy(rw, op, build(rw.Builder, view, op.Result(0).Tensor()))
		return nil
	})
}
