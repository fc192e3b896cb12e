package plan

import (
	"math"
	"slices"
)

// These bound the rounds that raise the rent, those that lower it again, and those that only place the copies anew.
const maxRaises, maxCuts, maxRepairs = 10, 4, 6

// fit returns the cheapest plan that it finds within the memory, or else the one that needs the least.
//
// It charges rent for each byte that is held where the plan overflows, and raises that until the plan
// fits. That makes it pay to split more, to gather again instead of keeping a copy, and to leave a
// gather in its loop. The last raise mostly overshoots, so it then looks for a lower rent that still fits.
func (pr *problem) fit(best *Plan) (*Plan, error) {
	memory := best.Memory(-1)
	least, bound := memory.Peak, best.Bound
	if least <= pr.Memory {
		return best, nil
	}
	prices, step := map[int32]float64{}, 0.02*max(best.Price, math.SmallestNonzeroFloat32)/float64(least)
	try := func(scale float64, solve bool) (fits bool, err error) {
		if pr.rent = newRent(prices, scale); solve {
			pr.weigh(memory.lives)
			if _, err := pr.sweep(); err != nil {
				return false, err
			}
		}
		plan := pr.plan()
		if plan == nil {
			return false, nil
		}
		memory, plan.Bound = plan.Memory(-1), bound
		if fits = memory.Peak <= pr.Memory; least > pr.Memory && memory.Peak < least || fits && plan.Price < best.Price {
			best, least = plan, memory.Peak
		}
		return fits, nil
	}
	for raises := 0; least > pr.Memory; raises, step = raises+1, 3*step {
		if raises == maxRaises {
			return best, nil
		}
		pr.charge(prices, memory, step)
		if _, err := try(1, true); err != nil {
			return nil, err
		}
	}
	low, high, fitting := 0.0, 1.0, pr.save()
	for round := range maxCuts + maxRepairs {
		if round == maxCuts {
			low = 0
			pr.load(fitting)
		}
		scale := (low + high) / 2
		fits, err := try(scale, round < maxCuts)
		if err != nil {
			return nil, err
		} else if !fits {
			low = scale
		} else if high = scale; round < maxCuts {
			fitting = pr.save()
		}
	}
	return best, nil
}

// charge adds to the prices at the peak and, at a part of that, at the highest point of each stretch of the program that overflows.
func (pr *problem) charge(prices map[int32]float64, memory Timeline, step float64) {
	const stretches = 8
	for _, at := range memory.PeakAt {
		prices[at] += step
	}
	for i := range int32(stretches) {
		highest := i * pr.End / stretches
		for at := highest; at < (i+1)*pr.End/stretches; at++ {
			if memory.At(at) > memory.At(highest) {
				highest = at
			}
		}
		if over := memory.At(highest) - pr.Memory; over > 0 {
			prices[highest] += step / stretches * float64(over) / float64(memory.Peak-pr.Memory)
		}
	}
}

// A state is the choice of every class and flow.
type state struct {
	classes []class
	flows   []flow
}

func (pr *problem) save() state { return state{slices.Clone(pr.classes), slices.Clone(pr.flows)} }

func (pr *problem) load(s state) {
	copy(pr.classes, s.classes)
	copy(pr.flows, s.flows)
}
