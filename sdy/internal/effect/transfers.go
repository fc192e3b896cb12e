package effect

import (
	"iter"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// Transfers yields the collectives that [Effects.Confine] would add, each with the value that it sends.
// layoutsOf returns the planned layouts of the operands and results of an op, or nil if it does not run.
func (e *Effects) Transfers(layoutsOf func(ir.Op) []*layout.Layout) iter.Seq2[ir.Value, pricing.Transfer] {
	return func(yield func(ir.Value, pricing.Transfer) bool) {
		if !e.once && len(e.pinned) == 0 {
			return
		}
		var ops []ir.Op
		c := confiner{places: map[ir.Op]place{}}
		for op := range e.m.Op().Walk() {
			if mark, ok := op.Attrs().Get(onceAttr).(*sdy.Sharding); ok && layoutsOf(op) != nil {
				var shardings []*sdy.Sharding
				for _, l := range layoutsOf(op) {
					shardings = append(shardings, l.Sharding())
				}
				ops, c.places[op] = append(ops, op), e.placeOf(op, mark, shardings)
			}
		}
		send := func(v ir.Value, l *layout.Layout, from place) bool {
			return from.mesh.Size(from.axes) == 1 || !c.leaves(v, from) ||
				!slices.ContainsFunc(broadcasts(l.LocalType(v.Type()), from), func(t pricing.Transfer) bool { return !yield(v, t) })
		}
		for _, op := range ops {
			for i, v := range op.Results() {
				if !send(v, layoutsOf(op)[op.NumOperands()+i], c.places[op]) {
					return
				}
			}
		}
		for _, p := range e.pinned {
			if !p.Result && p.Func.Entry().Valid() && !send(p.Func.Entry().Arg(p.Index), nil, e.onDevice(p.sharding)) {
				return
			}
		}
	}
}

// leaves reports whether v is used elsewhere. It looks through the reshards that [Mark] puts before an op.
func (c confiner) leaves(v ir.Value, from place) bool {
	for use := range v.Uses() {
		if _, ok := ir.As[sdy.ReshardOp](use.Op); ok && sdy.ShardingOf(use.Op.Result(0)).IsReplicated() {
			if c.leaves(use.Op.Result(0), from) {
				return true
			}
		} else if !c.places[use.Op].equal(from) {
			return true
		}
	}
	return false
}

// broadcasts lists the collectives that [broadcast] makes for a value of type t.
func broadcasts(t ir.Type, from place) (list []pricing.Transfer) {
	if tuple, ok := t.(*ir.TupleType); ok {
		for _, elem := range tuple.Elems() {
			list = append(list, broadcasts(elem, from)...)
		}
	}
	tensor, ok := t.(*ir.TensorType)
	if !ok || tensor.NumElements() == 0 {
		return list
	}
	kind := pricing.AllGather
	switch elem := tensor.Elem().(type) {
	case *ir.ComplexType:
		half := broadcasts(tensor.WithElem(elem.Elem()), from)
		return append(half, half...)
	case *ir.IntType:
		if local.Sum.XLAReduces(elem) {
			kind = pricing.AllReduce
		}
	case *ir.FloatType:
		if slices.Contains([]int{8, 16, 32, 64}, elem.Width()) {
			kind = pricing.AllReduce
		}
	}
	return []pricing.Transfer{pricing.Along(kind, tensor.Shape(), tensor.Elem(), from.mesh, from.mesh.WithoutSizeOne(from.axes))}
}

// Annotates reports whether op is a custom call that only tells the compiler something.
func Annotates(op ir.Op) bool {
	call, ok := ir.As[stablehlo.CustomCallOp](op)
	return ok && isAnnotation(call.CallTargetName())
}
