package rule

import (
	"fmt"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// partials joins what the op's own reduction leaves partial with what its operands bring.
func (c *checker) partials() ([]Partial, error) {
	brought, err := c.linearPart()
	if err != nil || len(c.reduced)+len(brought.Axes) == 0 {
		return nil, err
	}
	if conflict(brought.Axes, c.reduced) {
		return nil, fmt.Errorf("an operand is unreduced along %s, which also splits a dimension that the op reduces%s", axisNames(brought.Axes), linearRemedy)
	}
	axes, own := c.mesh.Union(c.reduced, brought.Axes), c.sig.combiners(c.op)
	partials := make([]Partial, c.op.NumResults())
	for i := range partials {
		t := c.result(i)
		tensor, by := c.value(t).Tensor(), brought.By
		if len(c.reduced) > 0 {
			by = own[i]
		}
		switch {
		case tensor == nil || !c.hasIdentity(by, tensor.Elem()):
			return nil, fmt.Errorf("%s would be partial along %s, but values of type %v cannot be combined%s", c.name(t), axisNames(axes), c.value(t).Type(), checkRemedy)
		case conflict(brought.Axes, c.layouts[t].SplitAxes()):
			return nil, fmt.Errorf("an operand is unreduced along %s, which also splits %s%s", axisNames(brought.Axes), c.name(t), linearRemedy)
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

func inexact(elem ir.Type) bool {
	switch elem.(type) {
	case *ir.FloatType, *ir.ComplexType:
		return true
	}
	return false
}

// linearPart returns what unreduced operands leave partial.
func (c *checker) linearPart() (Partial, error) {
	unreduced := func(t int) []sdy.Axis { return c.layouts[t].Partial() }
	var part Partial
	var linear linearity
	for t := range c.op.NumOperands() {
		axes := unreduced(t)
		if len(axes) == 0 {
			continue
		}
		by := local.Combiner(c.layouts[t].Reduction())
		linear = c.sig.linearIn(c.op, by)
		refuse := func(why string) error {
			return fmt.Errorf("%s is a partial %v along %s, but %s%s", c.name(t), by, axisNames(axes), why, linearRemedy)
		}
		switch {
		case t < linear.from || t >= linear.to || !c.linearTypes(t, by):
			return part, refuse("the op needs the whole value")
		case len(part.Axes) == 0:
			part = Partial{axes, by}
		case by != part.By:
			return part, refuse("another operand is a partial " + part.By.String())
		case linear.each && conflict(axes, part.Axes):
			return part, refuse("so is the other operand, and the products of their parts do not add up")
		case linear.each:
			part.Axes = c.mesh.Union(part.Axes, axes)
		case !slices.Equal(axes, part.Axes):
			return part, refuse("another operand is partial along " + axisNames(part.Axes))
		}
	}
	if len(part.Axes) == 0 || linear.each || part.By.Idempotent() {
		return part, nil
	}
	for t := linear.from; t < linear.to; t++ {
		if len(unreduced(t)) == 0 && splatKindOf(c.value(t)) != zeros {
			return part, fmt.Errorf("%s is complete but another operand is a partial sum along %s, so each device would count it; complete that one with sdy.all_reduce first",
				c.name(t), axisNames(part.Axes))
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
	return from == to || fromReal && toReal || by == local.Sum && inexact(from) && inexact(to)
}

// A linearity says in which operands an op commutes with a combiner.
type linearity struct {
	from, to int  // the operands
	each     bool // it is linear in each alone, like a product, and not in all together, like a sum
	// rounds says that combining after the op rounds more than a sum in another order does.
	rounds bool
	// adds says that the op does arithmetic, so that the sign of a zero need not survive it.
	adds bool
}

func (s *Signature) linearIn(op ir.Op, by local.Combiner) linearity {
	if s.record.linear == nil {
		return linearity{}
	}
	return s.record.linear(op, by)
}

// moves is the linearity of an op that only moves the elements of its operands from up to to.
func moves(from, to int) func(ir.Op, local.Combiner) linearity {
	return func(op ir.Op, _ local.Combiner) linearity {
		return linearity{from: from, to: min(to, op.NumOperands())}
	}
}

// inSums is l for sums, and nothing for other combiners.
func inSums(l linearity) func(ir.Op, local.Combiner) linearity {
	return func(_ ir.Op, by local.Combiner) linearity {
		if l.adds = true; by != local.Sum {
			return linearity{}
		}
		return l
	}
}

// A Deferral is a way for an op to take partial operands, and leave combining to its users.
type Deferral struct {
	// The operands from First up to End are partial.
	First, End int
	// Rounds says that this is less exact than combining first, so only a user may ask for it.
	Rounds bool
	// Adds says that the op does arithmetic, so that the sign of a zero need not survive it.
	Adds bool
}

// Deferrals lists the ways in which op can put off a reduction.
func (s *Signature) Deferrals(op ir.Op, by sdy.Reduction) (ways []Deferral) {
	l := s.linearIn(op, local.Combiner(by))
	if !l.each && l.to > l.from {
		return []Deferral{{l.from, l.to, l.rounds, l.adds}}
	}
	for t := l.from; t < l.to; t++ {
		ways = append(ways, Deferral{t, t + 1, l.rounds || splatKindOf(op.Operand(1-t)) != scale, l.adds})
	}
	return ways
}

// A splatKind tells apart the constants that matter to linearity.
type splatKind uint8

const (
	noSplat splatKind = iota
	zeros             // a part of any sum
	scale             // finite, so that multiplying each part gives no NaN
)

func splatKindOf(v ir.Value) splatKind {
	def := v.Def()
	for def.Name() == (stablehlo.BroadcastInDimOp{}).OpName() {
		v = def.Operand(0)
		def = v.Def()
	}
	if !def.Valid() || def.NumOperands() > 0 {
		return noSplat
	}
	value := literalOf(v)
	if value == nil || !value.Splat() || value.Type() != v.Tensor() || len(value.Bytes()) == 0 || !halo.Plain(value.Type().Elem()) {
		return noSplat
	} else if !slices.ContainsFunc(value.Bytes(), func(b byte) bool { return b != 0 }) {
		return zeros
	}
	switch value.Type().Elem().(type) {
	case *ir.IntType:
		return scale
	case *ir.FloatType:
		if x := value.Float(0); x != 0 && !math.IsNaN(x) && !math.IsInf(x, 0) {
			return scale
		}
	}
	return noSplat
}

// IsZero reports whether v is a constant of zeros, or a broadcast of one.
func IsZero(v ir.Value) bool { return splatKindOf(v) == zeros }
