package sdy

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// A Scope is the manual axes around an op, those of its callers included. Devices that
// differ along them hold unrelated values, so no sharding may use them. The nil Scope has none.
type Scope struct {
	Mesh *Mesh
	Ref  MeshRef
	// Axes are in mesh order, without those of size 1.
	Axes []Axis
	// Op is the first manual computation that was found to make this scope.
	Op ir.Op
}

// WalkScopes visits roots, the ops in them, and the functions that those call. A function is
// visited once for each scope that it is called in, and equal scopes are one pointer. The
// scope of a manual computation is the one around it. visit may change a call's callee, or erase its op.
// Its panic becomes an error that names the op and the step.
func WalkScopes(step string, roots []ir.Op, visit func(ir.Op, *Scope) error) (err error) {
	w := scopeWalker{visit: visit, seen: map[scopedOp]bool{}, scopes: map[scopeKey]*Scope{}}
	defer ir.Recover(&err, step, &w.at)
	for _, root := range roots {
		w.add(root, nil)
	}
	for i := 0; i < len(w.work); i++ {
		if err := w.walk(w.work[i].op, w.work[i].scope); err != nil {
			return err
		}
	}
	return nil
}

type scopedOp struct {
	op    ir.Op
	scope *Scope
}

type scopeKey struct {
	mesh *Mesh
	axes string
}

type scopeWalker struct {
	visit  func(ir.Op, *Scope) error
	at     ir.Op
	work   []scopedOp
	seen   map[scopedOp]bool
	scopes map[scopeKey]*Scope
}

func (w *scopeWalker) add(op ir.Op, scope *Scope) {
	if item := (scopedOp{op, scope}); !w.seen[item] {
		w.seen[item], w.work = true, append(w.work, item)
	}
}

func (w *scopeWalker) walk(op ir.Op, scope *Scope) error {
	w.at = op
	if err := w.visit(op, scope); err != nil || !op.Valid() {
		return err
	}
	if call, ok := ir.As[fn.CallOp](op); ok {
		w.add(call.Callee().Op, scope)
	}
	if op.NumRegions() == 0 {
		return nil
	}
	if manual, ok := ir.As[ManualComputationOp](op); ok {
		scope = w.enter(scope, manual)
	}
	for i := range op.NumRegions() {
		for r, j := op.Region(i), 0; j < r.NumBlocks(); j++ {
			for inner := range r.Block(j).Ops() {
				if err := w.walk(inner, scope); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (w *scopeWalker) enter(outer *Scope, op ManualComputationOp) *Scope {
	inner := Scope{Mesh: op.Mesh(), Op: op.Op}
	for _, s := range slices.Concat(op.InShardings(), op.OutShardings()) {
		if s.Mesh(op.Op) == inner.Mesh {
			inner.Ref = s.MeshRef()
		}
	}
	if inner.Mesh.IsEmpty() { // without values, only its axes say which mesh it means
		inner.Mesh, inner.Ref = meshWithAxes(op.Op, op.ManualAxes())
	}
	if inner.Mesh.IsEmpty() || outer != nil && outer.Mesh != inner.Mesh {
		return outer
	}
	if inner.Axes = inner.Mesh.Union(inner.Mesh.WithoutSizeOne(op.ManualAxes())); len(inner.Axes) == 0 {
		return outer
	}
	if outer != nil {
		inner.Axes = inner.Mesh.Union(outer.Axes, inner.Axes)
	}
	key := scopeKey{inner.Mesh, FormatAxes(inner.Axes)}
	if w.scopes[key] == nil {
		w.scopes[key] = &inner
	}
	return w.scopes[key]
}

// meshWithAxes returns the first mesh of op's module that has all of axes, or nil.
func meshWithAxes(op ir.Op, axes []Axis) (*Mesh, MeshRef) {
	for op.Parent().Valid() && !op.Is(ir.SymbolTable) {
		op = op.Parent()
	}
	for other := range op.Region(0).Entry().Ops() {
		def, ok := ir.As[MeshOp](other)
		if ok && !slices.ContainsFunc(axes, func(a Axis) bool { return def.Mesh().AxisIndex(a.Name) < 0 }) {
			return def.Mesh(), MeshRef{Name: def.SymbolName()}
		}
	}
	return nil, MeshRef{}
}

// Has reports whether a is, or is a part of, a manual axis of s.
func (s *Scope) Has(a Axis) bool { return s != nil && slices.Contains(s.Axes, Axis{Name: a.Name}) }

// Admits returns an error at op if sharding, which may be nil, would move data along the manual axes.
func (s *Scope) Admits(op ir.Op, sharding *Sharding) error {
	if s == nil || sharding.IsReplicated() {
		return nil
	}
	mesh := sharding.Mesh(op)
	axes := mesh.WithoutSizeOne(append(sharding.SplitAxes(), sharding.Unreduced()...))
	if i := slices.IndexFunc(axes, s.Has); mesh == s.Mesh && i >= 0 {
		return op.Errorf("axis %v is manual in a caller, so tensors are already local along it; leave it out", axes[i]).
			NoteAt(s.Op, "it is made manual here")
	} else if mesh != s.Mesh && len(axes) > 0 {
		return op.Errorf("a value is split on mesh %v inside a manual computation on %v; use the free axes of that mesh", sharding.MeshRef(), s.Ref).
			NoteAt(s.Op, "the manual computation is here")
	}
	return nil
}

// Verify returns an error if a sharding of op, or an axis that op makes manual, does not suit s.
func (s *Scope) Verify(op ir.Op) (err error) {
	if s == nil {
		return nil
	}
	if manual, ok := ir.As[ManualComputationOp](op); ok && len(manual.ManualAxes()) > 0 && !manual.Mesh().IsEmpty() {
		ref := MeshRef{Inlined: manual.Mesh()}
		err = s.Admits(op, Closed(op.Context(), ref, [][]Axis{manual.ManualAxes()}))
	}
	MapShardings(op, func(sharding *Sharding, t ir.Type) *Sharding {
		if err == nil && t != nil && sharding.Mesh(op).IsMaximal() {
			err = op.Errorf("a value is on one device inside a manual computation, whose devices each have their own; remove the sharding").
				NoteAt(s.Op, "the manual computation is here")
		} else if err == nil {
			err = s.Admits(op, sharding)
		}
		return sharding
	})
	return err
}

// VerifyScopes applies [Scope.Verify] to all that runs under some manual computations. The
// verifier of the op itself sees neither its callees nor what a second mesh hides.
func VerifyScopes(manuals []ManualComputationOp) error {
	roots := make([]ir.Op, len(manuals))
	for i, manual := range manuals {
		roots[i] = manual.Op
	}
	return WalkScopes("sdy-convert-global-to-local", roots, func(op ir.Op, scope *Scope) error { return scope.Verify(op) })
}
