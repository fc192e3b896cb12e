package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has the records of ops that rearrange dimensions.

func shapeRecords(all records) {
	first := moves(0, 1)
	all.hlo("broadcast", Record{build: broadcast, linear: first, storage: Viewed, Resize: func(op ir.Op) {
		op.SetAttr("broadcast_sizes", op.Context().I64ArrayAttr(halo.ShapeOf(op.Result(0))[:len(stablehlo.BroadcastOp{Op: op}.BroadcastSizes())]))
	}})
	all.hlo("broadcast_in_dim", Record{build: broadcastInDim, linear: first, storage: Viewed, cheap: always})
	all.hlo("transpose", Record{build: transpose, linear: first, storage: Viewed})
	all.hlo("reshape", Record{build: reshape, linear: first, storage: Viewed, unpaddedOnes: always})
}

// opaque keeps every dimension whole.
func opaque(b *builder) {
	b.rule.unprinted = true
	for t, shape := range b.shapes {
		for d := range shape {
			b.tie(whole(), site{t, d})
		}
	}
}

func broadcast(b *builder) { b.broadcastTo([][]int64{b.trailing(0)}) }

func broadcastInDim(b *builder) {
	b.broadcastTo([][]int64{stablehlo.BroadcastInDimOp{Op: b.op}.BroadcastDimensions()})
}

// trailing lists as many of the result's last dimensions as operand t has.
func (b *builder) trailing(t int) []int64 {
	dims := make([]int64, b.rank(t))
	for d := range dims {
		dims[d] = int64(b.rank(b.result) - len(dims) + d)
	}
	return dims
}

// broadcastTo adds the factors of the result, where dimension d of operand t is its dimension places[t][d].
func (b *builder) broadcastTo(places [][]int64) {
	for d, size := range b.shapes[b.result] {
		sites := append(make([]site, 0, 4), site{b.result, d})
		for t, dims := range places {
			switch s := (site{t, slices.Index(dims, int64(d))}); {
			case s.dim < 0:
			case b.size(s) == size:
				sites = append(sites, s)
			default:
				b.tie(free(), s)
			}
		}
		b.tie(free(), sites...)
	}
}

func transpose(b *builder) {
	for d, source := range (stablehlo.TransposeOp{Op: b.op}).Permutation() {
		b.tie(free(), site{0, int(source)}, site{1, d})
	}
}

// A cursor walks the dimensions of one side of a reshape, from major to minor.
type cursor struct {
	site
	left   int64 // what is left of the dimension, or 0 past the last
	passed int64 // the product of the factors so far
}

// reshape cuts both shapes into factors. Where the cursors have passed equally many
// elements, a common divisor of what is left is the same index on both sides.
// Elsewhere elements are dealt out anew, and each factor belongs to one side.
func reshape(b *builder) {
	if slices.Contains(b.shapes[0], 0) {
		opaque(b)
		return
	}
	in, out := &cursor{site{0, -1}, 1, 1}, &cursor{site{1, -1}, 1, 1}
	take := func(size int64, r role, sides ...*cursor) {
		var sites []site
		for _, c := range sides {
			sites = append(sites, c.site)
			c.left, c.passed = c.left/size, c.passed*size
		}
		b.add(size, r, sites...)
	}
	mixed := whole().printedAs(sdy.PassThrough)
	for {
		b.advance(in)
		b.advance(out)
		behind, ahead := in, out
		if out.passed < in.passed {
			behind, ahead = out, in
		}
		switch common := gcd(in.left, out.left); {
		case behind.left == 0:
			return
		case in.passed == out.passed && common > 1:
			take(common, free(), in, out)
		case in.passed == out.passed:
			take(in.left, mixed, in)
			take(out.left, mixed, out)
		case ahead.passed%behind.passed == 0 && behind.left%(ahead.passed/behind.passed) == 0:
			take(ahead.passed/behind.passed, mixed, behind) // catches up
		case common < behind.left:
			take(behind.left/common, mixed, behind) // leaves what both may yet share
		default:
			take(behind.left, mixed, behind)
		}
	}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// advance moves c to the next dimension with something left, giving a factor to each of size 1 on the way.
func (b *builder) advance(c *cursor) {
	for c.left == 1 {
		if c.dim++; c.dim == b.rank(c.tensor) {
			c.left = 0
		} else if c.left = b.size(c.site); c.left == 1 {
			b.tie(free(), c.site)
		}
	}
}
