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
	// Like regions in one block print alike, unless they have locations or numbers of their own.
	if p.recording || op.NumRegions() > 0 && (p.opts.Generic || p.opts.Locations) {
		p.opBody(op)
		return
	}
	switch shape, isNew := p.shapes.of(op); {
	case shape < 0:
		p.opBody(op)
	case isNew: // a shape that occurs only once is not worth a template
		if p.templates = append(p.templates, nil); len(p.templates) == maxLines {
			p.shapes, p.templates = shapeTable{}, nil
		}
		p.opBody(op)
	case p.templates[shape] == nil:
		p.record(op, &p.templates[shape])
	default:
		t, done := p.templates[shape], 0
		for _, h := range t.holes {
			p.Text(t.text[done:h.at]).Value(op.Operand(h.operand))
			done = h.at
		}
		p.Text(t.text[done:])
	}
}

// record writes op, and keeps its text if each name in that is one operand or belongs to op's regions.
func (p *Printer) record(op Op, keep **template) {
	start := len(p.buf)
	p.mentions, p.recording = p.mentions[:0], true
	p.opBody(op)
	whole := p.recording
	if p.recording = false; !whole || len(p.buf)-start > maxLine {
		return
	}
	var t template
	var text []byte
	operands := op.Operands()
	for _, m := range p.mentions {
		if m.value.Block().Parent() == op {
			continue
		}
		i := slices.Index(operands, m.value)
		if i < 0 || slices.Contains(operands[i+1:], m.value) {
			return
		}
		text, start = append(text, p.buf[start:m.start]...), m.end
		t.holes = append(t.holes, hole{len(text), i})
	}
	t.text = string(append(text, p.buf[start:]...))
	*keep = &t
}
