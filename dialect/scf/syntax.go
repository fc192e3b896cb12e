package scf

import "github.com/shardwright/shardwright/dialect/ir"

// parseBody reads a region whose terminator may be left out, and then has no operands.
func parseBody(p *ir.Parser, args []ir.Argument, terminator string) ir.Region {
	r := p.Region(args)
	if r.NumBlocks() == 0 {
		r.AddBlock(nil)
	}
	block := r.Block(r.NumBlocks() - 1)
	if last := block.Last(); !last.Is(ir.Terminator) {
		s := ir.OpState{Name: terminator}
		if terminator == inParallelName {
			s.Regions = []ir.Region{p.Module().NewRegion()}
			s.Regions[0].AddBlock(nil)
		}
		ir.NewBuilder(ir.AtEnd(block), p.OpLoc()).Create(s)
	}
	return r
}

// parseResults reads "-> T" or "-> (T, U)", if that comes next.
func parseResults(p *ir.Parser, s *ir.OpState) {
	s.Types = []ir.Type{}
	if !p.Accept("->") {
		return
	}
	if p.Peek("(") {
		p.List("(", ")", func() { s.Types = append(s.Types, p.Type()) })
	} else {
		s.Types = append(s.Types, p.Type())
	}
}

// printResults writes " -> (T, U)", if op has results. If brief is set, one type goes without brackets.
func printResults(p *ir.Printer, op ir.Op, brief bool) *ir.Printer {
	if op.NumResults() == 0 {
		return p
	}
	if _, isFunc := op.Result(0).Type().(*ir.FuncType); brief && op.NumResults() == 1 && !isFunc {
		return p.Text(" -> ").Type(op.Result(0).Type())
	}
	return p.Text(" -> (").Types(op.ResultTypes()).Text(")")
}

// assignments are (%arg = %init, ...).
type assignments struct {
	args  []ir.Argument
	inits []ir.OperandRef
}

func parseAssignments(p *ir.Parser) (a assignments) {
	p.List("(", ")", func() {
		a.args = append(a.args, p.ArgumentName())
		p.Expect("=")
		a.inits = append(a.inits, p.Operand())
	})
	return a
}

// add appends the initial values to s, and returns the arguments with their types.
func (a assignments) add(p *ir.Parser, s *ir.OpState, types []ir.Type) []ir.Argument {
	p.AddOperands(s, a.inits, types)
	for i, t := range types {
		a.args[i].Type = t
	}
	return a.args
}

// printAssignments pairs the last n arguments of op's first block with its last n operands, unless n is 0.
func printAssignments(p *ir.Printer, op ir.Op, keyword string, n int) *ir.Printer {
	if n == 0 {
		return p
	}
	p.Text(" " + keyword + "(")
	for i, body := 0, op.Region(0).Entry(); i < n; i++ {
		p.Comma(i).Value(body.Arg(body.NumArgs() - n + i)).Text(" = ").Value(op.Operand(op.NumOperands() - n + i))
	}
	return p.Text(")")
}

func parseFor(p *ir.Parser, s *ir.OpState) {
	if p.Accept("unsigned") {
		s.Set(unsignedProp, p.Context().UnitAttr())
	}
	counter := p.ArgumentName()
	var bounds [3]ir.OperandRef
	for i, token := range [...]string{"=", "to", "step"} {
		p.Expect(token)
		bounds[i] = p.Operand()
	}
	var carried assignments
	if p.Accept("iter_args") {
		carried = parseAssignments(p)
	}
	parseResults(p, s)
	if p.Accept(":") {
		counter.Type = p.Type()
	} else {
		counter.Type = p.Context().IndexType()
	}
	for _, ref := range bounds {
		s.Operands = append(s.Operands, p.Resolve(ref, counter.Type))
	}
	s.Regions = []ir.Region{parseBody(p, append([]ir.Argument{counter}, carried.add(p, s, s.Types)...), yieldName)}
	p.AttrDict(s)
}

