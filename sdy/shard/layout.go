// Package shard knows which device holds which tile of a tensor. It cuts
// tensors into tiles, and puts them together again.
//
// A dimension of size n in k shards has tiles of ceil(n/k), so the last tiles
// may end in padding or be nothing else. A [Layout] is immutable and valid.
// No function changes a tensor that it is given, and results may share
// tensors with arguments and with each other.
package shard

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/sdy"
)

// A Grid is the content of a [Layout], as plain data.
type Grid struct {
	// Counts is the number of shards of each dimension. Left empty, it keeps a
	// tensor of any rank whole.
	Counts []int64
	// Groups is the number of manual groups, each with a tensor of its own.
	// It is 0 if nothing is manual.
	Groups int64
	// Parts is the number of partial values that Reduction combines into a
	// tile. Both 0 and 1 mean that tiles are complete.
	Parts     int64
	Reduction sdy.Reduction
	// Devices lists ids in row-major order of [Counts..., Groups, Parts, replicas],
	// with as many replicas as it takes to use them all.
	Devices []int64
}

// A Layout places the tiles of a tensor on devices.
type Layout struct {
	grid     Grid
	replicas int64
	byID     []int32 // indices of grid.Devices, in order of device id
}

// NewLayout returns the layout of a copy of g.
func NewLayout(g Grid) (*Layout, error) {
	if len(g.Devices) == 0 || len(g.Devices) > sdy.MaxDevices {
		return nil, fmt.Errorf("a sharding needs between 1 and %d devices, not %d", sdy.MaxDevices, len(g.Devices))
	}
	if g.Groups < 0 || g.Parts < 0 || g.Reduction > sdy.Min {
		return nil, errors.New("the grid has a negative number of groups or parts, or an unknown reduction")
	}
	rest := int64(len(g.Devices))
	for _, n := range append(slices.Clip(g.Counts), max(g.Groups, 1), max(g.Parts, 1)) {
		if n < 1 || rest%n != 0 {
			return nil, fmt.Errorf("%d devices do not fill a grid of %v tiles, %d groups and %d parts evenly",
				len(g.Devices), g.Counts, max(g.Groups, 1), max(g.Parts, 1))
		}
		rest /= n
	}
	g.Counts, g.Devices = slices.Clone(g.Counts), slices.Clone(g.Devices)
	if slices.Min(g.Devices) < 0 || slices.Max(g.Devices) >= sdy.MaxDevices {
		return nil, fmt.Errorf("device ids must lie between 0 and %d", sdy.MaxDevices-1)
	}
	l := newLayout(g)
	for i := 1; i < len(l.byID); i++ {
		if id := g.Devices[l.byID[i]]; id == g.Devices[l.byID[i-1]] {
			return nil, fmt.Errorf("device %d is listed twice", id)
		}
	}
	return l, nil
}

func newLayout(g Grid) *Layout {
	g.Parts = max(g.Parts, 1)
	l := &Layout{grid: g, replicas: int64(len(g.Devices)) / max(g.Groups, 1) / g.Parts, byID: make([]int32, len(g.Devices))}
	for _, n := range g.Counts {
		l.replicas /= n
	}
	for i := range l.byID {
		l.byID[i] = int32(i)
	}
	slices.SortFunc(l.byID, func(a, b int32) int { return int(g.Devices[a] - g.Devices[b]) })
	return l
}

