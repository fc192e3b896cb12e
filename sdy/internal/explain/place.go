package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// This file finds the user's line behind an op. Take
//
//	def dense(x, w): return x @ w    # model.py:3, under jax.jit
//	y = dense(dense(x, w1), w2)      # model.py:8 and model.py:9
//
// The program has one @dense, whose dot knows only model.py:3. So the line of each call is added to it:
// from the op's location if the call was inlined, and otherwise from the calls of the plan, each with its share of the runs.

// maxFrames bounds the frames, and the calls, that are read for one op.
const maxFrames = 64

// A trace is what the locations of an op, and of the calls that lead to it, say of the user's code.
type trace struct {
	// source is the innermost line of the user's, library that of any code, and caller the call of the shared function that holds source.
	source, library, caller string
	backward                bool
}

// A helper is a function with several calls. It has the user's lines of those.
type helper map[string]bool

// Helpers has the shared function that each call runs, by the call's location.
type Helpers map[*ir.LocAttr]helper

// HelpersOf reads the calls of m, before any is inlined.
func HelpersOf(m *ir.Module) Helpers {
	calls, helpers := map[ir.Op][]*ir.LocAttr{}, Helpers{}
	var callees []ir.Op
	for op := range m.Op().Walk() {
		if callee := calleeOf(op); callee.Valid() && m.Written(op.Loc()) != nil {
			if calls[callee] = append(calls[callee], segments(nil, m.Written(op.Loc()))[0]); len(calls[callee]) == 2 {
				callees = append(callees, callee)
			}
		}
	}
	for _, callee := range callees {
		h := helper{}
		for _, call := range calls[callee] {
			h[readTrace(call).source], helpers[call] = true, h
		}
	}
	return helpers
}

// segments appends the location of an op, and then those of the calls that it was inlined from.
func segments(list []*ir.LocAttr, l *ir.LocAttr) []*ir.LocAttr {
	if l == nil || len(list) == maxFrames {
		return list
	} else if parts := l.Parts(); parts.Kind == ir.LocCallSite {
		return segments(segments(list, parts.Children[0]), parts.Children[1])
	}
	return append(list, l)
}

// readTrace reads one location. JAX names the ops of a backward pass transpose(jvp(...)).
func readTrace(l *ir.LocAttr) trace {
	t := trace{backward: strings.Contains(l.Name(), "transpose(")}
	text := func(frame ir.Position) string { return frame.File + ":" + strconv.Itoa(frame.Line) }
	frame, own := l.OwnFrame()
	if own {
		t.source = text(frame)
	}
	if innermost := l.Frame(); innermost.Line != 0 && (!own || innermost != frame) {
		t.library = text(innermost)
	}
	return t
}

// calledFrom adds a call to t. h is its callee, if that is shared. JAX lowers such a function
// once, so a line of one of its calls that turns up inside it is only that of the first.
func (t trace) calledFrom(call trace, h helper) trace {
	t.library, t.backward = cmp.Or(t.library, call.library), t.backward || call.backward
	switch {
	case t.source == "" || h[t.source] && call.source != "":
		t.source, t.caller = call.source, call.caller
	case h != nil && t.caller == "":
		t.caller = call.source
	default:
		t.caller = cmp.Or(t.caller, call.caller)
	}
	return t
}

// A locator turns locations into places.
type locator struct {
	m       *ir.Module
	helpers Helpers
	traces  map[*ir.LocAttr]trace
}

func (l *locator) traceOf(loc ir.Loc) trace {
	written := l.m.Written(loc)
	t, ok := l.traces[written]
	if !ok {
		for _, segment := range segments(nil, written) {
			t = t.calledFrom(readTrace(segment), l.helpers[segment])
		}
		l.traces[written] = t
	}
	if written.Frame().Line == 0 { // of a plain place, bytecode keeps only the position
		if at := l.m.Position(loc); at.Line != 0 && at.File != l.m.Source().Name {
			t = t.calledFrom(readTrace(l.m.Context().FileLoc(at.File, at.Line, at.Col)), nil)
		}
	}
	return t
}

func (l *locator) helperOf(call ir.Op) helper {
	if list := segments(nil, l.m.Written(call.Loc())); len(list) > 0 {
		return l.helpers[list[0]]
	}
	return nil
}

func (l *locator) placeOf(loc ir.Loc) Place {
	p := Place{Scope: l.m.Written(loc).Name(), Line: lineOf(l.m, loc)}
	return p.with(l.traceOf(loc))
}

