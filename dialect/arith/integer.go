package arith

import (
	"errors"
	"math/big"

	"github.com/shardwright/shardwright/dialect/ir"
)

// An intKernel computes on two integers of a width. It returns nil where the op is undefined.
type intKernel func(x, y *big.Int, width int) *big.Int

// An identity simplifies an op of two operands that are not both constant. It returns two zero values if it does not apply.
type identity func(x, y ir.Value) (ir.Value, ir.Attr)

func integerOps() []*ir.OpDef {
	kind, exact := integers(), keyword("exact", "isExact")
	op := func(name, summary string, traits ir.Trait, fold fold, flags ...flag) *ir.OpDef {
		return binary(name, summary, kind, traits, fold, flags...)
	}
	division := func(name, summary string, read reading, k intKernel, byOne identity, flags ...flag) *ir.OpDef {
		def := op(name, summary, 0, foldInts(read, k, byOne), flags...)
		def.Speculatable = func(op ir.Op) bool {
			y := splatOf(op.Operand(1))
			return y != nil && y.Sign() != 0 && read(y, widthOf(op.Operand(1))).Cmp(big.NewInt(-1)) != 0
		}
		return def
	}
	extended := func(name, summary string, traits ir.Trait, second *ir.TypeKind, results [2]string, types string) *ir.OpDef {
		return withFormat(&ir.OpDef{
			Name: name, Summary: summary, Traits: traits, Operands: each(kind, "lhs", "rhs"),
			Results:    []ir.ValueDef{{Name: results[0], Kind: kind}, {Name: results[1], Kind: second}},
			ResultName: func(_ ir.Op, i int) string { return results[i] },
		}, "$lhs `,` $rhs", types)
	}
	carrying := func(name, summary string, traits ir.Trait, value, carry string) *ir.OpDef {
		def := extended(name, summary, traits, booleans(), [2]string{value, carry}, "custom<Same>(type($lhs), type($rhs), type($"+value+")) `,` type($"+carry+")")
		def.Infer = func(op ir.Op) ([]ir.Type, error) {
			flag, err := inferCompare(op)
			return append([]ir.Type{op.Operand(0).Type()}, flag...), err
		}
		return def
	}
	product := func(name, summary string) *ir.OpDef {
		return extended(name, summary, ir.Commutative|ir.SameTypes, kind, [2]string{"low", "high"}, "type($lhs)")
	}
	const commutes = ir.Commutative
	remainder := absorbing(one, zero)
	return []*ir.OpDef{
		op("addi", "the sum of integers", commutes, foldInts(unsigned, exactly((*big.Int).Add), neutral(zero), undoes("subi", 1), swapped(undoes("subi", 1))), overflow()),
		op("subi", "the difference of integers", 0, foldInts(unsigned, exactly((*big.Int).Sub), neutral(zero), cancels, undoes("addi", 0), undoes("addi", 1)), overflow()),
		op("muli", "the product of integers", commutes, foldInts(unsigned, exactly((*big.Int).Mul), neutral(one), absorbing(zero, zero)), overflow()),
		division("divsi", "the signed quotient, rounded towards zero", signed, quotient(0), neutral(one), exact),
		division("divui", "the unsigned quotient, rounded down", unsigned, quotient(0), neutral(one), exact),
		division("ceildivsi", "the signed quotient, rounded up", signed, quotient(+1), neutral(one)),
		division("ceildivui", "the unsigned quotient, rounded up", unsigned, quotient(+1), neutral(one)),
		division("floordivsi", "the signed quotient, rounded down", signed, quotient(-1), neutral(one)),
		division("remsi", "the remainder of divsi", signed, rest, remainder),
		division("remui", "the remainder of divui", unsigned, rest, remainder),
		op("andi", "the bitwise AND", commutes, foldInts(unsigned, exactly((*big.Int).And), neutral(allOnes), absorbing(zero, zero), idempotent("andi"), complements, swapped(complements))),
		op("ori", "the bitwise OR", commutes, foldInts(unsigned, exactly((*big.Int).Or), neutral(zero), absorbing(allOnes, allOnes), idempotent("ori"))),
		op("xori", "the bitwise XOR", commutes, foldInts(unsigned, exactly((*big.Int).Xor), neutral(zero), cancels,
			undoes("xori", 0), undoes("xori", 1), swapped(undoes("xori", 0)), swapped(undoes("xori", 1)))),
		op("shli", "a shift to the left", 0, foldInts(unsigned, shift((*big.Int).Lsh), neutral(zero)), overflow()),
		op("shrsi", "a shift to the right that copies the sign", 0, foldInts(signed, shift((*big.Int).Rsh), neutral(zero)), exact),
		op("shrui", "a shift to the right that fills with zeros", 0, foldInts(unsigned, shift((*big.Int).Rsh), neutral(zero)), exact),
		op("maxsi", "the larger signed integer", commutes, foldInts(signed, extreme(+1), neutral(lowest), absorbing(highest, highest), idempotent("maxsi"))),
		op("maxui", "the larger unsigned integer", commutes, foldInts(unsigned, extreme(+1), neutral(zero), absorbing(allOnes, allOnes), idempotent("maxui"))),
		op("minsi", "the smaller signed integer", commutes, foldInts(signed, extreme(-1), neutral(highest), absorbing(lowest, lowest), idempotent("minsi"))),
		op("minui", "the smaller unsigned integer", commutes, foldInts(unsigned, extreme(-1), neutral(allOnes), absorbing(zero, zero), idempotent("minui"))),
		carrying("addui_extended", "the unsigned sum and its carry", commutes, "sum", "overflow"),
		carrying("subui_extended", "the unsigned difference and its borrow", 0, "diff", "borrow"),
		product("mulsi_extended", "both halves of the signed product"),
		product("mului_extended", "both halves of the unsigned product"),
	}
}

