// Package randprog draws meshes, shardings and StableHLO ops for the random
// testers, which are its tests. It knows what makes an op valid, and nothing of
// what makes one local.
package randprog

import (
	"math/rand/v2"
	"slices"

	"pgregory.net/rapid"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/smallfloat"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/spmd"
)

// A Program is a module whose @main is being drawn.
type Program struct {
	Module *ir.Module
	Main   fn.FuncOp
	// B builds at the end of Main.
	B    *ir.Builder
	Mesh *sdy.Mesh
	Ref  sdy.MeshRef
	// Ranges says from where to draw the arguments that are data, and not indices.
	Ranges map[int]spmd.Range

	t       *rapid.T
	c       *ir.Context
	draws   uint64
	scatter rand.PCG
}

// New returns a program with a mesh and an empty @main.
func New(t *rapid.T, reg *ir.Registry) *Program {
	p := &Program{t: t, c: ir.NewContext(reg), Ref: sdy.MeshRef{Name: "mesh"}, Ranges: map[int]spmd.Range{}}
	p.Module, p.Mesh = ir.NewModule(p.c), p.drawMesh()
	b := ir.NewBuilder(ir.AtEnd(p.Module.Body()), ir.Loc{})
	sdy.DefineMesh(b, p.Ref.Name, p.Mesh)
	p.Main = fn.Func(b, "main", nil, nil)
	p.B = b.In(p.Main.Entry())
	return p
}

var word = rapid.Uint64()

// N draws a number below n. rapid favours small numbers, so they are scattered
// first, in another way at each draw; 0, which it shrinks towards, stays 0.
func (p *Program) N(n int) int {
	v := word.Draw(p.t, "")
	if p.draws++; v == 0 {
		return 0
	}
	p.scatter.Seed(v, p.draws)
	return int(p.scatter.Uint64() % uint64(n))
}

// Between draws a number from low through high.
func (p *Program) Between(low, high int64) int64 { return low + int64(p.N(int(high-low+1))) }

// Chance is true once in n times.
func (p *Program) Chance(n int) bool { return p.N(n) == n-1 }

// Pick draws one of some choices.
func Pick[T any](p *Program, choices ...T) T { return choices[p.N(len(choices))] }

// Shuffled returns a list in a drawn order.
func Shuffled[T any](p *Program, list []T) []T {
	list = slices.Clone(list)
	for i := 0; i < len(list)-1; i++ {
		j := i + p.N(len(list)-i)
		list[i], list[j] = list[j], list[i]
	}
	return list
}

func count(n int) []int64 {
	list := make([]int64, n)
	for i := range list {
		list[i] = int64(i)
	}
	return list
}

// order draws a permutation.
func (p *Program) order(n int) []int64 { return Shuffled(p, count(n)) }

// some draws a sorted subset of the numbers below n.
func (p *Program) some(n int) []int64 {
	return slices.DeleteFunc(count(n), func(int64) bool { return p.Chance(2) })
}

// divisor draws a divisor of n, or 1 for 0.
func (p *Program) divisor(n int64) int64 {
	divisors := []int64{1}
	for d := int64(2); d <= n; d++ {
		if n%d == 0 {
			divisors = append(divisors, d)
		}
	}
	return Pick(p, divisors...)
}

func (p *Program) drawMesh() *sdy.Mesh {
	sizes := Pick(p, []int64{2}, []int64{2, 2}, []int64{4}, []int64{3}, []int64{2, 3}, []int64{2, 1, 2}, []int64{2, 2, 2}, []int64{4, 2}, []int64{6},
		[]int64{2, 2, 2}, []int64{2, 3, 2}, []int64{2, 2, 2, 2})
	if p.Chance(50) { // large enough for positions to be computed rather than looked up
		sizes = Pick(p, []int64{6, 6}, []int64{4, 3, 4})
	}
	var axes []sdy.MeshAxis
	devices := 1
	for i, size := range sizes {
		axes, devices = append(axes, sdy.MeshAxis{Name: "xyzw"[i : i+1], Size: size}), devices*int(size)
	}
	var ids []int64
	if p.Chance(4) {
		ids = p.order(devices)
	}
	mesh, err := sdy.NewMesh(p.c, axes, ids)
	if err != nil {
		p.t.Fatal(err)
	}
	return mesh
}

