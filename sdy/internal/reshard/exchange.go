package reshard

import (
	"cmp"
	"maps"
	"slices"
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
	size, tile int64   // of the dimension, and of each shard of it
	length     int64   // of every stretch
	starts     []int64 // by shard: where its stretch starts in the dimension
	// under and over say whether a shard needs an index below 0, or from size on.
	under, over bool
	own         round
	rounds      []round
}

// A piece is what one shard takes from another, by the indices of the sender's tile.
type piece struct {
	from, to int64
	span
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

// newExchange plans stretches of a length. stretch says for a shard where that
// starts, and which of its indices matter. It returns nil if a shard would hear
// from more than limit others.
func newExchange(size, tile, shards, length, limit int64, stretch func(shard int64) (start int64, needed span)) *exchange {
	e := &exchange{size: size, tile: tile, length: length, starts: make([]int64, shards)}
	var pieces []piece
	for to := range shards {
		start, needed := stretch(to)
		if e.starts[to] = start; needed.length() == 0 {
			continue
		}
		e.under, e.over = e.under || needed.start < 0, e.over || needed.end > size
		if needed = needed.clip(span{0, size}); needed.length() == 0 {
			continue
		}
		first, last := needed.start/tile, (needed.end-1)/tile
		if last-first > limit {
			return nil
		}
		for from := first; from <= last; from++ {
			p := piece{from, to, needed.shift(-from * tile).clip(span{0, tile})}
			if from == to {
				e.own = append(e.own, p)
			} else {
				pieces = append(pieces, p)
			}
		}
	}
	e.rounds = roundsByDistance(pieces)
	if packed := packedRounds(pieces); received(packed) < received(e.rounds) {
		e.rounds = packed
	}
	return e
}

// roundsByDistance has a round for each distance that pieces travel, as suits a halo.
func roundsByDistance(pieces []piece) []round {
	byDistance := map[int64]round{}
	for _, p := range pieces {
		byDistance[p.from-p.to] = append(byDistance[p.from-p.to], p)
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