func inferCompare(op ir.Op) ([]ir.Type, error) {
	t := op.Operand(0).Type()
	if t != op.Operand(1).Type() {
		return nil, errors.New("its operands must have one type, not " + t.String() + " and " + op.Operand(1).Type().String())
	}
	return []ir.Type{ir.WithElem(t, op.Context().IntType(1))}, nil
}

func foldInts(read reading, k intKernel, identities ...identity) fold {
	return func(op ir.Op) (ir.Value, ir.Attr) {
		x, y := op.Operand(0), op.Operand(1)
		if a := k.evaluate(read, x.Type(), x, y); a != nil {
			return ir.Value{}, a
		}
		return simplify(x, y, identities)
	}
}

func (k intKernel) evaluate(read reading, t ir.Type, x, y ir.Value) ir.Attr {
	return evaluate(t, func(a, b, _ *big.Int) *big.Int {
		width := widthOf(x)
		return k(read(a, width), read(b, width), width)
	}, x, y)
}

func simplify(x, y ir.Value, identities []identity) (ir.Value, ir.Attr) {
	for _, apply := range identities {
		if v, a := apply(x, y); v.Valid() || a != nil {
			return v, a
		}
	}
	return ir.Value{}, nil
}

func exactly(f func(z, x, y *big.Int) *big.Int) intKernel {
	return func(x, y *big.Int, _ int) *big.Int { return f(new(big.Int), x, y) }
}

// quotient rounds in a direction, or towards zero for 0.
func quotient(direction int) intKernel {
	return func(x, y *big.Int, width int) *big.Int {
		if y.Sign() == 0 {
			return nil
		}
		q, r := new(big.Int).QuoRem(x, y, new(big.Int))
		if y.Sign() < 0 && q.BitLen() == width && q.Sign() > 0 {
			return nil // the lowest number over -1
		}
		if direction != 0 && r.Sign()*y.Sign() == direction {
			q.Add(q, big.NewInt(int64(direction)))
		}
		return q
	}
}

