package hlosharding

import (
	"iter"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// The names under which GSPMD annotates a program.
const (
	shardingAttr     = "mhlo.sharding"
	constraintTarget = "Sharding"
	entryTarget      = "SPMDFullToShardShape"
	exitTarget       = "SPMDShardToFullShape"
)

// HasAnnotations reports whether [Import] has anything to convert or to refuse in m.
// It reads each op once and changes nothing.
func HasAnnotations(m *ir.Module) bool {
	for op := range m.Op().Walk() {
		if name := target(op); isMarkerCall(name) || isForeignCall(name) {
			return true
		}
		for dict := range dictionaries(op) {
			if dict.Get(shardingAttr) != nil || foreignMarker(dict) != "" {
				return true
			}
		}
	}
	return false
}

// target returns what a custom call calls, and "" for any other op.
func target(op ir.Op) string {
	if op.Name() != "stablehlo.custom_call" {
		return ""
	}
	return stringAttr(op, "call_target_name")
}

func stringAttr(op ir.Op, name string) string {
	if s := ir.AttrOf[*ir.StringAttr](op, name); s != nil {
		return s.Value()
	}
	return ""
}

func isBorder(name string) bool     { return name == entryTarget || name == exitTarget }
func isMarkerCall(name string) bool { return name == constraintTarget || isBorder(name) }

func isForeignCall(name string) bool {
	return strings.HasPrefix(name, "xla.sdy.") || strings.HasPrefix(name, "local_xla.sdy.") ||
		name == "ShardBarrierFrom" || name == "ShardBarrierTo"
}

// foreignMarker names an entry of dict that speaks of sharding in a way that Import does not read.
func foreignMarker(dict *ir.DictAttr) string {
	for _, entry := range dict.Entries() {
		switch entry.Name {
		case "mhlo.spmd_output_sharding", "mhlo.spmd_parameters_shardings", "_XlaSharding":
			return entry.Name
		case "mhlo.frontend_attributes":
			inner, _ := entry.Value.(*ir.DictAttr)
			if name := foreignMarker(inner); name != "" {
				return name
			}
		}
		if strings.HasPrefix(entry.Name, "xla.sdy.") {
			return entry.Name
		}
	}
	return ""
}

// dictionaries yields op's attributes and, for a function, those of each argument and result.
func dictionaries(op ir.Op) iter.Seq[*ir.DictAttr] {
	return func(yield func(*ir.DictAttr) bool) {
		f, isFunc := ir.As[fn.FuncOp](op)
		if !yield(op.Attrs()) || !isFunc {
			return
		}
		for i := range f.Type().Inputs() {
			if !yield(f.ArgAttrs(i)) {
				return
			}
		}
		for i := range f.Type().Results() {
			if !yield(f.ResultAttrs(i)) {
				return
			}
		}
	}
}

// An annotatedOp is a sharding and the first op that has it.
type annotatedOp struct {
	sharding *Sharding
	op       ir.Op
}

// survey parses every annotation of op and the ops in it, and refuses the markers that it does not know.
func (im *importer) survey(root ir.Op) error {
	const remedy = "export the program from the framework, before XLA's own import, with sdy ops or mhlo.sharding attributes"
	// Placing a sharding takes time for each device, and metadata can make every spelling differ.
	distinct := map[string]*Sharding{}
	for op := range root.Walk() {
		name := target(op)
		switch {
		case isForeignCall(name):
			return op.Errorf("@%s is a sharding marker that cannot be imported; %s", name, remedy)
		case !isMarkerCall(name):
		case op.NumOperands() != 1 || op.NumResults() != 1:
			return op.Errorf("@%s takes one operand and has one result", name)
		case op.Attr(shardingAttr) == nil:
			return op.Errorf("@%s needs an %s attribute", name, shardingAttr)
		}
		for dict := range dictionaries(op) {
			if marker := foreignMarker(dict); marker != "" {
				return op.Errorf("%s is a sharding marker that cannot be imported; %s", marker, remedy)
			}
			attr := dict.Get(shardingAttr)
			if attr == nil || im.parsed[attr] != nil {
				continue
			}
			s, err := parseAnnotation(op, attr)
			if err != nil {
				return err
			}
			normal := s.String()
			if distinct[normal] == nil {
				distinct[normal], im.annotated = s, append(im.annotated, annotatedOp{s, op})
			}
			im.parsed[attr] = distinct[normal]
		}
	}
	return nil
}

// parseAnnotation reads an mhlo.sharding of op. XLA also takes a serialized
// OpSharding there, of which the empty one means replicated.
func parseAnnotation(op ir.Op, attr ir.Attr) (*Sharding, error) {
	text, ok := attr.(*ir.StringAttr)
	switch {
	case !ok:
		return nil, op.Errorf(`%s must be a string in XLA's notation, such as "{replicated}"`, shardingAttr)
	case text.Value() == "":
		return &Sharding{kind: replicated}, nil
	case text.Value()[0] == '\b': // the tag of the first field
		return nil, op.Errorf(`%s holds a serialized OpSharding; write it as text, such as "{devices=[2,1]0,1}"`, shardingAttr)
	}
	s, err := Parse(text.Value())
	if err != nil {
		return nil, op.Errorf("cannot read %s %.200q: %w", shardingAttr, text.Value(), err)
	}
	return s, nil
}

// chooseMesh takes a mesh of the module that fits every sharding, or else infers one.
func (im *importer) chooseMesh() error {
	var binding []annotatedOp
	for _, seen := range im.annotated {
		for _, leaf := range append([]*Sharding{seen.sharding}, seen.sharding.leaves...) {
			if leaf.bindsMesh() {
				binding = append(binding, annotatedOp{leaf, seen.op})
			}
		}
	}
	numDevices := int64(1)
	if n := ir.AttrOf[*ir.IntAttr](im.module, sdy.NumPartitionsAttr); n != nil {
		numDevices = max(n.Value(), 1)
	}
	for op := range im.module.Region(0).Entry().Ops() {
		if def, ok := ir.As[sdy.MeshOp](op); ok && fitsAll(def.Mesh(), binding) && (numDevices == 1 || def.Mesh().NumDevices() == numDevices) {
			im.mesh, im.meshNames[def.Mesh()] = def.Mesh(), op.SymbolName()
			return nil
		}
	}
	if numDevices == 1 && len(binding) > 0 {
		numDevices = binding[0].sharding.NumDevices()
	} else if len(binding) > 0 && binding[0].sharding.NumDevices() != numDevices {
		return binding[0].op.Errorf("%v is for %d devices, but %s is %d", binding[0].sharding, binding[0].sharding.NumDevices(), sdy.NumPartitionsAttr, numDevices)
	}
	shardings := make([]*Sharding, len(binding))
	for i, seen := range binding {
		shardings[i] = seen.sharding
	}
	var err error
	if im.mesh, err = InferMesh(im.module.Context(), numDevices, shardings...); err == nil {
		return nil
	}
	for i, seen := range binding {
		if _, err := InferMesh(im.module.Context(), numDevices, shardings[:i+1]...); err != nil {
			return seen.op.Errorf("%v does not fit on a mesh with the shardings before it: %w", seen.sharding, err)
		}
	}
	return im.module.Errorf("%s: %w", sdy.NumPartitionsAttr, err)
}

func fitsAll(mesh *sdy.Mesh, shardings []annotatedOp) bool {
	return len(mesh.Axes()) > 0 && !slices.ContainsFunc(shardings, func(seen annotatedOp) bool {
		_, manualAxes, err := seen.sharding.ToSdy(mesh, seen.sharding.rank())
		return err != nil || slices.ContainsFunc(manualAxes, sdy.Axis.IsSub)
	})
}
