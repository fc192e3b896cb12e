// Package halo moves data by position between the shards of a dimension, and builds
// the code of one device in the body of an sdy.manual_computation.
//
// Everything here is one exchange: each shard names a stretch of the dimension, and
// gets it. Take 12 elements in 3 shards, and a window of 3 with padding 1. Shard 1 owns
// 4..7 and reads 3..8, so it takes one piece from shard 0 and one from shard 2. Pieces
// that travel the same distance make a round, which is one collective_permute. Shard 0
// reads -1..4: nobody sends it -1, so it puts the padding value there.
package halo

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
)

// A Span is the indices from start up to end.
type Span struct{ Start, End int64 }

func (s Span) Length() int64       { return max(s.End-s.Start, 0) }
func (s Span) Clip(to Span) Span   { return Span{max(s.Start, to.Start), min(s.End, to.End)} }
func (s Span) Shift(by int64) Span { return Span{s.Start + by, s.End + by} }

// An exchange gives each shard of a dimension a stretch of it, which may lie in
// other shards or beyond either end. It is the one way in which halos, shifts,
// reversals and changes of padding move data.
type exchange struct {
	tile, shards int64
	length       int64 // of every stretch
	beyond       bool  // some shard needs an index that the dimension lacks
	own          round
	rounds       []round
}

// A piece is what one shard takes from another, by the indices of the sender's tile.
type piece struct {
	from, to int64
	Span
	shift int64 // from an index of that tile to one of the receiver's stretch
}

func received(rounds []round) (n int64) {
	for _, r := range rounds {
		n += r.Length()
	}
	return n
}

// A round is one collective_permute: no shard sends or receives twice in it.
type round []piece

// Length is how many elements each piece of r is sent as.
func (r round) Length() (n int64) {
	for _, p := range r {
		n = max(n, p.Length())
	}
	return n
}

// MaxRounds is where a halo stops being one: each round is an op of its own.
const MaxRounds = 64

// A Line is a dimension of a tensor that axes split.
type Line struct {
	Dim                int
	Axes               []sdy.Axis
	Size, Tile, Shards int64
	// Ring makes the first element follow the last. The size must divide.
	Ring bool
}

// LineOf returns dimension dim of a tensor of type t in layout l.
func LineOf(t *ir.TensorType, l *layout.Layout, dim int) Line {
	return Line{Dim: dim, Axes: l.Axes(dim), Size: t.Dim(dim), Tile: CeilDiv(t.Dim(dim), l.Shards(dim)), Shards: l.Shards(dim)}
}

// exchange plans stretches of a length. stretch says for a shard where that
// starts, and which of its indices matter. It returns nil if a shard would hear
// from more than limit others.
func (n Line) exchange(length, limit int64, stretch func(shard int64) (start int64, needed Span)) *exchange {
	e := &exchange{tile: n.Tile, shards: n.Shards, length: length}
	var pieces []piece
	for to := range n.Shards {
		start, needed := stretch(to)
		if real := needed.Clip(Span{0, n.Size}); !n.Ring && real.Length() < needed.Length() {
			e.beyond, needed = true, real
		}
		if needed.Length() == 0 {
			continue
		}
		first, last := FloorDiv(needed.Start, n.Tile), FloorDiv(needed.End-1, n.Tile)
		if last-first > limit || last-first >= n.Shards {
			return nil
		}
		for i := first; i <= last; i++ {
			p := piece{i - FloorDiv(i, n.Shards)*n.Shards, to, needed.Shift(-i * n.Tile).Clip(Span{0, n.Tile}), i*n.Tile - start}
			if p.from == to {
				e.own = append(e.own, p)
			} else {
				pieces = append(pieces, p)
			}
		}
	}
	e.rounds = n.roundsByDistance(pieces)
	if packed := packedRounds(pieces); received(packed) < received(e.rounds) {
		e.rounds = packed
	}
	return e
}

// roundsByDistance has a round for each distance that pieces travel, as suits a halo.
func (n Line) roundsByDistance(pieces []piece) []round {
	byDistance := map[int64]round{}
	for _, p := range pieces {
		distance := p.from - p.to
		if n.Ring && distance < 0 {
			distance += n.Shards
		}
		byDistance[distance] = append(byDistance[distance], p)
	}
	var rounds []round
	for _, distance := range slices.Sorted(maps.Keys(byDistance)) {
		rounds = append(rounds, byDistance[distance])
	}
	return rounds
}

// packedRounds puts each piece, longest first, in the first round that has room
// for it, as suits a reversal or a change of the tiles' size.
func packedRounds(pieces []piece) []round {
	pieces = slices.Clone(pieces)
	slices.SortStableFunc(pieces, func(a, b piece) int {
		return cmp.Or(cmp.Compare(b.Length(), a.Length()), cmp.Compare(a.from-a.to, b.from-b.to))
	})
	type slot struct {
		round int
		shard int64
	}
	var rounds []round
	sends, receives := map[slot]bool{}, map[slot]bool{}
	for _, p := range pieces {
		i := 0
		for sends[slot{i, p.from}] || receives[slot{i, p.to}] {
			i++
		}
		if i == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[i], sends[slot{i, p.from}], receives[slot{i, p.to}] = append(rounds[i], p), true, true
	}
	return rounds
}

// FloorDiv and CeilDiv take a positive divisor.
func FloorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

func CeilDiv(a, b int64) int64 { return -FloorDiv(-a, b) }

func (r round) pairs() [][2]int64 {
	pairs := make([][2]int64, len(r))
	for i, p := range r {
		pairs[i] = [2]int64{p.from, p.to}
	}
	return pairs
}
