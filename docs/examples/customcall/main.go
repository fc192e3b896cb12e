// Customcall teaches the partitioner and the interpreter a custom call: a running
// sum along each row of a matrix. Rows stay split, and columns are kept whole.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

const program = `
sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @main(%m: tensor<2x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> tensor<2x8xf32> {
  %0 = stablehlo.custom_call @running_sum(%m) : (tensor<2x8xf32>) -> tensor<2x8xf32>
  return %0 : tensor<2x8xf32>
}`

// runningSumRule is ij->ij, where a device needs all of j.
func runningSumRule(op ir.Op) (sdy.RuleSpec, bool) {
	t := op.Operand(0).Tensor()
	ij := [][][]int{{{0}, {1}}}
	return sdy.RuleSpec{
		Factors:  []sdy.Factor{{Size: t.Dim(0)}, {Size: t.Dim(1), Kind: sdy.NeedReplication}},
		Operands: ij,
		Results:  ij,
	}, true
}

// runningSum is given the whole matrix in the global program, and a tile on a device.
func runningSum(_ *interp.Device, _ ir.Op, operands []*tensor.Tensor) ([]*tensor.Tensor, error) {
	sums := operands[0].Clone()
	data, columns := tensor.Data[float32](sums), int(sums.Shape()[1])
	for i := range data {
		if i%columns > 0 {
			data[i] += data[i-1]
		}
	}
	return []*tensor.Tensor{sums}, nil
}

func main() {
	if err := run(context.Background(), runningSumRule); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, sumRule func(ir.Op) (sdy.RuleSpec, bool)) error {
	global, err := ir.Parse(ir.NewContext(spmd.Registry()), ir.Source{Name: "sum.mlir", Text: program})
	if err != nil {
		return err
	}
	local := global.Clone()
	if err := spmd.Partition(ctx, local, spmd.Options{Rules: rule.Custom{"running_sum": sumRule}}); err != nil {
		return err
	}

	// The partitioner takes a rule on trust, so check it against the kernel.
	kernels := interp.Options{CustomCalls: map[string]interp.Kernel{"running_sum": runningSum}}
	report, err := spmd.Check(ctx, global, local, spmd.CheckOptions{Run: kernels})
	if err != nil {
		return err
	}
	for op := range local.Op().Walk() {
		if call, ok := ir.As[stablehlo.CustomCallOp](op); ok {
			fmt.Println("each of", report.Devices, "devices sums a", call.Result(0).Type())
		}
	}
	return nil
}
