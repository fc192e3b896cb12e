package rule_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/chlo"
)

func allDialects() *ir.Registry {
	return ir.NewRegistry(fn.Dialect(), stablehlo.Dialect(), chlo.Dialect(), sdy.Dialect())
}

// opsOf parses ops on a few arguments. In them, <4x8> stands for tensor<4x8xf32>, and <> for a scalar.
func opsOf(t testing.TB, ops ...string) (parsed []ir.Op) {
	text := "func.func @f(%m: <4x8>, %n: <8x4>, %cube: <2x4x4>, %image: <2x8x4>, %row: <1x8>, %v: <8>, %s: <>, " +
		"%i: tensor<i32>, %ids: tensor<4x1xi32>, %k1: <1x4x4>, %k3: <3x4x4>, %k8: <8x4x4>, %half: <1x2x4>, %mixed: tensor<6x4xf32>) {\n" + strings.Join(ops, "\n") + "\nreturn\n}"
	for _, shape := range []string{"4x8", "8x4", "2x4x4", "2x8x4", "1x8", "8", "4", "1x4x4", "3x4x4", "8x4x4", "1x2x4", "2x1x4", "2x4", "4x4", "7x8"} {
		text = strings.ReplaceAll(text, "<"+shape+">", "tensor<"+shape+"xf32>")
	}
	m, err := ir.Parse(ir.NewContext(allDialects()), ir.Source{Text: strings.ReplaceAll(text, "<>", "tensor<f32>")})
	require.NoError(t, err)
	for op := range (fn.FuncOp{Op: m.Body().First()}).Entry().Ops() {
		parsed = append(parsed, op)
	}
	return parsed[:len(ops)]
}

func TestEveryOpHasAnEntry(t *testing.T) {
	registry, listed := allDialects(), rule.Listed()
	for _, dialect := range registry.Dialects() {
		for _, def := range dialect.Ops {
			if !listed[def.Name] && def.Traits&ir.Elementwise == 0 {
				t.Errorf("%s has no entry", def.Name)
			}
		}
	}
	for name := range listed {
		if registry.Def(name) == nil {
			t.Errorf("the entry %s is for no op", name)
		}
	}
}

// truth spells each tensor with a letter for each factor: l for local, r for reduced,
// w for whole and p for permuted, in upper case if it is positional.
func truth(r *rule.Rule) string {
	if r == nil {
		return "none"
	}
	var tensors []string
	for t := range r.NumTensors() {
		var dims []string
		for _, factors := range r.Dims(t) {
			letters := ""
			for _, f := range factors {
				letter := string("lrwp"[r.Factor(f).Kind])
				if r.Factor(f).Positional {
					letter = strings.ToUpper(letter)
				}
				letters += letter
			}
			dims = append(dims, letters)
		}
		tensors = append(tensors, fmt.Sprint(dims))
	}
	return strings.Join(tensors, "")
}

