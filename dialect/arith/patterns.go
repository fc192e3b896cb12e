package arith

import (
	"math/big"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

// A replacement builds what stands for an op's result, or builds nothing and returns the zero Value.
// New ops have no flags, since those of the old ones promised something about other values.
type replacement func(b *ir.Builder, op ir.Op) ir.Value

func patterns() (list []rewrite.Pattern) {
	add := func(name string, build replacement, ops ...string) {
		for _, op := range ops {
			list = append(list, rewrite.Pattern{Name: name, Op: prefix + op, Rewrite: build.rewrite})
		}
	}
	for _, def := range slices.Concat(integerOps(), floatOps()) {
		if def.Traits&ir.Commutative != 0 {
			list = append(list, rewrite.Pattern{Name: "constant-last", Op: prefix + def.Name, Rewrite: constantLast})
		}
	}
	list = append(list, rewrite.Pattern{Name: "constant-last", Op: prefix + "cmpi", Rewrite: constantLast})
	add("combine-constants", combineOffsets, "addi", "subi")
	add("combine-constants", combineFactors, "muli")
	add("subtract-negated", subtractNegated, "addi")
	add("cancel-minuend", cancelMinuend, "subi")
	add("invert-comparison", invertComparison, "xori")
	add("extend-last", extendLast, "andi", "ori", "xori", "cmpi")
	add("cancel-negations", cancelNegations, "mulf", "divf")
	add("simplify-select", simplifySelect, "select")
	add("combine-casts", combineCasts, "extsi", "extui", "trunci", "bitcast", "index_cast", "index_castui", "truncf")
	return append(list,
		twoResults("addui_extended", AddI, unsigned, (*big.Int).Add), twoResults("subui_extended", SubI, unsigned, (*big.Int).Sub),
		twoResults("mulsi_extended", MulI, signed, (*big.Int).Mul), twoResults("mului_extended", MulI, unsigned, (*big.Int).Mul))
}

func (build replacement) rewrite(rw *rewrite.Rewriter, op ir.Op) error {
	if len(op.Attrs().Entries()) == 0 {
		if v := build(rw.Builder, op); v.Valid() {
			rw.Replace(op, v)
			return nil
		}
	}
	return rewrite.NoMatch
}

func constantLast(_ *rewrite.Rewriter, op ir.Op) error {
	x, y := op.Operand(0), op.Operand(1)
	if !x.Def().Is(ir.ConstantLike) || y.Def().Is(ir.ConstantLike) {
		return rewrite.NoMatch
	}
	op.SetOperand(0, y)
	op.SetOperand(1, x)
	if cmp, ok := ir.As[CmpIOp](op); ok {
		cmp.SetPredicate(cmp.Predicate().mirrored())
	}
	return nil
}

// An offset is x + c, or c - x.
type offset struct {
	x       ir.Value
	c       *big.Int
	negates bool
}

func offsetOf(v ir.Value) (o offset, ok bool) {
	def, subtracts := from(v, "subi")
	if _, adds := from(v, "addi"); !adds && !subtracts {
		return o, false
	}
	if c := splatOf(def.Operand(1)); c != nil && subtracts {
		return offset{def.Operand(0), new(big.Int).Neg(c), false}, true
	} else if c != nil {
		return offset{def.Operand(0), c, false}, true
	}
	c := splatOf(def.Operand(0))
	return offset{def.Operand(1), c, subtracts}, c != nil
}

func number(b *ir.Builder, like ir.Value, n *big.Int) ir.Value {
	return Constant(b, splat(b.Context(), like.Type(), n))
}

// combineOffsets makes one addition or subtraction of two that each have a constant.
func combineOffsets(b *ir.Builder, op ir.Op) ir.Value {
	outer, ok := offsetOf(op.Result(0))
	if !ok {
		return ir.Value{}
	}
	inner, ok := offsetOf(outer.x)
	if !ok || inner.x == op.Result(0) {
		return ir.Value{}
	}
	sum := new(big.Int).Add(outer.c, inner.c)
	if outer.negates {
		sum.Sub(outer.c, inner.c)
	}
	subtracts := func(op ir.Op) bool { return op.Name() == SubIOp{}.OpName() }
	switch {
	case outer.negates != inner.negates:
		return SubI(b, number(b, inner.x, sum), inner.x)
	case !outer.negates && subtracts(op) && subtracts(outer.x.Def()):
		return SubI(b, inner.x, number(b, inner.x, sum.Neg(sum)))
	}
	return AddI(b, inner.x, number(b, inner.x, sum))
}

func combineFactors(b *ir.Builder, op ir.Op) ir.Value {
	if inner, ok := from(op.Operand(0), "muli"); ok {
		if c, d := splatOf(inner.Operand(1)), splatOf(op.Operand(1)); c != nil && d != nil {
			return MulI(b, inner.Operand(0), number(b, op.Result(0), new(big.Int).Mul(c, d)))
		}
	}
	return ir.Value{}
}

// subtractNegated turns x + y * -1 into x - y.
func subtractNegated(b *ir.Builder, op ir.Op) ir.Value {
	for _, i := range [...]int{1, 0} {
		if product, ok := from(op.Operand(i), "muli"); ok && allOnes.is(product.Operand(1)) {
			return SubI(b, op.Operand(1-i), product.Operand(0))
		}
	}
	return ir.Value{}
}

// cancelMinuend turns (x - y) - x into 0 - y.
func cancelMinuend(b *ir.Builder, op ir.Op) ir.Value {
	if inner, ok := from(op.Operand(0), "subi"); ok && inner.Operand(0) == op.Operand(1) {
		if nought := zero.like(op.Result(0)); nought != nil {
			return SubI(b, Constant(b, nought), inner.Operand(1))
		}
	}
	return ir.Value{}
}

func invertComparison(b *ir.Builder, op ir.Op) ir.Value {
	if cmp, ok := from(op.Operand(0), "cmpi"); ok && allOnes.is(op.Operand(1)) {
		return CmpI(b, CmpIOp{cmp}.Predicate().inverse(), cmp.Operand(0), cmp.Operand(1))
	}
	return ir.Value{}
}

// extendLast applies a bitwise op, or a test of equality, before its operands are extended alike.
func extendLast(b *ir.Builder, op ir.Op) ir.Value {
	for _, name := range [...]string{"extsi", "extui"} {
		x, okX := from(op.Operand(0), name)
		y, okY := from(op.Operand(1), name)
		if !okX || !okY || x.Operand(0).Type() != y.Operand(0).Type() {
			continue
		}
		if cmp, ok := ir.As[CmpIOp](op); !ok {
			narrow := b.Create(ir.OpState{Name: op.Name(), Operands: []ir.Value{x.Operand(0), y.Operand(0)}})
			return cast(b, name, narrow.Result(0), op.Result(0).Type())
		} else if cmp.Predicate() <= NE && ir.WithElem(x.Operand(0).Type(), b.Context().IntType(1)) == op.Result(0).Type() {
			return CmpI(b, cmp.Predicate(), x.Operand(0), y.Operand(0))
		}
	}
	return ir.Value{}
}

func cast(b *ir.Builder, name string, v ir.Value, to ir.Type) ir.Value {
	return b.Create(ir.OpState{Name: prefix + name, Operands: []ir.Value{v}, Types: []ir.Type{to}}).Result(0)
}

func cancelNegations(b *ir.Builder, op ir.Op) ir.Value {
	x, okX := from(op.Operand(0), "negf")
	y, okY := from(op.Operand(1), "negf")
	if !okX || !okY {
		return ir.Value{}
	}
	return b.Repeat(op, x.Operand(0), y.Operand(0)).Result(0)
}

func simplifySelect(b *ir.Builder, op ir.Op) ir.Value {
	condition, x, y := op.Operand(0), op.Operand(1), op.Operand(2)
	if plain, ok := negated(condition); ok {
		return Select(b, plain, y, x)
	}
	if inner, ok := from(x, "select"); ok && inner.Operand(0) == condition {
		return Select(b, condition, inner.Operand(1), y)
	}
	if inner, ok := from(y, "select"); ok && inner.Operand(0) == condition {
		return Select(b, condition, x, inner.Operand(2))
	}
	t := x.Type()
	if !isInt(ir.ElemOf(t)) || ir.WithElem(t, b.Context().IntType(1)) != condition.Type() {
		return ir.Value{}
	}
	if zero.is(x) && one.is(y) {
		condition = XorI(b, condition, Int(b, condition.Type(), 1))
	} else if !one.is(x) || !zero.is(y) {
		return ir.Value{}
	}
	if condition.Type() == t {
		return condition
	}
	return ExtUI(b, t, condition)
}

// combineCasts makes one cast, or none, of two where the first loses nothing that the second keeps.
func combineCasts(b *ir.Builder, op ir.Op) ir.Value {
	inner := op.Operand(0).Def()
	if inner.Is(ir.Unregistered) || !inner.Valid() || inner.NumOperands() != 1 || len(inner.Attrs().Entries()) > 0 {
		return ir.Value{}
	}
	x, t, outer := inner.Operand(0), op.Result(0).Type(), op.Name()[len(prefix):]
	is := func(name string) bool {
		_, ok := from(op.Operand(0), name)
		return ok
	}
	if ir.WithElem(x.Type(), ir.ElemOf(t)) != t {
		return ir.Value{}
	}
	switch extends, width := is("extsi") || is("extui"), widthOf(op.Result(0)); {
	case x.Type() == t && (outer == "trunci" && extends || outer == "truncf" && is("extf")):
		return x
	case outer == "trunci" && (is("trunci") || extends && widthOf(x) > width), outer == "bitcast" && is(outer):
		return cast(b, outer, x, t)
	case extends && (outer == "trunci" || outer == "extsi" || outer == "extui" && is(outer)):
		return cast(b, inner.Name()[len(prefix):], x, t)
	case outer == "index_cast" && is("extsi"), outer == "index_castui" && is("extui"):
		return cast(b, outer, x, t)
	case (outer == "index_cast" || outer == "index_castui") && is(outer) && x.Type() == t && widthOf(op.Operand(0)) >= width:
		return x
	}
	return ir.Value{}
}

// twoResults simplifies an op whose second result is what did not fit in its first.
func twoResults(name string, plain func(b *ir.Builder, x, y ir.Value) ir.Value, read reading, f func(z, x, y *big.Int) *big.Int) rewrite.Pattern {
	high := intKernel(func(x, y *big.Int, width int) *big.Int {
		whole := f(new(big.Int), x, y)
		return whole.Rsh(whole, uint(width))
	})
	return rewrite.Pattern{Name: "drop-high-result", Op: prefix + name, Rewrite: func(rw *rewrite.Rewriter, op ir.Op) error {
		x, y, second := op.Operand(0), op.Operand(1), op.Result(1)
		known := high.evaluate(read, second.Type(), x, y)
		if zero.is(y) {
			known = zero.like(second)
		}
		if len(op.Attrs().Entries()) > 0 || known == nil && second.Used() {
			return rewrite.NoMatch
		}
		if known != nil {
			second.ReplaceUses(Constant(rw.Builder, known))
		}
		op.Result(0).ReplaceUses(plain(rw.Builder, x, y))
		op.Erase()
		return nil
	}}
}
