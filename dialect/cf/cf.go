// Package cf is MLIR's cf dialect: branches between the blocks of a region. It uses only the public API of the engine.
package cf

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/rewrite"
)

//go:generate go tool opgen --hidden=switch.case_values,switch.case_operands Dialect()

const (
	caseValues = "case_values"
	caseLists  = "case_operand_segments"
	weights    = "branch_weights"
)

// Dialect returns the cf dialect.
func Dialect() *ir.Dialect {
	boolean := &ir.TypeKind{Name: "an i1", Match: ir.IsBool}
	integer := &ir.TypeKind{Name: "an integer", Match: func(t ir.Type) bool { _, ok := t.(*ir.IntType); return ok }}
	passed := func(name string) ir.ValueDef { return ir.ValueDef{Name: name, Variadic: true, Forwarded: true} }
	const branch = ir.Terminator | ir.Pure
	ops := []*ir.OpDef{{
		Name: "cf.br", Summary: "a jump to a block", Traits: branch, Successors: 1,
		Operands: []ir.ValueDef{passed("args")}, Parse: parseBr, Print: printBr,
	}, {
		Name: "cf.cond_br", Summary: "a jump to the first of two blocks if a condition holds, and else to the second", Traits: branch, Successors: 2,
		Operands: []ir.ValueDef{{Name: "condition", Kind: boolean}, passed("true_args"), passed("false_args")},
		Props:    []ir.PropDef{{Name: weights, Kind: ir.KindOf[*ir.DenseArrayAttr]("an array<i32: ...>"), Optional: true}},
		Parse:    parseCondBr, Print: printCondBr,
	}, {
		Name: "cf.switch", Summary: "a jump to the block for an integer's value, or else to the first block", Traits: branch, Successors: -1,
		Operands: []ir.ValueDef{{Name: "flag", Kind: integer}, passed("default_args"), {Name: "case_operands", Variadic: true, Forwarded: true, Lists: caseLists}},
		Props:    []ir.PropDef{{Name: caseValues, Optional: true}},
		Parse:    parseSwitch, Print: printSwitch, Verify: verifySwitch,
	}, {
		Name: "cf.assert", Summary: "an end to the program, with a message, unless a condition holds", Effects: ir.Writes,
		Operands: []ir.ValueDef{{Name: "condition", Kind: boolean}}, Props: []ir.PropDef{{Name: "msg", Kind: ir.StringKind()}},
		Format: "$condition `,` $msg attr-dict",
	}}
	jump := func(b *ir.Builder, to ir.Block, args []ir.Value) { Br(b, to, args...) }
	return &ir.Dialect{Name: "cf", Ops: format.OnDemand(ops, nil), Extensions: []ir.Extension{rewrite.Canonicalizations(patterns), rewrite.Jump(jump), encoding()}}
}

// A Target is a block to jump to, with the values for its arguments.
type Target struct {
	Block ir.Block
	Args  []ir.Value
}

func (t Target) equal(other Target) bool {
	return t.Block == other.Block && slices.Equal(t.Args, other.Args)
}

// targets lists where a branch may go, in the order of its successors.
func targets(op ir.Op) (list []Target) {
	for t := range op.Transfers() {
		args := make([]ir.Value, t.N)
		for k := range args {
			args[k] = op.Operand(t.First + k)
		}
		list = append(list, Target{op.Successor(len(list)), args})
	}
	return list
}

// Br builds cf.br: see [BrOp].
func Br(b *ir.Builder, to ir.Block, args ...ir.Value) ir.Op {
	return b.Create(ir.OpState{Name: "cf.br", Operands: args, Successors: []ir.Block{to}})
}

// CondBr builds cf.cond_br: see [CondBrOp].
func CondBr(b *ir.Builder, condition ir.Value, then, otherwise Target) ir.Op {
	s := ir.OpState{Name: "cf.cond_br"}
	setTargets(&s, condition, then, otherwise)
	return b.Create(s)
}

func setTargets(s *ir.OpState, condition ir.Value, then, otherwise Target) {
	s.Operands = slices.Concat([]ir.Value{condition}, then.Args, otherwise.Args)
	s.OperandGroups, s.Successors = []int{1, len(then.Args), len(otherwise.Args)}, []ir.Block{then.Block, otherwise.Block}
}

// A Case is where a switch goes for one value.
type Case struct {
	Value *big.Int
	Target
}

// Switch builds cf.switch: see [SwitchOp].
func Switch(b *ir.Builder, flag ir.Value, otherwise Target, cases ...Case) ir.Op {
	s := ir.OpState{Name: "cf.switch"}
	if flag.Valid() {
		b.Fail(setCases(b.Context(), &s, flag, otherwise, cases))
	}
	return b.Create(s)
}

func setCases(c *ir.Context, s *ir.OpState, flag ir.Value, otherwise Target, cases []Case) error {
	var lists [][]ir.Value
	var data []byte
	s.Successors = []ir.Block{otherwise.Block}
	for _, k := range cases {
		word := bitsOf(k.Value, flag.Type()).FillBytes(make([]byte, ir.ElementBytes(flag.Type())))
		slices.Reverse(word)
		data, lists, s.Successors = append(data, word...), append(lists, k.Args), append(s.Successors, k.Block)
	}
	s.AddGroup(flag)
	s.AddGroup(otherwise.Args...)
	s.AddGroup(slices.Concat(lists...)...)
	if s.Set(caseLists, prop.Lengths(c, lists)); len(cases) == 0 {
		return nil
	}
	values, err := c.DenseElements(c.VectorType([]int64{int64(len(cases))}, flag.Type(), nil), data)
	s.Set(caseValues, values)
	return err
}

// bitsOf wraps v to the width of t.
func bitsOf(v *big.Int, t ir.Type) *big.Int {
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(ir.BitWidth(t)))
	return new(big.Int).Mod(v, modulus)
}

// valuesOf returns the values of a switch's cases, or nil.
func valuesOf(op ir.Op) *ir.DenseAttr {
	if vector := ir.AttrOf[*ir.ShapedDenseAttr](op, caseValues); vector != nil {
		return vector.Elements()
	}
	return ir.AttrOf[*ir.DenseAttr](op, caseValues)
}

// Cases returns where op goes by default, and for each value, which is given as unsigned.
func (op SwitchOp) Cases() (otherwise Target, cases []Case) {
	all := targets(op.Op)
	for i, t := range all[1:] {
		cases = append(cases, Case{valuesOf(op.Op).BigBits(i), t})
	}
	return all[0], cases
}

func verifySwitch(op ir.Op) error {
	values, cases, t := valuesOf(op), int64(len(op.Successors())-1), op.Operand(0).Type()
	switch {
	case cases < 0:
		return errors.New("needs a default successor")
	case cases == 0 && op.Attr(caseValues) == nil:
	case values == nil || values.Type().Elem() != t || values.Type().NumElements() != cases:
		return fmt.Errorf("%s must be a dense vector<%dx%s>, with a value for each successor but the first", caseValues, cases, t)
	}
	return nil
}
