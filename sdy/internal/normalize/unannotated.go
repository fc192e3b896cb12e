package normalize

import (
	"slices"
	"strings"

	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/stablehlo"
)

// SetAsideUnannotated takes the bodies from the functions that no chain of calls, in
// either direction, connects to a sharding, so that they come out as they went in.
// It returns the function that puts them back.
func SetAsideUnannotated(m *ir.Module) (restore func()) {
	var reached, others []fn.FuncOp
	for f := range fn.Funcs(m) {
		if annotated(f) {
			reached = append(reached, f)
		} else {
			others = append(others, f)
		}
	}
	if !slices.ContainsFunc(others, fn.FuncOp.Public) {
		return func() {}
	}
	neighbours, seen := map[fn.FuncOp][]fn.FuncOp{}, map[fn.FuncOp]bool{}
	for f := range fn.Funcs(m) {
		for op := range f.Walk() {
			if callee, ok := calleeOf(op); ok {
				neighbours[f], neighbours[callee] = append(neighbours[f], callee), append(neighbours[callee], f)
			}
		}
	}
	for len(reached) > 0 {
		f := reached[len(reached)-1]
		if reached = reached[:len(reached)-1]; !seen[f] {
			seen[f], reached = true, append(reached, neighbours[f]...)
		}
	}
	others = slices.DeleteFunc(others, func(f fn.FuncOp) bool { return seen[f] })
	bodies := make([]ir.Region, len(others))
	for i, f := range others {
		bodies[i] = m.NewRegion()
		bodies[i].TakeBlocks(f.Region(0))
	}
	return func() {
		for i, f := range others {
			f.Region(0).TakeBlocks(bodies[i])
		}
	}
}

func annotated(f fn.FuncOp) bool {
	for i := range f.Type().Inputs() {
		if sdy.FuncArgSharding(f.Op, i) != nil {
			return true
		}
	}
	for i := range f.Type().Results() {
		if sdy.FuncResultSharding(f.Op, i) != nil {
			return true
		}
	}
	for op := range f.Walk() {
		if strings.HasPrefix(op.Name(), "sdy.") || op.Attrs().Get(sdy.ShardingAttr) != nil {
			return true
		}
	}
	return false
}

// calleeOf returns the function that a call or a composite runs.
func calleeOf(op ir.Op) (fn.FuncOp, bool) {
	if call, ok := ir.As[fn.CallOp](op); ok {
		return call.Callee(), true
	}
	if composite, ok := ir.As[stablehlo.CompositeOp](op); ok {
		return ir.As[fn.FuncOp](op.LookupSymbol(composite.Decomposition()))
	}
	return fn.FuncOp{}, false
}
