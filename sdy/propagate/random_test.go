package propagate_test

import (
	"math/rand/v2"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	hlo "github.com/shardwright/shardwright/stablehlo"
)

func newContext() *ir.Context {
	return ir.NewContext(ir.NewRegistry(fn.Dialect(), hlo.Dialect(), sdy.Dialect()))
}

// A generator draws a program on integer matrices, with all kinds of structure and annotation.
type generator struct {
	*rand.Rand
	c       *ir.Context
	top     *ir.Builder
	mesh    *sdy.Mesh
	manual  bool // "b" is manual here
	callees []fn.FuncOp
}

// A scope is a block being filled, and the values that it can use.
type scope struct {
	b      *ir.Builder
	values []ir.Value
	depth  int
}

var meshRef = sdy.MeshRef{Name: "mesh"}

func randomProgram(seed uint64) (*ir.Module, error) {
	m := ir.NewModule(newContext())
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), c: m.Context(), top: ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{})}
	var err error
	if g.mesh, err = sdy.NewMesh(g.c, []sdy.MeshAxis{{Name: "a", Size: 4}, {Name: "b", Size: 2}, {Name: "c", Size: 3}, {Name: "one", Size: 1}}, nil); err != nil {
		return nil, err
	}
	sdy.DefineMesh(g.top, meshRef.Name, g.mesh)
	main := fn.Func(g.top, "main", []ir.Type{g.matrix(), g.matrix(), g.matrix()}, nil)
	s := &scope{b: g.top.In(main.Entry()), values: main.Entry().Args()}
	g.fill(s, 3+g.IntN(12))
	results := slices.DeleteFunc(s.values, func(v ir.Value) bool { return v.Used() && g.IntN(8) > 0 })
	main.SetType(g.c.FuncType(main.Type().Inputs(), fn.Return(s.b, results...).OperandTypes()))
	for i, arg := range main.Entry().Args() {
		if sdy.ShardingOf(arg) == nil && i > 0 && !feedsCollective(arg) {
			sdy.SetSharding(arg, g.sharding())
		}
	}
	shardings := make([]*sdy.Sharding, len(results))
	for i := range shardings {
		if g.IntN(3) == 0 {
			shardings[i] = g.sharding()
		}
	}
	sdy.SetFuncResultShardings(main.Op, shardings)
	if err := g.top.Err(); err != nil {
		return nil, err
	}
	return m, m.Verify()
}

func feedsCollective(v ir.Value) bool {
	return slices.ContainsFunc(slices.Collect(v.Uses()), func(u ir.Use) bool { return sdy.IsCollective(u.Op) })
}

func (g *generator) tensor(shape ...int64) *ir.TensorType {
	return g.c.TensorType(shape, g.c.IntType(32))
}

func (g *generator) matrix() ir.Type { return g.tensor(4+2*g.Int64N(3), 4+2*g.Int64N(3)) }

func (g *generator) sharding() *sdy.Sharding {
	axes := []sdy.Axis{{Name: "a"}, {Name: "c"}, {Name: "one"}}
	if g.IntN(4) == 0 {
		axes[0] = g.mesh.SubAxis("a", 1+g.Int64N(2), 2)
	}
	if !g.manual {
		axes = append(axes, sdy.Axis{Name: "b"})
	}
	g.Shuffle(len(axes), func(i, j int) { axes[i], axes[j] = axes[j], axes[i] })
	spec, closed := sdy.ShardingSpec{Mesh: meshRef, Dims: make([]sdy.Dim, 2)}, g.IntN(3) == 0
	for d := range spec.Dims {
		n := min(g.IntN(3), len(axes))
		dim := sdy.Dim{Axes: axes[:n], Open: !closed && g.IntN(2) == 0, Priority: g.Int64N(3)}
		dim.HasPriority = (n > 0 || dim.Open) && g.IntN(4) == 0
		spec.Dims[d], axes = dim, axes[n:]
	}
	if len(axes) > 0 && g.IntN(6) == 0 {
		spec.Replicated = axes[:1]
	}
	return sdy.NewSharding(g.c, spec)
}

func (g *generator) fill(s *scope, n int) {
	for range n {
		x := s.values[len(s.values)-1-g.IntN(1+g.IntN(len(s.values)))]
		if s.depth < 2 && g.IntN(5) == 0 {
			s.values = append(s.values, g.structure(s, x))
		} else if g.IntN(4) == 0 {
			s.values = append(s.values, g.annotation(s, x))
		} else {
			y := g.compute(s, x)
			if s.values = append(s.values, y); g.IntN(8) == 0 {
				sdy.SetSharding(y, g.sharding())
			}
		}
	}
}

// like returns one of the values of x's type, preferring the latest.
func (g *generator) like(s *scope, x ir.Value) ir.Value {
	for _, v := range slices.Backward(s.values) {
		if v.Type() == x.Type() && g.IntN(3) > 0 {
			return v
		}
	}
	return x
}

func (g *generator) compute(s *scope, x ir.Value) ir.Value {
	b, rows, cols := s.b, x.Tensor().Dim(0), x.Tensor().Dim(1)
	switch g.IntN(9) {
	case 0:
		return hlo.Transpose(b, x, []int64{1, 0})
	case 1:
		return hlo.Reshape(b, x, []int64{cols, rows})
	case 2:
		if rows%2 == 0 {
			return hlo.Reshape(b, x, []int64{rows / 2, cols * 2})
		}
	case 3:
		return hlo.DotGeneral(b, g.tensor(rows, rows), x, g.like(s, x), hlo.DotDims{LhsContracting: []int64{1}, RhsContracting: []int64{1}})
	case 4:
		zero := hlo.ConstantInts(b, g.tensor(), 0)
		sum := hlo.Reduce(b, []ir.Value{x}, []ir.Value{zero}, []int64{0}, hlo.Combiner(b, x.Tensor().Elem(), hlo.Add))[0]
		return hlo.BroadcastInDim(b, sum, []int64{rows, cols}, []int64{1})
	case 5:
		return hlo.Iota(b, x.Type(), g.Int64N(2))
	case 6:
		return hlo.ConstantInts(b, x.Tensor(), g.Int64N(5))
	}
	return hlo.Subtract(b, x, g.like(s, x))
}

