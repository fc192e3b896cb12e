package convert_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

func parse(t *testing.T, text string) *ir.Module {
	t.Helper()
	m, err := ir.Parse(toy(), ir.Source{Name: "toy.mlir", Text: "!p = tuple<i64, i64> " + text})
	require.NoError(t, err)
	return m
}

func printed(t *testing.T, m *ir.Module) string {
	t.Helper()
	require.NoError(t, m.Verify())
	var b strings.Builder
	require.NoError(t, m.Print(&b, ir.PrintOptions{}))
	return b.String()
}

func TestLoopToBranchesAndPairsToScalars(t *testing.T) {
	m := parse(t, `
		func.func @fib(%n: i64, %a: i64, %b: i64) -> i64 {
		  %start = "hi.pair"(%a, %b) : (i64, i64) -> !p
		  %end = call @steps(%start, %n) : (!p, i64) -> !p
		  %r = "hi.first"(%end) : (!p) -> i64
		  return %r : i64
		}
		func.func @steps(%start: !p {my.tag}, %n: i64) -> (!p {my.out}) {
		  %end = "hi.repeat"(%n, %start) ({
		  ^bb0(%p: !p):
		    %next = "hi.step"(%p) : (!p) -> !p
		    "hi.yield"(%next) : (!p) -> ()
		  }) : (i64, !p) -> !p
		  return %end : !p
		}
		func.func private @declared(tuple<>, !p) -> !p`)
	require.NoError(t, convert.Full(t.Context(), m.Op(), lowering()))
	text := printed(t, m)
	assert.NotRegexp(t, `hi\.|cast|tuple`, text)
	assert.Contains(t, text, "@steps(%arg0: i64 {my.tag}, %arg1: i64 {my.tag}, %arg2: i64) -> (i64 {my.out}, i64 {my.out})")
	assert.Contains(t, text, "@declared(i64, i64) -> (i64, i64)")
	for n, want := range []int64{0, 1, 1, 2, 3, 5, 8, 13} {
		assert.Equal(t, []int64{want}, execute(m.Body().First(), int64(n), 0, 1))
	}
}

const summing = `
func.func @f(%p: !p) -> i64 {
  %0 = "hi.sum"(%p) : (!p) -> i64
  return %0 : i64
}`

func TestBridges(t *testing.T) {
	keepSignature, keepSum := lowering(), lowering()
	keepSignature.Target["func"] = convert.Legal
	keepSum.Target["hi.sum"] = convert.Legal
	for cast, c := range map[string]convert.Conversion{"tuple<i64, i64> to i64, i64": keepSignature, "i64, i64 to tuple<i64, i64>": keepSum} {
		m := parse(t, summing)
		require.NoError(t, convert.Partial(t.Context(), m.Op(), c))
		assert.Contains(t, printed(t, m), cast)

		err := convert.Full(t.Context(), parse(t, summing).Op(), c)
		assert.Regexp(t, `^toy.mlir:3:\d+: error: .* but the conversion leaves`, err)
	}

	keepSum.Materialize = func(b *ir.Builder, from []ir.Value, to []ir.Type) []ir.Value {
		return b.Create(ir.OpState{Name: "hi.pair", Operands: from, Types: to}).Results()
	}
	m := parse(t, summing)
	require.NoError(t, convert.Full(t.Context(), m.Op(), keepSum))
	assert.Contains(t, printed(t, m), `%0 = "hi.pair"(%arg0, %arg1)`)
}

func TestFailuresSayWhy(t *testing.T) {
	sum := func(name string, f func(*convert.Rewriter, ir.Op) error) convert.Pattern {
		return convert.Pattern{Name: name, Op: "hi.sum", Rewrite: f}
	}
	for want, patterns := range map[string][]convert.Pattern{
		"there is no pattern for it": nil,
		"(wide: needs 3 parts; plain: no match)": {
			sum("wide", func(*convert.Rewriter, ir.Op) error { return rewrite.Decline("needs %d parts", 3) }),
			sum("plain", func(*convert.Rewriter, ir.Op) error { return rewrite.NoMatch }),
		},
		`does not end: pattern "idle"`: {sum("idle", func(*convert.Rewriter, ir.Op) error { return nil })},
		`does not end: pattern "double"`: {sum("double", func(rw *convert.Rewriter, op ir.Op) error {
			rw.Clone(op, nil)
			return nil
		})},
	} {
		err := convert.Partial(t.Context(), parse(t, summing).Op(), convert.Conversion{Target: convert.Target{"hi": convert.Illegal}, Patterns: patterns})
		assert.Regexp(t, `^toy.mlir:3:\d+: error: hi.sum: `, err)
		assert.ErrorContains(t, err, want)
	}
}

