package plan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
)

func TestMemory(t *testing.T) {
	const head = "!t = tensor<5x5xf32>\nfunc.func @main(%x: !t ATTRS, %i: tensor<i32>) -> !t {\n"
	const dot = "= stablehlo.dot %v, %v : (!t, !t) -> !t\n"
	square := func(result, operand string) string { return result + " " + strings.ReplaceAll(dot, "%v", operand) }
	const fork = "%0 = stablehlo.negate %x : !t\n%1 = stablehlo.tanh %0 : !t\n"
	const loop = `%c = stablehlo.constant dense<0.0> : tensor<1x5xf32>
		%r = stablehlo.while(%v = %x) : !t cond {
		  %go = stablehlo.compare LT, %i, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
		  stablehlo.return %go : tensor<i1>
		} do {
		  %u = stablehlo.dynamic_update_slice %v, %c, %i, %i : (!t, tensor<1x5xf32>, tensor<i32>, tensor<i32>) -> !t
		  stablehlo.return %u : !t
		}
		`
	for _, test := range []struct {
		why, attrs, body string
		want             int64 // but for scalars and the row of zeros
	}{
		{"an argument and a result", "", square("%r", "%x"), 200},
		{"a donated argument is its result", "{jax.buffer_donor = true}", "%r = stablehlo.negate %x : !t\n", 100},
		{"an argument on the host", `{mhlo.memory_kind = "pinned_host"}`, square("%r", "%x"), 100},
		{"dots store their results", "", square("%0", "%x") + square("%1", "%0") + square("%r", "%1"), 400},
		{"a chain fuses", "", "%0 = stablehlo.negate %x : !t\n%r = stablehlo.tanh %0 : !t\n", 200},
		{"so do two paths that meet again", "", fork + "%r = stablehlo.add %0, %1 : !t\n", 200},
		{"a value that two kernels read is stored", "", fork + square("%2", "%1") + "%r = stablehlo.add %0, %2 : !t\n", 500},
		{"a carry is updated in place", "{tf.aliasing_output = 0 : i32}", loop, 100},
	} {
		text := strings.Replace(head, "ATTRS", test.attrs, 1) + test.body + "return %r : !t\n}"
		p, main := planOf(t, parse(t, "test.mlir", text), graph.Options{}, plan.Options{})
		require.Equal(t, test.want, p.Memory(main).Peak/100*100, test.why)
	}
}
