package randprog_test

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/smallfloat"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/local"
	hlo "github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/tools/internal/randprog"
)

// A program is a chain of ops whose annotations are being drawn.
type program struct {
	*randprog.Program
	// refs has the mesh, and maybe one that orders the devices or cuts them otherwise.
	refs   []sdy.MeshRef
	meshes []*sdy.Mesh
	// replicas each hold the whole mesh.
	replicas int64
	// moves is set if every op only moves elements, and so must keep their bits.
	moves bool

	manualAxes []sdy.Axis  // around the builder
	depth      int         // of the chains around the builder
	shared     []fn.FuncOp // the functions that suit any caller
}

// drawProgram completes base. With moves, its results hold only elements of its arguments.
func drawProgram(base *randprog.Program, moves bool) *program {
	p := &program{Program: base, refs: []sdy.MeshRef{base.Ref}, meshes: []*sdy.Mesh{base.Mesh}, replicas: 1, moves: moves}
	if p.Chance(6) {
		p.addMesh()
	}
	if p.Chance(10) {
		p.replicas = p.Between(2, 3)
		sdy.SetDeviceCounts(p.Module, p.replicas, p.Mesh.NumDevices())
	}
	c := p.Module.Context()
	elem := randprog.Pick[ir.Type](base, c.IntType(32), c.IntType(32), c.F32Type(), c.F64Type(), c.IntType(1), c.UintType(16), c.ComplexType(c.F32Type()))
	if moves {
		elem = randprog.Pick[ir.Type](base, c.F32Type(), c.F64Type(), c.SmallFloatType(smallfloat.BF16), c.ComplexType(c.F32Type()))
	}
	shape := p.Shape()
	for d := range shape {
		if len(shape) < 3 && p.Chance(2) {
			shape[d] = p.Between(5, 26)
		}
	}
	var results []ir.Value
	for _, v := range p.chain(p.Arg(shape, elem), p.Between(2, 6)) {
		if !v.Used() || p.Chance(5) {
			results = append(results, v)
		}
	}
	p.Return(results, p.shardings(results, false))
	sdy.SetArgShardings(p.Main.Op, p.shardings(p.Main.Entry().Args(), false))
	return p
}

// A draw builds ops on x, and returns their results, or nil if x does not suit it.
type draw func(x ir.Value) []ir.Value

func (p *program) draws() []draw {
	draws := []draw{p.constraint, p.roll, p.loop, p.branch, p.call, p.collective}
	if !p.moves {
		draws = append(draws, p.sum, p.wideWindow, p.scan, p.argmax)
	}
	if p.depth < 3 {
		draws = append(draws, p.manual, p.manual, p.manual, p.outlined)
	}
	if len(p.manualAxes) > 0 {
		draws = append(draws, p.constraint, p.constraint, p.call, p.amongManualAxes)
	} else if p.replicas > 1 && !p.moves {
		draws = append(draws, p.amongReplicas, p.amongReplicas)
	}
	if !p.moves {
		draws = append(draws, func(x ir.Value) []ir.Value { return randprog.Stencil(p.Program, x) })
	}
	moving := []string{"broadcast", "transpose", "reshape", "reverse", "concatenate", "slice", "pad", "dynamic_slice", "dynamic_update_slice", "gather"}
	for _, f := range randprog.Families() {
		if !p.moves || slices.Contains(moving, f.Name) {
			draws = append(draws, func(x ir.Value) []ir.Value { return f.Draw(p.Program, x) })
		}
	}
	return draws
}

// chain draws up to n ops, of which most use the one before, and returns all values, from x on.
func (p *program) chain(x ir.Value, n int64) []ir.Value {
	p.depth++
	defer func() { p.depth-- }()
	values, draws := []ir.Value{x}, p.draws()
	for range n {
		if x = values[len(values)-1]; p.Chance(4) {
			x = randprog.Pick(p.Program, values...)
		}
		if x.Tensor().NumElements() > 2000 {
			continue
		}
		results := randprog.Pick(p.Program, draws...)(x)
		if len(results) > 0 && len(results) == results[0].Def().NumResults() && sdy.ShardingOf(results[0]) == nil && p.Chance(3) {
			sdy.SetResultShardings(results[0].Def(), p.shardings(results, true))
		}
		values = append(values, results...)
	}
	return values
}

