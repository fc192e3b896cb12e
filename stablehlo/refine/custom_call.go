package refine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/chlo"
)

const (
	// shapeOperandsAttr lists, for each result of a custom call, the operand that holds its shape.
	shapeOperandsAttr = "indices_of_shape_operands"
	assertionTarget   = "shape_assertion"
)

func targetOf(op ir.Op) string {
	if call, ok := ir.As[stablehlo.CustomCallOp](op); ok {
		return call.CallTargetName()
	}
	return ""
}

// checkAssertion erases a shape_assertion that holds. Its operands are a condition, and the values that its message names as {0}, {1}, ...
func checkAssertion(op ir.Op) error {
	if op.NumOperands() == 0 || op.NumResults() > 0 || len(ints(op.Operand(0))) != 1 {
		return op.Errorf("the condition of this @%s is not a constant; refine the arguments and the shapes first", assertionTarget)
	} else if ints(op.Operand(0))[0] != 0 {
		op.Erase()
		return nil
	}
	var replacements []string
	for i, v := range op.Operands()[1:] {
		if values := ints(v); len(values) == 1 {
			replacements = append(replacements, "{"+strconv.Itoa(i)+"}", strconv.FormatInt(values[0], 10))
		}
	}
	message := cmp.Or(prop.Value[string](op.Attr("error_message")), "it has no message")
	return op.Errorf("the program rules out these sizes: %s", strings.NewReplacer(replacements...).Replace(message))
}

// shapeOperands lists the index of an operand for each result, or is nil.
func shapeOperands(op stablehlo.CustomCallOp) []int64 {
	a := ir.AttrOf[*ir.DenseAttr](op.Op, shapeOperandsAttr)
	if a == nil || a.Type().NumElements() != int64(op.NumResults()) {
		return nil
	}
	if indices := a.Ints(); !slices.ContainsFunc(indices, func(i int64) bool { return i < 0 || i >= int64(op.NumOperands()) }) {
		return indices
	}
	return nil
}

// customResults gives what a custom call says of its results' shapes: by operands that hold them, or by aliases.
func customResults(op stablehlo.CustomCallOp) []ir.Type {
	types := make([]ir.Type, op.NumResults())
	if name := op.CallTargetName(); (name == "Sharding" || strings.HasSuffix(name, "xla.sdy.FuncResultSharding")) && op.NumOperands() > 0 {
		return op.OperandTypes()[:1]
	}
	for _, alias := range op.OutputOperandAliases() {
		if path := alias.OutputTupleIndices; len(alias.OperandTupleIndices) == 0 && len(path) == min(op.NumResults()-1, 1) {
			types[append(path[:len(path):len(path)], 0)[0]] = op.Operand(int(alias.OperandIndex)).Type()
		}
	}
	for i, operand := range shapeOperands(op) {
		types[i] = cmp.Or(shaped(op.Result(i), op.Operand(int(operand))), types[i])
	}
	return types
}

// staticCall is [staticForm] for custom calls: JAX's stand-ins for the dynamic ops that StableHLO lacks, and any that take their results' shapes.
func staticCall(b *ir.Builder, op stablehlo.CustomCallOp) ir.Op {
	operands, results := op.Operands(), op.ResultTypes()
	indices := shapeOperands(op)
	for i, index := range indices {
		if results[i] = shaped(op.Result(i), operands[index]); results[i] == nil {
			return ir.Op{}
		}
	}
	layouts := ir.AttrOf[*ir.ArrayAttr](op.Op, "operand_layouts")
	if operands = without(operands, indices); layouts != nil {
		layouts = b.Context().ArrayAttr(without(layouts.Elems(), indices))
	}
	s := ir.OpState{Name: op.Name(), Operands: operands, Types: results, Attrs: slices.Clone(op.Props().Entries())}
	s.Set("operand_layouts", prop.If(layouts != nil, layouts))

	var last []int64
	if len(operands) > 0 {
		last = ints(operands[len(operands)-1])
	}
	switch name := op.CallTargetName(); {
	case name == "stablehlo.dynamic_reduce_window":
		return reduceWindow(b, op, operands)
	case name == "stablehlo.dynamic_top_k" && len(operands) == 2 && len(results) == 2 && len(last) == 1:
		return chlo.TopK(b, operands[0], last[0])[0].Def()
	case name == "stablehlo.dynamic_rng_bit_generator" && len(operands) == 2 && len(results) == 2 && shaped(op.Result(1), operands[1]) != nil:
		return b.Create(ir.OpState{
			Name: stablehlo.RngBitGeneratorOp{}.OpName(), Operands: operands[:1], Types: []ir.Type{operands[0].Type(), shaped(op.Result(1), operands[1])},
			Attrs: []ir.NamedAttr{{Name: "rng_algorithm", Value: op.Attr("rng_algorithm")}},
		})
	case name == "stablehlo.dynamic_approx_top_k" && len(last) == 1 && ir.AttrOf[*ir.DictAttr](op.Op, approxConfigAttr) != nil:
		s.Set(approxConfigAttr, ir.AttrOf[*ir.DictAttr](op.Op, approxConfigAttr).With("top_k", b.Context().I64Attr(last[0])))
		s.Operands = operands[:len(operands)-1]
		s.Set("call_target_name", b.Context().StringAttr("ApproxTopK"))
	case indices == nil:
		return ir.Op{}
	}
	return b.Create(s)
}

const approxConfigAttr = "mhlo.backend_config"

func without[T any](list []T, indices []int64) (rest []T) {
	for i, x := range list {
		if !slices.Contains(indices, int64(i)) {
			rest = append(rest, x)
		}
	}
	return rest
}

// reduceWindow reads operands as inputs, initial values, and then the window's dimensions, strides, two dilations and padding.
func reduceWindow(b *ir.Builder, op stablehlo.CustomCallOp, operands []ir.Value) ir.Op {
	n, called := op.NumResults(), op.CalledComputations()
	if n == 0 || len(operands) != 2*n+5 || len(called) != 1 {
		return ir.Op{}
	}
	window := lists(operands[2*n:])
	reducer, ok := ir.As[fn.FuncOp](op.LookupSymbol(called[0]))
	if window == nil || !ok || reducer.Region(0).NumBlocks() != 1 {
		return ir.Op{}
	}
	body := reducer.Region(0).Clone(nil)
	last := body.Entry().Last()
	stablehlo.Return(ir.NewBuilder(ir.Before(last), last.Loc()), last.Operands()...)
	last.Erase()
	return stablehlo.ReduceWindow(b, operands[:n], operands[n:2*n], window[0], window[1], window[2], window[3], pairs(window[4]), body)[0].Def()
}
