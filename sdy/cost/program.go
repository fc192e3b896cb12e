package cost

import (
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
)

// A Program is what one call of a per-device function costs. A loop counts as
// often as [TripCount] says, or once if that is unknown. Of several branches,
// each total counts the costliest.
type Program struct {
	// Transfers lists the collectives of each function in order, callers first.
	Transfers []Transfer
	// Received is the sum over Transfers of Received times Counted.
	Received float64
	Flops    float64
	// Memory is the most bytes that are live at once when the ops run in order and
	// each result has a buffer of its own. Arguments stay live unless they are donated.
	Memory int64
}

// A Frequency says how often an op runs in one call of a [Program].
type Frequency struct {
	// Runs multiplies the trip counts of the loops around the op, and adds up the
	// calls that lead to it. Counted leaves out the runs in a branch that receives
	// less than another.
	Runs, Counted float64
	// Unbounded is set in a loop whose trip count is unknown, and Conditional in a branch.
	Unbounded, Conditional bool
}

func (f Frequency) times(g Frequency) Frequency {
	return Frequency{f.Runs * g.Runs, f.Counted * g.Counted, f.Unbounded || g.Unbounded, f.Conditional || g.Conditional}
}

func (f Frequency) plus(g Frequency) Frequency {
	return Frequency{f.Runs + g.Runs, f.Counted + g.Counted, f.Unbounded || g.Unbounded, f.Conditional || g.Conditional}
}

var once = Frequency{Runs: 1, Counted: 1}

// Of prices a function of a verified module, with all that it calls. It counts
// StableHLO's collectives, not sdy's, which say nothing about one device. A
// recursive call is an error.
func Of(ctx context.Context, f fn.FuncOp) (*Program, error) {
	if !f.Valid() || !f.Parent().Valid() {
		return nil, &ir.Error{Message: "there is no function to price"}
	}
	w := walker{ctx: ctx, grid: gridOf(f), funcs: map[ir.Op]*function{}, live: make([]bool, f.Module().NumValueIDs())}
	entry := w.function(f)
	if w.err != nil {
		return nil, w.err
	}
	p := &Program{Received: entry.received, Flops: entry.flops, Memory: w.entryMemory(f)}
	entry.called = once
	for _, caller := range slices.Backward(w.finished) {
		for _, s := range caller.sites {
			runs := caller.called.times(s.Frequency)
			if s.callee != nil {
				s.callee.called = s.callee.called.plus(runs)
			} else {
				s.Frequency = runs
				p.Transfers = append(p.Transfers, s.Transfer)
			}
		}
	}
	return p, nil
}

// A site is a collective or a call, with its frequency in one run of what holds it.
type site struct {
	Transfer
	callee *function
}

// A summary is the cost of one run of a region.
type summary struct {
	sites           []site
	received, flops float64
}

func (s *summary) add(inner summary, f Frequency) {
	for _, site := range inner.sites {
		site.Frequency = site.times(f)
		s.sites = append(s.sites, site)
	}
	s.received += inner.received * f.Counted
	s.flops += inner.flops * f.Counted
}

type function struct {
	summary
	memory int64 // beyond its arguments
	called Frequency
	done   bool
}

// A walker summarizes each function once, however often it is called.
type walker struct {
	ctx      context.Context
	grid     *grid
	funcs    map[ir.Op]*function
	finished []*function // callees before their callers
	live     []bool      // by value id; all false between blocks
	err      error
}

func (w *walker) function(f fn.FuncOp) *function {
	s := w.funcs[f.Op]
	if s == nil {
		s = &function{}
		w.funcs[f.Op] = s
		s.summary = w.region(f.Region(0))
		s.memory, s.done = w.regionMemory(f.Region(0)), true
		w.finished = append(w.finished, s)
	} else if !s.done && w.err == nil {
		w.err = f.Errorf("@%s calls itself, so its cost has no bound; use a loop", f.SymbolName())
	}
	return s
}

func (w *walker) region(r ir.Region) (s summary) {
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	for i := 0; i < r.NumBlocks() && w.err == nil; i++ {
		for op := range r.Block(i).Ops() {
			w.op(&s, op)
		}
	}
	return s
}

func (w *walker) op(s *summary, op ir.Op) {
	if kind, ok := collectiveOf(op); ok {
		t := w.grid.transfer(op, kind)
		t.Frequency = once
		s.add(summary{sites: []site{{Transfer: t}}, received: t.Received}, once)
	} else if f, ok := calleeOf(op); ok {
		callee := w.function(f)
		s.add(summary{[]site{{Transfer{Frequency: once}, callee}}, callee.received, callee.flops}, once)
	} else if loop, ok := ir.As[stablehlo.WhileOp](op); ok {
		trips, known := TripCount(loop)
		body, cond := float64(trips), float64(trips)+1
		if !known {
			body, cond = 1, 1
		}
		s.add(w.region(loop.Cond()), Frequency{Runs: cond, Counted: cond, Unbounded: !known})
		s.add(w.region(loop.Body()), Frequency{Runs: body, Counted: body, Unbounded: !known})
	} else if isBranch(op) {
		w.branches(s, op)
	} else if holdsCode(op) {
		s.add(w.region(op.Region(0)), once)
	} else {
		s.flops += Flops(op)
	}
}

func (w *walker) branches(s *summary, op ir.Op) {
	branches, costliest, flops := make([]summary, op.NumRegions()), 0, 0.0
	for i := range branches {
		branches[i] = w.region(op.Region(i))
		flops, branches[i].flops = max(flops, branches[i].flops), 0
		if branches[i].received > branches[costliest].received {
			costliest = i
		}
	}
	for i, branch := range branches {
		f := Frequency{Runs: 1, Conditional: true}
		if i == costliest {
			f.Counted = 1
		}
		s.add(branch, f)
	}
	s.flops += flops
}

// calleeOf returns the function that a call or a composite runs.
func calleeOf(op ir.Op) (fn.FuncOp, bool) {
	if call, ok := ir.As[fn.CallOp](op); ok {
		return ir.As[fn.FuncOp](call.Callee().Op)
	} else if composite, ok := ir.As[stablehlo.CompositeOp](op); ok {
		return ir.As[fn.FuncOp](op.LookupSymbol(composite.Decomposition()))
	}
	return fn.FuncOp{}, false
}

func isBranch(op ir.Op) bool { return op.Name() == "stablehlo.if" || op.Name() == "stablehlo.case" }

// holdsCode reports whether op's regions work on whole tensors, as opposed to combining elements.
func holdsCode(op ir.Op) bool {
	switch op.Name() {
	case "stablehlo.while", "stablehlo.async_start", "sdy.manual_computation", "sdy.named_computation":
		return true
	}
	return isBranch(op)
}
