package pricing

import (
	"math"
	"math/bits"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/stablehlo"
)

// Bytes is the size of a tensor, or math.MaxInt64 if it is larger than that.
// An element takes whole bytes, so a boolean takes one.
func Bytes(shape []int64, elem ir.Type) int64 {
	if q, ok := elem.(*quant.UniformType); ok {
		elem = q.Params().Storage
	}
	n := int64(ir.ElementBytes(elem))
	for _, size := range shape {
		switch {
		case size == 0:
			return 0
		case size < 0:
		default:
			high, low := bits.Mul64(uint64(n), uint64(size))
			if n = int64(low); high != 0 || n < 0 {
				n = math.MaxInt64
			}
		}
	}
	return n
}

// TileBytes is the size of what a device holds of a value of type t: a tensor in
// layout l, or a tuple. Tokens and other types take none.
func TileBytes(t ir.Type, l *layout.Layout) int64 {
	switch t := t.(type) {
	case *ir.TensorType:
		var room [8]int64
		return Bytes(l.AppendTile(room[:0], BoundedShape(t)), t.Elem())
	case *ir.TupleType:
		var n int64
		for _, elem := range t.Elems() {
			n = addBytes(n, TileBytes(elem, nil))
		}
		return n
	}
	return 0
}

// addBytes adds sizes, stopping at math.MaxInt64.
func addBytes(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

// BoundedShape returns t's shape with each dynamic size replaced by its bound, or by 1.
func BoundedShape(t *ir.TensorType) []int64 {
	if t == nil {
		return nil
	} else if t.Static() {
		return t.Shape()
	}
	var bounds []int64
	if b, ok := t.Encoding().(*stablehlo.BoundsAttr); ok {
		bounds = b.Value()
	}
	shape := make([]int64, t.Rank())
	for d, size := range t.Shape() {
		if size < 0 && d < len(bounds) {
			size = bounds[d]
		}
		if size < 0 {
			size = 1
		}
		shape[d] = size
	}
	return shape
}
