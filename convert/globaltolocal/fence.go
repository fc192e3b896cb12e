package globaltolocal

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// XLA merges a dynamic_slice of a dynamic_slice by adding their starts, which is
// wrong if either is out of range. It also reads through a dynamic_slice for a
// gather or a scatter of one index vector. This file keeps the program's indexed
// ops apart from the dynamic_slices that cut out tiles.

// watch notes an op whose starts may be out of range. A manual computation is per-device code as written.
func (l *localizer) watch(op ir.Op) {
	for outer := op.Parent(); outer.Valid(); outer = outer.Parent() {
		if outer.Name() == (sdy.ManualComputationOp{}).OpName() {
			return
		}
	}
	l.watched = append(l.watched, op)
}

// watchIfSingle watches a gather or a scatter if it has one index vector.
func (l *localizer) watchIfSingle(op ir.Op, indices ir.Value, vectorDim int64) {
	for d, size := range indices.Tensor().Shape() {
		if size != 1 && int64(d) != vectorDim {
			return
		}
	}
	l.watch(op)
}

// fence puts a barrier between each watched op and a dynamic_slice next to it that is not the program's own.
func (l *localizer) fence() {
	own := map[ir.Op]bool{}
	for _, op := range l.watched {
		own[op] = true
	}
	cutsTile := func(op ir.Op) bool { return op.Name() == (stablehlo.DynamicSliceOp{}).OpName() && !own[op] }
	barrier := func(v ir.Value) {
		supersede(v, stablehlo.OptimizationBarrier(ir.NewBuilder(ir.After(v.Def()), v.Def().Loc()), v)[0])
	}
	for _, op := range l.watched {
		if !op.Valid() {
			continue
		}
		if cutsTile(op.Operand(0).Def()) {
			barrier(op.Operand(0))
		}
		if name := op.Name(); name != (stablehlo.DynamicSliceOp{}).OpName() && name != (stablehlo.GatherOp{}).OpName() {
			continue
		}
		for use := range op.Result(0).Uses() {
			if use.Index == 0 && cutsTile(use.Op) {
				barrier(op.Result(0))
				break
			}
		}
	}
}
