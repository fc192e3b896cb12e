// Package effect makes an op with side effects run as often as the global program says.
//
// Every device runs the per-device program, so an op that logs, reads from the host or draws
// random numbers would happen once on each. Instead one device runs it, and sends the results:
//
//	%r = stablehlo.if (this is the first device) { the op } else { zeros }
//	%all = stablehlo.all_reduce of the bits of %r
//
// "First" is along the axes that are not manual and that split none of the op's values, so
// an op that a rule lets run on tiles runs once for each tile. A maximal sharding names another
// device. Propagation and planning see none of this: to them the op and its values are replicated.
package effect

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/normalize"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
)

// The marks are attributes, as those survive the copying of functions. Each is a sharding of
// one dimension, whose axes are those that are not manual at the op.
const (
	// onceAttr marks an op that runs once. It may be a maximal sharding instead.
	onceAttr = "sdy.once"
	// tilesAttr marks a callback that runs on every device's tile.
	tilesAttr = "sdy.on_tiles"
	// inspectsAttr marks a call that tells the host its operand's sharding. It has no dimension.
	inspectsAttr = "sdy.inspects"
)

// Effects are those of one module. Call [Mark] before propagation, [Effects.TileCallbacks]
// after it, and the conversion to local tensors through [Effects.Confine].
type Effects struct {
	m     *ir.Module
	rules *rule.Table
	// ref and mesh have all devices. Without a mesh in the module they are set on demand.
	ref  sdy.MeshRef
	mesh *sdy.Mesh
	// smaller is a mesh of several devices but not all, if there is one.
	smaller ir.Op

	placed                bool // the module has a maximal mesh
	once, tiled, inspects bool // some op has the mark
	pinned                []pinnedPort
}

// A pinnedPort is an argument or a result of an entry point that is on one device.
type pinnedPort struct {
	signature.Port
	sharding *sdy.Sharding
}

// Mark finds the ops with effects in a normalized module, and replaces its maximal shardings by replicated ones.
func Mark(m *ir.Module, custom rule.Set) (*Effects, error) {
	e, entries := &Effects{m: m, rules: rule.NewTable(custom), placed: hasMaximalMesh(m)}, normalize.Entries(m)
	if sdy.DevicesOf(m.Op()).MeshSize() > 1 {
		if err := sdy.WalkScopes("sdy-partition", entries, e.mark); err != nil {
			return nil, err
		}
	}
	if !e.placed {
		return e, nil
	}
	for _, f := range entries {
		for _, p := range signature.Ports(fn.FuncOp{Op: f}) {
			if s := p.Sharding(); s.Mesh(f).IsMaximal() {
				e.pinned = append(e.pinned, pinnedPort{p, s})
			}
		}
	}
	for op := range m.Op().Walk() {
		sdy.MapShardings(op, func(s *sdy.Sharding, t ir.Type) *sdy.Sharding {
			if !s.Mesh(op).IsMaximal() {
				return s
			}
			return sdy.Whole(m.Context(), e.allDevices(), t)
		})
	}
	return e, nil
}

func hasMaximalMesh(m *ir.Module) bool {
	for op := range m.Body().Ops() {
		if def, ok := ir.As[sdy.MeshOp](op); ok && def.Mesh().IsMaximal() {
			return true
		}
	}
	return false
}

// allDevices returns a mesh of all devices, which it defines if the module has none.
func (e *Effects) allDevices() sdy.MeshRef {
	if e.mesh != nil {
		return e.ref
	}
	n, meshes := sdy.DevicesOf(e.m.Op()).MeshSize(), sdy.GridMeshes(e.m)
	for _, def := range meshes {
		if size := def.Mesh().NumDevices(); size > 1 && size < n {
			e.smaller = def.Op
		}
	}
	if i := slices.IndexFunc(meshes, func(def sdy.MeshOp) bool { return def.Mesh().NumDevices() == n }); i >= 0 {
		e.ref, e.mesh = sdy.MeshRef{Name: meshes[i].SymbolName()}, meshes[i].Mesh()
		return e.ref
	}
	e.mesh, _ = sdy.NewMesh(e.m.Context(), []sdy.MeshAxis{{Name: "devices", Size: n}}, nil) // n is within the limit
	e.ref = sdy.MeshRef{Name: e.m.Op().FreshSymbolName("mesh")}
	sdy.DefineMesh(ir.NewBuilder(ir.AtStart(e.m.Body()), e.m.Op().Loc()), e.ref.Name, e.mesh)
	return e.ref
}

