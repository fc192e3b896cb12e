package shard

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
)

// Unshard puts pieces together into the tensor of the given shape. A piece may
// come with or without its padding. One replica of each tile is enough, and a
// tile that is all padding needs none. Replicas must be equal, with NaN equal
// to NaN. Partial values are combined in order, in the element type.
// Pass a layout with several manual groups through [FactorManual] first.
func Unshard(pieces []Piece, l *Layout, shape []int64) (*tensor.Tensor, error) {
	if l.grid.Groups > 1 {
		return nil, fmt.Errorf("the sharding has %d manual groups, each with a tensor of its own; separate them with FactorManual", l.grid.Groups)
	}
	held, err := l.arrange(pieces)
	if err != nil {
		return nil, err
	}
	j := joiner{Layout: l, shape: shape, held: make([]Source, len(held))}
	for at, t := range held {
		if t != nil {
			j.held[at] = inMemory{t}
		}
	}
	var whole *tensor.Tensor
	err = j.join(math.MaxInt64, func(_ int64, t *tensor.Tensor) error {
		whole = t
		return nil
	})
	return whole, err
}

// Join is [Unshard] in a few megabytes of memory, for the pieces of each device and for every manual
// group. It calls emit with the parts of each group's tensor, in row-major order, and at least once.
func Join(pieces map[int64]Source, l *Layout, shape []int64, emit func(group int64, part *tensor.Tensor) error) error {
	j := joiner{Layout: l, shape: shape, held: make([]Source, len(l.byID))}
	for _, device := range slices.Sorted(maps.Keys(pieces)) {
		at, ok := l.position(device)
		if !ok {
			return l.stranger(device)
		}
		j.held[at] = pieces[device]
	}
	return j.join(l.chunkLimit(), emit)
}

type joiner struct {
	*Layout
	shape []int64
	held  []Source // by position in the grid; nil where there is none
	dtype tensor.DType
}

func (j *joiner) join(limit int64, emit func(group int64, part *tensor.Tensor) error) error {
	// Everything is checked first, so that a wrong shape cannot cause a huge allocation.
	if err := j.check(); err != nil {
		return err
	}
	for chunk := range j.chunks(j.shape, limit) {
		real := chunk.within(boxOf(j.shape))
		for group := range max(j.grid.Groups, 1) {
			out := tensor.New(j.dtype, real.shape...)
			for at := group * j.grid.Parts * j.replicas; at < int64(len(j.held)); at += j.holders() {
				tile := j.paddedTile(at/j.holders(), j.shape)
				if into := tile.within(real); !into.empty() {
					data, err := j.combined(at, chunk.within(tile), into.shape)
					if err != nil {
						return j.inGroup(at, err)
					}
					out.Paste(data, into.start)
				}
			}
			if err := emit(group, out); err != nil {
				return err
			}
		}
	}
	return nil
}

// check returns an error unless the pieces have one element type, and some piece of the right shape stands for each tile.
func (j *joiner) check() error {
	if err := j.fits(j.shape); err != nil {
		return err
	}
	first := int64(-1)
	for _, at := range j.byID {
		switch piece := j.held[at]; {
		case piece == nil:
		case first < 0:
			first, j.dtype = j.grid.Devices[at], piece.DType()
		case piece.DType() != j.dtype:
			return fmt.Errorf("device %d holds %v elements, but device %d holds %v", j.grid.Devices[at], piece.DType(), first, j.dtype)
		}
	}
	if first < 0 {
		return fmt.Errorf("there are no shards; the first tile is expected from device %d", j.grid.Devices[0])
	} else if j.grid.Parts > 1 && j.grid.Reduction != sdy.Sum && j.dtype.IsComplex() {
		return errors.New("complex partial values can only be summed")
	}
	padded := j.TileShape(j.shape)
	for at := int64(0); at < int64(len(j.held)); at += j.replicas {
		tile, devices := j.tileAt(at, j.shape), j.grid.Devices[at:at+j.replicas]
		found := tensor.Count(tile.Shape()) == 0
		for i, piece := range j.held[at : at+j.replicas] {
			if found = found || piece != nil; piece != nil && !slices.Equal(piece.Shape(), tile.Shape()) && !slices.Equal(piece.Shape(), padded) {
				return j.inGroup(at, fmt.Errorf("device %d holds a %s, but its tile of a %s is a %s; check the shape and the sharding",
					devices[i], tensor.TypeString(j.dtype, piece.Shape()), tensor.TypeString(j.dtype, j.shape), tensor.TypeString(j.dtype, padded)))
			}
		}
		if !found {
			return j.inGroup(at, fmt.Errorf("the tile from %v to %v is missing: there is no shard from %s", tile.Start, tile.Limit, describe(devices)))
		}
	}
	return nil
}

// inGroup adds to an error the manual group of a position, if there are several.
func (j *joiner) inGroup(at int64, err error) error {
	if j.grid.Groups > 1 {
		return fmt.Errorf("manual group %d: %w", j.tileAt(at, nil).Group, err)
	}
	return err
}

// combined is agreed for each partial value from position at on, combined.
func (j *joiner) combined(at int64, part box, extent []int64) (*tensor.Tensor, error) {
	total, err := j.agreed(at, part, extent)
	for i := int64(1); i < j.grid.Parts && err == nil; i++ {
		var next *tensor.Tensor
		if next, err = j.agreed(at+i*j.replicas, part, extent); err == nil {
			total = combine(j.grid.Reduction, total, next)
		}
	}
	return total, err
}

// agreed returns a part of the tile that the replicas from position at on all hold, cut to the extent that is no padding.
func (j *joiner) agreed(at int64, part box, extent []int64) (*tensor.Tensor, error) {
	var first Piece
	for i, piece := range j.held[at : at+j.replicas] {
		if piece == nil {
			continue
		}
		device, stored := j.grid.Devices[at+int64(i)], part.within(boxOf(piece.Shape()))
		data, err := piece.Read(stored.start, stored.shape)
		if err != nil {
			return nil, err
		} else if !slices.Equal(stored.shape, extent) {
			data = data.Slice(nil, extent)
		}
		if first.Data == nil {
			first = Piece{device, data}
		} else if n := firstDifference(first.Data, data); n >= 0 {
			index := data.Index(n)
			for d, start := range j.tileAt(at, j.shape).Start {
				index[d] += start + part.start[d]
			}
			return nil, fmt.Errorf("device %d and device %d are replicas, but at index %v they hold %s and %s",
				first.Device, device, index, first.Data.ElementString(n), data.ElementString(n))
		}
	}
	return first.Data, nil
}

// arrange returns the data at each position of the grid, or nil where there is none.
func (l *Layout) arrange(pieces []Piece) ([]*tensor.Tensor, error) {
	held := make([]*tensor.Tensor, len(l.byID))
	for _, p := range pieces {
		switch at, ok := l.position(p.Device); {
		case !ok:
			return nil, l.stranger(p.Device)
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

func (l *Layout) stranger(device int64) error {
	return fmt.Errorf("device %d has a shard, but the sharding names only %s", device, describe(l.Devices()))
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
