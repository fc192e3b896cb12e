package stablehlo

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/quant"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// isSized reports whether t is static but for at most one dimension, which has a bound.
func isSized(t *ir.TensorType) bool {
	dynamic := 0
	for i := range t.Rank() {
		if d := spec.DimOf(t, i); d.Limit() == ir.Dynamic {
			return false
		} else if d.Size == ir.Dynamic {
			dynamic++
		}
	}
	return t.Ranked() && dynamic <= 1
}

// storedAs also lets a quantized constant be given by its stored integers.
func storedAs(value, result ir.Type) bool {
	t, ok := result.(*ir.TensorType)
	if !ok {
		return false
	}
	q, quantized := quantOf(t)
	return quantized && value == ir.Type(t.WithElem(q.Storage))
}

// keepsElem demands that the result has the elements of the first operand.
func keepsElem(label string, op ir.Op) error {
	return spec.SameElem(label, "the operand and the result", op.Operand(0), op.Result(0))
}

func (op BroadcastOp) infer() (ir.Type, error) {
	t, sizes := op.Input().Tensor(), op.BroadcastSizes()
	if err := spec.AtLeast("", "broadcast_sizes", 0, sizes...); err != nil {
		return nil, err
	}
	return spec.TensorOf(op.Context(), append(spec.SizedAll(sizes), spec.Dims(t)...), t.Elem()), nil
}

func (op BroadcastInDimOp) verify() error {
	return verifyBroadcast(op.Op, op.BroadcastDimensions(), op.Result(0).Tensor().Shape())
}

// verifyBroadcast checks what both forms of broadcast_in_dim share. shape is all that is known of the result's.
func verifyBroadcast(op ir.Op, dims, shape []int64) error {
	t := op.Operand(0).Tensor()
	if err := cmp.Or(
		keepsElem("C1", op),
		spec.Len("C2", "broadcast_dimensions", dims, t.Rank()),
		spec.InRange("C3", "broadcast_dimensions", len(shape), dims...),
		spec.Unique("C4", "broadcast_dimensions", dims),
	); err != nil {
		return err
	}
	for i, d := range dims {
		if size := t.Dim(i); size != 1 && !spec.SizesMatch(size, shape[d]) {
			return spec.Errorf("C5", "dimension %d of the operand has size %d, which is neither 1 nor the %d of the result's dimension %d", i, size, shape[d], d)
		}
	}
	from, _ := quantOf(t)
	to, _ := quantOf(op.Result(0).Tensor())
	if from.PerAxis != to.PerAxis || from.PerAxis && dims[from.Axis] != to.Axis {
		return spec.Errorf("C6", "the result must be quantized along the dimension that the operand's quantized one becomes")
	}
	for i := range to.Scales {
		if k := min(i, len(from.Scales)-1); from.PerAxis && (to.Scales[i] != from.Scales[k] || to.ZeroPoints[i] != from.ZeroPoints[k]) {
			return spec.Errorf("C6", "the result must repeat the operand's scales and zero points")
		}
	}
	return nil
}

func (op ConcatenateOp) infer() (ir.Type, error) {
	inputs := op.Inputs()
	if len(inputs) == 0 {
		return nil, spec.Errorf("C3", "needs at least one input")
	}
	first, along := inputs[0].Tensor(), op.Dimension()
	if err := cmp.Or(spec.SameElem("C1", "the inputs", inputs...), spec.InRange("C4", "dimension", first.Rank(), along)); err != nil {
		return nil, err
	}
	var a spec.Arith
	dims := spec.Dims(first)
	for _, v := range inputs[1:] {
		t := v.Tensor()
		ok := t.Rank() == len(dims)
		for i := 0; ok && i < len(dims); i++ {
			switch d, e := dims[i], spec.DimOf(t, i); {
			case i != int(along):
				dims[i], ok = d.Merge(e)
			case d.Limit() == ir.Dynamic || e.Limit() == ir.Dynamic:
				dims[i] = spec.Sized(ir.Dynamic)
			case d.Size == ir.Dynamic || e.Size == ir.Dynamic:
				dims[i] = spec.Dim{Size: ir.Dynamic, Bound: a.Sum(d.Limit(), e.Limit())}
			default:
				dims[i].Size = a.Sum(d.Size, e.Size)
			}
		}
		if !ok {
			return nil, spec.Errorf("C2", "the inputs may differ only in dimension %d, but there are %s and %s", along, first, t)
		}
	}
	return spec.TensorOf(op.Context(), dims, first.Elem()), a.Err()
}

func (op GetDimensionSizeOp) infer() (ir.Type, error) {
	c := op.Context()
	return c.TensorType(nil, c.IntType(32)), spec.InRange("C1", "dimension", inputRank(op.Op), op.Dimension())
}

func (op IotaOp) verify() error {
	return spec.InRange("C1", "iota_dimension", op.Result(0).Tensor().Rank(), op.IotaDimension())
}

func (op PadOp) infer() (ir.Type, error) {
	return padded(op.Op, op.EdgePaddingLow(), op.EdgePaddingHigh(), op.InteriorPadding())
}

