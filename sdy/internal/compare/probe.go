package compare

import (
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// The gain of an operand is the relative change of an op's results when the
// operand changes by about its own size, and at most 1. In w - 0.001*g, with w and
// g alike in size, w has a gain of 1 and the product one of 0.001. In max(s, 10),
// s has a gain of 0 while it stays below 10. A probe measures gains by trying
// the op on a sample of its operands, with one of them disturbed. Each operand keeps
// the largest gain of any device and any pass through a loop.

// probes follow one run of the per-device program.
type probes struct {
	flow    *flow
	measure bool
	// These have an entry for each op and block of flow, by id.
	ops     map[int]*probe
	entered map[int]*atomic.Bool
}

// A probe has what is known of one op.
type probe struct {
	settled    atomic.Bool // no further run of the op can add anything
	mu         sync.Mutex
	ran        bool
	collective bool
	busy       bool          // the collective has moved something other than zeros and NaNs
	size       float64       // the largest magnitude in a sample of its results
	gains      []float64     // by operand; nil if all are taken to be 1
	runs       map[int64]int // of each device since it found a gain for every operand
}

// newProbes only notes what runs, unless measure is set.
func newProbes(f *flow, measure bool) *probes {
	ps, all := &probes{f, measure, make(map[int]*probe, len(f.ops)), map[int]*atomic.Bool{}}, make([]probe, len(f.ops))
	for i, op := range f.ops {
		ps.ops[op.ID()] = &all[i]
		for _, r := range op.Regions() {
			if r.Entry().Valid() {
				ps.entered[r.Entry().ID()] = new(atomic.Bool)
			}
		}
	}
	f.findVarying() // before the devices all ask
	return ps
}

func (ps *probes) see(s interp.Step) {
	p := ps.ops[s.Op.ID()] // nil in a comparator that a custom call names
	if p == nil || p.settled.Load() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ran = true
	if entered := ps.entered[s.Op.Block().ID()]; entered != nil {
		entered.Store(true)
	}
	switch name := strings.TrimPrefix(s.Op.Name(), "stablehlo."); {
	case name == "if":
		ps.entered[s.Op.Region(1-int(s.Operands[0].Int(0))).Entry().ID()].Store(true)
	case name == "case":
		ps.entered[s.Op.Region(int(min(uint64(s.Operands[0].Int(0)), uint64(s.Op.NumRegions()-1)))).Entry().ID()].Store(true)
	case isCollective(s.Op):
		p.collective, p.busy = true, p.busy || slices.ContainsFunc(s.Operands, hasContent)
		p.settled.Store(p.busy)
	case ps.measure && mayHide(s, name):
		p.settled.Store(p.try(ps.flow, s))
	default:
		p.settled.Store(true)
	}
}

func (ps *probes) seeResults(op ir.Op, results []*tensor.Tensor) {
	p := ps.ops[op.ID()]
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := 0; p.collective && i < len(results); i++ {
		for at := 0; at < results[i].Len(); at += results[i].Len()>>5 | 1 {
			p.size = max(p.size, magnitude(results[i], at))
		}
	}
}

func hasContent(t *tensor.Tensor) bool {
	parts := t.Parts()
	for at := range parts.Len() {
		if x := parts.Float(at); x != 0 && x == x {
			return true
		}
	}
	return false
}

func isElementwise(op ir.Op) bool {
	return op.Is(ir.Elementwise) || op.Name() == "stablehlo.select" || op.Name() == "stablehlo.clamp"
}

// mayHide reports whether an op can pass on less than all of a change, and is small enough to try again.
func mayHide(s interp.Step, name string) bool {
	const maxOperands, maxElements = 6, 1 << 14
	if len(s.Operands) != s.Op.NumOperands() || len(s.Operands) > maxOperands || slices.Contains(s.Operands, nil) {
		return false
	}
	switch name {
	case "reduce", "reduce_window", "select_and_scatter", "scatter", "gather", "dynamic_slice", "dot", "dot_general", "convolution":
		return !slices.ContainsFunc(s.Operands, func(t *tensor.Tensor) bool { return t.Len() > maxElements })
	case "negate":
		return false
	}
	return isElementwise(s.Op)
}

// try raises the gains by what this run of the op shows, and reports whether all are 1.
func (p *probe) try(f *flow, s interp.Step) (settled bool) {
	if p.gains == nil {
		p.gains, p.runs = make([]float64, len(s.Operands)), map[int64]int{}
		for i := range p.gains {
			if !f.varies(s.Op.Operand(i)) { // what is wrong with a constant is anyone's guess
				p.gains[i] = 1
			}
		}
	}
	// Once a device has found every gain, it looks again ever more rarely.
	device := s.Device.ID()
	runs := p.runs[device]
	if runs&(runs-1) == 0 {
		found := p.measure(s, 64)
		if !found && isElementwise(s.Op) && (s.Op.Name() != "stablehlo.select" || s.Operands[0].Rank() > 0) {
			found = p.measure(s, 1<<14) // a mask may let few elements through
		}
		if !found && runs == 0 {
			return false
		}
	}
	p.runs[device]++
	return slices.Min(p.gains) == 1
}

// measure tries the op on so many elements, if it is elementwise, and reports whether each operand had some gain.
func (p *probe) measure(s interp.Step, elements int) (found bool) {
	operands := s.Operands
	if isElementwise(s.Op) {
		n := slices.MaxFunc(operands, func(a, b *tensor.Tensor) int { return a.Len() - b.Len() }).Len()
		if elements > 64 && n <= 64 {
			return false // it has seen them all
		}
		operands = slices.Clone(operands)
		for i, t := range operands {
			if t.Len() > elements {
				operands[i] = pick(t, elements, uint64(s.Device.ID()))
			}
		}
	}
	before, ok := s.Try(operands)
	found = true
	for i := range p.gains {
		if !ok {
			p.gains[i] = 1
		}
		gain := 0.0
		for how := halve; how <= flip && gain < 1 && p.gains[i] < 1; how++ {
			if how == flip && !jumps(s.Op) && !operands[i].DType().IsInteger() {
				break // it could carry a value over a threshold that no argument has reached
			}
			disturbed, changed := slices.Clone(operands), how.disturb(operands[i])
			for other := range disturbed {
				if s.Op.Operand(other) == s.Op.Operand(i) {
					disturbed[other] = changed
				}
			}
			if after, ok := s.Try(disturbed); ok {
				for r := range after {
					gain = max(gain, relativeChange(before[r], after[r]))
				}
			}
		}
		p.gains[i] = max(p.gains[i], gain)
		found = found && (gain > 0 || p.gains[i] == 1)
	}
	return found
}

// jumps reports whether op turns a float into one of a few values, so that only a large change shows.
func jumps(op ir.Op) bool {
	switch strings.TrimPrefix(op.Name(), "stablehlo.") {
	case "sign", "floor", "ceil", "round_nearest_even", "round_nearest_afz":
		return true
	}
	return op.NumResults() > 0 && interp.StorageOf(op.Result(0).Type()).IsInteger()
}

// pick returns n elements of t, from the same places in all tensors of its size.
func pick(t *tensor.Tensor, n int, salt uint64) *tensor.Tensor {
	picked, size := tensor.New(t.DType(), int64(n)), t.DType().Size()
	for i := range n {
		at := int(scatter(salt<<32+uint64(i)+1) % uint64(t.Len()))
		copy(picked.Bytes()[i*size:(i+1)*size], t.Bytes()[at*size:])
	}
	return picked
}

// A disturbance changes a tensor as a fault might.
type disturbance int

const (
	halve  disturbance = iota // as if a part of a sum were missing
	rotate                    // as if it were another tile
	flip
)

func (how disturbance) disturb(t *tensor.Tensor) *tensor.Tensor {
	out := tensor.New(t.DType(), t.Shape()...)
	if how == rotate && t.Len() > 0 {
		size := t.DType().Size()
		copy(out.Bytes()[copy(out.Bytes(), t.Bytes()[size:]):], t.Bytes())
		return out
	}
	from, to, blank := t.Parts(), out.Parts(), !hasContent(t)
	for at := range to.Len() {
		switch x := from.Float(at); {
		case t.DType().IsInteger() && how == flip:
			to.SetBits(at, ^from.Bits(at))
		case t.DType().IsInteger():
			to.SetBits(at, from.Bits(at)/2^1)
		case how == flip:
			to.SetFloat(at, -x)
		case blank && x == 0:
			to.SetFloat(at, 1)
		default:
			to.SetFloat(at, x/2)
		}
	}
	return out
}

// relativeChange is the gain that two results show. It goes by the elements that changed most, but for a few.
func relativeChange(before, after *tensor.Tensor) float64 {
	if before.DType().IsInteger() {
		if before.Equal(after) {
			return 0
		}
		return 1
	}
	var changes []float64
	before, after = before.Parts(), after.Parts()
	for at := range before.Len() {
		x := before.Float(at)
		if d := apart(x, after.Float(at)); d > 0 {
			change := 1.0
			if isFinite(x) && d < math.Abs(x) {
				change = d / math.Abs(x)
			}
			changes = append(changes, change)
		}
	}
	// Halving changes a linear op by 0.5. What comes close to that counts as all, or a long chain would lose what it does not.
	return min(3*quantile(changes, 0.85), 1)
}
