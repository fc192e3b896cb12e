// Package affine finds out what a tensor of integers holds, if constants and iotas decide it.
//
// It never lists elements, so size does not matter. It gives each coordinate of a box of the
// tensor a [Form], carries those back through the ops that move data, and does the arithmetic
// on forms. For x[jnp.arange(1, 64, 2)], JAX writes
//
//	i = 2 * iota + 1              1 + 2a, within 1..63
//	negative = i < 0              0, as the bounds decide it
//	select(negative, i + 64, i)   1 + 2a
//
// A value that could wrap around in its type is unknown.
package affine

import (
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// maxSteps bounds the ops that one question looks at.
const maxSteps = 200

// A Box is a block of a tensor.
type Box struct{ Start, Size []int64 }

// Whole is the box of all elements of a shape.
func Whole(shape []int64) Box { return Box{make([]int64, len(shape)), shape} }

// Narrow returns b with another start and size in dimension d.
func (b Box) Narrow(d int, start, size int64) Box {
	b = Box{slices.Clone(b.Start), slices.Clone(b.Size)}
	b.Start[d], b.Size[d] = start, size
	return b
}

// Component narrows a box of a gather's or a scatter's indices to component i of each index vector.
func (b Box) Component(vectorDim int64, i int) Box {
	if int(vectorDim) == len(b.Size) {
		return b
	}
	return b.Narrow(int(vectorDim), int64(i), 1)
}

// An Analysis remembers the constants that it has read. The zero value is ready for use.
type Analysis struct {
	read map[part]Form

	space     // of the current question
	steps int // that it has left
}

// A part is some elements of a constant.
type part struct {
	data  *ir.DenseAttr
	where string
}

// Of says what is known of the elements of v in a box.
func (a *Analysis) Of(v ir.Value, box Box) Form {
	a.space, a.steps = box.Size, maxSteps
	if !v.Def().Valid() || slices.ContainsFunc(box.Size, func(n int64) bool { return n <= 0 || n > limit }) {
		return unknown
	}
	at := make([]Form, len(box.Size))
	for d := range at {
		at[d] = a.coordinate(d, box.Start[d])
	}
	return a.at(v, at)
}

// A point is a tensor's coordinates, as forms. Elementwise ops share one.
type point struct {
	coords []Form
	known  map[ir.Value]Form
}

func (a *Analysis) at(v ir.Value, coords []Form) Form { return a.value(v, &point{coords: coords}) }

func (a *Analysis) value(v ir.Value, p *point) Form {
	if f, ok := p.known[v]; ok {
		return f
	}
	t, op := v.Tensor(), v.Def()
	if t == nil || !t.Static() || !op.Valid() || a.steps == 0 {
		return unknown
	}
	elem, ok := t.Elem().(*ir.IntType)
	if !ok || elem.Width() > 64 {
		return unknown
	}
	a.steps--
	f := a.result(op, p)
	if !holds(elem, f) {
		f = unknown
	}
	if !v.HasOneUse() {
		if p.known == nil {
			p.known = map[ir.Value]Form{}
		}
		p.known[v] = f
	}
	return f
}

// holds reports whether the bounds that f has lie within a type.
func holds(t *ir.IntType, f Form) bool {
	width := min(t.Width(), 63)
	low, high := int64(-1)<<(width-1), int64(1)<<(width-1)-1
	if t.Unsigned() || ir.IsBool(t) {
		low, high = 0, 2*high+1
	}
	return (f.Low == unknown.Low || low <= f.Low) && (f.High == unknown.High || f.High <= high)
}

func (a *Analysis) result(op ir.Op, p *point) Form {
	x := func(i int) Form {
		if v := op.Operand(i); v.Tensor().Rank() < len(p.coords) { // a select's or a clamp's scalar
			return a.at(v, nil)
		}
		return a.value(op.Operand(i), p)
	}
	switch op.Name() {
	case sdy.ReshardOp{}.OpName(), sdy.ShardingConstraintOp{}.OpName(), sdy.PropagationBarrierOp{}.OpName(),
		sdy.DataFlowEdgeOp{}.OpName(), sdy.FuncDataFlowEdgeOp{}.OpName():
		return x(0)
	case stablehlo.ConvertOp{}.OpName():
		if f := x(0); f.bounded() { // a bound on one side does not survive wrapping
			return f
		}
	case stablehlo.ConstantOp{}.OpName(), sdy.ConstantOp{}.OpName():
		if data := ir.AttrOf[*ir.DenseAttr](op, "value"); data != nil {
			return a.element(data, p.coords)
		}
	case stablehlo.IotaOp{}.OpName():
		return p.coords[stablehlo.IotaOp{Op: op}.IotaDimension()]
	case stablehlo.AddOp{}.OpName():
		return a.add(x(0), x(1))
	case stablehlo.SubtractOp{}.OpName():
		return a.subtract(x(0), x(1))
	case stablehlo.NegOp{}.OpName():
		return x(0).times(-1)
	case stablehlo.AbsOp{}.OpName():
		if f := x(0); f.bounded() {
			return a.max(f, f.times(-1))
		}
	case stablehlo.SignOp{}.OpName():
		return x(0).Clamp(-1, 1)
	case stablehlo.MulOp{}.OpName():
		return multiply(x(0), x(1))
	case stablehlo.DivOp{}.OpName():
		quotient, _ := a.divide(x(0), x(1))
		return quotient
	case stablehlo.RemOp{}.OpName():
		_, remainder := a.divide(x(0), x(1))
		return remainder
	case stablehlo.MinOp{}.OpName():
		return a.min(x(0), x(1))
	case stablehlo.MaxOp{}.OpName():
		return a.max(x(0), x(1))
	case stablehlo.ClampOp{}.OpName():
		return a.min(a.max(x(1), x(0)), x(2))
	case stablehlo.CompareOp{}.OpName():
		return a.compare(stablehlo.CompareOp{Op: op}, x(0), x(1))
	case stablehlo.SelectOp{}.OpName():
		if pred, ok := x(0).Constant(); ok {
			return x(2 - int(pred))
		}
		f, g := x(1), x(2)
		return between(min(f.Low, g.Low), max(f.High, g.High))
	case stablehlo.AndOp{}.OpName(), stablehlo.OrOp{}.OpName(), stablehlo.NotOp{}.OpName():
		if ir.IsBool(op.Result(0).Tensor().Elem()) {
			return a.logic(op, x)
		}
	default:
		if v, coords := a.source(op, p.coords); v.Valid() {
			return a.at(v, coords)
		}
	}
	return unknown
}

func (a *Analysis) logic(op ir.Op, x func(int) Form) Form {
	f := x(0).Clamp(0, 1)
	switch op.Name() {
	case stablehlo.AndOp{}.OpName():
		return a.min(f, x(1).Clamp(0, 1))
	case stablehlo.OrOp{}.OpName():
		return a.max(f, x(1).Clamp(0, 1))
	}
	return a.subtract(constant(1), f)
}

func (a *Analysis) compare(op stablehlo.CompareOp, f, g Form) Form {
	// The op may ask to read the bits otherwise than their type does.
	if elem, ok := op.Operand(0).Tensor().Elem().(*ir.IntType); !ok ||
		op.CompareType() == stablehlo.CompareUnsigned && !elem.Unsigned() && !ir.IsBool(elem) || op.CompareType() == stablehlo.CompareSigned && elem.Unsigned() {
		return between(0, 1)
	}
	less, greater := a.atMost(f, g, 1), a.atMost(g, f, 1)
	atMost, atLeast := a.atMost(f, g, 0), a.atMost(g, f, 0)
	switch op.ComparisonDirection() {
	case stablehlo.LT:
		return truth(less, atLeast)
	case stablehlo.LE:
		return truth(atMost, greater)
	case stablehlo.GT:
		return truth(greater, atMost)
	case stablehlo.GE:
		return truth(atLeast, less)
	case stablehlo.EQ:
		return truth(atMost && atLeast, less || greater)
	}
	return truth(less || greater, atMost && atLeast)
}

// source returns the operand that an op which only moves data takes its element at coords
// from, and the coordinates there. It returns no value for other ops.
func (a *Analysis) source(op ir.Op, coords []Form) (ir.Value, []Form) {
	if op.NumOperands() == 0 || slices.ContainsFunc(op.Operands(), func(v ir.Value) bool { return v.Tensor() == nil || !v.Tensor().Static() }) {
		return ir.Value{}, nil
	}
	v := op.Operand(0)
	shape := v.Tensor().Shape()
	from := make([]Form, len(shape))
	switch op.Name() {
	case stablehlo.BroadcastInDimOp{}.OpName():
		for i, d := range (stablehlo.BroadcastInDimOp{Op: op}).BroadcastDimensions() {
			if from[i] = coords[d]; shape[i] == 1 {
				from[i] = constant(0)
			}
		}
	case stablehlo.TransposeOp{}.OpName():
		for d, i := range (stablehlo.TransposeOp{Op: op}).Permutation() {
			from[i] = coords[d]
		}
	case stablehlo.ReverseOp{}.OpName():
		copy(from, coords)
		for _, d := range (stablehlo.ReverseOp{Op: op}).Dimensions() {
			from[d] = a.subtract(constant(shape[d]-1), coords[d])
		}
	case stablehlo.SliceOp{}.OpName():
		slice := stablehlo.SliceOp{Op: op}
		for d, start := range slice.StartIndices() {
			from[d] = a.add(constant(start), coords[d].times(slice.Strides()[d]))
		}
	case stablehlo.ReshapeOp{}.OpName():
		rest := a.flatten(op.Result(0).Tensor().Shape(), coords)
		for d, size := range slices.Backward(shape) {
			rest, from[d] = a.divide(rest, constant(size))
		}
	case stablehlo.ConcatenateOp{}.OpName():
		concat := stablehlo.ConcatenateOp{Op: op}
		d := int(concat.Dimension())
		if !coords[d].bounded() {
			return ir.Value{}, nil
		}
		piece, first := PieceAt(concat, coords[d].Low)
		copy(from, coords)
		if v, from[d] = piece, a.add(coords[d], constant(first-coords[d].Low)); v == op.Result(0) || from[d].High >= v.Tensor().Dim(d) {
			return ir.Value{}, nil
		}
	default:
		return ir.Value{}, nil
	}
	return v, from
}

// PieceAt returns the input that holds coordinate i of a concatenation, and the
// coordinate in it. With an input of dynamic shape before that, it returns the result itself.
func PieceAt(concat stablehlo.ConcatenateOp, i int64) (ir.Value, int64) {
	rest := i
	for _, piece := range concat.Inputs() {
		if !piece.Tensor().Static() {
			break
		}
		size := piece.Tensor().Dim(int(concat.Dimension()))
		if rest < size {
			return piece, rest
		}
		rest -= size
	}
	return concat.Result(0), i
}

// flatten is the position of coords in row-major order.
func (a *Analysis) flatten(shape []int64, coords []Form) Form {
	position := constant(0)
	for d, size := range shape {
		position = a.add(position.times(size), coords[d])
	}
	return position
}

// element reads a constant, such as JAX makes of numpy.arange.
func (a *Analysis) element(data *ir.DenseAttr, coords []Form) Form {
	if data.Type().NumElements() == 0 {
		return unknown
	} else if data.Splat() {
		return constant(data.Int(0))
	}
	position := a.flatten(data.Type().Shape(), coords)
	if !position.Exact {
		return unknown
	} else if position.steps == nil {
		return constant(data.Int(int(position.Offset)))
	}
	key := part{data, fmt.Sprint(position.Offset, position.steps, a.space)}
	f, ok := a.read[key]
	if !ok {
		if a.read == nil {
			a.read = map[part]Form{}
		}
		f = a.fit(data, position)
		a.read[key] = f
	}
	return f
}

// fit takes the steps from the first element's neighbours, and then checks every element.
func (a *Analysis) fit(data *ir.DenseAttr, position Form) Form {
	first := constant(data.Int(int(position.Offset)))
	f := first
	for d, stride := range position.steps {
		if stride != 0 {
			f = a.add(f, multiply(a.coordinate(d, 0), a.subtract(constant(data.Int(int(position.Offset+stride))), first)))
		}
	}
	var agrees func(d int, at, want int64) bool
	agrees = func(d int, at, want int64) bool {
		switch {
		case d == len(a.space):
			return data.Int(int(at)) == want
		case position.steps[d] == 0:
			return agrees(d+1, at, want)
		}
		for i := range a.space[d] {
			if !agrees(d+1, at+i*position.steps[d], want+i*f.Step(d)) {
				return false
			}
		}
		return true
	}
	if !f.Exact || !agrees(0, position.Offset, f.Offset) {
		return unknown
	}
	return f
}
