package globaltolocal

import (
	"fmt"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/memo"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A tile is what each device holds of a value. Values of one type and layout share theirs.
type tile struct {
	*layout.Layout
	split bool
	// global and local are nil unless the value is a tensor.
	global, local *ir.TensorType
	localType     [1]ir.Type // set if it is split
}

func (t *tile) whole() bool { return t.Layout == nil }

// unreduced is what the sharding says is partial.
func (t *tile) unreduced() rule.Partial {
	return rule.Partial{Axes: t.Partial(), By: local.Combiner(t.Reduction())}
}

// serves reports whether the devices that need a value as other already hold that, given t.
func (t *tile) serves(other *tile) bool {
	return t.Layout == other.Layout || t.whole() && other.Single()
}

func (t *tile) String() string {
	if t.whole() {
		return "replicated"
	}
	return "sharded as " + t.Layout.String()
}

// A tileSet makes the tiles of one symbol table.
type tileSet struct {
	layouts *layout.Table
	known   memo.Map[*tile] // by the ids of type and sharding
	store   memo.Slab[tile]
}

func (set *tileSet) of(typ ir.Type, s *sdy.Sharding) (t *tile, err error) {
	key := [2]int32{int32(typ.ID()), -1}
	if s != nil {
		key[1] = int32(s.ID())
	}
	known, _ := set.known.At(key[:])
	if *known != nil {
		return *known, nil
	} else if t, err = set.newTile(typ, set.layouts.Of(s)); err == nil {
		*known = t
	}
	return t, err
}

func (set *tileSet) newTile(typ ir.Type, l *layout.Layout) (*tile, error) {
	t := set.store.New()
	t.Layout, t.split = l, l.Split()
	t.global, _ = typ.(*ir.TensorType)
	if t.local = t.global; !t.split && t.global == nil {
		return t, nil
	}
	tensor := t.global
	if tuple, ok := typ.(*ir.TupleType); ok && len(tuple.Elems()) == 1 {
		tensor, _ = tuple.Elems()[0].(*ir.TensorType)
	}
	if tensor == nil {
		return t, fmt.Errorf("a value of type %v cannot be split; remove its sharding", typ)
	} else if err := l.Holds(tensor); err != nil || !t.split {
		return t, err
	}
	for d, size := range tensor.Shape() {
		if shards := l.Shards(d); size%shards != 0 {
			return t, fmt.Errorf("dimension %d has size %d, which does not divide into the %d shards of %s; run --sdy-partition, which pads it", d, size, shards, names(l.Axes(d)))
		}
	}
	t.localType[0] = l.LocalType(typ)
	t.local, _ = t.localType[0].(*ir.TensorType)
	return t, nil
}

// names returns "x", "y" for a message.
func names(axes []sdy.Axis) string { return strings.Trim(sdy.FormatAxes(axes), "{}") }
