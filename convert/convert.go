package convert

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

// A Conversion describes a lowering. The drivers do not modify it.
type Conversion struct {
	Target   Target
	Patterns []Pattern
	// Types may be nil, which keeps every type.
	Types TypeConverter
	// Materialize builds real ops in place of a bridge that is still needed at the
	// end: from converted values to the one that they were, or the other way. It
	// may be nil, and returns nil if it cannot.
	Materialize func(b *ir.Builder, from []ir.Value, to []ir.Type) []ir.Value
}

// A Pattern converts ops of one name. Its fields mean what those of a [rewrite.Pattern] do.
type Pattern struct {
	Name    string
	Op      string
	Benefit int
	Rewrite func(rw *Rewriter, op ir.Op) error
}

// On returns a pattern for the ops that V is a view of.
func On[V ir.View](name string, convert func(rw *Rewriter, op V) error) Pattern {
	var view V
	return Pattern{Name: name, Op: view.OpName(), Rewrite: func(rw *Rewriter, op ir.Op) error {
		return convert(rw, V(struct{ ir.Op }{op}))
	}}
}

// Partial converts the ops nested in root, and those that patterns create, until
// none is illegal. Bridges that cannot be materialized remain as casts.
func Partial(ctx context.Context, root ir.Op, c Conversion) error { return run(ctx, root, c, partial) }

// Full is like [Partial], but in the end every op must be legal and no bridge may remain.
func Full(ctx context.Context, root ir.Op, c Conversion) error { return run(ctx, root, c, full) }

// Each applies one pattern to each op that is nested in root at the start, unless
// the Target calls it legal. What patterns create, clones included, counts as
// converted. A value that becomes one value needs no bridge: its users see the new
// type at once, so a pattern finds its op's operands converted and its results not.
func Each(ctx context.Context, root ir.Op, c Conversion) error { return run(ctx, root, c, each) }

type mode int

const (
	partial mode = iota
	full
	each
)

// maxRounds bounds how often an op may be converted to ops that need converting.
const maxRounds = 100

type driver struct {
	Conversion
	mode    mode
	root    ir.Op
	matcher *rewrite.Matcher
	rules   []kindRule // by op kind

	work     []int32     // the ids of ops; reused by each round
	ops      []opInfo    // by op id
	values   []valueInfo // by value id
	types    []ir.Type   // by their ids: those that values have had
	operands []int32     // the ids of those of all ops at the start
	bridges  []ir.Op
	forward  map[ir.Value]ir.Op // the bridge from an unconverted value
}

type kindRule struct {
	known bool
	legal Legality
}

type opInfo struct {
	settled            bool // it needs no further visit
	back               bool // it is a bridge from converted values to the one that they were
	first, numOperands int32
}

type valueInfo struct {
	original  int32 // the id of its type, or 0
	converted bool
}

func run(ctx context.Context, root ir.Op, c Conversion, mode mode) (err error) {
	defer ir.Recover(&err, "", &root)
	m := root.Module()
	d := &driver{
		Conversion: c, mode: mode, root: root, forward: map[ir.Value]ir.Op{},
		work: make([]int32, 0, m.NumOpIDs()),
		// There is room for half as many new ops and values as old ones.
		ops: make([]opInfo, m.NumOpIDs(), m.NumOpIDs()*3/2), values: make([]valueInfo, m.NumValueIDs(), m.NumValueIDs()*3/2),
		operands: make([]int32, 0, m.NumOpIDs()*2),
	}
	rw := &Rewriter{d: d}
	patterns := make([]rewrite.Pattern, len(c.Patterns))
	for i, p := range c.Patterns {
		patterns[i] = rewrite.Pattern{Name: p.Name, Op: p.Op, Benefit: p.Benefit, Rewrite: func(base *rewrite.Rewriter, op ir.Op) error {
			rw.Builder = base.Builder
			return p.Rewrite(rw, op)
		}}
	}
	d.matcher = rewrite.NewMatcher(ctx, m, rewrite.NewSet(patterns...))
	if err := cmp.Or(d.matcher.Err(), c.Target.check(m.Context())); err != nil {
		return err
	}

	work := d.remember()
	limit := 100_000 + 100*len(work) // patterns that multiply ops must not reach maxRounds
	for round := 1; len(work) > 0; round++ {
		for _, id := range work {
			op := m.OpByID(int(id))
			if !op.Valid() || d.op(op).settled {
				continue
			}
			if err := d.visit(op, round > maxRounds || len(work) > limit); err != nil {
				return err
			}
		}
		if mode == each {
			break
		}
		work = d.unsettled()
	}
	return d.resolveBridges()
}