func rest(x, y *big.Int, _ int) *big.Int {
	if y.Sign() == 0 {
		return nil
	}
	return new(big.Int).Rem(x, y)
}

func shift(f func(z, x *big.Int, n uint) *big.Int) intKernel {
	return func(x, y *big.Int, width int) *big.Int {
		if !y.IsUint64() || y.Uint64() >= uint64(width) {
			return nil
		}
		return f(new(big.Int), x, uint(y.Uint64()))
	}
}

func extreme(direction int) intKernel {
	return func(x, y *big.Int, _ int) *big.Int {
		if x.Cmp(y) == direction {
			return x
		}
		return y
	}
}

// A special is an integer that each width has.
type special int

const (
	zero special = iota
	one
	allOnes
	lowest // of the signed ones
	highest
)

func (s special) bits(width int) *big.Int {
	switch s {
	case allOnes:
		return wrap(big.NewInt(-1), width)
	case lowest:
		return new(big.Int).Rsh(powerOfTwo(width), 1)
	case highest:
		return new(big.Int).Rsh(allOnes.bits(width), 1)
	}
	return big.NewInt(int64(s))
}

// is reports whether v is a constant whose elements are all s.
func (s special) is(v ir.Value) bool {
	// Most constants are small scalars, which need no big.Int.
	if n, ok := IntValue(v); ok && widthOf(v) > 1 {
		top := int64(-1) << (widthOf(v) - 1)
		return n == [...]int64{zero: 0, one: 1, allOnes: -1, lowest: top, highest: ^top}[s]
	}
	bits := splatOf(v)
	return bits != nil && bits.Cmp(s.bits(widthOf(v))) == 0
}

func (s special) like(v ir.Value) ir.Attr {
	return splat(v.Module().Context(), v.Type(), s.bits(widthOf(v)))
}

func when(holds bool, v ir.Value) (ir.Value, ir.Attr) {
	if holds {
		return v, nil
	}
	return ir.Value{}, nil
}

func neutral(s special) identity {
	return func(x, y ir.Value) (ir.Value, ir.Attr) { return when(s.is(y), x) }
}

func absorbing(s, result special) identity {
	return func(x, y ir.Value) (ir.Value, ir.Attr) {
		if holds := s.is(y); !holds || s == result {
			return when(holds, y)
		}
		return ir.Value{}, result.like(x)
	}
}

func swapped(apply identity) identity {
	return func(x, y ir.Value) (ir.Value, ir.Attr) { return apply(y, x) }
}

func cancels(x, y ir.Value) (ir.Value, ir.Attr) {
	if x != y {
		return ir.Value{}, nil
	}
	return ir.Value{}, zero.like(x)
}

// undoes applies where x is made by the op inner, and y is its operand i: (a - b) + b is a.
func undoes(inner string, i int) identity {
	return func(x, y ir.Value) (ir.Value, ir.Attr) {
		if def, ok := from(x, inner); ok && def.Operand(i) == y {
			return def.Operand(1 - i), nil
		}
		return ir.Value{}, nil
	}
}

// idempotent knows that a & a is a, and that (a & b) & a is a & b.
func idempotent(name string) identity {
	covers := func(x, y ir.Value) bool {
		def, ok := from(x, name)
		return ok && (def.Operand(0) == y || def.Operand(1) == y)
	}
	return func(x, y ir.Value) (ir.Value, ir.Attr) {
		if x == y || covers(x, y) {
			return x, nil
		}
		return when(covers(y, x), y)
	}
}

// negated returns a if v is a with all bits flipped.
func negated(v ir.Value) (a ir.Value, ok bool) {
	if def, ok := from(v, "xori"); ok && allOnes.is(def.Operand(1)) {
		return def.Operand(0), true
	}
	return a, false
}

func complements(x, y ir.Value) (ir.Value, ir.Attr) {
	if a, ok := negated(y); ok {
		return cancels(x, a)
	}
	return ir.Value{}, nil
}
