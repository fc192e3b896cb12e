package stablehlo

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// features checks a batch normalization, and returns the type of a vector with an entry for each feature.
// labels name the rule for the length of each of the vectors.
func features(op ir.Op, index int64, vectors []ir.Value, labels ...string) (*ir.TensorType, error) {
	t := op.Operand(0).Tensor()
	if err := cmp.Or(spec.InRange("C1", "feature_index", t.Rank(), index), spec.SameElem("C2", "the operands", op.Operands()...)); err != nil {
		return nil, err
	}
	want := spec.TensorOf(op.Context(), []spec.Dim{spec.DimOf(t, int(index))}, t.Elem())
	for i, v := range vectors {
		if !spec.ShapesMatch(v.Tensor(), want) {
			return nil, spec.Errorf(labels[i], "%s must have an entry for each feature, as %s does, but is %s", op.Def().Operands[i+1].Name, want, v.Type())
		}
	}
	return want, nil
}

func (op BatchNormGradOp) infer() ([]ir.Type, error) {
	_, errGrad := spec.SameShape("C3", "the operand and grad_output", op.Input(), op.GradOutput())
	vector, err := features(op.Op, op.FeatureIndex(), op.Operands()[1:4], "C5", "C4", "C4")
	return []ir.Type{op.Input().Type(), vector, vector}, cmp.Or(errGrad, err)
}

func (op BatchNormInferenceOp) infer() (ir.Type, error) {
	_, err := features(op.Op, op.FeatureIndex(), op.Operands()[1:], "C3", "C4", "C5", "C6")
	return op.Input().Type(), err
}

func (op BatchNormTrainingOp) infer() ([]ir.Type, error) {
	vector, err := features(op.Op, op.FeatureIndex(), op.Operands()[1:], "C3", "C4")
	return []ir.Type{op.Input().Type(), vector, vector}, err
}

// squareMatrices demands a batch of square matrices, by the rules that have the two labels.
func squareMatrices(labelRank, labelSquare string, t *ir.TensorType) error {
	if n := t.Rank(); n < 2 {
		return spec.Errorf(labelRank, "a must have rank 2 or more, but is %s", t)
	} else if !spec.SizesMatch(t.Dim(n-2), t.Dim(n-1)) {
		return spec.Errorf(labelSquare, "the last two dimensions of a must have one size, but it is %s", t)
	}
	return nil
}

func (op CholeskyOp) infer() (ir.Type, error) {
	return op.A().Type(), squareMatrices("C2", "C3", op.A().Tensor())
}

func (op TriangularSolveOp) infer() (ir.Type, error) {
	a, b := op.A().Tensor(), op.B().Tensor()
	if err := cmp.Or(
		spec.SameElem("C1", "a and b", op.A(), op.B()),
		squareMatrices("C2", "C3", a),
		spec.Require("C2", a.Rank() == b.Rank(), "a and b must have one rank"),
		spec.Require("I6", op.TransposeA() != TransposeInvalid, "transpose_a must be NO_TRANSPOSE, TRANSPOSE or ADJOINT"),
	); err != nil {
		return nil, err
	}
	last := int64(a.Rank()) - 1
	batch, shared := spec.Others(a.Rank()-2), last
	if op.LeftSide() {
		shared--
	}
	return b, cmp.Or(spec.Paired("C3", "batching", a, batch, b, batch), spec.Paired("C3", "contracting", a, []int64{last - 1, last}, b, []int64{shared, shared}))
}

// atMostTwoPrecisions allows a shorter list too, whose missing entries mean DEFAULT.
func atMostTwoPrecisions(label string, precisions []Precision) error {
	return spec.Require(label, len(precisions) <= 2, "precision_config must have at most one entry for each of the two operands")
}

func (op DotOp) infer() (ir.Type, error) {
	lhs, rhs := op.Lhs().Tensor(), op.Rhs().Tensor()
	if min(lhs.Rank(), rhs.Rank()) < 1 || max(lhs.Rank(), rhs.Rank()) > 2 {
		return nil, spec.Errorf("", "the operands must be vectors or matrices, not %s and %s", lhs, rhs)
	}
	t, err := dotted(op.Op, op.DotDimensionNumbers())
	return t, cmp.Or(err, atMostTwoPrecisions("", op.PrecisionConfig()))
}

