package pass_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/rewrite/pass"
)

func TestAPanicNamesThePassAndTheOp(t *testing.T) {
	m, err := ir.Parse(ir.NewContext(ir.NewRegistry(fn.Dialect())), ir.Source{Name: "f.mlir", Text: "func.func @f() {\n  return\n}"})
	require.NoError(t, err)
	set := rewrite.NewSet(rewrite.On("faulty", func(*rewrite.Rewriter, fn.ReturnOp) error { panic("planted") }))
	require.ErrorContains(t, rewrite.Walk(t.Context(), m.Op(), set), "f.mlir:2:3: error: func.return: internal error: planted (at pass/panic_test.go")

	walk := pass.Pass{Name: "walk", Run: func(ctx context.Context, root ir.Op) error { return rewrite.Walk(ctx, root, set) }}
	pipeline, err := pass.Parse("walk", []pass.Pass{walk})
	require.NoError(t, err)
	require.ErrorContains(t, pipeline.Run(t.Context(), m, pass.RunOptions{}), `f.mlir:2:3: error: func.return: internal error in pass "walk": planted`)
}
