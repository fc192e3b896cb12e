package legalize

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// An expr is a tensor with elementwise arithmetic as methods, so that an
// expansion reads as its formula. All those of one formula have one shape.
type expr struct {
	*formula
	v ir.Value
}

// A formula builds ops in one block, and each of its constants once.
type formula struct {
	b         *ir.Builder
	constants map[*ir.DenseAttr]ir.Value
}

func newFormula(b *ir.Builder) *formula { return &formula{b, map[*ir.DenseAttr]ir.Value{}} }

func (f *formula) of(v ir.Value) expr { return expr{f, v} }

func (f *formula) constant(value *ir.DenseAttr, err error) expr {
	if f.b.Fail(err); !f.constants[value].Valid() {
		f.constants[value] = stablehlo.Constant(f.b, value)
	}
	return f.of(f.constants[value])
}

func (x expr) elem() ir.Type { return x.v.Tensor().Elem() }

// precision is the number of bits in the significand of x, a float.
func (x expr) precision() int { return x.elem().(*ir.FloatType).Precision() }

// perWidth chooses by whether x is an f32 or an f64.
func (x expr) perWidth(f32, f64 int) int {
	if ir.BitWidth(x.elem()) > 32 {
		return f64
	}
	return f32
}

// float and integer return a constant of x's type.
func (x expr) float(c float64) expr {
	return x.constant(x.b.Context().DenseFloats(x.v.Tensor(), []float64{c}))
}

func (x expr) integer(c int64) expr {
	return x.constant(x.b.Context().DenseInts(x.v.Tensor(), []int64{c}))
}

func (x expr) unary(build func(*ir.Builder, ir.Value) ir.Value) expr { return x.of(build(x.b, x.v)) }

func (x expr) binary(build func(*ir.Builder, ir.Value, ir.Value) ir.Value, y expr) expr {
	return x.of(build(x.b, x.v, y.v))
}

func (x expr) abs() expr   { return x.unary(stablehlo.Abs) }
func (x expr) neg() expr   { return x.unary(stablehlo.Neg) }
func (x expr) sign() expr  { return x.unary(stablehlo.Sign) }
func (x expr) floor() expr { return x.unary(stablehlo.Floor) }
func (x expr) round() expr { return x.unary(stablehlo.RoundNearestEven) }
func (x expr) sqrt() expr  { return x.unary(stablehlo.Sqrt) }
func (x expr) exp() expr   { return x.unary(stablehlo.Exp) }
func (x expr) log() expr   { return x.unary(stablehlo.Log) }
func (x expr) log1p() expr { return x.unary(stablehlo.Log1p) }
func (x expr) sin() expr   { return x.unary(stablehlo.Sine) }
func (x expr) cos() expr   { return x.unary(stablehlo.Cosine) }
func (x expr) re() expr    { return x.unary(stablehlo.Real) }
func (x expr) im() expr    { return x.unary(stablehlo.Imag) }

func (x expr) add(y expr) expr     { return x.binary(stablehlo.Add, y) }
func (x expr) sub(y expr) expr     { return x.binary(stablehlo.Subtract, y) }
func (x expr) mul(y expr) expr     { return x.binary(stablehlo.Mul, y) }
func (x expr) div(y expr) expr     { return x.binary(stablehlo.Div, y) }
func (x expr) pow(y expr) expr     { return x.binary(stablehlo.Pow, y) }
func (x expr) atan2(y expr) expr   { return x.binary(stablehlo.Atan2, y) }
func (x expr) and(y expr) expr     { return x.binary(stablehlo.And, y) }
func (x expr) or(y expr) expr      { return x.binary(stablehlo.Or, y) }
func (x expr) withIm(y expr) expr  { return x.binary(stablehlo.Complex, y) }
func (x expr) plus(c float64) expr { return x.add(x.float(c)) }

func (x expr) times(c float64) expr { return x.mul(x.float(c)) }
func (x expr) square() expr         { return x.mul(x) }
func (x expr) reciprocal() expr     { return x.float(1).div(x) }
func (x expr) fromOne() expr        { return x.float(1).sub(x) }

func (x expr) compare(relation stablehlo.ComparisonDirection, y expr) expr {
	return x.of(stablehlo.Compare(x.b, x.v, y.v, relation, stablehlo.CompareDefault))
}

func (x expr) eq(y expr) expr       { return x.compare(stablehlo.EQ, y) }
func (x expr) ne(y expr) expr       { return x.compare(stablehlo.NE, y) }
func (x expr) lt(y expr) expr       { return x.compare(stablehlo.LT, y) }
func (x expr) is(c float64) expr    { return x.eq(x.float(c)) }
func (x expr) below(c float64) expr { return x.lt(x.float(c)) }
func (x expr) above(c float64) expr { return x.compare(stablehlo.GT, x.float(c)) }
func (x expr) whole() expr          { return x.eq(x.floor()) }

// choose is the conditional operator on x, a predicate.
func (x expr) choose(onTrue, onFalse expr) expr {
	return x.of(stablehlo.Select(x.b, x.v, onTrue.v, onFalse.v))
}

// except is x, but c where a predicate holds.
func (x expr) except(where expr, c float64) expr { return where.choose(x.float(c), x) }

func (x expr) undefined(where expr) expr { return x.except(where, math.NaN()) }

func (x expr) as(elem ir.Type) expr {
	if x.elem() == elem {
		return x
	}
	return x.of(stablehlo.Convert(x.b, x.v, elem))
}

func (x expr) bitcast(elem ir.Type) expr {
	return x.of(stablehlo.BitcastConvert(x.b, x.v.Tensor().WithElem(elem), x.v))
}

// polynomial evaluates Σ coefficients[i]·xⁱ.
func (x expr) polynomial(coefficients []float64) expr {
	last := len(coefficients) - 1
	sum := x.float(coefficients[last])
	for _, c := range slices.Backward(coefficients[:last]) {
		sum = sum.mul(x).plus(c)
	}
	return sum
}
