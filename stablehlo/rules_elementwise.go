package stablehlo

import (
	"cmp"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// inferReal gives the operand's type, with real elements in place of complex ones.
func inferReal(op ir.Op) ([]ir.Type, error) { return []ir.Type{realOf(op.Operand(0).Tensor())}, nil }

func verifySameShape(op ir.Op) error {
	_, err := spec.SameShape("C1", "the operand and the result", op.Operand(0), op.Result(0))
	return err
}

// quantOf returns the parameters of a tensor's elements, and whether they are quantized.
func quantOf(t *ir.TensorType) (quant.Params, bool) {
	if q, ok := t.Elem().(*quant.UniformType); ok {
		return q.Params(), true
	}
	return quant.Params{}, false
}

// infer prefers a per-axis element type, which the result must have if an operand does.
func (op AddOp) infer() (ir.Type, error) {
	lhs, rhs := op.Lhs(), op.Rhs()
	if spec.ClassOf(rhs.Tensor().Elem()) == spec.PerAxis {
		lhs, rhs = rhs, lhs
	}
	return spec.SameType("C1", "the operands", lhs, rhs)
}

func (op AddOp) verify() error {
	result, quantized := quantOf(op.Result(0).Tensor())
	perAxis := false
	for i, label := range [...]string{"C6", "C7"} {
		switch q, ok := quantOf(op.Operand(i).Tensor()); {
		case ok != quantized:
			return spec.Errorf("C2", "the operands and the result must all be quantized, or none")
		case q.Storage != result.Storage:
			return spec.Errorf("C3", "operand %d is stored as %s, but the result as %s", i, q.Storage, result.Storage)
		case q.Expressed != result.Expressed:
			return spec.Errorf("C4", "operand %d expresses %s, but the result %s", i, q.Expressed, result.Expressed)
		case q.PerAxis && result.PerAxis && q.Axis != result.Axis:
			return spec.Errorf(label, "operand %d is quantized along dimension %d, but the result along %d", i, q.Axis, result.Axis)
		default:
			perAxis = perAxis || q.PerAxis
		}
	}
	return spec.Require("C5", perAxis == result.PerAxis, "the result must be quantized per axis exactly if an operand is")
}

func (op BitcastConvertOp) verify() error {
	narrow, wide := op.Input().Tensor(), op.Result(0).Tensor()
	if is[*ir.ComplexType](narrow.Elem()) != is[*ir.ComplexType](wide.Elem()) {
		return spec.Errorf("C2", "cannot turn %s into %s: both must be complex, or neither", narrow.Elem(), wide.Elem())
	}
	if spec.BitWidth(narrow.Elem()) > spec.BitWidth(wide.Elem()) {
		narrow, wide = wide, narrow
	}
	few, many := spec.BitWidth(narrow.Elem()), spec.BitWidth(wide.Elem())
	if many%few != 0 {
		return spec.Errorf("C1", "an element of %d bits is no whole number of elements of %d bits", many, few)
	}
	dims := spec.Dims(wide)
	if few < many {
		dims = append(dims, spec.Sized(int64(many/few)))
	}
	if !spec.HasDims(narrow, dims) {
		return spec.Errorf("C1", "the bits of %s make %s, not %s", wide, spec.TensorOf(op.Context(), dims, narrow.Elem()), narrow)
	}
	return nil
}

// scalarOrShaped demands that v has rank 0 or the shape of t.
func scalarOrShaped(label, name string, v ir.Value, t *ir.TensorType) error {
	if u := v.Tensor(); u.Rank() != 0 && !spec.ShapesMatch(u, t) {
		return spec.Errorf(label, "%s must have rank 0 or the shape of %s, but is %s", name, t, u)
	}
	return nil
}

func (op ClampOp) infer() (ir.Type, error) {
	t := op.Input().Tensor()
	return t, cmp.Or(
		scalarOrShaped("C1", "min", op.Min(), t),
		scalarOrShaped("C2", "max", op.Max(), t),
		spec.SameElem("C3", "the operands", op.Min(), op.Input(), op.Max()),
	)
}

func (op ComplexOp) infer() (ir.Type, error) {
	t, err := spec.SameType("C1", "the operands", op.Lhs(), op.Rhs())
	if err != nil {
		return nil, err
	}
	elem := op.Context().ComplexType(t.Elem())
	return t.WithElem(elem), spec.Require("I1", spec.ClassOf(elem) == spec.Complex, "the parts of a complex number must be f32 or f64")
}

func (op ReducePrecisionOp) infer() ([]ir.Type, error) {
	return op.OperandTypes(), cmp.Or(
		spec.AtLeast("C2", "exponent_bits", 1, op.ExponentBits()),
		spec.AtLeast("C3", "mantissa_bits", 0, op.MantissaBits()),
	)
}

func (op SelectOp) infer() (ir.Type, error) {
	t, err := spec.SameType("C2", "on_true and on_false", op.OnTrue(), op.OnFalse())
	if err != nil {
		return nil, err
	}
	return t, scalarOrShaped("C1", "pred", op.Pred(), t)
}

func (op UniformDequantizeOp) infer() (ir.Type, error) {
	q, _ := quantOf(op.Input().Tensor())
	return op.Input().Tensor().WithElem(q.Expressed), nil
}

func (op UniformQuantizeOp) verify() error {
	expressed := op.Input().Tensor().Elem()
	if q, ok := quantOf(op.Input().Tensor()); ok {
		expressed = q.Expressed
	}
	if q, _ := quantOf(op.Result(0).Tensor()); q.Expressed != expressed {
		return spec.Errorf("C2", "the result must express %s, as the operand does, not %s", expressed, q.Expressed)
	}
	return verifySameShape(op.Op)
}
