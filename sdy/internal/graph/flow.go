package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file reads the ops that pass values on: functions, calls, loops, branches and manual computations.

// Written holds the ports whose shardings the user wrote. Propagation copies functions, so
// it knows them by location. Where several ops share one, the shardings of all bind.
type Written map[writtenPort]bool

type writtenPort struct {
	loc ir.Loc
	ir.Param
}

// Survey finds the written shardings of the ports of m, before propagation adds to them.
func Survey(m *ir.Module, rules *rule.Table) Written {
	w := Written{}
	note := func(op ir.Op, p ir.Param, s *sdy.Sharding) {
		says := s != nil && (!s.IsReplicated() || s.Rank() == 0)
		for d := range s.Rank() {
			says = says || !s.Dim(d).Open
		}
		if says {
			w[writtenPort{op.Loc(), p}] = true
		}
	}
	for op := range m.Op().Walk() {
		if f, ok := ir.As[fn.FuncOp](op); ok {
			for _, p := range signature.Ports(f) {
				note(op, p.Param, p.Sharding())
			}
		} else if rules.Record(op).Edges != nil {
			for _, edge := range rules.Edges(op) {
				v := edge.Targets[0]
				note(op, paramOf(v), sdy.ShardingOf(v))
			}
		}
	}
	return w
}

func paramOf(v ir.Value) ir.Param { return ir.Param{Result: v.Def().Valid(), Index: v.Index()} }

func (b *builder) binds(op ir.Op, p ir.Param, s *sdy.Sharding) bool {
	if b.Written == nil {
		return s != nil
	}
	return b.Written[writtenPort{op.Loc(), p}]
}

// declare adds the ports of f, so that calls can come before its body.
func (b *builder) declare(f fn.FuncOp) {
	index, entry := int32(len(b.Funcs)), f.Public() || f.SymbolName() == "main" || !f.Entry().Valid()
	b.funcs[f.Op], b.Funcs = index, append(b.Funcs, Func{FuncOp: f, Entry: entry})
	for _, p := range signature.Ports(f) {
		role, list := Argument, &b.Funcs[index].Args
		if p.Result {
			role, list = Result, &b.Funcs[index].Results
		}
		n := b.port(role, f.Op, p.Index, p.TypeIn(f.Type()), p.Sharding(), entry || b.binds(f.Op, p.Param, p.Sharding()))
		*list = append(*list, n)
		b.note(index, b.Nodes[n].Hint)
	}
}

// referTo makes entry points of the functions that an attribute names.
func (b *builder) referTo(a ir.Attr) {
	switch a := a.(type) {
	case *ir.SymbolRefAttr:
		if f, ok := b.funcs[b.Root.LookupSymbol(a.Name())]; ok {
			b.Funcs[f].Entry = true
		}
	case *ir.ArrayAttr:
		for _, elem := range a.Elems() {
			b.referTo(elem)
		}
	}
}

func (b *builder) function(index int32) {
	f, first := b.Funcs[index], len(b.Scopes)
	for _, block := range f.Region(0).Blocks() {
		if last := block.Last(); last.Valid() && len(last.Successors()) == 0 && last.NumOperands() == len(f.Results) {
			b.yields[last] = f.Results
		}
		b.Funcs[index].Scopes = append(b.Funcs[index].Scopes, b.block(block, Scope{Func: index}, func(i int, arg ir.Value) {
			if block != f.Region(0).Entry() {
				b.defineWhole(i, arg)
				return
			}
			b.define(arg, f.Args[i], 0, b.Nodes[f.Args[i]].Hint)
		}))
	}
	for _, n := range slices.Concat(f.Args, f.Results) {
		if len(b.Scopes) > first {
			b.Nodes[n].Scope, b.Nodes[n].At = ScopeID(first), b.Scopes[first].Start
		}
	}
}

