// Package reshard makes every op of a sharded program local, in four steps:
//
//   - [Partitioner.InsertReshards] picks one set of axes for each factor of each
//     op, and reshards the values that differ;
//   - [Partitioner.ResolvePermutations] rewrites the ops that need data from
//     neighbouring shards as manual computations that exchange it;
//   - [Partitioner.LowerReshards] spells each reshard as collectives;
//   - [Partitioner.Pad] rounds sizes up to whole tiles.
//
// Each step leaves a global program that computes what the original does.
package reshard

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
)

// Options configure a [Partitioner].
type Options struct {
	Rules rule.Custom
	// NoHalos gathers a dimension where its shards could exchange their borders.
	NoHalos bool
	Grid    local.Options
	// Trace, if set, learns why each collective exists.
	Trace *Trace
}

// A Partitioner holds what the steps share for one module, which must verify.
type Partitioner struct {
	m     *ir.Module
	opts  Options
	rules *rule.Table
	*layouts

	planned bool
	halos   []plannedHalo // the ops that planning left to a lowering
	grid    *local.Grid   // made when first needed, as that takes a walk
}

// New returns a Partitioner for m.
func New(m *ir.Module, opts Options) *Partitioner {
	return &Partitioner{m: m, opts: opts, rules: rule.NewTable(opts.Rules), layouts: newLayouts(m)}
}