func (g *generator) annotation(s *scope, x ir.Value) ir.Value {
	b := s.b
	switch g.IntN(7) {
	case 0:
		direction := g.c.IntAttr(g.c.IntType(32), g.Int64N(3))
		return b.Create(ir.OpState{Name: "sdy.propagation_barrier", Operands: []ir.Value{x}, Types: []ir.Type{x.Type()},
			Attrs: []ir.NamedAttr{{Name: "allowed_direction", Value: direction}}}).Result(0)
	case 1:
		id := g.c.I64Attr(g.Int64())
		for _, v := range []ir.Value{x, g.like(s, x)} {
			b.Create(ir.OpState{Name: "sdy.sharding_group", Operands: []ir.Value{v}, Attrs: []ir.NamedAttr{{Name: "group_id", Value: id}}})
		}
		return hlo.Neg(b, x)
	case 2:
		return sdy.Reshard(b, x, g.sharding())
	case 3:
		if sdy.ShardingOf(x) == nil && (!g.manual || x.Def().Valid()) { // a manual argument gets its sharding later
			axes := [][]sdy.Axis{{{Name: "a"}}, nil}
			return sdy.AllSlice(b, x, axes, sdy.Closed(g.c, meshRef, axes))
		}
	case 4:
		sdy.ShardingConstraint(b, x, g.sharding()) // dangling
		return hlo.Neg(b, x)
	}
	return sdy.ShardingConstraint(b, x, g.sharding())
}

// nested fills the block of b, and returns a value of x's type.
func (g *generator) nested(outer *scope, b *ir.Builder, x ir.Value, visible ...ir.Value) ir.Value {
	s := &scope{b, append(slices.Clone(visible), x), outer.depth + 1}
	g.fill(s, 1+g.IntN(4))
	return g.like(s, x)
}

func (g *generator) structure(s *scope, x ir.Value) ir.Value {
	b, types := s.b, []ir.Type{x.Type()}
	switch g.IntN(5) {
	case 0:
		state := []ir.Type{g.c.TensorType(nil, g.c.IntType(1)), x.Type()}
		flag := func(b *ir.Builder, v int64) ir.Value { return hlo.ConstantInts(b, state[0].(*ir.TensorType), v) }
		cond := hlo.Region(b, state, func(_ *ir.Builder, args []ir.Value) []ir.Value { return args[:1] })
		body := hlo.Region(b, state, func(b *ir.Builder, args []ir.Value) []ir.Value {
			return []ir.Value{flag(b, 0), g.nested(s, b, args[1], s.values...)}
		})
		return hlo.While(b, []ir.Value{flag(b, 1), x}, cond, body)[1]
	case 1:
		branch := func() ir.Region {
			return hlo.Region(b, nil, func(b *ir.Builder, _ []ir.Value) []ir.Value { return []ir.Value{g.nested(s, b, x, s.values...)} })
		}
		return hlo.Case(b, hlo.ConstantInts(b, g.tensor(), g.Int64N(2)), branch(), branch())[0]
	case 2:
		if !g.manual && x.Tensor().Dim(0)%2 == 0 {
			return g.manualComputation(s, x)
		}
	case 3:
		return hlo.OptimizationBarrier(b, x, g.like(s, x))[0]
	}
	if g.manual {
		return hlo.Neg(b, x)
	}
	i := slices.IndexFunc(g.callees, func(f fn.FuncOp) bool { return f.Type().Results()[0] == x.Type() })
	if i < 0 {
		f := fn.Func(g.top, b.Module().Op().FreshSymbolName("callee"), []ir.Type{x.Type(), x.Type()}, types)
		if g.IntN(4) > 0 {
			f.SetPrivate()
		}
		inner := g.top.In(f.Entry())
		fn.Return(inner, g.nested(s, inner, f.Entry().Arg(0), f.Entry().Arg(1)))
		i, g.callees = len(g.callees), append(g.callees, f)
	}
	return fn.Call(b, g.callees[i], x, g.like(s, x)).Result(0)
}

func (g *generator) manualComputation(s *scope, x ir.Value) ir.Value {
	g.manual = true
	defer func() { g.manual = false }()
	axes := []sdy.Axis{{Name: "b"}}
	boundary := func() []*sdy.Sharding {
		spec := g.sharding().Spec()
		spec.Dims[0].Axes = slices.Concat(axes, spec.Dims[0].Axes)
		return []*sdy.Sharding{sdy.NewSharding(g.c, spec)}
	}
	body := s.b.Module().NewRegion()
	block := body.AddBlock([]ir.Type{g.tensor(x.Tensor().Dim(0)/2, x.Tensor().Dim(1))})
	inner := s.b.In(block)
	inner.Create(ir.OpState{Name: "sdy.return", Operands: []ir.Value{g.nested(s, inner, block.Arg(0))}})
	return sdy.ManualComputation(s.b, []ir.Value{x}, []ir.Type{x.Type()}, boundary(), boundary(), axes, body).Result(0)
}
