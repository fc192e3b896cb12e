package shard_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/shard"
)

func Example() {
	c := ir.NewContext(ir.NewRegistry())
	mesh, _ := sdy.NewMesh(c, []sdy.MeshAxis{{Name: "x", Size: 4}}, nil)
	layout, _ := shard.LayoutOf(mesh, sdy.Closed(c, sdy.MeshRef{Inlined: mesh}, [][]sdy.Axis{{{Name: "x"}}}))

	pieces, _ := shard.Shard(tensor.Of([]int32{1, 2, 3, 4, 5}, 5), layout)
	for _, p := range pieces {
		fmt.Println(p.Device, tensor.Data[int32](p.Data))
	}
	whole, _ := shard.Unshard(pieces, layout, []int64{5})
	fmt.Println(tensor.Data[int32](whole))
	// Output:
	// 0 [1 2]
	// 1 [3 4]
	// 2 [5 0]
	// 3 [0 0]
	// [1 2 3 4 5]
}

func layout(t *testing.T, g shard.Grid) *shard.Layout {
	l, err := shard.NewLayout(g)
	require.NoError(t, err)
	return l
}

func piece(device int64, values ...float32) shard.Piece {
	return shard.Piece{Device: device, Data: tensor.Of(values, int64(len(values)))}
}

func TestUnshardUndoesShard(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	dtypes := []tensor.DType{tensor.Bool, tensor.Int(4), tensor.Uint64, tensor.Float32, tensor.Complex128}
	for range 2000 {
		g := shard.Grid{Groups: r.Int64N(3), Parts: r.Int64N(4), Reduction: sdy.Reduction(r.IntN(3))}
		var shape []int64
		for range r.IntN(4) {
			shape, g.Counts = append(shape, r.Int64N(7)), append(g.Counts, 1+r.Int64N(4))
		}
		for _, id := range r.Perm(int(tensor.Count(g.Counts)*max(g.Groups, 1)*max(g.Parts, 1)) * (1 + r.IntN(2))) {
			g.Devices = append(g.Devices, int64(2*id))
		}
		want := tensor.New(dtypes[r.IntN(len(dtypes))], shape...)
		if want.DType().IsComplex() {
			g.Reduction = sdy.Sum
		}
		for i := range want.Len() {
			want.SetComplex(i, complex(-float64(r.IntN(100)), r.Float64())) // with some -0.0
		}
		l := layout(t, g)
		pieces, err := shard.Shard(want, l)
		require.NoError(t, err)
		r.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
		groups, err := shard.FactorManual(pieces, l)
		require.NoError(t, err)
		require.Len(t, groups, int(max(g.Groups, 1)))
		for _, group := range groups {
			got, err := shard.Unshard(group.Pieces, group.Layout, shape)
			require.NoError(t, err)
			require.True(t, got.Equal(want), "%+v\ngot %v\nwant %v", g, got, want)
		}
	}
}

func TestUnshard(t *testing.T) {
	nan := float32(math.NaN())
	l := layout(t, shard.Grid{Counts: []int64{2}, Devices: []int64{0, 1, 2, 3}})
	for name, pieces := range map[string][]shard.Piece{
		"junk in the padding": {piece(0, 1, 2), piece(2, 3, 8), piece(3, 3, 9)},
		"padding already cut": {piece(1, 1, 2), piece(2, 3)},
	} {
		got, err := shard.Unshard(pieces, l, []int64{3})
		require.NoError(t, err, name)
		require.Equal(t, []float32{1, 2, 3}, tensor.Data[float32](got), name)
	}
	_, err := shard.Unshard([]shard.Piece{piece(0, nan), piece(1, -nan)}, l, []int64{1})
	require.NoError(t, err)

	for want, pieces := range map[string][]shard.Piece{
		"there are no shards":                                  nil,
		"no shard from devices [2 3]":                          {piece(0, 1, 2)},
		"device 7 has a shard":                                 {piece(7, 1, 2)},
		"device 0 has two shards":                              {piece(0, 1, 2), piece(0, 1, 2)},
		"device 1 holds a tensor<3xf32>":                       {piece(1, 1, 2, 3)},
		"device 2 holds i8 elements":                           {piece(0, 1, 2), {Device: 2, Data: tensor.New(tensor.Int8, 2)}},
		"device 2 and device 3 are replicas, but at index [2]": {piece(0, 1, 2), piece(2, 3), piece(3, 4)},
	} {
		_, err := shard.Unshard(pieces, l, []int64{3})
		require.ErrorContains(t, err, want)
	}
	_, err = shard.Unshard([]shard.Piece{piece(0, 1)}, l, []int64{math.MaxInt64})
	require.ErrorContains(t, err, "device 0 holds")
	_, err = shard.Unshard([]shard.Piece{piece(0, 1)}, l, []int64{1, 1})
	require.ErrorContains(t, err, "is for rank 1")
}

func TestUnreduced(t *testing.T) {
	pieces := []shard.Piece{piece(0, 1, 20), piece(1, 10, 2)}
	for reduction, want := range map[sdy.Reduction][]float32{sdy.Sum: {11, 22}, sdy.Max: {10, 20}, sdy.Min: {1, 2}} {
		l := layout(t, shard.Grid{Parts: 2, Reduction: reduction, Devices: []int64{0, 1}})
		got, err := shard.Unshard(pieces, l, []int64{2})
		require.NoError(t, err)
		require.Equal(t, want, tensor.Data[float32](got))
		_, err = shard.Unshard(pieces[:1], l, []int64{2})
		require.ErrorContains(t, err, "no shard from device 1")
	}
}

func TestManualSubAxis(t *testing.T) {
	c := ir.NewContext(ir.NewRegistry())
	mesh, err := sdy.NewMesh(c, []sdy.MeshAxis{{Name: "x", Size: 4}}, nil)
	require.NoError(t, err)
	major, minor := mesh.Split(sdy.Axis{Name: "x"}, 2)
	s := sdy.Closed(c, sdy.MeshRef{Inlined: mesh}, [][]sdy.Axis{{minor}})
	l, err := shard.LayoutOf(mesh, s, major)
	require.NoError(t, err)
	pieces := []shard.Piece{piece(0, 0), piece(1, 1), piece(2, 2), piece(3, 3)}
	_, err = shard.Unshard(pieces, l, []int64{2})
	require.ErrorContains(t, err, "FactorManual")
	groups, err := shard.FactorManual(pieces, l)
	require.NoError(t, err)
	for id, want := range [][]float32{{0, 1}, {2, 3}} {
		got, err := shard.Unshard(groups[id].Pieces, groups[id].Layout, []int64{2})
		require.NoError(t, err)
		require.Equal(t, want, tensor.Data[float32](got))
	}
	_, err = shard.FactorManual(append(slices.Clone(pieces), piece(4, 0)), l)
	require.ErrorContains(t, err, "device 4")
	_, err = shard.LayoutOf(mesh, s, minor)
	require.ErrorContains(t, err, "used twice")
}

func TestBadGrids(t *testing.T) {
	for want, g := range map[string]shard.Grid{
		"needs between 1":          {},
		"do not fill":              {Counts: []int64{2}, Devices: []int64{0, 1, 2}},
		"device 1 is listed twice": {Devices: []int64{1, 1}},
		"must lie between":         {Devices: []int64{-1}},
	} {
		_, err := shard.NewLayout(g)
		require.ErrorContains(t, err, want)
	}
}
