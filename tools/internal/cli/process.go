package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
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

// TuneGC puts off the first collection until the heap has about 64 MB, as most
// runs end before that. Later ones keep the usual pace. GOGC overrides it.
func TuneGC() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(1600) // the first goal is 4 MB for each 100 percent
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
