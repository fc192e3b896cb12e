package sdy

import (
	"cmp"
	"slices"
)

// An Axis names a mesh axis, or a part of one. Axis{Name: "x"} is the whole
// axis. The sub-axis "x":(p)s is the middle factor when an axis of size n is
// reshaped, major to minor, to [p, s, n/(p*s)].
//
// A whole axis is never spelled as a sub-axis, so equal axes compare equal
// with ==. [Mesh.SubAxis] keeps to that.
//
// Lists of axes are major to minor. No function of this package changes a list
// that it is given, and a list that it returns may share storage with one.
type Axis struct {
	Name          string
	PreSize, Size int64 // both 0 for a whole axis
}

// IsSub reports whether a is a proper part of a mesh axis.
func (a Axis) IsSub() bool { return a.Size != 0 }

// start is the product of the sizes that are major to a within its mesh axis.
func (a Axis) start() int64 { return max(a.PreSize, 1) }

// end is the pre-size of what follows the sub-axis a.
func (a Axis) end() int64 { return a.PreSize * a.Size }

// Overlaps reports whether a and b share a part.
func (a Axis) Overlaps(b Axis) bool {
	return a.Name == b.Name && (!a.IsSub() || !b.IsSub() || a.PreSize < b.end() && b.PreSize < a.end())
}

// Contains reports whether b is a, or a factor of it.
func (a Axis) Contains(b Axis) bool {
	return a.Name == b.Name && (!a.IsSub() || b.IsSub() && b.PreSize%a.PreSize == 0 && a.end()%b.end() == 0)
}

// PrefixOf reports whether a is b, or a major part of it.
func (a Axis) PrefixOf(b Axis) bool { return b.Contains(a) && a.start() == b.start() }

// canCoexist reports whether one factorization of the mesh expresses both a
// and b, overlapping or not. On an axis of size 6, (1)2 and (1)3 cannot
// coexist, and neither can (1)2 and (3)2.
func (a Axis) canCoexist(b Axis) bool {
	if a.Name != b.Name || !a.IsSub() || !b.IsSub() {
		return true
	}
	cuts := [...]int64{a.PreSize, a.end(), b.PreSize, b.end()}
	slices.Sort(cuts[:])
	return isDivisorChain(cuts[:])
}

// Conflicts reports whether one sharding cannot hold both a and b: they
// overlap, or cannot coexist.
func (a Axis) Conflicts(b Axis) bool { return a.Overlaps(b) || !a.canCoexist(b) }

// adjoins reports whether b is the sub-axis that directly follows a.
func (a Axis) adjoins(b Axis) bool {
	return a.IsSub() && b.IsSub() && a.Name == b.Name && a.end() == b.PreSize
}

func isDivisorChain(sorted []int64) bool {
	for i := 1; i < len(sorted); i++ {
		if sorted[i]%sorted[i-1] != 0 {
			return false
		}
	}
	return true
}

// Overlap reports whether an axis of a overlaps an axis of b.
func Overlap(a, b []Axis) bool {
	for _, x := range a {
		if slices.ContainsFunc(b, x.Overlaps) {
			return true
		}
	}
	return false
}

// HasPrefix reports whether axes starts with prefix. The last axis of prefix
// may be a major part of its counterpart.
func HasPrefix(axes, prefix []Axis) bool {
	last := len(prefix) - 1
	return last < 0 || last < len(axes) && slices.Equal(axes[:last], prefix[:last]) && prefix[last].PrefixOf(axes[last])
}

