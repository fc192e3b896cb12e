package sdy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A FactorKind says what splitting a factor costs.
type FactorKind uint8

const (
	// PassThrough factors can be split with no communication.
	PassThrough FactorKind = iota
	// Reduce factors are absent from the results, which splitting them leaves partial.
	Reduce
	// NeedReplication factors must be whole.
	NeedReplication
	// Permute factors need data from neighbouring shards.
	Permute
)

// A Factor is an index of an op's iteration space, like a letter of an einsum.
type Factor struct {
	Size int64
	Kind FactorKind
	// Blocked stops shardings from propagating along the factor.
	Blocked bool
}

// A RuleSpec is the content of an [OpShardingRule], as plain data.
type RuleSpec struct {
	Factors []Factor
	// Operands and Results list, for each dimension of each tensor, the indices of
	// the factors that make it up, major to minor.
	Operands, Results [][][]int
	// Custom marks a rule that the user wrote, which passes leave in place.
	Custom bool
}

// An OpShardingRule says how an op can be partitioned:
// #sdy.op_sharding_rule<([i, k], [k, j])->([i, j]) {i=8, j=16, k=4} reduction={k}>.
type OpShardingRule struct {
	ir.AttrBase
	spec RuleSpec
}

// NewOpShardingRule returns the rule that spec describes. It keeps none of spec's slices.
func NewOpShardingRule(c *ir.Context, spec RuleSpec) *OpShardingRule {
	fresh := &OpShardingRule{spec: spec}
	r := ir.InternAttr(c, fresh)
	if r == fresh {
		r.spec = RuleSpec{slices.Clone(spec.Factors), cloneMappings(spec.Operands), cloneMappings(spec.Results), spec.Custom}
	}
	return r
}

func cloneMappings(tensors [][][]int) [][][]int {
	tensors = slices.Clone(tensors)
	for i, dims := range tensors {
		tensors[i] = slices.Clone(dims)
		for d, factors := range dims {
			tensors[i][d] = slices.Clone(factors)
		}
	}
	return tensors
}

// Spec returns the content of r, whose slices must not be modified.
func (r *OpShardingRule) Spec() RuleSpec { return r.spec }

// ShardingRuleOf returns the rule that is written on op, or nil.
func ShardingRuleOf(op ir.Op) *OpShardingRule {
	r, _ := op.Attrs().Get(ShardingRuleAttr).(*OpShardingRule)
	return r
}

func (r *OpShardingRule) verify(op ir.Op) error {
	if op.NumOperands() == 0 || op.NumResults() == 0 {
		return errors.New("only an op with both operands and results can have a sharding rule")
	}
	c := ruleCheck{factors: r.spec.Factors, lastUser: make([]int, len(r.spec.Factors))}
	if err := c.side("operand", r.spec.Operands, op.NumOperands(), op.Operand); err != nil {
		return err
	}
	if err := c.side("result", r.spec.Results, op.NumResults(), op.Result); err != nil {
		return err
	}
	for f, user := range c.lastUser {
		if user == 0 {
			return fmt.Errorf("sharding rule: no dimension uses factor %s; remove it", factorName(f))
		}
		if user > op.NumOperands() && c.factors[f].Kind == Reduce {
			return fmt.Errorf("sharding rule: factor %s is reduced, so a result cannot have it", factorName(f))
		}
	}
	return nil
}

type ruleCheck struct {
	factors  []Factor
	tensors  int   // how many have been seen, operands first
	lastUser []int // by factor: the last tensor that has it, counting from 1
}

func (c *ruleCheck) side(what string, mappings [][][]int, n int, value func(int) ir.Value) error {
	if len(mappings) != n {
		return fmt.Errorf("sharding rule: %d %ss are described, but the op has %d", len(mappings), what, n)
	}
	for i, dims := range mappings {
		if err := c.tensor(dims, value(i).Tensor()); err != nil {
			return fmt.Errorf("sharding rule: %w", about(what, i, err))
		}
	}
	return nil
}

func (c *ruleCheck) tensor(dims [][]int, t *ir.TensorType) error {
	c.tensors++
	switch {
	case t == nil && len(dims) == 0:
	case t == nil || !t.Static():
		return errors.New("only a tensor of static shape has factors")
	case len(dims) != t.Rank():
		return fmt.Errorf("%d dimensions are listed for a tensor of rank %d", len(dims), t.Rank())
	}
	for d, factors := range dims {
		if len(factors) == 0 {
			return fmt.Errorf("dimension %d needs a factor", d)
		}
		for _, f := range factors {
			switch {
			case f < 0 || f >= len(c.factors):
				return fmt.Errorf("factor %s has no size", factorName(f))
			case c.lastUser[f] == c.tensors:
				return fmt.Errorf("factor %s appears twice in one tensor", factorName(f))
			case c.factors[f].Size == 1 && len(factors) > 1:
				return fmt.Errorf("factor %s has size 1, so it cannot share dimension %d; leave it out", factorName(f), d)
			}
			c.lastUser[f] = c.tensors
		}
	}
	return nil
}
