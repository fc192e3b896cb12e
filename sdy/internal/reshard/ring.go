package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// A ring is a concatenate of slices that go round one value: a roll, or a periodic
// border. Planned one by one, each slice would travel to the first shards and from
// there to its place. Together they are one exchange.

// An arc is an operand of a concatenate, as a part of a source along the joined dimension.
type arc struct {
	source ir.Value
	span
}

// ringPart looks through operand i of a concatenate if that is a slice for it alone.
func ringPart(concat ir.Op, i int) arc {
	v, dim := concat.Operand(i), int(stablehlo.ConcatenateOp{Op: concat}.Dimension())
	if slice, ok := ir.As[stablehlo.SliceOp](v.Def()); ok && v.HasOneUse() && v.Block() == concat.Block() && slice.Strides()[dim] == 1 {
		if from := slice.Input().Tensor(); slices.Equal(with(from.Shape(), dim, v.Tensor().Dim(dim)), v.Tensor().Shape()) {
			return arc{slice.Input(), span{slice.StartIndices()[dim], slice.LimitIndices()[dim]}}
		}
	}
	return arc{v, span{0, v.Tensor().Dim(dim)}}
}

// ring plans op if it is a ring or one of its slices, and reports whether it is.
func (p *planner) ring(op ir.Op, hints []*layout) bool {
	concat := op
	if op.Name() == (stablehlo.SliceOp{}).OpName() && op.Result(0).HasOneUse() {
		concat = op.Result(0).FirstUse().Op
	}
	if concat.Name() != (stablehlo.ConcatenateOp{}).OpName() || p.opts.NoHalos {
		return false
	}
	h, known := p.rings[concat]
	if !known && concat != op {
		h = p.ringHalo(concat)
		p.rings[concat] = h
	}
	if h == nil || concat != op && ringPart(concat, op.Result(0).FirstUse().Index).source == op.Result(0) {
		return false
	}
	l, parts := p.ofValue(concat.Result(0)), 1
	if concat == op {
		parts = op.NumOperands()
		loc := p.locate(demand{ForHalo, op, 0}, p.original(ringPart(op, 0).source), l, l)
		p.halos = append(p.halos, plannedHalo{op, loc, &lowering{emit: func(t tiles, _ ir.Op, args []ir.Value) []ir.Value {
			return []ir.Value{h.fetch(t, args[0], ir.Value{})}
		}}, true})
	}
	for i := range parts {
		p.need(demand{ForOperand, op, i}, l)
	}
	p.define(op.Result(0), hints[0], l)
	sdy.SetSharding(op.Result(0), l.sharding)
	return true
}

// ringHalo returns the exchange for a concatenate that is a ring, on a value that is split as it is.
func (p *planner) ringHalo(concat ir.Op) *halo {
	out, l := concat.Result(0).Tensor(), p.ofValue(concat.Result(0))
	dim := int(stablehlo.ConcatenateOp{Op: concat}.Dimension())
	if out.NumElements() <= 0 || l.shards(dim) == 1 || len(l.partial()) > 0 || !plain(out.Elem()) {
		return nil
	}
	first := ringPart(concat, 0)
	if first.source.Tensor().NumElements() <= 0 || p.state(first.source).own != l {
		return nil
	}
	n, next := lineOf(first.source.Tensor(), l, dim), first.start
	for i := range concat.NumOperands() {
		part := ringPart(concat, i)
		if part.source != first.source || n.size%n.shards != 0 || part.start%n.size != next%n.size {
			return nil
		}
		next = part.end
	}
	n.ring = true
	return newHalo(n, l, dim, window{out.Dim(dim), 1, 1, -first.start, 1})
}

func eraseUnusedSlices(values []ir.Value) {
	for _, v := range values {
		if def := v.Def(); def.Valid() && def.Name() == (stablehlo.SliceOp{}).OpName() && !def.Used() {
			def.Erase()
		}
	}
}
