package pricing

import (
	"encoding/binary"
	"math"

	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
)

// A Cost is what something takes of one device.
type Cost struct {
	// Bytes are those that it receives, in so many Collectives.
	Bytes, Collectives float64
	Flops              float64
	// Computing and Communicating are in seconds, and 0 without a machine.
	Computing, Communicating float64
}

// Plus returns c and n times other.
func (c Cost) Plus(other Cost, n float64) Cost {
	return Cost{
		c.Bytes + n*other.Bytes, c.Collectives + n*other.Collectives, c.Flops + n*other.Flops,
		c.Computing + n*other.Computing, c.Communicating + n*other.Communicating,
	}
}

// Seconds is the estimated time.
func (c Cost) Seconds() float64 { return c.Computing + c.Communicating }

// A Model prices work and transfers. It is not safe for concurrent use.
type Model struct {
	machine *cost.Machine
	rings   map[ringsKey][]ring
}

// NewModel returns the model of a machine that verifies, or of none for nil.
func NewModel(m *cost.Machine) *Model { return &Model{m, map[ringsKey][]ring{}} }

// Machine may be nil.
func (m *Model) Machine() *cost.Machine { return m.machine }

// Work is the cost of an op that does flops, and reads and writes so many bytes of memory.
func (m *Model) Work(flops, traffic float64) Cost {
	if m.machine == nil {
		return Cost{Flops: flops}
	}
	return Cost{Flops: flops, Computing: max(flops/m.machine.Flops, traffic/m.machine.MemoryBandwidth)}
}

// Transfers is the cost of collectives, one after another. Each runs a ring on each level
// of links that its groups cross, the innermost first, so that the outermost carries the least.
func (m *Model) Transfers(list ...Transfer) (c Cost) {
	for _, t := range list {
		received, _ := t.Received()
		c.Bytes, c.Collectives = c.Bytes+received, c.Collectives+1
		if m.machine != nil {
			c.Communicating += seconds(t, m.ringsOf(t))
		}
	}
	return c
}

// A ring joins n parts of a group by a link.
type ring struct {
	n float64
	cost.Link
}

func seconds(t Transfer, rings []ring) (sum float64) {
	whole, passes := float64(t.Bytes), 1.0
	switch t.Kind {
	case CollectivePermute, CollectiveBroadcast, CollectiveReduce, RaggedAllToAll, Send, Recv, RemoteCopy:
		for _, r := range rings {
			sum = r.Latency + whole/r.Bandwidth // the outermost decides
		}
		return sum
	case AllReduce:
		passes = 2
	case AllGather:
		for _, r := range rings {
			whole *= r.n
		}
	}
	for _, r := range rings {
		sum += passes * (r.n - 1) * (r.Latency + whole/r.n/r.Bandwidth)
		if t.Kind != AllToAll {
			whole /= r.n
		}
	}
	return sum
}

type ringsKey struct {
	mesh        *sdy.Mesh
	axes, pairs string
}

func (m *Model) ringsOf(t Transfer) []ring {
	if t.Listed != nil {
		return ringsOn(m.machine, t.Listed)
	}
	pairs := make([]byte, 0, 64)
	if t.Pairs != nil {
		pairs = append(pairs, 0) // no pairs at all are not the same as whole groups
	}
	for _, pair := range t.Pairs {
		pairs = binary.AppendVarint(binary.AppendVarint(pairs, pair[0]), pair[1])
	}
	key := ringsKey{t.Mesh, sdy.FormatAxes(t.Axes), string(pairs)}
	rings, ok := m.rings[key]
	if !ok {
		rings = ringsOn(m.machine, t.Groups())
		m.rings[key] = rings
	}
	return rings
}

// ringsOn lists the levels that groups cross. The group that is spread the most decides.
func ringsOn(m *cost.Machine, groups [][]int64) (rings []ring) {
	reached := 1
	for i, link := range m.Links {
		together := math.MaxInt
		for _, group := range groups {
			most := len(group)
			if i < len(m.Links)-1 {
				most = mostInOneDomain(group, link.Devices)
			}
			together = min(together, most)
		}
		if len(groups) > 0 && together > reached {
			rings, reached = append(rings, ring{float64(together) / float64(reached), link}), together
		}
	}
	return rings
}

func mostInOneDomain(group []int64, size int64) (most int) {
	counts := map[int64]int{}
	for _, device := range group {
		counts[device/size]++
		most = max(most, counts[device/size])
	}
	return most
}
