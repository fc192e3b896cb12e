package reshard

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
)

// padOp mends an op whose tensors have been retyped: the sizes in its attributes,
// the bounds of its indices, and the padding of what it reduces.
func (p *Partitioner) padOp(b *ir.Builder, u unevenJob) {
	op := u.op
	switch op.Name() {
	case stablehlo.PadOp{}.OpName():
		if u.identity {
			x := op.Operand(0)
			for d, high := range (stablehlo.PadOp{Op: op}).EdgePaddingHigh() {
				if high > 0 {
					x = p.mask(b, x, u.in[0], d, u.types[0].Dim(d), op.Operand(1))
				}
			}
			replaceSpelled(b, op, x)
		}
	case stablehlo.SliceOp{}.OpName():
		if slice := (stablehlo.SliceOp{Op: op}); u.identity {
			replaceSpelled(b, op, slice.Input())
		} else {
			slice.SetLimitIndices(u.grown(slice.LimitIndices(), 0))
			slice.SetStrides(u.where(slice.Strides(), 0, func(int) int64 { return 1 }))
		}
	case stablehlo.ConstantOp{}.OpName(), sdy.ConstantOp{}.OpName(), "chlo.constant":
		value, err := op.Context().DenseAttr(op.Result(0).Tensor(), ir.AttrOf[*ir.DenseAttr](op, "value").Bytes())
		if b.Fail(err); err == nil {
			op.SetAttr("value", value)
		}
	case stablehlo.BroadcastOp{}.OpName():
		broadcast := stablehlo.BroadcastOp{Op: op}
		broadcast.SetBroadcastSizes(shapeOf(op.Result(0))[:len(broadcast.BroadcastSizes())])
	case stablehlo.GetDimensionSizeOp{}.OpName():
		size := u.types[0].Dim(int(stablehlo.GetDimensionSizeOp{Op: op}.Dimension()))
		replaceSpelled(b, op, stablehlo.ConstantInts(b, op.Result(0).Tensor(), size))
	case stablehlo.DynamicSliceOp{}.OpName():
		u.clampStarts(b, 1, u.types[len(u.in)])
		stablehlo.DynamicSliceOp{Op: op}.SetSliceSizes(shapeOf(op.Result(0)))
	case stablehlo.DynamicUpdateSliceOp{}.OpName():
		u.clampStarts(b, 2, u.types[1])
	case stablehlo.GatherOp{}.OpName():
		p.padGather(b, u)
	case stablehlo.ScatterOp{}.OpName():
		// The padding of the indices is in no order. Its updates become identities.
		if scatter, n := (stablehlo.ScatterOp{Op: op}), len(u.out); u.types[n] != scatter.ScatterIndices().Tensor() {
			scatter.SetIndicesAreSorted(false)
			scatter.SetUniqueIndices(false)
			p.maskReduced(b, u, n+1)
		}
	default:
		p.maskReduced(b, u, 0)
	}
}

// replaceSpelled replaces op by a value in the same layout, whose sharding may be spelled otherwise.
func replaceSpelled(b *ir.Builder, op ir.Op, v ir.Value) {
	if s := sdy.ShardingOf(op.Result(0)); s != nil && s != sdy.ShardingOf(v) && feedsCollective(op.Result(0)) {
		v = sdy.Reshard(b, v, s)
	}
	op.ReplaceWith(v)
}

// where returns a copy of list, which has an entry for each dimension of tensor t, with others for those that are padded.
func (u unevenJob) where(list []int64, t int, entry func(dim int) int64) []int64 {
	list = slices.Clone(list)
	for d := range list {
		if u.uneven(t, d) {
			list[d] = entry(d)
		}
	}
	return list
}

// grown returns sizes in which those that span a dimension of operand i still do.
func (u unevenJob) grown(sizes []int64, i int) []int64 {
	return u.where(sizes, i, func(d int) int64 {
		if sizes[d] == u.types[i].Dim(d) {
			return shapeOf(u.op.Operand(i))[d]
		}
		return sizes[d]
	})
}

