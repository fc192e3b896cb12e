package arith

import (
	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
)

// encoding dates every flag, as ops have gained them one by one, and in the order of their rows but for fastmath.
func encoding(ops []*ir.OpDef) *bytecode.Encoding {
	later := map[string][]string{}
	for _, def := range ops {
		for _, prop := range def.Props {
			if prop.Name == "fastmath" {
				later[def.Name] = append([]string{prop.Name}, later[def.Name]...)
			} else if prop.Optional || prop.Default != "" {
				later[def.Name] = append(later[def.Name], prop.Name)
			}
		}
	}
	return &bytecode.Encoding{LaterProps: later}
}
