package rewrite

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/dialect/memo"
)

// GreedyOptions adjust [Greedy]. The zero value is the default.
type GreedyOptions struct {
	// NoFold leaves the ops' Fold hooks unused and equal constants unmerged.
	NoFold bool
	// KeepDead keeps unused ops that could be erased.
	KeepDead bool
	// KeepBlocks leaves blocks, and the values that branches and regions pass on, as they are.
	KeepBlocks bool
	// BottomUp starts each sweep at the last op.
	BottomUp bool
	// Sweeps, if not 0, is the most passes over the ops. If the last still changes something, the error is [ErrUnsettled].
	Sweeps int
	// Budget is the most rewrites that may happen. If 0, it is 10,000 plus 16 for each op.
	Budget int
}

// ErrUnsettled says that [Greedy] ran out of sweeps. The module is valid, though more could be rewritten.
var ErrUnsettled = errors.New("rewriting has not settled in the sweeps that were allowed")

// Greedy folds the ops nested in root, erases the dead ones and applies the
// patterns, until nothing changes. If the budget runs out first, the error names
// the patterns that were still firing.
//
// An op with discardable attributes, such as a sharding, folds only to the result
// of an op with the same ones, so that none is lost. Equal constants of one block
// become one, at its start. Blocks that nothing reaches go, as do needless jumps and
// the values that branches and regions only pass around.
func Greedy(ctx context.Context, root ir.Op, set *Set, opts GreedyOptions) (err error) {
	defer ir.Recover(&err, "", &root)
	m := root.Module()
	g := &greedy{opts: opts, budget: cmp.Or(opts.Budget, 10_000), root: root, matcher: NewMatcher(ctx, m, set), constants: map[constantKey]ir.Op{}}
	if g.matcher.err != nil {
		return g.matcher.err
	}
	g.outer = m.SetListener(g)
	defer m.SetListener(g.outer)
	// The worklist follows changes two ops far. A pattern may look further, so only
	// a sweep without any rewrite shows that the end is reached.
	for g.sweep = 1; ; g.sweep++ {
		start := g.changes
		for _, unit := range units(root) {
			state, before := g.state.at(unit.ID()), g.changes
			if state.settled {
				continue
			} else if err := g.settle(unit); err != nil {
				return err
			}
			// The second sweep is of all units, for patterns that look into others.
			state.settled = g.sweep > 1 && g.changes == before
		}
		if g.changes == start {
			return nil
		} else if g.sweep == opts.Sweeps {
			return ErrUnsettled
		}
	}
}

// units divides a module into its symbols. One function at a time stays in the processor's cache.
func units(root ir.Op) (list []ir.Op) {
	if root.Is(ir.SymbolTable) {
		for op := range root.Region(0).Entry().Ops() {
			if list = append(list, op); !op.Is(ir.Symbol) || op.NumRegions() > 0 && !op.Is(ir.Isolated) {
				return []ir.Op{root}
			}
		}
		return list
	}
	return []ir.Op{root}
}

// settle visits every op of unit, and then those that changes lead to.
func (g *greedy) settle(unit ir.Op) error {
	if !unit.Valid() {
		return nil
	}
	clear(g.constants)
	g.flows, g.branches = false, false
	if g.pushTree(unit); g.opts.BottomUp {
		slices.Reverse(g.queue)
	}
	if g.sweep == 1 && g.opts.Budget == 0 {
		g.budget += 16 * len(g.queue)
	}
	if g.sweep == 1 {
		g.simplifyFlow(unit) // which spares the patterns what is dead
	}
	for {
		before := g.changes
		if err := g.drain(); err != nil || g.changes == before {
			return err
		}
		g.simplifyFlow(unit)
	}
}

func (g *greedy) simplifyFlow(unit ir.Op) {
	for again := !g.opts.KeepBlocks && unit.Valid(); again; {
		before := g.changes
		for op := range unit.Walk() {
			if !g.branches {
				break
			}
			for i := range op.NumRegions() {
				if r := op.Region(i); r.NumBlocks() > 1 && simplifyBlocks(r) {
					g.matcher.report("simplify-blocks", op.Name(), op.Loc())
					g.changes++
				}
			}
		}
		if (g.flows || g.branches) && !g.opts.KeepDead && g.dead.erase(unit) {
			g.matcher.report("erase-dead-values", unit.Name(), unit.Loc())
			g.changes++
		}
		again = g.branches && g.changes != before
	}
}

type greedy struct {
	opts    GreedyOptions
	root    ir.Op
	matcher *Matcher
	outer   ir.Listener

	queue, spare []int32        // op ids
	state        table[opState] // by op id
	constants    map[constantKey]ir.Op

	dead deadValues
	// Whether the unit has an op with an [ir.Edge], and a region of several blocks.
	flows, branches bool

	sweep, budget int
	edits         int        // notices from the module
	changes       int        // of any kind
	rewrites      int        // what counts against the budget
	recent        [32]string // the names of the last rewrites
}

