package shard

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// The pieces go through files, which can read only consecutive elements.
func TestChunksOfAnySizeMakeUpTheSameTensors(t *testing.T) {
	r, dir := rand.New(rand.NewPCG(3, 4)), t.TempDir()
	stored := func(name int64, data *tensor.Tensor) Source {
		path := filepath.Join(dir, strconv.FormatInt(name, 10))
		require.NoError(t, os.WriteFile(path, tensor.EncodeNPY(data), 0o666))
		f, err := tensor.OpenNPY(path, 0)
		require.NoError(t, err)
		return f
	}
	for range 300 {
		g := Grid{Groups: r.Int64N(3), Parts: r.Int64N(3)}
		var shape []int64
		for range r.IntN(4) {
			shape, g.Counts = append(shape, r.Int64N(8)), append(g.Counts, 1+r.Int64N(3))
		}
		for _, id := range r.Perm(int(tensor.Count(g.Counts)*max(g.Groups, 1)*max(g.Parts, 1)) * (1 + r.IntN(2))) {
			g.Devices = append(g.Devices, int64(id))
		}
		l, whole, limit := newLayout(g), tensor.New(tensor.Int32, shape...), 1+r.Int64N(40)
		for i := range whole.Len() {
			whole.SetInt(i, int64(i+1))
		}

		cut := make([][]byte, len(g.Devices))
		require.NoError(t, l.cut(stored(-1, whole), limit, func(p Piece) error {
			cut[p.Device] = append(cut[p.Device], tensor.NPYElements(p.Data)...)
			return nil
		}))
		pieces, err := Shard(whole, l)
		require.NoError(t, err)
		j := joiner{Layout: l, shape: shape, held: make([]Source, len(pieces))}
		for _, p := range pieces {
			require.Equal(t, string(tensor.NPYElements(p.Data)), string(cut[p.Device]), "%v of %v", shape, g)
			at, _ := l.position(p.Device)
			if r.IntN(2) == 0 {
				p.Data = p.Data.Slice(nil, l.tileAt(at, shape).Shape())
			}
			j.held[at] = stored(at, p.Data)
		}

		joined := make([]string, max(g.Groups, 1))
		require.NoError(t, j.join(limit, func(group int64, part *tensor.Tensor) error {
			require.LessOrEqual(t, int64(part.Len()), limit)
			joined[group] += string(tensor.NPYElements(part))
			return nil
		}))
		for _, got := range joined {
			require.Equal(t, string(tensor.NPYElements(whole)), got, "%v of %v", shape, g)
		}
	}
}
