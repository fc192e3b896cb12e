package interp

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/stablehlo/interp/internal/kernel"
)

// Devices that hold the same operands run a large op once. Replicas hold the
// very same buffers: those of a replicated argument, of an all_gather or an
// all_reduce, or of an op that they shared before. A device that reaches such an
// op waits until no device can go on. Then the first of those with equal
// operands computes for the rest. So a device never waits for one that took
// another branch, and who shares with whom does not depend on scheduling.

// A sharer is a device that waits at an op that others may have to compute too.
type sharer struct {
	device    *Device
	in, out   tensors
	followers []*sharer
	served    bool // out is filled in
}

// mayShare reports whether other devices could hold the same operands.
func (d *Device) mayShare(in tensors) bool {
	for _, t := range in {
		if d.holding(t).private {
			return false
		}
	}
	return d.grid.NumDevices() > 1
}

// share runs act, or takes the results of a device that does. It reports whether the results are the device's alone.
func (d *Device) share(act action, in, out tensors) (alone bool) {
	n, s := d.net, &sharer{device: d, in: in, out: out}
	n.mu.Lock()
	n.sharers = append(n.sharers, s)
	n.block(d, wait{})
	if s.served {
		return false
	}
	defer func() { // after a failure, each follower tries for itself
		n.mu.Lock()
		defer n.mu.Unlock()
		for _, f := range s.followers {
			n.resume(f.device, true)
		}
	}()
	act(d, in, out)
	for _, f := range s.followers {
		copy(f.out, out)
		f.served = true
	}
	return len(s.followers) == 0
}

// An operandPath is an op with its first few operands: a large one by identity, a small one by content.
type operandPath struct {
	op      ir.Op
	before  int // the path without the last operand
	buffer  *byte
	content string
}

// startSharers resumes one device for each set of equal operands. n.mu is held.
func (n *network) startSharers() {
	slices.SortFunc(n.sharers, func(a, b *sharer) int { return byID(a.device, b.device) })
	paths, leaders := map[operandPath]int{}, map[int]*sharer{}
	number := func(p operandPath) int {
		paths[p] = cmp.Or(paths[p], len(paths)+1)
		return paths[p]
	}
	var first []*sharer
	for _, s := range n.sharers {
		path := number(operandPath{op: s.device.op})
		for _, t := range s.in {
			p := operandPath{before: path}
			var content []byte
			for _, size := range t.Shape() {
				content = binary.AppendVarint(content, size)
			}
			if len(t.Bytes()) < kernel.Large {
				content = append(content, t.Bytes()...)
			} else {
				p.buffer = &t.Bytes()[0]
			}
			p.content = string(content)
			path = number(p)
		}
		if leader := leaders[path]; leader != nil {
			leader.followers = append(leader.followers, s)
		} else {
			leaders[path], first = s, append(first, s)
		}
	}
	n.sharers = nil
	for _, s := range first {
		n.resume(s.device, true)
	}
}
