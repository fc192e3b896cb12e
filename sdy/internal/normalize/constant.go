package normalize

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// adoptConstant turns an arith.constant into a stablehlo.constant, if StableHLO has its type.
func adoptConstant(op ir.Op) {
	b := ir.NewBuilder(ir.Before(op), op.Loc())
	constant := b.Create(ir.OpState{Name: stablehlo.ConstantOp{}.OpName(), Types: op.ResultTypes(), Attrs: op.Props().Entries()})
	if constant.SetAttrs(op.Attrs()); b.Err() == nil && constant.Verify() == nil {
		op.ReplaceWith(constant.Result(0))
	} else {
		constant.Erase()
	}
}
