package sdy_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

// A model is a random mesh whose axes are cut into prime factors, its atoms.
// Any list of axes over those cuts is a list of atoms, on which the algebra is
// that of plain slices.
type model struct {
	*rand.Rand
	ctx   *ir.Context
	mesh  *sdy.Mesh
	atoms []sdy.Axis // in mesh order
}

func forModels(t *testing.T, check func(m model)) {
	t.Helper()
	for seed := range uint64(500) {
		m := model{Rand: rand.New(rand.NewPCG(seed, 0)), ctx: ir.NewContext(ir.NewRegistry(sdy.Dialect()))}
		var axes []sdy.MeshAxis
		devices := 1
		for _, name := range []string{"y", "x"} {
			size, n := int64(1), 1+m.IntN(3)
			for range n {
				atom := sdy.Axis{Name: name, PreSize: size, Size: 2 + m.Int64N(2)}
				if size *= atom.Size; n == 1 {
					atom = sdy.Axis{Name: name}
				}
				m.atoms = append(m.atoms, atom)
			}
			axes, devices = append(axes, sdy.MeshAxis{Name: name, Size: size}), devices*int(size)
		}
		var ids []int64
		for _, id := range m.Perm(devices) {
			ids = append(ids, int64(id))
		}
		var err error
		m.mesh, err = sdy.NewMesh(m.ctx, axes, ids)
		require.NoError(t, err)
		check(m)
	}
}

// list draws distinct atoms, often neighbours, so that they merge.
func (m model) list() []int {
	list := m.Perm(len(m.atoms))[:m.IntN(len(m.atoms)+1)]
	slices.Sort(list[m.IntN(len(list)+1):])
	return list
}

func (m model) axes(list []int) []sdy.Axis {
	var axes []sdy.Axis
	for _, i := range list {
		axes = append(axes, m.atoms[i])
	}
	return m.mesh.Merge(axes)
}

func sameAxes(t *testing.T, want, got []sdy.Axis) {
	t.Helper()
	require.Equal(t, sdy.FormatAxes(want), sdy.FormatAxes(got))
}

func TestSetOperationsFollowAtoms(t *testing.T) {
	forModels(t, func(m model) {
		a, b := m.list(), m.list()
		rest := slices.DeleteFunc(slices.Clone(a), func(i int) bool { return slices.Contains(b, i) })
		union := slices.Sorted(slices.Values(slices.Concat(rest, b)))
		sameAxes(t, m.axes(union), m.mesh.Union(m.axes(a), m.axes(b)))
		sameAxes(t, m.axes(rest), m.mesh.Merge(m.mesh.Subtract(m.axes(a), m.axes(b))))
		require.Equal(t, len(rest) < len(a), sdy.Overlap(m.axes(a), m.axes(b)))

		others := m.mesh.Complement(m.axes(a))
		require.False(t, sdy.Overlap(others, m.axes(a)))
		require.Equal(t, m.mesh.NumDevices(), m.mesh.Size(others)*m.mesh.Size(m.axes(a)))
	})
}

func TestPrefixesAndSuffixesFollowAtoms(t *testing.T) {
	forModels(t, func(m model) {
		a, b := m.list(), m.list()
		cut := m.IntN(len(a) + 1)
		rest, ok := m.mesh.CutPrefix(m.axes(a), m.axes(a[:cut]))
		require.True(t, ok)
		sameAxes(t, m.axes(a[cut:]), rest)
		rest, ok = m.mesh.CutSuffix(m.axes(a), m.axes(a[cut:]))
		require.True(t, ok)
		sameAxes(t, m.axes(a[:cut]), rest)

		_, ok = m.mesh.CutSuffix(m.axes(a), m.axes(b))
		require.Equal(t, len(b) <= len(a) && slices.Equal(a[len(a)-len(b):], b), ok)

		b = slices.Concat(a[:cut], slices.DeleteFunc(b, func(i int) bool { return slices.Contains(a[:cut], i) }))
		for cut < min(len(a), len(b)) && a[cut] == b[cut] {
			cut++
		}
		sameAxes(t, m.axes(a[:cut]), sdy.CommonPrefix(m.axes(a), m.axes(b)))
		require.Equal(t, cut == len(b), sdy.HasPrefix(m.axes(a), m.axes(b)))
	})
}

func TestRefineMakesAxesEqualOrDisjoint(t *testing.T) {
	forModels(t, func(m model) {
		a, b := m.axes(m.list()), m.axes(m.list())
		refined, ok := m.mesh.Refine(a, b)
		require.True(t, ok)
		sameAxes(t, a, m.mesh.Merge(refined[0]))
		sameAxes(t, b, m.mesh.Merge(refined[1]))
		for _, x := range refined[0] {
			for _, y := range refined[1] {
				require.Equal(t, x == y, x.Conflicts(y))
			}
		}
	})
}

func TestMergedListsAreValidShardings(t *testing.T) {
	forModels(t, func(m model) {
		a := m.list()
		cut := m.IntN(len(a) + 1)
		s := sdy.NewSharding(m.ctx, sdy.ShardingSpec{
			Mesh: sdy.MeshRef{Inlined: m.mesh}, Dims: []sdy.Dim{{Axes: m.axes(a[:cut])}}, Unreduced: m.mesh.Union(m.axes(a[cut:])),
		})
		require.NoError(t, s.Verify(m.mesh, 1))
		parsed, err := m.ctx.ParseAttr(s.String())
		require.NoError(t, err)
		require.Same(t, s, parsed)
	})
}

// The digits of a device's row-major position are its coordinates on the atoms.
func TestDevicesAreNumberedByAtoms(t *testing.T) {
	forModels(t, func(m model) {
		list, seen := m.list(), map[int64]bool{}
		for _, group := range m.mesh.Groups(m.axes(list)) {
			for index, device := range group {
				digits, position := make([]int64, len(m.atoms)), m.mesh.Position(device)
				for i, atom := range slices.Backward(m.atoms) {
					digits[i], position = position%m.mesh.AxisSize(atom), position/m.mesh.AxisSize(atom)
				}
				var want int64
				for _, i := range list {
					want = want*m.mesh.AxisSize(m.atoms[i]) + digits[i]
				}
				others := m.mesh.Complement(m.axes(list))
				if seen[device] = true; want != int64(index) || want != m.mesh.ShardIndex(device, m.axes(list)) ||
					m.mesh.ShardIndex(device, others) != m.mesh.ShardIndex(group[0], others) {
					t.Fatalf("device %d is member %d of %v along %v of %v", device, index, group, m.axes(list), m.mesh)
				}
			}
		}
		require.Len(t, seen, int(m.mesh.NumDevices()))
	})
}

func TestFactorizationsThatCannotCoexist(t *testing.T) {
	mesh, err := sdy.NewMesh(ir.NewContext(ir.NewRegistry()), []sdy.MeshAxis{{Name: "x", Size: 12}}, nil)
	require.NoError(t, err)
	sub := func(pre, size int64) []sdy.Axis { return []sdy.Axis{mesh.SubAxis("x", pre, size)} }
	require.True(t, sub(1, 2)[0].Conflicts(sub(3, 2)[0]))
	require.False(t, sub(1, 2)[0].Conflicts(sub(6, 2)[0]))
	_, ok := mesh.Refine(sub(1, 4), sub(1, 6))
	require.False(t, ok)
	sameAxes(t, sub(1, 2), sdy.CommonPrefix(sub(1, 4), sub(1, 6)))
}
