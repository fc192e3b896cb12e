package interp

import (
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

func (c *compiler) chlo(op ir.Op, name string) action {
	switch name {
	case "top_k":
		return topK(ir.AttrOf[*ir.IntAttr](op, "k").Value())
	case "constant_like":
		value := scalarOf(op.Attr("value"), expressed(op.Result(0)))
		return single(func(k *kernel.Env, in tensors) *tensor.Tensor { return k.Full(value, in[0].Shape()) })
	}
	if plain, ok := strings.CutPrefix(name, "broadcast_"); ok {
		return broadcasting(op, plain)
	}
	if loopOf(op, name) == nil {
		return nil
	}
	return elementwise(op, name)
}

func scalarOf(a ir.Attr, dtype tensor.DType) *tensor.Tensor {
	t := tensor.New(dtype)
	switch a := a.(type) {
	case *ir.FloatAttr:
		t.SetFloat(0, a.Value())
	case *ir.IntAttr:
		t.SetInt(0, a.Value())
	case *ir.BoolAttr:
		if a.Value() {
			t.SetInt(0, 1)
		}
	default:
		kernel.Failf("cannot run: its value must be an integer or a float")
	}
	return t
}

// broadcasting expands the operands to one shape as NumPy does, or by broadcast_dimensions, and applies an elementwise op.
func broadcasting(op ir.Op, name string) action {
	loop, dtype := loopOf(op, name), expressed(op.Result(0))
	if loop == nil {
		return nil
	}
	explicit := ir.AttrOf[*ir.DenseArrayAttr](op, "broadcast_dimensions").Values()
	return single(func(k *kernel.Env, in tensors) *tensor.Tensor {
		return k.Map(loop, dtype, k.BroadcastAll(in, explicit)...)
	})
}
