package prepare

import (
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/transform"
	"github.com/shardwright/shardwright/stablehlo"
)

const (
	// smallFunction is the most ops that are copied to each of several call sites.
	smallFunction = 40
	// maxProgram is the size, in ops, past which inlining lets no program grow.
	maxProgram = 500_000
)

// CompositeAttr marks a call that is to become a composite again, and so is not inlined.
const CompositeAttr = "sdy.composite"

// CallDecomposition replaces a composite by a call of its decomposition, and returns that or,
// if it cannot, the zero Op. Its name and attributes describe the op on whole tensors, not on tiles.
func CallDecomposition(op ir.Op) ir.Op {
	callee, ok := ir.As[fn.FuncOp](op.LookupSymbol(stablehlo.CompositeOp{Op: op}.Decomposition()))
	if !ok || op.NumRegions() > 0 {
		return ir.Op{}
	}
	call := fn.Call(ir.NewBuilder(ir.Before(op), op.Loc()), callee, op.Operands()...)
	call.SetAttrs(op.Attrs())
	op.ReplaceWith(call.Results()...)
	return call.Op
}

// A function is what decides whether calls of it are inlined.
type function struct {
	fn.FuncOp
	size, depth int // ops and nested regions; once decided, with its own calls inlined
	calls       []site
	hasGroup    bool

	callers          []site
	entered, decided bool
	recursive        bool
	inlined          bool
}

type site struct {
	fn.CallOp
	depth int // of the regions around it, the function's included
}

// An inliner chooses the functions to inline, callees first.
type inliner struct {
	funcs  map[ir.Op]*function
	size   int // of the program, with the choices so far
	copied int // a bound on the ops that they copy
}

// inline dissolves the calls of each private function that has one call site, and of
// each small function, so that a plan can move communication across them.
func inline(ctx context.Context, s *survey) (changed bool, err error) {
	if len(s.ops[callOp]) == 0 {
		return false, nil
	}
	in := inliner{funcs: make(map[ir.Op]*function, len(s.funcs))}
	for _, f := range s.funcs {
		in.funcs[f.Op] = f
		in.size += f.size
	}
	for _, f := range s.funcs {
		for _, call := range f.calls {
			if callee := in.funcs[call.Callee().Op]; callee != nil {
				callee.callers = append(callee.callers, call)
			}
		}
	}
	in.copied = in.size
	for _, f := range s.funcs {
		in.decide(f)
		changed = changed || f.inlined
	}
	if !changed {
		return false, nil
	}
	stays := func(op ir.Op) bool {
		f := in.funcs[op]
		return op.Is(ir.Symbol) && (f == nil || !f.inlined)
	}
	opts := transform.InlineOptions()
	needsBoundary := opts.Keep
	opts.Keep = func(op ir.Op) bool { return stays(op) || needsBoundary(op) }
	opts.KeepUnused = stays
	opts.Attrs[sdy.ShardingAttr] = func(b *ir.Builder, v ir.Value, i int, a ir.Attr) ir.Value {
		if list, ok := a.(*sdy.PerValue); ok {
			a = list.Shardings()[i]
		}
		return constrain(b, v, a.(*sdy.Sharding))
	}
	return true, rewrite.Inline(ctx, s.m.Op(), opts)
}

func (in *inliner) decide(f *function) {
	if f.entered {
		f.recursive = f.recursive || !f.decided
		return
	}
	f.entered = true
	for _, call := range f.calls {
		if callee := in.funcs[call.Callee().Op]; callee != nil {
			if in.decide(callee); callee.inlined {
				f.size += callee.size - 1
				f.depth = max(f.depth, call.depth+callee.depth-1)
				f.hasGroup = f.hasGroup || callee.hasGroup
			}
		}
	}
	f.decided = true
	if len(f.callers) == 0 || f.recursive || in.copied > ir.MaxExpansion || !f.canDissolve() {
		return
	}
	copies := len(f.callers)
	if !f.Public() {
		copies--
	}
	// Copies of a sharding group would tie the call sites together.
	growth := copies * f.size
	if f.inlined = copies == 0 || f.size <= smallFunction && !f.hasGroup && in.size+growth <= maxProgram; f.inlined {
		in.size += growth
		in.copied += growth
	}
}

// canDissolve reports whether constraints can say all that f's boundary says of shardings.
func (f *function) canDissolve() bool {
	if f.Region(0).NumBlocks() != 1 {
		return false
	}
	for i, arg := range f.Entry().Args() {
		if feedsCollective(arg) || !canConstrain(f.Op, arg.Type(), sdy.FuncArgSharding(f.Op, i)) {
			return false
		}
	}
	for i, t := range f.Type().Results() {
		if !canConstrain(f.Op, t, sdy.FuncResultSharding(f.Op, i)) {
			return false
		}
	}
	return !slices.ContainsFunc(f.callers, func(call site) bool {
		return call.depth+f.depth >= ir.MaxNesting || call.Attr(CompositeAttr) != nil || slices.ContainsFunc(call.Results(), func(v ir.Value) bool {
			return feedsCollective(v) || !canConstrain(call.Op, v.Type(), sdy.ShardingOf(v))
		})
	})
}
