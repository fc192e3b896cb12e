// Package placement deals global tensors to the devices of a per-device function, and joins its results.
package placement

import (
	"cmp"
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/shard"
	hlo "github.com/shardwright/shardwright/stablehlo/interp"
)

// A Placement says which device holds which tile of a per-device function's
// arguments and results. What has no sharding, or a maximal one, is replicated.
type Placement struct {
	// Grid has the devices of the mesh.
	Grid hlo.Grid
	// Copies is how many replicas each hold all of Grid. It is 1 if the mesh spans the replicas.
	Copies int64
	// Args and Results have a layout for each entry of the function's flat lists of values.
	Args, Results []*shard.Layout

	f             fn.FuncOp
	args, results []ir.Type // global, for each entry
}

// Of returns the placement of f, given its type on global tensors. It is an
// error if the types of f are not the tiles that its shardings cut.
func Of(f fn.FuncOp, global *ir.FuncType) (*Placement, error) {
	if !f.Valid() || global == nil {
		return nil, &ir.Error{Message: "a placement needs a function and its global type"}
	}
	p := &Placement{f: f, Copies: 1}
	if p.Grid.Replicas, p.Grid.Partitions = sdy.DeviceCounts(f); p.Grid.NumDevices() > hlo.MaxDevices {
		return nil, f.Errorf("cannot simulate %d devices; the limit is %d", p.Grid.NumDevices(), hlo.MaxDevices)
	}
	if !sdy.DevicesOf(f.Parent()).MeshSpansReplicas {
		p.Copies, p.Grid.Replicas = p.Grid.Replicas, 1
	}
	var err error
	if p.Args, p.args, err = p.layouts("argument", f.Type().Inputs(), global.Inputs(), sdy.FuncArgSharding); err != nil {
		return nil, err
	}
	if p.Results, p.results, err = p.layouts("result", f.Type().Results(), global.Results(), sdy.FuncResultSharding); err != nil {
		return nil, err
	}
	return p, nil
}

// Layout returns the layout that s, which may be nil, gives at op on the devices of p.
func (p *Placement) Layout(op ir.Op, s *sdy.Sharding) (*shard.Layout, error) {
	mesh, n := s.Mesh(op), p.Grid.NumDevices()
	if mesh.IsEmpty() || mesh.NumDevices() == 1 {
		ids := make([]int64, n)
		for i := range ids {
			ids[i] = int64(i)
		}
		return shard.NewLayout(shard.Grid{Devices: ids})
	}
	if mesh.NumDevices() != n {
		return nil, op.Errorf("the mesh of %v has %d devices, but the per-device program has %d", s, mesh.NumDevices(), n)
	}
	return shard.LayoutOf(mesh, s)
}

func (p *Placement) layouts(what string, local, global []ir.Type, shardingOf func(ir.Op, int) *sdy.Sharding) (layouts []*shard.Layout, leaves []ir.Type, err error) {
	if len(local) != len(global) {
		return nil, nil, p.f.Errorf("it has %d %ss, but the global function has %d", len(local), what, len(global))
	}
	known := map[*sdy.Sharding]*shard.Layout{}
	for i := range local {
		s := shardingOf(p.f.Op, i)
		if known[s] == nil {
			if known[s], err = p.Layout(p.f.Op, s); err != nil {
				return nil, nil, err
			}
		}
		l, wholes := known[s], hlo.Flatten(global[i])
		isTile := func(tile, whole ir.Type) bool {
			t, isTensor := tile.(*ir.TensorType)
			w, wasTensor := whole.(*ir.TensorType)
			if !isTensor || !wasTensor {
				return isTensor == wasTensor
			}
			counts := l.Grid().Counts
			return hlo.StorageOf(t) == hlo.StorageOf(w) && (len(counts) == 0 || len(counts) == w.Rank()) &&
				slices.Equal(t.Shape(), l.TileShape(w.Shape()))
		}
		if !slices.EqualFunc(hlo.Flatten(local[i]), wholes, isTile) {
			if s == nil {
				return nil, nil, p.f.Errorf("%s %d is a %s, but with no sdy.sharding it must be the whole %s", what, i, local[i], global[i])
			}
			return nil, nil, p.f.Errorf("%s %d is a %s, which is not the tile that %v cuts from a %s", what, i, local[i], s, global[i])
		}
		layouts, leaves = append(layouts, slices.Repeat([]*shard.Layout{l}, len(wholes))...), append(leaves, wholes...)
	}
	return layouts, leaves, nil
}

