package spmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	sdyinterp "github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/sdy/shard"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// CheckOptions configure [Check]. Arguments and results are numbered as in the
// interpreter's flat lists, where a tuple has an entry for each leaf.
type CheckOptions struct {
	// Func names the function. By default it is the one that [interp.Entry] finds.
	Func string
	// Seed determines the drawn arguments.
	Seed uint64
	// Args has global arguments. Those that are nil or left out are drawn.
	Args []*tensor.Tensor
	// Ranges says where to draw some arguments from.
	Ranges map[int]Range
	// Rounds is how many sets of arguments to try, besides those that a low
	// finite share calls for. By default it is 2 to 8, as the arguments need.
	Rounds int
	// Tolerance replaces the tolerances that follow the element types.
	Tolerance *Tolerance
	// Replicas is how many replicas the devices form. By default that is the
	// per-device module's mhlo.num_replicas, or 1.
	Replicas int64
	// Run configures the interpreter for both programs.
	Run interp.Options
}

// A Range is a closed interval.
type Range struct{ Low, High float64 }

// A Tolerance accepts a float if |got - want| <= Absolute + Relative * |want|.
type Tolerance struct{ Relative, Absolute float64 }

// A CheckReport says how much a successful [Check] has shown.
type CheckReport struct {
	Devices int64
	Rounds  int
	Results []ResultReport
}

// A ResultReport describes the comparison of one result.
type ResultReport struct {
	Type ir.Type // global
	// Finite is the share of finite elements, from 0 to 1, in the round where it was highest.
	Finite float64
	// MaxError is the largest difference between finite values in any round.
	MaxError float64
}

// Weak reports whether so few elements were finite that their agreeing proves little.
func (r ResultReport) Weak() bool { return r.Finite < 0.5 }

// A Mismatch is the first element at which a device's tile differs from the global result.
type Mismatch struct {
	Result int
	Device int64   // of an unreduced result, the one that holds the first part
	Index  []int64 // in the global result
	// Got and Want are the whole result, from the device and one holder of each
	// other tile, and from the global program.
	Got, Want *tensor.Tensor
	Differing int              // how many of their elements differ
	Args      []*tensor.Tensor // the global arguments that show it
}

// Error gives the result, the device, the index and both values.
func (m *Mismatch) Error() string {
	got, want := m.Got.Slice(m.Index, ones(len(m.Index))), m.Want.Slice(m.Index, ones(len(m.Index)))
	return fmt.Sprintf("result %d differs on device %d at index %v: got %s, but the global program gives %s (%d of %d elements differ)",
		m.Result, m.Device, m.Index, got.ElementString(0), want.ElementString(0), m.Differing, m.Want.Len())
}

func ones(n int) []int64 { return slices.Repeat([]int64{1}, n) }

// Check runs a global program on one simulated device and its per-device form
// on all, and compares every device's tile of every result. The shardings on
// the per-device function say where the tiles lie, and must keep the global
// function's closed ones. A difference is an *ir.Error that wraps a *[Mismatch].
//
// Drawn indices lie in range, on shard borders and out of range, and the padding
// of arguments holds junk. Where a result is mostly NaN or infinite, Check tries
// other ranges. It changes neither module, but a global one with GSPMD
// annotations is imported in a copy, which writes to its Context.
func Check(ctx context.Context, global, local *ir.Module, opts CheckOptions) (*CheckReport, error) {
	if global == nil || local == nil {
		return nil, &ir.Error{Message: "a check needs a global and a per-device module"}
	}
	c, err := newChecker(ctx, global, local, opts)
	if err != nil {
		return nil, err
	}
	rounds := opts.Rounds
	if rounds <= 0 {
		rounds = c.sampler.rounds()
	}
	// The first round looks for floats that give finite results, and the others keep them.
	best, bestShare := signedUnit, -1.0
	for style := range numStyles {
		share, err := c.round(ctx, 0, style)
		if err != nil {
			return nil, err
		}
		if share > bestShare {
			best, bestShare = style, share
		}
		if !c.sampler.drawsFloats() || !slices.ContainsFunc(c.report.Results, func(r ResultReport) bool { return r.Finite < 0.9 }) {
			break
		}
	}
	for round := 1; round < rounds; round++ {
		if _, err := c.round(ctx, round, best); err != nil {
			return nil, err
		}
	}
	return &c.report, nil
}

type checker struct {
	opts             CheckOptions
	global, local    fn.FuncOp
	whole, perDevice *interp.Program
	placement        *sdyinterp.Placement
	flow             *dataFlow
	sampler          *sampler
	report           CheckReport
}

