package main

import (
	"context"

	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/ir"
	hlo "github.com/shardwright/shardwright/stablehlo"
)

// lower turns each dual number into two tensors, its value and its slope.
func lower(ctx context.Context, root ir.Op) error {
	types := convert.TypeConverter(func(t ir.Type, _ ir.Value) ([]ir.Type, error) {
		if number, ok := t.(*numberType); ok {
			return []ir.Type{number.part, number.part}, nil
		}
		return nil, nil
	})
	return convert.Full(ctx, root, convert.Conversion{
		Target: convert.Target{"dual": convert.Illegal, "": types.Legal},
		Types:  types,
		Patterns: append(convert.FuncPatterns(),
			expand("dual.variable", lowerVariable),
			expand("dual.mul", lowerMul),
			expand("dual.apply", lowerApply),
			expand("dual.value", func(_ *ir.Builder, _ ir.Op, x []ir.Value) []ir.Value { return x[:1] }),
			expand("dual.slope", func(_ *ir.Builder, _ ir.Op, x []ir.Value) []ir.Value { return x[1:] }),
			convert.On("repeat", lowerRepeat),
		),
	})
}

// expand returns a pattern that replaces an op's result by what build makes of its converted operands.
func expand(name string, build func(b *ir.Builder, op ir.Op, x []ir.Value) []ir.Value) convert.Pattern {
	return convert.Pattern{Name: name, Op: name, Rewrite: func(rw *convert.Rewriter, op ir.Op) error {
		rw.ReplaceGroups(op, build(rw.Builder, op, rw.Operands(op)))
		return nil
	}}
}

func lowerVariable(b *ir.Builder, _ ir.Op, x []ir.Value) []ir.Value {
	return []ir.Value{x[0], hlo.ConstantFloats(b, x[0].Tensor(), 1)}
}

func lowerMul(b *ir.Builder, _ ir.Op, x []ir.Value) []ir.Value {
	u, du, v, dv := x[0], x[1], x[2], x[3]
	return []ir.Value{hlo.Mul(b, u, v), hlo.Add(b, hlo.Mul(b, du, v), hlo.Mul(b, u, dv))}
}

func lowerApply(b *ir.Builder, op ir.Op, x []ir.Value) []ir.Value {
	function, derivative := hlo.Exp, hlo.Exp
	if ir.AttrOf[*functionAttr](op, "function").name == "sin" {
		function, derivative = hlo.Sine, hlo.Cosine
	}
	return []ir.Value{function(b, x[0]), hlo.Mul(b, derivative(b, x[0]), x[1])}
}

// lowerRepeat moves the body into a while loop that carries value, slope and a count.
// The driver converts the ops in the body afterwards.
func lowerRepeat(rw *convert.Rewriter, loop repeatOp) error {
	scalar := rw.Context().TensorType(nil, rw.Context().IntType(64))
	start := append(rw.Operands(loop.Op), hlo.ConstantInts(rw.Builder, scalar, 0))

	body, yield := loop.body(), loop.body().Last()
	rw.RetypeArgs(body)
	next, end := rw.Operands(yield), rw.In(body)
	count := hlo.Add(end, body.AddArg(scalar, loop.Loc()), hlo.ConstantInts(end, scalar, 1))
	hlo.Return(end, append(next, count)...)
	yield.Erase()

	cond := hlo.Region(rw.Builder, body.ArgTypes(), func(b *ir.Builder, state []ir.Value) []ir.Value {
		return []ir.Value{hlo.Compare(b, state[2], hlo.ConstantInts(b, scalar, loop.times()), hlo.LT, hlo.CompareDefault)}
	})
	rw.ReplaceGroups(loop.Op, hlo.While(rw.Builder, start, cond, loop.Region(0))[:2])
	return nil
}
