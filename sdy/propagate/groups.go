package propagate

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// formGroups joins the sharding groups that share a member, checks them, and
// gives all members of each one initial sharding.
func (p *program) formGroups(ops []ir.Op) error {
	// parent is a union-find forest over ops, whose roots are the earliest.
	parent := make([]int, len(ops))
	find := func(i int) int {
		for parent[i] != i {
			parent[i], i = parent[parent[i]], parent[i]
		}
		return i
	}
	union := func(i, j int) { i, j = find(i), find(j); parent[max(i, j)] = min(i, j) }
	byID, byValue := map[int64]int{}, map[ir.Value]int{}
	for i, op := range ops {
		parent[i] = i
		union(i, firstOf(byID, sdy.ShardingGroupOp{Op: op}.GroupID(), i))
		union(i, firstOf(byValue, p.holder(op.Operand(0)), i))
	}
	members := make([][]ir.Op, len(ops))
	for i, op := range ops {
		members[find(i)] = append(members[find(i)], op)
	}
	for _, group := range members {
		if len(group) == 0 {
			continue
		}
		if err := p.formGroup(group); err != nil {
			return err
		}
	}
	return nil
}

func firstOf[K comparable](seen map[K]int, key K, i int) int {
	if _, ok := seen[key]; !ok {
		seen[key] = i
	}
	return seen[key]
}

func (p *program) formGroup(ops []ir.Op) error {
	var annotated, firstClosed, differing ir.Op
	shardingOf := func(op ir.Op) *sdy.Sharding { return p.initial(op.Operand(0)) }
	for _, op := range ops {
		if err := canShare(ops[0], op); err != nil {
			return err
		}
		s := shardingOf(op)
		switch {
		case s == nil:
			continue
		case !annotated.Valid():
			annotated = op
		case s != shardingOf(annotated) && !differing.Valid():
			differing = op
		}
		switch {
		case !isClosed(s) || p.opts.ReconcileGroups:
		case !firstClosed.Valid():
			firstClosed = op
		case !s.Equivalent(shardingOf(firstClosed), op):
			return p.contradiction(firstClosed, op)
		}
	}
	switch {
	case differing.Valid():
		if a, b := shardingOf(annotated), shardingOf(differing); !a.Equivalent(b, differing) {
			differing.Warnf("this member starts as %s, but the one at %s as %s; each is resharded to what propagation finds for the group",
				b, p.m.Position(annotated.Loc()), a)
		}
		p.reopen(ops, shardingOf(annotated))
	case annotated.Valid():
		for _, op := range ops {
			switch {
			case shardingOf(op) != nil:
			case len(shardingOf(annotated).Unreduced()) > 0: // a group shares a layout, not a pending sum
				p.reopen(ops, shardingOf(annotated))
			default:
				p.setOverride(op.Operand(0), override{sharding: shardingOf(annotated), by: op, like: annotated.Operand(0)})
			}
		}
	}
	for _, op := range ops {
		p.groupOf[p.holder(op.Operand(0))] = p.numGroups
	}
	p.numGroups++
	return nil
}

// canShare checks that one sharding can mean the same for the members of two group ops.
func canShare(first, op ir.Op) error {
	a, b := first.Operand(0), op.Operand(0)
	switch {
	case !slices.Equal(a.Tensor().Shape(), b.Tensor().Shape()):
		return op.Errorf("the members of a group must have one shape, but this one is %s; give it a group of its own", b.Type()).
			NoteAt(first, "this member is %s", a.Type())
	case manualScope(a) != manualScope(b):
		return op.Errorf("a group cannot reach across the boundary of an sdy.manual_computation; use another group_id on each side").
			NoteAt(first, "this member is on the other side")
	}
	return nil
}

// manualScope returns the innermost manual computation around v, or the zero Op.
func manualScope(v ir.Value) ir.Op {
	op := v.Block().Parent()
	for op.Valid() && op.Name() != (sdy.ManualComputationOp{}).OpName() {
		op = op.Parent()
	}
	return op
}

// contradiction points at the annotations of the members of two group ops.
func (p *program) contradiction(first, second ir.Op) error {
	a, b := first.Operand(0), second.Operand(0)
	err := p.m.Errorf(p.annotationOf(b).Loc, "%s asks for %s, which contradicts another member of its sharding group; "+
		"make them equal, open a dimension with ?, or set reconcile-groups", p.annotationOf(b).What, p.initial(b))
	other := p.annotationOf(a)
	err.Notes = append(err.Notes, ir.Note{Pos: p.m.Position(other.Loc), Message: other.What + " asks for " + p.initial(a).String()})
	return err.NoteAt(second, "the group is joined here")
}

// reopen puts an open constraint in each member's place in the group, and for its
// uses, so that the members keep their own shardings and the group finds one.
func (p *program) reopen(ops []ir.Op, like *sdy.Sharding) {
	done := map[ir.Value]bool{}
	for _, op := range ops {
		v := op.Operand(0)
		if done[v] {
			continue
		}
		ref := like.MeshRef()
		if like.Mesh(op).IsMaximal() {
			empty, _ := sdy.NewMesh(op.Context(), nil, nil)
			ref = sdy.MeshRef{Inlined: empty}
		}
		stand := p.constrainUses(v, sdy.Open(op.Context(), ref, v.Tensor().Rank()), op.Loc())
		done[stand] = true
	}
}
