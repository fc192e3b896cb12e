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

// A precision is the float type in which a round computes all that is narrower.
type precision tensor.DType

const (
	asWritten precision = 0
	single              = precision(tensor.Float32)
	double              = precision(tensor.Float64)
)

type modules struct{ global, local *ir.Module }

// The forms of two modules are copies with wider floats. Their ops keep their
// ids. They serve the interpreter, which converts a constant to its result's type, and need not verify.
type forms struct {
	made map[precision]modules
	// types lists the float types that may be widened. One that is narrower than all
	// of the global program's is not among them: to round to it is a fault.
	types []tensor.DType
}

func newForms(global, local *ir.Module, opts Options) *forms {
	f := &forms{made: map[precision]modules{asWritten: {global, local}}}
	if opts.Tolerance != nil {
		return f
	}
	g, l := surveyFloats(global, opts.Run), surveyFloats(local, opts.Run)
	if len(g.types) == 0 {
		return f
	}
	least := slices.MinFunc(g.types, func(a, b tensor.DType) int { return a.Precision() - b.Precision() }).Precision()
	for _, t := range slices.Concat(g.types, l.types) {
		// The bits of a widened float are those of its rounded value, so both programs must take them alike.
		if t.Precision() >= least && !g.fixed[t] && !l.fixed[t] && l.bitcasts[t] <= g.bitcasts[t] && !slices.Contains(f.types, t) {
			f.types = append(f.types, t)
		}
	}
	return f
}

// A floatSurvey says how a module uses each float type.
type floatSurvey struct {
	types    []tensor.DType
	fixed    map[tensor.DType]bool // some op means another thing in another type
	bitcasts map[tensor.DType]int  // ops that compute on its bits
}

func surveyFloats(m *ir.Module, run interp.Options) floatSurvey {
	s, known := floatSurvey{fixed: map[tensor.DType]bool{}, bitcasts: map[tensor.DType]int{}}, map[ir.Type]bool{}
	for op := range m.Op().Walk() {
		eachValue(op, func(v ir.Value) {
			if !known[v.Type()] {
				known[v.Type()], s.types = true, appendFloats(s.types, v.Type())
			}
		})
		if needsItsTypes(op, run) {
			for _, t := range appendFloats(nil, append(op.OperandTypes(), op.ResultTypes()...)...) {
				s.fixed[t] = true
			}
		} else if op.Name() == "stablehlo.bitcast_convert" && movedBits(op) == nil {
			s.bitcasts[interp.StorageOf(op.Operand(0).Type()).Real()]++
		}
	}
	return s
}

// eachValue visits the values that op and the blocks of its regions define.
func eachValue(op ir.Op, visit func(ir.Value)) {
	for i := range op.NumResults() {
		visit(op.Result(i))
	}
	for i := range op.NumRegions() {
		for _, b := range op.Region(i).Blocks() {
			for _, arg := range b.Args() {
				visit(arg)
			}
		}
	}
}

func appendFloats(list []tensor.DType, types ...ir.Type) []tensor.DType {
	for _, leaf := range interp.Flatten(types...) {
		if t := interp.StorageOf(leaf).Real(); t.IsFloat() && !slices.Contains(list, t) {
			list = append(list, t)
		}
	}
	return list
}

// needsItsTypes reports whether op meets code or data that expects the written types.
func needsItsTypes(op ir.Op, run interp.Options) bool {
	switch dialect, name, _ := strings.Cut(op.Name(), "."); {
	case dialect != "stablehlo":
		return dialect != "chlo" && dialect != "sdy" && dialect != "func"
	case name == "custom_call":
		target := stablehlo.CustomCallOp{Op: op}.CallTargetName()
		return run.CustomCalls[target] != nil || strings.HasPrefix(target, "check.")
	default:
		return name == "rng_bit_generator" || name == "infeed" && run.Infeed != nil || name == "outfeed" && run.Outfeed != nil
	}
}

