package graph

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
)

// Options adjust [Build].
type Options struct {
	// Written, if set, says which shardings of loops, branches and private functions bind.
	// Without it, all that are present do.
	Written Written
	// NoGroups makes a node of each op.
	NoGroups bool
	// Unsharded reads no sharding, so that each tensor is as large as its type says.
	Unsharded bool
	// TripCounts has the trips of the loops that do not count to a constant, by their line in the input. Line 0 stands for any other.
	TripCounts map[int]int64
}

type builder struct {
	*Graph
	Options
	ctx    context.Context
	scope  ScopeID
	funcs  map[ir.Op]int32
	noted  []int32 // by layout ID: the last function that has its axes, plus 1
	seen   []bool  // by signature ID
	yields map[ir.Op][]NodeID
	at     ir.Op // for a panic
	err    error
}

// Build reads the functions in root, a module that verifies and whose shardings are closed.
func Build(ctx context.Context, root ir.Op, rules *rule.Table, opts Options) (_ *Graph, err error) {
	nodes, values, uses := measure(root)
	g := &Graph{
		Root: root, Rules: rules, Layouts: layout.NewTable(root), byID: make([]ValueID, root.Module().NumValueIDs()),
		Nodes: make([]Node, 0, nodes), Values: make([]Value, 0, values), Uses: make([]Use, 0, uses),
	}
	b := &builder{Graph: g, Options: opts, ctx: ctx, scope: -1, funcs: map[ir.Op]int32{}, yields: map[ir.Op][]NodeID{}}
	b.at = root
	defer ir.Recover(&err, "", &b.at)
	for op := range root.Region(0).Entry().Ops() {
		if f, ok := ir.As[fn.FuncOp](op); ok {
			b.declare(f)
		}
	}
	for i := 0; i < len(g.Funcs) && b.err == nil; i++ {
		b.function(int32(i))
	}
	if b.err != nil {
		return nil, b.err
	}
	b.link()
	b.countRuns()
	return g, nil
}

// measure counts about what the graph of root has, so that its lists need not grow.
func measure(root ir.Op) (nodes, values, uses int) {
	for op := range root.Walk() {
		nodes, values, uses = nodes+max(op.NumResults(), 1), values+op.NumResults(), uses+op.NumOperands()
		if op.Is(ir.Terminator) {
			nodes += op.NumOperands() - 1
		}
		for i := range op.NumRegions() {
			if entry := op.Region(i).Entry(); entry.Valid() {
				nodes, values = nodes+entry.NumArgs(), values+entry.NumArgs()
			}
		}
	}
	return nodes, values, uses
}

// layoutOf returns the layout that op gives a value of type t, if devices can hold it so.
func (b *builder) layoutOf(op ir.Op, s *sdy.Sharding, t ir.Type) *layout.Layout {
	if s == nil || b.Unsharded {
		return nil
	}
	l := b.Layouts.Of(s)
	if _, tensor := t.(*ir.TensorType); !tensor && l.Single() {
		return nil
	}
	return l
}

// note adds the axes of l to those of function f.
func (b *builder) note(f int32, l *layout.Layout) {
	if l.ID() >= len(b.noted) {
		b.noted = append(b.noted, make([]int32, l.ID()+1-len(b.noted))...)
	}
	if l == nil || b.noted[l.ID()] == f+1 {
		return
	}
	b.noted[l.ID()] = f + 1
	for _, a := range append(l.SplitAxes(), l.Partial()...) {
		if whole := (MeshAxis{l.Mesh(), sdy.Axis{Name: a.Name}}); len(b.Funcs[f].Axes) < MaxAxes && !slices.Contains(b.Funcs[f].Axes, whole) {
			b.Funcs[f].Axes = append(b.Funcs[f].Axes, whole)
		}
	}
}

// port adds a node whose sharding is s. A hint that devices cannot hold is dropped, unless it binds.
func (b *builder) port(role Role, op ir.Op, index int, t ir.Type, s *sdy.Sharding, fixed bool) NodeID {
	l := b.layoutOf(op, s, t)
	tensor, _ := t.(*ir.TensorType)
	if err := l.Holds(t); err != nil && (fixed || tensor == nil) {
		b.err = cmp.Or(b.err, error(op.Errorf("%w", err)))
	} else if err != nil {
		l = nil
	}
	fixed = fixed || tensor == nil || !tensor.Static() || l.Single()
	b.Nodes = append(b.Nodes, Node{
		Op: op, Role: role, Type: t, Hint: l, Index: int32(index), Fixed: fixed,
		FirstUse: UseID(len(b.Uses)), First: -1, Scope: b.scope, At: b.End,
	})
	return NodeID(len(b.Nodes) - 1)
}

