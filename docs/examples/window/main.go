// Window teaches the partitioner an op of a new dialect that slides along the rows
// of a matrix. With its record, shards exchange halos instead of gathering the rows.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

const program = `
sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @main(%m: tensor<4x64xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> tensor<4x64xf32> {
  %0 = signal.moving_sum %m size 4 pad 2 1 : tensor<4x64xf32> -> tensor<4x64xf32>
  return %0 : tensor<4x64xf32>
}`

const movingSum = "signal.moving_sum"

// windowOf reads the op: it pads each row with zeros, and sums each run of Size elements.
func windowOf(op ir.Op) layout.Window {
	get := func(name string) int64 { return ir.AttrOf[*ir.IntAttr](op, name).Value() }
	return layout.Window{Size: get("size"), Low: get("low"), High: get("high")}
}

func dialect() *ir.Dialect {
	matrix := &ir.TypeKind{Name: "a matrix of f32", Match: func(t ir.Type) bool {
		m, ok := t.(*ir.TensorType)
		return ok && m.Static() && m.Rank() == 2 && tensor.DTypeOf(m.Elem()) == tensor.Float32
	}}
	return &ir.Dialect{Name: "signal", Ops: format.MustCompile([]*ir.OpDef{{
		Name: movingSum, Summary: "sums of neighbours along each row", Traits: ir.Pure,
		Operands: []ir.ValueDef{{Name: "x", Kind: matrix}}, Results: []ir.ValueDef{{Name: "sums", Kind: matrix}},
		Props:  []ir.PropDef{{Name: "size", Kind: ir.IntKind(64)}, {Name: "low", Kind: ir.IntKind(64)}, {Name: "high", Kind: ir.IntKind(64)}},
		Format: "$x `size` $size `pad` $low $high attr-dict `:` type($x) `->` type($sums)",
		Verify: func(op ir.Op) error {
			in, out, w := op.Operand(0).Tensor(), op.Result(0).Tensor(), windowOf(op)
			if w.Size < 1 || out.Dim(0) != in.Dim(0) || out.Dim(1) != w.Low+in.Dim(1)+w.High-w.Size+1 {
				return errors.New("needs a result for each window")
			}
			return nil
		},
	}}, nil)}
}

// record is all that the partitioner learns of the op.
func record() rule.Record {
	return rule.Record{
		// ij->ij, where elements move along j.
		Rule: func(op ir.Op) (sdy.RuleSpec, bool) {
			t, ij := op.Operand(0).Tensor(), [][][]int{{{0}, {1}}}
			return sdy.RuleSpec{Factors: []sdy.Factor{{Size: t.Dim(0)}, {Size: t.Dim(1), Kind: sdy.Permute}}, Operands: ij, Results: ij}, true
		},
		Window: func(op ir.Op, dim int) (layout.Window, bool) { return windowOf(op), dim == 1 },
		SetWindow: func(op ir.Op, _ int, w layout.Window) {
			op.SetAttr("low", op.Context().I64Attr(w.Low))
			op.SetAttr("high", op.Context().I64Attr(w.High))
		},
		Flops: func(op ir.Op, shapes [][]int64) float64 {
			return float64(shapes[1][0] * shapes[1][1] * (windowOf(op).Size - 1))
		},
	}
}

// kernelOf tells the interpreter what the op computes, on a whole matrix or on a tile with its halo.
func kernelOf(op ir.Op) interp.Kernel {
	if op.Name() != movingSum {
		return nil
	}
	w, shape := windowOf(op), op.Result(0).Tensor().Shape()
	return func(_ *interp.Device, _ ir.Op, operands []*tensor.Tensor) ([]*tensor.Tensor, error) {
		sums, columns := tensor.New(tensor.Float32, shape...), operands[0].Shape()[1]
		in, out := tensor.Data[float32](operands[0]), tensor.Data[float32](sums)
		for i := range int64(len(out)) {
			row, first := i/shape[1], i%shape[1]-w.Low
			for j := max(first, 0); j < min(first+w.Size, columns); j++ {
				out[i] += in[row*columns+j]
			}
		}
		return []*tensor.Tensor{sums}, nil
	}
}

// partition returns the program of one device, once it has proved equal to the global one.
func partition(ctx context.Context, text string, r rule.Record) (*ir.Module, error) {
	global, err := ir.Parse(ir.NewContext(spmd.Registry(dialect())), ir.Source{Name: "window.mlir", Text: text})
	if err != nil {
		return nil, err
	}
	local := global.Clone()
	if err := spmd.Partition(ctx, local, spmd.Options{Rules: rule.Records{movingSum: r}}); err != nil {
		return nil, err
	}
	_, err = spmd.Check(ctx, global, local, spmd.CheckOptions{Run: interp.Options{Dialects: []interp.Dialect{{Kernel: kernelOf}}}})
	return local, err
}

func main() {
	local, err := partition(context.Background(), program, record())
	if err != nil {
		log.Fatal(err)
	}
	for op := range local.Op().Walk() {
		if op.Name() == movingSum || op.Name() == "stablehlo.collective_permute" {
			fmt.Println(op.Name(), op.Operand(0).Type(), "->", op.Result(0).Type())
		}
	}
}
