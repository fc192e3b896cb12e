package spec

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A DotSide is an operand of a dot product, with the roles of its dimensions.
type DotSide struct {
	Type                  *ir.TensorType
	Batching, Contracting []int64
}

// Dot checks the dimension numbers of dot_general, and returns the dimensions
// of its result. Those of rhs in dropped, which must be in range, are left out.
func Dot(lhs, rhs DotSide, dropped []int64) ([]Dim, error) {
	if err := cmp.Or(
		Len("C1", "rhs_batching_dimensions", rhs.Batching, len(lhs.Batching)),
		Len("C2", "rhs_contracting_dimensions", rhs.Contracting, len(lhs.Contracting)),
		Unique("C3", "the batching and contracting dimensions of lhs", lhs.Batching, lhs.Contracting),
		Unique("C4", "the batching and contracting dimensions of rhs", rhs.Batching, rhs.Contracting),
		InRange("C5", "lhs_batching_dimensions", lhs.Type.Rank(), lhs.Batching...),
		InRange("C6", "lhs_contracting_dimensions", lhs.Type.Rank(), lhs.Contracting...),
		InRange("C7", "rhs_batching_dimensions", rhs.Type.Rank(), rhs.Batching...),
		InRange("C8", "rhs_contracting_dimensions", rhs.Type.Rank(), rhs.Contracting...),
	); err != nil {
		return nil, err
	}
	if err := cmp.Or(
		Paired("C9", "batching", lhs.Type, lhs.Batching, rhs.Type, rhs.Batching),
		Paired("C10", "contracting", lhs.Type, lhs.Contracting, rhs.Type, rhs.Contracting),
	); err != nil {
		return nil, err
	}
	dims := make([]Dim, 0, lhs.Type.Rank()+rhs.Type.Rank())
	for i, d := range lhs.Batching {
		merged, _ := DimOf(lhs.Type, int(d)).Merge(DimOf(rhs.Type, int(rhs.Batching[i])))
		dims = append(dims, merged)
	}
	return rhs.appendFree(lhs.appendFree(dims, nil), dropped), nil
}

func (s DotSide) appendFree(dims []Dim, dropped []int64) []Dim {
	for d := range int64(s.Type.Rank()) {
		if !slices.Contains(s.Batching, d) && !slices.Contains(s.Contracting, d) && !slices.Contains(dropped, d) {
			dims = append(dims, DimOf(s.Type, int(d)))
		}
	}
	return dims
}

// Paired demands that dimensions of a and b, which are in range, have matching sizes in pairs.
func Paired(label, role string, a *ir.TensorType, aDims []int64, b *ir.TensorType, bDims []int64) error {
	for i, d := range aDims {
		if _, ok := DimOf(a, int(d)).Merge(DimOf(b, int(bDims[i]))); !ok {
			return Errorf(label, "%s dimension %d of %s and its partner, dimension %d of %s, differ in size", role, d, a, bDims[i], b)
		}
	}
	return nil
}
