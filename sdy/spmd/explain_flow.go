package spmd

import (
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// A dataFlow traces values back through ops, regions and calls.
type dataFlow struct {
	entry   fn.FuncOp
	callers map[ir.Op][]ir.Op // of each function; made on first use
}

// calleeOf returns the function that op calls, or the zero Op.
func calleeOf(op ir.Op) ir.Op {
	if call, ok := ir.As[fn.CallOp](op); ok {
		return call.Callee().Op
	}
	if composite, ok := ir.As[stablehlo.CompositeOp](op); ok {
		return op.LookupSymbol(composite.Decomposition())
	}
	return ir.Op{}
}

// sources returns the values that v is directly computed from.
func (f *dataFlow) sources(v ir.Value) (sources []ir.Value) {
	same := func(op ir.Op) { // the operand in v's place
		if v.Index() < op.NumOperands() {
			sources = append(sources, op.Operand(v.Index()))
		}
	}
	op, isResult := v.Def(), v.Def().Valid()
	if !isResult {
		op = v.Block().Parent()
	}
	switch op.Name() {
	case "func.func":
		for _, call := range f.callersOf(op) {
			same(call)
		}
	case "func.call", "stablehlo.composite":
		if callee := calleeOf(op); callee.Valid() && callee.Region(0).Entry().Valid() {
			same(callee.Region(0).Entry().Last())
		}
	case "stablehlo.while":
		same(op)
		same(op.Region(1).Entry().Last())
	case "stablehlo.optimization_barrier":
		same(op)
	case "stablehlo.if", "stablehlo.case", "sdy.manual_computation", "sdy.named_computation":
		if !isResult {
			same(op)
			break
		}
		for _, r := range op.Regions() {
			same(r.Entry().Last())
		}
	default:
		sources = op.Operands()
	}
	return sources
}

func (f *dataFlow) callersOf(function ir.Op) []ir.Op {
	if f.callers == nil {
		f.callers = map[ir.Op][]ir.Op{}
		for op := range f.entry.Parent().Walk() {
			if callee := calleeOf(op); callee.Valid() {
				f.callers[callee] = append(f.callers[callee], op)
			}
		}
	}
	return f.callers[function]
}
