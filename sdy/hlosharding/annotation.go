package hlosharding

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

type shardingKey struct {
	sharding *Sharding
	rank     int
}

// A converted is a sharding on the importer's mesh.
type converted struct {
	sharding *sdy.Sharding
	manual   []sdy.Axis
}

// annotation returns what op's mhlo.sharding says of result i, or nil.
func (im *importer) annotation(op ir.Op, i int) (*Sharding, error) {
	s := im.parsed[op.Attrs().Get(shardingAttr)]
	switch n := op.NumResults(); {
	case s == nil || s.kind != tuple || n == 1:
		return s, nil
	case n == 0 && len(s.leaves) == 0:
		return &Sharding{kind: unknown}, nil
	case len(s.leaves) != max(n, 1):
		return nil, op.Errorf("%s has %d elements, but the op has %d results", shardingAttr, len(s.leaves), n)
	}
	return s.leaves[i], nil
}

// convert expresses s for a value of type t, which is nil for an op without results.
// The sharding is nil if s leaves it to propagation.
func (im *importer) convert(s *Sharding, t ir.Type) (converted, error) {
	if s.kind == tuple && len(s.leaves) == 1 {
		s = s.leaves[0]
	}
	if tuple, ok := t.(*ir.TupleType); ok && len(tuple.Elems()) == 1 {
		t = tuple.Elems()[0]
	}
	key := shardingKey{sharding: s}
	switch t := t.(type) {
	case *ir.TensorType:
		if key.rank = t.Rank(); !t.Ranked() {
			return converted{}, errors.New("a tensor of unknown rank cannot have a sharding")
		}
	case *ir.TupleType:
		// A tuple takes one sharding without dimensions, so its elements must agree on one.
		if s.kind == tuple && len(s.leaves) > 0 && !slices.ContainsFunc(s.leaves, func(leaf *Sharding) bool { return leaf.String() != s.leaves[0].String() }) {
			s = s.leaves[0]
		}
		if s.kind == tuple && len(s.leaves) > 0 || s.rank() > 0 || s.kind != manual && s.kind != unknown && s.kind != tuple && !s.isReplicated() {
			return converted{}, errors.New("sdy cannot shard the elements of a tuple; pass them as separate values")
		}
		if s.kind == manual {
			return converted{manual: wholeAxes(im.mesh.Axes())}, nil
		}
		return converted{}, nil
	}
	if c, ok := im.converted[key]; ok {
		return c, nil
	}
	switch {
	case s.kind == tuple:
		return converted{}, fmt.Errorf("%v has %d elements, but describes one value", s, len(s.leaves))
	case s.link == "shard_like":
		return converted{}, errors.New("sdy has nothing like shard_like; use shard_as, or leave it out")
	case s.kind == unknown:
		return converted{}, nil
	}
	mesh, base := im.mesh, "mesh"
	if device, ok := s.onlyDevice(); ok {
		var err error
		if mesh, err = sdy.NewMesh(im.module.Context(), nil, []int64{device}); err != nil {
			return converted{}, err
		}
		base = "maximal_mesh_" + strconv.FormatInt(device, 10)
	}
	spec, manualAxes, err := s.ToSdy(mesh, key.rank)
	if err != nil {
		return converted{}, err
	}
	spec.Mesh = im.declare(mesh, base)
	c := converted{sdy.NewSharding(im.module.Context(), spec), manualAxes}
	im.converted[key] = c
	return c, nil
}

// declare returns a reference to mesh, which it adds to the module the first time.
func (im *importer) declare(mesh *sdy.Mesh, base string) sdy.MeshRef {
	if _, ok := im.meshNames[mesh]; !ok {
		im.meshNames[mesh] = im.module.FreshSymbolName(base)
		sdy.DefineMesh(ir.NewBuilder(ir.AtStart(im.module.Region(0).Entry()), im.module.Loc()), im.meshNames[mesh], mesh)
	}
	return sdy.MeshRef{Name: im.meshNames[mesh]}
}

// inScope converts s where the axes of scope are manual. The result is nil if there is nothing left to say.
func (im *importer) inScope(s *Sharding, t ir.Type, scope []sdy.Axis) (*sdy.Sharding, error) {
	c, err := im.convert(s, t)
	if err != nil {
		return nil, err
	}
	if err := im.checkScope(s, c, scope); err != nil {
		return nil, err
	}
	if _, maximal := s.onlyDevice(); !maximal && len(scope) > 0 && im.mesh.Size(scope) == im.mesh.NumDevices() {
		return nil, nil
	}
	return c.sharding, nil
}

// checkScope demands that s is manual on exactly the axes of scope, unless it splits nothing.
func (im *importer) checkScope(s *Sharding, c converted, scope []sdy.Axis) error {
	switch got, want := im.mesh.WithoutSizeOne(c.manual), im.mesh.WithoutSizeOne(scope); {
	case slices.Equal(got, want), len(got) == 0 && c.sharding.IsReplicated():
		return nil
	case len(want) == 0:
		return fmt.Errorf("%v is manual, but the value is not between @%s and @%s", s, entryTarget, exitTarget)
	default:
		return fmt.Errorf("%v has the manual axes %s, but the region around it has %s; use one manual subgroup throughout a region",
			s, sdy.FormatAxes(got), sdy.FormatAxes(want))
	}
}

// withUnspecifiedDims opens the dimensions of s, which may be nil, that the backend_config of a marker lists.
func withUnspecifiedDims(marker ir.Op, s *sdy.Sharding) (*sdy.Sharding, error) {
	if dict, ok := marker.Attr("backend_config").(*ir.DictAttr); ok && len(dict.Entries()) > 0 {
		return nil, marker.Errorf(`the backend_config of @%s must be a string such as "unspecified_dims=[0]"`, target(marker))
	}
	config := stringAttr(marker, "backend_config")
	if config == "" {
		return s, nil
	}
	rank, spec := 0, s.Spec()
	if t := marker.Result(0).Tensor(); t != nil {
		rank = t.Rank()
	}
	p, valid := &parser{text: config, rest: config}, true
	p.expect("unspecified_dims", "=", "[")
	p.list("]", func() {
		d := p.int()
		if valid = valid && d < int64(rank); d < int64(len(spec.Dims)) {
			spec.Dims[d].Open = true
		}
	})
	if p.skip(); p.err != nil || p.rest != "" || !valid {
		return nil, marker.Errorf("cannot read the backend_config %.200q of @%s; expected unspecified_dims=[...] with dimensions below %d", config, target(marker), rank)
	}
	if s == nil {
		return nil, nil
	}
	return sdy.NewSharding(marker.Context(), spec), nil
}
