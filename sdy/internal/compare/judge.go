package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy/internal/placement"
	"github.com/shardwright/shardwright/sdy/shard"
)

// A judge compares what one round shows.
type judge struct {
	*checker
	pair  *pair
	trial trial
	// final is set if no run in a wider type will have the last word, so that it is worth measuring the noise.
	final   bool
	want    *outcome
	nearby  []*outcome // for slightly other arguments; made on first use
	updates *updateSizes
	probes  *probes

	finite, maxError []float64 // by result
	seen             []seenValue
	mismatch         *Mismatch
	origin           ir.Value // the global value that the mismatch is in
}

// A comparison is a tensor that the devices made, and its counterpart.
type comparison struct {
	got           *tensor.Tensor
	want          func(*outcome) *tensor.Tensor // nil if that run has none
	global, local ir.Value
}

// judge runs both programs and compares them.
func (c *checker) judge(ctx context.Context, t trial, final bool) (*judge, error) {
	p, err := c.pairAt(t.precision)
	if err == nil {
		err = p.fits()
	}
	if err != nil {
		return nil, err
	}
	j := &judge{checker: c, pair: p, trial: t, final: final, updates: p.updates.measure(), probes: newProbes(p.localFlow, !c.coverage.complete())}
	c.progress("the global program")
	args, global, local := p.widened(c.sampler.draw(t)), &watcher{updates: j.updates}, &watcher{probes: j.probes}
	if j.want, err = p.runGlobal(ctx, args, global); err != nil {
		return nil, err
	}
	c.progress("%d devices", c.report.Devices)
	tiles, err := p.split(args, t.round)
	if err != nil {
		return nil, err
	}
	got, err := p.runLocal(ctx, tiles, local)
	if err != nil {
		return nil, err
	}
	work := global.work.Load() + local.work.Load()
	c.work, c.spent = cmp.Or(c.work, work), c.spent+work
	p.standIns.addUsed(c.stoodIn)

	j.maxError = make([]float64, len(p.results))
	for i := range p.results {
		j.finite = append(j.finite, finiteShare(j.want.results[0][0][i]))
		for replica, tiles := range got.results {
			if err := j.compareResult(ctx, i, replica, tiles); err != nil || j.mismatch != nil {
				return j, err
			}
		}
	}
	return j, j.compareEffects(ctx, got.events)
}

// compareResult checks each replica of result i, in one copy of the mesh.
func (j *judge) compareResult(ctx context.Context, i, replica int, tiles [][]*tensor.Tensor) error {
	c := comparison{want: func(o *outcome) *tensor.Tensor { return o.results[replica][0][i] }, global: j.pair.results[i], local: j.pair.localResults[i]}
	want, l := c.want(j.want), j.pair.placement.Results[i]
	if want == nil {
		return nil
	}
	var accepted []shard.Piece
	for _, pieces := range placement.Replicas(tiles, i, l) {
		if slices.EqualFunc(pieces, accepted, func(a, b shard.Piece) bool { return a.Data.Equal(b.Data) }) {
			continue
		}
		var err error
		if c.got, err = shard.Unshard(pieces, l, want.Shape()); err != nil {
			return j.pair.local.Entry().Last().Errorf("result %d: %w", i, err)
		}
		maxError, err := j.compare(ctx, c)
		if m := j.mismatch; m != nil {
			m.Result, m.Device = i, int64(replica*len(tiles))+holder(pieces, l, want.Shape(), m.Index)
		}
		if err != nil || j.mismatch != nil {
			return err
		}
		accepted, j.maxError[i] = pieces, max(j.maxError[i], maxError)
	}
	return nil
}

// holder returns the first device among pieces whose tile has the element at index.
func holder(pieces []shard.Piece, l *shard.Layout, shape, index []int64) int64 {
	return pieces[slices.IndexFunc(pieces, func(p shard.Piece) bool {
		tile, _ := l.Tile(p.Device, shape)
		for d, at := range index {
			if at < tile.Start[d] || at >= tile.Limit[d] {
				return false
			}
		}
		return true
	})].Device
}

