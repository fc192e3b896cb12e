package propagate

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/transform"
)

// export writes the graph's shardings to the module.
func (g *graph) export() {
	if !g.opts.KeepSignatures {
		for _, in := range g.instances {
			if in.entry && (in.Public() || g.opts.KeepWritten && in.SymbolName() == "main") {
				g.cutSignature(in)
			}
		}
	}
	var closedForms table[*sdy.Sharding]
	for at, s := range g.shardings {
		if s == nil {
			continue
		}
		if closedForms.get(s.ID()) == nil {
			closedForms.set(s.ID(), closed(g.m.Context(), s))
		}
		g.shardings[at] = closedForms[s.ID()]
	}
	for _, v := range g.variants() {
		w := writer{graph: g, in: v.instance, callees: v.instance.callees}
		w.function(v.FuncOp)
	}
	g.restoreForCollectives()
	if g.hasLooseShardings {
		transform.CloseShardings(g.m)
	}
}

// A writer gives one function the shardings of one instance.
type writer struct {
	*graph
	in      *instance
	callees []*instance // those whose calls are still to come
	merger  merger
	list    []*sdy.Sharding // scratch
	markers []ir.Op
}

func (w *writer) function(f fn.FuncOp) {
	var unwritten []int
	for i := range w.in.results {
		if w.opts.KeepWritten && !w.in.entry && w.in.initial[i] == nil {
			unwritten = append(unwritten, i)
		}
	}
	w.list = w.list[:0]
	for i, at := range w.in.results {
		w.list = append(w.list, w.shardings[at])
		w.trace.publishResult(f, i, at)
	}
	sdy.SetFuncResultShardings(f.Op, w.list)
	sdy.SetArgShardings(f.Op, w.argumentShardings(f.Entry(), 0))
	w.regions(f.Op)
	dangling := false
	for _, op := range w.markers {
		if op.Used() {
			w.resolve(op)
		} else {
			op.Erase()
			dangling = true
		}
	}
	if dangling {
		eraseUnused(f.Op)
	}
	keepUnreduced(f, unwritten)
}

// keepUnreduced lets the given results of a callee stay partial if the returned values are.
// Otherwise the call would sum parts that the caller may only take apart again.
func keepUnreduced(f fn.FuncOp, results []int) {
	if f.Region(0).NumBlocks() != 1 {
		return
	}
	var list []*sdy.Sharding
	for _, i := range results {
		v := f.Entry().Last().Operand(i)
		s := sdy.ShardingOf(v)
		if call, ok := ir.As[fn.CallOp](v.Def()); ok { // callees are written first
			s = sdy.FuncResultSharding(call.Callee().Op, v.Index())
		}
		if len(s.Unreduced()) == 0 {
			continue
		}
		for j := len(list); j < len(f.Type().Results()); j++ {
			list = append(list, sdy.FuncResultSharding(f.Op, j))
		}
		list[i] = s
	}
	if list != nil {
		sdy.SetFuncResultShardings(f.Op, list)
	}
}

// argumentShardings lists the shardings of the slots at an offset from those of block's arguments.
func (w *writer) argumentShardings(block ir.Block, offset slot) []*sdy.Sharding {
	w.list = w.list[:0]
	for i := range block.NumArgs() {
		at := w.slotIn(w.in, block.Arg(i))
		w.list = append(w.list, w.shardings[at+offset])
		w.trace.publish(block.Arg(i), at)
	}
	return w.list
}

func (w *writer) regions(op ir.Op) {
	for r := range op.NumRegions() {
		for b := range op.Region(r).NumBlocks() {
			for inner := range op.Region(r).Block(b).Ops() {
				w.write(inner)
			}
		}
	}
}

func (w *writer) write(op ir.Op) {
	*w.at = op
	kind := w.ops.of(op)
	w.list = w.list[:0]
	for i := range op.NumResults() {
		at := w.slotIn(w.in, op.Result(i))
		w.list = append(w.list, w.shardings[at])
		w.trace.publish(op.Result(i), at)
	}
	switch {
	case op.NumResults() == 0:
		w.hasLooseShardings = w.hasLooseShardings || sdy.OpSharding(op) != nil
	case slices.ContainsFunc(w.list, func(s *sdy.Sharding) bool { return s != nil }):
		sdy.SetResultShardings(op, w.completed(w.list, op.Result))
	}
	switch kind {
	case manualOp: // the outside view of an argument comes just before its own slot
		sdy.ManualComputationOp{Op: op}.SetInShardings(w.argumentShardings(op.Region(0).Entry(), -1))
	case edgeOp:
		if named, ok := ir.As[sdy.NamedComputationOp](op); ok {
			sdy.SetArgShardings(op, w.completed(w.argumentShardings(named.Body().Entry(), 0), op.Operand))
		}
	case whileOp:
		for r := 0; r < op.NumRegions() && w.trace != nil; r++ {
			w.argumentShardings(op.Region(r).Entry(), 0)
		}
	case callOp:
		if call := (fn.CallOp{Op: op}); call.Callee().Entry().Valid() {
			call.SetCallee(w.callees[0].variant.FuncOp)
			w.callees = w.callees[1:]
		}
	case constraintOp, barrierOp, markerOp, groupOp:
		w.markers = append(w.markers, op)
	}
	if kind.keepsConstant() && op.NumResults() == 1 {
		if kind == literalOp {
			old := op.Result(0)
			op = pin(op).Def()
			w.trace.rename(old, op.Result(0))
		}
		if w.merger.merge(op) {
			return
		}
	}
	w.regions(op)
}

// completed fills the gaps in a list that an op holds whole or not at all.
func (w *writer) completed(list []*sdy.Sharding, value func(int) ir.Value) []*sdy.Sharding {
	given := slices.IndexFunc(list, func(s *sdy.Sharding) bool { return s != nil })
	for i, s := range list {
		if s != nil || given < 0 {
			continue
		}
		like, t := list[given], value(i).Type()
		if w.meshOf(like).IsMaximal() {
			t = nil
		}
		list[i] = sdy.Whole(w.m.Context(), like.MeshRef(), t)
	}
	return list
}

// resolve replaces an op that only steered propagation: a constraint by a reshard,
// and the others by their operand, unless that is sharded differently.
func (w *writer) resolve(op ir.Op) {
	x, old := op.Operand(0), op.Result(0)
	from, to := sdy.ShardingOf(x), sdy.ShardingOf(old)
	if to == nil && len(from.SplitAxes()) > 0 { // what a barrier held back must not spread in a later run
		to = sdy.Closed(op.Context(), from.MeshRef(), make([][]sdy.Axis, from.Rank()))
	}
	if to == nil || from == to && w.ops.of(op) != constraintOp {
		op.ReplaceWith(x)
		return
	}
	v := sdy.Reshard(ir.NewBuilder(ir.Before(op), op.Loc()), x, to)
	v.Def().SetAttrs(op.Attrs().With(sdy.ShardingAttr, nil).With(sdy.ShardingRuleAttr, nil))
	op.ReplaceWith(v)
	w.trace.rename(old, v)
}