// define makes v tensor t of a node. Its users that came first are linked later.
func (b *builder) define(v ir.Value, n NodeID, t int, hint *layout.Layout) {
	if b.Nodes[n].First < 0 {
		b.Nodes[n].First = ValueID(len(b.Values))
	}
	b.Values = append(b.Values, Value{IR: v, Hint: hint, Node: n, Tensor: int32(t), Scope: b.scope, At: b.End})
	b.byID[v.ID()] = ValueID(len(b.Values))
	b.note(b.Scopes[b.scope].Func, hint)
}

func (b *builder) use(op ir.Op, i int, v ir.Value, n NodeID, t int) {
	b.Uses = append(b.Uses, Use{Use: ir.Use{Op: op, Index: i}, Value: ValueID(v.ID()), Node: n, Tensor: int32(t), Scope: b.scope, At: b.End})
}

// link turns the IR's numbers in the uses into values, and lists the uses of each.
func (b *builder) link() {
	for _, op := range b.Forwarded {
		if op.NumResults() == 0 {
			continue
		}
		// Only a graph region can hold a chain that starts further down, or a cycle.
		v := op.Operand(0)
		for steps := len(b.Forwarded); b.byID[v.ID()] == 0 && steps > 0; steps-- {
			v = v.Def().Operand(0)
		}
		b.byID[op.Result(0).ID()] = b.byID[v.ID()]
	}
	for i := range b.Uses {
		u := &b.Uses[i]
		u.Value = b.byID[u.Value] - 1
		b.Values[u.Value].last++
	}
	var total int32
	for i := range b.Values {
		v := &b.Values[i]
		v.first, v.last, total = total, total, total+v.last
	}
	b.users = make([]UseID, total)
	for i, u := range b.Uses {
		v := &b.Values[u.Value]
		b.users[v.last] = UseID(i)
		v.last++
	}
}

// block reads a block as a scope of the given kind. define gives its arguments their nodes.
func (b *builder) block(block ir.Block, s Scope, define func(i int, arg ir.Value)) ScopeID {
	b.End++
	s.Block, s.Parent, s.Start, s.Trips = block, b.scope, b.End, cmp.Or(s.Trips, 1)
	if outer := b.scope; outer >= 0 {
		s.Func, s.Mesh, s.Manual = b.Scopes[outer].Func, cmp.Or(s.Mesh, b.Scopes[outer].Mesh), slices.Concat(b.Scopes[outer].Manual, s.Manual)
	}
	id := ScopeID(len(b.Scopes))
	b.Scopes, b.scope = append(b.Scopes, s), id
	for i := range block.NumArgs() {
		define(i, block.Arg(i))
	}
	var groups map[ir.Op]*rule.Group
	if !b.NoGroups && s.Kind < Inner && block.Region().NumBlocks() == 1 {
		groups = b.Rules.Groups(block, func(v ir.Value) *layout.Layout { return b.layoutOf(v.Def(), sdy.ShardingOf(v), v.Type()) })
	}
	for op := block.First(); op.Valid() && b.err == nil; op = op.Next() {
		if b.End++; b.End%1024 == 0 {
			b.err = b.ctx.Err()
		}
		b.at = op
		if group := groups[op]; group == nil {
			b.op(op)
		} else if op == group.Ops[0] {
			b.compute(op, group.Signature, group)
		}
	}
	b.Scopes[id].End, b.scope = b.End, s.Parent
	return id
}

// regions reads the blocks of op. describe gives the scope of those of each region.
func (b *builder) regions(op ir.Op, describe func(region int) Scope, define func(i int, arg ir.Value)) {
	at, first := b.End, len(b.Scopes)
	for r := range op.NumRegions() {
		for i := range op.Region(r).NumBlocks() {
			b.block(op.Region(r).Block(i), describe(r), define)
		}
	}
	b.End++
	for i := first; i < len(b.Scopes); i++ {
		if s := &b.Scopes[i]; s.Parent == b.scope {
			s.OwnerAt, s.OwnerEnd = at, b.End
		} else {
			for i+1 < len(b.Scopes) && b.Scopes[i+1].Parent != b.scope {
				i++
			}
		}
	}
}

