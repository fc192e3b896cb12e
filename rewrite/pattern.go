package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A Pattern rewrites ops of one name.
type Pattern struct {
	// Name appears in traces and errors.
	Name string
	// Op is the name of the ops to try, or "" for all. A driver refuses one that its
	// dialect lacks. If the dialect is not registered, the pattern is never tried.
	Op string
	// Benefit orders the patterns for one op, highest first. Among equals, those
	// that name the op come first, in the order given.
	Benefit int
	// Rewrite returns nil once it has changed the IR, [NoMatch] or a [Decline] if
	// it has changed nothing, and any other error to stop the driver.
	Rewrite func(rw *Rewriter, op ir.Op) error
}

// On returns a pattern for the ops that V is a view of.
func On[V ir.View](name string, rewrite func(rw *Rewriter, op V) error) Pattern {
	var view V
	return Pattern{Name: name, Op: view.OpName(), Rewrite: func(rw *Rewriter, op ir.Op) error {
		return rewrite(rw, V(struct{ ir.Op }{op}))
	}}
}

// NoMatch is what a pattern returns for an op that it does not apply to.
const NoMatch = refusal("no match")

// Decline is [NoMatch] with a reason, for a driver to show if no pattern applies.
func Decline(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

type refusal string

func (r refusal) Error() string { return string(r) }

func (refusal) Is(target error) bool { return target == NoMatch }

// A Rewriter is what a pattern builds with. Its Builder starts just before the
// matched op, with that op's location, and the driver checks the Builder's error.
type Rewriter struct{ *ir.Builder }

// Replace makes every use of op's results use values instead, and erases op.
// It does nothing once the Builder has failed, since values may be stand-ins.
func (rw *Rewriter) Replace(op ir.Op, values ...ir.Value) {
	if len(values) != op.NumResults() {
		rw.Fail(op.Errorf("has %d results, but a pattern replaces it by %d values", op.NumResults(), len(values)))
	}
	if rw.Err() == nil {
		op.ReplaceWith(values...)
	}
}

// A Set is a frozen collection of patterns, indexed by op. A nil Set is empty.
type Set struct {
	byOp    map[string][]*Pattern
	all     []*Pattern
	checked atomic.Pointer[ir.Registry] // the last one that knew all its ops
}

// NewSet returns the set of the given patterns.
func NewSet(patterns ...Pattern) *Set {
	s := &Set{byOp: map[string][]*Pattern{}}
	for _, p := range patterns {
		s.byOp[p.Op], s.all = append(s.byOp[p.Op], &p), append(s.all, &p)
	}
	return s
}

// check refuses a pattern that could never match, for a slip in its op's name.
func (s *Set) check(c *ir.Context) error {
	if s == nil || s.checked.Load() == c.Registry() {
		return nil
	}
	for _, p := range s.all {
		if err := c.Registry().CheckOpName(p.Op); err != nil {
			return fmt.Errorf("pattern %q: %w", p.Name, err)
		} else if p.Op != "" && !strings.Contains(p.Op, ".") && !c.AllowUnregistered {
			return fmt.Errorf("pattern %q: op %q needs the name of its dialect in front", p.Name, p.Op)
		}
	}
	s.checked.Store(c.Registry())
	return nil
}

// candidates lists the patterns for the named op, in the order to try them.
func (s *Set) candidates(op string) []*Pattern {
	if s == nil {
		return nil
	}
	list := slices.Concat(s.byOp[op], s.byOp[""])
	slices.SortStableFunc(list, func(a, b *Pattern) int { return cmp.Compare(b.Benefit, a.Benefit) })
	return list
}
