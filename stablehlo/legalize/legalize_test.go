package legalize_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/chlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
	"github.com/shardwright/shardwright/stablehlo/legalize"
	"github.com/shardwright/shardwright/tools/sdytest"
)

func TestLit(t *testing.T) { sdytest.Run(t) }

func newContext() *ir.Context {
	return ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect(), chlo.Dialect()))
}

func ExampleCHLO() {
	m, err := ir.Parse(newContext(), ir.Source{Text: `
		func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
		  %0 = chlo.square %x : tensor<4xf32> -> tensor<4xf32>
		  return %0 : tensor<4xf32>
		}`})
	if err == nil {
		err = legalize.CHLO(context.Background(), m.Op())
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(m)
	// Output:
	// module {
	//   func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
	//     %0 = stablehlo.multiply %arg0, %arg0 : tensor<4xf32>
	//     return %0 : tensor<4xf32>
	//   }
	// }
}

// apply builds a function of one CHLO op. It returns nil if the op does not take such operands.
func apply(t *testing.T, c *ir.Context, name string, args ...*tensor.Tensor) *ir.Module {
	var types []ir.Type
	for _, arg := range args {
		typ, err := c.ParseType(arg.TypeString())
		require.NoError(t, err)
		types = append(types, typ)
	}
	m := ir.NewModule(c)
	main := fn.Func(ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{}), "main", types, nil)
	b := ir.NewBuilder(ir.AtEnd(main.Entry()), ir.Loc{})
	op := b.Create(ir.OpState{Name: name, Operands: main.Entry().Args()})
	main.SetType(c.FuncType(types, fn.Return(b, op.Results()...).OperandTypes()))
	if b.Err() != nil || m.Verify() != nil {
		return nil
	}
	return m
}

func run(t *testing.T, m *ir.Module, args ...*tensor.Tensor) *tensor.Tensor {
	p, err := interp.Compile(fn.FuncOp{Op: m.Body().First()}, interp.Options{})
	require.NoError(t, err)
	results, err := p.Run(t.Context(), args...)
	require.NoError(t, err)
	return results[0]
}

func runExpanded(t *testing.T, m *ir.Module, args ...*tensor.Tensor) *tensor.Tensor {
	m = m.Clone()
	require.NoError(t, legalize.CHLO(t.Context(), m.Op()))
	require.NoError(t, m.Verify())
	require.NotContains(t, m.String(), "chlo.")
	return run(t, m, args...)
}

func dtypes(t *testing.T, names string) (list []tensor.DType) {
	for name := range strings.FieldsSeq(names) {
		typ, err := newContext().ParseType(name)
		require.NoError(t, err)
		list = append(list, tensor.DTypeOf(typ))
	}
	return list
}

