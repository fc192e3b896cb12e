package spmd

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/emit"
	"github.com/shardwright/shardwright/sdy/internal/reshard"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/shard"
)

// An explainer puts the causes that partitioning recorded into words. The ops and
// values that it looks at are those of rec.inferred, which planning has not touched.
type explainer struct {
	m      *ir.Module // per-device
	rec    *recording
	input  inputSurvey
	rules  *rule.Table
	meshes []*sdy.Mesh

	ops     []ir.Op    // by ID
	values  []ir.Value // by ID
	flow    *dataFlow
	axes    map[groupsKey][]sdy.Axis
	layouts map[*sdy.Sharding]*shard.Layout
}

func newExplainer(m *ir.Module, entry string, rec *recording, input inputSurvey, custom rule.Custom) *explainer {
	x := &explainer{
		m: m, rec: rec, input: input, rules: rule.NewTable(custom),
		ops: make([]ir.Op, rec.inferred.NumOpIDs()), values: valuesByID(rec.inferred),
		flow: &dataFlow{entry: fn.FuncOp{Op: rec.inferred.Op().LookupSymbol(entry)}},
		axes: map[groupsKey][]sdy.Axis{}, layouts: map[*sdy.Sharding]*shard.Layout{},
	}
	for op := range rec.inferred.Op().Walk() {
		x.ops[op.ID()] = op
	}
	for _, def := range sdy.GridMeshes(m) {
		x.meshes = append(x.meshes, def.Mesh())
	}
	return x
}

func (x *explainer) collective(t cost.Transfer) Collective {
	cause, planned := x.rec.trace.Cause(t.Op.Loc())
	axes, groupSize := x.axesOf(t, cmp.Or(cause.From, cause.To).Mesh(x.m.Op()))
	c := Collective{
		Kind: t.Kind.String(), Axes: axisNames(axes), GroupSize: groupSize, Groups: t.Groups, Tile: t.Op.Operand(0).Type().String(),
		BytesPerRun: t.Received, TripCount: t.Runs, TripCountKnown: !t.Unbounded, Conditional: t.Conditional,
		Bytes: t.Received * t.Counted, BytesAllDevices: t.Moved * t.Counted,
	}
	if planned && cause.Op.ID() < len(x.ops) && x.ops[cause.Op.ID()].Valid() {
		s := x.newStory(cause, axes)
		s.tell(t.Kind)
		c.Op, c.Place, c.Cause = x.input.siteOf(s.blamed).What, s.place(), s.Cause
		return c
	}
	loc := t.Op.Loc()
	if planned {
		loc = cause.Loc
	}
	c.Op, c.Place = cmp.Or(x.input.ops[loc], t.Op.Name()), placeOf(x.m, loc)
	if c.Op == t.Op.Name() || strings.HasPrefix(c.Op, "sdy.") {
		c.Cause = Cause{Reason: ReasonWritten, Text: "The program asks for it with its own " + shortName(c.Op) + "."}
	} else {
		c.Cause = Cause{Reason: ReasonHalo, Text: "The " + shortName(c.Op) + " needs data from other shards."}
	}
	return c
}

// A story is one cause as it is being worked out.
type story struct {
	*explainer
	Cause
	reason   reshard.Reason
	op       ir.Op
	operand  int      // or -1 for op's result
	value    ir.Value // what moves
	from, to *sdy.Sharding
	along    []sdy.Axis // the axes of the collective
	blamed   ir.Op
}

func (x *explainer) newStory(c reshard.Cause, along []sdy.Axis) *story {
	s := &story{explainer: x, reason: c.Reason, op: x.ops[c.Op.ID()], operand: c.Operand, from: c.From, to: c.To, along: along}
	if s.blamed = s.op; c.Value.ID() < len(x.values) && x.values[c.Value.ID()].Valid() {
		s.value = x.values[c.Value.ID()]
	} else if 0 <= c.Operand && c.Operand < s.op.NumOperands() { // the planner's stand-in for it
		s.value = s.op.Operand(c.Operand)
	} else {
		s.value = s.op.Result(0)
	}
	if t, ok := c.Type.(*ir.TensorType); ok {
		s.Tensor, s.Shape = t.String(), emit.JSONShape(t.Shape())
	}
	s.From, s.To = s.side(c.From), s.side(c.To)
	return s
}

