package spmd

import (
	"context"
	"flag"
	"strconv"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/sdy/internal/prepare"
	"github.com/shardwright/shardwright/sdy/internal/reshard"
	"github.com/shardwright/shardwright/sdy/rule"
)

// Passes returns --sdy-partition and the passes for its steps between propagation
// and the conversion to local tensors. rules may be nil.
func Passes(rules rule.Custom) []pass.Pass {
	step := func(name, summary string, flags func(*Options, *flag.FlagSet), run func(*reshard.Partitioner, context.Context) error) pass.Pass {
		return pass.Pass{Name: name, Summary: summary, Options: func(fs *flag.FlagSet) pass.Func {
			opts := Options{Rules: rules}
			flags(&opts, fs)
			return func(ctx context.Context, root ir.Op) error { return run(reshard.New(root.Module(), opts.steps()), ctx) }
		}}
	}
	devices := func(o *Options, fs *flag.FlagSet) { o.Devices.Flags(fs) }
	return []pass.Pass{
		{
			Name:    "sdy-partition",
			Summary: "Turn any annotated program into the program of one device",
			Options: func(fs *flag.FlagSet) pass.Func {
				opts := Options{Rules: rules}
				opts.Flags(fs)
				return func(ctx context.Context, root ir.Op) error { return Partition(ctx, root.Module(), opts) }
			},
		},
		{
			Name:    "sdy-prepare",
			Summary: "Rewrite a global program into an equal one that splits with less communication",
			Options: func(*flag.FlagSet) pass.Func {
				return func(ctx context.Context, root ir.Op) error {
					return prepare.Run(ctx, root.Module(), prepare.Options{Rules: rules})
				}
			},
		},
		step("sdy-insert-explicit-reshards", "Choose the axes for each factor of each op, and reshard the values that differ",
			(*Options).haloFlag, (*reshard.Partitioner).InsertReshards),
		step("sdy-resolve-permutation-factors", "Exchange halos for the ops that need data from other shards",
			func(o *Options, fs *flag.FlagSet) { o.haloFlag(fs); devices(o, fs) }, (*reshard.Partitioner).ResolvePermutations),
		step("sdy-reshard-to-collectives", "Spell each sdy.reshard as sdy collectives",
			func(*Options, *flag.FlagSet) {}, (*reshard.Partitioner).LowerReshards),
		step("sdy-pad-for-divisibility", "Round split sizes up to whole tiles, and mask the padding where it could be seen",
			devices, (*reshard.Partitioner).Pad),
	}
}

// negated is a boolean flag that is on while its variable is false, so that zero Options are the defaults.
type negated struct{ off *bool }

func (n negated) String() string   { return strconv.FormatBool(n.off != nil && !*n.off) }
func (n negated) IsBoolFlag() bool { return true }

func (n negated) Set(text string) error {
	on, err := strconv.ParseBool(text)
	*n.off = !on
	return err
}
