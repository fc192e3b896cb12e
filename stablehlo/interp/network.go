package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// errStopped ends a device that waits for what will never come. The cause is another device's error, or a deadlock.
var errStopped = errors.New("stopped")

// A network connects the devices of a run. It counts those that can make
// progress, so it knows without a timer when none can. Whatever devices could
// race for is handed out only then, in order of id.
type network struct {
	ctx     context.Context
	program *Program
	mixed   bool // devices run different functions
	nested  bool // it serves an interpreter.run_parallel
	pool    kernel.Pool

	mu       sync.Mutex
	running  int
	waiting  map[*Device]wait
	meetings map[meetingKey]*meeting
	mail     map[route][]letter
	infeed   []tensors
	sharers  []*sharer
	deadlock error
}

// A wait is why a device is blocked: for the rest of a meeting, until poll succeeds, or else as a [sharer].
type wait struct {
	meeting *meeting
	poll    func() bool
	what    string // that poll waits for
}

func newNetwork(ctx context.Context, p *Program, infeed []tensors) *network {
	return &network{
		ctx: ctx, program: p, infeed: infeed, running: 1,
		waiting: map[*Device]wait{}, meetings: map[meetingKey]*meeting{}, mail: map[route][]letter{},
	}
}

func (n *network) device(g Grid, replica, partition, budget int64) *Device {
	return &Device{
		net: n, grid: g, replica: replica, partition: partition, budget: budget,
		env: kernel.Env{Ctx: n.ctx, Pool: &n.pool}, random: *rand.NewPCG(n.program.opts.Seed, 0), op: n.program.f.Op,
	}
}

// launch runs a function on each device of g.
func (n *network) launch(g Grid, memory int64, bodies []*block, args []tensors) ([]tensors, error) {
	if n.ctx.Err() != nil {
		return nil, n.program.f.Errorf("%w", context.Cause(n.ctx))
	}
	devices := make([]*Device, len(bodies))
	for i := range devices {
		devices[i] = n.device(g, int64(i)/g.Partitions, int64(i)%g.Partitions, memory/g.NumDevices())
		n.mixed = n.mixed || bodies[i] != bodies[0]
	}
	results, err := n.runAll(devices, bodies, args)
	if err == errStopped {
		err = n.deadlock
	}
	return results, err
}

// runAll runs devices in place of the caller, and returns the error of the first that has one of its own.
func (n *network) runAll(devices []*Device, bodies []*block, args []tensors) ([]tensors, error) {
	results, errs, left := make([]tensors, len(devices)), make([]error, len(devices)), len(devices)
	run := func(i int) {
		results[i] = make(tensors, len(bodies[i].results))
		errs[i] = devices[i].guard(func() { bodies[i].run(devices[i], args[i], results[i]) })
		n.mu.Lock()
		defer n.mu.Unlock()
		if left--; left > 0 { // the last to finish hands its place back to the caller
			n.pause()
		}
	}
	n.mu.Lock()
	n.running += len(devices) - 1
	n.mu.Unlock()
	var others sync.WaitGroup
	for i := 1; i < len(devices); i++ {
		others.Go(func() { run(i) })
	}
	run(0)
	others.Wait()
	for i, err := range errs {
		if err != nil && !errors.Is(err, errStopped) {
			return nil, onDevice(err, devices[i])
		}
	}
	if cmp.Or(errs...) != nil {
		return nil, errStopped
	}
	return results, nil
}

// onDevice says where an error arose, if there is a choice and it does not say so yet.
func onDevice(err error, d *Device) error {
	located, ok := errors.AsType[*ir.Error](err)
	if !ok || d.grid.NumDevices() == 1 || len(located.Notes) > 0 {
		return err
	}
	noted := *located // an error from compiling is shared among runs
	noted.Notes = []ir.Note{{Message: fmt.Sprint("on device ", d.ID())}}
	return &noted
}

// pause notes that a device has stopped running. n.mu is held.
func (n *network) pause() {
	if n.running--; n.running > 0 {
		return
	}
	if len(n.sharers) > 0 {
		n.startSharers()
		return
	}
	blocked := slices.SortedFunc(maps.Keys(n.waiting), byID)
	for _, d := range blocked {
		if poll := n.waiting[d].poll; poll != nil && poll() {
			n.resume(d, true)
		}
	}
	if n.running > 0 {
		return
	}
	if n.deadlock == nil {
		n.deadlock = n.describe(blocked)
	}
	clear(n.meetings)
	for _, d := range blocked {
		n.resume(d, false)
	}
}

