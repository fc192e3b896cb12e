package globaltolocal

import (
	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/stablehlo"
)

func (l *localizer) reducePatterns() []convert.Pattern {
	return []convert.Pattern{on("reduce", l.reduce)}
}

// reduce counts an initial value that is not the identity once, however many devices have a part.
func (l *localizer) reduce(rw *convert.Rewriter, op stablehlo.ReduceOp) {
	rw.Retype(op.Op)
	for i, partial := range l.proof(op.Op).Partials {
		if !partial.By.IsIdentity(op.Operand(op.NumResults() + i)) {
			l.device(rw, l.operand(rw, op.Op, 0)).CombineInitialValueAfter(op, i, partial.Axes, partial.By)
		}
	}
}
