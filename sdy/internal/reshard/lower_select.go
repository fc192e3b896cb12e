package reshard

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// A select_and_scatter must never select padding, and no value of the operand can
// promise to lose whatever the body is. So each shard runs the op itself, with the
// true padding, on all windows that touch its tile, and keeps what lands there.
// Ties and the order of the sums are then as on one device. Padding is an attribute,
// so shards that differ in it take different branches of a case.

// A reach is what one shard computes along a dimension.
type reach struct {
	// elements and windows are the parts of the fetched operand and source that it uses.
	elements, windows span
	padding           [2]int64
	// offset is where elements starts in the shard's tile.
	offset int64
}

// reaches are those of all shards of a dimension.
type reaches struct {
	operand, source *halo
	distinct        []reach
	byShard         []int64 // into distinct
}

// maxBranches bounds the copies of the op.
const maxBranches = 100

func newReaches(op stablehlo.SelectAndScatterOp, l *layout, dim int) *reaches {
	size, count, shards := op.Input().Tensor().Dim(dim), op.Source().Tensor().Dim(dim), l.shards(dim)
	width, stride, low, tile := op.WindowDimensions()[dim], op.WindowStrides()[dim], op.Padding()[dim][0], ceilDiv(size, shards)
	r := &reaches{byShard: make([]int64, shards)}
	// firstWindow may be negative: starts that are linear in the shard keep the exchange simple.
	firstWindow := func(s int64) int64 { return ceilDiv(s*tile+low-width+1, stride) }
	windows, elements := make([]span, shards), make([]span, shards)
	var before, after, most int64
	for s := range shards {
		own := span{s * tile, min((s+1)*tile, size)}
		if w := (span{firstWindow(s), floorDiv(own.end-1+low, stride) + 1}).clip(span{0, count}); own.length() > 0 && w.length() > 0 {
			windows[s], elements[s] = w, span{w.start*stride - low, (w.end-1)*stride - low + width}
			real := elements[s].clip(span{0, size})
			before, after, most = max(before, own.start-real.start), max(after, real.end-(s+1)*tile), max(most, w.end-firstWindow(s))
		}
	}
	for s := range shards {
		var at reach
		if all := elements[s]; windows[s].length() > 0 {
			real := all.clip(span{0, size})
			at = reach{real.shift(before - s*tile), windows[s].shift(-firstWindow(s)), [2]int64{real.start - all.start, all.end - real.end}, real.start - s*tile}
		}
		if !slices.Contains(r.distinct, at) {
			if r.distinct = append(r.distinct, at); len(r.distinct) > maxBranches {
				return nil
			}
		}
		r.byShard[s] = int64(slices.Index(r.distinct, at))
	}
	r.operand = &halo{dim: dim, axes: l.axes(dim), exchange: lineOf(op.Input().Tensor(), l, dim).exchange(before+tile+after, maxRounds,
		func(s int64) (int64, span) { return s*tile - before, elements[s] })}
	r.source = &halo{dim: dim, axes: l.axes(dim), exchange: lineOf(op.Source().Tensor(), l, dim).exchange(max(most, 1), maxRounds,
		func(s int64) (int64, span) { return firstWindow(s), windows[s] })}
	if r.operand.exchange == nil || r.source.exchange == nil {
		return nil
	}
	return r
}

func lowerSelectAndScatter(j job) *lowering {
	if !j.alike(2) {
		return nil
	}
	op, l, shape := stablehlo.SelectAndScatterOp{Op: j.op}, j.in[0], j.tile()
	var all []*reaches
	var operand, source halos
	branches := 1
	for d := range shape {
		if l.shards(d) == 1 {
			continue
		}
		r := newReaches(op, l, d)
		if r == nil || branches*len(r.distinct) > maxBranches {
			return nil
		}
		all, operand, source, branches = append(all, r), append(operand, r.operand), append(source, r.source), branches*len(r.distinct)
	}
	return &lowering{
		bytes: operand.bytes(op.Input().Tensor(), l) + source.bytes(op.Source().Tensor(), l),
		emit: func(t tiles, op ir.Op, args []ir.Value) []ir.Value {
			args[0], args[1] = operand.fetch(t, args[0], ir.Value{}), source.fetch(t, args[1], ir.Value{})
			if branches == 1 {
				return []ir.Value{scatterOwn(t, op, args, all, 0, shape)}
			}
			index, weight := local.Int(t.b, 0), int64(1)
			for _, r := range all {
				index = stablehlo.Add(t.b, index, stablehlo.Mul(t.b, t.perShard(r.operand.axes, r.byShard), local.Int(t.b, weight)))
				weight *= int64(len(r.distinct))
			}
			regions := make([]ir.Region, branches)
			for i := range regions {
				regions[i] = stablehlo.Region(t.b, nil, func(b *ir.Builder, _ []ir.Value) []ir.Value {
					return []ir.Value{scatterOwn(tiles{b: b, outside: t.outside}, op, args, all, i, shape)}
				})
			}
			return stablehlo.Case(t.b, stablehlo.Convert(t.b, index, t.b.Context().IntType(32)), regions...)
		},
	}
}

// scatterOwn builds one branch, whose number has a digit for each split dimension.
func scatterOwn(t tiles, op ir.Op, args []ir.Value, all []*reaches, branch int, shape []int64) ir.Value {
	operand, source := args[0], args[1]
	init := args[2]
	if elem := op.Result(0).Tensor().Elem(); elem != init.Tensor().Elem() {
		init = stablehlo.Convert(t.b, init, elem)
	}
	padding, chosen := slices.Clone(stablehlo.SelectAndScatterOp{Op: op}.Padding()), make([]reach, len(all))
	for i, r := range all {
		if chosen[i], branch = r.distinct[branch%len(r.distinct)], branch/len(r.distinct); chosen[i].windows.length() == 0 {
			return local.Splat(t.b, init, shape)
		}
	}
	for i, at := range chosen {
		d := all[i].operand.dim
		operand, source = t.slice(operand, d, at.elements.start, at.elements.end, 1), t.slice(source, d, at.windows.start, at.windows.end, 1)
		padding[d] = at.padding
	}
	copied := stablehlo.SelectAndScatterOp{Op: t.clone(op, []ir.Value{operand, source, args[2]}, shapeOf(operand))}
	copied.SetPadding(padding)
	result := copied.Result(0)
	for i, at := range chosen {
		d := all[i].operand.dim
		result = t.pad(result, init, d, at.offset, shape[d]-at.offset-at.elements.length(), 0)
	}
	return result
}
