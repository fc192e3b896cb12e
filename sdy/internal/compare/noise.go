package compare

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/tensor"
)

// beyondNoise drops from wrong the elements that rounding explains, and returns how much it has allowed.
//
// It runs the global program again with each float argument off in its last
// place. Where that alone moves a value, as in a sum that cancels or an
// ill-conditioned solve, another order of summation does too.
func (j *judge) beyondNoise(ctx context.Context, c comparison, wrong []int) (left []int, allowed float64, err error) {
	const runs = 5
	want, margin := c.want(j.want), 6.0
	wide := !want.DType().IsInteger() && j.pair.globalFlow.precision(c.global) > 24
	if wide { // a fault is many orders of magnitude above the noise, so there is room for a poor estimate
		margin = 1000
	}
	var nearby []*tensor.Tensor
	var peak, worst float64
	for _, at := range wrong {
		worst = max(worst, distance(c.got, want, at))
	}
	for n := range runs {
		if n == len(j.nearby) {
			if err := j.runNearby(ctx); err != nil {
				return nil, 0, err
			}
		}
		t := want
		if o := j.nearby[n]; o != nil && c.want(o) != nil && slices.Equal(c.want(o).Shape(), want.Shape()) {
			t = c.want(o)
		}
		nearby = append(nearby, t)
		for at := range want.Len() {
			peak = max(peak, distance(t, want, at))
		}
		if worst > 1e3*margin*peak && (n > 0 || peak > 0) && !j.affords(spareWork) { // more runs would not close the gap
			return wrong, 0, nil
		}
	}
	// noise leaves out the largest move of a float, which may be the rare jump of a discontinuous function.
	noise := func(at int) float64 {
		var moves [runs]float64
		for n, t := range nearby {
			moves[n] = distance(t, want, at)
		}
		if slices.Sort(moves[:]); want.DType().IsInteger() {
			return moves[runs-1]
		}
		return moves[runs-2]
	}
	allow := func(bound func(at int) float64) {
		wrong = slices.DeleteFunc(wrong, func(at int) bool {
			apart := distance(c.got, want, at)
			fits := apart <= max(6*bound(at), min(margin*bound(at), 1e-4*magnitude(want, at)))
			if fits {
				allowed = max(allowed, apart)
			}
			return fits
		})
	}
	// One element's noise is a rough estimate, so the tensor's typical noise is a floor under it.
	floor := quantile(slices.DeleteFunc(sample(want.Len(), noise), func(x float64) bool { return !isFinite(x) }), 0.5)
	allow(func(at int) float64 { return max(noise(at), floor) })
	if len(wrong) <= want.Len()/100 && isFinite(peak) || wide && peak < 1e-10*quantile(sizes(want), 0.5) {
		// Rounding also tips a few elements over an edge, such as a ReLU's, and other ones in each run.
		allow(func(int) float64 { return peak })
	}
	return wrong, allowed, nil
}

// runNearby adds to j.nearby, with nil for arguments that the program rejects.
// Equal values move alike, so that a tie stays one.
func (j *judge) runNearby(ctx context.Context) error {
	j.progress("the global program on nearby arguments")
	args, salt := j.pair.widened(j.sampler.draw(j.trial)), scatter(j.opts.Seed+uint64(len(j.nearby))+1)
	for i, t := range args {
		if t == nil || t.DType().IsInteger() || t.DType().Precision() < 8 {
			continue
		}
		args[i] = t.Clone()
		parts := args[i].Parts()
		for at := range parts.Len() {
			x := parts.Float(at)
			sign := float64(scatter(math.Float64bits(x)^salt)&2) - 1
			parts.SetFloat(at, x*(1+sign*unit(t.DType())))
		}
	}
	o, err := j.pair.runGlobal(ctx, args, &watcher{})
	if _, rejected := errors.AsType[rejection](err); err != nil && (!rejected || ctx.Err() != nil) {
		return err
	}
	j.nearby = append(j.nearby, o)
	return nil
}
