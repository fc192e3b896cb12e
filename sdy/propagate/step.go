package propagate

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/memo"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A stepper carries axes through one node. A step depends only on the form of the rule, the
// mode and the shardings, all of them interned, so like ops share the work.
type stepper struct {
	module *ir.Module
	meshes table[*sdy.Mesh] // by sharding
	known  memo.Map[[]*sdy.Sharding]
	key    []int32 // scratch

	// What follows describes the step being worked out.
	rule       *rule.Rule
	spec       sdy.RuleSpec
	mesh       *sdy.Mesh
	before     []*sdy.Sharding // by tensor
	projection rule.Projection
}

func (st *stepper) meshOf(s *sdy.Sharding) *sdy.Mesh {
	mesh := st.meshes.get(s.ID())
	if mesh == nil {
		mesh = s.Mesh(st.module.Op())
		st.meshes.set(s.ID(), mesh)
	}
	return mesh
}

func idOf(s *sdy.Sharding) int32 {
	if s == nil {
		return 0
	}
	return int32(s.ID()) + 1
}

// step returns the new sharding of each of a node's slots, with nil for those that
// stay, or no list if all do.
func (st *stepper) step(f *form, m mode, slots []slot, shardings []*sdy.Sharding) []*sdy.Sharding {
	key, given := append(st.key[:0], f.id, int32(m)), int32(0)
	for _, at := range slots {
		id := idOf(shardings[at])
		key, given = append(key, id), given|id
	}
	if st.key = key; given == 0 {
		return nil
	}
	after, isNew := st.known.At(key)
	if isNew {
		st.rule, st.spec, st.before = f.Rule, f.Spec(), st.before[:0]
		for _, at := range slots {
			st.before = append(st.before, shardings[at])
		}
		*after = st.workOut(m)
	}
	return *after
}

func (st *stepper) workOut(m mode) (after []*sdy.Sharding) {
	ref, ok := st.commonMesh()
	if !ok {
		return nil
	}
	st.projection.Reset(st.rule, st.mesh, st.before)
	offers := st.offers(m)
	// Results go first, as an elementwise op offers its operands only what they took.
	n, operands := st.rule.NumTensors(), st.rule.NumOperands()
	for i := range n {
		t, grown := (operands+i)%n, false
		for _, o := range offers {
			axes := o.axes
			if m&elementwise != 0 && t < operands {
				axes = sdy.CommonPrefix(axes, st.projection.Axes(operands, o.factor))
			}
			grown = st.grow(t, o.factor, axes) || grown
		}
		if !grown {
			continue
		}
		if s := st.rebuild(t, ref); s != nil {
			if after == nil {
				after = make([]*sdy.Sharding, n)
			}
			after[t] = s
		}
	}
	return after
}

// commonMesh finds the mesh of all the shardings. Axes mean nothing on another
// mesh, but the empty mesh stands for any.
func (st *stepper) commonMesh() (ref sdy.MeshRef, ok bool) {
	st.mesh = nil
	for _, s := range st.before {
		if s == nil {
			continue
		}
		switch mesh := st.meshOf(s); {
		case mesh.IsEmpty():
		case st.mesh == nil:
			st.mesh, ref = mesh, s.MeshRef()
		case mesh != st.mesh:
			return ref, false
		}
	}
	return ref, st.mesh != nil && !st.mesh.IsMaximal()
}

// An offer is the axes that the tensors agree on for one factor.
type offer struct {
	factor int
	axes   []sdy.Axis
	source int     // the largest tensor that has them
	size   float64 // its number of elements
	shards int64   // how many ways they split, where that breaks ties
}

