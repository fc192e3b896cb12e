package transform_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/sdy/transform"
	"github.com/shardwright/shardwright/stablehlo"
	hlo "github.com/shardwright/shardwright/stablehlo/interp"
)

func newContext() *ir.Context {
	return ir.NewContext(ir.NewRegistry(fn.Dialect(), sdy.Dialect(), stablehlo.Dialect()))
}

// A generator builds a gather and a scatter whose indices are iotas, near misses and noise.
type generator struct {
	*rand.Rand
	b *ir.Builder
}

func (g generator) shape(rank int) []int64 {
	shape := make([]int64, rank)
	for d := range shape {
		shape[d] = []int64{1, 2, 2, 3, 3}[g.IntN(5)]
	}
	return shape
}

func (g generator) ints(shape []int64) *ir.TensorType {
	return g.b.Context().TensorType(shape, g.b.Context().IntType(32))
}

func (g generator) constant(shape []int64, element func(i int64) int64) ir.Value {
	values := make([]int64, tensor.Count(shape))
	for i := range values {
		values[i] = element(int64(i))
	}
	return stablehlo.ConstantInts(g.b, g.ints(shape), values...)
}

func (g generator) permutation(n int) (perm []int64) {
	for _, i := range g.Perm(n) {
		perm = append(perm, int64(i))
	}
	return perm
}

func (g generator) component(shape []int64) ir.Value {
	d := g.IntN(len(shape))
	switch g.IntN(8) {
	case 0:
		return g.constant(shape, func(int64) int64 { return g.Int64N(5) - 1 })
	case 1:
		shift := g.Int64N(2)
		return g.constant(shape, func(i int64) int64 { return i/tensor.Strides(shape)[d]%shape[d] + shift })
	case 2:
		return stablehlo.BroadcastInDim(g.b, g.component([]int64{[]int64{1, shape[d], shape[d]}[g.IntN(3)]}), shape, []int64{int64(d)})
	case 3, 4:
		perm, from := g.permutation(len(shape)), make([]int64, len(shape))
		for i, source := range perm {
			from[source] = shape[i]
		}
		if g.IntN(2) == 0 {
			return stablehlo.Reshape(g.b, g.component(append(from, 1)), shape)
		}
		return stablehlo.Transpose(g.b, g.component(from), perm)
	}
	return stablehlo.Iota(g.b, g.ints(shape), int64(d))
}

func (g generator) build() []ir.Value {
	shape, indices := g.shape(1+g.IntN(3)), g.shape(1+g.IntN(2))
	order := g.permutation(len(shape))
	dims := stablehlo.GatherDims{StartIndexMap: order[:1+g.IntN(len(shape))], IndexVectorDim: int64(len(indices))}
	batchRank := len(indices)
	if len(dims.StartIndexMap) > 1 || g.IntN(2) == 0 {
		dims.IndexVectorDim = g.Int64N(int64(len(indices)) + 1)
		indices = slices.Insert(indices, int(dims.IndexVectorDim), 1)
	}
	if d, along := order[len(order)-1], g.Int64N(int64(len(indices))); !slices.Contains(dims.StartIndexMap, d) && along != dims.IndexVectorDim && g.IntN(2) == 0 {
		shape[d], dims.OperandBatchingDims, dims.StartIndicesBatchingDims = indices[along], []int64{d}, []int64{along}
	}
	sizes, windows := slices.Repeat([]int64{1}, len(shape)), 0
	for d := range int64(len(shape)) {
		switch {
		case slices.Contains(dims.OperandBatchingDims, d):
		case g.IntN(3) > 0:
			dims.CollapsedSliceDims = append(dims.CollapsedSliceDims, d)
		default:
			sizes[d], windows = 1+g.Int64N(shape[d]), windows+1
		}
	}
	dims.OffsetDims = slices.Sorted(slices.Values(g.permutation(batchRank + windows)[:windows]))

	var pieces []ir.Value
	for range dims.StartIndexMap {
		pieces = append(pieces, g.component(indices))
	}
	index := pieces[0]
	if len(pieces) > 1 {
		index = stablehlo.Concatenate(g.b, pieces, dims.IndexVectorDim)
	}
	input := g.constant(shape, func(i int64) int64 { return 100 * i })
	gathered := stablehlo.Gather(g.b, input, index, dims, sizes, false)
	updates := g.constant(gathered.Tensor().Shape(), func(i int64) int64 { return i + 1 })
	scattered := stablehlo.Scatter(g.b, []ir.Value{input}, index, []ir.Value{updates}, stablehlo.ScatterDims{
		UpdateWindowDims: dims.OffsetDims, InsertedWindowDims: dims.CollapsedSliceDims,
		InputBatchingDims: dims.OperandBatchingDims, ScatterIndicesBatchingDims: dims.StartIndicesBatchingDims,
		ScatterDimsToOperandDims: dims.StartIndexMap, IndexVectorDim: dims.IndexVectorDim,
	}, false, false, stablehlo.Combiner(g.b, input.Tensor().Elem(), stablehlo.Add))
	return append(scattered, gathered)
}

func TestBatchingKeepsValues(t *testing.T) {
	changed := map[bool]int{}
	for seed := range uint64(1500) {
		m := ir.NewModule(newContext())
		b := ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{})
		f := fn.Func(b, "main", nil, nil)
		b = b.In(f.Entry())
		f.SetType(m.Context().FuncType(nil, fn.Return(b, generator{rand.New(rand.NewPCG(seed, 0)), b}.build()...).OperandTypes()))
		require.NoError(t, b.Err())
		run := func(m *ir.Module) []*tensor.Tensor {
			require.NoError(t, m.Verify(), "seed %d:\n%v", seed, m)
			results, err := interp.Run(t.Context(), fn.FuncOp{Op: m.Body().First()}, nil, hlo.Options{})
			require.NoError(t, err)
			return results
		}
		want := run(m)
		for _, thorough := range []bool{false, true} {
			batched := m.Clone()
			transform.BatchGatherScatter(batched, transform.BatchingOptions{Thorough: thorough})
			if !batched.Equal(m) {
				changed[thorough]++
				require.True(t, slices.EqualFunc(want, run(batched), (*tensor.Tensor).Equal), "seed %d:\n%v\nbecame\n%v", seed, m, batched)
			}
		}
	}
	require.Greater(t, changed[false], 50)
	require.Greater(t, changed[true], changed[false]+50)
}
