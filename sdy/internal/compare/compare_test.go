package compare_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/internal/compare"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo/interp"
	"github.com/shardwright/shardwright/tools/sdytest"
)

func TestLit(t *testing.T) { sdytest.Run(t) }

func parse(t *testing.T, text string) *ir.Module {
	t.Helper()
	c := ir.NewContext(spmd.Registry())
	c.AllowUnregistered = true
	m, err := ir.Parse(c, ir.Source{Name: "test.mlir", Text: text})
	require.NoError(t, err)
	return m
}

func partitioned(t *testing.T, global *ir.Module) *ir.Module {
	t.Helper()
	local := global.Clone()
	require.NoError(t, spmd.Partition(t.Context(), local, spmd.Options{}))
	return local
}

func TestTheMemoryThatARefusalNamesIsEnough(t *testing.T) {
	for m := range eachModel(t) {
		opts := compare.Options{Rounds: 1, Run: interp.Options{MaxMemory: 1, Trace: func(int64, ir.Op) { t.Errorf("%s has started", m.name) }}}
		_, err := compare.Check(t.Context(), m.global, m.local, opts)
		refusal, ok := errors.AsType[*interp.MemoryError](err)
		require.True(t, ok, "%s: %v", m.name, err)
		opts.Run = interp.Options{MaxMemory: refusal.Needed}
		_, err = compare.Check(t.Context(), m.global, m.local, opts)
		require.NotErrorIs(t, err, interp.ErrMemory, m.name)
	}
}

// Each pass doubles the value, so only the elements that cancel stay finite.
func TestOverflowLeavesExactZerosToCompare(t *testing.T) {
	global := parse(t, strings.ReplaceAll(`sdy.mesh @mesh = <["x"=2]>
	func.func @main(%v: T {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> T {
	  %zero = stablehlo.constant dense<0> : tensor<i32>
	  %0:2 = stablehlo.while(%i = %zero, %a = %v) : tensor<i32>, T cond {
	    %n = stablehlo.constant dense<1200> : tensor<i32>
	    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
	    stablehlo.return %more : tensor<i1>
	  } do {
	    %one = stablehlo.constant dense<1> : tensor<i32>
	    %next = stablehlo.add %i, %one : tensor<i32>
	    %t = stablehlo.transpose %a, dims = [1, 0] : ( T) -> T
	    %s = stablehlo.add %a, %t : T
	    stablehlo.return %next, %s : tensor<i32>, T
	  }
	  return %0#1 : T }`, " T", " tensor<8x8xf32>"))
	_, err := compare.Check(t.Context(), global, partitioned(t, global), compare.Options{})
	require.NoError(t, err)
}
