// Mlp builds a two-layer perceptron with typed builders, shards it as Megatron
// does, partitions it, and runs it on four simulated devices.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo"
	hlo "github.com/shardwright/shardwright/stablehlo/interp"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	m := ir.NewModule(ir.NewContext(spmd.Registry()))
	f, err := build(m)
	if err != nil {
		return err
	}
	fmt.Println("global:", f.Type())
	if err := spmd.Partition(ctx, m, spmd.Options{}); err != nil {
		return err
	}
	fmt.Println("device:", f.Type())

	// Run gives each device its tiles of the arguments, and puts the result together.
	results, err := interp.Run(ctx, f, []*tensor.Tensor{
		tensor.Of([]float32{1, 2, 3, -4}, 2, 2),
		tensor.Of([]float32{1, 0, -1, 1, 0, 1, 1, 1}, 2, 4),
		tensor.Of([]float32{1, 10, 100, 1000}, 4, 1),
	}, hlo.Options{})
	if err != nil {
		return err
	}
	fmt.Println("result:", results[0])
	return nil
}

// build adds relu(x · w1) · w2 to m.
func build(m *ir.Module) (fn.FuncOp, error) {
	c := m.Context()
	mesh, err := sdy.NewMesh(c, []sdy.MeshAxis{{Name: "data", Size: 2}, {Name: "model", Size: 2}}, nil)
	if err != nil {
		return fn.FuncOp{}, err
	}
	matrix := func(rows, columns int64) ir.Type { return c.TensorType([]int64{rows, columns}, c.F32Type()) }
	b := ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{})
	sdy.DefineMesh(b, "mesh", mesh)
	f := fn.Func(b, "main", []ir.Type{matrix(2, 2), matrix(2, 4), matrix(4, 1)}, []ir.Type{matrix(2, 1)})

	x, w1, w2 := f.Entry().Arg(0), f.Entry().Arg(1), f.Entry().Arg(2)
	on, data, model := sdy.MeshRef{Name: "mesh"}, []sdy.Axis{{Name: "data"}}, []sdy.Axis{{Name: "model"}}
	sdy.SetSharding(x, sdy.Closed(c, on, [][]sdy.Axis{data, nil}))
	sdy.SetSharding(w1, sdy.Closed(c, on, [][]sdy.Axis{nil, model})) // propagation infers w2's

	// A nil result type is inferred.
	b = b.In(f.Entry())
	matmul := stablehlo.DotDims{LhsContracting: []int64{1}, RhsContracting: []int64{0}}
	hidden := stablehlo.DotGeneral(b, nil, x, w1, matmul)
	hidden = stablehlo.Max(b, hidden, stablehlo.ConstantFloats(b, hidden.Tensor(), 0))
	fn.Return(b, stablehlo.DotGeneral(b, nil, hidden, w2, matmul))

	// A builder keeps its first error, so one check at the end is enough.
	return f, errors.Join(b.Err(), m.Verify())
}
