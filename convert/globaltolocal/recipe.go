package globaltolocal

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
)

// A recipe is the code that a collective became, for like ones to copy: the layers
// of a model repeat a few. No pattern visits new ops, so they stay as they were made.
// Its values are numbered: 0 is the collective's input, and i+1 the result of step i.
type recipe struct {
	steps  []step
	result int
}

type step struct {
	op       ir.Op
	operands []int
}

// A recipeKey is all that lowering a collective reads.
type recipeKey struct {
	kind    int
	props   *ir.DictAttr
	input   *ir.TensorType
	in, out *tile
	by      local.Combiner
}

// lowerOnce runs lower, which builds ops of one result just before op, unless it has run for a like op.
func (l *localizer) lowerOnce(c collective, op ir.Op, lower func() ir.Value) ir.Value {
	key := recipeKey{kind: op.Kind(), props: op.Props(), input: op.Operand(0).Tensor(), in: c.in, out: c.out}
	if partials := l.partials[op]; partials != nil {
		key.by = partials[0].By
	}
	if r := l.recipes[key]; r != nil {
		return r.follow(c, op.Operand(0))
	}
	earlier := op.Prev()
	result := lower()
	if c.b.Err() != nil {
		return result
	}
	var made []ir.Op
	for next := op.Prev(); next != earlier; next = next.Prev() {
		made = append(made, next)
	}
	r, values := &recipe{}, op.Operands()
	for _, next := range slices.Backward(made) {
		s := step{op: next}
		for _, v := range next.Operands() {
			s.operands = append(s.operands, slices.Index(values, v))
		}
		r.steps, values = append(r.steps, s), append(values, next.Result(0))
	}
	r.result, l.recipes[key] = slices.Index(values, result), r
	return result
}

func (r *recipe) follow(c collective, input ir.Value) ir.Value {
	var valueRoom, operandRoom [16]ir.Value
	values := append(valueRoom[:0], input)
	for _, s := range r.steps {
		operands := operandRoom[:0]
		for _, i := range s.operands {
			operands = append(operands, values[i])
		}
		op := c.b.Repeat(s.op, operands...)
		c.RenewChannel(op)
		values = append(values, op.Result(0))
	}
	return values[r.result]
}
