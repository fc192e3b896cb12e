// Package fn is MLIR's func dialect: functions, calls and returns. (func is a
// keyword in Go.)
//
// A function's type and the arguments of its entry block always agree in
// verified IR; [FuncOp.SetType] changes only the former.
package fn

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/format"
	"github.com/shardwright/shardwright/dialect/ir"
)

const (
	funcName   = "func.func"
	callName   = "func.call"
	returnName = "func.return"

	typeAttr     = "function_type"
	argAttrs     = "arg_attrs"
	resultAttrs  = "res_attrs"
	calleeAttr   = "callee"
	noInlineAttr = "no_inline"
)

// Dialect returns the func dialect.
func Dialect() *ir.Dialect {
	dicts := ir.ArrayKind(ir.KindOf[*ir.DictAttr]("a dictionary"))
	paramProps := []ir.PropDef{{Name: argAttrs, Kind: dicts, Optional: true}, {Name: resultAttrs, Kind: dicts, Optional: true}}
	noInline := ir.PropDef{Name: noInlineAttr, Kind: ir.KindOf[*ir.UnitAttr]("a unit"), Optional: true}
	funcType := &ir.TypeKind{Name: "a function", Match: func(t ir.Type) bool { _, ok := t.(*ir.FuncType); return ok }}
	funcTypeAttr := &ir.AttrKind{Name: "a function type", Match: func(a ir.Attr) bool {
		t, ok := a.(*ir.TypeAttr)
		return ok && funcType.Match(t.Value())
	}}
	operands, results := ir.ValueDef{Name: "args", Variadic: true}, []ir.ValueDef{{Name: "outputs", Variadic: true}}
	return &ir.Dialect{Name: "func", Extensions: []ir.Extension{encoding()}, Ops: format.MustCompile([]*ir.OpDef{
		{
			Name: funcName, Summary: "A named function, or the declaration of one.",
			Props: append([]ir.PropDef{
				{Name: ir.SymbolNameAttr, Kind: ir.StringKind()},
				{Name: typeAttr, Kind: funcTypeAttr},
				{Name: ir.SymbolVisibilityAttr, Kind: ir.StringKind(), Optional: true},
				noInline,
			}, paramProps...),
			Regions: []ir.RegionDef{{Name: "body"}},
			Traits:  ir.Isolated | ir.Symbol, DefaultDialect: "func",
			Parse: parseFunc, Print: printFunc, Verify: verifyFunc,
		},
		{
			Name: returnName, Summary: "Returns values from a function.",
			Operands: []ir.ValueDef{operands}, Traits: ir.Terminator | ir.Pure,
			Format: "attr-dict ($args^ `:` type($args))?", Verify: verifyReturn,
		},
		{
			Name: callName, Summary: "Calls a function by name.",
			Operands: []ir.ValueDef{operands}, Results: results,
			Props:  append([]ir.PropDef{{Name: calleeAttr, Kind: ir.SymbolRefKind()}, noInline}, paramProps...),
			Traits: ir.SelfContained,
			Format: "$callee `(` $args `)` attr-dict `:` functional-type($args, results)", Verify: verifyCall,
		},
		{
			Name: "func.constant", Summary: "A function as a value.",
			Results: []ir.ValueDef{{Name: "result", Kind: funcType}},
			Props:   []ir.PropDef{{Name: "value", Kind: ir.SymbolRefKind()}},
			Traits:  ir.Pure, Format: "attr-dict $value `:` type($result)", Verify: verifyConstant,
			ResultName: func(ir.Op, int) string { return "f" },
		},
		{
			Name: "func.call_indirect", Summary: "Calls a function value.",
			Operands: []ir.ValueDef{{Name: "callee", Kind: funcType}, operands}, Results: results, Props: paramProps,
			Format: "$callee `(` $args `)` attr-dict `:` type($callee)",
			Infer:  inferIndirect,
		},
	}, nil)}
}

// symbolFunc finds the function that op's attribute refers to.
func symbolFunc(op ir.Op, attr string) (FuncOp, error) {
	name := ir.AttrOf[*ir.SymbolRefAttr](op, attr).Name()
	f, ok := ir.As[FuncOp](op.LookupSymbol(name))
	if !ok {
		return f, fmt.Errorf("there is no function @%s in this module", name)
	}
	return f, nil
}

// sameTypes explains how the types of some values differ from those of a signature.
func sameTypes(noun string, got []ir.Type, owner string, want []ir.Type) error {
	if len(got) != len(want) {
		return fmt.Errorf("the number of %ss is %d, but %s needs %d", noun, len(got), owner, len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			return fmt.Errorf("%s %d has type %s, but %s needs %s", noun, i, got[i], owner, want[i])
		}
	}
	return nil
}

func verifyCall(op ir.Op) error {
	f, err := symbolFunc(op, calleeAttr)
	if err != nil {
		return err
	}
	owner := "@" + f.SymbolName()
	if err := sameTypes("operand", op.OperandTypes(), owner, f.Type().Inputs()); err != nil {
		return err
	}
	return sameTypes("result", op.ResultTypes(), owner, f.Type().Results())
}

func verifyReturn(op ir.Op) error {
	f, ok := ir.As[FuncOp](op.Parent())
	if !ok {
		return errors.New("must be directly in a func.func")
	}
	return sameTypes("operand", op.OperandTypes(), "the signature of @"+f.SymbolName(), f.Type().Results())
}

func verifyConstant(op ir.Op) error {
	f, err := symbolFunc(op, "value")
	if err != nil {
		return err
	}
	return sameTypes("result", op.ResultTypes(), "@"+f.SymbolName(), []ir.Type{f.Type()})
}

func inferIndirect(op ir.Op) ([]ir.Type, error) {
	t := op.Operand(0).Type().(*ir.FuncType)
	return slices.Clone(t.Results()), sameTypes("argument", op.OperandTypes()[1:], "the callee", t.Inputs())
}
