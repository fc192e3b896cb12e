package compare

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// Rounds that a verdict can do without run only while the elements computed stay
// below these counts, which take about two seconds and a quarter of one.
const (
	usualWork = 1 << 28 // for the usual rounds
	spareWork = 1 << 25 // for those that only try to reach more ops
)

// A trial is one set of arguments, and the types to compute in.
type trial struct {
	round     int
	style     style
	outside   bool // half of the indices are out of range
	precision precision
}

// check runs rounds until it has a verdict.
func (c *checker) check(ctx context.Context) error {
	next := trial{precision: single}
	if c.opts.Tolerance != nil {
		next.precision = asWritten
	}
	best, err := c.findDomain(ctx, next)
	if err != nil {
		return err
	}
	// again runs a further round, in f64 if the program is small enough or needs it.
	again := func(s style, outside bool) error {
		next.round, next.style, next.outside = next.round+1, s, outside
		if next.precision == single && (c.affords(usualWork) || c.coverage.needsPrecision()) && c.fits(double) {
			next.precision = double
		}
		_, err := c.optionalRound(ctx, next)
		return err
	}

	least, most := c.sampler.rounds(c.written.placement)
	if c.opts.Rounds > 0 {
		least, most = c.opts.Rounds, c.opts.Rounds
	}
	for next.round+1 < least || next.round+1 < most && c.affords(usualWork) {
		// The first round in each precision stays in range, because some programs answer any other index with NaN.
		if err := again(best, next.round > 0); err != nil {
			return err
		}
	}
	if next.precision == single && c.coverage.needsPrecision() && c.fits(double) {
		if err := again(best, false); err != nil {
			return err
		}
	}
	for _, s := range c.sampler.furtherStyles(best, c.opts.Tolerance != nil) {
		worthwhile := !c.coverage.complete() && c.affords(spareWork) || c.coverage.has(idle) && c.affords(usualWork)
		if c.coverage.conclusive() && (!worthwhile || c.opts.Rounds > 0) {
			break
		}
		if err := again(s, false); err != nil {
			return err
		}
	}
	// A fault at the border of a tile changes a maximum only in the rounds that have it there.
	const glimpses = 96
	for c.coverage.has(glimpsed) && c.sampler.drawsFloats() && c.opts.Rounds == 0 && next.round+1 < glimpses && c.affords(2*spareWork) {
		if err := again([...]style{best, positive, small}[next.round%3], false); err != nil {
			return err
		}
	}
	return c.verdict()
}

func (c *checker) affords(limit int64) bool { return c.spent+c.work <= limit }

// findDomain runs the first round, with other floats while the results are not finite, and returns the best style.
func (c *checker) findDomain(ctx context.Context, t trial) (best style, err error) {
	bestShare := -1.0
	for t.style = range aboveOne + 1 {
		run := c.optionalRound
		if t.style == signedUnit {
			run = c.round
		}
		share, err := run(ctx, t)
		if err != nil {
			return 0, err
		}
		if share > bestShare {
			best, bestShare = t.style, share
		}
		if !c.sampler.drawsFloats() || !slices.ContainsFunc(c.report.Results, func(r ResultReport) bool { return r.Finite < 0.9 }) {
			break
		}
	}
	return best, nil
}

// A rejection is the error of a global program that does not run on some arguments, as when an assertion fails.
type rejection struct{ error }

func (r rejection) Unwrap() error { return r.error }

// optionalRound is like round, but passes over unusual arguments that the global program rejects.
func (c *checker) optionalRound(ctx context.Context, t trial) (finite float64, err error) {
	finite, err = c.round(ctx, t)
	if _, rejected := errors.AsType[rejection](err); rejected && t.style != signedUnit && ctx.Err() == nil && !errors.Is(err, interp.ErrMemory) {
		return 0, nil
	}
	return finite, err
}

// round compares the programs on one set of arguments, and returns the sum of the results' finite shares.
func (c *checker) round(ctx context.Context, t trial) (finite float64, err error) {
	wider := t
	wider.precision = double
	appeal := t.precision == single && c.forms.differ(single, double) && c.fits(double)
	j, err := c.judge(ctx, t, !appeal)
	if err != nil {
		return 0, err
	}
	first := j.mismatch
	if first != nil && appeal { // rounding may have made the difference
		c.coverage.findZeros(t, j.probes)
		if j, err = c.judge(ctx, wider, true); err != nil {
			return 0, err
		}
	}
	if j.mismatch != nil {
		if first == nil || first.Result != j.mismatch.Result || first.Effect.Valid() || j.mismatch.Effect.Valid() {
			first = j.mismatch
		}
		return 0, c.differs(ctx, j, first)
	}
	c.report.Rounds++
	c.report.Effects = max(c.report.Effects, len(j.want.events))
	for i, share := range j.finite {
		r := &c.report.Results[i]
		if finite += share; share > r.Finite {
			r.Finite, r.MaxError = share, j.maxError[i]
		}
	}
	c.coverage.add(j.trial, j.probes, j.seen)
	return finite, nil
}

// differs completes a mismatch, and returns it as a located error.
func (c *checker) differs(ctx context.Context, j *judge, m *Mismatch) error {
	p, t, origin := j.pair, j.trial, j.origin
	if origin.Valid() {
		var err error
		if m.First, err = c.locate(ctx, p, t, origin); err != nil {
			return err
		}
	}
	m.Func, m.Args = c.report.Func, c.sampler.draw(t)
	if m.Effect.Valid() {
		return m.Effect.Errorf("%w", m)
	}
	local := c.written.local
	return local.Module().Errorf(local.Entry().Last().Loc(), "%w", m)
}

func (c *checker) verdict() error {
	c.report.Untested, c.report.Unreached = c.coverage.untested(), c.coverage.unreached()
	c.report.StoodIn = slices.Sorted(maps.Keys(c.stoodIn))
	if c.coverage.conclusive() {
		return nil
	}
	doubt, at := &Inconclusive{Func: c.report.Func}, c.written.global.Op
	if c.coverage.informative() {
		doubt.Collectives = slices.DeleteFunc(slices.Clone(c.report.Untested), func(op ir.Op) bool { return !c.coverage.blocks(op) })
		at = doubt.Collectives[0]
	}
	return at.Errorf("%w", doubt)
}

// pairAt returns the functions in the given types, ready to run.
func (c *checker) pairAt(at precision) (p *pair, err error) {
	if p = c.pairs[at]; p != nil {
		return p, nil
	}
	if at == double && !c.forms.differ(single, double) {
		return c.pairAt(single)
	}
	if p = c.written; c.forms.differ(asWritten, at) {
		if p, err = newPair(c.forms.at(at), c.report.Func, c.opts); err != nil {
			return nil, err
		}
	}
	if err = p.compile(c.opts); err != nil {
		return nil, err
	}
	c.pairs[at] = p
	return p, nil
}

func (c *checker) fits(at precision) bool {
	p, err := c.pairAt(at)
	return err == nil && p.fits() == nil
}

func (c *checker) progress(format string, args ...any) {
	if c.opts.Progress != nil {
		c.opts.Progress(fmt.Sprintf("@%s, set %d: ", c.report.Func, c.report.Rounds+1) + fmt.Sprintf(format, args...))
	}
}
