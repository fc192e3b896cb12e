package interp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// Two replicas each call a kernel of the embedder's, and gather what it gives.
func Example() {
	m, err := ir.Parse(ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect())), ir.Source{Text: `
	func.func @main(%x: tensor<1xi32>) -> tensor<2xi32> {
	  %0 = stablehlo.custom_call @plus_replica(%x) : (tensor<1xi32>) -> tensor<1xi32>
	  %1 = "stablehlo.all_gather"(%0) {all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}
	    : (tensor<1xi32>) -> tensor<2xi32>
	  return %1 : tensor<2xi32>
	}`})
	if err != nil {
		log.Fatal(err)
	}
	main, err := interp.Entry(m, "")
	if err != nil {
		log.Fatal(err)
	}
	plusReplica := func(d *interp.Device, _ ir.Op, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
		sum := in[0].Clone()
		tensor.Data[int32](sum)[0] += int32(d.Replica())
		return []*tensor.Tensor{sum}, nil
	}
	program, err := interp.Compile(main, interp.Options{CustomCalls: map[string]interp.Kernel{"plus_replica": plusReplica}})
	if err != nil {
		log.Fatal(err)
	}
	x := tensor.Of([]int32{10}, 1)
	results, err := program.RunGrid(context.Background(), interp.Grid{Replicas: 2, Partitions: 1}, [][]*tensor.Tensor{{x}, {x}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[1][0])
	// Output: tensor<2xi32> [10, 11]
}
