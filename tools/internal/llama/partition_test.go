package llama_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/llama"
)

// Ten layers are enough to be read, verified and printed on several cores.
func TestConcurrentContextsAgreeWithOneCore(t *testing.T) {
	text, registry := build(t, llama.Options{Layers: 10}).String(), spmd.Registry()
	partition := func(out *string) error {
		m, err := ir.Parse(ir.NewContext(registry), ir.Source{Text: text})
		if err != nil {
			return err
		}
		if err := spmd.Partition(t.Context(), m, spmd.Options{}); err != nil {
			return err
		}
		*out = m.String()
		return m.Verify()
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var group errgroup.Group
	outputs := make([]string, 3)
	for i := range outputs {
		group.Go(func() error { return partition(&outputs[i]) })
	}
	require.NoError(t, group.Wait())

	runtime.GOMAXPROCS(1)
	var want string
	require.NoError(t, partition(&want))
	require.Contains(t, want, "stablehlo.reduce_scatter")
	for _, got := range outputs {
		require.True(t, got == want)
	}
}

// By 30 layers, the classes that the planner solves for have stopped growing.
func TestFurtherLayersAllocateLittle(t *testing.T) {
	measure := func(layers int) (ops, allocs float64) {
		m := build(t, llama.Options{Layers: layers})
		return float64(len(slices.Collect(m.Op().Walk()))), testing.AllocsPerRun(1, func() {
			require.NoError(t, spmd.Partition(t.Context(), m.Clone(), spmd.Options{}))
		})
	}
	fewOps, few := measure(30)
	manyOps, many := measure(60)
	require.Less(t, (many-few)/(manyOps-fewOps), 5.5, "allocations for each op")
}
