package hlosharding_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/shard"
)

func Example() {
	s, _ := hlosharding.Parse("{devices=[4,1,2]<=[2,4]T(1,0) last_tile_dim_replicate}")
	c := newContext()
	mesh, _ := hlosharding.InferMesh(c, 0, s)
	spec, _, _ := s.ToSdy(mesh, 2)
	fmt.Println(sdy.NewSharding(c, spec))

	layout, _ := s.Layout(0)
	tile, _ := layout.Tile(5, []int64{8, 3})
	fmt.Println(tile.Start, tile.Limit)
	// Output:
	// #sdy.sharding<mesh<["_axis_0"=2, "_axis_1"=4]>, [{"_axis_1"}, {}]>
	// [2 0] [4 3]
}

func newContext() *ir.Context { return ir.NewContext(ir.NewRegistry(sdy.Dialect())) }

func parse(t testing.TB, text string) *hlosharding.Sharding {
	s, err := hlosharding.Parse(text)
	require.NoError(t, err, text)
	return s
}

// A vector is a line of vectors.jsonl, whose printed forms and tiles were checked against jaxlib 0.10.2.
type vector struct {
	Sharding, Printed string
	Devices           int64
	Shape             []int64
	Tiles             []*vectorTile
	Mesh              string `json:"sdy_mesh"`
	Sdy               string `json:"sdy_sharding"`
}

type vectorTile struct {
	Start, Limit []int64
	Group        int64 `json:"manual_group"`
}

func vectors(t testing.TB) []vector {
	data, err := os.ReadFile("testdata/vectors.jsonl")
	require.NoError(t, err)
	var all []vector
	for line := range strings.Lines(string(data)) {
		var v vector
		require.NoError(t, json.Unmarshal([]byte(line), &v))
		all = append(all, v)
	}
	require.Len(t, all, 64)
	return all
}

func tiles(l *shard.Layout, devices int64, shape []int64) []*vectorTile {
	all := make([]*vectorTile, devices)
	for device := range devices {
		if tile, ok := l.Tile(device, shape); ok {
			all[device] = &vectorTile{tile.Start, tile.Limit, tile.Group}
		}
	}
	return all
}

func TestVectors(t *testing.T) {
	for _, v := range vectors(t) {
		s := parse(t, v.Sharding)
		require.Equal(t, v.Printed, s.String())
		l, err := s.Layout(v.Devices)
		require.NoError(t, err, v.Sharding)
		require.Equal(t, v.Tiles, tiles(l, v.Devices, v.Shape), v.Sharding)

		groups, err := shard.FactorManual(nil, l)
		require.NoError(t, err)
		for id, group := range groups {
			for _, device := range group.Layout.Devices() {
				require.EqualValues(t, v.Tiles[device].Group, id, v.Sharding)
			}
		}
		if v.Sdy == "" {
			continue
		}
		c := newContext()
		meshAttr, err := c.ParseAttr(v.Mesh)
		require.NoError(t, err)
		shardingAttr, err := c.ParseAttr(v.Sdy)
		require.NoError(t, err)
		mesh, want := meshAttr.(*sdy.Mesh), shardingAttr.(*sdy.Sharding)

		spec, _, err := s.ToSdy(mesh, len(v.Shape))
		require.NoError(t, err, v.Sharding)
		spec.Mesh = want.MeshRef()
		require.Equal(t, v.Sdy, sdy.NewSharding(c, spec).String(), v.Sharding)

		for _, export := range []func(*sdy.Mesh, *sdy.Sharding, ...sdy.Axis) (*hlosharding.Sharding, error){hlosharding.FromSdy, hlosharding.Named} {
			back, err := export(mesh, want)
			require.NoError(t, err)
			l, err = parse(t, back.String()).Layout(v.Devices)
			require.NoError(t, err)
			require.Equal(t, v.Tiles, tiles(l, v.Devices, v.Shape), "%s as %v", v.Sdy, back)
		}
	}
}

func TestPrinting(t *testing.T) {
	for text, want := range map[string]string{
		"{}":                       "{}",
		"{ shard_like 2 unknown }": "{unknown shard_like 2}",
		"{devices=[1,1]<=[1] last_tile_dims={manual}}":                    "{manual}",
		"{device=3 maximal}":                                              "{maximal device=3}",
		`{mesh["x"=2] [{'0'}]}`:                                           "{mesh['x'=2], [{'x'}]}",
		`{mesh["it's"=2], []}`:                                            `{mesh['it\'s'=2], replicated}`,
		`{manual metadata={{op_name="}"}, {source_line=1}}}`:              "{manual}",
		"{" + strings.Repeat("{manual},", 5) + "/*index=5*/{replicated}}": "{" + strings.Repeat("{manual}, ", 5) + "/*index=5*/{replicated}}",
	} {
		require.Equal(t, want, parse(t, text).String())
	}
}

