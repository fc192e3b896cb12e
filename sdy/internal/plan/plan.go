// Package plan chooses how each node of a graph runs, and which copies of values that
// takes. It changes no IR.
//
// Take y = x·w with the batch of x and the rows of w split on one axis. The dot can
// gather w and keep the batch split, or move the axis to the columns of x and leave a partial
// sum. Which is cheaper depends on what the users of y want, and on how many share the gathered w.
// So the choices are made together:
//
//  1. Each node starts with the strategy that is nearest to the shardings around it (start.go).
//  2. Nodes that look alike for some way around, as those of repeated layers do, share a choice (fold.go).
//  3. One or two mesh axes at a time are set free, which gives each node a few strategies (moves.go).
//     Package solve picks among them by the cost of the whole program (problem.go).
//  4. The copies are placed, which gives the exact price (copies.go). The start is kept if it is no dearer.
//  5. While the plan does not fit, memory gets a price where it overflows, and 3 and 4 are repeated (fit.go).
package plan

import (
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/cost"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/internal/route"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
)

// Options adjust [Make].
type Options struct {
	// Machine makes time the objective. Without one it is bytes, with a weight on repeated work.
	Machine *cost.Machine
	// Memory is the most bytes that a device should hold, or 0 for any number.
	Memory  int64
	NoHalos bool
	Route   route.Options
	// Axes, if set, are those that every function outside a manual computation may use,
	// and not only the ones that its shardings name.
	Axes []graph.MeshAxis
	// Ties lists ports of one type that must have one layout.
	Ties [][]graph.NodeID
	// Patterns has for some free ports of entry functions a sharding with open dimensions, which their layouts must match.
	Patterns map[graph.NodeID]*sdy.Sharding
	// Rival, if set, is the price of a plan that is at hand. No time is spent on fitting one that is dearer already.
	Rival float64
}

// A Plan says how each node of a graph runs, and how each use gets its value in the layout that it needs.
type Plan struct {
	*graph.Graph
	Router *route.Router
	Model  *pricing.Model
	// Choice has the strategy of each node.
	Choice []*rule.Strategy
	// Copies are in an order in which each comes after what it is made from.
	Copies []Copy
	// Sources has the copy that each use takes, or Original.
	Sources []CopyID
	// Price is what the plan minimizes. Bound, unless it is 0, is one that no choice for the solver's classes is below.
	Bound, Price float64

	costs *costs
	kinds []*kind
}

// A CopyID indexes [Plan.Copies].
type CopyID int32

// Original stands for a value as its node yields it.
const Original CopyID = -1

// A Copy is a value made in another layout, at a place, for a reason.
type Copy struct {
	Value graph.ValueID
	// Source is what it is made from: a copy of the same value or, if Repeat is set, of its op's operand.
	Source   CopyID
	From, To *layout.Layout
	Route    *route.Route
	// Repeat is the strategy with which the value's op runs again, instead of a route.
	Repeat *rule.Strategy
	Point
	// Cause is the first use that needs it.
	Cause graph.UseID
}

// A Point is the place just before an op.
type Point struct {
	Before ir.Op
	Scope  graph.ScopeID
	At     int32
}

// LayoutOf is the layout in which its node yields v.
func (p *Plan) LayoutOf(v graph.ValueID) *layout.Layout {
	return p.Choice[p.Values[v].Node].Layouts[p.Values[v].Tensor]
}

// Needs is the layout in which u takes its value.
func (p *Plan) Needs(u graph.UseID) *layout.Layout {
	return p.Choice[p.Uses[u].Node].Layouts[p.Uses[u].Tensor]
}

// A planner holds what the rounds of one call share.
type planner struct {
	*graph.Graph
	Options
	ctx    context.Context
	router *route.Router
	costs  *costs

	kinds  []*kind // by node
	ports  map[*layout.Layout]*rule.Strategy
	hoists []bool // by use: a copy that is larger than its source may leave the loops around it
	rent   rent
	at     ir.Op           // the last that was worked on, for a panic
	view   rule.Projection // scratch
}

// Make plans g. If no plan that it finds fits opts.Memory, it returns the one that comes nearest.
func Make(ctx context.Context, g *graph.Graph, opts Options) (_ *Plan, err error) {
	model := pricing.NewModel(opts.Machine)
	p := &planner{
		Graph: g, Options: opts, ctx: ctx, router: route.New(g.Layouts, model, opts.Route),
		costs: newCosts(model), ports: map[*layout.Layout]*rule.Strategy{},
	}
	p.at = g.Root
	defer ir.Recover(&err, "", &p.at)
	start, err := p.start()
	if err != nil {
		return nil, err
	}
	p.allowHoists()
	best := p.place(start, nil)
	hasAxes := opts.Axes != nil || slices.ContainsFunc(g.Funcs, func(f graph.Func) bool { return len(f.Axes) > 0 })
	if !hasAxes || len(g.Nodes) == 0 || !p.thorough() && !best.communicates() {
		return best, nil
	}
	pr := p.fold()
	if best, err = pr.improve(best); err != nil || opts.Memory == 0 || opts.Rival > 0 && best.Price >= opts.Rival {
		return best, err
	}
	return pr.fit(best)
}

func (p *Plan) communicates() bool {
	return slices.ContainsFunc(p.Copies, func(c Copy) bool { return c.Route != nil && c.Route.Estimate(1).Collectives > 0 }) ||
		slices.ContainsFunc(p.Choice, func(s *rule.Strategy) bool { return len(s.Transfers) > 0 })
}

// Warn adds a warning to the module for each op that has no rule, and gathers for that reason.
func (p *Plan) Warn() {
	for i := range p.Nodes {
		n := &p.Nodes[i]
		if n.Signature == nil || n.Signature.Rule != nil || layout.MeshOf(p.Choice[i].Layouts...) != nil {
			continue
		}
		if slices.ContainsFunc(p.Operands(n), func(u graph.Use) bool { l := p.LayoutOf(u.Value); return l != nil && !l.Single() }) {
			name := "the op"
			if target := ir.AttrOf[*ir.StringAttr](n.Op, "call_target_name"); target != nil {
				name = "@" + target.Value()
			}
			n.Op.Warnf("%s has no sharding rule, so every device gathers its operands and runs all of it; give it an sdy.sharding_rule to keep it sharded", name)
		}
	}
}
