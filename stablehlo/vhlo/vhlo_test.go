package vhlo_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/stablehlo/vhlo"
	"github.com/shardwright/shardwright/tools/sdytest"
)

func TestLit(t *testing.T) { sdytest.Run(t) }

var registry = spmd.Registry()

func parse(t *testing.T, body string) *ir.Module {
	t.Helper()
	m, err := ir.Parse(ir.NewContext(registry), ir.Source{Name: "f.mlir", Text: "func.func @main(%x: tensor<2xf32>, %i: tensor<2x1xi32>) {\n" + body + "\nreturn }"})
	require.NoError(t, err)
	return m
}

func version(t *testing.T, text string) vhlo.Version {
	t.Helper()
	v, err := vhlo.ParseVersion(text)
	require.NoError(t, err)
	return v
}

func TestWhatATargetLacksNamesTheOpAndTheLeastVersion(t *testing.T) {
	const groups = "replica_groups = dense<[[0]]> : tensor<1x1xi64>"
	for _, test := range []struct{ before, since, what, op string }{
		{"1.3.9", "1.4.0", "stablehlo.tan: this op", `%0 = stablehlo.tan %x : tensor<2xf32>`},
		{"1.6.0", "1.7.0", "stablehlo.convert: f8E4M3", `%0 = stablehlo.convert %x : (tensor<2xf32>) -> tensor<2xf8E4M3>`},
		{"1.12.0", "1.13.0", "stablehlo.custom_call: memref<2xf32>", `%0 = stablehlo.custom_call @Pin(%x) : (tensor<2xf32>) -> memref<2xf32>`},
		{"1.2.0", "1.3.0", "stablehlo.custom_call: api_version 4", `stablehlo.custom_call @f() {api_version = 4 : i32} : () -> ()`},
		{"1.9.0", "1.10.0", "stablehlo.sine: result_accuracy",
			`%0 = stablehlo.sine %x {result_accuracy = #stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<HIGHEST>>} : tensor<2xf32>`},
		{"1.4.0", "1.5.0", "stablehlo.all_gather: more than one operand",
			`%0:2 = "stablehlo.all_gather"(%x, %x) {all_gather_dim = 0, ` + groups + `} : (tensor<2xf32>, tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)`},
		{"0.16.0", "0.17.0", "stablehlo.all_reduce: a result whose elements are wider than its input's",
			`%0 = "stablehlo.all_reduce"(%x) ({ ^bb(%a: tensor<f64>, %b: tensor<f64>): stablehlo.return %a : tensor<f64> }) {` + groups + `} : (tensor<2xf32>) -> tensor<2xf64>`},
		{"1.0.0", "1.1.0", "stablehlo.gather: operand_batching_dims",
			`%0 = "stablehlo.gather"(%i, %i) {slice_sizes = array<i64: 1, 1>, dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], ` +
				`operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 1>} : (tensor<2x1xi32>, tensor<2x1xi32>) -> tensor<2xi32>`},
	} {
		m := parse(t, test.op)
		var out strings.Builder
		err := vhlo.Write(&out, m, version(t, test.before))
		require.ErrorContains(t, err, fmt.Sprintf("error: %s needs StableHLO %s or later, but the target is %s", test.what, test.since, test.before))
		require.ErrorContains(t, err, "f.mlir:2:")
		require.Empty(t, out.String())
		require.NoError(t, vhlo.Write(io.Discard, m, version(t, test.since)))
	}
}

func TestWhatNoTargetHas(t *testing.T) {
	for op, want := range map[string]string{
		`stablehlo.custom_call @f() {a = 1 : i7} : () -> ()`:                                        "cannot hold the type i7",
		`%0 = stablehlo.custom_call @f() : () -> memref<2xf32, 1>`:                                  "without a layout or memory space",
		`%0 = stablehlo.custom_call @f() : () -> tensor<2xf32, "sparse">`:                           "cannot hold the encoding",
		`%0 = func.constant @main : (tensor<2xf32>, tensor<2x1xi32>) -> ()`:                         "func.constant: a portable artifact cannot hold this op",
		`stablehlo.custom_call @f() {a = #stablehlo.dot<lhs_batching_dimensions = [0]>} : () -> ()`: "only as the property that it is made for",
	} {
		require.ErrorContains(t, vhlo.Write(io.Discard, parse(t, op), vhlo.Current), want)
	}
}

func TestANewerArtifactIsReadIfItsOpsAreKnown(t *testing.T) {
	var out strings.Builder
	m := parse(t, "%0 = stablehlo.abs %x : tensor<2xf32>\n%1 = stablehlo.sign %x : tensor<2xf32>")
	require.NoError(t, vhlo.Write(&out, m, version(t, "1.17.0")))
	read := func(replacements ...string) (*ir.Module, bytecode.Header, error) {
		c := ir.NewContext(registry)
		data := strings.NewReplacer(append(replacements, "v1.17.0", "v7.0.0")...).Replace(out.String())
		return bytecode.Read(c, ir.Source{Text: data}, bytecode.ReadOptions{Translation: vhlo.Upgrade(c)})
	}
	back, header, err := read()
	require.NoError(t, err)
	require.Equal(t, "7.0.0", vhlo.VersionOf(header).String())
	require.True(t, m.Equal(back))

	_, _, err = read("abs_v1", "abs_v2", "sign_v1", "sinh_v1")
	require.ErrorContains(t, err, `unknown ops, ["vhlo.abs_v2" "vhlo.sinh_v1"]; its producer is "StableHLO_v7.0.0", and the newest known StableHLO is `+vhlo.Current.String())
}

func ExampleParseVersion() {
	target, _ := vhlo.ParseVersion("1.8.5")
	fmt.Println(target, target < vhlo.Current, target.CheckTarget())
	// Output: 1.8.5 true <nil>
}
