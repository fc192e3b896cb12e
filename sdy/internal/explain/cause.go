package explain

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/emit"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/shard"
)

// A story is one cause as it is being worked out.
type story struct {
	*explainer
	Cause
	reason   Reason
	node     *graph.Node
	op       ir.Op
	operand  int      // or -1 for op's result
	value    ir.Value // what moves
	from, to *sdy.Sharding
	along    []sdy.Axis // the axes of the collective
	blamed   ir.Op
}

func (x *explainer) newStory(made plan.Collective, along []sdy.Axis) *story {
	n, strategy := &x.Nodes[made.Node], x.Choice[made.Node]
	s := &story{explainer: x, node: n, op: n.Op, along: along}
	switch {
	case made.Copy != plan.Original:
		c := x.Copies[made.Copy]
		use := x.Uses[c.Cause]
		s.op, s.operand, s.value, s.from, s.to = use.Op, use.Index, x.Values[c.Value].IR, c.From.Sharding(), c.To.Sharding()
		s.reason = reasonOf(n)
	case strategy.Method == rule.Local:
		s.reason, s.operand, s.value = ReasonPartial, -1, n.Op.Result(0)
		s.from = strategy.Layouts[n.Op.NumOperands()].Sharding()
		s.to = s.from
	default:
		s.reason, s.value, s.from = ReasonHalo, n.Op.Operand(0), strategy.Layouts[0].Sharding()
		if s.to = s.from; n.Group != nil {
			s.op = n.Group.Ops[len(n.Group.Ops)-1]
		}
	}
	t := s.value.Tensor()
	s.blamed, s.Tensor, s.Shape = s.op, t.String(), emit.JSONShape(t.Shape())
	s.From, s.To = s.side(s.from), s.side(s.to)
	return s
}

// reasonOf says why a node needs a value in another layout, as far as its role does.
func reasonOf(n *graph.Node) Reason {
	switch {
	case n.Role == graph.Constraint:
		return ReasonConstraint
	case n.Role != graph.Compute:
		return ReasonBoundary
	case n.Signature.Rule == nil:
		return ReasonNoRule
	}
	return ReasonMismatch
}

func (s *story) side(sharding *sdy.Sharding) *Side {
	t := s.tiling(sharding)
	return &Side{Sharding: t.Sharding, Annotations: []Annotation{}, Layout: t.Layout}
}

func (s *story) tiling(sharding *sdy.Sharding) Tiling {
	layout, ok := s.layouts[sharding]
	if mesh := sharding.Mesh(s.m.Op()); !ok && (!sharding.IsReplicated() || mesh.IsMaximal()) {
		layout, _ = shard.LayoutOf(mesh, sharding) // the planner's shardings are valid
		s.layouts[sharding] = layout
	}
	return Tiling{s.shardingText(sharding, len(s.Shape)), layout}
}

// tell fills in the reason, the annotations and the text.
func (s *story) tell(kind pricing.Collective) {
	reduces := kind == pricing.AllReduce || kind == pricing.ReduceScatter
	if reduces && (s.reason == ReasonPartial || len(s.from.Unreduced()) > 0) {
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
	case ReasonHalo:
		s.Reason, s.Text = ReasonHalo, fmt.Sprintf("%s, and the %s needs data from other shards along %s.", has, name, sdy.FormatAxes(s.along))
	case ReasonNoRule:
		s.Reason, s.Text = ReasonNoRule, fmt.Sprintf("%s, but the %s has no sharding rule, so it runs on the whole tensor.", has, name)
	case ReasonConstraint:
		s.To.Annotations = []Annotation{s.annotation(s.input.siteOf(s.op), s.to)}
		s.Reason, s.Text = ReasonConstraint, fmt.Sprintf("%s, but %s asks for %s.", has, s.To.Annotations[0].name(), s.To.Sharding)
	case ReasonBoundary:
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
		found, user := s.reducedOrigins(axis)
		if s.From.Annotations = appendNew(s.From.Annotations, found...); i == 0 && user.Valid() {
			s.blamed = user
		}
	}
	s.Reason = ReasonPartial
	s.Text = fmt.Sprintf("The %s works across a dimension that is split on %s%s, so each device has a partial %s.",
		shortName(s.blamed.Name()), sdy.FormatAxes(reduced), because("", s.From.Annotations), s.Tensor)
	if kept := slices.DeleteFunc(s.to.SplitAxes(), func(a sdy.Axis) bool { return !sdy.Overlap(reduced, []sdy.Axis{a}) }); len(kept) > 0 {
		if s.reason == ReasonBoundary {
			s.boundary()
		} else if s.reason == ReasonConstraint {
			s.To.Annotations = []Annotation{s.annotation(s.input.siteOf(s.op), s.to)}
		} else {
			s.peer(kept)
		}
		s.Text += fmt.Sprintf(" It is needed as %s%s.", s.To.Sharding, because(s.To.Sharding, s.To.Annotations))
	}
}

// reducedOrigins returns the annotations behind an axis along which the value is partial, and the op that made
// it so. Where the value is needed split on that axis, its own sharding says nothing of why.
func (s *story) reducedOrigins(axis sdy.Axis) (found []Annotation, op ir.Op) {
	op, operands := s.reducer(s.value, axis)
	if !op.Valid() {
		op, operands = s.originOf(s.value, axis).user, []ir.Value{s.value}
	}
	for _, v := range operands {
		found = appendNew(found, s.originsOf(v, []sdy.Axis{axis})...)
	}
	return found, op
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
		for _, call := range s.callers[f.Op] {
			targets = append(targets, call.Result(s.operand))
		}
		if what = fmt.Sprintf("@%s returns it as", f.SymbolName()); len(targets) == 0 {
			targets = []ir.Value{s.op.Operand(s.operand)}
		}
	} else {
		what = fmt.Sprintf("the %s passes it on as", shortName(owner.Name()))
		if s.node.First >= 0 {
			targets = []ir.Value{s.Values[s.node.First].IR}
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