// movedBits returns the ops that follow a bitcast of floats to integers, if
// all they do is move those bits, among zeros, to a bitcast back. That is how a
// partitioner combines parts of which only one counts. For any other op it returns nil.
func movedBits(bitcast ir.Op) []ir.Op {
	from, to := interp.StorageOf(bitcast.Operand(0).Type()), interp.StorageOf(bitcast.Result(0).Type())
	if !from.IsFloat() || !to.IsInteger() || from.Bits() != to.Bits() {
		return nil
	}
	ops, carries := []ir.Op{bitcast}, map[ir.Value]bool{bitcast.Result(0): true}
	for i := 0; i < len(ops); i++ {
		if i > 0 && ops[i].Name() == bitcast.Name() {
			continue
		}
		for use := range ops[i].Result(0).Uses() {
			op := use.Op
			switch first, end := dataOperands(op); {
			case use.Index < first || use.Index >= end || op.NumResults() != 1:
				return nil
			case op.Name() == bitcast.Name() && interp.StorageOf(op.Result(0).Type()) != from:
				return nil
			case !carries[op.Result(0)]:
				carries[op.Result(0)], ops = true, append(ops, op)
			}
		}
	}
	for _, op := range ops[1:] {
		first, end := dataOperands(op)
		if slices.ContainsFunc(op.Operands()[first:end], func(v ir.Value) bool { return !carries[v] && !isZero(v) }) {
			return nil
		}
	}
	return ops
}

// dataOperands returns the range of the operands whose elements op only moves, or combines across devices.
func dataOperands(op ir.Op) (first, end int) {
	switch strings.TrimPrefix(op.Name(), "stablehlo.") {
	case "bitcast_convert", "reshape", "transpose", "broadcast_in_dim", "slice", "dynamic_slice", "gather", "reverse",
		"all_reduce", "reduce_scatter", "all_gather", "all_to_all", "collective_permute", "collective_broadcast":
		return 0, 1
	case "pad", "dynamic_update_slice":
		return 0, 2
	case "concatenate":
		return 0, op.NumOperands()
	case "select":
		return 1, 3
	}
	return 0, 0
}

func isZero(v ir.Value) bool {
	op := v.Def()
	if !op.Valid() {
		return false
	} else if op.Name() == "stablehlo.broadcast_in_dim" {
		return isZero(op.Operand(0))
	}
	value := ir.AttrOf[*ir.DenseAttr](op, "value")
	return op.Is(ir.ConstantLike) && value != nil && !slices.ContainsFunc(value.Bytes(), func(b byte) bool { return b != 0 })
}

// widens reports whether t becomes another type at a precision.
func (f *forms) widens(t tensor.DType, at precision) bool {
	return at != asWritten && t.Precision() < tensor.DType(at).Precision() && slices.Contains(f.types, t)
}

func (f *forms) differ(a, b precision) bool {
	return slices.ContainsFunc(f.types, func(t tensor.DType) bool { return f.widens(t, a) || f.widens(t, b) })
}

func (f *forms) at(p precision) modules {
	if _, ok := f.made[p]; !ok {
		written := f.made[asWritten]
		f.made[p] = modules{f.widen(written.global, p), f.widen(written.local, p)}
	}
	return f.made[p]
}

