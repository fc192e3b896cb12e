package rule

import (
	"encoding/binary"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// Custom holds an embedder's rules, by the target of a custom call or by the name
// of an op of the embedder's own dialect. A function returns false for an op that
// has no rule. It vouches that factors that it passes through or reduces are local.
type Custom map[string]func(op ir.Op) (sdy.RuleSpec, bool)

// A Table finds the rules of the ops of one Context, and remembers them. Within a
// Table, rules with equal content are one pointer. It is not safe for concurrent use.
type Table struct {
	custom   Custom
	entries  map[string]entry
	byKind   []*entry                      // by ir.Op.Kind; nil until looked up
	narrow   map[narrowKey]*Rule           // by what like ops share
	wide     map[string]*Rule              // the same, for ops with many tensors
	written  map[*sdy.OpShardingRule]*Rule // by attribute
	interned map[string]*Rule              // by content
	ids      []int32                       // scratch
}

// An entry makes the rules of one kind of op.
type entry struct {
	// build is nil for an op that has no factors: one that ties values together,
	// moves data between devices or only declares something.
	build func(b *builder)
	// variant numbers the cases of what build reads besides properties and types.
	variant func(op ir.Op) int32
	// open ops take written and custom rules, and build may read anything of them.
	open bool
}

// A narrowKey is an op's kind, properties and variant, then its types.
type narrowKey [8]int32

// NewTable returns a table of the rules of StableHLO, CHLO and sdy, and of custom,
// which may be nil.
func NewTable(custom Custom) *Table {
	return &Table{
		custom: custom, entries: entries(),
		narrow: map[narrowKey]*Rule{}, wide: map[string]*Rule{},
		written: map[*sdy.OpShardingRule]*Rule{}, interned: map[string]*Rule{},
	}
}

// Of returns the rule of op, which must verify and have its global types. It is
// nil for loops, branches, calls, terminators and sdy's reshards and collectives,
// for an op with a tuple or a dynamic shape, and for one that is not known.
//
// A custom call or an unknown op has, in order of preference, the rule written on
// it as custom, the embedder's, ours, or any other written one. For the ops of
// StableHLO and CHLO, what is written does not change what is true, and is ignored.
func (t *Table) Of(op ir.Op) *Rule {
	e := t.entryOf(op)
	if e.open {
		return t.ofOpen(op, e)
	}
	if e.build == nil {
		return nil
	}
	ids := append(t.ids[:0], int32(op.Kind()), 0, 0)
	if props := op.Props(); props != nil {
		ids[1] = int32(props.ID()) + 1
	}
	if e.variant != nil {
		ids[2] = e.variant(op)
	}
	for i := range op.NumOperands() {
		ids = append(ids, int32(op.Operand(i).Type().ID())+1)
	}
	for i := range op.NumResults() {
		ids = append(ids, -int32(op.Result(i).Type().ID())-1)
	}
	t.ids = ids
	var key narrowKey
	if copy(key[:], ids) == len(ids) {
		return remember(t.narrow, key, t, op, e)
	}
	return remember(t.wide, string(appendInts(nil, ids...)), t, op, e)
}

func remember[K comparable](known map[K]*Rule, key K, t *Table, op ir.Op, e *entry) *Rule {
	r, ok := known[key]
	if !ok {
		r = t.build(op, e)
		known[key] = r
	}
	return r
}

func (t *Table) entryOf(op ir.Op) *entry {
	kind := op.Kind()
	if kind >= len(t.byKind) {
		t.byKind = append(t.byKind, make([]*entry, kind+1-len(t.byKind))...)
	}
	if t.byKind[kind] == nil {
		e, listed := t.entries[op.Name()]
		if !listed {
			e.open = t.custom[op.Name()] != nil || !op.Is(ir.Elementwise)
			if op.Is(ir.Elementwise) {
				e.build = elementwise
			}
		}
		t.byKind[kind] = &e
	}
	return t.byKind[kind]
}

func (t *Table) build(op ir.Op, e *entry) *Rule {
	b := newBuilder(op)
	if b == nil || e.build == nil {
		return nil
	}
	e.build(b)
	return t.intern(b.finish())
}

func (t *Table) ofOpen(op ir.Op, e *entry) *Rule {
	written := sdy.ShardingRuleOf(op)
	if written == nil || !written.Spec().Custom {
		name := op.Name()
		if call, ok := ir.As[stablehlo.CustomCallOp](op); ok {
			name = call.CallTargetName()
		}
		if describe := t.custom[name]; describe != nil {
			if spec, ok := describe(op); ok {
				return t.fromSpec(op, spec)
			}
		}
		if r := t.build(op, e); r != nil || written == nil {
			return r
		}
	}
	r := t.written[written]
	if r == nil {
		r = t.fromSpec(op, written.Spec())
		t.written[written] = r
	}
	return r
}

// fromSpec returns the rule that spec describes. If that does not suit op, it
// warns and returns nil, so that op is treated as unknown.
func (t *Table) fromSpec(op ir.Op, spec sdy.RuleSpec) *Rule {
	r, err := New(spec)
	if err != nil {
		op.Warnf("its sharding rule is ignored: %v", err)
		return nil
	}
	b := newBuilder(op)
	if b == nil || b.result != r.NumOperands() ||
		!slices.EqualFunc(b.shapes, r.tensors, func(shape []int64, dims [][]int) bool { return len(shape) == len(dims) }) {
		op.Warnf("its sharding rule is ignored: it must list each dimension of each operand and result, and their shapes must be static")
		return nil
	}
	return t.intern(r)
}

func (t *Table) intern(r *Rule) *Rule {
	if r == nil {
		return nil
	}
	key := appendInts(nil, r.NumOperands(), len(r.factors), bit(r.unprinted), bit(r.spec.Custom))
	for i, f := range r.factors {
		printed := r.spec.Factors[i]
		key = appendInts(appendInts(key, f.Size), int(f.Kind), bit(f.Positional), int(printed.Kind), bit(printed.Blocked))
	}
	for _, dims := range r.tensors {
		key = appendInts(key, len(dims))
		for _, factors := range dims {
			key = appendInts(appendInts(key, len(factors)), factors...)
		}
	}
	if same := t.interned[string(key)]; same != nil {
		return same
	}
	t.interned[string(key)] = r
	return r
}

func appendInts[T int | int32 | int64](key []byte, values ...T) []byte {
	for _, v := range values {
		key = binary.AppendVarint(key, int64(v))
	}
	return key
}

func bit(v bool) int {
	if v {
		return 1
	}
	return 0
}