func byID(a, b *Device) int {
	return cmp.Or(cmp.Compare(a.origin, b.origin), cmp.Compare(a.ID(), b.ID()))
}

func (n *network) resume(d *Device, ok bool) {
	delete(n.waiting, d)
	n.running++
	d.wake <- ok
}

// block releases n.mu and waits.
func (n *network) block(d *Device, w wait) {
	if d.wake == nil {
		d.wake = make(chan bool, 1)
	}
	n.waiting[d] = w
	n.pause()
	n.mu.Unlock()
	if !<-d.wake {
		panic(kernel.Abort{Err: errStopped})
	}
}

// describe reports the op at which each device waits.
func (n *network) describe(blocked []*Device) error {
	var ops []ir.Op
	at, reasons := map[ir.Op][]int64{}, map[ir.Op]string{}
	for _, d := range blocked {
		if at[d.op] == nil {
			ops, reasons[d.op] = append(ops, d.op), n.waiting[d].what
			if m := n.waiting[d].meeting; m != nil {
				reasons[d.op] = nameDevices(m.absent())
			}
		}
		at[d.op] = append(at[d.op], d.ID())
	}
	waits := func(op ir.Op) string {
		if len(at[op]) == 1 {
			return nameDevices(at[op]) + " waits"
		}
		return nameDevices(at[op]) + " wait"
	}
	err := ops[0].Errorf("%w: %s here for %s", ErrDeadlock, waits(ops[0]), reasons[ops[0]])
	for _, op := range ops[1:] {
		err.NoteAt(op, "%s at this %s for %s", waits(op), op.Name(), reasons[op])
	}
	if len(ops) == 1 {
		err.Notes = append(err.Notes, ir.Note{Message: "every other device has finished"})
	}
	return err
}

func nameDevices(ids []int64) string {
	const shown = 16
	switch {
	case len(ids) == 1:
		return fmt.Sprint("device ", ids[0])
	case len(ids) > shown:
		return fmt.Sprintf("devices %v and %d more", ids[:shown], len(ids)-shown)
	}
	return fmt.Sprint("devices ", ids)
}

// A meetingKey tells collectives apart. Devices that run one function must be
// at the same op. Others must be at ops with the same name and attributes.
type meetingKey struct {
	op     ir.Op
	name   string
	props  *ir.DictAttr
	origin int64
	group  [2]int64
}

// A meeting holds the operands of each member of a group.
type meeting struct {
	group   group
	members []*Device
	values  []tensors
	arrived int

	mu     sync.Mutex
	shared tensors
}

func (m *meeting) absent() (ids []int64) {
	for i, d := range m.members {
		if d == nil {
			ids = append(ids, m.group.device(i))
		}
	}
	return ids
}

// meet returns once every member of g has brought its values.
func (d *Device) meet(g group, values tensors) *meeting {
	n := d.net
	key := meetingKey{op: d.op, origin: d.origin, group: g.key()}
	if n.mixed {
		key.op, key.name, key.props = ir.Op{}, d.op.Name(), d.op.Props()
	}
	n.mu.Lock()
	m := n.meetings[key]
	if m == nil {
		m = &meeting{group: g, members: make([]*Device, g.size), values: make([]tensors, g.size)}
		n.meetings[key] = m
	}
	m.members[g.rank], m.values[g.rank] = d, slices.Clone(values)
	if m.arrived++; m.arrived < g.size {
		n.block(d, wait{meeting: m})
	} else {
		delete(n.meetings, key)
		for _, other := range m.members {
			if other != d {
				n.resume(other, true)
			}
		}
		n.mu.Unlock()
	}
	if n.mixed {
		for i, theirs := range m.values {
			if !slices.EqualFunc(theirs, values, sameType) {
				kernel.Failf("its operands differ in type from those of device %d", g.device(i))
			}
		}
	}
	return m
}

// common returns what compute gives, which is the same for every member at one op and so is computed once.
func (m *meeting) common(d *Device, compute func() tensors) tensors {
	if d.net.mixed {
		return compute()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.shared == nil {
		m.shared = compute()
	}
	return m.shared
}

// await blocks until poll, which runs under the network's lock, succeeds.
func (d *Device) await(what string, poll func() bool) {
	d.net.mu.Lock()
	d.net.block(d, wait{poll: poll, what: what})
}

// notify calls an embedder's hook, one device at a time.
func (n *network) notify(hook func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	hook()
}
