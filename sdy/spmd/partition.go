package spmd

import (
	"context"
	"flag"

	"github.com/shardwright/shardwright/convert/globaltolocal"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/internal/effect"
	"github.com/shardwright/shardwright/sdy/internal/emit"
	"github.com/shardwright/shardwright/sdy/internal/normalize"
	"github.com/shardwright/shardwright/sdy/internal/prepare"
	"github.com/shardwright/shardwright/sdy/internal/reshard"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/transform"
)

// Options adjust [Partition]. The zero value is the default of --sdy-partition.
type Options struct {
	// NoPropagation takes the shardings as they are written, and infers none.
	NoPropagation bool
	// NoHaloExchange gathers a split dimension where its shards could exchange their borders.
	NoHaloExchange bool
	// ReconcileGroups is as in [propagate.Options].
	ReconcileGroups bool
	// Devices says how the runtime names devices and groups of them.
	Devices local.Options
	// PerDimAllGather gathers one dimension after another, instead of all in one collective.
	PerDimAllGather bool
	// NoCombinedReduceScatter slices the result of an all_reduce where one
	// reduce_scatter could scatter several dimensions.
	NoCombinedReduceScatter bool
	// Rules holds the embedder's own sharding rules. It may be nil.
	Rules rule.Custom
}

// Flags declares the options on fs, under the names that --sdy-partition gives them.
func (o *Options) Flags(fs *flag.FlagSet) {
	fs.Var(negated{&o.NoPropagation}, "propagate", "infer the shardings that are not written")
	fs.BoolVar(&o.ReconcileGroups, "reconcile-groups", o.ReconcileGroups, "reshard the members of a sharding group whose annotations differ, instead of failing")
	fs.BoolVar(&o.PerDimAllGather, "per-dim-all-gather", o.PerDimAllGather, "gather one dimension after another, instead of all in one collective")
	fs.Var(negated{&o.NoCombinedReduceScatter}, "combine-multi-dimension-reduce-scatter", "scatter several dimensions in one reduce_scatter, instead of an all_reduce and a slice")
	o.haloFlag(fs)
	o.Devices.Flags(fs)
}

func (o *Options) haloFlag(fs *flag.FlagSet) {
	fs.Var(negated{&o.NoHaloExchange}, "enable-halo-exchange", "exchange the borders of shards, instead of gathering a split dimension")
}

// recording is what a run remembers for [Explain].
type recording struct {
	provenance propagate.Provenance
	trace      reshard.Trace
	// inferred and planned are copies of the module from before and after InsertReshards.
	inferred, planned *ir.Module
	values            []ir.Value // by ID, the originals of inferred's, which key provenance
}

// Partition rewrites m, which must verify, as the program of one device. Each
// public function is an entry point, and keeps its name. Meshes and the shardings of
// functions stay, to say which tile each device has, and [sdy.GlobalType] gives an
// entry point's original type. A size that does not divide has tiles of
// ceil(size / shards), whose padding may hold anything.
//
// An op with side effects runs once. Any other without a sharding rule runs replicated, and
// adds to m's warnings. Each nested module is partitioned on its own. After
// an error, m is of no further use.
func Partition(ctx context.Context, m *ir.Module, opts Options) error {
	return partition(ctx, m, opts, nil)
}

// partition fills rec, which may be nil, for the outermost module.
func partition(ctx context.Context, m *ir.Module, opts Options, rec *recording) error {
	return guarded("sdy-partition", m, func() error {
		err := normalize.EachModule(m, func(outermost bool) error {
			if outermost {
				return partitionOne(ctx, m, opts, rec)
			}
			return partitionOne(ctx, m, opts, nil)
		})
		if err != nil {
			return err
		}
		return emit.Verify(m)
	})
}

// partitionOne lists the steps for a module that has no other in it.
func partitionOne(ctx context.Context, m *ir.Module, opts Options, rec *recording) error {
	if sdy.IsPerDevice(m.Op()) {
		return m.Errorf(m.Op().Loc(), "the module is already the program of one device; partition the program on global tensors instead")
	}
	if err := hlosharding.Import(ctx, m); err != nil {
		return err
	}
	normalized, err := normalize.Run(m, opts.Rules, opts.Devices)
	if err != nil {
		return err
	}
	effects, err := effect.Mark(m, opts.Rules)
	if err != nil {
		return err
	}
	if err := infer(ctx, m, opts, rec); err != nil {
		return err
	}
	effects.TileCallbacks()
	global := emit.GlobalTypes(m)
	if err := makeLocal(ctx, m, opts, rec); err != nil {
		return err
	}
	err = effects.Confine(opts.Devices, func() error {
		return globaltolocal.Convert(ctx, m, globaltolocal.Options{
			Options: opts.Devices, PerDimAllGather: opts.PerDimAllGather, CombineReduceScatter: !opts.NoCombinedReduceScatter, Rules: opts.Rules,
		})
	})
	if err != nil {
		return err
	}
	normalized.RestoreComposites()
	emit.Finish(m, global)
	return nil
}

// makeLocal adds the collectives and the padding with which every op can run on tiles.
func makeLocal(ctx context.Context, m *ir.Module, opts Options, rec *recording) error {
	steps := opts.steps()
	if rec != nil {
		steps.Trace, rec.inferred, rec.values = &rec.trace, m.Clone(), valuesByID(m)
	}
	p := reshard.New(m, steps)
	if err := p.InsertReshards(ctx); err != nil {
		return err
	}
	if rec != nil {
		rec.planned = m.Clone()
	}
	// The order is fixed: halos are planned on real sizes, and padding must see every collective.
	for _, step := range []func(context.Context) error{p.ResolvePermutations, p.LowerReshards, p.Pad} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) steps() reshard.Options {
	return reshard.Options{Rules: o.Rules, NoHalos: o.NoHaloExchange, Grid: o.Devices}
}

// infer leaves every sharding of m closed.
func infer(ctx context.Context, m *ir.Module, opts Options, rec *recording) error {
	defer normalize.SetAsideUnannotated(m)()
	if err := prepare.Run(ctx, m, prepare.Options{Rules: opts.Rules, NoPropagation: opts.NoPropagation}); err != nil {
		return err
	}
	transform.BatchGatherScatter(m, transform.BatchingOptions{Thorough: true})
	if opts.NoPropagation {
		transform.CloseShardings(m)
		return nil
	}
	how := propagate.Options{Rules: opts.Rules, KeepWritten: true, ReconcileGroups: opts.ReconcileGroups}
	if rec != nil {
		how.Provenance = &rec.provenance
	}
	return propagate.Run(ctx, m, how)
}
