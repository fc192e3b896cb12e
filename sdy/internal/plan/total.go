package plan

import (
	"cmp"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/internal/graph"
	"github.com/shardwright/shardwright/sdy/internal/pricing"
	"github.com/shardwright/shardwright/sdy/internal/route"
	"github.com/shardwright/shardwright/sdy/layout"
	"github.com/shardwright/shardwright/sdy/rule"
)

// A Total is what one call of a function costs. A loop counts as often as it runs, or once if that
// is not known. Of several branches, bytes and time count the one that receives the most, and flops the one that computes the most.
type Total struct {
	pricing.Cost
	// Collectives are in the order of the program, those of callers first.
	Collectives []Collective
	// Frequencies has that of each scope, which is zero in a function that does not run.
	Frequencies []Frequency
	// Unbounded lists the loops that communicate, and whose trip counts are not known.
	Unbounded []ir.Op
}

// A Collective is one StableHLO collective of the per-device program.
type Collective struct {
	pricing.Transfer
	Frequency
	// Copy is the copy that it makes, at the given Step of its route. If it is Original, the collective belongs to Node.
	Copy  CopyID
	Step  route.Step
	Node  graph.NodeID
	At    int32
	Scope graph.ScopeID
	// Added says that it is one of those that were given to [Plan.TotalWith].
	Added bool
}

// A Frequency says how often something runs in one call of a function.
type Frequency struct {
	// Runs multiplies the trip counts of the loops around it, and adds up the calls that
	// lead to it. Counted leaves out the runs in a branch that receives less than another.
	Runs, Counted float64
	// Unbounded is set in a loop whose trip count is unknown, and Conditional in a branch.
	Unbounded, Conditional bool
}

func (f Frequency) times(g Frequency) Frequency {
	return Frequency{f.Runs * g.Runs, f.Counted * g.Counted, f.Unbounded || g.Unbounded, f.Conditional || g.Conditional}
}

func (f Frequency) plus(g Frequency) Frequency {
	return Frequency{f.Runs + g.Runs, f.Counted + g.Counted, f.Unbounded || g.Unbounded, f.Conditional || g.Conditional}
}

// Total prices function f with all that it calls. A recursive call is an error.
func (p *Plan) Total(f int32) (*Total, error) { return p.TotalWith(f, nil) }

// TotalWith also counts the transfers that a later step adds to some nodes.
func (p *Plan) TotalWith(f int32, added map[graph.NodeID][]pricing.Transfer) (*Total, error) {
	order := p.CallersFirst(f)
	rank := slices.Repeat([]int{-1}, len(p.Funcs))
	for i, f := range order {
		if rank[f] = i; p.Funcs[f].Recursive {
			return nil, p.Funcs[f].Errorf("@%s calls itself, so its cost has no bound; use a loop", p.Funcs[f].SymbolName())
		}
	}
	sums, collectives := p.sumScopes(pricing.GridOf(p.Funcs[f].FuncOp), added)
	scopes := make([][]graph.ScopeID, len(p.Funcs))
	for i, s := range p.Scopes {
		scopes[s.Func] = append(scopes[s.Func], graph.ScopeID(i))
	}
	// Inner scopes and callees are summed first, and then outer ones and callers say how often they run.
	totals, frequencies := make([]pricing.Cost, len(p.Funcs)), make([]Frequency, len(p.Scopes))
	for _, f := range slices.Backward(order) {
		for _, call := range p.Funcs[f].Calls {
			sums[call.Scope] = sums[call.Scope].Plus(totals[call.Callee], 1)
		}
		totals[f] = p.sumFunction(scopes[f], sums, frequencies)
	}
	called := make([]Frequency, len(p.Funcs))
	called[f] = Frequency{Runs: 1, Counted: 1}
	for _, f := range order {
		for _, id := range scopes[f] {
			outer := called[f]
			if parent := p.Scopes[id].Parent; parent >= 0 {
				outer = frequencies[parent]
			}
			frequencies[id] = frequencies[id].times(outer)
		}
		for _, call := range p.Funcs[f].Calls {
			called[call.Callee] = called[call.Callee].plus(frequencies[call.Scope])
		}
	}
	rankOf := func(c *Collective) int { return rank[p.Scopes[c.Scope].Func] }
	collectives = slices.DeleteFunc(collectives, func(c Collective) bool { return rankOf(&c) < 0 })
	for i := range collectives {
		collectives[i].Frequency = frequencies[collectives[i].Scope]
	}
	collectives = SortedBy(collectives, func(a, b *Collective) int { return cmp.Or(cmp.Compare(rankOf(a), rankOf(b)), cmp.Compare(a.At, b.At)) })
	total := &Total{Cost: totals[f], Collectives: collectives, Frequencies: frequencies}
	total.Unbounded = p.unbounded(total, sums)
	return total, nil
}

// unbounded lists the loops of unknown trip count that communicate. That includes one whose
// carry the plan reshards on the way in instead of on each trip, as that choice rests on a guessed count.
func (p *Plan) unbounded(total *Total, sums []pricing.Cost) (loops []ir.Op) {
	guessed := map[ir.Op]bool{}
	for _, c := range total.Collectives {
		if n := &p.Nodes[c.Node]; n.Role == graph.Carry && p.Choice[c.Node].Layouts[0] != n.Hint {
			guessed[n.Op] = true
		}
	}
	for i, s := range p.Scopes {
		if s.Unbounded && total.Frequencies[i].Runs > 0 && (sums[i].Bytes > 0 || guessed[s.Block.Parent()]) {
			loops = append(loops, s.Block.Parent())
		}
	}
	return slices.Compact(loops)
}

