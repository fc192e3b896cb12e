package randprog

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
	hlo "github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/chlo"
)

func topK(p *Program, x ir.Value) []ir.Value {
	t := x.Tensor()
	// Rounding could reorder floats that other ops made.
	if t.Rank() == 0 || t.NumElements() == 0 || isComplex(t.Elem()) || ir.IsBool(t.Elem()) || !isInt(t.Elem()) && x.Def().Valid() {
		return nil
	}
	n := t.Dim(t.Rank() - 1)
	return chlo.TopK(p.B, x, Pick(p, 1, min(2, n), p.Between(1, n)))
}

// raggedDot cuts the rows of x into groups: each has a matrix of its own or, as in the gradient of those, is summed.
func raggedDot(p *Program, x ir.Value) []ir.Value {
	t := x.Tensor()
	if t.Rank() != 2 || t.NumElements() == 0 || ir.IsBool(t.Elem()) {
		return nil
	}
	groups, columns := p.Between(1, 3), Pick[int64](p, 2, 4, 3)
	sizes := p.index([]int64{groups}, p.c.IntType(32))
	p.Ranges[sizes.Index()] = spmd.Range{High: float64(t.Dim(0)/groups + 1)}
	if p.Chance(2) {
		dims := chlo.RaggedDotDims{DotDims: hlo.DotDims{LhsContracting: []int64{0}, RhsContracting: []int64{0}}, LhsRagged: []int64{0}}
		return one(chlo.RaggedDot(p.B, t.WithShape([]int64{groups, t.Dim(1), columns}), x, p.Arg([]int64{t.Dim(0), columns}, t.Elem()), sizes, dims))
	}
	dims := chlo.RaggedDotDims{DotDims: hlo.DotDims{LhsContracting: []int64{1}, RhsContracting: []int64{1}}, LhsRagged: []int64{0}, RhsGroup: []int64{0}}
	return one(chlo.RaggedDot(p.B, t.WithShape([]int64{t.Dim(0), columns}), x, p.Arg([]int64{groups, t.Dim(1), columns}, t.Elem()), sizes, dims))
}