// maskReduced gives the padding of what the op reduces the identity of its combiner, from operand first on.
func (p *Partitioner) maskReduced(b *ir.Builder, u unevenJob, first int) {
	by := rule.Combiners(u.op)
	for i := first; i < len(u.in); i++ {
		for d, factors := range u.rule.Dims(i) {
			if u.uneven(i, d) && u.rule.Factor(factors[0]).Kind == sdy.Reduce {
				scalar := b.Context().TensorType(nil, u.types[i].Elem())
				identity := local.Identity(b, by[(i-first)%len(by)], scalar)
				u.op.SetOperand(i, p.mask(b, u.op.Operand(i), u.in[i], d, u.types[i].Dim(d), identity))
			}
		}
	}
}

// mask returns x, which has layout l, with the scalar fill from index size on along dim.
func (p *Partitioner) mask(b *ir.Builder, x ir.Value, l *layout, dim int, size int64, fill ir.Value) ir.Value {
	// On tiles, it makes no difference whether x is partial.
	return p.onTiles(b, []ir.Value{x, fill}, []*layout{l, nil}, []*ir.TensorType{x.Tensor()}, []*layout{l}, func(t tiles, args []ir.Value) []ir.Value {
		shape := shapeOf(args[0])
		real := local.Within(t.b, shape, dim, ir.Value{}, t.Offset(l.axes(dim), -shape[dim], size))
		return []ir.Value{stablehlo.Select(t.b, real, args[0], local.Splat(t.b, args[1], shape))}
	})[0]
}

// clampStarts keeps a window of the given type, whose starts are the operands from first on, off the padding of operand 0.
func (u unevenJob) clampStarts(b *ir.Builder, first int, window *ir.TensorType) {
	if u.types[0] == u.op.Operand(0).Tensor() {
		return
	}
	for d, size := range u.types[0].Shape() {
		start := local.Widen(b, u.op.Operand(first+d))
		if u.uneven(0, d) {
			start = stablehlo.Min(b, start, local.Int(b, size-window.Dim(d)))
		}
		u.op.SetOperand(first+d, start)
	}
}

// padGather clamps the indices against the real sizes of the table, where the op would now clamp against the padded ones.
func (p *Partitioner) padGather(b *ir.Builder, u unevenJob) {
	op := stablehlo.GatherOp{Op: u.op}
	dims, sizes := op.DimensionNumbers(), op.SliceSizes()
	if u.types[1] != op.StartIndices().Tensor() {
		op.SetIndicesAreSorted(false)
	}
	op.SetSliceSizes(u.where(sizes, 0, func(d int) int64 {
		if slices.Contains(dims.CollapsedSliceDims, int64(d)) || slices.Contains(dims.OperandBatchingDims, int64(d)) {
			return sizes[d]
		}
		return u.grown(sizes, 0)[d]
	}))
	bounds, needed := filled(len(dims.StartIndexMap), math.MaxInt64), false
	for i, d := range dims.StartIndexMap {
		if u.uneven(0, int(d)) {
			bounds[i], needed = u.types[0].Dim(int(d))-sizes[d], true
		}
	}
	if !needed {
		return
	}
	clamp := func(t tiles, args []ir.Value) []ir.Value {
		c, shape := b.Context(), shapeOf(args[0])
		line, along := []int64{int64(len(bounds))}, []int64{dims.IndexVectorDim}
		if len(bounds) == 1 {
			line, along = nil, nil
		}
		highest := stablehlo.ConstantInts(t.b, c.TensorType(line, c.IntType(64)), bounds...)
		return []ir.Value{stablehlo.Min(t.b, local.Widen(t.b, args[0]), stablehlo.BroadcastInDim(t.b, highest, shape, along))}
	}
	indices, l := []ir.Value{op.StartIndices()}, u.in[1:]
	if l[0] == nil {
		indices = clamp(tiles{b: b}, indices)
	} else {
		indices = p.onTiles(b, indices, l, []*ir.TensorType{indices[0].Tensor().WithElem(b.Context().IntType(64))}, l, clamp)
	}
	op.SetOperand(1, indices[0])
	op.SetIndicesAreSorted(false)
}