func (b *builder) call(op fn.CallOp) {
	index, caller := b.funcs[op.Callee().Op], &b.Funcs[b.Scopes[b.scope].Func]
	caller.Calls = append(caller.Calls, Call{op.Op, index, b.scope, b.End})
	for i, n := range b.Funcs[index].Args {
		b.use(op.Op, i, op.Operand(i), n, 0)
	}
	for i, n := range b.Funcs[index].Results {
		v := op.Result(i)
		b.define(v, n, 0, b.layoutOf(op.Op, sdy.ShardingOf(v), v.Type()))
	}
}

// terminator passes each operand to the port that waits for it, if any does.
func (b *builder) terminator(op ir.Op) {
	ports := b.yields[op]
	delete(b.yields, op)
	for i := range op.NumOperands() {
		if i < len(ports) && ports[i] >= 0 {
			b.use(op, i, op.Operand(i), ports[i], 0)
		} else {
			b.useWhole(op, i)
		}
	}
}

// edges reads a loop, a branch, a barrier, a named computation or an embedder's like op.
func (b *builder) edges(op ir.Op) {
	describe, role := func(int) Scope { return Scope{Kind: Once} }, Edge
	switch op.Name() {
	case stablehlo.WhileOp{}.OpName():
		trips, known := b.tripCount(stablehlo.WhileOp{Op: op})
		role, describe = Carry, func(region int) Scope {
			if !known {
				return Scope{Kind: Loop, Unbounded: true}
			} // The condition runs once more, and a body that never runs must not count as 0, which means 1.
			return Scope{Kind: Loop, Trips: max(float64(trips)+float64(1-region), math.SmallestNonzeroFloat64)}
		}
	case stablehlo.CaseOp{}.OpName(), stablehlo.IfOp{}.OpName():
		describe = func(int) Scope { return Scope{Kind: Branch} }
	}
	ports := map[ir.Value]NodeID{}
	for _, edge := range b.Rules.Edges(op) {
		v := edge.Targets[0]
		n := b.port(role, op, v.Index(), v.Type(), sdy.ShardingOf(v), b.binds(op, paramOf(v), sdy.ShardingOf(v)))
		for _, target := range edge.Targets {
			ports[target] = n
		}
		for _, source := range edge.Sources {
			if b.yields[source.Op] == nil {
				b.yields[source.Op] = slices.Repeat([]NodeID{-1}, source.Op.NumOperands())
			}
			b.yields[source.Op][source.Index] = n
		}
	}
	define := func(i int, v ir.Value) {
		if n, ok := ports[v]; ok {
			b.define(v, n, 0, b.layoutOf(op, b.Rules.ShardingOf(v), v.Type()))
		} else {
			b.defineWhole(i, v)
		}
	}
	for i, n := range b.yields[op] {
		if n >= 0 {
			b.Nodes[n].FirstUse = UseID(len(b.Uses) + i)
		}
	}
	b.terminator(op) // its operands are passed on as a terminator's are
	b.regions(op, describe, define)
	for i, v := range op.Results() {
		define(i, v)
	}
}

func (b *builder) tripCount(loop stablehlo.WhileOp) (trips int64, known bool) {
	if trips, known = pricing.TripCount(loop); known || len(b.TripCounts) == 0 {
		return trips, known
	} else if trips, known = b.TripCounts[loop.Module().Position(loop.Loc()).Line]; !known {
		trips, known = b.TripCounts[0]
	}
	return trips, known
}

func (b *builder) manual(op sdy.ManualComputationOp) {
	m := Manual{op, b.evenInside(op, op.InShardings(), op.Operand), b.evenInside(op, op.OutShardings(), op.Result)}
	b.Manuals = append(b.Manuals, m)
	var in, out []NodeID
	for i, s := range m.In {
		in = append(in, b.port(Boundary, op.Op, i, op.Operand(i).Type(), s, true))
		b.use(op.Op, i, op.Operand(i), in[i], 0)
	}
	yield := op.Body().Entry().Last()
	for i, s := range m.Out {
		out = append(out, b.port(Boundary, op.Op, i, yield.Operand(i).Type(), op.Inside(s), true))
	}
	b.yields[yield] = out
	b.regions(op.Op, func(int) Scope { return Scope{Kind: Once, Manual: op.ManualAxes(), Mesh: op.Mesh()} }, func(i int, arg ir.Value) {
		b.define(arg, in[i], 1, b.layoutOf(op.Op, op.Inside(m.In[i]), arg.Type()))
	})
	for i, v := range op.Results() {
		b.Nodes[out[i]].FirstUse = UseID(len(b.Uses) - len(out) + i)
		l := b.layoutOf(op.Op, m.Out[i], v.Type())
		if err := l.Holds(v.Type()); err != nil {
			b.err = cmp.Or(b.err, error(op.Errorf("%w", err)))
		}
		b.define(v, out[i], 1, l)
	}
}

