package cf

import (
	"math/big"
	"slices"

	"github.com/shardwright/shardwright/dialect/arith"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

// The greedy driver itself skips and merges the blocks that a plain jump joins.
func patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.On("known-branch", knownBranch), rewrite.On("known-case", knownCase), rewrite.On("true-assertion", trueAssertion)}
}

func jumpTo(rw *rewrite.Rewriter, op ir.Op, t Target) error {
	Br(rw.Builder, t.Block, t.Args...)
	rw.Replace(op)
	return nil
}

func knownBranch(rw *rewrite.Rewriter, op CondBrOp) error {
	value, known := arith.IntValue(op.Condition())
	switch then, otherwise := op.Successor(0), op.Successor(1); {
	case known && value == 0:
		return jumpTo(rw, op.Op, Target{otherwise, op.FalseArgs()})
	case known || then == otherwise && slices.Equal(op.TrueArgs(), op.FalseArgs()):
		return jumpTo(rw, op.Op, Target{then, op.TrueArgs()})
	}
	return rewrite.NoMatch
}

// knownCase jumps if the flag is a constant, and otherwise drops the cases that do what the default does.
func knownCase(rw *rewrite.Rewriter, op SwitchOp) error {
	otherwise, cases := op.Cases()
	if value, known := arith.IntValue(op.Flag()); known {
		bits := bitsOf(big.NewInt(value), op.Flag().Type())
		if i := slices.IndexFunc(cases, func(k Case) bool { return k.Value.Cmp(bits) == 0 }); i >= 0 {
			return jumpTo(rw, op.Op, cases[i].Target)
		}
		return jumpTo(rw, op.Op, otherwise)
	}
	seen, all := map[string]bool{}, len(cases)
	cases = slices.DeleteFunc(cases, func(k Case) bool {
		repeated := seen[k.Value.String()]
		seen[k.Value.String()] = true
		return repeated || k.equal(otherwise)
	})
	switch len(cases) {
	case 0:
		return jumpTo(rw, op.Op, otherwise)
	case all:
		return rewrite.NoMatch
	}
	Switch(rw.Builder, op.Flag(), otherwise, cases...).SetAttrs(op.Attrs())
	rw.Replace(op.Op)
	return nil
}

func trueAssertion(rw *rewrite.Rewriter, op AssertOp) error {
	if value, _ := arith.IntValue(op.Condition()); value == 0 {
		return rewrite.NoMatch
	}
	rw.Replace(op.Op)
	return nil
}
