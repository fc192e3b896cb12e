package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has the rules of ops that map elements one to one or rearrange dimensions.

func elementwise(b *builder) { b.elementwiseBut(func(int) role { return free() }) }

// opaque keeps every dimension whole.
func opaque(b *builder) {
	b.rule.unprinted = true
	for t, shape := range b.shapes {
		for d := range shape {
			b.tie(whole(), site{t, d})
		}
	}
}

// bitcastConvert keeps whole the last dimension, if only one side has it: it holds the pieces of one element.
func bitcastConvert(b *builder) {
	b.elementwiseBut(where(whole(), from(min(b.rank(0), b.rank(1)))))
}

func broadcast(b *builder) { b.broadcastTo([][]int64{b.trailing(0)}) }

func broadcastInDim(b *builder) {
	b.broadcastTo([][]int64{stablehlo.BroadcastInDimOp{Op: b.op}.BroadcastDimensions()})
}

// implicitBroadcast is the rule of CHLO's elementwise ops on operands of different shapes.
func implicitBroadcast(b *builder) {
	given := ir.AttrOf[*ir.DenseArrayAttr](b.op, "broadcast_dimensions").Values()
	places := make([][]int64, b.result)
	for t := range places {
		if places[t] = b.trailing(t); b.rank(t) < b.rank(b.result) && len(given) == b.rank(t) {
			places[t] = given
		}
	}
	b.broadcastTo(places)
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
		sites := []site{{b.result, d}}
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

// collective returns the rule of a StableHLO collective, which maps each operand
// to its result and rearranges the dimensions that the given properties name.
func collective(props ...string) func(*builder) {
	return func(b *builder) {
		var moved []int64
		for _, name := range props {
			moved = append(moved, ir.AttrOf[*ir.IntAttr](b.op, name).Value())
		}
		moved = slices.Compact(moved)
		// Operands of one shape share their factors. One past the results, such as a root, has none.
		n := len(b.shapes) - b.result
		step := n
		if slices.ContainsFunc(b.shapes[:n], func(shape []int64) bool { return !slices.Equal(shape, b.shapes[0]) }) {
			step = 1
		}
		for t := 0; t < n; t += step {
			operands := func(d int) []site { return b.across(t, t+step, d) }
			results := func(d int) []site { return b.across(b.result+t, b.result+t+step, d) }
			for d := range b.rank(t) {
				if !among(moved...)(d) {
					b.tie(free(), append(operands(d), results(d)...)...)
				}
			}
			for _, d := range moved {
				b.tie(whole(), operands(int(d))...)
				b.tie(whole(), results(int(d))...)
			}
		}
	}
}
