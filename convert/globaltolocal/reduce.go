package globaltolocal

import (
	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// reductionPatterns localize the reductions that need more than new types.
func (l *localizer) reductionPatterns() []convert.Pattern {
	return []convert.Pattern{on("reduce", l.reduce), on("convolution", l.convolution)}
}

// reduce starts each partial result from the identity, and combines any other
// initial value into it afterwards, once. The reduce cannot be left to do that, as
// XLA drops the initial values of a variadic one whose tile has a single element.
func (l *localizer) reduce(rw *convert.Rewriter, op stablehlo.ReduceOp) {
	b, n := rw.Builder, op.NumResults()
	rw.Retype(op.Op)
	for i, partial := range l.partials[op.Op] {
		init, result := op.Operand(n+i), op.Result(i)
		if partial.By.IsIdentity(init) {
			continue
		}
		b.At = ir.Before(op.Op)
		op.SetOperand(n+i, local.Identity(b, partial.By, init.Tensor()))
		b.At = ir.After(op.Op)
		once := l.device(rw, l.operand(rw, op.Op, 0)).Once(asElem(b, init, result), partial.Axes, partial.By)
		supersede(result, local.Combine(b, partial.By, result, local.Splat(b, once, result.Tensor().Shape())))
	}
}

// asElem converts x to the element type of a result, which a body may have promoted.
func asElem(b *ir.Builder, x, result ir.Value) ir.Value {
	if elem := result.Tensor().Elem(); x.Tensor().Elem() != elem {
		return stablehlo.Convert(b, x, elem)
	}
	return x
}

// convolution leaves each device the groups of its tile. Groups are major in the
// kernel's output features, so a device has a share of them or a part of one.
func (l *localizer) convolution(rw *convert.Rewriter, op stablehlo.ConvolutionOp) {
	if kernel := l.operand(rw, op.Op, 1); kernel.split {
		shards := kernel.mesh.Size(kernel.axes(int(op.DimensionNumbers().KernelOutputFeature)))
		op.SetFeatureGroupCount(max(op.FeatureGroupCount()/shards, 1))
		op.SetBatchGroupCount(max(op.BatchGroupCount()/shards, 1))
	}
	retypeBare(rw, op.Op)
}
