package randprog_test

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/tools/internal/randprog"
	"pgregory.net/rapid"
)

// A testCase is an op whose shardings are being drawn.
type testCase struct {
	*randprog.Program
	op      ir.Op
	tensors []ir.Value     // operands, then results
	axes    [][][]sdy.Axis // by tensor and dimension
	// local holds while everything drawn is what the rule says needs no communication.
	local bool
}

// drawCase fills p with an op of a family and the reductions that complete it. It
// reports whether the pass has to accept that.
func drawCase(t *rapid.T, p *randprog.Program, family randprog.Family) bool {
	var results []ir.Value
	for try := 0; results == nil; try++ {
		if try == 20 {
			t.Skip("no operand suits the family")
		}
		results = family.Draw(p, p.Arg(p.Shape(), p.Elem()))
	}
	if err := p.B.Err(); err != nil {
		t.Fatalf("drew an invalid op: %v", err)
	}
	op := results[0].Def()
	c := &testCase{Program: p, op: op, tensors: append(op.Operands(), results...), local: true}
	for _, v := range c.tensors {
		c.axes = append(c.axes, make([][]sdy.Axis, v.Tensor().Rank()))
	}
	atoms := p.Atoms()
	var spare []sdy.Axis
	if len(atoms) > 1 && p.Chance(4) {
		spare, atoms = atoms[:1], atoms[1:]
	}
	r := rule.NewTable(nil).Of(op)
	if r == nil {
		t.Fatalf("%s has no rule:\n%s", op.Name(), op)
	}
	c.splitByRule(r, atoms)
	if p.Chance(5) {
		at := p.N(len(c.tensors))
		c.axes[at], c.local = p.Split(c.tensors[at].Tensor().Shape(), randprog.Shuffled(p, atoms), p.Chance(8)), false
	}

	var held []sdy.Axis // that split an operand, or that it is partial along
	shardings := make([]*sdy.Sharding, len(c.tensors))
	by := randprog.Pick(p, sdy.Sum, sdy.Sum, sdy.Max, sdy.Min)
	for i, v := range c.tensors {
		if shardings[i] = p.Closed(c.axes[i]); i >= op.NumOperands() || v.Def().Valid() {
			continue
		}
		sdy.SetSharding(v, shardings[i])
		if _, isData := p.Ranges[v.Index()]; spare != nil && isData && !p.Chance(3) {
			c.makePartial(i, spare, by)
			held, c.local = append(held, spare...), false
		}
		held = append(held, shardings[i].SplitAxes()...)
	}
	shardings = shardings[op.NumOperands():]
	sdy.SetResultShardings(op, shardings)
	for i, v := range results {
		lost := p.Mesh.WithoutSizeOne(p.Mesh.Subtract(p.Mesh.Union(held), shardings[i].SplitAxes()))
		if len(lost) > 0 && op.Name() != (stablehlo.GetDimensionSizeOp{}).OpName() {
			results[i] = c.complete(v, lost)
		}
		shardings[i] = sdy.ShardingOf(results[i])
	}
	p.Return(results, shardings)
	return c.local
}