// defineWhole gives v a port of its own, in which every device holds all of it.
func (b *builder) defineWhole(i int, v ir.Value) {
	b.define(v, b.port(Whole, v.Block().Parent(), i, v.Type(), nil, true), 0, nil)
}

func (b *builder) useWhole(op ir.Op, i int) {
	b.use(op, i, op.Operand(i), b.port(Whole, op, i, op.Operand(i).Type(), nil, true), 0)
}

func (b *builder) op(op ir.Op) {
	switch name := op.Name(); {
	case name == fn.CallOp{}.OpName():
		b.call(fn.CallOp{Op: op})
	case op.Is(ir.Terminator):
		b.terminator(op)
	case strings.HasPrefix(name, "sdy.") && b.sdyOp(op):
	case b.Rules.Record(op).Edges != nil:
		b.edges(op)
	default:
		b.compute(op, b.Rules.Signature(op), nil)
	}
}

// sdyOp reads an op that only speaks of shardings, and reports whether op is one.
func (b *builder) sdyOp(op ir.Op) bool {
	switch op.Name() {
	case sdy.ShardingGroupOp{}.OpName(), sdy.PropagationBarrierOp{}.OpName(), sdy.DataFlowEdgeOp{}.OpName(), sdy.FuncDataFlowEdgeOp{}.OpName():
		b.Forwarded = append(b.Forwarded, op)
	case sdy.ManualComputationOp{}.OpName():
		b.manual(sdy.ManualComputationOp{Op: op})
	default:
		if !isConstraint(op) && !sdy.IsCollective(op) {
			return false
		}
		b.constraint(op)
	}
	return true
}

func isConstraint(op ir.Op) bool {
	return op.Name() == (sdy.ReshardOp{}).OpName() || op.Name() == (sdy.ShardingConstraintOp{}).OpName()
}

// constraint reads an op that yields its operand in a layout. It is skipped if its only user
// changes the sharding again, unless to an unreduced one: the parts of that depend on where they come from.
func (b *builder) constraint(op ir.Op) {
	v := op.Result(0)
	skipped := !v.Used() || v.Tensor() == nil || b.Unsharded
	if !skipped && v.HasOneUse() {
		next := v.FirstUse().Op
		skipped = isConstraint(next) && next.Used() && len(sdy.ShardingOf(next.Result(0)).Unreduced()) == 0
	}
	if skipped {
		b.Forwarded = append(b.Forwarded, op)
		return
	}
	n := b.port(Constraint, op, 0, v.Type(), sdy.ShardingOf(v), true)
	b.use(op, 0, op.Operand(0), n, 0)
	b.define(v, n, 0, b.Nodes[n].Hint)
}

func (b *builder) compute(op ir.Op, sig *rule.Signature, group *rule.Group) {
	n := NodeID(len(b.Nodes))
	b.Nodes = append(b.Nodes, Node{Op: op, Signature: sig, Group: group, FirstUse: UseID(len(b.Uses)), First: -1, Scope: b.scope, At: b.End})
	operand, result := op.Operand, op.Result
	if group != nil {
		operand, result = func(i int) ir.Value { return group.Operands[i] }, func(i int) ir.Value { return group.Results[i] }
	}
	for i := range sig.NumOperands {
		b.use(op, i, operand(i), n, i)
	}
	if sig.ID >= len(b.seen) {
		b.seen = append(b.seen, make([]bool, sig.ID+1-len(b.seen))...)
	}
	if !b.seen[sig.ID] {
		b.seen[sig.ID] = true
		for _, prop := range op.Props().Entries() {
			b.referTo(prop.Value)
		}
	}
	if op.NumRegions() > 0 && !op.Is(ir.SymbolTable) {
		kind := Inner
		if op.Is(ir.Unregistered | ir.Isolated) {
			kind = Opaque
		}
		b.regions(op, func(int) Scope { return Scope{Kind: kind} }, b.defineWhole)
	}
	b.Nodes[n].First = ValueID(len(b.Values))
	if len(sig.Types) == sig.NumOperands {
		b.Nodes[n].Hint = b.layoutOf(op, sdy.OpSharding(op), &ir.TensorType{})
	}
	for i, t := range sig.Types[sig.NumOperands:] {
		v := result(i)
		l := b.layoutOf(op, sdy.ShardingOf(v), t)
		if l != nil && l.Holds(t) != nil {
			l = nil // only a hint
		}
		b.define(v, n, sig.NumOperands+i, l)
	}
}
