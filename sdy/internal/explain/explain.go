// Package explain reads a plan, and says how long it takes, what fills its memory, which ops and
// annotations cause its collectives, and which changes to the annotations another plan shows to save.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/effect"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/propagate"
	"github.com/shardwright/shardwright/sdy/rule"
	"github.com/shardwright/shardwright/sdy/shard"
)

// A Subject is an entry point and its plan.
type Subject struct {
	Plan    *plan.Plan
	Entry   fn.FuncOp
	Effects *effect.Effects
}

// An Input is what [Of] needs besides the plan.
type Input struct {
	Helpers Helpers
	// Survey is that of the program before propagation, which has filled Provenance.
	Survey     Survey
	Provenance *propagate.Provenance
	// Limit is the memory of a device, or 0.
	Limit int64
	// Try, if set, plans the program with a change, and makes the report give advice.
	Try func(Change) (Figures, error)
}

// An explainer puts a plan into words.
type explainer struct {
	*plan.Plan
	locator
	entry      int32
	total      *plan.Total
	input      Survey
	provenance *propagate.Provenance
	meshes     []*sdy.Mesh
	devices    int64

	into     map[graph.NodeID][]graph.ValueID // what each port takes, up to fanOut
	callers  map[ir.Op][]ir.Op                // of each function, up to fanOut
	sites    [][]callSite                     // by function
	ports    []signature.Port
	families []*family
	familyOf map[graph.NodeID]*family
	gathered gathering

	paths   map[pathsKey][]callPath
	rules   map[ir.Op]*rule.Rule
	origins map[originKey]origin
	groups  map[transferKey][][]int64
	axes    map[*[]int64][]sdy.Axis // by the first of some listed groups
	layouts map[*sdy.Sharding]*shard.Layout
	texts   map[textKey]string
}

// total prices the entry point, with the collectives that send the results of ops that run once.
func (s Subject) total() (*plan.Total, error) {
	p, added := s.Plan, map[graph.NodeID][]pricing.Transfer{}
	var nodes map[ir.Op]int
	layoutsOf := func(op ir.Op) []*layout.Layout {
		if nodes == nil {
			nodes = map[ir.Op]int{}
			for i := range p.Nodes {
				if p.Nodes[i].Signature != nil {
					nodes[p.Nodes[i].Op] = i
				}
			}
		}
		if n, ok := nodes[op]; ok {
			return p.Choice[n].Layouts
		}
		return nil
	}
	for v, t := range s.Effects.Transfers(layoutsOf) {
		if id, ok := p.ValueOf(v); ok {
			added[p.Values[id].Node] = append(added[p.Values[id].Node], t)
		}
	}
	return p.TotalWith(p.FuncOf(s.Entry.Op), added)
}

// Figures returns what one call takes of a device.
func (s Subject) Figures() (Figures, error) {
	total, err := s.total()
	if err != nil {
		return Figures{}, err
	}
	return Figures{total.Bytes, total.Flops, total.Seconds(), s.Plan.Memory(s.Plan.FuncOf(s.Entry.Op)).Peak}, nil
}

// Of explains one entry point of a plan.
func Of(ctx context.Context, s Subject, in Input) (*Explanation, error) {
	total, err := s.total()
	if err != nil {
		return nil, err
	}
	x := newExplainer(s, in, total)
	timeline := x.Memory(x.entry)
	e := &Explanation{
		Version: 1, File: x.m.Source().Name, Function: s.Entry.SymbolName(), Devices: x.devices,
		Collectives: make([]Collective, 0, len(total.Collectives)), Replicated: []Replicated{}, UnknownLoops: []Place{}, Warnings: x.m.Warnings(), Plan: s.Plan,
		Totals: Totals{
			Flops: total.Flops, Seconds: total.Seconds(), Computing: total.Computing, Communicating: total.Communicating,
			Memory: timeline.Peak, UnshardedMemory: x.UnshardedPeak(x.entry),
		},
		Memory: x.memory(timeline, in.Limit), Unpriced: x.unpriced(),
	}
	if len(x.meshes) > 0 {
		e.Mesh = MeshText(x.meshes[0])
	}
	if machine := x.Model.Machine(); machine != nil {
		if e.Machine, e.Totals.Bound = machine.Name, "computing"; total.Communicating > total.Computing {
			e.Totals.Bound = "communicating"
		}
	}
	for _, c := range total.Collectives {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		e.Collectives = append(e.Collectives, x.collective(c))
	}
	for _, loop := range total.Unbounded {
		if e.UnknownLoops = append(e.UnknownLoops, x.placeOf(loop.Loc())); e.Unbounded == nil {
			e.Unbounded = loop.Errorf("it communicates, and its trip count is not constant, so no budget can be met; give the count with --trip-count N")
		}
	}
	if e.Devices > 1 {
		e.Replicated = x.largeReplicated(e.Totals.Memory)
	}
	if in.Try != nil {
		a := adviser{x, in.Try, Figures{total.Bytes, total.Flops, total.Seconds(), timeline.Peak}, in.Limit, map[string]bool{}}
		if e.Advice, err = a.advise(ctx, e.Collectives); err != nil {
			return nil, err
		}
	}
	e.sum()
	x.addNotes(e)
	return e, nil
}

