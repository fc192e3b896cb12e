package registry_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy/spmd"
)

// Our formats are compiled only when an op's name is read, and a malformed one is then an internal error.
func TestEveryFormatCompiles(t *testing.T) {
	reg := spmd.Registry()
	for _, d := range reg.Dialects() {
		for _, def := range d.Ops {
			if _, err := ir.Parse(ir.NewContext(reg), ir.Source{Text: def.Name + " ?"}); assert.Error(t, err) {
				assert.NotContains(t, err.Error(), "internal error")
			}
		}
	}
}
