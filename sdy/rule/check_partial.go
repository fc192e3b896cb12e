package rule

import (
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// partials joins what the op's own reduction leaves partial with what its operands bring.
func (c *checker) partials() ([]Partial, error) {
	brought, err := c.linearPart()
	if err != nil || len(c.reduced)+len(brought.Axes) == 0 {
		return nil, err
	}
	if checkConflict(brought.Axes, c.reduced) {
		return nil, fmt.Errorf("an operand is unreduced along %s, which also splits a dimension that the op reduces%s", checkNames(brought.Axes), linearRemedy)
	}
	axes, own := c.mesh.Union(c.reduced, brought.Axes), Combiners(c.op)
	partials := make([]Partial, c.op.NumResults())
	for i := range partials {
		t := c.result(i)
		tensor, by := c.value(t).Tensor(), brought.By
		if len(c.reduced) > 0 {
			by = own[i]
		}
		switch {
		case tensor == nil || !c.hasIdentity(by, tensor.Elem()):
			return nil, fmt.Errorf("%s would be partial along %s, but values of type %v cannot be combined%s", c.name(t), checkNames(axes), c.value(t).Type(), checkRemedy)
		case checkConflict(brought.Axes, c.shardings[t].SplitAxes()):
			return nil, fmt.Errorf("an operand is unreduced along %s, which also splits %s%s", checkNames(brought.Axes), c.name(t), linearRemedy)
		case len(brought.Axes) > 0 && by.On(tensor.Elem()) != brought.By.On(tensor.Elem()):
			return nil, fmt.Errorf("an operand is a partial %v, but the op leaves a partial %v%s", brought.By, by, linearRemedy)
		}
		partials[i] = Partial{axes, by}
	}
	return partials, nil
}

const linearRemedy = "; complete it with sdy.all_reduce first"

func (c *checker) hasIdentity(by local.Combiner, elem ir.Type) bool {
	_, err := by.Identity(c.op.Context(), c.op.Context().TensorType(nil, elem))
	return err == nil
}

func linearInexact(elem ir.Type) bool {
	switch elem.(type) {
	case *ir.FloatType, *ir.ComplexType:
		return true
	}
	return false
}

// A linearity says in which operands an op commutes with a combiner.
type linearity struct {
	from, to int  // the operands
	each     bool // it is linear in each alone, like a product, and not in all together, like a sum
}

func linearIn(op ir.Op, by local.Combiner) linearity {
	first, both := linearity{0, 1, false}, linearity{0, 2, false}
	switch op.Name() {
	case "stablehlo.transpose", "stablehlo.reshape", "stablehlo.broadcast_in_dim", "stablehlo.broadcast", "stablehlo.slice",
		"stablehlo.reverse", "stablehlo.dynamic_slice", "stablehlo.gather", "stablehlo.convert":
		return first
	case "stablehlo.concatenate":
		return linearity{0, op.NumOperands(), false}
	case "stablehlo.select":
		return linearity{1, 3, false}
	case "stablehlo.dynamic_update_slice", "stablehlo.pad", by.OpName():
		return both
	case "stablehlo.reduce":
		// Localizing counts the initial value once along all partial axes.
		if slices.Equal(Combiners(op), []local.Combiner{by}) {
			return first
		}
	}
	if by != local.Sum {
		return linearity{}
	}
	switch op.Name() {
	case "stablehlo.negate", "stablehlo.real", "stablehlo.imag", "stablehlo.fft":
		return first
	case "stablehlo.subtract", "stablehlo.complex":
		return both
	case "stablehlo.multiply", "stablehlo.dot", "stablehlo.dot_general", "stablehlo.convolution":
		return linearity{0, 2, true}
	case "stablehlo.divide":
		if linearInexact(op.Operand(0).Tensor().Elem()) {
			return first
		}
	}
	return linearity{}
}

// linearPart returns what unreduced operands leave partial.
func (c *checker) linearPart() (Partial, error) {
	unreduced := func(t int) []sdy.Axis { return c.mesh.WithoutSizeOne(c.shardings[t].Unreduced()) }
	var part Partial
	var linear linearity
	for t := range c.op.NumOperands() {
		axes := unreduced(t)
		if len(axes) == 0 {
			continue
		}
		by := local.Combiner(c.shardings[t].Reduction())
		linear = linearIn(c.op, by)
		refuse := func(why string) error {
			return fmt.Errorf("%s is a partial %v along %s, but %s%s", c.name(t), by, checkNames(axes), why, linearRemedy)
		}
		switch {
		case t < linear.from || t >= linear.to || !c.linearTypes(t, by):
			return part, refuse("the op needs the whole value")
		case len(part.Axes) == 0:
			part = Partial{axes, by}
		case by != part.By:
			return part, refuse("another operand is a partial " + part.By.String())
		case linear.each && checkConflict(axes, part.Axes):
			return part, refuse("so is the other operand, and the products of their parts do not add up")
		case linear.each:
			part.Axes = c.mesh.Union(part.Axes, axes)
		case !slices.Equal(axes, part.Axes):
			return part, refuse("another operand is partial along " + checkNames(part.Axes))
		}
	}
	if len(part.Axes) == 0 || linear.each || part.By.Idempotent() {
		return part, nil
	}
	for t := linear.from; t < linear.to; t++ {
		if len(unreduced(t)) == 0 && !part.By.IsIdentity(c.value(t)) {
			return part, fmt.Errorf("%s is complete but another operand is a partial sum along %s, so each device would count it; complete that one with sdy.all_reduce first",
				c.name(t), checkNames(part.Axes))
		}
	}
	return part, nil
}

// linearTypes reports whether the parts of operand t combine in the result's type
// as they do in their own. Integer sums wrap, and only real numbers keep their order.
func (c *checker) linearTypes(t int, by local.Combiner) bool {
	from, to := c.value(t).Tensor().Elem(), c.op.Result(0).Tensor().Elem()
	_, fromReal := from.(*ir.FloatType)
	_, toReal := to.(*ir.FloatType)
	return from == to || fromReal && toReal || by == local.Sum && linearInexact(from) && linearInexact(to)
}

// Combiners says how each result of op is merged along the reduction factors of
// its rule: by its body if it is a reduce or a scatter, and else by a sum. It
// returns nil for a body that is not one combiner for each result, as an argmax's is not.
func Combiners(op ir.Op) []local.Combiner {
	switch op.Name() {
	case "":
		return nil
	case stablehlo.ReduceOp{}.OpName(), stablehlo.ScatterOp{}.OpName():
		return local.BodyCombiners(op.Region(0))
	}
	return slices.Repeat([]local.Combiner{local.Sum}, op.NumResults())
}
