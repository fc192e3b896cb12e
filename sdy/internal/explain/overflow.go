package explain

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
)

// Overflow returns nil if a plan fits in memory bytes, and otherwise an error at its peak that names the
// largest tensors there. If that memory is only an aim, it adds a warning to the module instead.
func Overflow(p *plan.Plan, memory int64, aim bool) *ir.Error {
	const listed = 5
	timeline := p.Memory(-1)
	if timeline.Peak <= memory {
		return nil
	}
	op := opsByPosition(p)[timeline.PeakAt[len(timeline.PeakAt)-1]]
	message := fmt.Sprintf("no plan fits in %s: the least that was found needs %s (%d bytes), with its peak here; allow that much, use more devices, or split or donate the largest tensors",
		cost.FormatBytes(float64(memory)), cost.FormatBytes(float64(timeline.Peak)), timeline.Peak)
	if aim {
		op.Warnf("%s", message)
		return nil
	}
	err := op.Errorf("%s", message)
	largest := timeline.Largest()
	for _, b := range largest[:min(len(largest), listed)] {
		v, l := &p.Values[b.Value], p.LayoutOf(b.Value)
		n, what := &p.Nodes[v.Node], "the result"
		if n.Role == graph.Argument {
			what = nameOf(n)
		}
		if b.Copy != plan.Original {
			l, what = p.Copies[b.Copy].To, "a copy of "+what
		}
		err = err.NoteAt(n.Op, "%s for %s, a %v that is %v", cost.FormatBytes(float64(b.Bytes)), what, v.IR.Type(), l)
	}
	return err
}
