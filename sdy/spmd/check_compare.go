package spmd

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	sdyinterp "github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/sdy/shard"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

const nearbyRuns = 5

// A judge compares the results of one round.
type judge struct {
	*checker
	args, wants []*tensor.Tensor
	nearby      [][]*tensor.Tensor // the global results for slightly other arguments; made on first use
}

// compare checks each replica of result i.
func (j *judge) compare(ctx context.Context, i int, tiles [][]*tensor.Tensor) error {
	want, l := j.wants[i], j.placement.Results[i]
	var accepted []shard.Piece
	for _, pieces := range sdyinterp.Replicas(tiles, i, l) {
		if slices.EqualFunc(pieces, accepted, func(a, b shard.Piece) bool { return a.Data.Equal(b.Data) }) {
			continue
		}
		got, err := shard.Unshard(pieces, l, want.Shape())
		if err != nil {
			return fmt.Errorf("result %d: %w", i, err)
		}
		if accepted = pieces; got.Equal(want) {
			continue
		}
		wrong, err := j.differences(ctx, i, got)
		if err != nil {
			return err
		}
		if len(wrong) > 0 {
			index := want.Index(wrong[0])
			return &Mismatch{i, holder(pieces, l, want.Shape(), index), index, got, want, len(wrong), j.args}
		}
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

// differences lists the elements of result i that are wrong. It widens the
// tolerance step by step, as each step takes more work to justify.
func (j *judge) differences(ctx context.Context, i int, got *tensor.Tensor) (wrong []int, err error) {
	want, report := j.wants[i], &j.report.Results[i]
	for at := range want.Len() {
		if apart := distance(got, want, at); apart > 0 {
			if wrong = append(wrong, at); !math.IsInf(apart, 0) {
				report.MaxError = max(report.MaxError, apart)
			}
		}
	}
	if want.DType().IsInteger() || len(wrong) == 0 {
		return wrong, nil
	}
	allow := func(bound func(at int) float64) (done bool) {
		wrong = slices.DeleteFunc(wrong, func(at int) bool {
			apart := distance(got, want, at)
			return !math.IsInf(apart, 0) && apart <= bound(at)
		})
		return len(wrong) == 0
	}
	if t := j.opts.Tolerance; t != nil {
		allow(func(at int) float64 { return t.Absolute + t.Relative*magnitude(want, at) })
		return wrong, nil
	}
	sizes := sample(want.Len(), func(at int) float64 { return magnitude(want, at) })
	typical := cmp.Or(median(slices.DeleteFunc(sizes, func(size float64) bool { return size == 0 || !isFinite(size) })), 1)
	forPrecision := func(bits int) func(int) float64 {
		return func(at int) float64 { return relativeTolerance(bits) * (magnitude(want, at) + typical) }
	}
	if allow(forPrecision(want.DType().Precision())) {
		return nil, nil
	}
	bits := j.flow.precision(j.resultValue(i))
	if bits == 0 || allow(forPrecision(bits)) {
		return wrong, nil
	}
	if err := j.runNearby(ctx); err != nil {
		return nil, err
	}
	// One element's noise is a rough estimate, so the tensor's typical noise is a floor under it.
	floor := median(sample(want.Len(), func(at int) float64 { return j.noise(i, at) }))
	if allow(func(at int) float64 { return 6 * max(j.noise(i, at), floor) }) || len(wrong) > want.Len()/100 {
		return wrong, nil
	}
	// Rounding also tips a few elements over an edge, such as a ReLU's, and other ones in each run.
	peak := j.peakNoise(i)
	allow(func(int) float64 { return 6 * peak })
	return wrong, nil
}

// noise is how far the nearby runs move an element of result i. It leaves out the
// largest move, which may be the rare jump of a discontinuous function.
func (j *judge) noise(i, at int) float64 {
	var moves [nearbyRuns]float64
	for n, results := range j.nearby {
		moves[n] = move(results[i], j.wants[i], at)
	}
	slices.Sort(moves[:])
	return moves[nearbyRuns-2]
}

// peakNoise is the furthest that any nearby run moves any element of result i.
func (j *judge) peakNoise(i int) (peak float64) {
	for _, results := range j.nearby {
		for at := range j.wants[i].Len() {
			peak = max(peak, move(results[i], j.wants[i], at))
		}
	}
	return peak
}

// move is the distance between two finite elements, and 0 for any others.
func move(a, b *tensor.Tensor, at int) float64 {
	if slices.Equal(a.Shape(), b.Shape()) {
		if apart := distance(a, b, at); isFinite(apart) {
			return apart
		}
	}
	return 0
}

// relativeTolerance allows for the rounding of floats with the given significand
// bits: of many ops in f32 and f64, and two units in the last place otherwise.
func relativeTolerance(bits int) float64 {
	switch {
	case bits > 24:
		return 1e-9
	case bits == 24:
		return 2e-4
	}
	return min(math.Ldexp(1, 2-bits), 0.25)
}

// resultValue returns the value that entry i of the results is, or is a leaf of.
func (j *judge) resultValue(i int) ir.Value {
	for _, v := range j.global.Entry().Last().Operands() {
		if i -= len(interp.Flatten(v.Type())); i < 0 {
			return v
		}
	}
	return ir.Value{}
}

// runNearby runs the global program with each float argument off by up to two
// units in its last place. Where that alone moves a result, as in a sum that
// cancels or an ill-conditioned solve, another order of summation does too.
func (j *judge) runNearby(ctx context.Context) error {
	random := rand.New(rand.NewPCG(j.opts.Seed, nearbyRuns))
	for len(j.nearby) < nearbyRuns {
		args := slices.Clone(j.args)
		for i, t := range args {
			if t == nil || t.DType().IsInteger() || t.DType().Precision() < 8 {
				continue
			}
			args[i] = t.Clone()
			parts, unit := args[i].Parts(), math.Ldexp(1, 1-t.DType().Precision())
			for at := range parts.Len() {
				parts.SetFloat(at, parts.Float(at)*(1+unit*float64(2*random.IntN(2)-1)))
			}
		}
		results, err := j.placement.Run(ctx, j.whole, interp.Grid{Replicas: 1, Partitions: 1}, [][]*tensor.Tensor{args})
		if err != nil {
			return err
		}
		j.nearby = append(j.nearby, results[0][0])
	}
	return nil
}

// distance is how far apart element at of two tensors is. It is 0 for two NaNs,
// and infinite if only one is NaN. Complex numbers are compared part by part.
func distance(a, b *tensor.Tensor, at int) float64 {
	if a.DType().IsInteger() {
		if a.Int(at) == b.Int(at) {
			return 0
		}
		return max(math.Abs(a.Float(at)-b.Float(at)), 1)
	}
	apart := func(x, y float64) float64 {
		if x == y || math.IsNaN(x) && math.IsNaN(y) {
			return 0
		} else if math.IsNaN(x - y) {
			return math.Inf(1)
		}
		return math.Abs(x - y)
	}
	x, y := a.Complex(at), b.Complex(at)
	return max(apart(real(x), real(y)), apart(imag(x), imag(y)))
}

func magnitude(t *tensor.Tensor, at int) float64 {
	z := t.Complex(at)
	return math.Hypot(real(z), imag(z))
}

func isFinite(x float64) bool { return x-x == 0 }

// sample returns n values, or an even spread of them if they are many.
func sample(n int, value func(at int) float64) (values []float64) {
	for at := 0; at < n; at += n>>14 | 1 {
		values = append(values, value(at))
	}
	return values
}

// median sorts values and returns the middle one, or 0 if there is none.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// finiteShare is 1 for integers, tokens and empty tensors.
func finiteShare(t *tensor.Tensor) float64 {
	if t == nil || t.Len() == 0 || t.DType().IsInteger() {
		return 1
	}
	finite, parts := 0, t.Parts()
	for at := range parts.Len() {
		if isFinite(parts.Float(at)) {
			finite++
		}
	}
	return float64(finite) / float64(parts.Len())
}
