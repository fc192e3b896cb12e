package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// locate returns the first op of the global program, on the way to the value
// that differs, whose tiles the devices do not compute, or the zero Op.
//
// It matches values by content, so it needs to know neither the plan nor where the
// per-device program came from. A run of that program leaves a checksum of every
// value. A global value is right if, cut into tiles of some shape, all are among those.
// The product of a split dot is thus right once an all_reduce has completed it,
// and wrong if none does. Some values are never formed, and that is no fault, so
// the search goes back from the difference, and stops at values that are right.
func (c *checker) locate(ctx context.Context, p *pair, t trial, differs ir.Value) (first ir.Op, err error) {
	c.progress("looking for the first op that differs")
	l := &locator{flow: p.globalFlow, devices: c.report.Devices, byShape: map[string]*tileSet{}, fates: map[ir.Op]fate{}, clocks: map[int64]int{}}
	l.flow.findVarying() // before the devices of a manual computation all ask
	args := p.widened(c.sampler.draw(t))
	tiles, err := p.split(args, t.round)
	if err == nil {
		_, err = p.runLocal(ctx, tiles, &watcher{after: l.record})
	}
	if err != nil {
		return first, err
	}
	for _, set := range l.sets {
		slices.SortFunc(set.tiles, func(a, b heldTile) int { return cmp.Or(cmp.Compare(a.sum, b.sum), cmp.Compare(a.device, b.device)) })
		set.tiles = slices.Compact(set.tiles)
	}
	if _, err = p.runGlobal(ctx, args, &watcher{after: l.look}); err != nil {
		return first, err
	}
	l.flow.trace([]ir.Value{differs}, map[ir.Value]bool{}, func(v ir.Value) bool {
		f, ran := l.fates[v.Def()]
		if f.wrong && (!first.Valid() || slices.Compare(f.when[:], l.when(first)) < 0) {
			first = v.Def()
		}
		return f.wrong || !ran
	})
	return first, nil
}

type locator struct {
	flow    *flow
	devices int64

	mu      sync.Mutex
	sets    []*tileSet
	byShape map[string]*tileSet
	fates   map[ir.Op]fate
	now     int           // ops run outside manual computations
	clocks  map[int64]int // and by each device inside them
}

// A tileSet has the values of one type that the devices computed.
type tileSet struct {
	dtype tensor.DType
	shape []int64
	tiles []heldTile
}

type heldTile struct {
	sum    float64
	device int64
}

// A fate says whether some result of a global op was wrong, and when first.
type fate struct {
	wrong bool
	when  [2]int
}

func (l *locator) when(op ir.Op) []int {
	f := l.fates[op]
	return f.when[:]
}

func (l *locator) record(d *interp.Device, op ir.Op, results []*tensor.Tensor) {
	for _, t := range results {
		if t == nil || isControl(op) {
			continue
		}
		held, key := heldTile{checksumOf(t).sum, d.ID()}, fmt.Sprint(t.DType(), t.Shape())
		l.mu.Lock()
		if l.byShape[key] == nil {
			l.byShape[key] = &tileSet{dtype: t.DType(), shape: t.Shape()}
			l.sets = append(l.sets, l.byShape[key])
		}
		l.byShape[key].tiles = append(l.byShape[key].tiles, held)
		l.mu.Unlock()
	}
}

func (l *locator) look(d *interp.Device, op ir.Op, results []*tensor.Tensor) {
	if isControl(op) || len(results) == 0 || !l.flow.varies(op.Result(0)) || op.Name() == "stablehlo.broadcast_in_dim" {
		return // the interpreter may have spared the devices a broadcast
	}
	l.mu.Lock()
	known := l.fates[op].wrong && !d.Forked()
	l.mu.Unlock()
	wrong := known || slices.ContainsFunc(results, func(t *tensor.Tensor) bool {
		return t != nil && t.Len() > 0 && !slices.ContainsFunc(l.sets, func(s *tileSet) bool { return l.covers(s, t, d.Forked()) })
	})

	l.mu.Lock()
	defer l.mu.Unlock()
	if d.Forked() {
		l.clocks[d.ID()]++
	} else {
		l.now++
		clear(l.clocks)
	}
	was, is := l.fates[op], fate{wrong, [2]int{l.now, l.clocks[d.ID()]}}
	if !was.wrong || wrong && slices.Compare(is.when[:], was.when[:]) < 0 {
		l.fates[op] = is
	}
}

// covers reports whether s has every tile of t that is free of padding, each on its share of the devices.
func (l *locator) covers(s *tileSet, t *tensor.Tensor, manual bool) bool {
	origins, count := tilesOf(t.Shape(), s.shape, l.devices)
	if s.dtype != t.DType() || count == 0 {
		return false
	}
	holders, relative := l.devices/count, 1e-4
	if manual || len(origins) < int(count) {
		holders = 1
	}
	if t.DType().IsInteger() || t.DType().Precision() > 24 {
		relative = 1e-8
	}
	for _, origin := range origins {
		c, devices := checksumOf(t.Slice(origin, s.shape)), map[int64]bool{}
		slack := max(relative, 4*unit(t.DType())) * c.norm
		at, _ := slices.BinarySearchFunc(s.tiles, c.sum-slack, func(held heldTile, sum float64) int { return cmp.Compare(held.sum, sum) })
		for ; at < len(s.tiles) && math.Abs(s.tiles[at].sum-c.sum) <= slack && int64(len(devices)) < holders; at++ {
			devices[s.tiles[at].device] = true
		}
		if int64(len(devices)) < holders {
			return false
		}
	}
	return true
}
