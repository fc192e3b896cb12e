package registry_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo/artifact"
	"github.com/shardwright/shardwright/stablehlo/vhlo"
)

func reread(t *testing.T, m *ir.Module, data string) *ir.Module {
	t.Helper()
	a, err := artifact.Read(ir.NewContext(m.Context().Registry()), ir.Source{Text: data})
	require.NoError(t, err)
	return a.Module
}

func TestEveryOpSurvivesBytecode(t *testing.T) {
	for _, src := range samples(t) {
		m := load(t, spmd.Registry(), src)
		for _, version := range []int{0, 5, bytecode.Version} {
			var data strings.Builder
			require.NoError(t, bytecode.Write(&data, m, bytecode.WriteOptions{Header: bytecode.Header{Version: version}}))
			require.Equal(t, printed(t, m, true), printed(t, reread(t, m, data.String()), true), src.Name)
		}
	}
}

// A trip drops the properties that have their defaults, so it is compared with the first one.
func TestEveryOpSurvivesEveryTargetThatHasIt(t *testing.T) {
	trip := func(m *ir.Module, target vhlo.Version) (*ir.Module, error) {
		var data strings.Builder
		if err := vhlo.Write(&data, m, target); err != nil {
			return nil, err
		}
		return reread(t, m, data.String()), nil
	}
	dialects, seen := spmd.Registry(), map[string]bool{}
	for _, src := range samples(t) {
		whole := load(t, dialects, src)
		for f := range whole.Body().Ops() {
			// Each function is tried alone, with only the declarations of the others.
			m := whole.Clone()
			for other := range m.Body().Ops() {
				if other.ID() != f.ID() && other.Name() == "func.func" && !strings.Contains(f.String(), "@"+other.SymbolName()) {
					other.Erase()
				}
			}
			newest, err := trip(m, vhlo.Current)
			if err != nil {
				require.ErrorContains(t, err, "a portable artifact", src.Name)
				continue
			}
			for op := range newest.Op().Walk() {
				seen[op.Name()] = true
			}
			for _, text := range []string{"0.9.0", "0.12.0", "0.14.0", "0.19.0", "1.0.0", "1.4.0", "1.9.0", "1.17.0"} {
				target, _ := vhlo.ParseVersion(text)
				if old, err := trip(m, target); err != nil {
					require.Regexp(t, `needs StableHLO \d+\.\d+\.0 or later, but the target is `+text, err.Error())
				} else {
					require.Equal(t, printed(t, newest, true), printed(t, old, true), "%s for %s", src.Name, text)
				}
			}
		}
	}
	for _, def := range dialects.DialectOf("stablehlo.add").Ops {
		require.True(t, seen[def.Name], "%s has no row in package vhlo", def.Name)
	}
}
