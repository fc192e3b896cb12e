package arith

import (
	"math"
	"math/big"

	"github.com/shardwright/shardwright/dialect/ir"
)

func floatOps() []*ir.OpDef {
	kind := floats()
	rounded := func(name, summary string, traits ir.Trait, fold fold) *ir.OpDef {
		return binary(name, summary, kind, traits, fold, rounding(), fastMath())
	}
	chosen := func(name, summary string, f func(x, y float64) float64, identities ...identity) *ir.OpDef {
		same := func(x, y ir.Value) (ir.Value, ir.Attr) { return when(x == y, x) }
		return binary(name, summary, kind, ir.Commutative, foldFloats(f, append(identities, same)...), fastMath())
	}
	unary := func(name, summary string, fold fold, f flag) *ir.OpDef {
		return withFormat(&ir.OpDef{
			Name: name, Summary: summary, Traits: ir.SameTypes, Operands: each(kind, "input"), Results: each(kind, "result"), Fold: fold,
		}, "$input", "type($result)", f)
	}
	larger, smaller := func(x, y float64) float64 { return max(x, y) }, func(x, y float64) float64 { return min(x, y) }
	return []*ir.OpDef{
		rounded("addf", "the sum of floats", ir.Commutative, foldFloats(func(x, y float64) float64 { return x + y }, neutralFloat(math.Copysign(0, -1)))),
		rounded("subf", "the difference of floats", 0, foldFloats(func(x, y float64) float64 { return x - y }, neutralFloat(0))),
		rounded("mulf", "the product of floats", ir.Commutative, foldFloats(func(x, y float64) float64 { return x * y }, neutralFloat(1))),
		rounded("divf", "the quotient of floats", 0, foldFloats(func(x, y float64) float64 { return x / y }, neutralFloat(1))),
		binary("remf", "the remainder of floats, with the sign of the first", kind, 0, foldFloats(math.Mod), fastMath()),
		chosen("maximumf", "the larger float, or NaN if either is", larger, neutralFloat(math.Inf(-1))),
		chosen("minimumf", "the smaller float, or NaN if either is", smaller, neutralFloat(math.Inf(1))),
		chosen("maxnumf", "the larger float that is a number", ofNumbers(larger)),
		chosen("minnumf", "the smaller float that is a number", ofNumbers(smaller)),
		unary("negf", "a float with the other sign", foldNegF, fastMath()),
		unary("flush_denormals", "a float, or zero in place of a subnormal one", nil, fastMath()),
	}
}

func ofNumbers(f func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		if math.IsNaN(x) {
			return y
		} else if math.IsNaN(y) {
			return x
		}
		return f(x, y)
	}
}

// floatOf returns the type of v's elements, or nil if a float64 cannot hold them.
func floatOf(v ir.Value) *ir.FloatType {
	if t, ok := ir.ElemOf(v.Type()).(*ir.FloatType); ok && t.Width() <= 64 {
		return t
	}
	return nil
}

func identical(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) }

// encode rounds v to t. Formats under 16 bits differ in what they make of a value that
// they lack, so for those, as for every format if exact is set, such a value gives nil.
func encode(t *ir.FloatType, v float64, exact bool) *big.Int {
	if math.IsNaN(v) {
		v = math.Float64frombits(0x7FF8 << 48) // the same on every processor
	}
	bits := t.Encode(v)
	if (exact || t.Width() < 16) && !identical(t.Decode(bits), v) {
		return nil
	}
	return new(big.Int).SetUint64(bits)
}

// foldFloats computes in float64, which has more than twice the digits of each narrower type, so that rounding twice does no harm.
func foldFloats(f func(x, y float64) float64, identities ...identity) fold {
	return func(op ir.Op) (ir.Value, ir.Attr) {
		x, y := op.Operand(0), op.Operand(1)
		if mode := ir.AttrOf[*ir.IntAttr](op, "roundingmode"); mode != nil && mode.Value() != 0 {
			return ir.Value{}, nil
		}
		if t := floatOf(x); t != nil {
			apply := func(a, b, _ *big.Int) *big.Int {
				return encode(t, f(t.Decode(a.Uint64()), t.Decode(b.Uint64())), false)
			}
			if a := evaluate(x.Type(), apply, x, y); a != nil {
				return ir.Value{}, a
			}
		}
		return simplify(x, y, identities)
	}
}

func neutralFloat(value float64) identity {
	return func(x, y ir.Value) (ir.Value, ir.Attr) {
		t, bits := floatOf(y), splatOf(y)
		return when(t != nil && bits != nil && identical(t.Decode(bits.Uint64()), value), x)
	}
}

func foldNegF(op ir.Op) (ir.Value, ir.Attr) {
	x := op.Operand(0)
	if def, ok := from(x, "negf"); ok {
		return def.Operand(0), nil
	}
	return ir.Value{}, evaluate(x.Type(), func(a, _, _ *big.Int) *big.Int {
		if t := floatOf(x); t != nil && t.Width() < 16 {
			return encode(t, -t.Decode(a.Uint64()), true)
		}
		return new(big.Int).Xor(a, lowest.bits(widthOf(x)))
	}, x)
}
