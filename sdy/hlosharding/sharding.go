// Package hlosharding reads and writes XLA's sharding notation, converts it to
// and from sdy, and imports the GSPMD annotations that are written in it.
//
// A [Sharding] is immutable, valid and in XLA's normal form, so two that print
// alike are alike. Metadata is read and dropped.
package hlosharding

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/shard"
)

// kind is the form of a sharding. The first three are also the kinds of subgroup, in normal order.
type kind int

const (
	manual kind = iota
	unreduced
	replicated
	unknown
	maximal
	tiled
	named
	tuple
)

var keywords = [...]string{manual: "manual", unreduced: "unreduced", replicated: "replicated", unknown: "unknown"}

// A Sharding is a value of XLA's notation, such as {devices=[2,4]<=[8]}.
type Sharding struct {
	kind kind

	counts    []int64  // tiled: the shards of each dimension
	subgroups [3]int64 // tiled: the size of each kind of subgroup
	devices   order    // tiled and maximal; for named, the mesh's device_ids

	listed int64 // a keyword that was written as a grid: the devices in that

	mesh       *sdy.Mesh     // named
	axes       *sdy.Sharding // named
	manualAxes []sdy.Axis    // named

	leaves []*Sharding // tuple

	link   string // "shard_as", "shard_like" or ""
	linkID int64
}

// tupleLeaves returns the elements of a tuple, and false if s is not one.
func (s *Sharding) tupleLeaves() ([]*Sharding, bool) { return slices.Clone(s.leaves), s.kind == tuple }

// NumDevices returns how many devices s spreads over, or 0 if it leaves that
// open, as {replicated}, {manual}, {unreduced}, {unknown} and tuples do.
func (s *Sharding) NumDevices() int64 {
	if s.kind == named {
		return s.mesh.NumDevices()
	}
	return s.devices.len()
}

// WrittenDevices is like NumDevices, but also counts a grid whose normal form is a keyword,
// as that of {devices=[1,4]<=[4] last_tile_dim_replicate} is {replicated}.
func (s *Sharding) WrittenDevices() int64 { return max(s.listed, s.NumDevices()) }

// Layout returns where s puts each tile. numDevices matters only if [Sharding.NumDevices] is 0.
func (s *Sharding) Layout(numDevices int64) (*shard.Layout, error) {
	switch s.kind {
	case tuple:
		return nil, errors.New("a tuple sharding describes several tensors; give one of its elements")
	case unknown:
		return nil, errors.New("{unknown} does not say where the tiles are")
	case named:
		return shard.LayoutOf(s.mesh, s.axes, s.manualAxes...)
	case maximal:
		return shard.NewLayout(shard.Grid{Devices: s.devices.ids()})
	case tiled:
		g := shard.Grid{Counts: s.counts, Parts: s.subgroups[unreduced], Devices: s.devices.ids()}
		if s.subgroups[manual] > 1 {
			g.Groups = s.subgroups[manual]
		}
		return shard.NewLayout(g)
	}
	if numDevices < 1 || numDevices > sdy.MaxDevices {
		return nil, fmt.Errorf("%v needs a number of devices between 1 and %d, not %d", s, sdy.MaxDevices, numDevices)
	}
	g := shard.Grid{Devices: ascending(numDevices)}
	switch s.kind {
	case manual:
		g.Groups = numDevices
	case unreduced:
		g.Parts = numDevices
	}
	return shard.NewLayout(g)
}

// newTiled returns the normal form of a grid of devices whose last dimensions
// are subgroups of the given kinds. With compact, it prefers an iota to a list.
func newTiled(dims []int64, kinds []kind, devices []int64, compact bool) *Sharding {
	rank := len(dims) - len(kinds)
	s := &Sharding{kind: tiled, counts: dims[:rank], subgroups: [3]int64{1, 1, 1}}
	perm := ascending(int64(rank))
	for k := range s.subgroups {
		for i := range kinds {
			if kinds[i] == kind(k) {
				perm = append(perm, int64(rank+i))
				s.subgroups[k] *= dims[rank+i]
			}
		}
	}
	for _, k := range []kind{replicated, manual, unreduced} {
		if s.subgroups[k] == int64(len(devices)) && slices.Contains(kinds, k) {
			return &Sharding{kind: k, listed: int64(len(devices))}
		}
	}
	ids := order{dims: dims, perm: perm}.ids()
	for i, at := range ids {
		ids[i] = devices[at]
	}
	for replicas := range slices.Chunk(ids, int(s.subgroups[replicated])) {
		slices.Sort(replicas)
	}
	s.devices = newOrder(ids, compact)
	return s
}

// String returns s as XLA prints it.
func (s *Sharding) String() string {
	var body string
	switch s.kind {
	case tuple:
		leaves := make([]string, len(s.leaves))
		for i, leaf := range s.leaves {
			if leaves[i] = leaf.String(); i > 0 && i%5 == 0 {
				leaves[i] = "/*index=" + strconv.Itoa(i) + "*/" + leaves[i]
			}
		}
		body = strings.Join(leaves, ", ")
	case named:
		body = s.namedString()
	case tiled:
		body = s.tiledString()
	case maximal:
		body = "maximal device=" + s.devices.String()
	default:
		body = keywords[s.kind]
	}
	if s.link != "" {
		body += " " + s.link + " " + strconv.FormatInt(s.linkID, 10)
	}
	return "{" + body + "}"
}

func (s *Sharding) tiledString() string {
	dims := slices.Clone(s.counts)
	var kinds []string
	for k, size := range s.subgroups {
		if size > 1 {
			dims, kinds = append(dims, size), append(kinds, keywords[k])
		}
	}
	text := "devices=[" + joinInts(dims) + "]"
	if s.devices.list == nil {
		text += "<="
	}
	text += s.devices.String()
	switch {
	case len(kinds) == 0:
		return text
	case kinds[0] == keywords[replicated]:
		return text + " last_tile_dim_replicate"
	}
	return text + " last_tile_dims={" + strings.Join(kinds, ", ") + "}"
}

func joinInts(values []int64) string {
	var b []byte
	for i, v := range values {
		if i > 0 {
			b = append(b, ',')
		}
		b = strconv.AppendInt(b, v, 10)
	}
	return string(b)
}
