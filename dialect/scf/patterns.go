package scf

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/arith"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

// The greedy driver itself drops the results and carried values that are dead, so
// a pattern that knows a value need only replace its uses.
func patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On("few-trips", fewTrips),
		rewrite.On("unchanged-carry", unchangedCarry),
		rewrite.On("known-condition", knownCondition),
		rewrite.On("swap-branches", swapBranches),
		rewrite.On("select-outer-values", selectOuterValues),
		rewrite.On("drop-empty-else", dropEmptyElse),
		rewrite.On("join-ifs", joinIfs),
		rewrite.On("no-trips", noTrips),
		rewrite.On("unchanged-carry", unchangedWhileCarry),
		rewrite.On("inline-region", inlineRegion),
		rewrite.On("known-case", knownCase),
	}
}

// dissolve replaces op by the ops of one of its blocks, on args, and its results by the last operands of that block's terminator.
func dissolve(rw *rewrite.Rewriter, op ir.Op, b ir.Block, args ...ir.Value) error {
	for i, v := range args {
		b.Arg(i).ReplaceUses(v)
	}
	results := b.Last().Operands()
	b.Last().Erase()
	b.MoveOpsTo(ir.Before(op))
	rw.Replace(op, results[len(results)-op.NumResults():]...)
	return nil
}

// replaceUses reports whether v had any.
func replaceUses(v, by ir.Value) bool {
	used := v.Used() && v != by
	v.ReplaceUses(by)
	return used
}

func matched(changed bool) error {
	if changed {
		return nil
	}
	return rewrite.NoMatch
}

// trips returns 0 or 1 if the loop runs that often, 2 if it runs more often, and -1 if that is unknown.
func (op ForOp) trips() int {
	if op.LowerBound() == op.UpperBound() {
		return 0
	}
	lower, okLower := arith.IntValue(op.LowerBound())
	upper, okUpper := arith.IntValue(op.UpperBound())
	step, okStep := arith.IntValue(op.Step())
	switch {
	case !okLower || !okUpper || op.UnsignedCmp() && min(lower, upper) < 0:
		return -1
	case upper <= lower:
		return 0
	case !okStep || step <= 0:
		return -1
	case uint64(step) >= uint64(upper-lower):
		return 1
	}
	return 2
}

func fewTrips(rw *rewrite.Rewriter, op ForOp) error {
	body := op.Body().Entry()
	switch op.trips() {
	case 0:
		rw.Replace(op.Op, op.Inits()...)
		return nil
	case 1:
		return dissolve(rw, op.Op, body, append([]ir.Value{op.LowerBound()}, op.Inits()...)...)
	case 2:
		changed := false
		for i, v := range body.Last().Operands() {
			changed = v.Block() != body && replaceUses(op.Result(i), v) || changed
		}
		return matched(changed)
	}
	return rewrite.NoMatch
}

// unchangedCarry finds the values that each trip passes on as they began.
func unchangedCarry(_ *rewrite.Rewriter, op ForOp) error {
	body, changed := op.Body().Entry(), false
	for i := range op.NumResults() {
		if init, arg, next := op.Operand(3+i), body.Arg(1+i), body.Last().Operand(i); next == arg || next == init {
			changed = replaceUses(arg, init) || changed
			changed = replaceUses(op.Result(i), init) || changed
		}
	}
	return matched(changed)
}

// knownCondition also knows a condition that an scf.if around this one has tested.
func knownCondition(rw *rewrite.Rewriter, op IfOp) error {
	condition := op.Condition()
	value, known := arith.IntValue(condition)
	taken := op.Then()
	if value == 0 {
		taken = op.Else()
	}
	for inner := op.Op; !known && !condition.HasOneUse() && inner.Valid() && inner.Block() != condition.Block(); inner = inner.Parent() {
		if outer, ok := ir.As[IfOp](inner.Parent()); ok && outer.Condition() == condition {
			taken, known = op.Region(inner.Block().Region().Index()), true
		}
	}
	if !known {
		return rewrite.NoMatch
	} else if taken.NumBlocks() == 0 {
		rw.Replace(op.Op)
		return nil
	}
	return dissolve(rw, op.Op, taken.Entry())
}

