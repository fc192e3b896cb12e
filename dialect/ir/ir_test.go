package ir_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

func newContext() *ir.Context {
	c := ir.NewContext(ir.NewRegistry(fn.Dialect()))
	c.AllowUnregistered = true
	return c
}

func mustParse(t *testing.T, text string) *ir.Module {
	t.Helper()
	m, err := ir.Parse(newContext(), ir.Source{Name: "in.mlir", Text: text})
	require.NoError(t, err)
	return m
}

const chain = `func.func @f(%x: i32) -> i32 {
  %0 = "t.a"(%x) : (i32) -> i32
  %1 = "t.b"(%0, %0) : (i32, i32) -> i32
  %2 = "t.c"(%1) ({
    "t.d"(%0) : (i32) -> ()
  }) : (i32) -> i32
  return %2 : i32
}`

func find(m *ir.Module, name string) ir.Op {
	for op := range m.Op().Walk() {
		if op.Name() == name {
			return op
		}
	}
	return ir.Op{}
}

func opNames(b ir.Block) (names []string) {
	for op := range b.Ops() {
		names = append(names, op.Name())
	}
	return names
}

func TestUsesFollowEdits(t *testing.T) {
	m := mustParse(t, chain)
	a, x := find(m, "t.a"), find(m, "t.a").Operand(0)
	require.Len(t, slices.Collect(a.Result(0).Uses()), 3)
	a.ReplaceWith(x)
	require.False(t, a.Valid())
	require.PanicsWithValue(t, "ir: use of an erased op", func() { a.NumOperands() })
	require.Len(t, slices.Collect(x.Uses()), 3)

	find(m, "t.c").ReplaceWith(x)
	require.Equal(t, []ir.Use{{find(m, fn.ReturnOp{}.OpName()), 0}, {find(m, "t.b"), 0}, {find(m, "t.b"), 1}}, slices.Collect(x.Uses()))
	require.NoError(t, m.Verify())
}

func TestIterationSurvivesErasure(t *testing.T) {
	m := mustParse(t, chain)
	var seen []string
	for op := range find(m, "t.a").Block().Ops() {
		if seen = append(seen, op.Name()); op.Name() == "t.a" {
			find(m, "t.b").Erase()
			find(m, "t.c").Erase()
		}
	}
	require.Equal(t, []string{"t.a", "func.return"}, seen)
	require.ErrorContains(t, m.Verify(), "in.mlir:7:3: error: func.return: operand 0 is the result of an erased op")
}

func TestOrderSurvivesManyInsertionsAtOnePoint(t *testing.T) {
	m := mustParse(t, chain)
	first, last := find(m, "t.a"), find(m, "t.b")
	b, previous := ir.NewBuilder(ir.Before(last), ir.Loc{}), first
	for range 100 {
		op := b.Create(ir.OpState{Name: "t.new"})
		require.True(t, previous.IsBefore(op) && op.IsBefore(last) && !op.IsBefore(previous))
		previous = op
	}
}

func TestClonesAreIndependent(t *testing.T) {
	m := mustParse(t, chain)
	clone := m.Clone()
	require.True(t, m.Equal(clone))
	c := find(clone, "t.c")
	copied := ir.NewBuilder(ir.After(c), ir.Loc{}).Clone(c, ir.Mapping{find(clone, "t.a").Result(0): c.Result(0)})
	require.Equal(t, c.Result(0), copied.Region(0).Entry().First().Operand(0))
	require.NoError(t, clone.Verify())
	require.False(t, m.Equal(clone))
	require.Equal(t, []string{"t.a", "t.b", "t.c", "func.return"}, opNames(find(m, "t.a").Block()))
}

