package spmd

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// A dataFlow traces values back through ops, regions and calls. It steers what
// a check draws and tolerates, and errs towards too many sources.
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

// trace returns the arguments of the entry function that values come from, through values that pass.
func (f *dataFlow) trace(values []ir.Value, pass func(ir.Value) bool) (args []ir.Value) {
	seen := map[ir.Value]bool{}
	for work := slices.Clone(values); len(work) > 0; {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; seen[v] || !pass(v) {
			continue
		}
		if seen[v] = true; !v.Def().Valid() && v.Block() == f.entry.Entry() {
			args = append(args, v)
		}
		work = append(work, f.sources(v)...)
	}
	return args
}

// A role is what the program does with an integer argument.
type role struct {
	extents []int64 // the sizes of the dimensions, or the numbers of branches, that it indexes
	steers  bool    // it may decide how long a loop runs
}

// roles returns the role of each argument of the entry function.
func (f *dataFlow) roles() []role {
	roles := make([]role, f.entry.Entry().NumArgs())
	indexes := func(index ir.Value, extents ...int64) {
		for _, arg := range f.trace([]ir.Value{index}, isWholeNumber) {
			r := &roles[arg.Index()]
			for _, n := range extents {
				if n > 0 && !slices.Contains(r.extents, n) {
					r.extents = append(r.extents, n)
				}
			}
		}
	}
	sizes := func(op ir.Op, dims ...int64) (sizes []int64) {
		for _, d := range dims {
			sizes = append(sizes, op.Operand(0).Tensor().Dim(int(d)))
		}
		return sizes
	}
	for op := range f.entry.Parent().Walk() {
		switch op.Name() {
		case "stablehlo.gather":
			indexes(op.Operand(1), sizes(op, stablehlo.GatherOp{Op: op}.DimensionNumbers().StartIndexMap...)...)
		case "stablehlo.scatter":
			indexes(op.Operand(op.NumResults()), sizes(op, stablehlo.ScatterOp{Op: op}.ScatterDimensionNumbers().ScatterDimsToOperandDims...)...)
		case "stablehlo.dynamic_slice", "stablehlo.dynamic_update_slice":
			shape := op.Operand(0).Tensor().Shape()
			for d, index := range op.Operands()[op.NumOperands()-len(shape):] {
				indexes(index, shape[d])
			}
		case "stablehlo.case":
			indexes(op.Operand(0), int64(op.NumRegions()))
		case "stablehlo.while":
			for _, arg := range f.trace(op.Region(0).Entry().Last().Operands(), func(ir.Value) bool { return true }) {
				roles[arg.Index()].steers = true
			}
		}
	}
	return roles
}

func isWholeNumber(v ir.Value) bool {
	dtype := interp.StorageOf(v.Type())
	return dtype.IsInteger() && dtype != tensor.Bool
}

// isSum reports whether the rounding of op depends on an order that partitioning may change.
func isSum(op ir.Op) bool {
	switch op.Name() {
	case "stablehlo.dot", "stablehlo.dot_general", "stablehlo.einsum", "stablehlo.unary_einsum", "chlo.ragged_dot",
		"stablehlo.convolution", "stablehlo.dynamic_conv", "stablehlo.batch_norm_training", "stablehlo.batch_norm_grad":
		return true
	case "stablehlo.reduce", "stablehlo.reduce_window", "stablehlo.scatter", "stablehlo.select_and_scatter",
		"stablehlo.all_reduce", "stablehlo.reduce_scatter":
		for inner := range op.Walk() {
			if inner.Name() == "stablehlo.add" || inner.Name() == "stablehlo.multiply" {
				return true
			}
		}
	}
	return false
}

// precision returns the fewest significand bits that any value has on the way
// from a sum of floats to v, or 0 if v comes from no such sum.
func (f *dataFlow) precision(v ir.Value) (fewest int) {
	type path struct {
		from ir.Value
		bits int
	}
	seen := map[ir.Value]int{}
	for work := []path{{v, tensor.Float64.Precision()}}; len(work) > 0; {
		p := work[len(work)-1]
		work = work[:len(work)-1]
		dtype := interp.StorageOf(p.from.Type())
		if dtype.Real().IsFloat() {
			p.bits = min(p.bits, dtype.Precision())
		}
		if bits, ok := seen[p.from]; ok && bits <= p.bits || dtype.IsInteger() {
			continue
		}
		if seen[p.from] = p.bits; isSum(p.from.Def()) && (fewest == 0 || p.bits < fewest) {
			fewest = p.bits
		}
		for _, source := range f.sources(p.from) {
			work = append(work, path{source, p.bits})
		}
	}
	return fewest
}