func TestOnlyPartialKeepsUncoveredOps(t *testing.T) {
	c := convert.Conversion{Target: convert.Target{"func": convert.Legal}}
	assert.NoError(t, convert.Partial(t.Context(), parse(t, summing).Op(), c))
	assert.ErrorContains(t, convert.Full(t.Context(), parse(t, summing).Op(), c), "hi.sum: cannot be converted")
	assert.ErrorContains(t, convert.Each(t.Context(), parse(t, summing).Op(), c), "hi.sum: cannot be converted")
}

func TestTypeConverterErrorsAreLocated(t *testing.T) {
	cause, c := errors.New("no such type"), lowering()
	c.Types = func(ir.Type, ir.Value) ([]ir.Type, error) { return nil, cause }
	err := convert.Full(t.Context(), parse(t, summing).Op(), c)
	assert.ErrorIs(t, err, cause)
	assert.ErrorContains(t, err, "toy.mlir:2:1")
}

// halving would shrink a value again if it were asked twice.
func halving(t ir.Type, v ir.Value) ([]ir.Type, error) {
	if v.Valid() && v.Def().Valid() && v.Def().Attr("my.whole") != nil {
		return nil, nil
	}
	tensor := t.(*ir.TensorType)
	return []ir.Type{tensor.WithShape([]int64{tensor.Dim(0) / 2})}, nil
}

func TestEachConvertsOnceAndRemembers(t *testing.T) {
	m := parse(t, `
		func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
		  %0 = "lo.dec"(%x) {my.whole} : (tensor<8xf32>) -> tensor<8xf32>
		  %1 = "hi.first"(%0) : (tensor<8xf32>) -> tensor<16xf32>
		  %2 = "hi.step"(%1) : (tensor<16xf32>) -> tensor<8xf32>
		  return %2 : tensor<8xf32>
		}`)
	steps := 0
	patterns := append(convert.FuncPatterns(),
		convert.Pattern{Rewrite: func(rw *convert.Rewriter, op ir.Op) error {
			assert.Equal(t, op, rw.Retype(op))
			return nil
		}},
		convert.Pattern{Op: "hi.first", Rewrite: func(rw *convert.Rewriter, op ir.Op) error {
			rw.Replace(op, op.Operand(0))
			return nil
		}},
		convert.Pattern{Op: "hi.step", Rewrite: func(rw *convert.Rewriter, op ir.Op) error {
			steps++
			assert.Equal(t, "tensor<8xf32>", rw.OriginalType(op.Operand(0)).String())
			assert.Equal(t, "tensor<16xf32>", rw.OriginalType(rw.OriginalOperand(op, 0)).String())
			local := rw.Rebuild(op, rw.Operands(op), rw.Types(op.Result(0))).Result(0)
			rw.Replace(op, local)
			assert.Equal(t, "tensor<8xf32>", rw.OriginalType(local).String())
			assert.Equal(t, []ir.Type{local.Type()}, rw.Types(local))
			return nil
		}})
	require.NoError(t, convert.Each(t.Context(), m.Op(), convert.Conversion{Types: halving, Patterns: patterns}))
	assert.Equal(t, 1, steps)
	assert.Equal(t, `module {
  func.func @f(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "lo.dec"(%arg0) {my.whole} : (tensor<4xf32>) -> tensor<8xf32>
    %1 = "hi.step"(%0) : (tensor<8xf32>) -> tensor<4xf32>
    return %1 : tensor<4xf32>
  }
}
`, printed(t, m))
}

func TestRetypeSplitsResultsAndKeepsRegions(t *testing.T) {
	c := lowering()
	c.Target["hi.repeat"], c.Target["hi.yield"] = c.Types.Legal, c.Types.Legal
	retype := func(rw *convert.Rewriter, op ir.Op) error { rw.Retype(op); return nil }
	c.Patterns = append(c.Patterns, convert.Pattern{Op: "hi.repeat", Benefit: 1, Rewrite: retype}, convert.Pattern{Op: "hi.yield", Rewrite: retype})
	for name, drive := range map[string]func(*ir.Module) error{
		"full": func(m *ir.Module) error { return convert.Full(t.Context(), m.Op(), c) },
		"each": func(m *ir.Module) error { return convert.Each(t.Context(), m.Op(), c) },
	} {
		m := parse(t, `
			func.func @f(%n: i64, %start: !p) -> !p {
			  %end = "hi.repeat"(%n, %start) ({
			  ^bb0(%p: !p):
			    "hi.yield"(%p) : (!p) -> ()
			  }) : (i64, !p) -> !p
			  return %end : !p
			}`)
		require.NoError(t, drive(m), name)
		assert.Contains(t, printed(t, m), `"hi.yield"(%arg3, %arg4)`, name)
		assert.Contains(t, printed(t, m), `return %0#0, %0#1`, name)
	}
}

func TestSkipLeavesNestedOpsAlone(t *testing.T) {
	skip := convert.Pattern{Op: "func.func", Rewrite: func(rw *convert.Rewriter, op ir.Op) error { rw.Skip(op); return nil }}
	assert.NoError(t, convert.Each(t.Context(), parse(t, summing).Op(), convert.Conversion{Patterns: []convert.Pattern{skip}}))
}
