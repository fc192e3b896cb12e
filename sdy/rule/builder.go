package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// A role is all that is known of a factor but its size and its dimensions.
type role struct {
	kind       sdy.FactorKind
	positional bool
	printed    sdy.FactorKind
	blocked    bool
}

func free() role     { return role{} }
func reduced() role  { return role{kind: sdy.Reduce, printed: sdy.Reduce} }
func whole() role    { return role{kind: sdy.NeedReplication, printed: sdy.NeedReplication} }
func permuted() role { return role{kind: sdy.Permute, printed: sdy.Permute, positional: true} }

func (r role) placed() role { r.positional = true; return r }
func (r role) block() role  { r.blocked = true; return r }

// printedAs keeps the truth of r, where Shardy states another kind.
func (r role) printedAs(kind sdy.FactorKind) role { r.printed = kind; return r }

// A site is a dimension of a tensor.
type site struct{ tensor, dim int }

// A builder collects the factors of one op, in the order that they are printed.
type builder struct {
	op     ir.Op
	shapes [][]int64 // by tensor
	result int       // the first result's tensor
	rule   Rule
	// misfit is set when the op's types do not suit its rule, as a custom call's may not.
	misfit bool
	// ignoresData exempts an op that reads only its operand's type from keepDroppedWhole.
	ignoresData bool

	// The lists of the rule, and of sites, are cut from these.
	dims  [][]int
	first []int
	sites []site
}

// start empties b, and keeps its storage. It reports whether every tensor has a static shape.
func (b *builder) start(op ir.Op, types []ir.Type, operands int) bool {
	b.op, b.result, b.misfit, b.ignoresData, b.shapes, b.sites = op, operands, false, false, b.shapes[:0], b.sites[:0]
	b.rule = Rule{factors: b.rule.factors[:0], spec: sdy.RuleSpec{Factors: b.rule.spec.Factors[:0]}, tensors: b.rule.tensors[:0]}
	total := 0
	for _, t := range types {
		var shape []int64
		switch t := t.(type) {
		case *ir.TensorType:
			if !t.Static() {
				return false
			}
			shape = t.Shape()
		case *ir.TupleType:
			return false
		}
		b.shapes, total = append(b.shapes, shape), total+len(shape)
	}
	b.dims, b.first = slices.Grow(b.dims[:0], total), slices.Grow(b.first[:0], total)
	for _, shape := range b.shapes {
		start := len(b.dims)
		for d := range shape {
			b.dims = append(b.dims, b.first[start+d:start+d:start+d+1])
		}
		b.rule.tensors = append(b.rule.tensors, b.dims[start:])
	}
	return true
}

func (b *builder) rank(t int) int    { return len(b.shapes[t]) }
func (b *builder) size(s site) int64 { return b.shapes[s.tensor][s.dim] }

// add appends a factor to the dimensions at sites. One of size 1 never shares a dimension.
func (b *builder) add(size int64, r role, sites ...site) {
	f, used := len(b.rule.factors), false
	for _, s := range sites {
		if factors := &b.rule.tensors[s.tensor][s.dim]; size != 1 || len(*factors) == 0 {
			*factors, used = append(*factors, f), true
		}
	}
	if used {
		b.rule.factors = append(b.rule.factors, Factor{size, r.kind, r.positional})
		b.rule.spec.Factors = append(b.rule.spec.Factors, sdy.Factor{Size: size, Kind: r.printed, Blocked: r.blocked})
	}
}

// tie adds a factor that is all of each dimension at sites, with the size of the first.
func (b *builder) tie(r role, sites ...site) {
	if len(sites) == 0 {
		return
	}
	size := b.size(sites[0])
	if (Factor{size, r.kind, r.positional}).Local() && slices.ContainsFunc(sites, func(s site) bool { return b.size(s) != size }) {
		b.misfit = true
	}
	b.add(size, r, sites...)
}

// across lists dimension d of the tensors from first up to end that have one.
func (b *builder) across(first, end, d int) []site {
	start := len(b.sites)
	for t := first; t < end; t++ {
		if d < b.rank(t) {
			b.sites = append(b.sites, site{t, d})
		}
	}
	return slices.Clip(b.sites[start:])
}

// all lists dimension d of every tensor that has one.
func (b *builder) all(d int) []site { return b.across(0, len(b.shapes), d) }

// elementwiseBut is the rule of an op that treats the same dimension of all its
// tensors alike, each in the given role. Scalars take no part.
func (b *builder) elementwiseBut(roleOf func(d int) role) {
	for d := 0; ; d++ {
		sites := b.all(d)
		if len(sites) == 0 {
			return
		}
		b.tie(roleOf(d), sites...)
	}
}

// where gives r to the dimensions that special accepts, and passes the others through.
func where(r role, special func(d int) bool) func(int) role {
	return func(d int) role {
		if special(d) {
			return r
		}
		return free()
	}
}

// among accepts the listed dimensions.
func among(dims ...int64) func(int) bool {
	return func(d int) bool { return slices.Contains(dims, int64(d)) }
}

// from accepts dimension first and those after it.
func from(first int) func(int) bool { return func(d int) bool { return d >= first } }

// resized reports whether the first operand and the first result differ in dimension d.
func (b *builder) resized(d int) bool { return b.shapes[0][d] != b.shapes[b.result][d] }

// finish gives each dimension that is left a factor of its own, which must be
// whole, and returns the rule, which is in the storage of b, or nil.
func (b *builder) finish() *Rule {
	if b.misfit {
		return nil
	}
	for t, dims := range b.rule.tensors {
		for d, factors := range dims {
			if len(factors) == 0 {
				b.add(1, whole().printedAs(sdy.PassThrough), site{t, d})
			}
		}
	}
	r := &b.rule
	r.splitSides(b.result)
	if !b.ignoresData {
		r.keepDroppedWhole()
	}
	return r
}
