package prepare_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy/internal/prepare"
	"github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo"
	hlo "github.com/shardwright/shardwright/stablehlo/interp"
)

const seeds = 500

// A generator builds one random function.
type generator struct {
	*rand.Rand
	b    *ir.Builder
	f    fn.FuncOp
	args []*tensor.Tensor
}

// keepsValues checks, for many seeds, that preparing what build makes keeps every bit of
// its result and is idempotent. It returns the share of programs left without the op gone.
func keepsValues(t *testing.T, gone string, build func(*generator) ir.Value) float64 {
	c, rewritten := ir.NewContext(spmd.Registry()), 0
	for seed := range uint64(seeds) {
		m := ir.NewModule(c)
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), f: fn.Func(ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{}), "main", nil, nil)}
		g.b = ir.NewBuilder(ir.AtEnd(g.f.Entry()), ir.Loc{})
		result := build(g)
		fn.Return(g.b, result)
		g.f.SetType(c.FuncType(g.f.Entry().ArgTypes(), []ir.Type{result.Type()}))
		require.NoError(t, g.b.Err(), "seed %d", seed)
		run := func() []byte {
			require.NoError(t, m.Verify(), "seed %d:\n%s", seed, m)
			results, err := interp.Run(t.Context(), g.f, g.args, hlo.Options{})
			require.NoError(t, err, "seed %d:\n%s", seed, m)
			return results[0].Bytes()
		}
		before, want := m.String(), run()
		require.NoError(t, prepare.Run(t.Context(), m, prepare.Options{}), "seed %d:\n%s", seed, before)
		after := m.String()
		require.Equal(t, want, run(), "seed %d:\n%s\nbecame\n%s", seed, before, after)
		require.NoError(t, prepare.Run(t.Context(), m, prepare.Options{}))
		require.Equal(t, after, m.String(), "seed %d: a second run changed it", seed)
		if !strings.Contains(after, gone) {
			rewritten++
		}
	}
	t.Logf("%d of %d programs lost their %s", rewritten, seeds, gone)
	return float64(rewritten) / seeds
}

func (g *generator) between(low, high int64) int64 { return low + g.Int64N(high-low+1) }

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) shape(rank int, most int64) []int64 {
	shape := make([]int64, rank)
	for d := range shape {
		shape[d] = g.between(1, most)
	}
	return shape
}

// dims returns each dimension below rank with a chance of a half, in order.
func (g *generator) dims(rank int) (dims []int64) {
	for d := range int64(rank) {
		if g.IntN(2) == 0 {
			dims = append(dims, d)
		}
	}
	return dims
}

// arg adds an argument. Floats include -0 and NaNs with payloads.
func (g *generator) arg(shape []int64, elem ir.Type) ir.Value {
	data := tensor.New(tensor.DTypeOf(elem), shape...)
	for i := range data.Len() {
		if data.DType().IsFloat() {
			number := math.Float32bits(g.Float32())
			data.SetBits(i, uint64(oneOf(g, number, number, number, 1<<31, 0x7fc00000|g.Uint32N(1000))))
		} else {
			data.SetInt(i, g.between(-2, 6))
		}
	}
	g.args = append(g.args, data)
	return g.f.Entry().AddArg(g.b.Context().TensorType(shape, elem), ir.Loc{})
}

func (g *generator) splat(t *ir.TensorType, n int64) ir.Value {
	if g.IntN(2) == 0 {
		return stablehlo.ConstantInts(g.b, t, n)
	}
	return stablehlo.BroadcastInDim(g.b, stablehlo.ConstantInts(g.b, t.WithShape(nil), n), t.Shape(), nil)
}