// Atoms returns the mesh's axes in a drawn order, with some cut into sub-axes.
func (p *Program) Atoms() []sdy.Axis {
	var atoms []sdy.Axis
	for _, a := range p.Mesh.Axes() {
		whole := sdy.Axis{Name: a.Name}
		if d := p.divisor(a.Size); d > 1 && d < a.Size {
			major, minor := p.Mesh.Split(whole, d)
			atoms = append(atoms, major, minor)
		} else {
			atoms = append(atoms, whole)
		}
	}
	return Shuffled(p, atoms)
}

// Split draws the axes of each dimension from atoms. Unless uneven is set, they divide it.
func (p *Program) Split(shape []int64, atoms []sdy.Axis, uneven bool) [][]sdy.Axis {
	dims := make([][]sdy.Axis, len(shape))
	for _, a := range atoms {
		if len(shape) == 0 || p.Chance(4) {
			continue
		}
		d := p.N(len(shape))
		if shape[d] > 0 && (uneven || shape[d]%(p.Mesh.Size(dims[d])*p.Mesh.AxisSize(a)) == 0) {
			dims[d] = append(dims[d], a)
		}
	}
	return dims
}

// Closed returns the sharding that splits each dimension on the given axes.
func (p *Program) Closed(dims [][]sdy.Axis) *sdy.Sharding {
	merged := make([][]sdy.Axis, len(dims))
	for d, axes := range dims {
		merged[d] = p.Mesh.Merge(axes)
	}
	return sdy.Closed(p.c, p.Ref, merged)
}

func (p *Program) size() int64 {
	if p.Chance(60) {
		return 0
	}
	return Pick[int64](p, 4, 2, 6, 8, 12, 4, 1, 3, 5)
}

// Shape draws the shape of a small tensor, or now and then of a table with more
// rows than a byte can index.
func (p *Program) Shape() []int64 {
	if p.Chance(30) {
		return []int64{Pick[int64](p, 132, 264), 2}[:1+p.N(2)]
	}
	shape := make([]int64, Pick(p, 1, 2, 2, 3, 3, 0, 4))
	for d := range shape {
		if shape[d] = p.size(); len(shape) > 3 && shape[d] > 4 {
			shape[d] = 2
		}
	}
	return shape
}

// Elem draws an element type.
func (p *Program) Elem() ir.Type {
	c := p.c
	return Pick[ir.Type](p, c.IntType(32), c.F32Type(), c.IntType(32), c.F32Type(), c.IntType(1), c.IntType(8), c.UintType(16),
		c.IntType(64), c.F64Type(), c.SmallFloatType(smallfloat.BF16), c.ComplexType(c.F32Type()))
}

// Arg adds an argument that holds data.
func (p *Program) Arg(shape []int64, elem ir.Type) ir.Value {
	v := p.index(shape, elem)
	if t, ok := elem.(*ir.IntType); ok && t.Width() > 1 {
		p.Ranges[v.Index()] = spmd.Range{Low: -60, High: 60}
	}
	return v
}

// index adds an argument that [spmd.Check] draws by what it indexes.
func (p *Program) index(shape []int64, elem ir.Type) ir.Value {
	v := p.Main.Entry().AddArg(p.c.TensorType(shape, elem), ir.Loc{})
	attrs := make([]*ir.DictAttr, v.Index()+1)
	for i := range v.Index() {
		attrs[i] = p.Main.ArgAttrs(i)
	}
	p.Main.SetType(p.c.FuncType(p.Main.Entry().ArgTypes(), nil))
	p.Main.SetArgAttrs(attrs)
	return v
}

func (p *Program) indexElem() ir.Type {
	c := p.c
	return Pick[ir.Type](p, c.IntType(32), c.IntType(64), c.IntType(8), c.UintType(8), c.IntType(16), c.UintType(32), c.UintType(64))
}

func (p *Program) like(x ir.Value) ir.Value { return p.Arg(x.Tensor().Shape(), x.Tensor().Elem()) }

// Return ends Main with results that have the given shardings, which may be nil.
func (p *Program) Return(values []ir.Value, shardings []*sdy.Sharding) {
	types := fn.Return(p.B, values...).OperandTypes()
	p.Main.SetType(p.c.FuncType(p.Main.Entry().ArgTypes(), types))
	sdy.SetFuncResultShardings(p.Main.Op, shardings)
	if err := p.B.Err(); err != nil {
		p.t.Fatalf("drew an invalid op: %v", err)
	}
}
