package plan_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/lit"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/sdytest"
)

func TestLit(t *testing.T) { lit.Test(t, "testdata", sdytest.Tools()) }

func eachModel(t *testing.T, f func(t *testing.T, m *ir.Module)) {
	paths, err := filepath.Glob("../../spmd/testdata/models/*.mlir")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { f(t, parse(t, path, string(text))) })
	}
}

func machine(t *testing.T) *cost.Machine {
	m, err := cost.NamedMachine("tpu-v5e")
	require.NoError(t, err)
	return m
}

func TestPlanningChangesNoIR(t *testing.T) {
	eachModel(t, func(t *testing.T, m *ir.Module) {
		require.NoError(t, propagate.Run(t.Context(), m, propagate.Options{}))
		before := m.String()
		for _, opts := range []plan.Options{{}, {Machine: machine(t), Memory: 1000}} {
			p, _ := planOf(t, m, graph.Options{}, opts)
			require.NotEmpty(t, p.String())
			require.Equal(t, before, m.String())
		}
	})
}

// The per-device program also computes offsets and masks, which a plan does not count.
func TestAPlanCostsWhatItsProgramDoes(t *testing.T) {
	eachModel(t, func(t *testing.T, m *ir.Module) {
		for _, opts := range []spmd.Options{{}, {Machine: machine(t)}} {
			planned, err := spmd.Explain(t.Context(), m, spmd.ExplainOptions{Options: opts})
			require.NoError(t, err)
			local := m.Clone()
			require.NoError(t, spmd.Partition(t.Context(), local, opts))
			made, err := spmd.PriceOf(t.Context(), fn.FuncOp{Op: local.Op().LookupSymbol("main")}, opts)
			require.NoError(t, err)
			require.Len(t, made.Collectives, len(planned.Collectives))
			require.InDelta(t, planned.Totals.Bytes, made.Bytes, 1e-6)
			require.InDelta(t, planned.Totals.Communicating, made.Communicating, 1e-12)
			require.LessOrEqual(t, planned.Totals.Flops, made.Flops)
		}
	})
}

// What is known of an op belongs in its record.
func TestThePlannerNamesNoOp(t *testing.T) {
	mention := regexp.MustCompile(`\b(?:stablehlo|chlo)\.(\w+)`)
	allowed := regexp.MustCompile(`(?i)^(constant|while|case|if|return|optimization_?barrier|all_?(gather|reduce|to_?all)|reduce_?scatter|collective_?\w+)(Op)?$`)
	for _, folder := range []string{"graph", "plan", "route", "explain"} {
		paths, err := filepath.Glob(filepath.Join("..", folder, "*.go"))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			code := regexp.MustCompile(`(?m)^\s*//.*`).ReplaceAllString(string(text), "")
			for _, m := range mention.FindAllStringSubmatch(code, -1) {
				require.Regexp(t, allowed, m[1], path)
			}
		}
	}
}
