package sdy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A change is the shardings on either side of a collective, both valid.
type change struct {
	op      ir.Op
	in, out *Sharding // in is nil for an operand without one
	mesh    *Mesh     // of out
}

// What a collective allows of its operand's sharding, beyond one on the result's mesh.
type leeway uint8

const (
	mayBeAbsent leeway = 1 << iota
	mayReorderDevices
)

// collective returns a verifier that checks what all collectives have in common, then own.
func collective(allowed leeway, own func(change) error) func(ir.Op) error {
	return func(op ir.Op) error {
		c := change{op: op, in: ShardingOf(op.Operand(0)), out: ShardingOf(op.Result(0))}
		if err := verifySharding(op, c.out, op.Result(0).Type()); err != nil {
			return fmt.Errorf("out_sharding: %w", err)
		}
		c.mesh = c.out.Mesh(op)
		if c.in == nil {
			if allowed&mayBeAbsent == 0 {
				return errors.New("the operand has no sharding to start from; annotate it")
			}
			return own(c)
		}
		// In a graph region, or under an unverified owner, the operand's may be unchecked so far.
		if err := verifySharding(op, c.in, op.Operand(0).Type()); err != nil {
			return fmt.Errorf("the operand's sharding: %w", err)
		}
		from := c.in.Mesh(op)
		anyOrder := allowed&mayReorderDevices != 0 || c.in.IsReplicated()
		if from != c.mesh && !from.IsEmpty() && !(anyOrder && slices.Equal(from.axes, c.mesh.axes)) {
			return fmt.Errorf("the operand is on %v but the result on %v; use sdy.reshard to change meshes", MeshRef{Inlined: from}, MeshRef{Inlined: c.mesh})
		}
		if err := verifyKeptReduction(c.in, c.out); err != nil {
			return err
		}
		return own(c)
	}
}

func verifyKeptReduction(in, out *Sharding) error {
	if in.Reduction() != out.Reduction() && Overlap(in.Unreduced(), out.Unreduced()) {
		return fmt.Errorf("the operand's partial values combine by %v, so those that stay unreduced cannot combine by %v", in.Reduction(), out.Reduction())
	}
	return nil
}

// axes checks the op's own lists of axes.
func (c change) axes(lists ...[]Axis) error {
	if err := c.mesh.verifyAxes(lists...); err != nil {
		return err
	}
	for _, axes := range lists {
		if err := verifyFree(c.op, axes); err != nil {
			return err
		}
	}
	return nil
}

func (c change) axisSet(axes []Axis) error {
	if err := c.axes(axes); err != nil {
		return err
	}
	return c.mesh.verifyOrder("the op's", axes)
}

func (c change) axesPerDim(lists [][]Axis) error {
	if len(lists) != c.out.Rank() {
		return fmt.Errorf("%d lists of axes are given for %d dimensions; write {} for a dimension that does not change", len(lists), c.out.Rank())
	}
	return c.axes(lists...)
}

// yields checks that dimension d of the result is split on want.
func (c change) yields(d int, want []Axis) error {
	if got := c.out.Axes(d); !slices.Equal(got, want) {
		return fmt.Errorf("the op leaves dimension %d split on %s, but out_sharding says %s", d, FormatAxes(want), FormatAxes(got))
	}
	return nil
}

// without returns what splits dimension d once its minor axes are taken off.
func (c change) without(d int, minor []Axis) ([]Axis, error) {
	rest, ok := c.mesh.CutSuffix(c.in.Axes(d), minor)
	if !ok {
		return nil, fmt.Errorf("dimension %d of the operand is split on %s, which does not end in %s; only the most minor axes can be taken off",
			d, FormatAxes(c.in.Axes(d)), FormatAxes(minor))
	}
	return rest, nil
}

func (c change) gathers(lists [][]Axis) error {
	if err := c.axesPerDim(lists); err != nil {
		return err
	}
	for d, axes := range lists {
		rest, err := c.without(d, axes)
		if err != nil {
			return err
		}
		if err := c.yields(d, rest); err != nil {
			return err
		}
	}
	return nil
}

func (c change) splits(lists [][]Axis) error {
	if err := c.axesPerDim(lists); err != nil {
		return err
	}
	for d, axes := range lists {
		want := c.in.Axes(d)
		if len(axes) > 0 {
			want = c.mesh.Merge(want, axes)
		}
		if err := c.yields(d, want); err != nil {
			return err
		}
	}
	return nil
}

func (c change) keepsDims() error {
	for d := range c.out.Rank() {
		if err := c.yields(d, c.in.Axes(d)); err != nil {
			return err
		}
	}
	return nil
}

