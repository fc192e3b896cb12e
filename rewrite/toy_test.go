package rewrite_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite"
)

// toy returns a context with a dialect of integer arithmetic.
func toy() *ir.Context {
	one, two := []ir.ValueDef{{Name: "x"}}, []ir.ValueDef{{Name: "x"}, {Name: "y"}}
	many := []ir.ValueDef{{Name: "xs", Variadic: true}}
	return ir.NewContext(ir.NewRegistry(fn.Dialect(), &ir.Dialect{
		Name: "t",
		Ops: []*ir.OpDef{
			{Name: "t.const", Results: one, Props: []ir.PropDef{{Name: "value"}}, Traits: ir.Pure | ir.ConstantLike},
			{Name: "t.neg", Operands: one, Results: one, Traits: ir.Pure | ir.SameTypes},
			{Name: "t.not", Operands: one, Results: one, Traits: ir.Pure | ir.SameTypes},
			{Name: "t.add", Operands: two, Results: one, Traits: ir.Pure | ir.SameTypes, Fold: foldAdd},
			{Name: "t.many", Operands: many, Results: many, Traits: ir.Pure},
			{Name: "t.print", Operands: many},
		},
		Constant: func(b *ir.Builder, value ir.Attr, t ir.Type) ir.Value {
			return b.Create(ir.OpState{Name: "t.const", Types: []ir.Type{t}, Attrs: []ir.NamedAttr{{Name: "value", Value: value}}}).Result(0)
		},
	}))
}

func foldAdd(op ir.Op) (ir.Value, ir.Attr) {
	constant := func(i int) *ir.IntAttr {
		if def := op.Operand(i).Def(); def.Is(ir.ConstantLike) {
			return ir.AttrOf[*ir.IntAttr](def, "value")
		}
		return nil
	}
	switch x, y := constant(0), constant(1); {
	case x != nil && y != nil:
		return ir.Value{}, op.Context().I64Attr(x.Value() + y.Value())
	case y != nil && y.Value() == 0:
		return op.Operand(0), nil
	}
	return ir.Value{}, nil
}

type negOp struct{ ir.Op }

func (negOp) OpName() string { return "t.neg" }

func dropDoubleNeg(rw *rewrite.Rewriter, outer negOp) error {
	inner, ok := ir.As[negOp](outer.Operand(0).Def())
	if !ok {
		return rewrite.NoMatch
	}
	rw.Replace(outer.Op, inner.Operand(0))
	return nil
}

func emit(b *ir.Builder, name string, operands ...ir.Value) ir.Op {
	return b.Create(ir.OpState{Name: name, Operands: operands})
}

// become replaces each op named from by one named to.
func become(from, to string) rewrite.Pattern {
	return rewrite.Pattern{Name: from + "-to-" + to, Op: from, Rewrite: func(rw *rewrite.Rewriter, op ir.Op) error {
		rw.Replace(op, emit(rw.Builder, to, op.Operands()...).Result(0))
		return nil
	}}
}

// program parses the body of a function of one argument, %x.
func program(t testing.TB, body string) *ir.Module {
	t.Helper()
	m, err := ir.Parse(toy(), ir.Source{Name: "toy.mlir", Text: "func.func @f(%x: i64) {" + body + "\nreturn\n}"})
	require.NoError(t, err)
	return m
}

func entry(m *ir.Module) ir.Block { return m.Body().First().Region(0).Entry() }

// opsOf verifies m and lists the ops of its function, without the return.
func opsOf(t testing.TB, m *ir.Module) string {
	t.Helper()
	require.NoError(t, m.Verify())
	var names []string
	for op := entry(m).First(); !op.Is(ir.Terminator); op = op.Next() {
		name := strings.TrimPrefix(op.Name(), "t.")
		if value := op.Attr("value"); value != nil {
			name = strings.TrimSuffix(value.String(), " : i64")
		}
		names = append(names, name)
	}
	return strings.Join(names, " ")
}

// build returns a function that prints what fill computes from its argument.
func build(t testing.TB, fill func(b *ir.Builder, x ir.Value) []ir.Value) *ir.Module {
	m := program(t, "")
	b := ir.NewBuilder(ir.AtStart(entry(m)), ir.Loc{})
	emit(b, "t.print", fill(b, entry(m).Arg(0))...)
	require.NoError(t, b.Err())
	return m
}

func chain(t testing.TB, op string, n int) *ir.Module {
	return build(t, func(b *ir.Builder, x ir.Value) []ir.Value {
		for range n {
			x = emit(b, op, x).Result(0)
		}
		return []ir.Value{x}
	})
}
