package interp

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// A Device is one process of a run, as a [Kernel] sees it. It is valid only during the kernel's call.
type Device struct {
	net                *network
	grid               Grid
	replica, partition int64
	forked             bool  // by [Device.Fork]
	origin             int64 // the partition that first forked; only its descendants meet
	env                kernel.Env
	random             rand.PCG // the hidden state of stablehlo.rng

	op    ir.Op // that is running
	frame tensors
	stack tensors // operands and results of the steps under way
	depth int

	budget, live int64
	buffers      map[*byte]holding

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

// ID is the place of the device in its grid.
func (d *Device) ID() int64 { return d.replica*d.grid.Partitions + d.partition }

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
		for i, p := range partitions {
			child := d.net.device(g, d.replica, p, d.env.Left/int64(len(partitions)))
			child.forked, child.origin, child.depth, child.random = true, d.origin, d.depth, d.random
			if !d.forked {
				child.origin = d.partition + 1
			}
			children[i], bodies[i] = child, d.regionFor(r, args[i])
		}
		results, err = d.net.runAll(children, bodies, args)
		must(err)
		d.random = children[0].random // the stream goes on as on a device that runs the region in line
	})
	return results, err
}

func (d *Device) regionFor(r ir.Region, args tensors) *block {
	b := d.net.program.regions[r]
	if b == nil || r.Parent() != d.op {
		kernel.Failf("its kernel can run only the op's own regions")
	}
	must(conform("region argument", args, b.argTypes))
	return b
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