// unsettled lists the ops to visit. A pattern may move ops, so a walk would miss some.
func (d *driver) unsettled() []int32 {
	ops := d.work[:0]
	for op := range d.root.Walk() {
		if op != d.root && !d.op(op).settled {
			ops = append(ops, int32(op.ID()))
		}
	}
	d.work = ops
	return ops
}

// remember records the types and operands that the conversion starts from, and lists the ops to visit first.
func (d *driver) remember() []int32 {
	open := !d.root.Is(ir.Isolated) // so operands may come from outside
	for op := range d.root.Walk() {
		if op == d.root {
			continue
		}
		d.work = append(d.work, int32(op.ID()))
		d.ops[op.ID()] = opInfo{first: int32(len(d.operands)), numOperands: int32(op.NumOperands())}
		for i := range op.NumOperands() {
			v := op.Operand(i)
			if d.operands = append(d.operands, int32(v.ID())); open {
				d.setOriginal(v, v.Type())
			}
		}
		for i := range op.NumResults() {
			d.setOriginal(op.Result(i), op.Result(i).Type())
		}
		d.rememberArgs(op)
	}
	d.rememberArgs(d.root)
	return d.work
}

func (d *driver) setOriginal(v ir.Value, t ir.Type) {
	id := t.ID()
	*slot(&d.types, id), d.value(v).original = t, int32(id)
}

func (d *driver) rememberArgs(op ir.Op) {
	for i := range op.NumRegions() {
		for r, j := op.Region(i), 0; j < r.NumBlocks(); j++ {
			for b, k := r.Block(j), 0; k < b.NumArgs(); k++ {
				d.setOriginal(b.Arg(k), b.Arg(k).Type())
			}
		}
	}
}

func (d *driver) visit(op ir.Op, exhausted bool) error {
	d.op(op).settled = true
	legal := d.rule(op)
	if legal != nil && legal(op) {
		return nil
	}
	name, loc := op.Name(), op.Loc()
	pattern, ok, err := d.matcher.Apply(op)
	switch {
	case err != nil:
		return err
	case ok && exhausted:
		return d.root.Module().Errorf(loc, "%s: the conversion does not end: pattern %q keeps leaving ops that need converting", name, pattern)
	case ok:
		// An op that was changed in place has to be legal now.
		if op.Valid() && d.mode != each && (legal != nil || d.mode == full) {
			d.op(op).settled = false
		}
		return nil
	case legal == nil && d.mode == partial:
		return nil
	}
	reasons := d.matcher.Declined()
	if len(reasons) == 0 {
		return op.Errorf("cannot be converted: the target does not allow it, and there is no pattern for it")
	}
	return op.Errorf("cannot be converted: every pattern declined (%s)", strings.Join(reasons, "; "))
}

func (d *driver) rule(op ir.Op) Legality {
	r := slot(&d.rules, op.Kind())
	if !r.known {
		*r = kindRule{true, d.Target.rule(op.Name())}
	}
	return r.legal
}

func (d *driver) op(op ir.Op) *opInfo { return slot(&d.ops, op.ID()) }

func (d *driver) value(v ir.Value) *valueInfo { return slot(&d.values, v.ID()) }

// slot returns entry id of a side table, which grows as ids do.
func slot[T any](table *[]T, id int) *T {
	if id >= len(*table) {
		*table = slices.Grow(*table, id+1-len(*table))[:id+1]
	}
	return &(*table)[id]
}
