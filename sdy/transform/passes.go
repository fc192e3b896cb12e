package transform

import (
	"context"
	"flag"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
)

// Passes lists the passes of this package.
func Passes() []pass.Pass {
	return []pass.Pass{
		modulePass("sdy-close-shardings", "Close every dimension and drop explicitly replicated axes", closeShardings),
		modulePass("sdy-drop-sharding-and-mesh", "Remove shardings, meshes and the ops that only change a sharding", dropShardingAndMesh),
		{
			Name: "sdy-explicit-gather-scatter-batching", Summary: "Make batching dimensions of those that an iota indexes", Anchor: pass.AnyOp,
			Options: func(fs *flag.FlagSet) pass.Func {
				var opts BatchingOptions
				fs.BoolVar(&opts.Thorough, "thorough", false, "also take an iota that is the only component, or that indexes a window of size 1")
				return func(_ context.Context, root ir.Op) error { opts.run(root); return nil }
			},
		},
		modulePass("sdy-lift-inlined-meshes", "Give each distinct mesh one sdy.mesh op, and refer to it by name", liftInlinedMeshes),
		modulePass("sdy-remove-size-one-axes", "Remove axes of size 1 from shardings and collectives", removeSizeOneAxes),
		{
			Name: "sdy-sharding-constraint-to-reshard", Summary: "Turn each sdy.sharding_constraint into an sdy.reshard", Anchor: pass.AnyOp,
			Run: func(_ context.Context, root ir.Op) error { constraintsToReshards(root); return nil },
		},
	}
}

// modulePass runs transform on each module in the root.
func modulePass(name, summary string, transform func(module ir.Op)) pass.Pass {
	return pass.Pass{Name: name, Summary: summary, Run: func(_ context.Context, root ir.Op) error {
		eachModule(root, transform)
		return nil
	}}
}
