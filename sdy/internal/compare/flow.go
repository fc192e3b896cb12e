package compare

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// A flow traces the values of a function, and of those that it calls, through
// ops, regions and calls. It errs towards too many sources.
type flow struct {
	entry   fn.FuncOp
	ops     []ir.Op // in the order of the text, function by function
	callers map[ir.Op][]ir.Op
	effects map[int]string // by op id, what an effect has in common with its counterpart in the other program

	// These are by value id, and made on first use.
	users   map[int][]ir.Value
	varying map[int]bool
	bits    map[int]uint8
}

func newFlow(entry fn.FuncOp) *flow {
	f := &flow{entry: entry, callers: map[ir.Op][]ir.Op{}, effects: map[int]string{}}
	for funcs := []ir.Op{entry.Op}; len(funcs) > 0; funcs = funcs[1:] {
		for op := range funcs[0].Walk() {
			f.ops = append(f.ops, op)
			if callee := calleeOf(op); callee.Valid() {
				if f.callers[callee] == nil && callee != entry.Op {
					funcs = append(funcs, callee)
				}
				f.callers[callee] = append(f.callers[callee], op)
			} else if isEffect(op) {
				f.effects[op.ID()] = identity(op)
			}
		}
	}
	return f
}

// calleeOf returns the function with a body that op calls, or the zero Op.
func calleeOf(op ir.Op) (callee ir.Op) {
	if call, ok := ir.As[fn.CallOp](op); ok {
		callee = call.Callee().Op
	} else if composite, ok := ir.As[stablehlo.CompositeOp](op); ok {
		callee = op.LookupSymbol(composite.Decomposition())
	}
	if !callee.Valid() || callee.NumRegions() == 0 || !callee.Region(0).Entry().Valid() {
		return ir.Op{}
	}
	return callee
}

// ownerOf returns the op of which v is a result, or in whose region it is an argument.
func ownerOf(v ir.Value) ir.Op {
	if v.Def().Valid() {
		return v.Def()
	}
	return v.Block().Parent()
}

func (f *flow) isArgument(v ir.Value) bool { return !v.Def().Valid() && v.Block() == f.entry.Entry() }

// sources returns the values that v is directly computed from. The later results
// of an op that mixes its operands have the first as their source, which keeps the edges few.
func (f *flow) sources(v ir.Value) (sources []ir.Value) {
	same := func(op ir.Op) { // the operand in v's place
		if v.Index() < op.NumOperands() {
			sources = append(sources, op.Operand(v.Index()))
		}
	}
	op, isResult := ownerOf(v), v.Def().Valid()
	switch op.Name() {
	case "func.func":
		for _, call := range f.callers[op] {
			same(call)
		}
	case "func.call", "stablehlo.composite":
		if callee := calleeOf(op); callee.Valid() {
			same(callee.Region(0).Entry().Last())
		}
	case "stablehlo.while":
		same(op)
		same(op.Region(1).Entry().Last())
		if isResult {
			sources = append(sources, op.Region(0).Entry().Last().Operand(0))
		}
	case "stablehlo.if", "stablehlo.case":
		sources = append(sources, op.Operand(0))
		for _, r := range op.Regions() {
			same(r.Entry().Last())
		}
	case "sdy.manual_computation", "sdy.named_computation":
		if isResult {
			op = op.Region(0).Entry().Last()
		}
		same(op)
	case "stablehlo.optimization_barrier", "stablehlo.all_gather", "stablehlo.all_to_all", "stablehlo.all_reduce":
		if isResult {
			same(op)
		}
	case "stablehlo.get_dimension_size", "chlo.constant_like":
	default:
		if !isResult {
			break
		} else if v.Index() > 0 {
			return []ir.Value{op.Result(0)}
		}
		sources = op.Operands()
		for _, r := range op.Regions() { // for what they capture
			if r.Entry().Valid() {
				sources = append(sources, r.Entry().Last().Operands()...)
			}
		}
	}
	return sources
}

// trace visits, once for each seen, the values that values come from, through those that visit accepts.
func (f *flow) trace(values []ir.Value, seen map[ir.Value]bool, visit func(ir.Value) bool) {
	for work := slices.Clone(values); len(work) > 0; {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; !seen[v] {
			if seen[v] = true; visit(v) {
				work = append(work, f.sources(v)...)
			}
		}
	}
}

