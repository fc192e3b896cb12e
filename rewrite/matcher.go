package rewrite

import (
	"context"
	"errors"

	"github.com/shardwright/shardwright/dialect/ir"
)

// A Matcher applies the patterns of a Set to one op at a time. It is the part
// that all drivers share, and serves one module in one goroutine.
type Matcher struct {
	set      *Set
	byKind   table[candidates]
	rw       Rewriter
	declined []attempt
	trace    tracer
	cancel   canceller
	err      error
}

type candidates struct {
	known bool
	list  []*Pattern
}

type attempt struct {
	pattern *Pattern
	why     error
}

// NewMatcher returns a matcher for the ops of m, which obeys ctx and its trace.
func NewMatcher(ctx context.Context, m *ir.Module, set *Set) *Matcher {
	return &Matcher{set: set, err: set.check(m.Context()), rw: Rewriter{ir.NewBuilder(ir.AtEnd(m.Body()), ir.Loc{})}, trace: traceOf(ctx), cancel: canceller{ctx: ctx}}
}

// Err says which pattern names an op that does not exist, if one does. Apply then fails too.
func (mt *Matcher) Err() error { return mt.err }

// Apply tries the patterns for op until one applies, and returns its name. ok is
// false if all declined. A pattern's error is placed at op unless it has a place.
func (mt *Matcher) Apply(op ir.Op) (pattern string, ok bool, err error) {
	defer ir.Recover(&err, "", &op)
	if mt.err != nil {
		return "", false, mt.err
	} else if err := mt.cancel.check(); err != nil {
		return "", false, err
	}
	mt.declined = mt.declined[:0]
	for _, p := range mt.candidates(op) {
		name, loc := op.Name(), op.Loc()
		mt.aim(op)
		err := p.Rewrite(&mt.rw, op)
		if mt.rw.Err() != nil {
			err = mt.rw.Err() // what came after it is only a consequence
		}
		if err == nil {
			mt.report(p.Name, name, loc)
			return p.Name, true, nil
		}
		if err != NoMatch && !errors.Is(err, NoMatch) {
			if _, located := errors.AsType[*ir.Error](err); !located {
				err = op.Module().Errorf(loc, "%s: %w", name, err)
			}
			return p.Name, false, err
		}
		if !op.Valid() {
			return p.Name, false, op.Module().Errorf(loc, "%s: pattern %q erased the op and then declined", name, p.Name)
		}
		mt.declined = append(mt.declined, attempt{p, err})
	}
	return "", false, nil
}

// Declined lists the patterns that declined in the last Apply, each as "name: reason".
func (mt *Matcher) Declined() []string {
	var reasons []string
	for _, a := range mt.declined {
		reasons = append(reasons, a.pattern.Name+": "+a.why.Error())
	}
	return reasons
}

func (mt *Matcher) candidates(op ir.Op) []*Pattern {
	c := mt.byKind.at(op.Kind())
	if !c.known {
		*c = candidates{true, mt.set.candidates(op.Name())}
	}
	return c.list
}

func (mt *Matcher) aim(op ir.Op) { mt.rw.At, mt.rw.Loc = ir.Before(op), op.Loc() }

func (mt *Matcher) report(pattern, op string, loc ir.Loc) {
	mt.trace.report(mt.rw.Module(), pattern, op, loc)
}

// A canceller looks at its context only now and then, as a loop over ops cannot afford more.
type canceller struct {
	ctx   context.Context
	calls uint
}

func (c *canceller) check() error {
	if c.calls++; c.calls%1024 != 1 {
		return nil
	}
	return c.ctx.Err()
}

// Walk tries the patterns once on each op that is nested in root when it starts,
// outer ops first. It does not visit new ops, fold, or erase dead code.
func Walk(ctx context.Context, root ir.Op, set *Set) (err error) {
	defer ir.Recover(&err, "", &root)
	mt := NewMatcher(ctx, root.Module(), set)
	if mt.err != nil {
		return mt.err
	}
	// The ops are listed first, since a pattern may move those that follow it.
	var ops []ir.Op
	for op := range root.Walk() {
		if op != root && len(mt.candidates(op)) > 0 {
			ops = append(ops, op)
		}
	}
	for _, op := range ops {
		if op.Valid() {
			if _, _, err := mt.Apply(op); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
