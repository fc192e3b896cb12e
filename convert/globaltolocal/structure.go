package globaltolocal

import (
	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

func (l *localizer) structurePatterns() []convert.Pattern {
	patterns := []convert.Pattern{
		{Name: "retype", Rewrite: l.retype},
		on("signature", l.function),
		on("enter-manual-computation", enterManual),
		on("leave-manual-computation", leaveManual),
		on("drop-sharding-group", func(_ *convert.Rewriter, op sdy.ShardingGroupOp) { op.Erase() }),
	}
	for _, name := range identityOps {
		patterns = append(patterns, convert.Pattern{Name: "forward", Op: name, Rewrite: l.forward})
	}
	return patterns
}

// retype serves every op that means the same on tiles, once its record has adapted it.
func (l *localizer) retype(rw *convert.Rewriter, op ir.Op) error {
	rw.Retype(op)
	if r := l.rules.Record(op); (r.Resize != nil || r.Localize != nil) && l.hasTiles(rw, op) {
		r.Adapt(rw.Builder, op, func(tensor, dim int) ir.Value { return l.offset(rw, op, tensor, dim) })
	}
	if len(l.confined) > 0 && l.confined[op] != nil {
		l.confine(rw, op, l.confined[op])
	}
	return nil
}

// tensor returns the tile of one of op's operands and results, which are numbered in that order.
func (l *localizer) tensor(rw *convert.Rewriter, op ir.Op, i int) *tile {
	if n := op.NumOperands(); i >= n {
		return l.result(op, i-n)
	}
	return l.operand(rw, op, i)
}

func (l *localizer) hasTiles(rw *convert.Rewriter, op ir.Op) bool {
	for i := range op.NumOperands() + op.NumResults() {
		if l.tensor(rw, op, i).split {
			return true
		}
	}
	return false
}

// offset returns where this device's tile of one of op's tensors starts along a dimension.
func (l *localizer) offset(rw *convert.Rewriter, op ir.Op, tensor, dim int) ir.Value {
	t := l.tensor(rw, op, tensor)
	if t.Shards(dim) == 1 {
		return local.Int(rw.Builder, 0)
	}
	return l.device(rw, t).Offset(t.Axes(dim), t.local.Dim(dim), 0)
}

// retypeBare retypes an op whose attributes now speak of a tile. As upstream does, it drops the sharding.
func retypeBare(rw *convert.Rewriter, op ir.Op) {
	op.SetAttr(sdy.ShardingAttr, nil)
	rw.Retype(op)
}

func (l *localizer) function(rw *convert.Rewriter, f fn.FuncOp) {
	rw.Retype(f.Op)
	f.SetType(l.signatures[f.Op])
}

func enterManual(_ *convert.Rewriter, op sdy.ManualComputationOp) {
	for i, arg := range op.Body().Entry().Args() {
		arg.ReplaceUses(op.Operand(i))
	}
}

// leaveManual inlines a manual computation when its last op is reached, and so all others are converted.
func leaveManual(rw *convert.Rewriter, op sdy.ReturnOp) {
	if manual, ok := ir.As[sdy.ManualComputationOp](op.Parent()); ok {
		results := op.Operands()
		op.Erase()
		manual.Body().Entry().MoveOpsTo(ir.Before(manual.Op))
		rw.Replace(manual.Op, results...)
	}
}

// forward removes an op that only names a sharding.
func (l *localizer) forward(rw *convert.Rewriter, op ir.Op) error {
	x, in := op.Operand(0), l.operand(rw, op, 0)
	if broadcasts(op, in, l.result(op, 0)) {
		s := sdy.ShardingOf(op.Result(0))
		mesh := s.Mesh(op)
		all := mesh.WithoutSizeOne(mesh.Complement(nil))
		x = l.grid.Device(rw.Builder, s.MeshRef(), mesh).Broadcast(x, all, mesh.ShardIndex(in.Mesh().Device(0), all))
	}
	rw.Replace(op, x)
	return nil
}

// isDevice returns whether this is the device of a tile on a maximal mesh.
func (l *localizer) isDevice(rw *convert.Rewriter, t *tile) ir.Value {
	return stablehlo.Compare(rw.Builder, l.device(rw, t).ID(), local.Int(rw.Builder, t.Mesh().Device(0)), stablehlo.EQ, stablehlo.CompareDefault)
}

// confine makes only one device run op. The others get stand-ins for its results, which nothing of theirs reads.
func (l *localizer) confine(rw *convert.Rewriter, op ir.Op, place *tile) {
	here := l.isDevice(rw, place)
	others := func(b *ir.Builder, _ []ir.Value) (results []ir.Value) {
		for _, v := range op.Results() {
			results = append(results, standIn(b, v.Type()))
		}
		return results
	}
	// The op moves in last, so that its results keep no uses but those of the branch.
	then := stablehlo.Region(rw.Builder, nil, func(*ir.Builder, []ir.Value) []ir.Value { return op.Results() })
	exit := then.Entry().Last()
	for i, v := range stablehlo.If(rw.Builder, here, then, stablehlo.Region(rw.Builder, nil, others)) {
		op.Result(i).ReplaceUsesIf(v, func(use ir.Use) bool { return use.Op != exit })
	}
	op.MoveTo(ir.Before(exit))
}

func standIn(b *ir.Builder, t ir.Type) ir.Value {
	switch t := t.(type) {
	case *ir.TensorType:
		return local.Identity(b, local.Sum, t)
	case *ir.TupleType:
		var elems []ir.Value
		for _, elem := range t.Elems() {
			elems = append(elems, standIn(b, elem))
		}
		return stablehlo.Tuple(b, elems...)
	}
	return stablehlo.AfterAll(b)
}

// numberAsReplicas records the counts on the module. Where each device is a
// replica, it also makes the code in manual computations, which JAX writes for
// partitions, name replicas.
func (l *localizer) numberAsReplicas(m *ir.Module) {
	c := m.Context()
	m.Op().SetAttr("mhlo.num_replicas", c.IntAttr(c.IntType(32), l.opts.Replicas))
	m.Op().SetAttr("mhlo.num_partitions", c.IntAttr(c.IntType(32), max(l.opts.Partitions, 1)))
	if l.opts.Partitions > 1 {
		return
	}
	var work []ir.Op
	for _, manual := range l.manuals {
		work = append(work, manual.Op)
	}
	called := map[ir.Op]bool{}
	for i := 0; i < len(work); i++ {
		for op := range work[i].Walk() {
			switch op.Name() {
			case "stablehlo.collective_permute", "stablehlo.all_to_all", "stablehlo.collective_broadcast":
				op.SetAttr("channel_handle", nil)
			case "stablehlo.partition_id":
				id, t := stablehlo.ReplicaID(ir.NewBuilder(ir.Before(op), op.Loc())), l.result(op, 0)
				l.tiles = append(l.tiles, make([]*tile, id.ID()+1-len(l.tiles))...)
				l.tiles[id.ID()] = t
				op.ReplaceWith(id)
			case fn.CallOp{}.OpName():
				if callee := (fn.CallOp{Op: op}).Callee().Op; !called[callee] {
					called[callee], work = true, append(work, callee)
				}
			}
		}
	}
}
