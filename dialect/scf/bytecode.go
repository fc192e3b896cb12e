package scf

import "github.com/shardwright/shardwright/dialect/bytecode"

func encoding() *bytecode.Encoding {
	return &bytecode.Encoding{LaterProps: map[string][]string{"scf.for": {unsignedProp}, "scf.execute_region": {"no_inline"}}}
}
