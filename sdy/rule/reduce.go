package rule

import (
	"bytes"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/halo"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// This file has the records of reductions along whole dimensions.

func reduceRecords(all records) {
	all.hlo("reduce", Record{
		build: reduce, Combiners: bodyCombiners, lower: lowerReduce, storage: Reduced,
		Flops: func(op ir.Op, shapes [][]int64) float64 {
			return max(product(shapes[0])-product(shapes[len(shapes)-1]), 0) * bodyFlops(op, 0)
		},
		// Localizing counts the initial value once along all partial axes.
		linear: func(op ir.Op, by local.Combiner) linearity {
			return linearity{to: bit(slices.Equal(bodyCombiners(op), []local.Combiner{by})), adds: true}
		},
	})
	all.hlo("batch_norm_inference", Record{build: batchNorm(free()), Flops: perInput(4), storage: Fused})
	all.hlo("batch_norm_training batch_norm_grad", Record{build: batchNorm(whole()), Flops: perInput(8)})
	all.add("chlo", "top_k", topKRecord())
}

func bodyCombiners(op ir.Op) []local.Combiner { return local.BodyCombiners(op.Region(0)) }

func perInput(n float64) func(ir.Op, [][]int64) float64 {
	return func(_ ir.Op, shapes [][]int64) float64 { return n * product(shapes[0]) }
}

func reduce(b *builder) {
	gone, kept := among(stablehlo.ReduceOp{Op: b.op}.Dimensions()...), 0
	for d := range b.rank(0) {
		inputs := b.across(0, b.result, d)
		if gone(d) {
			b.tie(reduced(), inputs...)
			continue
		}
		b.tie(free(), append(inputs, b.across(b.result, len(b.shapes), kept)...)...)
		kept++
	}
}

// batchNorm returns the rule of an op whose vectors run along the feature
// dimension, and whose other dimensions have the given role.
func batchNorm(others role) func(*builder) {
	return func(b *builder) {
		feature := int(ir.AttrOf[*ir.IntAttr](b.op, "feature_index").Value())
		for d := range b.rank(0) {
			var sites []site
			for t := range b.shapes {
				if b.rank(t) == b.rank(0) {
					sites = append(sites, site{t, d})
				} else if d == feature {
					sites = append(sites, site{t, 0})
				}
			}
			b.tie(where(others, func(d int) bool { return d != feature })(d), sites...)
		}
	}
}

// lowerReduce reduces each tile, then the tiles' results in the order of their
// shards, as an argmax needs. The initial values take part again for each shard and
// fill the padding, so the body must ignore what it has met before.
func lowerReduce(j job) *lowering {
	op, n, l := stablehlo.ReduceOp{Op: j.op}, len(j.out), j.in[0]
	dims := op.Dimensions()
	if len(dims) == 0 {
		return nil
	}
	// Tiles are in the order of the elements only if the first reduced dimension alone is split.
	first, kept := int(slices.Min(dims)), 0
	for d := range op.Operand(0).Tensor().Rank() {
		if !slices.Contains(dims, int64(d)) {
			if kept++; !slices.Equal(l.Axes(d), j.out[0].Axes(kept-1)) {
				return nil
			}
		} else if (l.Shards(d) > 1) != (d == first) {
			return nil
		}
	}
	plan, shape := &lowering{method: TwoStages, fill: fillFrom(n)}, j.tile()
	for i := range n {
		t := op.Result(i).Tensor()
		if j.in[i] != l || j.out[i] != j.out[0] || t.Elem() != op.Operand(i).Tensor().Elem() {
			return nil
		}
		plan.transfers = append(plan.transfers, pricing.Along(pricing.AllGather, slices.Concat([]int64{1}, shape), t.Elem(), j.mesh, l.Axes(first)))
	}
	if !absorbsRepeats(op.Body()) {
		return nil
	}
	plan.emit = func(t halo.Tiles, op ir.Op, args []ir.Value) []ir.Value {
		for i, v := range t.Clone(op, args, shape).Results() {
			args[i] = t.AllGather(stablehlo.Reshape(t.B, v, slices.Concat([]int64{1}, shape)), 0, l.Axes(first))
		}
		final := stablehlo.ReduceOp{Op: t.Clone(op, args, shape)}
		final.SetDimensions([]int64{0})
		return final.Results()
	}
	return plan
}

func topKRecord() Record {
	return Record{
		build: topK, lower: lowerTopK,
		retie: func(op ir.Op, t *ties) {
			last := len(t.tensors[0]) - 1
			t.tensors[1][last] = t.fresh(op.Result(0).Tensor().Dim(last), sdy.NeedReplication)
			t.tensors[2][last] = t.tensors[1][last]
		},
		Flops: func(_ ir.Op, shapes [][]int64) float64 {
			return product(shapes[0]) * max(log2(elements(shapes[len(shapes)-1], -1)), 1)
		},
	}
}

func topK(b *builder) {
	if n := b.rank(0) - 1; b.batches(n, 1, 1, 1) {
		b.tie(whole().block(), b.all(n)...)
	}
}

// lowerTopK finds the k largest of each tile, and then of all those. Both stages put
// the first of equal elements first, and the tiles are in order, so ties break as on one device.
func lowerTopK(j job) *lowering {
	if j.sig.Rule == nil || len(j.all) != 3 {
		return nil
	}
	x, last := j.sig.Tensor(0), j.sig.Tensor(0).Rank()-1
	n, shape := halo.LineOf(x, j.in[0], last), j.tile()
	_, ok := j.proveWithout(site{0, last})
	lowest, order := lowestOf(j.op.Context(), x.Elem())
	if !ok || n.Shards == 1 || shape[last] > n.Tile || lowest == nil {
		return nil
	}
	plan := &lowering{method: TwoStages, fill: func(b *ir.Builder, _ []ir.Value, _ int) ir.Value { return stablehlo.Constant(b, lowest) }}
	for t := 1; t <= 2; t++ {
		plan.transfers = append(plan.transfers, pricing.Along(pricing.AllGather, shape, j.sig.Tensor(t).Elem(), j.mesh, n.Axes))
	}
	plan.emit = func(t halo.Tiles, op ir.Op, args []ir.Value) []ir.Value {
		b, own := t.B, t.Clone(op, args, shape).Results()
		offset := stablehlo.Convert(b, t.Offset(n.Axes, n.Tile, 0), own[1].Tensor().Elem())
		values := t.AllGather(own[0], last, n.Axes)
		indices := t.AllGather(stablehlo.Add(b, own[1], local.Splat(b, offset, shape)), last, n.Axes)
		value, index := x.WithShape(nil), own[1].Tensor().WithShape(nil)
		greater := stablehlo.Region(b, []ir.Type{value, value, index, index}, func(b *ir.Builder, args []ir.Value) []ir.Value {
			return []ir.Value{stablehlo.Compare(b, args[0], args[1], stablehlo.GT, order)}
		})
		sorted := stablehlo.Sort(b, []ir.Value{values, indices}, int64(last), true, greater)
		return []ir.Value{t.Cut(sorted[0], last, 0, shape[last], 1), t.Cut(sorted[1], last, 0, shape[last], 1)}
	}
	return plan
}

// lowestOf returns the order in which top_k ranks an element type, and the scalar that comes last in it, or nil.
func lowestOf(c *ir.Context, elem ir.Type) (*ir.DenseAttr, stablehlo.ComparisonType) {
	scalar := c.TensorType(nil, elem)
	switch elem := elem.(type) {
	case *ir.IntType:
		lowest, _ := local.Max.Identity(c, scalar)
		return lowest, stablehlo.CompareDefault
	case *ir.FloatType:
		if elem.Width()%16 == 0 { // all ones is the NaN below all others
			lowest, _ := c.DenseAttr(scalar, bytes.Repeat([]byte{0xFF}, elem.Width()/8))
			return lowest, stablehlo.CompareTotalOrder
		}
	}
	return nil, stablehlo.CompareDefault
}
