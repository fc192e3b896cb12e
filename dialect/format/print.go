package format

import "github.com/shardwright/shardwright/dialect/ir"

func (f *format) print(p *ir.Printer, op ir.Op, elements []element) {
	for i := range elements {
		e := &elements[i]
		if e.space {
			p.Text(" ")
		}
		switch e.kind {
		case literal, whitespace:
			if e.text == `\n` {
				p.Newline()
			} else {
				p.Text(e.text)
			}
		case variable:
			printTerm(p, op, &e.terms[0])
		case attrDict:
			if e.text == "" {
				p.AttrDict(op, f.notAttrs...)
			} else {
				p.KeywordAttrDict(op, f.notAttrs...)
			}
		case propDict:
			p.PropDict(op, f.named...)
		case oilist:
			f.print(p, op, e.then)
		case functionalType:
			var in, out [4]ir.Type
			p.FuncType(e.terms[0].types(op, in[:0]), e.terms[1].types(op, out[:0]))
		case successors:
			for k, b := range op.Successors() {
				p.Comma(k).Successor(b)
			}
		case custom:
			e.directive.Print(p, Args{op, e.terms})
		case optional:
			if e.present(op) {
				f.print(p, op, e.then)
			} else {
				f.print(p, op, e.otherwise)
			}
		}
	}
}

func printTerm(p *ir.Printer, op ir.Op, t *term) {
	if t.flag {
		return
	}
	if t.kind == propTerm {
		if a := op.Props().Get(t.name); t.attrKind != nil && t.attrKind.Print != nil {
			t.attrKind.Print(p, a)
		} else {
			p.Attr(a)
		}
		return
	}
	start, end := t.span(op)
	for i := start; i < end; i++ {
		p.Comma(i - start)
		switch {
		case t.typeOf:
			p.Type(t.value(op, i).Type())
		case t.kind == regionTerm:
			p.Region(op.Region(i), true)
		default:
			p.Value(op.Operand(i))
		}
	}
}
