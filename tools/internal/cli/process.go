package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/shardwright/shardwright/dialect/ir"
)

// Diagnostics lists the errors that are joined in err. One without a place has only a Message.
func Diagnostics(err error) []*ir.Error {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []*ir.Error
		for _, e := range joined.Unwrap() {
			all = append(all, Diagnostics(e)...)
		}
		return all
	}
	if located, ok := errors.AsType[*ir.Error](err); ok {
		return []*ir.Error{located}
	}
	return []*ir.Error{{Message: err.Error()}}
}

// Report writes err with its source line and caret or, if it has no place, after the tool's name.
func Report(stderr io.Writer, tool string, err error) {
	for _, e := range Diagnostics(err) {
		if e.Pos.File == "" {
			fmt.Fprint(stderr, tool, ": ")
		}
		fmt.Fprintln(stderr, e.Detail())
	}
}

// Version is the version of the main module that the running program was built from.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
