package simplify

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/stablehlo"
)

func controlPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		forward("undo-tuple", "get_tuple_element", func(op ir.Op) ir.Value {
			if tuple := producer(op, "tuple"); tuple.Valid() {
				return tuple.Operand(int(stablehlo.GetTupleElementOp{Op: op}.Index()))
			}
			return ir.Value{}
		}),
		rewrite.On("known-branch", func(rw *rewrite.Rewriter, op stablehlo.IfOp) error {
			switch {
			case element(one).fills(op.Pred()):
				return takeBranch(rw, op.Op, op.TrueBranch())
			case element(intZero).fills(op.Pred()):
				return takeBranch(rw, op.Op, op.FalseBranch())
			}
			return rewrite.NoMatch
		}),
		rewrite.On("known-branch", func(rw *rewrite.Rewriter, op stablehlo.CaseOp) error {
			index, branch := constant(op.Index()), op.NumRegions()-1
			if index == nil {
				return rewrite.NoMatch
			}
			if i := index.Int(0); 0 <= i && i < int64(branch) {
				branch = int(i)
			}
			return takeBranch(rw, op.Op, op.Region(branch))
		}),
	}
}

// takeBranch replaces op by the ops of one of its regions.
func takeBranch(rw *rewrite.Rewriter, op ir.Op, branch ir.Region) error {
	end := branch.Entry().Last()
	results := end.Operands()
	if len(results) == 0 && len(op.Attrs().Entries()) > 0 {
		return rewrite.NoMatch // a sharding then says which device runs it
	}
	for i, v := range results {
		if !canForward(op.Result(i), v) {
			return rewrite.NoMatch
		}
	}
	end.Erase()
	branch.Entry().MoveOpsTo(ir.Before(op))
	rw.Replace(op, results...)
	return nil
}
