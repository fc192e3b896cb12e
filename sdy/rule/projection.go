package rule

import (
	"slices"

	"github.com/shardwright/shardwright/sdy"
)

// A Projection holds the axes that split each factor of each tensor of an op.
// Axes of size 1 split nothing, and are left out. The zero Projection is ready for
// [Projection.Reset]. The lists that it returns must not be modified.
type Projection struct {
	rule  *Rule
	mesh  *sdy.Mesh
	cells []cell // by tensor, then factor
}

type cell struct{ axes, overflow []sdy.Axis }

// Project restates shardings on mesh, one for each tensor, by factor. They need
// not be those of any op. A nil or missing one splits nothing.
func (r *Rule) Project(mesh *sdy.Mesh, shardings []*sdy.Sharding) *Projection {
	p := new(Projection)
	p.Reset(r, mesh, shardings)
	return p
}

// Reset is [Rule.Project] into the storage of p.
func (p *Projection) Reset(r *Rule, mesh *sdy.Mesh, shardings []*sdy.Sharding) {
	n := len(r.tensors) * len(r.factors)
	p.rule, p.mesh, p.cells = r, mesh, slices.Grow(p.cells[:0], n)[:n]
	clear(p.cells)
	for t, s := range shardings[:min(len(shardings), len(r.tensors))] {
		for d := range min(s.Rank(), len(r.tensors[t])) {
			if axes := s.Axes(d); len(axes) > 0 {
				p.SetDim(t, d, axes)
			}
		}
	}
}

func (p *Projection) at(t, f int) *cell { return &p.cells[t*len(p.rule.factors)+f] }

// SetDim deals axes out among the factors of dimension d of tensor t, from major
// to minor, cutting an axis where a factor is full. The last factor takes all that
// is left, whether that divides it or not.
func (p *Projection) SetDim(t, d int, axes []sdy.Axis) {
	axes = p.mesh.WithoutSizeOne(axes)
	factors := p.rule.tensors[t][d]
	last := len(factors) - 1
	for _, f := range factors[:last] {
		size := p.rule.factors[f].Size
		taken := p.mesh.DividingPrefix(axes, size)
		if rest, _ := p.mesh.CutPrefix(axes, taken); p.mesh.Size(taken) == size {
			*p.at(t, f), axes = cell{axes: taken}, rest
		} else {
			*p.at(t, f), axes = cell{taken, rest}, nil
		}
	}
	*p.at(t, factors[last]) = cell{axes: axes}
}

// Axes lists the axes that split factor f of tensor t. It is empty if t lacks f.
func (p *Projection) Axes(t, f int) []sdy.Axis { return p.at(t, f).axes }

// Overflow lists the axes of tensor t that come after those of factor f and belong
// to no factor, because they do not divide what is left of f, which is not the
// last factor of its dimension.
func (p *Projection) Overflow(t, f int) []sdy.Axis { return p.at(t, f).overflow }

// SetAxes makes axes split factor f of tensor t, and drops its overflow. It does
// nothing if t lacks f.
func (p *Projection) SetAxes(t, f int, axes []sdy.Axis) {
	if p.rule.DimOf(t, f) >= 0 {
		*p.at(t, f) = cell{axes: axes}
	}
}

// Exact reports whether the tiles of tensor t are just those that its factors'
// axes describe. Only a dimension of several factors can fail: each must be
// divided evenly, and wholly if a later one is split.
func (p *Projection) Exact(t int) bool {
	for _, factors := range p.rule.tensors[t] {
		if len(factors) == 1 {
			continue
		}
		full := true
		for _, f := range factors {
			c, size := p.at(t, f), p.rule.factors[f].Size
			shards := p.mesh.Size(c.axes)
			if len(c.overflow) > 0 || shards == 0 || size%shards != 0 || !full && shards > 1 {
				return false
			}
			full = full && shards == size
		}
	}
	return true
}

// Dim is the inverse of SetDim: it returns the axes of dimension d of tensor t.
// A sharding cannot split a factor before the one ahead of it is used up, so the
// axes of such factors are left out; see [Projection.Exact].
func (p *Projection) Dim(t, d int) []sdy.Axis {
	factors := p.rule.tensors[t][d]
	if len(factors) == 1 {
		return p.Axes(t, factors[0])
	}
	var axes []sdy.Axis
	for _, f := range factors {
		c := p.at(t, f)
		axes = append(append(axes, c.axes...), c.overflow...)
		if len(c.overflow) > 0 || p.mesh.Size(c.axes) != p.rule.factors[f].Size {
			break
		}
	}
	return p.mesh.Merge(axes)
}

// Dims returns a new list of the axes of each dimension of tensor t, for [sdy.Closed].
func (p *Projection) Dims(t int) [][]sdy.Axis {
	dims := make([][]sdy.Axis, len(p.rule.tensors[t]))
	for d := range dims {
		dims[d] = p.Dim(t, d)
	}
	return dims
}
