package sdy

import "github.com/shardwright/shardwright/dialect/ir"

// bodies lets StableHLO's shape refinement into manual and named computations.
type bodies struct{}

func (bodies) ExtendsDialect() {}

func (bodies) HasBody(op ir.Op) bool {
	return op.Name() == manualComputationName || op.Name() == namedComputationName
}

func (bodies) Shards(op ir.Op, value ir.Param, d int) int64 {
	manual, ok := ir.As[ManualComputationOp](op)
	if !ok {
		return 1
	}
	shardings := manual.InShardings()
	if value.Result {
		shardings = manual.OutShardings()
	}
	if axes := manual.manualAxes().prefix(shardings[value.Index].Axes(d)); len(axes) > 0 {
		return manual.Mesh().Size(axes)
	}
	return 1
}
