package rewrite_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

func greedy(t testing.TB, m *ir.Module, patterns ...rewrite.Pattern) error {
	return rewrite.Greedy(t.Context(), m.Op(), rewrite.NewSet(patterns...), rewrite.GreedyOptions{})
}

func TestGreedyFolds(t *testing.T) {
	const body = `
		%dead = "t.neg"(%x) : (i64) -> i64
		%a = "t.const"() {value = 2} : () -> i64
		%b = "t.const"() {value = -2} : () -> i64
		%zero = "t.add"(%a, %b) : (i64, i64) -> i64
		%y = "t.add"(%x, %zero) : (i64, i64) -> i64
		%again = "t.const"() {value = 2} : () -> i64
		"t.print"(%y, %a, %again) : (i64, i64, i64) -> ()`
	for opts, want := range map[rewrite.GreedyOptions]string{
		{}:               "2 print",
		{NoFold: true}:   "2 -2 add add 2 print",
		{KeepDead: true}: "0 -2 2 neg print",
	} {
		m := program(t, body)
		require.NoError(t, rewrite.Greedy(t.Context(), m.Op(), nil, opts))
		assert.Equal(t, want, opsOf(t, m), "%+v", opts)
	}
}

func TestFoldingLosesNoAttribute(t *testing.T) {
	m := program(t, `
		%zero = "t.const"() {value = 0} : () -> i64
		%tagged = "t.const"() {value = 0, my.tag} : () -> i64
		%0 = "t.add"(%zero, %zero) {my.tag} : (i64, i64) -> i64
		%1 = "t.add"(%x, %zero) {my.tag} : (i64, i64) -> i64
		%same = "t.add"(%1, %zero) {my.tag} : (i64, i64) -> i64
		"t.print"(%tagged, %0, %same) : (i64, i64, i64) -> ()`)
	require.NoError(t, greedy(t, m))
	assert.Equal(t, "0 0 add add print", opsOf(t, m))
}

func TestGreedyReachesAFixedPoint(t *testing.T) {
	m := chain(t, "t.not", 1001)
	require.NoError(t, greedy(t, m, become("t.not", "t.neg"), rewrite.On("double-neg", dropDoubleNeg)))
	assert.Equal(t, "neg print", opsOf(t, m))
}

func TestGreedyServesPatternsThatLookFar(t *testing.T) {
	m := chain(t, "t.not", 6)
	first := entry(m).First()
	require.NoError(t, greedy(t, m,
		rewrite.Pattern{Op: "t.not", Rewrite: func(_ *rewrite.Rewriter, op ir.Op) error {
			if op != first || op.Attr("my.seen") != nil || entry(m).Last().Attr("my.done") == nil {
				return rewrite.NoMatch
			}
			op.SetAttr("my.seen", op.Context().UnitAttr())
			return nil
		}},
		rewrite.Pattern{Op: "func.return", Rewrite: func(_ *rewrite.Rewriter, op ir.Op) error {
			if op.Attr("my.done") != nil {
				return rewrite.NoMatch
			}
			op.SetAttr("my.done", op.Context().UnitAttr())
			return nil
		}}))
	assert.NotNil(t, first.Attr("my.seen"))
}

func TestBudgetNamesThePatternsThatSpin(t *testing.T) {
	m := program(t, "\n"+`%0 = "t.not"(%x) : (i64) -> i64`+"\n"+`"t.print"(%0) : (i64) -> ()`)
	err := greedy(t, m, become("t.not", "t.neg"), become("t.neg", "t.not"), become("t.add", "t.neg"))
	assert.ErrorContains(t, err, "toy.mlir:2:")
	assert.ErrorContains(t, err, "still firing: t.neg-to-t.not, t.not-to-t.neg.")
}

