package signature

import (
	"github.com/shardwright/shardwright/dialect/fn"
	"github.com/shardwright/shardwright/dialect/ir"
)

// IsDonated reports whether the caller of f gives up the buffer of an argument.
func IsDonated(f fn.FuncOp, arg int) bool {
	return f.ArgAttrs(arg).Get("tf.aliasing_output") != nil || f.ArgAttrs(arg).Get("jax.buffer_donor") != nil
}

// AliasedResult returns the result that an argument names as taking its buffer, if there is one of its type.
func AliasedResult(f fn.FuncOp, arg int) (int, bool) {
	r, ok := f.ArgAttrs(arg).Get("tf.aliasing_output").(*ir.IntAttr)
	if results := f.Type().Results(); !ok || uint64(r.Value()) >= uint64(len(results)) || results[r.Value()] != f.Type().Inputs()[arg] {
		return 0, false
	}
	return int(r.Value()), true
}
