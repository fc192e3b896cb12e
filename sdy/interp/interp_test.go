package interp_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/stablehlo"
	hlo "github.com/shardwright/shardwright/stablehlo/interp"
	"github.com/shardwright/shardwright/tools/sdytest"
)

func TestLit(t *testing.T) { sdytest.Run(t) }

func TestEveryOpHasAMeaning(t *testing.T) {
	c := ir.NewContext(ir.NewRegistry(sdy.Dialect()))
	b, dialect := ir.NewBuilder(ir.AtEnd(ir.NewModule(c).Body()), ir.Loc{}), interp.Dialect()
	for _, def := range sdy.Dialect().Ops {
		op := b.Create(ir.OpState{Name: def.Name, Types: []ir.Type{}})
		require.NoError(t, b.Err())
		if !op.Is(ir.Terminator | ir.Symbol) {
			require.True(t, dialect.IsIdentity(op) || dialect.IsConstant(op) || dialect.Kernel(op) != nil, def.Name)
		}
	}
}

// Each of two devices reverses its own half.
func Example() {
	m, err := ir.Parse(ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect(), sdy.Dialect())), ir.Source{Text: `
	sdy.mesh @mesh = <["x"=2]>
	func.func @main(%v: tensor<4xi32>) -> tensor<4xi32> {
	  %0 = sdy.manual_computation(%v) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%half: tensor<2xi32>) {
	    %1 = stablehlo.reverse %half, dims = [0] : tensor<2xi32>
	    sdy.return %1 : tensor<2xi32>
	  } : (tensor<4xi32>) -> tensor<4xi32>
	  return %0 : tensor<4xi32>
	}`})
	if err != nil {
		log.Fatal(err)
	}
	main, err := hlo.Entry(m, "")
	if err != nil {
		log.Fatal(err)
	}
	results, err := interp.Run(context.Background(), main, []*tensor.Tensor{tensor.Of([]int32{1, 2, 3, 4}, 4)}, hlo.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0])
	// Output: tensor<4xi32> [2, 1, 4, 3]
}
