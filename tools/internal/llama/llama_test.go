package llama_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/tools/internal/llama"
)

func build(t testing.TB, opts llama.Options) *ir.Module {
	m, err := llama.Build(ir.NewContext(spmd.Registry()), opts)
	require.NoError(t, err)
	return m
}

func TestSeedDecidesTheProgram(t *testing.T) {
	m := build(t, llama.Options{Layers: 4, Seed: 1})
	require.True(t, m.Equal(build(t, llama.Options{Layers: 4, Seed: 1})))
	require.False(t, m.Equal(build(t, llama.Options{Layers: 4, Seed: 2})))
}

func TestPropagationSplitsEveryProduct(t *testing.T) {
	m, products := build(t, llama.Options{Layers: 2, Tiny: true}), 0
	require.NoError(t, propagate.Run(t.Context(), m, propagate.Options{}))
	require.NoError(t, m.Verify())
	for op := range m.Op().Walk() {
		if _, ok := ir.As[stablehlo.DotGeneralOp](op); ok {
			products++
			require.Contains(t, sdy.ShardingOf(op.Result(0)).SplitAxes(), sdy.Axis{Name: "fsdp"}, op.String())
		}
	}
	require.Equal(t, 2*9*3+2+3, products)
}

// BenchmarkPropagate shows how time grows with the program: ns/irop should stay level.
func BenchmarkPropagate(b *testing.B) {
	for _, layers := range []int{8, 80, 900} {
		b.Run(fmt.Sprintf("layers=%d", layers), func(b *testing.B) {
			original := build(b, llama.Options{Layers: layers})
			ops := len(slices.Collect(original.Op().Walk()))
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				m := original.Clone()
				b.StartTimer()
				require.NoError(b, propagate.Run(b.Context(), m, propagate.Options{}))
			}
			b.ReportMetric(float64(ops), "irops")
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*ops), "ns/irop")
		})
	}
}
