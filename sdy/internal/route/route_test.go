package route

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/layout"
)

// A fixture has the mesh of a world, and a tensor that all of its layouts divide.
type fixture struct {
	world
	table  *layout.Table
	mesh   *sdy.Mesh
	tensor *ir.TensorType
}

func newFixture(t testing.TB, w world) fixture {
	c := ir.NewContext(ir.NewRegistry(sdy.Dialect()))
	var axes []sdy.MeshAxis
	for i, size := range w.sizes {
		axes = append(axes, sdy.MeshAxis{Name: string(rune('a' + i)), Size: size})
	}
	mesh, err := sdy.NewMesh(c, axes, nil)
	require.NoError(t, err)
	return fixture{w, layout.NewTable(ir.NewModule(c).Op()), mesh, c.TensorType(slices.Repeat([]int64{mesh.NumDevices()}, w.rank), c.F32Type())}
}

func (f fixture) router() *Router { return New(f.table, pricing.NewModel(nil), Options{}) }

func (f fixture) layoutOf(s state) *layout.Layout {
	var lists [len(s)][]sdy.Axis
	for d, names := range s {
		for _, name := range names {
			lists[d] = append(lists[d], sdy.Axis{Name: string(name)})
		}
	}
	return f.table.Make(f.mesh, lists[:f.rank], lists[partial], sdy.Sum)
}

// draw returns a random layout, which may be partial only if asked.
func (w world) draw(r *rand.Rand, mayBePartial bool) (s state) {
	for _, i := range r.Perm(len(w.sizes)) {
		if d := r.IntN(w.rank + 1); d < w.rank {
			s[d] += string(rune('a' + i))
		} else if mayBePartial && r.IntN(2) == 0 {
			s[partial] = sorted(s[partial], string(rune('a'+i)))
		}
	}
	return s
}

// docs/performance.md quotes what this logs.
func TestRoutesAreAboutAsCheapAsThoseOfAnExhaustiveSearch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var cases, dearer, ours, least, worst float64
	for _, w := range []world{{[]int64{2, 2}, 2}, {[]int64{2, 3}, 2}, {[]int64{7, 7}, 3}, {[]int64{2, 2, 2}, 2}, {[]int64{2, 2, 3}, 3}, {[]int64{2, 2, 2, 2}, 2}} {
		f := newFixture(t, w)
		router := f.router()
		for range 150 {
			from, to := w.draw(r, true), w.draw(r, false)
			got, want := router.Route(f.tensor, f.layoutOf(from), f.layoutOf(to)).Estimate(1).Bytes, w.cheapest(from, to)
			if cases, ours, least = cases+1, ours+got, least+want; got > want+1e-9 {
				dearer, worst = dearer+1, max(worst, got/want)
			}
		}
	}
	t.Logf("%v of %v are dearer, by up to %.2f times; all together move %.3f times the bytes", dearer, cases, worst, ours/least)
	require.Less(t, dearer/cases, 0.1)
	require.Less(t, worst, 1.7)
	require.InDelta(t, 1, ours/least, 0.02)
}

func TestAFreeAxisIsSlicedBeforeAReduction(t *testing.T) {
	f := newFixture(t, world{[]int64{7, 7}, 1})
	route := f.router().Route(f.tensor, f.layoutOf(state{partial: "a"}), f.layoutOf(state{"ab"}))
	var kinds []Kind
	for _, s := range route.Steps {
		kinds = append(kinds, s.Kind)
	}
	require.Equal(t, []Kind{AllSlice, ReduceScatter, Permute}, kinds)
	require.InDelta(t, 1./7, route.Estimate(1).Bytes, 1e-9)
}

// BenchmarkRoute prices routes that the router has not seen.
func BenchmarkRoute(b *testing.B) {
	for _, axes := range []int{3, 6, 10} {
		b.Run(fmt.Sprint(axes, "-axes"), func(b *testing.B) {
			r, f := rand.New(rand.NewPCG(1, 2)), newFixture(b, world{slices.Repeat([]int64{2}, axes), 3})
			var layouts [1024]*layout.Layout
			for i := range layouts {
				layouts[i] = f.layoutOf(f.draw(r, false))
			}
			for router := f.router(); b.Loop(); {
				router.build(f.tensor, layouts[r.IntN(len(layouts))], layouts[r.IntN(len(layouts))], false)
			}
		})
	}
}