func (e *Effects) mark(op ir.Op, scope *sdy.Scope) error {
	if call, ok := ir.As[stablehlo.CustomCallOp](op); ok && scope == nil && call.CallTargetName() == "InspectSharding" && op.NumOperands() == 1 {
		op.SetAttr(inspectsAttr, sdy.Closed(op.Context(), e.allDevices(), nil))
		e.inspects = true
	}
	if !Happens(op) && !(e.placed && scope == nil && isPlaced(op)) || !inControlFlow(op) {
		return nil
	}
	ref := e.allDevices()
	mesh, manual := e.mesh, []sdy.Axis(nil)
	if scope != nil {
		ref, mesh, manual = scope.Ref, scope.Mesh, scope.Axes
	} else if e.smaller.Valid() {
		return op.Errorf("it must run on one device of all, but the module's meshes differ in size; give them the same devices").NoteAt(e.smaller, "this one is smaller than %v", ref)
	}
	free := mesh.WithoutSizeOne(mesh.Complement(manual))
	where := sdy.Closed(op.Context(), ref, [][]sdy.Axis{free})
	switch device := deviceOf(op); {
	case IsPartitionedCallback(op): // JAX gives it a maximal sharding all the same
		if len(free) > 0 {
			op.SetAttr(tilesAttr, where)
			e.tiled = true
		}
		return nil
	case device != nil && scope != nil && slices.ContainsFunc(op.Results(), func(v ir.Value) bool { return !isToken(v.Type()) }):
		return op.Errorf("it runs on one device inside a manual computation, whose other devices would get no result; remove its sharding").
			NoteAt(scope.Op, "the manual computation is here")
	case device != nil:
		where = device
		op.SetAttr(sdy.ShardingRuleAttr, nil)
	case len(free) == 0:
		return nil
	}
	op.SetAttr(onceAttr, where)
	if e.once = true; where.Mesh(op).IsMaximal() || e.rules.Of(op) == nil {
		// Unlike a constraint, a reshard has no say in how the operand is sharded.
		b := ir.NewBuilder(ir.Before(op), op.Loc())
		for i, v := range op.Operands() {
			if t := v.Tensor(); t != nil && t.Ranked() {
				op.SetOperand(i, sdy.Reshard(b, v, sdy.Whole(op.Context(), ref, t)))
			}
		}
	}
	return nil
}

// Happens reports whether it matters how often op itself runs.
func Happens(op ir.Op) bool {
	if op.Is(ir.Pure|ir.Terminator) || op.NumRegions() > 0 {
		return false
	}
	dialect, name, _ := strings.Cut(op.Name(), ".")
	switch dialect {
	case "stablehlo":
	case "func", "sdy", "chlo", "check", "interpreter", "builtin":
		return false
	default: // An unknown op is there for its results, unless it has none.
		return op.HasEffects() && (!op.Is(ir.Unregistered) || op.NumResults() == 0 && op.Next().Valid())
	}
	switch name {
	case "infeed", "outfeed", "rng":
		return true
	case "send", "recv":
		send := stablehlo.SendOp{Op: op} // a recv spells both alike
		return send.IsHostTransfer() || len(send.SourceTargetPairs()) == 0 && len(sdy.ManualAxes(op)) == 0
	case "custom_call":
		call := stablehlo.CustomCallOp{Op: op}
		// Even a pure callback should run only once.
		return stablehlo.IsPythonCallback(call.CallTargetName()) || call.HasSideEffect() && !isAnnotation(call.CallTargetName())
	}
	return false
}

// isPlaced reports whether a maximal sharding leaves op to one device, which can send the
// results. Ops that only pass values on, and constants, stay with every device.
func isPlaced(op ir.Op) bool {
	_, isCall := ir.As[fn.CallOp](op)
	return op.Attrs().Get(sdy.ShardingAttr) != nil && deviceOf(op) != nil && !isCall && sdy.Edges(op) == nil &&
		(op.NumOperands() > 0 || op.Name() == stablehlo.PartitionIDOp{}.OpName()) && !strings.HasPrefix(op.Name(), "sdy.") &&
		!slices.ContainsFunc(op.Results(), func(v ir.Value) bool { return v.Tensor() == nil || !v.Tensor().Static() })
}

// IsPartitionedCallback reports whether op calls Python on the tiles of every device.
func IsPartitionedCallback(op ir.Op) bool {
	call, ok := ir.As[stablehlo.CustomCallOp](op)
	return ok && strings.HasPrefix(call.CallTargetName(), "xla_ffi_partitioned_python_")
}

// isAnnotation reports whether a custom call claims a side effect only so that it is not removed.
func isAnnotation(target string) bool {
	switch target {
	case "annotate_device_placement", "InspectSharding", "LayoutConstraint", "MoveToDevice", "MoveToHost", "Sharding",
		"xla.megascale.provide_metadata", "shape_assertion", "AllocateBuffer", "CreateBuffer", "Pin", "Unpin", "CustomSPMDPartitioning":
		return true
	}
	return strings.HasPrefix(target, "check.")
}

// inControlFlow reports whether all devices reach op together, which they do not in the body of a reduction.
func inControlFlow(op ir.Op) bool {
	for {
		switch op = op.Parent(); op.Name() {
		case fn.FuncOp{}.OpName():
			return true
		case "stablehlo.while", "stablehlo.case", "stablehlo.if", sdy.NamedComputationOp{}.OpName(), sdy.ManualComputationOp{}.OpName():
		default:
			return false
		}
	}
}

// deviceOf returns the maximal sharding of op, or nil.
func deviceOf(op ir.Op) (device *sdy.Sharding) {
	sdy.MapShardings(op, func(s *sdy.Sharding, _ ir.Type) *sdy.Sharding {
		if device == nil && s.Mesh(op).IsMaximal() {
			device = s
		}
		return s
	})
	return device
}

func isToken(t ir.Type) bool {
	_, ok := t.(*stablehlo.TokenType)
	return ok
}

// takeMarks removes a mark from the ops of m, and calls visit with each.
func takeMarks(m *ir.Module, name string, visit func(op ir.Op, mark *sdy.Sharding)) {
	var marked []ir.Op
	for op := range m.Op().Walk() {
		if op.Attrs().Get(name) != nil {
			marked = append(marked, op)
		}
	}
	for _, op := range marked {
		mark, _ := op.Attrs().Get(name).(*sdy.Sharding)
		if op.SetAttr(name, nil); mark != nil {
			visit(op, mark)
		}
	}
}
