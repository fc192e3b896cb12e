package spmd_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shardwright/shardwright/sdy/spmd"
)

// A maximum over a split dimension becomes that of each tile, and then that of the devices.
func ExamplePartition() {
	m := onFourDevices(`func.func @main(%v: tensor<8xf32> ON[{"x"}]!, %least: tensor<f32>) -> tensor<f32> {
	  %0 = stablehlo.reduce(%v init: %least) applies stablehlo.maximum across dimensions = [0] : (tensor<8xf32>, tensor<f32>) -> tensor<f32>
	  return %0 : tensor<f32>
	}`)
	if err := spmd.Partition(context.Background(), m, spmd.Options{}); err != nil {
		log.Fatal(err)
	}
	for op := range m.Op().LookupSymbol("main").Region(0).Entry().Ops() {
		if op.NumRegions() > 0 {
			fmt.Println(op.Name(), op.Operand(0).Type())
		}
	}
	// Output:
	// stablehlo.reduce tensor<2xf32>
	// stablehlo.all_reduce tensor<f32>
}