// reduces checks the unreduced axes on either side of a reduction along axes.
func (c change) reduces(axes []Axis, by Reduction) error {
	if by != c.in.Reduction() && Overlap(axes, c.in.Unreduced()) {
		return fmt.Errorf("the operand's partial values combine by %v, not by %v; write %[1]v before the axes", c.in.Reduction(), by)
	}
	if Overlap(axes, c.out.Unreduced()) {
		return fmt.Errorf("the op reduces along %s, so out_sharding cannot keep %s unreduced", FormatAxes(axes), FormatAxes(c.out.Unreduced()))
	}
	if added := c.mesh.Subtract(c.out.Unreduced(), c.in.Unreduced()); len(added) > 0 {
		return fmt.Errorf("out_sharding is unreduced along %s, which the operand is not", FormatAxes(added))
	}
	return nil
}

// unreduces checks that the result is a partial sum along axes and the operand's unreduced axes.
func (c change) unreduces(axes []Axis) error {
	if want := c.mesh.Union(c.in.Unreduced(), axes); !slices.Equal(c.out.Unreduced(), want) {
		return fmt.Errorf("the op leaves %s unreduced, but out_sharding says %s", FormatAxes(want), FormatAxes(c.out.Unreduced()))
	}
	if c.out.Reduction() != Sum {
		return fmt.Errorf("the op makes partial sums, so out_sharding cannot say unreduced=%v", c.out.Reduction())
	}
	return nil
}

func verifyAllGather(c change) error { return c.gathers(AllGatherOp{c.op}.Axes()) }

func verifyAllSlice(c change) error { return c.splits(AllSliceOp{c.op}.Axes()) }

func verifyReduceScatter(c change) error {
	op := ReduceScatterOp{c.op}
	if err := c.splits(op.Axes()); err != nil {
		return err
	}
	return c.reduces(slices.Concat(op.Axes()...), op.Reduction())
}

func verifyAllReduce(c change) error {
	op := AllReduceOp{c.op}
	if err := c.axisSet(op.Axes()); err != nil {
		return err
	}
	if err := c.keepsDims(); err != nil {
		return err
	}
	if Overlap(op.Axes(), c.in.SplitAxes()) || Overlap(op.Axes(), c.in.Replicated()) {
		return fmt.Errorf("the operand holds no partial values along %s: its sharding, %v, uses those axes otherwise", FormatAxes(op.Axes()), c.in)
	}
	return c.reduces(op.Axes(), op.Reduction())
}

func verifyAllToAll(c change) error {
	moves := AllToAllOp{c.op}.Moves()
	if len(moves) == 0 {
		return errors.New("there is nothing to move; list at least one {axes}: from->to")
	}
	want := make([][]Axis, c.out.Rank())
	for d := range want {
		want[d] = c.in.Axes(d)
	}
	touched := make([]bool, len(want))
	for i, move := range moves {
		for _, d := range []int64{move.Src, move.Dst} {
			if d < 0 || d >= int64(len(want)) {
				return fmt.Errorf("a tensor of rank %d has no dimension %d", len(want), d)
			}
			if touched[d] {
				return fmt.Errorf("dimension %d appears twice; it can be the source or the target of one move", d)
			}
			touched[d] = true
		}
		if len(move.Axes) == 0 {
			return fmt.Errorf("no axes move from dimension %d; leave that move out", move.Src)
		}
		if i > 0 && move.Src < moves[i-1].Src {
			return errors.New("the moves must be sorted by source dimension")
		}
		if err := c.axes(move.Axes); err != nil {
			return err
		}
		rest, err := c.without(int(move.Src), move.Axes)
		if err != nil {
			return err
		}
		want[move.Src], want[move.Dst] = rest, c.mesh.Merge(want[move.Dst], move.Axes)
	}
	for d, axes := range want {
		if err := c.yields(d, axes); err != nil {
			return err
		}
	}
	return nil
}

func verifyCollectivePermute(c change) error {
	from, to := c.in.MeshRef(), c.out.MeshRef()
	if from != to && from.Inlined == nil && to.Inlined == nil && c.in.Mesh(c.op) == c.mesh {
		return fmt.Errorf("%v and %v are the same mesh; use one name for both", from, to)
	}
	for d := range c.out.Rank() {
		if before, after := c.mesh.Size(c.in.Axes(d)), c.mesh.Size(c.out.Axes(d)); before != after {
			return fmt.Errorf("dimension %d goes from %d shards to %d, but a permutation only moves whole tiles; use sdy.reshard", d, before, after)
		}
	}
	return nil
}

func verifyShardedToUnreduced(c change) error {
	lists := ShardedToUnreducedOp{c.op}.Axes()
	if err := c.gathers(lists); err != nil {
		return err
	}
	return c.unreduces(slices.Concat(lists...))
}

func verifyReplicatedToUnreduced(c change) error {
	axes := ReplicatedToUnreducedOp{c.op}.Axes()
	if len(axes) == 0 {
		return errors.New("list at least one axis to make unreduced")
	}
	if err := c.axisSet(axes); err != nil {
		return err
	}
	if err := c.keepsDims(); err != nil {
		return err
	}
	if Overlap(axes, c.in.SplitAxes()) || Overlap(axes, c.in.Unreduced()) {
		return fmt.Errorf("the operand is not replicated along %s: its sharding is %v", FormatAxes(axes), c.in)
	}
	return c.unreduces(axes)
}
