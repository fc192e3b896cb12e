// Package search finds the shardings of a program's signature, and its mesh.
//
// It is the planner with the signature left free: for each mesh, the arguments and results become
// nodes like any other, and a donated argument shares its node with its result. The best plan is then
// written back as a signature and a few constraints, and that program is planned once more, as
// partitioning would plan it. The figures are those of that second plan.
package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/hlosharding"
	"github.com/shardwright/shardwright/sdy/internal/annotate"
	"github.com/shardwright/shardwright/sdy/internal/explain"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/internal/signature"
	"github.com/shardwright/shardwright/sdy/transform"
)

// Options adjust [Run].
type Options struct {
	// Func names the entry point.
	Func string
	// Mesh or Devices says where the program runs, unless its own mesh does.
	Mesh    *sdy.Mesh
	Devices int64
	// Shards are as [annotate.Apply] takes them.
	Shards          []string
	IgnoreShardings bool
	Tie             Tie
	Alternatives    int
	// Progress, if set, is told what the search is at.
	Progress func(stage string)
	// Plan has a machine and a memory.
	Plan plan.Options
	// Graph takes a module through the steps of partitioning that come before planning.
	Graph func(context.Context, *ir.Module) (*graph.Graph, error)
}

type searcher struct {
	Options
	ctx context.Context
	// bare is the program with the shardings that stay fixed.
	bare *ir.Module
	ties map[int]int // from results to arguments
}

// A design is what a search writes into a program.
type design struct {
	mesh      *sdy.Mesh
	ref       sdy.MeshRef
	signature []*sdy.Sharding // of the arguments, then the results; nil keeps what is written
	pins      map[site]*sdy.Sharding
}

// An answer is a design with its plan.
type answer struct {
	design
	Figures
	plan *plan.Plan
}

// Run annotates m with the best layout that it finds. After an error m is as it was.
func Run(ctx context.Context, m *ir.Module, opts Options) (*Result, error) {
	s := &searcher{Options: opts, ctx: ctx, bare: m.Clone()}
	if err := s.strip(s.bare); err != nil {
		return nil, err
	}
	meshes, err := s.meshes()
	if err != nil {
		return nil, err
	} else if err := requireStatic(s.entryOf(s.bare)); err != nil {
		return nil, err
	}
	s.ties = tiesOf(s.entryOf(s.bare), s.Tie)
	found, err := s.best(meshes, s.Plan.Memory)
	if err != nil {
		return nil, err
	} else if !found.Fits {
		return nil, s.overflow(found)
	}
	final, err := s.settle(found)
	if err != nil {
		return nil, err
	} else if !final.Fits {
		return nil, s.overflow(final)
	}
	r := &Result{
		Version: 1, File: m.Source().Name, Function: s.Func, Machine: s.Plan.Machine.Name, DeviceMemory: s.Plan.Memory,
		Layout: s.layoutOf(final), Constraints: len(final.pins), Notes: []string{
			"Times are estimates for Shardwright's plan: a roofline and ring collectives, with no overlap. XLA's own plan may differ.",
		},
	}
	if len(s.ties) == 0 && s.Tie == ByDonation {
		r.Notes = append(r.Notes, "No argument is donated, so a result may be sharded otherwise than the state that it replaces. "+
			"If the function is called again on its own output, donate that state (donate_argnums), or pass --tie name or --tie position.")
	}
	if err := cmp.Or(s.bound(r, found), s.compare(r, m, final), s.alternatives(r, meshes, final)); err != nil {
		return nil, err
	}
	return r, cmp.Or(s.strip(m), s.write(m, final.design))
}

func (s *searcher) entryOf(m *ir.Module) fn.FuncOp { return fn.FuncOp{Op: m.Op().LookupSymbol(s.Func)} }

func (s *searcher) stage(format string, args ...any) {
	if s.Progress != nil {
		s.Progress(fmt.Sprintf(format, args...))
	}
}

// strip leaves in m the shardings that stay fixed, in sdy's notation.
func (s *searcher) strip(m *ir.Module) error {
	if sdy.IsPerDevice(m.Op()) {
		return m.Errorf(m.Op().Loc(), "this is a per-device program already; search on the global one")
	} else if err := hlosharding.Import(s.ctx, m); err != nil {
		return err
	}
	if transform.LiftInlinedMeshes(m); s.IgnoreShardings {
		transform.DropShardingAndMesh(m)
	}
	return nil
}

