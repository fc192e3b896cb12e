package globaltolocal

import (
	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// sourcePatterns localize the ops that make elements out of no others.
func (l *localizer) sourcePatterns() []convert.Pattern {
	return []convert.Pattern{
		{Name: "constant", Op: sdy.ConstantOp{}.OpName(), Rewrite: l.constant},
		{Name: "constant", Op: stablehlo.ConstantOp{}.OpName(), Rewrite: l.constant},
		{Name: "constant", Op: "chlo.constant", Rewrite: l.constant},
		on("iota", l.iota),
		on("dimension-size", l.dimensionSize),
		on("rng", func(rw *convert.Rewriter, op stablehlo.RngOp) { l.keepTile(rw, op.Op, 0) }),
		on("rng-bits", func(rw *convert.Rewriter, op stablehlo.RngBitGeneratorOp) { l.keepTile(rw, op.Op, 1) }),
	}
}

func (l *localizer) constant(rw *convert.Rewriter, op ir.Op) error {
	t, value := l.result(op, 0), op.Attr("value")
	if !t.split && op.Name() != (sdy.ConstantOp{}).OpName() {
		return nil
	}
	typ := t.global
	if dense, ok := value.(*ir.DenseAttr); ok && t.split && dense.Splat() {
		small, err := rw.Context().DenseAttr(dense.Type().WithShape(t.local.Shape()), dense.Bytes())
		rw.Fail(err)
		value, typ = small, t.local
	}
	x := rw.Create(ir.OpState{Name: stablehlo.ConstantOp{}.OpName(), Types: []ir.Type{typ}, Attrs: []ir.NamedAttr{{Name: "value", Value: value}}}).Result(0)
	if typ != t.local {
		x = l.device(rw, t).Slice(x, t.Dims(t.global.Rank()))
	}
	rw.Replace(op, x)
	return nil
}

// keepTile leaves op to compute all of result i on every device, which then keeps its tile.
func (l *localizer) keepTile(rw *convert.Rewriter, op ir.Op, i int) {
	t, all := l.result(op, i), op.Result(i)
	if !t.split {
		rw.Fail(l.retype(rw, op))
		return
	}
	op.SetAttr(sdy.ShardingAttr, nil)
	rw.At = ir.After(op)
	supersede(all, l.device(rw, t).Slice(all, t.Dims(t.global.Rank())))
}

func (l *localizer) iota(rw *convert.Rewriter, op stablehlo.IotaOp) {
	b, t, d := rw.Builder, l.result(op.Op, 0), int(op.IotaDimension())
	if len(t.Axes(d)) == 0 {
		retypeBare(rw, op.Op)
		return
	}
	// Count in integers where the element type would round twice.
	counting := t.local
	switch elem := t.local.Elem().(type) {
	case *ir.IntType:
	case *ir.FloatType:
		if elem.Width() < 16 || t.global.Dim(d) > 1<<elem.Precision() {
			counting = counting.WithElem(b.Context().IntType(64))
		}
	case *ir.ComplexType:
		counting = counting.WithElem(b.Context().IntType(64))
	default:
		l.keepTile(rw, op.Op, 0)
		return
	}
	x := stablehlo.Iota(b, counting, int64(d))
	offset := stablehlo.Convert(b, l.device(rw, t).Offset(t.Axes(d), t.local.Dim(d), 0), counting.Elem())
	if x = stablehlo.Add(b, x, local.Splat(b, offset, counting.Shape())); counting != t.local {
		x = stablehlo.Convert(b, x, t.local.Elem())
	}
	rw.Replace(op.Op, x)
}

func (l *localizer) dimensionSize(rw *convert.Rewriter, op stablehlo.GetDimensionSizeOp) {
	if t, d := l.operand(rw, op.Op, 0), int(op.Dimension()); len(t.Axes(d)) > 0 {
		rw.Replace(op.Op, stablehlo.ConstantInts(rw.Builder, op.Result(0).Tensor(), t.global.Dim(d)))
	}
}
