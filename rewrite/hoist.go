package rewrite

import (
	"context"

	"github.com/shardwright/shardwright/dialect/ir"
)

// HoistInvariants moves the ops that compute the same on every trip, and that are
// [ir.Op.Speculatable], in front of each loop in root. A loop is a region that
// [ir.Region.Repeats]. Inner loops come first, so an op may leave several.
func HoistInvariants(ctx context.Context, root ir.Op) (err error) {
	defer ir.Recover(&err, "", &root)
	trace := traceOf(ctx)
	var loops []ir.Op
	for op := range root.Walk() {
		if op != root && op.Def().Flow != nil && !op.Is(ir.Isolated) {
			loops = append(loops, op)
		}
	}
	for i := len(loops) - 1; i >= 0 && ctx.Err() == nil; i-- {
		loop := loops[i]
		for _, r := range loop.Regions() {
			if !r.Repeats() {
				continue
			}
			for _, b := range r.Blocks() {
				for op := range b.Ops() {
					if !op.Is(ir.Terminator|ir.Symbol) && invariant(op, loop) && op.Speculatable() {
						trace.report(op.Module(), "hoist", op.Name(), op.Loc())
						op.MoveTo(ir.Before(loop))
					}
				}
			}
		}
	}
	return ctx.Err()
}

// invariant reports whether op and the ops in it use no other value of the loop that op is directly in.
func invariant(op, loop ir.Op) bool {
	for inner := range op.Walk() {
		for i := range inner.NumOperands() {
			if inner.Operand(i).Block().Parent() == loop {
				return false
			}
		}
	}
	return true
}