// LayoutOf returns the layout that s gives on mesh; a nil s replicates. Devices
// that differ along the manual axes, which s must not use, are in different
// groups, numbered with the first axis most significant.
func LayoutOf(mesh *sdy.Mesh, s *sdy.Sharding, manual ...sdy.Axis) (*Layout, error) {
	if mesh == nil {
		return nil, errors.New("the sharding has no mesh")
	}
	if err := s.Verify(mesh, s.Rank()); err != nil {
		return nil, err
	}
	axes := slices.Concat(s.SplitAxes(), s.Unreduced())
	for _, a := range manual {
		size := mesh.AxisSize(sdy.Axis{Name: a.Name})
		if size == 0 || a.IsSub() && (a.PreSize < 1 || a.Size < 2 || size%a.PreSize != 0 || size/a.PreSize%a.Size != 0) {
			return nil, fmt.Errorf("manual axis %v is not in the mesh", a)
		}
		if slices.ContainsFunc(axes, a.Conflicts) {
			return nil, fmt.Errorf("manual axis %v is used twice", a)
		}
		axes = append(axes, a)
	}
	g := Grid{Counts: make([]int64, s.Rank()), Parts: mesh.Size(s.Unreduced()), Reduction: s.Reduction()}
	for d := range g.Counts {
		g.Counts[d] = mesh.Size(s.Axes(d))
	}
	if len(manual) > 0 {
		g.Groups = mesh.Size(manual)
	}
	g.Devices = mesh.Groups(slices.Concat(s.SplitAxes(), manual, s.Unreduced(), mesh.Complement(axes)))[0]
	return newLayout(g), nil
}

// Grid returns a copy of l's content.
func (l *Layout) Grid() Grid {
	g := l.grid
	g.Counts, g.Devices = slices.Clone(g.Counts), slices.Clone(g.Devices)
	return g
}

// Devices returns the ids of the devices that hold a tile, in ascending order.
func (l *Layout) Devices() []int64 {
	ids := make([]int64, len(l.byID))
	for i, at := range l.byID {
		ids[i] = l.grid.Devices[at]
	}
	return ids
}

// position returns the index of a device in the grid.
func (l *Layout) position(device int64) (int64, bool) {
	i, ok := slices.BinarySearchFunc(l.byID, max(device, -1), func(at int32, id int64) int { return int(l.grid.Devices[at] - id) })
	if !ok {
		return 0, false
	}
	return int64(l.byID[i]), true
}

// fits returns an error unless l can lay out a tensor of the given shape.
func (l *Layout) fits(shape []int64) error {
	if n := len(l.grid.Counts); n > 0 && n != len(shape) {
		return fmt.Errorf("the sharding is for rank %d, but the tensor has rank %d", n, len(shape))
	}
	if slices.ContainsFunc(shape, func(size int64) bool { return size < 0 }) {
		return errors.New("only a tensor whose sizes are all known has tiles")
	}
	return nil
}

func (l *Layout) count(d int) int64 {
	if d < len(l.grid.Counts) {
		return l.grid.Counts[d]
	}
	return 1
}

// TileShape returns the shape, padding included, of each tile of a tensor whose shape fits.
func (l *Layout) TileShape(shape []int64) []int64 {
	tile := slices.Clone(shape)
	for d, size := range shape {
		if size > 0 {
			tile[d] = (size-1)/l.count(d) + 1
		}
	}
	return tile
}

// A Tile is the box of a tensor that one device holds.
type Tile struct {
	// Start and Limit stay within the tensor, so they are equal in some
	// dimension of a tile that is all padding.
	Start, Limit []int64
	Group        int64 // which manual group's tensor
	Part         int64 // which of the partial values
}

// Shape returns the shape of the tile without its padding.
func (t Tile) Shape() []int64 {
	shape := slices.Clone(t.Limit)
	for d, start := range t.Start {
		shape[d] -= start
	}
	return shape
}

// Tile returns what a device holds of a tensor whose shape fits, or false if l does not name the device.
func (l *Layout) Tile(device int64, shape []int64) (Tile, bool) {
	position, ok := l.position(device)
	if !ok {
		return Tile{}, false
	}
	return l.tileAt(position, shape), true
}

func (l *Layout) tileAt(position int64, shape []int64) Tile {
	rest := position / l.replicas
	next := func(n int64) int64 {
		digit := rest % n
		rest /= n
		return digit
	}
	t := Tile{Start: make([]int64, len(shape)), Limit: l.TileShape(shape)}
	t.Part = next(l.grid.Parts)
	t.Group = next(max(l.grid.Groups, 1))
	for d, size := range slices.Backward(shape) {
		extent := t.Limit[d]
		t.Start[d] = int64(min(uint64(next(l.count(d)))*uint64(extent), uint64(size)))
		t.Limit[d] = t.Start[d] + min(extent, size-t.Start[d])
	}
	return t
}
