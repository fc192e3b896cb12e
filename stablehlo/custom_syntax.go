package stablehlo

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

func parseAfterAll(p *ir.Parser, s *ir.OpState) {
	refs := p.Operands(nil)
	p.AttrDict(s)
	p.Expect(":")
	var inputs []ir.Type
	if p.Peek("(") {
		inputs, s.Types = p.FuncType(nil, []ir.Type{})
	} else {
		s.Types = []ir.Type{p.Type()}
		inputs = slices.Repeat(s.Types, len(refs))
	}
	p.AddOperands(s, refs, inputs)
}

func printAfterAll(p *ir.Printer, op ir.Op) {
	p.Text(" ").Operands(op, 0, op.NumOperands()).AttrDict(op).Text(" : ").Type(op.Result(0).Type())
}

func parseBarrier(p *ir.Parser, s *ir.OpState) {
	if p.AttrDict(s); p.Accept("(") {
		p.Expect(")")
		return
	}
	refs := p.Operands(nil)
	p.Expect(":")
	s.Types = p.Types()
	p.AddOperands(s, refs, s.Types)
}

func printBarrier(p *ir.Printer, op ir.Op) {
	if p.AttrDict(op); op.NumOperands() == 0 {
		p.Text("()")
		return
	}
	p.Text(" ").Operands(op, 0, op.NumOperands()).Text(" : ").Types(op.OperandTypes())
}

// parseConstant also reads the generic form without its quotes, which a quantized constant is printed in.
func parseConstant(p *ir.Parser, s *ir.OpState) {
	if !p.Accept("(") {
		p.AttrDict(s)
		pos, value := p.Pos(), p.Attr()
		typed, ok := value.(interface{ Type() *ir.TensorType })
		if !ok {
			p.FailAt(pos, "expected the elements of a tensor, such as dense<1.0> : tensor<f32>")
		}
		s.Set("value", value)
		s.SetTypes(typed.Type())
		return
	}
	if p.Expect(")"); p.Accept("<") {
		p.AttrDict(s)
		p.Expect(">")
	}
	p.AttrDict(s)
	p.Expect(":", "(", ")", "->")
	s.Types = []ir.Type{p.Type()}
}

func printConstant(p *ir.Printer, op ir.Op) {
	value := ConstantOp{op}.Value()
	if value.(interface{ Type() *ir.TensorType }).Type() == op.Result(0).Type() {
		p.AttrDict(op, "value").Text(" ").Attr(value)
	} else {
		p.Text("() <{value = ").Attr(value).Text("}>").AttrDict(op, "value").Text(" : ").Signature(op)
	}
}

func constantName(op ir.Op, _ int) string {
	if t := op.Result(0).Tensor(); t != nil && is[*ir.IntType](t.Elem()) {
		return "c"
	}
	return "cst"
}

func parseWhile(p *ir.Parser, s *ir.OpState) {
	var args []ir.Argument
	var refs []ir.OperandRef
	p.List("(", ")", func() {
		args = append(args, p.ArgumentName())
		p.Expect("=")
		refs = append(refs, p.Operand())
	})
	if s.Types = []ir.Type{}; len(refs) > 0 {
		p.Expect(":")
		s.Types = p.Types()
	}
	p.AddOperands(s, refs, s.Types)
	for i := range args {
		args[i].Type = s.Types[i]
	}
	p.KeywordAttrDict(s)
	p.Expect("cond")
	cond := p.Region(args)
	p.Expect("do")
	s.Regions = []ir.Region{cond, p.Region(args)}
}

func printWhile(p *ir.Printer, op ir.Op) {
	loop := WhileOp{op}
	p.Text("(")
	for i, arg := range loop.Body().Entry().Args() {
		p.Comma(i).Value(arg).Text(" = ").Value(op.Operand(i))
	}
	if p.Text(")"); op.NumOperands() > 0 {
		p.Text(" : ").Types(op.OperandTypes())
	}
	p.KeywordAttrDict(op).Newline().Text("cond ").Region(loop.Cond(), false).Text(" do ").Region(loop.Body(), false)
}

