package fn

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/memo"
)

// params collects the types and attributes of a function's arguments or results.
type params struct {
	types []ir.Type
	dicts []*ir.DictAttr
}

func (l *params) read(p *ir.Parser) ir.Type {
	t := p.Type()
	var dict *ir.DictAttr
	if p.Peek("{") {
		dict = p.Dict()
	}
	l.types, l.dicts = append(l.types, t), append(l.dicts, dict)
	return t
}

func parseFunc(p *ir.Parser, s *ir.OpState) {
	c := p.Context()
	for _, v := range visibilities {
		if p.Accept(v) {
			s.Set(ir.SymbolVisibilityAttr, c.StringAttr(v))
			break
		}
	}
	s.Set(ir.SymbolNameAttr, c.StringAttr(p.Symbol()))

	var inputs, results params
	var args []ir.Argument
	p.List("(", ")", func() {
		var arg ir.Argument
		named := p.Peek("%")
		if len(inputs.types) > 0 && named != (len(args) > 0) {
			p.Failf("either all arguments have names, or none has")
		}
		if named {
			arg = p.ArgumentName()
			p.Expect(":")
		}
		arg.Type = inputs.read(p)
		if p.ArgumentLoc(&arg); named {
			args = memo.Append(args, arg)
		}
	})
	if p.Accept("->") {
		if p.Peek("(") {
			p.List("(", ")", func() { results.read(p) })
		} else {
			results.types = []ir.Type{p.Type()}
		}
	}
	s.Set(typeAttr, c.TypeAttr(c.FuncType(inputs.types, results.types)))
	p.KeywordAttrDict(s)
	if list := dictList(c, inputs.dicts); list != nil {
		s.Set(argAttrs, list)
	}
	if list := dictList(c, results.dicts); list != nil {
		s.Set(resultAttrs, list)
	}

	body, pos := p.Module().NewRegion(), p.Pos()
	if p.Peek("{") && !p.Peek("{-#") {
		if body = p.Region(args); body.NumBlocks() == 0 {
			p.FailAt(pos, "the body of a function cannot be empty")
		}
	}
	s.Regions = append(s.Regions, body)
}

func printFunc(p *ir.Printer, op ir.Op) {
	f := FuncOp{op}
	if v := ir.AttrOf[*ir.StringAttr](op, ir.SymbolVisibilityAttr); v != nil {
		p.Text(" ").Text(v.Value())
	}
	p.Text(" ").Symbol(f.SymbolName()).Text("(")
	param := func(t ir.Type, dict *ir.DictAttr) *ir.Printer {
		if p.Type(t); len(dict.Entries()) > 0 {
			p.Text(" ").Attr(dict)
		}
		return p
	}
	entry := f.Entry()
	for i, t := range f.Type().Inputs() {
		if p.Comma(i); entry.Valid() {
			p.Value(entry.Arg(i)).Text(": ")
			param(t, f.ArgAttrs(i)).ArgumentLoc(entry.Arg(i))
		} else {
			param(t, f.ArgAttrs(i))
		}
	}
	p.Text(")")
	if results := f.Type().Results(); len(results) > 0 {
		open, close := " -> ", ""
		if _, nested := results[0].(*ir.FuncType); nested || len(results) > 1 || len(f.ResultAttrs(0).Entries()) > 0 {
			open, close = " -> (", ")"
		}
		p.Text(open)
		for i, t := range results {
			p.Comma(i)
			param(t, f.ResultAttrs(i))
		}
		p.Text(close)
	}
	p.KeywordAttrDict(op, ir.SymbolNameAttr, ir.SymbolVisibilityAttr, typeAttr, argAttrs, resultAttrs)
	if entry.Valid() {
		p.Text(" ").Region(op.Region(0), false)
	}
}
