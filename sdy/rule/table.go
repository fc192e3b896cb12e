package rule

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/memo"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/stablehlo"
)

// A Table finds the records and rules of the ops of one Context, and remembers what
// it has worked out for like ops. It is not safe for concurrent use.
type Table struct {
	// NoMemo works everything out for each op anew. That is slower, and must change no answer.
	NoMemo bool

	own      Set
	builtIn  records
	byKind   []*Record // by ir.Op.Kind; nil until looked up
	byTarget map[string]*Record
	holders  map[ir.Value]ir.Value // of the arguments that an embedder's edges tie

	signatures memo.Map[*Signature]
	families   memo.Map[*family]
	store      store

	key, familyKey []int32 // scratch
	builder        builder // scratch
}

// A store holds the parts of a table's signatures.
type store struct {
	signatures     memo.Slab[Signature]
	types          memo.Slab[ir.Type]
	factors        memo.Slab[Factor]
	printed        memo.Slab[sdy.Factor]
	rules          memo.Slab[*Rule]
	layouts        memo.Slab[*layout.Layout]
	strategies     memo.Slab[Strategy]
	strategyChains memo.Slab[answer[Strategy]]
	proofChains    memo.Slab[answer[Proof]]
	tiles          [][]int64  // scratch
	projection     Projection // scratch
}

// NewTable returns a table of the records of StableHLO, CHLO and sdy, and of own, which may be nil.
// If own is a Table, it returns that, so that the steps of one job can share what they work out.
func NewTable(own Set) *Table {
	if t, ok := own.(*Table); ok {
		return t
	} else if own == nil {
		own = Records{}
	}
	return &Table{own: own, builtIn: builtIn(), byTarget: map[string]*Record{}, holders: map[ir.Value]ir.Value{}}
}

func (t *Table) record(name string) (Record, bool) { return t.own.record(name) }

// Record returns that of op, which is never nil and must not be modified.
func (t *Table) Record(op ir.Op) *Record {
	kind := op.Kind()
	if kind >= len(t.byKind) {
		t.byKind = append(t.byKind, make([]*Record, kind+1-len(t.byKind))...)
	}
	r := t.byKind[kind]
	if r == nil {
		if r = t.builtIn[op.Name()]; r == nil {
			if r = (&Record{open: true}); op.Is(ir.Elementwise) {
				r = elementwiseRecord(nil)
			}
			r = t.withOwn(op.Name(), r)
		}
		t.byKind[kind] = r
	}
	if !r.open {
		return r
	}
	if call, ok := ir.As[stablehlo.CustomCallOp](op); ok {
		target := call.CallTargetName()
		if r = t.byTarget[target]; r == nil {
			r = t.withOwn(target, customCallRecord(target))
			t.byTarget[target] = r
		}
	}
	return r
}

// withOwn prefers the embedder's record, and keeps our rule for the ops that its own declines.
func (t *Table) withOwn(name string, ours *Record) *Record {
	r, ok := t.own.record(name)
	if !ok {
		return ours
	}
	if r.open, r.build = true, ours.build; r.Window != nil && r.SetWindow != nil {
		r.check, r.lower = r.checkWindows, r.lowerWindows
	}
	return &r
}

// Of returns the rule of op, which must verify and have its global types. It is
// nil for loops, branches, calls, terminators and sdy's reshards and collectives,
// for an op with a tuple or a dynamic shape, and for one that is not known.
//
// A custom call or an unknown op has, in order of preference, the rule written on
// it as custom, the embedder's, ours, or any other written one. For the ops of
// StableHLO and CHLO, what is written does not change what is true, and is ignored.
func (t *Table) Of(op ir.Op) *Rule {
	if r := t.Record(op); r.build == nil && !r.open {
		return nil
	}
	return t.Signature(op).Rule
}

// Edges returns the values that op passes on unchanged, as [sdy.Edges] does, and for an embedder's ops too.
func (t *Table) Edges(op ir.Op) []sdy.Edge {
	if edges := t.Record(op).Edges; edges != nil {
		return edges(op)
	}
	return nil
}

// Holder returns the result that an embedder's edge ties the argument v to, and otherwise v.
func (t *Table) Holder(v ir.Value) ir.Value {
	if v.Def().Valid() {
		return v
	} else if r := t.Record(v.Block().Parent()); !r.open || r.Edges == nil {
		return v
	}
	if _, known := t.holders[v]; !known {
		t.holders[v] = v
		for _, edge := range t.Edges(v.Block().Parent()) {
			for _, target := range edge.Targets {
				t.holders[target] = edge.Targets[0]
			}
		}
	}
	return t.holders[v]
}

// ShardingOf is [sdy.ShardingOf], which also knows the arguments of an embedder's regions.
func (t *Table) ShardingOf(v ir.Value) *sdy.Sharding { return sdy.ShardingOf(t.Holder(v)) }

// ruleOf returns a rule that is good until the next is built.
func (t *Table) ruleOf(op ir.Op, r *Record, types []ir.Type) *Rule {
	if !r.open {
		return t.build(op, r, types)
	} else if holdsTensors(op) {
		return nil // the op cannot shrink while its regions stay whole
	}
	written := sdy.ShardingRuleOf(op)
	if written == nil || !written.Spec().Custom {
		if r.Rule != nil {
			if spec, ok := r.Rule(op); ok {
				return t.fromSpec(op, spec, types)
			}
		}
		if built := t.build(op, r, types); built != nil || written == nil {
			return built
		}
	}
	return t.fromSpec(op, written.Spec(), types)
}

// holdsTensors reports whether op's regions take or yield more than scalars.
func holdsTensors(op ir.Op) bool {
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			values := block.Args()
			if last := block.Last(); last.Valid() {
				values = append(values, last.Operands()...)
			}
			if slices.ContainsFunc(values, func(v ir.Value) bool { return v.Tensor() != nil && v.Tensor().Rank() > 0 }) {
				return true
			}
		}
	}
	return false
}

func (t *Table) build(op ir.Op, e *Record, types []ir.Type) *Rule {
	if e.build == nil || !t.builder.start(op, types, op.NumOperands()) {
		return nil
	}
	e.build(&t.builder)
	return t.builder.finish()
}

// fromSpec returns the rule that spec describes. If that does not suit op, it
// warns and returns nil, so that op is treated as unknown.
func (t *Table) fromSpec(op ir.Op, spec sdy.RuleSpec, types []ir.Type) *Rule {
	r, err := New(spec)
	if err != nil {
		op.Warnf("its sharding rule is ignored: %v", err)
		return nil
	}
	b := &t.builder
	if !b.start(op, types, op.NumOperands()) || b.result != r.NumOperands() ||
		!slices.EqualFunc(b.shapes, r.tensors, func(shape []int64, dims [][]int) bool { return len(shape) == len(dims) }) {
		op.Warnf("its sharding rule is ignored: it must list each dimension of each operand and result, and their shapes must be static")
		return nil
	}
	return r
}

func bit(v bool) int {
	if v {
		return 1
	}
	return 0
}
