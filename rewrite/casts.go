package rewrite

import (
	"context"
	"slices"

	"github.com/shardwright/shardwright/dialect/ir"
)

// ReconcileCasts removes the unrealized conversion casts in root that are unused, or
// that end a chain of casts which leads back to the types it began with. Others stay.
func ReconcileCasts(ctx context.Context, root ir.Op) (err error) {
	defer ir.Recover(&err, "", &root)
	var work []ir.Op
	for op := range root.Walk() {
		if _, ok := ir.As[ir.CastOp](op); ok {
			work = append(work, op)
		}
	}
	for _, cast := range work {
		if values := undone(cast); values != nil {
			for i, v := range values {
				cast.Result(i).ReplaceUses(v)
			}
		}
	}
	for len(work) > 0 {
		cast := work[len(work)-1]
		if work = work[:len(work)-1]; !cast.Valid() || cast.Used() {
			continue
		}
		for _, v := range cast.Operands() {
			if def := v.Def(); def.Valid() && def.Kind() == cast.Kind() && root.Contains(def) {
				work = append(work, def)
			}
		}
		cast.Erase()
	}
	return ctx.Err()
}

// undone returns the values that a chain of casts has turned back into, or nil.
func undone(cast ir.Op) []ir.Value {
	types, seen := cast.ResultTypes(), map[ir.Op]bool{} // a graph region may hold a cycle
	for op := cast; op.NumOperands() > 0 && !seen[op]; {
		if slices.Equal(op.OperandTypes(), types) {
			return op.Operands()
		}
		def := op.Operand(0).Def()
		if def.Name() != cast.Name() || !slices.Equal(def.Results(), op.Operands()) {
			break
		}
		seen[op], op = true, def
	}
	return nil
}
