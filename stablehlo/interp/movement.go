package interp

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// movement has the ops that move elements without reading them. A dynamic op
// shares the kernel of its static twin, with operands for some attributes.
func movement(_ *compiler, op ir.Op, name string) action {
	if f := mover(op, name); f != nil {
		return single(f)
	}
	return nil
}

func mover(op ir.Op, name string) func(k *kernel.Env, in tensors) *tensor.Tensor {
	ints := func(name string) []int64 { return ir.AttrOf[*ir.DenseArrayAttr](op, name).Values() }
	switch name {
	case "bitcast_convert":
		dtype := StorageOf(op.Result(0).Type())
		return func(k *kernel.Env, in tensors) *tensor.Tensor { return k.Bitcast(in[0], dtype) }
	case "broadcast":
		sizes := stablehlo.BroadcastOp{Op: op}.BroadcastSizes()
		return func(k *kernel.Env, in tensors) *tensor.Tensor {
			shape := slices.Concat(sizes, in[0].Shape())
			return k.Broadcast(in[0], shape, kernel.Others(len(shape))[len(sizes):])
		}
	case "broadcast_in_dim", "dynamic_broadcast_in_dim":
		dims, static := ints("broadcast_dimensions"), op.Result(0).Tensor().Shape()
		return func(k *kernel.Env, in tensors) *tensor.Tensor {
			shape := sizesOr(k, in, 1, static)
			if d := slices.Index(shape, ir.Dynamic); d >= 0 && slices.Contains(dims, int64(d)) {
				shape = slices.Clone(shape)
				shape[d] = in[0].Shape()[slices.Index(dims, int64(d))]
			}
			return k.Broadcast(in[0], shape, dims)
		}
	case "reshape", "dynamic_reshape":
		static := op.Result(0).Tensor().Shape()
		return func(k *kernel.Env, in tensors) *tensor.Tensor {
			shape := sizesOr(k, in, 1, static)
			if d := slices.Index(shape, ir.Dynamic); d >= 0 {
				shape = slices.Clone(shape)
				shape[d] = 1
				shape[d] = int64(in[0].Len()) / max(tensor.Count(shape), 1)
			}
			return kernel.Reshape(in[0], shape)
		}
	case "concatenate":
		dim := stablehlo.ConcatenateOp{Op: op}.Dimension()
		return func(k *kernel.Env, in tensors) *tensor.Tensor { return k.Concatenate(in, dim) }
	case "get_dimension_size":
		dim := stablehlo.GetDimensionSizeOp{Op: op}.Dimension()
		return func(_ *kernel.Env, in tensors) *tensor.Tensor { return tensor.Of([]int32{int32(in[0].Shape()[dim])}) }
	case "set_dimension_size":
		dim := stablehlo.SetDimensionSizeOp{Op: op}.Dimension()
		return func(k *kernel.Env, in tensors) *tensor.Tensor {
			low, high := make([]int64, in[0].Rank()), make([]int64, in[0].Rank())
			high[dim] = in[1].Int(0) - in[0].Shape()[dim]
			return k.Pad(in[0], tensor.New(in[0].DType()), low, high, low)
		}
	case "pad", "dynamic_pad":
		low, high, interior := ints("edge_padding_low"), ints("edge_padding_high"), ints("interior_padding")
		return func(k *kernel.Env, in tensors) *tensor.Tensor {
			return k.Pad(in[0], in[1], perDim(k, in, 2, low), perDim(k, in, 3, high), perDim(k, in, 4, interior))
		}
	case "slice", "real_dynamic_slice":
		start, limit, strides := ints("start_indices"), ints("limit_indices"), ints("strides")
		return func(k *kernel.Env, in tensors) *tensor.Tensor {
			return k.Slice(in[0], perDim(k, in, 1, start), perDim(k, in, 2, limit), perDim(k, in, 3, strides))
		}
	case "reverse":
		dims := stablehlo.ReverseOp{Op: op}.Dimensions()
		return func(k *kernel.Env, in tensors) *tensor.Tensor { return k.Reverse(in[0], dims) }
	case "transpose":
		perm := stablehlo.TransposeOp{Op: op}.Permutation()
		return func(k *kernel.Env, in tensors) *tensor.Tensor { return k.Transpose(in[0], perm) }
	case "dynamic_slice":
		sizes := stablehlo.DynamicSliceOp{Op: op}.SliceSizes()
		return func(k *kernel.Env, in tensors) *tensor.Tensor {
			return k.DynamicSlice(in[0], scalars(k, in[1:]), sizes)
		}
	case "dynamic_update_slice":
		return func(k *kernel.Env, in tensors) *tensor.Tensor {
			return k.DynamicUpdateSlice(in[0], in[1], scalars(k, in[2:]))
		}
	case "gather", "dynamic_gather":
		dims, sizes := stablehlo.GatherOp{Op: op}.DimensionNumbers(), ints("slice_sizes")
		x := kernel.Indexing{
			Window: dims.OffsetDims, Collapsed: dims.CollapsedSliceDims, OperandBatching: dims.OperandBatchingDims,
			IndexBatching: dims.StartIndicesBatchingDims, IndexMap: dims.StartIndexMap, VectorDim: dims.IndexVectorDim,
		}
		return func(k *kernel.Env, in tensors) *tensor.Tensor {
			return k.Gather(in[0], in[1], x, perDim(k, in, 2, sizes))
		}
	case "torch_index_select":
		v := stablehlo.TorchIndexSelectOp{Op: op}
		return func(k *kernel.Env, in tensors) *tensor.Tensor {
			return k.IndexSelect(in[0], in[1], v.Dim(), v.BatchDims())
		}
	}
	return nil
}

// sizesOr returns the elements of operand i, or static if the op has no such operand.
func sizesOr(k *kernel.Env, in tensors, i int, static []int64) []int64 {
	if i < len(in) {
		return k.Ints(in[i])
	}
	return static
}

// perDim is sizesOr for a list with an entry for each dimension of the first operand.
func perDim(k *kernel.Env, in tensors, i int, static []int64) []int64 {
	list := sizesOr(k, in, i, static)
	if len(list) != in[0].Rank() {
		kernel.Failf("operand %d has %d entries, but needs one for each dimension of a %s", i, len(list), in[0].TypeString())
	}
	return list
}

func scalars(k *kernel.Env, ts tensors) []int64 {
	values := make([]int64, len(ts))
	for i, t := range ts {
		values[i] = k.Ints(t)[0]
	}
	return values
}
