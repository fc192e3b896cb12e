package pass

import (
	"context"
	"errors"
	"flag"
	"sync"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

// Canonicalize returns the pass that runs [rewrite.Greedy] with the given
// patterns. It asks for them only when it first runs.
func Canonicalize(patterns func() []rewrite.Pattern) Pass {
	set := sync.OnceValue(func() *rewrite.Set { return rewrite.NewSet(patterns()...) })
	return Pass{
		Name:    "canonicalize",
		Summary: "Fold ops, erase dead ones and apply the dialects' simplifications",
		Anchor:  AnyOp,
		Options: func(fs *flag.FlagSet) Func {
			budget := fs.Int("max-num-rewrites", 0, "fail after this many rewrites; 0 allows 10,000 plus 16 for each op")
			return func(ctx context.Context, root ir.Op) error {
				if *budget < -1 {
					return errors.New("max-num-rewrites cannot be negative")
				}
				// MLIR spells its default -1.
				return rewrite.Greedy(ctx, root, set(), rewrite.GreedyOptions{Budget: max(0, *budget)})
			}
		},
	}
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
