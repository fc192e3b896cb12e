package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/sdy/rule"
)

// This file finds the annotations behind a sharding. An axis that is present
// has a provenance. One that is absent has none, so the closed annotation that
// keeps it out is searched for among the value's users.

// A Survey is what the input said, before propagation added to it.
type Survey struct {
	annotations map[propagate.Site]writtenSharding
	constrained map[ir.Loc]bool
	constraints []ir.Loc
	hasSources  bool
}

type writtenSharding struct {
	on   string
	port signature.Port // if it is on one
	*sdy.Sharding
}

// SurveyOf reads the annotations of m.
func SurveyOf(m *ir.Module) Survey {
	s := Survey{annotations: map[propagate.Site]writtenSharding{}, constrained: map[ir.Loc]bool{}}
	for op := range m.Op().Walk() {
		if _, ok := ir.As[sdy.ShardingConstraintOp](op); ok {
			s.constraints, s.constrained[op.Loc()] = append(s.constraints, op.Loc()), true
		}
		s.hasSources = s.hasSources || m.Written(op.Loc()).Frame().Line != 0
		if f, ok := ir.As[fn.FuncOp](op); ok {
			for _, p := range signature.Ports(f) {
				on := p.String()
				if f.SymbolName() != "main" {
					on += " of @" + f.SymbolName()
				}
				if p.Sharding() != nil {
					s.annotations[siteOf(p)] = writtenSharding{on, p, p.Sharding()}
				}
			}
		} else if op.NumResults() == 1 && sdy.ShardingOf(op.Result(0)) != nil && op.NumRegions() == 0 {
			s.annotations[s.siteOf(op)] = writtenSharding{on: op.Name(), Sharding: sdy.ShardingOf(op.Result(0))}
		}
	}
	return s
}

// siteOf names op as the input did: propagation turns a constraint into a reshard.
func (s Survey) siteOf(op ir.Op) propagate.Site {
	if op.Name() == (sdy.ReshardOp{}).OpName() && s.constrained[op.Loc()] {
		return propagate.Site{Loc: op.Loc(), What: sdy.ShardingConstraintOp{}.OpName()}
	}
	return propagate.Site{Loc: op.Loc(), What: op.Name()}
}

// siteOf names p as propagation does.
func siteOf(p signature.Port) propagate.Site {
	kind := "argument"
	if p.Result {
		kind = "result"
	}
	return propagate.Site{Loc: p.Loc(), What: fmt.Sprintf("%s %d of @%s", kind, p.Index, p.Func.SymbolName())}
}

// searchBudget bounds the values that one search visits, so that it stays near the collective, and fanOut
// the operands, results, uses or calls that it reads of each. So wide ops take no more time than others.
const searchBudget, fanOut = 100, 16

