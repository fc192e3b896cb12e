// Package sdytest runs lit tests against Shardwright's commands under go test,
// in process, so nothing has to be built or installed first.
//
// It imports every dialect and pass, so a test of one of those packages must be
// in an external test package.
package sdytest

import (
	"testing"

	"github.com/shardwright/shardwright/lit"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/command"
	"github.com/shardwright/shardwright/tools/internal/registry"
	"github.com/shardwright/shardwright/tools/opt"
)

// Run runs each .mlir file under testdata as a subtest.
func Run(t *testing.T) {
	t.Helper()
	lit.Test(t, "testdata", Tools())
}

// Tools returns the commands by the names that RUN lines use.
func Tools() lit.Tools {
	return lit.Tools{
		"sdy-opt":     opt.Tool{Name: "sdy-opt", Registry: spmd.Registry(), Passes: registry.Passes()}.Run,
		"shardwright": command.Run,
	}
}
