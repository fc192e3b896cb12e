package globaltolocal

import (
	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

func (l *localizer) reducePatterns() []convert.Pattern {
	return []convert.Pattern{on("reduce", l.reduce)}
}

// reduce starts each partial result from the identity, and combines any other
// initial value into it afterwards, once. The reduce cannot be left to do that, as
// XLA drops the initial values of a variadic one whose tile has a single element.
func (l *localizer) reduce(rw *convert.Rewriter, op stablehlo.ReduceOp) {
	b, n := rw.Builder, op.NumResults()
	rw.Retype(op.Op)
	for i, partial := range l.proof(op.Op).Partials {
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
