package globaltolocal

import (
	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// reductionPatterns localize the reductions that need more than new types.
func (l *localizer) reductionPatterns() []convert.Pattern {
	return []convert.Pattern{
		on("reduce", func(rw *convert.Rewriter, op stablehlo.ReduceOp) {
			l.countOnce(rw, op.Op, op.NumResults(), l.operand(rw, op.Op, 0))
			rw.Retype(op.Op)
		}),
		on("convolution", l.convolution),
	}
}

// countOnce keeps on one device only the operands, from first on, that each
// partial result of op starts from. spread is a tile on the op's mesh.
func (l *localizer) countOnce(rw *convert.Rewriter, op ir.Op, first int, spread *tile) {
	for i, partial := range l.partials[op] {
		if x := op.Operand(first + i); !partial.By.IsIdentity(x) {
			op.SetOperand(first+i, l.device(rw, spread).Once(x, partial.Axes, partial.By))
		}
	}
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
