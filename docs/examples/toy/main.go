// Toy is the opt tool of a small language that differentiates, with dual numbers:
//
//	go run ./docs/examples/toy docs/examples/toy/testdata/lower.mlir --dual-to-stablehlo
//
// It shows all that a dialect of one's own takes: a type, an attribute and ops
// (dialect.go), canonicalization (simplify.go), a lowering (lower.go), a tool, and lit tests.
package main

import (
	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/rewrite/pass"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/opt"
)

func main() { opt.Main(registry(), passes()) }

func registry() *ir.Registry { return spmd.Registry(dialect()) }

func passes() []pass.Pass {
	return []pass.Pass{
		pass.Canonicalize(simplifications),
		pass.CSE(),
		{Name: "dual-to-stablehlo", Summary: "compute each dual number as a value and a slope", Run: lower},
	}
}
