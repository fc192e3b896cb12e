package rewrite

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// simplifyBlocks makes branches skip blocks that only jump on, erases the blocks that
// nothing reaches, and joins each block to its only predecessor if that jumps to it.
// It reports whether it changed anything, and takes linear time.
func simplifyBlocks(r ir.Region) (changed bool) {
	for _, b := range postorder(r) {
		changed = skipJumps(b.Last()) || changed
	}
	reached, preds := postorder(r), map[ir.Block]int{r.Entry(): 1}
	for _, b := range reached {
		for _, to := range successorsOf(b) {
			preds[to]++
		}
	}
	for _, b := range slices.Backward(reached) {
		for preds[b] > 0 && isJump(b.Last()) && preds[b.Last().Successor(0)] == 1 {
			jump, next := b.Last(), b.Last().Successor(0)
			for i, v := range jump.Operands() {
				next.Arg(i).ReplaceUses(v)
			}
			jump.Erase()
			next.MoveOpsTo(ir.AtEnd(b))
			preds[next] = 0
		}
	}
	kept := slices.DeleteFunc(r.Blocks(), func(b ir.Block) bool {
		if preds[b] == 0 {
			for op := range b.Ops() {
				op.Erase()
			}
		}
		return preds[b] == 0
	})
	if len(kept) == r.NumBlocks() {
		return changed
	}
	r.SetBlocks(kept)
	return true
}

func successorsOf(b ir.Block) []ir.Block {
	if last := b.Last(); last.Valid() {
		return last.Successors()
	}
	return nil
}

// postorder lists the blocks that the entry reaches, each after its successors but for loops.
func postorder(r ir.Region) (order []ir.Block) {
	seen := make(map[ir.Block]bool, r.NumBlocks())
	var visit func(b ir.Block)
	visit = func(b ir.Block) {
		seen[b] = true
		for _, to := range successorsOf(b) {
			if !seen[to] {
				visit(to)
			}
		}
		order = append(order, b)
	}
	visit(r.Entry())
	return order
}

// isJump reports whether op does nothing but pass all its operands to its one successor.
func isJump(op ir.Op) bool {
	if !op.Is(ir.Pure) || op.Def().Successors != 1 || len(op.Attrs().Entries()) > 0 {
		return false
	}
	operands := op.Def().Operands
	return len(operands) == 1 && operands[0].Forwarded
}

// skipJumps sends a branch straight to where a successor that only jumps would send it.
func skipJumps(branch ir.Op) (changed bool) {
	if !branch.Valid() || !branch.Def().Forwards() {
		return false
	}
	for i, via := range branch.Successors() {
		jump := via.First()
		if !isJump(jump) || jump.Successor(0) == via || slices.ContainsFunc(via.Args(), func(arg ir.Value) bool { return usedBeyond(arg, jump) }) {
			continue
		}
		given, args := branch.SuccessorOperands(i), jump.Operands()
		for k, v := range args {
			if !v.Def().Valid() && v.Block() == via {
				args[k] = given[v.Index()]
			}
		}
		branch.SetSuccessor(i, jump.Successor(0), args)
		changed = true
	}
	return changed
}

func usedBeyond(v ir.Value, op ir.Op) bool {
	for use := range v.Uses() {
		if use.Op != op {
			return true
		}
	}
	return false
}
