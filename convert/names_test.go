package convert_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/arith"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

func TestMistypedNamesAreRefused(t *testing.T) {
	root := ir.NewModule(ir.NewContext(ir.NewRegistry(arith.Dialect()))).Op()
	set := rewrite.NewSet(rewrite.Pattern{Name: "p", Op: "arith.adi"})
	const want = `unknown op "arith.adi"; did you mean "arith.addi"?`
	require.ErrorContains(t, rewrite.Greedy(t.Context(), root, set, rewrite.GreedyOptions{}), want)
	require.ErrorContains(t, rewrite.Walk(t.Context(), root, set), want)
	require.ErrorContains(t, rewrite.Walk(t.Context(), root, rewrite.NewSet(rewrite.Pattern{Op: "addi"})), "needs the name of its dialect")
	require.ErrorContains(t, convert.Full(t.Context(), root, convert.Conversion{Patterns: []convert.Pattern{{Op: "arith.adi"}}}), want)
	require.ErrorContains(t, convert.Partial(t.Context(), root, convert.Conversion{Target: convert.Target{"arith.adi": convert.Illegal}}), want)
	require.ErrorContains(t, convert.Partial(t.Context(), root, convert.Conversion{Target: convert.Target{"airth": convert.Illegal}}), `did you mean "arith"?`)

	absent := convert.Conversion{Target: convert.Target{"scf": convert.Illegal}, Patterns: []convert.Pattern{{Op: "scf.for"}}}
	require.NoError(t, convert.Full(t.Context(), root, absent))
}
