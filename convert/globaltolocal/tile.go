package globaltolocal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A tile is what each device holds of a value. Values of one type and layout share theirs.
type tile struct {
	id int32
	// sharding has only what decides on a device's data, so no axis of size 1. It
	// and mesh are nil if every device holds all of the value.
	sharding *sdy.Sharding
	mesh     *sdy.Mesh
	split    bool
	// global and local are nil unless the value is a tensor.
	global, local *ir.TensorType
	changed       []ir.Type // the local type, if it differs
}

func (t *tile) whole() bool { return t.sharding == nil }

func (t *tile) axes(d int) []sdy.Axis { return t.sharding.Axes(d) }

func (t *tile) axesPerDim() [][]sdy.Axis {
	axes := make([][]sdy.Axis, t.global.Rank())
	for d := range axes {
		axes[d] = t.axes(d)
	}
	return axes
}

// unreduced is what the sharding says is partial.
func (t *tile) unreduced() rule.Partial {
	return rule.Partial{Axes: t.sharding.Unreduced(), By: local.Combiner(t.sharding.Reduction())}
}

// serves reports whether the devices that need a value as other already hold that, given t.
func (t *tile) serves(other *tile) bool {
	a, b := t.sharding, other.sharding
	return a == b || a == nil && other.mesh.IsMaximal() ||
		t.mesh == other.mesh && a.SameSplit(b) && slices.Equal(a.Unreduced(), b.Unreduced()) && a.Reduction() == b.Reduction()
}

func (t *tile) String() string {
	if t.whole() {
		return "replicated"
	}
	return "sharded as " + strings.TrimPrefix(t.sharding.String(), "#sdy.sharding")
}

// A tileSet makes the tiles of one symbol table, in which a mesh's name has one meaning.
type tileSet struct {
	table ir.Op
	known map[[2]int32]*tile // by the ids of type and sharding
}

func (set *tileSet) of(typ ir.Type, s *sdy.Sharding) (*tile, error) {
	key := [2]int32{int32(typ.ID()), -1}
	if s != nil {
		key[1] = int32(s.ID())
	}
	t := set.known[key]
	if t != nil {
		return t, nil
	}
	var err error
	mesh := s.Mesh(set.table)
	if essence := essence(set.table.Context(), s, mesh); essence != s {
		t, err = set.of(typ, essence)
	} else {
		t, err = newTile(set.table.Context(), typ, s, mesh)
		t.id = int32(len(set.known)) + 1
	}
	if err == nil {
		set.known[key] = t
	}
	return t, err
}

// essence returns s without all that does not change which data a device holds.
func essence(c *ir.Context, s *sdy.Sharding, mesh *sdy.Mesh) *sdy.Sharding {
	if mesh.IsEmpty() {
		return nil
	}
	spec := sdy.ShardingSpec{Mesh: s.MeshRef(), Unreduced: mesh.WithoutSizeOne(s.Unreduced()), Reduction: s.Reduction()}
	for d := range s.Rank() {
		spec.Dims = append(spec.Dims, sdy.Dim{Axes: mesh.WithoutSizeOne(s.Axes(d))})
	}
	if s = sdy.NewSharding(c, spec); s.IsReplicated() && !mesh.IsMaximal() {
		return nil
	}
	return s
}

func newTile(c *ir.Context, typ ir.Type, s *sdy.Sharding, mesh *sdy.Mesh) (*tile, error) {
	t := &tile{sharding: s, mesh: mesh, split: len(s.SplitAxes()) > 0}
	t.global, _ = typ.(*ir.TensorType)
	if t.local = t.global; !t.split {
		return t, nil
	}
	tensor := t.global
	if tuple, ok := typ.(*ir.TupleType); ok && len(tuple.Elems()) == 1 {
		tensor, _ = tuple.Elems()[0].(*ir.TensorType)
	}
	if tensor == nil {
		return t, fmt.Errorf("a value of type %v cannot be split; remove its sharding", typ)
	}
	quantized, _ := tensor.Elem().(*quant.UniformType)
	for d, size := range tensor.Shape() {
		axes := s.Axes(d)
		switch shards := mesh.Size(axes); {
		case shards == 1:
		case size == ir.Dynamic:
			return t, fmt.Errorf("dimension %d is split on %s, but its size is dynamic; give it a static size, or split another", d, names(axes))
		case size%shards != 0:
			return t, fmt.Errorf("dimension %d has size %d, which does not divide into the %d shards of %s; run --sdy-partition, which pads it", d, size, shards, names(axes))
		case quantized != nil && quantized.Params().PerAxis && quantized.Params().Axis == int64(d):
			return t, fmt.Errorf("dimension %d is split on %s, but has a scale for each index, so its tiles would differ in type; split another", d, names(axes))
		}
	}
	t.changed = []ir.Type{s.LocalType(c, mesh, typ)}
	t.local, _ = t.changed[0].(*ir.TensorType)
	return t, nil
}

// names returns "x", "y" for a message.
func names(axes []sdy.Axis) string { return strings.Trim(sdy.FormatAxes(axes), "{}") }
