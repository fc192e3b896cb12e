package plan

import (
	"math"
	"slices"
)

// These bound the rounds that raise the rent, those that lower it again, and those that only place the copies anew.
const maxRaises, maxCuts, maxRepairs = 10, 4, 6

// A fitting looks for the cheapest plan within the memory, or else for the one that needs the least.
//
// It charges rent for each byte that is held where the plan overflows, and raises that until the plan
// fits. That makes it pay to split more, to gather again instead of keeping a copy, and to leave a
// gather in its loop. The last raise mostly overshoots, so it then looks for a lower rent that still fits.
type fitting struct {
	*problem
	prices map[int32]float64 // by position
	best   *Plan
	least  int64    // the peak of best
	memory Timeline // of the last plan that was tried
}

func (pr *problem) fit(start *Plan) (*Plan, error) {
	f := fitting{problem: pr, prices: map[int32]float64{}, best: start, memory: start.Memory(-1)}
	if f.least = f.memory.Peak; f.least <= pr.Memory {
		return start, nil
	}
	if err := f.raise(); err != nil || f.least > pr.Memory {
		return f.best, err
	}
	err := f.cut()
	f.best.Bound = start.Bound
	return f.best, err
}

// try makes moves at a multiple of the prices, and reports whether the plan then fits.
func (f *fitting) try(scale float64, moves []move) (fits bool, err error) {
	if f.rent = newRent(f.prices, scale); len(moves) > 0 {
		f.weigh(f.memory.lives)
		if _, err := f.sweep(nil, moves); err != nil {
			return false, err
		}
	}
	plan := f.plan()
	if plan == nil {
		return false, nil
	}
	f.memory = plan.Memory(-1)
	if fits = f.memory.Peak <= f.Memory; f.least > f.Memory && f.memory.Peak < f.least || fits && plan.Price < f.best.Price {
		f.best, f.least = plan, f.memory.Peak
	}
	return fits, nil
}

// raise raises the rent until a plan fits. It moves two axes at a time only where one frees too little.
func (f *fitting) raise() error {
	step := 0.02 * max(f.best.Price, math.SmallestNonzeroFloat32) / float64(f.least)
	for round := 0; round < maxRaises && f.least > f.Memory && (f.Rival == 0 || f.best.Price < 1.2*f.Rival); round, step = round+1, 3*step {
		before := f.least
		f.charge(step)
		fits, err := f.try(1, f.singles)
		if err == nil && !fits && round%3 == 2 && f.least-f.Memory > (before-f.Memory)/2 {
			_, err = f.try(1, f.pairs)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cut bisects the rent: first with moves, and then, from the best choice that fitted, only placing the copies anew.
func (f *fitting) cut() error {
	high, fitted := 1.0, f.save()
	bisect := func(rounds int, moves []move) error {
		for low := 0.0; rounds > 0; rounds-- {
			scale := (low + high) / 2
			if fits, err := f.try(scale, moves); err != nil {
				return err
			} else if fits {
				high, fitted = scale, f.save()
			} else {
				low = scale
			}
		}
		f.load(fitted)
		return nil
	}
	if err := bisect(maxCuts, f.singles); err != nil {
		return err
	}
	if fits, err := f.try(high, f.pairs); err != nil {
		return err
	} else if fits {
		fitted = f.save()
	}
	f.load(fitted)
	return bisect(maxRepairs, nil)
}

// charge adds to the prices at the peak and, at a part of that, at the highest point of each stretch of the program that overflows.
func (f *fitting) charge(step float64) {
	prices, memory := f.prices, f.memory
	const stretches = 8
	for _, at := range memory.PeakAt {
		prices[at] += step
	}
	for i := range int32(stretches) {
		highest := i * f.End / stretches
		for at := highest; at < (i+1)*f.End/stretches; at++ {
			if memory.At(at) > memory.At(highest) {
				highest = at
			}
		}
		if over := memory.At(highest) - f.Memory; over > 0 {
			prices[highest] += step / stretches * float64(over) / float64(memory.Peak-f.Memory)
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
