package spmd

import (
	"context"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/explain"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/normalize"
	"github.com/shardwright/shardwright/sdy/internal/plan"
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
)

// ExplainOptions configure [Explain].
type ExplainOptions struct {
	Options
	// Func names the entry point. By default it is @main, or the only one.
	Func string
}

// Explain plans a copy of m, which must verify, and says what each collective
// of one entry point costs and which op and annotations cause it. It leaves m as
// it is, but writes to its Context.
func Explain(ctx context.Context, m *ir.Module, opts ExplainOptions) (e *Explanation, err error) {
	err = guarded("explain", m, func() error {
		m := m.Clone()
		return normalize.EachModule(m, func(outermost bool) error {
			if outermost {
				e, err = explainOne(ctx, m, opts)
			}
			return err
		})
	})
	return e, err
}

func explainOne(ctx context.Context, m *ir.Module, opts ExplainOptions) (*Explanation, error) {
	var survey explain.Survey
	j := newJob(m, opts.Options)
	j.provenance, j.prepared = &propagate.Provenance{}, func() { survey = explain.SurveyOf(m) }
	entry, err := interp.Entry(m, opts.Func)
	if err != nil {
		return nil, err
	}
	name := entry.SymbolName()
	p, err := j.inferAndPlan(ctx)
	if err != nil {
		return nil, err
	}
	entry, ok := ir.As[fn.FuncOp](m.Op().LookupSymbol(name))
	if !ok {
		return nil, m.Errorf(m.Op().Loc(), "@%s is private, so it is not partitioned as an entry point; make it public", name)
	}
	overflow := j.overflow(p)
	whole, err := planAsWritten(ctx, m.Op(), j.rules, nil)
	if err != nil {
		return nil, err
	}
	e, err := explain.Of(ctx, p, whole, entry, survey, j.provenance)
	if err == nil {
		e.Overflow = overflow
	}
	return e, err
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
	cost.Cost
	Memory int64
	// Transfers lists its collectives, each once however often it runs.
	Transfers []cost.Transfer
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
		price = Price{Cost: total.Cost, Memory: p.Memory(p.FuncOf(f.Op)).Peak}
		for _, c := range total.Collectives {
			price.Transfers = append(price.Transfers, c.Transfer)
		}
		return nil
	})
	return price, err
}
