package arith

import (
	"fmt"
	"math"
	"math/big"

	"github.com/shardwright/shardwright/dialect/ir"
)

// An IntPredicate is what cmpi tests. Those with S read their operands as signed, and those with U as unsigned.
type IntPredicate int64

// The predicates of cmpi.
const (
	EQ IntPredicate = iota
	NE
	SLT
	SLE
	SGT
	SGE
	ULT
	ULE
	UGT
	UGE
)

func intPredicates() []string {
	return []string{"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"}
}

// A FloatPredicate is what cmpf tests. Where an operand is NaN, the ordered ones are false and the unordered ones true.
type FloatPredicate int64

// The predicates of cmpf.
const (
	AlwaysFalse FloatPredicate = iota
	OrderedEQ
	OrderedGT
	OrderedGE
	OrderedLT
	OrderedLE
	OrderedNE
	Ordered
	UnorderedEQ
	UnorderedGT
	UnorderedGE
	UnorderedLT
	UnorderedLE
	UnorderedNE
	Unordered
	AlwaysTrue
)

func floatPredicates() []string {
	return []string{"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"}
}

// outcomes are those of a comparison for which a predicate holds.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
	unordered
)

func (p IntPredicate) outcomes() outcomes {
	if p >= ULT {
		p -= ULT - SLT
	}
	return [...]outcomes{equal, less | greater, less, less | equal, greater, greater | equal}[p]
}

func (p IntPredicate) inverse() IntPredicate {
	return [...]IntPredicate{NE, EQ, SGE, SGT, SLE, SLT, UGE, UGT, ULE, ULT}[p]
}

// mirrored holds for the operands in the other order.
func (p IntPredicate) mirrored() IntPredicate {
	return [...]IntPredicate{EQ, NE, SGT, SGE, SLT, SLE, UGT, UGE, ULT, ULE}[p]
}

func (p FloatPredicate) outcomes() outcomes {
	ordered := [...]outcomes{0, equal, greater, greater | equal, less, less | equal, less | greater, less | equal | greater}
	switch {
	case p <= Ordered:
		return ordered[p]
	case p == Unordered:
		return unordered
	case p == AlwaysTrue:
		return ordered[Ordered] | unordered
	}
	return ordered[p-Ordered] | unordered
}

func compare(b *ir.Builder, name string, predicate int64, lhs, rhs ir.Value) ir.Value {
	attrs := []ir.NamedAttr{{Name: "predicate", Value: b.Context().I64Attr(predicate)}}
	return b.Create(ir.OpState{Name: name, Operands: []ir.Value{lhs, rhs}, Attrs: attrs}).Result(0)
}

// CmpI builds arith.cmpi: see [CmpIOp].
func CmpI(b *ir.Builder, p IntPredicate, lhs, rhs ir.Value) ir.Value {
	return compare(b, prefix+"cmpi", int64(p), lhs, rhs)
}

// CmpF builds arith.cmpf: see [CmpFOp].
func CmpF(b *ir.Builder, p FloatPredicate, lhs, rhs ir.Value) ir.Value {
	return compare(b, prefix+"cmpf", int64(p), lhs, rhs)
}

func predicateOf(op ir.Op) int64 { return ir.AttrOf[*ir.IntAttr](op, "predicate").Value() }

// Predicate is what op tests.
func (op CmpIOp) Predicate() IntPredicate { return IntPredicate(predicateOf(op.Op)) }

// SetPredicate changes what op tests.
func (op CmpIOp) SetPredicate(p IntPredicate) {
	op.SetAttr("predicate", op.Context().I64Attr(int64(p)))
}

// Predicate is what op tests.
func (op CmpFOp) Predicate() FloatPredicate { return FloatPredicate(predicateOf(op.Op)) }

// SetPredicate changes what op tests.
func (op CmpFOp) SetPredicate(p FloatPredicate) {
	op.SetAttr("predicate", op.Context().I64Attr(int64(p)))
}

func always(op ir.Op, holds bool) (ir.Value, ir.Attr) {
	return ir.Value{}, splat(op.Context(), op.Result(0).Type(), truth(holds))
}

func foldCmpI(op ir.Op) (ir.Value, ir.Attr) {
	x, y, p := op.Operand(0), op.Operand(1), IntPredicate(predicateOf(op))
	if x == y {
		return always(op, p.outcomes()&equal != 0)
	}
	if p == NE && zero.is(y) {
		for _, name := range [...]string{"extsi", "extui"} {
			if def, ok := from(x, name); ok && widthOf(def.Operand(0)) == 1 {
				return def.Operand(0), nil
			}
		}
	}
	read := signed
	if p >= ULT {
		read = unsigned
	}
	holds := intKernel(func(a, b *big.Int, _ int) *big.Int { return truth(p.outcomes()&(less<<(a.Cmp(b)+1)) != 0) })
	return ir.Value{}, holds.evaluate(read, op.Result(0).Type(), x, y)
}

func foldCmpF(op ir.Op) (ir.Value, ir.Attr) {
	x, y, p := op.Operand(0), op.Operand(1), FloatPredicate(predicateOf(op))
	t := floatOf(x)
	isNaN := func(v ir.Value) bool {
		bits := splatOf(v)
		return bits != nil && math.IsNaN(t.Decode(bits.Uint64()))
	}
	if t == nil {
		return ir.Value{}, nil
	} else if isNaN(x) || isNaN(y) {
		return always(op, p.outcomes()&unordered != 0)
	}
	return ir.Value{}, evaluate(op.Result(0).Type(), func(a, b, _ *big.Int) *big.Int {
		outcome := unordered
		switch a, b := t.Decode(a.Uint64()), t.Decode(b.Uint64()); {
		case a < b:
			outcome = less
		case a == b:
			outcome = equal
		case a > b:
			outcome = greater
		}
		return truth(p.outcomes()&outcome != 0)
	}, x, y)
}

func inferSelect(op ir.Op) ([]ir.Type, error) {
	condition, t := op.Operand(0).Type(), op.Operand(1).Type()
	if other := op.Operand(2).Type(); other != t {
		return nil, fmt.Errorf("its two values must have one type, not %s and %s", t, other)
	} else if !ir.IsBool(condition) && condition != ir.WithElem(t, op.Context().IntType(1)) {
		return nil, fmt.Errorf("its condition must be an i1 or have the shape of %s, not %s", t, condition)
	}
	return []ir.Type{t}, nil
}

func foldSelect(op ir.Op) (ir.Value, ir.Attr) {
	condition, x, y := op.Operand(0), op.Operand(1), op.Operand(2)
	switch {
	case x == y || one.is(condition):
		return x, nil
	case zero.is(condition):
		return y, nil
	case x.Type() == condition.Type() && one.is(x) && zero.is(y):
		return condition, nil
	}
	if def, ok := from(condition, "cmpi"); ok && (def.Operand(0) == x && def.Operand(1) == y || def.Operand(0) == y && def.Operand(1) == x) {
		switch IntPredicate(predicateOf(def)) {
		case EQ:
			return y, nil
		case NE:
			return x, nil
		}
	}
	if elem := ir.ElemOf(x.Type()); !isInt(elem) && !isIndex(elem) && !isFloat(elem) {
		return ir.Value{}, nil
	}
	return ir.Value{}, evaluate(x.Type(), func(c, a, b *big.Int) *big.Int {
		if c.Sign() != 0 {
			return a
		}
		return b
	}, condition, x, y)
}
