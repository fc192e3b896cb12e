package rule_test

import (
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/stretchr/testify/require"
)

// A reshape of 8 to 2x4 has factors of 2 and 4. An axis of size 4 uses up the first,
// and halves the second.
func ExampleProjection() {
	c := ir.NewContext(ir.NewRegistry(fn.Dialect(), stablehlo.Dialect(), sdy.Dialect()))
	m, err := ir.Parse(c, ir.Source{Text: `sdy.mesh @mesh = <["x"=4]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = stablehlo.reshape %a : (tensor<8xf32>) -> tensor<2x4xf32>
  return
}`})
	if err != nil {
		log.Fatal(err)
	}
	op := fn.FuncOp{Op: m.Op().LookupSymbol("main")}.Entry().First()
	r, s := rule.NewTable(nil).Of(op), sdy.ShardingOf(op.Operand(0))
	fmt.Println(sdy.NewOpShardingRule(c, r.Spec()))

	p := r.Project(s.Mesh(op), []*sdy.Sharding{s})
	for f := range r.NumFactors() {
		p.SetAxes(1, f, p.Axes(0, f))
	}
	fmt.Println(sdy.Closed(c, s.MeshRef(), p.Dims(1)))
	// Output:
	// #sdy.op_sharding_rule<([ij])->([i, j]) {i=2, j=4}>
	// #sdy.sharding<@mesh, [{"x":(1)2}, {"x":(2)2}]>
}

// owners lists, for each element in row-major order, the coordinates on the mesh
// of the devices that hold it, as a bit set.
func owners(mesh *sdy.Mesh, shape []int64, dims [][]sdy.Axis) []uint64 {
	count := int64(1)
	for _, size := range shape {
		count *= size
	}
	sets := make([]uint64, count)
	for element := range sets {
		for device := range mesh.NumDevices() {
			holds, rest := true, int64(element)
			for d, size := range slices.Backward(shape) {
				tile := (size-1)/mesh.Size(dims[d]) + 1
				holds, rest = holds && rest%size/tile == mesh.ShardIndex(device, dims[d]), rest/size
			}
			if holds {
				sets[element] |= 1 << device
			}
		}
	}
	return sets
}

// Whenever the rule and the projection call a reshape local, each element stays on
// its devices. And projecting a sharding and back always gives that sharding.
func TestLocalReshapesMoveNoElement(t *testing.T) {
	c := ir.NewContext(allDialects())
	mesh, err := sdy.NewMesh(c, []sdy.MeshAxis{{Name: "x", Size: 4}, {Name: "y", Size: 3}, {Name: "z", Size: 2}}, nil)
	require.NoError(t, err)
	b := ir.NewBuilder(ir.AtEnd(ir.NewModule(c).Body()), ir.Loc{})
	table, random, local := rule.NewTable(nil), rand.New(rand.NewPCG(1, 0)), 0
	for range 3000 {
		shapes := [2][]int64{slices.Repeat([]int64{1}, 1+random.IntN(3)), slices.Repeat([]int64{1}, 1+random.IntN(3))}
		for _, prime := range []int64{2, 2, 3, 2, 3}[:2+random.IntN(4)] {
			for _, shape := range shapes {
				shape[random.IntN(len(shape))] *= prime
			}
		}
		dims := make([][]sdy.Axis, len(shapes[0]))
		for _, i := range random.Perm(3)[:1+random.IntN(2)] {
			d := random.IntN(len(dims))
			dims[d] = append(dims[d], sdy.Axis{Name: mesh.Axes()[i].Name})
		}
		op := stablehlo.Reshape(b, stablehlo.Iota(b, c.TensorType(shapes[0], c.F32Type()), 0), shapes[1]).Def()
		r := table.Of(op)
		p := r.Project(mesh, []*sdy.Sharding{sdy.Closed(c, sdy.MeshRef{Inlined: mesh}, dims)})
		require.Equal(t, fmt.Sprint(dims), fmt.Sprint(p.Dims(0)), "%v", op)

		free := true
		for f := range r.NumFactors() {
			p.SetAxes(1, f, p.Axes(0, f))
			free = free && (r.Factor(f).Local() || len(p.Axes(0, f)) == 0)
		}
		if free && p.Exact(0) && p.Exact(1) {
			local++
			require.Equal(t, owners(mesh, shapes[0], dims), owners(mesh, shapes[1], p.Dims(1)), "%v on %v", op, dims)
		}
	}
	require.Greater(t, local, 500)
}
