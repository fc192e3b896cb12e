package randprog_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/randprog"
)

// partition draws options, and returns the per-device program.
func (p *program) partition(rt *rapid.T) (*ir.Module, spmd.Options) {
	require.NoError(rt, p.Module.Verify(), "drew an invalid program:\n%s", p.Module)
	opts := spmd.Options{NoPropagation: p.Chance(4), NoHaloExchange: p.Chance(8), PerDimAllGather: p.Chance(3), NoCombinedReduceScatter: p.Chance(3)}
	if opts.Devices.MeshAxesGroups = p.Chance(4); p.Chance(8) && p.replicas == 1 {
		opts.Devices.Replicas = p.Mesh.NumDevices()
	}
	if p.Chance(3) {
		opts.Machine = p.machine()
	}
	local, fresh := p.Module.Clone(), p.Module.Clone()
	require.NoError(rt, spmd.Partition(rt.Context(), local, opts), "%+v %+v\n%s", opts, opts.Machine, p.Module)
	if p.Chance(4) {
		table, without := rule.NewTable(nil), opts
		table.NoMemo, without.Rules = true, table
		require.NoError(rt, spmd.Partition(rt.Context(), fresh, without))
		require.Equal(rt, local.String(), fresh.String(), "the memos change the result:\n%s", p.Module)
	}
	for _, w := range local.Warnings() { // of a callee's second mesh, of a sum over replicas, and of a small machine
		require.Regexp(rt, "is ignored inside a manual computation|all_reduce: .* has no sharding rule|no plan fits", w.Message, "%s", p.Module)
	}
	return local, opts
}

// TestPartition draws programs of several ops with any valid shardings. None may
// be refused, each must agree with the interpreter on every device, and the
// closed shardings of @main must stay as they are.
func TestPartition(t *testing.T) {
	dialects, kept := spmd.Registry(), 0
	rapid.Check(t, func(rt *rapid.T) {
		p := drawProgram(randprog.New(rt, dialects), false)
		local, opts := p.partition(rt)
		_, err := spmd.Check(t.Context(), p.Module, local, spmd.CheckOptions{Seed: uint64(p.N(1 << 20)), Ranges: p.Ranges, Rounds: 1})
		require.NoError(rt, unlessInconclusive(err), "%+v\n%s", opts, p.Module)

		main := local.Op().LookupSymbol("main")
		survives := func(written, now *sdy.Sharding) {
			for d := range written.Rank() {
				if dim := written.Dim(d); !dim.Open {
					mesh := written.Mesh(p.Main.Op)
					require.Equal(rt, sdy.FormatAxes(mesh.WithoutSizeOne(dim.Axes)), sdy.FormatAxes(mesh.WithoutSizeOne(now.Axes(d))), "%s", p.Module)
				}
			}
		}
		for i := range p.Main.Type().Inputs() {
			survives(sdy.FuncArgSharding(p.Main.Op, i), sdy.FuncArgSharding(main, i))
		}
		for i := range p.Main.Type().Results() {
			survives(sdy.FuncResultSharding(p.Main.Op, i), sdy.FuncResultSharding(main, i))
		}

		if *keep != "" && !opts.Devices.MeshAxesGroups && opts.Devices.Replicas == 0 && p.replicas == 1 {
			kept++
			name := filepath.Join(*keep, fmt.Sprint("program", kept))
			require.NoError(rt, os.WriteFile(name+".global.mlir", []byte(p.Module.String()), 0o644))
			require.NoError(rt, os.WriteFile(name+".local.mlir", []byte(local.String()), 0o644))
		}
	})
}

// machine draws one on which any of computing, latency, bandwidth and memory may matter most.
func (p *program) machine() *cost.Machine {
	power := func(n int) float64 { return math.Pow(4, float64(p.N(n))) }
	return &cost.Machine{
		Version: 1, Flops: power(8), Memory: 64 * power(8), MemoryBandwidth: power(8),
		Links: []cost.Link{{Devices: 2, Bandwidth: power(6), Latency: power(4) - 1}, {Bandwidth: power(4), Latency: power(4) - 1}},
	}
}