// padded is the result of a pad or a dynamic_pad with the given amounts.
func padded(op ir.Op, low, high, interior []int64) (*ir.TensorType, error) {
	t := op.Operand(0).Tensor()
	if err := cmp.Or(
		spec.SameElem("C1", "the operand and the padding value", op.Operand(0), op.Operand(1)),
		spec.Len("C2", "edge_padding_low", low, t.Rank()),
		spec.Len("C2", "edge_padding_high", high, t.Rank()),
		spec.Len("C2", "interior_padding", interior, t.Rank()),
		spec.AtLeast("C3", "interior_padding", 0, interior...),
	); err != nil {
		return nil, err
	}
	var a spec.Arith
	dims := spec.Dims(t)
	for i, d := range dims {
		dims[i] = d.Map(func(n int64) int64 { return a.Sum(low[i], high[i], a.Dilated(n, interior[i])) })
		if n := dims[i].Limit(); n < 0 && n != ir.Dynamic {
			return nil, spec.Errorf("C4", "the padding leaves dimension %d with the negative size %d", i, n)
		}
	}
	return spec.TensorOf(op.Context(), dims, t.Elem()), a.Err()
}

// verifyReshape checks what both forms of reshape share.
func verifyReshape(op ir.Op) error {
	from, to := op.Operand(0).Tensor(), op.Result(0).Tensor()
	if err := keepsElem("C1", op); err != nil {
		return err
	}
	if !spec.SizesMatch(from.NumElements(), to.NumElements()) {
		return spec.Errorf("C2", "the operand has %d elements, but the result has %d", from.NumElements(), to.NumElements())
	}
	p, _ := quantOf(from)
	q, _ := quantOf(to)
	if p.PerAxis != q.PerAxis {
		return spec.Errorf("C1", "the result must be quantized per axis exactly if the operand is")
	}
	if p.PerAxis && from.Static() && to.Static() &&
		(from.Dim(int(p.Axis)) != to.Dim(int(q.Axis)) || product(from.Shape()[:p.Axis]) != product(to.Shape()[:q.Axis])) {
		return spec.Errorf("C3", "the quantized dimension must keep its size and its place among the elements")
	}
	return nil
}

// product multiplies sizes. It is negative if they are, or if they overflow.
func product(sizes []int64) int64 {
	if slices.Contains(sizes, 0) {
		return 0
	}
	var a spec.Arith
	n := int64(1)
	for _, size := range sizes {
		if n = a.Mul(n, max(size, 0)); n == 0 {
			return -1
		}
	}
	return n
}

func (op ReverseOp) infer() (ir.Type, error) {
	return op.Input().Type(), cmp.Or(
		spec.Unique("C2", "dimensions", op.Dimensions()),
		spec.InRange("C3", "dimensions", inputRank(op.Op), op.Dimensions()...),
	)
}

func (op SliceOp) infer() (ir.Type, error) {
	t, starts, limits, strides := op.Input().Tensor(), op.StartIndices(), op.LimitIndices(), op.Strides()
	if err := cmp.Or(
		spec.Len("C2", "start_indices", starts, t.Rank()),
		spec.Len("C2", "limit_indices", limits, t.Rank()),
		spec.Len("C2", "strides", strides, t.Rank()),
		spec.AtLeast("C3", "start_indices", 0, starts...),
		spec.AtLeast("C4", "strides", 1, strides...),
	); err != nil {
		return nil, err
	}
	var room [8]int64
	shape := room[:0]
	for i, start := range starts {
		switch size := spec.DimOf(t, i).Limit(); {
		case limits[i] < start:
			return nil, spec.Errorf("C3", "the range %d:%d of dimension %d ends before it starts", start, limits[i], i)
		case size != ir.Dynamic && limits[i] > size:
			return nil, spec.Errorf("C3", "the range %d:%d of dimension %d goes past its size, %d", start, limits[i], i, size)
		case limits[i] == start:
			shape = append(shape, 0)
		default:
			shape = append(shape, (limits[i]-start-1)/strides[i]+1)
		}
	}
	return op.Context().TensorType(shape, t.Elem()), nil
}

func (op TransposeOp) infer() (ir.Type, error) {
	t, permutation := op.Input().Tensor(), op.Permutation()
	if err := cmp.Or(
		spec.Len("C2", "permutation", permutation, t.Rank()),
		spec.InRange("C2", "permutation", t.Rank(), permutation...),
		spec.Unique("C2", "permutation", permutation),
	); err != nil {
		return nil, err
	}
	elem := t.Elem()
	if q, _ := quantOf(t); q.PerAxis {
		q.Axis = int64(slices.Index(permutation, q.Axis))
		elem, _ = quant.NewUniform(op.Context(), q) // valid, as only the axis is new
	}
	return spec.TensorOf(op.Context(), spec.Pick(spec.Dims(t), permutation), elem), nil
}

// sameAxis is [spec.Compatible] for types that must also agree on the quantized dimension.
func sameAxis(a, b ir.Type) bool {
	if !spec.Compatible(a, b) {
		return false
	}
	p, _ := quantOf(a.(*ir.TensorType))
	q, _ := quantOf(b.(*ir.TensorType))
	return p.PerAxis == q.PerAxis && p.Axis == q.Axis
}
