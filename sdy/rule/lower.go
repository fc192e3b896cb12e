package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/stablehlo"
)

// A lowering runs an op that is not local, as code on tiles that talks to other shards.
// Check cannot vouch for it, so it goes in a manual computation, where the interpreter can.
type lowering struct {
	method    Method // Halo by default
	transfers []pricing.Transfer
	partials  []Partial
	// flops corrects those of the op on its tiles.
	flops func(onTiles float64) float64
	// fill returns what the padding of operand i must hold. Without it, that is zero.
	fill func(b *ir.Builder, operands []ir.Value, i int) ir.Value
	// emit must not hold on to the op that it was planned for, as like ops share a plan.
	emit func(t halo.Tiles, op ir.Op, args []ir.Value) []ir.Value
}

// fillFrom fills operand i from the operand that lies distance after it, or else from the last.
func fillFrom(distance int) func(*ir.Builder, []ir.Value, int) ir.Value {
	return func(_ *ir.Builder, operands []ir.Value, i int) ir.Value {
		return operands[min(i+distance, len(operands)-1)]
	}
}

func (j job) lowering() *lowering {
	lower := j.sig.record.lower
	if j.sig.group != nil {
		lower = j.sig.group
	}
	if lower == nil {
		return nil
	}
	for i := range j.all {
		t, l := j.tensor(i)
		if t == nil || t.NumElements() <= 0 || len(l.Partial()) > 0 || l.Single() || l != nil && l.Mesh() != j.mesh || !halo.Plain(t.Elem()) {
			return nil
		}
	}
	return lower(j)
}

// alike reports whether the first n operands are split as every result is.
func (j job) alike(n int) bool {
	return !slices.ContainsFunc(slices.Concat(j.in[:n], j.out), func(l *layout.Layout) bool { return l != j.out[0] })
}

// tile is the shape of each device's part of the first result.
func (j job) tile() []int64 { return j.out[0].Tile(j.sig.Tensor(len(j.in)).Shape()) }

// halosOf returns the halos of operand i along each split dimension that windowOf
// has a window and a number of outputs for, and whether they are all possible.
func (j job) halosOf(i int, windowOf func(dim int) (w layout.Window, outputs int64, ok bool)) (list halo.List, ok bool) {
	t, l := j.tensor(i)
	for d := range t.Rank() {
		if l.Shards(d) == 1 {
			continue
		}
		if w, outputs, ok := windowOf(d); ok {
			h := halo.LineOf(t, l, d).Windows(w, outputs)
			if h == nil {
				return nil, false
			}
			list = append(list, h)
		}
	}
	return list, true
}

// exchanges lists the transfers of halos on operand i.
func (j job) exchanges(list halo.List, i int) []pricing.Transfer {
	t, l := j.tensor(i)
	return list.Transfers(l.Tile(t.Shape()), t.Elem(), j.mesh)
}

// proveWithout is Check on what is left once the given dimensions are whole.
func (j job) proveWithout(whole ...site) (*Proof, bool) {
	layouts := slices.Clone(j.all)
	for _, at := range whole {
		if l := layouts[at.tensor]; l != nil {
			layouts[at.tensor] = layout.TableOf(l).Make(j.mesh, halo.With(l.Dims(j.sig.Tensor(at.tensor).Rank()), at.dim, nil), nil, sdy.Sum)
		}
	}
	return j.sig.job(j.op, layouts).prove()
}

// Lower builds the manual computation that stands for op, or for the group that op
// leads, if the strategy is not [Local]. The operands have the strategy's layouts.
// It comes wrapped in the pads and slices that make its tensors divide, which padding makes free.
func (s *Strategy) Lower(tiles *halo.Builder, b *ir.Builder, op ir.Op, operands []ir.Value, results []*ir.TensorType) []ir.Value {
	n, captured, padded := len(operands), capturedBy(op), slices.Clone(operands)
	in, out := s.Layouts[:n:n], s.Layouts[n:]
	for i, v := range operands {
		if t, whole := v.Tensor(), in[i].Padded(v.Tensor()); whole != t {
			var fill ir.Value
			if s.lowering.fill != nil {
				fill = s.lowering.fill(b, operands, i)
			} else {
				fill = halo.Zero(b, t.Elem())
			}
			high := make([]int64, t.Rank())
			for d := range high {
				high[d] = whole.Dim(d) - t.Dim(d)
			}
			padded[i] = stablehlo.Pad(b, v, fill, halo.Filled(t.Rank(), 0), high, halo.Filled(t.Rank(), 0))
			sdy.SetSharding(padded[i], in[i].Sharding())
		}
	}
	types := make([]*ir.TensorType, len(results))
	for i, t := range results {
		types[i] = out[i].Padded(t)
	}
	in = append(in, make([]*layout.Layout, len(captured))...)
	values := tiles.OnTiles(b, append(padded, captured...), in, types, out, func(t halo.Tiles, args []ir.Value) []ir.Value {
		t.Outside = ir.Mapping{}
		for i, v := range captured {
			t.Outside[v] = args[n+i]
		}
		return s.lowering.emit(t, op, args[:n])
	})
	for i, v := range values {
		if t := results[i]; t != types[i] {
			values[i] = stablehlo.Slice(b, v, halo.Filled(t.Rank(), 0), t.Shape(), halo.Filled(t.Rank(), 1))
			sdy.SetSharding(values[i], out[i].Sharding())
		}
	}
	return values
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
