package solve

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func randomProblem(random *rand.Rand, nodes, labels, edges int) *Problem {
	costs := func(n int) (list []float64) {
		for range n {
			list = append(list, float64(random.IntN(100)))
		}
		return list
	}
	p := &Problem{}
	for range nodes {
		p.Nodes = append(p.Nodes, costs(1+random.IntN(labels)))
	}
	for range edges {
		a, b := random.IntN(nodes), random.IntN(nodes)
		p.Edges = append(p.Edges, Edge{int32(a), int32(b), costs(len(p.Nodes[a]) * len(p.Nodes[b]))})
	}
	return p
}

func bruteForce(p *Problem) float64 {
	labels, least := make([]int32, len(p.Nodes)), math.Inf(1)
	for n := 0; n < len(labels); {
		least = min(least, p.Cost(labels))
		for n = 0; n < len(labels); n++ {
			if labels[n]++; int(labels[n]) < len(p.Nodes[n]) {
				break
			}
			labels[n] = 0
		}
	}
	return least
}

func TestTinyGraphsAreSolvedExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		p := randomProblem(random, 1+random.IntN(8), 4, random.IntN(24))
		a, least := p.Solve(make([]int32, len(p.Nodes)), Effort{}), bruteForce(p)
		require.Equal(t, least, a.Cost)
		require.Equal(t, least, p.Cost(a.Labels))
		require.LessOrEqual(t, a.Bound, least)
	}
}

// Solve enumerates a core this small, so the heuristics are called directly.
func TestTheBoundHoldsAndRoundsNeverLose(t *testing.T) {
	random, tight := rand.New(rand.NewPCG(3, 4)), 0
	for range 300 {
		r := newReduction(randomProblem(random, 8, 4, 30))
		p, _ := r.core()
		best := Answer{Labels: make([]int32, len(p.Nodes))}
		m := newPassing(p)
		for range 50 {
			best.Bound = max(best.Bound, m.pass())
		}
		m.decode(best.Labels)
		best.Cost = p.Cost(best.Labels)
		least := bruteForce(p)
		require.LessOrEqual(t, best.Bound, least*(1+1e-12))
		if best.Bound > least*(1-1e-4) {
			tight++
		}
		p.polish(best.Labels, best.Labels, random)
		require.LessOrEqual(t, p.Cost(best.Labels), best.Cost)
	}
	require.Greater(t, tight, 100, "a bound of 0 would hold too")
}
