package normalize

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// separateScopes keeps manual axes out of the shardings under a manual computation.
//
// The verifier sees to that in the op's own body, but not in a callee. If @f is called both
// in a computation that is manual along "m" and outside it, propagation may split @f's
// values on "m" for the outer call, and the inner one would then mix unrelated tiles. So
// each scope gets a copy of @f, with sharding groups of its own, and the shardings written in
// the copy lose "m". A second mesh may hide "m" under another name, so its shardings are dropped.
func separateScopes(m *ir.Module) error {
	roots := rootsOf(m)
	s := separator{copies: map[scopedFunc]fn.FuncOp{}, originals: map[fn.FuncOp]fn.FuncOp{}, groups: map[scopedGroup]int64{}}
	for _, root := range roots {
		s.copyFor(fn.FuncOp{Op: root}, nil)
	}
	// A copy must be made from a function whose shardings are still as written.
	if err := sdy.WalkScopes("sdy-partition", roots, s.separate); err != nil {
		return err
	}
	return sdy.WalkScopes("sdy-partition", roots, s.restrict)
}

// rootsOf lists the entry points, and the functions that no call names.
func rootsOf(m *ir.Module) []ir.Op {
	roots, reached := Entries(m), map[ir.Op]bool{}
	for _, f := range roots {
		reached[f] = true
	}
	for op := range m.Op().Walk() {
		if call, ok := ir.As[fn.CallOp](op); ok {
			reached[call.Callee().Op] = true
		}
	}
	for f := range fn.Funcs(m) {
		if !reached[f.Op] {
			roots = append(roots, f.Op)
		}
	}
	return roots
}

type scopedFunc struct {
	f     fn.FuncOp
	scope *sdy.Scope
}

type scopedGroup struct {
	id    int64
	scope *sdy.Scope
}

type separator struct {
	copies    map[scopedFunc]fn.FuncOp
	originals map[fn.FuncOp]fn.FuncOp // of each function that serves a scope
	groups    map[scopedGroup]int64
	lastGroup int64
	inCallee  bool // the function being walked is called under a manual computation
}

// copyFor returns the function that stands for f in a scope. The first scope gets f itself.
func (s *separator) copyFor(f fn.FuncOp, scope *sdy.Scope) fn.FuncOp {
	original, taken := s.originals[f]
	key := scopedFunc{cmp.Or(original, f), scope}
	if known, ok := s.copies[key]; ok {
		return known
	}
	if f = key.f; taken {
		name := f.FreshSymbolName(f.SymbolName())
		f = fn.FuncOp{Op: ir.NewBuilder(ir.After(f.Op), f.Loc()).Clone(f.Op, ir.Mapping{})}
		f.SetAttr(ir.SymbolNameAttr, f.Context().StringAttr(name))
		f.SetPrivate()
	}
	s.copies[key], s.originals[f] = f, key.f
	return f
}

// separate gives a call the callee of its scope, and refuses the ops whose axes are more than a hint.
func (s *separator) separate(op ir.Op, scope *sdy.Scope) error {
	if call, ok := ir.As[fn.CallOp](op); ok && call.Callee().Entry().Valid() {
		call.SetCallee(s.copyFor(call.Callee(), scope))
	} else if group, ok := ir.As[sdy.ShardingGroupOp](op); ok {
		s.lastGroup = max(s.lastGroup, group.GroupID())
	} else if _, ok := ir.As[sdy.ManualComputationOp](op); ok {
		return scope.Verify(op)
	} else if scope != nil && sdy.IsCollective(op) {
		return cmp.Or(scope.Admits(op, sdy.ShardingOf(op.Operand(0))), scope.Verify(op))
	}
	return nil
}

func (s *separator) restrict(op ir.Op, scope *sdy.Scope) error {
	if f, ok := ir.As[fn.FuncOp](op); ok {
		if s.inCallee = scope != nil; !f.Entry().Valid() {
			return scope.Verify(op)
		}
	}
	if scope == nil {
		return nil
	}
	if group, ok := ir.As[sdy.ShardingGroupOp](op); ok && s.inCallee {
		key := scopedGroup{group.GroupID(), scope}
		if _, ok := s.groups[key]; !ok {
			s.lastGroup++
			s.groups[key] = s.lastGroup
		}
		op.SetAttr("group_id", op.Context().IntAttr(ir.AttrOf[*ir.IntAttr](op, "group_id").Type(), s.groups[key]))
	}
	sdy.MapShardings(op, func(sharding *sdy.Sharding, _ ir.Type) *sdy.Sharding {
		switch mesh := sharding.Mesh(op); {
		case scope.Admits(op, sharding) == nil && !slices.ContainsFunc(sharding.Replicated(), scope.Has):
			return sharding
		case mesh == scope.Mesh:
			return sharding.MapAxes(func(axes []sdy.Axis) []sdy.Axis { return mesh.Merge(slices.DeleteFunc(slices.Clone(axes), scope.Has)) })
		}
		op.Warnf("its sharding on mesh %v is ignored inside a manual computation on %v; use the free axes of that mesh", sharding.MeshRef(), scope.Ref)
		return sdy.Open(op.Context(), scope.Ref, sharding.Rank())
	})
	return nil
}
