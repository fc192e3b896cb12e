package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/stablehlo"
)

// A Group is several ops of one block that are planned as one, because they can share
// an exchange of halos. All of its tensors but a scalar have one layout. There are two kinds.
//
// A ring is a concatenate of slices that go round one value: a roll, or a periodic border.
// One by one, each slice would travel to the first shards and from there to its place.
//
// Shifts are slices of one shape that lie close together in one value, which may be a
// pad for them alone, as those of a stencil do. One by one, each would fetch its own border.
type Group struct {
	// Ops are in the order of the block. The group stands in the place of the first.
	Ops               []ir.Op
	Operands, Results []ir.Value
	Signature         *Signature
}

// Groups returns the group of each op of block that is in one. A ring is left to its
// parts where it is expected, by layoutOf, to be split in shards that do not divide it.
func (t *Table) Groups(block ir.Block, layoutOf func(ir.Value) *layout.Layout) map[ir.Op]*Group {
	type bucket struct {
		source ir.Value
		result ir.Type
	}
	var groups map[ir.Op]*Group
	var order []bucket
	var buckets map[bucket][]stablehlo.SliceOp
	add := func(g *Group) {
		for i := 0; g != nil && i < len(g.Ops); i++ {
			groups[g.Ops[i]] = g
		}
	}
	for op := block.First(); op.Valid(); op = op.Next() {
		if slice, ok := ir.As[stablehlo.SliceOp](op); ok && allEqual(slice.Strides(), 1) && movable(op.Result(0)) {
			if groups == nil {
				groups, buckets = map[ir.Op]*Group{}, map[bucket][]stablehlo.SliceOp{}
			}
			key := bucket{slice.Input(), op.Result(0).Type()}
			if buckets[key] == nil {
				order = append(order, key)
			}
			buckets[key] = append(buckets[key], slice)
		} else if concat, ok := ir.As[stablehlo.ConcatenateOp](op); ok && groups != nil {
			add(t.ring(concat, layoutOf(op.Result(0))))
		}
	}
	for _, key := range order {
		if free := slices.DeleteFunc(buckets[key], func(s stablehlo.SliceOp) bool { return groups[s.Op] != nil }); len(free) > 0 {
			add(t.shifts(free))
		}
	}
	return groups
}

// movable reports whether v is a tensor that halos can carry, and that no single device is to hold.
func movable(v ir.Value) bool {
	t := v.Tensor()
	return t != nil && t.Static() && t.NumElements() > 0 && halo.Plain(t.Elem()) && !sdy.ShardingOf(v).Mesh(v.Block().Parent()).IsMaximal()
}

// newGroup gives g its signature, which key tells from others of its types. It moves
// elements along the dimensions that moved accepts.
func (t *Table) newGroup(g *Group, key []int64, moved func(d int) bool, lower func(job) *lowering) *Group {
	ids := []int32{-1, int32(len(g.Operands)), int32(len(g.Results)), int32(g.Operands[0].Type().ID()), int32(g.Results[0].Type().ID())}
	for _, n := range key {
		ids = append(ids, int32(n>>32), int32(n))
	}
	g.Signature = t.signatureOf(ids, func(s *Signature) *Rule {
		s.NumOperands, s.Storage, s.record, s.group = len(g.Operands), Viewed, &Record{storage: Viewed}, lower
		for _, v := range slices.Concat(g.Operands, g.Results) {
			s.Types = append(s.Types, v.Type())
		}
		t.builder.start(g.Ops[0], s.Types, s.NumOperands)
		t.builder.elementwiseBut(where(permuted(), moved))
		return t.builder.finish()
	})
	return g
}

// groupIsLocal reports whether each op of a group is, as the group moves nothing along a split dimension.
func (j job) groupIsLocal() bool {
	l := j.out[0]
	for d, factors := range j.sig.Rule.Dims(0) {
		if l.Shards(d) > 1 && !j.sig.Rule.Factor(factors[0]).Local() {
			return false
		}
	}
	return j.alike(1) && len(l.Partial()) == 0 && layout.MeshOf(j.in[1:]...) == nil
}

// An arc is an operand of a concatenate, as a part of a source along the joined dimension.
type arc struct {
	source ir.Value
	halo.Span
}

// arcOf looks through operand i of a concatenate if that is a slice for it alone.
func arcOf(concat stablehlo.ConcatenateOp, i int) arc {
	v, dim := concat.Operand(i), int(concat.Dimension())
	if slice, ok := ir.As[stablehlo.SliceOp](v.Def()); ok && v.HasOneUse() && v.Block() == concat.Block() && allEqual(slice.Strides(), 1) {
		if from := slice.Input().Tensor(); slices.Equal(halo.With(from.Shape(), dim, v.Tensor().Dim(dim)), v.Tensor().Shape()) {
			return arc{slice.Input(), halo.Span{Start: slice.StartIndices()[dim], End: slice.LimitIndices()[dim]}}
		}
	}
	return arc{v, halo.Span{End: v.Tensor().Dim(dim)}}
}

