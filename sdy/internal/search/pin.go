package search

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A site is a result of an op of the input. Its place in the file outlasts inlining and copying.
type site struct {
	loc   ir.Loc
	index int
	t     ir.Type
}

// siteFinder returns the function that gives the site of a result in a module or its copies.
func siteFinder(c *ir.Context) func(ir.Value) site {
	nowhere := c.FileLoc("", 0, 0)
	return func(v ir.Value) site { return site{v.Def().Loc().With(nowhere), v.Index(), v.Type()} }
}

// pin puts a constraint on the results at the given sites.
func pin(m *ir.Module, pins map[site]*sdy.Sharding) {
	if len(pins) == 0 {
		return
	}
	siteOf := siteFinder(m.Context())
	for _, op := range slices.Collect(m.Op().Walk()) {
		for _, v := range op.Results() {
			if s := pins[siteOf(v)]; s != nil {
				pinned := sdy.ShardingConstraint(ir.NewBuilder(ir.After(op), op.Loc()), v, s)
				v.ReplaceUsesIf(pinned, func(use ir.Use) bool { return use.Op != pinned.Def() })
			}
		}
	}
}

// isAnchor reports whether a value is worth a constraint: its op does not fuse into its users, as a dot does not.
func isAnchor(g *graph.Graph, v *graph.Value) bool {
	sig, t := g.Nodes[v.Node].Signature, v.IR.Tensor()
	return sig != nil && sig.Rule != nil && sig.Storage < rule.Fused && t != nil && t.Rank() > 0 && g.Scopes[v.Scope].Mesh == nil
}

// wanted returns the sharding that a constraint at each site could ask for without changing a plan. It
// has nil for a site that is not one result of the input, or whose copies in the plan differ.
func (s *searcher) wanted(p *plan.Plan, ref sdy.MeshRef) map[site]*sdy.Sharding {
	siteOf, count := siteFinder(s.bare.Context()), map[site]int{}
	for op := range s.bare.Op().Walk() {
		for _, v := range op.Results() {
			count[siteOf(v)]++
		}
	}
	// A partial value can be pinned as the one copy that completes it.
	completed := map[graph.ValueID][]*layout.Layout{}
	for _, c := range p.Copies {
		if c.Source == plan.Original {
			completed[c.Value] = append(completed[c.Value], c.To)
		}
	}
	wanted := map[site]*sdy.Sharding{}
	for i := range p.Values {
		v, id := &p.Values[i], graph.ValueID(i)
		if !isAnchor(p.Graph, v) {
			continue
		}
		l, at := p.LayoutOf(id), siteOf(v.IR)
		direct := slices.ContainsFunc(p.UsesOf(id), func(u graph.UseID) bool { return p.Sources[u] == plan.Original })
		if len(l.Partial()) > 0 && len(completed[id]) == 1 && !direct {
			l = completed[id][0]
		}
		var sharding *sdy.Sharding
		if len(l.Partial()) == 0 && !l.Single() && count[at] == 1 {
			sharding = cmp.Or(l.Sharding(), sdy.Whole(s.bare.Context(), ref, v.IR.Type()))
		}
		if other, seen := wanted[at]; seen && other != sharding {
			sharding = nil
		}
		wanted[at] = sharding
	}
	return wanted
}

// pinned returns found's design with constraints, so that propagation alone, as any sdy consumer
// does it, gives each anchor the sharding of the plan. One constraint often mends many anchors
// after it, so each round pins only every so many in a chain of wrong ones, and propagates again.
func (s *searcher) pinned(found *answer) (design, error) {
	d, siteOf := found.design, siteFinder(s.bare.Context())
	d.pins = map[site]*sdy.Sharding{}
	wanted := s.wanted(found.plan, d.ref)
	for _, every := range [...]int32{16, 4, 1, 1} {
		g, err := s.graphOf(d)
		if err != nil {
			return d, err
		}
		wrong := false
		chain := make([]int32, len(g.Values)) // the wrong anchors that lead up to each value
		for i := range g.Values {
			v := &g.Values[i]
			n := &g.Nodes[v.Node]
			for j := 0; n.Signature != nil && j < n.Signature.NumOperands; j++ {
				chain[i] = max(chain[i], chain[g.Operands(n)[j].Value])
			}
			if !isAnchor(g, v) {
				continue
			}
			at := siteOf(v.IR)
			if want := wanted[at]; want == nil || d.pins[at] != nil || g.Layouts.Of(want) == v.Hint {
				chain[i] = 0
			} else if wrong, chain[i] = true, chain[i]+1; (chain[i]-1)%every == 0 {
				d.pins[at] = want
			}
		}
		if !wrong {
			break
		}
	}
	return d, nil
}
