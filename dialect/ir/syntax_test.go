package ir_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
)

// The printed forms here are those of MLIR.
func TestAttributesPrintCanonically(t *testing.T) {
	for text, want := range map[string]string{
		`4.34778e-321 : f64`:                          `4.347780e-321 : f64`,
		`1.0e-5 : f32`:                                `9.99999974E-6 : f32`,
		`0.1 : f32`:                                   `1.000000e-01 : f32`,
		`123456.7 : f32`:                              `123456.703 : f32`,
		`16777216.0 : f32`:                            `0x4B800000 : f32`,
		`0.00123456789 : f32`:                         `0.00123456784 : f32`,
		`-0.0 : bf16`:                                 `-0.000000e+00 : bf16`,
		`[1.0, 1.0e400, 1 : i1, 255 : i8, 7]`:         `[1.000000e+00, 0x7FF0000000000000 : f64, true, -1 : i8, 7]`,
		`18446744073709551615 : ui64`:                 `18446744073709551615 : ui64`,
		`"é\n\"\\"`:                                   `"\C3\A9\0A\22\\"`,
		`{z = @a::@"b c", "a b", m = unit}`:           `{"a b", m, z = @a::@"b c"}`,
		`array<i1: true, false>`:                      `array<i1: true, false>`,
		`array<i64>`:                                  `array<i64>`,
		`dense<[3, 3]> : tensor<2xi4>`:                `dense<3> : tensor<2xi4>`,
		`dense<[[], []]> : tensor<2x0xi32>`:           `dense<> : tensor<2x0xi32>`,
		`dense<(1.0, 2.0)> : tensor<complex<f32>>`:    `dense<(1.000000e+00,2.000000e+00)> : tensor<complex<f32>>`,
		`dense<"0x0100FFFF"> : tensor<2xi16>`:         `dense<[1, -1]> : tensor<2xi16>`,
		`dense<"0x05"> : tensor<3xi1>`:                `dense<[true, false, true]> : tensor<3xi1>`,
		`dense<"0xFF"> : tensor<9xi1>`:                `dense<true> : tensor<9xi1>`,
		`dense<1> : tensor<1000000x1000000xi8>`:       `dense<1> : tensor<1000000x1000000xi8>`,
		`#other.thing<(a) -> b> : i32`:                `#other.thing<(a) -> b> : i32`,
		`(tensor<0x?xf32>) -> ((tuple<>) -> none)`:    `(tensor<0x?xf32>) -> ((tuple<>) -> none)`,
		`loc(fused["a"("f":1:2 to :9), unknown])`:     `loc("a"("f":1:2 to :9))`,
		`loc(callsite("f":1:2 to 3:4 at "caller"))`:   `loc(callsite("f":1:2 to 3:4 at "caller"))`,
		`dense_resource<w> : tensor<2xf8E4M3B11FNUZ>`: `dense_resource<w> : tensor<2xf8E4M3B11FNUZ>`,
	} {
		a, err := newContext().ParseAttr(text)
		require.NoError(t, err, text)
		require.Equal(t, want, a.String())
	}
}

func TestFloatsReadBackExactly(t *testing.T) {
	c, random := newContext(), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		for _, a := range []*ir.FloatAttr{
			c.FloatAttr(c.F32Type(), float64(math.Float32frombits(random.Uint32()))),
			c.FloatAttr(c.F64Type(), math.Float64frombits(random.Uint64())),
		} {
			back, err := c.ParseAttr(a.String())
			require.NoError(t, err)
			require.Same(t, a, back)
		}
	}
}

func TestBlocksAndLocationsPrintAsInMLIR(t *testing.T) {
	const text = `#loc2 = loc("f":1:2)
#loc6 = loc("a"(#loc2))
module {
  func.func @f(%arg0: i32 loc("a"(#loc2))) -> i32 {
    "t.br"(%arg0)[^bb3, ^bb1] : (i32) -> () loc(#loc7)
  ^bb1:  // pred: ^bb0
    "t.br"()[^bb3, ^bb3] : () -> () loc(#loc5)
  ^bb2:  // no predecessors
    return %0 : i32 loc(#loc5)
  ^bb3(%0: i32 loc("f":1:2)):  // 3 preds: ^bb0, ^bb1, ^bb1
    return %0 : i32 loc(#loc5)
  } loc(#loc1)
} loc(#loc)
#loc = loc("m")
#loc1 = loc("g")
#loc3 = loc("x")
#loc4 = loc("y")
#loc5 = loc(unknown)
#loc7 = loc(fused[#loc3, #loc4])
`
	var out strings.Builder
	require.NoError(t, mustParse(t, text).Print(&out, ir.PrintOptions{Locations: true}))
	require.Equal(t, text, out.String())
}