func TestRepeatTakesOtherOperandsAndTheBuildersLocation(t *testing.T) {
	m := mustParse(t, chain)
	a, c := find(m, "t.a"), find(m, "t.c")
	b := ir.NewBuilder(ir.After(c), a.Loc())
	again := b.Repeat(c, c.Result(0))
	inner := again.Region(0).Entry().First()
	require.NoError(t, b.Err())
	require.NoError(t, m.Verify())
	require.Equal(t, []ir.Value{c.Result(0), a.Result(0)}, []ir.Value{again.Operand(0), inner.Operand(0)})
	require.Equal(t, []ir.Loc{a.Loc(), a.Loc()}, []ir.Loc{again.Loc(), inner.Loc()})

	a.Result(0).SetType(m.Context().IntType(8))
	for _, operands := range [][]ir.Value{nil, {{}}, {a.Result(0)}} {
		b := ir.NewBuilder(ir.After(c), ir.Loc{})
		b.Repeat(c, operands...)
		require.ErrorContains(t, b.Err(), "must have the types of the original's")
	}
}

func TestAValueOfAnEarlierFunctionIsOutOfReach(t *testing.T) {
	m := mustParse(t, chain+"\nfunc.func @g(%y: i32) {\n\"t.e\"(%y) : (i32) -> ()\nreturn\n}")
	find(m, "t.e").SetOperand(0, find(m, "t.a").Result(0))
	require.ErrorContains(t, m.Verify(), "t.e: operand 0 is not defined on every path")
}

func TestManyAttributesStayDistinctAndUnique(t *testing.T) {
	c := newContext()
	var first []*ir.StringAttr
	for i := range 20_000 {
		first = append(first, c.StringAttr(strconv.Itoa(i)))
	}
	for i, a := range first {
		require.True(t, a == c.StringAttr(strconv.Itoa(i)) && a.Value() == strconv.Itoa(i), i)
	}
}

func TestSymbolIndexFollowsEdits(t *testing.T) {
	m := mustParse(t, chain)
	f := m.Op().LookupSymbol("f")
	twin := ir.NewBuilder(ir.After(f), ir.Loc{}).Clone(f, nil)
	require.ErrorContains(t, m.Verify(), "symbol @f is defined twice")
	twin.SetAttr(ir.SymbolNameAttr, m.Context().StringAttr(f.FreshSymbolName("f")))
	require.Equal(t, twin, find(m, "t.d").LookupSymbol("f_0"))
	require.Equal(t, "f_1", f.FreshSymbolName("f"))
	f.Erase()
	require.False(t, m.Op().LookupSymbol("f").Valid())
}

func TestBuilderKeepsItsFirstError(t *testing.T) {
	m := mustParse(t, chain)
	b := ir.NewBuilder(ir.Before(find(m, "t.a")), find(m, "t.a").Loc())
	v := b.Create(ir.OpState{Name: "func.cal"}).Result(0)
	b.Create(ir.OpState{Name: "t.next", Operands: []ir.Value{v, {}}})
	require.EqualError(t, b.Err(), `in.mlir:2:8: error: unknown op "func.cal"; did you mean "func.call"?`)
}

func TestCallOfNoFunctionFailsTheBuilder(t *testing.T) {
	b := ir.NewBuilder(ir.Before(find(mustParse(t, chain), "t.a")), ir.Loc{})
	fn.Call(b, fn.FuncOp{})
	require.ErrorContains(t, b.Err(), "the callee is no function")
}

func TestTypesAndAttributesCompareAcrossContexts(t *testing.T) {
	a, b := newContext(), newContext()
	require.Same(t, a.TensorType([]int64{2}, a.F32Type()), a.TensorType([]int64{2}, a.F32Type()))
	require.Empty(t, cmp.Diff(a.TensorType([]int64{2}, a.F32Type()), b.TensorType([]int64{2}, b.F32Type())))
	require.NotEmpty(t, cmp.Diff(a.I64Attr(1), b.I64Attr(2)))
}

func TestDetailShowsOnlyTheNeighbourhoodOfALongLine(t *testing.T) {
	pad := strings.Repeat("x", 500)
	_, err := ir.Parse(newContext(), ir.Source{Name: "in.mlir", Text: `"t.a"() {` + pad + ` = ?, ` + pad + `} : () -> ()`})
	var located *ir.Error
	require.ErrorAs(t, err, &located)
	lines := strings.Split(located.Detail(), "\n")
	require.Equal(t, `in.mlir:1:513: error: expected an attribute, found "?"`, lines[0])
	require.Less(t, len(lines[1]), 200)
	require.Equal(t, strings.Index(lines[1], "?"), strings.Index(lines[2], "^"))
}
