package simplify

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/stablehlo"
)

// maxElements bounds the constants that folding spells out element by element.
const maxElements = 1024

// A scalar is one element of a constant: an integer, a boolean or a real float.
type scalar struct {
	typ ir.Type
	n   int64 // for a boolean 0 or 1, and for ui64 its bits
	f   float64
}

func scalarAt(c *ir.DenseAttr, i int) (s scalar, ok bool) {
	switch t := c.Type().Elem().(type) {
	case *ir.IntType:
		if ir.IsBool(t) {
			return scalar{typ: t, n: c.Int(i) & 1}, true
		}
		return scalar{typ: t, n: c.Int(i)}, true
	case *ir.FloatType:
		return scalar{typ: t, f: c.Float(i)}, true
	}
	return scalar{}, false
}

func isFloat(t ir.Type) bool {
	_, ok := t.(*ir.FloatType)
	return ok
}

func isInt(t ir.Type) bool {
	_, ok := t.(*ir.IntType)
	return ok
}

func (s scalar) unsigned() bool { return s.typ.(*ir.IntType).Unsigned() || ir.IsBool(s.typ) }

func (s scalar) width() int { return ir.BitWidth(s.typ) }

// bits is an integer's encoding, without its sign extended.
func (s scalar) bits() uint64 { return uint64(s.n) << (64 - s.width()) >> (64 - s.width()) }

// portable reports whether all back ends agree on s. They differ in the payloads
// of NaN, in flushing subnormal numbers to zero, and in overflowing narrow formats.
func (s scalar) portable() bool {
	t, ok := s.typ.(*ir.FloatType)
	if !ok {
		return true
	}
	smallestNormal := t.Decode(1 << (t.Precision() - 1))
	rounded := t.Decode(t.Encode(s.f))
	inRange := t.Small() == 0 || t.Small().HasInf() || math.Abs(s.f) <= t.Small().Max()
	return inRange && (s.f == 0 && rounded == 0 || math.Abs(s.f) >= smallestNormal && !math.IsNaN(rounded))
}

func (s scalar) appendTo(data []byte) []byte {
	var word uint64
	if t, ok := s.typ.(*ir.FloatType); ok {
		word = t.Encode(s.f)
	} else {
		word = s.bits()
	}
	return binary.LittleEndian.AppendUint64(data, word)[:len(data)+ir.ElementBytes(s.typ)]
}

func (s scalar) compare(other scalar) int {
	switch {
	case isFloat(s.typ):
		return cmp.Compare(s.f, other.f)
	case s.unsigned():
		return cmp.Compare(s.bits(), other.bits())
	}
	return cmp.Compare(s.n, other.n)
}

// A kernel computes an element of op's result from those of its operands. r
// arrives with its type; the kernel sets n or f, or reports that it will not.
type kernel func(op ir.Op, r *scalar, x, y, z scalar) bool

// evaluate makes the pattern that runs k on constant operands.
func evaluate(name string, k kernel) rewrite.Pattern {
	return fold("evaluate", name, func(op ir.Op, t *ir.TensorType) []byte {
		var operands [3]*ir.DenseAttr
		count := int64(1)
		for i := range op.NumOperands() {
			if operands[i] = constant(op.Operand(i)); operands[i] == nil {
				return nil
			} else if !operands[i].Splat() {
				count = t.NumElements()
			}
		}
		if count > maxElements || !isInt(t.Elem()) && !isFloat(t.Elem()) {
			return nil
		}
		var data []byte
		for i := range int(count) {
			var args [3]scalar
			for j, c := range operands[:op.NumOperands()] {
				var ok bool
				if args[j], ok = scalarAt(c, i); !ok || !args[j].portable() {
					return nil
				}
			}
			r := scalar{typ: t.Elem()}
			if !k(op, &r, args[0], args[1], args[2]) || !r.portable() {
				return nil
			}
			data = r.appendTo(data)
		}
		return data
	})
}

// total makes the kernel of an op that is defined on all operands. Floats are
// computed in f64, which has over twice the precision of any narrower type, so
// rounding a second time gives what rounding once would.
func total(ints func(x, y scalar) int64, floats func(x, y float64) float64) kernel {
	return func(_ ir.Op, r *scalar, x, y, _ scalar) bool {
		if isFloat(r.typ) {
			r.f = floats(x.f, y.f)
		} else {
			r.n = ints(x, y)
		}
		return true
	}
}

func rounding(f func(float64) float64) kernel {
	return total(nil, func(x, _ float64) float64 { return f(x) })
}

