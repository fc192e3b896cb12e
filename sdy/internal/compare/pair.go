package compare

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy/internal/placement"
	sdyinterp "github.com/shardwright/shardwright/sdy/interp"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// A pair is a global function and its per-device form, in the types of one precision.
type pair struct {
	global, local         fn.FuncOp
	globalFlow, localFlow *flow
	placement             *placement.Placement

	// These are set by compile.
	whole, perDevice *interp.Program
	standIns         *standIns
	watcher          *watcher // of the run under way
	maxMemory        int64
	args             []tensor.DType
	results          []ir.Value // of the global function, for each entry of its flat list
	localResults     []ir.Value
	updates          *updates
}

// A watcher follows one run. Any field but events may be nil.
type watcher struct {
	events  *eventLog
	probes  *probes
	updates *updateSizes
	after   func(d *interp.Device, op ir.Op, results []*tensor.Tensor)
	work    atomic.Int64
}

// An outcome is all that a run shows.
type outcome struct {
	results [][][]*tensor.Tensor // by copy of the mesh, and by device
	events  []event
}

func newPair(m modules, name string, opts Options) (p *pair, err error) {
	p = &pair{}
	if p.global, err = interp.Entry(m.global, name); err != nil {
		return nil, err
	}
	if p.local, err = interp.Entry(m.local, name); err != nil {
		return nil, err
	}
	if p.placement, err = placement.Of(p.local, p.global.Type()); err != nil {
		return nil, err
	}
	if n := p.placement.Grid.NumDevices(); opts.Replicas > 0 && p.placement.Copies == 1 {
		if n%opts.Replicas != 0 {
			return nil, p.local.Errorf("its %d devices cannot form %d replicas", n, opts.Replicas)
		}
		p.placement.Grid = interp.Grid{Replicas: opts.Replicas, Partitions: n / opts.Replicas}
	}
	p.globalFlow, p.localFlow = newFlow(p.global), newFlow(p.local)
	return p, nil
}

func (p *pair) compile(opts Options) (err error) {
	p.standIns = newStandIns(p.globalFlow, opts)
	run := opts.Run
	run.Before, run.After, run.StandIn = p.before, p.after, p.standIns.call
	run.Dialects = append(slices.Clip(run.Dialects), interp.Dialect{Kernel: p.standIns.input})
	if p.whole, err = sdyinterp.Compile(p.global, run); err != nil {
		return err
	}
	if p.perDevice, err = sdyinterp.Compile(p.local, run); err != nil {
		return err
	}
	for _, t := range interp.Flatten(p.global.Type().Inputs()...) {
		p.args = append(p.args, interp.StorageOf(t))
	}
	p.maxMemory, p.results, p.localResults = run.MaxMemory, leavesOf(p.global.Entry().Last()), leavesOf(p.local.Entry().Last())
	p.updates = findUpdates(p.globalFlow, p.results)
	return nil
}

// leavesOf returns, for each entry in the flat list of op's operands, the operand that it is or is a leaf of.
func leavesOf(op ir.Op) (values []ir.Value) {
	for _, v := range op.Operands() {
		values = append(values, slices.Repeat([]ir.Value{v}, len(interp.Flatten(v.Type())))...)
	}
	return values
}

// fits returns an error, with the size that would do, unless both runs fit. The global results outlast the second.
func (p *pair) fits() error {
	grid, one := p.placement.Grid, interp.Grid{Replicas: p.placement.Copies, Partitions: 1}
	grid.Replicas *= p.placement.Copies
	var results int64
	for _, t := range interp.Flatten(p.global.Type().Results()...) {
		if shaped, ok := t.(*ir.TensorType); ok && shaped.Static() {
			results += min(tensor.Footprint(interp.StorageOf(t), shaped.Shape()), 1<<44)
		}
	}
	if p.whole.Memory(one) > p.perDevice.Memory(grid)+results {
		return p.whole.Fits(one, 0)
	}
	return p.perDevice.Fits(grid, results)
}

func (p *pair) before(s interp.Step) {
	w := p.watcher
	w.events.see(s)
	if w.probes != nil {
		w.probes.see(s)
	}
	if w.updates != nil {
		w.updates.see(s)
	}
}

func (p *pair) after(d *interp.Device, op ir.Op, results []*tensor.Tensor) {
	const perOp = 128 // the elements that take as long as getting an op started
	w, work := p.watcher, perOp
	for _, t := range results {
		if t != nil && op.NumRegions() < 2 {
			work += t.Len()
		}
	}
	if name := op.Name(); name == "stablehlo.dot_general" || name == "stablehlo.dot" {
		// Factors of m·k and k·n elements take m·n·k products, which vector instructions make cheap.
		lhs, rhs := op.Operand(0).Tensor(), op.Operand(1).Tensor()
		if lhs.Static() && rhs.Static() {
			work += int(math.Sqrt(float64(lhs.NumElements())*float64(rhs.NumElements())*float64(work)) / 64)
		}
	}
	if w.probes != nil && w.probes.measure {
		w.probes.seeResults(op, results)
	}
	if w.work.Add(int64(work)); w.after != nil {
		w.after(d, op, results)
	}
}

// widened returns args, which have their written types, in those of p.
func (p *pair) widened(args []*tensor.Tensor) []*tensor.Tensor {
	for i, t := range args {
		if t != nil {
			args[i] = widenTensor(t, p.args[i])
		}
	}
	return args
}

func (p *pair) runGlobal(ctx context.Context, args []*tensor.Tensor, w *watcher) (*outcome, error) {
	o, err := p.run(ctx, p.whole, p.globalFlow, interp.Grid{Replicas: 1, Partitions: 1}, [][]*tensor.Tensor{args}, w)
	if err != nil {
		return nil, rejection{err}
	}
	return o, nil
}

// split cuts args into tiles, with junk wherever the global program has no value.
func (p *pair) split(args []*tensor.Tensor, round int) ([][]*tensor.Tensor, error) {
	tiles, err := p.placement.Split(args, p.maxMemory)
	if err != nil {
		return nil, err
	}
	for i, t := range args {
		if t != nil {
			spreadParts(tiles, i, p.placement.Args[i], round)
			addJunk(tiles, i, t.Shape(), p.placement.Args[i], round)
		}
	}
	return tiles, nil
}

func (p *pair) runLocal(ctx context.Context, tiles [][]*tensor.Tensor, w *watcher) (*outcome, error) {
	return p.run(ctx, p.perDevice, p.localFlow, p.placement.Grid, tiles, w)
}

func (p *pair) run(ctx context.Context, program *interp.Program, f *flow, grid interp.Grid, args [][]*tensor.Tensor, w *watcher) (*outcome, error) {
	p.watcher, w.events = w, &eventLog{flow: f}
	p.standIns.restart()
	results, err := p.placement.Run(ctx, program, grid, args)
	p.watcher = nil
	slices.SortStableFunc(w.events.list, func(a, b event) int { return cmp.Compare(a.device, b.device) })
	return &outcome{results, w.events.list}, err
}
