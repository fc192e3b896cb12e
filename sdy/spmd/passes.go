package spmd

import (
	"context"
	"flag"
	"strconv"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/sdy/internal/apply"
	"github.com/shardwright/shardwright/sdy/internal/normalize"
	"github.com/shardwright/shardwright/sdy/internal/prepare"
	"github.com/shardwright/shardwright/sdy/rule"
)

// Passes returns --sdy-partition and the passes for its steps between propagation
// and the conversion to local tensors. rules may be nil.
func Passes(rules rule.Set) []pass.Pass {
	step := func(name, summary string, flags func(*Options, *flag.FlagSet), run func(context.Context, *job) error) pass.Pass {
		return pass.Pass{Name: name, Summary: summary, Options: func(fs *flag.FlagSet) pass.Func {
			opts := Options{Rules: rules}
			flags(&opts, fs)
			return func(ctx context.Context, root ir.Op) error {
				m := root.Module()
				return normalize.EachModule(m, func(bool) error {
					j := newJob(m, opts)
					if err := j.rules.Verify(m.Op()); err != nil {
						return err
					}
					return run(ctx, j)
				})
			}
		}}
	}
	applied := func(depth apply.Depth) func(context.Context, *job) error {
		return func(ctx context.Context, j *job) error {
			g, err := j.graph(ctx)
			if err != nil {
				return err
			}
			p, err := j.plan(ctx, g)
			if err != nil {
				return err
			}
			return apply.Plan(ctx, p, depth, j.Devices)
		}
	}
	devices := func(o *Options, fs *flag.FlagSet) { o.Devices.Flags(fs) }
	return []pass.Pass{
		{
			Name:    "sdy-partition",
			Summary: "Turn any annotated program into the program of one device",
			Options: func(fs *flag.FlagSet) pass.Func {
				opts := Options{Rules: rules}
				opts.Flags(fs)
				return func(ctx context.Context, root ir.Op) error { return partitionEach(ctx, root.Module(), opts) } // the pipeline verifies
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
			(*Options).haloFlag, applied(apply.Reshards)),
		step("sdy-resolve-permutation-factors", "Exchange halos for the ops that need data from other shards",
			func(o *Options, fs *flag.FlagSet) { o.haloFlag(fs); devices(o, fs) }, applied(apply.Halos)),
		step("sdy-reshard-to-collectives", "Spell each sdy.reshard as sdy collectives",
			func(*Options, *flag.FlagSet) {}, func(ctx context.Context, j *job) error { return apply.Collectives(ctx, j.m.Op(), j.rules) }),
		step("sdy-pad-for-divisibility", "Round split sizes up to whole tiles, and mask the padding where it could be seen",
			devices, func(ctx context.Context, j *job) error { return apply.Pad(ctx, j.m.Op(), j.rules, j.Devices) }),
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