// index builds integers of type t, mostly from iotas, by depth ops.
func (g *generator) index(t *ir.TensorType, depth int) ir.Value {
	b, shape := g.b, t.Shape()
	number := func(low, high int64) ir.Value {
		if t.Elem().(*ir.IntType).Unsigned() {
			low = max(low, 0)
		}
		return g.splat(t, g.between(low, high))
	}
	if depth == 0 {
		switch choice := g.IntN(12); {
		case choice == 0:
			return g.arg(shape, t.Elem())
		case choice < 3:
			values, step := make([]int64, t.NumElements()), g.between(0, 2)
			for i := range values {
				values[i] = int64(i) * step % 100
			}
			values[g.IntN(len(values))] += oneOf[int64](g, 0, 0, 1)
			return stablehlo.ConstantInts(b, t, values...)
		case choice < 5 || t.Rank() == 0:
			return number(-2, 4)
		}
		return stablehlo.Iota(b, t, g.Int64N(int64(t.Rank())))
	}
	inner := func(shape []int64) ir.Value { return g.index(t.WithShape(shape), depth-1) }
	switch choice := g.IntN(17); {
	case choice < 2:
		return oneOf(g, stablehlo.Add, stablehlo.Subtract)(b, number(-3, 5), inner(shape))
	case choice < 4:
		return stablehlo.Mul(b, inner(shape), oneOf(g, number(-3, 3), number(2, 3), number(2, 3), number(100, 127)))
	case choice == 4:
		return oneOf(g, stablehlo.Add, stablehlo.Subtract, stablehlo.Mul, stablehlo.Min, stablehlo.Max)(b, inner(shape), inner(shape))
	case choice == 5:
		return oneOf(g, stablehlo.Div, stablehlo.Rem)(b, inner(shape), number(-1, 5))
	case choice == 6:
		return stablehlo.Clamp(b, g.index(t.WithShape(nil), 0), inner(shape), number(0, 9))
	case choice == 7:
		x := inner(shape)
		test := func() ir.Value {
			return stablehlo.Compare(b, x, number(-1, 2), oneOf(g, stablehlo.LT, stablehlo.LE, stablehlo.GT, stablehlo.GE, stablehlo.EQ, stablehlo.NE), 0)
		}
		pred := oneOf(g, test(), stablehlo.Not(b, test()), stablehlo.And(b, test(), test()), stablehlo.Or(b, test(), test()))
		return stablehlo.Select(b, pred, stablehlo.Add(b, x, number(0, 8)), x)
	case choice == 8:
		return stablehlo.Convert(b, g.index(t.WithElem(g.indexType()), depth-1), t.Elem())
	case choice == 9:
		return stablehlo.Reshape(b, inner(oneOf(g, []int64{t.NumElements()}, append([]int64{1}, shape...), reversed(shape))), shape)
	case choice == 10 && !t.Elem().(*ir.IntType).Unsigned():
		return oneOf(g, stablehlo.Neg, stablehlo.Abs, stablehlo.Sign)(b, inner(shape))
	case t.Rank() == 0:
		return inner(shape)
	case choice == 11:
		return stablehlo.Reverse(b, inner(shape), g.dims(t.Rank()))
	case choice == 12:
		return stablehlo.Transpose(b, inner(reversed(shape)), reversed(count(t.Rank())))
	case choice == 13:
		start, strides, limit := g.shape(t.Rank(), 2), g.shape(t.Rank(), 2), slices.Clone(shape)
		for d := range limit {
			limit[d] = start[d] + shape[d]*strides[d]
		}
		return stablehlo.Slice(b, inner(limit), start, limit, strides)
	case choice == 14:
		d, first, second := g.IntN(t.Rank()), slices.Clone(shape), slices.Clone(shape)
		if first[d] /= 2; first[d] > 0 {
			second[d] -= first[d]
			return stablehlo.Concatenate(b, []ir.Value{inner(first), inner(second)}, int64(d))
		}
	}
	dims := g.dims(t.Rank())
	from := make([]int64, len(dims))
	for i, d := range dims {
		from[i] = oneOf(g, shape[d], shape[d], 1)
	}
	return stablehlo.BroadcastInDim(b, inner(from), shape, dims)
}

func (g *generator) indexType() ir.Type {
	c := g.b.Context()
	return oneOf(g, c.IntType(32), c.IntType(32), c.IntType(64), c.IntType(8), c.UintType(8), c.UintType(64))
}

func count(n int) (list []int64) {
	for i := range int64(n) {
		list = append(list, i)
	}
	return list
}

func reversed(list []int64) []int64 {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}

// indexing draws a gather's operand, indices, dimension numbers and slice sizes.
func (g *generator) indexing() (x, indices ir.Value, dims stablehlo.GatherDims, sizes []int64) {
	shape, batch := g.shape(1+g.IntN(3), 9), g.shape(g.IntN(3), 4)
	sizes = slices.Repeat([]int64{1}, len(shape))
	dims.IndexVectorDim = g.between(0, int64(len(batch)))
	windows := 0
	for d := range int64(len(shape)) {
		choice := g.IntN(6)
		switch {
		case choice == 0 && d > 0 && len(batch) > 0 && dims.OperandBatchingDims == nil:
			j := g.IntN(len(batch))
			if shape[d] = batch[j]; int64(j) >= dims.IndexVectorDim {
				j++
			}
			dims.OperandBatchingDims, dims.StartIndicesBatchingDims = []int64{d}, []int64{int64(j)}
			continue
		case choice < 4:
			dims.CollapsedSliceDims = append(dims.CollapsedSliceDims, d)
		default:
			sizes[d], windows = oneOf(g, shape[d], g.between(1, shape[d]), min(2, shape[d])), windows+1
		}
		if d == 0 || g.IntN(3) > 0 {
			dims.StartIndexMap = slices.Insert(dims.StartIndexMap, g.IntN(len(dims.StartIndexMap)+1), d)
		}
	}
	for _, d := range g.Perm(len(batch) + windows)[:windows] {
		dims.OffsetDims = append(dims.OffsetDims, int64(d))
	}
	slices.Sort(dims.OffsetDims)
	t := g.b.Context().TensorType(slices.Insert(slices.Clone(batch), int(dims.IndexVectorDim), 1), g.indexType())
	if len(dims.StartIndexMap) == 1 && int(dims.IndexVectorDim) == len(batch) && g.IntN(2) == 0 {
		indices = g.index(t.WithShape(batch), g.IntN(4))
	} else {
		var components []ir.Value
		for range dims.StartIndexMap {
			components = append(components, g.index(t, g.IntN(4)))
		}
		indices = stablehlo.Concatenate(g.b, components, dims.IndexVectorDim)
	}
	return g.arg(shape, g.b.Context().F32Type()), indices, dims, sizes
}

