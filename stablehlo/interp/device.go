package interp

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// maxCallDepth stops a recursion long before the goroutine's stack overflows.
const maxCallDepth = 10_000

// A Device is one process of a run, as a [Kernel] sees it. It is valid only during the kernel's call.
type Device struct {
	net                *network
	grid               Grid
	replica, partition int64
	forked             bool  // by [Device.Fork]
	origin             int64 // the partition that first forked; only its descendants meet
	env                kernel.Env
	seed               uint64
	random             *rand.Rand // made from seed when it is first needed

	op    ir.Op // that is running
	frame tensors
	stack tensors // operands and results of the steps under way
	depth int

	budget, live int64
	holders      map[*byte]int // how many slots hold each large buffer

	wake     chan bool // false stops the device
	received tensors   // by the poll that woke it
}

// Context is the run's context.
func (d *Device) Context() context.Context { return d.env.Ctx }

// Replica is the value of stablehlo.replica_id.
func (d *Device) Replica() int64 { return d.replica }

// Partition is the value of stablehlo.partition_id.
func (d *Device) Partition() int64 { return d.partition }

// Forked reports whether the device was started by [Device.Fork].
func (d *Device) Forked() bool { return d.forked }

func (d *Device) id() int64 { return d.replica*d.grid.Partitions + d.partition }

// Reserve returns an error if the running kernel may not allocate so many more bytes.
func (d *Device) Reserve(bytes int64) error {
	if bytes > d.env.Left {
		return d.op.Errorf("%w", d.outOfMemory(fmt.Sprint(bytes, " bytes")))
	}
	d.env.Left -= bytes
	return nil
}

func (d *Device) outOfMemory(what string) error {
	return fmt.Errorf("%w: there is no room for %s, as each device may hold %d bytes and this one holds %d",
		ErrMemory, what, d.budget, d.budget-d.env.Left)
}

// Call runs a region of the op whose kernel is running, and returns what its terminator yields.
func (d *Device) Call(r ir.Region, args []*tensor.Tensor) (results []*tensor.Tensor, err error) {
	err = d.guard(func() {
		b := d.regionFor(r, args)
		results = make(tensors, len(b.results))
		b.run(d, args, results)
	})
	return results, err
}

// Fork runs a region of the op whose kernel is running on several devices at
// once, each with its own arguments. They are the given partitions, out of
// numPartitions, of d's replica. The op must be [ir.Isolated].
func (d *Device) Fork(r ir.Region, numPartitions int64, partitions []int64, args [][]*tensor.Tensor) (results [][]*tensor.Tensor, err error) {
	err = d.guard(func() {
		g := Grid{d.grid.Replicas, numPartitions}
		must(g.verify())
		if len(partitions) == 0 || len(args) != len(partitions) || !d.op.Is(ir.Isolated) {
			kernel.Failf("only an isolated op can fork, and it needs a list of arguments for each of at least one partition")
		}
		children, bodies := make([]*Device, len(partitions)), make([]*block, len(partitions))
		seed := d.source().Uint64() // each child draws the same numbers, and each fork draws others
		for i, p := range partitions {
			child := d.net.device(g, d.replica, p, d.env.Left/int64(len(partitions)))
			child.forked, child.origin, child.depth, child.seed = true, d.origin, d.depth, seed
			if !d.forked {
				child.origin = d.partition + 1
			}
			children[i], bodies[i] = child, d.regionFor(r, args[i])
		}
		results, err = d.net.runAll(children, bodies, args)
		must(err)
	})
	return results, err
}

func (d *Device) source() *rand.Rand {
	if d.random == nil {
		d.random = rand.New(rand.NewPCG(d.seed, 0))
	}
	return d.random
}

func (d *Device) regionFor(r ir.Region, args tensors) *block {
	b := d.net.program.regions[r]
	if b == nil || r.Parent() != d.op {
		kernel.Failf("its kernel can run only the op's own regions")
	}
	must(conform("region argument", args, b.argTypes))
	return b
}

// run is an [action] that runs b. Its args and results may be the same slice.
func (b *block) run(d *Device, args, results tensors) {
	frame, op, left := d.frame, d.op, d.env.Left
	if b.isolated {
		if d.depth++; d.depth > maxCallDepth {
			kernel.Failf("calls nest more than %d deep", maxCallDepth)
		}
		d.frame = make(tensors, len(b.frame.lives))
	}
	for i, s := range b.args {
		d.store(s, args[i])
	}
	d.env.Spend(0) // a loop may have no steps
	for i := range b.steps {
		b.steps[i].run(d)
	}
	for i, s := range b.results {
		results[i] = d.frame[s]
	}
	d.free(b.dead)
	if b.isolated {
		d.depth--
	}
	d.frame, d.op, d.env.Left = frame, op, left
}

func (s *step) run(d *Device) {
	d.op, d.env.Left = s.op, d.budget-d.live
	if trace := d.net.program.opts.Trace; trace != nil {
		trace(d.id(), s.op)
	}
	base, n := len(d.stack), len(s.in)+len(s.out)
	d.stack = slices.Grow(d.stack, n)[:base+n]
	scratch := d.stack[base:]
	in, out := scratch[:len(s.in):len(s.in)], scratch[len(s.in):n:n]
	for i, from := range s.in {
		in[i] = d.frame[from]
	}
	s.act(d, in, out)
	must(conform("result", out, s.types))
	for i, to := range s.out {
		d.store(to, out[i])
	}
	d.free(s.dead)
	clear(scratch)
	clear(d.stack[base:]) // a copy, if a nested step made the stack grow
	d.stack = d.stack[:base]
}

// tracked returns the buffer of a tensor that counts as live. The bytes of the
// small ones are in proportion to the program, and not worth a look-up.
func tracked(t *tensor.Tensor) (buffer *byte, size int64) {
	if t == nil || len(t.Bytes()) < 1024 {
		return nil, 0
	}
	return &t.Bytes()[0], int64(len(t.Bytes()))
}

func (d *Device) store(s slot, t *tensor.Tensor) {
	d.frame[s] = t
	buffer, size := tracked(t)
	if d.env.Spend(size); buffer == nil {
		return
	}
	if d.holders == nil {
		d.holders = map[*byte]int{}
	}
	if d.holders[buffer]++; d.holders[buffer] == 1 {
		d.live += size
	}
}

func (d *Device) free(slots []slot) {
	for _, s := range slots {
		if buffer, size := tracked(d.frame[s]); buffer != nil {
			if d.holders[buffer]--; d.holders[buffer] == 0 {
				d.live -= size
				delete(d.holders, buffer)
			}
		}
		d.frame[s] = nil
	}
}

func must(err error) {
	if err != nil {
		panic(kernel.Abort{Err: err})
	}
}

// guard runs f, and turns its panic into an error at what *op is by then.
func guard(op *ir.Op, f func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case kernel.Abort:
			if err = cause.Err; err != errStopped {
				if _, located := errors.AsType[*ir.Error](err); !located {
					err = op.Errorf("%w", err)
				}
			}
		default:
			err = op.Errorf("internal error: %v", cause)
		}
	}()
	f()
	return nil
}

// guard is like the function, and leaves d as it was if f fails.
func (d *Device) guard(f func()) error {
	frame, op, depth, height := d.frame, d.op, d.depth, len(d.stack)
	err := guard(&d.op, f)
	if refused, ok := errors.AsType[kernel.OutOfMemory](err); ok {
		err = d.op.Errorf("%w", d.outOfMemory("a "+refused.Type))
	}
	d.frame, d.op, d.depth, d.stack = frame, op, depth, d.stack[:height]
	return err
}
