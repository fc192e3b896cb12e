package ir

// A template is the text of an op after its results, for ops of the same shape
// to be printed from without running their hooks.
type template struct {
	text, holes span // in the printer's lists; the text is without the operands' names
}

// A hole is where in the printer's texts the name of an operand goes.
type hole struct{ at, operand int32 }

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
	if p.templates.Len() == maxLines {
		p.templates.Clear()
		p.texts, p.holes = p.texts[:0], p.holes[:0]
	}
	switch t, isNew := p.templates.of(op); {
	case t == nil || isNew: // a shape that occurs only once is not worth a template
		p.opBody(op)
	case t.text.n == 0:
		p.record(op, t)
	default:
		done := t.text.first
		for _, h := range p.holes[t.holes.first:][:t.holes.n] {
			p.buf, done = append(p.buf, p.texts[done:h.at]...), h.at
			p.Value(op.Operand(int(h.operand)))
		}
		p.buf = append(p.buf, p.texts[done:t.text.first+t.text.n]...)
	}
}

// record writes op, and keeps its text if each name in that is one operand or belongs to op's regions.
func (p *Printer) record(op Op, keep *template) {
	start, shapes := len(p.buf), p.templates.Len()
	p.mentions, p.recording = p.mentions[:0], true
	p.opBody(op)
	whole := p.recording && p.templates.Len() == shapes
	if p.recording = false; !whole || len(p.buf)-start > maxLine {
		return
	}
	texts, holes := p.texts, p.holes
	for _, m := range p.mentions {
		if op.NumRegions() > 0 && m.value.Block().Parent() == op {
			continue
		}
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
	*keep = template{span{int32(len(p.texts)), int32(len(texts) - len(p.texts))}, span{int32(len(p.holes)), int32(len(holes) - len(p.holes))}}
	p.texts, p.holes = texts, holes
}
