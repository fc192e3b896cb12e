package simplify

import (
	"encoding/binary"
	"math"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/stablehlo"
)

// A layout says where the elements of a result lie among those of an operand
// with the given strides: that at index i is at offset + Σ i[d]·steps[d].
type layout func(op ir.Op, strides []int64) (offset int64, steps []int64)

// move makes the pattern for an op that only picks elements of a constant first
// operand. Without a layout, or if the constant would grow, it folds only splats.
func move(op string, at layout) rewrite.Pattern {
	return fold("evaluate", op, func(op ir.Op, t *ir.TensorType) []byte {
		c := constant(op.Operand(0))
		switch {
		case c == nil || c.Type().Elem() != t.Elem():
			return nil
		case c.Splat():
			return c.Bytes()
		case at == nil || t.NumElements() > min(maxElements, c.Type().NumElements()):
			return nil
		}
		offset, steps := at(op, tensor.Strides(c.Type().Shape()))
		size := int64(ir.ElementBytes(t.Elem()))
		var data []byte
		for i := range t.NumElements() {
			from := offset
			for d := t.Rank() - 1; d >= 0; d-- {
				from, i = from+i%t.Dim(d)*steps[d], i/t.Dim(d)
			}
			data = append(data, c.Bytes()[from*size:][:size]...)
		}
		return data
	})
}

func shapeFolds() []rewrite.Pattern {
	return []rewrite.Pattern{
		move("broadcast", nil), move("dynamic_slice", nil), move("gather", nil),
		move("reshape", func(op ir.Op, _ []int64) (int64, []int64) { return 0, tensor.Strides(op.Result(0).Tensor().Shape()) }),
		move("broadcast_in_dim", func(op ir.Op, strides []int64) (int64, []int64) {
			steps := make([]int64, op.Result(0).Tensor().Rank())
			for from, to := range (stablehlo.BroadcastInDimOp{Op: op}).BroadcastDimensions() {
				steps[to] = strides[from]
			}
			return 0, steps
		}),
		move("transpose", func(op ir.Op, strides []int64) (_ int64, steps []int64) {
			for _, from := range (stablehlo.TransposeOp{Op: op}).Permutation() {
				steps = append(steps, strides[from])
			}
			return 0, steps
		}),
		move("slice", func(op ir.Op, strides []int64) (offset int64, _ []int64) {
			slice := stablehlo.SliceOp{Op: op}
			for d, start := range slice.StartIndices() {
				offset += start * strides[d]
				strides[d] *= slice.Strides()[d]
			}
			return offset, strides
		}),
		move("reverse", func(op ir.Op, strides []int64) (offset int64, _ []int64) {
			for _, d := range (stablehlo.ReverseOp{Op: op}).Dimensions() {
				offset += (op.Result(0).Tensor().Dim(int(d)) - 1) * strides[d]
				strides[d] = -strides[d]
			}
			return offset, strides
		}),
		fold("evaluate", "concatenate", concatenate),
		fold("known-size", "get_dimension_size", func(op ir.Op, _ *ir.TensorType) []byte {
			size := op.Operand(0).Tensor().Dim(int(stablehlo.GetDimensionSizeOp{Op: op}.Dimension()))
			if size == ir.Dynamic || size > math.MaxInt32 {
				return nil
			}
			return binary.LittleEndian.AppendUint32(nil, uint32(size))
		}),
	}
}

func concatenate(op ir.Op, t *ir.TensorType) []byte {
	if t.NumElements() > maxElements {
		return nil
	}
	var parts []*ir.DenseAttr
	for i := range op.NumOperands() {
		if parts = append(parts, constant(op.Operand(i))); parts[i] == nil {
			return nil
		}
	}
	rows, size := tensor.Count(t.Shape()[:stablehlo.ConcatenateOp{Op: op}.Dimension()]), ir.ElementBytes(t.Elem())
	var data []byte
	for row := range rows {
		for _, c := range parts {
			length := c.Type().NumElements() / rows
			for i := range length {
				data = append(data, c.Bytes()[int(row*length+i)*size%len(c.Bytes()):][:size]...)
			}
		}
	}
	return data
}