var refusals = map[string]string{
	"":                                       "expected '{', but the text ends",
	"{replicated} x":                         "at character 14",
	"{replicated manual}":                    "only one kind",
	"{shard_as 1}":                           "has no kind",
	"{{{replicated}}}":                       "expected replicated",
	"{maximal}":                              "go together",
	"{maximal device=-1}":                    "expected a number",
	"{devices=[1]0}":                         "two devices or more",
	"{devices=[2]1,1}":                       "device 1 is listed twice",
	"{devices=[2,2]0,1,2}":                   "4 places, but 3 devices",
	"{devices=[2,2]<=[8]}":                   "4 places, but 8 devices",
	"{devices=[4]<=[2,2]}":                   "expected 'T'",
	"{devices=[4]<=[2,2]T(0,0)}":             "each of the 2 dimensions once",
	"{devices=[0]<=[0]}":                     "between 1 and 1048576 devices",
	"{devices=[4294967296,4294967296]<=[1]}": "between 1 and 1048576 devices",
	"{devices=[2]<=[2] last_tile_dims={manual,manual}}":                  "more subgroups than dimensions",
	"{devices=[2]<=[2] last_tile_dims={manual} last_tile_dim_replicate}": "only one list of subgroups",
	"{mesh[x=2], []}":                             "a name in quotes",
	"{mesh['x'=2], [{'y'}]}":                      `no axis "y"`,
	"{mesh['x'=2], [{'x'}], manual={'x'}}":        "used twice",
	"{mesh['x'=2,'y'=2], [], manual={'y','x'}}":   "write {'x', 'y'}",
	"{mesh['x'=2], device_ids=(1,1), replicated}": "each of 0..1 once",
	"{mesh['1'=2], replicated}":                   "reads as an index",
}

func TestRefusals(t *testing.T) {
	for text, want := range refusals {
		_, err := hlosharding.Parse(text)
		require.ErrorContains(t, err, want, text)
	}
}

// Shardings that are made on one mesh, in any order of devices, must fit on an inferred one.
func TestInferMesh(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		c := newContext()
		axes, n := make([]sdy.MeshAxis, 1+r.IntN(4)), int64(1)
		for i := range axes {
			axes[i] = sdy.MeshAxis{Name: string(rune('a' + i)), Size: 1 + r.Int64N(4)}
			n *= axes[i].Size
		}
		var ids []int64
		if r.IntN(2) == 0 {
			for _, id := range r.Perm(int(n)) {
				ids = append(ids, int64(id))
			}
		}
		mesh, err := sdy.NewMesh(c, axes, ids)
		require.NoError(t, err)
		shardings := make([]*hlosharding.Sharding, 1+r.IntN(4))
		for i := range shardings {
			var lists [5][]sdy.Axis // two dimensions, then manual, unreduced and unused axes
			for _, a := range r.Perm(len(axes)) {
				to := &lists[r.IntN(len(lists))]
				*to = append(*to, sdy.Axis{Name: axes[a].Name})
			}
			spec := sdy.ShardingSpec{Mesh: sdy.MeshRef{Inlined: mesh}, Dims: []sdy.Dim{{Axes: lists[0]}, {Axes: lists[1]}}, Unreduced: mesh.Union(lists[3])}
			shardings[i], err = hlosharding.FromSdy(mesh, sdy.NewSharding(c, spec), lists[2]...)
			require.NoError(t, err)
		}
		inferred, err := hlosharding.InferMesh(c, n, shardings...)
		require.NoError(t, err, "%v", shardings)
		for _, s := range shardings {
			spec, manual, err := s.ToSdy(inferred, 2)
			require.NoError(t, err, "%v", shardings)
			got, err := shard.LayoutOf(inferred, sdy.NewSharding(c, spec), manual...)
			require.NoError(t, err)
			want, err := s.Layout(n)
			require.NoError(t, err)
			require.Equal(t, holdings(want), holdings(got), "%v on %v", s, inferred)
		}
	}
}

// holdings lists each device's tile, with groups and parts numbered in order of appearance.
func holdings(l *shard.Layout) []shard.Tile {
	var all []shard.Tile
	var groups, parts []int64
	for _, device := range l.Devices() {
		tile, _ := l.Tile(device, []int64{256, 256})
		groups, parts = append(groups, tile.Group), append(parts, tile.Part)
		tile.Group, tile.Part = int64(slices.Index(groups, tile.Group)), int64(slices.Index(parts, tile.Part))
		all = append(all, tile)
	}
	return all
}

func FuzzParse(f *testing.F) {
	for _, v := range vectors(f) {
		f.Add(v.Sharding)
	}
	for text := range refusals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := hlosharding.Parse(text)
		if err != nil {
			return
		}
		require.Equal(t, s.String(), parse(t, s.String()).String())
		if s.NumDevices() == 0 || s.NumDevices() > 256 {
			return
		}
		l, err := s.Layout(0)
		require.NoError(t, err)
		if mesh, err := hlosharding.InferMesh(newContext(), 0, s); err == nil && s.NumDevices() > 1 {
			_, _, err := s.ToSdy(mesh, len(l.Grid().Counts))
			require.NoError(t, err)
		}
	})
}
