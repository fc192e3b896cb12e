package rule

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
)

// A Strategy is one way to run an op: on its tiles, as Check has accepted, or
// by a lowering that talks to other shards. It must not be modified.
type Strategy struct {
	// Layouts has those of the operands, then those that the results come out in.
	Layouts []*layout.Layout
	Method  Method
	// Combined are the axes along which the results are partial in a way that no
	// sharding can spell, as those of a product are. They are combined at once.
	Combined []sdy.Axis
	// Transfers lists the collectives of the lowering, or those along Combined.
	Transfers []pricing.Transfer
	// Flops, and the Traffic to and from memory in bytes, are those of one device.
	Flops, Traffic float64

	lowering *lowering
}

// A Method is how a [Strategy] gets at the data of other shards.
type Method uint8

const (
	// Local needs none.
	Local Method = iota
	// Halo exchanges the elements that change shard.
	Halo
	// TwoStages runs the op on each tile, and again on the results of all.
	TwoStages
)

// String returns "local", "halo" or "two stages".
func (m Method) String() string { return [...]string{"local", "halo", "two stages"}[m] }

// A job is an op with a layout for each operand and result.
type job struct {
	sig     *Signature
	op      ir.Op
	mesh    *sdy.Mesh
	all     []*layout.Layout
	in, out []*layout.Layout
}

func (s *Signature) job(op ir.Op, layouts []*layout.Layout) job {
	n := s.NumOperands
	return job{s, op, layout.MeshOf(layouts...), layouts, layouts[:n:n], layouts[n:]}
}

// tensor returns the type and layout of tensor t.
func (j job) tensor(t int) (*ir.TensorType, *layout.Layout) { return j.sig.Tensor(t), j.all[t] }

func (j job) keepsTiles() bool { return j.sig.record.keepsTiles != nil && j.sig.record.keepsTiles(j) }

// prove is Check, which also takes an op that padding makes the identity, and refuses one that cannot be padded.
func (j job) prove() (*Proof, bool) {
	if j.keepsTiles() {
		return &Proof{}, true
	}
	proof := j.sig.proof(j.op, j.all)
	return proof, proof.err == nil && j.paddable()
}

// Strategy returns how op, whose signature is s, runs with the given layouts, or nil
// if it cannot. Those of the results say only how they are split.
func (s *Signature) Strategy(op ir.Op, layouts []*layout.Layout) *Strategy {
	return s.strategies.of(layouts, s.table, &s.table.store.strategyChains, func(layouts []*layout.Layout) *Strategy { return s.job(op, layouts).strategy() })
}

func (j job) strategy() *Strategy {
	for t, l := range j.all {
		if l.Holds(j.sig.Types[t]) != nil {
			return nil
		}
	}
	var proof *Proof
	var lowered *lowering
	ok := j.mesh == nil
	if !ok && j.sig.group != nil {
		ok = j.groupIsLocal()
	} else if !ok {
		proof, ok = j.prove()
	}
	if !ok {
		if lowered = j.lowering(); lowered == nil {
			return nil
		}
	}
	s := j.sig.table.store.strategies.New()
	if s.Layouts, s.lowering = j.all, lowered; lowered != nil {
		s.Method, s.Transfers, proof = cmp.Or(lowered.method, Halo), lowered.transfers, &Proof{Partials: lowered.partials}
	}
	if s.Flops, s.Traffic = j.work(); s.lowering != nil && s.lowering.flops != nil {
		s.Flops = s.lowering.flops(s.Flops)
	}
	if proof == nil || len(proof.Partials) == 0 || len(proof.Partials[0].Axes) == 0 {
		return s
	}
	kept := slices.ContainsFunc(j.in, func(l *layout.Layout) bool { return len(l.Partial()) > 0 })
	axes, result, table := proof.Partials[0].Axes, j.sig.Tensor(len(j.in)), layout.TableOf(j.all...)
	by, spelled := proof.Partials[0].By.Reduction()
	if !spelled || len(proof.Partials) > 1 {
		if kept || s.lowering != nil {
			return nil
		}
		s.Combined = axes
		for i, partial := range proof.Partials {
			t, kind := j.sig.Tensor(len(j.in)+i), pricing.AllReduce
			if !partial.By.XLAReduces(t.Elem()) {
				kind = pricing.AllGather
			}
			s.Transfers = append(s.Transfers, pricing.Along(kind, j.out[i].Tile(t.Shape()), t.Elem(), j.mesh, axes))
		}
		return s
	}
	if proof.partial == nil {
		proof.partial = table.Make(j.mesh, j.out[0].Dims(result.Rank()), axes, by)
	}
	s.Layouts = j.sig.table.store.layouts.Clone(j.all)
	out := &s.Layouts[len(j.in)]
	*out = proof.partial
	if len(proof.Cut) > 0 && j.sig.Storage != Updated && !kept && inexact(result.Elem()) {
		if local.BitsType(j.op.Context(), result.Elem()) == nil {
			return nil
		}
		*out = table.WithBits(*out, true)
	}
	return s
}

// work counts the flops and the memory traffic of one device.
func (j job) work() (flops, traffic float64) {
	if flops, traffic, ok := j.estimated(); ok {
		return flops, traffic
	}
	r := j.sig.record
	if r.Flops != nil && len(j.out) > 0 {
		store := &j.sig.table.store
		store.tiles = slices.Grow(store.tiles[:0], len(j.all))
		shapes := store.tiles[:len(j.all)]
		for t, l := range j.all {
			shapes[t] = l.AppendTile(shapes[t][:0], pricing.BoundedShape(j.sig.Tensor(t)))
		}
		flops = r.Flops(j.op, shapes)
	}
	switch {
	case r.touches != nil:
		t := r.touches(j.op)
		traffic = 2 * float64(pricing.TileBytes(j.sig.Types[t], j.all[t]))
	case r.storage <= Reduced && (r.Flops != nil || r.open):
		for t, l := range j.all {
			traffic += float64(pricing.TileBytes(j.sig.Types[t], l))
		}
	}
	return flops, traffic
}

// Spaces returns the rules among whose factors a planner should deal axes. They are the op's own,
// and one that ties dimensions as its lowering does. They only propose: [Signature.Strategy] decides.
func (s *Signature) Spaces(op ir.Op) []*Rule {
	if s.spaces != nil || s.Rule == nil {
		return s.spaces
	}
	r := s.Rule
	if s.spaces = s.table.store.rules.Clone([]*Rule{r}); s.record.retie != nil {
		t := &ties{}
		for _, f := range r.factors {
			// Permute lets a factor be split though no result has it.
			t.factors = append(t.factors, sdy.Factor{Size: f.Size, Kind: sdy.Permute})
		}
		for _, dims := range r.tensors {
			t.tensors = append(t.tensors, slices.Clone(dims))
		}
		s.record.retie(op, t)
		space, err := New(sdy.RuleSpec{Factors: t.factors, Operands: t.tensors[:s.NumOperands], Results: t.tensors[s.NumOperands:]})
		if err == nil && t.also {
			s.spaces = append(s.spaces, space)
		} else if err == nil {
			s.spaces[0] = space
		}
	}
	return s.spaces
}

// ties is a rule being edited.
type ties struct {
	factors []sdy.Factor
	tensors [][][]int
	also    bool // the op's own rule stays a space
}

// fresh returns the factors of a dimension that is tied to no other so far.
func (t *ties) fresh(size int64, kind sdy.FactorKind) []int {
	t.factors = append(t.factors, sdy.Factor{Size: size, Kind: kind})
	return []int{len(t.factors) - 1}
}