// UnshardedPeak is the memory that function f takes on one device that holds every tensor whole.
func (p *Plan) UnshardedPeak(f int32) int64 {
	tensors := 2 // of a port
	for i := range p.Nodes {
		if s := p.Nodes[i].Signature; s != nil {
			tensors = max(tensors, len(s.Types))
		}
	}
	whole := &rule.Strategy{Layouts: make([]*layout.Layout, tensors)}
	unsharded := Plan{Graph: p.Graph, Choice: slices.Repeat([]*rule.Strategy{whole}, len(p.Nodes)), Sources: slices.Repeat([]CopyID{Original}, len(p.Uses))}
	return unsharded.Memory(f).Peak
}

// SortedBy returns a stably sorted copy of list. It moves each element once, which pays for large ones.
func SortedBy[T any](list []T, compare func(a, b *T) int) []T {
	order, sorted := make([]int, len(list)), make([]T, len(list))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(compare(&list[a], &list[b]), a-b) })
	for i, from := range order {
		sorted[i] = list[from]
	}
	return sorted
}

// sumScopes returns the cost of one run of what each scope holds itself, and all collectives.
func (p *Plan) sumScopes(grid *pricing.Grid, added map[graph.NodeID][]pricing.Transfer) (sums []pricing.Cost, collectives []Collective) {
	sums, collectives = make([]pricing.Cost, len(p.Scopes)), make([]Collective, 0, len(p.Copies))
	type stepKey struct {
		route *route.Route
		step  int
		t     *ir.TensorType
	}
	type priced struct {
		transfers []pricing.Transfer
		pricing.Cost
	}
	steps := map[stepKey]priced{}
	for i, c := range p.Copies {
		if c.Repeat != nil {
			sums[c.Scope] = sums[c.Scope].Plus(p.costs.of(c.Repeat), 1)
			continue
		}
		for j, step := range c.Route.Steps {
			key := stepKey{c.Route, j, p.Values[c.Value].IR.Tensor()}
			s, ok := steps[key]
			if !ok {
				s.transfers = p.Router.Transfers(key.t, step)
				s.Cost = p.Model.Transfers(s.transfers...)
				steps[key] = s
			}
			sums[c.Scope] = sums[c.Scope].Plus(s.Cost, 1)
			for _, t := range s.transfers {
				collectives = append(collectives, Collective{Transfer: t, Copy: CopyID(i), Step: step, Node: p.Uses[c.Cause].Node, At: c.At, Scope: c.Scope})
			}
		}
	}
	for i, s := range p.Choice {
		n := &p.Nodes[i]
		for _, t := range added[graph.NodeID(i)] {
			sums[n.Scope] = sums[n.Scope].Plus(p.Model.Transfers(t), 1)
			collectives = append(collectives, Collective{Transfer: t, Copy: Original, Node: graph.NodeID(i), At: n.At, Scope: n.Scope, Added: true})
		}
		if n.Signature == nil {
			continue
		}
		// The work in an inner region is its op's, but an async_start holds a collective there.
		var transfers []pricing.Transfer
		if p.Scopes[n.Scope].Kind != graph.Inner {
			transfers, sums[n.Scope] = s.Transfers, sums[n.Scope].Plus(p.costs.node(p.kinds[i], s), 1)
		}
		if t, ok := grid.Transfer(n.Op, s.Layouts); ok {
			transfers, sums[n.Scope] = []pricing.Transfer{t}, sums[n.Scope].Plus(p.Model.Transfers(t), 1)
		}
		for _, t := range transfers {
			collectives = append(collectives, Collective{Transfer: t, Copy: Original, Node: graph.NodeID(i), At: n.At, Scope: n.Scope})
		}
	}
	return sums, collectives
}

// sumFunction adds the sum of each scope to its parent's, and sets how often it runs for each run of that.
func (p *Plan) sumFunction(scopes []graph.ScopeID, sums []pricing.Cost, frequencies []Frequency) (total pricing.Cost) {
	costliest := map[int32]graph.ScopeID{} // by the position of the branching op
	for _, id := range slices.Backward(scopes) {
		s, f := &p.Scopes[id], &frequencies[id]
		*f = Frequency{Runs: s.Trips, Counted: s.Trips, Unbounded: s.Unbounded, Conditional: s.Kind == graph.Branch}
		if s.Parent < 0 {
			total = total.Plus(sums[id], 1)
			continue
		}
		if other, ok := costliest[s.OwnerAt]; s.Kind == graph.Branch && ok {
			sums[s.Parent] = sums[s.Parent].Plus(sums[other], -1)
			flops := max(sums[id].Flops, sums[other].Flops)
			if cmp.Or(cmp.Compare(sums[id].Bytes, sums[other].Bytes), cmp.Compare(sums[id].Seconds(), sums[other].Seconds())) < 0 {
				id, other = other, id
			}
			sums[id].Flops, frequencies[other].Counted = flops, 0
		}
		costliest[s.OwnerAt], sums[s.Parent] = id, sums[s.Parent].Plus(sums[id], s.Trips)
	}
	return total
}
