package stablehlo

import (
	"errors"
	"fmt"

	"github.com/shardwright/shardwright/dialect/ir"
)

// Region returns a region, for a builder such as [While], whose block has
// arguments of the given types and returns the values that body builds.
func Region(b *ir.Builder, args []ir.Type, body func(b *ir.Builder, args []ir.Value) []ir.Value) ir.Region {
	r := b.Module().NewRegion()
	block := r.AddBlock(nil)
	for _, t := range args {
		block.AddArg(t, b.Loc)
	}
	inner := b.In(block)
	Return(inner, body(inner, block.Args())...)
	return r
}

// Combiner returns a region that applies a builder, such as [Add], to two scalars of an element type.
func Combiner(b *ir.Builder, elem ir.Type, combine func(b *ir.Builder, lhs, rhs ir.Value) ir.Value) ir.Region {
	scalar := b.Context().TensorType(nil, elem)
	return Region(b, []ir.Type{scalar, scalar}, func(b *ir.Builder, args []ir.Value) []ir.Value {
		return []ir.Value{combine(b, args[0], args[1])}
	})
}

// ConstantInts builds an integer or boolean constant from its elements, or from one for all.
func ConstantInts(b *ir.Builder, t *ir.TensorType, values ...int64) ir.Value {
	return denseConstant(b, t, values, b.Context().DenseInts)
}

// ConstantFloats builds a float constant from its elements, or from one for all. A complex element takes two values.
func ConstantFloats(b *ir.Builder, t *ir.TensorType, values ...float64) ir.Value {
	return denseConstant(b, t, values, b.Context().DenseFloats)
}

func denseConstant[T int64 | float64](b *ir.Builder, t *ir.TensorType, values []T, dense func(*ir.TensorType, []T) (*ir.DenseAttr, error)) ir.Value {
	if t == nil { // as the Tensor of a failed builder's stand-in is
		return fail(b, errors.New("stablehlo.constant: the type is nil"))
	}
	value, err := dense(t, values)
	if err != nil {
		return fail(b, err)
	}
	return Constant(b, value)
}

// fail records err, and returns a stand-in.
func fail(b *ir.Builder, err error) ir.Value {
	b.Fail(err)
	return Constant(b, nil)
}

// ConstantValue returns the elements of v if a constant of any dialect defines it as dense data, and nil otherwise.
func ConstantValue(v ir.Value) *ir.DenseAttr {
	if def := v.Def(); def.Is(ir.ConstantLike) {
		return ir.AttrOf[*ir.DenseAttr](def, "value")
	}
	return nil
}

// Convert builds stablehlo.convert to an element type: see [ConvertOp].
func Convert(b *ir.Builder, input ir.Value, elem ir.Type) ir.Value {
	if elem == nil {
		return fail(b, errors.New("stablehlo.convert: the element type is nil"))
	}
	return derive(b, ConvertOp{}.OpName(), input, func(t *ir.TensorType) ir.Type { return t.WithElem(elem) })
}

// Reshape builds stablehlo.reshape to a static shape: see [ReshapeOp].
func Reshape(b *ir.Builder, input ir.Value, shape []int64) ir.Value {
	return derive(b, ReshapeOp{}.OpName(), input, func(t *ir.TensorType) ir.Type { return b.Context().TensorType(shape, t.Elem()) })
}

// BroadcastInDim builds stablehlo.broadcast_in_dim to a static shape, in which
// dimension i of the input becomes dims[i]: see [BroadcastInDimOp].
func BroadcastInDim(b *ir.Builder, input ir.Value, shape, dims []int64) ir.Value {
	c := b.Context()
	return derive(b, BroadcastInDimOp{}.OpName(), input, func(t *ir.TensorType) ir.Type { return c.TensorType(shape, t.Elem()) },
		ir.NamedAttr{Name: "broadcast_dimensions", Value: c.I64ArrayAttr(dims)})
}

// derive builds and verifies an op whose result type follows from that of its one operand.
func derive(b *ir.Builder, name string, input ir.Value, result func(*ir.TensorType) ir.Type, attrs ...ir.NamedAttr) ir.Value {
	if !input.Valid() || input.Tensor() == nil {
		return fail(b, fmt.Errorf("%s: the operand is no tensor", name))
	}
	op := b.Create(ir.OpState{Name: name, Operands: []ir.Value{input}, Types: []ir.Type{result(input.Tensor())}, Attrs: attrs})
	b.Fail(op.Verify())
	return op.Result(0)
}
