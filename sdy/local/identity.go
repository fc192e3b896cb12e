package local

import (
	"bytes"
	"fmt"
	"math"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// Identity returns the tensor of type t that leaves whatever it is combined with
// as it is. Quantized types have none, and neither has a float format without zero.
func (c Combiner) Identity(ctx *ir.Context, t *ir.TensorType) (*ir.DenseAttr, error) {
	switch elem := t.Elem().(type) {
	case *ir.IntType:
		return ctx.DenseInts(t, []int64{c.On(elem).intIdentity(elem)})
	case *ir.FloatType:
		if v, ok := c.floatIdentity(elem); ok {
			return ctx.DenseFloats(t, []float64{v})
		}
	case *ir.ComplexType:
		if part, isFloat := elem.Elem().(*ir.FloatType); isFloat {
			// Complex numbers are ordered by their real parts, and then their imaginary ones.
			if v, ok := c.floatIdentity(part); c == Product {
				return ctx.DenseFloats(t, []float64{1, 0})
			} else if ok {
				return ctx.DenseFloats(t, []float64{v, v})
			}
		}
	}
	return nil, fmt.Errorf("a %v of %v has no identity to mask with; convert the tensor to a plain type first", c, t.Elem())
}

func (c Combiner) intIdentity(t *ir.IntType) int64 {
	lowest, highest := int64(0), int64(-1) // all ones
	if !t.Unsigned() {
		lowest = -1 << (t.Width() - 1)
		highest = ^lowest
	}
	switch c {
	case Max:
		return lowest
	case Min:
		return highest
	case Product:
		return 1
	case And:
		return -1
	}
	return 0
}

func (c Combiner) floatIdentity(t *ir.FloatType) (float64, bool) {
	var v float64
	switch c {
	case Sum:
	case Product:
		v = 1
	case Max:
		v = -floatLimit(t, -1)
	case Min:
		v = floatLimit(t, 1)
	default:
		return 0, false
	}
	return v, t.Decode(t.Encode(v)) == v
}

// floatLimit returns the greatest sign*x for any x of type t. Some formats of eight bits or fewer have no infinity.
func floatLimit(t *ir.FloatType, sign float64) float64 {
	if t.Width() > 8 {
		return math.Inf(1)
	}
	limit := math.Inf(-1)
	for bits := range uint64(1) << t.Width() {
		if v := sign * t.Decode(bits); v > limit {
			limit = v
		}
	}
	return limit
}

// IsIdentity reports whether v is a constant, or a broadcast of one, whose every
// element is c's identity.
func (c Combiner) IsIdentity(v ir.Value) bool {
	for v.Valid() && v.Def().Name() == (stablehlo.BroadcastInDimOp{}).OpName() {
		v = v.Def().Operand(0)
	}
	if !v.Valid() || !v.Def().Valid() {
		return false
	}
	value := stablehlo.ConstantValue(v)
	if value == nil || value.Type() != v.Tensor() {
		return false
	}
	identity, err := c.Identity(v.Module().Context(), value.Type())
	return err == nil && bytes.Equal(identity.Bytes(), value.Bytes())
}
