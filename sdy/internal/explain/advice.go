package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/annotate"
)

// Advice is found by trial. The plan suggests a few changes (suggest.go), each is planned in full,
// and only those that save are kept. So a poor suggestion costs time, and never gives wrong advice.

// A suggestion is advice that has not been priced. It has alternatives, of which the best is kept.
type suggestion []Advice

type adviser struct {
	*explainer
	try   func(Change) (Figures, error)
	now   Figures
	limit int64
	tried map[string]bool
}

// advise returns the changes that save, the best first. collectives are in the order of the plan.
func (a *adviser) advise(ctx context.Context, collectives []Collective) ([]Advice, error) {
	found := []Advice{}
	for _, alternatives := range slices.Concat(a.forIdleAxes(), a.forReplicated(), a.forAnnotations(collectives)) {
		var best Advice
		for _, advice := range alternatives {
			key := fmt.Sprint(advice.Kind, advice.Change)
			if a.tried[key] || len(advice.Shard) == 0 && advice.Delete == nil {
				continue
			}
			a.tried[key] = true
			then, err := a.try(advice.Change)
			if ctx.Err() != nil {
				return nil, ctx.Err()
			} else if err != nil { // the program does not take this change
				continue
			}
			advice.Saving = Figures{a.now.Bytes - then.Bytes, a.now.Flops - then.Flops, a.now.Seconds - then.Seconds, a.now.Memory - then.Memory}
			if a.saves(advice.Kind, then) && (best.Kind == "" || a.worth(advice) > a.worth(best)) {
				best = advice
			}
		}
		same := func(other Advice) bool { return best.Delete == nil && slices.Equal(other.Shard, best.Shard) }
		if best.Kind != "" && !slices.ContainsFunc(found, same) {
			found = append(found, best)
		}
	}
	slices.SortStableFunc(found, func(x, y Advice) int { return cmp.Compare(a.worth(y), a.worth(x)) })
	return found, nil
}

// saves reports whether a change does what advice of its kind is for, at no great cost in anything else.
func (a *adviser) saves(kind AdviceKind, then Figures) bool {
	falls := func(now, then float64) bool { return then < 0.99*now }
	holds := func(now, then float64) bool { return then <= 1.01*now }
	now, timed := a.now, a.Model.Machine() != nil
	memory, memoryThen := float64(now.Memory), float64(then.Memory)
	switch overflows := a.limit > 0 && now.Memory > a.limit; {
	case a.limit > 0 && then.Memory > max(a.limit, now.Memory), a.limit == 0 && memoryThen > 1.1*memory:
		return false
	case kind == AdviceReplicated && overflows:
		return falls(memory, memoryThen)
	case kind == AdviceReplicated && timed:
		return falls(memory, memoryThen) && holds(now.Seconds, then.Seconds)
	case kind == AdviceReplicated:
		return falls(memory, memoryThen) && holds(now.Flops, then.Flops) && memory-memoryThen > then.Bytes-now.Bytes
	case timed:
		return falls(now.Seconds, then.Seconds)
	case kind == AdviceIdleAxis:
		return then.Flops < 0.95*now.Flops
	}
	return falls(now.Bytes, then.Bytes) && holds(now.Flops, then.Flops) || falls(now.Flops, then.Flops) && holds(now.Bytes, then.Bytes)
}

// worth ranks advice by the parts of the totals that it saves. Memory comes first while the plan does not fit.
func (a *adviser) worth(advice Advice) float64 {
	part := func(saved, now float64) float64 { return saved / cmp.Or(max(now, now-saved), 1) }
	s := advice.Saving
	memory := part(float64(s.Memory), float64(a.now.Memory))
	if a.limit > 0 && a.now.Memory > a.limit {
		return memory
	} else if a.Model.Machine() != nil {
		return part(s.Seconds, a.now.Seconds) + memory/100
	}
	return part(s.Flops, a.now.Flops) + (part(s.Bytes, a.now.Bytes)+memory)/4
}

// Apply makes the change to m, a global program whose shardings are sdy's.
func (c Change) Apply(ctx context.Context, m *ir.Module) error {
	var constraints []ir.Op
	for op := range m.Op().Walk() {
		if _, ok := ir.As[sdy.ShardingConstraintOp](op); ok && c.Delete != nil && deletionOf(m, op.Loc()) == *c.Delete {
			constraints = append(constraints, op)
		}
	}
	for _, op := range constraints {
		op.ReplaceWith(op.Operand(0))
	}
	return annotate.Apply(ctx, m, nil, c.Shard)
}

// deletionOf returns the line that makes the op at loc: the user's or, if it has none, the input's.
func deletionOf(m *ir.Module, loc ir.Loc) Place {
	if list := segments(nil, m.Written(loc)); len(list) > 0 {
		if source := readTrace(list[0]).source; source != "" {
			return Place{Source: source}
		}
	}
	if p := PlaceOf(m, loc); p.Line == 0 {
		return Place{Source: p.Source}
	}
	return Place{Line: lineOf(m, loc)}
}

// flags returns the --shard flags that give a family the axes. There are none if those cannot be spelled.
func (a *adviser) flags(f *family, dims [][]sdy.Axis, open bool) (flags []string) {
	selected := 0
	for _, p := range a.ports {
		if annotate.Selects(f.name, p) {
			selected++
		}
	}
	selectors := []string{f.name}
	if selected != len(f.ports) || !annotate.Selects(f.name, f.ports[0]) || strings.TrimSpace(f.name) != f.name {
		selectors = nil
		for _, p := range f.ports {
			selectors = append(selectors, p.Selector())
		}
	}
	for _, selector := range selectors {
		if flag, ok := annotate.Flag(selector, dims, open); ok {
			flags = append(flags, flag)
		}
	}
	return flags
}
