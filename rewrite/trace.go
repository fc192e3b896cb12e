package rewrite

import (
	"context"

	"github.com/shardwright/shardwright/dialect/ir"
)

// An Event says that a pattern, or a driver itself, changed an op.
type Event struct {
	Pattern string
	Op      string
	Pos     ir.Position
}

// WithTrace returns a context under which every driver reports its changes to trace.
func WithTrace(ctx context.Context, trace func(Event)) context.Context {
	return context.WithValue(ctx, traceKey{}, tracer(trace))
}

type traceKey struct{}

type tracer func(Event)

func traceOf(ctx context.Context) tracer {
	t, _ := ctx.Value(traceKey{}).(tracer)
	return t
}

func (t tracer) report(m *ir.Module, pattern, op string, loc ir.Loc) {
	if t != nil {
		t(Event{pattern, op, m.Position(loc)})
	}
}