func (s *story) side(sharding *sdy.Sharding) *Side {
	layout, ok := s.layouts[sharding]
	if mesh := sharding.Mesh(s.m.Op()); !ok && (!sharding.IsReplicated() || mesh.IsMaximal()) {
		layout, _ = shard.LayoutOf(mesh, sharding) // the planner's shardings are valid
		s.layouts[sharding] = layout
	}
	return &Side{Sharding: s.shardingText(sharding, len(s.Shape)), Annotations: []Annotation{}, Layout: layout}
}

// place is that of the blamed op. Where it has no line of Python, as a return or an op
// in one of JAX's own functions has not, that of the value or of a call stands in.
func (s *story) place() Place {
	p := placeOf(s.m, s.blamed.Loc())
	borrow := func(loc ir.Loc) {
		if other := placeOf(s.m, loc); other.Source != "" {
			p.Source, p.Scope = other.Source, other.Scope
		}
	}
	if p.Source == "" || s.blamed.Is(ir.Terminator) {
		borrow(s.value.Loc())
	}
	for op, steps := s.blamed, 0; p.Source == "" && op.Valid() && steps < searchBudget; steps++ {
		if calls := s.flow.callersOf(op); len(calls) > 0 {
			op = calls[0]
			borrow(op.Loc())
		} else {
			op = op.Parent()
		}
	}
	return p
}

// tell fills in the reason, the annotations and the text.
func (s *story) tell(kind cost.Collective) {
	reduces := kind == cost.AllReduce || kind == cost.ReduceScatter
	if reduces && (s.reason == reshard.ForPartial || len(s.from.Unreduced()) > 0) {
		s.tellPartial()
		return
	}
	moving := slices.DeleteFunc(s.from.SplitAxes(), func(a sdy.Axis) bool { return !sdy.Overlap(s.along, []sdy.Axis{a}) })
	if len(moving) == 0 {
		moving = s.from.SplitAxes()
	}
	s.From.Annotations = appendNew(s.From.Annotations, s.originsOf(s.value, moving)...)
	has := fmt.Sprintf("A %s is %s%s", s.Tensor, s.From.Sharding, because(s.From.Sharding, s.From.Annotations))
	switch name := shortName(s.op.Name()); s.reason {
	case reshard.ForHalo:
		s.Reason, s.Text = ReasonHalo, fmt.Sprintf("%s, and the %s needs data from other shards along %s.", has, name, sdy.FormatAxes(s.along))
	case reshard.ForNoRule:
		s.Reason, s.Text = ReasonNoRule, fmt.Sprintf("%s, but the %s has no sharding rule, so it runs on the whole tensor.", has, name)
	case reshard.ForConstraint:
		s.To.Annotations = []Annotation{s.annotation(s.input.siteOf(s.op), s.to)}
		s.Reason, s.Text = ReasonConstraint, fmt.Sprintf("%s, but %s asks for %s.", has, s.To.Annotations[0].name(), s.To.Sharding)
	case reshard.ForBoundary:
		s.Reason, s.Text = ReasonBoundary, fmt.Sprintf("%s, but %s.", has, s.boundary())
	default:
		s.Text = fmt.Sprintf("%s, but the %s %s.", has, name, s.operandNeed(moving))
	}
}

// tellPartial blames the op that reduced over a split dimension, not the user that happens to need the sum.
func (s *story) tellPartial() {
	reduced := s.along
	if len(reduced) == 0 {
		reduced = s.from.Unreduced()
	}
	if s.blamed = s.op; s.value.Def().Valid() {
		s.blamed = s.value.Def()
	}
	for i, axis := range reduced {
		if site, user := s.reducedOrigin(axis); site.What != "" {
			s.From.Annotations = appendNew(s.From.Annotations, s.annotation(site, nil))
			if i == 0 && user.Valid() {
				s.blamed = user
			}
		}
	}
	s.Reason = ReasonPartial
	s.Text = fmt.Sprintf("The %s works across a dimension that is split on %s%s, so each device has a partial %s.",
		shortName(s.blamed.Name()), sdy.FormatAxes(reduced), because("", s.From.Annotations), s.Tensor)
	if kept := slices.DeleteFunc(s.to.SplitAxes(), func(a sdy.Axis) bool { return !sdy.Overlap(reduced, []sdy.Axis{a}) }); len(kept) > 0 {
		if s.reason == reshard.ForBoundary {
			s.boundary()
		} else if s.reason == reshard.ForConstraint {
			s.To.Annotations = []Annotation{s.annotation(s.input.siteOf(s.op), s.to)}
		} else {
			s.peer(kept)
		}
		s.Text += fmt.Sprintf(" It is needed as %s%s.", s.To.Sharding, because(s.To.Sharding, s.To.Annotations))
	}
}

