// Grid is the opt tool of a small language with memory and loops, on top of arith, cf and scf:
//
//	go run ./docs/examples/grid docs/examples/grid/testdata/passes.mlir --canonicalize --cse
//
// It shows groups of operands, memory effects, control flow and generated views.
package main

import (
	"context"
	"slices"

	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/arith"
	"github.com/shardwright/shardwright/dialect/cf"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/scf"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/tools/opt"
)

func main() { opt.Main(registry(), passes()) }

func registry() *ir.Registry {
	return ir.NewRegistry(fn.Dialect(), arith.Dialect(), cf.Dialect(), scf.Dialect(), dialect())
}

func passes() []pass.Pass {
	return append(pass.Stock(), scf.ToCFPass(), pass.Pass{Name: "grid-unpack", Summary: "pass each grid as a memref and a flag", Run: unpack})
}

func patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.On("drop-empty-fill", dropEmptyFill)}
}

func dropEmptyFill(rw *rewrite.Rewriter, fill FillOp) error {
	if len(fill.To()) == 0 || !slices.Equal(fill.From(), fill.To()) {
		return rewrite.NoMatch
	}
	rw.Replace(fill.Op)
	return nil
}

// unpack changes the types that functions, branches and loops pass on. Casts stand where other ops meet them.
func unpack(ctx context.Context, root ir.Op) error {
	c := root.Context()
	types := convert.TypeConverter(func(t ir.Type, _ ir.Value) ([]ir.Type, error) {
		if grid, ok := t.(*gridType); ok {
			return []ir.Type{c.MemRefType(grid.shape, grid.elem, nil, nil), c.IntType(1)}, nil
		}
		return nil, nil
	})
	return convert.Partial(ctx, root, convert.Conversion{
		Target: convert.Target{"func": types.Legal}, Types: types,
		Patterns: append(convert.FuncPatterns(), convert.FlowPattern()),
	})
}