func newExplainer(s Subject, in Input, total *plan.Total) *explainer {
	p, m := s.Plan, s.Entry.Module()
	replicas, partitions := sdy.DeviceCounts(s.Entry)
	x := &explainer{
		Plan: p, locator: locator{m, in.Helpers, map[*ir.LocAttr]trace{}}, entry: p.FuncOf(s.Entry.Op), total: total,
		input: in.Survey, provenance: in.Provenance, devices: replicas * partitions,
		into: map[graph.NodeID][]graph.ValueID{}, callers: map[ir.Op][]ir.Op{},
		paths: map[pathsKey][]callPath{}, rules: map[ir.Op]*rule.Rule{}, origins: map[originKey]origin{},
		groups: map[transferKey][][]int64{}, axes: map[*[]int64][]sdy.Axis{}, layouts: map[*sdy.Sharding]*shard.Layout{},
		texts: map[textKey]string{},
	}
	for _, u := range p.Uses {
		if p.Nodes[u.Node].Signature == nil && len(x.into[u.Node]) < fanOut {
			x.into[u.Node] = append(x.into[u.Node], u.Value)
		}
	}
	for _, f := range p.Funcs {
		for _, call := range f.Calls {
			if callee := p.Funcs[call.Callee].Op; len(x.callers[callee]) < fanOut {
				x.callers[callee] = append(x.callers[callee], call.Op)
			}
		}
	}
	for _, def := range sdy.GridMeshes(m) {
		x.meshes = append(x.meshes, def.Mesh())
	}
	x.findCallSites()
	x.findFamilies()
	return x
}

// runs is how often a scope runs in one call of the entry point.
func (x *explainer) runs(scope graph.ScopeID) float64 { return x.total.Frequencies[scope].Runs }

// unpriced lists the ops whose work is not known, like ones together.
func (x *explainer) unpriced() []Unpriced {
	list, index, communicates := []Unpriced{}, map[string]int{}, map[graph.NodeID]bool{}
	for _, c := range x.total.Collectives {
		communicates[c.Node] = communicates[c.Node] || c.Kind == pricing.RaggedAllToAll
	}
	add := func(name string, op ir.Op, scope graph.ScopeID) {
		if _, ok := index[name]; !ok {
			place, _ := x.locate(op, ir.Value{}, x.Scopes[scope].Func)
			index[name], list = len(list), append(list, Unpriced{Op: name, Place: place})
		}
		list[index[name]].Count += x.runs(scope)
	}
	for i := range x.Nodes {
		n := &x.Nodes[i]
		if n.Signature == nil || x.runs(n.Scope) == 0 || n.Signature.KnowsWork(n.Op) || communicates[graph.NodeID(i)] || effect.Annotates(n.Op) {
			continue
		}
		name := n.Op.Name()
		if target := ir.AttrOf[*ir.StringAttr](n.Op, "call_target_name"); target != nil {
			name = "@" + target.Value()
		}
		add(name, n.Op, n.Scope)
	}
	for _, f := range x.Funcs {
		for _, call := range f.Calls {
			if callee := &x.Funcs[call.Callee]; len(callee.Scopes) == 0 && x.runs(call.Scope) > 0 {
				add("@"+callee.SymbolName(), call.Op, call.Scope)
			}
		}
	}
	return list
}

// sum sorts the collectives and fills in their groups and totals.
func (e *Explanation) sum() {
	e.Collectives = plan.SortedBy(e.Collectives, func(a, b *Collective) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.BytesPerRun, a.BytesPerRun))
	})
	t := &e.Totals
	for _, c := range e.Collectives {
		t.Bytes += c.Bytes
		t.BytesAllDevices += c.BytesAllDevices
	}
	t.ByAxes = sharesBy(e.Collectives, func(c Collective) string { return cmp.Or(strings.Join(c.Axes, "+"), "none") })
	t.ByReason = sharesBy(e.Collectives, func(c Collective) string { return string(c.Cause.Reason) })
	e.Groups = groupsOf(e.Collectives)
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
		shares[i].Seconds += c.Seconds
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return shares
}

func (x *explainer) addNotes(e *Explanation) {
	note := func(applies bool, text string) {
		if applies {
			e.Notes = append(e.Notes, text)
		}
	}
	some := func(f func(Collective) bool) bool { return slices.ContainsFunc(e.Collectives, f) }
	note(true, "This prices Shardwright's plan, with ring collectives. XLA's own plan for the program may differ.")
	note(e.Devices == 1, "The program has no mesh of several devices. Give it one with --mesh and --shard.")
	note(!x.input.hasSources, "The input has no Python lines. To get them, print it with jax.jit(f).lower(...).as_text(debug_info=True).")
	note(slices.ContainsFunc(x.total.Frequencies, func(f plan.Frequency) bool { return f.Unbounded && f.Runs > 0 }),
		"A loop whose trip count is not constant counts as one trip, so the real totals may be higher. --trip-count gives the count.")
	note(some(func(c Collective) bool { return c.Conditional }), "Of the branches of a conditional, the totals count only the costliest.")
	note(some(func(c Collective) bool { return c.Kind == pricing.RaggedAllToAll.String() }), "A ragged_all_to_all counts as the most that it can bring: its whole output buffer.")
	for _, idle := range x.idleAxes() {
		note(idle.share >= 0.5, idle.String())
	}
}

// MeshText spells a mesh as --mesh takes it.
func MeshText(mesh *sdy.Mesh) string {
	var axes []string
	for _, a := range mesh.Axes() {
		axes = append(axes, fmt.Sprint(a.Name, "=", a.Size))
	}
	return strings.Join(axes, ",")
}

// nameOf names the argument that a node is, or else its op.
func nameOf(n *graph.Node) string {
	if n.Role == graph.Argument {
		return signature.Port{Func: fn.FuncOp{Op: n.Op}, Param: ir.Param{Index: int(n.Index)}}.String()
	}
	return n.Op.Name()
}