func (p *program) addMesh() {
	n := p.Mesh.NumDevices()
	axes, ids := p.Mesh.Axes(), make([]int64, n)
	for i := range ids {
		ids[i] = int64(i)
	}
	if p.Chance(2) {
		axes = []sdy.MeshAxis{{Name: "all", Size: n}}
	}
	mesh, err := sdy.NewMesh(p.Module.Context(), axes, randprog.Shuffled(p.Program, ids))
	p.B.Fail(err)
	sdy.DefineMesh(ir.NewBuilder(ir.Before(p.Main.Op), ir.Loc{}), "other", mesh)
	p.refs, p.meshes = append(p.refs, sdy.MeshRef{Name: "other"}), append(p.meshes, mesh)
}

// shardings draws one for each value, on one mesh if together is set. Otherwise some are nil.
func (p *program) shardings(values []ir.Value, together bool) []*sdy.Sharding {
	list, mesh := make([]*sdy.Sharding, len(values)), p.N(len(p.refs))
	for i, v := range values {
		if !together {
			if mesh = p.N(len(p.refs)); p.Chance(4) {
				continue
			}
		}
		if len(p.manualAxes) == 0 {
			p.Ref, p.Mesh = p.refs[mesh], p.meshes[mesh]
		}
		spec := p.Closed(p.Split(v.Tensor().Shape(), p.freeAtoms(), true)).Spec()
		for d := range spec.Dims {
			spec.Dims[d].Open = v.Tensor().Dim(d) > 0 && p.Chance(6)
		}
		list[i] = sdy.NewSharding(p.Module.Context(), spec)
	}
	p.Ref, p.Mesh = p.refs[0], p.meshes[0]
	return list
}

// freeAtoms is like Atoms, without the manual axes.
func (p *program) freeAtoms() []sdy.Axis {
	return slices.DeleteFunc(p.Atoms(), func(a sdy.Axis) bool { return slices.Contains(p.manualAxes, sdy.Axis{Name: a.Name}) })
}

func (p *program) constraint(x ir.Value) []ir.Value {
	return []ir.Value{sdy.ShardingConstraint(p.B, x, p.shardings([]ir.Value{x}, true)[0])}
}

// sum adds two reductions, whose partial results can be added before they are combined.
func (p *program) sum(x ir.Value) []ir.Value {
	t := x.Tensor()
	if t.Rank() == 0 {
		return nil
	}
	by, dims := p.combiner(t), []int64{int64(p.N(t.Rank()))}
	reduce := func(x ir.Value) ir.Value {
		return hlo.Reduce(p.B, []ir.Value{x}, []ir.Value{p.identity(t, by)}, dims, p.body(t, by))[0]
	}
	return []ir.Value{local.Combine(p.B, by, reduce(x), reduce(p.Arg(t.Shape(), t.Elem())))}
}

func (p *program) combiner(t *ir.TensorType) local.Combiner {
	if _, unordered := t.Elem().(*ir.ComplexType); unordered {
		return local.Sum
	}
	return randprog.Pick(p.Program, local.Sum, local.Max, local.Min)
}

func (p *program) identity(t *ir.TensorType, by local.Combiner) ir.Value {
	return local.Identity(p.B, by, t.WithShape(nil))
}

func (p *program) body(t *ir.TensorType, by local.Combiner) ir.Region {
	return hlo.Combiner(p.B, t.Elem(), func(b *ir.Builder, x, y ir.Value) ir.Value { return local.Combine(b, by, x, y) })
}

