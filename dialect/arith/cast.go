package arith

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A conversion turns the bits of an element into those of another type, or returns nil.
type conversion func(bits *big.Int, from, to ir.Type) *big.Int

// A castRule says why a cast from one element type to another is refused, or returns "".
type castRule func(from, to ir.Type) string

func castOps() []*ir.OpDef {
	cast := func(name, summary string, in, out *ir.TypeKind, rule castRule, convert conversion, flags ...flag) *ir.OpDef {
		return withFormat(&ir.OpDef{
			Name: name, Summary: summary, Operands: each(in, "in"), Results: each(out, "out"), Verify: rule.verify, Fold: convert.fold,
		}, "$in", "type($in) `to` type($out)", flags...)
	}
	ints, reals := like("a signless integer", isInt), floats()
	scaling := func(name, summary string, rule castRule, flags ...flag) *ir.OpDef {
		return withFormat(&ir.OpDef{
			Name: name, Summary: summary, Operands: each(reals, "in", "scale"), Results: each(reals, "out"), Verify: rule.verify,
		}, "$in `,` $scale", "type($in) `,` type($scale) `to` type($out)", flags...)
	}
	// These casts also take memrefs.
	indices := &ir.TypeKind{Name: "a signless integer or an index, or a shaped type of them", Match: func(t ir.Type) bool {
		return isInt(ir.ElemOf(t)) || isIndex(ir.ElemOf(t))
	}}
	numbers := &ir.TypeKind{Name: "a signless integer or a float, or a shaped type of them", Match: func(t ir.Type) bool {
		return isInt(ir.ElemOf(t)) || isFloat(ir.ElemOf(t))
	}}
	wider, narrower, sameWidth := widthRule(+1, "wider than"), widthRule(-1, "narrower than"), widthRule(0, "as wide as")
	oneIndex := func(from, to ir.Type) string {
		if isIndex(from) == isIndex(to) {
			return "exactly one of its operand and result must be an index"
		}
		return ""
	}
	nonNegative, fast := keyword("nneg", "nonNeg"), fastMath().optional()
	return []*ir.OpDef{
		cast("extsi", "an integer widened by its sign", ints, ints, wider, resize(signed)),
		cast("extui", "an integer widened by zeros", ints, ints, wider, resize(unsigned), nonNegative),
		cast("trunci", "the low bits of an integer", ints, ints, narrower, resize(unsigned), overflow().elided()),
		cast("index_cast", "a signed integer as an index, or the other way", indices, indices, oneIndex, resize(signed)),
		cast("index_castui", "an unsigned integer as an index, or the other way", indices, indices, oneIndex, resize(unsigned), nonNegative),
		cast("bitcast", "the same bits as another type", numbers, numbers, sameWidth, resize(unsigned)),
		cast("extf", "a float in a wider format", reals, reals, wider, reformat, fast),
		cast("truncf", "a float rounded to a narrower format", reals, reals, narrower, reformat, rounding(), fast),
		cast("convertf", "a float in another format of its width", reals, reals, sameWidth, reformat, rounding(), fast),
		cast("sitofp", "the float nearest to a signed integer", ints, reals, nil, toFloat(signed)),
		cast("uitofp", "the float nearest to an unsigned integer", ints, reals, nil, toFloat(unsigned), nonNegative),
		cast("fptosi", "a float rounded towards zero, as a signed integer", reals, ints, nil, toInt(signed)),
		cast("fptoui", "a float rounded towards zero, as an unsigned integer", reals, ints, nil, toInt(unsigned)),
		scaling("scaling_extf", "a float times a scale, in a wider format", wider, fast),
		scaling("scaling_truncf", "a float over a scale, in a narrower format", narrower, rounding(), fast),
	}
}

func widthRule(order int, relation string) castRule {
	return func(from, to ir.Type) string {
		if cmp.Compare(ir.BitWidth(to), ir.BitWidth(from)) != order {
			return fmt.Sprintf("%s must be %s %s", to, relation, from)
		}
		return ""
	}
}

func (rule castRule) verify(op ir.Op) error {
	from, to := op.Operand(0).Type(), op.Result(0).Type()
	if ir.WithElem(from, ir.ElemOf(to)) != to && !compatibleTensors(from, to) {
		return fmt.Errorf("%s and %s may differ only in their elements", from, to)
	}
	if rule != nil {
		if why := rule(ir.ElemOf(from), ir.ElemOf(to)); why != "" {
			return errors.New(why)
		}
	}
	return nil
}

func compatibleTensors(a, b ir.Type) bool {
	x, okX := a.(*ir.TensorType)
	y, okY := b.(*ir.TensorType)
	return okX && okY && (!x.Ranked() || !y.Ranked() || slices.EqualFunc(x.Shape(), y.Shape(), func(m, n int64) bool {
		return m == n || m == ir.Dynamic || n == ir.Dynamic
	}))
}

func (convert conversion) fold(op ir.Op) (ir.Value, ir.Attr) {
	x, t := op.Operand(0), op.Result(0).Type()
	if x.Type() == t {
		return x, nil
	}
	return ir.Value{}, evaluate(t, func(a, _, _ *big.Int) *big.Int { return convert(a, ir.ElemOf(x.Type()), ir.ElemOf(t)) }, x)
}

func resize(read reading) conversion {
	return func(bits *big.Int, from, _ ir.Type) *big.Int { return read(bits, ir.BitWidth(from)) }
}

// reformat folds only where no rounding mode could matter.
func reformat(bits *big.Int, from, to ir.Type) *big.Int {
	if max(ir.BitWidth(from), ir.BitWidth(to)) > 64 {
		return nil
	}
	return encode(to.(*ir.FloatType), from.(*ir.FloatType).Decode(bits.Uint64()), true)
}

func toFloat(read reading) conversion {
	return func(bits *big.Int, from, to ir.Type) *big.Int {
		t := to.(*ir.FloatType)
		if t.Width() > 64 {
			return nil
		}
		v, _ := new(big.Float).SetPrec(uint(t.Precision())).SetInt(read(bits, ir.BitWidth(from))).Float64()
		return encode(t, v, false)
	}
}

func toInt(read reading) conversion {
	return func(bits *big.Int, from, to ir.Type) *big.Int {
		if ir.BitWidth(from) > 64 {
			return nil
		}
		v, width := from.(*ir.FloatType).Decode(bits.Uint64()), ir.BitWidth(to)
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
		if n, _ := big.NewFloat(v).Int(nil); read(wrap(n, width), width).Cmp(n) == 0 {
			return n
		}
		return nil
	}
}
