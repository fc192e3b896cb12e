package rewrite

import (
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// InlineOptions adjust [Inline].
type InlineOptions struct {
	// Attrs names the attributes that a call, its function, or an argument or result
	// of either may have and still be inlined. Any other keeps the call, since it
	// would be lost. A nil entry just drops the attribute.
	Attrs map[string]Carrier
	// Keep, if set, reports whether a call, or every call of a function, must stay.
	Keep func(callOrFunc ir.Op) bool
	// KeepUnused, if set, reports whether a private function stays although nothing refers to it.
	KeepUnused func(f ir.Op) bool
}

// A Carrier keeps the meaning of an attribute that inlining removes, and returns
// the value to use in place of v. It is called for an argument or a result that has
// the attribute and, if the call itself has it, for each result. i is v's index.
type Carrier func(b *ir.Builder, v ir.Value, i int, a ir.Attr) ir.Value

// maxCallSites bounds the calls that one location records.
const maxCallSites = 100

// Inline replaces each func.call in root by the body of its function, and erases
// the private functions that are no longer needed. Calls remain where the function
// is recursive, is only declared or is marked no_inline. A function of several blocks
// needs a dialect with a [Jump], and a call in a region that may have several too.
//
// It refuses, before it does so, to create more than [ir.MaxExpansion] ops
// or to nest them deeper than [ir.MaxNesting].
func Inline(ctx context.Context, root ir.Op, opts InlineOptions) (err error) {
	defer ir.Recover(&err, "", &root)
	in := &inliner{InlineOptions: opts, cancel: canceller{ctx: ctx}, trace: traceOf(ctx)}
	if err := in.run(ctx, root); err != nil || !in.sawBlocks {
		return err
	}
	// Only now is it known in which region each of the other calls ends up.
	for jump := range ir.Extensions[Jump](root.Context().Registry()) {
		in.funcs, in.jump = table[funcInfo]{}, jump
		return in.run(ctx, root)
	}
	return nil
}

func (in *inliner) run(ctx context.Context, root ir.Op) error {
	var calls []ir.Op
	for op := range root.Walk() {
		if in.target(op).Valid() {
			calls = append(calls, op)
		}
	}
	for _, call := range calls {
		in.measure(in.target(call))
	}
	// Only the functions that stay are expanded, top down. Going bottom up would
	// copy the end of a chain of calls once for each link.
	l := liveness{dissolves: in.callee, optional: func(op ir.Op) bool {
		return op.Name() == fn.FuncOp{}.OpName() && isPrivate(op) && (in.KeepUnused == nil || !in.KeepUnused(op))
	}}
	if err := l.find(ctx, root); err != nil {
		return err
	}
	total := 0
	calls = slices.DeleteFunc(calls, func(call ir.Op) bool { return !in.callee(call).Valid() })
	staying := calls[:0]
	for _, call := range calls {
		depth, dead := 0, false
		for op := call; op != root; op = op.Parent() {
			depth, dead = depth+1, dead || op.Is(ir.Symbol) && l.isDead(op)
		}
		if dead {
			continue
		}
		size := in.funcs.at(in.callee(call).ID())
		if total += size.ops; total > ir.MaxExpansion {
			return call.Errorf("inlining would create more than %d ops; mark the functions that are called most with no_inline", ir.MaxExpansion)
		}
		if depth+size.depth > ir.MaxNesting {
			return call.Errorf("inlining would nest regions more than %d deep; mark a function on the way with no_inline", ir.MaxNesting)
		}
		staying = append(staying, call)
	}
	if err := in.replaceAll(staying, 0); err != nil {
		return err
	}
	l.eraseDead(in.trace)
	return nil
}

func (in *inliner) replaceAll(calls []ir.Op, depth int) error {
	replace := in.replace
	if in.jump != nil {
		replace = in.splice
		slices.Reverse(calls) // so that each split moves few ops
	}
	for _, call := range calls {
		if err := replace(call, depth); err != nil {
			return err
		}
	}
	return nil
}

type inliner struct {
	InlineOptions
	cancel canceller
	trace  tracer
	funcs  table[funcInfo]
	// Functions of one block are inlined while jump is nil, and the others afterwards.
	jump      Jump
	sawBlocks bool
}

type funcInfo struct {
	checked, suitable bool
	entered, measured bool
	recursive         bool // enough functions are marked to break every cycle
	ops, depth        int  // of the body with all calls inlined; ops counts those calls too
}

// target returns the function that op calls, if nothing but recursion can keep it from being inlined.
func (in *inliner) target(op ir.Op) ir.Op {
	call, ok := ir.As[fn.CallOp](op)
	if !ok || !in.canDissolve(op) || in.jump != nil && !takesBlocks(op.Parent()) {
		return ir.Op{}
	}
	f := call.Callee()
	if !f.Valid() {
		return ir.Op{}
	}
	info := in.funcs.at(f.ID())
	if !info.checked {
		info.checked = true
		blocks := f.Region(0).NumBlocks()
		in.sawBlocks = in.sawBlocks || blocks > 1
		info.suitable = (in.jump == nil && blocks == 1 && returns(f) || in.jump != nil && blocks > 1 && leavesByReturns(f)) && in.canDissolve(f.Op)
	}
	if !info.suitable {
		return ir.Op{}
	}
	return f.Op
}

// callee returns the function whose body is to replace op, or the zero Op.
func (in *inliner) callee(op ir.Op) ir.Op {
	if f := in.target(op); f.Valid() && !in.funcs.at(f.ID()).recursive {
		return f
	}
	return ir.Op{}
}

// returns reports whether f's only block ends by returning its operands.
func returns(f fn.FuncOp) bool {
	last := f.Entry().Last()
	return last.Is(ir.Terminator) && len(last.Successors()) == 0 && slices.Equal(last.OperandTypes(), f.Type().Results())
}

// canDissolve reports whether a call or function has no attribute that inlining would lose.
func (in *inliner) canDissolve(op ir.Op) bool {
	known := func(dict ir.Attr) bool {
		d, _ := dict.(*ir.DictAttr)
		return !slices.ContainsFunc(d.Entries(), func(e ir.NamedAttr) bool {
			_, ok := in.Attrs[e.Name]
			return !ok
		})
	}
	for _, name := range []string{"arg_attrs", "res_attrs"} {
		if list := ir.AttrOf[*ir.ArrayAttr](op, name); list != nil && slices.ContainsFunc(list.Elems(), func(d ir.Attr) bool { return !known(d) }) {
			return false
		}
	}
	return op.Attr("no_inline") == nil && known(op.Attrs()) && (in.Keep == nil || !in.Keep(op))
}

func (in *inliner) measure(f ir.Op) *funcInfo {
	info := in.funcs.at(f.ID())
	if info.entered {
		info.recursive = info.recursive || !info.measured
		return info
	}
	info.entered = true
	info.ops, info.depth = in.measureRegions(f)
	info.measured = true
	return info
}

func (in *inliner) measureRegions(op ir.Op) (ops, depth int) {
	for i := range op.NumRegions() {
		for _, b := range op.Region(i).Blocks() {
			for inner := range b.Ops() {
				n, d := in.measureRegions(inner)
				if inner.NumRegions() > 0 {
					d++
				}
				if f := in.target(inner); f.Valid() {
					if info := in.measure(f); !info.recursive {
						n, d = info.ops-1, info.depth // its terminator is not copied
					}
				}
				ops, depth = min(ops+n+1, ir.MaxExpansion+2), max(depth, d)
			}
		}
	}
	return ops, depth
}

// replace inlines a call that is itself depth calls deep.
func (in *inliner) replace(call ir.Op, depth int) error {
	b := ir.NewBuilder(ir.Before(call), call.Loc())
	results := in.expand(b, call, call.Operands(), depth)
	if b.Err() == nil {
		call.ReplaceWith(results...)
	}
	return b.Err()
}

// expand builds what call does to args, at the location of b, and returns the results.
func (in *inliner) expand(b *ir.Builder, call ir.Op, args []ir.Value, depth int) []ir.Value {
	f, site := in.callee(call), b.Loc
	in.trace.report(call.Module(), "inline", call.Name(), call.Loc())
	in.carryParams(b, call, "arg_attrs", args)
	in.carryParams(b, f, "arg_attrs", args)
	body, mapping := f.Region(0).Entry(), ir.Mapping{}
	for i, arg := range args {
		mapping[body.Arg(i)] = arg
	}
	operands := func(op ir.Op) []ir.Value {
		values := op.Operands()
		for i, v := range values {
			values[i] = mapping.Of(v)
		}
		return values
	}
	for op := body.First(); op != body.Last(); op = op.Next() {
		if b.Fail(in.cancel.check()); b.Err() != nil {
			return nil
		}
		if in.callee(op).Valid() {
			b.Loc = calledFrom(op, site, depth)
			for i, v := range in.expand(b, op, operands(op), depth+1) {
				mapping[op.Result(i)] = v
			}
			continue
		}
		for clone := range b.Clone(op, mapping).Walk() {
			if clone.SetLoc(calledFrom(clone, site, depth)); in.callee(clone).Valid() {
				b.Fail(in.replace(clone, depth+1))
			}
		}
	}
	b.Loc = site
	results := operands(body.Last())
	in.carryResults(b, call, f, results)
	return results
}

func (in *inliner) carryResults(b *ir.Builder, call, f ir.Op, results []ir.Value) {
	in.carryParams(b, f, "res_attrs", results)
	in.carryParams(b, call, "res_attrs", results)
	for i := range results {
		in.carry(b, call.Attrs(), results, i)
	}
}

func (in *inliner) carryParams(b *ir.Builder, op ir.Op, name string, values []ir.Value) {
	if list := ir.AttrOf[*ir.ArrayAttr](op, name); list != nil {
		for i, dict := range list.Elems()[:min(len(values), len(list.Elems()))] {
			d, _ := dict.(*ir.DictAttr)
			in.carry(b, d, values, i)
		}
	}
}

func (in *inliner) carry(b *ir.Builder, attrs *ir.DictAttr, values []ir.Value, i int) {
	for _, e := range attrs.Entries() {
		if carrier := in.Attrs[e.Name]; carrier != nil && b.Err() == nil {
			values[i] = carrier(b, values[i], i, e.Value)
		}
	}
}

// calledFrom is op's location with the call's added, if both were written in the source.
func calledFrom(op ir.Op, site ir.Loc, depth int) ir.Loc {
	callee, caller := op.Module().Written(op.Loc()), op.Module().Written(site)
	if callee == nil || caller == nil || depth >= maxCallSites {
		return op.Loc()
	}
	return op.Loc().With(op.Context().CallSiteLoc(callee, caller))
}
