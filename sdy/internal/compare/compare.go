// Package compare runs a global program and its per-device form, and judges whether they are equal.
//
// A round draws arguments, runs both programs, and compares results and effects.
// Three things make its verdict worth having.
//
// Rounding is kept apart from faults by computing in wider types than written
// (widen.go). The first round computes narrow floats in f32. Later rounds, and
// any round that shows a difference, compute in f64, where partitioning changes a
// sum so little that it tips no argmax or comparison, and a tolerance of 1e-9 hides no small update.
//
// While the per-device program runs, its ops are tried on other operands, to
// learn how much of a change each passes on (probe.go). Walking back from the
// compared values then tells where a fault would have shown (coverage.go). If that
// leaves a collective out, the check draws arguments of another kind (rounds.go).
//
// After a difference, both programs run once more to find the first op whose
// tiles no device computes (locate.go).
package compare

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/shard"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// Check compares the entry points of two modules. With an [Inconclusive] it returns the report too.
func Check(ctx context.Context, global, local *ir.Module, opts Options) (*Report, error) {
	if hlosharding.HasAnnotations(global) {
		global = global.Clone()
		if err := hlosharding.Import(ctx, global); err != nil {
			return nil, err
		}
	}
	entries, err := entryPoints(global, opts)
	if err != nil {
		return nil, err
	}
	forms := newForms(global, local, opts)
	var reports []*Report
	var doubt error // a difference in a later function comes before it
	for _, f := range entries {
		c, err := newChecker(forms, f, opts)
		if err == nil {
			err = c.check(ctx)
		}
		if _, inconclusive := errors.AsType[*Inconclusive](err); err != nil && !inconclusive {
			if located, ok := errors.AsType[*ir.Error](err); ok && f != entries[0] {
				located.Notes = append(located.Notes, ir.Note{Message: "in the entry point @" + f.SymbolName() + "; --func checks one alone"})
			}
			return nil, err
		}
		reports, doubt = append(reports, &c.report), cmp.Or(doubt, err)
		opts.Args, opts.Ranges = nil, nil
	}
	reports[0].Others = reports[1:]
	return reports[0], doubt
}

// entryPoints lists the functions to check, with the one that takes the given arguments first.
func entryPoints(m *ir.Module, opts Options) ([]fn.FuncOp, error) {
	var entries []fn.FuncOp
	first, err := interp.Entry(m, opts.Func)
	if err == nil {
		entries = append(entries, first)
	} else if len(opts.Args)+len(opts.Ranges) > 0 {
		return nil, err
	}
	for f := range fn.Funcs(m) {
		if opts.Func == "" && f != first && f.Public() && f.Entry().Valid() {
			entries = append(entries, f)
		}
	}
	if len(entries) == 0 {
		return nil, err
	}
	return entries, nil
}

// A checker compares one function.
type checker struct {
	opts     Options
	forms    *forms
	written  *pair // as the user wrote them; it runs only if nothing is widened
	pairs    map[precision]*pair
	sampler  *sampler
	coverage *coverage
	report   Report
	stoodIn  map[string]bool
	// work is that of the first round, and spent that of all, in elements computed.
	work, spent int64
}

func newChecker(forms *forms, global fn.FuncOp, opts Options) (c *checker, err error) {
	if sdy.IsPerDevice(global.Op) {
		return nil, global.Errorf("this is a per-device program already; give the global program that it was made from")
	}
	c = &checker{opts: opts, forms: forms, pairs: map[precision]*pair{}, stoodIn: map[string]bool{}}
	c.report.Func = global.SymbolName()
	if c.written, err = newPair(forms.at(asWritten), c.report.Func, opts); err != nil {
		return nil, err
	}
	p := c.written
	if err = cmp.Or(
		p.keeps("argument", global.Type().Inputs(), sdy.FuncArgSharding, p.placement.Args),
		p.keeps("result", global.Type().Results(), sdy.FuncResultSharding, p.placement.Results),
	); err != nil {
		return nil, err
	}
	if c.sampler, err = newSampler(global, global.Type(), opts); err != nil {
		return nil, err
	}
	c.sampler.aim(p.globalFlow, p.placement.Grid.NumDevices())
	c.coverage = newCoverage(p.local)
	c.report.Devices = p.placement.Grid.NumDevices() * p.placement.Copies
	for _, t := range interp.Flatten(global.Type().Results()...) {
		c.report.Results = append(c.report.Results, ResultReport{Type: t})
	}
	return c, nil
}

// keeps returns an error if a closed sharding of the global function gives other tiles than the per-device function takes.
func (p *pair) keeps(what string, types []ir.Type, shardingOf func(ir.Op, int) *sdy.Sharding, layouts []*shard.Layout) error {
	entry := 0
	for i, t := range types {
		s, first := shardingOf(p.global.Op, i), entry
		entry += len(interp.Flatten(t))
		shaped, ok := t.(*ir.TensorType)
		if s == nil || !ok || !shaped.Static() || slices.ContainsFunc(s.Spec().Dims, func(d sdy.Dim) bool { return d.Open }) {
			continue
		}
		local := shardingOf(p.local.Op, i)
		if s == local && s.Mesh(p.global.Op) == local.Mesh(p.local.Op) {
			continue
		}
		asked, err := p.placement.Layout(p.global.Op, s)
		if err != nil {
			return err
		}
		for device := range p.placement.Grid.NumDevices() {
			want, _ := asked.Tile(device, shaped.Shape())
			got, _ := layouts[first].Tile(device, shaped.Shape())
			if !slices.Equal(got.Start, want.Start) || !slices.Equal(got.Limit, want.Limit) {
				return p.local.Errorf("%s %d has lost the closed sharding %v that the global program gives it", what, i, s)
			}
		}
	}
	return nil
}
