package effect

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/emit"
)

// TileCallbacks puts each partitioned callback in a manual computation, so that every device
// calls it with the tiles that propagation has given it. A call that inspects a sharding gets
// a record of that.
func (e *Effects) TileCallbacks() {
	if e.tiled {
		takeMarks(e.m, tilesAttr, runOnTiles)
	}
	if e.inspects {
		takeMarks(e.m, inspectsAttr, func(op ir.Op, _ *sdy.Sharding) { emit.RecordInspected(op) })
	}
}

func runOnTiles(op ir.Op, mark *sdy.Sharding) {
	c, operands := op.Context(), op.Operands()
	ref, mesh, free := freeAxes(op, mark)
	body := op.Module().NewRegion()
	block := body.AddBlock(nil)
	var in, out []*sdy.Sharding
	for i, v := range operands {
		spec, s := sdy.Whole(c, ref, v.Type()).Spec(), sdy.ShardingOf(v)
		if t := v.Tensor(); t != nil && t.Static() && s.Mesh(op) == mesh {
			for d := range spec.Dims { // the host must not see padding
				spec.Dims[d].Axes = mesh.DividingPrefix(s.Axes(d), t.Dim(d))
			}
		}
		in = append(in, sdy.NewSharding(c, spec))
		op.SetOperand(i, block.AddArg(in[i].LocalType(c, mesh, v.Type()), v.Loc()))
	}
	for _, t := range op.ResultTypes() {
		out = append(out, sdy.Whole(c, ref, t))
	}
	op.SetAttr(sdy.ShardingAttr, nil)
	manual := sdy.ManualComputation(ir.NewBuilder(ir.Before(op), op.Loc()), operands, op.ResultTypes(), in, out, free, body)
	for i, v := range op.Results() {
		v.ReplaceUses(manual.Result(i))
	}
	op.MoveTo(ir.AtEnd(block))
	sdy.Return(ir.NewBuilder(ir.AtEnd(block), op.Loc()), op.Results()...)
}

// freeAxes returns the axes of a mark or, if op's values are split on another mesh, all of that
// one's. That can only be so outside manual computations.
func freeAxes(op ir.Op, mark *sdy.Sharding) (sdy.MeshRef, *sdy.Mesh, []sdy.Axis) {
	for _, v := range append(op.Operands(), op.Results()...) {
		if s := sdy.ShardingOf(v); !s.IsReplicated() {
			if mesh := s.Mesh(op); mesh != mark.Mesh(op) {
				return s.MeshRef(), mesh, mesh.Complement(nil)
			}
			break
		}
	}
	return mark.MeshRef(), mark.Mesh(op), mark.Axes(0)
}
