package rewrite

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// takesBlocks reports whether op's regions may be given more blocks.
func takesBlocks(op ir.Op) bool {
	return !op.Is(ir.SingleBlock|ir.GraphRegions|ir.NoTerminator) && (op.Name() == fn.FuncOp{}.OpName() || op.Def().Flow != nil)
}

// leavesByReturns reports whether each block of f ends in a branch or in a func.return.
func leavesByReturns(f fn.FuncOp) bool {
	return !slices.ContainsFunc(f.Region(0).Blocks(), func(b ir.Block) bool {
		return len(b.Last().Successors()) == 0 && b.Last().Name() != fn.ReturnOp{}.OpName()
	})
}

// splice splits the block of a call, and puts a copy of the function's blocks between the halves.
func (in *inliner) splice(call ir.Op, depth int) error {
	f, site, head := in.callee(call), call.Loc(), call.Block()
	in.trace.report(call.Module(), "inline", call.Name(), site)
	b, args := ir.NewBuilder(ir.Before(call), site), call.Operands()
	in.carryParams(b, call, "arg_attrs", args)
	in.carryParams(b, f, "arg_attrs", args)
	blocks, tail := f.Region(0).Clone(nil).Blocks(), head.SplitBefore(call)
	in.jump(b.In(head), blocks[0], args)

	var calls []ir.Op
	at := slices.Index(head.Region().Blocks(), tail)
	for i, block := range blocks {
		head.Region().InsertBlock(at+i, block)
		for op := range block.Ops() {
			for inner := range op.Walk() {
				if inner.SetLoc(calledFrom(inner, site, depth)); in.callee(inner).Valid() {
					calls = append(calls, inner)
				}
			}
		}
		if last := block.Last(); len(last.Successors()) == 0 {
			in.jump(b.In(block), tail, last.Operands())
			last.Erase()
		}
	}
	for _, t := range call.ResultTypes() {
		tail.AddArg(t, site)
	}
	results := tail.Args()
	in.carryResults(b, call, f, results)
	if b.Fail(in.cancel.check()); b.Err() != nil {
		return b.Err()
	}
	call.ReplaceWith(results...)
	return in.replaceAll(calls, depth+1)
}
