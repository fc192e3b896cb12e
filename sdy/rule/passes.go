package rule

import (
	"context"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/sdy"
)

// Populate returns the pass that writes its rule on each op with operands and
// results that has none written. custom may be nil.
func Populate(custom Set) pass.Pass {
	return pass.Pass{
		Name:    "sdy-populate-op-sharding-rules",
		Summary: "Write each op's sharding rule on it, as sdy.sharding_rule",
		Anchor:  pass.AnyOp,
		Run: func(_ context.Context, root ir.Op) error {
			table, attrs := NewTable(custom), map[*Rule]*sdy.OpShardingRule{}
			for op := range root.Walk() {
				if op.NumOperands() == 0 || op.NumResults() == 0 || sdy.ShardingRuleOf(op) != nil {
					continue
				}
				if r := table.Of(op); r != nil && !r.unprinted {
					if attrs[r] == nil {
						attrs[r] = sdy.NewOpShardingRule(op.Context(), r.spec)
					}
					op.SetAttr(sdy.ShardingRuleAttr, attrs[r])
				}
			}
			return nil
		},
	}
}

// Drop returns the pass that removes written rules, but for those marked custom.
func Drop() pass.Pass {
	return pass.Pass{
		Name:    "sdy-drop-sharding-rules",
		Summary: "Remove each sdy.sharding_rule that is not marked custom",
		Anchor:  pass.AnyOp,
		Run: func(_ context.Context, root ir.Op) error {
			for op := range root.Walk() {
				if written := sdy.ShardingRuleOf(op); written != nil && !written.Spec().Custom {
					op.SetAttr(sdy.ShardingRuleAttr, nil)
				}
			}
			return nil
		},
	}
}
