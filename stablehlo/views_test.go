package stablehlo_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

func TestViewsReadWhatBuildersAndSettersWrite(t *testing.T) {
	c := ir.NewContext(ir.NewRegistry(stablehlo.Dialect()))
	m, f32 := ir.NewModule(c), c.F32Type()
	b := ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{})
	x := stablehlo.Convert(b, stablehlo.Iota(b, c.TensorType([]int64{1, 4, 1}, c.IntType(32)), 1), f32)

	ragged := stablehlo.ReplicaGroups{IDs: [][]int64{{0, 2}, {1}}}
	sum := stablehlo.AllReduceOp{Op: stablehlo.AllReduce(b, []ir.Value{x}, ragged, stablehlo.Channel{}, false, stablehlo.Combiner(b, f32, stablehlo.Add))[0].Def()}
	require.Equal(t, "{replica_groups = dense<[[0, 2], [1, -1]]> : tensor<2x2xi64>}", sum.Props().String())
	require.Equal(t, ragged, sum.ReplicaGroups())
	require.False(t, sum.HasEffects())
	sum.SetChannelHandle(stablehlo.Channel{Handle: 1})
	require.True(t, sum.HasEffects())

	dims := stablehlo.ConvDims{
		InputFeature: 2, InputSpatial: []int64{1}, KernelOutputFeature: 2, KernelSpatial: []int64{1}, OutputFeature: 2, OutputSpatial: []int64{1},
	}
	padding := stablehlo.ConstantInts(b, c.TensorType([]int64{1, 2}, c.IntType(64)), 1, 2)
	conv := stablehlo.DynamicConvOp{Op: stablehlo.DynamicConv(b, nil, x, x, padding, dims, nil, nil, nil, nil, 1, 1).Def()}
	require.Equal(t, "tensor<1x4x1xf32>", conv.Result(0).Type().String())
	require.Equal(t, [][]int64{{1}, {1}, {1}}, [][]int64{conv.WindowStrides(), conv.LhsDilation(), conv.RhsDilation()})
	require.Equal(t, []bool{false}, conv.WindowReversal())
	dims.InputSpatial[0] = 7 // the attribute holds a copy
	require.Equal(t, []int64{1}, conv.DimensionNumbers().InputSpatial)

	exp, accuracy := stablehlo.ExpOp{Op: stablehlo.Exp(b, x).Def()}, stablehlo.ResultAccuracy{Ulps: 2, Mode: stablehlo.AccuracyTolerance}
	exp.SetResultAccuracy(accuracy)
	require.Equal(t, accuracy, exp.ResultAccuracy())

	call := stablehlo.CustomCallOp{Op: stablehlo.CustomCall(b, []ir.Type{x.Type(), padding.Type()}, []ir.Value{padding}, "kernel", false)[0].Def()}
	aliases := []stablehlo.OutputOperandAlias{{OutputTupleIndices: []int64{1}}}
	call.SetOutputOperandAliases(aliases)
	require.Equal(t, aliases, call.OutputOperandAliases())
	require.EqualValues(t, 1, call.APIVersion())
	require.NoError(t, b.Err())
	require.NoError(t, m.Verify())

	aliases[0].OutputTupleIndices[0] = 2
	call.SetOutputOperandAliases(aliases)
	require.ErrorContains(t, m.Verify(), "part [2] of the results")
}

func TestBuildersFailWithoutPanic(t *testing.T) {
	c := ir.NewContext(ir.NewRegistry(stablehlo.Dialect()))
	vector := c.TensorType([]int64{2}, c.F32Type())
	for want, build := range map[string]func(b *ir.Builder){
		"cannot be inferred":  func(b *ir.Builder) { stablehlo.Iota(b, nil, 0) },
		"element type is nil": func(b *ir.Builder) { stablehlo.Convert(b, stablehlo.Iota(b, vector, 0), nil) },
		"a nil pointer":       func(b *ir.Builder) { stablehlo.Constant(b, (*ir.DenseAttr)(nil)) },
		"stablehlo.transpose": func(b *ir.Builder) {
			standIn := stablehlo.Transpose(b, stablehlo.Iota(b, vector, 0), []int64{3})
			stablehlo.Add(b, stablehlo.Iota(b, standIn.Tensor(), 0), stablehlo.ConstantFloats(b, standIn.Tensor(), 1))
		},
	} {
		b := ir.NewBuilder(ir.AtEnd(ir.NewModule(c).Body()), ir.Loc{})
		build(b)
		require.ErrorContains(t, b.Err(), want)
	}
}
