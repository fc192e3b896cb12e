package route

import (
	"math/bits"
	"slices"

	"github.com/shardwright/shardwright/dialect/memo"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
)

// An atom is a sub-axis of prime size. It is named by its place in a basis.
type atom uint8

// maxAtoms is the most prime factors that a count of up to [sdy.MaxDevices] has.
const maxAtoms = 20

// A set has a bit for each of its atoms.
type set uint32

func (s set) has(a atom) bool { return s>>a&1 != 0 }

func (s set) len() int { return bits.OnesCount32(uint32(s)) }

// A list has distinct atoms, from major to minor. Those past its end are 0, so == compares lists.
type list struct {
	set
	at [maxAtoms]atom
}

func (l *list) atoms() []atom { return l.at[:l.len()] }

func (l *list) push(atoms ...atom) {
	for _, a := range atoms {
		l.at[l.len()] = a
		l.set |= 1 << a
	}
}

// cut keeps the first n atoms of l, and returns the others.
func (l *list) cut(n int) (rest list) {
	rest.push(l.atoms()[n:]...)
	clear(l.atoms()[n:])
	l.set &^= rest.set
	return rest
}

// endingWith returns l with those of its atoms that are in minor moved to the end.
func (l *list) endingWith(minor set) (reordered list) {
	for _, among := range [...]set{^minor, minor} {
		for _, a := range l.atoms() {
			if among.has(a) {
				reordered.push(a)
			}
		}
	}
	return reordered
}

func unionOf(lists []list) (all set) {
	for i := range lists {
		all |= lists[i].set
	}
	return all
}

// A basis cuts a mesh into atoms, in the order of the mesh. A mesh has several if an axis has unlike prime factors.
type basis struct {
	mesh  *sdy.Mesh
	axes  []sdy.Axis
	sizes []int64
	like  []set          // for each atom, those of its size
	rates memo.Map[rate] // by stepKind
}

// basisOf returns a basis whose atoms make up the axes of both layouts, or nil if there is none.
func (r *Router) basisOf(a, b *layout.Layout) *basis {
	mesh := layout.MeshOf(a, b)
	lists, ok := mesh.Refine(mesh.WithoutSizeOne(mesh.Complement(nil)), a.SplitAxes(), a.Partial(), b.SplitAxes(), b.Partial())
	if !ok {
		return nil
	}
	var axes []sdy.Axis
	for _, axis := range lists[0] {
		axes = appendPrimeParts(axes, mesh, axis)
	}
	for _, known := range r.bases[mesh] {
		if slices.Equal(known.axes, axes) {
			return known
		}
	}
	fresh := &basis{mesh: mesh, axes: axes, like: make([]set, len(axes))}
	for i, axis := range axes {
		fresh.sizes = append(fresh.sizes, mesh.AxisSize(axis))
		for j, other := range axes {
			if mesh.AxisSize(other) == fresh.sizes[i] {
				fresh.like[i] |= 1 << j
			}
		}
	}
	r.bases[mesh] = append(r.bases[mesh], fresh)
	return fresh
}

func appendPrimeParts(parts []sdy.Axis, mesh *sdy.Mesh, a sdy.Axis) []sdy.Axis {
	for p := int64(2); p*p <= mesh.AxisSize(a); {
		if mesh.AxisSize(a)%p != 0 {
			p++
			continue
		}
		var major sdy.Axis
		major, a = mesh.Split(a, p)
		parts = append(parts, major)
	}
	return append(parts, a)
}

// size multiplies those of the atoms.
func (b *basis) size(s set) int64 {
	size := int64(1)
	for ; s != 0; s &= s - 1 {
		size *= b.sizes[bits.TrailingZeros32(uint32(s))]
	}
	return size
}

// count says how many atoms of s have the size of like.
func (b *basis) count(s set, like atom) int { return (s & b.like[like]).len() }

// spell returns the axes that l makes up.
func (b *basis) spell(l list) []sdy.Axis {
	var room [maxAtoms]sdy.Axis
	for i, a := range l.atoms() {
		room[i] = b.axes[a]
	}
	return b.mesh.Merge(room[:l.len()])
}

func (b *basis) spellEach(lists []list) [][]sdy.Axis {
	axes := make([][]sdy.Axis, len(lists))
	for d := range lists {
		axes[d] = b.spell(lists[d])
	}
	return axes
}

// spellSet returns the axes of s as [sdy.Mesh.Union] would.
func (b *basis) spellSet(s set) []sdy.Axis {
	var l list
	for ; s != 0; s &= s - 1 {
		l.push(atom(bits.TrailingZeros32(uint32(s))))
	}
	return b.spell(l)
}

// A placement is a layout in the atoms of a basis.
type placement struct {
	*basis
	dims    []list
	partial set
}

// place reports whether the atoms of b make up the axes of l.
func (b *basis) place(l *layout.Layout, rank int) (p placement, ok bool) {
	ok = true
	read := func(axes []sdy.Axis) (atoms list) {
		for _, axis := range axes {
			for i, part := range b.axes {
				if axis.Contains(part) {
					atoms.push(atom(i))
				}
			}
		}
		ok = ok && b.size(atoms.set) == b.mesh.Size(axes)
		return atoms
	}
	p = placement{b, make([]list, rank), read(l.Partial()).set}
	for d := range p.dims {
		p.dims[d] = read(l.Axes(d))
	}
	return p, ok
}

// placeBoth returns two layouts in one basis, if there is one.
func (r *Router) placeBoth(from, to *layout.Layout, rank int) (a, b placement, ok bool) {
	a, b = r.placeAlone(from, rank), r.placeAlone(to, rank)
	if from == nil || to == nil || a.basis == b.basis {
		if a.basis == nil {
			a.basis = b.basis
		}
		return a, b, true
	}
	common := r.basisOf(from, to)
	if common == nil {
		return a, b, false
	}
	a, _ = common.place(from, rank)
	b, _ = common.place(to, rank)
	return a, b, true
}

// placeAlone returns l in the first basis of its mesh that suits it. The nil layout has no basis, and no dimensions.
func (r *Router) placeAlone(l *layout.Layout, rank int) placement {
	if l.ID() >= len(r.placements) {
		r.placements = append(r.placements, make([]placement, l.ID()+1)...)
	}
	p := &r.placements[l.ID()]
	if l == nil || p.basis != nil && len(p.dims) == rank {
		return *p
	}
	for _, b := range r.bases[l.Mesh()] {
		if placed, ok := b.place(l, rank); ok {
			*p = placed
			return *p
		}
	}
	*p, _ = r.basisOf(l, nil).place(l, rank)
	return *p
}
