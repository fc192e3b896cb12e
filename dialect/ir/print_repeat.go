package ir

// A template is the text of an op after its results, for ops of the same shape
// to be printed from without running their hooks.
type template struct {
	place       int32
	text, holes span // in the printer's lists; the text is without the operands' names
}

// A hole is where in the printer's texts the name of an operand goes.
type hole struct{ at, operand int32 }

// A mention is where in the printer's buffer the name of a value is.
type mention struct {
	start, end int
	value      Value
}

// maxTemplateBytes bounds the memory that is spent on shapes which repeat only in other places.
const maxTemplateBytes = 4 << 20

// templated writes op as opBody does.
func (p *Printer) templated(op Op) {
	if op.d.shape == 0 || !op.m.shapes.at(op.d.shape).repeats {
		p.opBody(op)
		return
	} else if p.templates == nil {
		p.templates = make([]template, op.m.shapes.n)
	}
	switch t, place := &p.templates[op.d.shape], op.place(); {
	case t.place != place && len(p.texts) < maxTemplateBytes:
		p.record(op, t)
	case t.place != place:
		p.opBody(op)
	default:
		done := t.text.first
		for _, h := range p.holes[t.holes.first:][:t.holes.n] {
			p.buf, done = append(p.buf, p.texts[done:h.at]...), h.at
			p.Value(op.Operand(int(h.operand)))
		}
		p.buf = append(p.buf, p.texts[done:t.text.first+t.text.n]...)
	}
}

// record writes op, and keeps its text if each name in that is one operand.
func (p *Printer) record(op Op, keep *template) {
	start := len(p.buf)
	p.mentions, p.recording = p.mentions[:0], true
	p.opBody(op)
	whole := p.recording
	if p.recording = false; !whole || len(p.buf)-start > maxLine {
		return
	}
	texts, holes := p.texts, p.holes
	for _, m := range p.mentions {
		at, count := 0, 0
		for i := range op.NumOperands() {
			if op.Operand(i) == m.value {
				at, count = i, count+1
			}
		}
		if count != 1 {
			return
		}
		texts, start = append(texts, p.buf[start:m.start]...), m.end
		holes = append(holes, hole{int32(len(texts)), int32(at)})
	}
	texts = append(texts, p.buf[start:]...)
	*keep = template{op.place(), span{int32(len(p.texts)), int32(len(texts) - len(p.texts))}, span{int32(len(p.holes)), int32(len(holes) - len(p.holes))}}
	p.texts, p.holes = texts, holes
}
