package propagate

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A program is a module on its way through propagation.
type program struct {
	m     *ir.Module
	opts  Options
	ops   *opKinds
	rules *rule.Table
	at    *ir.Op // the op in hand, for the report of a panic

	// overrides are kept aside. Writing them to the IR would
	// rebuild a function's list of attributes once for each argument.
	overrides table[*override] // by value
	locals    table[slot]      // by value: its slot within its function
	bodies    table[*body]     // by the op of a function

	estimates  map[ir.Op]graphSize // by function
	numGroups  int
	groupOf    map[ir.Value]int
	referenced map[string]bool // the functions that something other than a call names
	forms      forms
}

// An override is the sharding that a value starts from, in place of what is written.
type override struct {
	sharding *sdy.Sharding
	by       ir.Op    // the op that asks for it
	like     ir.Value // for a group op, the member that has it
}

// A table is a side table by id that grows as it is written.
type table[T any] []T

func (t table[T]) get(id int) (v T) {
	if id < len(t) {
		v = t[id]
	}
	return v
}

func (t *table[T]) set(id int, v T) {
	if id >= len(*t) {
		*t = slices.Grow(*t, id+1+len(*t)/2)
		*t = (*t)[:cap(*t)]
	}
	(*t)[id] = v
}

// prepare rewrites m so that only real dependencies tie values together, and
// settles the sharding that each value starts from.
func prepare(m *ir.Module, opts Options, at *ir.Op) (*program, error) {
	p := &program{
		m: m, opts: opts, at: at, ops: &opKinds{}, rules: rule.NewTable(opts.Rules),
		estimates: map[ir.Op]graphSize{}, groupOf: map[ir.Value]int{}, referenced: map[string]bool{},
	}
	for op := range m.Body().Ops() {
		if op.Is(ir.SymbolTable) {
			return nil, op.Errorf("shardings do not propagate in a nested module; move its functions to the outer one")
		}
	}
	var constraints, groups, collectives []ir.Op
	constants := newSplitter(p)
	for f := range fn.Funcs(m) {
		eraseUnused(f.Op)
		constants.split(f.Op)
		size := graphSize{slots: len(f.Type().Results()) + len(f.Type().Inputs())}
		for op := range f.Walk() {
			size = size.plus(graphSize{op.NumResults(), 1, op.NumOperands() + op.NumResults()})
			switch p.ops.of(op) {
			case constraintOp, manualOp:
				constraints = append(constraints, op)
			case groupOp:
				groups = append(groups, op)
			case collectiveOp:
				collectives = append(collectives, op)
			case referringOp:
				for _, prop := range op.Props().Entries() {
					p.noteReferences(prop.Value)
				}
			}
		}
		p.estimates[f.Op] = size
	}
	for _, op := range collectives {
		p.freeze(op)
	}
	p.applyConstraints(constraints)
	return p, p.formGroups(groups)
}

func (p *program) noteReferences(a ir.Attr) {
	switch a := a.(type) {
	case *ir.SymbolRefAttr:
		p.referenced[a.Name()] = true
	case *ir.ArrayAttr:
		for _, elem := range a.Elems() {
			p.noteReferences(elem)
		}
	}
}

// eraseUnused erases the ops in root that nothing depends on, so that they have no say.
func eraseUnused(root ir.Op) {
	for r := range root.NumRegions() {
		for b := range root.Region(r).NumBlocks() {
			for op := root.Region(r).Block(b).Last(); op.Valid(); {
				prev := op.Prev()
				if !op.Used() && !op.Is(ir.Terminator) && !op.HasEffects() {
					op.Erase()
				} else if op.NumRegions() > 0 {
					eraseUnused(op)
				}
				op = prev
			}
		}
	}
}

// holder returns the value that holds the sharding of v: for an argument of a
// loop's region the loop's result, and otherwise v.
func (p *program) holder(v ir.Value) ir.Value {
	if !v.Def().Valid() {
		if owner := v.Block().Parent(); p.ops.of(owner) == whileOp {
			return owner.Result(v.Index())
		}
	}
	return p.rules.Holder(v)
}

// initial returns the sharding that v starts from, or nil.
func (p *program) initial(v ir.Value) *sdy.Sharding {
	v = p.holder(v)
	if s := p.overrides.get(v.ID()); s != nil {
		return s.sharding
	}
	s := sdy.ShardingOf(v)
	if def := v.Def(); s == nil && def.Valid() && p.ops.of(def) == callOp {
		return sdy.FuncResultSharding(fn.CallOp{Op: def}.Callee().Op, v.Index())
	}
	return s
}

func (p *program) setOverride(v ir.Value, s override) { p.overrides.set(p.holder(v).ID(), &s) }

// freeze closes both sides of a collective, whose axes are the difference between the two.
func (p *program) freeze(op ir.Op) {
	c, x, result := p.m.Context(), op.Operand(0), op.Result(0)
	in, out := sdy.ShardingOf(x), sdy.ShardingOf(result)
	if in == nil {
		in = sdy.Closed(c, out.MeshRef(), make([][]sdy.Axis, out.Rank()))
	}
	p.setOverride(x, override{sharding: closed(c, in), by: op})
	p.setOverride(result, override{sharding: closed(c, out), by: op})
}

// closed returns s without all that only steers propagation.
func closed(c *ir.Context, s *sdy.Sharding) *sdy.Sharding {
	spec := s.Spec()
	spec.Replicated = nil
	for d := range spec.Dims {
		spec.Dims[d] = sdy.Dim{Axes: spec.Dims[d].Axes}
	}
	return sdy.NewSharding(c, spec)
}

func isClosed(s *sdy.Sharding) bool {
	for d := range s.Rank() {
		if s.Dim(d).Open {
			return false
		}
	}
	return true
}
