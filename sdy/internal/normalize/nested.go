package normalize

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// EachModule calls run for each module nested in m, and last for m itself. Symbols and device
// counts have their meaning in one module only, so during each call that one stands
// in the place of m's own, without the modules in it.
func EachModule(m *ir.Module, run func(outermost bool) error) error {
	var nested, successors []ir.Op
	for op := range m.Body().Ops() {
		if op.Name() == m.Op().Name() {
			nested, successors = append(nested, op), append(successors, op.Next())
		}
	}
	if len(nested) == 0 {
		return run(true)
	}
	aside := m.NewRegion().AddBlock(nil)
	defer func() {
		for i, op := range slices.Backward(nested) {
			if successors[i].Valid() {
				op.MoveTo(ir.Before(successors[i]))
			} else {
				op.MoveTo(ir.AtEnd(m.Body()))
			}
		}
	}()
	for _, op := range nested {
		op.MoveTo(ir.AtEnd(aside))
	}
	for _, op := range nested {
		swap(m.Op(), op)
		err := EachModule(m, func(bool) error { return run(false) })
		if swap(m.Op(), op); err != nil {
			return err
		}
	}
	return run(true)
}

// swap exchanges the bodies and attributes of two modules.
func swap(a, b ir.Op) {
	body, attrs := a.Module().NewRegion(), a.Attrs()
	body.TakeBlocks(a.Region(0))
	a.Region(0).TakeBlocks(b.Region(0))
	b.Region(0).TakeBlocks(body)
	a.SetAttrs(b.Attrs())
	b.SetAttrs(attrs)
}
