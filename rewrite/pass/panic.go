package pass

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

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
