package chlo

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/prop"
	"github.com/shardwright/shardwright/stablehlo/internal/spec"
)

// inferBroadcast infers the result of a binary op, whose element type follows from that of the operands.
func inferBroadcast(resultElem func(*ir.Context, ir.Type) ir.Type) func(ir.Op) ([]ir.Type, error) {
	return func(op ir.Op) ([]ir.Type, error) {
		c, lhs := op.Context(), op.Operand(0).Tensor()
		t, err := broadcast(c, lhs, op.Operand(1).Tensor(), prop.Ints(op.Props().Get("broadcast_dimensions")))
		if err := cmp.Or(spec.SameElem("", "the operands", op.Operands()...), err); err != nil {
			return nil, err
		}
		return []ir.Type{t.WithElem(resultElem(c, lhs.Elem()))}, nil
	}
}

func inferSelect(op ir.Op) ([]ir.Type, error) {
	c, onTrue, onFalse := op.Context(), op.Operand(1), op.Operand(2)
	t, err := broadcast(c, onTrue.Tensor(), onFalse.Tensor(), nil)
	if err == nil {
		t, err = broadcast(c, t, op.Operand(0).Tensor(), nil)
	}
	if err := cmp.Or(spec.SameElem("", "on_true and on_false", onTrue, onFalse), err); err != nil {
		return nil, err
	}
	return []ir.Type{t.WithElem(onTrue.Tensor().Elem())}, nil
}

// broadcast returns a tensor of the shape that a and b both stretch to. placed
// says where the dimensions of the one of lower rank go; by default, last.
func broadcast(c *ir.Context, a, b *ir.TensorType, placed []int64) (*ir.TensorType, error) {
	if !b.Ranked() || a.Ranked() && a.Rank() < b.Rank() {
		a, b = b, a
	}
	if !a.Ranked() || a == b {
		return a, nil
	}
	if len(placed) == 0 || a.Rank() == b.Rank() {
		placed = spec.Others(a.Rank())[a.Rank()-b.Rank():]
	}
	if err := cmp.Or(
		spec.Len("", "broadcast_dimensions", placed, b.Rank()),
		spec.InRange("", "broadcast_dimensions", a.Rank(), placed...),
		spec.Unique("", "broadcast_dimensions", placed),
	); err != nil {
		return nil, err
	}
	shape := slices.Clone(a.Shape())
	for i, d := range placed {
		switch size := b.Dim(i); {
		case size == 1:
		case shape[d] == 1 || shape[d] == ir.Dynamic:
			shape[d] = size
		case !spec.SizesMatch(shape[d], size):
			return nil, spec.Errorf("", "%s and %s cannot be broadcast to one shape: sizes %d and %d meet", a, b, shape[d], size)
		}
	}
	return c.TensorType(shape, a.Elem()), nil
}

func inferConstantLike(op ir.Op) ([]ir.Type, error) {
	var elem ir.Type
	switch value := op.Props().Get("value").(type) {
	case *ir.IntAttr:
		elem = value.Type()
	case *ir.FloatAttr:
		elem = value.Type()
	case *ir.BoolAttr:
		elem = op.Context().IntType(1)
	default:
		return nil, spec.Errorf("", "value must be an integer, a float or a boolean, not %.200s", value)
	}
	return []ir.Type{op.Operand(0).Tensor().WithElem(elem)}, nil
}

func inferTopK(op ir.Op) ([]ir.Type, error) {
	t, k := op.Operand(0).Tensor(), prop.Value[int64](op.Props().Get("k"))
	if err := spec.AtLeast("", "k", 0, k); err != nil {
		return nil, err
	}
	if t.Ranked() {
		dims, last := spec.Dims(t), t.Rank()-1
		if last < 0 || dims[last].Limit() != ir.Dynamic && dims[last].Limit() < k {
			return nil, spec.Errorf("", "the operand needs a last dimension of at least k = %d elements, but is %s", k, t)
		}
		dims[last] = spec.Sized(k)
		t = spec.TensorOf(op.Context(), dims, t.Elem())
	}
	return []ir.Type{t, t.WithElem(op.Context().IntType(32))}, nil
}

func inferRaggedDot(op ir.Op) ([]ir.Type, error) {
	lhs, rhs, sizes := op.Operand(0).Tensor(), op.Operand(1).Tensor(), op.Operand(2).Tensor()
	d := prop.Value[RaggedDotDims](op.Props().Get("ragged_dot_dimension_numbers"))
	if err := cmp.Or(
		spec.Len("", "lhs_ragged_dimensions", d.LhsRagged, 1),
		spec.InRange("", "lhs_ragged_dimensions", lhs.Rank(), d.LhsRagged...),
		spec.InRange("", "rhs_group_dimensions", rhs.Rank(), d.RhsGroup...),
		spec.Unique("", "the group, batching and contracting dimensions of rhs", d.RhsGroup, d.RhsBatching, d.RhsContracting),
		spec.Require("", sizes.Rank() > 0, "group_sizes must have rank 1 or more"),
		spec.Require("", len(prop.List(op.Props().Get("precision_config"), ir.Attr.String)) <= 2, "precision_config must have at most two entries"),
	); err != nil {
		return nil, err
	}
	dims, err := spec.Dot(
		spec.DotSide{Type: lhs, Batching: d.LhsBatching, Contracting: d.LhsContracting},
		spec.DotSide{Type: rhs, Batching: d.RhsBatching, Contracting: d.RhsContracting}, d.RhsGroup)
	if err != nil {
		return nil, err
	}
	// peers are the batching dimensions and then those of the ragged one's role. Each before it may have groups of its own.
	ragged, groups := d.LhsRagged[0], spec.DimOf(sizes, sizes.Rank()-1)
	peers, groupDims := d.LhsBatching, 0
	switch {
	case slices.Contains(d.LhsContracting, ragged):
		peers, dims = slices.Concat(peers, d.LhsContracting), slices.Insert(dims, 0, groups)
	case !slices.Contains(d.LhsBatching, ragged):
		peers, groupDims = slices.Concat(peers, spec.Others(lhs.Rank(), d.LhsBatching, d.LhsContracting)), 1
	}
	if len(d.RhsGroup) != groupDims {
		return nil, spec.Errorf("", "rhs must have one group dimension if the ragged one is neither batching nor contracting, and none otherwise")
	} else if groupDims == 1 && !spec.SizesMatch(rhs.Dim(int(d.RhsGroup[0])), groups.Size) {
		return nil, spec.Errorf("", "rhs has %d groups, but group_sizes has %d", rhs.Dim(int(d.RhsGroup[0])), groups.Size)
	}
	want := append(spec.Pick(spec.Dims(lhs), peers[:slices.Index(peers, ragged)]), groups)
	if sizes.Rank() > 1 && !spec.HasDims(sizes, want) {
		return nil, spec.Errorf("", "group_sizes must be a vector or %s, not %s", spec.TensorOf(op.Context(), want, sizes.Elem()), sizes)
	}
	return []ir.Type{spec.TensorOf(op.Context(), dims, lhs.Elem())}, nil
}
