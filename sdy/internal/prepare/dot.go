package prepare

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// widenDot gives a dot the type that its algorithm accumulates in, and converts the result.
// Otherwise each device would round its part, and 80000 - 80000 in f16 would be NaN.
func widenDot(op ir.Op) {
	v := op.Result(0)
	wide, _ := stablehlo.DotGeneralOp{Op: op}.Algorithm().AccumulationType.(*ir.FloatType)
	if wide == nil {
		return
	}
	narrow, _ := v.Tensor().Elem().(*ir.FloatType)
	if narrow == nil || wide.Width() <= narrow.Width() || isWrittenPartial(v) {
		return
	}
	v.SetType(v.Tensor().WithElem(wide))
	rounded := stablehlo.Convert(ir.NewBuilder(ir.After(op), op.Loc()), v, narrow)
	sdy.SetSharding(rounded, sdy.ShardingOf(v))
	v.ReplaceUsesIf(rounded, func(use ir.Use) bool { return use.Op != rounded.Def() })
}