func printFor(p *ir.Printer, op ir.Op) {
	if op.Attr(unsignedProp) != nil {
		p.Text(" unsigned")
	}
	p.Text(" ").Value(op.Region(0).Entry().Arg(0)).Text(" = ").Value(op.Operand(0)).Text(" to ").Value(op.Operand(1)).Text(" step ").Value(op.Operand(2))
	printResults(printAssignments(p, op, "iter_args", op.NumResults()), op, false).Text(" ")
	if t := op.Operand(0).Type(); !isIndex(t) {
		p.Text(" : ").Type(t).Text(" ")
	}
	p.OpenRegion(op.Region(0)).AttrDict(op, unsignedProp)
}

func parseIf(p *ir.Parser, s *ir.OpState) {
	s.Operands = append(s.Operands, p.Resolve(p.Operand(), p.Context().IntType(1)))
	parseResults(p, s)
	s.Regions = append(make([]ir.Region, 0, 2), parseBody(p, nil, yieldName))
	if p.Accept("else") {
		s.Regions = append(s.Regions, parseBody(p, nil, yieldName))
	} else {
		s.Regions = append(s.Regions, p.Module().NewRegion())
	}
	p.AttrDict(s)
}

func printIf(p *ir.Printer, op ir.Op) {
	printResults(p.Text(" ").Value(op.Operand(0)), op, false).Text(" ").OpenRegion(op.Region(0))
	if op.Region(1).NumBlocks() > 0 {
		p.Text(" else ").OpenRegion(op.Region(1))
	}
	p.AttrDict(op)
}

func parseWhile(p *ir.Parser, s *ir.OpState) {
	var carried assignments
	if p.Peek("(") {
		carried = parseAssignments(p)
	}
	p.Expect(":")
	var inputs []ir.Type
	inputs, s.Types = p.FuncType(nil, []ir.Type{})
	before := p.Region(carried.add(p, s, inputs))
	p.Expect("do")
	s.Regions = []ir.Region{before, p.Region(nil)}
	p.KeywordAttrDict(s)
}

func printWhile(p *ir.Printer, op ir.Op) {
	printAssignments(p, op, "", op.NumOperands()).Text(" : ").Signature(op).
		Text(" ").Region(op.Region(0), false).Text(" do ").Region(op.Region(1), true).KeywordAttrDict(op)
}

func parseExecuteRegion(p *ir.Parser, s *ir.OpState) {
	if parseResults(p, s); p.Accept("no_inline") {
		s.Set("no_inline", p.Context().UnitAttr())
	}
	s.Regions = []ir.Region{p.Region(nil)}
	p.AttrDict(s)
}

func printExecuteRegion(p *ir.Printer, op ir.Op) {
	if printResults(p, op, true); op.Attr("no_inline") != nil {
		p.Text(" no_inline")
	}
	p.Text(" ").Region(op.Region(0), false).AttrDict(op, "no_inline")
}

func parseIndexSwitch(p *ir.Parser, s *ir.OpState) {
	s.Operands = append(s.Operands, p.Resolve(p.Operand(), p.Context().IndexType()))
	p.AttrDict(s)
	if s.Types = []ir.Type{}; p.Accept("->") {
		s.Types = p.Types()
	}
	var cases []int64
	s.Regions = make([]ir.Region, 1)
	for p.Accept("case") {
		cases, s.Regions = append(cases, p.Int()), append(s.Regions, parseBody(p, nil, yieldName))
	}
	p.Expect("default")
	s.Regions[0] = parseBody(p, nil, yieldName)
	s.Set("cases", p.Context().I64ArrayAttr(cases))
}

func printIndexSwitch(p *ir.Printer, op ir.Op) {
	if p.Text(" ").Value(op.Operand(0)).AttrDict(op, "cases"); op.NumResults() > 0 {
		p.Text(" -> ").Types(op.ResultTypes())
	}
	p.Text(" ")
	for i, value := range casesOf(op) {
		p.Newline().Text("case ").Int(value).Text(" ").Region(op.Region(i+1), false)
	}
	p.Newline().Text("default ").OpenRegion(op.Region(0))
}
