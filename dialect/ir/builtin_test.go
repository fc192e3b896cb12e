package ir_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
)

// The printed forms here are those of MLIR.
func TestBuiltinValuesPrintCanonically(t *testing.T) {
	for text, want := range map[string]string{
		`memref<4 x ?xf32,1>`:                                 `memref<4x?xf32, 1>`,
		`memref<4xf32, affine_map<(i) -> (i)>, 0 : i32>`:      `memref<4xf32>`,
		`memref<*xvector<2x[4]xi1>, "gpu">`:                   `memref<*xvector<2x[4]xi1>, "gpu">`,
		`memref<2x2xi8, strided<[?, -1], offset: 0>, 3 : i8>`: `memref<2x2xi8, strided<[?, -1]>, 3 : i8>`,
		`vector<f80>`: `vector<f80>`,
		`affine_map<(i, j)[n] -> (2 * i + 3 - 1, n + j - i * 2)>`:    `affine_map<(d0, d1)[s0] -> (d0 * 2 + 2, d1 + s0 - d0 * 2)>`,
		`affine_map<(i) -> (i - (i floordiv 4) * 4, (i * 8) mod 4)>`: `affine_map<(d0) -> (d0 mod 4, 0)>`,
		`affine_set<(i)[n] : (i <= n, i == 2)>`:                      `affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 - 2 == 0)>`,
		`0 : i0`:                                                     `0 : i0`,
		`340282366920938463463374607431768211455 : i128`:             `-1 : i128`,
		`0xFFFFFFFFFFFFFFFFFF : ui72`:                                `4722366482869645213695 : ui72`,
		`-170141183460469231731687303715884105728 : si128`:           `-170141183460469231731687303715884105728 : si128`,
		`-1.5 : f80`: `-1.500000e+00 : f80`,
		`0.1 : f128`: `0.100000000000000005551115123125782702 : f128`,
		`0x3FFF0000000000000000000000000001 : f128`:     `0x3FFF0000000000000000000000000001 : f128`,
		`0x7FFF8000000000000000 : f80`:                  `0x7FFF8000000000000000 : f80`,
		`dense<[1, -2]> : tensor<2xi65>`:                `dense<[1, -2]> : tensor<2xi65>`,
		`dense<[(1.0, 2.0)]> : tensor<1xcomplex<f128>>`: `dense<(1.000000e+00,2.000000e+00)> : tensor<1xcomplex<f128>>`,
		`dense<[7, 7]> : vector<2xi32>`:                 `dense<7> : vector<2xi32>`,
		`dense<[["a"], ["b>"]]> : tensor<2x1x!t.s>`:     `dense<[["a"], ["b>"]]> : tensor<2x1x!t.s>`,
	} {
		a, err := newContext().ParseAttr(text)
		require.NoError(t, err, text)
		require.Equal(t, want, a.String())
	}
}

func TestFaultyBuiltinValuesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`memref<4xf32, strided<[1, 1]>>`:                  "this layout has 2 dimensions, but the memref has 1",
		`memref<*xf32, strided<[]>>`:                      "takes no layout",
		`vector<0xf32>`:                                   "must be a positive number",
		`affine_map<(i, j) -> (i * j)>`:                   "not affine",
		`affine_map<(i) -> (k)>`:                          "declared dimension",
		`1 : i0`:                                          "out of range",
		`170141183460469231731687303715884105728 : si128`: "out of range",
		`-1 : ui128`:                                      "out of range",
		`[distinct[0]<1>, distinct[0]<2>]`:                "distinct[0] holds 2 : i64 here",
	} {
		_, err := newContext().ParseAttr(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestAliasesRoundTrip(t *testing.T) {
	const text = `!elem = f32
#distinct = distinct[0]<42 : i32>
#file = #t.file<"a.c #file">
#map1 = affine_map<(d0) -> (d0 + 1)>
#map = affine_map<(d0) -> (d0 * 2)>
#unit = #t.unit<id = distinct[1]<>, file = #file, !elem, #map>
module {
  %0 = "t.a"() <1 : i32> {a = #distinct, b = [#t.pair<#unit, #unit>, distinct[2]<>, distinct[1]<>]} : () -> memref<4xf32, #map1>
}
`
	require.Equal(t, text, mustParse(t, text).String())
}

// randomAffine returns the text of an expression, and its value at d0 = 7, d1 = -5, s0 = 3.
func randomAffine(random *rand.Rand, depth int) (string, int64) {
	n := random.Int64N(8) + 1
	if depth == 0 || random.IntN(6) == 0 {
		i := random.IntN(4)
		return []string{"d0", "d1", "s0", fmt.Sprint(n - 1)}[i], []int64{7, -5, 3, n - 1}[i]
	}
	x, a := randomAffine(random, depth-1)
	y, b := randomAffine(random, depth-1)
	rest := (a%n + n) % n
	i := random.IntN(8)
	format := []string{"(%s + %s)", "(%s - %s)", "(%s * %[3]d)", "(%s * s0%.0s)", "(-%s%.0s)", "(%s mod %[3]d)", "(%s floordiv %[3]d)", "(%s ceildiv %[3]d)"}[i]
	return fmt.Sprintf(format+"%.0[2]s", x, y, n), []int64{a + b, a - b, a * n, a * 3, -a, rest, (a - rest) / n, (a-rest)/n + min(rest, 1)}[i]
}

func TestAffineMapsKeepTheirValuesAndPrintAsInMLIR(t *testing.T) {
	c, random := newContext(), rand.New(rand.NewPCG(3, 4))
	var module strings.Builder
	for range 2000 {
		expr, want := randomAffine(random, 3)
		text := "affine_map<(d0, d1)[s0] -> (" + expr + ")>"
		fmt.Fprintf(&module, "\"t.a\"() {a = %s} : () -> ()\n", text)
		for range 2 {
			a, err := c.ParseAttr(text)
			require.NoError(t, err, text)
			got, ok := a.(*ir.AffineMapAttr).Results()[0].Eval([]int64{7, -5}, []int64{3})
			require.True(t, ok)
			require.Equal(t, want, got, "%s is %s", text, a)
			text = a.String()
		}
	}
	mlir := exec.Command("mlir-opt-19", "--allow-unregistered-dialect", "--mlir-print-local-scope")
	if mlir.Err != nil {
		return
	}
	mlir.Stdin = strings.NewReader(module.String())
	want, err := mlir.Output()
	require.NoError(t, err)
	var got strings.Builder
	require.NoError(t, mustParse(t, module.String()).Print(&got, ir.PrintOptions{LocalScope: true}))
	require.Equal(t, strings.Split(strings.TrimSpace(string(want)), "\n"), strings.Split(strings.TrimSpace(got.String()), "\n"))
}
