package effect

import (
	"errors"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/stablehlo"
)

// A place is one device in each group along some axes: the one that holds the given shard.
type place struct {
	ref   sdy.MeshRef
	mesh  *sdy.Mesh
	axes  []sdy.Axis
	shard int64
}

func (p place) equal(q place) bool {
	return p.mesh == q.mesh && p.shard == q.shard && slices.Equal(p.axes, q.axes)
}

// Confine calls localize, which turns the planned module into the program of one device. It then
// leaves each marked op to its device, and puts the maximal shardings of entry points back.
func (e *Effects) Confine(opts local.Options, localize func() error) error {
	c := confiner{places: map[ir.Op]place{}}
	var ops []ir.Op
	if e.once {
		takeMarks(e.m, onceAttr, func(op ir.Op, mark *sdy.Sharding) {
			var shardings []*sdy.Sharding
			for _, v := range append(op.Operands(), op.Results()...) {
				shardings = append(shardings, sdy.ShardingOf(v))
			}
			if at := e.placeOf(op, mark, shardings); at.mesh.Size(at.axes) > 1 {
				ops, c.places[op] = append(ops, op), at
			}
		})
	}
	if err := localize(); err != nil || len(ops)+len(e.pinned) == 0 {
		return err
	}
	c.grid = local.NewGrid(e.m, opts)
	for _, op := range ops {
		if !op.Valid() { // only an op without effects is ever replaced, and every device may run that
			continue
		}
		if err := c.confine(op); err != nil {
			return err
		}
	}
	return e.restorePinned(c)
}

func (e *Effects) onDevice(maximal *sdy.Sharding) place {
	ref := e.allDevices()
	axes := e.mesh.WithoutSizeOne(e.mesh.Complement(nil))
	return place{ref, e.mesh, axes, e.mesh.ShardIndex(maximal.Mesh(e.m.Op()).Device(0), axes)}
}

// placeOf returns where op runs if its tensors have the given shardings.
func (e *Effects) placeOf(op ir.Op, mark *sdy.Sharding, shardings []*sdy.Sharding) place {
	var used []sdy.Axis
	for _, s := range shardings {
		used = slices.Concat(used, s.SplitAxes(), s.Unreduced())
	}
	if mark.Mesh(op).IsMaximal() {
		if len(used) == 0 {
			return e.onDevice(mark)
		}
		mark = sdy.Closed(op.Context(), e.allDevices(), [][]sdy.Axis{e.mesh.Complement(nil)})
	}
	ref, mesh, free := freeAxes(op, mark)
	return place{ref: ref, mesh: mesh, axes: mesh.Subtract(free, mesh.Union(used))}
}

// restorePinned gives ports their maximal shardings, and sends such an argument to the other devices.
func (e *Effects) restorePinned(c confiner) error {
	shardings := map[fn.FuncOp][]*sdy.Sharding{}
	for _, p := range e.pinned {
		if shardings[p.Func] == nil {
			for _, other := range signature.Ports(p.Func) {
				shardings[p.Func] = append(shardings[p.Func], other.Sharding())
			}
		}
		if p.Result {
			shardings[p.Func][len(p.Func.Type().Inputs())+p.Index] = p.sharding
			continue
		}
		if shardings[p.Func][p.Index] = p.sharding; p.Func.Entry().Valid() && e.mesh.NumDevices() > 1 {
			b := ir.NewBuilder(ir.AtStart(p.Func.Entry()), p.Loc())
			if err := c.send(b, p.Func.Entry().Arg(p.Index), e.onDevice(p.sharding)); err != nil {
				return p.Errorf("is on one device, and %v", err)
			}
		}
	}
	for f, list := range shardings {
		signature.SetShardings(f, list)
	}
	return nil
}

type confiner struct {
	grid   *local.Grid
	places map[ir.Op]place
}

// confine puts op under an if, whose other branch passes tokens on and makes up the other results.
func (c confiner) confine(op ir.Op) (err error) {
	defer ir.Recover(&err, "sdy-partition", &op)
	at, b := c.places[op], ir.NewBuilder(ir.Before(op), op.Loc())
	tokens := slices.DeleteFunc(op.Operands(), func(v ir.Value) bool { return !isToken(v.Type()) })
	here := c.grid.Device(b, at.ref, at.mesh).Holds(at.axes, at.shard)
	then := stablehlo.Region(b, nil, func(*ir.Builder, []ir.Value) []ir.Value { return op.Results() })
	otherwise := stablehlo.Region(b, nil, func(b *ir.Builder, _ []ir.Value) (results []ir.Value) {
		for _, t := range op.ResultTypes() {
			results = append(results, standIn(b, t, tokens))
		}
		return results
	})
	exit := then.Entry().Last()
	results := stablehlo.If(b, here, then, otherwise)
	if b.Err() != nil {
		return op.Errorf("it must run on one device, and %w", errUnsendable)
	}
	b.At = ir.After(op)
	for i, v := range results {
		op.Result(i).ReplaceUsesIf(v, func(use ir.Use) bool { return use.Op != exit })
		if err := c.send(b, v, at); err != nil {
			return op.Errorf("it must run on one device, and %w", err)
		}
	}
	op.MoveTo(ir.Before(exit))
	return nil
}

func standIn(b *ir.Builder, t ir.Type, tokens []ir.Value) ir.Value {
	if tuple, ok := t.(*ir.TupleType); ok {
		var elems []ir.Value
		for _, elem := range tuple.Elems() {
			elems = append(elems, standIn(b, elem, tokens))
		}
		return stablehlo.Tuple(b, elems...)
	}
	if tensor, ok := t.(*ir.TensorType); ok && tensor.Static() {
		return local.Identity(b, local.Sum, tensor)
	} else if !isToken(t) {
		b.Fail(errUnsendable)
	} else if len(tokens) == 1 {
		return tokens[0]
	}
	return stablehlo.AfterAll(b, tokens...)
}

var errUnsendable = errors.New("only tensors of static shape can be sent to the others; give it such types, or put it in a manual computation")

// send gives v, which is right only at one place, to the uses that run elsewhere.
func (c confiner) send(b *ir.Builder, v ir.Value, from place) error {
	var uses []ir.Use
	for use := range v.Uses() {
		if !c.places[use.Op].equal(from) {
			uses = append(uses, use)
		}
	}
	if len(uses) == 0 {
		return nil
	}
	shared := broadcast(b, c.grid.Device(b, from.ref, from.mesh), v, from)
	if b.Err() != nil {
		return errUnsendable
	}
	for _, use := range uses {
		use.Op.SetOperand(use.Index, shared)
	}
	return nil
}

func broadcast(b *ir.Builder, d local.Device, v ir.Value, from place) ir.Value {
	if tuple, ok := v.Type().(*ir.TupleType); ok {
		elems := make([]ir.Value, len(tuple.Elems()))
		for i := range elems {
			elems[i] = broadcast(b, d, stablehlo.GetTupleElement(b, v, int64(i)), from)
		}
		return stablehlo.Tuple(b, elems...)
	}
	if isToken(v.Type()) {
		return v
	}
	return d.Broadcast(v, from.axes, from.shard)
}
