package pricing

import (
	"math"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// TripCount returns how often the body of a verified loop runs, if the loop
// counts from a constant to a constant in constant steps, as those of JAX's
// scan and fori_loop do. It looks through calls and through values that loops
// carry unchanged.
func TripCount(loop stablehlo.WhileOp) (n int64, known bool) {
	if !loop.Valid() {
		return 0, false
	}
	t := tracer{fuel: traceFuel}
	cond := loop.Cond().Entry()
	pred, calls := t.origin(cond.Last().Operand(0), nil)
	compare, ok := ir.As[stablehlo.CompareOp](pred.Def())
	if !ok {
		return 0, false
	}
	counter, limit := t.term(compare.Lhs(), calls), t.term(compare.Rhs(), calls)
	direction := compare.ComparisonDirection()
	if !counter.base.Valid() {
		counter, limit, direction = limit, counter, mirror(direction)
	}
	if !counter.base.Valid() || counter.base.Def().Valid() || counter.base.Block() != cond || limit.base.Valid() {
		return 0, false
	}
	i, body := counter.base.Index(), loop.Body().Entry()
	start, next := t.term(loop.Operand(i), nil), t.term(body.Last().Operand(i), nil)
	if start.base.Valid() || next.base != body.Arg(i) {
		return 0, false
	}
	first := start.offset + counter.offset
	n, known = countSteps(first, limit.offset, next.offset, direction)
	// A counter that wraps around does not stop where the arithmetic says.
	last := first + n*next.offset
	if !known || !holds(counter.base, last-counter.offset) || !holds(compare.Lhs(), first) || !holds(compare.Lhs(), last) {
		return 0, false
	}
	return n, true
}

// countSteps counts the values first, first+step, ... before one fails to compare with limit.
func countSteps(first, limit, step int64, direction stablehlo.ComparisonDirection) (int64, bool) {
	gap := limit - first
	switch direction {
	case stablehlo.GT, stablehlo.GE:
		return countSteps(-first, -limit, -step, mirror(direction))
	case stablehlo.LE:
		return countSteps(first, limit+1, step, stablehlo.LT)
	case stablehlo.LT:
		if gap <= 0 {
			return 0, true
		} else if step > 0 {
			return (gap + step - 1) / step, true
		}
	case stablehlo.NE:
		if step != 0 && gap%step == 0 && gap/step >= 0 {
			return gap / step, true
		}
	}
	return 0, false
}

// mirror returns the direction that holds with the operands swapped.
func mirror(d stablehlo.ComparisonDirection) stablehlo.ComparisonDirection {
	switch d {
	case stablehlo.LT:
		return stablehlo.GT
	case stablehlo.GT:
		return stablehlo.LT
	case stablehlo.LE:
		return stablehlo.GE
	case stablehlo.GE:
		return stablehlo.LE
	}
	return d
}

// holds reports whether v is an integer tensor whose elements can be n.
func holds(v ir.Value, n int64) bool {
	if v.Tensor() == nil {
		return false
	}
	t, ok := v.Tensor().Elem().(*ir.IntType)
	if !ok {
		return false
	} else if t.Unsigned() {
		return n >= 0 && n>>t.Width() == 0
	}
	sign := n >> (t.Width() - 1)
	return sign == 0 || sign == -1
}

const (
	// traceFuel bounds the values that one query visits, which also ends recursive calls.
	traceFuel = 1 << 10
	// maxConstant is small enough that no sum of traceFuel constants overflows.
	maxConstant = math.MaxInt64 / (4 * traceFuel)
)

// A term is base + offset, or a constant if base is the zero Value.
type term struct {
	base   ir.Value
	offset int64
}

// A callStack lists the calls that a trace has entered, innermost first.
type callStack struct {
	call  ir.Op
	outer *callStack
}

// A tracer follows scalar integers back to where they come from.
type tracer struct{ fuel int }

// origin follows v through everything that passes it on unchanged.
func (t *tracer) origin(v ir.Value, calls *callStack) (ir.Value, *callStack) {
	for ; t.fuel > 0; t.fuel-- {
		op, i := v.Def(), v.Index()
		if call, ok := ir.As[fn.CallOp](op); ok && call.Callee().Region(0).NumBlocks() == 1 {
			v, calls = call.Callee().Entry().Last().Operand(i), &callStack{op, calls}
		} else if isIdentity(op) {
			v = op.Operand(i)
		} else if op.Valid() {
			break
		} else if parent := v.Block().Parent(); calls != nil && parent.Is(ir.Symbol) {
			v, calls = calls.call.Operand(i), calls.outer
		} else if _, ok := ir.As[sdy.NamedComputationOp](parent); ok {
			v = parent.Operand(i)
		} else if _, ok := ir.As[sdy.ManualComputationOp](parent); ok && parent.Operand(i).Type() == v.Type() {
			v = parent.Operand(i)
		} else if loop, ok := ir.As[stablehlo.WhileOp](parent); ok && loop.Body().Entry().Last().Operand(i) == loop.Body().Entry().Arg(i) {
			v = parent.Operand(i)
		} else {
			break
		}
	}
	return v, calls
}

// isIdentity reports whether each result of op holds the elements of the matching operand, in order.
func isIdentity(op ir.Op) bool {
	switch op.Name() {
	case "sdy.sharding_constraint", "sdy.reshard", "sdy.propagation_barrier", "sdy.data_flow_edge",
		"stablehlo.optimization_barrier", "stablehlo.reshape":
		return true
	}
	return false
}

func (t *tracer) term(v ir.Value, calls *callStack) term {
	v, calls = t.origin(v, calls)
	if t.fuel--; t.fuel < 0 || !holds(v, 0) || v.Tensor().NumElements() != 1 {
		return term{base: v}
	}
	if c := stablehlo.ConstantValue(v); c != nil && holds(v, c.Int(0)) && -maxConstant < c.Int(0) && c.Int(0) < maxConstant {
		return term{offset: c.Int(0)}
	}
	sum := term{base: v}
	switch op := v.Def(); op.Name() {
	case "":
		return t.argument(v)
	case "stablehlo.convert":
		if x := t.term(op.Operand(0), calls); !x.base.Valid() || op.Operand(0).Type() == v.Type() {
			sum = x
		}
	case "stablehlo.add":
		if x, y := t.term(op.Operand(0), calls), t.term(op.Operand(1), calls); !y.base.Valid() {
			sum = term{x.base, x.offset + y.offset}
		} else if !x.base.Valid() {
			sum = term{y.base, x.offset + y.offset}
		}
	case "stablehlo.subtract":
		if x, y := t.term(op.Operand(0), calls), t.term(op.Operand(1), calls); !y.base.Valid() {
			sum = term{x.base, x.offset - y.offset}
		}
	}
	if !sum.base.Valid() && !holds(v, sum.offset) {
		return term{base: v}
	}
	return sum
}

// argument returns the constant that every call passes for a private function's argument, or else arg.
func (t *tracer) argument(arg ir.Value) term {
	unknown := term{base: arg}
	f, ok := ir.As[fn.FuncOp](arg.Block().Parent())
	if !ok || f.Public() || arg.Block() != f.Entry() {
		return unknown
	}
	passed := unknown
	for op := range f.Parent().Walk() {
		if call, ok := ir.As[fn.CallOp](op); ok && call.Callee() == f {
			x := t.term(op.Operand(arg.Index()), nil)
			if x.base.Valid() || passed != unknown && x != passed {
				return unknown
			}
			passed = x
		}
	}
	return passed
}
