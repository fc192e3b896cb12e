package legalize

import (
	"errors"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/chlo"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// raggedDot computes a dense product for every group and masks what lies outside
// it. Masks select, since a factor of 0 would let an infinity through as NaN.
func raggedDot(b *ir.Builder, generic ir.Op) ([]ir.Value, ir.Op, error) {
	op := chlo.RaggedDotOp{Op: generic}
	r := ragged{op, newFormula(b), op.RaggedDotDimensionNumbers()}
	var result ir.Value
	switch dim := r.dims.LhsRagged[0]; {
	case slices.Contains(r.dims.LhsBatching, dim): // groups of a batch are independent anyway
		result = r.dot(op.Result(0).Tensor(), op.Lhs(), op.Rhs(), r.dims.DotDims)
	case slices.ContainsFunc([]ir.Value{op.Lhs(), op.Rhs(), op.Result(0)}, func(v ir.Value) bool { return ir.ElementBytes(v.Tensor().Elem()) == 0 }):
		return nil, ir.Op{}, errors.New("cannot expand groups of quantized elements; dequantize them first")
	case slices.Contains(r.dims.LhsContracting, dim):
		result = r.contracting()
	default:
		result = r.free()
	}
	return []ir.Value{shard(result, shardingOf(op.Result(0)))}, result.Def(), nil
}

type ragged struct {
	op chlo.RaggedDotOp
	*formula
	dims chlo.RaggedDotDims
}

func (r ragged) dot(t *ir.TensorType, lhs, rhs ir.Value, dims stablehlo.DotDims) ir.Value {
	v := stablehlo.DotGeneral(r.b, t, lhs, rhs, dims)
	if precision := r.op.PrecisionConfig(); len(precision) > 0 && r.b.Err() == nil {
		stablehlo.DotGeneralOp{Op: v.Def()}.SetPrecisionConfig(precision)
	}
	return v
}

// contracting gives both operands a new first dimension, for the groups, and batches over it.
func (r ragged) contracting() ir.Value {
	shift := func(dims []int64) []int64 {
		shifted := slices.Clone(dims)
		for i := range shifted {
			shifted[i]++
		}
		return shifted
	}
	d := r.dims
	upToRagged := slices.Index(d.LhsContracting, d.LhsRagged[0]) + 1
	groups := func(v ir.Value, batching, contracting []int64) ir.Value {
		rank := v.Tensor().Rank()
		s := shardingAs(v, append([]int{unsplit}, upTo[int](rank)...))
		shape := append([]int64{r.op.Result(0).Tensor().Dim(0)}, v.Tensor().Shape()...)
		copies := shard(stablehlo.BroadcastInDim(r.b, v, shape, shift(upTo[int64](rank))), s)
		return r.mask(copies, 0, shift(slices.Concat(batching, contracting[:upToRagged])))
	}
	lhs, rhs := groups(r.op.Lhs(), d.LhsBatching, d.LhsContracting), groups(r.op.Rhs(), d.RhsBatching, d.RhsContracting)
	return r.dot(r.op.Result(0).Tensor(), lhs, rhs, stablehlo.DotDims{
		LhsBatching: append([]int64{0}, shift(d.LhsBatching)...), LhsContracting: shift(d.LhsContracting),
		RhsBatching: append([]int64{0}, shift(d.RhsBatching)...), RhsContracting: shift(d.RhsContracting),
	})
}

// free multiplies every row by every group's matrix, and keeps one product for each row.
func (r ragged) free() ir.Value {
	d, t, rhs := r.dims, r.op.Result(0).Tensor(), r.op.Rhs().Tensor()
	lhsFree := spec.Others(r.op.Lhs().Tensor().Rank(), d.LhsBatching, d.LhsContracting)
	group := len(d.LhsBatching) + len(lhsFree) + slices.Index(spec.Others(rhs.Rank(), d.RhsBatching, d.RhsContracting), d.RhsGroup[0])
	shape := slices.Insert(slices.Clone(t.Shape()), group, rhs.Dim(int(d.RhsGroup[0])))
	all := r.dot(t.WithShape(shape), r.op.Lhs(), r.op.Rhs(), d.DotDims)
	if r.b.Err() != nil {
		return all
	}
	shard(all, shardingAs(r.op.Result(0), slices.Insert(upTo[int](t.Rank()), group, unsplit)))
	kept := r.mask(all, int64(group), upTo[int64](len(d.LhsBatching)+slices.Index(lhsFree, d.LhsRagged[0])+1))
	zero := zeros(r.b, t.WithShape(nil))
	return stablehlo.Reduce(r.b, []ir.Value{kept}, []ir.Value{zero}, []int64{int64(group)}, stablehlo.Combiner(r.b, t.Elem(), stablehlo.Add))[0]
}

// mask zeroes the elements of v whose index along the last of leading lies outside
// the group that dimension group names. The others of leading are those for which
// group_sizes has dimensions, unless it is a vector.
func (r ragged) mask(v ir.Value, group int64, leading []int64) ir.Value {
	c, t, last := r.b.Context(), v.Tensor(), len(leading)-1
	placed := []int64{group}
	if r.op.GroupSizes().Tensor().Rank() > 1 {
		placed = append(slices.Clone(leading[:last]), group)
	}
	whole := stablehlo.ShardingsOf(c).PartialAs(v, nil)
	mark := func(x expr) expr { return r.of(shard(x.v, whole)) }
	spread := func(x expr) expr { return mark(r.of(stablehlo.BroadcastInDim(r.b, x.v, t.Shape(), placed))) }
	starts, ends := r.bounds()
	position := mark(r.of(stablehlo.Iota(r.b, t.WithElem(ends.elem()), leading[last])))
	inside := mark(mark(position.compare(stablehlo.GE, spread(starts))).and(mark(position.lt(spread(ends)))))
	return shard(inside.choose(r.of(v), r.of(shard(zeros(r.b, t), shardingOf(v)))).v, shardingOf(v))
}

// bounds returns where each group starts and ends.
func (r ragged) bounds() (starts, ends expr) {
	given := r.op.GroupSizes()
	t, s := given.Tensor(), shardingOf(given)
	sizes := r.of(given)
	if index := r.b.Context().IntType(64); t.Elem() != index { // the sums may not fit the type of the sizes
		sizes = r.of(shard(sizes.as(index).v, s))
	}
	window, padding := slices.Repeat([]int64{1}, t.Rank()), make([][2]int64, t.Rank())
	window[t.Rank()-1] = max(t.Dim(t.Rank()-1), 1)
	padding[t.Rank()-1][0] = window[t.Rank()-1] - 1
	zero, add := zeros(r.b, sizes.v.Tensor().WithShape(nil)), stablehlo.Combiner(r.b, sizes.elem(), stablehlo.Add)
	ends = r.of(shard(stablehlo.ReduceWindow(r.b, []ir.Value{sizes.v}, []ir.Value{zero}, window, nil, nil, nil, padding, add)[0], s))
	return r.of(shard(ends.sub(sizes).v, s)), ends
}
