package ir_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
)

func TestPartsOfAnotherContextAreRefused(t *testing.T) {
	other := newContext()
	foreign := other.TensorType([]int64{3}, other.IntType(7))
	for name, edit := range map[string]func(c *ir.Context, b *ir.Builder, op ir.Op){
		"result": func(_ *ir.Context, b *ir.Builder, _ ir.Op) {
			b.Create(ir.OpState{Name: "t.b", Types: []ir.Type{foreign}})
		},
		"SetType":  func(_ *ir.Context, _ *ir.Builder, op ir.Op) { op.Result(0).SetType(foreign) },
		"SetAttr":  func(_ *ir.Context, _ *ir.Builder, op ir.Op) { op.SetAttr("a", other.I64Attr(1)) },
		"SetAttrs": func(_ *ir.Context, _ *ir.Builder, op ir.Op) { op.SetAttrs(other.DictAttr(nil)) },
		"AddArg":   func(_ *ir.Context, _ *ir.Builder, op ir.Op) { op.Region(0).AddBlock([]ir.Type{foreign}) },
		"element": func(c *ir.Context, _ *ir.Builder, op ir.Op) {
			op.Result(0).SetType(c.TensorType([]int64{2}, other.F32Type()))
		},
		"deep part": func(c *ir.Context, _ *ir.Builder, op ir.Op) {
			op.SetAttr("a", c.ArrayAttr([]ir.Attr{c.TypeAttr(foreign)}))
		},
		"region": func(_ *ir.Context, b *ir.Builder, _ ir.Op) {
			b.Create(ir.OpState{Name: "t.b", Regions: []ir.Region{ir.NewModule(other).NewRegion()}})
		},
		"MoveTo": func(_ *ir.Context, b *ir.Builder, _ ir.Op) {
			mustParse(t, `"t.c"() : () -> ()`).Body().First().MoveTo(b.At)
		},
	} {
		m := mustParse(t, `%0 = "t.a"() ({}) : () -> tensor<2xf32>`)
		b := ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{})
		edit(m.Context(), b, m.Body().First())
		b.Fail(m.Verify())
		require.ErrorContains(t, b.Err(), "belongs to another", name)
	}
}

func TestCloningAcrossContextsKeepsEverything(t *testing.T) {
	src := mustParse(t, `#file = #t.file<@g, "@g">
		#map = affine_map<(d0) -> (d0 + 1)>
		func.func private @g()
		func.func @f(%m: memref<4xf32, #map>) {
		  "t.br"()[^b] {a = [distinct[0]<1>, distinct[0]<1>, #t.unit<#file>], r = dense_resource<w> : tensor<2xi8>} : () -> ()
		^a:
		  "t.use"(%x) <@g> {v = dense<[1, 2]> : vector<2xi128>, t = dense<[1, 2]> : tensor<2xi8>} : (i1) -> ()
		  return
		^b:
		  %x = "t.def"() : () -> i1 loc("x"("f.py":1:2))
		  "t.br"()[^a] : () -> ()
		}
		{-# dialect_resources: { builtin: { w: "0x010000000709" } } #-}`)
	clone := func(renames map[string]string) *ir.Module {
		dst := ir.NewModule(newContext())
		b, im := ir.NewBuilder(ir.AtEnd(dst.Body()), ir.Loc{}), ir.NewImporter(dst.Context(), renames)
		for op := range src.Body().Ops() {
			im.Clone(b, op, nil)
		}
		require.NoError(t, b.Err())
		require.NoError(t, dst.Verify())
		return dst
	}
	same := clone(nil)
	require.Equal(t, src.String(), same.String())
	require.Equal(t, "x", same.Written(find(same, "t.def").Loc()).Name())
	require.Equal(t, 7, same.Position(find(same, "t.use").Loc()).Line)

	renamed := clone(map[string]string{"g": "h"}).String()
	for _, want := range []string{`#file = #t.file<@h, "@g">`, "func.func private @h()", "<@h> {"} {
		require.Contains(t, renamed, want)
	}

	// A second copy of a resource needs a name of its own.
	b := ir.NewBuilder(ir.AtEnd(same.Body()), ir.Loc{})
	b.Clone(src.Body().Last(), nil).SetAttr(ir.SymbolNameAttr, same.Context().StringAttr("again"))
	require.Contains(t, mustParse(t, same.String()).String(), "dense_resource<w_1>")

	b.Clone(find(src, "t.use"), nil)
	require.ErrorContains(t, b.Err(), "operand 0 is defined outside what is copied")
}

func TestGroupsKeepTheirValues(t *testing.T) {
	groups := []ir.ValueDef{{Name: "a", Variadic: true}, {Name: "b", Optional: true}, {Name: "c", Variadic: true}}
	c := ir.NewContext(ir.NewRegistry(&ir.Dialect{Name: "g", Ops: []*ir.OpDef{{Name: "g.op", Operands: groups, Results: groups}}}))
	m := ir.NewModule(c)
	b, i1 := ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{}), c.IntType(1)
	v := b.Create(ir.OpState{Name: "g.op", OperandGroups: []int{0, 0, 0}, Types: []ir.Type{i1, i1, i1}, ResultGroups: []int{1, 0, 2}})
	op := b.Create(ir.OpState{Name: "g.op", Operands: v.Results(), OperandGroups: []int{0, 1, 2}, ResultGroups: []int{0, 0, 0}})
	require.NoError(t, m.Verify())
	require.Equal(t, v.ResultGroup(2), op.OperandGroup(2))
	require.Equal(t, v.Result(0), op.OptionalOperand(1))

	op.SetOperandGroup(0, v.Results())
	op.SetOperandGroup(1, nil)
	require.Contains(t, op.String(), "operandSegmentSizes = array<i32: 3, 0, 2>")
	op.SetOperandGroup(1, v.Results())
	require.ErrorContains(t, m.Verify(), "operand b cannot be 3 values")
	op.SetOperands(nil)
	require.ErrorContains(t, m.Verify(), "operandSegmentSizes must divide its 0 operands among 3 groups")

	b.Create(ir.OpState{Name: "g.op", Operands: v.Results()})
	require.ErrorContains(t, b.Err(), "nothing tells which operand belongs to which group")
}