func newChecker(ctx context.Context, global, local *ir.Module, opts CheckOptions) (c *checker, err error) {
	if hlosharding.HasAnnotations(global) {
		global = global.Clone()
		if err := hlosharding.Import(ctx, global); err != nil {
			return nil, err
		}
	}
	c = &checker{opts: opts}
	if c.global, err = interp.Entry(global, opts.Func); err != nil {
		return nil, err
	}
	if sdy.IsPerDevice(c.global.Op) {
		return nil, c.global.Errorf("this is a per-device program already; give the global program that it was made from")
	}
	if c.local, err = interp.Entry(local, c.global.SymbolName()); err != nil {
		return nil, err
	}
	if c.placement, err = sdyinterp.Place(c.local, c.global.Type()); err != nil {
		return nil, err
	}
	n := c.placement.Grid.NumDevices()
	if opts.Replicas > 0 && c.placement.Copies == 1 {
		if n%opts.Replicas != 0 {
			return nil, c.local.Errorf("its %d devices cannot form %d replicas", n, opts.Replicas)
		}
		c.placement.Grid = interp.Grid{Replicas: opts.Replicas, Partitions: n / opts.Replicas}
	}
	if err = cmp.Or(
		c.keeps("argument", c.global.Type().Inputs(), sdy.FuncArgSharding, c.placement.Args),
		c.keeps("result", c.global.Type().Results(), sdy.FuncResultSharding, c.placement.Results),
	); err != nil {
		return nil, err
	}
	if c.whole, err = sdyinterp.Compile(c.global, opts.Run); err != nil {
		return nil, err
	}
	if c.perDevice, err = sdyinterp.Compile(c.local, opts.Run); err != nil {
		return nil, err
	}
	c.flow = &dataFlow{entry: c.global}
	if c.sampler, err = newSampler(c.global, c.global.Type(), opts); err != nil {
		return nil, err
	}
	c.sampler.aim(c.flow, n)
	c.report.Devices = n * c.placement.Copies
	for _, t := range interp.Flatten(c.global.Type().Results()...) {
		c.report.Results = append(c.report.Results, ResultReport{Type: t})
	}
	return c, nil
}

// keeps returns an error if a closed sharding of the global function gives other tiles than the per-device function takes.
func (c *checker) keeps(what string, types []ir.Type, shardingOf func(ir.Op, int) *sdy.Sharding, layouts []*shard.Layout) error {
	entry := 0
	for i, t := range types {
		s, first := shardingOf(c.global.Op, i), entry
		entry += len(interp.Flatten(t))
		shaped, ok := t.(*ir.TensorType)
		if s == nil || !ok || !shaped.Static() || slices.ContainsFunc(s.Spec().Dims, func(d sdy.Dim) bool { return d.Open }) {
			continue
		}
		local := shardingOf(c.local.Op, i)
		if s == local && s.Mesh(c.global.Op) == local.Mesh(c.local.Op) {
			continue
		}
		asked, err := c.placement.Layout(c.global.Op, s)
		if err != nil {
			return err
		}
		for device := range c.placement.Grid.NumDevices() {
			want, _ := asked.Tile(device, shaped.Shape())
			got, _ := layouts[first].Tile(device, shaped.Shape())
			if !slices.Equal(got.Start, want.Start) || !slices.Equal(got.Limit, want.Limit) {
				return c.local.Errorf("%s %d has lost the closed sharding %v that the global program gives it", what, i, s)
			}
		}
	}
	return nil
}

// round compares the programs on one set of arguments, and returns the sum of the results' finite shares.
func (c *checker) round(ctx context.Context, round int, style floatStyle) (finite float64, err error) {
	args := c.sampler.draw(round, style)
	wants, err := c.placement.Run(ctx, c.whole, interp.Grid{Replicas: 1, Partitions: 1}, [][]*tensor.Tensor{args})
	if err != nil {
		return 0, err
	}
	tiles, err := c.placement.Split(args, c.opts.Run.MaxMemory)
	if err != nil {
		return 0, err
	}
	for i, t := range args {
		if t != nil {
			spreadParts(tiles, i, c.placement.Args[i], round)
			addJunk(tiles, i, t.Shape(), c.placement.Args[i], round)
		}
	}
	copies, err := c.placement.Run(ctx, c.perDevice, c.placement.Grid, tiles)
	if err != nil {
		return 0, err
	}
	c.report.Rounds++
	for replica, tiles := range copies {
		if finite, err = c.compareResults(ctx, args, wants[replica][0], tiles); err != nil {
			return 0, err
		}
	}
	return finite, nil
}

// compareResults judges the devices of one mesh, and returns the sum of the results' finite shares.
func (c *checker) compareResults(ctx context.Context, args, wants []*tensor.Tensor, tiles [][]*tensor.Tensor) (finite float64, err error) {
	j := judge{checker: c, args: args, wants: wants}
	for i, want := range wants {
		share := finiteShare(want)
		finite, c.report.Results[i].Finite = finite+share, max(c.report.Results[i].Finite, share)
		if want == nil {
			continue
		}
		if err := j.compare(ctx, i, tiles); err != nil {
			if _, located := errors.AsType[*ir.Error](err); located {
				return 0, err
			}
			return 0, c.local.Module().Errorf(c.local.Entry().Last().Loc(), "%w", err)
		}
	}
	return finite, nil
}
