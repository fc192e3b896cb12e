package rule

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has the records of dynamic_slice and dynamic_update_slice.

func dynamicSliceRecords(all records) {
	all.hlo("dynamic_slice", Record{
		build: dynamicSlice, check: checkDynamicSlice, linear: moves(0, 1), retie: untieSliced, storage: Viewed,
		paddable: always, pad: func(u padding) ir.Value { return u.clampStarts(1, u.real(len(u.in))) },
		Resize: func(op ir.Op) { stablehlo.DynamicSliceOp{Op: op}.SetSliceSizes(halo.ShapeOf(op.Result(0))) },
	})
	all.hlo("dynamic_update_slice", Record{
		build: dynamicUpdateSlice, check: checkDynamicUpdateSlice, linear: moves(0, 2), lower: lowerUpdate, retie: tieUpdate,
		paddable: always, pad: func(u padding) ir.Value { return u.clampStarts(2, u.real(1)) },
		storage: Updated, touches: func(ir.Op) int { return 1 },
		variant: func(op ir.Op, key []int32) []int32 {
			for _, start := range constantStarts(op) {
				key = append(key, -1, int32(start>>32), int32(start))
			}
			return key
		},
	})
}

func dynamicSlice(b *builder) { b.elementwiseBut(where(whole().placed().block(), b.resized)) }

func dynamicUpdateSlice(b *builder) {
	window := whole().placed()
	if constantStarts(b.op) != nil {
		window = window.printedAs(sdy.PassThrough)
	}
	for d, size := range b.shapes[0] {
		if b.shapes[1][d] == size { // the index is clamped to 0
			b.tie(free(), b.all(d)...)
			continue
		}
		b.tie(free().placed(), site{0, d}, site{b.result, d})
		b.tie(window, site{1, d})
	}
}

// constantStarts returns where an update lands, once clamped, or nil unless its starts are constants.
func constantStarts(op ir.Op) (starts []int64) {
	whole, part := op.Operand(0).Tensor(), op.Operand(1).Tensor()
	for d := range op.NumOperands() - 2 {
		value := literalOf(op.Operand(2 + d))
		if value == nil || !whole.Static() || !part.Static() {
			return nil
		}
		elem, ok := value.Type().Elem().(*ir.IntType)
		if !ok || value.Type() != op.Operand(2+d).Tensor() {
			return nil
		}
		start := value.Int(0)
		if start < 0 && elem.Unsigned() {
			start = math.MaxInt64
		}
		starts = append(starts, min(max(start, 0), whole.Dim(d)-part.Dim(d)))
	}
	return starts
}

// checkDynamicSlice treats a split dimension that is cut short as reduced: each
// device yields what it holds of the slice, and zeros for the rest.
func checkDynamicSlice(c *checker) error {
	result := c.result(0)
	for d, axes := range c.axes[0] {
		var err error
		switch {
		case c.size(result, d) == c.size(0, d):
			_, err = c.take(site{0, d}, site{result, d})
		case len(c.axes[result][d]) > 0:
			err = c.refuse(result, d, "which shard of the operand it comes from is known only at run time")
		case len(axes) > 0:
			c.axes[0][d], c.cuts, err = nil, append(c.cuts, d), c.reduce(site{0, d}, axes)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkDynamicUpdateSlice lets each device write its part of an update that it holds whole.
func checkDynamicUpdateSlice(c *checker) error {
	const update = 1
	for d := range c.axes[0] {
		dims := []site{{0, d}, {c.result(0), d}}
		if len(c.axes[update][d]) > 0 {
			if c.size(update, d) != c.size(0, d) {
				return c.refuse(update, d, "which shard it lands in is known only at run time")
			}
			dims = append(dims, site{update, d})
		} else if elem := c.value(0).Tensor().Elem(); len(c.axes[0][d]) > 0 && !c.hasIdentity(local.Sum, elem) {
			return c.refuse(0, d, "%v has no zero to pad the update with", elem)
		} else if len(c.axes[0][d]) > 0 {
			c.cuts = append(c.cuts, d)
		}
		if _, err := c.take(dims...); err != nil {
			return err
		}
	}
	return nil
}

// untieSliced leaves whole the dimensions that a dynamic_slice cuts short, whatever splits its operand.
func untieSliced(op ir.Op, t *ties) {
	for d, size := range op.Result(0).Tensor().Shape() {
		if size != op.Operand(0).Tensor().Dim(d) {
			t.tensors[op.NumOperands()][d] = t.fresh(size, sdy.NeedReplication)
		}
	}
}

// tieUpdate also lets an update at constant starts be split as its operand is.
func tieUpdate(op ir.Op, t *ties) {
	if t.also = constantStarts(op) != nil; t.also {
		t.tensors[1] = t.tensors[0]
		return
	}
	for d, factors := range t.tensors[1] {
		if !slices.Equal(factors, t.tensors[0][d]) {
			t.factors[factors[0]].Kind = sdy.NeedReplication
		}
	}
}

// lowerUpdate shifts an update at constant starts to the shards that it lands in.
func lowerUpdate(j job) *lowering {
	starts, whole, part, l := constantStarts(j.op), j.sig.Tensor(0), j.sig.Tensor(1), j.out[0]
	if starts == nil || !j.alike(2) {
		return nil
	}
	list, ok := j.halosOf(1, func(d int) (layout.Window, int64, bool) {
		return layout.Shift(starts[d]), whole.Dim(d), whole.Dim(d) != part.Dim(d)
	})
	if !ok {
		return nil
	}
	return &lowering{transfers: j.exchanges(list, 1), emit: func(t halo.Tiles, _ ir.Op, args []ir.Value) []ir.Value {
		update := list.Fetch(t, args[1], ir.Value{})
		box, old, at := halo.ShapeOf(update), args[0], make([]ir.Value, len(starts))
		for d, start := range starts {
			if l.Shards(d) > 1 {
				start = 0
			}
			old, at[d] = t.Cut(old, d, start, start+box[d], 1), local.Int(t.B, start)
		}
		for _, h := range list {
			bound := func(index int64) ir.Value { return t.Offset(h.Axes, -box[h.Dim], index) }
			inside := local.Within(t.B, box, h.Dim, bound(starts[h.Dim]), bound(starts[h.Dim]+part.Dim(h.Dim)))
			update = stablehlo.Select(t.B, inside, update, old)
		}
		return []ir.Value{stablehlo.DynamicUpdateSlice(t.B, args[0], update, at...)}
	}}
}

// clampStarts keeps a window of the given type, whose starts are the operands from first on, off the padding of operand 0.
func (u padding) clampStarts(first int, window *ir.TensorType) (none ir.Value) {
	if u.real(0) == u.op.Operand(0).Tensor() {
		return none
	}
	for d, size := range u.real(0).Shape() {
		start := local.Widen(u.b, u.op.Operand(first+d))
		if u.uneven(0, d) {
			start = stablehlo.Min(u.b, start, local.Int(u.b, size-window.Dim(d)))
		}
		u.op.SetOperand(first+d, start)
	}
	return none
}
