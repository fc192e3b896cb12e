package hlosharding_test

import (
	"fmt"
	"path/filepath"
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

// Each pair is one JAX 0.10.2 program, lowered for GSPMD and for Shardy.
func TestImportGivesTheResultsOfShardy(t *testing.T) {
	files, err := filepath.Glob("testdata/twins/*.gspmd")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	run := func(tool, input string, args ...string) string {
		var stdout, stderr strings.Builder
		status := sdytest.Tools()[tool](t.Context(), args, strings.NewReader(input), &stdout, &stderr)
		require.Zero(t, status, "%v: %s", args, &stderr)
		return stdout.String()
	}
	for _, file := range files {
		imported := run("sdy-opt", "", file, "--sdy-import-mhlo-shardings")
		require.NotContains(t, imported, "mhlo.sharding", file)
		want := run("shardwright", "", "run", strings.TrimSuffix(file, ".gspmd")+".sdy")
		require.Contains(t, want, "result0: ")
		require.Equal(t, want, run("shardwright", imported, "run", "-"), file)
	}
}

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