// spread follows values forward: on from each one that improve accepts, to those that are computed from it.
func (f *flow) spread(work []ir.Value, improve func(from, to ir.Value) bool) {
	if f.users == nil {
		f.users = map[int][]ir.Value{}
		for _, op := range f.ops {
			eachValue(op, func(v ir.Value) {
				for _, source := range f.sources(v) {
					f.users[source.ID()] = append(f.users[source.ID()], v)
				}
			})
		}
	}
	for len(work) > 0 {
		from := work[len(work)-1]
		work = work[:len(work)-1]
		for _, to := range f.users[from.ID()] {
			if improve(from, to) {
				work = append(work, to)
			}
		}
	}
}

// isInput reports whether op, like an argument, brings in values that the program does not fix.
func isInput(op ir.Op) bool {
	return op.Name() == "stablehlo.infeed" || op.Name() == "stablehlo.recv"
}

// varies reports whether v is computed from an argument or another input.
func (f *flow) varies(v ir.Value) bool {
	f.findVarying()
	return f.varying[v.ID()]
}

func (f *flow) findVarying() {
	if f.varying == nil {
		f.varying = map[int]bool{}
		inputs := slices.DeleteFunc(f.entry.Entry().Args(), isEmpty)
		for _, op := range f.ops {
			if isInput(op) {
				inputs = append(inputs, op.Result(0))
			}
		}
		mark := func(_, to ir.Value) bool {
			was := f.varying[to.ID()]
			f.varying[to.ID()] = true
			return !was
		}
		for _, input := range inputs {
			mark(input, input)
		}
		f.spread(inputs, mark)
	}
}

// isEmpty reports whether v is a token, or a tensor without elements.
func isEmpty(v ir.Value) bool {
	if t := v.Tensor(); t != nil {
		return t.Static() && t.NumElements() == 0
	}
	_, isToken := v.Type().(*stablehlo.TokenType)
	return isToken
}

// precision returns the fewest significand bits that any value has on the way
// from a sum of floats to v, or 0 if v comes from no such sum.
func (f *flow) precision(v ir.Value) int {
	if f.bits == nil {
		f.bits = map[int]uint8{}
		var sums []ir.Value
		for _, op := range f.ops {
			if isSum(op) {
				for _, v := range op.Results() {
					if dtype := interp.StorageOf(v.Type()); dtype.Real().IsFloat() {
						f.bits[v.ID()], sums = uint8(dtype.Precision()), append(sums, v)
					}
				}
			}
		}
		f.spread(sums, func(from, to ir.Value) bool {
			bits := f.bits[from.ID()]
			if dtype := interp.StorageOf(to.Type()); dtype.Real().IsFloat() {
				bits = min(bits, uint8(dtype.Precision()))
			}
			if known := f.bits[to.ID()]; known != 0 && known <= bits {
				return false
			}
			f.bits[to.ID()] = bits
			return true
		})
	}
	return int(f.bits[v.ID()])
}

// isSum reports whether the rounding of op depends on an order that partitioning may change.
func isSum(op ir.Op) bool {
	switch strings.TrimPrefix(op.Name(), "stablehlo.") {
	case "dot", "dot_general", "einsum", "unary_einsum", "chlo.ragged_dot", "convolution", "dynamic_conv",
		"batch_norm_training", "batch_norm_grad", "custom_call", "fft":
		return true
	case "reduce", "reduce_window", "scatter", "select_and_scatter", "all_reduce", "reduce_scatter":
		for inner := range op.Walk() {
			if inner.Name() == "stablehlo.add" || inner.Name() == "stablehlo.multiply" {
				return true
			}
		}
	}
	return false
}

// isCollective reports whether op brings a device the values of others.
func isCollective(op ir.Op) bool {
	switch strings.TrimPrefix(op.Name(), "stablehlo.") {
	case "all_gather", "all_reduce", "all_to_all", "reduce_scatter", "collective_permute", "collective_broadcast", "collective_reduce", "cross-replica-sum":
		return true
	case "custom_call":
		return stablehlo.CustomCallOp{Op: op}.CallTargetName() == "ragged_all_to_all"
	}
	return false
}

