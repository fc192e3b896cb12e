package reshard

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A span is the indices from start up to end.
type span struct{ start, end int64 }

func (s span) length() int64       { return max(s.end-s.start, 0) }
func (s span) clip(to span) span   { return span{max(s.start, to.start), min(s.end, to.end)} }
func (s span) shift(by int64) span { return span{s.start + by, s.end + by} }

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
	span
	shift int64 // from an index of that tile to one of the receiver's stretch
}

// A round is one collective_permute: no shard sends or receives twice in it.
type round []piece

// length is how many elements each piece of r is sent as.
func (r round) length() (n int64) {
	for _, p := range r {
		n = max(n, p.length())
	}
	return n
}

func received(rounds []round) (n int64) {
	for _, r := range rounds {
		n += r.length()
	}
	return n
}

// maxRounds is where a halo stops being one: each round is an op of its own.
const maxRounds = 64

// A line is a dimension that is split in shards.
type line struct {
	size, tile, shards int64
	// ring makes the first element follow the last. The size must divide.
	ring bool
}

func lineOf(t *ir.TensorType, l *layout, dim int) line {
	return line{size: t.Dim(dim), tile: ceilDiv(t.Dim(dim), l.shards(dim)), shards: l.shards(dim)}
}

// exchange plans stretches of a length. stretch says for a shard where that
// starts, and which of its indices matter. It returns nil if a shard would hear
// from more than limit others.
func (n line) exchange(length, limit int64, stretch func(shard int64) (start int64, needed span)) *exchange {
	e := &exchange{tile: n.tile, shards: n.shards, length: length}
	var pieces []piece
	for to := range n.shards {
		start, needed := stretch(to)
		if real := needed.clip(span{0, n.size}); !n.ring && real.length() < needed.length() {
			e.beyond, needed = true, real
		}
		if needed.length() == 0 {
			continue
		}
		first, last := floorDiv(needed.start, n.tile), floorDiv(needed.end-1, n.tile)
		if last-first > limit || last-first >= n.shards {
			return nil
		}
		for i := first; i <= last; i++ {
			p := piece{i - floorDiv(i, n.shards)*n.shards, to, needed.shift(-i * n.tile).clip(span{0, n.tile}), i*n.tile - start}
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
func (n line) roundsByDistance(pieces []piece) []round {
	byDistance := map[int64]round{}
	for _, p := range pieces {
		distance := p.from - p.to
		if n.ring && distance < 0 {
			distance += n.shards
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
		return cmp.Or(cmp.Compare(b.length(), a.length()), cmp.Compare(a.from-a.to, b.from-b.to))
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
