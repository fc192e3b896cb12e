package compare

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/tensor"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/effect"
	"github.com/shardwright/shardwright/stablehlo"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// isEffect reports whether the world outside a device can see that op runs.
func isEffect(op ir.Op) bool {
	switch op.Name() {
	case "stablehlo.outfeed", "stablehlo.infeed", "stablehlo.send":
		return true
	case "stablehlo.recv":
		return stablehlo.RecvOp{Op: op}.IsHostTransfer()
	case "stablehlo.custom_call":
		return stablehlo.CustomCallOp{Op: op}.HasSideEffect() && effect.Happens(op)
	}
	return false
}

// identity is what an effect or an opaque call keeps when it is partitioned.
func identity(op ir.Op) string {
	var text strings.Builder
	text.WriteString(op.Name())
	for _, name := range []string{"call_target_name", "backend_config", "mhlo.backend_config", "infeed_config", "outfeed_config", "channel_handle"} {
		if a := op.Attr(name); a != nil && !op.IsDefault(name) {
			fmt.Fprint(&text, " ", a)
		}
	}
	return text.String()
}

// An event is one run of an effect.
type event struct {
	op       ir.Op
	identity string
	device   int64
	operands []*tensor.Tensor
}

type eventLog struct {
	flow *flow
	mu   sync.Mutex
	list []event
}

