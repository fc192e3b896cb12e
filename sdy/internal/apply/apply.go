// Package apply writes a plan into the IR, and makes every op of the result local. It decides nothing.
//
//   - [Plan] gives each op its layouts, makes the copies, and rewrites the ops that need data from
//     other shards as manual computations that exchange it;
//   - [Collectives] spells as collectives each sdy.reshard that is left;
//   - [Pad] rounds sizes up to whole tiles.
//
// Each step leaves a global program that computes what the original does.
package apply

import (
	"cmp"
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A Depth says how much of a plan [Plan] spells out.
type Depth uint8

const (
	// Reshards makes each copy an sdy.reshard, and leaves the ops that need halos as they are.
	Reshards Depth = iota
	// Halos also lowers those ops.
	Halos
	// All also makes each copy from collectives.
	All
)

type applier struct {
	*plan.Plan
	mover
	depth Depth
	at    ir.Op // for a panic
	// originals has what stands for each value as its node yields it, and copies for each copy.
	originals, copies []ir.Value
}

// Plan rewrites the module that p was made for, after which p is of no further use. devices says how the runtime names them.
func Plan(ctx context.Context, p *plan.Plan, depth Depth, devices local.Options) (err error) {
	a := &applier{Plan: p, mover: newMover(p.Layouts, p.Router, devices), depth: depth, copies: make([]ir.Value, len(p.Copies))}
	a.at = p.Root
	defer ir.Recover(&err, "", &a.at)
	for _, op := range p.Forwarded {
		if op.NumResults() > 0 {
			op.Result(0).ReplaceUses(op.Operand(0))
		}
	}
	a.writeShardings()
	for _, step := range []func() error{a.prepareResults, a.makeCopies, a.setOperands} {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return err
		}
	}
	for _, op := range p.Forwarded {
		op.Erase()
	}
	a.settleConstraints()
	return a.lower()
}

// writeShardings writes the layouts that are not as written.
func (a *applier) writeShardings() {
	for _, m := range a.Manuals {
		m.SetInShardings(m.In)
		sdy.SetResultShardings(m.Op, m.Out)
	}
	var last ir.Op
	for i := range a.Values {
		v := &a.Values[i]
		n, def := &a.Nodes[v.Node], v.IR.Def()
		if n.Role == graph.Constraint || n.Role == graph.Boundary || def == last && def.Valid() {
			continue
		}
		// A hint that devices cannot hold is written, but is none to the graph.
		if l := a.LayoutOf(graph.ValueID(i)); l == v.Hint && n.Group == nil && (l != nil || a.Layouts.Of(sdy.ShardingOf(v.IR)) == nil) {
			continue
		}
		if def.Valid() {
			last = def
			sdy.SetResultShardings(def, a.shardings(def.Results()))
		} else if owner := v.IR.Block().Parent(); n.Role == graph.Edge && owner.Name() == (sdy.NamedComputationOp{}).OpName() {
			sdy.SetArgShardings(owner, a.shardings(v.IR.Block().Args()))
		}
		for j := 0; n.Group != nil && v.IR == n.Group.Results[0] && j < len(n.Group.Ops); j++ {
			sdy.SetSharding(n.Group.Ops[j].Result(0), a.LayoutOf(graph.ValueID(i)).Sharding())
		}
	}
	for _, f := range a.Funcs {
		if list, changed := a.portShardings(f.Args, func(i int) *sdy.Sharding { return sdy.FuncArgSharding(f.Op, i) }); changed {
			sdy.SetArgShardings(f.Op, list)
		}
		if list, changed := a.portShardings(f.Results, func(i int) *sdy.Sharding { return sdy.FuncResultSharding(f.Op, i) }); changed {
			sdy.SetFuncResultShardings(f.Op, list)
		}
	}
}

// shardings spells the layouts of values that an op has shardings for all or none of.
func (a *applier) shardings(values []ir.Value) []*sdy.Sharding {
	var like *layout.Layout
	layouts, list := make([]*layout.Layout, len(values)), make([]*sdy.Sharding, len(values))
	for i, v := range values {
		id, _ := a.ValueOf(v)
		layouts[i] = a.LayoutOf(id)
		like = cmp.Or(layouts[i], like)
	}
	for i := 0; like != nil && i < len(list); i++ {
		list[i] = a.Layouts.Spell(layouts[i], like, values[i].Type())
	}
	return list
}

// portShardings keeps what is written on the ports of a function that the plan has not changed.
func (a *applier) portShardings(ports []graph.NodeID, written func(i int) *sdy.Sharding) (list []*sdy.Sharding, changed bool) {
	for i, n := range ports {
		s, l := written(i), a.Choice[n].Layouts[0]
		if !a.Nodes[n].Fixed && l != a.Layouts.Of(s) {
			s, changed = l.Sharding(), true
		}
		list = append(list, s)
	}
	return list, changed
}