// Split cuts global arguments into a list of tiles for each device, with zeros
// for padding. It refuses if the tiles would pass maxMemory; 0 is the default.
func (p *Placement) Split(args []*tensor.Tensor, maxMemory int64) ([][]*tensor.Tensor, error) {
	if err := hlo.Conform(p.args, args); err != nil {
		return nil, p.f.Errorf("%w", err)
	}
	tiles, left := make([][]*tensor.Tensor, p.Grid.NumDevices()), cmp.Or(max(maxMemory, 0), hlo.DefaultMaxMemory)
	for i, t := range args {
		l := p.Args[i]
		if t != nil {
			if left -= tensor.Footprint(t.DType(), l.TileShape(t.Shape())) * tensor.Count(l.Grid().Counts); left < 0 {
				return nil, p.f.Errorf("%w: there is no room for the tiles of argument %d", hlo.ErrMemory, i)
			}
		}
		if err := Deal(tiles, t, l); err != nil {
			return nil, p.f.Errorf("argument %d: %w", i, err)
		}
	}
	return tiles, nil
}

// Run runs a program on the devices of grid, in each of the Copies, which all get the same
// arguments. It returns the results by copy, and then by device.
func (p *Placement) Run(ctx context.Context, program *hlo.Program, grid hlo.Grid, args [][]*tensor.Tensor) ([][][]*tensor.Tensor, error) {
	grid.Replicas *= p.Copies
	results, err := program.RunGrid(ctx, grid, slices.Repeat(args, int(p.Copies)))
	return slices.Collect(slices.Chunk(results, len(args))), err
}

// Deal adds each device's tile of t, or a token for nil, to its list.
func Deal(lists [][]*tensor.Tensor, t *tensor.Tensor, l *shard.Layout) error {
	if g := l.Grid(); t == nil || g.Parts == 1 && tensor.Count(g.Counts) == 1 {
		for device := range lists {
			lists[device] = append(lists[device], t)
		}
		return nil
	}
	pieces, err := shard.Shard(t, l)
	for _, piece := range pieces {
		lists[piece.Device] = append(lists[piece.Device], piece.Data)
	}
	return err
}

// Replicas sorts entry i of each device's list into sets of pieces that each
// make up the whole tensor once, for [shard.Unshard].
func Replicas(lists [][]*tensor.Tensor, i int, l *shard.Layout) [][]shard.Piece {
	g := l.Grid()
	sets := make([][]shard.Piece, int64(len(g.Devices))/tensor.Count(g.Counts)/g.Parts)
	for at, device := range g.Devices {
		if device < int64(len(lists)) && i >= 0 && i < len(lists[device]) {
			sets[at%len(sets)] = append(sets[at%len(sets)], shard.Piece{Device: device, Data: lists[device][i]})
		}
	}
	return sets
}

// Join puts the results together. Replicas must agree.
func (p *Placement) Join(tiles [][]*tensor.Tensor, maxMemory int64) ([]*tensor.Tensor, error) {
	results, left := make([]*tensor.Tensor, len(p.Results)), cmp.Or(max(maxMemory, 0), hlo.DefaultMaxMemory)
	for i, l := range p.Results {
		first := tiles[0][i]
		if first == nil {
			continue
		}
		shape := slices.Clone(p.results[i].(*ir.TensorType).Shape())
		for d, size := range shape {
			if size == ir.Dynamic { // such a dimension is never split
				shape[d] = first.Shape()[d]
			}
		}
		if left -= tensor.Footprint(first.DType(), shape); left < 0 {
			return nil, p.f.Errorf("%w: there is no room for the whole of result %d", hlo.ErrMemory, i)
		}
		var err error
		if results[i], err = unshard(Replicas(tiles, i, l), l, shape); err != nil {
			return nil, p.f.Errorf("result %d: %w", i, err)
		}
	}
	return results, nil
}

func unshard(replicas [][]shard.Piece, l *shard.Layout, shape []int64) (*tensor.Tensor, error) {
	if l.Grid().Parts > 1 { // replicas may split one sum into different parts
		replicas = replicas[:1]
	}
	return shard.Unshard(slices.Concat(replicas...), l, shape)
}
