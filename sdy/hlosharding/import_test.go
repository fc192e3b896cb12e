package hlosharding_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/tools/sdytest"
)

func TestLit(t *testing.T) { sdytest.Run(t) }

func BenchmarkHasAnnotations(b *testing.B) {
	var text strings.Builder
	text.WriteString("func.func @main(%0: tensor<4xf32>) {\n")
	for i := range 50_000 {
		fmt.Fprintf(&text, "%%%d = stablehlo.negate %%%d : tensor<4xf32>\n", i+1, i)
	}
	text.WriteString("return }")
	m, err := ir.Parse(ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect())), ir.Source{Text: text.String()})
	require.NoError(b, err)
	for b.Loop() {
		require.False(b, hlosharding.HasAnnotations(m))
	}
}
