package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
)

// A numberType is !dual.number<T>: a tensor of type T together with its slope.
type numberType struct {
	ir.TypeBase
	part ir.Type
}

func newNumberType(c *ir.Context, part ir.Type) *numberType {
	return ir.InternType(c, &numberType{part: part})
}

func (t *numberType) Print(p *ir.Printer) { p.Text("!dual.number<").Type(t.part).Text(">") }

func parseType(p *ir.Parser, mnemonic string) ir.Type {
	if mnemonic != "number" {
		return nil
	}
	p.Expect("<")
	part := p.Type()
	p.Expect(">")
	return newNumberType(p.Context(), part)
}

// A functionAttr is #dual.function<exp> or #dual.function<sin>.
type functionAttr struct {
	ir.AttrBase
	name string
}

func (a *functionAttr) Print(p *ir.Printer) { p.Text("#dual.function<").Text(a.name).Text(">") }

func parseAttr(p *ir.Parser, mnemonic string) ir.Attr {
	if mnemonic != "function" {
		return nil
	}
	p.Expect("<")
	if !slices.Contains([]string{"exp", "sin"}, p.PeekKeyword()) {
		p.Expected("exp or sin")
	}
	name := p.Keyword()
	p.Expect(">")
	return ir.InternAttr(p.Context(), &functionAttr{name: name})
}

// A repeatOp is a typed view of dual.repeat, which feeds a number through its body several times.
type repeatOp struct{ ir.Op }

func (repeatOp) OpName() string    { return "dual.repeat" }
func (op repeatOp) times() int64   { return ir.AttrOf[*ir.IntAttr](op.Op, "times").Value() }
func (op repeatOp) body() ir.Block { return op.Region(0).Entry() }

func dialect() *ir.Dialect {
	numbers := &ir.TypeKind{Name: "a dual number", Match: func(t ir.Type) bool { _, ok := t.(*numberType); return ok }}
	floats := &ir.TypeKind{Name: "a static tensor of floats", Match: isFloatTensor}
	x, result := ir.ValueDef{Name: "x", Kind: numbers}, []ir.ValueDef{{Name: "result", Kind: numbers}}
	projection := func(name, summary string) *ir.OpDef {
		return &ir.OpDef{
			Name: name, Summary: summary, Traits: ir.Pure,
			Operands: []ir.ValueDef{x}, Results: []ir.ValueDef{{Name: "result", Kind: floats}},
			Format: "$x attr-dict `:` type($x)",
			Infer:  func(op ir.Op) ([]ir.Type, error) { return []ir.Type{op.Operand(0).Type().(*numberType).part}, nil },
		}
	}
	ops := []*ir.OpDef{{
		Name: "dual.variable", Summary: "the variable to differentiate by, whose slope is 1", Traits: ir.Pure,
		Operands: []ir.ValueDef{{Name: "x", Kind: floats}}, Results: result,
		Format: "$x attr-dict `:` type($x)",
		Infer: func(op ir.Op) ([]ir.Type, error) {
			return []ir.Type{newNumberType(op.Context(), op.Operand(0).Type())}, nil
		},
	}, {
		Name: "dual.mul", Summary: "the product", Traits: ir.Pure | ir.Commutative | ir.SameTypes,
		Operands: []ir.ValueDef{x, {Name: "y", Kind: numbers}}, Results: result,
		Format: "$x `,` $y attr-dict `:` type($result)",
	}, {
		Name: "dual.apply", Summary: "a function of each element", Traits: ir.Pure | ir.SameTypes,
		Operands: []ir.ValueDef{x}, Results: result,
		Props:  []ir.PropDef{{Name: "function", Kind: ir.KindOf[*functionAttr]("a #dual.function")}},
		Format: "$function `to` $x attr-dict `:` type($result)",
	}, {
		Name: repeatOp{}.OpName(), Summary: "a loop", Traits: ir.Pure | ir.SameTypes | ir.SingleBlock,
		Operands: []ir.ValueDef{x}, Results: result, Regions: []ir.RegionDef{{Name: "body"}},
		Props: []ir.PropDef{{Name: "times", Kind: ir.IntKind(64)}},
		Parse: parseRepeat, Print: printRepeat, Verify: verifyRepeat,
	}, {
		Name: "dual.yield", Summary: "ends the body of a loop", Traits: ir.Pure | ir.Terminator,
		Operands: []ir.ValueDef{x},
		Format:   "$x attr-dict `:` type($x)",
	},
		projection("dual.value", "the number without its slope"),
		projection("dual.slope", "the derivative"),
	}
	return &ir.Dialect{Name: "dual", Ops: format.MustCompile(ops, nil), ParseType: parseType, ParseAttr: parseAttr}
}

func isFloatTensor(t ir.Type) bool {
	tensor, ok := t.(*ir.TensorType)
	if ok {
		_, ok = tensor.Elem().(*ir.FloatType)
	}
	return ok && tensor.Static()
}

// parseRepeat reads "3 times %x = %start : TYPE {...}". A format cannot name a block's argument.
func parseRepeat(p *ir.Parser, s *ir.OpState) {
	s.Set("times", p.Context().I64Attr(p.Int()))
	p.Expect("times")
	arg := p.ArgumentName()
	p.Expect("=")
	start := p.Operand()
	p.Expect(":")
	arg.Type = p.Type()
	p.KeywordAttrDict(s)
	s.Operands, s.Types = []ir.Value{p.Resolve(start, arg.Type)}, []ir.Type{arg.Type}
	s.Regions = []ir.Region{p.Region([]ir.Argument{arg})}
}

func printRepeat(p *ir.Printer, op ir.Op) {
	loop := repeatOp{op}
	p.Text(" ").Int(loop.times()).Text(" times ").Value(loop.body().Arg(0)).Text(" = ").Value(op.Operand(0))
	p.Text(" : ").Type(op.Result(0).Type()).KeywordAttrDict(op, "times").Text(" ").Region(op.Region(0), false)
}

func verifyRepeat(op ir.Op) error {
	loop, types := repeatOp{op}, op.ResultTypes()
	switch yield := loop.body().Last(); {
	case loop.times() < 0:
		return errors.New("cannot run a negative number of times")
	case yield.Name() != "dual.yield" || !slices.Equal(yield.OperandTypes(), types) || !slices.Equal(loop.body().ArgTypes(), types):
		return fmt.Errorf("the body must take and yield a %s", types[0])
	}
	return nil
}
