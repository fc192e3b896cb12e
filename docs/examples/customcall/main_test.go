package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/spmd"
)

func Example() {
	main()
	// Output: each of 4 devices sums a tensor<1x8xf32>
}

func TestCheckCatchesAWrongRule(t *testing.T) {
	err := run(t.Context(), func(op ir.Op) (sdy.RuleSpec, bool) {
		spec, ok := runningSumRule(op)
		spec.Factors[1].Kind = sdy.PassThrough
		return spec, ok
	})
	var mismatch *spmd.Mismatch
	require.ErrorAs(t, err, &mismatch)
}