// PlaceOf returns the place of loc, with the innermost line of the user's own code.
func PlaceOf(m *ir.Module, loc ir.Loc) Place {
	return (&locator{m: m, traces: map[*ir.LocAttr]trace{}}).placeOf(loc)
}

func lineOf(m *ir.Module, loc ir.Loc) int {
	if at := m.Position(loc); at.File == m.Source().Name {
		return at.Line
	}
	return 0
}

func (p Place) with(t trace) Place {
	p.Source, p.Caller = cmp.Or(t.source, t.library), t.caller
	return p
}

// A callPath is one way to reach an op, with its share of the op's runs.
type callPath struct {
	trace
	share float64
}

// A callSite stands for the like calls of one function.
type callSite struct {
	callPath
	helper helper
	in     int32 // the function that has them
}

type pathsKey struct {
	trace
	f int32
}

// findCallSites merges the calls of each function that come from one line.
func (x *explainer) findCallSites() {
	type key struct {
		pathsKey
		callee int32
	}
	x.sites = make([][]callSite, len(x.Funcs))
	index, runs := map[key]int{}, make([]float64, len(x.Funcs))
	for _, f := range x.CallersFirst(x.entry) {
		for _, call := range x.Funcs[f].Calls {
			k := key{pathsKey{x.traceOf(call.Op.Loc()), f}, call.Callee}
			if _, ok := index[k]; !ok {
				index[k] = len(x.sites[call.Callee])
				x.sites[call.Callee] = append(x.sites[call.Callee], callSite{callPath{trace: k.trace}, x.helperOf(call.Op), f})
			}
			counted := x.total.Frequencies[call.Scope].Counted
			x.sites[call.Callee][index[k]].share += counted
			runs[call.Callee] += counted
		}
	}
	for f, sites := range x.sites {
		for i := range sites {
			if sites[i].share /= cmp.Or(runs[f], 1); runs[f] == 0 {
				sites[i].share = 1 / float64(len(sites))
			}
		}
	}
}

// pathsTo completes the trace of an op of function f in each way that f is called, the most frequent first.
func (x *explainer) pathsTo(t trace, f int32, depth int) []callPath {
	if len(x.sites[f]) == 0 || depth == maxFrames {
		return []callPath{{t, 1}}
	}
	paths, ok := x.paths[pathsKey{t, f}]
	if ok {
		return paths
	}
	index := map[trace]int{}
	for _, site := range x.sites[f] {
		for _, outer := range x.pathsTo(t.calledFrom(site.trace, site.helper), site.in, depth+1) {
			if _, ok := index[outer.trace]; !ok {
				index[outer.trace], paths = len(paths), append(paths, callPath{trace: outer.trace})
			}
			paths[index[outer.trace]].share += site.share * outer.share
		}
	}
	slices.SortStableFunc(paths, func(a, b callPath) int { return cmp.Compare(b.share, a.share) })
	x.paths[pathsKey{t, f}] = paths
	return paths
}

// locate returns the place of an op of function f, and the paths to it. Where it has no line of the user's,
// as a return has not, that of the value which it moves, or of the ops around it, stands in. The value may be zero.
func (x *explainer) locate(op ir.Op, value ir.Value, f int32) (Place, []callPath) {
	p, t := x.placeOf(op.Loc()), x.traceOf(op.Loc())
	if value.Valid() && (t.source == "" || op.Is(ir.Terminator)) {
		if call := value.Def(); calleeOf(call).Valid() && call != op && !op.Is(ir.Terminator) {
			t = t.calledFrom(x.traceOf(call.Loc()), x.helperOf(call))
		} else if other := x.traceOf(value.Loc()); other.source != "" && (op.Is(ir.Terminator) || f == x.entry) {
			t, p.Scope = other, x.m.Written(value.Loc()).Name()
		}
	}
	for outer := op.Parent(); t.source == "" && outer.Valid() && outer.Name() != (fn.FuncOp{}).OpName(); outer = outer.Parent() {
		t = t.calledFrom(x.traceOf(outer.Loc()), nil)
	}
	paths := x.pathsTo(t, f, 0)
	return p.with(paths[0].trace), paths
}

// calleeOf returns the function that op calls, or the zero Op.
func calleeOf(op ir.Op) ir.Op {
	if call, ok := ir.As[fn.CallOp](op); ok {
		return call.Callee().Op
	}
	return ir.Op{}
}
