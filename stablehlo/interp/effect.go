package interp

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// effect has the ops that reach outside their device's own values. Their last result is often a token, which stays nil.
func effect(c *compiler, op ir.Op, name string) action {
	switch name {
	case "after_all", "create_token":
		return func(*Device, tensors, tensors) {}
	case "custom_call":
		return c.customCall(stablehlo.CustomCallOp{Op: op})
	case "infeed":
		return infeed
	case "outfeed":
		return outfeed
	case "send":
		return send(stablehlo.SendOp{Op: op})
	case "recv":
		return recv(stablehlo.RecvOp{Op: op})
	case "rng":
		normal := stablehlo.RngOp{Op: op}.RngDistribution() == stablehlo.RngNormal
		return func(d *Device, in, out tensors) {
			if shape := d.env.Ints(in[2]); normal {
				out[0] = d.env.Normal(rand.New(&d.random), in[0], in[1], shape)
			} else {
				out[0] = d.env.Uniform(rand.New(&d.random), in[0], in[1], shape)
			}
		}
	case "rng_bit_generator":
		threefry, bits := stablehlo.RngBitGeneratorOp{Op: op}.RngAlgorithm() == stablehlo.RngThreeFry, op.Result(1).Tensor()
		return func(d *Device, in, out tensors) {
			out[0], out[1] = d.env.RandomBits(in[0], threefry, StorageOf(bits), bits.Shape())
		}
	}
	return nil
}

func infeed(d *Device, _, out tensors) {
	n := d.net
	d.await("an entry in the infeed queue, which is empty", func() bool {
		if len(n.infeed) == 0 {
			return false
		}
		d.received, n.infeed = n.infeed[0], n.infeed[1:]
		return true
	})
	d.deliver(out)
}

// deliver makes what a poll has received the results before the token.
func (d *Device) deliver(out tensors) {
	if len(d.received) != len(out)-1 {
		kernel.Failf("it got %d tensors instead of %d", len(d.received), len(out)-1)
	}
	copy(out, d.received)
	d.received = nil
}

func outfeed(d *Device, in, _ tensors) {
	if hook := d.net.program.opts.Outfeed; hook != nil {
		d.net.notify(func() { hook(d.ID(), slices.Clone(in[:len(in)-1])) })
	}
}

// A route is a channel and, if pairs say who may receive from it, that device.
type route struct{ channel, origin, target int64 }

const anyDevice = -1

// A letter is what one send has put on a channel.
type letter struct {
	sender int64
	values tensors
}

// peer returns the device that pairs connect with d, which is at the given side of its pair.
func peer(d *Device, op ir.Op, pairs [][2]int64, side int) (int64, bool) {
	m := modeOf(op, crossPartition)
	id, count := m.id(d)
	i := slices.IndexFunc(pairs, func(pair [2]int64) bool { return pair[side] == id })
	if i < 0 {
		return 0, false
	}
	if other := pairs[i][1-side]; other >= count {
		kernel.Failf("it names %s %d, but the run has only %d", m.noun(), other, count)
	}
	return group{of: d, mode: m, ids: pairs[i][:]}.device(1 - side), true
}

// send never waits.
func send(op stablehlo.SendOp) action {
	channel, pairs := op.ChannelHandle().Handle, op.SourceTargetPairs()
	return func(d *Device, in, _ tensors) {
		to := route{channel, d.origin, anyDevice}
		if !op.IsHostTransfer() && len(pairs) > 0 {
			var ok bool
			if to.target, ok = peer(d, op.Op, pairs, 0); !ok {
				return
			}
		}
		d.net.notify(func() { d.net.mail[to] = append(d.net.mail[to], letter{d.ID(), slices.Clone(in[:len(in)-1])}) })
	}
}

// recv takes the oldest letter of the lowest sender. A device that no pair sends to gets zeros.
func recv(op stablehlo.RecvOp) action {
	channel, pairs := op.ChannelHandle().Handle, op.SourceTargetPairs()
	what := fmt.Sprint("a send on channel ", channel)
	return func(d *Device, _, out tensors) {
		n, from := d.net, route{channel, d.origin, anyDevice}
		if !op.IsHostTransfer() && len(pairs) > 0 {
			if _, ok := peer(d, op.Op, pairs, 1); !ok {
				for i := range out[1:] {
					out[i] = d.env.New(StorageOf(op.Result(i).Type()), op.Result(i).Tensor().Shape()...)
				}
				return
			}
			from.target = d.ID()
		}
		d.await(what, func() bool {
			box := n.mail[from]
			if len(box) == 0 {
				return false
			}
			slices.SortStableFunc(box, func(a, b letter) int { return cmp.Compare(a.sender, b.sender) })
			d.received, n.mail[from] = box[0].values, box[1:]
			return true
		})
		if d.deliver(out); !op.IsHostTransfer() {
			d.observe(group{size: 2}, wireBytes(out[:len(out)-1]...))
		}
	}
}
