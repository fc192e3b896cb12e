package spmd

import (
	"github.com/shardwright/shardwright/dialect/ir"
)

// guarded runs the named step on m, and turns its panic into an error.
func guarded(name string, m *ir.Module, step func() error) (err error) {
	if m == nil {
		return &ir.Error{Message: name + ": there is no module"}
	}
	root := m.Op()
	defer ir.Recover(&err, name, &root)
	return step()
}