func TestFactorsTellTheTruth(t *testing.T) {
	conv := func(kernel, shape, window string, groups int, result string) string {
		return fmt.Sprintf(`stablehlo.convolution(%%image, %s) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {%s}
			{batch_group_count = 1 : i64, feature_group_count = %d : i64} : (<2x8x4>, %s) -> %s`, kernel, window, groups, shape, result)
	}
	scatter := func(body, indexed string) string {
		return `"stablehlo.scatter"(%m, %ids, %m) ({^bb0(%a: <>, %b: <>): %c = stablehlo.` + body + ` %a, %b : <>
			stablehlo.return %c : <>}) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0],
			scatter_dims_to_operand_dims = [` + indexed + `], index_vector_dim = 1>} : (<4x8>, tensor<4x1xi32>, <4x8>) -> <4x8>`
	}
	for _, c := range [][2]string{
		{"[l l][l l][l l]", `stablehlo.add %m, %m : <4x8>`},
		{"[l r][r l][l l]", `stablehlo.dot %m, %n : (<4x8>, <8x4>) -> <4x4>`},
		{"[l r][r l][l l]", `"stablehlo.einsum"(%m, %n) {einsum_config = "ab,bc->ac"} : (<4x8>, <8x4>) -> <4x4>`},
		{"none", `"stablehlo.einsum"(%m, %n) {einsum_config = "...b,bc->...c"} : (<4x8>, <8x4>) -> <4x4>`},
		{"[w l][l l]", `stablehlo.broadcast_in_dim %row, dims = [0, 1] : (<1x8>) -> <4x8>`},
		{"[l][l l]", `stablehlo.broadcast %v, sizes = [4] : (<8>) -> <4x8>`},
		{"[w l][l l][l l]", `chlo.broadcast_add %row, %m : (<1x8>, <4x8>) -> <4x8>`},
		{"[l ll][ll l]", `stablehlo.reshape %m : (<4x8>) -> <8x4>`},
		{"[lw wl][lw wl]", `stablehlo.reshape %mixed : (tensor<6x4xf32>) -> tensor<4x6xf32>`},
		{"[l L]", `stablehlo.iota dim = 1 : <4x8>`},
		{"[l]", `stablehlo.constant dense<1.0> : <4>`},
		{"[L]", `stablehlo.constant dense<[1.0, 2.0, 3.0, 4.0]> : <4>`},
		{"[L l][]", `stablehlo.get_dimension_size %m, dim = 0 : (<4x8>) -> tensor<i32>`},
		{"[P l][][P l]", `stablehlo.pad %m, %s, low = [1, 0], high = [-1, 0], interior = [0, 0] : (<4x8>, <>) -> <4x8>`},
		{"[P l][P l]", `stablehlo.slice %m [1:2, 0:8] : (<4x8>) -> <1x8>`},
		{"[l P][l P]", `stablehlo.reverse %m, dims = [1] : <4x8>`},
		{"[l W][l W][l W]", `stablehlo.concatenate %m, %m, dim = 1 : (<4x8>, <4x8>) -> tensor<4x16xf32>`},
		{"[L l][W l][][][L l]", `stablehlo.dynamic_update_slice %m, %row, %i, %i : (<4x8>, <1x8>, tensor<i32>, tensor<i32>) -> <4x8>`},
		{"[R l][l w][l l]", `"stablehlo.gather"(%m, %ids) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0],
			start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 8>} : (<4x8>, tensor<4x1xi32>) -> <4x8>`},
		{"[L l][r w][r l][L l]", scatter("maximum", "0")},
		{"[L W][w w][w W][L W]", scatter("subtract", "1")},
		{"[P l][][P l]", `"stablehlo.reduce_window"(%m, %s) ({^bb0(%a: <>, %b: <>): stablehlo.return %b : <>})
			{window_dimensions = array<i64: 1, 1>, base_dilations = array<i64: 2, 1>} : (<4x8>, <>) -> <7x8>`},
		{"[l l r][w r l][l l l]", conv("%k1", "<1x4x4>", "", 1, "<2x8x4>")},
		{"[l P r][w r l][l P l]", conv("%k3", "<3x4x4>", "pad = [[1, 1]]", 1, "<2x8x4>")},
		{"[l r r][r r l][l w l]", conv("%k8", "<8x4x4>", "", 1, "<2x1x4>")},
		{"[l W r][W r l][l w l]", conv("%k8", "<8x4x4>", "reverse = [true]", 1, "<2x1x4>")},
		{"[l l Lr][w r Ll][l l Ll]", conv("%half", "<1x2x4>", "", 2, "<2x8x4>")},
		{"[w l][l][l][w l][l][l]", `"stablehlo.batch_norm_training"(%m, %v, %v) {epsilon = 0.1 : f32, feature_index = 1 : i64} : (<4x8>, <8>, <8>) -> (<4x8>, <8>, <8>)`},
		{"[l w][l w][l w]", `chlo.top_k(%m, k = 4) : <4x8> -> (<4x4>, tensor<4x4xi32>)`},
		{"[l w w][l w w][l w]", `stablehlo.custom_call @Eigh(%cube) : (<2x4x4>) -> (<2x4x4>, <2x4>)`},
		{"[l w w][l w w]", `stablehlo.custom_call @Cholesky(%cube) : (<2x4x4>) -> <2x4x4>`},
		{"[w l][l]", `stablehlo.custom_call @f(%m) {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([j]) {i=4, j=8}, custom>} : (<4x8>) -> <8>`},
		{"[l r][r l][l l]", `stablehlo.dot %m, %n {sdy.sharding_rule = #sdy.op_sharding_rule<([i, k], [k, j])->([i, j]) {i=4, j=4, k=8}>} : (<4x8>, <8x4>) -> <4x4>`},
		// Known targets on types that do not suit them.
		{"[l w w][l w w][l w][l w]", `stablehlo.custom_call @LuDecomposition(%cube) : (<2x4x4>) -> (<2x4x4>, <2x4>, tensor<2x4xi32>)`},
		{"[l w w][l w w][l]", `stablehlo.custom_call @lapack_spotrf_ffi(%cube) : (<2x4x4>) -> (<2x4x4>, tensor<2xi32>)`},
		{"[l w w][l w w][l w][l]", `stablehlo.custom_call @cusolver_syevd_ffi(%cube) : (<2x4x4>) -> (<2x4x4>, <2x4>, tensor<2xi32>)`},
		{"none", `stablehlo.custom_call @lapack_spotrf_ffi(%cube) : (<2x4x4>) -> (<2x4x4>, <8>)`},
		{"none", `stablehlo.custom_call @Eigh(%v) : (<8>) -> <8>`},
		{"none", `stablehlo.custom_call @Qr() : () -> <8>`},
		{"none", `stablehlo.custom_call @MoveToHost(%m) : (<4x8>) -> <8x4>`},
		{"none", `stablehlo.custom_call @ApproxTopK(%m) : (<4x8>) -> <4x4>`},
		{"none", `stablehlo.custom_call @mhlo.topk(%m) : (<4x8>) -> (<2x4>, <2x4>)`},
		{"none", `stablehlo.convert %m : (<4x8>) -> tensor<?x8xf32>`},
	} {
		if got := truth(rule.NewTable(nil).Of(opsOf(t, c[1])[0])); got != c[0] {
			t.Errorf("%s\nis %s, want %s", c[1], got, c[0])
		}
	}
}