func swapBranches(rw *rewrite.Rewriter, op IfOp) error {
	not, ok := ir.As[arith.XorIOp](op.Condition().Def())
	if !ok || op.Else().NumBlocks() == 0 {
		return rewrite.NoMatch
	} else if value, _ := arith.IntValue(not.Rhs()); value == 0 {
		return rewrite.NoMatch
	}
	then, otherwise := op.Then().Entry(), op.Else().Entry()
	op.Then().InsertBlock(0, otherwise)
	op.Else().InsertBlock(0, then)
	op.SetOperand(0, not.Lhs())
	return nil
}

func selectOuterValues(rw *rewrite.Rewriter, op IfOp) error {
	changed := false
	for i := range op.NumResults() {
		then, otherwise := op.Then().Entry(), op.Else().Entry()
		if x, y := then.Last().Operand(i), otherwise.Last().Operand(i); op.Result(i).Used() && x.Block() != then && y.Block() != otherwise {
			if x != y {
				x = arith.Select(rw.Builder, op.Condition(), x, y)
			}
			changed = replaceUses(op.Result(i), x)
		}
	}
	return matched(changed)
}

func dropEmptyElse(_ *rewrite.Rewriter, op IfOp) error {
	b := op.Else().Entry()
	if op.NumResults() > 0 || !b.Valid() || b.First() != b.Last() {
		return rewrite.NoMatch
	}
	b.Erase()
	return nil
}

// joinIfs makes one of two neighbours that test the same condition, where the second gives no results.
func joinIfs(rw *rewrite.Rewriter, second IfOp) error {
	first, ok := ir.As[IfOp](second.Prev())
	if !ok || first.Condition() != second.Condition() || first.NumResults()+second.NumResults() > 0 || first.Attrs() != second.Attrs() {
		return rewrite.NoMatch
	}
	for i, from := range second.Regions() {
		if to := first.Region(i); to.NumBlocks() == 0 {
			to.TakeBlocks(from)
		} else if from.NumBlocks() > 0 {
			to.Entry().Last().Erase()
			from.Entry().MoveOpsTo(ir.AtEnd(to.Entry()))
		}
	}
	rw.Replace(second.Op)
	return nil
}

func noTrips(rw *rewrite.Rewriter, op WhileOp) error {
	before := op.Before().Entry()
	if value, known := arith.IntValue(before.Last().Operand(0)); !known || value != 0 {
		return rewrite.NoMatch
	}
	return dissolve(rw, op.Op, before, op.Inits()...)
}

func unchangedWhileCarry(_ *rewrite.Rewriter, op WhileOp) error {
	before, after, changed := op.Before().Entry(), op.After().Entry(), false
	passed := before.Last().Operands()[1:]
	for i, init := range op.Inits() {
		next := after.Last().Operand(i)
		if !next.Def().Valid() && next.Block() == after {
			next = passed[next.Index()]
		}
		changed = (next == init || next == before.Arg(i)) && replaceUses(before.Arg(i), init) || changed
	}
	for i, v := range before.Last().Operands()[1:] {
		if v.Block() != before {
			changed = replaceUses(after.Arg(i), v) || changed
			changed = replaceUses(op.Result(i), v) || changed
		}
	}
	return matched(changed)
}

func inlineRegion(rw *rewrite.Rewriter, op ExecuteRegionOp) error {
	if op.NoInline() || op.Body().NumBlocks() != 1 || op.Body().Entry().Last().Name() != yieldName {
		return rewrite.NoMatch
	}
	return dissolve(rw, op.Op, op.Body().Entry())
}

func knownCase(rw *rewrite.Rewriter, op IndexSwitchOp) error {
	value, known := arith.IntValue(op.Flag())
	if !known {
		return rewrite.NoMatch
	}
	return dissolve(rw, op.Op, op.Region(1+slices.Index(op.Cases(), value)).Entry())
}