func (op DotGeneralOp) infer() (ir.Type, error) {
	precisions, algorithm := op.PrecisionConfig(), op.Algorithm()
	t, err := dotted(op.Op, op.DotDimensionNumbers())
	if err := cmp.Or(err, atMostTwoPrecisions("C11", precisions)); err != nil || algorithm == (DotAlgorithm{}) {
		return t, err
	}
	raised := slices.ContainsFunc(precisions, func(p Precision) bool { return p != PrecisionDefault })
	return t, cmp.Or(spec.Require("C21", !raised, "with an algorithm, each precision must be DEFAULT"), algorithm.verify())
}

func dotted(op ir.Op, d DotDims) (ir.Type, error) {
	lhs := op.Operand(0).Tensor()
	dims, err := spec.Dot(
		spec.DotSide{Type: lhs, Batching: d.LhsBatching, Contracting: d.LhsContracting},
		spec.DotSide{Type: op.Operand(1).Tensor(), Batching: d.RhsBatching, Contracting: d.RhsContracting}, nil)
	return spec.TensorOf(op.Context(), dims, lhs.Elem()), err
}

func (op DotGeneralOp) verify() error {
	if err := verifyQuantizedProduct(op.Op, productLabels{all: "C14", storage: "C17", expressed: "C18", perTensor: "C19", hybrid: "C20"}); err != nil {
		return err
	}
	q, _ := quantOf(op.Rhs().Tensor())
	return cmp.Or(
		spec.Require("C15", !slices.ContainsFunc(q.ZeroPoints, func(z int64) bool { return z != 0 }), "the zero points of rhs must be 0"),
		spec.Require("C16", !q.PerAxis || !slices.Contains(op.DotDimensionNumbers().RhsContracting, q.Axis), "rhs cannot be quantized along a contracting dimension"),
	)
}

// productLabels names each rule for quantized factors, which dots and convolutions number differently.
type productLabels struct{ all, storage, expressed, perTensor, hybrid string }

func verifyQuantizedProduct(op ir.Op, l productLabels) error {
	lhsType, resultType := op.Operand(0).Tensor(), op.Result(0).Tensor()
	lhs, okLhs := quantOf(lhsType)
	rhs, okRhs := quantOf(op.Operand(1).Tensor())
	result, okResult := quantOf(resultType)
	switch {
	case okLhs != okResult || okLhs && !okRhs:
		return spec.Errorf(l.all, "either lhs, rhs and the result are all quantized, or only rhs is, or none")
	case okLhs:
		return cmp.Or(
			spec.Require(l.storage, lhs.Storage == rhs.Storage, "lhs and rhs must have one storage type"),
			spec.Require(l.expressed, lhs.Expressed == rhs.Expressed && lhs.Expressed == result.Expressed, "lhs, rhs and the result must have one expressed type"),
			spec.Require(l.perTensor, rhs.PerAxis || !result.PerAxis, "the result can be quantized per axis only if rhs is"),
		)
	}
	return spec.Require(l.hybrid, !okRhs || lhsType.Elem() == rhs.Expressed && resultType.Elem() == rhs.Expressed,
		"lhs and the result must have the element type that rhs expresses")
}

func (op FftOp) infer() (ir.Type, error) {
	t, kind, lengths := op.Input().Tensor(), op.FftType(), op.FftLength()
	elem := realOf(t).Elem()
	if kind != IRFFT {
		elem = op.Context().ComplexType(elem)
	}
	if err := cmp.Or(
		spec.Require("C3", 1 <= len(lengths) && len(lengths) <= 3, "fft_length must have 1, 2 or 3 entries"),
		spec.Require("C1", len(lengths) <= t.Rank(), "fft_length cannot have more entries than the operand has dimensions"),
		spec.AtLeast("C4", "fft_length", 0, lengths...),
		spec.Require("C2", is[*ir.ComplexType](t.Elem()) == (kind != RFFT) && spec.ClassOf(elem) != 0,
			"an RFFT takes f32 or f64 elements, and the other transforms take complex ones"),
	); err != nil || kind == FFT || kind == IFFT {
		return t, err
	}
	// The spectrum of real values is symmetric, so only half of its last dimension is kept.
	from, to := lengths, slices.Clone(lengths)
	if last := &to[len(to)-1]; *last > 0 {
		*last = *last/2 + 1
	}
	if kind == IRFFT {
		from, to = to, from
	}
	batch := t.Rank() - len(lengths)
	if !slices.EqualFunc(t.Shape()[batch:], from, spec.SizesMatch) {
		return nil, spec.Errorf("C4", "with fft_length %s, the operand's shape must end in %s, but it is %s", spec.List(lengths), spec.List(from), t)
	}
	dims := spec.Dims(t)
	dims[len(dims)-1] = spec.Sized(to[len(to)-1])
	return spec.TensorOf(op.Context(), dims, elem), nil
}
