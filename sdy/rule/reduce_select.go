package rule

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// maxSelected bounds the values that absorbsRepeats takes a body on; its work grows 64-fold with each.
const maxSelected = 2

// absorbsRepeats reports whether the body of a reduction is associative and has
// a·b·a = a·b, as those of argmax and argmin do. It proves that for bodies that only
// compare their arguments and select among them: those see nothing of a value but
// its order among the others of its kind, so three values and NaN stand for all.
func absorbsRepeats(body ir.Region) bool {
	s, ok := compileSelection(body.Entry())
	if !ok {
		return false
	}
	samples := []tuple{{}}
	for i := range s.width {
		values := []float64{0, 1, 2}
		if _, float := body.Entry().Arg(i).Tensor().Elem().(*ir.FloatType); float {
			values = append(values, math.NaN())
		}
		var longer []tuple
		for _, t := range samples {
			for _, t[i] = range values {
				longer = append(longer, t)
			}
		}
		samples = longer
	}
	for _, a := range samples {
		for _, b := range samples {
			ab := s.apply(a, b)
			if !s.apply(ab, a).same(ab) || slices.ContainsFunc(samples, func(c tuple) bool { return !s.apply(ab, c).same(s.apply(a, s.apply(b, c))) }) {
				return false
			}
		}
	}
	return true
}

type tuple [maxSelected]float64

func (t tuple) same(other tuple) bool {
	return slices.EqualFunc(t[:], other[:], func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) })
}

// A selection is a body as steps on registers: the arguments, then a result for each step. Truth is 1.
type selection struct {
	width     int
	steps     []func(registers []float64) float64
	results   []int
	registers []float64
}

func (s *selection) apply(a, b tuple) (result tuple) {
	s.registers = append(append(s.registers[:0], a[:s.width]...), b[:s.width]...)
	for _, step := range s.steps {
		s.registers = append(s.registers, step(s.registers))
	}
	for i, r := range s.results {
		result[i] = s.registers[r]
	}
	return result
}

func compileSelection(body ir.Block) (*selection, bool) {
	s := &selection{width: body.NumArgs() / 2}
	// A value's kind is the index of the arguments that it may equal.
	const truth = -1
	type register struct{ index, kind int }
	known := map[ir.Value]register{}
	for i, arg := range body.Args() {
		if _, complexes := arg.Tensor().Elem().(*ir.ComplexType); complexes || s.width > maxSelected {
			return nil, false
		}
		known[arg] = register{i, i % s.width}
	}
	for op := range body.Ops() {
		var in [3]register
		for i, v := range op.Operands() {
			r, ok := known[v]
			if !ok || i >= len(in) || op == body.Last() && r.kind != i {
				return nil, false
			}
			if in[i] = r; op == body.Last() {
				s.results = append(s.results, r.index)
			}
		}
		if op == body.Last() {
			break
		}
		x, y, z, kind, valid := in[0].index, in[1].index, in[2].index, in[0].kind, in[0].kind == in[1].kind
		var step func(r []float64) float64
		switch op.Name() {
		case stablehlo.AndOp{}.OpName():
			step, valid = func(r []float64) float64 { return min(r[x], r[y]) }, valid && kind == truth
		case stablehlo.OrOp{}.OpName():
			step, valid = func(r []float64) float64 { return max(r[x], r[y]) }, valid && kind == truth
		case stablehlo.NotOp{}.OpName():
			step, valid = func(r []float64) float64 { return 1 - r[x] }, kind == truth
		case stablehlo.MinOp{}.OpName():
			step = func(r []float64) float64 { return min(r[x], r[y]) }
		case stablehlo.MaxOp{}.OpName():
			step = func(r []float64) float64 { return max(r[x], r[y]) }
		case stablehlo.SelectOp{}.OpName():
			step = func(r []float64) float64 { return [2]float64{r[z], r[y]}[int(r[x])] }
			kind, valid = in[1].kind, kind == truth && in[1].kind == in[2].kind
		case stablehlo.CompareOp{}.OpName():
			compare := stablehlo.CompareOp{Op: op}
			direction := compare.ComparisonDirection()
			step = func(r []float64) float64 { return holds(direction, r[x], r[y]) }
			kind, valid = truth, valid && compare.CompareType() != stablehlo.CompareTotalOrder
		}
		if step == nil || !valid {
			return nil, false
		}
		known[op.Result(0)] = register{len(known), kind}
		s.steps = append(s.steps, step)
	}
	return s, true
}

func holds(direction stablehlo.ComparisonDirection, a, b float64) float64 {
	switch {
	case direction == stablehlo.EQ && a == b, direction == stablehlo.NE && a != b,
		direction == stablehlo.LT && a < b, direction == stablehlo.LE && a <= b,
		direction == stablehlo.GT && a > b, direction == stablehlo.GE && a >= b:
		return 1
	}
	return 0
}
