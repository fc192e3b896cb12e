package stablehlo

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// knownInts lists the elements of an integer operand if a constant defines it, and is nil otherwise.
func knownInts(v ir.Value) []int64 {
	dense := ConstantValue(v)
	if dense == nil || dense.Type() != v.Tensor() || dense.Type().NumElements() > maxTable {
		return nil
	}
	return dense.Ints()
}

// hasEntries demands that a vector has an entry for each dimension.
func hasEntries(label, name string, vector ir.Value, rank int) error {
	if n := vector.Tensor().Dim(0); n != int64(rank) {
		return spec.Errorf(label, "%s must have an entry for each of %d dimensions, but has %d", name, rank, n)
	}
	return nil
}

// resultShape checks the operand that gives an op's result its shape, and returns all that is known of that.
func resultShape(label, name string, op ir.Op, operand ir.Value) ([]int64, error) {
	t := op.Result(0).Tensor()
	if err := hasEntries(label, name, operand, t.Rank()); err != nil {
		return nil, err
	}
	shape := knownInts(operand)
	if shape == nil {
		return t.Shape(), nil
	}
	if spec.AtLeast(label, name, 0, shape...) != nil || !spec.HasDims(t, spec.SizedAll(shape)) {
		return nil, spec.Errorf(label, "%s is %s, which cannot be the shape of %s", name, spec.List(shape), t)
	}
	return shape, nil
}

func (op DynamicBroadcastInDimOp) verify() error {
	shape, err := resultShape("C7", "output_dimensions", op.Op, op.OutputDimensions())
	if err != nil {
		return err
	}
	expanding, others := op.KnownExpandingDimensions(), op.KnownNonexpandingDimensions()
	return cmp.Or(
		verifyBroadcast(op.Op, op.BroadcastDimensions(), shape),
		spec.Unique("C8", "the known expanding and nonexpanding dimensions", expanding, others),
		spec.InRange("C9", "known_expanding_dimensions", inputRank(op.Op), expanding...),
		spec.InRange("C10", "known_nonexpanding_dimensions", inputRank(op.Op), others...),
	)
}

func (op DynamicIotaOp) verify() error {
	_, err := resultShape("C2", "output_shape", op.Op, op.OutputShape())
	return cmp.Or(IotaOp(op).verify(), err)
}

func (op DynamicPadOp) verify() error {
	rank, result := inputRank(op.Op), op.Result(0).Tensor()
	if err := cmp.Or(
		spec.SameElem("C1", "the operand, the padding value and the result", op.Input(), op.PaddingValue(), op.Result(0)),
		hasEntries("C2", "edge_padding_low", op.EdgePaddingLow(), rank),
		hasEntries("C2", "edge_padding_high", op.EdgePaddingHigh(), rank),
		hasEntries("C2", "interior_padding", op.InteriorPadding(), rank),
		spec.Require("C4", result.Rank() == rank, "the result must have the rank of the operand"),
	); err != nil {
		return err
	}
	low, high, interior := knownInts(op.EdgePaddingLow()), knownInts(op.EdgePaddingHigh()), knownInts(op.InteriorPadding())
	if low == nil || high == nil || interior == nil {
		return spec.AtLeast("C3", "interior_padding", 0, interior...)
	}
	t, err := padded(op.Op, low, high, interior)
	if err == nil && !spec.ShapesMatch(t, result) {
		return spec.Errorf("C4", "the padding gives %s, but the result is %s", t, result)
	}
	return err
}

func (op DynamicReshapeOp) verify() error {
	shape, err := resultShape("C4", "output_shape", op.Op, op.OutputShape())
	if err := cmp.Or(verifyReshape(op.Op), err); err != nil {
		return err
	}
	if n := op.Input().Tensor().NumElements(); !slices.Contains(shape, ir.Dynamic) && !spec.SizesMatch(n, product(shape)) {
		return spec.Errorf("C2", "the operand's %d elements do not fill the shape %s", n, spec.List(shape))
	}
	return nil
}

func (op RealDynamicSliceOp) verify() error {
	rank := inputRank(op.Op)
	return cmp.Or(
		hasEntries("", "start_indices", op.StartIndices(), rank),
		hasEntries("", "limit_indices", op.LimitIndices(), rank),
		hasEntries("", "strides", op.Strides(), rank),
		spec.SameElem("", "the starts, limits and strides", op.StartIndices(), op.LimitIndices(), op.Strides()),
		keepsElem("", op.Op),
	)
}

// infer makes the dimension dynamic within its old size, or static again if it is set to its bound.
func (op SetDimensionSizeOp) infer() (ir.Type, error) {
	t, d := op.Input().Tensor(), op.Dimension()
	if err := spec.InRange("", "dimension", t.Rank(), d); err != nil {
		return nil, err
	}
	dims := spec.Dims(t)
	limit := dims[d].Limit()
	dims[d] = spec.Dim{Size: ir.Dynamic, Bound: limit}
	if size := knownInts(op.Size()); size != nil && size[0] == limit {
		dims[d] = spec.Sized(limit)
	}
	return spec.TensorOf(op.Context(), dims, t.Elem()), nil
}
