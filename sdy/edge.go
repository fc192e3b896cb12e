package sdy

import "github.com/shardwright/shardwright/dialect/ir"

// An Edge ties values that a loop, branch, barrier or named computation passes
// on unchanged, and which must therefore be sharded alike.
type Edge struct {
	// Sources are the operands, of the op or of its terminators, that feed the edge.
	Sources []ir.Use
	// Targets are the results and block arguments that it feeds. They share the
	// sharding of the first.
	Targets []ir.Value
}

// Edges returns the data-flow edges of a verified op, or nil if it has none.
// Edge i of a while, case, if or optimization_barrier has result i as its first
// target. A named computation has an edge for each argument, then for each
// result. A manual computation has none, as its types change at the boundary.
func Edges(op ir.Op) []Edge {
	var edges []Edge
	use := func(op ir.Op, i int) ir.Use { return ir.Use{Op: op, Index: i} }
	switch op.Name() {
	case whileName:
		cond, body := op.Region(0).Entry(), op.Region(1).Entry()
		for i := range op.NumResults() {
			edges = append(edges, Edge{[]ir.Use{use(op, i), use(body.Last(), i)}, []ir.Value{op.Result(i), cond.Arg(i), body.Arg(i)}})
		}
	case "stablehlo.optimization_barrier":
		for i := range op.NumResults() {
			edges = append(edges, Edge{[]ir.Use{use(op, i)}, []ir.Value{op.Result(i)}})
		}
	case namedComputationName:
		for i := range op.NumOperands() {
			edges = append(edges, Edge{[]ir.Use{use(op, i)}, []ir.Value{op.Region(0).Entry().Arg(i)}})
		}
		fallthrough
	case "stablehlo.case", "stablehlo.if":
		for i := range op.NumResults() {
			sources := make([]ir.Use, op.NumRegions())
			for r := range sources {
				sources[r] = use(op.Region(r).Entry().Last(), i)
			}
			edges = append(edges, Edge{sources, []ir.Value{op.Result(i)}})
		}
	}
	return edges
}

const whileName = "stablehlo.while"