// offers lists the factors that have axes to spread. Where two want the same axis
// the earlier wins: the one from the larger tensor, which would cost most to reshard.
func (st *stepper) offers(m mode) []offer {
	var offers []offer
	for f, factor := range st.spec.Factors {
		if factor.Blocked || m&passThroughOnly != 0 && factor.Kind != sdy.PassThrough {
			continue
		}
		o := offer{factor: f, axes: st.agreed(f, m), size: -1}
		if len(o.axes) == 0 {
			continue
		}
		for t := range st.before {
			if !sdy.HasPrefix(st.projection.Axes(t, f), o.axes) {
				continue
			}
			if size := elements(st.rule, t); size > o.size {
				o.source, o.size = t, size
			}
		}
		if m&elementwise != 0 {
			o.shards = st.mesh.Size(o.axes)
		}
		offers = append(offers, o)
	}
	slices.SortStableFunc(offers, func(a, b offer) int {
		return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(b.shards, a.shards), cmp.Compare(a.source, b.source))
	})
	return offers
}

// agreed returns the longest list of axes for factor f that no tensor contradicts,
// and that one on the side which axes come from already has.
func (st *stepper) agreed(f int, m mode) (axes []sdy.Axis) {
	n, first, sources := st.rule.NumTensors(), 0, st.rule.NumTensors()
	switch m & both {
	case forward:
		sources = st.rule.NumOperands()
	case backward:
		first, sources = st.rule.NumOperands(), n-st.rule.NumOperands()
	}
	contradicted := false
	for i := range n {
		switch own := st.projection.Axes((first+i)%n, f); {
		case sdy.HasPrefix(axes, own):
		case !sdy.HasPrefix(own, axes):
			axes, contradicted = sdy.CommonPrefix(axes, own), true
		case i < sources && !contradicted:
			axes = own
		}
	}
	return axes
}

// grow extends factor f of tensor t by as much of axes as it can take, and reports
// whether that was anything.
func (st *stepper) grow(t, f int, axes []sdy.Axis) bool {
	d, s := st.rule.DimOf(t, f), st.before[t]
	if d < 0 || s != nil && !s.Dim(d).Open || len(st.projection.Overflow(t, f)) > 0 {
		return false
	}
	own := st.projection.Axes(t, f)
	extra, ok := st.mesh.CutPrefix(axes, own)
	if !ok || len(extra) == 0 {
		return false
	}
	extra = st.upTo(st.upTo(extra, s.Replicated()), s.Unreduced())
	for other := range st.spec.Factors {
		if other != f {
			extra = st.upTo(st.upTo(extra, st.projection.Axes(t, other)), st.projection.Overflow(t, other))
		}
	}
	// Padding is possible only at the minor end of a dimension.
	if factors := st.rule.Dims(t)[d]; f != factors[len(factors)-1] {
		extra = st.mesh.DividingPrefix(extra, st.spec.Factors[f].Size/st.mesh.Size(own))
	}
	if len(extra) > 0 {
		st.projection.SetAxes(t, f, st.mesh.Merge(own, extra))
	}
	return len(extra) > 0
}

// upTo returns the longest prefix of axes that conflicts with nothing in taken.
func (st *stepper) upTo(axes, taken []sdy.Axis) []sdy.Axis {
	for i, a := range axes {
		if !slices.ContainsFunc(taken, a.Conflicts) {
			continue
		}
		if left := st.mesh.Subtract(axes[i:i+1], taken); len(left) > 0 && left[0].PrefixOf(a) {
			return append(axes[:i:i], left[0])
		}
		return axes[:i]
	}
	return axes
}

// rebuild returns the sharding that tensor t has now, or nil if that is the old one.
func (st *stepper) rebuild(t int, ref sdy.MeshRef) *sdy.Sharding {
	c, old := st.module.Context(), st.before[t]
	if old == nil {
		old = sdy.Open(c, ref, len(st.rule.Dims(t)))
	}
	spec, changed := old.Spec(), false
	for d := range spec.Dims {
		if axes := st.projection.Dim(t, d); !sdy.HasPrefix(spec.Dims[d].Axes, axes) {
			spec.Dims[d].Axes, changed = axes, true
		}
	}
	if !changed {
		return nil
	}
	spec.Mesh = ref
	return sdy.NewSharding(c, spec)
}
