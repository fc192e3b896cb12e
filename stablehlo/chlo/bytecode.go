package chlo

import (
	"github.com/shardwright/shardwright/dialect/bytecode"
	"github.com/shardwright/shardwright/dialect/ir"
)

// encoding writes nothing, as every reader takes these attributes as text.
func encoding() *bytecode.Encoding {
	return &bytecode.Encoding{
		ReadAttr: func(r *bytecode.Reader, code uint64) ir.Attr {
			switch code {
			case 0:
				return directions().read(r)
			case 1:
				return compareTypes().read(r)
			}
			return nil
		},
		LaterProps: map[string][]string{"chlo.top_k": {"is_stable"}},
	}
}

func (e enum[E]) read(r *bytecode.Reader) ir.Attr {
	value := r.Uint()
	if value > uint64(e.last) {
		r.Failf("%d is no %s", value, e.mnemonic)
	}
	return e.attr(r.Context(), E(value))
}