// reducedOrigin is originOf for an axis along which the value is partial. Where
// the value is needed split on that axis, its own sharding says nothing of why.
func (s *story) reducedOrigin(axis sdy.Axis) (propagate.Site, ir.Op) {
	if r := s.reducer(s.value, axis); r.Op.Valid() {
		site, _ := s.originOf(r.Op.Operand(r.Index), axis)
		return site, r.Op
	}
	return s.originOf(s.value, axis)
}

// boundary says what fixes the sharding that an operand is passed on in, and finds its annotations.
func (s *story) boundary() string {
	owner := s.op
	if s.op.Is(ir.Terminator) {
		owner = s.op.Parent()
	}
	var what string
	var targets []ir.Value
	f, returns := ir.As[fn.FuncOp](owner)
	if callee, ok := ir.As[fn.FuncOp](calleeOf(owner)); ok && callee.Entry().Valid() {
		what, targets = fmt.Sprintf("@%s takes it as", callee.SymbolName()), []ir.Value{callee.Entry().Arg(s.operand)}
	} else if _, ok := ir.As[sdy.ManualComputationOp](owner); ok {
		s.To.Annotations = []Annotation{s.annotation(s.input.siteOf(owner), s.to)}
		return fmt.Sprintf("%s asks for %s", s.To.Annotations[0].name(), s.To.Sharding)
	} else if returns {
		p := signature.Port{Func: f, Param: ir.Param{Result: true, Index: s.operand}}
		if _, ok := s.input.annotations[siteOf(p)]; ok {
			s.To.Annotations = []Annotation{s.annotation(siteOf(p), nil)}
			return fmt.Sprintf("%s asks for %s", s.To.Annotations[0].name(), s.To.Sharding)
		}
		for _, call := range s.flow.callersOf(f.Op) {
			targets = append(targets, call.Result(s.operand))
		}
		if what = fmt.Sprintf("@%s returns it as", f.SymbolName()); len(targets) == 0 {
			targets = []ir.Value{s.op.Operand(s.operand)}
		}
	} else {
		what = fmt.Sprintf("the %s passes it on as", shortName(owner.Name()))
		for _, edge := range sdy.Edges(owner) {
			if slices.Contains(edge.Sources, ir.Use{Op: s.op, Index: s.operand}) {
				targets = edge.Targets
			}
		}
	}
	if len(targets) > 0 {
		s.To.Annotations = appendNew(s.To.Annotations, s.originsOf(targets[0], s.to.SplitAxes())...)
	}
	if lost := s.lost(); len(lost) > 0 {
		s.To.Annotations = appendNew(s.To.Annotations, s.keeperOf(targets, lost)...)
	}
	return fmt.Sprintf("%s %s%s", what, s.To.Sharding, because(s.To.Sharding, s.To.Annotations))
}

// lost lists the axes of the collective that no longer split the value after it.
func (s *story) lost() []sdy.Axis {
	return slices.DeleteFunc(slices.Clone(s.along), func(a sdy.Axis) bool { return sdy.Overlap(s.to.SplitAxes(), []sdy.Axis{a}) })
}

// because returns " (from A and B)", or "" for no annotations. It leaves out a sharding that has just been stated.
func because(stated string, annotations []Annotation) string {
	if len(annotations) == 0 {
		return ""
	}
	phrases := make([]string, len(annotations))
	for i, a := range annotations {
		if phrases[i] = a.phrase(); a.Sharding == stated {
			phrases[i] = a.name()
		}
	}
	return " (from " + strings.Join(phrases, " and ") + ")"
}

// name returns such text as "arg0 (x)" or "the sharding_constraint at train.py:12".
func (a Annotation) name() string {
	switch {
	case strings.HasPrefix(a.On, "arg") || strings.HasPrefix(a.On, "result"):
		return a.On
	case a.Source != "":
		return fmt.Sprintf("the %s at %s", shortName(a.On), path.Base(a.Source))
	case a.Line != 0:
		return fmt.Sprintf("the %s on line %d", shortName(a.On), a.Line)
	}
	return "a " + shortName(a.On)
}

func (a Annotation) phrase() string {
	if a.Sharding == "" {
		return a.name()
	}
	return a.Sharding + " on " + a.name()
}

// shortName drops the dialect from the name of an op.
func shortName(op string) string { return op[strings.IndexByte(op, '.')+1:] }
