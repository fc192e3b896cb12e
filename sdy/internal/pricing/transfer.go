package pricing

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// A Transfer is one collective of a per-device program.
type Transfer struct {
	Kind Collective
	// Shape and Elem are the type of what each device contributes, and Bytes its size.
	Shape []int64
	Elem  ir.Type
	Bytes int64
	// The devices that differ only along Axes of Mesh exchange data. In a
	// permutation, Pairs has the source and target shards within each such group.
	Mesh  *sdy.Mesh
	Axes  []sdy.Axis
	Pairs [][2]int64
	// Listed, if set, has the groups or pairs of devices instead.
	Listed [][]int64
}

// Along returns the transfer of a tile among the devices along axes.
func Along(kind Collective, shape []int64, elem ir.Type, mesh *sdy.Mesh, axes []sdy.Axis) Transfer {
	return Transfer{Kind: kind, Shape: shape, Elem: elem, Bytes: Bytes(shape, elem), Mesh: mesh, Axes: axes}
}

// Groups lists the devices that exchange data with each other, or the source and target pairs of a permutation.
func (t Transfer) Groups() [][]int64 {
	if t.Listed != nil {
		return t.Listed
	}
	groups := t.Mesh.Groups(t.Axes)
	if t.Pairs == nil {
		return groups
	}
	var pairs [][]int64
	for _, group := range groups {
		for _, pair := range t.Pairs {
			pairs = append(pairs, []int64{group[pair[0]], group[pair[1]]})
		}
	}
	return pairs
}

// Received returns the bytes that the busiest device receives, and that all do together.
func (t Transfer) Received() (most, all float64) {
	add := func(size, groups int64) {
		receivers := size
		switch {
		case t.Kind.Pairwise():
			receivers = 1
		case t.Kind == CollectiveBroadcast || t.Kind == CollectiveReduce:
			receivers--
		}
		if each := t.Kind.received(t.Bytes, size); groups > 0 {
			most, all = max(most, each), all+each*float64(receivers*groups)
		}
	}
	for _, group := range t.Listed {
		if !t.Kind.Pairwise() || group[0] != group[1] {
			add(int64(len(group)), 1)
		}
	}
	if t.Listed == nil {
		size := t.Mesh.Size(t.Axes)
		groups := t.Mesh.NumDevices() / size
		if t.Kind == CollectivePermute && t.Pairs == nil {
			groups *= size
		} else if t.Kind == CollectivePermute {
			groups *= int64(len(slices.DeleteFunc(slices.Clone(t.Pairs), func(p [2]int64) bool { return p[0] == p[1] })))
		}
		add(size, groups)
	}
	return most, all
}