// splitByRule gives each atom to a factor, or to one dimension of all tensors of the first one's rank.
func (c *testCase) splitByRule(r *rule.Rule, atoms []sdy.Axis) {
	projection := r.Project(c.Mesh, nil)
	factors := make([][]sdy.Axis, r.NumFactors())
	var left []sdy.Axis
	for _, a := range atoms {
		if len(factors) == 0 || c.Chance(6) {
			left = append(left, a)
			continue
		}
		for range 3 {
			f := c.N(len(factors))
			more := c.Mesh.Merge(factors[f], []sdy.Axis{a})
			if size := r.Factor(f).Size; size > 0 && size%c.Mesh.Size(more) == 0 {
				merges := r.Factor(f).Kind != sdy.Reduce || c.op.NumRegions() == 0 || local.BodyCombiners(c.op.Region(0)) != nil
				factors[f], c.local = more, c.local && r.Factor(f).Local() && merges
				break
			}
		}
	}
	for t := range c.tensors {
		for f, axes := range factors {
			projection.SetAxes(t, f, axes)
		}
		c.local = c.local && projection.Exact(t)
		c.axes[t] = projection.Dims(t)
	}
	if c.op.Name() == (stablehlo.SelectAndScatterOp{}).OpName() { // its rule does not relate the source to the operand
		c.axes[1] = slices.Clone(c.axes[0])
	}
	if rank := len(c.axes[0]); len(left) > 0 && rank > 0 && c.Chance(2) {
		d := c.N(rank)
		for _, dims := range c.axes {
			if len(dims) == rank {
				dims[d], c.local = append(slices.Clone(dims[d]), left[0]), false
			}
		}
	}
	for t, dims := range c.axes {
		for d := range dims {
			if c.tensors[t].Tensor().Dim(d) == 0 {
				dims[d] = nil // sdy does not split an empty dimension
			}
		}
	}
}

func unreduced(s *sdy.Sharding, c *ir.Context, axes []sdy.Axis, by sdy.Reduction) *sdy.Sharding {
	spec := s.Spec()
	spec.Unreduced, spec.Reduction = axes, by
	return sdy.NewSharding(c, spec)
}

// makePartial replaces operand i by a reduction that is left incomplete, so each device has a different part of it.
func (c *testCase) makePartial(i int, axes []sdy.Axis, by sdy.Reduction) {
	b, t := ir.NewBuilder(ir.Before(c.op), ir.Loc{}), c.tensors[i].Tensor()
	parts := c.Arg(append([]int64{c.Mesh.Size(axes)}, t.Shape()...), t.Elem())
	sdy.SetSharding(parts, c.Closed(append([][]sdy.Axis{axes}, c.axes[i]...)))
	body := stablehlo.Combiner(b, t.Elem(), func(b *ir.Builder, x, y ir.Value) ir.Value { return local.Combine(b, local.Combiner(by), x, y) })
	init := local.Identity(b, local.Combiner(by), t.WithShape(nil))
	partial := stablehlo.Reduce(b, []ir.Value{parts}, []ir.Value{init}, []int64{0}, body)[0]
	sdy.SetSharding(partial, unreduced(c.Closed(c.axes[i]), b.Context(), axes, by))
	c.op.SetOperand(i, partial)
	c.B.Fail(b.Err())
}

// complete reduces v along the axes that it has lost, rightly or not.
func (c *testCase) complete(v ir.Value, lost []sdy.Axis) ir.Value {
	s, by := sdy.ShardingOf(v), sdy.Sum
	if c.Chance(5) {
		by, c.local = randprog.Pick(c.Program, sdy.Max, sdy.Min), false
	}
	switch c.N(12) {
	case 1:
		c.local = false
		return v
	case 2:
		c.local = false
		sdy.SetSharding(v, unreduced(s, c.B.Context(), lost, by))
		return v
	case 3:
		sdy.SetSharding(v, unreduced(s, c.B.Context(), lost, by))
	case 4:
		c.local = false
		lost = randprog.Pick(c.Program, lost[1:], c.Mesh.Complement(s.SplitAxes()))
	case 5, 6:
		v, lost = sdy.AllReduce(c.B, v, lost[:1], s, by), lost[1:]
	case 7, 8, 9:
		added := c.Split(s.LocalShape(c.Mesh, v.Tensor().Shape()), randprog.Shuffled(c.Program, lost), false)
		dims := make([][]sdy.Axis, len(added))
		for d := range added {
			added[d] = c.Mesh.Merge(added[d])
			dims[d], lost = slices.Concat(s.Axes(d), added[d]), c.Mesh.Subtract(lost, added[d])
		}
		s = c.Closed(dims)
		v = sdy.ReduceScatter(c.B, v, added, s, by)
	}
	if len(lost) == 0 {
		return v
	}
	return sdy.AllReduce(c.B, v, lost, s, by)
}

