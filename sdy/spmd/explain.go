package spmd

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
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/stablehlo/interp"
)

// ExplainOptions configure [Explain].
type ExplainOptions struct {
	Options
	// Func names the entry point. By default it is the one that [interp.Entry] finds.
	Func string
}

// Explain partitions a copy of m, which must verify, and says what each collective
// of one entry point costs and which op and annotations cause it. It leaves m as
// it is, but writes to its Context.
func Explain(ctx context.Context, m *ir.Module, opts ExplainOptions) (*Explanation, error) {
	if m == nil {
		return nil, &ir.Error{Message: "there is no module to explain"}
	}
	m = m.Clone()
	if err := hlosharding.Import(ctx, m); err != nil {
		return nil, err
	}
	entry, err := interp.Entry(m, opts.Func)
	if err != nil {
		return nil, err
	}
	whole, err := cost.Of(ctx, entry)
	if err != nil {
		return nil, err
	}
	name, written, rec := entry.SymbolName(), surveyInput(m), &recording{}
	if err := partition(ctx, m, opts.Options, rec); err != nil {
		return nil, err
	}
	entry, ok := ir.As[fn.FuncOp](m.Op().LookupSymbol(name))
	if !ok {
		return nil, m.Errorf(m.Op().Loc(), "@%s is private, so it is not partitioned as an entry point; make it public", name)
	}
	priced, err := cost.Of(ctx, entry)
	if err != nil {
		return nil, err
	}
	replicas, partitions := sdy.DeviceCounts(entry)
	e := &Explanation{
		Version: 1, File: m.Source().Name, Function: name, Devices: replicas * partitions,
		Collectives: []Collective{}, Replicated: []Replicated{}, Warnings: m.Warnings(),
		Totals: Totals{Flops: priced.Flops, Memory: priced.Memory, UnshardedMemory: whole.Memory},
	}
	x := newExplainer(m, name, rec, written, opts.Rules)
	if len(x.meshes) > 0 {
		e.Mesh = meshText(x.meshes[0])
	}
	for _, t := range priced.Transfers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		e.Collectives = append(e.Collectives, x.collective(t))
	}
	if e.Devices > 1 {
		e.Replicated = largeReplicated(fn.FuncOp{Op: rec.planned.Op().LookupSymbol(name)}, priced.Memory)
	}
	e.sum()
	e.addNotes(written.hasSources)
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
	note(true, "This prices Shardwright's plan, with ring collectives and no fusion. XLA's own plan for the program may differ.")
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

// placeOf prefers the user's own frame to those of libraries such as Flax.
func placeOf(m *ir.Module, loc ir.Loc) Place {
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
	}
	if frame.Line != 0 {
		p.Source = frame.File + ":" + strconv.Itoa(frame.Line)
	}
	return p
}

// largeReplicated lists the arguments of f, and the results of the ops that it
// runs, that no axis splits and that take 1 MiB or a twentieth of a device's memory.
func largeReplicated(f fn.FuncOp, memory int64) []Replicated {
	const listed = 100
	found, large := []Replicated{}, min(1<<20, memory/20)
	add := func(v ir.Value, name string) {
		s := sdy.ShardingOf(v)
		if t := v.Tensor(); t != nil && t.Rank() > 0 && cost.TypeBytes(t) >= large && s.IsReplicated() && !s.Mesh(f.Op).IsMaximal() {
			found = append(found, Replicated{name, t.String(), cost.TypeBytes(t), placeOf(f.Module(), v.Loc())})
		}
	}
	for i, arg := range f.Entry().Args() {
		add(arg, signature.Port{Func: f, Param: ir.Param{Index: i}}.String())
	}
	seen := map[ir.Op]bool{}
	var visit func(owner ir.Op)
	visit = func(owner ir.Op) {
		for _, region := range owner.Regions() {
			for _, block := range region.Blocks() {
				for op := range block.Ops() {
					switch callee := calleeOf(op); {
					case callee.Valid():
						if !seen[callee] {
							seen[callee] = true
							visit(callee)
						}
					case sdy.Edges(op) != nil:
						visit(op)
					case op.Name() != sdy.ReshardOp{}.OpName(): // whose result is listed as a collective, or is its operand
						for _, v := range op.Results() {
							add(v, op.Name())
						}
					}
				}
			}
		}
	}
	visit(f.Op)
	slices.SortStableFunc(found, func(a, b Replicated) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return found[:min(len(found), listed)]
}
