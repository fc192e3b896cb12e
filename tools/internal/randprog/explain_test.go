package randprog_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/sdy/spmd"
	hlo "github.com/shardwright/shardwright/stablehlo/interp"
	"github.com/shardwright/shardwright/tools/internal/randprog"
)

// TestExplain demands a cause for every collective of a random program, and that
// the total is what the interpreter sees the devices receive.
func TestExplain(t *testing.T) {
	dialects := spmd.Registry()
	rapid.Check(t, func(rt *rapid.T) {
		p := randprog.New(rt, dialects)
		drawProgram(p, false)
		opts := spmd.Options{NoPropagation: p.Chance(4), NoHaloExchange: p.Chance(8), PerDimAllGather: p.Chance(3)}
		e, err := spmd.Explain(t.Context(), p.Module, spmd.ExplainOptions{Options: opts})
		require.NoError(rt, err, "%s", p.Module)
		exact := true
		for _, c := range e.Collectives {
			require.NotEmpty(rt, c.Cause.Text, "%s", p.Module)
			require.NotEqual(rt, "", c.Op, "%s", p.Module)
			exact = exact && c.TripCountKnown && !c.Conditional
		}
		if !exact {
			return
		}

		local := p.Module.Clone()
		require.NoError(rt, spmd.Partition(t.Context(), local, opts))
		main := fn.FuncOp{Op: local.Op().LookupSymbol("main")}
		args, err := spmd.SampleArgs(main, spmd.CheckOptions{Ranges: p.Ranges})
		require.NoError(rt, err)
		received := 0.0
		_, err = interp.Run(t.Context(), main, args, hlo.Options{Observe: func(t hlo.Transfer) { received += t.Received }})
		require.NoError(rt, err, "%s", p.Module)
		require.InDelta(rt, received, e.Totals.BytesAllDevices, 1e-6, "%+v\n%s", opts, p.Module)
	})
}
