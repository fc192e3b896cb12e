package globaltolocal

import (
	"github.com/shardwright/shardwright/convert"
	"github.com/shardwright/shardwright/stablehlo"
)

// windowPatterns localize reduce_window and select_and_scatter. Check has proved that along each
// split dimension the op, with its attributes as they are, yields on a tile just that tile's
// part of the result: see [layout.Window.PassesThrough]. So only the types change. Windows that
// cross shards never get here: the partitioner has exchanged their halos in a manual computation.
func (l *localizer) windowPatterns() []convert.Pattern {
	return []convert.Pattern{
		{Name: "reduce-window", Op: stablehlo.ReduceWindowOp{}.OpName(), Rewrite: l.retype},
		{Name: "select-and-scatter", Op: stablehlo.SelectAndScatterOp{}.OpName(), Rewrite: l.retype},
	}
}
