package fn

import "github.com/shardwright/shardwright/dialect/bytecode"

func encoding() *bytecode.Encoding {
	return &bytecode.Encoding{LaterProps: map[string][]string{
		funcName:             {noInlineAttr},
		callName:             {argAttrs, resultAttrs, noInlineAttr},
		"func.call_indirect": {argAttrs, resultAttrs},
	}}
}
