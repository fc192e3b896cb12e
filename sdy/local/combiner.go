package local

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// A Combiner merges the partial results of shards. Each is associative and
// commutative, so shards may be merged in any order.
type Combiner uint8

// The first three combiners have the values of their [sdy.Reduction].
const (
	Sum = Combiner(sdy.Sum)
	Max = Combiner(sdy.Max)
	Min = Combiner(sdy.Min)

	Product Combiner = iota
	And
	Or
	Xor
)

var combinerNames = [...]string{Sum: "sum", Max: "max", Min: "min", Product: "product", And: "and", Or: "or", Xor: "xor"}

var combinerOps = [...]string{
	Sum: "stablehlo.add", Max: "stablehlo.maximum", Min: "stablehlo.minimum", Product: "stablehlo.multiply",
	And: "stablehlo.and", Or: "stablehlo.or", Xor: "stablehlo.xor",
}

// String returns "sum", "max" and so on.
func (c Combiner) String() string {
	if int(c) >= len(combinerNames) {
		return "unknown"
	}
	return combinerNames[c]
}

// OpName names the StableHLO op that combines two values.
func (c Combiner) OpName() string {
	if int(c) >= len(combinerOps) {
		return ""
	}
	return combinerOps[c]
}

// Reduction returns sdy's keyword for c, if it has one.
func (c Combiner) Reduction() (sdy.Reduction, bool) {
	if c > Min {
		return sdy.Sum, false
	}
	return sdy.Reduction(c), true
}

// Idempotent reports whether a value may be counted any number of times.
func (c Combiner) Idempotent() bool { return c == Max || c == Min || c == And || c == Or }

// On returns the one combiner that stands for all which act on an element type
// as c does. On booleans a sum and a max are an or, and a product and a min an and.
func (c Combiner) On(elem ir.Type) Combiner {
	switch {
	case !ir.IsBool(elem):
		return c
	case c == Sum || c == Max:
		return Or
	case c == Product || c == Min:
		return And
	}
	return c
}

// BodyCombiners returns the combiner that the body of a reduction applies to each
// of its pairs of arguments, or nil if it does anything else.
func BodyCombiners(body ir.Region) []Combiner {
	if !body.Valid() || body.NumBlocks() != 1 {
		return nil
	}
	block := body.Entry()
	last, n := block.Last(), block.NumArgs()/2
	if !last.Valid() || last.NumOperands() != n {
		return nil
	}
	for op := range block.Ops() {
		if op != last && op.HasEffects() {
			return nil
		}
	}
	combiners := make([]Combiner, n)
	for i := range combiners {
		op := last.Operand(i).Def()
		which := slices.Index(combinerOps[:], op.Name())
		if which < 0 {
			return nil
		}
		x, y, old, update := op.Operand(0), op.Operand(1), block.Arg(i), block.Arg(n+i)
		if (x != old || y != update) && (x != update || y != old) {
			return nil
		}
		combiners[i] = Combiner(which)
	}
	return combiners
}
