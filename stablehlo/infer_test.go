package stablehlo_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// The verifier accepts any compatible result, so only a builder shows how much inference keeps.
func TestInferenceKeepsSizesAndBounds(t *testing.T) {
	c := ir.NewContext(ir.NewRegistry(stablehlo.Dialect()))
	m := ir.NewModule(c)
	b := ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{})
	value := func(text string) ir.Value {
		typ, err := c.ParseType(text)
		require.NoError(t, err)
		return stablehlo.CustomCall(b, []ir.Type{typ}, nil, "source", false)[0]
	}
	branch := func(v ir.Value) ir.Region {
		return stablehlo.Region(b, nil, func(*ir.Builder, []ir.Value) []ir.Value { return []ir.Value{v} })
	}
	size := func(n int64) ir.Value { return stablehlo.ConstantInts(b, c.TensorType(nil, c.IntType(32)), n) }
	static, dynamic, bounded := value("tensor<3xf32>"), value("tensor<?xf32>"), value("tensor<?xf32, #stablehlo.bounds<4>>")
	scalar, pred := value("tensor<f32>"), value("tensor<i1>")
	for i, test := range []struct {
		got  ir.Value
		want string
	}{
		{stablehlo.Add(b, dynamic, static), "tensor<3xf32>"},
		{stablehlo.Add(b, dynamic, bounded), "tensor<?xf32, #stablehlo.bounds<4>>"},
		{stablehlo.Concatenate(b, []ir.Value{static, bounded}, 0), "tensor<?xf32, #stablehlo.bounds<7>>"},
		{stablehlo.Concatenate(b, []ir.Value{bounded, dynamic}, 0), "tensor<?xf32>"},
		{stablehlo.Pad(b, bounded, scalar, []int64{1}, []int64{0}, []int64{2}), "tensor<?xf32, #stablehlo.bounds<11>>"},
		{stablehlo.If(b, pred, branch(static), branch(bounded))[0], "tensor<?xf32, #stablehlo.bounds<4>>"},
		{stablehlo.If(b, pred, branch(static), branch(dynamic))[0], "tensor<?xf32>"},
		{stablehlo.SetDimensionSize(b, static, size(2), 0), "tensor<?xf32, #stablehlo.bounds<3>>"},
		{stablehlo.SetDimensionSize(b, bounded, size(4), 0), "tensor<4xf32>"},
		{stablehlo.DotGeneral(b, nil, dynamic, static, stablehlo.DotDims{LhsBatching: []int64{0}, RhsBatching: []int64{0}}), "tensor<3xf32>"},
		{stablehlo.ReduceWindow(b, []ir.Value{static}, []ir.Value{scalar}, []int64{4}, nil, nil, nil, nil,
			stablehlo.Combiner(b, c.F64Type(), stablehlo.Add))[0], "tensor<0xf64>"},
	} {
		require.Equal(t, test.want, test.got.Type().String(), "case %d", i)
	}
	require.NoError(t, b.Err())
	require.NoError(t, m.Verify())
}