// prepareResults finds what stands for each value. A result that no sharding can say is partial is
// combined at once, and one that is to be summed as bits becomes an integer.
func (a *applier) prepareResults() error {
	a.originals = make([]ir.Value, len(a.Values))
	var last ir.Op
	for i := range a.Values {
		v, s := a.Values[i].IR, a.Choice[a.Values[i].Node]
		a.originals[i] = v
		if l := a.LayoutOf(graph.ValueID(i)); l.Bits() {
			v.SetType(v.Tensor().WithElem(local.BitsType(v.Def().Context(), v.Tensor().Elem())))
		} else if len(s.Combined) > 0 {
			op := v.Def()
			if op != last {
				last = op
				sdy.SetResultShardings(op, a.closedResults(op, layout.MeshOf(s.Layouts...)))
			}
			b := ir.NewBuilder(ir.After(op), op.Loc())
			if a.originals[i] = sdy.AllReduce(b, v, s.Combined, sdy.ShardingOf(v), sdy.Sum); b.Err() != nil {
				return b.Err()
			}
		}
	}
	return nil
}

// closedResults spells how each result of op is split on mesh, even one that is whole.
func (a *applier) closedResults(op ir.Op, mesh *sdy.Mesh) []*sdy.Sharding {
	list := make([]*sdy.Sharding, op.NumResults())
	for i, v := range op.Results() {
		id, _ := a.ValueOf(v)
		list[i] = sdy.Closed(op.Context(), a.Layouts.Ref(mesh), a.LayoutOf(id).Dims(v.Tensor().Rank()))
	}
	return list
}

func (a *applier) version(v graph.ValueID, id plan.CopyID) ir.Value {
	if id == plan.Original {
		return a.originals[v]
	}
	return a.copies[id]
}

func (a *applier) makeCopies() error {
	for i, c := range a.Copies {
		value := &a.Values[c.Value]
		a.at = a.Uses[c.Cause].Op
		node, b := &a.Nodes[value.Node], ir.NewBuilder(ir.Before(c.Before), a.Uses[c.Cause].Op.Loc())
		if c.Repeat != nil {
			b = ir.NewBuilder(ir.Before(c.Before), node.Op.Loc())
			again := b.Clone(node.Op, nil)
			if again.NumOperands() > 0 {
				again.SetOperand(0, a.version(a.Operands(node)[0].Value, c.Source))
			}
			a.copies[i] = again.Result(0)
			sdy.SetSharding(a.copies[i], c.To.Sharding())
			continue
		}
		x, real := a.version(c.Value, c.Source), value.IR.Tensor()
		if node.Signature != nil {
			real = node.Signature.Tensor(int(value.Tensor))
		}
		if a.depth == All {
			x = a.move(b, x, c.Route.Steps)
		} else {
			x = sdy.Reshard(b, x, a.Layouts.Spell(c.To, c.From, real))
		}
		if a.copies[i] = bitcast(b, x, real.Elem()); b.Err() != nil {
			return b.Err()
		}
	}
	return nil
}

func (a *applier) setOperands() error {
	for i, u := range a.Uses {
		x, n := a.version(u.Value, a.Sources[i]), &a.Nodes[u.Node]
		if s := a.Choice[u.Node]; u.Index == 0 && n.Signature != nil && s.Layouts[len(s.Layouts)-1].Bits() {
			b := ir.NewBuilder(ir.Before(u.Op), u.Op.Loc())
			if x = bitcast(b, x, u.Op.Result(0).Tensor().Elem()); b.Err() != nil {
				return b.Err()
			}
		}
		if n.Group == nil {
			if u.Op.Operand(u.Index) != x {
				u.Op.SetOperand(u.Index, x)
			}
			continue
		}
		old := a.Values[u.Value].IR
		for _, op := range n.Group.Ops {
			for j := range op.NumOperands() {
				if op.Operand(j) == old {
					op.SetOperand(j, x)
				}
			}
		}
	}
	return nil
}

// lower replaces the ops that are not local by manual computations.
func (a *applier) lower() error {
	for i, s := range a.Choice {
		n := &a.Nodes[i]
		if s.Method == rule.Local || a.depth == Reshards {
			continue
		}
		a.at = n.Op
		ops, results := []ir.Op{n.Op}, n.Op.Results()
		if n.Group != nil {
			ops, results = n.Group.Ops, n.Group.Results
		}
		// The first op of a group has all of the group's operands.
		b, types := ir.NewBuilder(ir.Before(n.Op), ops[len(ops)-1].Loc()), make([]*ir.TensorType, len(results))
		for j, v := range results {
			types[j] = v.Tensor()
		}
		values := s.Lower(&a.tiles, b, n.Op, n.Op.Operands(), types)
		if b.Err() != nil {
			return b.Err()
		}
		for j, v := range results {
			v.ReplaceUses(values[j])
		}
		for _, op := range slices.Backward(ops) {
			op.Erase()
		}
	}
	return nil
}

// settleConstraints leaves of each constraint, whose operand has its layout by now, a reshard that changes nothing, or nothing.
func (a *applier) settleConstraints() {
	for i := range a.Nodes {
		if a.Nodes[i].Role != graph.Constraint {
			continue
		}
		op := a.Nodes[i].Op
		if a.depth == All {
			forward(op, op.Operand(0))
		} else if op.Name() != (sdy.ReshardOp{}).OpName() {
			op.ReplaceWith(sdy.Reshard(ir.NewBuilder(ir.Before(op), op.Loc()), op.Operand(0), sdy.ShardingOf(op.Result(0))))
		}
	}
}
