package shard

import (
	"errors"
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
	if err := l.fits(t.Shape()); err != nil {
		return nil, err
	}
	shape := l.TileShape(t.Shape())
	var zeros *tensor.Tensor
	if l.grid.Parts > 1 && l.grid.Reduction == sdy.Sum {
		// Only -0.0 leaves every float as it is, -0.0 included.
		zero, negative := tensor.New(t.DType()), math.Copysign(0, -1)
		if zero.SetComplex(0, complex(negative, negative)); zero.Float(0) != 0 {
			return nil, fmt.Errorf("%v has no zero, so it cannot be split into a sum", t.DType())
		}
		zeros = tensor.New(t.DType(), shape...)
		zeros.Fill(zero)
	}
	holders := max(l.grid.Groups, 1) * l.grid.Parts * l.replicas
	tiles := make([]*tensor.Tensor, int64(len(l.byID))/holders)
	pieces := make([]Piece, len(l.byID))
	for i, at := range l.byID {
		tile, data := l.tileAt(int64(at), t.Shape()), &tiles[int64(at)/holders]
		if *data == nil {
			*data = tensor.New(t.DType(), shape...)
			tensor.Copy((*data).View(), t.View(tile.Start...), tile.Shape())
		}
		pieces[i] = Piece{l.grid.Devices[at], *data}
		if zeros != nil && tile.Part > 0 {
			pieces[i].Data = zeros
		}
	}
	return pieces, nil
}

// Unshard puts pieces together into the tensor of the given shape. A piece may
// come with or without its padding. One replica of each tile is enough, and a
// tile that is all padding needs none. Replicas must be equal, with NaN equal
// to NaN. Partial values are combined in order, in the element type.
// Pass a layout with several manual groups through [FactorManual] first.
func Unshard(pieces []Piece, l *Layout, shape []int64) (*tensor.Tensor, error) {
	if l.grid.Groups > 1 {
		return nil, fmt.Errorf("the sharding has %d manual groups, each with a tensor of its own; separate them with FactorManual", l.grid.Groups)
	}
	if err := l.fits(shape); err != nil {
		return nil, err
	}
	if len(pieces) == 0 {
		return nil, fmt.Errorf("there are no shards; the first tile is expected from device %d", l.grid.Devices[0])
	}
	held, err := l.arrange(pieces)
	if err != nil {
		return nil, err
	}
	dtype := pieces[0].Data.DType()
	for _, p := range pieces {
		if p.Data.DType() != dtype {
			return nil, fmt.Errorf("device %d holds %v elements, but device %d holds %v", p.Device, p.Data.DType(), pieces[0].Device, dtype)
		}
	}
	if l.grid.Parts > 1 && l.grid.Reduction != sdy.Sum && dtype.IsComplex() {
		return nil, errors.New("complex partial values can only be summed")
	}
	// Everything is checked first, so that a wrong shape cannot cause a huge allocation.
	for at := int64(0); at < int64(len(held)); at += l.replicas {
		if held[at], err = l.agree(held, at, shape); err != nil {
			return nil, err
		}
	}
	whole := tensor.New(dtype, slices.Clone(shape)...)
	for at := int64(0); at < int64(len(held)); at += l.grid.Parts * l.replicas {
		data := held[at]
		if data == nil {
			continue
		}
		for part := int64(1); part < l.grid.Parts; part++ {
			data = combine(l.grid.Reduction, data, held[at+part*l.replicas])
		}
		whole.Paste(data, l.tileAt(at, shape).Start)
	}
	return whole, nil
}

// arrange returns the data at each position of the grid, or nil where there is none.
func (l *Layout) arrange(pieces []Piece) ([]*tensor.Tensor, error) {
	held := make([]*tensor.Tensor, len(l.byID))
	for _, p := range pieces {
		switch at, ok := l.position(p.Device); {
		case !ok:
			return nil, fmt.Errorf("device %d has a shard, but the sharding names only %s", p.Device, describe(l.Devices()))
		case p.Data == nil:
			return nil, fmt.Errorf("the shard of device %d has no data", p.Device)
		case held[at] != nil:
			return nil, fmt.Errorf("device %d has two shards", p.Device)
		default:
			held[at] = p.Data
		}
	}
	return held, nil
}

// agree returns, without padding, the tile that the replicas from position at on all hold; nil if it is empty.
func (l *Layout) agree(held []*tensor.Tensor, at int64, shape []int64) (*tensor.Tensor, error) {
	tile, padded := l.tileAt(at, shape), l.TileShape(shape)
	extent, devices := tile.Shape(), l.grid.Devices[at:at+l.replicas]
	var first Piece
	for i, device := range devices {
		data := held[at+int64(i)]
		switch {
		case data == nil:
			continue
		case slices.Equal(data.Shape(), extent):
		case slices.Equal(data.Shape(), padded):
			data = data.Slice(nil, extent)
		default:
			return nil, fmt.Errorf("device %d holds a %s, but its tile of a %s is a %s; check the shape and the sharding",
				device, data.TypeString(), tensor.TypeString(data.DType(), shape), tensor.TypeString(data.DType(), padded))
		}
		if first.Data == nil {
			first = Piece{device, data}
		} else if n := firstDifference(first.Data, data); n >= 0 {
			index := data.Index(n)
			for d, start := range tile.Start {
				index[d] += start
			}
			return nil, fmt.Errorf("device %d and device %d are replicas, but at index %v they hold %s and %s",
				first.Device, device, index, first.Data.ElementString(n), data.ElementString(n))
		}
	}
	if tensor.Count(extent) == 0 {
		return nil, nil
	}
	if first.Data == nil {
		return nil, fmt.Errorf("the tile from %v to %v is missing: there is no shard from %s", tile.Start, tile.Limit, describe(devices))
	}
	return first.Data, nil
}

func describe(devices []int64) string {
	const shown = 8
	switch n := len(devices); {
	case n == 1:
		return fmt.Sprint("device ", devices[0])
	case n <= shown:
		return fmt.Sprint("devices ", devices)
	default:
		return fmt.Sprintf("devices %v and %d more", devices[:shown], n-shown)
	}
}

// firstDifference returns the first element at which two tensors of one type differ, or -1.
func firstDifference(a, b *tensor.Tensor) int {
	if a.Equal(b) {
		return -1
	}
	x, y := a.Parts(), b.Parts()
	for i := range x.Len() {
		if x.DType().IsInteger() {
			if x.Int(i) != y.Int(i) {
				return i
			}
		} else if u, v := x.Float(i), y.Float(i); u != v && !(math.IsNaN(u) && math.IsNaN(v)) {
			return i / (x.Len() / a.Len())
		}
	}
	return -1
}

func combine(r sdy.Reduction, a, b *tensor.Tensor) *tensor.Tensor {
	result := tensor.New(a.DType(), a.Shape()...)
	out, x, y := result.Parts(), a.Parts(), b.Parts()
	for i := range out.Len() {
		switch dtype := out.DType(); {
		case !dtype.IsInteger():
			out.SetFloat(i, reduce(r, x.Float(i), y.Float(i)))
		case dtype.IsSigned():
			out.SetInt(i, reduce(r, x.Int(i), y.Int(i)))
		default:
			out.SetInt(i, int64(reduce(r, uint64(x.Int(i)), uint64(y.Int(i)))))
		}
	}
	return result
}

func reduce[T int64 | uint64 | float64](r sdy.Reduction, x, y T) T {
	switch r {
	case sdy.Max:
		return max(x, y)
	case sdy.Min:
		return min(x, y)
	}
	return x + y
}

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
