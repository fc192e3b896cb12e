package ir_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/arith"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// Like ops are verified and printed as one, which must end for an op as soon as it is changed.
func TestChangedOpIsNoLongerLikeOthers(t *testing.T) {
	for name, c := range map[string]struct {
		change        func(op ir.Op, float ir.Value)
		fault, prints string
	}{
		"operand":        {change: func(op ir.Op, float ir.Value) { op.SetOperand(0, float) }, fault: "operand 0"},
		"operands":       {change: func(op ir.Op, _ ir.Value) { op.SetOperands(nil) }, fault: "takes 2 operands"},
		"result's type":  {change: func(op ir.Op, float ir.Value) { op.Result(0).SetType(float.Type()) }, fault: "result 0"},
		"operand's type": {change: func(op ir.Op, float ir.Value) { op.Operand(1).SetType(float.Type()) }, fault: "operand 1"},
		"attribute":      {change: func(op ir.Op, _ ir.Value) { op.SetAttr("note", op.Context().UnitAttr()) }, prints: "%arg2 {note}"},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := ir.Parse(ir.NewContext(ir.NewRegistry(fn.Dialect(), arith.Dialect())), ir.Source{Text: `
func.func @f(%a: i32, %b: i32, %c: i32, %f: f32) {
  %0 = arith.andi %a, %b : i32
  %1 = arith.andi %a, %b : i32
  %2 = arith.andi %a, %c : i32
  %3 = arith.andi %a, %b : i32
  return
}`})
			require.NoError(t, err)
			f := fn.FuncOp{Op: m.Body().First()}
			op := slices.Collect(f.Entry().Ops())[2]
			c.change(op, f.Entry().Arg(3))
			f.SetType(m.Context().FuncType(f.Entry().ArgTypes(), nil))
			if c.fault == "" {
				require.NoError(t, m.Verify())
				require.Contains(t, m.String(), c.prints)
				return
			}
			for range 2 { // a shape that failed must not count as passed
				require.ErrorContains(t, m.Verify(), c.fault)
			}
		})
	}
}
