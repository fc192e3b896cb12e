package cf

import (
	"math/big"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// parseTarget reads ^block or ^block(%a, %b : A, B).
func parseTarget(p *ir.Parser, name string) Target {
	s := ir.OpState{Name: name}
	block := p.Successor()
	if p.Accept("(") {
		if refs := p.Operands(nil); len(refs) > 0 {
			p.Expect(":")
			p.AddOperands(&s, refs, p.Types())
		}
		p.Expect(")")
	}
	return Target{block, s.Operands}
}

// printTarget writes successor i of op, which takes the operands from start up to end.
func printTarget(p *ir.Printer, op ir.Op, i, start, end int) *ir.Printer {
	if p.Successor(op.Successor(i)); start == end {
		return p
	}
	p.Text("(").Operands(op, start, end).Text(" : ")
	for k := start; k < end; k++ {
		p.Comma(k - start).Type(op.Operand(k).Type())
	}
	return p.Text(")")
}

func parseBr(p *ir.Parser, s *ir.OpState) {
	t := parseTarget(p, s.Name)
	s.Operands, s.Successors = t.Args, []ir.Block{t.Block}
	p.AttrDict(s)
}

func printBr(p *ir.Printer, op ir.Op) {
	printTarget(p.Text(" "), op, 0, 0, op.NumOperands()).AttrDict(op)
}

func parseCondBr(p *ir.Parser, s *ir.OpState) {
	c := p.Context()
	condition := p.Resolve(p.Operand(), c.IntType(1))
	if p.Accept("weights") {
		p.Expect("(")
		s.Set(weights, c.DenseArrayAttr(c.IntType(32), p.Ints()))
		p.Expect(")")
	}
	p.Expect(",")
	then := parseTarget(p, s.Name)
	p.Expect(",")
	setTargets(s, condition, then, parseTarget(p, s.Name))
	p.AttrDict(s)
}

func printCondBr(p *ir.Printer, op ir.Op) {
	p.Text(" ").Value(op.Operand(0))
	if given := ir.AttrOf[*ir.DenseArrayAttr](op, weights); given != nil {
		p.Text(" weights(").Ints(given.Values()).Text(")")
	}
	start, end := op.OperandRange(1)
	printTarget(p.Text(", "), op, 0, start, end)
	printTarget(p.Text(", "), op, 1, end, op.NumOperands()).AttrDict(op, weights, ir.OperandSegmentsAttr)
}

func parseSwitch(p *ir.Parser, s *ir.OpState) {
	ref := p.Operand()
	p.Expect(":")
	pos, t := p.Pos(), p.Type()
	if _, ok := t.(*ir.IntType); !ok {
		p.FailAt(pos, "cf.switch needs an integer, not %s", t)
	}
	flag := p.Resolve(ref, t)
	p.Expect(",", "[", "default", ":")
	otherwise := parseTarget(p, s.Name)
	var cases []Case
	for p.Accept(",") {
		pos, value := p.Pos(), p.BigInt()
		if value.BitLen() > ir.BitWidth(t) || value.Sign() < 0 && new(big.Int).Not(value).BitLen() >= ir.BitWidth(t) {
			p.FailAt(pos, "%.40s is out of range for type %s", value.String(), t)
		}
		p.Expect(":")
		cases = append(cases, Case{value, parseTarget(p, s.Name)})
	}
	p.Expect("]")
	if err := setCases(p.Context(), s, flag, otherwise, cases); err != nil {
		p.FailAt(pos, "%w", err)
	}
	p.AttrDict(s)
}

func printSwitch(p *ir.Printer, op ir.Op) {
	p.Text(" ").Value(op.Operand(0)).Text(" : ").Type(op.Operand(0).Type()).Text(", [")
	transfers := slices.Collect(op.Transfers())
	for i, t := range transfers {
		if i == 0 {
			p.Newline().Text("  default: ")
		} else {
			p.Text(",").Newline().Text("  " + valuesOf(op).BigBits(i-1).String() + ": ")
		}
		printTarget(p, op, i, t.First, t.First+t.N)
	}
	if len(transfers) > 1 {
		p.Newline()
	}
	p.Text("]").AttrDict(op, caseValues, caseLists, ir.OperandSegmentsAttr)
}
