package interp

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/chlo"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

func (c *compiler) chlo(op ir.Op, name string) action {
	if scan, ok := ir.As[chlo.ScanOp](op); ok {
		return c.scan(scan)
	}
	c.step.kind = pure
	return onRealValues(op, chloArithmetic(op, name))
}

func chloArithmetic(op ir.Op, name string) action {
	switch name {
	case "top_k":
		return topK(chlo.TopKOp{Op: op}.K())
	case "ragged_dot":
		dims, dtype := chlo.RaggedDotOp{Op: op}.RaggedDotDimensionNumbers(), expressed(op.Result(0))
		return single(func(k *kernel.Env, in tensors) *tensor.Tensor {
			return k.RaggedDot(in[0], in[1], in[2], kernel.DotDims(dims.DotDims), dims.LhsRagged[0], dims.RhsGroup, dtype)
		})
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

func (c *compiler) scan(op chlo.ScanOp) action {
	body, dim, reverse := c.region(op.Body()), op.Dimension(), op.IsReverse()
	inputs, outputs := len(op.Inputs()), op.NumResults()-len(op.Inits())
	return func(d *Device, in, out tensors) {
		steps := op.ScanDimSize()
		if inputs > 0 {
			steps = in[0].Shape()[dim]
		} else if size := op.Result(0).Tensor().Dim(int(dim)); size != ir.Dynamic {
			steps = size
		}
		allocate := func(i int, slice []int64) {
			out[i] = d.env.New(StorageOf(op.Result(i).Type()), slices.Insert(slices.Clone(slice), int(dim), steps)...)
		}
		args, results := slices.Clone(in), make(tensors, len(out))
		for step := range steps {
			at := step
			if reverse {
				at = steps - 1 - step
			}
			left := d.env.Left
			for i, t := range in[:inputs] {
				args[i] = d.env.Part(t, dim, at, steps).Reshape(slices.Delete(slices.Clone(t.Shape()), int(dim), int(dim)+1)...)
			}
			body.run(d, args, results)
			d.env.Left = left
			for i, t := range results[:outputs] {
				if step == 0 {
					allocate(i, t.Shape())
				}
				d.env.SetPart(out[i], t, dim, at)
			}
			copy(args[inputs:], results[outputs:])
		}
		for i, t := range out[:outputs] {
			if t == nil {
				allocate(i, op.Body().Entry().Last().Operand(i).Tensor().Shape())
			}
		}
		copy(out[outputs:], args[inputs:])
	}
}

func topK(n int64) action {
	return func(d *Device, in, out tensors) { out[0], out[1] = d.env.TopK(in[0], n) }
}
