package tensor

import "github.com/shardwright/shardwright/dialect/ir"

// DTypeOf returns the element type for an IR scalar type, or zero if there is
// none. An index is an Int64.
func DTypeOf(t ir.Type) DType {
	switch t := t.(type) {
	case *ir.IndexType:
		return Int64
	case *ir.IntType:
		switch {
		case t.Width() < 1 || t.Width() > 64:
			return 0
		case t.Unsigned():
			return Uint(t.Width())
		case ir.IsBool(t):
			return Bool
		}
		return Int(t.Width())
	case *ir.FloatType:
		if t.Small() != 0 {
			return Small(t.Small())
		} else if t.Width() > 64 {
			return 0
		}
		return classFloat | DType(t.Width())
	case *ir.ComplexType:
		if part := DTypeOf(t.Elem()); part.class() == classFloat {
			return classComplex | DType(2*part.Bits())
		}
	}
	return 0
}

// FromDense returns the stored elements of a: a scalar for a splat, which may
// stand for more than memory holds, and else the whole tensor. It returns nil if
// [DTypeOf] does not know the element type.
func FromDense(a *ir.DenseAttr) *Tensor {
	dtype, shape := DTypeOf(a.Type().Elem()), a.Type().Shape()
	if dtype == 0 {
		return nil
	}
	if a.Splat() && Count(shape) > 0 {
		shape = nil
	}
	t := New(dtype, shape...)
	t.Parts().decode(a.Bytes(), false)
	return t
}
