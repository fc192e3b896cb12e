package propagate

import (
	"fmt"
	"slices"
	"sort"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// A Site is a place in the program as it was given. It outlives the ops there.
type Site struct {
	Loc ir.Loc
	// What is an op's name, or reads like "argument 0 of @main" or "result 1 of @main".
	What string
}

// An Origin says why an axis splits a dimension of a value.
type Origin struct {
	Dim  int
	Axis sdy.Axis
	// Annotation is where the user wrote the axis.
	Annotation Site
	// Through is the op that brought it to the value, or to a member of its group.
	// It is zero if the annotation is the value's own.
	Through Site
}

// Provenance holds the origins of the axes of a module that [Run] has finished.
// The lists that it returns are by dimension, then major to minor, and must not be modified.
type Provenance struct {
	values  [][]Origin // by ir.Value.ID
	results map[resultKey][]Origin
}

type resultKey struct {
	f     ir.Op
	index int
}

// Of returns an origin for each axis that splits v. It knows the values that Run
// left, even once they are erased, and none that were made later.
func (p *Provenance) Of(v ir.Value) []Origin {
	if v.ID() >= len(p.values) {
		return nil
	}
	return p.values[v.ID()]
}

func (p *Provenance) set(v ir.Value, origins []Origin) {
	if v.ID() >= len(p.values) {
		p.values = append(p.values, make([][]Origin, v.Module().NumValueIDs()-len(p.values))...)
	}
	p.values[v.ID()] = origins
}

// OfResult is Of for result i of the function f.
func (p *Provenance) OfResult(f fn.FuncOp, i int) []Origin { return p.results[resultKey{f.Op, i}] }

// A trace records each axis as it arrives at a slot. Its publishing methods accept nil.
type trace struct {
	g       *graph
	origins [][]Origin // by slot, oldest first
	out     *Provenance
}

func newTrace(g *graph) *trace {
	*g.opts.Provenance = Provenance{results: map[resultKey][]Origin{}}
	t := &trace{g, make([][]Origin, len(g.shardings)), g.opts.Provenance}
	for at, s := range g.shardings {
		for d := range s.Rank() {
			for _, a := range s.Axes(d) {
				annotation, through := t.sitesOf(slot(at))
				t.origins[at] = append(t.origins[at], Origin{d, a, annotation, through})
			}
		}
	}
	return t
}

// sitesOf says where the initial sharding of a slot is written, and what copied it from there.
func (t *trace) sitesOf(at slot) (annotation, through Site) {
	instances := t.g.instances
	in := instances[sort.Search(len(instances), func(i int) bool { return instances[i].base > at })-1]
	v := in.values[at-in.base]
	if !v.Valid() {
		return resultSite(in.Op, int(at-in.base)), Site{}
	}
	if s := t.g.overrides.get(v.ID()); s != nil && sdy.ShardingOf(v) == nil {
		through = opSite(s.by)
	}
	return t.g.annotationOf(v), through
}

func resultSite(f ir.Op, i int) Site {
	return Site{f.Loc(), fmt.Sprintf("result %d of @%s", i, f.SymbolName())}
}

func opSite(op ir.Op) Site { return Site{op.Loc(), op.Name()} }

// annotationOf says where the initial sharding of v is written.
func (p *program) annotationOf(v ir.Value) Site {
	v = p.holder(v)
	if s := p.overrides.get(v.ID()); s != nil && s.like.Valid() {
		return p.annotationOf(s.like)
	} else if s != nil && sdy.ShardingOf(v) == nil {
		return opSite(s.by)
	}
	if call, ok := ir.As[fn.CallOp](v.Def()); ok && sdy.ShardingOf(v) == nil {
		return resultSite(call.Callee().Op, v.Index())
	}
	if def := v.Def(); def.Valid() {
		return opSite(def)
	}
	owner := v.Block().Parent()
	if name := owner.SymbolName(); name != "" {
		return Site{v.Loc(), fmt.Sprintf("argument %d of @%s", v.Index(), name)}
	}
	return Site{v.Loc(), fmt.Sprintf("argument %d of %s", v.Index(), owner.Name())}
}

// record notes the axes that s adds to a slot, which came from one of the slots from.
func (t *trace) record(at slot, s *sdy.Sharding, through *node, from []slot) {
	for d := range s.Rank() {
		for _, a := range s.Axes(d) {
			if !slices.ContainsFunc(t.g.shardings[at].Axes(d), func(old sdy.Axis) bool { return old.Contains(a) }) {
				t.origins[at] = append(t.origins[at], Origin{d, a, t.source(at, d, a, through, from), opSite(through.op)})
			}
		}
	}
}

// source finds the annotation behind axis a of dimension d of a slot: that of a
// dimension which has the axis and shares a factor with d.
func (t *trace) source(at slot, d int, a sdy.Axis, through *node, from []slot) Site {
	related := func(_, dim int) bool { return dim == d } // for the members of a group, and boundaries
	if len(from) > 1 {
		related = func(tensor, dim int) bool {
			for own, s := range from {
				shares := func(f int) bool { return through.rule.DimOf(own, f) == d }
				if s == at && slices.ContainsFunc(through.rule.Dims(tensor)[dim], shares) {
					return true
				}
			}
			return false
		}
	}
	var partial Site
	for tensor, other := range from {
		for _, o := range slices.Backward(t.origins[other]) {
			switch {
			case !o.Axis.Overlaps(a) || !related(tensor, o.Dim) || !slices.ContainsFunc(t.g.shardings[other].Axes(o.Dim), a.Overlaps):
			case o.Axis.Contains(a):
				return o.Annotation
			default:
				partial = o.Annotation
			}
		}
	}
	return partial
}

// final returns the latest origin of each axis that a slot has ended with.
func (t *trace) final(at slot) (origins []Origin) {
	s := t.g.shardings[at]
	for d := range s.Rank() {
		for _, a := range s.Axes(d) {
			for _, o := range slices.Backward(t.origins[at]) {
				if o.Dim == d && o.Axis.Overlaps(a) {
					o.Axis = a
					origins = append(origins, o)
					break
				}
			}
		}
	}
	return origins
}

func (t *trace) publish(v ir.Value, at slot) {
	if t != nil {
		t.out.set(v, t.final(at))
	}
}

func (t *trace) publishResult(f fn.FuncOp, i int, at slot) {
	if t != nil {
		t.out.results[resultKey{f.Op, i}] = t.final(at)
	}
}

func (t *trace) rename(old, v ir.Value) {
	if t != nil {
		t.out.set(v, t.out.Of(old))
	}
}
