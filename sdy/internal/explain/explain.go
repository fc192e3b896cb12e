// Package explain reads a plan, and says what each collective costs and which op and annotations cause it.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/propagate"
)

// Of explains one entry point of a plan. input is the survey of the program before propagation,
// which has filled provenance. whole is a plan of the same program with no shardings.
func Of(ctx context.Context, p, whole *plan.Plan, entry fn.FuncOp, input Survey, provenance *propagate.Provenance) (*Explanation, error) {
	m, f := entry.Module(), p.FuncOf(entry.Op)
	total, err := p.Total(f)
	if err != nil {
		return nil, err
	}
	replicas, partitions := sdy.DeviceCounts(entry)
	e := &Explanation{
		Version: 1, File: m.Source().Name, Function: entry.SymbolName(), Devices: replicas * partitions,
		Collectives: []Collective{}, Replicated: []Replicated{}, Warnings: m.Warnings(), Plan: p,
		Totals: Totals{
			Flops: total.Flops, Seconds: total.Seconds(), Computing: total.Computing, Communicating: total.Communicating,
			Memory: p.Memory(f).Peak, UnshardedMemory: whole.Memory(f).Peak,
		},
	}
	x := newExplainer(p, input, provenance)
	if x.devices = e.Devices; len(x.meshes) > 0 {
		e.Mesh = meshText(x.meshes[0])
	}
	for _, c := range total.Collectives {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		e.Collectives = append(e.Collectives, x.collective(c))
	}
	if e.Devices > 1 {
		e.Replicated = x.largeReplicated(f, e.Totals.Memory)
	}
	e.sum()
	e.addNotes(input.hasSources)
	return e, nil
}

// sum sorts the collectives and fills in their totals.
func (e *Explanation) sum() {
	slices.SortStableFunc(e.Collectives, func(a, b Collective) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.BytesPerRun, a.BytesPerRun))
	})
	t := &e.Totals
	for _, c := range e.Collectives {
		t.Bytes += c.Bytes
		t.BytesAllDevices += c.BytesAllDevices
	}
	t.ByAxes = sharesBy(e.Collectives, func(c Collective) string { return cmp.Or(strings.Join(c.Axes, "+"), "none") })
	t.ByReason = sharesBy(e.Collectives, func(c Collective) string { return string(c.Cause.Reason) })
}

func sharesBy(collectives []Collective, nameOf func(Collective) string) []Share {
	shares := []Share{}
	for _, c := range collectives {
		name := nameOf(c)
		i := slices.IndexFunc(shares, func(s Share) bool { return s.Name == name })
		if i < 0 {
			i, shares = len(shares), append(shares, Share{Name: name})
		}
		shares[i].Collectives++
		shares[i].Bytes += c.Bytes
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return shares
}

func (e *Explanation) addNotes(hasSources bool) {
	note := func(applies bool, text string) {
		if applies {
			e.Notes = append(e.Notes, text)
		}
	}
	note(true, "This prices Shardwright's plan, with ring collectives. XLA's own plan for the program may differ.")
	note(e.Devices == 1, "The program has no mesh of several devices. Give it one with --mesh and --shard.")
	note(!hasSources, "The input has no Python lines. To get them, print it with jax.jit(f).lower(...).as_text(debug_info=True).")
	note(slices.ContainsFunc(e.Collectives, func(c Collective) bool { return !c.TripCountKnown }),
		"A loop whose trip count is not constant counts as one trip, so the real totals may be higher.")
	note(slices.ContainsFunc(e.Collectives, func(c Collective) bool { return c.Conditional }),
		"Of the branches of a conditional, the totals count only the costliest.")
}

func meshText(mesh *sdy.Mesh) string {
	var axes []string
	for _, a := range mesh.Axes() {
		axes = append(axes, fmt.Sprint(a.Name, "=", a.Size))
	}
	return strings.Join(axes, ",")
}

// PlaceOf prefers the user's own frame to those of libraries such as Flax.
func PlaceOf(m *ir.Module, loc ir.Loc) Place {
	const maxFrames = 64
	written, seen := m.Written(loc), 0
	frame := written.Frame()
	for outer := range written.Frames() {
		if !strings.Contains(outer.File, "site-packages") && !strings.Contains(outer.File, "dist-packages") {
			frame = outer
			break
		} else if seen++; seen == maxFrames {
			break
		}
	}
	p := Place{Scope: written.Name()}
	if at := m.Position(loc); at.File == m.Source().Name {
		p.Line = at.Line
	} else if frame.Line == 0 {
		frame = at // bytecode has only the place
	}
	if frame.Line != 0 {
		p.Source = frame.File + ":" + strconv.Itoa(frame.Line)
	}
	return p
}

// largeReplicated lists the arguments of function f, and the results of the ops that it
// runs, that no axis splits and that take 1 MiB or a twentieth of a device's memory.
func (x *explainer) largeReplicated(f int32, memory int64) []Replicated {
	const listed = 100
	found, large, runs := []Replicated{}, min(1<<20, memory/20), make([]bool, len(x.Funcs))
	for _, callee := range x.CallersFirst(f) {
		runs[callee] = true
	}
	for i, v := range x.Values {
		t, n, scope := v.IR.Tensor(), &x.Nodes[v.Node], &x.Scopes[v.Scope]
		if t == nil || t.Rank() == 0 || x.LayoutOf(graph.ValueID(i)) != nil || !runs[scope.Func] || scope.Mesh != nil || cost.TileBytes(t, nil) < large {
			continue
		}
		if n.Role == graph.Compute || n.Role == graph.Argument && scope.Func == f {
			found = append(found, Replicated{nameOf(n), t.String(), cost.TileBytes(t, nil), PlaceOf(x.m, v.IR.Loc())})
		}
	}
	slices.SortStableFunc(found, func(a, b Replicated) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return found[:min(len(found), listed)]
}

// nameOf names the argument that a node is, or else its op.
func nameOf(n *graph.Node) string {
	if n.Role == graph.Argument {
		return signature.Port{Func: fn.FuncOp{Op: n.Op}, Param: ir.Param{Index: int(n.Index)}}.String()
	}
	return n.Op.Name()
}
