package explain

import (
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/plan"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/internal/route"
	"github.com/shardwright/shardwright/sdy/layout"
)

// collective describes the next collective of the plan.
func (x *explainer) collective(made plan.Collective) Collective {
	groups := x.groupsOf(made.Transfer)
	axes := x.axesOf(made.Transfer, groups)
	most, all := made.Received()
	if made.Mesh != nil { // each replica may hold all of the mesh
		all *= float64(max(x.devices/made.Mesh.NumDevices(), 1))
	}
	c := Collective{
		Kind: made.Kind.String(), Axes: axisNames(axes), Groups: groups, Pairwise: made.Kind.Pairwise(), Tile: x.m.Context().TensorType(made.Shape, made.Elem).String(),
		BytesPerRun: most, TripCount: made.Runs, TripCountKnown: !made.Unbounded, Conditional: made.Conditional,
		Bytes: most * made.Counted, BytesAllDevices: all * made.Counted, Seconds: x.Model.Transfers(made.Transfer).Communicating * made.Counted,
	}
	if len(groups) > 0 {
		c.GroupSize = int64(len(groups[0]))
	}
	n := &x.Nodes[made.Node]
	op, value := n.Op, ir.Value{}
	switch c.Op = op.Name(); {
	case made.Added && n.Role == graph.Argument:
		c.Cause = Cause{Reason: ReasonOnce, Text: nameOf(n) + " is on one device, which sends it to the others."}
	case made.Added:
		c.Cause = Cause{Reason: ReasonOnce, Text: "The " + shortName(c.Op) + " runs on one device, which sends its result to the others."}
	case made.Kind == pricing.RemoteCopy:
		c.Cause = Cause{Reason: ReasonWritten, Text: "The kernel's cost_estimate says that it sends this much to other devices."}
	case made.Copy == plan.Original && len(x.Choice[made.Node].Transfers) == 0:
		c.Cause = Cause{Reason: ReasonWritten, Text: "The program asks for it with its own " + c.Kind + "."}
	default:
		s := x.newStory(made, axes)
		s.tell(made.Kind)
		from, to := x.stepOf(made)
		op, value, c.Op, c.Cause = s.blamed, s.value, x.input.siteOf(s.blamed).What, s.Cause
		c.Step = &Step{s.tiling(from.Sharding()), s.tiling(to.Sharding())}
	}
	c.Place, c.paths = x.locate(op, value, x.Scopes[made.Scope].Func)
	c.Backward = c.paths[0].backward
	return c
}

// A gathering is the step of a copy that was last seen to gather, and the layout that it has reached.
type gathering struct {
	copy          plan.CopyID
	from, reached *layout.Layout
}

// stepOf returns the layouts just before and after a collective. They are one for a
// halo, or a new cut of uneven tiles, in which each shard keeps its place and gets a piece of another.
func (x *explainer) stepOf(made plan.Collective) (from, to *layout.Layout) {
	if made.Copy == plan.Original {
		n, s := &x.Nodes[made.Node], x.Choice[made.Node]
		if len(s.Combined) == 0 {
			return s.Layouts[0], s.Layouts[0]
		}
		to = s.Layouts[n.Signature.NumOperands]
		return x.Layouts.Make(made.Mesh, to.Dims(len(made.Shape)), s.Combined, sdy.Sum), to
	}
	switch from, to = made.Step.From, made.Step.To; {
	case made.Pairs != nil && sdy.Overlap(from.SplitAxes(), made.Axes):
		return from, from
	case made.Pairs != nil:
		return to, to
	case made.Step.Kind == route.AllGather: // it may take a collective for each dimension
		if x.gathered.copy == made.Copy && x.gathered.from == from {
			from = x.gathered.reached
		}
		dims := from.Dims(len(made.Shape))
		for d, lost := range made.Step.PerDim {
			if slices.ContainsFunc(lost, func(a sdy.Axis) bool { return slices.Contains(made.Axes, a) }) {
				dims[d] = to.Axes(d)
			}
		}
		to = x.Layouts.Make(made.Mesh, dims, from.Partial(), from.Reduction())
		x.gathered = gathering{made.Copy, made.Step.From, to}
	}
	return from, to
}
