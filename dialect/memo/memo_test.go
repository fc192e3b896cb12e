package memo_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/memo"
)

func TestMapAgreesWithGo(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2 {
		var m memo.Map[int]
		counts := map[string]int{}
		for range 20_000 {
			key := make([]int32, rng.IntN(5))
			for i := range key {
				key[i] = rng.Int32N(12) - 2
			}
			count, isNew := m.At(key)
			require.Equal(t, counts[fmt.Sprint(key)], *count)
			require.Equal(t, *count == 0, isNew)
			*count++
			counts[fmt.Sprint(key)]++
		}
		require.Equal(t, len(counts), m.Len())
	}
}

func TestSlabListsAreApart(t *testing.T) {
	var slab memo.Slab[int]
	var lists [][]int
	for n := range 300 {
		list := slab.Make(n)
		for i := range list {
			require.Zero(t, list[i])
			list[i] = n
		}
		lists = append(lists, append(list, n))
	}
	for n, list := range lists {
		for _, v := range list {
			require.Equal(t, n, v)
		}
	}
}
