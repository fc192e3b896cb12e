package local

import (
	"fmt"
	"math"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/stablehlo"
)

// Int returns v as a tensor<i64>.
func Int(b *ir.Builder, v int64) ir.Value {
	c := b.Context()
	return stablehlo.ConstantInts(b, c.TensorType(nil, c.IntType(64)), v)
}

// Splat returns a tensor whose every element is the scalar.
func Splat(b *ir.Builder, scalar ir.Value, shape []int64) ir.Value {
	return stablehlo.BroadcastInDim(b, scalar, shape, nil)
}

// Within returns a mask of the given shape that holds where low <= i < high, for
// the index i along dim. Each bound is a tensor<i64>, or the zero Value for none.
func Within(b *ir.Builder, shape []int64, dim int, low, high ir.Value) ir.Value {
	c := b.Context()
	if !low.Valid() && !high.Valid() {
		return Identity(b, And, c.TensorType(shape, c.IntType(1)))
	}
	if dim < 0 || dim >= len(shape) {
		b.Fail(fmt.Errorf("a mask of rank %d has no dimension %d", len(shape), dim))
		return Int(b, 0)
	}
	line := shape[dim : dim+1]
	index := stablehlo.Iota(b, c.TensorType(line, c.IntType(64)), 0)
	test := func(bound ir.Value, relation stablehlo.ComparisonDirection) ir.Value {
		return stablehlo.Compare(b, index, Splat(b, bound, line), relation, stablehlo.CompareDefault)
	}
	var mask ir.Value
	switch {
	case !high.Valid():
		mask = test(low, stablehlo.GE)
	case !low.Valid():
		mask = test(high, stablehlo.LT)
	default:
		mask = stablehlo.And(b, test(low, stablehlo.GE), test(high, stablehlo.LT))
	}
	if len(shape) == 1 {
		return mask
	}
	return stablehlo.BroadcastInDim(b, mask, shape, []int64{int64(dim)})
}

// Combine merges two tensors element by element.
func Combine(b *ir.Builder, by Combiner, x, y ir.Value) ir.Value {
	if t := static(b, x); t != nil {
		return b.Create(ir.OpState{Name: by.On(t.Elem()).OpName(), Operands: []ir.Value{x, y}, Types: []ir.Type{t}}).Result(0)
	}
	return x
}

// Identity returns a constant of type t that leaves whatever it is combined with as it is.
func Identity(b *ir.Builder, by Combiner, t *ir.TensorType) ir.Value {
	value, err := by.Identity(b.Context(), t)
	if err != nil {
		b.Fail(err)
		return Int(b, 0)
	}
	return stablehlo.Constant(b, value)
}

// Widen returns an index of any integer type, or a tensor of them, as i64. An
// unsigned value that i64 cannot hold becomes the largest that it can.
func Widen(b *ir.Builder, index ir.Value) ir.Value {
	t, i64 := static(b, index), b.Context().IntType(64)
	if t == nil || t.Elem() == ir.Type(i64) {
		return index
	}
	if t.Elem() == ir.Type(b.Context().UintType(64)) {
		index = stablehlo.Min(b, index, stablehlo.ConstantInts(b, t, math.MaxInt64))
	}
	return stablehlo.Convert(b, index, i64)
}

// Promote converts x to the element type that a reduction's body has, if that is another.
func Promote(b *ir.Builder, x ir.Value, elem ir.Type) ir.Value {
	if x.Tensor().Elem() != elem {
		return stablehlo.Convert(b, x, elem)
	}
	return x
}

// BitsType returns the integer type that has the bits of a float or a quantized element, or nil if there is none.
func BitsType(c *ir.Context, elem ir.Type) ir.Type {
	switch elem := elem.(type) {
	case *quant.UniformType:
		return elem.Params().Storage
	case *ir.FloatType:
		if width := elem.Width(); width >= 4 && width <= 64 && width&(width-1) == 0 {
			return c.UintType(width)
		}
	}
	return nil
}
