package rule_test

import (
	"fmt"
	"testing"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/stretchr/testify/require"
)

func ExampleTable_Check() {
	c := ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect(), sdy.Dialect()))
	m, err := ir.Parse(c, ir.Source{Text: `
		sdy.mesh @mesh = <["x"=2]>
		func.func @main(%a: tensor<4x8xf32>, %b: tensor<8x2xf32>) -> tensor<4x2xf32> {
		  %0 = stablehlo.dot %a, %b : (tensor<4x8xf32>, tensor<8x2xf32>) -> tensor<4x2xf32>
		  return %0 : tensor<4x2xf32>
		}`})
	if err != nil {
		panic(err)
	}
	dot := fn.FuncOp{Op: m.Op().LookupSymbol("main")}.Entry().First()
	mesh, x := sdy.MeshRef{Name: "mesh"}, []sdy.Axis{{Name: "x"}}
	rows, columns := sdy.Closed(c, mesh, [][]sdy.Axis{x, nil}), sdy.Closed(c, mesh, [][]sdy.Axis{nil, x})

	table := rule.NewTable(nil)
	fmt.Println(table.Check(dot, []*sdy.Sharding{rows, nil}, []*sdy.Sharding{rows}))
	fmt.Println(table.Check(dot, []*sdy.Sharding{columns, rows}, nil))
	fmt.Println(table.Check(dot, []*sdy.Sharding{columns, nil}, nil))
	// Output:
	// [] <nil>
	// [{["x"] sum}] <nil>
	// [] dimension 1 of operand 0 is split on "x", but dimension 0 of operand 1 is whole, and the op pairs their elements; reshard the value first, or run --sdy-partition, which does
}

func TestIdentity(t *testing.T) {
	c := ir.NewContext(ir.NewRegistry())
	for _, test := range []struct {
		by         rule.Combiner
		elem, want string
	}{
		{rule.Max, "i8", "-128"}, {rule.Min, "i8", "127"}, {rule.Max, "ui8", "0"}, {rule.Min, "ui8", "255"},
		{rule.Max, "i64", "-9223372036854775808"}, {rule.Min, "ui64", "18446744073709551615"},
		{rule.And, "i32", "-1"}, {rule.Xor, "i32", "0"}, {rule.Product, "i4", "1"},
		{rule.Max, "i1", "false"}, {rule.Min, "i1", "true"}, {rule.Product, "i1", "true"},
		{rule.Max, "f32", "0xFF800000"}, {rule.Min, "bf16", "0x7F80"}, {rule.Max, "f8E5M2", "0xFC"},
		{rule.Max, "f8E4M3FN", "-4.480000e+02"}, // it has no infinity
		{rule.Product, "complex<f32>", "(1.000000e+00,0.000000e+00)"},
		{rule.Sum, "f8E8M0FNU", ""}, {rule.And, "f32", ""},
	} {
		elem, err := c.ParseType(test.elem)
		require.NoError(t, err)
		got, err := test.by.Identity(c, c.TensorType(nil, elem))
		if test.want == "" {
			require.ErrorContains(t, err, "has no identity")
			continue
		}
		require.NoError(t, err)
		require.Equal(t, "dense<"+test.want+"> : tensor<"+test.elem+">", got.String(), "%v", test.by)
	}
}
