package spmd

import (
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/internal/explain"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/normalize"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

type (
	// An Explanation says what one call of a partitioned function costs, and why.
	// Its fields are those of its JSON form, in docs/explain.md.
	Explanation = explain.Explanation
	// A Collective is one op of the per-device program that communicates.
	Collective = explain.Collective
	// A Place is a place in the input, and in the program that printed it.
	Place = explain.Place
	// A Cause says why data moves.
	Cause = explain.Cause
	// A Side is one of the two shardings that met.
	Side = explain.Side
	// An Annotation is a sharding that the user wrote.
	Annotation = explain.Annotation
	// Totals sum up an [Explanation].
	Totals = explain.Totals
	// A Share is a part of the total.
	Share = explain.Share
	// A Reason is a kind of [Cause].
	Reason = explain.Reason
	// Replicated is a tensor that no axis splits.
	Replicated = explain.Replicated
	// A Step is how a tensor lies just before and after one collective.
	Step = explain.Step
	// A Tiling is one end of a [Step].
	Tiling = explain.Tiling
	// A Group is the collectives of one line of Python, cause and axes.
	Group = explain.Group
	// Unpriced stands for the ops of one kind whose work is not known.
	Unpriced = explain.Unpriced
	// Memory describes the peak of what a device holds.
	Memory = explain.Memory
	// A Holding is some like buffers.
	Holding = explain.Holding
	// A Moment is what a device holds while an op runs.
	Moment = explain.Moment
	// Advice is a change that has been planned, and saves.
	Advice = explain.Advice
	// A Change is to the annotations of a program.
	Change = explain.Change
	// Figures are the totals that advice is judged by.
	Figures = explain.Figures
	// A Comparison is another layout, beside that of an [Explanation].
	Comparison = explain.Comparison
	// A Difference is a [Group] in two layouts.
	Difference = explain.Difference
	// An Amount is one side of a [Difference].
	Amount = explain.Amount
)

// The reasons for which data moves, as docs/explain.md describes them.
const (
	ReasonMismatch   = explain.ReasonMismatch
	ReasonWhole      = explain.ReasonWhole
	ReasonPartial    = explain.ReasonPartial
	ReasonConstraint = explain.ReasonConstraint
	ReasonBoundary   = explain.ReasonBoundary
	ReasonHalo       = explain.ReasonHalo
	ReasonNoRule     = explain.ReasonNoRule
	ReasonWritten    = explain.ReasonWritten
	ReasonOnce       = explain.ReasonOnce
)

// ExplainOptions configure [Explain].
type ExplainOptions struct {
	Options
	// Func names the entry point. By default it is @main, or the only one.
	Func string
	// Advice plans a few changes to the annotations, and reports those that save. Each takes about as long as partitioning.
	Advice bool
}

// Explain plans a copy of m, which must verify, and says what one entry point costs in time, memory and
// collectives, and which ops and annotations cause those. It leaves m as it is, but writes to its Context.
func Explain(ctx context.Context, m *ir.Module, opts ExplainOptions) (e *Explanation, err error) {
	in := explain.Input{Provenance: &propagate.Provenance{}, Limit: opts.memory()}
	if opts.Advice {
		in.Try = func(change Change) (Figures, error) { return tryChange(ctx, m, change, opts) }
	}
	err = onCopy(m, func(m *ir.Module) error {
		j := newJob(m, opts.Options)
		in.Helpers, j.provenance, j.prepared = explain.HelpersOf(m), in.Provenance, func() { in.Survey = explain.SurveyOf(m) }
		s, err := j.planEntry(ctx, opts.Func)
		if err != nil {
			return err
		}
		overflow := j.overflow(s.Plan)
		if e, err = explain.Of(ctx, s, in); err == nil {
			e.Overflow = overflow
		}
		return err
	})
	return e, err
}

// tryChange prices m with a change.
func tryChange(ctx context.Context, m *ir.Module, change Change, opts ExplainOptions) (figures Figures, err error) {
	err = onCopy(m, func(m *ir.Module) error {
		if err := hlosharding.Import(ctx, m); err != nil {
			return err
		} else if err := change.Apply(ctx, m); err != nil {
			return err
		}
		s, err := newJob(m, opts.Options).planEntry(ctx, opts.Func)
		if err == nil {
			figures, err = s.Figures()
		}
		return err
	})
	return figures, err
}

// onCopy runs f on a copy of m, with the modules in that set aside.
func onCopy(m *ir.Module, f func(m *ir.Module) error) error {
	return guarded("explain", m, func() error {
		m := m.Clone()
		return normalize.EachModule(m, func(outermost bool) error {
			if !outermost {
				return nil
			}
			return f(m)
		})
	})
}

// planEntry plans the module, and finds the named entry point in it.
func (j *job) planEntry(ctx context.Context, name string) (explain.Subject, error) {
	entry, err := interp.Entry(j.m, name)
	if err != nil {
		return explain.Subject{}, err
	}
	name = entry.SymbolName()
	p, err := j.inferAndPlan(ctx)
	if err != nil {
		return explain.Subject{}, err
	}
	entry, ok := ir.As[fn.FuncOp](j.m.Op().LookupSymbol(name))
	if !ok {
		return explain.Subject{}, j.m.Errorf(j.m.Op().Loc(), "@%s is private, so it is not partitioned as an entry point; make it public", name)
	}
	return explain.Subject{Plan: p, Entry: entry, Effects: j.effects}, nil
}

// planAsWritten returns the plan that reads no sharding, and so runs each op on its types as they are.
func planAsWritten(ctx context.Context, root ir.Op, rules *rule.Table, machine *cost.Machine) (*plan.Plan, error) {
	g, err := graph.Build(ctx, root, rules, graph.Options{Unsharded: true, NoGroups: true})
	if err != nil {
		return nil, err
	}
	return plan.Make(ctx, g, plan.Options{Machine: machine})
}

// A Price is what one call of a function of a per-device program takes of each device.
type Price struct {
	// Bytes are those that it receives.
	Bytes, Flops float64
	// Communicating is in seconds, and 0 without a machine.
	Communicating float64
	Memory        int64
	// Collectives names each, such as all_gather, once however often it runs. Those of one kind stand together.
	Collectives []string
}

// PriceOf prices f as it is written. Of opts it reads the machine and the rules.
func PriceOf(ctx context.Context, f fn.FuncOp, opts Options) (price Price, err error) {
	err = guarded("price", f.Module(), func() error {
		p, err := planAsWritten(ctx, f.Parent(), rule.NewTable(opts.Rules), opts.Machine)
		if err != nil {
			return err
		}
		total, err := p.Total(p.FuncOf(f.Op))
		if err != nil {
			return err
		}
		price = Price{Bytes: total.Bytes, Flops: total.Flops, Communicating: total.Communicating, Memory: p.Memory(p.FuncOf(f.Op)).Peak}
		kinds := make([]pricing.Collective, len(total.Collectives))
		for i, c := range total.Collectives {
			kinds[i] = c.Kind
		}
		slices.Sort(kinds)
		for _, kind := range kinds {
			price.Collectives = append(price.Collectives, kind.String())
		}
		return nil
	})
	return price, err
}
