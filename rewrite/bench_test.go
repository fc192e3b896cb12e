package rewrite_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

// measure times run on fresh copies of m, which has about ops ops.
func measure(b *testing.B, m *ir.Module, ops int, run func(root ir.Op) error) {
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		root := m.Clone().Op()
		runtime.GC()
		b.StartTimer()
		require.NoError(b, run(root))
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*ops), "ns/IR-op")
}

// shapes are the programs of n ops on which a careless driver turns quadratic.
func shapes(b *testing.B, run func(root ir.Op) error) {
	fan := func(b *ir.Builder, xs []ir.Value) []ir.Value {
		for i, x := range xs {
			xs[i] = emit(b, "t.neg", x).Result(0)
		}
		return xs
	}
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint("unchanged/", n), func(b *testing.B) { measure(b, chain(b, "t.not", n), n, run) })
		b.Run(fmt.Sprint("chain/", n), func(b *testing.B) { measure(b, chain(b, "t.neg", n), n, run) })
		b.Run(fmt.Sprint("uses/", n), func(b *testing.B) {
			measure(b, build(b, func(b *ir.Builder, x ir.Value) []ir.Value {
				return fan(b, slices.Repeat(fan(b, []ir.Value{x}), n))
			}), n, run)
		})
		b.Run(fmt.Sprint("dead-results/", n), func(b *testing.B) {
			measure(b, build(b, func(b *ir.Builder, x ir.Value) []ir.Value {
				fan(b, b.Create(ir.OpState{Name: "t.many", Types: slices.Repeat([]ir.Type{x.Type()}, n)}).Results())
				return nil
			}), n, run)
		})
	}
}

func BenchmarkGreedy(b *testing.B) {
	set := rewrite.NewSet(rewrite.On("double-neg", dropDoubleNeg))
	shapes(b, func(root ir.Op) error { return rewrite.Greedy(b.Context(), root, set, rewrite.GreedyOptions{}) })
}

func BenchmarkCSE(b *testing.B) {
	shapes(b, func(root ir.Op) error { return rewrite.CSE(b.Context(), root) })
}

// BenchmarkPatternCount shows that patterns for other ops cost nothing.
func BenchmarkPatternCount(b *testing.B) {
	const ops = 1_000_000
	m := chain(b, "t.neg", ops)
	for _, n := range []int{10, 1000} {
		patterns := []rewrite.Pattern{rewrite.On("double-neg", dropDoubleNeg)}
		for i := 1; i < n; i++ {
			patterns = append(patterns, become(fmt.Sprint("other.op", i), "t.neg"))
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			measure(b, m, ops, func(root ir.Op) error { return greedy(b, root.Module(), patterns...) })
		})
	}
}
