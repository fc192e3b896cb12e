package transform

import (
	"math/bits"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// maxTrace bounds the ops between an index and the iota behind it.
const maxTrace = 32

// free marks a dimension of a section that takes all its coordinates.
const free = -1

// countedDim looks at the section of the integer tensor v that fixes coordinate
// at[d] in each dimension d that is not free. If each element there equals its own
// coordinate in one free dimension, it returns that dimension, and otherwise -1.
func countedDim(v ir.Value, at []int64, budget int) int {
	t, op := v.Tensor(), v.Def()
	if budget == 0 || !op.Valid() || t == nil || !t.Static() {
		return -1
	}
	d := countedBy(op, t, at, budget-1)
	if d < 0 || at[d] != free || !holds(t.Elem(), t.Dim(d)-1) {
		return -1
	}
	return d
}

// holds reports whether elem is an integer type that can count up to n without wrapping.
func holds(elem ir.Type, n int64) bool {
	t, ok := elem.(*ir.IntType)
	if !ok || n < 0 {
		return false
	}
	needed := bits.Len64(uint64(n))
	return needed < t.Width() || needed == t.Width() && t.Unsigned()
}

func countedBy(op ir.Op, t *ir.TensorType, at []int64, budget int) int {
	if iota, ok := ir.As[stablehlo.IotaOp](op); ok {
		return int(iota.IotaDimension())
	}
	if op.NumOperands() == 0 {
		return countedInData(op, at)
	}
	x := op.Operand(0)
	in := x.Tensor()
	if in == nil || !in.Static() {
		return -1
	}
	// through follows dimension i of x to dimension to[i] of the result, or to none if that is negative.
	through := func(to []int64) int {
		inner := make([]int64, len(to))
		for i, d := range to {
			if inner[i] = free; d >= 0 {
				inner[i] = at[d]
			}
		}
		if i := countedDim(x, inner, budget); i >= 0 {
			return int(to[i])
		}
		return -1
	}
	if _, ok := ir.As[stablehlo.ConvertOp](op); ok || isIdentity(op) {
		return countedDim(x, at, budget)
	}
	if _, ok := ir.As[stablehlo.ReshapeOp](op); ok {
		return through(keptDims(in.Shape(), t.Shape()))
	}
	if transpose, ok := ir.As[stablehlo.TransposeOp](op); ok {
		return through(invert(transpose.Permutation()))
	}
	if broadcast, ok := ir.As[stablehlo.BroadcastInDimOp](op); ok {
		to := slices.Clone(broadcast.BroadcastDimensions())
		for i, d := range to {
			if in.Dim(i) != t.Dim(int(d)) {
				to[i] = -1
			}
		}
		return through(to)
	}
	if concat, ok := ir.As[stablehlo.ConcatenateOp](op); ok {
		d, inner := concat.Dimension(), slices.Clone(at)
		if at[d] == free {
			return -1
		}
		x, inner[d] = pieceAt(concat, at[d])
		return countedDim(x, inner, budget)
	}
	if _, ok := ir.As[stablehlo.SelectOp](op); ok && isNegativeTest(x, op.Operand(2)) {
		// JAX wraps negative indices around, and a count has none.
		return countedDim(op.Operand(2), at, budget)
	}
	return -1
}

func invert(permutation []int64) []int64 {
	inverse := make([]int64, len(permutation))
	for i, d := range permutation {
		inverse[d] = int64(i)
	}
	return inverse
}

// keptDims maps each dimension of from to the one of to that a reshape makes of
// it, or to -1 if the reshape splits or merges it.
func keptDims(from, to []int64) []int64 {
	kept := slices.Repeat([]int64{-1}, len(from))
	before, after := int64(1), int64(1) // the products of the major dimensions
	for i, j := 0, 0; i < len(from) && j < len(to); {
		switch {
		case before == after && from[i] == to[j]:
			kept[i] = int64(j)
			before, after, i, j = before*from[i], after*to[j], i+1, j+1
		case before*from[i] <= after*to[j]:
			before, i = before*from[i], i+1
		default:
			after, j = after*to[j], j+1
		}
	}
	return kept
}

// pieceAt returns the input that holds coordinate i of a concatenation, and the
// coordinate in it. With an input of dynamic shape before that, it returns the result itself.
func pieceAt(concat stablehlo.ConcatenateOp, i int64) (ir.Value, int64) {
	rest := i
	for _, piece := range concat.Inputs() {
		if !piece.Tensor().Static() {
			break
		}
		size := piece.Tensor().Dim(int(concat.Dimension()))
		if rest < size {
			return piece, rest
		}
		rest -= size
	}
	return concat.Result(0), i
}

// isNegativeTest reports whether pred is x < 0.
func isNegativeTest(pred, x ir.Value) bool {
	compare, ok := ir.As[stablehlo.CompareOp](pred.Def())
	if !ok || compare.ComparisonDirection() != stablehlo.LT || compare.Operand(0) != x {
		return false
	}
	bound := compare.Operand(1)
	if broadcast, ok := ir.As[stablehlo.BroadcastInDimOp](bound.Def()); ok {
		bound = broadcast.Input()
	}
	data := intConstant(bound.Def())
	return data != nil && data.Splat() && data.Int(0) == 0
}

// intConstant returns the elements of a StableHLO or sdy constant of integers, or nil.
func intConstant(op ir.Op) *ir.DenseAttr {
	var value ir.Attr
	if constant, ok := ir.As[sdy.ConstantOp](op); ok {
		value = constant.Value()
	} else if constant, ok := ir.As[stablehlo.ConstantOp](op); ok {
		value = constant.Value()
	}
	if data, ok := value.(*ir.DenseAttr); ok && holds(data.Type().Elem(), 0) && data.Type().NumElements() > 0 {
		return data
	}
	return nil
}

// countedInData finds the count in a constant, such as JAX makes of numpy.arange.
func countedInData(op ir.Op, at []int64) int {
	data := intConstant(op)
	if data == nil || data.Splat() {
		return -1
	}
	shape := data.Type().Shape()
	counts := make([]bool, len(shape))
	for d := range counts {
		counts[d] = at[d] == free
	}
	coords := make([]int64, len(shape))
	for i := range int(data.Type().NumElements()) {
		if slices.EqualFunc(at, coords, func(fixed, coord int64) bool { return fixed == free || fixed == coord }) {
			for d, coord := range coords {
				counts[d] = counts[d] && data.Int(i) == coord
			}
			if !slices.Contains(counts, true) {
				break
			}
		}
		for d := len(coords) - 1; d >= 0; d-- {
			if coords[d]++; coords[d] < shape[d] {
				break
			}
			coords[d] = 0
		}
	}
	return slices.Index(counts, true)
}