func requireStatic(f fn.FuncOp) error {
	for _, p := range signature.Ports(f) {
		if t, ok := p.TypeIn(f.Type()).(*ir.TensorType); ok && !t.Static() {
			return p.Errorf("is a %v, and a dynamic size has no cost to search by; lower the program with static shapes, or give the sizes of an export with --dim NAME=SIZE", t)
		}
	}
	return nil
}

// write annotates a stripped module.
func (s *searcher) write(m *ir.Module, d design) error {
	if err := annotate.Apply(s.ctx, m, d.mesh, s.Shards); err != nil {
		return err
	}
	if d.signature != nil {
		signature.SetShardings(s.entryOf(m), d.signature)
	}
	pin(m, d.pins)
	return nil
}

// graphOf returns the graph of a copy of the program with a design.
func (s *searcher) graphOf(d design) (*graph.Graph, error) {
	m := s.bare.Clone()
	if err := s.write(m, d); err != nil {
		return nil, err
	}
	return s.Graph(s.ctx, m)
}

// price plans a design as partitioning would.
func (s *searcher) price(d design) (*answer, error) {
	g, err := s.graphOf(d)
	if err != nil {
		return nil, err
	}
	return s.planOf(g, d, s.Plan, s.Plan.Memory)
}

func (s *searcher) planOf(g *graph.Graph, d design, opts plan.Options, memory int64) (a *answer, err error) {
	a, opts.Memory = &answer{design: d}, memory
	if a.plan, err = plan.Make(s.ctx, g, opts); err == nil {
		a.Figures, err = s.figuresOf(a.plan, memory)
	}
	return a, err
}

// best searches on each mesh.
func (s *searcher) best(meshes []*sdy.Mesh, memory int64) (best *answer, err error) {
	for i, mesh := range meshes {
		s.stage("searching on %s (mesh %d of %d)", explain.MeshText(mesh), i+1, len(meshes))
		opts := s.Plan
		if best != nil && best.Fits {
			opts.Rival = best.plan.Price
		}
		a, err := s.onMesh(mesh, opts, memory)
		if err != nil {
			return nil, err
		} else if best == nil || a.better(best.Figures) {
			best = a
		}
	}
	return best, nil
}

// onMesh plans the program with its signature left free.
func (s *searcher) onMesh(mesh *sdy.Mesh, opts plan.Options, memory int64) (*answer, error) {
	m := s.bare.Clone()
	if err := s.write(m, design{mesh: mesh}); err != nil {
		return nil, err
	}
	def := meshOp(m, mesh)
	ref, own, written := sdy.MeshRef{Name: def.SymbolName()}, def.Mesh(), []*sdy.Sharding(nil)
	for _, p := range signature.Ports(s.entryOf(m)) {
		sharding := p.Sharding()
		if t, ok := p.TypeIn(p.Func.Type()).(*ir.TensorType); ok && sharding == nil {
			sharding = sdy.Open(m.Context(), ref, t.Rank())
		}
		written = append(written, sharding)
	}
	signature.SetShardings(s.entryOf(m), written)
	g, err := s.Graph(s.ctx, m)
	if err != nil {
		return nil, err
	}
	f := g.Funcs[g.FuncOf(s.entryOf(m).Op)]
	ports := slices.Concat(f.Args, f.Results)
	opts.Patterns, opts.Axes, opts.Ties = map[graph.NodeID]*sdy.Sharding{}, []graph.MeshAxis{}, nil
	for i, n := range ports {
		if sharding := written[i]; sharding.Mesh(g.Root) == own && len(sharding.Unreduced()) == 0 && isOpen(sharding) {
			g.Nodes[n].Fixed, opts.Patterns[n] = false, sharding
		}
	}
	g.Layouts.Of(sdy.Open(m.Context(), ref, 0)) // gives the mesh its name
	for _, a := range own.WithoutSizeOne(mesh.Complement(nil)) {
		opts.Axes = append(opts.Axes, graph.MeshAxis{Mesh: own, Axis: a})
	}
	for result, n := range f.Results {
		if arg, ok := s.ties[result]; ok {
			opts.Ties = append(opts.Ties, []graph.NodeID{f.Args[arg], n})
		}
	}
	a, err := s.planOf(g, design{mesh: mesh, ref: ref, signature: written}, opts, memory)
	for i := 0; err == nil && i < len(ports); i++ {
		if t, ok := g.Nodes[ports[i]].Type.(*ir.TensorType); ok && !g.Nodes[ports[i]].Fixed {
			a.signature[i] = sdy.Closed(m.Context(), ref, a.plan.Choice[ports[i]].Layouts[0].Dims(t.Rank()))
		}
	}
	return a, err
}

