package refine

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// meet returns t with the sizes that either type knows, and whether they agree on those. It keeps t's element type.
func meet(c *ir.Context, t, other ir.Type) (ir.Type, bool) {
	switch t := t.(type) {
	case *ir.TensorType:
		o, ok := other.(*ir.TensorType)
		switch {
		case !ok || !spec.ShapesMatch(t, o):
			return t, false
		case t.Static() || !o.Ranked():
			return t, true
		case !t.Ranked():
			return o.WithElem(t.Elem()), true
		}
		dims := spec.Dims(t)
		for d := range dims {
			dims[d], _ = dims[d].Merge(spec.DimOf(o, d))
		}
		merged := spec.TensorOf(c, dims, t.Elem())
		if _, bounded := t.Encoding().(*stablehlo.BoundsAttr); !bounded && t.Encoding() != nil {
			merged = merged.WithEncoding(t.Encoding())
		}
		return merged, true
	case *ir.TupleType:
		o, ok := other.(*ir.TupleType)
		if !ok || len(o.Elems()) != len(t.Elems()) {
			return t, false
		}
		elems := slices.Clone(t.Elems())
		for i := 0; ok && i < len(elems); i++ {
			elems[i], ok = meet(c, elems[i], o.Elems()[i])
		}
		return c.TupleType(elems), ok
	}
	return t, t == other
}

func isDynamic(t ir.Type) bool {
	switch t := t.(type) {
	case *ir.TensorType:
		return !t.Static()
	case *ir.TupleType:
		return slices.ContainsFunc(t.Elems(), isDynamic)
	}
	return false
}

// setResults adds to the types of op's results what types say. A nil type says nothing.
func setResults(op ir.Op, types []ir.Type) error {
	for i, t := range types[:min(len(types), op.NumResults())] {
		if t == nil {
			continue
		}
		merged, ok := meet(op.Context(), op.Result(i).Type(), t)
		if !ok {
			return op.Errorf("with these sizes, result %d is a %s, but the program says %s", i, t, op.Result(i).Type())
		}
		op.Result(i).SetType(merged)
	}
	return nil
}

// infer refines the results of op from its operands and regions.
func (r *refiner) infer(op ir.Op) error {
	if !slices.ContainsFunc(op.ResultTypes(), isDynamic) {
		return nil
	}
	var types []ir.Type
	switch def, body := op.Def(), r.bodiesOf(op); {
	case body != nil:
		types = spec.Yields(op.Region(0))
		for i := range types {
			types[i] = mapSizes(types[i], func(d int, size int64) int64 { return size * body.Shards(op, ir.Param{Result: true, Index: i}, d) })
		}
	case op.Is(ir.SameTypes) && op.NumOperands() > 0:
		types = slices.Repeat(op.OperandTypes()[:1], op.NumResults())
	case def.Infer != nil:
		// Inference trusts the op's other rules.
		if err := op.Verify(); err != nil {
			return err
		}
		var err error
		if types, err = def.Infer(op); err != nil {
			return op.Errorf("%w", err)
		}
	default:
		types = uninferred(op)
	}
	return setResults(op, types)
}

// mapSizes changes the static sizes of t, if it is a ranked tensor.
func mapSizes(t ir.Type, f func(d int, size int64) int64) ir.Type {
	tensor, ok := t.(*ir.TensorType)
	if !ok || !tensor.Ranked() {
		return t
	}
	shape := slices.Clone(tensor.Shape())
	for d, size := range shape {
		if size != ir.Dynamic {
			shape[d] = f(d, size)
		}
	}
	return tensor.WithEncoding(nil).WithShape(shape)
}

// uninferred gives the shapes of the ops whose rows leave their result types to be written.
func uninferred(op ir.Op) []ir.Type {
	switch op.Name() {
	case "stablehlo.convert", "stablehlo.uniform_quantize":
		return op.OperandTypes()
	case "stablehlo.bitcast_convert": // only a last dimension comes or goes, and it is static
		result := op.Result(0).Tensor()
		shape := slices.Clone(result.Shape())
		copy(shape, op.Operand(0).Tensor().Shape())
		return []ir.Type{result.WithShape(shape)}
	case "stablehlo.dynamic_broadcast_in_dim", "stablehlo.dynamic_iota", "stablehlo.dynamic_reshape":
		return []ir.Type{shaped(op.Result(0), op.Operand(op.NumOperands()-1))}
	case "stablehlo.all_gather":
		gather := stablehlo.AllGatherOp{Op: op}
		n := groupSize(gather.ReplicaGroups(), gather.ChannelHandle(), gather.UseGlobalDeviceIDs())
		return resized(op, gather.AllGatherDim(), n, func(size int64) int64 { return size * n })
	case "stablehlo.reduce_scatter":
		scatter := stablehlo.ReduceScatterOp{Op: op}
		n := groupSize(scatter.ReplicaGroups(), scatter.ChannelHandle(), scatter.UseGlobalDeviceIDs())
		return resized(op, scatter.ScatterDimension(), n, func(size int64) int64 { return size / n })
	case "stablehlo.custom_call":
		return customResults(stablehlo.CustomCallOp{Op: op})
	}
	return nil
}

// shaped returns the type of v with the shape that a value holds, or nil if that is unknown or no shape.
func shaped(v, shape ir.Value) ir.Type {
	sizes := ints(shape)
	if sizes == nil || v.Tensor() == nil {
		return nil
	}
	t, err := v.Module().Context().CheckedTensorType(sizes, v.Tensor().Elem(), nil, true)
	if err != nil {
		return nil
	}
	return t
}

// groupSize is 0 if the op alone does not tell.
func groupSize(groups stablehlo.ReplicaGroups, channel stablehlo.Channel, globalIDs bool) int64 {
	if len(groups.IDs) == 0 || channel.Handle > 0 && !globalIDs {
		return 0
	}
	return int64(len(groups.IDs[0]))
}

// resized gives the results of a collective the shapes of its operands, but for one dimension.
func resized(op ir.Op, dim, group int64, resize func(int64) int64) []ir.Type {
	types := op.OperandTypes()
	for i, t := range types {
		types[i] = mapSizes(t, func(d int, size int64) int64 {
			if int64(d) != dim {
				return size
			} else if group == 0 {
				return ir.Dynamic
			}
			return resize(size)
		})
	}
	return types
}
