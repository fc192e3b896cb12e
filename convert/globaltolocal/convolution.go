package globaltolocal

import (
	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

func (l *localizer) convolutionPatterns() []convert.Pattern {
	return []convert.Pattern{on("convolution", l.convolution)}
}

// convolution leaves each device the groups of its tile. Groups are major in the
// kernel's output features, so a device has a share of them or a part of one.
func (l *localizer) convolution(rw *convert.Rewriter, op stablehlo.ConvolutionOp) {
	if kernel := l.operand(rw, op.Op, 1); kernel.split {
		shards := kernel.Mesh().Size(kernel.Axes(int(op.DimensionNumbers().KernelOutputFeature)))
		op.SetFeatureGroupCount(max(op.FeatureGroupCount()/shards, 1))
		op.SetBatchGroupCount(max(op.BatchGroupCount()/shards, 1))
	}
	retypeBare(rw, op.Op)
	if l.operand(rw, op.Op, 0).split || l.operand(rw, op.Op, 1).split {
		local.SliceNegativePadding(op)
	}
}
