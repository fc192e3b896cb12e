package randprog_test

import (
	"errors"

	"github.com/shardwright/shardwright/sdy/spmd"
)

// unlessInconclusive returns the error of a check that found a difference or could not run.
// A random program may well ignore its arguments, or hide a collective.
func unlessInconclusive(err error) error {
	if _, inconclusive := errors.AsType[*spmd.Inconclusive](err); inconclusive {
		return nil
	}
	return err
}
