package interp

import (
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

type tensors = []*tensor.Tensor

// StorageOf returns the element type of the tensors that stand for values of
// type t, or zero if t is not a tensor type that the interpreter can hold.
func StorageOf(t ir.Type) tensor.DType {
	shaped, ok := t.(*ir.TensorType)
	if !ok {
		return 0
	}
	if q, ok := shaped.Elem().(*quant.UniformType); ok {
		return tensor.DTypeOf(q.Params().Storage)
	}
	return tensor.DTypeOf(shaped.Elem())
}

// Flatten returns the type of each entry in the flat list that stands for values of the given types.
func Flatten(types ...ir.Type) []ir.Type {
	flat := make([]ir.Type, 0, len(types))
	for _, l := range appendLeaves(nil, types...) {
		flat = append(flat, l.typ)
	}
	return flat
}

// Conform returns an error unless args can be the arguments of a function that takes the given types.
func Conform(types []ir.Type, args []*tensor.Tensor) error {
	return conform("argument", args, appendLeaves(nil, types...))
}

// A leaf is the type of one entry in a flat list of values.
type leaf struct {
	typ    ir.Type
	shaped *ir.TensorType // nil for a token
	dtype  tensor.DType
}

func appendLeaves(leaves []leaf, types ...ir.Type) []leaf {
	for _, t := range types {
		switch t := t.(type) {
		case *ir.TensorType:
			leaves = append(leaves, leaf{t, t, StorageOf(t)})
		case *ir.TupleType:
			leaves = appendLeaves(leaves, t.Elems()...)
		case *stablehlo.FutureType:
			leaves = appendLeaves(leaves, t.Elems()...)
		default:
			leaves = append(leaves, leaf{typ: t})
		}
	}
	return leaves
}

func (l leaf) admits(t *tensor.Tensor) bool {
	if l.shaped == nil || t == nil {
		return l.shaped == nil && t == nil
	}
	return t.DType() == l.dtype && (!l.shaped.Ranked() ||
		slices.EqualFunc(l.shaped.Shape(), t.Shape(), func(want, got int64) bool { return want == got || want == ir.Dynamic }))
}

// conform returns an error unless values, each of which is a "what", have the given types.
func conform(what string, values tensors, types []leaf) error {
	if len(values) != len(types) {
		return fmt.Errorf("expected %d %ss, got %d", len(types), what, len(values))
	}
	for i, t := range values {
		if !types[i].admits(t) {
			return fmt.Errorf("%s %d must be a %s, but is a %s", what, i, types[i].typ, describe(t))
		}
	}
	return nil
}

func describe(t *tensor.Tensor) string {
	if t == nil {
		return "token"
	}
	return t.TypeString()
}

// quantizationOf returns nil unless t is a quantized tensor type.
func quantizationOf(t ir.Type) *kernel.Quantization {
	shaped, ok := t.(*ir.TensorType)
	if !ok {
		return nil
	}
	uniform, ok := shaped.Elem().(*quant.UniformType)
	if !ok {
		return nil
	}
	q := uniform.Params()
	return &kernel.Quantization{
		Storage: tensor.DTypeOf(q.Storage), Expressed: tensor.DTypeOf(q.Expressed),
		Min: q.Min, Max: q.Max, Scales: q.Scales, ZeroPoints: q.ZeroPoints, Dim: int(q.Axis),
	}
}

func isQuantized(v ir.Value) bool { return quantizationOf(v.Type()) != nil }

// expressed returns the type in which arithmetic on v is done.
func expressed(v ir.Value) tensor.DType {
	if q := quantizationOf(v.Type()); q != nil {
		return q.Expressed
	}
	return StorageOf(v.Type())
}

// onRealValues makes an action on real numbers serve an op whose operands or results may be quantized.
func onRealValues(op ir.Op, act action) action {
	operands, results := op.Operands(), op.Results()
	if act == nil || !slices.ContainsFunc(operands, isQuantized) && !slices.ContainsFunc(results, isQuantized) {
		return act
	}
	return func(d *Device, in, out tensors) {
		for i, v := range operands {
			if q := quantizationOf(v.Type()); q != nil {
				in[i] = d.env.Dequantize(in[i], q)
			}
		}
		act(d, in, out)
		for i, v := range results {
			if q := quantizationOf(v.Type()); q != nil {
				out[i] = d.env.Quantize(out[i], q)
			}
		}
	}
}

// promote converts t, which has type from, to the element type of to.
func promote(k *kernel.Env, t *tensor.Tensor, from, to ir.Value) *tensor.Tensor {
	if from.Tensor().Elem() == to.Tensor().Elem() {
		return t
	}
	if q := quantizationOf(from.Type()); q != nil {
		t = k.Dequantize(t, q)
	}
	if q := quantizationOf(to.Type()); q != nil {
		return k.Quantize(t, q)
	}
	return k.Convert(t, StorageOf(to.Type()))
}