// ring returns the group of a concatenate that is expected to have layout l, or nil if it is no ring.
func (t *Table) ring(concat stablehlo.ConcatenateOp, l *layout.Layout) *Group {
	if !movable(concat.Result(0)) || concat.NumOperands() > halo.MaxRounds {
		return nil
	}
	dim, first, outputs := int(concat.Dimension()), arcOf(concat, 0), concat.Result(0).Tensor().Dim(int(concat.Dimension()))
	if !movable(first.source) || first.source.Tensor().Dim(dim)%l.Shards(dim) != 0 || len(l.Partial()) > 0 {
		return nil
	}
	g, size, next := &Group{Operands: []ir.Value{first.source}, Results: concat.Results()}, first.source.Tensor().Dim(dim), first.Start
	for i, v := range concat.Operands() {
		part := arcOf(concat, i)
		if part.source != first.source || part.Start%size != next%size {
			return nil
		}
		if next = part.End; v != part.source {
			g.Ops = append(g.Ops, v.Def())
		}
	}
	if len(g.Ops) == 0 || outputs > 2*size {
		return nil
	}
	slices.SortFunc(g.Ops, func(a, b ir.Op) int { return bit(b.IsBefore(a)) - bit(a.IsBefore(b)) })
	g.Ops = append(g.Ops, concat.Op)
	return t.newGroup(g, []int64{-1, int64(dim), first.Start}, among(int64(dim)), func(j job) *lowering {
		n := halo.LineOf(j.sig.Tensor(0), j.in[0], dim)
		if n.Ring = true; !j.alike(1) || n.Size%n.Shards != 0 {
			return nil
		}
		list := halo.List{n.Windows(layout.Shift(-first.Start), outputs)}
		if list[0] == nil {
			return nil
		}
		return &lowering{transfers: j.exchanges(list, 0), emit: func(t halo.Tiles, _ ir.Op, args []ir.Value) []ir.Value {
			return []ir.Value{list.Fetch(t, args[0], ir.Value{})}
		}}
	})
}

// shifts returns the group of slices that have one source and one shape, or nil if they gain nothing from one.
func (t *Table) shifts(members []stablehlo.SliceOp) *Group {
	source, shape := members[0].Input(), members[0].Result(0).Tensor().Shape()
	g, low := &Group{Operands: []ir.Value{source}}, make([]int64, len(shape))
	if pad, ok := ir.As[stablehlo.PadOp](source.Def()); ok && pad.Block() == members[0].Block() && allEqual(pad.InteriorPadding(), 0) && movable(pad.Input()) && hasUses(source, len(members)) {
		g.Ops, g.Operands, low = []ir.Op{pad.Op}, pad.Operands(), pad.EdgePaddingLow()
	}
	if len(g.Ops)+len(members) < 2 || !movable(source) {
		return nil
	}
	// starts has where each slice starts in the group's operand, and hull what they read together.
	starts, hull := make([][]int64, len(members)), make([]halo.Span, len(shape))
	for i, s := range members {
		g.Ops, g.Results = append(g.Ops, s.Op), append(g.Results, s.Result(0))
		for d, start := range s.StartIndices() {
			start -= low[d]
			if starts[i] = append(starts[i], start); i == 0 {
				hull[d] = halo.Span{Start: start, End: start}
			}
			hull[d] = halo.Span{Start: min(hull[d].Start, start), End: max(hull[d].End, start+shape[d])}
		}
	}
	in := g.Operands[0].Tensor().Shape()
	for d, all := range hull {
		if spread := all.Length() - shape[d]; spread > shape[d]/2 || all.Clip(halo.Span{End: in[d]}).Length() == 0 {
			return nil
		}
	}
	moved := func(d int) bool {
		return low[d] != 0 || in[d] != shape[d] || source.Tensor().Dim(d) != shape[d]
	}
	key := slices.Concat(slices.Concat(starts...), low, source.Tensor().Shape())
	return t.newGroup(g, key, moved, func(j job) *lowering { return lowerShifts(j, starts, hull) })
}

// hasUses reports whether v has just n uses.
func hasUses(v ir.Value, n int) bool {
	for range v.Uses() {
		if n--; n < 0 {
			break
		}
	}
	return n == 0
}

// lowerShifts fetches the hull of the slices once, and cuts each out of it.
func lowerShifts(j job, starts [][]int64, hull []halo.Span) *lowering {
	in, out, l, tile := j.sig.Tensor(0), j.sig.Tensor(len(j.in)), j.in[0], j.tile()
	list, ok := j.halosOf(0, func(d int) (layout.Window, int64, bool) {
		w := layout.Shift(-hull[d].Start)
		w.Size = hull[d].Length() - out.Dim(d) + 1
		return w, out.Dim(d), true
	})
	if !ok || !j.alike(1) || layout.MeshOf(j.in[1:]...) != nil {
		return nil
	}
	// What is whole is cut first and padded last, so that less travels.
	kept, sent := make([]halo.Span, len(hull)), l.Tile(in.Shape())
	for d := range kept {
		if kept[d] = (halo.Span{End: sent[d]}); l.Shards(d) == 1 {
			kept[d] = hull[d].Clip(kept[d])
		}
		sent[d] = kept[d].Length()
	}
	plan := &lowering{transfers: list.Transfers(sent, in.Elem(), j.mesh)}
	if len(j.in) > 1 {
		plan.fill = fillFrom(1)
	}
	plan.emit = func(t halo.Tiles, _ ir.Op, args []ir.Value) (results []ir.Value) {
		x, fill := args[0], append(args[:len(args):len(args)], ir.Value{})[1]
		for d, part := range kept {
			x = t.Cut(x, d, part.Start, part.End, 1)
		}
		x = list.Read(t, x, fill)
		for d, part := range kept {
			if l.Shards(d) == 1 {
				x = t.Pad(x, fill, d, part.Start-hull[d].Start, hull[d].End-part.End, 0)
			}
		}
		for _, start := range starts {
			first, last := make([]int64, len(start)), make([]int64, len(start))
			for d := range start {
				first[d], last[d] = start[d]-hull[d].Start, start[d]-hull[d].Start+tile[d]
			}
			results = append(results, stablehlo.Slice(t.B, x, first, last, halo.Filled(len(start), 1)))
		}
		return results
	}
	return plan
}
