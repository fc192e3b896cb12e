package transform

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
)

// held lists the row-major indices of the elements that a device holds.
func held(m *sdy.Mesh, device int64, dims [][]sdy.Axis, shape []int64) (elements []int64) {
	strides := tensor.Strides(shape)
	for i := range tensor.Count(shape) {
		mine := true
		for d, axes := range dims {
			mine = mine && i/strides[d]%shape[d]/(shape[d]/m.Size(axes)) == m.ShardIndex(device, axes)
		}
		if mine {
			elements = append(elements, i)
		}
	}
	return elements
}

func TestReshapeAxesMovesNoElement(t *testing.T) {
	m, err := sdy.NewMesh(ir.NewContext(ir.NewRegistry()), []sdy.MeshAxis{{Name: "x", Size: 4}, {Name: "y", Size: 3}}, nil)
	require.NoError(t, err)
	r := rand.New(rand.NewPCG(1, 0))
	draw := func() []int64 {
		shape := []int64{1, 1, 1}[:1+r.IntN(3)]
		for _, factor := range []int64{2, 2, 2, 2, 3} {
			shape[r.IntN(len(shape))] *= factor
		}
		return shape
	}
	found := 0
	for range 1000 {
		from, to := draw(), draw()
		dims := make([][]sdy.Axis, len(from))
		for _, i := range r.Perm(2) {
			a, d := sdy.Axis{Name: m.Axes()[i].Name}, r.IntN(len(from))
			if from[d]%(m.Size(dims[d])*m.AxisSize(a)) == 0 {
				dims[d] = append(dims[d], a)
			}
		}
		got, ok := reshapeAxes(m, dims, from, to)
		if !ok {
			continue
		}
		found++
		for device := range m.NumDevices() {
			require.Equal(t, held(m, device, dims, from), held(m, device, got, to), "%v %v to %v %v", from, dims, to, got)
		}
	}
	require.Greater(t, found, 300)
}