// drawCollectives fills p with a chain of collectives, each the identity on global tensors.
func drawCollectives(p *randprog.Program) {
	shape := make([]int64, p.Between(1, 4))
	for d := range shape {
		shape[d] = randprog.Pick[int64](p, 4, 6, 12)
	}
	atoms := p.Atoms()
	x, dims := p.Arg(shape, p.Elem()), p.Split(shape, atoms, false)
	sdy.SetSharding(x, p.Closed(dims))
	for range p.Between(1, 3) {
		idle := slices.DeleteFunc(slices.Clone(atoms), func(a sdy.Axis) bool { return slices.Contains(slices.Concat(dims...), a) })
		changed := make([][]sdy.Axis, len(shape))
		takeOff := func(d int) {
			keep := p.N(len(dims[d]) + 1)
			dims[d], changed[d] = slices.Clip(dims[d][:keep]), p.Mesh.Merge(dims[d][keep:])
		}
		switch p.N(6) {
		case 0:
			for d, axes := range p.Split(p.Closed(dims).LocalShape(p.Mesh, shape), idle, false) {
				dims[d], changed[d] = slices.Concat(dims[d], axes), p.Mesh.Merge(axes)
			}
			x = sdy.AllSlice(p.B, x, changed, p.Closed(dims))
		case 1:
			for d := range dims {
				takeOff(d)
			}
			x = sdy.AllGather(p.B, x, changed, p.Closed(dims))
		case 2:
			var moves []sdy.Move
			for order := randprog.Shuffled(p, []int{0, 1, 2, 3}[:len(dims)]); len(order) > 1; order = order[2:] {
				src, dst := order[0], order[1]
				axes := dims[src][p.N(max(len(dims[src]), 1)):]
				if len(axes) > 0 && shape[dst]%p.Mesh.Size(slices.Concat(dims[dst], axes)) == 0 {
					dims[src], dims[dst] = slices.Clip(dims[src][:len(dims[src])-len(axes)]), slices.Concat(dims[dst], axes)
					moves = append(moves, sdy.Move{Axes: p.Mesh.Merge(axes), Src: int64(src), Dst: int64(dst)})
				}
			}
			if slices.SortFunc(moves, func(a, b sdy.Move) int { return int(a.Src - b.Src) }); len(moves) > 0 {
				x = sdy.AllToAll(p.B, x, moves, p.Closed(dims))
			}
		case 3:
			pool := randprog.Shuffled(p, atoms)
			for d, axes := range dims {
				dims[d] = nil
				for _, a := range axes {
					i := slices.IndexFunc(pool, func(b sdy.Axis) bool { return p.Mesh.AxisSize(b) == p.Mesh.AxisSize(a) })
					dims[d] = append(dims[d], pool[i])
					pool = slices.Delete(pool, i, i+1)
				}
			}
			x = sdy.CollectivePermute(p.B, x, p.Closed(dims))
		case 4:
			for d := range dims {
				takeOff(d)
			}
			axes, s := p.Mesh.Union(changed...), p.Closed(dims)
			x = sdy.AllReduce(p.B, sdy.ShardedToUnreduced(p.B, x, changed, unreduced(s, p.B.Context(), axes, sdy.Sum)), axes, s, sdy.Sum)
		case 5:
			if axes, s := p.Mesh.Union(idle), p.Closed(dims); len(axes) > 0 {
				x = sdy.AllReduce(p.B, sdy.ReplicatedToUnreduced(p.B, x, axes, unreduced(s, p.B.Context(), axes, sdy.Sum)), axes, s, sdy.Sum)
			}
		}
	}
	p.Return([]ir.Value{x}, []*sdy.Sharding{sdy.ShardingOf(x)})
}
