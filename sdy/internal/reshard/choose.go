package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
)

// A choice is how an op runs. The zero choice runs it replicated.
type choice struct {
	reason  Reason
	mesh    *sdy.Mesh
	in, out []*layout
	// combined are the axes along which the results are partial in a way that no
	// sharding can spell, as those of a product are.
	combined []sdy.Axis
	lowering *lowering
}

// choose returns the cheapest way to run op. Like ops whose operands are equally
// far from each layout share one search, so a repeated layer costs a look-up.
func (p *planner) choose(op ir.Op, r *rule.Rule, hints []*layout) *choice {
	if device := p.deviceOf(op, hints); device != nil {
		return p.onOneDevice(op, device)
	}
	if !p.touchesShards(op, hints) {
		return &choice{}
	}
	if r == nil {
		return p.withoutRule(op)
	}
	key, shared := p.appendKey(p.key[:0], op, r, hints)
	p.key = key
	c := p.choices[string(key)]
	if c == nil || !shared {
		c = p.search(op, r, hints)
		p.choices[string(key)] = c
	}
	return c
}

func (p *planner) touchesShards(op ir.Op, hints []*layout) bool {
	for i := range op.NumOperands() {
		if p.state(op.Operand(i)).own != nil {
			return true
		}
	}
	return meshOf(hints...) != nil
}

// appendKey appends all that a search reads, and reports whether that is all: a body is opaque unless it is the combiners of a reduction.
func (p *planner) appendKey(key []byte, op ir.Op, r *rule.Rule, hints []*layout) ([]byte, bool) {
	key = appendID(appendID(key, op.Kind()), op.NumOperands())
	if props := op.Props(); props != nil {
		key = appendID(key, props.ID()+1)
	}
	key = appendID(append(key, 0), p.ruleID(r))
	for i := range op.NumOperands() {
		v := op.Operand(i)
		s := p.state(v)
		key = appendID(appendID(key, s.hint.key()), int(min(s.uses, manyUses)))
		key = appendID(key, firstOperandLike(op, i))
		key = p.appendPrices(key, v, 0)
	}
	for i, l := range hints {
		key = appendID(appendID(key, op.Result(i).Type().ID()), l.key())
		key = appendID(key, int(min(p.state(op.Result(i)).uses, 1)))
	}
	if op.NumRegions() == 0 {
		return key, true
	}
	if op.Name() != (stablehlo.ReduceOp{}).OpName() && op.Name() != (stablehlo.ScatterOp{}).OpName() {
		return key, false
	}
	combiners := rule.Combiners(op)
	for _, by := range combiners {
		key = append(key, byte(by))
	}
	return key, combiners != nil
}

// firstOperandLike is the index of an earlier operand that is the same value as operand i, or else i.
func firstOperandLike(op ir.Op, i int) int {
	const lookBack = 4 // keeps a concatenate of thousands linear
	for j := max(i-lookBack, 0); j < i; j++ {
		if op.Operand(j) == op.Operand(i) {
			return j
		}
	}
	return i
}

func (p *planner) ruleID(r *rule.Rule) int {
	id, ok := p.ruleIDs[r]
	if !ok {
		id = len(p.ruleIDs)
		p.ruleIDs[r] = id
	}
	return id
}

// deviceOf returns the layout of the one device that op is placed on, or nil.
func (p *planner) deviceOf(op ir.Op, hints []*layout) *layout {
	if len(hints) == 0 {
		if l := p.of(sdy.OpSharding(op)); l.single() {
			return l
		}
	} else if i := slices.IndexFunc(hints, (*layout).single); i >= 0 {
		return hints[i]
	}
	return nil
}

func (p *planner) onOneDevice(op ir.Op, device *layout) *choice {
	c := &choice{in: make([]*layout, op.NumOperands()), out: slices.Repeat([]*layout{device}, op.NumResults())}
	for i := range c.in {
		if p.state(op.Operand(i)).own == device {
			c.in[i] = device
		}
	}
	return c
}

func (p *planner) withoutRule(op ir.Op) *choice {
	// Rules need static shapes, but an elementwise op can do without one.
	if op.Is(ir.Elementwise) && op.NumOperands() > 0 {
		l := p.complete(p.state(op.Operand(0)).own)
		j := job{p.rules, op, meshOf(l), slices.Repeat([]*layout{l}, op.NumOperands()), slices.Repeat([]*layout{l}, op.NumResults())}
		if _, err := j.check(); err == nil {
			return &choice{in: j.in, out: j.out}
		}
	}
	for _, v := range op.Operands() {
		if own := p.state(v).own; own != nil && !own.single() {
			op.Warnf("%s has no sharding rule, so every device gathers its operands and runs all of it; give it an sdy.sharding_rule to keep it sharded", describe(op))
			break
		}
	}
	return &choice{reason: ForNoRule}
}

func describe(op ir.Op) string {
	if call, ok := ir.As[stablehlo.CustomCallOp](op); ok {
		return "@" + call.CallTargetName()
	}
	return "the op"
}