func TestLongTuplesAndResourcesRoundTrip(t *testing.T) {
	text := "!tuple = tuple<" + strings.Repeat("i1, ", 16) + `i1>
module {
  %0 = "t.a"() {w = dense_resource<w> : tensor<2xi8>} : () -> !tuple
}

{-#
  dialect_resources: {
    builtin: {
      w: "0x010000000709"
    }
  }
#-}
`
	m := mustParse(t, text)
	require.Equal(t, text, m.String())
	dense, err := ir.AttrOf[*ir.ResourceAttr](find(m, "t.a"), "w").Dense()
	require.NoError(t, err)
	require.Equal(t, []int64{7, 9}, dense.Ints())
}

func TestFaultsAreLocated(t *testing.T) {
	for text, want := range map[string]string{
		`"t.a"(%x) : (i32) -> ()`:                                                         `1:7: error: %x is not defined`,
		"%x = \"t.a\"() : () -> i32\n\"t.b\"(%x) : (i64) -> ()":                           `2:7: error: %x has type i32, but is used as i64`,
		"%x = \"t.a\"() : () -> i32\n%x = \"t.a\"() : () -> i32":                          `2:1: error: %x is defined twice`,
		`%x:2 = "t.a"() : () -> i32`:                                                      `1:1: error: t.a has 1 result, but 2 are named`,
		`"t.a"() {x = 256 : i8} : () -> ()`:                                               `1:14: error: 256 is out of range for type i8`,
		`"t.a"() {x = dense<[1, 2]> : tensor<3xi8>} : () -> ()`:                           `1:20: error: this list has 2 elements, but dimension 0 of tensor<3xi8> has 3`,
		`"t.a"() : () -> () loc(#gone)`:                                                   `1:24: error: #gone is not defined as a location`,
		"\"t.a\"(\n// nothing\n\"t.b\"() : () -> ()":                                      `1:7: error: expected a value such as %0`,
		`func.func @f() { "t.br"()[^gone] : () -> () }`:                                   `1:27: error: block ^gone is not defined in this region`,
		`func.func @f() { ^a: "t.br"()[^a] : () -> () }`:                                  `1:22: error: t.br: successor 0 is the entry block`,
		"func.func @f() { return\nreturn }":                                               `1:18: error: func.return: must be the last op of its block`,
		`func.func @f() { call @f() : () -> () }`:                                         `1:18: error: func.call: ends a block of func.func, but is no terminator`,
		"%x = \"t.a\"() : () -> i32\nfunc.func @f() -> i32 { return %x : i32 }":           `2:25: error: func.return: operand 0 comes from outside func.func`,
		"func.func @f() {\n\"t.a\"(%x) : (i1) -> ()\n%x = \"t.b\"() : () -> i1\nreturn }": `2:1: error: t.a: operand 0 is not defined on every path`,
		"func.func @f() -> i1 { \"t.br\"()[^a, ^b] : () -> ()\n^a: %x = \"t.a\"() : () -> i1 \"t.br\"()[^b] : () -> ()\n^b: return %x : i1 }": `3:5: error: func.return: operand 0 is not defined on every path`,
		`func.func @f(%x: i1) -> i8 { return %x : i1 }`:  `1:30: error: func.return: operand 0 has type i1, but the signature of @f needs i8`,
		`func.func @f() { call @g() : () -> () return }`: `1:18: error: func.call: there is no function @g`,
		`func.func @f()`: `1:1: error: func.func: a function without a body must be private`,
	} {
		_, err := ir.Parse(newContext(), ir.Source{Name: "in.mlir", Text: text})
		require.ErrorContains(t, err, "in.mlir:"+want, text)
	}
}
