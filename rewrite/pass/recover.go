package pass

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/ir"
)

// Recover, when it is deferred, turns a panic into an internal error that names a pass
// and the op that *at then holds. A pass updates *at as it moves from op to op.
func Recover(err *error, name string, at *ir.Op) {
	r := recover()
	if r == nil {
		return
	}
	const format = "internal error in pass %q: %v (%s); please report it with this input"
	if at.Valid() {
		*err = at.Errorf(format, name, r, panicSite())
	} else {
		*err = &ir.Error{Message: fmt.Sprintf(format, name, r, panicSite())}
	}
}