type opState struct {
	queued  bool
	changed bool // its users have yet to be revisited
	settled bool // it is a unit in which a sweep has found nothing
	hoisted bool // it is the constant that stands for its equals
}

// drain visits ops first in, first out, so that an op with many operands or
// results is revisited once for a whole wave of changes around it.
func (g *greedy) drain() error {
	for len(g.queue) > 0 {
		wave := g.queue
		g.queue = g.spare[:0]
		for _, id := range wave {
			g.state.at(int(id)).queued = false
			if op := g.root.Module().OpByID(int(id)); op.Valid() && g.inScope(op) {
				if err := g.visit(op); err != nil {
					return err
				}
			}
		}
		g.spare = wave
	}
	return nil
}

func (g *greedy) inScope(op ir.Op) bool {
	if g.root == op.Module().Op() {
		return op.Block().Valid()
	}
	return g.root.Contains(op.Parent())
}

func (g *greedy) visit(op ir.Op) error {
	name, loc := op.Name(), op.Loc()
	if !g.opts.KeepDead && isDead(op) {
		op.Erase()
		g.changes++
		g.matcher.report("erase-dead", name, loc)
		return nil
	}
	if !g.opts.NoFold {
		if op.Is(ir.ConstantLike) && g.mergeConstant(op) {
			g.changes++
			g.matcher.report("merge-constants", name, loc)
			return nil
		}
		if folded, err := g.fold(op); err != nil {
			return err
		} else if folded {
			g.matcher.report("fold", name, loc)
			return g.spend("fold", name, loc)
		}
	}
	edits := g.edits
	pattern, ok, err := g.matcher.Apply(op)
	switch {
	case err != nil:
		return err
	case ok:
		if op.Valid() {
			g.Changed(op)
		}
		return g.spend(pattern, name, loc)
	case g.edits != edits:
		return op.Errorf("a pattern changed the IR and then declined; it must decide first (%s)", strings.Join(g.matcher.Declined(), "; "))
	}
	if s := g.state.at(op.ID()); s.changed {
		s.changed = false
		g.pushUsers(op)
	}
	return nil
}

// isDead reports whether erasing op would change nothing that can be observed.
func isDead(op ir.Op) bool { return !op.Used() && op.Erasable() }

func (g *greedy) spend(pattern, op string, loc ir.Loc) error {
	g.recent[g.rewrites%len(g.recent)] = pattern
	g.changes++
	if g.rewrites++; g.rewrites <= g.budget {
		return nil
	}
	spinning := slices.Compact(slices.Sorted(slices.Values(g.recent[:min(g.rewrites, len(g.recent))])))
	return g.root.Module().Errorf(loc, "%s: rewriting has not settled after %d changes; still firing: %s. Make sure that they do not undo each other, or raise the budget",
		op, g.budget, strings.Join(spinning, ", "))
}

func (g *greedy) push(op ir.Op) {
	if s := g.state.at(op.ID()); !s.queued && op != g.root {
		s.queued = true
		g.queue = memo.Append(g.queue, int32(op.ID()))
	}
}

func (g *greedy) pushTree(op ir.Op) {
	for inner := range op.Walk() {
		g.push(inner)
		for i := range inner.NumRegions() {
			g.flows, g.branches = g.flows || inner.Def().Flow != nil, g.branches || inner.Region(i).NumBlocks() > 1
		}
	}
}

func (g *greedy) pushUsers(op ir.Op) {
	for i := range op.NumResults() {
		for use := range op.Result(i).Uses() {
			g.push(use.Op)
		}
	}
}

func (g *greedy) Inserted(op ir.Op) {
	g.edits++
	g.pushTree(op)
	if g.outer != nil {
		g.outer.Inserted(op)
	}
}

func (g *greedy) Changed(op ir.Op) {
	g.edits++
	g.push(op)
	g.state.at(op.ID()).changed = true
	if op.Is(ir.Terminator) && op.Parent().Valid() && op.Parent().Def().Flow != nil {
		g.push(op.Parent()) // its patterns look at what it is passed
	}
	if g.outer != nil {
		g.outer.Changed(op)
	}
}

// Released revisits what may now be dead, and a last user, since patterns often ask for one.
func (g *greedy) Released(v ir.Value) {
	if last := v.HasOneUse(); last || !v.Used() {
		if def := v.Def(); def.Valid() {
			g.push(def)
		}
		if last {
			g.push(v.FirstUse().Op)
		}
	}
	if g.outer != nil {
		g.outer.Released(v)
	}
}

func (g *greedy) Erasing(op ir.Op) {
	g.edits++
	if g.outer != nil {
		g.outer.Erasing(op)
	}
}
