package stablehlo

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// A reducer is a region that combines two values of each input into one.
type reducer struct {
	label  string
	body   ir.Region
	inputs []ir.Value
	// inits are the initial values. If there are none, the region works on scalars.
	inits []ir.Value
	// spans are the sizes that a region which works on more than scalars may pick from, in order.
	spans []int64
}

// verify returns the element types that the region accumulates in.
func (r reducer) verify() ([]ir.Type, error) {
	n, block := len(r.inputs), r.body.Entry()
	end := block.Last()
	if block.NumArgs() != 2*n || end.NumOperands() != n {
		return nil, spec.Errorf(r.label, "the region must take %d arguments and return %d, two and one for each input, not %d and %d",
			2*n, n, block.NumArgs(), end.NumOperands())
	}
	elems := make([]ir.Type, n)
	for i, input := range r.inputs {
		sum, left, right := end.Operand(i).Tensor(), block.Arg(i).Type(), block.Arg(n+i).Type()
		switch {
		case sum == nil || !sum.Ranked() || !spec.Compatible(sum, left) || !spec.Compatible(sum, right):
			return nil, spec.Errorf(r.label, "the region's arguments %d and %d and its result %d must have one tensor type, but are %s, %s and %s",
				i, n+i, i, left, right, end.Operand(i).Type())
		case !spec.Promotable(input.Tensor().Elem(), sum.Elem()):
			return nil, spec.Errorf(r.label, "the region works on %s, to which the %s of input %d cannot be promoted", sum.Elem(), input.Tensor().Elem(), i)
		case r.inits != nil && !(spec.ShapesMatch(r.inits[i].Tensor(), sum) && spec.Promotable(r.inits[i].Tensor().Elem(), sum.Elem())):
			return nil, spec.Errorf(r.label, "the region works on %s, to which the initial value's %s cannot be promoted", sum, r.inits[i].Type())
		case !isSubsequence(sum.Shape(), r.spans):
			return nil, spec.Errorf(r.label, "the region must work on tensors of rank 0, not on %s", sum)
		}
		elems[i] = sum.Elem()
	}
	return elems, nil
}

func isSubsequence(sizes, of []int64) bool {
	for _, size := range of {
		if len(sizes) > 0 && spec.SizesMatch(sizes[0], size) {
			sizes = sizes[1:]
		}
	}
	return len(sizes) == 0
}

// withElems gives the first values' types other element types.
func withElems(values []ir.Value, elems []ir.Type) []ir.Type {
	for i, elem := range elems {
		elems[i] = values[i].Tensor().WithElem(elem)
	}
	return elems
}

// tensorsOf makes a tensor of each element type, in place.
func tensorsOf(c *ir.Context, dims []spec.Dim, elems []ir.Type) []ir.Type {
	for i, elem := range elems {
		elems[i] = spec.TensorOf(c, dims, elem)
	}
	return elems
}

// commonShape returns the shape of one or more inputs.
func commonShape(labelSome, labelSame string, inputs []ir.Value) (*ir.TensorType, error) {
	if len(inputs) == 0 {
		return nil, spec.Errorf(labelSome, "needs at least one input")
	}
	return spec.SameShape(labelSame, "the inputs", inputs...)
}

// takesScalars demands that a region has an argument for an element of each value.
func takesScalars(label, name string, r ir.Region, values ...ir.Value) error {
	block := r.Entry()
	if block.NumArgs() != len(values) {
		return spec.Errorf(label, "%s must take %d arguments, not %d", name, len(values), block.NumArgs())
	}
	for i, v := range values {
		if want, got := v.Module().Context().TensorType(nil, v.Tensor().Elem()), block.Arg(i).Type(); !spec.Compatible(want, got) || !got.(*ir.TensorType).Ranked() {
			return spec.Errorf(label, "argument %d of %s must be %s, not %s", i, name, want, got)
		}
	}
	return nil
}

// yieldedScalar returns the element type of the one rank-0 tensor that a region returns, or nil.
func yieldedScalar(r ir.Region) ir.Type {
	if end := r.Entry().Last(); end.NumOperands() == 1 {
		if t := end.Operand(0).Tensor(); t != nil && t.Ranked() && t.Rank() == 0 {
			return t.Elem()
		}
	}
	return nil
}

// decides demands that a region returns one boolean.
func decides(label, name string, r ir.Region) error {
	if !ir.IsBool(yieldedScalar(r)) {
		return spec.Errorf(label, "%s must return one tensor<i1>, not (%s)", name, spec.Types(spec.Yields(r)))
	}
	return nil
}

func (op MapOp) infer() (ir.Type, error) {
	inputs, dims, elem := op.Inputs(), op.Dimensions(), yieldedScalar(op.Computation())
	t, err := commonShape("C2", "C1", inputs)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(
		spec.Require("C3", slices.Equal(dims, spec.Others(t.Rank())), "dimensions must list all of the inputs' in order"),
		takesScalars("C4", "the computation", op.Computation(), inputs...),
		spec.Require("C4", elem != nil, "the computation must return one tensor of rank 0"),
	); err != nil {
		return nil, err
	}
	return t.WithElem(elem), nil
}