func TestFaultyPatterns(t *testing.T) {
	cause := errors.New("out of luck")
	for want, f := range map[string]func(*rewrite.Rewriter, ir.Op) error{
		"t.not: out of luck": func(*rewrite.Rewriter, ir.Op) error { return cause },
		"unknown op":         func(rw *rewrite.Rewriter, op ir.Op) error { emit(rw.Builder, "t.nag"); return nil },
		"by 0 values":        func(rw *rewrite.Rewriter, op ir.Op) error { rw.Replace(op); return nil },
		"changed the IR and then declined": func(rw *rewrite.Rewriter, op ir.Op) error {
			emit(rw.Builder, "t.print")
			return rewrite.NoMatch
		},
		"erased the op and then declined": func(rw *rewrite.Rewriter, op ir.Op) error {
			rw.Replace(op, op.Operand(0))
			return rewrite.Decline("too late")
		},
	} {
		err := greedy(t, chain(t, "t.not", 1), rewrite.Pattern{Op: "t.not", Rewrite: f})
		assert.ErrorContains(t, err, want)
		assert.ErrorAs(t, err, new(*ir.Error))
	}
}

func TestPatternsAreTriedByBenefit(t *testing.T) {
	decline := func(name, op string, benefit int) rewrite.Pattern {
		return rewrite.Pattern{Name: name, Op: op, Benefit: benefit, Rewrite: func(*rewrite.Rewriter, ir.Op) error { return rewrite.Decline("at %d", benefit) }}
	}
	m := chain(t, "t.not", 1)
	set := rewrite.NewSet(decline("any", "", 0), decline("low", "t.not", 0), decline("other", "t.neg", 9), decline("high", "", 1), decline("last", "t.not", 0))
	mt := rewrite.NewMatcher(t.Context(), m, set)
	_, ok, err := mt.Apply(entry(m).First())
	require.NoError(t, err)
	assert.False(t, ok)
	assert.Equal(t, []string{"high: at 1", "low: at 0", "last: at 0", "any: at 0"}, mt.Declined())
}

func TestWalkVisitsOnlyTheOriginalOps(t *testing.T) {
	m := program(t, `
		%0 = "t.not"(%x) : (i64) -> i64
		%1 = "t.neg"(%0) : (i64) -> i64`)
	var events []string
	ctx := rewrite.WithTrace(t.Context(), func(e rewrite.Event) { events = append(events, fmt.Sprint(e.Pos.Line, " ", e.Op, " ", e.Pattern)) })
	require.NoError(t, rewrite.Walk(ctx, m.Op(), rewrite.NewSet(become("t.not", "t.neg"), become("t.neg", "t.not"))))
	assert.Equal(t, "neg not", opsOf(t, m))
	assert.Equal(t, []string{"2 t.not t.not-to-t.neg", "3 t.neg t.neg-to-t.not"}, events)
}

func TestDriversObeyTheirContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	root := chain(t, "t.not", 3).Op()
	assert.ErrorIs(t, rewrite.Greedy(ctx, root, nil, rewrite.GreedyOptions{}), context.Canceled)
	assert.ErrorIs(t, rewrite.Walk(ctx, root, nil), context.Canceled)
	assert.ErrorIs(t, rewrite.CSE(ctx, root), context.Canceled)
	assert.ErrorIs(t, rewrite.SymbolDCE(ctx, root), context.Canceled)
	assert.ErrorIs(t, rewrite.Inline(ctx, root, rewrite.InlineOptions{}), context.Canceled)
}

func TestDriversDoNotAllocatePerOp(t *testing.T) {
	const ops = 20_000
	root, set := chain(t, "t.not", ops).Op(), rewrite.NewSet(rewrite.Pattern{Rewrite: func(*rewrite.Rewriter, ir.Op) error { return rewrite.NoMatch }})
	for name, run := range map[string]func() error{
		"greedy": func() error { return rewrite.Greedy(t.Context(), root, set, rewrite.GreedyOptions{}) },
		"walk":   func() error { return rewrite.Walk(t.Context(), root, set) },
		"cse":    func() error { return rewrite.CSE(t.Context(), root) },
	} {
		assert.Less(t, testing.AllocsPerRun(1, func() { require.NoError(t, run()) }), ops/50.0, name)
	}
}
