package randprog_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shardwright/shardwright/convert/globaltolocal"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/randprog"
)

var keep = flag.String("keep", "", "write each accepted program and its per-device form to this folder")

// TestMain makes a plain run seeded and quick. For a long one, pass -rapid.checks and -rapid.seed.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// TestLocalize draws one op with shardings that may or may not suit it. The pass
// must refuse it or agree with the interpreter on every device, and may not
// refuse what the op's rule calls local.
func TestLocalize(t *testing.T) {
	type tally struct{ drawn, accepted, split, demanded int }
	tallies, kept := map[string]*tally{}, 0
	dialects, families := spmd.Registry(), randprog.Families()
	rapid.Check(t, func(rt *rapid.T) {
		p := randprog.New(rt, dialects)
		name, mustAccept := "collective", true
		if which := p.N(len(families) + 1); which < len(families) {
			name, mustAccept = families[which].Name, drawCase(rt, p, families[which])
		} else {
			drawCollectives(p)
		}
		require.NoError(rt, p.Module.Verify(), "drew an invalid program:\n%s", p.Module)
		if tallies[name] == nil {
			tallies[name] = new(tally)
		}
		counts := tallies[name]
		if counts.drawn++; mustAccept {
			counts.demanded++
		}

		opts := globaltolocal.Options{PerDimAllGather: p.Chance(2), CombineReduceScatter: p.Chance(2)}
		if opts.MeshAxesGroups = p.Chance(2); p.Chance(5) {
			opts.Replicas = p.Mesh.NumDevices()
		}
		local := p.Module.Clone()
		if err := globaltolocal.Convert(t.Context(), local, opts); err != nil {
			_, isIR := errors.AsType[*ir.Error](err)
			require.True(rt, isIR && local.Equal(p.Module), "not a clean refusal: %v\n%s", err, p.Module)
			require.False(rt, mustAccept, "refused a local op: %v\n%s", err, p.Module)
			return
		}
		require.NoError(rt, local.Verify(), "%s", p.Module)
		_, err := spmd.Check(t.Context(), p.Module, local, spmd.CheckOptions{Seed: uint64(p.N(1 << 20)), Ranges: p.Ranges})
		require.NoError(rt, unlessInconclusive(err), "%+v\n%s\n%s", opts, p.Module, local)
		if counts.accepted++; !spreadsAnything(p.Module) {
			return
		}
		if counts.split++; *keep != "" && !opts.MeshAxesGroups && opts.Replicas == 0 {
			kept++
			for suffix, m := range map[string]*ir.Module{"global": p.Module, "local": local} {
				require.NoError(rt, os.WriteFile(filepath.Join(*keep, fmt.Sprintf("%s%d.%s.mlir", name, kept, suffix)), []byte(m.String()), 0o644))
			}
		}
	})
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		c := tallies[name]
		t.Logf("%-21s %6d drawn, %3d%% accepted, %3d%% accepted and split, %3d%% had to be", name, c.drawn, 100*c.accepted/c.drawn, 100*c.split/c.drawn, 100*c.demanded/c.drawn)
		if c.drawn > 100 && c.split == 0 {
			t.Errorf("no %s with a split value was accepted", name)
		}
	}
}

func spreadsAnything(m *ir.Module) bool {
	for op := range m.Op().Walk() {
		for _, v := range append(op.Operands(), op.Results()...) {
			if s := sdy.ShardingOf(v); !s.IsReplicated() && s.Mesh(op).Size(append(s.SplitAxes(), s.Unreduced()...)) > 1 {
				return true
			}
		}
	}
	return false
}
