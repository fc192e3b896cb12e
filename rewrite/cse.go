package rewrite

import (
	"context"
	"math/bits"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/memo"
)

// CSE replaces each op in root that has no effects by one that dominates it and has the
// same name, operands, attributes, types and regions, and erases those that are
// unused. Discardable attributes count, so values whose shardings differ stay apart.
// An op that only reads is merged within its block, if nothing in between may write.
//
// Ops are not merged across the boundary of an isolated or unregistered op.
func CSE(ctx context.Context, root ir.Op) (err error) {
	defer ir.Recover(&err, "", &root)
	c := cse{cancel: canceller{ctx: ctx}, trace: traceOf(ctx), newest: make([]int32, 16), seen: make([]sighting, 1)}
	_, err = c.regions(root)
	return err
}

type cse struct {
	cancel canceller
	trace  tracer

	// seen is a stack of the ops in scope, chained by hash. Those below floor lie
	// outside an isolated op. Entry 0 ends the chains.
	seen   []sighting
	newest []int32 // by the low bits of a hash; at least as long as seen
	floor  int32

	// place numbers each value by its position in its region. Unlike its id, that
	// is the same in two copies of a region, so their hashes agree.
	place  table[uint32]
	places uint32

	// epoch changes at each block, and at each op that may change memory.
	epoch int32
}

type sighting struct {
	op    int32
	hash  uint32
	epoch int32 // 0 if it reads no memory
	older int32
}

func mix(hash uint64, n int) uint64 {
	high, low := bits.Mul64(hash^uint64(n)^0xa0761d6478bd642f, 0xe7037ed1a0b428db)
	return high ^ low
}

// regions simplifies the regions of op, and returns a hash of what remains.
func (c *cse) regions(op ir.Op) (hash uint64, err error) {
	if op.Is(ir.Isolated | ir.Unregistered) {
		defer func(floor int32) { c.floor = floor }(c.floor)
		c.floor = int32(len(c.seen))
	}
	defer func(places uint32) { c.places = places }(c.places)
	for i := range op.NumRegions() {
		c.places = 0
		r := op.Region(i)
		if r.NumBlocks() == 0 {
			continue
		}
		if hash, err = c.dominated(r, r.DominatorTree(), 0, mix(hash, i)); err != nil {
			return 0, err
		}
	}
	return hash, nil
}

// dominated simplifies a block and then, with its ops in scope, the blocks that it dominates.
func (c *cse) dominated(r ir.Region, tree [][]int, index int, hash uint64) (uint64, error) {
	defer c.forget(len(c.seen))
	hash, err := c.block(r.Block(index), hash)
	for _, child := range tree[index] {
		if err == nil {
			hash, err = c.dominated(r, tree, child, hash)
		}
	}
	return hash, err
}

func (c *cse) block(b ir.Block, hash uint64) (uint64, error) {
	number := func(v ir.Value) { c.places++; *c.place.at(v.ID()) = c.places }
	c.epoch++
	epoch := c.epoch
	for i := range b.NumArgs() {
		number(b.Arg(i))
	}
	for op := range b.Ops() {
		if err := c.cancel.check(); err != nil {
			return 0, err
		}
		var inner uint64
		if op.NumRegions() > 0 {
			var err error
			if inner, err = c.regions(op); err != nil {
				return 0, err
			}
		}
		own, effects := c.hash(op, inner), op.Effects()
		if effects&(ir.Writes|ir.Frees) != 0 {
			c.epoch++
			epoch = c.epoch
		} else if c.simplify(op, own, effects, epoch) {
			continue
		}
		hash = mix(hash, int(own>>32^own))
		for i := range op.NumResults() {
			number(op.Result(i))
		}
	}
	return hash, nil
}

