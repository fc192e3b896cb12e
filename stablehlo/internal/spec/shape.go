package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A BoundsAttr is the encoding of a tensor type that gives upper bounds to
// dynamic dimensions: #stablehlo.bounds<4, ?>.
type BoundsAttr struct {
	ir.AttrBase
	bounds []int64
}

// NewBounds returns the attribute with one bound, or ir.Dynamic, for each dimension.
func NewBounds(c *ir.Context, bounds []int64) *BoundsAttr {
	return ir.InternAttr(c, &BoundsAttr{bounds: slices.Clone(bounds)})
}

// Value lists the bounds, with ir.Dynamic for a dimension that has none.
func (a *BoundsAttr) Value() []int64 { return a.bounds }

// Print implements [ir.Attr].
func (a *BoundsAttr) Print(p *ir.Printer) {
	p.Text("#stablehlo.bounds<")
	for i, bound := range a.bounds {
		if p.Comma(i); bound == ir.Dynamic {
			p.Text("?")
		} else {
			p.Int(bound)
		}
	}
	p.Text(">")
}

// VerifyEncoding says why a cannot be the encoding of a tensor of the given shape.
func (a *BoundsAttr) VerifyEncoding(shape []int64) error {
	if len(shape) != len(a.bounds) {
		return fmt.Errorf("a tensor of rank %d needs as many bounds, not %d", len(shape), len(a.bounds))
	}
	for i, size := range shape {
		if size != ir.Dynamic && a.bounds[i] != ir.Dynamic {
			return fmt.Errorf("dimension %d is static, so its bound must be ?", i)
		}
	}
	return nil
}

// A Dim is the size of a dimension and, if that is ir.Dynamic, its bound, which may be too.
type Dim struct{ Size, Bound int64 }

// Sized returns a dimension without a bound.
func Sized(size int64) Dim { return Dim{size, ir.Dynamic} }

// SizedAll returns dimensions without bounds.
func SizedAll(sizes []int64) []Dim {
	dims := make([]Dim, len(sizes))
	for i, size := range sizes {
		dims[i] = Sized(size)
	}
	return dims
}

// Limit is the size, or else the bound.
func (d Dim) Limit() int64 { return max(d.Size, d.Bound) }

// Map applies f to the size or the bound, whichever is known.
func (d Dim) Map(f func(int64) int64) Dim {
	if d.Size != ir.Dynamic {
		return Sized(f(d.Size))
	} else if d.Bound != ir.Dynamic {
		d.Bound = f(d.Bound)
	}
	return d
}

// Merge returns all that two descriptions of one dimension say, and whether they agree.
func (d Dim) Merge(e Dim) (Dim, bool) {
	switch {
	case d.Size != ir.Dynamic && e.Size != ir.Dynamic:
		return d, d.Size == e.Size
	case e.Limit() == ir.Dynamic:
		return d, true
	case d.Limit() == ir.Dynamic:
		return e, true
	case d.Size != ir.Dynamic:
		return d, d.Size <= e.Bound
	case e.Size != ir.Dynamic:
		return e, e.Size <= d.Bound
	}
	return Dim{ir.Dynamic, min(d.Bound, e.Bound)}, true
}

// DimOf returns dimension i of t.
func DimOf(t *ir.TensorType, i int) Dim {
	if b, ok := t.Encoding().(*BoundsAttr); ok && len(b.bounds) == t.Rank() {
		return Dim{t.Dim(i), b.bounds[i]}
	}
	return Sized(t.Dim(i))
}

// Dims returns a new slice of t's dimensions.
func Dims(t *ir.TensorType) []Dim {
	dims := make([]Dim, t.Rank())
	for i := range dims {
		dims[i] = DimOf(t, i)
	}
	return dims
}

// TensorOf returns the tensor type with the given dimensions.
func TensorOf(c *ir.Context, dims []Dim, elem ir.Type) *ir.TensorType {
	var room [8]int64
	shape, bounded := room[:0], false
	for _, d := range dims {
		shape, bounded = append(shape, d.Size), bounded || d.Bound != ir.Dynamic
	}
	t := c.TensorType(shape, elem)
	if !bounded {
		return t
	}
	bounds := make([]int64, len(dims))
	for i, d := range dims {
		bounds[i] = d.Bound
	}
	return t.WithEncoding(NewBounds(c, bounds))
}

// SizesMatch reports whether two sizes can be equal at run time.
func SizesMatch(a, b int64) bool { return a == b || a == ir.Dynamic || b == ir.Dynamic }