// evenInside takes the free axes off each dimension that manual axes split too and
// that they do not divide. Outside, its padding would come last; inside, after each manual shard.
func (b *builder) evenInside(op sdy.ManualComputationOp, shardings []*sdy.Sharding, value func(int) ir.Value) []*sdy.Sharding {
	shardings = slices.Clone(shardings)
	for i, s := range shardings {
		t, l := value(i).Tensor(), b.Layouts.Of(s)
		if t == nil || l.Divides(t) {
			continue
		}
		spec, free := s.Spec(), op.Inside(s)
		for d, size := range t.Shape() {
			if manual := len(s.Axes(d)) - len(free.Axes(d)); manual > 0 && size%l.Shards(d) != 0 {
				spec.Dims[d].Axes = s.Axes(d)[:manual]
			}
		}
		shardings[i] = sdy.NewSharding(op.Context(), spec)
	}
	return shardings
}

// unknownTrips is what a loop counts as, in a plan's eyes, if its trips are not known.
const unknownTrips = 10

// CallersFirst lists the functions that roots lead to, each before those that it calls, recursion aside.
func (g *Graph) CallersFirst(roots ...int32) (order []int32) {
	const unseen, open, done = 0, 1, 2
	state := make([]uint8, len(g.Funcs))
	var visit func(f int32)
	visit = func(f int32) {
		if state[f] != unseen {
			g.Funcs[f].Recursive = g.Funcs[f].Recursive || state[f] == open
			return
		}
		state[f] = open
		for _, call := range g.Funcs[f].Calls {
			visit(call.Callee)
		}
		state[f], order = done, append(order, f)
	}
	for _, f := range slices.Backward(roots) {
		visit(f)
	}
	slices.Reverse(order)
	return order
}

// countRuns finds how often each scope runs, and passes manual axes on to callees.
func (b *builder) countRuns() {
	all, called := make([]int32, len(b.Funcs)), make([]bool, len(b.Funcs))
	scopes := make([][]ScopeID, len(b.Funcs))
	for i, f := range b.Funcs {
		for _, call := range f.Calls {
			called[call.Callee] = true
		}
		all[i] = int32(i)
	}
	for i, s := range b.Scopes {
		scopes[s.Func] = append(scopes[s.Func], ScopeID(i))
	}
	callers := make([]Scope, len(b.Funcs))
	for _, index := range b.CallersFirst(all...) {
		f, outer := &b.Funcs[index], callers[index]
		if f.Entry = f.Entry || !called[index]; f.Entry {
			outer.Runs++
			for _, n := range slices.Concat(f.Args, f.Results) {
				b.Nodes[n].Fixed = true
			}
		}
		for _, id := range scopes[index] {
			s := &b.Scopes[id]
			if s.Runs = max(outer.Runs, 1); s.Parent >= 0 {
				s.Runs = b.Scopes[s.Parent].Runs
			}
			trips := max(s.Trips, 1)
			if s.Unbounded {
				trips = unknownTrips
			}
			s.Runs, s.Mesh, s.Manual = min(s.Runs*trips, maxRuns), cmp.Or(s.Mesh, outer.Mesh), slices.Concat(outer.Manual, s.Manual)
		}
		for _, call := range f.Calls {
			to, from := &callers[call.Callee], b.Scopes[call.Scope]
			if to.Runs += from.Runs; from.Mesh != nil {
				to.Mesh, to.Manual = from.Mesh, from.Mesh.Union(to.Manual, from.Manual)
			}
		}
	}
}

// maxRuns keeps prices finite however calls and loops multiply.
const maxRuns = 1e18
