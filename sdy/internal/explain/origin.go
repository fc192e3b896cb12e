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
	ops         map[ir.Loc]string // names
	hasSources  bool
}

type writtenSharding struct {
	on string
	*sdy.Sharding
}

// SurveyOf reads the annotations of m.
func SurveyOf(m *ir.Module) Survey {
	s := Survey{annotations: map[propagate.Site]writtenSharding{}, ops: map[ir.Loc]string{}}
	for op := range m.Op().Walk() {
		s.ops[op.Loc()] = op.Name()
		s.hasSources = s.hasSources || m.Written(op.Loc()).Frame().Line != 0
		if f, ok := ir.As[fn.FuncOp](op); ok {
			for _, p := range signature.Ports(f) {
				on := p.String()
				if f.SymbolName() != "main" {
					on += " of @" + f.SymbolName()
				}
				if p.Sharding() != nil {
					s.annotations[siteOf(p)] = writtenSharding{on, p.Sharding()}
				}
			}
		} else if op.NumResults() == 1 && sdy.ShardingOf(op.Result(0)) != nil && op.NumRegions() == 0 {
			s.annotations[s.siteOf(op)] = writtenSharding{op.Name(), sdy.ShardingOf(op.Result(0))}
		}
	}
	return s
}

// siteOf names op as the input did: propagation turns a constraint into a reshard.
func (s Survey) siteOf(op ir.Op) propagate.Site {
	if name := s.ops[op.Loc()]; op.Name() == (sdy.ReshardOp{}).OpName() && name == (sdy.ShardingConstraintOp{}).OpName() {
		return propagate.Site{Loc: op.Loc(), What: name}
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

// searchBudget bounds the values that one search visits, so that it stays near the collective.
const searchBudget = 200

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

// originOf returns the annotation that put an axis on v or, where the planner
// passed it on or it was reduced over, on the nearest value that v is computed
// from. user is then the op that took that value in.
func (x *explainer) originOf(v ir.Value, axis sdy.Axis) (site propagate.Site, user ir.Op) {
	users := map[ir.Value]ir.Op{}
	search([]ir.Value{v}, func(v ir.Value) ([]ir.Value, bool) {
		if site = x.ownOrigin(v, axis); site.What != "" {
			user = users[v]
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
	return site, user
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

// reducer returns the operand of the nearest op behind v in which axis splits a dimension that the results lack.
func (x *explainer) reducer(v ir.Value, axis sdy.Axis) (found ir.Use) {
	search([]ir.Value{v}, func(v ir.Value) ([]ir.Value, bool) {
		var r *rule.Rule
		if v.Def().Valid() {
			r = x.Rules.Of(v.Def())
		}
		for i := 0; r != nil && i < r.NumOperands(); i++ {
			for d, factors := range r.Dims(i) {
				reduced := slices.ContainsFunc(factors, func(f int) bool { return r.Factor(f).Kind == sdy.Reduce })
				if reduced && slices.ContainsFunc(sdy.ShardingOf(v.Def().Operand(i)).Axes(d), axis.Overlaps) {
					found = ir.Use{Op: v.Def(), Index: i}
					return nil, true
				}
			}
		}
		return x.sources(v), false
	})
	return found
}

// originsOf returns the annotations behind some axes of v.
func (x *explainer) originsOf(v ir.Value, axes []sdy.Axis) (found []Annotation) {
	for _, axis := range axes {
		if site, _ := x.originOf(v, axis); site.What != "" {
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
		for use := range v.Uses() {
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
				next = append(next, use.Op.Results()...)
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
	a := Annotation{On: site.What, Place: PlaceOf(x.m, site.Loc)}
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
		if !slices.Contains(list, a) {
			list = append(list, a)
		}
	}
	return list
}

// shardingText writes s, which may be nil, as IR does, but names its mesh only if the program has several.
func (x *explainer) shardingText(s *sdy.Sharding, rank int) string {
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