// ShapesMatch reports whether two tensors can have one shape at run time.
func ShapesMatch(a, b *ir.TensorType) bool {
	if a == b || !a.Ranked() || !b.Ranked() {
		return true
	}
	ok := a.Rank() == b.Rank()
	for i := 0; ok && i < a.Rank(); i++ {
		_, ok = DimOf(a, i).Merge(DimOf(b, i))
	}
	return ok
}

// Compatible reports whether two types differ only in what is dynamic, and in
// scales and zero points.
func Compatible(a, b ir.Type) bool {
	if a == b {
		return true
	}
	switch a := a.(type) {
	case *ir.TensorType:
		b, ok := b.(*ir.TensorType)
		return ok && ShapesMatch(a, b) && ElemsMatch(a.Elem(), b.Elem())
	case *ir.TupleType:
		b, ok := b.(*ir.TupleType)
		return ok && AllCompatible(a.Elems(), b.Elems())
	}
	return false
}

// AllCompatible reports whether two lists are equally long and [Compatible] in pairs.
func AllCompatible(a, b []ir.Type) bool { return slices.EqualFunc(a, b, Compatible) }

// CompatibleShape is [Compatible] for tensors whose element types may differ.
func CompatibleShape(a, b ir.Type) bool {
	x, okA := a.(*ir.TensorType)
	y, okB := b.(*ir.TensorType)
	return okA && okB && ShapesMatch(x, y)
}

// SameShape returns the first tensor's type, with all that the others, which
// must have its shape, tell about that. There must be at least one.
func SameShape(label, what string, values ...ir.Value) (*ir.TensorType, error) {
	t := values[0].Tensor()
	for _, v := range values[1:] {
		switch u := v.Tensor(); {
		case !ShapesMatch(t, u):
			return nil, Errorf(label, "%s must have one shape, but there are %s and %s", what, t, u)
		case t == u || t.Static() || !u.Ranked():
		case !t.Ranked():
			t = u.WithElem(t.Elem())
		default:
			dims := Dims(t)
			for i := range dims {
				dims[i], _ = dims[i].Merge(DimOf(u, i))
			}
			t = TensorOf(v.Module().Context(), dims, t.Elem())
		}
	}
	return t, nil
}

// SameElem demands that tensors have matching element types.
func SameElem(label, what string, values ...ir.Value) error {
	for _, v := range values {
		if a, b := values[0].Tensor().Elem(), v.Tensor().Elem(); !ElemsMatch(a, b) {
			return Errorf(label, "%s must have one element type, but there are %s and %s", what, a, b)
		}
	}
	return nil
}

// SameType is [SameShape] for tensors that must also have matching element types.
func SameType(label, what string, values ...ir.Value) (*ir.TensorType, error) {
	if err := SameElem(label, what, values...); err != nil {
		return nil, err
	}
	return SameShape(label, what, values...)
}

// Elementwise infers the one type of an op's one or two operands for its result.
func Elementwise(op ir.Op) ([]ir.Type, error) {
	t, err := oneOperandType(op)
	return []ir.Type{t}, err
}

func oneOperandType(op ir.Op) (*ir.TensorType, error) {
	return SameType("C1", "the operands", op.Operand(0), op.Operand(op.NumOperands()-1))
}

// Predicate infers a boolean for each element of an op's operands.
func Predicate(op ir.Op) ([]ir.Type, error) {
	t, err := oneOperandType(op)
	if err != nil {
		return nil, err
	}
	return []ir.Type{t.WithElem(op.Context().IntType(1))}, nil
}

// OfValue infers the type of an op's "value" property, which is of the kind of [Elements].
func OfValue(op ir.Op) ([]ir.Type, error) {
	return []ir.Type{op.Attr("value").(elements).Type()}, nil
}

type elements interface{ Type() *ir.TensorType }

// Elements is the kind of dense<...> and dense_resource<...>.
func Elements() *ir.AttrKind {
	return &ir.AttrKind{Name: "a dense tensor", Match: func(a ir.Attr) bool { _, ok := a.(elements); return ok }}
}

// Yields returns the operands of the terminator of a region's one block.
func Yields(r ir.Region) []ir.Type { return r.Entry().Last().OperandTypes() }

// HasDims reports whether a ranked tensor can have the given dimensions at run time.
func HasDims(t *ir.TensorType, dims []Dim) bool {
	ok := t.Rank() == len(dims)
	for i := 0; ok && i < len(dims); i++ {
		_, ok = DimOf(t, i).Merge(dims[i])
	}
	return ok
}

// Types spells a list of types for a message.
func Types(types []ir.Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}
