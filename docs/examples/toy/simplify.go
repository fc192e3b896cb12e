package main

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

func simplifications() []rewrite.Pattern {
	return []rewrite.Pattern{
		{Name: "value-of-variable", Op: "dual.value", Rewrite: valueOfVariable},
		rewrite.On("drop-idle-loop", dropIdleLoop),
	}
}

func valueOfVariable(rw *rewrite.Rewriter, op ir.Op) error {
	variable := op.Operand(0).Def()
	if variable.Name() != "dual.variable" {
		return rewrite.NoMatch
	}
	rw.Replace(op, variable.Operand(0))
	return nil
}

// dropIdleLoop removes a loop that never runs, or whose body changes nothing.
func dropIdleLoop(rw *rewrite.Rewriter, loop repeatOp) error {
	body := loop.body()
	if loop.times() > 0 && (body.Last().Operand(0) != body.Arg(0) || loop.HasEffects()) {
		return rewrite.NoMatch // decide first: nothing has been changed yet
	}
	rw.Replace(loop.Op, loop.Operand(0))
	return nil
}