func (f *forms) widen(m *ir.Module, at precision) *ir.Module {
	m = m.Clone()
	c := m.Context()
	w := widener{forms: f, c: c, at: at, float: c.F32Type(), known: map[ir.Type]ir.Type{}}
	if at == double {
		w.float = c.F64Type()
	}
	ops := slices.Collect(m.Op().Walk())
	type bitcast struct {
		op       ir.Op
		from, to *ir.TensorType
		moved    []ir.Op
	}
	var bitcasts []bitcast
	for _, op := range ops {
		if op.Name() == "stablehlo.bitcast_convert" {
			bitcasts = append(bitcasts, bitcast{op, op.Operand(0).Tensor(), op.Result(0).Tensor(), movedBits(op)})
		}
	}
	for _, op := range ops {
		eachValue(op, func(v ir.Value) { v.SetType(w.typ(v.Type())) })
		if def, ok := ir.As[fn.FuncOp](op); ok {
			def.SetType(c.FuncType(w.list(def.Type().Inputs()), w.list(def.Type().Results())))
		}
	}
	done := map[ir.Op]bool{}
	for _, b := range bitcasts {
		if b.moved != nil && w.typ(b.from) != b.from {
			w.widenBits(b.moved)
			for _, op := range b.moved {
				done[op] = true
			}
		}
	}
	for _, b := range bitcasts {
		if !done[b.op] {
			keepTypes(b.op, b.from, b.to)
		}
	}
	return m
}

type widener struct {
	*forms
	c     *ir.Context
	at    precision
	float *ir.FloatType
	known map[ir.Type]ir.Type
}

func (w *widener) list(types []ir.Type) []ir.Type {
	wide := make([]ir.Type, len(types))
	for i, t := range types {
		wide[i] = w.typ(t)
	}
	return wide
}

func (w *widener) typ(t ir.Type) ir.Type {
	if wide, ok := w.known[t]; ok {
		return wide
	}
	wide := t
	switch t := t.(type) {
	case *ir.TupleType:
		wide = w.c.TupleType(w.list(t.Elems()))
	case *stablehlo.FutureType:
		wide = stablehlo.NewFutureType(w.c, w.list(t.Elems()))
	case *ir.TensorType:
		wide = t.WithElem(w.typ(t.Elem()))
	case *ir.ComplexType:
		wide = w.c.ComplexType(w.typ(t.Elem()))
	case *ir.FloatType:
		if w.widens(tensor.DTypeOf(t), w.at) {
			wide = w.float
		}
	}
	w.known[t] = wide
	return wide
}

// widenBits gives the ops of [movedBits] integers as wide as the floats have become.
func (w *widener) widenBits(ops []ir.Op) {
	bits := w.c.UintType(w.float.Width())
	retype := func(v ir.Value) { v.SetType(v.Tensor().WithElem(bits)) }
	for i, op := range ops {
		if i == 0 || op.Name() != ops[0].Name() {
			for inner := range op.Walk() {
				eachValue(inner, retype)
			}
		}
	}
	for _, op := range ops[1:] {
		for i, end := dataOperands(op); i < end; i++ {
			if zero := op.Operand(i); zero.Tensor().Elem() != bits {
				op.SetOperand(i, stablehlo.Convert(ir.NewBuilder(ir.Before(op), op.Loc()), zero, bits))
			}
		}
	}
}

// keepTypes has a bitcast work on its written types, between conversions.
func keepTypes(op ir.Op, from, to *ir.TensorType) {
	if op.Operand(0).Type() != from {
		op.SetOperand(0, stablehlo.Convert(ir.NewBuilder(ir.Before(op), op.Loc()), op.Operand(0), from.Elem()))
	}
	if result, wide := op.Result(0), op.Result(0).Tensor(); wide != to {
		result.SetType(to)
		converted := stablehlo.Convert(ir.NewBuilder(ir.After(op), op.Loc()), result, wide.Elem())
		result.ReplaceUsesIf(converted, func(use ir.Use) bool { return use.Op != converted.Def() })
	}
}

// widenTensor returns t in a type that holds all its values.
func widenTensor(t *tensor.Tensor, to tensor.DType) *tensor.Tensor {
	if t.DType().Storage() == to.Storage() {
		return tensor.FromBytes(to, t.Bytes(), t.Shape()...)
	}
	wide := tensor.New(to, t.Shape()...)
	into := tensor.Data[float64](wide.Parts())
	for i, x := range tensor.Data[float32](t.Parts()) {
		into[i] = float64(x)
	}
	return wide
}
