// Package propagate infers the shardings of a whole program from a few
// annotations, with the results that Shardy gives.
//
// Axes spread along the factors of each op's [rule.Rule], in both directions,
// until nothing changes. A sharding only ever grows, at the minor end of its open
// dimensions, so whatever arrives first wins. The order is therefore part of the
// result: lower user priorities go first, then ops that only pass data through,
// then program order.
package propagate

import (
	"context"
	"flag"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/transform"
)

// Options adjust [Run]. The zero value is --sdy-propagation-pipeline.
type Options struct {
	// Rules are the embedder's, for custom calls and for ops of other dialects.
	Rules rule.Set
	// KeepSignatures leaves the arguments and results of public functions as they
	// were written or inferred. Otherwise each dimension is cut to the largest prefix
	// that divides it, and an open one also before its first sub-axis.
	KeepSignatures bool
	// KeepWritten cuts only what was inferred and does not divide, so that a signature is
	// padded only where the user asked for it, unless KeepSignatures skips that too. It also
	// keeps an unreduced value so when a callee returns it.
	KeepWritten bool
	// ReconcileGroups lets the members of a sharding group have different closed
	// shardings: each is resharded for its uses, with a warning.
	ReconcileGroups bool
	// Provenance, if set, is overwritten with where each axis came from.
	Provenance *Provenance
}

// Run gives shardings to the values of m, which must verify. A value that no axis
// reaches keeps none, and is replicated.
//
// Afterwards m has no sharding groups, constraints, barriers, open dimensions,
// priorities or axes of size 1, and no unused ops without effects. Constraints have
// become reshards. A function or a constant that is used with different shardings has
// a copy for each, and every public function is an entry point that keeps its name.
// The shardings on both sides of an sdy collective stay as they are written.
//
// After an error m still computes the same values, but may have changed.
func Run(ctx context.Context, m *ir.Module, opts Options) (err error) {
	at := m.Op()
	defer ir.Recover(&err, "sdy-propagation-pipeline", &at)
	if opts.Rules != nil {
		if err := rule.NewTable(opts.Rules).Verify(m.Op()); err != nil {
			return err
		}
	}
	transform.LiftInlinedMeshes(m)
	if hasSizeOneAxis(m) {
		transform.RemoveSizeOneAxes(m)
	}
	p, err := prepare(m, opts, &at)
	if err != nil {
		return err
	}
	g, err := p.buildGraph(ctx)
	if err != nil {
		return err
	}
	if err := g.solve(ctx); err != nil {
		return err
	}
	g.export()
	return nil
}

// hasSizeOneAxis looks at the meshes that m names, which saves a walk of the program.
func hasSizeOneAxis(m *ir.Module) bool {
	for op := range m.Body().Ops() {
		mesh, ok := ir.As[sdy.MeshOp](op)
		if ok && slices.ContainsFunc(mesh.Mesh().Axes(), func(a sdy.MeshAxis) bool { return a.Size == 1 }) {
			return true
		}
	}
	return false
}

// Pass returns --sdy-propagation-pipeline, with an embedder's rules, which may be nil.
func Pass(rules rule.Set) pass.Pass {
	return pass.Pass{
		Name:    "sdy-propagation-pipeline",
		Summary: "Infer the sharding of every value from the annotated ones",
		Options: func(fs *flag.FlagSet) pass.Func {
			opts := Options{Rules: rules}
			fs.BoolVar(&opts.KeepSignatures, "keep-signatures", false,
				"do not cut the shardings of public functions' arguments and results to what divides")
			fs.BoolVar(&opts.ReconcileGroups, "reconcile-groups", false,
				"reshard the members of a sharding group whose closed shardings differ, instead of failing")
			return func(ctx context.Context, root ir.Op) error { return Run(ctx, root.Module(), opts) }
		},
	}
}
