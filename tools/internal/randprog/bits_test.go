package randprog_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/sdy/spmd"
	hlo "github.com/shardwright/shardwright/stablehlo/interp"
	"github.com/shardwright/shardwright/tools/internal/randprog"
)

// TestMovingKeepsBits runs programs that only move data on -0.0, infinities and NaNs with payloads.
func TestMovingKeepsBits(t *testing.T) {
	dialects := spmd.Registry()
	rapid.Check(t, func(rt *rapid.T) {
		p := drawProgram(randprog.New(rt, dialects), true)
		local, opts := p.partition(rt)
		seed := uint64(p.N(1 << 20))
		args, err := spmd.SampleArgs(p.Main, spmd.CheckOptions{Seed: seed, Ranges: p.Ranges})
		require.NoError(rt, err)
		random := rand.New(rand.NewPCG(seed, 0))
		for _, arg := range args {
			for parts, i := arg.Parts(), 0; !arg.DType().IsInteger() && i < parts.Len(); i++ {
				special := []float64{math.Copysign(0, -1), math.Inf(-1), math.NaN(), parts.Float(i)}[random.IntN(4)]
				if parts.SetFloat(i, special); math.IsNaN(special) {
					parts.SetBits(i, parts.Bits(i)|random.Uint64N(64))
				}
			}
		}
		want, err := interp.Run(rt.Context(), p.Main, args, hlo.Options{})
		require.NoError(rt, err, "%s", p.Module)
		same := func(form string) {
			got, err := interp.Run(rt.Context(), fn.FuncOp{Op: local.Op().LookupSymbol("main")}, args, hlo.Options{})
			require.NoError(rt, err, "%s, %+v\n%s", form, opts, p.Module)
			for i := range want {
				require.True(rt, bytes.Equal(want[i].Bytes(), got[i].Bytes()), "%s: result %d is %v, not %v\n%+v\n%s", form, i, got[i], want[i], opts, p.Module)
			}
		}
		same("the default form")

		// The xla form is a global program again, of the same type unless that is padded.
		if opts.Devices.Replicas == 0 && p.replicas == 1 {
			require.NoError(rt, spmd.EmitXLA(rt.Context(), local), "%+v\n%s", opts, p.Module)
			if (fn.FuncOp{Op: local.Op().LookupSymbol("main")}).Type() == p.Main.Type() {
				same("the xla form")
			}
		}
	})
}
