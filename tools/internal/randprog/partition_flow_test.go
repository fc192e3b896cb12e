package randprog_test

import (
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	hlo "github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/tools/internal/randprog"
)

// This file draws the ops that hold or call other ops, and collectives.

// step builds code that yields a value of the type of x, and that uses y, which has it too, in a sharding of its own.
func (p *program) step(b *ir.Builder, x, y ir.Value) ir.Value {
	if rank := x.Tensor().Rank(); rank > 0 && p.Chance(2) {
		x = rolled(b, x, p.N(rank), p.N(1<<10))
	}
	if p.Chance(2) {
		y = sdy.ShardingConstraint(b, y, p.shardings([]ir.Value{y}, true)[0])
	}
	if p.moves {
		return hlo.Select(b, hlo.ConstantInts(b, x.Tensor().WithElem(b.Context().IntType(1)), int64(p.N(2))), x, y)
	}
	return local.Combine(b, local.Sum, x, y)
}

func (p *program) loop(x ir.Value) []ir.Value {
	other := p.Arg(x.Tensor().Shape(), x.Tensor().Elem())
	inputs := []ir.Value{local.Int(p.B, 0), other, x}
	types := []ir.Type{inputs[0].Type(), x.Type(), x.Type()}
	cond := hlo.Region(p.B, types, func(b *ir.Builder, a []ir.Value) []ir.Value {
		return []ir.Value{hlo.Compare(b, a[0], local.Int(b, p.Between(0, 3)), hlo.LT, hlo.CompareDefault)}
	})
	body := hlo.Region(p.B, types, func(b *ir.Builder, a []ir.Value) []ir.Value {
		return []ir.Value{hlo.Add(b, a[0], local.Int(b, 1)), a[1], p.step(b, a[2], randprog.Pick(p.Program, a[1], other, x))}
	})
	return hlo.While(p.B, inputs, cond, body)
}

func (p *program) branch(x ir.Value) []ir.Value {
	c, other := p.Module.Context(), p.Arg(x.Tensor().Shape(), x.Tensor().Elem())
	index := hlo.Convert(p.B, p.Arg(nil, c.IntType(1)), c.IntType(32))
	arm := func(x, y ir.Value) ir.Region {
		return hlo.Region(p.B, nil, func(b *ir.Builder, _ []ir.Value) []ir.Value { return []ir.Value{p.step(b, x, y)} })
	}
	return hlo.Case(p.B, index, arm(x, other), arm(other, x))
}

func (p *program) function(inputs, results []ir.Type) fn.FuncOp {
	f := fn.Func(ir.NewBuilder(ir.AtEnd(p.Module.Body()), ir.Loc{}), fmt.Sprint("f", p.Module.NumOpIDs()), inputs, results)
	f.SetPrivate()
	return f
}

// call calls one function twice. Other calls may use it too, under other manual axes, so that
// its shardings may name one of those, or another mesh.
func (p *program) call(x ir.Value) []ir.Value {
	i := slices.IndexFunc(p.shared, func(f fn.FuncOp) bool { return f.Type().Inputs()[0] == x.Type() })
	if i < 0 {
		f, manual := p.function([]ir.Type{x.Type(), x.Type()}, []ir.Type{x.Type()}), p.manualAxes
		if p.Chance(2) {
			p.manualAxes = nil
		}
		b := p.B.In(f.Entry())
		v := p.step(b, f.Entry().Arg(0), f.Entry().Arg(1))
		fn.Return(b, v)
		i, p.shared, p.manualAxes = len(p.shared), append(p.shared, f), manual
	}
	other := p.Arg(x.Tensor().Shape(), x.Tensor().Elem())
	return fn.Call(p.B, p.shared[i], other, fn.Call(p.B, p.shared[i], x, other).Result(0)).Results()
}

// chainIn draws a chain in block, from its only argument, and returns the last value. The
// arguments of @main that the chain adds become arguments of the block, and are returned too.
func (p *program) chainIn(block ir.Block) (last ir.Value, captured []ir.Value) {
	outer, known := p.B, p.Main.Entry().NumArgs()
	p.B = outer.In(block)
	values := p.chain(block.Arg(0), p.Between(1, 4))
	p.B, captured = outer, p.Main.Entry().Args()[known:]
	for _, v := range captured {
		v.ReplaceUses(block.AddArg(v.Type(), ir.Loc{}))
	}
	return values[len(values)-1], captured
}

// outlined calls a function that holds any ops.
func (p *program) outlined(x ir.Value) []ir.Value {
	f := p.function([]ir.Type{x.Type()}, nil)
	last, captured := p.chainIn(f.Entry())
	fn.Return(p.B.In(f.Entry()), last)
	f.SetType(p.Module.Context().FuncType(f.Entry().ArgTypes(), []ir.Type{last.Type()}))
	return fn.Call(p.B, f, append([]ir.Value{x}, captured...)...).Results()
}