// few returns the first of n values.
func few(n int, value func(int) ir.Value) []ir.Value {
	values := make([]ir.Value, min(n, fanOut))
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func resultsOf(op ir.Op) []ir.Value { return few(op.NumResults(), op.Result) }

func usesOf(v ir.Value) (uses []ir.Use) {
	for use := range v.Uses() {
		if uses = append(uses, use); len(uses) == fanOut {
			break
		}
	}
	return uses
}

// ruleOf remembers the rule of op, as finding it reads all operands.
func (x *explainer) ruleOf(op ir.Op) *rule.Rule {
	r, ok := x.rules[op]
	if !ok && op.Valid() {
		r = x.Rules.Of(op)
		x.rules[op] = r
	}
	return r
}

// sources returns the values that v is directly computed from.
func (x *explainer) sources(v ir.Value) []ir.Value {
	id, ok := x.ValueOf(v)
	if ok && x.Nodes[x.Values[id].Node].Signature == nil {
		into := x.into[x.Values[id].Node]
		if x.ruleOf(v.Def()) == nil {
			return few(len(into), func(i int) ir.Value { return x.Values[into[i]].IR })
		}
	}
	if def := v.Def(); def.Valid() {
		return few(def.NumOperands(), def.Operand)
	}
	return nil
}

// search visits start and what visit returns, nearest first, until visit is done.
func search(start []ir.Value, visit func(v ir.Value) (next []ir.Value, done bool)) {
	queue := slices.Clone(start)
	for i := 0; i < len(queue); i++ {
		next, done := visit(queue[i])
		if done {
			return
		}
		for _, v := range next {
			if len(queue) < searchBudget && v.Tensor() != nil && !slices.Contains(queue, v) {
				queue = append(queue, v)
			}
		}
	}
}

type originKey struct {
	v    ir.Value
	axis sdy.Axis
}

// An origin is the annotation that put an axis on a value or, where the planner passed it on or it was
// reduced over, on the nearest value that it is computed from. user is then the op that took that one in.
type origin struct {
	site propagate.Site
	user ir.Op
}

func (x *explainer) originOf(v ir.Value, axis sdy.Axis) origin {
	o, ok := x.origins[originKey{v, axis}]
	if ok {
		return o
	}
	users := map[ir.Value]ir.Op{}
	search([]ir.Value{v}, func(v ir.Value) ([]ir.Value, bool) {
		if o.site = x.ownOrigin(v, axis); o.site.What != "" {
			o.user = users[v]
			return nil, true
		}
		sources := x.sources(v)
		for _, source := range sources {
			if !users[source].Valid() {
				users[source] = v.Def()
			}
		}
		return sources, false
	})
	x.origins[originKey{v, axis}] = o
	return o
}

func (x *explainer) ownOrigin(v ir.Value, axis sdy.Axis) propagate.Site {
	if s := sdy.ShardingOf(v); !sdy.Overlap(s.SplitAxes(), []sdy.Axis{axis}) {
		return propagate.Site{}
	}
	for _, o := range x.provenance.Of(v) {
		if o.Axis.Overlaps(axis) {
			return o.Annotation
		}
	}
	// Without propagation, a sharding is its own annotation.
	if f, ok := ir.As[fn.FuncOp](v.Block().Parent()); ok && !v.Def().Valid() {
		return siteOf(signature.Port{Func: f, Param: ir.Param{Index: v.Index()}})
	} else if v.Def().Valid() && x.input.annotations[x.input.siteOf(v.Def())].Sharding != nil {
		return x.input.siteOf(v.Def())
	}
	return propagate.Site{}
}

// reducer returns the nearest op behind v in which axis splits a dimension that the results lack, and the operands that have it.
func (x *explainer) reducer(v ir.Value, axis sdy.Axis) (op ir.Op, operands []ir.Value) {
	search([]ir.Value{v}, func(v ir.Value) ([]ir.Value, bool) {
		r := x.ruleOf(v.Def())
		for i := 0; r != nil && i < min(r.NumOperands(), fanOut); i++ {
			for d, factors := range r.Dims(i) {
				reduced := slices.ContainsFunc(factors, func(f int) bool { return r.Factor(f).Kind == sdy.Reduce })
				if reduced && slices.ContainsFunc(sdy.ShardingOf(v.Def().Operand(i)).Axes(d), axis.Overlaps) {
					op, operands = v.Def(), append(operands, v.Def().Operand(i))
				}
			}
		}
		return x.sources(v), op.Valid()
	})
	return op, operands
}

// originsOf returns the annotations behind some axes of v.
func (x *explainer) originsOf(v ir.Value, axes []sdy.Axis) (found []Annotation) {
	for _, axis := range axes {
		if site := x.originOf(v, axis).site; site.What != "" {
			found = appendNew(found, x.annotation(site, nil))
		}
	}
	return found
}

// keeperOf returns the nearest closed annotation that values flow into and that lacks the axes.
func (x *explainer) keeperOf(values []ir.Value, axes []sdy.Axis) (found []Annotation) {
	search(values, func(v ir.Value) (next []ir.Value, done bool) {
		if sdy.Overlap(sdy.ShardingOf(v).SplitAxes(), axes) {
			return nil, false
		}
		sites := []propagate.Site{}
		if v.Def().Valid() {
			sites = append(sites, x.input.siteOf(v.Def()))
		}
		for _, use := range usesOf(v) {
			f, returns := ir.As[fn.FuncOp](use.Op.Parent())
			if callee := calleeOf(use.Op); callee.Valid() && callee.Region(0).Entry().Valid() {
				next = append(next, callee.Region(0).Entry().Arg(use.Index))
			} else if returns && use.Op.Is(ir.Terminator) {
				sites = append(sites, siteOf(signature.Port{Func: f, Param: ir.Param{Result: true, Index: use.Index}}))
				for _, call := range x.callers[f.Op] {
					next = append(next, call.Result(use.Index))
				}
			} else if use.Op.Is(ir.Terminator) && use.Index < use.Op.Parent().NumResults() {
				next = append(next, use.Op.Parent().Result(use.Index))
			} else {
				next = append(next, resultsOf(use.Op)...)
			}
		}
		for _, site := range sites {
			s := x.input.annotations[site].Sharding
			if slices.ContainsFunc(s.Spec().Dims, func(d sdy.Dim) bool { return !d.Open }) && !sdy.Overlap(s.SplitAxes(), axes) {
				found = []Annotation{x.annotation(site, nil)}
				return nil, true
			}
		}
		return next, false
	})
	return found
}

// annotation describes a site. s is its sharding, if the survey does not have that.
func (x *explainer) annotation(site propagate.Site, s *sdy.Sharding) Annotation {
	a := Annotation{On: site.What, Place: x.placeOf(site.Loc), site: site}
	if written, ok := x.input.annotations[site]; ok {
		a.On, s = written.on, written.Sharding
	}
	if a.Scope = ""; s != nil {
		a.Sharding = x.shardingText(s, s.Rank())
	}
	return a
}

func appendNew(list []Annotation, more ...Annotation) []Annotation {
	for _, a := range more {
		if !slices.ContainsFunc(list, func(old Annotation) bool { return old.On == a.On && old.Sharding == a.Sharding && old.Place == a.Place }) {
			list = append(list, a)
		}
	}
	return list
}

type textKey struct {
	*sdy.Sharding
	rank int
}

// shardingText writes s, which may be nil, as IR does, but names its mesh only if the program has several.
func (x *explainer) shardingText(s *sdy.Sharding, rank int) string {
	text, ok := x.texts[textKey{s, rank}]
	if !ok {
		text = x.spell(s, rank)
		x.texts[textKey{s, rank}] = text
	}
	return text
}

func (x *explainer) spell(s *sdy.Sharding, rank int) string {
	if mesh := s.Mesh(x.m.Op()); mesh.IsMaximal() {
		return fmt.Sprint("[device ", mesh.Device(0), " only]")
	}
	dims := make([]string, rank)
	for d := range dims {
		if dims[d] = sdy.FormatAxes(s.Axes(d)); s.Dim(d).Open && dims[d] == "{}" {
			dims[d] = "{?}"
		} else if s.Dim(d).Open {
			dims[d] = strings.TrimSuffix(dims[d], "}") + ", ?}"
		}
	}
	text := "[" + strings.Join(dims, ", ") + "]"
	if len(s.Unreduced()) > 0 {
		text += " unreduced=" + sdy.FormatAxes(s.Unreduced())
	}
	if len(x.meshes) > 1 && !s.IsReplicated() {
		text += " on " + s.MeshRef().String()
	}
	return text
}