func TestGathersKeepTheirValues(t *testing.T) {
	require.Greater(t, keepsValues(t, "stablehlo.gather", func(g *generator) ir.Value {
		x, indices, dims, sizes := g.indexing()
		return stablehlo.Gather(g.b, x, indices, dims, sizes, false)
	}), 0.5)
}

func TestScattersKeepTheirValues(t *testing.T) {
	require.Greater(t, keepsValues(t, "stablehlo.scatter", func(g *generator) ir.Value {
		x, indices, dims, sizes := g.indexing()
		like := stablehlo.Gather(g.b, x, indices, dims, sizes, false)
		updates, outer := g.arg(like.Tensor().Shape(), x.Tensor().Elem()), g.arg(nil, x.Tensor().Elem())
		body := stablehlo.Combiner(g.b, x.Tensor().Elem(), oneOf(g, stablehlo.Add, stablehlo.Mul, stablehlo.Subtract,
			func(_ *ir.Builder, _, update ir.Value) ir.Value { return update },
			func(b *ir.Builder, old, update ir.Value) ir.Value {
				less := stablehlo.Compare(b, old, stablehlo.ConstantFloats(b, old.Tensor(), 0.5), stablehlo.LT, 0)
				return stablehlo.Select(b, less, update, outer)
			}))
		return stablehlo.Scatter(g.b, []ir.Value{x}, indices, []ir.Value{updates}, dims.AsScatter(), false, false, body)[0]
	}), 0.15)
}

func TestDynamicSlicesKeepTheirValues(t *testing.T) {
	require.Greater(t, keepsValues(t, "stablehlo.dynamic_slice", func(g *generator) ir.Value {
		c := g.b.Context()
		x, scalar := g.arg(g.shape(2, 9), c.F32Type()), c.TensorType(nil, g.indexType())
		starts := func() []ir.Value { return []ir.Value{g.index(scalar, g.IntN(5)), g.index(scalar, g.IntN(5))} }
		part := stablehlo.DynamicSlice(g.b, x, starts(), []int64{g.between(1, x.Tensor().Dim(0)), g.between(1, x.Tensor().Dim(1))})
		return stablehlo.DynamicUpdateSlice(g.b, x, part, starts()...)
	}), 0.5)
}

// merged builds integers of the given shape, mostly by elementwise ops on reshapes from the shape from.
func (g *generator) merged(from, shape []int64, depth int, made *[]ir.Value) ir.Value {
	t := g.b.Context().TensorType(shape, g.b.Context().IntType(32))
	inner := func() ir.Value { return g.merged(from, shape, depth-1, made) }
	var v ir.Value
	switch choice := g.IntN(12); {
	case choice == 0 && len(*made) > 0:
		return oneOf(g, *made...)
	case depth == 0 && choice == 1:
		v = oneOf(g, g.arg(shape, t.Elem()), stablehlo.Reshape(g.b, g.arg(reversed(from), t.Elem()), shape))
	case depth == 0:
		v = stablehlo.Reshape(g.b, g.arg(from, t.Elem()), shape)
	case choice < 4:
		v = stablehlo.Clamp(g.b, g.arg(nil, t.Elem()), inner(), g.splat(t, 4))
	case choice < 6:
		d := g.Int64N(int64(len(shape)))
		v = stablehlo.Add(g.b, inner(), stablehlo.BroadcastInDim(g.b, g.arg([]int64{oneOf(g, 1, shape[d])}, t.Elem()), shape, []int64{d}))
	case choice < 8:
		wide := stablehlo.BroadcastInDim(g.b, inner(), append([]int64{2}, shape...), count(len(shape) + 1)[1:])
		v = g.reduce(wide, []int64{0})
	case choice == 8:
		v = stablehlo.Gather(g.b, g.arg([]int64{5}, t.Elem()), inner(), stablehlo.GatherDims{
			CollapsedSliceDims: []int64{0}, StartIndexMap: []int64{0}, IndexVectorDim: int64(len(shape)),
		}, []int64{1}, false)
	case choice == 9:
		counter, step := t.WithShape(nil), inner()
		types := []ir.Type{counter, t, t}
		v = stablehlo.While(g.b, []ir.Value{g.splat(counter, 0), inner(), g.splat(t, 1)},
			stablehlo.Region(g.b, types, func(b *ir.Builder, args []ir.Value) []ir.Value {
				return []ir.Value{stablehlo.Compare(b, args[0], stablehlo.ConstantInts(b, counter, 3), stablehlo.LT, 0)}
			}),
			stablehlo.Region(g.b, types, func(b *ir.Builder, args []ir.Value) []ir.Value {
				return []ir.Value{stablehlo.Add(b, args[0], stablehlo.ConstantInts(b, counter, 1)), stablehlo.Add(b, args[2], step), args[1]}
			}))[1]
	default:
		v = oneOf(g, stablehlo.Add, stablehlo.Mul, stablehlo.Max)(g.b, inner(), inner())
	}
	*made = append(*made, v)
	return v
}