// manual makes some of the free axes manual around any ops, and leaves the others to the partitioner.
func (p *program) manual(x ir.Value) []ir.Value {
	outer, t := p.manualAxes, x.Tensor()
	axes := slices.DeleteFunc(p.Mesh.Complement(outer), func(sdy.Axis) bool { return p.Chance(2) })
	if len(axes) == 0 || t.NumElements() == 0 {
		return nil
	}
	p.manualAxes = slices.Concat(outer, axes)
	sharding := func(shape []int64, manual [][]sdy.Axis) *sdy.Sharding {
		dims := p.Split(shape, p.freeAtoms(), true)
		for d := range manual {
			dims[d] = slices.Concat(manual[d], dims[d])
		}
		return p.Closed(dims)
	}
	cut := p.Split(t.Shape(), randprog.Shuffled(p.Program, axes), false)
	tile, body := p.Closed(cut).LocalType(p.Module.Context(), p.Mesh, t), p.Module.NewRegion()
	block := body.AddBlock([]ir.Type{tile})
	last, captured := p.chainIn(block)
	in := []*sdy.Sharding{sharding(t.Shape(), cut)}
	for _, v := range captured {
		in = append(in, sharding(v.Tensor().Shape(), nil))
	}
	if last.Tensor().NumElements() == 0 {
		last = block.Arg(0)
	}
	b := p.B.In(block)
	if last.Tensor().Rank() == 0 {
		last = hlo.Reshape(b, last, []int64{1})
	}
	sdy.Return(b, last)
	// The result may differ along every manual axis, so each splits it.
	shape, joined := slices.Clone(last.Tensor().Shape()), make([][]sdy.Axis, last.Tensor().Rank())
	for _, a := range axes {
		d := p.N(len(shape))
		shape[d], joined[d] = shape[d]*p.Mesh.AxisSize(a), append(joined[d], a)
	}
	out := []*sdy.Sharding{sharding(shape, joined)}
	p.manualAxes = outer
	results := sdy.ManualComputation(p.B, append([]ir.Value{x}, captured...), []ir.Type{last.Tensor().WithShape(shape)}, in, out, axes, body).Results()
	if slices.ContainsFunc(p.shared, func(f fn.FuncOp) bool { return f.Type().Inputs()[0] == tile }) {
		return append(p.call(p.Arg(tile.(*ir.TensorType).Shape(), t.Elem())), results...) // the body's callee, from outside
	}
	return results
}

// amongManualAxes draws a collective of StableHLO, as the body of a shard_map has them.
func (p *program) amongManualAxes(x ir.Value) []ir.Value {
	d, axes := local.NewGrid(p.Module, local.Options{}).Device(p.B, p.Ref, p.Mesh), []sdy.Axis{randprog.Pick(p.Program, p.manualAxes...)}
	n := p.Mesh.Size(axes)
	if n == 1 || p.replicas > 1 { // the replicas of a global run cannot meet inside a manual computation
		return nil
	} else if !p.moves && p.Chance(2) {
		return []ir.Value{d.AllReduce(x, axes, p.combiner(x.Tensor()))}
	}
	var ring [][2]int64
	for i := range n {
		ring = append(ring, [2]int64{i, (i + 1) % n})
	}
	return []ir.Value{d.Permute(x, axes, ring)}
}

// amongReplicas makes the replicas differ, or sums over them.
func (p *program) amongReplicas(x ir.Value) []ir.Value {
	t := x.Tensor()
	if p.Chance(2) {
		return []ir.Value{local.Combine(p.B, local.Sum, x, local.Splat(p.B, hlo.Convert(p.B, hlo.ReplicaID(p.B), t.Elem()), t.Shape()))}
	}
	all := make([]int64, p.replicas)
	for i := range all {
		all[i] = int64(i)
	}
	sum := hlo.AllReduceOp{Op: p.B.Create(ir.OpState{
		Name: hlo.AllReduceOp{}.OpName(), Operands: []ir.Value{x}, Types: []ir.Type{t}, Regions: []ir.Region{p.body(t, local.Sum)},
	})}
	sum.SetReplicaGroups(hlo.ReplicaGroups{IDs: [][]int64{all}})
	return sum.Results()
}

// collective draws one of sdy's, after a constraint that suits it. In a global program each is a reshard.
func (p *program) collective(x ir.Value) []ir.Value {
	t, atoms := x.Tensor(), p.freeAtoms()
	if t.Rank() == 0 || t.NumElements() == 0 || len(atoms) == 0 || p.Mesh.AxisSize(atoms[0]) == 1 {
		return nil
	}
	own, dim, dims := atoms[:1], p.N(t.Rank()), p.Split(t.Shape(), atoms[1:], true)
	without, perDim := p.Closed(dims), make([][]sdy.Axis, t.Rank())
	dims[dim], perDim[dim] = slices.Concat(dims[dim], own), own
	with := p.Closed(dims)
	from := func(s *sdy.Sharding) ir.Value { return sdy.ShardingConstraint(p.B, x, s) }
	switch p.N(5) {
	case 0:
		return []ir.Value{sdy.AllGather(p.B, from(with), perDim, without)}
	case 1:
		return []ir.Value{sdy.AllSlice(p.B, from(without), perDim, with)}
	case 2:
		return []ir.Value{sdy.AllReduce(p.B, from(without), own, without, sdy.Sum)}
	case 3:
		return []ir.Value{sdy.ReduceScatter(p.B, from(without), perDim, with, sdy.Sum)}
	}
	dims[dim] = randprog.Shuffled(p.Program, dims[dim])
	return []ir.Value{sdy.CollectivePermute(p.B, from(with), p.Closed(dims))}
}
