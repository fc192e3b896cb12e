package ir

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
)

var errPanic = errors.New("internal error")

// Recover, when it is deferred, turns a panic into an internal error that names a pass and
// the op that *at then holds. A pass updates *at as it moves from op to op. Code that many
// passes run gives "" for the pass, and the Recover of the one that ran it adds the name.
func Recover(err *error, pass string, at *Op) {
	if r := recover(); r != nil {
		cause := fmt.Errorf("%w: %v (%s); please report it with this input", errPanic, r, panicSite())
		if *err = (&Error{Message: cause.Error(), cause: cause}); at.Valid() {
			*err = at.Errorf("%w", cause)
		}
	}
	if *err == nil || pass == "" || !errors.Is(*err, errPanic) {
		return
	}
	if e, ok := errors.AsType[*Error](*err); ok {
		e.Message = strings.Replace(e.Message, "internal error:", fmt.Sprintf("internal error in pass %q:", pass), 1)
	}
}

// panicSite names the innermost calls of the panic that its caller is recovering
// from: enough to find the fault, without a page of stack.
func panicSite() string {
	var pcs [16]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	var sites []string
	for more := true; more && len(sites) < 4; {
		var f runtime.Frame
		if f, more = frames.Next(); !strings.HasPrefix(f.Function, "runtime.") {
			sites = append(sites, fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(f.File)), path.Base(f.File), f.Line))
		}
	}
	return "at " + strings.Join(sites, ", from ")
}
