package reshard

import (
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// A lowering runs an op that is not local, as code on tiles that talks to other shards.
type lowering struct {
	bytes float64 // that each device receives
	// partial are the axes along which the result is left a partial sum.
	partial []sdy.Axis
	// fill returns the operand that the padding of operand i must hold. Without it, that is zero.
	fill func(i int) int
	// emit must not hold on to the op that it was planned for, as like ops share a plan.
	emit func(t tiles, op ir.Op, args []ir.Value) []ir.Value
}

// lowering returns how to run a job that is not local, or nil.
func (p *Partitioner) lowering(j job) *lowering {
	var plan func(job) *lowering
	switch j.op.Name() {
	case stablehlo.SliceOp{}.OpName():
		plan = lowerSlice
	case stablehlo.PadOp{}.OpName():
		plan = lowerPad
	case stablehlo.ReverseOp{}.OpName():
		plan = lowerReverse
	case stablehlo.ConcatenateOp{}.OpName():
		plan = lowerConcatenate
	case stablehlo.ReduceWindowOp{}.OpName():
		plan = lowerReduceWindow
	case stablehlo.ConvolutionOp{}.OpName():
		plan = lowerConvolution
	case stablehlo.SelectAndScatterOp{}.OpName():
		plan = lowerSelectAndScatter
	case stablehlo.ReduceOp{}.OpName():
		return j.lowerable(lowerReduce)
	}
	if plan == nil || p.opts.NoHalos {
		return nil
	}
	return j.lowerable(plan)
}

// lowerable applies plan, unless j has a tensor that no lowering takes.
func (j job) lowerable(plan func(job) *lowering) *lowering {
	for i := range len(j.in) + len(j.out) {
		t, l := j.tensor(i)
		if t.NumElements() <= 0 || len(l.partial()) > 0 || !plain(t.Elem()) {
			return nil
		}
	}
	return plan(j)
}

// alike reports whether the first n operands are split as every result is.
func (j job) alike(n int) bool {
	return !slices.ContainsFunc(slices.Concat(j.in[:n], j.out), func(l *layout) bool { return l != j.out[0] })
}

// tile is the shape of each device's part of the first result.
func (j job) tile() []int64 { return j.out[0].tile(j.op.Result(0).Tensor().Shape()) }

type plannedHalo struct {
	op       ir.Op
	loc      ir.Loc
	lowering *lowering
	// ring says that the op joins slices of one value, which is the lowering's only operand.
	ring bool
}

// ResolvePermutations replaces the ops that need data from other shards by manual
// computations. It plans the module first, unless p has done so.
func (p *Partitioner) ResolvePermutations(ctx context.Context) error {
	if !p.planned {
		if err := p.InsertReshards(ctx); err != nil {
			return err
		}
	}
	for _, h := range p.halos {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := p.lower(h); err != nil {
			return err
		}
	}
	p.planned, p.halos = false, nil
	return nil
}

// lower wraps a lowering in the pads and slices that make its tensors divide. Pad makes those free.
func (p *Partitioner) lower(h plannedHalo) error {
	op, j := h.op, p.jobOf(h.op)
	b := ir.NewBuilder(ir.Before(op), h.loc)
	operands, captured := op.Operands(), capturedBy(op)
	if h.ring {
		defer eraseUnusedSlices(op.Operands())
		operands, j.in = []ir.Value{ringPart(op, 0).source}, []*layout{j.out[0]}
	}
	n := len(operands)
	for i, v := range operands {
		if t, padded := v.Tensor(), j.in[i].padded(v.Tensor()); padded != t {
			var fill ir.Value
			if h.lowering.fill != nil {
				fill = op.Operand(h.lowering.fill(i))
			} else {
				fill = zero(b, t.Elem())
			}
			high := make([]int64, t.Rank())
			for d := range high {
				high[d] = padded.Dim(d) - t.Dim(d)
			}
			operands[i] = stablehlo.Pad(b, v, fill, filled(t.Rank(), 0), high, filled(t.Rank(), 0))
			sdy.SetSharding(operands[i], j.in[i].sharding)
		}
	}
	types := make([]*ir.TensorType, op.NumResults())
	for i := range types {
		types[i] = j.out[i].padded(op.Result(i).Tensor())
	}
	in := append(j.in, make([]*layout, len(captured))...)
	results := p.onTiles(b, append(operands, captured...), in, types, j.out, func(t tiles, args []ir.Value) []ir.Value {
		t.outside = ir.Mapping{}
		for i, v := range captured {
			t.outside[v] = args[n+i]
		}
		return h.lowering.emit(t, op, args[:n])
	})
	for i, v := range results {
		if t := op.Result(i).Tensor(); t != types[i] {
			results[i] = stablehlo.Slice(b, v, filled(t.Rank(), 0), t.Shape(), filled(t.Rank(), 1))
			sdy.SetSharding(results[i], j.out[i].sharding)
		}
	}
	if err := b.Err(); err != nil {
		return err
	}
	op.ReplaceWith(results...)
	return nil
}

// capturedBy lists the values from outside op that its regions use. Planning has made them replicated.
func capturedBy(op ir.Op) []ir.Value {
	var captured []ir.Value
	for inner := range op.Walk() {
		for _, v := range inner.Operands() {
			if inner != op && !op.Contains(v.Block().Parent()) && !slices.Contains(captured, v) {
				captured = append(captured, v)
			}
		}
	}
	return captured
}
