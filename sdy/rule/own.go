package rule

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
)

// This file checks and lowers the ops of an embedder's records.

// Adapt calls Resize and Localize on an op whose types have become those of tiles. A failure is recorded in b.
func (r *Record) Adapt(b *ir.Builder, op ir.Op, offset func(tensor, dim int) ir.Value) {
	if r.resize(b, op); r.Localize == nil {
		return
	}
	defer blame(b, op, "Localize")
	values := append(op.Operands(), op.Results()...)
	r.Localize(b, op, func(tensor, dim int) ir.Value {
		if tensor < 0 || tensor >= len(values) || dim < 0 || dim >= len(halo.ShapeOf(values[tensor])) {
			b.Fail(wrongRecord(op, "Localize asks for dimension %d of tensor %d, which the op does not have", dim, tensor))
			return local.Int(b, 0)
		}
		return offset(tensor, dim)
	})
}

func (r *Record) resize(b *ir.Builder, op ir.Op) {
	if r.Resize != nil {
		defer blame(b, op, "Resize")
		r.Resize(op)
	}
}

func (r *Record) setWindow(b *ir.Builder, op ir.Op, dim int, w layout.Window) {
	defer blame(b, op, "SetWindow")
	r.SetWindow(op, dim, w)
	if now, _ := r.window(op, dim); now != w {
		b.Fail(wrongRecord(op, "SetWindow was given %v, but Window then returns %v", w, now))
	}
}

// neutral builds the scalar of the given type that masks the padding of an operand.
func (r *Record) neutral(b *ir.Builder, op ir.Op, operand int, scalar *ir.TensorType) ir.Value {
	defer blame(b, op, "Neutral")
	v := r.Neutral(b, op, operand)
	if !v.Valid() || v.Tensor() != scalar {
		b.Fail(wrongRecord(op, "Neutral must return a %v for operand %d", scalar, operand))
	}
	return v
}

// blame, when it is deferred, records in b the panic of a function that [Table.Verify] cannot try, as it changes op.
func blame(b *ir.Builder, op ir.Op, field string) {
	if cause := recover(); cause != nil {
		b.Fail(wrongRecord(op, "%s panics: %v", field, cause))
	}
}

// window is Window with its defaults filled in.
func (r *Record) window(op ir.Op, dim int) (layout.Window, bool) {
	w, ok := r.Window(op, dim)
	w.Stride, w.Dilation, w.BaseDilation = cmp.Or(w.Stride, 1), cmp.Or(w.Dilation, 1), cmp.Or(w.BaseDilation, 1)
	return w, ok
}

func (r *Record) checkWindows(c *checker) error {
	for d := 0; c.sig.Rule != nil && d < len(c.axes[0]); d++ {
		if w, ok := r.window(c.op, d); ok {
			if err := c.slide(w, site{0, d}, site{c.result(0), d}); err != nil {
				return err
			}
		}
	}
	return nil
}

// lowerWindows spells out the padding of a windowed op in its halos.
func (r *Record) lowerWindows(j job) *lowering {
	if j.sig.Rule == nil || len(j.out) != 1 {
		return nil
	}
	var slid []site
	windows, alike, out := map[int]layout.Window{}, true, j.sig.Tensor(len(j.in))
	list, ok := j.halosOf(0, func(d int) (layout.Window, int64, bool) {
		w, ok := r.window(j.op, d)
		if !ok {
			return w, 0, false
		}
		slid, alike = append(slid, site{0, d}, site{len(j.in), d}), alike && slices.Equal(j.in[0].Axes(d), j.out[0].Axes(d))
		windows[d] = w
		return w, out.Dim(d), true
	})
	proof, rest := j.proveWithout(slid...)
	if !ok || !alike || !rest {
		return nil
	}
	for i, l := range j.in {
		if len(proof.Partials) > 0 && !l.Divides(j.sig.Tensor(i)) {
			return nil // padding holds what windows read, which need not be neutral
		}
	}
	plan, shape, fill := &lowering{transfers: j.exchanges(list, 0), partials: proof.Partials}, j.tile(), -1
	if r.Fill != nil {
		fill = r.Fill(j.op)
	}
	plan.fill = func(b *ir.Builder, operands []ir.Value, i int) ir.Value {
		if i > 0 || fill < 0 {
			return halo.Zero(b, operands[i].Tensor().Elem())
		}
		return operands[fill]
	}
	plan.emit = func(t halo.Tiles, op ir.Op, args []ir.Value) []ir.Value {
		args[0] = list.Read(t, args[0], plan.fill(t.B, args, 0))
		copied := t.Clone(op, args, shape)
		for _, h := range list {
			w := windows[h.Dim]
			w.Low, w.High, w.BaseDilation = 0, 0, 1
			r.setWindow(t.B, copied, h.Dim, w)
		}
		after := t.B.At
		t.B.At = ir.Before(copied)
		r.Adapt(t.B, copied, func(tensor, dim int) ir.Value {
			if w, ok := windows[dim]; ok && tensor == 0 {
				return t.Offset(j.in[0].Axes(dim), shape[dim]*w.Stride, -w.Low)
			}
			whole, l := j.tensor(tensor)
			return t.Offset(l.Axes(dim), l.Tile(whole.Shape())[dim], 0)
		})
		t.B.At = after
		return copied.Results()
	}
	return plan
}
