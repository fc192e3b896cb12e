package rewrite_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/sdy/spmd"
)

func TestLinkRenamesInsideADialectsAttributes(t *testing.T) {
	reg := spmd.Registry()
	parse := func(text string) *ir.Module {
		m, err := ir.Parse(ir.NewContext(reg), ir.Source{Text: text})
		require.NoError(t, err)
		return m
	}
	const main = `func.func @main(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) { return }`
	dst := parse(`sdy.mesh @mesh = <["x"=2]> func.func private @f(i32)` + main)

	renamed, err := rewrite.Link(dst, parse(`sdy.mesh @mesh = <["x"=2]> func.func private @f(i32)`+main))
	require.NoError(t, err)
	require.Equal(t, map[string]string{"main": "main_0"}, renamed)

	renamed, err = rewrite.Link(dst, parse(`sdy.mesh @mesh = <["x"=4]>`+main))
	require.NoError(t, err)
	require.Equal(t, map[string]string{"main": "main_1", "mesh": "mesh_0"}, renamed)
	require.NoError(t, dst.Verify())
	require.Contains(t, dst.Op().LookupSymbol("main_1").String(), "#sdy.sharding<@mesh_0, ")

	before := dst.String()
	_, err = rewrite.Link(dst, parse(`func.func @f(%x: i8) { return }`))
	require.ErrorContains(t, err, "@f has type (i8) -> () here, but (i32) -> ()")
	require.Equal(t, before, dst.String())
}
