package propagate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/stablehlo"
)

func Example() {
	c := ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect(), sdy.Dialect()))
	m, err := ir.Parse(c, ir.Source{Name: "layer.mlir", Text: `sdy.mesh @mesh = <["data"=2, "model"=4]>
func.func @main(%x: tensor<8x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {}]>},
                %w: tensor<16x32xf32>) -> tensor<8x32xf32> {
  %y = stablehlo.dot %x, %w : (tensor<8x16xf32>, tensor<16x32xf32>) -> tensor<8x32xf32>
  %z = sdy.sharding_constraint %y <@mesh, [{?}, {"model"}]> : tensor<8x32xf32>
  return %z : tensor<8x32xf32>
}`})
	if err != nil {
		log.Fatal(err)
	}
	var provenance propagate.Provenance
	if err := propagate.Run(context.Background(), m, propagate.Options{Provenance: &provenance}); err != nil {
		log.Fatal(err)
	}

	main := fn.FuncOp{Op: m.Op().LookupSymbol("main")}
	for _, v := range []ir.Value{main.Entry().Arg(1), main.Entry().First().Result(0)} {
		fmt.Println(sdy.ShardingOf(v))
		for _, o := range provenance.Of(v) {
			fmt.Printf("  %s is from %s on line %d, through %s\n", o.Axis.Name, o.Annotation.What, m.Position(o.Annotation.Loc).Line, o.Through.What)
		}
	}
	// Output:
	// #sdy.sharding<@mesh, [{}, {"model"}]>
	//   model is from sdy.sharding_constraint on line 5, through stablehlo.dot
	// #sdy.sharding<@mesh, [{"data"}, {"model"}]>
	//   data is from argument 0 of @main on line 2, through stablehlo.dot
	//   model is from sdy.sharding_constraint on line 5, through sdy.sharding_constraint
}
