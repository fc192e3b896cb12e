package refine

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// staticForm inserts, before a dynamic op whose shape operands are known, the static op that does
// the same. It returns the zero Op if there is none.
func staticForm(op ir.Op) (ir.Op, error) {
	b := ir.NewBuilder(ir.Before(op), op.Loc())
	var made ir.Op
	if call, ok := ir.As[stablehlo.CustomCallOp](op); ok {
		made = staticCall(b, call)
	} else {
		made = staticOp(b, op)
	}
	if err := b.Err(); err != nil || !made.Valid() {
		return ir.Op{}, err
	}
	made.SetAttrs(op.Context().DictAttr(slices.Concat(op.Attrs().With(shapeOperandsAttr, nil).With("rng_algorithm", nil).Entries(), made.Attrs().Entries())))
	if err := made.Verify(); err != nil {
		return ir.Op{}, err
	}
	// What the program says of the results must hold too.
	if err := setResults(op, made.ResultTypes()); err != nil {
		return ir.Op{}, err
	}
	for i, t := range op.ResultTypes() {
		made.Result(i).SetType(t)
	}
	return made, nil
}

// lists returns the elements of each value, or nil unless all are known.
func lists(values []ir.Value) [][]int64 {
	all := make([][]int64, len(values))
	for i, v := range values {
		if all[i] = ints(v); all[i] == nil {
			return nil
		}
	}
	return all
}

func pairs(flat []int64) (list [][2]int64) {
	for ; len(flat) >= 2; flat = flat[2:] {
		list = append(list, [2]int64(flat))
	}
	return list
}

func staticOp(b *ir.Builder, op ir.Op) ir.Op {
	// known returns the elements of the operands from the i-th on, if the input is static too.
	known := func(i int) [][]int64 {
		if !op.Operand(0).Tensor().Static() {
			return nil
		}
		return lists(op.Operands()[i:])
	}
	result := func(shape ir.Value) *ir.TensorType {
		t, _ := shaped(op.Result(0), shape).(*ir.TensorType)
		return t
	}
	// like makes the named op on op's first two operands, with its properties and one more.
	like := func(name, prop string, value ir.Attr, types []ir.Type) ir.Op {
		return b.Create(ir.OpState{
			Name: name, Operands: op.Operands()[:2], Types: types,
			Attrs: append(slices.Clone(op.Props().Entries()), ir.NamedAttr{Name: prop, Value: value}),
		})
	}
	switch op.Name() {
	case "stablehlo.dynamic_broadcast_in_dim":
		if t := result(op.Operand(1)); t != nil && known(1) != nil {
			dims := stablehlo.DynamicBroadcastInDimOp{Op: op}.BroadcastDimensions()
			return stablehlo.BroadcastInDim(b, op.Operand(0), t.Shape(), dims).Def()
		}
	case "stablehlo.dynamic_reshape":
		if t := result(op.Operand(1)); t != nil && known(1) != nil {
			return stablehlo.Reshape(b, op.Operand(0), t.Shape()).Def()
		}
	case "stablehlo.dynamic_iota":
		if t := result(op.Operand(0)); t != nil {
			return stablehlo.Iota(b, t, stablehlo.DynamicIotaOp{Op: op}.IotaDimension()).Def()
		}
	case "stablehlo.dynamic_pad":
		if n := known(2); n != nil {
			return stablehlo.Pad(b, op.Operand(0), op.Operand(1), n[0], n[1], n[2]).Def()
		}
	case "stablehlo.real_dynamic_slice":
		if n := known(1); n != nil {
			return stablehlo.Slice(b, op.Operand(0), n[0], n[1], n[2]).Def()
		}
		return dynamicSlice(b, stablehlo.RealDynamicSliceOp{Op: op})
	case "stablehlo.dynamic_gather":
		if n := known(2); n != nil {
			return like("stablehlo.gather", "slice_sizes", b.Context().I64ArrayAttr(n[0]), nil)
		}
	case "stablehlo.dynamic_conv":
		if n := known(2); n != nil {
			c := b.Context()
			padding, err := c.DenseInts(op.Operand(2).Tensor().WithElem(c.IntType(64)), n[0])
			if b.Fail(err); err == nil {
				return like("stablehlo.convolution", "padding", padding, nil)
			}
		}
	}
	return ir.Op{}
}

// dynamicSlice recognizes a slice of known sizes at an index that is not known: its limits are its starts plus a constant.
func dynamicSlice(b *ir.Builder, op stablehlo.RealDynamicSliceOp) ir.Op {
	sum, ok := ir.As[stablehlo.AddOp](op.LimitIndices().Def())
	strides := ints(op.Strides())
	if !ok || strides == nil || slices.ContainsFunc(strides, func(n int64) bool { return n != 1 }) || !op.Input().Tensor().Static() {
		return ir.Op{}
	}
	i := slices.Index(sum.Operands(), op.StartIndices())
	if i < 0 || ints(sum.Operand(1-i)) == nil {
		return ir.Op{}
	}
	var starts []ir.Value
	for d := range int64(len(strides)) {
		starts = append(starts, stablehlo.Reshape(b, stablehlo.Slice(b, op.StartIndices(), []int64{d}, []int64{d + 1}, []int64{1}), nil))
	}
	return stablehlo.DynamicSlice(b, op.Input(), starts, ints(sum.Operand(1-i))).Def()
}
