package fn

import (
	"errors"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A CallOp is a func.call.
type CallOp struct{ ir.Op }

// OpName implements [ir.View].
func (CallOp) OpName() string { return callName }

// Call creates a call of callee.
func Call(b *ir.Builder, callee FuncOp, args ...ir.Value) CallOp {
	if callee.Name() != funcName {
		b.Fail(errors.New(callName + ": the callee is no function"))
		return CallOp{b.Create(ir.OpState{Name: callName, Operands: args})}
	}
	s := ir.OpState{Name: callName, Operands: args, Types: slices.Clone(callee.Type().Results())}
	s.Set(calleeAttr, b.Context().SymbolRefAttr(callee.SymbolName()))
	return CallOp{b.Create(s)}
}

// Callee is the function that is called. In IR that does not verify, its Op may be zero.
func (c CallOp) Callee() FuncOp {
	f, _ := symbolFunc(c.Op, calleeAttr)
	return f
}

// SetCallee changes which function is called.
func (c CallOp) SetCallee(f FuncOp) { c.SetAttr(calleeAttr, c.Context().SymbolRefAttr(f.SymbolName())) }

// A ReturnOp is a func.return.
type ReturnOp struct{ ir.Op }

// OpName implements [ir.View].
func (ReturnOp) OpName() string { return returnName }

// Return creates a return of values.
func Return(b *ir.Builder, values ...ir.Value) ReturnOp {
	return ReturnOp{b.Create(ir.OpState{Name: returnName, Operands: values})}
}
