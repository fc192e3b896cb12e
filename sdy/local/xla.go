package local

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has what per-device code does only because XLA (jaxlib 0.10.2, on CPU) departs from
// the specification. Each fault has a program in testdata/xla that XLA gets wrong without its
// workaround. One more is avoided by the shape of a lowering: the order in which XLA breaks the ties
// of a select_and_scatter depends on the padding, so sdy/rule gives every shard the same op.

// XLAReduces reports whether XLA's collectives can apply the combiner. With any
// other, each device gathers the parts and combines them itself.
func (c Combiner) XLAReduces(elem ir.Type) bool {
	if _, isComplex := elem.(*ir.ComplexType); isComplex {
		return c == Sum
	}
	return c != Xor && (ir.IsBool(elem) || c != And && c != Or)
}

// xlaMisreadsGroups reports whether replica groups must list their devices. In groups that
// name axes, XLA disregards device_ids, and counts sub-axes from the other end.
func xlaMisreadsGroups(mesh *sdy.Mesh, axes []sdy.Axis) bool {
	return mesh.DeviceIDs() != nil || slices.ContainsFunc(axes, sdy.Axis.IsSub)
}

// CombineInitialValueAfter starts result i of a reduce, which is partial along axes, from the identity,
// and combines the initial value into it afterwards, once. The reduce cannot be left to do that
// on the first device, as XLA drops the initial value if a tile has a single element to reduce.
func (d Device) CombineInitialValueAfter(op stablehlo.ReduceOp, i int, axes []sdy.Axis, by Combiner) {
	b, operand, result := d.b, op.NumResults()+i, op.Result(i)
	init, users := op.Operand(operand), slices.Collect(result.Uses())
	b.At = ir.Before(op.Op)
	op.SetOperand(operand, Identity(b, by, init.Tensor()))
	b.At = ir.After(op.Op)
	once := d.Once(Promote(b, init, result.Tensor().Elem()), axes, by)
	combined := Combine(b, by, result, Splat(b, once, result.Tensor().Shape()))
	for _, use := range users {
		use.Op.SetOperand(use.Index, combined)
	}
}

// CountsInitialValues reports whether op's combiners may give another result if they meet an initial
// value once more. XLA skips padding, where StableHLO reads that value, so no halo may spell it out.
func CountsInitialValues(op stablehlo.ReduceWindowOp) bool {
	for i, by := range BodyCombiners(op.Body()) {
		if init := op.Operand(op.NumResults() + i); !by.On(init.Tensor().Elem()).Idempotent() && !by.IsIdentity(init) {
			return true
		}
	}
	return false
}

// SliceNegativePadding cuts off a convolution's input what its negative padding drops. With that padding XLA
// reads beyond the input for some shapes, so it may get a tile wrong although it gets the whole right.
func SliceNegativePadding(op stablehlo.ConvolutionOp) {
	t, padding := op.Lhs().Tensor(), slices.Clone(op.Padding())
	if !t.Static() || !slices.ContainsFunc(padding, func(p [2]int64) bool { return min(p[0], p[1]) < 0 }) {
		return
	}
	starts, limits := make([]int64, t.Rank()), slices.Clone(t.Shape())
	for i, d := range op.DimensionNumbers().InputSpatial {
		step, p := op.LhsDilation()[i], &padding[i]
		front, back := (max(-p[0], 0)+step-1)/step, (max(-p[1], 0)+step-1)/step
		if front+back < limits[d] { // or else no element is left to pad
			starts[d], limits[d], p[0], p[1] = front, limits[d]-back, p[0]+front*step, p[1]+back*step
		}
	}
	b := ir.NewBuilder(ir.Before(op.Op), op.Loc())
	op.SetOperand(0, stablehlo.Slice(b, op.Lhs(), starts, limits, slices.Repeat([]int64{1}, t.Rank())))
	op.SetPadding(padding)
}

// xlaOnlyAttr marks the barriers of [SeparateSlices].
const xlaOnlyAttr = "sdy.xla_only"

// SeparateSlices puts a barrier between each of the program's own ops that index, and a dynamic_slice next to it that
// cuts out a tile. XLA merges a dynamic_slice of a dynamic_slice by adding their starts, which is wrong if either is
// out of range. It also reads through a dynamic_slice for an update, and for a gather or a scatter of one index vector.
func SeparateSlices(own []ir.Op) {
	isOwn := map[ir.Op]bool{}
	for _, op := range own {
		isOwn[op] = true
	}
	cutsTile := func(op ir.Op) bool { return op.Name() == (stablehlo.DynamicSliceOp{}).OpName() && !isOwn[op] }
	barrier := func(v ir.Value) {
		b := ir.NewBuilder(ir.After(v.Def()), v.Def().Loc())
		kept := stablehlo.OptimizationBarrier(b, v)[0]
		kept.Def().SetAttr(xlaOnlyAttr, b.Context().UnitAttr())
		v.ReplaceUsesIf(kept, func(use ir.Use) bool { return use.Op != kept.Def() })
	}
	for _, op := range own {
		if !op.Valid() || hasManyIndexVectors(op) {
			continue
		}
		if cutsTile(op.Operand(0).Def()) {
			barrier(op.Operand(0))
		}
		if name := op.Name(); name != (stablehlo.DynamicSliceOp{}).OpName() && name != (stablehlo.GatherOp{}).OpName() {
			continue
		}
		for use := range op.Result(0).Uses() {
			if use.Index == 0 && cutsTile(use.Op) {
				barrier(op.Result(0))
				break
			}
		}
	}
}

func hasManyIndexVectors(op ir.Op) bool {
	var shape []int64
	var vectorDim int64
	if gather, ok := ir.As[stablehlo.GatherOp](op); ok {
		shape, vectorDim = gather.StartIndices().Tensor().Shape(), gather.DimensionNumbers().IndexVectorDim
	} else if scatter, ok := ir.As[stablehlo.ScatterOp](op); ok {
		shape, vectorDim = scatter.ScatterIndices().Tensor().Shape(), scatter.ScatterDimensionNumbers().IndexVectorDim
	}
	for d, size := range shape {
		if size != 1 && int64(d) != vectorDim {
			return true
		}
	}
	return false
}

// SettleBarriers takes the mark off the barriers that [SeparateSlices] added or, unless the module is for XLA, removes them.
func SettleBarriers(m *ir.Module, forXLA bool) {
	for op := range m.Op().Walk() {
		switch {
		case op.Attrs().Get(xlaOnlyAttr) == nil:
		case forXLA || op.Name() != (stablehlo.OptimizationBarrierOp{}).OpName():
			op.SetAttr(xlaOnlyAttr, nil)
		default:
			op.ReplaceWith(op.Operands()...)
		}
	}
}
