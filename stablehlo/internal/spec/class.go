package spec

import (
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
)

// A Class is a set of element types.
type Class uint8

// The classes that the specification names.
const (
	Bool Class = 1 << iota
	Signed
	Unsigned
	Float
	Complex
	Quantized // with one scale for the tensor
	PerAxis
	Index

	Int     = Signed | Unsigned
	Inexact = Float | Complex | Quantized
	Number  = Int | Inexact
	Plain   = Bool | Number // what most ops take
	Any     = Plain | PerAxis
)

// ClassOf returns the class of an element type, or 0 if StableHLO lacks the type.
func ClassOf(elem ir.Type) Class {
	switch t := elem.(type) {
	case *ir.FloatType:
		if t.Width() <= 16 || t.Small() == 0 && t.Width() <= 64 { // all but tf32, f80 and f128
			return Float
		}
	case *ir.IntType:
		switch w := t.Width(); {
		case ir.IsBool(t):
			return Bool
		case w < 2 || w > 64 || w&(w-1) != 0:
		case t.Unsigned():
			return Unsigned
		case t.Signless():
			return Signed
		}
	case *ir.ComplexType:
		if part, ok := t.Elem().(*ir.FloatType); ok && part.Small() == 0 && part.Width() <= 64 {
			return Complex
		}
	case *ir.IndexType:
		return Index
	case *quant.UniformType:
		if q := t.Params(); ClassOf(q.Storage)&Int == 0 {
			return 0
		} else if q.PerAxis {
			return PerAxis
		}
		return Quantized
	}
	return 0
}

func (c Class) String() string {
	var names []string
	for _, part := range []struct {
		class Class
		name  string
	}{
		{Bool, "boolean"}, {Int, "integer"}, {Signed, "signed integer"}, {Unsigned, "unsigned integer"}, {Index, "index"},
		{Float, "float"}, {Complex, "complex"}, {Quantized | PerAxis, "quantized"}, {Quantized, "per-tensor quantized"},
	} {
		if c&part.class == part.class {
			names, c = append(names, part.name), c&^part.class
		}
	}
	if n := len(names) - 1; n > 0 {
		return strings.Join(names[:n], ", ") + " or " + names[n]
	}
	return strings.Join(names, "")
}

// Kind is the kind of tensors of class c that satisfy shape, which noun describes.
func (c Class) Kind(noun string, shape func(*ir.TensorType) bool) *ir.TypeKind {
	return &ir.TypeKind{Name: noun + " of " + c.String() + " elements", Match: func(t ir.Type) bool {
		tensor, ok := t.(*ir.TensorType)
		if !ok {
			return false
		}
		class := ClassOf(tensor.Elem())
		return class&c != 0 && shape(tensor) && (class != PerAxis || fitsAxis(tensor))
	}}
}

// fitsAxis reports whether a tensor has one index for each scale of its per-axis type.
func fitsAxis(t *ir.TensorType) bool {
	q := t.Elem().(*quant.UniformType).Params()
	return !t.Ranked() || q.Axis < int64(t.Rank()) && SizesMatch(t.Dim(int(q.Axis)), int64(len(q.Scales)))
}

// Ranked is the kind of ranked tensors of class c.
func (c Class) Ranked() *ir.TypeKind { return c.Kind("a ranked tensor", (*ir.TensorType).Ranked) }

// Tensor is the kind of ranked and unranked tensors of class c.
func (c Class) Tensor() *ir.TypeKind {
	return c.Kind("a tensor", func(*ir.TensorType) bool { return true })
}

// Static is the kind of tensors of class c whose sizes are known.
func (c Class) Static() *ir.TypeKind { return c.Kind("a static tensor", (*ir.TensorType).Static) }

// Scalar is the kind of tensors of class c and rank 0.
func (c Class) Scalar() *ir.TypeKind {
	return c.Kind("a rank-0 tensor", func(t *ir.TensorType) bool { return t.Ranked() && t.Rank() == 0 })
}

// Vector is the kind of static tensors of class c and rank 1.
func (c Class) Vector() *ir.TypeKind {
	return c.Kind("a static rank-1 tensor", func(t *ir.TensorType) bool { return t.Static() && t.Rank() == 1 })
}

// ElemsMatch reports whether two element types are equal but for scales and zero points.
func ElemsMatch(a, b ir.Type) bool {
	qa, okA := a.(*quant.UniformType)
	qb, okB := b.(*quant.UniformType)
	if !okA || !okB {
		return a == b
	}
	x, y := qa.Params(), qb.Params()
	return x.Storage == y.Storage && x.Expressed == y.Expressed && x.Min == y.Min && x.Max == y.Max
}

// Promotable reports whether element type to is of from's family, and at least as wide.
// As in MLIR, which is laxer than the specification here, any float will do for another.
func Promotable(from, to ir.Type) bool {
	if q, ok := from.(*quant.UniformType); ok {
		r, ok := to.(*quant.UniformType)
		return ok && q.Params().Expressed == r.Params().Expressed && BitWidth(from) <= BitWidth(to)
	}
	a, b := ClassOf(from), ClassOf(to)
	if a == Float {
		return b == Float
	}
	return (a == b || a&(Bool|Int) != 0 && b&(Bool|Int) != 0) && BitWidth(from) <= BitWidth(to)
}

// BitWidth is the number of bits that store one element.
func BitWidth(elem ir.Type) int {
	if q, ok := elem.(*quant.UniformType); ok {
		return q.Params().Storage.Width()
	}
	return ir.BitWidth(elem)
}