func TestLikeOpsShareOneRule(t *testing.T) {
	ops := opsOf(t, `stablehlo.add %m, %m : <4x8>`, `stablehlo.add %m, %m : <4x8>`, `stablehlo.add %n, %n : <8x4>`)
	table := rule.NewTable(nil)
	require.Same(t, table.Of(ops[0]), table.Of(ops[1]))
	require.NotSame(t, table.Of(ops[0]), table.Of(ops[2]))
	require.Zero(t, testing.AllocsPerRun(10, func() { table.Of(ops[0]) }))
}

func TestEmbeddersRuleThatDoesNotFitIsIgnoredWithAWarning(t *testing.T) {
	factors := []sdy.Factor{{Size: 8}}
	for want, spec := range map[string]sdy.RuleSpec{
		"each dimension":  {Factors: factors, Operands: [][][]int{{{0}}}},
		"not among":       {Factors: factors, Operands: [][][]int{{{0}}}, Results: [][][]int{{{1}}}},
		"twice":           {Factors: factors, Operands: [][][]int{{{0, 0}}}, Results: [][][]int{{{0}}}},
		"has no factor":   {Factors: factors, Operands: [][][]int{{{}}}, Results: [][][]int{{{0}}}},
		"a negative size": {Factors: []sdy.Factor{{Size: -1}}, Operands: [][][]int{{{0}}}, Results: [][][]int{{{0}}}},
	} {
		op := opsOf(t, `stablehlo.custom_call @mine(%v) : (<8>) -> <8>`)[0]
		require.Nil(t, rule.NewTable(rule.Custom{"mine": func(ir.Op) (sdy.RuleSpec, bool) { return spec, true }}).Of(op))
		require.ErrorContains(t, op.Module().Warnings()[0], want)
	}
}
