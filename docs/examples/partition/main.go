// Partition turns the text of a global program into that of one device.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
)

func main() {
	m, err := ir.Parse(ir.NewContext(spmd.Registry()), ir.Source{Name: "square.mlir", Text: program})
	if err != nil {
		log.Fatal(err)
	}
	if err := spmd.Partition(context.Background(), m, spmd.Options{}); err != nil {
		log.Fatal(err)
	}
	fmt.Print(m)
}

const program = `
sdy.mesh @mesh = <["x"=4]>
func.func @main(%v: tensor<16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<16xf32> {
  %0 = stablehlo.multiply %v, %v : tensor<16xf32>
  return %0 : tensor<16xf32>
}`