func parseReduce(p *ir.Parser, s *ir.OpState) {
	var inputs, inits []ir.OperandRef
	for more := true; more; more = p.Accept(",") {
		p.Expect("(")
		inputs = append(inputs, p.Operand())
		p.Expect("init", ":")
		inits = append(inits, p.Operand())
		p.Expect(")")
	}
	var applied string
	if p.Accept("applies") {
		pos := p.Pos()
		if applied = p.Keyword(); !isCompactReducer(p.Context().Registry().Def(applied)) || len(inputs) != 1 {
			p.FailAt(pos, "\"applies\" takes one input and a commutative binary op of stablehlo; write a reducer region for %s", applied)
		}
	}
	p.Expect("across", "dimensions", "=")
	s.Set("dimensions", p.Context().I64ArrayAttr(p.Ints()))
	p.AttrDict(s)
	p.Expect(":")
	pos := p.Pos()
	var types []ir.Type
	types, s.Types = p.FuncType(nil, []ir.Type{})
	p.AddOperands(s, append(inputs, inits...), types)
	if applied == "" {
		s.Regions = []ir.Region{parseReducer(p)}
		return
	}
	input, ok := types[0].(*ir.TensorType)
	if !ok {
		p.FailAt(pos, "the input of a reduce must be a tensor, not %s", types[0])
	}
	body, scalar := p.Module().NewRegion(), p.Context().TensorType(nil, input.Elem())
	block := body.AddBlock(nil)
	args := []ir.Value{block.AddArg(scalar, p.OpLoc()), block.AddArg(scalar, p.OpLoc())}
	b := ir.NewBuilder(ir.AtEnd(block), p.OpLoc())
	Return(b, b.Create(ir.OpState{Name: applied, Operands: args, Types: []ir.Type{scalar}}).Result(0))
	s.Regions = []ir.Region{body}
}

// parseReducer reads a region whose arguments come in pairs, one for each input.
func parseReducer(p *ir.Parser) ir.Region {
	var left, right []ir.Argument
	for p.Expect("reducer"); p.Accept("("); p.Expect(")") {
		left = append(left, p.Argument())
		p.Expect(",")
		right = append(right, p.Argument())
	}
	return p.Region(append(left, right...))
}

func isCompactReducer(def *ir.OpDef) bool {
	return def != nil && def.Traits&ir.Commutative != 0 && strings.HasPrefix(def.Name, "stablehlo.")
}

// compactReducer returns the op that "applies" can name in place of the body, or the zero Op.
func (op ReduceOp) compactReducer() ir.Op {
	block := op.Body().Entry()
	inner, end := block.First(), block.Last()
	if op.NumOperands() != 2 || inner.Next() != end || !isCompactReducer(inner.Def()) || end.Name() != (ReturnOp{}).OpName() ||
		inner.Operand(0) != block.Arg(0) || inner.Operand(1) != block.Arg(1) || end.Operand(0) != inner.Result(0) {
		return ir.Op{}
	}
	// As in MLIR, the form drops what registered dialects note on the scalars, but foreign attributes must survive.
	foreign := func(a ir.NamedAttr) bool { return op.Context().Registry().DialectOf(a.Name) == nil }
	t := inner.Result(0).Tensor()
	if t.Rank() != 0 || t.Elem() != op.Operand(0).Tensor().Elem() || !operandsAre(inner, 0, t) ||
		slices.ContainsFunc(inner.Attrs().Entries(), foreign) || slices.ContainsFunc(end.Attrs().Entries(), foreign) {
		return ir.Op{}
	}
	return inner
}

func printReduce(p *ir.Printer, op ir.Op) {
	reduce, n := ReduceOp{op}, op.NumOperands()/2
	for i := range n {
		p.Comma(i).Text("(").Value(op.Operand(i)).Text(" init: ").Value(op.Operand(n + i)).Text(")")
	}
	inner := reduce.compactReducer()
	if inner.Valid() {
		p.Text(" applies ").Text(inner.Name())
	}
	p.Text(" across dimensions = ").Ints(reduce.Dimensions()).AttrDict(op, "dimensions").Text(" : ").Signature(op)
	if inner.Valid() {
		return
	}
	p.Newline().Text(" reducer")
	for i, block := 0, reduce.Body().Entry(); i < n; i++ {
		p.Text("(").Argument(block.Arg(i)).Text(", ").Argument(block.Arg(n + i)).Text(") ")
	}
	p.Text(" ").Region(reduce.Body(), false)
}
