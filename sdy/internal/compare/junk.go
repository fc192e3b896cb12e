package compare

import (
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy/shard"
)

func hasPadding(l *shard.Layout, shape []int64) bool {
	for d, count := range l.Grid().Counts {
		if shape[d]%count != 0 {
			return true
		}
	}
	return false
}

// addJunk fills the padding of argument i on each device. NaN spoils any sum or
// product that reads it, and in later rounds large values win any comparison.
func addJunk(lists [][]*tensor.Tensor, i int, shape []int64, l *shard.Layout, round int) {
	if !hasPadding(l, shape) {
		return
	}
	for device, list := range lists {
		tile, _ := l.Tile(int64(device), shape)
		if slices.Equal(tile.Shape(), list[i].Shape()) {
			continue
		}
		junk := tensor.New(list[i].DType(), list[i].Shape()...)
		parts := junk.Parts()
		for at := range parts.Len() {
			v := [...]float64{77, -77, 0}[(at+at/3+device+round)%3]
			if round%2 == 0 && !junk.DType().IsInteger() {
				v = math.NaN()
			} else if v == 0 && junk.DType() != tensor.Bool {
				v = 101
			}
			parts.SetFloat(at, v)
		}
		tensor.Copy(junk.View(), list[i].View(), tile.Shape())
		list[i] = junk
	}
}

// spreadParts moves the values of an unreduced argument, which are all in its first part, to another in later rounds.
func spreadParts(lists [][]*tensor.Tensor, i int, l *shard.Layout, round int) {
	g := l.Grid()
	if g.Parts == 1 {
		return
	}
	replicas := len(g.Devices) / int(tensor.Count(g.Counts)*g.Parts)
	for holders := range slices.Chunk(g.Devices, int(g.Parts)*replicas) {
		for r, first := range holders[:replicas] {
			other := holders[round%int(g.Parts)*replicas+r]
			lists[first][i], lists[other][i] = lists[other][i], lists[first][i]
		}
	}
}