// A role is what the program does with an argument.
type role struct {
	extents  []int64 // the sizes of the dimensions, or the numbers of branches, that it indexes
	steers   bool    // it may decide how long a loop runs
	positive bool    // its own sign decides whether a root or a logarithm is defined
	decays   bool    // it is scaled, and added to what comes from a sum, as the moments of an optimizer are
}

// roles returns the role of each argument of the entry function.
func (f *flow) roles() []role {
	roles := make([]role, f.entry.Entry().NumArgs())
	// mark gives a role to the arguments that values come from, through values that pass.
	mark := func(values []ir.Value, seen map[ir.Value]bool, pass func(ir.Value) bool, give func(*role)) {
		f.trace(values, seen, func(v ir.Value) bool {
			passes := pass(v)
			if passes && f.isArgument(v) {
				give(&roles[v.Index()])
			}
			return passes
		})
	}
	indexing := map[int64]map[ir.Value]bool{}
	steering, rooted, decaying := map[ir.Value]bool{}, map[ir.Value]bool{}, map[ir.Value]bool{}
	indexes := func(index ir.Value, extents ...int64) {
		for _, n := range extents {
			if indexing[n] == nil {
				indexing[n] = map[ir.Value]bool{}
			}
			if n > 0 {
				mark([]ir.Value{index}, indexing[n], isWholeNumber, func(r *role) { r.extents = append(r.extents, n) })
			}
		}
	}
	sizes := func(op ir.Op, dims ...int64) (sizes []int64) {
		for _, d := range dims {
			sizes = append(sizes, op.Operand(0).Tensor().Dim(int(d)))
		}
		return sizes
	}
	for _, op := range f.ops {
		switch strings.TrimPrefix(op.Name(), "stablehlo.") {
		case "gather":
			indexes(op.Operand(1), sizes(op, stablehlo.GatherOp{Op: op}.DimensionNumbers().StartIndexMap...)...)
		case "scatter":
			indexes(op.Operand(op.NumResults()), sizes(op, stablehlo.ScatterOp{Op: op}.ScatterDimensionNumbers().ScatterDimsToOperandDims...)...)
		case "dynamic_slice", "dynamic_update_slice":
			shape := op.Operand(0).Tensor().Shape()
			for d, index := range op.Operands()[op.NumOperands()-len(shape):] {
				indexes(index, shape[d])
			}
		case "case":
			indexes(op.Operand(0), int64(op.NumRegions()))
		case "while":
			mark(op.Region(0).Entry().Last().Operands(), steering, func(ir.Value) bool { return true }, func(r *role) { r.steers = true })
		case "add":
			for i, v := range op.Operands() {
				if v.Def().Valid() && v.Def().Name() == "stablehlo.multiply" && f.precision(v) == 0 && f.precision(op.Operand(1-i)) > 0 {
					mark([]ir.Value{v}, decaying, f.keepsSign, func(r *role) { r.decays = true })
				}
			}
		case "sqrt", "rsqrt", "log":
			mark(op.Operands(), rooted, f.keepsSign, func(r *role) { r.positive = true })
		}
	}
	summed := map[ir.Value]bool{} // a weight decays too, but must keep its size
	for _, op := range f.ops {
		if len(decaying) > 0 && isSum(op) && op.Name() != "stablehlo.custom_call" {
			mark(op.Operands(), summed, func(ir.Value) bool { return true }, func(r *role) { r.decays = false })
		}
	}
	return roles
}

func isWholeNumber(v ir.Value) bool {
	dtype := interp.StorageOf(v.Type())
	return dtype.IsInteger() && dtype != tensor.Bool
}

// keepsSign reports whether v is its sources moved, added or scaled, as the second moment of an optimizer is.
func (f *flow) keepsSign(v ir.Value) bool {
	switch op := ownerOf(v); strings.TrimPrefix(op.Name(), "stablehlo.") {
	case "multiply":
		return !f.varies(op.Operand(0)) || !f.varies(op.Operand(1))
	case "add", "divide", "convert", "reshape", "transpose", "broadcast_in_dim", "slice", "dynamic_slice", "select", "while", "if", "case",
		"func.func", "func.call", "sdy.sharding_constraint", "sdy.manual_computation", "custom_call":
		return interp.StorageOf(v.Type()).IsFloat() && (op.Name() != "stablehlo.custom_call" || op.NumOperands() == 1)
	}
	return false
}
