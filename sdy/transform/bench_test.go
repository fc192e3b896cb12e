package transform_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/transform"
)

// BenchmarkIdle runs each pass on 47,000 sharded ops that give it nothing to do.
func BenchmarkIdle(b *testing.B) {
	var text strings.Builder
	text.WriteString("sdy.mesh @m = <[\"x\"=2]>\nfunc.func @main(%0: tensor<8xf32>) {\n")
	for i := range 47_000 {
		fmt.Fprintf(&text, "%%%d = stablehlo.abs %%%d {sdy.sharding = #sdy.sharding_per_value<[<@m, [{\"x\"}]>]>} : tensor<8xf32>\n", i+1, i)
	}
	text.WriteString("return\n}")
	for _, p := range transform.Passes() {
		b.Run(p.Name, func(b *testing.B) {
			m, err := ir.Parse(newContext(), ir.Source{Text: text.String()})
			require.NoError(b, err)
			run := p.Run
			if run == nil {
				run = p.Options(flag.NewFlagSet(p.Name, flag.ContinueOnError))
			}
			require.NoError(b, run(b.Context(), m.Op()))
			for b.Loop() {
				require.NoError(b, run(b.Context(), m.Op()))
			}
		})
	}
}