func (op ReduceOp) infer() ([]ir.Type, error) {
	inputs, dims := op.Inputs(), op.Dimensions()
	t, err := commonShape("C3", "C1", inputs)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(spec.InRange("C4", "dimensions", t.Rank(), dims...), spec.Unique("C5", "dimensions", dims)); err != nil {
		return nil, err
	}
	kept := spec.Others(t.Rank(), dims)
	elems, err := reducer{"C6", op.Body(), inputs, op.InitValues(), spec.Pick(t.Shape(), kept)}.verify()
	return tensorsOf(op.Context(), spec.Pick(spec.Dims(t), kept), elems), err
}

// A window slides along the dimensions of a tensor. Each list has an entry for each of them.
type window struct {
	sizes, strides, baseDilations, dilations []int64
	padding                                  [][2]int64
}

// positions counts the places of the window along each dimension, in place.
// Sizes may be dynamic; strides and dilations must be positive.
func (w window) positions(dims []spec.Dim) ([]spec.Dim, error) {
	var a spec.Arith
	for i, d := range dims {
		if w.sizes[i] == ir.Dynamic {
			dims[i] = spec.Sized(ir.Dynamic)
			continue
		}
		dims[i] = d.Map(func(n int64) int64 {
			room := a.Sum(w.padding[i][0], w.padding[i][1], a.Dilated(n, w.baseDilations[i]-1))
			extent := a.Dilated(w.sizes[i], w.dilations[i]-1)
			if room <= 0 || extent > room {
				return 0
			}
			return a.Sum((room-extent)/w.strides[i], 1)
		})
	}
	return dims, a.Err()
}

// positive demands n factors of at least 1, by the rules that have the two labels.
func positive(labelLen, labelSign, name string, factors []int64, n int) error {
	return cmp.Or(spec.Len(labelLen, name, factors, n), spec.AtLeast(labelSign, name, 1, factors...))
}

func (op ReduceWindowOp) infer() ([]ir.Type, error) {
	inputs := op.Inputs()
	t, err := commonShape("C1", "C2", inputs)
	if err != nil {
		return nil, err
	}
	w := window{op.WindowDimensions(), op.WindowStrides(), op.BaseDilations(), op.WindowDilations(), op.Padding()}
	if err := cmp.Or(
		positive("C4", "C5", "window_dimensions", w.sizes, t.Rank()),
		positive("C6", "C7", "window_strides", w.strides, t.Rank()),
		positive("C8", "C9", "base_dilations", w.baseDilations, t.Rank()),
		positive("C10", "C11", "window_dilations", w.dilations, t.Rank()),
		spec.Len("C12", "padding", w.padding, t.Rank()),
	); err != nil {
		return nil, err
	}
	elems, errBody := reducer{"C13", op.Body(), inputs, op.InitValues(), w.sizes}.verify()
	dims, err := w.positions(spec.Dims(t))
	return tensorsOf(op.Context(), dims, elems), cmp.Or(errBody, err)
}

func (op SelectAndScatterOp) infer() (ir.Type, error) {
	t, source := op.Input().Tensor(), op.Source().Tensor()
	undilated := slices.Repeat([]int64{1}, t.Rank())
	w := window{op.WindowDimensions(), op.WindowStrides(), undilated, undilated, op.Padding()}
	elems, errBody := reducer{label: "C10", body: op.ScatterBody(), inputs: []ir.Value{op.Source()}, inits: []ir.Value{op.InitValue()}}.verify()
	if err := cmp.Or(
		spec.SameElem("C1", "the operand and the source", op.Input(), op.Source()),
		positive("C4", "C5", "window_dimensions", w.sizes, t.Rank()),
		positive("C6", "C7", "window_strides", w.strides, t.Rank()),
		spec.Len("C8", "padding", w.padding, t.Rank()),
		takesScalars("C9", "the select region", op.SelectBody(), op.Input(), op.Input()),
		decides("C9", "the select region", op.SelectBody()),
		errBody,
	); err != nil {
		return nil, err
	}
	dims, err := w.positions(spec.Dims(t))
	if err == nil && !spec.HasDims(source, dims) {
		return nil, spec.Errorf("C2", "the source must have an element for each window, as %s does, but is %s", spec.TensorOf(op.Context(), dims, t.Elem()), source)
	}
	return t.WithElem(elems[0]), err
}

func (op SortOp) verify() error {
	_, err := commonShape("C1", "C3", append(op.Operands(), op.Results()...))
	return err
}

func (op SortOp) infer() ([]ir.Type, error) {
	inputs := op.Inputs()
	t, err := commonShape("C1", "C3", inputs)
	if err != nil {
		return nil, err
	}
	if d, rank := op.writtenDimension(), int64(t.Rank()); d < -rank || d >= rank {
		return nil, spec.Errorf("C4", "dimension %d is outside [%d, %d)", d, -rank, rank)
	}
	pairs := make([]ir.Value, 0, 2*len(inputs))
	for _, v := range inputs {
		pairs = append(pairs, v, v)
	}
	return op.OperandTypes(), cmp.Or(
		takesScalars("C5", "the comparator", op.Comparator(), pairs...),
		decides("C5", "the comparator", op.Comparator()),
	)
}
