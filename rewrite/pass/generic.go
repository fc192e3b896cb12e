package pass

import (
	"context"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

// Stock lists the passes that work on any dialect, with their defaults.
func Stock() []Pass {
	return []Pass{
		Canonicalize(nil), CSE(), Inline(rewrite.InlineOptions{}), SymbolDCE(),
		{Name: "loop-invariant-code-motion", Summary: "Move what is the same on every trip out of loops", Anchor: AnyOp, Run: rewrite.HoistInvariants},
		{Name: "reconcile-unrealized-casts", Summary: "Remove the conversion casts that cancel out or are unused", Anchor: AnyOp, Run: rewrite.ReconcileCasts},
		{Name: "strip-debuginfo", Summary: "Make every location unknown", Anchor: AnyOp, Run: stripLocations},
	}
}

// stripLocations keeps each op's place in the input, for errors.
func stripLocations(_ context.Context, root ir.Op) error {
	unknown := root.Context().LocAttr(ir.LocParts{})
	for op := range root.Walk() {
		op.SetLoc(op.Loc().With(unknown))
		for _, r := range op.Regions() {
			for _, b := range r.Blocks() {
				for i := range b.NumArgs() {
					b.SetArgLoc(i, b.Arg(i).Loc().With(unknown))
				}
			}
		}
	}
	return nil
}

// CSE returns the pass that runs [rewrite.CSE].
func CSE() Pass {
	return Pass{Name: "cse", Summary: "Merge ops that compute the same values", Anchor: AnyOp, Run: rewrite.CSE}
}

// Inline returns the pass that runs [rewrite.Inline].
func Inline(opts rewrite.InlineOptions) Pass {
	return Pass{
		Name: "inline", Summary: "Replace calls by the bodies of their functions", Anchor: moduleOp,
		Run: func(ctx context.Context, root ir.Op) error { return rewrite.Inline(ctx, root, opts) },
	}
}

// SymbolDCE returns the pass that runs [rewrite.SymbolDCE].
func SymbolDCE() Pass {
	return Pass{Name: "symbol-dce", Summary: "Erase the private symbols that nothing refers to", Anchor: moduleOp, Run: rewrite.SymbolDCE}
}
