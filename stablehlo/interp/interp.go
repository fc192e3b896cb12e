// Package interp runs StableHLO programs on a grid of simulated devices.
//
// Values are flat lists of tensors: a tuple or a future stands for its leaves,
// in order, and a token is a nil tensor. A quantized tensor holds its stored
// integers. No tensor that a caller or its kernels have seen is ever changed, so
// results may share tensors with arguments, with each other and with later runs.
//
// A run is deterministic: its results and its error do not depend on how the
// devices, each a goroutine, are scheduled. The package only reads the IR, which
// must verify and must not change while a [Program] is in use.
package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo"
)

// DefaultMaxMemory is the default of [Options.MaxMemory], 8 GiB.
const DefaultMaxMemory int64 = 8 << 30

// MaxDevices is the size of the largest grid.
const MaxDevices = 1 << 16

// ErrMemory is wrapped by the error of a run that would pass [Options.MaxMemory].
var ErrMemory = errors.New("the run would pass its memory limit")

// ErrDeadlock is wrapped by the error of a run in which no device can go on.
var ErrDeadlock = errors.New("deadlock")

// Options configure a [Program]. The zero value runs StableHLO, CHLO and the test ops.
type Options struct {
	// CustomCalls has the kernels of stablehlo.custom_call, by target name.
	CustomCalls map[string]Kernel
	// StandIn returns a kernel for a custom call that has no other, or nil. It is called once for each such op.
	StandIn func(op ir.Op) Kernel
	// Dialects give a meaning to further ops. The first that knows an op is used.
	Dialects []Dialect
	// MaxMemory bounds the bytes of live tensors. Each device gets an equal share.
	MaxMemory int64
	// Seed starts the hidden state of stablehlo.rng, alike on every device.
	Seed uint64
	// Infeed is the queue that all devices share, with an entry for each stablehlo.infeed.
	Infeed [][]*tensor.Tensor

	// Outfeed and Observe hear of each stablehlo.outfeed and of each device's part
	// in each collective. They are called one at a time, in order for each device.
	Outfeed func(device int64, values []*tensor.Tensor)
	Observe func(Transfer)
	// Trace is called before a device runs an op, by all devices at once.
	Trace func(device int64, op ir.Op)
	// Before and After see the operands and the results of each op, and may neither
	// change nor keep them. All devices call them at once. Like Trace, they miss
	// the ops that only pass values on, and the ops in most reducers.
	Before func(Step)
	After  func(d *Device, op ir.Op, results []*tensor.Tensor)
}

// A Kernel computes the results of an op on one device. It must neither change
// its operands nor keep their slice, and several devices call it at once.
type Kernel func(d *Device, op ir.Op, operands []*tensor.Tensor) ([]*tensor.Tensor, error)

// A Dialect teaches the interpreter the ops of another dialect. Any field may be nil.
type Dialect struct {
	// Kernel returns the kernel of op, or nil. It is called once for each op.
	Kernel func(op ir.Op) Kernel
	// IsIdentity reports whether op does nothing but yield its operands, or none of them.
	IsIdentity func(op ir.Op) bool
	// IsConstant reports whether op yields its "value" attribute, as if it were [ir.ConstantLike].
	IsConstant func(op ir.Op) bool
	// Forks returns on how many devices the kernel of op runs its region with [Device.Fork], for [Program.Memory].
	Forks func(op ir.Op) int64
	// Mesh finds the mesh that the replica groups of op name.
	Mesh func(op ir.Op, name string) (stablehlo.Mesh, bool)
}

// A Transfer is one device's part in one collective.
type Transfer struct {
	Op        ir.Op
	Device    int64
	GroupSize int64
	// Received counts the bytes that arrive from other devices, with each element
	// in whole bytes. An all_reduce is a reduce_scatter and then an all_gather.
	Received float64
}

// A Grid is replicas by partitions. Device r*Partitions+p is partition p of replica r.
type Grid struct{ Replicas, Partitions int64 }

// NumDevices is the size of the grid.
func (g Grid) NumDevices() int64 { return g.Replicas * g.Partitions }

func (g Grid) verify() error {
	if min(g.Replicas, g.Partitions) < 1 || max(g.Replicas, g.Partitions, g.NumDevices()) > MaxDevices {
		return fmt.Errorf("cannot simulate %d replicas of %d partitions: a grid has 1 to %d devices", g.Replicas, g.Partitions, MaxDevices)
	}
	return nil
}

// Entry returns the function of m with the given name. For "" that is @main, or
// else the only function with a body, or the only public one.
func Entry(m *ir.Module, name string) (fn.FuncOp, error) {
	if f, ok := ir.As[fn.FuncOp](m.Op().LookupSymbol(cmp.Or(name, "main"))); ok && f.Entry().Valid() {
		return f, nil
	}
	var all, public []fn.FuncOp
	var names []string
	for f := range fn.Funcs(m) {
		if !f.Entry().Valid() {
			continue
		}
		if all, names = append(all, f), append(names, f.SymbolName()); f.Public() {
			public = append(public, f)
		}
	}
	switch {
	case name == "" && len(all) == 1:
		return all[0], nil
	case name == "" && len(public) == 1:
		return public[0], nil
	case len(all) == 0:
		return fn.FuncOp{}, m.Errorf(m.Op().Loc(), "there is no function to run")
	}
	const shown = 10
	return fn.FuncOp{}, m.Errorf(m.Op().Loc(), "there is no function @%s to run; choose one, such as %v", cmp.Or(name, "main"), names[:min(len(names), shown)])
}

// A Program is a function that is ready to run. It is safe for concurrent use.
type Program struct {
	f       fn.FuncOp
	body    *block
	opts    Options
	regions map[ir.Region]*block // of the ops that a [Kernel] runs
}

// Compile prepares f and the functions that it calls. An op that cannot run is
// an error only once a device reaches it.
func Compile(f fn.FuncOp, opts Options) (*Program, error) {
	if !f.Valid() {
		return nil, &ir.Error{Message: "there is no function to run"}
	}
	p := &Program{f: f, opts: opts}
	if p.opts.MaxMemory <= 0 {
		p.opts.MaxMemory = DefaultMaxMemory
	}
	if err := guard(&f.Op, func() { p.body = newCompiler(p).function(f) }); err != nil {
		return nil, err
	}
	return p, nil
}

// Run runs the program on one device.
func (p *Program) Run(ctx context.Context, args ...*tensor.Tensor) ([]*tensor.Tensor, error) {
	results, err := p.RunGrid(ctx, Grid{1, 1}, [][]*tensor.Tensor{args})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// RunGrid runs the program on every device of g. It takes and returns a list for each device.
func (p *Program) RunGrid(ctx context.Context, g Grid, args [][]*tensor.Tensor) ([][]*tensor.Tensor, error) {
	if err := g.verify(); err != nil {
		return nil, p.f.Errorf("%w", err)
	}
	if int64(len(args)) != g.NumDevices() {
		return nil, p.f.Errorf("got arguments for %d devices, but the grid has %d", len(args), g.NumDevices())
	}
	for _, list := range args {
		if err := conform("argument", list, p.body.argTypes); err != nil {
			return nil, p.f.Errorf("%w", err)
		}
	}
	if err := p.Fits(g, 0); err != nil {
		return nil, err
	}
	n := newNetwork(ctx, p, p.opts.Infeed)
	return n.launch(g, p.opts.MaxMemory, slices.Repeat([]*block{p.body}, len(args)), args)
}
