package spmd

import (
	"context"
	"flag"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/emit"
	"github.com/shardwright/shardwright/sdy/internal/normalize"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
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
	// Rules holds the embedder's own records, such as a [rule.Custom]. It may be nil.
	Rules rule.Set
	// Machine makes the plan minimize the estimated time of a step on it. It may be nil.
	Machine *cost.Machine
	// DeviceMemory is the most bytes that a device may hold; it is an error if no plan fits. If it is 0, the
	// machine's memory is the aim, and a plan that exceeds that gets a warning.
	DeviceMemory int64
	// TripCounts says how often the loops that do not count to a constant are expected to run, by
	// their line in the input. Line 0 stands for any other. It changes only what plans are taken to cost.
	TripCounts map[int]int64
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
	return guarded("sdy-partition", m, func() error {
		if err := partitionEach(ctx, m, opts); err != nil {
			return err
		}
		return emit.Verify(m)
	})
}

// partitionEach leaves verifying the result to its caller.
func partitionEach(ctx context.Context, m *ir.Module, opts Options) error {
	return normalize.EachModule(m, func(bool) error { return newJob(m, opts).partition(ctx) })
}
