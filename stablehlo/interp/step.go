package interp

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// maxCallDepth stops a recursion long before the goroutine's stack overflows.
const maxCallDepth = 10_000

// A Step is an op that a device is about to run. It and its tensors are valid only during the call of [Options.Before].
type Step struct {
	Device *Device
	Op     ir.Op
	// Operands may have a scalar for an operand of an elementwise op that repeats it.
	Operands []*tensor.Tensor

	step *step
}

// Try returns what the op would give for other operands of the same types, or
// for an elementwise op of any one shape. It returns false if the op would fail,
// or if it is not a built-in function of its operands alone.
func (s Step) Try(operands []*tensor.Tensor) (results []*tensor.Tensor, ok bool) {
	if s.step.kind != pure {
		return nil, false
	}
	d := s.Device
	defer func(left int64) { d.env.Left = left }(d.env.Left)
	results = make(tensors, len(s.step.out))
	return results, d.guard(func() { s.step.act(d, slices.Clone(operands), results) }) == nil
}

// run is an [action] that runs b. Its args and results may be the same slice.
func (b *block) run(d *Device, args, results tensors) {
	d.hold(args...)
	b.move(d, args, results)
	d.publish(results)
	d.release(results...)
}

// move is like run, but takes over a hold on each argument, and leaves the caller one on each result.
func (b *block) move(d *Device, args, results tensors) {
	frame, op, left := d.frame, d.op, d.env.Left
	if b.isolated {
		if d.depth++; d.depth > maxCallDepth {
			kernel.Failf("calls nest more than %d deep", maxCallDepth)
		}
		d.frame = make(tensors, len(b.frame.lives))
	}
	for i, s := range b.args {
		d.frame[s] = args[i]
	}
	d.env.Spend(0) // a loop may have no steps
	for i := range b.steps {
		b.steps[i].run(d)
	}
	for i, s := range b.results {
		results[i] = d.frame[s]
	}
	d.hold(results...)
	d.free(b.dead)
	if b.isolated {
		d.depth--
	}
	d.frame, d.op, d.env.Left = frame, op, left
}

func (s *step) run(d *Device) {
	if s.act == nil {
		d.free(s.dead)
		return
	}
	opts, allocated := &d.net.program.opts, len(d.env.Allocated)
	d.op, d.env.Left = s.op, d.budget-d.live
	if opts.Trace != nil {
		opts.Trace(d.ID(), s.op)
	}
	base, n := len(d.stack), len(s.in)+len(s.out)
	d.stack = slices.Grow(d.stack, n)[:base+n]
	scratch := d.stack[base:]
	in, out := scratch[:len(s.in):len(s.in)], scratch[len(s.in):n:n]
	for i, from := range s.in {
		in[i] = d.frame[from]
	}
	if opts.Before != nil {
		opts.Before(Step{d, s.op, in, s})
	}

	private := false
	switch s.kind {
	case pure:
		private = s.compute(d, in, out)
	case calling:
		d.hold(in...)
		d.free(s.lastRead)
		s.act(d, in, out)
	default:
		d.publish(in)
		s.act(d, in, out)
	}
	must(conform("result", out, s.types))
	if s.kind != calling {
		d.hold(out...)
	}
	for i, to := range s.out {
		d.frame[to] = out[i]
	}
	if private {
		d.adopt(d.env.Allocated[allocated:])
	}
	clear(d.env.Allocated[allocated:])
	d.env.Allocated = d.env.Allocated[:allocated]
	if opts.After != nil {
		opts.After(d, s.op, out)
	}

	d.free(s.dead)
	clear(scratch)
	clear(d.stack[base:]) // a copy, if a nested step made the stack grow
	d.stack = d.stack[:base]
}

// compute runs a pure step, and reports whether no other device sees its results.
func (s *step) compute(d *Device, in, out tensors) (private bool) {
	if s.large && d.mayShare(in) {
		return d.share(s.act, in, out)
	}
	for _, i := range s.overwrites {
		if d.holding(in[i]) == (holding{1, true}) {
			d.env.Spare = in[i]
			break
		}
	}
	s.act(d, in, out)
	d.env.Spare = nil
	return true
}
