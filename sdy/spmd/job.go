package spmd

import (
	"context"

	"github.com/shardwright/shardwright/convert/globaltolocal"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/internal/apply"
	"github.com/shardwright/shardwright/sdy/internal/effect"
	"github.com/shardwright/shardwright/sdy/internal/emit"
	"github.com/shardwright/shardwright/sdy/internal/explain"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/normalize"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/internal/prepare"
	"github.com/shardwright/shardwright/sdy/internal/route"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/transform"
)

// A job takes a module that has no other in it through the steps of partitioning.
type job struct {
	Options
	m     *ir.Module
	rules *rule.Table
	// provenance, if set, is filled by propagation, and prepared is called just before that.
	provenance *propagate.Provenance
	prepared   func()

	normalized *normalize.Program
	effects    *effect.Effects
	written    graph.Written
}

func newJob(m *ir.Module, opts Options) *job {
	return &job{Options: opts, m: m, rules: rule.NewTable(opts.Rules)}
}

func (j *job) partition(ctx context.Context) error {
	p, err := j.inferAndPlan(ctx)
	if err != nil {
		return err
	} else if err := j.overflow(p); err != nil {
		return err
	}
	global := emit.GlobalTypes(j.m)
	// The order is fixed: halos are planned on real sizes, and padding must see every collective.
	if err := apply.Plan(ctx, p, apply.All, j.Devices); err != nil {
		return err
	}
	if err := apply.Pad(ctx, j.m.Op(), j.rules, j.Devices); err != nil {
		return err
	}
	err = j.effects.Confine(j.Devices, func() error {
		return globaltolocal.Convert(ctx, j.m, globaltolocal.Options{
			Options: j.Devices, PerDimAllGather: j.PerDimAllGather, CombineReduceScatter: !j.NoCombinedReduceScatter, Rules: j.rules,
		})
	})
	if err != nil {
		return err
	}
	j.normalized.RestoreComposites()
	emit.Finish(j.m, global)
	return nil
}

func (j *job) inferAndPlan(ctx context.Context) (*plan.Plan, error) {
	g, err := j.inferGraph(ctx)
	if err != nil {
		return nil, err
	}
	return j.plan(ctx, g)
}

func (j *job) inferGraph(ctx context.Context) (g *graph.Graph, err error) {
	if sdy.IsPerDevice(j.m.Op()) {
		return nil, j.m.Errorf(j.m.Op().Loc(), "the module is already the program of one device; partition the program on global tensors instead")
	}
	if err := hlosharding.Import(ctx, j.m); err != nil {
		return nil, err
	}
	if j.normalized, err = normalize.Run(j.m, j.rules, j.Devices); err != nil {
		return nil, err
	}
	if j.effects, err = effect.Mark(j.m, j.rules); err != nil {
		return nil, err
	}
	if err := j.infer(ctx); err != nil {
		return nil, err
	}
	j.effects.TileCallbacks()
	return j.graph(ctx)
}

// infer leaves every sharding closed.
func (j *job) infer(ctx context.Context) error {
	defer normalize.SetAsideUnannotated(j.m)()
	if err := prepare.Run(ctx, j.m, prepare.Options{Rules: j.rules, NoPropagation: j.NoPropagation}); err != nil {
		return err
	}
	transform.BatchGatherScatter(j.m, transform.BatchingOptions{Thorough: true})
	if j.written = graph.Survey(j.m, j.rules); j.prepared != nil {
		j.prepared()
	}
	if j.NoPropagation {
		transform.CloseShardings(j.m)
		return nil
	}
	return propagate.Run(ctx, j.m, propagate.Options{Rules: j.rules, KeepWritten: true, ReconcileGroups: j.ReconcileGroups, Provenance: j.provenance})
}

func (j *job) graph(ctx context.Context) (*graph.Graph, error) {
	return graph.Build(ctx, j.m.Op(), j.rules, graph.Options{Written: j.written, NoGroups: j.NoHaloExchange, TripCounts: j.TripCounts})
}

func (j *job) plan(ctx context.Context, g *graph.Graph) (*plan.Plan, error) {
	opts, err := j.planOptions()
	if err != nil {
		return nil, err
	}
	p, err := plan.Make(ctx, g, opts)
	if err == nil {
		p.Warn()
	}
	return p, err
}

func (o Options) planOptions() (plan.Options, error) {
	if o.DeviceMemory < 0 {
		return plan.Options{}, &ir.Error{Message: "the device memory is negative"}
	} else if o.Machine != nil && o.Machine.Verify() != nil {
		return plan.Options{}, &ir.Error{Message: "the machine: " + o.Machine.Verify().Error()}
	}
	return plan.Options{
		Machine: o.Machine, Memory: o.memory(), NoHalos: o.NoHaloExchange,
		Route: route.Options{PerDimAllGather: o.PerDimAllGather, NoCombinedReduceScatter: o.NoCombinedReduceScatter},
	}, nil
}

// memory is the bytes that a plan should fit in, or 0.
func (o Options) memory() int64 {
	if o.DeviceMemory > 0 || o.Machine == nil {
		return o.DeviceMemory
	}
	return int64(min(o.Machine.Memory, 1<<62))
}

// overflow returns the error of a plan that exceeds the memory that was asked for, and warns of one that only exceeds the machine's.
func (j *job) overflow(p *plan.Plan) *ir.Error {
	if j.memory() == 0 {
		return nil
	}
	return explain.Overflow(p, j.memory(), j.DeviceMemory == 0)
}
