package shard

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
)

// A Piece is the data on one device.
type Piece struct {
	Device int64
	Data   *tensor.Tensor
}

// Shard cuts t into a piece for each device of l, in order of device id.
// Padding is zero. Every manual group gets all of t. Of the parts of an
// unreduced sum, the first holds the values and the others hold zero.
func Shard(t *tensor.Tensor, l *Layout) ([]Piece, error) {
	var pieces []Piece
	err := l.cut(inMemory{t}, math.MaxInt64, func(p Piece) error {
		pieces = append(pieces, p)
		return nil
	})
	slices.SortFunc(pieces, func(a, b Piece) int { return cmp.Compare(a.Device, b.Device) })
	return pieces, err
}

// Cut is [Shard] in a few megabytes of memory. It calls emit with the parts of each device's piece, in row-major order.
func Cut(src Source, l *Layout, emit func(Piece) error) error {
	return l.cut(src, l.chunkLimit(), emit)
}

func (l *Layout) cut(src Source, limit int64, emit func(Piece) error) error {
	shape, dtype := src.Shape(), src.DType()
	if err := l.fits(shape); err != nil {
		return err
	}
	var zero *tensor.Tensor
	if l.grid.Parts > 1 && l.grid.Reduction == sdy.Sum {
		// Only -0.0 leaves every float as it is, -0.0 included.
		negative := math.Copysign(0, -1)
		zero = tensor.New(dtype)
		if zero.SetComplex(0, complex(negative, negative)); zero.Float(0) != 0 {
			return fmt.Errorf("%v has no zero, so it cannot be split into a sum", dtype)
		}
	}
	tiles, nothing := int64(len(l.byID))/l.holders(), boxOf(shape).empty()
	for chunk := range l.chunks(shape, limit) {
		real := chunk.within(boxOf(shape))
		data := tensor.New(dtype, 0)
		if !real.empty() {
			var err error
			if data, err = src.Read(real.start, real.shape); err != nil {
				return err
			}
		}
		for i := range tiles {
			tile := l.paddedTile(i, shape)
			part := chunk.within(tile)
			if part.empty() && !nothing {
				continue
			}
			values := tensor.New(dtype, part.shape...)
			if from := tile.within(real); !from.empty() {
				tensor.Copy(values.View(), data.View(from.start...), from.shape)
			}
			if err := l.handOut(i, values, zero, emit); err != nil {
				return err
			}
		}
	}
	return nil
}

// handOut gives values to each holder of tile i. If zero is set, all partial values but the first are that instead.
func (l *Layout) handOut(i int64, values, zero *tensor.Tensor, emit func(Piece) error) error {
	rest := values
	if zero != nil {
		rest = tensor.New(values.DType(), values.Shape()...)
		rest.Fill(zero)
	}
	for at := i * l.holders(); at < (i+1)*l.holders(); at++ {
		p := Piece{l.grid.Devices[at], values}
		if at/l.replicas%l.grid.Parts > 0 {
			p.Data = rest
		}
		if err := emit(p); err != nil {
			return err
		}
	}
	return nil
}

// holders counts the devices of each tile, which are consecutive in the grid.
func (l *Layout) holders() int64 { return max(l.grid.Groups, 1) * l.grid.Parts * l.replicas }

// A Group is the pieces of one manual group, and the layout with which [Unshard] rebuilds its tensor.
type Group struct {
	Pieces []Piece
	Layout *Layout
}

// FactorManual separates pieces by manual group. The result is indexed by
// [Tile.Group] and has every group, even one without pieces. If nothing is
// manual there is one group.
func FactorManual(pieces []Piece, l *Layout) ([]Group, error) {
	held, err := l.arrange(pieces)
	if err != nil {
		return nil, err
	}
	groups := make([]Group, max(l.grid.Groups, 1))
	devices := make([][]int64, len(groups))
	for at, device := range l.grid.Devices {
		id := l.tileAt(int64(at), nil).Group
		devices[id] = append(devices[id], device)
		if held[at] != nil {
			groups[id].Pieces = append(groups[id].Pieces, Piece{device, held[at]})
		}
	}
	for id := range groups {
		g := l.grid
		g.Groups, g.Devices = 0, devices[id]
		groups[id].Layout = newLayout(g)
	}
	return groups, nil
}
