package interp_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// large spells out BIG, a type whose buffers are reused and shared.
func large(text string) string { return strings.ReplaceAll(text, "BIG", "tensor<8192xi32>") }

func filled(v int32) *tensor.Tensor {
	t := tensor.New(tensor.Int32, 8192)
	t.Fill(tensor.Of([]int32{v}))
	return t
}

func TestReuseSparesWhatIsStillHeld(t *testing.T) {
	var kept []*tensor.Tensor
	p := compile(t, large(`func.func private @double(%v: BIG) -> BIG {
	  %0 = stablehlo.add %v, %v : BIG
	  return %0 : BIG
	}
	func.func @main(%x: BIG, %t: !stablehlo.token) -> (BIG, BIG, BIG, BIG) {
	  %a = call @double(%x) : (BIG) -> BIG
	  %fed = call @double(%a) : (BIG) -> BIG
	  %done = "stablehlo.outfeed"(%fed, %t) : (BIG, !stablehlo.token) -> !stablehlo.token
	  %b = stablehlo.negate %fed : BIG
	  %alias = stablehlo.reshape %b : (BIG) -> BIG
	  %c = stablehlo.negate %b : BIG
	  %zero = stablehlo.constant dense<0> : tensor<i32>
	  %loop:3 = stablehlo.while(%i = %zero, %v = %a, %w = %c) : tensor<i32>, BIG, BIG cond {
	    %three = stablehlo.constant dense<3> : tensor<i32>
	    %waste = stablehlo.negate %v : BIG
	    %more = stablehlo.compare LT, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
	    stablehlo.return %more : tensor<i1>
	  } do {
	    %one = stablehlo.constant dense<1> : tensor<i32>
	    %next = stablehlo.add %i, %one : tensor<i32>
	    %sum = stablehlo.add %v, %a : BIG
	    stablehlo.return %next, %sum, %v : tensor<i32>, BIG, BIG
	  }
	  return %alias, %loop#1, %loop#2, %x : BIG, BIG, BIG, BIG
	}`), interp.Options{Outfeed: func(_ int64, values []*tensor.Tensor) { kept = values }})
	results, err := p.Run(t.Context(), filled(1), nil)
	require.NoError(t, err)
	for i, want := range []int32{-4, 8, 6, 1, 4} {
		require.True(t, filled(want).Equal(append(results, kept...)[i]), "value %d", i)
	}
}

func TestReplicasShareAnOp(t *testing.T) {
	var mu sync.Mutex
	buffers := map[*byte]bool{}
	p := compile(t, large(`func.func @main(%x: BIG) -> BIG {
	  %id = stablehlo.partition_id : tensor<ui32>
	  %index = stablehlo.convert %id : (tensor<ui32>) -> tensor<i32>
	  %0 = "stablehlo.case"(%index) ({
	    stablehlo.return %x : BIG
	  }, {
	    %square = stablehlo.multiply %x, %x : BIG
	    stablehlo.return %square : BIG
	  }) : (tensor<i32>) -> BIG
	  return %0 : BIG
	}`), interp.Options{After: func(_ *interp.Device, op ir.Op, results []*tensor.Tensor) {
		if mu.Lock(); op.Name() == "stablehlo.multiply" {
			buffers[&results[0].Bytes()[0]] = true
		}
		mu.Unlock()
	}})
	two, three := filled(2), filled(3)
	results, err := p.RunGrid(t.Context(), interp.Grid{Replicas: 1, Partitions: 5}, [][]*tensor.Tensor{{two}, {two}, {three}, {two}, {three}})
	require.NoError(t, err)
	for device, want := range []int32{2, 4, 9, 4, 9} {
		require.True(t, filled(want).Equal(results[device][0]), "device %d", device)
	}
	require.Len(t, buffers, 2)
}
