package simplify_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/rewrite"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
	"github.com/shardwright/shardwright/stablehlo/simplify"
	"github.com/shardwright/shardwright/tools/sdytest"
)

func TestLit(t *testing.T) { sdytest.Run(t) }

func Example() {
	c := ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect()))
	m, err := ir.Parse(c, ir.Source{Text: `
		func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
		  %0 = stablehlo.subtract %x, %x : tensor<4xi32>
		  %1 = stablehlo.add %x, %0 : tensor<4xi32>
		  return %1 : tensor<4xi32>
		}`})
	if err == nil {
		err = rewrite.Greedy(context.Background(), m.Op(), rewrite.NewSet(simplify.Patterns()...), rewrite.GreedyOptions{})
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(m)
	// Output:
	// module {
	//   func.func @main(%arg0: tensor<4xi32>) -> tensor<4xi32> {
	//     return %arg0 : tensor<4xi32>
	//   }
	// }
}

// corners builds a constant for each value of a type at which rules tend to break.
func corners(b *ir.Builder, t *ir.TensorType) (values []ir.Value) {
	if _, ok := t.Elem().(*ir.FloatType); ok {
		for _, v := range []float64{0, math.Copysign(0, -1), 1, -1, 0.1, -2.5, 3, 255.5, 1e-40, 3e38, math.Inf(1), math.NaN()} {
			values = append(values, stablehlo.ConstantFloats(b, t, v))
		}
		return values
	}
	lowest := int64(-1) << (ir.BitWidth(t.Elem()) - 1)
	for _, v := range []int64{0, 1, -1, 3, -7, 64, lowest, ^lowest} {
		values = append(values, stablehlo.ConstantInts(b, t, v))
	}
	return values
}

// Every op is tried on all pairs of corner values, each as a constant and as a
// value that a barrier hides, and must give the bits that the interpreter does.
func TestRewritesKeepEveryBit(t *testing.T) {
	types := strings.Fields("i1 i4 ui4 i8 ui8 i32 i64 ui64 f8E4M3FN f8E5M2FNUZ f8E8M0FNU f4E2M1FN bf16 f16 f32 f64")
	registry, set := ir.NewRegistry(fn.Dialect(), stablehlo.Dialect()), rewrite.NewSet(simplify.Patterns()...)
	for _, elem := range types {
		t.Run(elem, func(t *testing.T) {
			c := ir.NewContext(registry)
			scalar := func(elem string) *ir.TensorType {
				typ, err := c.ParseType("tensor<" + elem + ">")
				require.NoError(t, err)
				return typ.(*ir.TensorType)
			}
			m := ir.NewModule(c)
			main := fn.Func(ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{}), "main", nil, nil)
			b := ir.NewBuilder(ir.AtEnd(main.Entry()), ir.Loc{})
			known := corners(b, scalar(elem))
			values := append(stablehlo.OptimizationBarrier(b, known...), known...)
			var results []ir.Value
			try := func(name string, operands ...ir.Value) {
				op := b.Create(ir.OpState{Name: "stablehlo." + name, Operands: operands, Types: []ir.Type{scalar(elem)}})
				if op.Verify() != nil {
					op.Erase()
				} else {
					results = append(results, op.Result(0))
				}
			}
			for i, x := range values {
				for _, name := range strings.Fields("negate abs sign not popcnt count_leading_zeros floor ceil round_nearest_afz round_nearest_even") {
					try(name, x)
				}
				for _, to := range types {
					there := stablehlo.Convert(b, x, scalar(to).Elem())
					results = append(results, there, stablehlo.Convert(b, there, scalar(elem).Elem()))
				}
				for _, y := range append([]ir.Value{x}, known...) {
					for _, name := range strings.Fields("add subtract multiply divide remainder minimum maximum and or xor shift_left shift_right_logical shift_right_arithmetic") {
						try(name, x, y)
						try(name, y, x)
					}
					try("clamp", y, x, known[i%3])
					relation := stablehlo.Compare(b, x, y, stablehlo.ComparisonDirection(len(results)%6), stablehlo.CompareDefault)
					results = append(results, relation, stablehlo.Select(b, relation, x, y))
					if elem[0] == 'f' {
						results = append(results, stablehlo.Compare(b, x, y, stablehlo.LT, stablehlo.CompareTotalOrder))
					}
				}
			}
			main.SetType(c.FuncType(nil, fn.Return(b, results...).OperandTypes()))
			require.NoError(t, b.Err())

			run := func(m *ir.Module) []*tensor.Tensor {
				require.NoError(t, m.Verify())
				p, err := interp.Compile(fn.FuncOp{Op: m.Body().First()}, interp.Options{})
				require.NoError(t, err)
				got, err := p.Run(t.Context())
				require.NoError(t, err)
				return got
			}
			simplified, rewrites := m.Clone(), 0
			ctx := rewrite.WithTrace(t.Context(), func(e rewrite.Event) {
				if e.Pattern == "evaluate" {
					rewrites++
				}
			})
			require.NoError(t, rewrite.Greedy(ctx, simplified.Op(), set, rewrite.GreedyOptions{}))
			assert.Greater(t, rewrites, len(results)/20)
			want, got := run(m), run(simplified)
			for i, v := range results {
				if !want[i].Equal(got[i]) && !(math.IsNaN(want[i].Float(0)) && math.IsNaN(got[i].Float(0))) {
					require.Fail(t, "a value changed", "%s\nof %s and %s\nwas %s, is %s", v.Def(),
						v.Def().Operand(0).Def(), v.Def().Operand(v.Def().NumOperands()-1).Def(), want[i], got[i])
				}
			}
		})
	}
}
