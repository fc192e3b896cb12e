package stablehlo

import "github.com/shardwright/shardwright/dialect/ir"

// Bodies is how shapes are refined through an op of another dialect that runs one
// block on its operands, or on tiles of them. That dialect offers it as an extension.
type Bodies interface {
	ir.Extension
	// Shards says into how many parts op cuts dimension d of an operand, or of a result, for its body.
	Shards(op ir.Op, value ir.Param, d int) int64
	// HasBody reports whether op is such an op.
	HasBody(op ir.Op) bool
}