func isOpen(s *sdy.Sharding) bool {
	return slices.ContainsFunc(s.Spec().Dims, func(d sdy.Dim) bool { return d.Open })
}

// settle returns the program to write for a plan with a free signature, as partitioning plans it.
func (s *searcher) settle(found *answer) (*answer, error) {
	s.stage("pinning the plan")
	pinned, err := s.pinned(found)
	if err != nil {
		return nil, err
	}
	final, err := s.price(pinned)
	if err != nil || len(pinned.pins) == 0 || final.Fits && final.Seconds <= 1.01*found.Seconds {
		return final, err
	}
	// A constraint can stand in the way, as it does of keeping a value in two layouts.
	plain, err := s.price(found.design)
	if err == nil && plain.better(final.Figures) {
		final = plain
	}
	return final, err
}

// bound sets the lower bound: the solver's, or else that of dividing the flops evenly.
func (s *searcher) bound(r *Result, found *answer) error {
	g, err := graph.Build(s.ctx, found.plan.Root, found.plan.Rules, graph.Options{Unsharded: true})
	if err != nil {
		return err
	}
	whole, err := plan.Make(s.ctx, g, plan.Options{})
	if err != nil {
		return err
	}
	total, err := whole.Total(g.FuncOf(g.Root.LookupSymbol(s.Func)))
	if err == nil {
		// Prices hold tie-breakers too, so the bound is taken in proportion.
		solver := found.Seconds * found.plan.Bound / max(found.plan.Price, math.SmallestNonzeroFloat64)
		r.LowerBound = min(max(solver, total.Flops/s.Plan.Machine.Flops/float64(found.mesh.NumDevices())), r.Seconds)
	}
	return err
}

// alternatives searches again, each time with three quarters of the memory that the last answer needs.
func (s *searcher) alternatives(r *Result, meshes []*sdy.Mesh, last *answer) error {
	r.Alternatives = []Layout{}
	for len(r.Alternatives) < s.Alternatives {
		a, err := s.best(meshes, max(last.Memory/4*3, 1))
		if err != nil || float64(a.Memory) > 0.98*float64(last.Memory) {
			return err
		}
		last, a.Fits = a, true
		r.Alternatives = append(r.Alternatives, s.layoutOf(a))
	}
	return nil
}

// maxTries bounds the larger meshes that an error tries.
const maxTries = 4

// overflow is the error for an answer that does not fit. It searches larger meshes to say how many devices would do.
func (s *searcher) overflow(least *answer) error {
	err, a := explain.Overflow(least.plan, s.Plan.Memory, false), least
	for range maxTries {
		// Memory shrinks no faster than the devices grow.
		mesh := grown(s.bare.Context(), a.mesh, float64(a.Memory)/float64(s.Plan.Memory))
		if mesh == nil {
			break
		}
		s.stage("no plan fits; trying %d devices", mesh.NumDevices())
		next, failed := s.onMesh(mesh, s.Plan, s.Plan.Memory)
		if s.ctx.Err() != nil {
			return s.ctx.Err()
		} else if failed != nil || next.Memory >= a.Memory {
			break
		}
		if a = next; a.Fits {
			err.Notes = append(err.Notes, ir.Note{Message: fmt.Sprintf("%d devices would do, as %s", mesh.NumDevices(), explain.MeshText(mesh))})
			return err
		}
	}
	err.Notes = append(err.Notes, ir.Note{Message: fmt.Sprintf("no number of devices was found that would do: %d need %s each", a.mesh.NumDevices(), cost.FormatBytes(float64(a.Memory)))})
	return err
}