// samples covers each range that a formula treats in its own way, with both signs.
func samples(seed uint64, largest float64) []float64 {
	r := rand.New(rand.NewPCG(seed, 0))
	list := []float64{0, 0.5, 1, 1.5, 2, 2.5, 3, 7.5, 8}
	for range 200 {
		near := math.Pow(10, -16*r.Float64())
		list = append(list, r.Float64(), 12*r.Float64(), 30*r.Float64(), math.Pow(largest, 2*r.Float64()-1), 1-near, 1+near)
	}
	for _, v := range slices.Clone(list) {
		list = append(list, -v)
	}
	r.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func fill(dtype tensor.DType, re, im []float64) *tensor.Tensor {
	x := tensor.New(dtype, int64(len(re)))
	for i := range re {
		x.SetComplex(i, complex(re[i], im[i%len(im)]))
	}
	return x
}

// requireClose allows an error of some units in the last place of want, or of floor if that is larger.
func requireClose(t *testing.T, want, got *tensor.Tensor, units, floor float64, args ...*tensor.Tensor) {
	t.Helper()
	for i := range want.Len() {
		w, g := want.Complex(i), got.Complex(i)
		allowed := math.Ldexp(units*max(cmplx.Abs(w), floor), 1-want.DType().Precision())
		if w != g && !(cmplx.IsNaN(w) && cmplx.IsNaN(g)) && !(cmplx.Abs(w-g) <= allowed && !cmplx.IsInf(w)) {
			require.Fail(t, "too far apart", "at %v, %v: want %v, got %v", args[0].Complex(i), args[len(args)-1].Complex(i), w, g)
		}
	}
}

func TestFunctionsAgreeWithTheInterpreter(t *testing.T) {
	const tiny = 1e-30 // what lies below may have lost digits to underflow
	for _, c := range []struct {
		ops          string
		units, floor float64
	}{
		{"acos acosh asin asinh atan atanh cosh sinh tan square conj erf erfc erf_inv is_inf is_neg_inf is_pos_inf", 6, tiny},
		{"bessel_i1e", 16, tiny},
		{"lgamma digamma", 32, 1}, // they cross zero, where only the absolute error is small
	} {
		for op := range strings.FieldsSeq(c.ops) {
			for _, dtype := range dtypes(t, "bf16 f32 f64") {
				t.Run(op+"/"+dtype.String(), func(t *testing.T) {
					x := fill(dtype, append(samples(1, 1e37), 89, 709, math.Inf(1), math.Inf(-1), math.NaN()), []float64{0})
					m := apply(t, newContext(), "chlo."+op, x)
					requireClose(t, run(t, m, x), runExpanded(t, m, x), c.units, c.floor, x)
				})
			}
		}
	}
}

// Package cmplx is accurate only at moderate arguments, and gives each inverse an independent check.
func TestComplexFunctions(t *testing.T) {
	for op, f := range map[string]func(complex128) complex128{
		"acos": cmplx.Acos, "acosh": cmplx.Acosh, "asin": cmplx.Asin, "asinh": cmplx.Asinh, "atan": cmplx.Atan, "atanh": cmplx.Atanh,
		"cosh": cmplx.Cosh, "sinh": cmplx.Sinh, "conj": cmplx.Conj, "square": func(z complex128) complex128 { return z * z },
	} {
		for _, dtype := range dtypes(t, "complex<f32> complex<f64>") {
			t.Run(op+"/"+dtype.String(), func(t *testing.T) {
				parts := []float64{-3, -1.25, -0.5, 0.125, 0.75, 2}
				z := fill(dtype, slices.Repeat(parts, 7), append(parts, 0.25))
				want := tensor.New(dtype, z.Shape()...)
				for i := range z.Len() {
					want.SetComplex(i, f(z.Complex(i)))
				}
				requireClose(t, want, runExpanded(t, apply(t, newContext(), "chlo."+op, z), z), 64, 0, z)
			})
		}
	}
}

func TestZetaAndPolygammaAgreeWithTheInterpreter(t *testing.T) {
	for op, orders := range map[string][]float64{"zeta": {0.5, 1, 1.125, 2, 4, 7.5, 20}, "polygamma": {-1, 0, 0.5, 1, 3, 9, 1}} {
		for _, dtype := range dtypes(t, "f32 f64") {
			t.Run(op+"/"+dtype.String(), func(t *testing.T) {
				values := samples(2, 100)
				order, x := fill(dtype, slices.Repeat(orders, len(values))[:len(values)], values), fill(dtype, values, values)
				m := apply(t, newContext(), "chlo."+op, order, x)
				requireClose(t, run(t, m, order, x), runExpanded(t, m, order, x), 256, 1, order, x)
			})
		}
	}
}

// Random bits, of which 4,096 pairs hold every encoding of the narrow types.
func TestExactBinaryOpsAgreeWithTheInterpreter(t *testing.T) {
	c, tried := newContext(), map[string]bool{}
	for _, def := range chlo.Dialect().Ops {
		name := strings.TrimPrefix(strings.TrimPrefix(def.Name, "chlo."), "broadcast_")
		if len(def.Operands) != 2 || slices.Contains([]string{"zeta", "polygamma", "compare"}, name) {
			continue
		}
		types := "i4 ui8 i32 i64 ui64 f32"
		if name == "next_after" {
			types = "f4E2M1FN f8E4M3FN f8E5M2 f8E5M2FNUZ f8E8M0FNU bf16 f64"
		} else if name == "atan2" {
			types = "f32"
		} else if strings.HasPrefix(name, "shift") {
			types = "i4 ui8 i64"
		}
		for _, dtype := range dtypes(t, types) {
			r := rand.New(rand.NewPCG(3, 0))
			x, y := tensor.New(dtype, 2, 2048), tensor.New(dtype, 2, 2048)
			if strings.Contains(def.Name, "broadcast_") {
				y = tensor.New(dtype, 2048)
			}
			for i := range x.Len() {
				x.SetBits(i, r.Uint64())
				y.SetBits(i%y.Len(), r.Uint64())
			}
			if m := apply(t, c, def.Name, x, y); m != nil {
				tried[def.Name] = true
				t.Run(def.Name+"/"+dtype.String(), func(t *testing.T) {
					want, got := run(t, m, x, y), runExpanded(t, m, x, y)
					for i := range want.Len() {
						if !cmplx.IsNaN(want.Complex(i)) || !cmplx.IsNaN(got.Complex(i)) {
							require.Equal(t, want.ElementString(i), got.ElementString(i), "at %s, %s", x.ElementString(i), y.ElementString(i%y.Len()))
						}
					}
				})
			}
		}
		assert.True(t, tried[def.Name], def.Name)
	}
}
