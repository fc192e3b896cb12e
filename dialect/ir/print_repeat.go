package ir

import "slices"

// A template is the text of an op after its results, for ops of the same shape
// to be printed from without running their hooks.
type template struct {
	text  string // without the operands' names
	holes []hole
}

// A hole is where in a template's text the name of an operand goes.
type hole struct{ at, operand int }

// A mention is where in the printer's buffer the name of a value is.
type mention struct {
	start, end int
	value      Value
}

// templated writes op as opBody does.
func (p *Printer) templated(op Op) {
	shape, ok := shapeOf(op)
	if !ok || op.Def().Successors != 0 {
		p.opBody(op)
		return
	}
	t, seen := p.templates[shape]
	if t != nil {
		done := 0
		for _, h := range t.holes {
			p.Text(t.text[done:h.at]).Value(op.Operand(h.operand))
			done = h.at
		}
		p.Text(t.text[done:])
		return
	}
	if !seen { // a shape that occurs only once is not worth a template
		if p.templates == nil || len(p.templates) == maxLines {
			p.templates = map[opShape]*template{}
		}
		p.templates[shape] = nil
		p.opBody(op)
		return
	}
	start := len(p.buf)
	p.mentions, p.recording = p.mentions[:0], true
	p.opBody(op)
	if p.recording && len(p.buf)-start <= maxLine {
		p.keepTemplate(shape, op, start)
	}
	p.recording = false
}

// keepTemplate records the text of op, which starts at start, if each name in that is one operand.
func (p *Printer) keepTemplate(shape opShape, op Op, start int) {
	var t template
	var text []byte
	operands := op.Operands()
	for _, m := range p.mentions {
		i := slices.Index(operands, m.value)
		if i < 0 || slices.Contains(operands[i+1:], m.value) {
			return
		}
		text, start = append(text, p.buf[start:m.start]...), m.end
		t.holes = append(t.holes, hole{len(text), i})
	}
	t.text = string(append(text, p.buf[start:]...))
	p.templates[shape] = &t
}
