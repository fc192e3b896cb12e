package legalize

import (
	"fmt"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/chlo"
)

// A pointwise builds op's one result from operands that have its shape.
type pointwise func(op ir.Op, f *formula, operands []expr) (expr, error)

func pointwiseOps() map[string]pointwise {
	isInfinite := func(sign int) func(expr) expr { return func(x expr) expr { return x.is(math.Inf(sign)) } }
	all := map[string]pointwise{
		"_asin_acos_kernel": function(nil, asinAcosKernel),
		"acos":              function(acos, complexAcos),
		"acosh":             function(acosh, complexAcosh),
		"asin":              function(asin, complexAsin),
		"asinh":             function(asinh, complexAsinh),
		"atan":              function(atan, complexAtan),
		"atanh":             function(atanh, complexAtanh),
		"cosh":              function(cosh, complexCosh),
		"sinh":              function(sinh, complexSinh),
		"bessel_i1e":        function(besselI1e, nil),
		"digamma":           function(digamma, nil),
		"erf":               function(erf, nil),
		"erf_inv":           function(erfInv, nil),
		"erfc":              function(erfc, nil),
		"lgamma":            function(lgamma, nil),
		"is_inf":            function(func(x expr) expr { return x.abs().is(math.Inf(1)) }, nil),
		"is_pos_inf":        function(isInfinite(1), nil),
		"is_neg_inf":        function(isInfinite(-1), nil),
		"tan":               sameAs("tan"),
		"square":            onAnyType(expr.square, complexSquare),
		"conj":              onAnyType(func(x expr) expr { return x.of(stablehlo.Convert(x.b, x.v, x.elem())) }, conj),
		"next_after":        onFloats(nextAfter),
		"polygamma":         onFloats(inF32(polygamma)),
		"zeta":              onFloats(inF32(zeta)),
		"mulhi":             func(_ ir.Op, _ *formula, x []expr) (expr, error) { return mulhi(x[0], x[1]), nil },
		"constant_like":     constantLike,
		"constant": func(op ir.Op, f *formula, _ []expr) (expr, error) {
			return f.of(stablehlo.Constant(f.b, op.Attr("value"))), nil
		},
		"broadcast_compare": func(op ir.Op, f *formula, x []expr) (expr, error) {
			compare := chlo.BroadcastCompareOp{Op: op}
			return f.of(stablehlo.Compare(f.b, x[0].v, x[1].v, compare.ComparisonDirection(), compare.CompareType())), nil
		},
	}
	for _, name := range []string{"next_after", "polygamma", "zeta"} {
		all["broadcast_"+name] = all[name]
	}
	for _, name := range []string{
		"add", "and", "atan2", "complex", "divide", "maximum", "minimum", "multiply", "or", "power", "remainder",
		"select", "shift_left", "shift_right_arithmetic", "shift_right_logical", "subtract", "xor",
	} {
		all["broadcast_"+name] = sameAs(name)
	}
	return all
}

func (build pointwise) expand(b *ir.Builder, op ir.Op) ([]ir.Value, ir.Op, error) {
	f, before := newFormula(b), op.Prev()
	var operands []expr
	for _, v := range op.Operands() {
		operands = append(operands, f.of(stretch(b, op, v)))
	}
	result, err := build(op, f, operands)
	if err != nil || b.Err() != nil {
		return nil, ir.Op{}, err
	}
	if s := shardingOf(op.Result(0)); s != nil {
		for built := op.Prev(); built != before; built = built.Prev() {
			if v := built.Result(0); shardingOf(v) == nil {
				shard(v, s)
			}
		}
	}
	return []ir.Value{result.v}, result.v.Def(), nil
}

// stretch broadcasts an operand of op to the shape of its result.
func stretch(b *ir.Builder, op ir.Op, v ir.Value) ir.Value {
	shape, rank := op.Result(0).Tensor().Shape(), v.Tensor().Rank()
	if slices.Equal(v.Tensor().Shape(), shape) {
		return v
	}
	dims := ir.AttrOf[*ir.DenseArrayAttr](op, "broadcast_dimensions").Values()
	if len(dims) == 0 || rank == len(shape) {
		dims = upTo[int64](len(shape))[len(shape)-rank:]
	}
	return shard(stablehlo.BroadcastInDim(b, v, shape, dims), shardings(v).PartialAs(op.Result(0), shardingOf(v)))
}

func unsupported(x expr) (expr, error) {
	return expr{}, fmt.Errorf("is not defined on elements of type %s; convert them to a real float type first", x.elem())
}

// sameAs is for the ops that StableHLO has too.
func sameAs(name string) pointwise {
	return func(op ir.Op, f *formula, operands []expr) (expr, error) {
		state := ir.OpState{Name: "stablehlo." + name, Types: op.ResultTypes()}
		for _, x := range operands {
			state.Operands = append(state.Operands, x.v)
		}
		twin := f.b.Create(state)
		return f.of(twin.Result(0)), twin.Verify()
	}
}

func isComplex(x expr) bool {
	_, ok := x.elem().(*ir.ComplexType)
	return ok
}

// widened is x in a type that the formulas are made for.
func widened(x expr) expr {
	if ir.BitWidth(x.elem()) < 32 {
		return x.as(x.b.Context().F32Type())
	}
	return x
}

// function is for a function of one float. Its complex form may be nil.
func function(ofReal, ofComplex func(expr) expr) pointwise {
	return func(op ir.Op, _ *formula, operands []expr) (expr, error) {
		switch x := operands[0]; {
		case !isComplex(x):
			return ofReal(widened(x)).as(op.Result(0).Tensor().Elem()), nil
		case ofComplex == nil:
			return unsupported(x)
		default:
			return ofComplex(x), nil
		}
	}
}

func onAnyType(ofReal, ofComplex func(expr) expr) pointwise {
	return func(_ ir.Op, _ *formula, x []expr) (expr, error) {
		if isComplex(x[0]) {
			return ofComplex(x[0]), nil
		}
		return ofReal(x[0]), nil
	}
}

func onFloats(build func(x, y expr) expr) pointwise {
	return func(_ ir.Op, _ *formula, x []expr) (expr, error) {
		if _, ok := x[0].elem().(*ir.FloatType); !ok {
			return unsupported(x[0])
		}
		return build(x[0], x[1]), nil
	}
}

func inF32(build func(x, y expr) expr) func(x, y expr) expr {
	return func(x, y expr) expr { return build(widened(x), widened(y)).as(x.elem()) }
}

func constantLike(op ir.Op, f *formula, _ []expr) (expr, error) {
	like := f.of(op.Result(0))
	switch value := op.Attr("value").(type) {
	case *ir.FloatAttr:
		return like.float(value.Value()), nil
	case *ir.IntAttr:
		return like.integer(value.Value()), nil
	case *ir.BoolAttr:
		if value.Value() {
			return like.integer(1), nil
		}
		return like.integer(0), nil
	default:
		return expr{}, fmt.Errorf("cannot expand the value %s; write a chlo.constant instead", value)
	}
}
