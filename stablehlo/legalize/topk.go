package legalize

import (
	"fmt"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// topK sorts stably, so that of equal elements the earlier comes first.
func topK(b *ir.Builder, op ir.Op) ([]ir.Value, ir.Op, error) {
	c, input := b.Context(), op.Operand(0)
	t, last := input.Tensor(), input.Tensor().Rank()-1
	if t.Dim(last) > math.MaxInt32+1 {
		return nil, ir.Op{}, fmt.Errorf("indices of type i32 cannot count %d elements", t.Dim(last))
	}
	order := stablehlo.CompareDefault
	if _, ok := t.Elem().(*ir.FloatType); ok {
		order = stablehlo.CompareTotalOrder
	}
	element, index := c.TensorType(nil, t.Elem()), c.TensorType(nil, c.IntType(32))
	descending := stablehlo.Region(b, []ir.Type{element, element, index, index}, func(b *ir.Builder, args []ir.Value) []ir.Value {
		return []ir.Value{stablehlo.Compare(b, args[0], args[1], stablehlo.GT, order)}
	})
	rows := shardingAs(op.Result(0), append(upTo[int](last), unsplit))
	indices := shard(stablehlo.Iota(b, t.WithElem(index.Elem()), int64(last)), rows)
	sorted := stablehlo.Sort(b, []ir.Value{input, indices}, int64(last), true, descending)
	if b.Err() != nil {
		return nil, ir.Op{}, nil
	}
	shardings(input).Set(sorted[0].Def(), rows, rows)
	results := make([]ir.Value, len(sorted))
	for i, v := range sorted {
		first := stablehlo.Slice(b, v, make([]int64, t.Rank()), op.Result(i).Tensor().Shape(), slices.Repeat([]int64{1}, t.Rank()))
		results[i] = shard(first, shardingOf(op.Result(i)))
	}
	return results, sorted[0].Def(), nil
}
