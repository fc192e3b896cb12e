package emit

import (
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// inspectedAttr holds the global type and the sharding of the operand of an @InspectSharding.
const inspectedAttr = "sdy.inspected"

// RecordInspected notes, on a call of @InspectSharding in a global program, what it is to report.
func RecordInspected(op ir.Op) {
	c, v := op.Context(), op.Operand(0)
	if s := sdy.ShardingOf(v); !s.IsReplicated() && v.Tensor() != nil && v.Tensor().Static() && op.NumResults() == 1 && op.Result(0).Type() == v.Type() {
		spec := s.Spec()
		spec.Mesh = sdy.MeshRef{Inlined: s.Mesh(op)}
		op.SetAttr(inspectedAttr, c.ArrayAttr([]ir.Attr{c.TypeAttr(v.Type()), sdy.NewSharding(c, spec)}))
	}
}

// hoistInspections moves the recorded calls to the start of main, outside its manual computation,
// where XLA would report every value as replicated. XLA answers them while it compiles, so
// zeros of the right type and sharding serve as the operand.
func hoistInspections(main fn.FuncOp, named func(sdy.ShardingSpec) *sdy.Sharding) {
	var calls []ir.Op
	for op := range main.Module().Op().Walk() {
		if op.Attrs().Get(inspectedAttr) != nil {
			calls = append(calls, op)
		}
	}
	at := ir.AtStart(main.Entry())
	for _, op := range calls {
		t, s := inspected(op)
		if op.SetAttr(inspectedAttr, nil); t == nil || s == nil {
			continue
		}
		b := ir.NewBuilder(at, op.Loc())
		op.Result(0).ReplaceUses(op.Operand(0))
		op.SetOperand(0, sdy.ShardingConstraint(b, stablehlo.Convert(b, local.Splat(b, local.Int(b, 0), t.Shape()), t.Elem()), named(s.Spec())))
		op.Result(0).SetType(t)
		op.MoveTo(at)
	}
}

// inspected reads the record on op. A stored program may hold anything there.
func inspected(op ir.Op) (t *ir.TensorType, s *sdy.Sharding) {
	record := ir.AttrOf[*ir.ArrayAttr](op, inspectedAttr)
	if record == nil || len(record.Elems()) != 2 {
		return nil, nil
	}
	if global, ok := record.Elems()[0].(*ir.TypeAttr); ok {
		t, _ = global.Value().(*ir.TensorType)
	}
	s, _ = record.Elems()[1].(*sdy.Sharding)
	return t, s
}