func (c *cse) hash(op ir.Op, inner uint64) uint64 {
	hash := mix(mix(mix(inner, op.Kind()), op.Props().ID()), op.Attrs().ID())
	for i := range op.NumOperands() {
		hash = mix(hash, int(*c.place.at(op.Operand(i).ID())))
	}
	for i := range op.NumResults() {
		hash = mix(hash, op.Result(i).Type().ID())
	}
	return hash
}

// simplify erases op and reports true, or else records it if it may stand for later ops.
func (c *cse) simplify(op ir.Op, hash uint64, effects ir.Effects, epoch int32) bool {
	if op.Is(ir.Terminator | ir.Symbol) {
		return false
	}
	if !op.Used() {
		c.trace.report(op.Module(), "erase-dead", op.Name(), op.Loc())
		op.Erase()
		return true
	}
	if effects&ir.Allocates != 0 {
		return false
	} else if effects == 0 {
		epoch = 0
	}
	own := sighting{op: int32(op.ID()), hash: uint32(mix(hash, int(epoch))), epoch: epoch}
	for i := *c.head(own); i != 0 && i >= c.floor; i = c.seen[i].older {
		s := c.seen[i]
		if twin := op.Module().OpByID(int(s.op)); s.hash == own.hash && s.epoch == epoch && equivalent(twin, op) {
			c.trace.report(op.Module(), "cse", op.Name(), op.Loc())
			for j := range op.NumResults() {
				op.Result(j).ReplaceUses(twin.Result(j))
			}
			op.Erase()
			return true
		}
	}
	c.seen = memo.Append(c.seen, own)
	first := len(c.seen) - 1
	if len(c.seen) > len(c.newest) {
		first, c.newest = 1, make([]int32, 4*len(c.newest))
	}
	for i := first; i < len(c.seen); i++ {
		head := c.head(c.seen[i])
		c.seen[i].older, *head = *head, int32(i)
	}
	return false
}

func (c *cse) head(s sighting) *int32 { return &c.newest[s.hash&uint32(len(c.newest)-1)] }

// forget ends the scope of all but the first n ops.
func (c *cse) forget(n int) {
	for _, s := range slices.Backward(c.seen[n:]) {
		*c.head(s) = s.older
	}
	c.seen = c.seen[:n]
}

// equivalent reports whether a and b compute the same from the same values.
func equivalent(a, b ir.Op) bool {
	if a.NumRegions() == 0 {
		return alike(a, b, nil)
	}
	return alike(a, b, ir.Mapping{})
}

// alike compares two ops, where inner maps the values defined so far in a's regions
// to b's. It errs towards false for branches and for uses before definitions.
func alike(a, b ir.Op, inner ir.Mapping) bool {
	if a.Kind() != b.Kind() || a.Props() != b.Props() || a.Attrs() != b.Attrs() || len(a.Successors())+len(b.Successors()) > 0 ||
		a.NumOperands() != b.NumOperands() || a.NumResults() != b.NumResults() || a.NumRegions() != b.NumRegions() {
		return false
	}
	for i := range a.NumOperands() {
		if inner.Of(a.Operand(i)) != b.Operand(i) {
			return false
		}
	}
	for i := range a.NumResults() {
		if a.Result(i).Type() != b.Result(i).Type() {
			return false
		}
	}
	for i := range a.NumRegions() {
		if !slices.EqualFunc(a.Region(i).Blocks(), b.Region(i).Blocks(), func(x, y ir.Block) bool { return alikeBlocks(x, y, inner) }) {
			return false
		}
	}
	return true
}

func alikeBlocks(a, b ir.Block, inner ir.Mapping) bool {
	if !slices.Equal(a.ArgTypes(), b.ArgTypes()) {
		return false
	}
	for i := range a.NumArgs() {
		inner[a.Arg(i)] = b.Arg(i)
	}
	x, y := a.First(), b.First()
	for ; x.Valid() && y.Valid(); x, y = x.Next(), y.Next() {
		if !alike(x, y, inner) {
			return false
		}
		for i := range x.NumResults() {
			inner[x.Result(i)] = y.Result(i)
		}
	}
	return x == y
}