func elementwiseFolds() []rewrite.Pattern {
	return []rewrite.Pattern{
		evaluate("add", total(func(x, y scalar) int64 {
			if ir.IsBool(x.typ) {
				return x.n | y.n
			}
			return x.n + y.n
		}, func(x, y float64) float64 { return x + y })),
		evaluate("subtract", total(func(x, y scalar) int64 { return x.n - y.n }, func(x, y float64) float64 { return x - y })),
		evaluate("multiply", total(func(x, y scalar) int64 { return x.n * y.n }, func(x, y float64) float64 { return x * y })),
		evaluate("negate", total(func(x, _ scalar) int64 { return -x.n }, func(x, _ float64) float64 { return -x })),
		evaluate("abs", total(func(x, _ scalar) int64 { return max(x.n, -x.n) }, func(x, _ float64) float64 { return math.Abs(x) })),
		evaluate("sign", total(func(x, _ scalar) int64 { return int64(cmp.Compare(x.n, 0)) },
			func(x, _ float64) float64 { return math.Copysign(float64(cmp.Compare(x, 0)), x) })),
		evaluate("and", total(func(x, y scalar) int64 { return x.n & y.n }, nil)),
		evaluate("or", total(func(x, y scalar) int64 { return x.n | y.n }, nil)),
		evaluate("xor", total(func(x, y scalar) int64 { return x.n ^ y.n }, nil)),
		evaluate("not", total(func(x, _ scalar) int64 { return ^x.n }, nil)),
		evaluate("popcnt", total(func(x, _ scalar) int64 { return int64(bits.OnesCount64(x.bits())) }, nil)),
		evaluate("count_leading_zeros", total(func(x, _ scalar) int64 { return int64(x.width() - bits.Len64(x.bits())) }, nil)),
		evaluate("shift_left", total(func(x, y scalar) int64 { return x.n << y.bits() }, nil)),
		evaluate("shift_right_logical", total(func(x, y scalar) int64 { return int64(x.bits() >> y.bits()) }, nil)),
		evaluate("shift_right_arithmetic", total(func(x, y scalar) int64 { return x.n << (64 - x.width()) >> (64 - x.width()) >> y.bits() }, nil)),
		evaluate("floor", rounding(math.Floor)),
		evaluate("ceil", rounding(math.Ceil)),
		evaluate("round_nearest_afz", rounding(math.Round)),
		evaluate("round_nearest_even", rounding(math.RoundToEven)),
		evaluate("divide", func(_ ir.Op, r *scalar, x, y, _ scalar) bool { return divide(r, new(scalar), x, y) }),
		evaluate("remainder", func(_ ir.Op, r *scalar, x, y, _ scalar) bool { return divide(new(scalar), r, x, y) }),
		evaluate("maximum", func(_ ir.Op, r *scalar, x, y, _ scalar) bool { *r = larger(x, y); return true }),
		evaluate("minimum", func(_ ir.Op, r *scalar, x, y, _ scalar) bool { *r = smaller(x, y); return true }),
		evaluate("clamp", func(_ ir.Op, r *scalar, low, x, high scalar) bool { *r = smaller(larger(x, low), high); return true }),
		evaluate("select", func(_ ir.Op, r *scalar, pred, x, y scalar) bool {
			if *r = y; pred.n != 0 {
				*r = x
			}
			return true
		}),
		evaluate("compare", compare),
		evaluate("convert", convert),
	}
}

func divide(quotient, remainder *scalar, x, y scalar) bool {
	switch {
	case isFloat(x.typ):
		quotient.f, remainder.f = x.f/y.f, math.Mod(x.f, y.f)
		return y.f != 0
	case y.n == 0, !x.unsigned() && y.n == -1 && x.bits() == 1<<(x.width()-1):
		return false
	case x.unsigned():
		quotient.n, remainder.n = int64(x.bits()/y.bits()), int64(x.bits()%y.bits())
	default:
		quotient.n, remainder.n = x.n/y.n, x.n%y.n
	}
	return true
}

// totalOrder is compare, with -0.0 before +0.0.
func totalOrder(x, y scalar) int {
	return cmp.Or(x.compare(y), cmp.Compare(math.Copysign(1, x.f), math.Copysign(1, y.f)))
}

func larger(x, y scalar) scalar {
	if totalOrder(x, y) < 0 {
		return y
	}
	return x
}

func smaller(x, y scalar) scalar {
	if totalOrder(x, y) > 0 {
		return y
	}
	return x
}

func compare(op ir.Op, r *scalar, x, y, _ scalar) bool {
	c := stablehlo.CompareOp{Op: op}
	order := x.compare(y)
	switch kind := c.CompareType(); kind {
	case stablehlo.CompareTotalOrder:
		order = totalOrder(x, y)
	case stablehlo.CompareSigned, stablehlo.CompareUnsigned:
		if isFloat(x.typ) || x.unsigned() != (kind == stablehlo.CompareUnsigned) {
			return false // it verifies, but the specification gives it no meaning
		}
	}
	r.n = int64(holds(c.ComparisonDirection(), order))
	return true
}

// holds is 1 if operands in the given order stand in a relation, and else 0.
func holds(relation stablehlo.ComparisonDirection, order int) byte {
	truth := [...]bool{
		stablehlo.EQ: order == 0, stablehlo.NE: order != 0, stablehlo.GE: order >= 0,
		stablehlo.GT: order > 0, stablehlo.LE: order <= 0, stablehlo.LT: order < 0,
	}
	if truth[relation] {
		return 1
	}
	return 0
}

func convert(_ ir.Op, r *scalar, x, _, _ scalar) bool {
	const exact = 1 << 53 // smaller integers are float64 values
	switch {
	case ir.IsBool(r.typ):
		if x.n != 0 || x.f != 0 {
			r.n = 1
		}
	case isFloat(x.typ) && isFloat(r.typ):
		r.f = x.f
	case isFloat(r.typ):
		r.f = float64(x.n)
		return math.Abs(r.f) < exact && (x.n >= 0 || !x.unsigned())
	case isFloat(x.typ):
		// What does not fit is left to the back end.
		low, high := 0.0, math.Ldexp(1, r.width())
		if !r.unsigned() {
			low, high = -high/2, high/2
		}
		r.n = int64(x.f)
		return math.Abs(x.f) < exact && low <= x.f && x.f < high
	default:
		r.n = x.n
	}
	return true
}