func (l *eventLog) see(s interp.Step) {
	id, ok := l.flow.effects[s.Op.ID()]
	if !ok {
		return
	}
	e := event{op: s.Op, identity: id, device: s.Device.ID(), operands: make([]*tensor.Tensor, len(s.Operands))}
	for i, t := range s.Operands {
		if t != nil {
			e.operands[i] = t.Clone()
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.list = append(l.list, e)
}

// byIdentity groups the places of events, and lists the groups in order of appearance.
func byIdentity(lists ...[]event) (order []string, places []map[string][]int) {
	known := map[string]bool{}
	for _, events := range lists {
		groups := map[string][]int{}
		for i, e := range events {
			if groups[e.identity] = append(groups[e.identity], i); !known[e.identity] {
				known[e.identity], order = true, append(order, e.identity)
			}
		}
		places = append(places, groups)
	}
	return order, places
}

// compareEffects demands that the devices together do what the global program does, as often and in the same order.
func (j *judge) compareEffects(ctx context.Context, events []event) error {
	order, places := byIdentity(j.want.events, events)
	for _, id := range order {
		wants, gots := places[0][id], places[1][id]
		if len(wants) > 0 && len(gots) > 0 && runsOnTiles(j.want.events[wants[0]], events[gots[0]]) {
			if err := j.compareTiledEffect(ctx, wants, gots, events); err != nil || j.mismatch != nil {
				return err
			}
			continue
		}
		if len(wants) != len(gots) {
			j.miscounted(wants, gots, events)
			return nil
		}
		slices.SortStableFunc(wants, func(a, b int) int { return int(j.want.events[a].pinned() - j.want.events[b].pinned()) })
		for n, at := range wants {
			got := events[gots[n]]
			if !slices.EqualFunc(j.want.events[at].operands, got.operands, sameType) {
				return got.op.Errorf("its operands differ in type from those in the global program")
			}
			for i, t := range got.operands {
				if t == nil {
					continue
				}
				if err := j.compareOperand(ctx, at, got, i, make([]int64, t.Rank())); err != nil || j.mismatch != nil {
					return err
				}
			}
		}
	}
	return nil
}

// pinned returns the device that is to run an event of the global program.
func (e event) pinned() int64 {
	if mesh := sdy.OpSharding(e.op).Mesh(e.op); mesh.IsMaximal() && len(sdy.ManualAxes(e.op)) == 0 {
		return e.device + mesh.Device(0)
	}
	return e.device
}

func sameType(a, b *tensor.Tensor) bool {
	return a == nil && b == nil || a != nil && b != nil && a.DType() == b.DType() && slices.Equal(a.Shape(), b.Shape())
}

func (j *judge) miscounted(wants, gots []int, events []event) {
	j.mismatch = &Mismatch{GotTimes: len(gots), WantTimes: len(wants)}
	if len(gots) > 0 {
		j.mismatch.Effect = events[gots[0]].op
	} else {
		j.mismatch.Effect = j.want.events[wants[0]].op
	}
}

// compareOperand compares operand i of an event with the box at origin of that of a global event.
func (j *judge) compareOperand(ctx context.Context, at int, got event, i int, origin []int64) error {
	want, t := j.want.events[at], got.operands[i]
	_, err := j.compare(ctx, comparison{got: t, global: leavesOf(want.op)[i], local: leavesOf(got.op)[i], want: func(o *outcome) *tensor.Tensor {
		if at >= len(o.events) || o.events[at].op != want.op || !sameType(o.events[at].operands[i], want.operands[i]) {
			return nil
		}
		return o.events[at].operands[i].Slice(origin, t.Shape())
	}})
	if m := j.mismatch; m != nil {
		m.Effect, m.Result, m.Device = got.op, i, got.device
	}
	return err
}

// runsOnTiles reports whether an effect is meant to happen on each tile: it is a
// partitioned callback or a send between devices, or a rule has let it be split.
func runsOnTiles(want, got event) bool {
	if send, ok := ir.As[stablehlo.SendOp](want.op); ok {
		return !effect.Happens(send.Op)
	}
	return want.op.Name() == "stablehlo.custom_call" && len(want.operands) == len(got.operands) &&
		(effect.IsPartitionedCallback(want.op) || !slices.EqualFunc(want.operands, got.operands, sameType))
}

// compareTiledEffect demands that the nth event on each device has tiles of the operands of
// an nth global event, and that no tile is left out. Nothing says which tile a device has, so the nearest counts.
func (j *judge) compareTiledEffect(ctx context.Context, wants, gots []int, events []event) error {
	wantTurns, gotTurns := turns(wants, j.want.events), turns(gots, events)
	if len(wantTurns) != len(gotTurns) {
		j.miscounted(wants, gots, events)
		return nil
	}
	type tile struct {
		event  int
		origin []int64
		sum    float64
	}
	nearest := func(tiles []tile, to tile) tile {
		return slices.MinFunc(tiles, func(a, b tile) int { return int(math.Copysign(1, math.Abs(a.sum-to.sum)-math.Abs(b.sum-to.sum))) })
	}
	for n, turn := range gotTurns {
		for i, first := range events[turn[0]].operands {
			if first == nil || first.Len() == 0 {
				continue
			}
			var wanted, got []tile
			for _, at := range wantTurns[n] {
				whole := j.want.events[at].operands[i]
				origins, _ := tilesOf(whole.Shape(), first.Shape(), j.report.Devices)
				for _, origin := range origins {
					wanted = append(wanted, tile{at, origin, checksumOf(whole.Slice(origin, first.Shape())).sum})
				}
			}
			for _, at := range turn {
				if len(wanted) == 0 || !sameType(events[at].operands[i], first) {
					return events[at].op.Errorf("operand %d is no tile of that in the global program", i)
				}
				got = append(got, tile{event: at, sum: checksumOf(events[at].operands[i]).sum})
			}
			var pairs [][2]tile
			for _, g := range got {
				pairs = append(pairs, [2]tile{nearest(wanted, g), g})
			}
			for _, w := range wanted {
				pairs = append(pairs, [2]tile{w, nearest(got, w)})
			}
			for _, p := range pairs {
				if err := j.compareOperand(ctx, p[0].event, events[p[1].event], i, p[0].origin); err != nil || j.mismatch != nil {
					return err
				}
			}
		}
	}
	return nil
}

// turns sorts the places of events, which are in order of device, into the first on each device, the second, and so on.
func turns(places []int, events []event) (turns [][]int) {
	n := 0
	for i, at := range places {
		if n++; i == 0 || events[at].device != events[places[i-1]].device {
			n = 0
		}
		if n == len(turns) {
			turns = append(turns, nil)
		}
		turns[n] = append(turns[n], at)
	}
	return turns
}