// CommonPrefix returns the greatest list that is a prefix of both a and b.
func CommonPrefix(a, b []Axis) []Axis {
	n := min(len(a), len(b))
	for i := range n {
		switch x, y := a[i], b[i]; {
		case x == y:
		case x.PrefixOf(y):
			return slices.Clip(a[:i+1])
		case y.PrefixOf(x):
			return slices.Clip(b[:i+1])
		case x.Name == y.Name && x.PreSize == y.PreSize && gcd(x.Size, y.Size) > 1:
			return append(slices.Clip(a[:i]), Axis{x.Name, x.PreSize, gcd(x.Size, y.Size)})
		default:
			return slices.Clip(a[:i])
		}
	}
	return slices.Clip(a[:n])
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// AxisSize returns the size of a, or 0 if a is a whole axis that m lacks.
func (m *Mesh) AxisSize(a Axis) int64 {
	if a.IsSub() {
		return a.Size
	}
	if i := m.AxisIndex(a.Name); i >= 0 {
		return m.axes[i].Size
	}
	return 0
}

// Size returns the product of the sizes of axes: the number of shards of a
// dimension that they split.
func (m *Mesh) Size(axes []Axis) int64 {
	size := int64(1)
	for _, a := range axes {
		size *= m.AxisSize(a)
	}
	return size
}

// end is the pre-size of what follows a, which may be a whole axis.
func (m *Mesh) end(a Axis) int64 { return a.start() * m.AxisSize(a) }

// SubAxis returns name:(preSize)size, or the whole axis if that is all of it.
func (m *Mesh) SubAxis(name string, preSize, size int64) Axis {
	if whole := (Axis{Name: name}); preSize == 1 && size == m.AxisSize(whole) {
		return whole
	}
	return Axis{name, preSize, size}
}

// Split cuts a into a major part of the given size and the rest. The size must
// be a divisor of a's, other than 1 and all of it.
func (m *Mesh) Split(a Axis, majorSize int64) (major, minor Axis) {
	return Axis{a.Name, a.start(), majorSize}, Axis{a.Name, a.start() * majorSize, m.AxisSize(a) / majorSize}
}

// Merge concatenates lists into a new one, joining each sub-axis with the next
// where that directly follows it in the mesh, as a valid sharding must.
func (m *Mesh) Merge(lists ...[]Axis) []Axis {
	n := 0
	for _, axes := range lists {
		n += len(axes)
	}
	if n == 0 {
		return nil
	}
	merged := make([]Axis, 0, n)
	for _, axes := range lists {
		for _, a := range axes {
			if last := len(merged) - 1; last >= 0 && merged[last].adjoins(a) {
				merged[last] = m.SubAxis(a.Name, merged[last].PreSize, merged[last].Size*a.Size)
			} else {
				merged = append(merged, a)
			}
		}
	}
	return merged
}

// Compare orders axes as the mesh does, and the parts of one axis major to minor.
func (m *Mesh) Compare(a, b Axis) int {
	if a.Name != b.Name {
		return cmp.Compare(m.AxisIndex(a.Name), m.AxisIndex(b.Name))
	}
	return cmp.Or(cmp.Compare(a.start(), b.start()), cmp.Compare(m.AxisSize(a), m.AxisSize(b)))
}

// Union returns the axes of all lists as a set: in mesh order, each part once,
// and merged. That is the form of replicated, unreduced and reduction axes, and
// two lists hold the same parts exactly when their unions are equal. The axes
// must be able to coexist.
func (m *Mesh) Union(lists ...[]Axis) []Axis {
	all := slices.Concat(lists...)
	slices.SortFunc(all, m.Compare)
	set := all[:0]
	for _, a := range all {
		last := len(set) - 1
		if last < 0 || set[last].Name != a.Name || m.end(set[last]) < a.start() {
			set = append(set, a)
			continue
		}
		start := set[last].start()
		set[last] = m.SubAxis(a.Name, start, max(m.end(set[last]), m.end(a))/start)
	}
	return set
}

// Subtract returns the parts of axes that overlap nothing in removed, in their
// order. An axis that cannot coexist with a removed one goes altogether.
func (m *Mesh) Subtract(axes, removed []Axis) []Axis {
	for _, r := range removed {
		if !slices.ContainsFunc(axes, r.Conflicts) {
			continue
		}
		var rest []Axis
		for _, a := range axes {
			switch {
			case !a.canCoexist(r):
			case !a.Overlaps(r):
				rest = append(rest, a)
			default:
				if a.start() < r.start() {
					rest = append(rest, Axis{a.Name, a.start(), r.start() / a.start()})
				}
				if end := m.end(r); end < m.end(a) {
					rest = append(rest, Axis{a.Name, end, m.end(a) / end})
				}
			}
		}
		axes = rest
	}
	return axes
}

// Complement returns the parts of the mesh that overlap nothing in axes, in mesh order.
func (m *Mesh) Complement(axes []Axis) []Axis {
	all := make([]Axis, len(m.axes))
	for i, a := range m.axes {
		all[i].Name = a.Name
	}
	return m.Subtract(all, axes)
}

// CutPrefix returns what follows prefix in axes, and whether [HasPrefix] holds.
func (m *Mesh) CutPrefix(axes, prefix []Axis) (rest []Axis, ok bool) {
	if !HasPrefix(axes, prefix) {
		return axes, false
	}
	n := len(prefix)
	if n == 0 || prefix[n-1] == axes[n-1] {
		return slices.Clip(axes[n:]), true
	}
	_, minor := m.Split(axes[n-1], prefix[n-1].Size)
	return append([]Axis{minor}, axes[n:]...), true
}

// CutSuffix returns what precedes suffix in axes, and whether axes ends with
// it. The first axis of suffix may be a minor part of its counterpart.
func (m *Mesh) CutSuffix(axes, suffix []Axis) (rest []Axis, ok bool) {
	if len(suffix) == 0 {
		return axes, true
	}
	n := len(axes) - len(suffix)
	if n < 0 || !slices.Equal(axes[n+1:], suffix[1:]) {
		return axes, false
	}
	a, first := axes[n], suffix[0]
	switch {
	case a == first:
		return slices.Clip(axes[:n]), true
	case a.Contains(first) && m.end(a) == m.end(first):
		major, _ := m.Split(a, first.start()/a.start())
		return append(slices.Clip(axes[:n]), major), true
	}
	return axes, false
}

// DividingPrefix returns the longest prefix of axes that splits size evenly. Its
// last axis may be a major part of its counterpart.
func (m *Mesh) DividingPrefix(axes []Axis, size int64) []Axis {
	for i, a := range axes {
		switch n := m.AxisSize(a); {
		case n > 0 && size%n == 0:
			size /= n
		case n > 0 && gcd(size, n) > 1:
			major, _ := m.Split(a, gcd(size, n))
			return append(axes[:i:i], major)
		default:
			return axes[:i:i]
		}
	}
	return axes
}

// Refine splits the axes of each list so that any two axes of the result are
// equal or disjoint; [Mesh.Merge] undoes it. It reports false if some of the
// axes cannot coexist.
func (m *Mesh) Refine(lists ...[]Axis) (atoms [][]Axis, ok bool) {
	cuts := map[string][]int64{}
	for _, axes := range lists {
		for _, a := range axes {
			if a.IsSub() {
				cuts[a.Name] = append(cuts[a.Name], a.PreSize, a.end())
			}
		}
	}
	for _, at := range cuts {
		if slices.Sort(at); !isDivisorChain(at) {
			return nil, false
		}
	}
	atoms = make([][]Axis, len(lists))
	for i, axes := range lists {
		for _, a := range axes {
			for _, at := range cuts[a.Name] {
				if a.start() < at && at < m.end(a) {
					var major Axis
					major, a = m.Split(a, at/a.start())
					atoms[i] = append(atoms[i], major)
				}
			}
			atoms[i] = append(atoms[i], a)
		}
	}
	return atoms, true
}

// WithoutSizeOne returns axes less those of size 1, which split nothing.
func (m *Mesh) WithoutSizeOne(axes []Axis) []Axis {
	trivial := func(a Axis) bool { return m.AxisSize(a) == 1 }
	if !slices.ContainsFunc(axes, trivial) {
		return axes
	}
	return m.Merge(slices.DeleteFunc(slices.Clone(axes), trivial))
}