// slide reduces windows of a size along one dimension.
func (p *program) slide(x ir.Value, dim int, size, stride int64, padding [2]int64) []ir.Value {
	t := x.Tensor()
	ones := slices.Repeat([]int64{1}, t.Rank())
	sizes, strides, pads, by := slices.Clone(ones), slices.Clone(ones), make([][2]int64, t.Rank()), p.combiner(t)
	sizes[dim], strides[dim], pads[dim] = size, stride, padding
	return hlo.ReduceWindow(p.B, []ir.Value{x}, []ir.Value{p.identity(t, by)}, sizes, strides, ones, ones, pads, p.body(t, by))
}

func (p *program) wideWindow(x ir.Value) []ir.Value {
	if x.Tensor().Rank() == 0 || x.Tensor().NumElements() == 0 {
		return nil
	}
	dim := p.N(x.Tensor().Rank())
	return p.slide(x, dim, p.Between(1, min(x.Tensor().Dim(dim), 12)), p.Between(1, 3), [2]int64{p.Between(0, 7), p.Between(0, 7)})
}

func (p *program) scan(x ir.Value) []ir.Value {
	if x.Tensor().Rank() == 0 || x.Tensor().NumElements() == 0 {
		return nil
	}
	dim := p.N(x.Tensor().Rank())
	size := x.Tensor().Dim(dim)
	return p.slide(x, dim, size, 1, randprog.Pick(p.Program, [2]int64{size - 1, 0}, [2]int64{0, size - 1}))
}

// argmax draws JAX's, or one that keeps the last of equals, on integers that rounding cannot reorder.
func (p *program) argmax(x ir.Value) []ir.Value {
	t, c := x.Tensor(), p.Module.Context()
	if elem, ok := t.Elem().(*ir.IntType); !ok || elem.Width() == 1 || t.Rank() == 0 {
		return nil
	}
	dim, index := int64(p.N(t.Rank())), t.WithElem(c.IntType(32))
	value, position := t.WithShape(nil), index.WithShape(nil)
	last := p.Chance(4)
	body := hlo.Region(p.B, []ir.Type{value, position, value, position}, func(b *ir.Builder, a []ir.Value) []ir.Value {
		greater := hlo.Compare(b, a[0], a[2], hlo.GT, hlo.CompareDefault)
		first := greater
		if !last {
			first = hlo.Or(b, greater, hlo.And(b, hlo.Compare(b, a[0], a[2], hlo.EQ, hlo.CompareDefault), hlo.Compare(b, a[1], a[3], hlo.LT, hlo.CompareDefault)))
		}
		return []ir.Value{hlo.Select(b, greater, a[0], a[2]), hlo.Select(b, first, a[1], a[3])}
	})
	inits := []ir.Value{hlo.ConstantInts(p.B, value, p.Between(0, 3)), hlo.ConstantInts(p.B, position, 0)}
	return hlo.Reduce(p.B, []ir.Value{x, hlo.Iota(p.B, index, dim)}, inits, []int64{dim}, body)
}

func (p *program) roll(x ir.Value) []ir.Value {
	t := x.Tensor()
	if t.Rank() == 0 {
		return nil
	}
	dim := p.N(t.Rank())
	if p.Chance(2) {
		return []ir.Value{rolled(p.B, x, dim, p.N(1<<10))}
	}
	size := t.Dim(dim) // a periodic border
	return []ir.Value{hlo.Concatenate(p.B, []ir.Value{part(p.B, x, dim, p.Between(0, size), size), x, part(p.B, x, dim, 0, p.Between(0, size))}, int64(dim))}
}

func part(b *ir.Builder, x ir.Value, dim int, start, limit int64) ir.Value {
	t := x.Tensor()
	starts, limits := make([]int64, t.Rank()), slices.Clone(t.Shape())
	starts[dim], limits[dim] = start, limit
	return hlo.Slice(b, x, starts, limits, slices.Repeat([]int64{1}, t.Rank()))
}

func rolled(b *ir.Builder, x ir.Value, dim, by int) ir.Value {
	size := x.Tensor().Dim(dim)
	cut := int64(by) % (size + 1)
	return hlo.Concatenate(b, []ir.Value{part(b, x, dim, cut, size), part(b, x, dim, 0, cut)}, int64(dim))
}