func (g *generator) combiner(elem ir.Type) ir.Region {
	return stablehlo.Combiner(g.b, elem, oneOf(g, stablehlo.Add, stablehlo.Add, stablehlo.Max, stablehlo.Xor, stablehlo.Subtract))
}

func (g *generator) reduce(v ir.Value, dims []int64) ir.Value {
	zero := g.splat(v.Tensor().WithShape(nil), 0)
	return stablehlo.Reduce(g.b, []ir.Value{v}, []ir.Value{zero}, dims, g.combiner(v.Tensor().Elem()))[0]
}

// mergedShapes returns a shape, and one that merges some of its dimensions.
func (g *generator) mergedShapes() (from, shape []int64) {
	for range 1 + g.IntN(2) {
		group := g.shape(1+g.IntN(3), 3)
		from, shape = append(from, group...), append(shape, tensor.Count(group))
	}
	return append(from, 2, 3), append(shape, 6)
}

func TestUnmergedReductionsKeepTheirValues(t *testing.T) {
	require.Greater(t, keepsValues(t, "x6xi32>", func(g *generator) ir.Value {
		from, shape := g.mergedShapes()
		var made []ir.Value
		v := g.merged(from, shape, g.IntN(3), &made)
		switch all := count(len(shape)); g.IntN(6) {
		case 0:
			return stablehlo.Add(g.b, g.reduce(v, all), g.reduce(oneOf(g, made...), all))
		case 1:
			return stablehlo.Reshape(g.b, v, oneOf(g, from, reversed(from)))
		case 2:
			return stablehlo.DotGeneral(g.b, v.Tensor().WithShape(shape[:1]), v, g.merged(from, shape, 1, &made), stablehlo.DotDims{
				LhsBatching: all[:1], RhsBatching: all[:1], LhsContracting: all[1:], RhsContracting: all[1:],
			})
		}
		return g.reduce(v, oneOf(g, count(len(shape)), count(len(shape)), g.dims(len(shape))))
	}), 0.3)
}

func TestUnmergedHistogramsKeepTheirValues(t *testing.T) {
	require.Greater(t, keepsValues(t, "6xi32>) -> tensor<5x5x2xi32>", func(g *generator) ir.Value {
		from, shape := g.mergedShapes()
		var made []ir.Value
		vector := g.IntN(len(shape) + 1)
		column := slices.Insert(slices.Clone(shape), vector, 1)
		indices := stablehlo.Concatenate(g.b, []ir.Value{
			stablehlo.Reshape(g.b, g.merged(from, shape, g.IntN(2), &made), column),
			stablehlo.BroadcastInDim(g.b, g.merged(from, shape, g.IntN(2), &made), column, slices.Delete(count(len(column)), vector, vector+1)),
		}, int64(vector))
		window := g.IntN(len(shape))
		updates := stablehlo.BroadcastInDim(g.b, g.merged(from, shape, g.IntN(2), &made),
			slices.Insert(slices.Clone(shape), window, 2), slices.Delete(count(len(column)), window, window+1))
		elem := indices.Tensor().Elem()
		return stablehlo.Scatter(g.b, []ir.Value{g.arg([]int64{5, 5, 2}, elem)}, indices, []ir.Value{updates}, stablehlo.ScatterDims{
			UpdateWindowDims: []int64{int64(window)}, InsertedWindowDims: []int64{0, 1}, ScatterDimsToOperandDims: []int64{0, 1}, IndexVectorDim: int64(vector),
		}, false, false, g.combiner(elem))[0]
	}), 0.3)
}