// compare sets j.mismatch, or notes how small a change of the value would have shown.
func (j *judge) compare(ctx context.Context, c comparison) (maxError float64, err error) {
	want := c.want(j.want)
	if want.Len() == 0 {
		return 0, nil
	}
	typical := cmp.Or(quantile(sizes(want), 0.5), 1)
	allowed := j.tolerance(c.global, want.DType(), typical)
	var wrong []int
	var used float64
	if !c.got.Equal(want) {
		wrong, maxError = exceeding(c.got, want, allowed)
		share := func(at int) float64 { return distance(c.got, want, at) / allowed.at(magnitude(want, at)) }
		used = quantile(slices.DeleteFunc(sample(want.Len(), share), math.IsNaN), 1-0.5/float64(j.report.Devices)) // a fault touches a tile or more
		// Among millions of elements, a few come from sums that are long and cancel. That is not worth a run in f64.
		if !j.final && len(wrong) < want.Len()>>12 && !slices.ContainsFunc(wrong, func(at int) bool { return !(share(at) < 32) }) {
			wrong = nil
		}
	}
	// A fault would have added to the difference, so one that is well above what was found is not there, even if it would pass.
	slack := min(allowed.at(typical), max(min(4*used, 1)*allowed.at(typical), unit(want.DType())*typical))
	if len(wrong) > 0 && j.final && j.opts.Tolerance == nil && j.pair.globalFlow.precision(c.global) > 0 {
		var noise float64
		if wrong, noise, err = j.beyondNoise(ctx, c, wrong); err != nil {
			return 0, err
		}
		slack = max(slack, noise)
	}
	if len(wrong) > 0 {
		j.mismatch, j.origin = &Mismatch{Index: want.Index(wrong[0]), Got: c.got, Want: want, Differing: len(wrong)}, c.global
		return 0, nil
	}
	seen := seenValue{value: c.local, varies: j.pair.globalFlow.varies(c.global)}
	if finiteShare(want) > 0 {
		seen.strength = min(typical/slack, exact)
	}
	j.seen = append(j.seen, seen)
	return maxError, nil
}

// unit is the relative size of the last place of a float, and 0 for an integer.
func unit(t tensor.DType) float64 {
	if t.IsInteger() {
		return 0
	}
	return math.Ldexp(1, 1-t.Precision())
}

// An allowance accepts what lies within both of its tolerances.
type allowance [2]Tolerance

func (a *allowance) at(size float64) float64 {
	return min(a[0].Absolute+a[0].Relative*size, a[1].Absolute+a[1].Relative*size)
}

// tolerance returns how far rounding may move the global value v, whose elements have a typical size.
func (j *judge) tolerance(v ir.Value, dtype tensor.DType, typical float64) *allowance {
	if dtype.IsInteger() {
		return &allowance{}
	} else if t := j.opts.Tolerance; t != nil {
		return &allowance{*t, *t}
	}
	// Many ops round in f32 and f64, and a narrower type is good to two units in the last place.
	relative := 1e-9
	if bits := min(dtype.Precision(), cmp.Or(j.pair.globalFlow.precision(v), 53)); bits == 24 {
		relative = 2e-4
	} else if bits < 24 {
		relative = min(math.Ldexp(1, 2-bits), 0.25)
	}
	a := &allowance{{relative, relative * typical}, {relative, relative * typical}}
	if update, ok := j.updates.sizeOf(v); ok && j.trial.style != large && j.trial.style != huge { // which saturate, and leave only noise to add
		a[1] = Tolerance{2 * unit(dtype), 4*relative*update + unit(dtype)*typical/8}
	}
	return a
}

// exceeding lists the elements that differ by more than allowed, and returns the largest finite difference.
func exceeding(got, want *tensor.Tensor, allowed *allowance) (wrong []int, maxError float64) {
	note := func(at int) {
		apart := distance(got, want, at)
		if !isFinite(apart) || apart > allowed.at(magnitude(want, at)) {
			wrong = append(wrong, at)
		}
		if isFinite(apart) {
			maxError = max(maxError, apart)
		}
	}
	if want.DType().Storage() != tensor.Float32 {
		for at := range want.Len() {
			note(at)
		}
		return wrong, maxError
	}
	// Large programs run in f32, and nearly all of their elements need no closer look.
	a, b, theirs := allowed[0], allowed[1], tensor.Data[float32](got)
	for at, x := range tensor.Data[float32](want) {
		apart, size := math.Abs(float64(x-theirs[at])), math.Abs(float64(x))
		if !(apart <= maxError && apart <= a.Absolute+a.Relative*size && apart <= b.Absolute+b.Relative*size) {
			note(at)
		}
	}
	return wrong, maxError
}
