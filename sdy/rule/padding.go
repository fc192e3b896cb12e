package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
)

// paddable reports whether the sizes of a local op can be rounded up to whole tiles.
func (j job) paddable() bool {
	r := j.sig.Rule
	for t, l := range j.all {
		tensor := j.sig.Tensor(t)
		if r == nil || tensor == nil || l.Divides(tensor) {
			continue
		}
		for d, factors := range r.Dims(t) {
			if tensor.Dim(d)%l.Shards(d) != 0 && (len(factors) > 1 || !j.paddableAlong(factors[0], tensor)) {
				return false
			}
		}
	}
	return true
}

func (j job) paddableAlong(factor int, t *ir.TensorType) bool {
	switch f, r := j.sig.Rule.Factor(factor), j.sig.record; {
	case r.unpaddedOnes != nil && j.sig.Rule.DimOf(0, factor) < 0 && r.unpaddedOnes(j.op):
		return false
	case f.Local() && f.Kind == sdy.PassThrough:
		return true
	case f.Local():
		// Only its record says what an unknown op makes of padding.
		return halo.Plain(t.Elem()) && (!r.open || r.Neutral != nil)
	default:
		return r.paddable != nil && r.paddable(j.op)
	}
}

// A padding is an op whose tensors have been rounded up. Its signature has the real types.
type padding struct {
	job
	tiles *halo.Builder
	b     *ir.Builder
	// identity says that padding leaves the op nothing to do but fill.
	identity bool
}

// Pad returns the function that mends op once its tensors are rounded up to whole tiles: the
// sizes in its attributes, the bounds of its indices, and the padding of what it reduces.
// The function returns a value to replace op by, or none. Pad returns nil if op is not local once it is padded.
func (s *Signature) Pad(op ir.Op, layouts []*layout.Layout) func(*halo.Builder, *ir.Builder) ir.Value {
	u := padding{job: s.job(op, layouts)}
	if _, ok := u.prove(); !ok {
		return nil
	}
	u.identity = u.keepsTiles()
	return func(tiles *halo.Builder, b *ir.Builder) ir.Value {
		u.tiles, u.b = tiles, b
		if s.record.resize(b, op); s.record.pad != nil {
			return s.record.pad(u)
		}
		u.maskReduced(0)
		return ir.Value{}
	}
}

// real is the type of tensor t without padding.
func (u padding) real(t int) *ir.TensorType { return u.sig.Tensor(t) }

func (u padding) uneven(t, dim int) bool { return u.real(t).Dim(dim)%u.all[t].Shards(dim) != 0 }

// where returns a copy of list, which has an entry for each dimension of tensor t, with others for those that are padded.
func (u padding) where(list []int64, t int, entry func(dim int) int64) []int64 {
	list = slices.Clone(list)
	for d := range list {
		if u.uneven(t, d) {
			list[d] = entry(d)
		}
	}
	return list
}

// grown returns sizes in which those that span a dimension of operand i still do.
func (u padding) grown(sizes []int64, i int) []int64 {
	return u.where(sizes, i, func(d int) int64 {
		if sizes[d] == u.real(i).Dim(d) {
			return halo.ShapeOf(u.op.Operand(i))[d]
		}
		return sizes[d]
	})
}

// maskReduced gives the padding of what the op reduces a neutral value, by default the identity of its combiner, from operand first on.
func (u padding) maskReduced(first int) {
	by := u.sig.combiners(u.op)
	for i := first; i < len(u.in); i++ {
		for d, factors := range u.sig.Rule.Dims(i) {
			if u.uneven(i, d) && u.sig.Rule.Factor(factors[0]).Kind == sdy.Reduce {
				var neutral ir.Value
				if r, scalar := u.sig.record, u.real(i).WithShape(nil); r.Neutral != nil {
					neutral = r.neutral(u.b, u.op, i, scalar)
				} else {
					neutral = local.Identity(u.b, by[(i-first)%len(by)], scalar)
				}
				if u.b.Err() != nil {
					return
				}
				u.op.SetOperand(i, u.tiles.Mask(u.b, u.op.Operand(i), u.in[i], d, u.real(i).Dim(d), neutral))
			}
		}
	}
}
