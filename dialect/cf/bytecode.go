package cf

import "github.com/shardwright/shardwright/dialect/bytecode"

func encoding() *bytecode.Encoding {
	return &bytecode.Encoding{LaterProps: map[string][]string{"cf.cond_br": {weights}}}
}
